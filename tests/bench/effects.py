"""The part that measures shadows against Skia, and how the cost of an effect grows."""

import statistics
from collections.abc import Sequence
from pathlib import Path

import peer
from case import Bench
from quality import ppm_frames, psnr
from timing import cpu_seconds, ffmpeg, output_of, run

FRAMES = 200
SKIA_PEER = Path(__file__).with_name("skia_peer.js")
SKIA_CPU, LIKENESS_DB = 0.5, 45
WIDER_BLUR_CPU = 1.5
STILL_BLUR_CPU = 2  # the first frames still have to blur it


def frame_ms(bench: Bench, scene: str, *defines: str) -> float:
    """CPU time on one thread, start-up included. PPM is the output that costs least."""
    flags = "-q -j1 --format ppm -o -".split()
    return cpu_seconds(bench.animc, peer.SCENES / scene, *defines, *flags) * 1000 / FRAMES


def medians(rounds: Sequence[Sequence[float]]) -> tuple[float, float]:
    return statistics.median(pair[0] for pair in rounds), statistics.median(pair[1] for pair in rounds)


def shadows(bench: Bench, scratch: Path, radius: int) -> None:
    define, picture = f"-Dradius={radius}", scratch / "skia.png"
    rounds = [(frame_ms(bench, "shadows.anim", define),
               float(output_of("node", SKIA_PEER, FRAMES, radius, picture)) * 1000 / FRAMES)
              for _ in range(bench.runs)]
    ours, theirs = medians(rounds)
    our_frame, their_frame = scratch / "ours.ppm", scratch / "skia.ppm"
    run(bench.animc, "-q", peer.SCENES / "shadows.anim", define, "--frames", "last", "-o", our_frame)
    run(*ffmpeg("-i", picture, "-pix_fmt", "rgb24", their_frame))
    row = f"`shadow_blur: {radius}`"
    bench.report.add("Shadows", row, "animc, ms a frame", ours)
    bench.report.add("Shadows", row, "Skia, ms a frame", theirs)
    bench.report.add("Shadows", row, "CPU, × Skia", ours / theirs, most=SKIA_CPU)
    likeness = psnr(ppm_frames(our_frame), ppm_frames(their_frame))
    bench.report.add("Shadows", row, "likeness, dB", likeness, least=LIKENESS_DB)


def blur(bench: Bench, row: str, before: str, after: str, most: float) -> None:
    rounds = [[frame_ms(bench, "blurred.anim", *defines.split()) for defines in (before, after)]
              for _ in range(bench.runs)]
    first, second = medians(rounds)
    bench.report.add("Blur", row, "before, ms a frame", first)
    bench.report.add("Blur", row, "after, ms a frame", second)
    bench.report.add("Blur", row, "CPU, ×", second / first, most=most)


def effects(bench: Bench, scratch: Path) -> None:
    for radius in (24, 96):
        shadows(bench, scratch, radius)
    blur(bench, "10 × as wide", "-Dsigma=6", "-Dsigma=60", WIDER_BLUR_CPU)
    blur(bench, "a still one, added", "-Ddrift=0 -Dsigma=0", "-Ddrift=0 -Dsigma=6", STILL_BLUR_CPU)
