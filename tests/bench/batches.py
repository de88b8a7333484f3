"""The part that measures a batch against single commands, in a shell's loop and under `xargs -P`."""

import os
import shutil
import statistics
from pathlib import Path

from case import Bench
from timing import run

SCENES, THEMES = 20, ("light", "dark")
LOOP_SPEED, XARGS_SPEED = 1, 0.95  # `xargs -P` fills the cores too, so a batch need only keep up with it
SOURCE = """\
param theme = "light"
scene {{ size: 480x270; fps: 25; duration: {seconds}s; background: theme == "dark" ? #0e1016 : white }}
text {{ content: "Step {number}"; position: (24, 24); font_size: 32; fill: #5cb3ff }}
for i in range(12) {{
  circle {{ radius: 12; position: (42 + 36 * i, 160 + 60 * sin(3 * t + i + {number})); fill: #9b8cff }}
}}
"""
ROWS = {"20 scenes in 2 themes": [2] * SCENES, "one is 40 times as long": [2] * (SCENES - 1) + [80]}


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def measure(bench: Bench, scratch: Path, row: str, lengths: list[int]) -> None:
    scenes = [scratch / f"step{number}.anim" for number in range(len(lengths))]
    for number, (scene, seconds) in enumerate(zip(scenes, lengths)):
        scene.write_text(SOURCE.format(number=number, seconds=seconds))
    out, words = scratch / "out", scratch / "words"
    words.write_text("".join(f"{scene}\0-Dtheme={theme}\0-o{out}/{scene.stem}-{theme}.gif\0"
                             for scene in scenes for theme in THEMES))
    loop = 'while [ $# -gt 0 ]; do "$0" -q "$1" "$2" "$3" || exit; shift 3; done'
    commands: dict[str, list[object]] = {
        "batch": [bench.animc, "-q", *scenes, "--each", "theme=" + ",".join(THEMES),
                  "-o", out / "{name}-{theme}.gif"],
        "loop": ["sh", "-c", loop, bench.animc, *words.read_text().split("\0")[:-1]],
        "xargs": ["xargs", "-0", "-a", words, "-n3", f"-P{len(os.sched_getaffinity(0))}", bench.animc, "-q"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    results = []
    for _ in range(bench.runs):
        for name, command in commands.items():
            times[name].append(run(*command))
            results.append(contents(out))
            shutil.rmtree(out)
    if any(result != results[0] for result in results):
        raise ValueError("a batch and single commands wrote different files")
    batch, looped, parallel = (statistics.median(seconds) for seconds in times.values())
    bench.report.add("Batches", row, "animc, ms", batch * 1000)
    bench.report.add("Batches", row, "speed, × a shell's loop", looped / batch, least=LOOP_SPEED)
    bench.report.add("Batches", row, "speed, × `xargs -P`", parallel / batch, least=XARGS_SPEED)


def batches(bench: Bench, scratch: Path) -> None:
    for row, lengths in ROWS.items():
        measure(bench, scratch, row, lengths)
