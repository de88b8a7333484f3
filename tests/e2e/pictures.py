"""Reads animc's outputs with Pillow, which shares no code with the exporters."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

Pixels = np.ndarray[Any, np.dtype[np.uint8]]


def read_image(path: Path) -> Pixels:
    with Image.open(path) as image:
        return np.array(image.convert("RGBA"))


def read_folder(folder: Path) -> list[Pixels]:
    return [read_image(path) for path in sorted(folder.iterdir())]


def read_gif(path: Path) -> list[tuple[Pixels, int]]:
    """Each picture with its delay in hundredths of a second."""
    with Image.open(path) as image:
        return [(np.array(frame.convert("RGBA")), round(frame.info["duration"] / 10))
                for frame in ImageSequence.Iterator(image)]


def gif_delays(path: Path) -> list[int]:
    return [delay for _, delay in read_gif(path)]


def gif_frames(path: Path, fps: int) -> list[Pixels]:
    """The pictures with merged ones repeated again; `fps` divides 100."""
    return [pixels for pixels, delay in read_gif(path) for _ in range(delay * fps // 100)]


def read_ppm_stream(path: Path) -> list[Pixels]:
    data = path.read_bytes()
    frames = []
    offset = 0
    while offset < len(data):
        header = re.compile(rb"P6\s(\d+)\s(\d+)\s255\s").match(data, offset)
        assert header, f"no header at byte {offset}"
        width, height = int(header[1]), int(header[2])
        offset = header.end() + 3 * width * height
        frames.append(np.array(Image.frombytes("RGB", (width, height), data[header.end():offset])
                               .convert("RGBA")))
    return frames


def assert_same_frames(actual: list[Pixels], expected: list[Pixels]) -> None:
    assert len(actual) == len(expected) > 0
    for number, (left, right) in enumerate(zip(actual, expected)):
        assert np.array_equal(left, right), f"frame {number} differs"
