"""Small inputs that ask for vast work. Each is refused with a position, or clipped to what shows."""

import pytest

from limits import blank_png, expect_refusal, expect_success, lines, nest, run_capped, slow, sprites

pytestmark = slow

OPERATIONS = "50 million|GiB"
FRAME = "100 million|2 GiB"
PNG = ("-o", "out.png", "--frames", "last")
MOVES = "scene { duration: 2f }\n"
LONG = 'let long = repeat("é", 8000000)\n'
MANY = "for i in range(900000) "


def case(name, write, reason, *args):
    return pytest.param(write, reason, args, id=name)


def doubled(name, first, template, depth=60):
    return f"let {name}0 = {first}\n" + lines(f"let {name}@ = " + template.replace("$", name + "~"), depth)


def deep_tree(opening, innermost, components):
    """200 levels for each component."""
    return (f"component C0() {{ {innermost} }}\n"
            + lines("component C@() { " + nest(opening, "C~ {}", " }", 200) + " }", components)
            + f"C{components} {{}}\n")


COMPILING = [
    case("nested empty loops", lambda: nest("for i in range(1000) { ", "", " }", 9), OPERATIONS),
    case("vast range", lambda: "for i in range(1e300) {}", OPERATIONS),
    case("zero step", lambda: "let a = range(0, 1, 0)", "cannot be 0"),
    case("zero dashes", lambda: "line { from: (0, 0); to: (9, 9); dash: [0, 0] }", "more than 0"),
    case("zero frame time", lambda: "sprite { frame_time: 0s; group {} }", "above 0"),
    case("zero keys", lambda: "group { x: keys loop { 0s: 1 } }", "period"),
    case("zero timeline", lambda: "let a = 0\ntimeline loop { a = 1 }", "takes no time"),
    case("recursive function", lambda: "fn f(x) = g(x)\nfn g(x) = f(x)\nlet a = f(1)", "recurse"),
    case("recursive component", lambda: "component A() { A {}; A {} }\nA {}", "recurse"),
    case("recursive import", lambda: {"scene.anim": 'import "a.anim"', "a.anim": 'import "scene.anim"'},
         "cycle"),
    case("doubling strings", lambda: doubled("a", '"x"', "$ + $"), "16 MiB"),
    case("doubling templates", lambda: doubled("a", '"x"', '"{$}{$}"'), "16 MiB"),
    case("doubling lists", lambda: doubled("a", "[1]", "$ + $"), "10 million"),
    case("showing shared lists", lambda: doubled("a", "1", "[$, $]") + 'let b = "{a60}"',
         "16 MiB|50 million"),
    case("a million brackets", lambda: "let a = " + "(" * 1000000, "256|never closed"),
    case("a million signs", lambda: "let a = " + "- " * 1000000 + "1", "256"),
    case("a million powers", lambda: "let a = " + "1 ^ " * 1000000 + "1", "256"),
    case("a million members", lambda: "let a = scene" + ".a" * 1000000, "256"),
    case("a million choices", lambda: "let a = " + "t > 1 ? 1 : " * 1000000 + "1", "256"),
    case("calls times brackets", lambda: "fn f0(x) = x\n"
         + lines("fn f@(x) = " + nest("abs(", "f~(x)", ")", 250), 250) + "let a = f250(t)", "2,048"),
    case("calls times keys", lambda: "fn f0(x) = x\n"
         + lines("fn f@(x) = " + nest("keys { 0s: ", "f~(x)", " }", 100), 250) + "let a = f250(t)", "2,048"),
    case("components times nodes", lambda: deep_tree("group { ", "", 11), "2,048"),
    case("components times loops", lambda: deep_tree("for i in [1] { ", "", 250), "2,048"),
    case("vast json array", lambda: {"scene.anim": 'let a = data("a.json")',
                                     "a.json": "[" + "1," * 33000000 + "1]"}, "10000000"),
    case("vast canvas", lambda: "scene { size: (1e300, 1e300) }", "limit"),
    case("vast grid", lambda: "scene { grid: 100000x100000 }", "limit"),
    case("errors that quote long text", lambda: LONG + MANY + "{ circle { radius: 1; fill: long } }",
         OPERATIONS),
    case("errors after a long chain", lambda: "let a0 = t\n" + lines("let a@ = a~ + 1", 50000)
         + "for i in range(99000) { group { start: a50000 } }", "constant"),
    case("cycles after a long chain", lambda: lines("let a~ = a@ + a0", 90000) + "let a90000 = 1", "cycle"),
    case("suggestions among long names", lambda: lines("let " + "n" * 85 + "@ = 1", 30000)
         + lines("let b@ = " + "n" * 85 + "x@", 200), "unknown name"),
    case("broken heads of long blocks", lambda: MANY + "{ if 1 {\n" + "group {}\n" * 50000 + "} }", "bool"),
    case("one long dash list",
         lambda: "let a = range(1000000)\n" + MANY + "{ circle { radius: 1; dash: a } }",
         OPERATIONS),
    case("long keys", lambda: f'let a = {{ "{"k" * 4000000}": 1 }}\nlet k = repeat("k", 4000000)\n'
         "let b = [a[k] for i in range(9000000)]", OPERATIONS),
    case("long key values", lambda: LONG + 'let b = long + ""\n' + MANY
         + "{ let k = keys loop { 0s: long; 1s: b } }", OPERATIONS),
    case("counting characters", lambda: LONG + "let a = [len(long) for i in range(1000)]", OPERATIONS),
    case("cutting characters", lambda: LONG + "let a = [slice(long, 7999999, 8e6) for i in range(1000)]",
         OPERATIONS),
    case("padding characters", lambda: LONG + 'let a = ["{long:>9}" for i in range(1000)]', OPERATIONS),
    case("showing numbers", lambda: 'let a = range(0.1, 100000)\nlet b = ["{a}" for i in range(9000)]',
         OPERATIONS),
    case("doubling functions", lambda: "fn f0(x) = x\n" + lines("fn f@(x) = f~(x) + f~(x)", 60)
         + "let a = f60(1)", OPERATIONS),
    case("doubling moving functions", lambda: "fn f0(x) = x\n" + lines("fn f@(x) = f~(x) + f~(x)", 60)
         + "let a = f60(t)", OPERATIONS),
    case("doubling vector functions", lambda: "fn f0(x) = x\n" + lines("fn f@(x) = -f~(x) / 2 * f~(x)", 60)
         + "let a = f60((1, 1))", OPERATIONS),
    case("doubling components", lambda: "component C0() {}\n" + lines("component C@() { C~ {}; C~ {} }", 60)
         + "C60 {}", "1 million nodes"),
    case("doubling moving lists", lambda: doubled("a", "[t]", "$ + $"), "10 million"),
    case("comparing shared lists", lambda: doubled("a", "1", "[$, $]") + doubled("b", "1", "[$, $]")
         + "assert a60 == b60", OPERATIONS),
    case("comparing shared records", lambda: doubled("a", "1", "{ x: $, y: $ }")
         + doubled("b", "1", "{ x: $, y: $ }") + "assert a60 == b60", OPERATIONS),
    case("mixing deep lists", lambda: doubled("a", "1", "[$]", 250) + doubled("b", "1", "[$]", 250)
         + "let c = [i == 0 ? a250 : b250 for i in range(3000000)]", OPERATIONS),
    case("endless steps", lambda: "let a = 0\ntimeline { for i in range(40000000) { a -> i over 1ms } }",
         OPERATIONS),
    case("marks read from deep nodes", lambda: "timeline { mark m }\n"
         + deep_tree("group { ", "let a = [m for i in range(9000000)]", 9), OPERATIONS),
    case("names read from deep loops", lambda: "let a = 1\n"
         + nest("for i in [1] { ", "for j in range(3e7) { if a > a {} }", " }", 250), OPERATIONS),
    case("many parameters", lambda: "component C(" + lines("p@ = 0,", 100000) + ") {}\nC c {}\n"
         "let a = [c.p100000 for i in range(9000000)]", OPERATIONS),
    case("long heads looked into", lambda: f"group g {{}}\nfn f() = [{'1,' * 200000}]\n"
         + MANY + "{ let a = 1; if true or f() {} }", OPERATIONS),
    case("one long file imported often", lambda: {"scene.anim": 'import "a.anim"\n' * 9000,
                                                  "a.anim": " " * 60000000}, OPERATIONS),
    case("many long texts", lambda: 'let a = repeat("ab é ", 20000)\n' + MANY + "{ text { content: a } }",
         OPERATIONS),
    case("many long paths", lambda: 'let a = "M0 0" + repeat("a9 8 7 1 1 1 1", 9000)\n'
         + MANY + "{ path { d: a } }", OPERATIONS),
    case("many places on a long path", lambda: 'path p { d: "M0 0" + repeat("c90 0 0 90 9 9", 9000) }\n'
         "let a = [along(p, i / 1e6) for i in range(1e6)]", OPERATIONS),
    case("many large images", lambda: sprites(*[blank_png(8192, 8192, 8192)] * 20), OPERATIONS),
]

RUNNING = [
    case("tiny timeline loop", lambda: MOVES + "let a = 0\ntimeline loop { a -> 1 over 1e-8s }", "events"),
    case("one-shots that chain", lambda: MOVES + 'sprite { state a { frame_time: 1e-8s; loop: false\n'
         'next: "a"; group {} } }', "events", *PNG),
    case("doubling strings", lambda: MOVES + doubled("a", '"{t}"', "$ + $") + 'assert a60 != ""', "16 MiB"),
    case("keeping shared lists", lambda: MOVES + doubled("a", "t", "[$, $]") + "let b = once(a60)", FRAME),
    case("steps to a long list", lambda: MOVES + "let a = range(100000)\n"
         "timeline loop { a -> a over 1e-7s }", FRAME),
    case("keeping more in each frame", lambda: "scene { duration: 999f }\n" + LONG
         + 'for i in range(999) { group { start: i * 1f; let a = once(t < 0 ? "" : long) } }', FRAME),
    case("lists that never blend", lambda: MOVES + 'let a = range(1000000) + ["x"]\n'
         "for i in range(90000) { assert keys { 0s: a; 1s: a } == a }", FRAME),
    case("blending shared lists", lambda: MOVES + doubled("a", "1", "[$, $]")
         + "let b = keys { 0s: a60; 1s: a60 }\nassert b == b", FRAME),
    case("comparing shared lists", lambda: MOVES + doubled("a", "t", "[$, $]") + doubled("b", "t", "[$, $]")
         + "assert a60 == b60", FRAME),
    case("a crowd in one place",
         lambda: MOVES + "for i in range(50000) { rect { size: 9x9; collide: true } }\n"
         "circle { radius: 1; velocity: (1, 1); collide: true }", FRAME),
    case("a body buried in tiles", lambda: {
        "a.png": blank_png(8, 1, 1),
        "scene.anim": MOVES + "let row = [0 for i in range(600)]\n"
        'tilemap { image: "a.png"; cell: 1x1; map: [row for i in range(600)]; solid: true }\n'
        "rect { position: (5, 5); size: 590x590; gravity: (0, 100); collide: true }"}, FRAME),
    case("deep trees of bodies", lambda: MOVES + deep_tree(
        "group { velocity: (0, 0); edges: destroy; bounds: [(-9, -9), (9, 9)]; ",
        "for i in range(300000) { group {} }", 9), FRAME, *PNG),
    case("many long gradients", lambda: "let a = linear_gradient((0, 0), (9, 9), [red for i in range(1e5)])\n"
         "for i in range(90000) { rect { size: 1x1; fill: a } }", FRAME, *PNG),
    case("tiny dashes", lambda: "for i in range(999) { line { from: (0, i / 3); to: (640, 360)\n"
         "dash: [0.01, 0.01] } }", "segments", *PNG),
    case("deep layers", lambda: "scene { size: 4000x4000 }\n"
         + nest("group { opacity: 0.9; rect { size: 4000x4000 }; ", "", " }", 200),
         "2 GiB", *PNG),
    case("deep masks", lambda: "scene { size: 4000x4000 }\n"
         + nest("group { mask { circle { radius: 5000 } }; rect { size: 4000x4000 }; ", "", " }", 200),
         "2 GiB", *PNG),
    case("many shapes that fill the canvas", lambda: "scene { size: 4000x4000 }\n"
         "for i in range(100000) { circle { radius: 5000 + i; fill: #f001 } }", "painted", *PNG),
    case("wide blurs within each other", lambda: "scene { size: 100x100 }\n"
         + nest("group { blur: 400; shadow: red; shadow_blur: 900; ",
                "for i in range(5000) { rect { size: 2000x2000; position: (-1000, -1000); fill: #f008 } }",
                " }", 3), "painted", *PNG),
    case("far shadows of shapes out of view", lambda: "scene { size: 4000x4000 }\n"
         "group { x: -20000; shadow: red; shadow_offset: (20000, 0)\n"
         "  for i in range(100000) { circle { radius: 5000 + i / 100; fill: #f001 } } }", "painted", *PNG),
    case("blurs of what lies around the canvas", lambda: "scene { size: 8x8 }\n"
         "for i in range(50000) { group { blur: 250\n"
         "  for at in [-800, 800] { circle { position: (at, at); radius: 9 } } } }", "painted", *PNG),
]


@pytest.mark.parametrize("write, reason, args", COMPILING)
def test_refused_while_compiling(animc_path, tmp_path, write, reason, args):
    expect_refusal(run_capped(animc_path, tmp_path, write(), *args), reason)


@pytest.mark.parametrize("write, reason, args", RUNNING)
def test_refused_while_running(animc_path, tmp_path, write, reason, args):
    expect_refusal(run_capped(animc_path, tmp_path, write(), *args), reason)


@pytest.mark.parametrize("write, reason, args", [row for row in RUNNING if row.values[2] == PNG])
def test_check_refuses_what_cannot_be_drawn(animc_path, tmp_path, write, reason, args):
    expect_refusal(run_capped(animc_path, tmp_path, write(), "check"), reason)


@pytest.mark.parametrize("image", [
    blank_png(1 << 19, 1 << 19, 1),
    b"P6 2000000000 2000000000 255 abc",
    b"GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
], ids=["png", "ppm", "gif"])
def test_headers_that_claim_a_vast_size(animc_path, tmp_path, image):
    outcome = run_capped(animc_path, tmp_path, sprites(image))
    expect_refusal(outcome, "limit of 134217728 pixels", position="1.img")
    assert "scene.anim:1:17" in outcome[1]


def fine(name, write, *args):
    return pytest.param(write, args or PNG, id=name)


ACCEPTED = [
    fine("vast radii", lambda: "circle { radius: 1e9; y: 1e9 + 99; stroke: red; fill: blue; dash: [3, 3] }\n"
         "rect { size: (1e12, 1e12); corner_radius: 1e9; rotation: 1deg; stroke: red; stroke_width: 1e9 }"),
    fine("vast dashed line", lambda: "line { from: (-1e12, 9); to: (1e12, 99); dash: [2, 2]; cap: round }"),
    fine("vast shapes on a grid", lambda: "scene { grid: 30x10 }\ncircle { radius: 1e9 }\n"
         "line { from: (-1e12, 0); to: (1e12, 9); dash: [2, 2] }", "-o", "out.txt"),
    fine("vast font", lambda: 'text { content: "Wg"; font_size: 1e9; y: -5e8; stroke: red; fill: blue }'),
    fine("long text", lambda: 'text { content: repeat("some words ", 30000); wrap: 600 }'),
    fine("chain of lets", lambda: MOVES + lines("let a~ = a@ + 1", 50000)
         + "let a50000 = t\ncircle { radius: a0 }"),
    fine("chain of nodes",
         lambda: MOVES + lines("group g~ { x: g@.x + 1 }", 30000) + "group g30000 { x: t }"),
    fine("chain of marks", lambda: "group { start: m30000 }\ntimeline {\n" + lines("wait 1ms; mark m@", 30000)
         + "}"),
    fine("long sum", lambda: MOVES + "circle { radius: t" + " + t" * 100000 + " }"),
    fine("long loop body", lambda: "for i in range(2) {\n" + "group {}\n" * 70000 + "}"),
    fine("deepest tree", lambda: deep_tree("group { opacity: 0.99; ", "circle { radius: 9 }", 10)),
    fine("doubling lets", lambda: MOVES + doubled("a", "t", "($ + $) / 2") + "circle { radius: a60 }"),
    fine("a million frames", lambda: "scene { size: 8x8; duration: 1000000f }\ncircle { radius: t % 8 }",
         "-o", "out.gif"),
    fine("threads on the largest canvas", lambda: "scene { size: 16384x8192; duration: 3f }\n"
         "circle { radius: 99 + frame }", "-j", "64", "-o", "f%d.png"),
    fine("the largest gif", lambda: "scene { size: 16384x8192; duration: 3f }\n"
         "circle { radius: 99 + frame }", "-j", "64", "-o", "out.gif"),
]


@pytest.mark.parametrize("write, args", ACCEPTED)
def test_accepted(animc_path, tmp_path, write, args):
    expect_success(run_capped(animc_path, tmp_path, write(), *args))
