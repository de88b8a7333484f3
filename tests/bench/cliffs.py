"""Cliffs: pairs of runs whose CPU times must stay close, since a frame costs only what changed in it."""

import json
import re
import shutil
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import gallery
import peer
from case import Bench
from timing import Command, cpu_seconds, output_of

GROWTH = 13  # for ten times the work, with room for noise and for outgrowing a cache
SMOOTH = 2
STILL = 0.5  # what stands still is built once, but may be painted again
UNSEEN = 3  # for ten times as much text, of which only what changes in view is shaped
RENDER = "-q -j1 --format ppm -o -".split()  # the output that costs least
GALLERY_FRAMES = 20
TOP_LEVEL_ONLY = re.compile(r"(import|param|fn|component|scene)\b")


class Cliff(NamedTuple):
    what: str
    most: float | None
    before: str = "-Dn=1"
    after: str = "-Dn=10"
    checks: bool = False  # it runs `check` rather than a render


def smooth(what: str, most: float | None) -> Cliff:
    return Cliff(f"{what}, smooth against crisp", most, "-Dsmooth=false", "-Dsmooth=true")


def still(what: str) -> Cliff:
    return Cliff(f"{what}, still against moving", STILL, "-Ddrift=1", "-Ddrift=0")


# By the name of the scene, which is also that of the part.
CLIFFS = {
    "thumbnails": smooth("small images", SMOOTH),
    "zoom": smooth("a moving image", SMOOTH),
    "crossfade": smooth("still sprites", SMOOTH),
    "sprite_zoom": smooth("a moving sprite", None),
    "chart": still("a long path"),
    "icons": still("SVG icons"),
    "glows": still("shadows of text"),
    "log": Cliff("10 × the text that seldom changes", UNSEEN),
    "credits": Cliff("10 × the text out of view", UNSEEN),
    "scores": Cliff("10 × the changing labels out of view", UNSEEN),
    "ticker": Cliff("10 × the lines under one that changes", UNSEEN),
    "captions": Cliff("10 × the captions and the duration", GROWTH),
    "sparks": Cliff("10 × the bodies and the duration", GROWTH),
    "connectors": Cliff("10 × the connectors, checked", GROWTH, checks=True),
    "bars": Cliff("10 × the bars, checked", GROWTH, checks=True),
    "cards": Cliff("four radii against one", 1.5, "-Duneven=false", "-Duneven=true"),
}


def medians(bench: Bench, before: Command, after: Command) -> tuple[float, float]:
    """They take turns, so that both meet the same load."""
    rounds = [(cpu_seconds(*before), cpu_seconds(*after)) for _ in range(bench.runs)]
    return statistics.median(pair[0] for pair in rounds), statistics.median(pair[1] for pair in rounds)


def write_photo(path: Path) -> None:
    blotches = np.random.default_rng(1).integers(0, 256, (150, 200, 3), np.uint8)
    Image.fromarray(blotches).resize((4000, 3000)).save(path, compress_level=1)


def measure(name: str, bench: Bench, scratch: Path) -> None:
    cliff = CLIFFS[name]
    scene = Path(shutil.copy(peer.SCENES / "cliffs" / f"{name}.anim", scratch))
    shutil.copy(gallery.ROOT / "scenes" / "art" / "icons" / "database.svg", scratch)
    if "photo.png" in scene.read_text():
        write_photo(scratch / "photo.png")
    command = [bench.animc, "check", "-q", scene] if cliff.checks else [bench.animc, scene, *RENDER]
    before, after = medians(bench, [*command, cliff.before], [*command, cliff.after])
    row = f"`{name}`: {cliff.what}"
    bench.report.add("Cliffs", row, "before, ms", before * 1000)
    bench.report.add("Cliffs", row, "after, ms", after * 1000)
    bench.report.add("Cliffs", row, "CPU, ×", after / before, most=cliff.most)


def with_copies(source: str) -> str:
    """Gives a formatted scene a parameter `copies`, for how many times over it has its nodes and timelines.

    Each further copy is a group, so its bodies collide only with each other."""
    statements = re.split(r"^(?=[^\s\])}])", source, flags=re.MULTILINE)
    body = "".join(statement for statement in statements if not TOP_LEVEL_ONLY.match(statement))
    return (f"{source}param copies = 1\ncomponent WholeScene {{\n{body}}}\n"
            "for _ in range(copies - 1) { WholeScene {} }\n")


def gallery_growth(bench: Bench, scratch: Path) -> None:
    """A stretch from the middle of each scene, with ten times the frames, the nodes and the pixels."""
    folder = shutil.copytree(gallery.ROOT / "scenes", scratch / "scenes")
    for name in gallery.scene_names():
        scene = folder / f"{name}.anim"
        scene.write_text(with_copies(scene.read_text("utf-8")), "utf-8")
        info = json.loads(output_of(bench.animc, "info", "-q", "--json", scene))
        first = info["frames"] // 3
        last = min(first + GALLERY_FRAMES, info["frames"] - 1)
        stretch = f"{first / info['fps']}s:{last / info['fps']}s"
        command = [bench.animc, scene, "--frames", stretch, "--background", "white", *RENDER]
        for what, flags in (("frames", ["--fps", 10 * info["fps"]]),
                            ("nodes", ["-Dcopies=10"]),
                            ("pixels", ["--width", round(info["width"] * 10 ** 0.5)])):
            before, after = medians(bench, command, command + flags)
            bench.report.add("Gallery growth", f"`{name}`", f"10 × the {what}, CPU ×", after / before,
                             most=GROWTH)


PARTS: dict[str, Callable[[Bench, Path], None]] = {
    **{name: partial(measure, name) for name in CLIFFS},
    "gallery_growth": gallery_growth,
}
