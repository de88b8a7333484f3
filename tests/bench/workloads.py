"""The parts that measure the five workloads against pycairo, ffmpeg, gifsicle and img2webp."""

import functools
import math
import shutil
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

import peer
from case import Bench, Case, smallest_lossy
from quality import block_means, ppm_frames, psnr
from timing import cpu_seconds, ffmpeg, peak_megabytes, race, run


class Target(NamedTuple):
    gif_speed: float
    png_speed: float
    likeness_db: float  # to the peer's own frames: both sides must draw the same picture
    block: tuple[int, int] = (1, 1)  # likeness compares means of such blocks, as font rendering differs


TARGETS = {
    "ball": Target(50, 15, 50),
    "swarm": Target(10, 6, 36),
    "pixel": Target(12, 9, math.inf),
    "gradient": Target(9, 3, 39, (8, 8)),
    "text": Target(17, 7, 33, (8, 16)),
}
REEL_SPEED, PNG_BYTES, MEMORY_MB = 5, 1.15, 64
WEBP_CPU, WEBP_BYTES, WEBP_SMALLEST_BYTES = 0.5, 1.25, 1.05
GIFSICLE_LOSSINESS = (30, 80)


def open_case(bench: Bench, name: str, scratch: Path) -> Case:
    work = peer.WORKLOADS[name]
    if name != "text":
        return Case(bench, name, scratch, [peer.SCENES / f"{name}.anim"], work.fps)
    reel = scratch / "reel"
    reel.mkdir()
    for n in range(work.frames):
        (reel / f"frame_{n:03d}.txt").write_text("\n".join(peer.text_rows(n)) + "\n")
    flags = f"--fps {work.fps} --cell 8x16 --background #101418 --foreground #d0d8d0".split()
    return Case(bench, name, scratch, [reel, *flags], work.fps)


def peer_command(case: Case, output: Path) -> list[object]:
    return [sys.executable, peer.__file__, case.name, output]


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())


def speed(case: Case) -> None:
    command = case.ours(case.scratch / "ours.gif")
    ours, theirs = race(command, peer_command(case, case.scratch / "peer.gif"), case.bench.runs)
    case.add("GIF speed", "animc, ms", ours * 1000)
    case.add("GIF speed", "pycairo + ffmpeg, ms", theirs * 1000)
    case.add("GIF speed", "speed, ×", theirs / ours, least=TARGETS[case.name].gif_speed)
    case.add("GIF speed", "peak memory, MB", peak_megabytes(command), most=MEMORY_MB)


def png(case: Case) -> None:
    our_folder, their_folder = case.scratch / "ours", case.scratch / "peer"
    their_folder.mkdir()
    pattern = their_folder / "%04d.png"
    ours, theirs = race(case.ours(our_folder / "%04d.png"), peer_command(case, pattern), case.bench.runs)
    case.add("PNG", "animc, ms", ours * 1000)
    case.add("PNG", "speed, ×", theirs / ours, least=TARGETS[case.name].png_speed)
    case.add("PNG", "bytes, × ffmpeg", folder_bytes(our_folder) / folder_bytes(their_folder), most=PNG_BYTES)
    gif = case.scratch / "reel.gif"
    ours, theirs = race([case.bench.animc, "-q", their_folder, "--fps", 25, "-o", gif],
                        ffmpeg("-i", pattern, "-filter_complex", peer.GIF_FILTER, gif), case.bench.runs)
    case.add("PNG", "folder to GIF, × ffmpeg's speed", theirs / ours, least=REEL_SPEED)
    shutil.rmtree(our_folder)
    shutil.rmtree(their_folder)


def size(case: Case) -> None:
    case.add_size("GIF size", case.encode())
    target, drawn = TARGETS[case.name], case.scratch / "drawn.ppm"
    run(*peer_command(case, drawn))
    likeness = psnr(block_means(case.frames, *target.block), block_means(ppm_frames(drawn), *target.block))
    case.add("GIF size", "likeness to pycairo's frames, dB", likeness, least=target.likeness_db)
    drawn.unlink()


def effort(case: Case) -> None:
    gif = case.scratch / "ours.gif"
    case.add("Effort 3", "animc, ms", run(*case.ours(gif, "--effort", 3)) * 1000)
    case.add_size("Effort 3", case.judge(gif), most=1)


def lossy(case: Case) -> None:
    encode = functools.cache(lambda amount: case.encode("--lossy", amount))
    for lossiness in GIFSICLE_LOSSINESS:
        theirs = case.judge(case.gifsicle(f"--lossy={lossiness}"))
        smallest = smallest_lossy(encode, theirs.db)
        case.add("Lossy", f"gifsicle `--lossy={lossiness}`, dB", theirs.db)
        case.add("Lossy", f"bytes, × gifsicle at {lossiness}", smallest / theirs.size, most=1)


def webp(case: Case) -> None:
    """Both encoders read the same PNG frames. img2webp is slow, so it runs once."""
    folder, ours, theirs = case.scratch / "frames", case.scratch / "ours.webp", case.scratch / "peer.webp"
    run(*case.ours(folder / "%04d.png"))
    their_cpu = cpu_seconds("img2webp", "-d", round(1000 / case.fps), *sorted(folder.iterdir()), "-o", theirs)
    command = [case.bench.animc, "-q", folder, "--fps", case.fps, "-o", ours]
    our_cpu = statistics.median(cpu_seconds(*command) for _ in range(case.bench.runs))
    their_bytes = theirs.stat().st_size
    case.add("WebP", "KB", ours.stat().st_size / 1024)
    case.add("WebP", "CPU, × img2webp", our_cpu / their_cpu, most=WEBP_CPU)
    case.add("WebP", "bytes, × img2webp", ours.stat().st_size / their_bytes, most=WEBP_BYTES)
    run(*command, "--effort", 3)
    case.add("WebP", "bytes at `--effort 3`", ours.stat().st_size / their_bytes, most=WEBP_SMALLEST_BYTES)
    shutil.rmtree(folder)


PARTS = {part.__name__: part for part in (speed, png, size, effort, lossy, webp)}
