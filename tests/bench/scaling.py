"""The parts with inputs of their own: latency, growth with the size of the work, and memory."""

import sys
from pathlib import Path

import peer
from case import Bench, Case
from timing import median_seconds, peak_megabytes, race, run

SMALL_SCENE_SPEED, SMALL_SCENE_FPS = 6, 25
CHECK_SPEED, CHECK_LINES = 1.2, 100_000
TIME_GROWTH = 13  # for ten times the work, with room for noise and for outgrowing a cache
MEMORY_GROWTH = 1.5  # for ten times the frames
RECORDING_MB = 128

# Five lines, with formulas that refer to another node.
SOURCE_BLOCK = """\
rect box{n} {{
  position: ({x} + 20 * sin(t + {n}), keys {{ 0s: 10; 1s: {y} }})
  size: (8, 8 + box0.x / 100); fill: lerp(#ff004d, #29adff, t / 2)
}}
let middle{n} = box{n}.x + box{n}.width / 2
"""
# The same, for Python to compile.
PYTHON_BLOCK = """\
box{n} = rect(
  position=({x} + 20 * sin(t + {n}), keys({{0: 10, 1: {y}}})),
  size=(8, 8 + box0.x / 100), fill=lerp(0xff004d, 0x29adff, t / 2)
)
middle{n} = box{n}.x + box{n}.width / 2
"""

# What grows: the parameters of growth.anim, and the one to multiply by ten.
GROWTH = {
    "frames": ({"length": 300, "count": 100, "area": 200}, "length"),
    "nodes": ({"length": 50, "count": 1000, "area": 12}, "count"),
    "changed pixels": ({"length": 200, "count": 16, "area": 1000}, "area"),
}


def long_source(block: str) -> str:
    count = CHECK_LINES // block.count("\n")
    return "".join(block.format(n=n, x=n % 600, y=n % 350) for n in range(count))


def add_latency(bench: Bench, row: str, other: str, seconds: tuple[float, float], least: float) -> None:
    ours, theirs = seconds
    bench.report.add("Latency", row, "animc, ms", ours * 1000)
    bench.report.add("Latency", row, f"{other}, ms", theirs * 1000)
    bench.report.add("Latency", row, "speed, ×", theirs / ours, least=least)


def latency(bench: Bench, scratch: Path) -> None:
    small = Case(bench, "small", scratch, [peer.SCENES / "small.anim"], SMALL_SCENE_FPS)
    seconds = race(small.ours(scratch / "small.gif"), small.ffmpeg_command(), 2 * bench.runs)
    add_latency(bench, "a small scene to GIF", "ffmpeg", seconds, SMALL_SCENE_SPEED)
    scene, script = scratch / "long.anim", scratch / "long.py"
    scene.write_text("scene { size: 640x360; duration: 2s }\n" + long_source(SOURCE_BLOCK))
    script.write_text(long_source(PYTHON_BLOCK))
    compile_script = [sys.executable, "-m", "py_compile", script]
    seconds = race([bench.animc, "check", "-q", scene], compile_script, bench.runs)
    add_latency(bench, f"`check`, {CHECK_LINES:,} lines", "Python", seconds, CHECK_SPEED)


def growth(bench: Bench, scratch: Path) -> None:
    def command(values: dict[str, int]) -> list[object]:
        defines = [f"-D{name}={value}" for name, value in values.items()]
        return [bench.animc, "-q", peer.SCENES / "growth.anim", *defines, "-o", scratch / "growth.gif"]

    for what, (values, grown) in GROWTH.items():
        small, large = command(values), command({**values, grown: values[grown] * 10})
        before, after = median_seconds(small, bench.runs), median_seconds(large, bench.runs)
        row = f"10 × the {what}"
        bench.report.add("Growth", row, "before, ms", before * 1000)
        bench.report.add("Growth", row, "after, ms", after * 1000)
        bench.report.add("Growth", row, "time, ×", after / before, most=TIME_GROWTH)
        if what == "frames":
            memory = peak_megabytes(large) / peak_megabytes(small)
            bench.report.add("Growth", row, "peak memory, ×", memory, most=MEMORY_GROWTH)


def recording(bench: Bench, scratch: Path) -> None:
    screen, caption = scratch / "screen.gif", scratch / "caption.anim"
    run(bench.animc, "-q", peer.SCENES / "recording.anim", "-o", screen)
    caption.write_text('text { content: "Run the tests"; position: (40, 40); font_size: 64; start: 1s }\n')
    for output in ("out.gif", "out.webp"):
        command = [bench.animc, "-q", screen, "--overlay", caption, "--width", 1280, "-j8", "-o"]
        bench.report.add("Recording", f"to `{output}`", "peak memory, MB",
                         peak_megabytes([*command, scratch / output]), most=RECORDING_MB)


PARTS = {part.__name__: part for part in (latency, growth, recording)}
