"""Compares an animated SVG, paused in Chromium, with animc's own frames; and lists the sizes of the formats.

Usage: svg_output_measure.py ANIMC pictures|sizes INPUT...
"""

import gzip
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from svg_measure import CHROMIUM, drawn_by, wrong_share

MOMENTS = 10
PAGE = 4096  # pixels a side
LATE = 2e-5  # seconds after a frame starts, since Chromium keeps times as floats

# Each copy has a shadow root, which keeps its ids to itself.
SCRIPT = """
for (const [file, time, x, y] of moments) {
  const host = document.body.appendChild(document.createElement("div"));
  host.style = `position: absolute; left: ${x}px; top: ${y}px; line-height: 0; isolation: isolate`;
  const svg = new DOMParser().parseFromString(files[file], "image/svg+xml").documentElement;
  svg.style.display = "block";
  host.attachShadow({mode: "open"}).append(svg);
  svg.pauseAnimations();
  addEventListener("load", () => svg.setCurrentTime(time));
}
"""


@dataclass
class Moment:
    name: str
    svg: Path
    time: float
    ours: Image.Image


def run(*command: object) -> str:
    """From the project's folder, whose files a scene may then read."""
    return subprocess.run(list(map(str, command)), cwd=Path(__file__).parents[2], check=True,
                          capture_output=True, text=True, timeout=300).stdout


def moments_of(animc: Path, name: str, arguments: Sequence[object], scratch: Path,
               count: int = MOMENTS) -> list[Moment]:
    """Evenly spread, from the first frame to the last."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    svg = folder / "out.svg"
    run(animc, *arguments, "-o", svg)
    info = json.loads(run(animc, "info", "--json", *arguments))
    starts = [0, *itertools.accumulate(info["delays"] or [1 / info["fps"]] * info["frames"])]
    frames = sorted({round(i * (info["frames"] - 1) / (count - 1)) for i in range(count)})
    if len(arguments) == 1:
        for frame in frames:
            run(animc, *arguments, "--frames", frame, "--effort", 1, "-o", folder / f"{frame:06}.png")
        files = sorted(folder.glob("*.png"))
    else:  # `--frames` would count the frames before the edits
        run(animc, *arguments, "--effort", 1, "-o", folder / "%06d.png")
        every = sorted(folder.glob("*.png"))
        files = [every[frame] for frame in frames]
    return [Moment(f"{name}, frame {frame}", svg, starts[frame] + LATE, Image.open(file).convert("RGBA"))
            for frame, file in zip(frames, files)]


def pages_of(moments: Sequence[Moment]) -> Iterator[list[tuple[Moment, int, int]]]:
    page: list[tuple[Moment, int, int]] = []
    x = y = bottom = 0
    for moment in moments:
        width, height = moment.ours.size
        if x + width > PAGE:
            x, y = 0, bottom
        if y + height > PAGE:
            yield page
            page, x, y, bottom = [], 0, 0, 0
        page.append((moment, x, y))
        x, bottom = x + width, max(bottom, y + height)
    yield page


def screenshot(html: str, size: tuple[int, int], scratch: Path, *flags: str) -> Image.Image:
    page, out = scratch / "page.html", scratch / "chromium.png"
    page.write_text(f"<!doctype html><meta charset=utf-8><body style='margin: 0'>{html}", encoding="utf-8")
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as profile:
        # The window is taller than the page that it shows.
        return drawn_by([*CHROMIUM, *flags, f"--user-data-dir={profile}", f"--screenshot={out}",
                         f"--window-size={max(size[0], 500)},{size[1] + 200}", page.as_uri()], out)


def by_chromium(moments: Sequence[Moment], scratch: Path) -> Iterator[Image.Image]:
    for page in pages_of(moments):
        files = {str(moment.svg): moment.svg.read_text() for moment, _, _ in page}
        places = [(str(moment.svg), moment.time, x, y) for moment, x, y in page]
        data = f"const files = {json.dumps(files)}, moments = {json.dumps(places)};".replace("<", "\\u003c")
        height = max(y + moment.ours.height for moment, _, y in page)
        shot = screenshot(f"<script>{data}{SCRIPT}</script>", (PAGE, height), scratch)
        yield from (shot.crop((x, y, x + moment.ours.width, y + moment.ours.height)) for moment, x, y in page)


def measure(moments: Sequence[Moment], scratch: Path) -> dict[str, float]:
    return {moment.name: wrong_share(moment.ours, theirs)
            for moment, theirs in zip(moments, by_chromium(moments, scratch))}


def gzipped_size(path: Path) -> int:
    return len(gzip.compress(path.read_bytes(), 6))


def print_pictures(animc: Path, inputs: Sequence[Path], scratch: Path) -> None:
    moments = [moment for path in inputs for moment in moments_of(animc, path.name, [path], scratch)]
    shares = measure(moments, scratch)
    for path in inputs:
        share, name = max((share, name) for name, share in shares.items() if name.startswith(f"{path.name},"))
        print(f"{name}: {share:.2%} of its inked pixels differ")


def print_sizes(animc: Path, inputs: Sequence[Path], scratch: Path) -> None:
    outputs = [scratch / f"out.{extension}" for extension in ("gif", "webp", "apng", "mp4", "svg")]
    print("| Piece | GIF | WebP | APNG | MP4 | SVG | SVG, gzipped | Of the GIF |\n|---|" + "--:|" * 7)
    shares = []
    for path in inputs:
        run(animc, path, *(word for out in outputs for word in ("-o", out)))
        sizes = [*(out.stat().st_size for out in outputs), gzipped_size(outputs[-1])]
        shares.append(sizes[-1] / sizes[0])
        cells = " | ".join(f"{size / 1000:.{0 if size > 9950 else 1}f}" for size in sizes)
        print(f"| `{path.name}` | {cells} | {shares[-1]:.1%} |", flush=True)
    print(f"\nThe median is {statistics.median(shares):.1%}.")


def main(animc: str, what: str, *names: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        printer = {"pictures": print_pictures, "sizes": print_sizes}[what]
        printer(Path(animc).resolve(), [Path(name).resolve() for name in names], Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
