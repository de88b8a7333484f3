"""One input under measurement, and the files that several parts share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import peer
from quality import Pixels, gif_frames, ppm_frames, psnr
from report import Report
from timing import ffmpeg, run

GIF_BYTES = 1.05
EXACT_ENOUGH_DB = 60
UNEQUAL_DB = 10
MOST_LOSSY, LOSSY_STEPS = 1000, 7


class Bench(NamedTuple):
    animc: Path
    runs: int
    report: Report


class Encoding(NamedTuple):
    size: int
    db: float


def smallest_lossy(encode: Callable[[int], Encoding], db: float) -> float:
    """Bisects `--lossy` for the bytes of our smallest file whose quality is at least `db`."""
    good, bad, smallest = 0, MOST_LOSSY, math.inf
    for _ in range(LOSSY_STEPS):
        amount = (good + bad) // 2
        if encode(amount).db >= db:
            good, smallest = amount, min(smallest, encode(amount).size)
        else:
            bad = amount
    return encode(0).size if good == 0 and encode(0).db >= db else smallest


@dataclass
class Case:
    bench: Bench
    name: str
    scratch: Path
    source: list[object]  # the input and its flags
    fps: float

    def add(self, table: str, what: str, value: float,
            least: float | None = None, most: float | None = None) -> None:
        self.bench.report.add(table, f"`{self.name}`", what, value, least, most)

    def ours(self, output: Path, *flags: object) -> list[object]:
        return [self.bench.animc, "-q", *self.source, *flags, "-o", output]

    @cached_property
    def stream(self) -> Path:
        """animc's own frames. Both encoders get these, so only the encoding differs."""
        stream = self.scratch / "frames.ppm"
        run(*self.ours(stream))
        return stream

    @cached_property
    def frames(self) -> Pixels:
        return ppm_frames(self.stream)

    def ffmpeg_command(self) -> list[str]:
        return ffmpeg("-f", "ppm_pipe", "-r", self.fps, "-i", self.stream, "-filter_complex", peer.GIF_FILTER,
                      self.scratch / "ffmpeg.gif")

    @property
    def ffmpeg_gif(self) -> Path:
        gif = self.scratch / "ffmpeg.gif"
        if not gif.exists():
            run(*self.ffmpeg_command())
        return gif

    def gifsicle(self, *flags: str) -> Path:
        gif = self.scratch / "gifsicle.gif"
        run("gifsicle", "-w", "-O3", *flags, self.ffmpeg_gif, "-o", gif)
        return gif

    def judge(self, gif: Path) -> Encoding:
        return Encoding(gif.stat().st_size, psnr(gif_frames(gif, self.frames[0], self.fps), self.frames))

    @cached_property
    def theirs(self) -> Encoding:
        """Optimising loses nothing, so the quality is ffmpeg's."""
        return Encoding(self.gifsicle().stat().st_size, self.judge(self.ffmpeg_gif).db)

    def theirs_to_match(self, ours: Encoding) -> Encoding:
        """ffmpeg's palette leaves out what stands still. Where that shows, it counts all pixels."""
        if self.theirs.db >= min(ours.db, EXACT_ENOUGH_DB) - UNEQUAL_DB:
            return self.theirs
        full, small = self.scratch / "full.gif", self.scratch / "full_small.gif"
        command = [word.replace("stats_mode=diff", "stats_mode=full") for word in self.ffmpeg_command()]
        run(*command[:-1], full)
        run("gifsicle", "-w", "-O3", full, "-o", small)
        return max(self.theirs, Encoding(small.stat().st_size, self.judge(full).db), key=lambda one: one.db)

    def encode(self, *flags: object) -> Encoding:
        gif = self.scratch / "ours.gif"
        run(*self.ours(gif, *flags))
        return self.judge(gif)

    def add_size(self, table: str, ours: Encoding, most: float = GIF_BYTES) -> None:
        theirs = self.theirs_to_match(ours)
        self.add(table, "KB", ours.size / 1024)
        self.add(table, "bytes, × ffmpeg + gifsicle", ours.size / theirs.size, most=most)
        self.add(table, "quality, dB", ours.db, least=min(theirs.db, EXACT_ENOUGH_DB))
