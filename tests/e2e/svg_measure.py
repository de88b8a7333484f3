"""Compares animc's drawing of SVG files with Chromium's or rsvg-convert's.

Usage: svg_measure.py ANIMC chromium|rsvg-convert FILE...
"""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

SIDE = 512
REDUCTION = 4
LEVELS = 32
MOST_WRONG = 0.01
COLUMNS = 8  # and as many rows, in one screenshot
CHROMIUM = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--hide-scrollbars", "--default-background-color=00000000", "--force-color-profile=srgb"]

Size = tuple[int, int]


def drawn_by(command: Sequence[object], out: Path) -> Image.Image:
    subprocess.run(list(map(str, command)), check=True, capture_output=True, timeout=300)
    return Image.open(out).convert("RGBA")


def by_animc(animc: Path, file: Path, scratch: Path) -> Image.Image:
    out = scratch / "animc.png"
    return drawn_by([animc, file, "--width", SIDE, "--height", SIDE, "-o", out], out)


def by_rsvg(files: Sequence[Path], sizes: Sequence[Size], scratch: Path) -> list[Image.Image]:
    out = scratch / "rsvg.png"
    return [drawn_by(["rsvg-convert", "--dpi-x=96", "--dpi-y=96", "-w", width, "-h", height, "-o", out, file],
                     out) for file, (width, height) in zip(files, sizes)]


def by_chromium(files: Sequence[Path], sizes: Sequence[Size], scratch: Path) -> list[Image.Image]:
    page, out = scratch / "page.html", scratch / "chromium.png"
    pictures = []
    for first in range(0, len(files), COLUMNS**2):
        boxes = [(i % COLUMNS * SIDE, i // COLUMNS * SIDE, *size)
                 for i, size in enumerate(sizes[first:first + COLUMNS**2])]
        page.write_text("".join(f'<img src="{file.resolve().as_uri()}" style="position: absolute; '
                                f'left: {x}px; top: {y}px; width: {width}px; height: {height}px">'
                                for file, (x, y, width, height) in zip(files[first:], boxes)))
        # The window is taller than the page that it shows.
        window = f"--window-size={COLUMNS * SIDE},{boxes[-1][1] + 2 * SIDE}"
        with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as profile:
            shot = drawn_by([*CHROMIUM, f"--user-data-dir={profile}", window, f"--screenshot={out}",
                             page.as_uri()], out)
        pictures += [shot.crop((x, y, x + width, y + height)) for x, y, width, height in boxes]
    return pictures


JUDGES = {"chromium": by_chromium, "rsvg-convert": by_rsvg}


def wrong_share(ours: Image.Image, theirs: Image.Image) -> float:
    """Of the pixels that either inks. Colours are premultiplied, so white on nothing counts."""
    a, b = (np.array(picture.convert("RGBa").reduce(REDUCTION), dtype=int) for picture in (ours, theirs))
    inked = np.count_nonzero(a[..., 3] | b[..., 3])
    return np.count_nonzero(abs(a - b).max(axis=2) > LEVELS) / inked if inked else 0


def measure(animc: Path, judge: str, files: Sequence[Path], scratch: Path) -> dict[Path, float]:
    ours = [by_animc(animc, file, scratch) for file in files]
    theirs = JUDGES[judge](files, [picture.size for picture in ours], scratch)
    return {file: wrong_share(a, b) for file, a, b in zip(files, ours, theirs)}


def wrong_files(shares: dict[Path, float]) -> dict[str, str]:
    return {str(file): f"{share:.1%}" for file, share in shares.items() if share > MOST_WRONG}


def main(animc: str, judge: str, *names: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        wrong = wrong_files(measure(Path(animc).resolve(), judge, list(map(Path, names)), Path(scratch)))
    for name, share in wrong.items():
        print(f"{name}: {share} of its inked pixels differ")
    print(f"{len(names) - len(wrong)} of {len(names)} are right")


if __name__ == "__main__":
    main(*sys.argv[1:])
