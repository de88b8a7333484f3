"""Each published limit, from both sides: at the limit a scene passes, and one past it is refused."""

import pytest

from limits import MIB, blank_png, expect_refusal, expect_success, lines, nest, run_capped, slow, sprites

PNG = ("-o", "out.png")


def padded(text, size):
    return text + " " * (size - len(text))


def with_data(text):
    return {"scene.anim": 'let a = data("a.json")', "a.json": text}


def imports(depth):
    files = {f"{i}.anim": f'import "{i + 1}.anim"' for i in range(1, depth)}
    return {**files, "scene.anim": 'import "1.anim"', f"{depth}.anim": "let a = 1"}


def events(count):
    steps = "for i in range(1000) { a = i }\n"
    return ("scene { fps: 1; duration: 2s }\nlet a = 0\nassert a >= 0\n"
            f"timeline loop {{ wait 1ms; {steps} }}\n"
            f"timeline {{ wait 0.5s; for i in range({count - 1_000_000}) {{ a = 1 }} }}")


def limit(name, value, write, reason, *args, marks=()):
    return pytest.param(value, write, reason, args, id=name, marks=marks)


LIMITS = [
    limit("imported bytes", 64 * MIB,
          lambda n: {"scene.anim": 'import "a.anim"', "a.anim": padded("let a = 1", n)}, "64 MiB"),
    limit("data bytes", 64 * MIB, lambda n: with_data(padded("1", n)), "64 MiB"),
    limit("brackets", 256, lambda n: "let a = " + nest("(", "t", ")", n), "256"),
    limit("lists", 256, lambda n: "let a = " + nest("[", "t", "]", n), "256"),
    limit("records", 256, lambda n: "let a = " + nest("{ a: ", "t", " }", n), "256"),
    limit("arguments", 256, lambda n: "let a = " + nest("abs(", "t", ")", n), "256"),
    limit("nodes in nodes", 256, lambda n: nest("group { ", "", " }", n), "256", *PNG),
    limit("ifs", 256, lambda n: nest("if true { ", "", " }", n), "256"),
    limit("lists through lets", 256, lambda n: "let a0 = t\n" + lines("let a@ = [a~]", n), "256"),
    limit("calls", 256, lambda n: "fn f0(x) = x\n" + lines("fn f@(x) = f~(x) + 1", n - 1)
          + f"let a = f{n - 1}(t)", "256"),
    limit("components", 256, lambda n: "component C0() {}\n" + lines("component C@() { C~ {} }", n - 1)
          + f"C{n - 1} {{}}", "256", *PNG),
    limit("imports", 256, imports, "256"),
    limit("json depth", 256, lambda n: with_data(nest("[", "", "]", n)), "256"),
    limit("nodes", 1_000_000, lambda n: f"for i in range({n}) {{ group {{}} }}", "1 million nodes"),
    limit("made string", 16 * MIB, lambda n: f'let a = repeat("x", {n})', "16 MiB"),
    limit("joined string", 16 * MIB, lambda n: f'let a = repeat("x", {n - 1}) + "y"', "16 MiB"),
    limit("template", 16 * MIB, lambda n: f'let a = repeat("x", {n - 1})\nlet b = "{{a}}{{1}}"', "16 MiB"),
    limit("written string", 16 * MIB, lambda n: f'let a = "{"x" * n}"', "16 MiB"),
    limit("json string", 16 * MIB, lambda n: with_data(f'"{"x" * n}"'), "16 MiB"),
    limit("range", 10_000_000, lambda n: f"let a = range({n})", "10 million"),
    limit("joined list", 10_000_000, lambda n: f"let a = range({n - 1}) + [1]", "10 million", marks=slow),
    limit("comprehension", 10_000_000, lambda n: f"let a = [i for i in range({n})]", "10 million",
          marks=slow),
    limit("written list", 10_000_000, lambda n: f"let a = [{'1,' * n}]", "10000000", marks=slow),
    limit("json list", 10_000_000, lambda n: with_data(f"[{'1,' * (n - 1)}1]"), "10000000", marks=slow),
    limit("frames", 1_000_000, lambda n: f"scene {{ duration: {n}f }}\n"
          "circle { radius: 1; gravity: (0, 9); edges: bounce }", "1 million"),
    limit("fps", 1000, lambda n: f"scene {{ fps: {n} }}", "1,000"),
    limit("canvas", 8192, lambda n: f"scene {{ size: 16384x{n} }}", r"2\^27"),
    limit("scaled canvas", 4096, lambda n: f"scene {{ size: 8192x{n}; scale: 2 }}", r"2\^27"),
    limit("grid", 5_592_405, lambda n: f"scene {{ grid: {n}x1 }}", "cells", "-o", "out.txt"),
    limit("events", 1_000_000, events, "1 million events"),
    # These count in units of a million operations, 1,000 segments and 64 MiB.
    limit("frame operations", 99, lambda n: "scene { duration: 1f }\nlet a = range(1000000)\n"
          f"for i in range({n}) {{ assert sum(t < 0 ? a : a) > 0 }}", "100 million"),
    limit("segments", 10_000, lambda n: "let a = [(9 + i / 999, 9 + i % 2) for i in range(1000)]\n"
          f"for i in range({n}) {{ polygon {{ points: a; y: i % 99 }} }}", "segments", *PNG, marks=slow),
    limit("layers", 31, lambda n: "scene { size: 4096x4096 }\n"
          + nest("group { opacity: 0.9; rect { size: 4096x4096 }; ", "rect { size: 9x9 }", " }", n),
          "2 GiB", *PNG, marks=slow),
]


@pytest.mark.parametrize("value, write, reason, args", LIMITS)
def test_at_the_limit(animc_path, tmp_path, value, write, reason, args):
    expect_success(run_capped(animc_path, tmp_path, write(value), *args))


@pytest.mark.parametrize("value, write, reason, args", LIMITS)
def test_past_the_limit(animc_path, tmp_path, value, write, reason, args):
    expect_refusal(run_capped(animc_path, tmp_path, write(value + 1), *args), reason)


@pytest.mark.slow
def test_loop_passes(animc_path, tmp_path):
    """The statement itself and the scene's defaults take a few of the operations."""
    expect_refusal(run_capped(animc_path, tmp_path, "for i in range(50000000) {}"), "50 million")
    expect_success(run_capped(animc_path, tmp_path, "for i in range(49999900) {}"))


def frames(size, count):
    return f"scene {{ size: {size}; duration: {count}f }}"


# No one place in the scene is at fault, so these name a file.
WHOLE_FILE_LIMITS = [
    limit("source bytes", 64 * MIB, lambda n: padded("let a = 1", n), "64 MiB"),
    limit("image", 8192, lambda n: sprites(blank_png(16384, n, n)), "134217728", marks=slow),
    limit("gif side", 65535, lambda n: frames(f"{n}x1", 1), "65535", "-o", "out.gif"),
    limit("strip", 128, lambda n: frames("1024x1024", n), "134217728", "--strip", *PNG, marks=slow),
    limit("sheet", 128, lambda n: frames("1024x1024", n), "134217728", "--sheet", "16", *PNG, marks=slow),
]


@pytest.mark.parametrize("value, write, reason, args", WHOLE_FILE_LIMITS)
def test_limits_of_whole_files(animc_path, tmp_path, value, write, reason, args):
    expect_refusal(run_capped(animc_path, tmp_path, write(value + 1), *args), reason, position=r"\S+")
    expect_success(run_capped(animc_path, tmp_path, write(value), *args))


MOVING = "x: i % 640 + 9 * t; y: i / 4000 + sin(t)"
KINDS = {
    "circle": "radius: 1 + t; fill: red",
    "rect": "size: 2x2; fill: red; rotation: 9deg * t",
    "ellipse": "size: 3x2; fill: red; visible: i % 4 == 0",  # more would pass the limit of path segments
    "line": "from: (0, 0); to: (2, t)",
    "polygon": "points: [(0, 0), (2, 0), (0, 2)]",
    "path": 'd: "M0 0h2v2z"',
    "text": 'content: "a"; font_size: 4',
    "sprite": 'image: "dot.ppm"',
    "video": 'file: "dot.ppm"',
    "pixels": 'art: "#"; legend: { "#": red }',
    "group": "opacity: 1 - t / 2",
}
MILLIONS = {kind: f"{kind} {{ {MOVING}; {own} }}" for kind, own in KINDS.items()}
MILLIONS["body"] = "circle { radius: 1; x: i % 640; y: i / 4000; velocity: (i % 7, 9); edges: bounce }"


@slow
@pytest.mark.parametrize("node", MILLIONS.values(), ids=MILLIONS.keys())
def test_a_million_moving_nodes_render(animc_path, tmp_path, node):
    files = {"scene.anim": f"scene {{ duration: 2f }}\nfor i in range(1000000) {{ {node} }}",
             "dot.ppm": b"P6 1 1 255 abc"}
    expect_success(run_capped(animc_path, tmp_path, files, "-o", "out.gif"))


@slow
def test_a_source_of_64_mib_of_nodes(animc_path, tmp_path):
    line = "circle { position: (120.5, 240.25); radius: 12.5; fill: #336699cc }\n"
    expect_success(run_capped(animc_path, tmp_path, line * (64 * MIB // len(line))))


@slow
def test_a_data_file_of_64_mib_of_records(animc_path, tmp_path):
    row = '{"name":"abc","x":1,"y":2},'
    expect_success(run_capped(animc_path, tmp_path, with_data(f"[{row * (64 * MIB // len(row) - 1)}0]")))
