"""The parts that take screen recordings from GIF to GIF, against gifsicle."""

import functools
import itertools
import math
import os
import re
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from case import Bench, Encoding, smallest_lossy
from quality import Pixels
from timing import cpu_seconds, ffmpeg, output_of, race, run

RECORDINGS = ("shell", "spinner", "explorer")
EFFORT_BYTES = 0.93
GIFSICLE_LOSSINESS = (30, 80, 200)


def outside_file(name: str) -> Path | None:
    """Other people's files are not part of the project. Says so if this one is missing."""
    path = Path(os.environ.get("ANIM_TEST_DATA", ""), name)
    if "ANIM_TEST_DATA" in os.environ and path.exists():
        return path
    print(f"skipped: {name} is not in the folder that ANIM_TEST_DATA names", flush=True)
    return None


def each_recording() -> Iterator[tuple[str, Path]]:
    for name in RECORDINGS:
        if path := outside_file(f"recordings/{name}.gif"):
            yield f"`{name}`", path


def timed_pictures(gif: Path) -> Iterator[tuple[Pixels, int]]:
    """Each picture as ffmpeg decodes it, with the hundredths of a second at which it ends."""
    info = output_of("gifsicle", "-w", "--info", gif)
    screen = re.search(r"screen (\d+)x(\d+)", info)
    delays = [re.search(r"delay ([\d.]+)s", image) for image in info.split("+ image")[1:]]
    hundredths = [round(float(delay[1]) * 100) if delay else 0 for delay in delays]
    command = ffmpeg("-i", gif, "-fps_mode", "passthrough", "-pix_fmt", "bgra", "-f", "rawvideo", "-")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as decoder:
        assert decoder.stdout and screen
        width, height = int(screen[1]), int(screen[2])
        for end in itertools.accumulate(delay if delay >= 2 else 10 for delay in hundredths):
            yield np.frombuffer(decoder.stdout.read(width * height * 4), np.uint8).reshape(height, -1), end


def distinct_pictures(gif: Path) -> list[tuple[Pixels, int]]:
    pictures: list[tuple[Pixels, int]] = []
    for picture, end in timed_pictures(gif):
        if pictures and np.array_equal(picture, pictures[-1][0]):
            pictures.pop()
        pictures.append((picture, end))
    return pictures


def psnr_in_time(gif: Path, truth: list[tuple[Pixels, int]]) -> float:
    """Each moment counts alike, however the frames were merged. The pictures are opaque."""
    error, now, at = 0.0, 0, 0
    for picture, end in timed_pictures(gif):
        while now < end:
            if at == len(truth):
                raise ValueError(f"{gif} lasts too long")
            wanted, until = truth[at]
            rows = np.any(picture != wanted, axis=1)
            delta = np.subtract(picture[rows], wanted[rows], dtype=np.float32).ravel()
            error += float(delta @ delta) * (min(end, until) - now)
            now, at = min(end, until), at + (until <= end)
    if at < len(truth):
        raise ValueError(f"{gif} ends too soon")
    return 10 * math.log10(255**2 * truth[0][0].size * 3 / 4 * now / error) if error else math.inf


def regif(bench: Bench, scratch: Path) -> None:
    ours, theirs = scratch / "ours.gif", scratch / "theirs.gif"
    for name, source in each_recording():
        truth = distinct_pictures(source)
        command = [bench.animc, "-q", source, "-o", ours]
        peer = ["gifsicle", "-w", "-O3", source, "-o", theirs]
        our_seconds, their_seconds = race(command, peer, bench.runs)
        cpu = statistics.median(cpu_seconds(*command) / cpu_seconds(*peer) for _ in range(bench.runs))
        add, size = bench.report.add, theirs.stat().st_size
        add("GIF to GIF", name, "time, × gifsicle", our_seconds / their_seconds, most=1)
        add("GIF to GIF", name, "CPU, ×", cpu)
        add("GIF to GIF", name, "bytes, × gifsicle", ours.stat().st_size / size, most=1)
        add("GIF to GIF", name, "bytes, × the input", ours.stat().st_size / source.stat().st_size, most=1)
        db = psnr_in_time(ours, truth)
        run(*command, "--effort", 3)
        add("GIF to GIF", name, "bytes at `--effort 3`", ours.stat().st_size / size, most=EFFORT_BYTES)
        add("GIF to GIF", name, "quality, dB", min(db, psnr_in_time(ours, truth)), least=math.inf)


def relossy(bench: Bench, scratch: Path) -> None:
    gif = scratch / "out.gif"
    for name, source in each_recording():
        truth = distinct_pictures(source)

        def judge(*command: object) -> Encoding:
            run(*command, source, "-o", gif)
            return Encoding(gif.stat().st_size, psnr_in_time(gif, truth))

        encode = functools.cache(lambda amount: judge(bench.animc, "-q", "--lossy", amount))
        for lossiness in reversed(GIFSICLE_LOSSINESS):
            theirs = judge("gifsicle", "-w", "-O3", f"--lossy={lossiness}")
            bench.report.add("Lossy screens", name, f"gifsicle `--lossy={lossiness}`, dB", theirs.db)
            bench.report.add("Lossy screens", name, f"bytes, × gifsicle at {lossiness}",
                             smallest_lossy(encode, theirs.db) / theirs.size, most=1)


PARTS = {part.__name__: part for part in (regif, relossy)}
