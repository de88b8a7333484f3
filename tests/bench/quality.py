"""Compares pictures: PPM streams with each other, and GIFs, as ffmpeg decodes them, with a stream."""

import math
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from timing import ffmpeg, output_of

Pixels = NDArray[np.uint8]


def ppm_frames(stream: Path) -> Pixels:
    """Maps a stream of equal images as [frame, y, x, channel]."""
    data = np.memmap(stream, np.uint8, "r")
    header = re.match(rb"P6\s(\d+)\s(\d+)\s255\s", bytes(data[:32]))
    if not header:
        raise ValueError(f"{stream} is not a PPM stream")
    width, height = int(header[1]), int(header[2])
    images = np.asarray(data).reshape(-1, header.end() + width * height * 3)
    return images[:, header.end():].reshape(-1, height, width, 3)


def gif_frames(gif: Path, like: Pixels, fps: float) -> Iterator[Pixels]:
    """What the GIF shows in the middle of each frame's time, for as long as it lasts."""
    delays = re.findall(r"delay ([\d.]+)s", output_of("gifsicle", "--info", gif))
    command = ffmpeg("-i", gif, "-fps_mode", "passthrough", "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as decoder:
        assert decoder.stdout
        shown, end = 0, 0.0
        for delay in delays:
            picture = np.frombuffer(decoder.stdout.read(like.size), np.uint8).reshape(like.shape)
            end += float(delay)
            while (shown + 0.5) / fps < end:
                shown += 1
                yield picture


def psnr(these: Iterable[Pixels], those: Iterable[Pixels]) -> float:
    """In decibels, over all frames. Unequal numbers of frames are an error."""
    error, samples = 0.0, 0
    for this, that in zip(these, those, strict=True):
        rows = np.any(this != that, axis=(1, 2))
        delta = np.subtract(this[rows], that[rows], dtype=np.float32).ravel()
        error += float(delta @ delta)
        samples += this.size
    return 10 * math.log10(255**2 * samples / error) if error else math.inf


def block_means(frames: Pixels, wide: int, high: int) -> Iterator[Pixels]:
    for frame in frames:
        if wide * high == 1:
            yield frame
            continue
        bands = frame.reshape(-1, high, frame.shape[1], 3).sum(1, dtype=np.uint32)
        sums = bands.reshape(len(bands), -1, wide, 3).sum(2)
        yield (sums / (wide * high)).round().astype(np.uint8)


def has_transparency(png: Path) -> bool:
    command = ffmpeg("-i", png, "-pix_fmt", "rgba", "-f", "rawvideo", "-")
    return min(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout[3::4]) < 255
