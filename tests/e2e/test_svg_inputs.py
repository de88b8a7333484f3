"""The `svg` node, and SVG files as reels."""

import json

import numpy as np
import pytest
from PIL import Image

RED, GREEN, BLUE, BLACK, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)
HALVES = ('<path id="left" d="M0 0h4v4H0z" fill="red"/>'
          '<path id="right" d="M4 0h4v4H4z" fill="currentColor"/>')
# A quarter of a pixel wide, so it is solid only if it is drawn at its final size.
SLIVER = '<path d="M1 0h.25v4H1z" fill="blue"/>'


def svg(body, width=8, height=4):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{body}</svg>'


def flat(colour):
    return svg(f'<path d="M0 0h8v4H0z" fill="{colour}"/>')


@pytest.fixture
def draw(animc, tmp_path):
    def run(*args, **options):
        animc(*args, "-o", "out.png", **options)
        return np.array(Image.open(tmp_path / "out.png").convert("RGB"))

    return run


def middle_row(picture):
    return [tuple(pixel) for pixel in picture[len(picture) // 2]]


@pytest.mark.parametrize("properties, row", [
    ("", [RED] * 4 + [BLACK] * 4),
    ("color: lime", [RED] * 4 + [GREEN] * 4),
    ("fill: blue", [BLUE] * 8),
    ("fill: none", [WHITE] * 8),
    ('part: "right"', [WHITE] * 4 + [BLACK] * 4),
    ('hide: ["right"]', [RED] * 4 + [WHITE] * 4),
    ("size: 8x2; y: 1", [WHITE] * 2 + [RED] * 2 + [BLACK] * 2 + [WHITE] * 2),
    ("size: 4x4; fit: stretch", [RED] * 2 + [BLACK] * 2 + [WHITE] * 4),
    ("size: 4x4; x: 2; fit: cover", [WHITE] * 2 + [RED] * 2 + [BLACK] * 2 + [WHITE] * 2),
    ("width: 0", [WHITE] * 8),
])
def test_properties_of_the_node(draw, scene, properties, row):
    scene(svg(HALVES), "a.svg")
    assert middle_row(draw(scene(f'scene {{ size: 8x4 }}\nsvg {{ file: "a.svg"; {properties} }}'))) == row


def test_trim_and_part_change_with_time(draw, scene):
    line = '<path id="a" d="M0 2h8" stroke="red" stroke-width="4"/>'
    scene(svg(line + '<path id="b" d="M6 0h2v4H6z"/>'), "a.svg")
    name = scene('scene { size: 8x4; fps: 2; duration: 1.5s }\n'
                 'svg { file: "a.svg"; trim: (0, t); part: t < 1s ? "a" : "b" }')
    assert middle_row(draw(name, "--frames", 1)) == [RED] * 4 + [WHITE] * 4
    assert middle_row(draw(name, "--frames", 2)) == [WHITE] * 6 + [BLACK] * 2


@pytest.mark.parametrize("source, message", [
    ('svg { file: "a.svg"; part: "lefd" }',
     '1:28: error: the SVG draws nothing with the id "lefd" (did you mean "left"?)'),
    ('svg { file: "a.svg"; hide: ["left", "x"] }', 'nothing with the id "x"'),
    ('svg s { file: "a.svg" }; timeline { s.fill = red }', "set `fill` on the node first"),
    ('svg { file: "a.png" }', "show it with `image`"),
    ('image { file: "a.svg" }', "show it with an `svg` node"),
    ('scene { grid: 4x4 }; svg { file: "a.svg" }', "grid"),
])
def test_mistakes_with_the_node(animc, scene, tmp_path, source, message):
    scene(svg(HALVES), "a.svg")
    Image.new("RGB", (1, 1)).save(tmp_path / "a.png")
    assert message in animc("check", scene(source), status=1).stderr


@pytest.mark.parametrize("flags, size, column", [
    (["--scale", 4], (16, 32), 4),
    (["--width", 32], (16, 32), 4),
    (["--width", 99, "--height", 16], (16, 32), 4),
    (["--crop", "2x2+1+0", "--width", 8], (8, 8), 0),
])
def test_a_reel_is_drawn_at_its_final_size(draw, scene, flags, size, column):
    picture = draw(scene(svg(SLIVER), "a.svg"), "--background", "white", *flags)
    assert picture.shape[:2] == size
    assert middle_row(picture) == [BLUE if x == column else WHITE for x in range(size[1])]


@pytest.mark.parametrize("flags", [[], ["--width", 20], ["--scale", 1.5]])
def test_a_background_reaches_the_edges(animc, scene, tmp_path, flags):
    animc(scene(svg('<rect width="100%" height="100%"/>', "7pt", "4pt"), "a.svg"), *flags, "-o", "a.png")
    assert Image.open(tmp_path / "a.png").convert("RGBA").getextrema()[3] == (255, 255)


def test_a_video_is_drawn_at_its_final_size(draw, scene):
    scene(flat("red"), "in/f1.svg")
    scene(svg(SLIVER), "in/f2.svg")
    name = scene('scene { size: 32x16; fps: 10 }\nvideo { file: "in"; width: t < 0.1s ? 8 : 32 }')
    assert middle_row(draw(name, "--frames", 0)[:4]) == [RED] * 8 + [WHITE] * 24
    assert middle_row(draw(name, "--frames", 1)) == [WHITE] * 4 + [BLUE] + [WHITE] * 27


@pytest.mark.parametrize("name", ["in", "in/f%d.svg"])
def test_frames_play_in_numeric_order(animc, scene, tmp_path, name):
    for number, colour in ((9, "red"), (10, "lime"), (11, "blue")):
        scene(flat(colour), f"in/f{number}.svg")
    info = json.loads(animc("info", "--json", name).stdout)
    assert (info["kind"], info["width"], info["height"], info["frames"]) == ("SVG frames", 8, 4, 3)
    animc(name, "--reverse", "-o", "out/%d.png")
    frames = [Image.open(path).convert("RGB") for path in sorted((tmp_path / "out").iterdir())]
    assert [frame.getpixel((1, 1)) for frame in frames] == [BLUE, GREEN, RED]


@pytest.mark.parametrize("extension, kind", [("png", "PNG frames"), ("jpg", "JPEG frames")])
def test_other_frames_in_the_folder_win(animc, scene, tmp_path, extension, kind):
    for number in (1, 2):
        scene(flat("red"), f"in/f{number}.svg")
        Image.new("RGB", (2, 2)).save(tmp_path / f"in/f{number}.{extension}")
    assert json.loads(animc("info", "--json", "--strict", "in").stdout)["kind"] == kind


def test_a_pipe_is_known_by_its_content(draw):
    text = '<?xml version="1.0"?>\n<!-- Generator: an editor -->\n' + flat("red")
    assert middle_row(draw("-", stdin=text)) == [RED] * 8


def test_frames_that_do_not_belong_together(animc, scene, tmp_path):
    first, wide = scene(flat("red"), "a.svg"), scene(svg("", width=9), "b.svg")
    Image.new("RGB", (8, 4)).save(tmp_path / "c.png")
    assert "this drawing is 9x4, but the first" in animc("info", first, wide, status=1).stderr
    for pair in ((first, "c.png"), ("c.png", first), (scene("text", "d.txt"), first)):
        assert "cannot mix SVG with other frames" in animc("info", *pair, status=1).stderr


def test_a_linked_picture_is_an_input_and_stays_below_the_roots(animc, draw, scene, tmp_path):
    scene(svg('<image href="../p.png" width="8" height="4"/>'), "in/a.svg")
    Image.new("RGB", (8, 4), GREEN).save(tmp_path / "p.png")
    assert middle_row(draw("in/a.svg")) == [GREEN] * 8
    assert json.loads(animc("info", "--json", "in/a.svg").stdout)["files"] == ["in/a.svg", "in/../p.png"]
    assert "p.png" in animc("info", "a.svg", cwd=tmp_path / "in", status=None).stderr
    assert animc("info", "a.svg", "--root", "..", cwd=tmp_path / "in").stderr == ""
