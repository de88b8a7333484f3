"""The parts that need no peer: latency, growth with the size of the work, and memory."""

from pathlib import Path

import peer
from case import Bench
from timing import median_seconds, peak_megabytes, run

SMALL_SCENE_MS, CHECK_MS, CHECK_LINES = 20, 1000, 100_000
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

# What grows: the parameters of growth.anim, and the one to multiply by ten.
GROWTH = {
    "frames": ({"length": 300, "count": 100, "area": 200}, "length"),
    "nodes": ({"length": 50, "count": 1000, "area": 12}, "count"),
    "changed pixels": ({"length": 200, "count": 16, "area": 1000}, "area"),
}


def long_source() -> str:
    count = CHECK_LINES // SOURCE_BLOCK.count("\n")
    blocks = (SOURCE_BLOCK.format(n=n, x=n % 600, y=n % 350) for n in range(count))
    return "scene { size: 640x360; duration: 2s }\n" + "".join(blocks)


def latency(bench: Bench, scratch: Path) -> None:
    small = [bench.animc, "-q", peer.SCENES / "small.anim", "-o", scratch / "small.gif"]
    seconds = median_seconds(small, 7 * bench.runs)
    bench.report.add("Latency", "a small scene to GIF", "ms", seconds * 1000, most=SMALL_SCENE_MS)
    source = scratch / "long.anim"
    source.write_text(long_source())
    seconds = median_seconds([bench.animc, "check", "-q", source], bench.runs)
    bench.report.add("Latency", f"`check`, {CHECK_LINES:,} lines", "ms", seconds * 1000, most=CHECK_MS)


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
