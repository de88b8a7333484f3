"""Layouts and cameras as pictures, against the same scenes placed by hand, and against Chromium's flexbox."""

import csv
import html
import io
import json
import random
import re
import subprocess

import numpy as np
import pytest

from pictures import assert_same_frames, read_folder, read_image


@pytest.fixture
def draw(animc, scene, tmp_path):
    def run(body, settings="background: transparent"):
        animc(scene(f"scene {{ size: 60x40; {settings} }}\n{body}"), "-o", "out.png")
        return read_image(tmp_path / "out.png").astype(int)

    return run


def assert_alike(actual, expected, levels=0):
    """Colours are weighted by alpha, since a nearly clear pixel may have any."""
    def weighted(pixels):
        return np.dstack([pixels[..., :3] * pixels[..., 3:] / 255, pixels[..., 3]])

    assert len(np.unique(expected.reshape(-1, 4), axis=0)) > 1, "the picture is empty"
    assert np.abs(weighted(actual) - weighted(expected)).max() <= levels


@pytest.mark.parametrize("style", [
    "fill: gold; corner_radius: 5",
    "fill: linear_gradient(0deg, [red, blue]); corner_radius: [8, 0, 3, 0]",
    "stroke: navy; stroke_width: 2; dash: [4, 2]; trim: (0, 0.8); opacity: 0.5",
    "fill: white; corner_radius: 5; shadow: black; shadow_blur: 6; shadow_offset: (0, 2)",
    "fill: gold; anchor: center; rotation: 20deg; scale: 0.8",
])
def test_a_layout_is_drawn_as_a_rect(draw, style):
    layout = f"row {{ position: (20, 15); padding: 4; {style}; rect {{ size: 22x10; visible: false }} }}"
    assert_alike(draw(layout), draw(f"rect {{ position: (20, 15); size: 30x18; {style} }}"))


def test_children_are_drawn_in_their_places_and_the_layout_has_no_fill(draw):
    layout = """row { position: (30, 20); anchor: center; gap: -2; align: end
      circle { radius: 6; fill: red; z: 1 }
      path { d: "M 100 100 h 10 v 20 Z"; fill: green }
      rect { size: 10x10; anchor: center; rotation: 45deg; y: -3; fill: blue }
    }"""
    by_hand = """path { d: "M 26 10 h 10 v 20 Z"; fill: green }
      rect { position: (39, 22); size: 10x10; anchor: center; rotation: 45deg; fill: blue }
      circle { position: (22, 24); radius: 6; fill: red }"""
    assert_alike(draw(layout), draw(by_hand))


def test_a_mask_clips_a_layout_and_its_fill(draw):
    mask = "mask { circle { position: (10, 10); radius: 12 } }"
    layout = f"column {{ x: 9; padding: 2; fill: gold; {mask}; rect {{ size: 20x20 }} }}"
    by_hand = "rect { size: 24x24; fill: gold }; rect { position: (2, 2); size: 20x20 }"
    assert_alike(draw(layout), draw(f"group {{ x: 9; {mask}; {by_hand} }}"))


WORLD = """rect { position: (-40, -40); size: 150x60; fill: #0808 }
circle { position: (12, 8); radius: 7; fill: red }
line { from: (0, 20); to: (40, -10); stroke: blue }"""
VIEW = "focus: (10, 5); zoom: 2; roll: 30deg"


def viewed(middle, children=WORLD):
    focused = f"group {{ position: (-10, -5)\n{children} }}"
    return f"group {{ position: {middle}; scale: 2; rotation: -30deg; {focused} }}"


@pytest.mark.parametrize("settings", ["background: transparent", "background: white; scale: 1.51"])
def test_a_camera_as_large_as_the_canvas_only_moves_its_children(draw, settings):
    assert_alike(draw(f"camera {{ {VIEW}\n{WORLD} }}", settings), draw(viewed("(30, 20)"), settings))


@pytest.mark.parametrize("background", ["transparent", "white"])
@pytest.mark.parametrize("placing", [
    "position: (10, 5)",
    "position: (10.3, 5.6)",
    "position: (45.5, 8); rotation: 90deg; scale: (1, -0.7)",
    "position: (20, 2); rotation: 25deg",
    "position: (10.5, 5); opacity: 0.5",
    "position: (10.2, 5); scale: (0.02, 1)",
    "position: (-5, -5); scale: 2",
    "position: (10.5, 5); shadow: black; shadow_blur: 4",
    "scale: 2; blur: 3",
])
def test_a_camera_clips_as_a_mask_does(draw, placing, background):
    camera = f"camera {{ size: 30x20; {placing}; {VIEW}\n{WORLD} }}"
    masked = f"group {{ {placing}; mask {{ rect {{ size: 30x20 }} }}; {viewed('(15, 10)')} }}"
    assert_alike(draw(camera, f"background: {background}"), draw(masked, f"background: {background}"), 2)


def test_a_cameras_mask_is_in_its_childrens_space(draw):
    children = f"mask {{ circle {{ position: (10, 5); radius: 8 }} }}\n{WORLD}"
    assert_alike(draw(f"camera {{ {VIEW}\n{children} }}"), draw(viewed("(30, 20)", children)))


def test_children_blend_with_what_is_behind_an_upright_window(draw):
    ink = "fill: cyan; blend: multiply"
    camera = f"camera {{ position: (10, 5); size: 30x20; rect {{ size: 99x99; {ink} }} }}"
    by_hand = f"rect {{ position: (10, 5); size: 30x20; {ink} }}"
    assert_alike(draw(camera, "background: yellow"), draw(by_hand, "background: yellow"))


def test_nested_cameras_show_what_is_in_both_windows(draw):
    cameras = """camera { position: (10, 10); size: 20x20; zoom: 2; focus: (0, 0)
      camera { position: (-2, -30); size: 50x32; rect { position: (-99, -99); size: 300x300 } }
    }"""
    assert_alike(draw(cameras), draw("rect { position: (16, 10); size: 14x14 }"))


@pytest.mark.parametrize("nothing", ["size: (0, 10)", "width: -1 - t", "zoom: -1 - t", "scale: 0"])
def test_a_camera_with_no_window_or_no_zoom_shows_nothing(draw, nothing):
    assert not draw(f"camera {{ {nothing}\n{WORLD} }}", "background: transparent; duration: 1f")[..., 3].any()


@pytest.mark.parametrize("specks", [3, 300])
def test_a_repaint_equals_a_full_redraw(animc, scene, tmp_path, specks):
    name = scene(f"let specks = {specks}" + """
    scene { size: 60x40; fps: 4; duration: 2s }
    camera { position: (5.5 + max(t - 1, 0) * 9, 3.3); size: 30.2x20; zoom: t < 0.5 ? 1 : 2
      row { fill: gold; rect { size: (5 + 9 * t, 30); fill: #f008 }; circle { radius: 4; start: 0.7s } }
      for i in range(specks) { rect { position: random((0, 0), (60, 40)) - (t, t); size: 2x2 } }
    }
    circle { position: (4 + 20 * t, 4); radius: 3; fill: #00f8; z: -1 }""")
    animc(name, "-j", 1, "-o", "all/%d.png")
    for frame in range(8):
        animc(name, "--frames", frame, "-o", f"each/{frame}.png")
    assert_same_frames(read_folder(tmp_path / "all"), read_folder(tmp_path / "each"))


def test_layouts_nest_deeply_and_hold_many_children(animc, scene):
    def nest(depth, inner):
        return "row { padding: 1; column { padding: 1; " * (depth // 2) + inner + " }" * depth

    wide = "row { for i in range(8000) { rect { size: (t, t) } } }"
    levels = [f"component L0() {{ {nest(14, wide)} }}"]
    levels += [f"component L{i + 1}() {{ {nest(50, f'L{i} {{ }}')} }}" for i in range(8)]
    name = scene("\n".join(["scene { fps: 1; duration: 2s }", *levels, "L8 all { }"]))
    assert animc("trace", name, "all.size").stdout.split()[1:] == ["0,0,828,828", "1,1,8828,829"]


def random_layout(chance, names, depth):
    """The same tree as a scene and as HTML. Lengths leave room to spare, where the two are meant to agree."""
    name = f"n{len(names)}"
    names.append(name)
    if depth == 0 or (depth < 3 and chance.random() < 0.4):
        width, height = chance.randint(1, 40), chance.randint(1, 40)
        return (f"rect {name} {{ size: {width}x{height} }}",
                f'<div id={name} style="width: {width}px; height: {height}px"></div>')
    kind, length, breadth = chance.choice([("row", "width", "height"), ("column", "height", "width")])
    gap, sideways, upright = (chance.randint(0, 9) for _ in range(3))
    align = chance.choice(["start", "center", "end"])
    justify = chance.choice(["start", "center", "end", "between"])
    own = [f"gap: {gap}", f"padding: ({sideways}, {upright})", f"align: {align}", f"justify: {justify}"]
    css = [f"flex-direction: {kind}", f"gap: {gap}px", f"padding: {upright}px {sideways}px",
           f"align-items: {align}", f"align-content: {align}",
           f"justify-content: {justify.replace('between', 'space-between')}"]
    given = {}
    if depth == 1 and chance.random() < 0.6:
        given[length] = chance.randint(60, 120)
        own.append("wrap: true")
        css.append("flex-wrap: wrap")
    elif chance.random() < 0.4:
        given[length] = 300 * 6 ** (depth - 1)
    if chance.random() < 0.3:
        given[breadth] = chance.randint(20, 200)
    own += [f"{side}: {value}" for side, value in given.items()]
    css += [f"{side}: {value}px" for side, value in given.items()]
    children = [random_layout(chance, names, depth - 1) for _ in range(chance.randint(0, 5))]
    return (f"{kind} {name} {{ {'; '.join(own + [source for source, _ in children])} }}",
            f'<div id={name} style="{"; ".join(css)}">{"".join(page for _, page in children)}</div>')


PAGE = """<!DOCTYPE html><style>
div { display: flex; flex: none; box-sizing: border-box; width: max-content; height: max-content }
body > div { position: absolute; left: 0; top: 0 }
</style><body>%s<script>
const boxes = [...document.querySelectorAll("div")].map(div => div.getBoundingClientRect());
document.body.textContent = JSON.stringify(boxes.flatMap(box => [box.left, box.top, box.right, box.bottom]));
</script>"""


@pytest.mark.tools
def test_layouts_agree_with_chromiums_flexbox(animc, scene, tmp_path):
    chance, names = random.Random(1), []
    trees = [random_layout(chance, names, 3) for _ in range(30)]
    (tmp_path / "page.html").write_text(PAGE % "".join(page for _, page in trees))
    flags = """--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --dump-dom
               --disable-background-networking --disable-component-update --disable-sync""".split()
    command = ["chromium", *flags, f"--user-data-dir={tmp_path}/profile", (tmp_path / "page.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    expected = json.loads(html.unescape(re.search(r"<body>(\[.*\])", shown.stdout)[1]))

    corners = [f"point({name}, {corner})" for name in names for corner in ("top_left", "bottom_right")]
    table = animc("trace", scene("\n".join(source for source, _ in trees)), *corners).stdout
    actual = [float(cell) for cell in list(csv.reader(io.StringIO(table)))[1][2:]]
    assert len(names) > 300
    assert actual == pytest.approx(expected, abs=0.05)
