"""The parts that measure pictures with many colours: against gifski, with a dither, and within a budget."""

import os
import re
import statistics
import subprocess
from pathlib import Path

import numpy as np

import peer
from case import Bench, Case
from quality import block_means, gif_frames, psnr
from recordings import outside_file
from timing import cpu_seconds, ffmpeg, run

FILM, FPS = "film/bikes.mp4", 25
FILM_FLAGS = ("--lossy", 30)
FILM_CPU = 0.1
GRADIENT_DB, GRADIENT_BYTES = 47, 0.75
BUDGET_RENDERS, BUDGET_USED = 8, 0.7


def gifski(frames: Path, gif: Path) -> float:
    """Returns its CPU seconds."""
    program = Path(os.environ.get("NODE_PATH", ""), "gifski", "bin", "debian", "gifski")
    return cpu_seconds(program, "-q", "-r", FPS, "-o", gif, *sorted(frames.iterdir()))


def similarity(gif: Path, frames: Path) -> tuple[float, float]:
    """PSNR and SSIM in RGB, from ffmpeg. Frames are paired by number, since gifski shifts the delays."""
    prepare = f"format=gbrp,settb=1/{FPS},setpts=N"
    graph = f"[0]{prepare}[a];[1]{prepare},split[b][c];[a][b]psnr[d];[d][c]ssim"
    command = ffmpeg("-v", "info", "-i", gif, "-i", frames / "%04d.png", "-lavfi", graph, "-f", "null", "-")
    log = subprocess.run(command, check=True, stderr=subprocess.PIPE, text=True).stderr
    return float(re.findall(r"average:(\S+)", log)[-1]), float(re.findall(r"All:(\S+)", log)[-1])


def against_gifski(bench: Bench, scratch: Path, name: str, source: Path, flags: tuple[object, ...],
                   most_bytes: float, least_db: float, most_cpu: float | None) -> None:
    """Both read the same PNG frames. gifski is slow, so it runs once, between runs of ours."""
    frames, ours, theirs = scratch / name, scratch / "ours.gif", scratch / "gifski.gif"
    run(bench.animc, "-q", source, "-o", frames / "%04d.png")
    command = [bench.animc, "-q", frames, "--fps", FPS, *flags, "-o", ours]
    before, their_cpu, after = cpu_seconds(*command), gifski(frames, theirs), cpu_seconds(*command)
    (db, ssim), (their_db, their_ssim) = similarity(ours, frames), similarity(theirs, frames)
    case = f"{name}, `{' '.join(map(str, flags))}`"
    add = bench.report.add
    add("gifski", case, "KB", ours.stat().st_size / 1024)
    add("gifski", case, "bytes, × gifski", ours.stat().st_size / theirs.stat().st_size, most=most_bytes)
    add("gifski", case, "quality, dB", db, least=max(their_db, least_db))
    add("gifski", case, "SSIM, %", ssim * 100, least=their_ssim * 100)
    add("gifski", case, "CPU, × gifski", (before + after) / 2 / their_cpu, most=most_cpu)


def film(bench: Bench, scratch: Path) -> None:
    if source := outside_file(FILM):
        against_gifski(bench, scratch, "film", source, FILM_FLAGS, 1, 0, FILM_CPU)


def gradient(bench: Bench, scratch: Path) -> None:
    against_gifski(bench, scratch, "gradient", peer.SCENES / "gradient.anim", ("--local-palettes",),
                   GRADIENT_BYTES, GRADIENT_DB, None)


def dither(bench: Bench, scratch: Path) -> None:
    """The eye sees a dither's averages, so those of 8×8 pixels are compared."""
    sources: dict[str, list[object]] = {name: [peer.SCENES / f"{name}.anim"] for name in ("fade", "gradient")}
    if source := outside_file(FILM):
        sources["film"] = [source, "--frames", "10:59"]
    for name, words in sources.items():
        case, gif, dbs = Case(bench, name, scratch, words, FPS), scratch / "out.gif", []
        for flags in (), ("--dither",):
            run(*case.ours(gif, *flags))
            shown = np.array(list(gif_frames(gif, case.frames[0], FPS)))
            dbs.append(psnr(block_means(shown, 8, 8), block_means(case.frames, 8, 8)))
        case.add("Dither", "averages without, dB", dbs[0])
        case.add("Dither", "averages with, dB", dbs[1], least=dbs[0])
        worst = statistics.fmean(np.abs(a.astype(np.int16) - b).max() for a, b in zip(shown, case.frames))
        case.add("Dither", "a frame's worst error, levels", worst)


def budget(bench: Bench, scratch: Path) -> None:
    gif = scratch / "out.gif"
    rows: list[tuple[str, Path | None, float, tuple[object, ...]]] = [
        ("`explorer`", outside_file("recordings/explorer.gif"), 1 / 2, ()),
        ("film", outside_file(FILM), 1 / 4, ()),
        ("film, `--min-width 240`", outside_file(FILM), 1 / 8, ("--min-width", 240)),
    ]
    for name, source, share, flags in rows:
        if source:
            command = [bench.animc, "-q", source, "-o", gif]
            one = cpu_seconds(*command)
            most = int(gif.stat().st_size * share)
            renders = cpu_seconds(*command, "--max-size", most, *flags) / one
            case = f"{name} to 1/{1 / share:.0f}"
            bench.report.add("Size budgets", case, "CPU, × one render", renders, most=BUDGET_RENDERS)
            bench.report.add("Size budgets", case, "share of the budget", gif.stat().st_size / most,
                             least=BUDGET_USED, most=1)


PARTS = {"film": film, "palettes": gradient, "dither": dither, "budget": budget}
