"""`pixels` and `tilemap` through the command."""

import json

import numpy as np
import pytest
from PIL import Image

from pictures import assert_same_frames, read_folder

COLORS = {"r": (255, 0, 0, 255), "b": (0, 0, 255, 255), "h": (0, 255, 0, 128), ".": (0, 0, 0, 0)}
LEGEND = 'legend: { "r": red, "b": "blue", "h": #00ff0080 }'
SHEET = 'image: "tiles.png"; cell: 4x3'


@pytest.fixture
def render(animc, scene, tmp_path_factory):
    """Returns the frames of some nodes on a clear canvas."""

    def run(nodes, settings):
        folder = tmp_path_factory.mktemp("frames")
        animc(scene(f"scene {{ background: transparent; {settings} }}\n{nodes}"), "-o", folder / "%03d.png")
        return read_folder(folder)

    return run


@pytest.fixture
def assemble(tmp_path):
    """Writes a sheet of 3x2 tiles, and returns a function from rows of tile numbers to their picture."""
    sheet = np.random.default_rng(1).integers(0, 256, (6, 12, 4), dtype=np.uint8)
    sheet[..., 3] = 255
    Image.fromarray(sheet).save(tmp_path / "tiles.png")
    tiles = [tile for band in np.vsplit(sheet, 2) for tile in np.hsplit(band, 3)]
    tiles.append(np.zeros_like(tiles[0]))
    return lambda rows: np.vstack([np.hstack([tiles[number] for number in row]) for row in rows])


def art(*rows):
    return np.array([[COLORS[character] for character in row] for row in rows], dtype=np.uint8)


def test_art_is_a_character_a_pixel(render):
    nodes = f'pixels a {{ art: """\n  rb h\n\n  .r\n  """; {LEGEND} }}\nassert a.size == (4, 3)'
    expected = art("rb.h", "....", ".r..")
    assert_same_frames(render(nodes, "size: 4x3"), [expected])
    assert_same_frames(render(nodes, "size: 4x3; scale: 5"), [expected.repeat(5, 0).repeat(5, 1)])


def test_whole_characters_and_named_blanks(render):
    family = "\U0001F468\u200d\U0001F469\u200d\U0001F467"
    nodes = f'pixels {{ art: "{family}. e\u0301"; legend: {{ "{family}": red, ".": blue, "e\u0301": red }} }}'
    assert_same_frames(render(nodes, "size: 4x1"), [art("rb.r")])


def test_hundreds_of_colours_from_data(render, tmp_path):
    legend = {chr(0x4E00 + i): f"#{i:06x}" for i in range(600)}
    (tmp_path / "art.json").write_text(json.dumps({"art": "".join(legend) + "\r\n", "legend": legend}))
    nodes = 'let file = data("art.json")\npixels a { art: file.art; legend: file.legend }'
    [frame] = render(nodes, "size: a.size")
    assert frame.tolist() == [[[0, i >> 8, i & 255, 255] for i in range(600)]]


def test_flips_stay_in_the_box(render):
    nodes = f'pixels {{ art: "rb\\nh"; {LEGEND}; x: 1; flip_x: frame == 1; flip_y: frame == 2 }}'
    assert_same_frames(render(nodes, "size: 3x2; duration: 3f"),
                       [art(".rb", ".h."), art(".br", "..h"), art(".h.", ".rb")])


def test_art_and_legend_change(render):
    nodes = 'pixels { art: frame < 2 ? "#" : ".#"; legend: { "#": frame == 1 ? "blue" : "red" } }'
    assert_same_frames(render(nodes, "size: 2x1; duration: 4f"), [art("r."), art("b."), art(".r"), art(".r")])


def test_empty_art_and_maps_draw_nothing(render, assemble):
    nodes = f'pixels {{ art: ""; {LEGEND} }}\ntilemap a {{ {SHEET}; map: [] }}\nassert a.size == (0, 0)'
    assert_same_frames(render(nodes, "size: 4x3"), [assemble([[-1]])])


@pytest.mark.parametrize("written", ['map: "a.b\\nc"; legend: { "a": 0, "b": 5, "c": 3 }',
                                     "map: [[0, -1, 5], [3]]"])
def test_maps_place_tiles(render, assemble, written):
    expected = assemble([[0, -1, 5], [3, -1, -1]])
    nodes = f"tilemap {{ {SHEET}; {written}; flip_x: frame == 1; flip_y: frame == 2 }}"
    assert_same_frames(render(nodes, "size: 12x6; duration: 3f"),
                       [expected, expected[:, ::-1], expected[::-1]])


def test_a_changing_legend_animates_tiles(render, assemble):
    nodes = f'tilemap {{ {SHEET}; map: "~#~"; legend: {{ "~": frame - 1, "#": 4 }} }}'
    assert_same_frames(render(nodes, "size: 12x3; duration: 4f"),
                       [assemble([[n, 4, n]]) for n in range(-1, 3)])


@pytest.mark.parametrize("smooth", ["false", "true"])
def test_a_map_looks_like_one_picture_under_any_transform(render, assemble, tmp_path, smooth):
    rows = np.random.default_rng(2).integers(-1, 6, (40, 30)).tolist()
    Image.fromarray(assemble(rows)).save(tmp_path / "whole.png")
    motion = (f"smooth: {smooth}; anchor: center; position: (20 + frame * 0.5, 15); rotation: frame * 15deg;"
              "scale: (0.3 + frame % 5 * 0.7, 0.5 + frame % 3); flip_x: frame % 2 == 1")
    settings = "size: 40x30; duration: 24f"
    tiled = np.array(render(f"tilemap {{ {SHEET}; map: {rows}; {motion} }}", settings), dtype=int)
    whole = render(f'tilemap {{ image: "whole.png"; cell: 120x120; map: [[0]]; {motion} }}', settings)
    assert tiled[..., 3].mean() > 150
    assert abs(tiled - whole).max() <= (1 if smooth == "true" else 0)


@pytest.mark.slow
def test_a_corner_of_a_million_tiles(render, assemble):
    nodes = f"""tilemap {{ {SHEET}; position: (-4 * (990 + frame), -3 * 998)
        map: [[(x + y) % 6 for x in range(1000)] for y in range(1000)] }}"""
    expected = [assemble([[(x + n + y) % 6 for x in (990, 991)] for y in (998, 999)]) for n in range(3)]
    assert_same_frames(render(nodes, "size: 8x6; duration: 3f"), expected)


@pytest.mark.parametrize("nodes, message", [
    (f'pixels {{ art: "rb\\nr.x"; {LEGEND} }}', 'no "x", which `art` has in row 2, column 3'),
    (f'pixels {{ art: frame < 3 ? "r" : "x"; {LEGEND} }}', "frame 3"),
    ('pixels { art: "r"; legend: { "r": 3 } }', '"r" in `legend` must be a colour'),
    ('pixels { art: "r"; legend: { "r": "rde" } }', '"rde" is not a colour'),
    ('pixels { art: "r"; legend: { "rr": red } }', 'one character, but one is "rr"'),
    ('pixels { art: "r"; legend: [red] }', "must be a record of colours"),
    ('pixels { art: "' + "r" * 12000 + "\\n" * 12000 + f'"; {LEGEND} }}', "`art` is 12000x12000"),
    (f"tilemap {{ {SHEET}; map: [[0], [1, 6]] }}", "`map[1][1]` is 6, but the image's tiles are the whole"
                                                   " numbers 0 to 5"),
    (f"tilemap {{ {SHEET}; map: [[0.5]] }}", "`map[0][0]` is 0.5"),
    (f"tilemap {{ {SHEET}; map: [[-2]] }}", "`map[0][0]` is -2"),
    (f'tilemap {{ {SHEET}; map: [[0, "a"]] }}', "`map[0][1]` is no number"),
    (f"tilemap {{ {SHEET}; map: [0, 1] }}", "each item of `map` must be a list"),
    (f"tilemap {{ {SHEET}; map: [[frame]] }}", "`map` must be constant"),
    (f'tilemap {{ {SHEET}; map: "#" }}', 'no "#", which `map` has in row 1, column 1'),
    (f'tilemap {{ {SHEET}; map: "#"; legend: {{ "#": frame }} }}', '"#" in `legend` is 6'),
    (f'tilemap {{ {SHEET}; map: [[0]]; legend: {{ "#": 1 }} }}', "`legend` does nothing here"),
    ('tilemap { image: "tiles.png"; cell: 5x3; map: [[0]] }', "12x6"),
    ('tilemap { image: "tiles.png"; map: [[0]] }', "needs `cell`"),
], ids=lambda text: text[-24:])
@pytest.mark.usefixtures("assemble")
def test_mistakes_name_their_place(animc, scene, nodes, message):
    errors = animc(scene(f"scene {{ size: 8x8; duration: 9f }}\n{nodes}"), "-o", "out.gif", status=1).stderr
    assert message in errors and "scene.anim:2:" in errors


@pytest.mark.parametrize("nodes", [f'pixels {{ art: "r"; {LEGEND} }}',
                                   f"tilemap {{ {SHEET}; map: [[0, 1]]; opacity: 0.5 }}"])
@pytest.mark.usefixtures("assemble")
def test_a_grid_shows_no_image(animc, scene, nodes):
    errors = animc(scene(f"scene {{ grid: 8x8 }}\n{nodes}"), "-o", "out.txt", status=1).stderr
    assert "grid" in errors and "scene.anim:2:" in errors


# Sheets with gaps.

@pytest.mark.parametrize("margin, spacing, after", [
    ((1, 1), (2, 2), 1), ((0, 0), (1, 1), 0), ((0, 0), (1, 1), 1), ((5, 2), (0, 3), 2)])
def test_margin_and_spacing_cut_the_same_cells(render, assemble, tmp_path, margin, spacing, after):
    width, height = (margin[0] + 12 + 2 * spacing[0] + after, margin[1] + 6 + spacing[1] + after)
    sheet = np.full((height, width, 4), 255, np.uint8)
    for number in range(6):
        x, y = margin[0] + number % 3 * (4 + spacing[0]), margin[1] + number // 3 * (3 + spacing[1])
        sheet[y:y + 3, x:x + 4] = assemble([[number]])
    Image.fromarray(sheet).save(tmp_path / "gaps.png")
    cut = f'image: "gaps.png"; cell: 4x3; margin: {margin}; spacing: {spacing}'
    cells = [assemble([[number]]) for number in range(6)]
    assert_same_frames(render(f"sprite {{ {cut} }}", "size: 4x3; fps: 10"), cells)
    rows = [[5, 0, 2], [4, 3, 1]]
    assert_same_frames(render(f"tilemap {{ {cut}; map: {rows} }}", "size: 12x6"), [assemble(rows)])


@pytest.mark.parametrize("node, message", [
    (f"sprite {{ {SHEET}; margin: 1 }}", "doesn't fit evenly into the 12x6 sheet, with this `margin`"),
    (f"sprite {{ {SHEET}; spacing: 0.5 }}", "`spacing` must be a whole number of pixels"),
    (f"tilemap {{ {SHEET}; map: [[0]]; margin: -1 }}", "`margin` must be a whole number of pixels"),
    ('sprite { image: "tiles.png"; margin: 1 }', "`margin` needs an `image` that `cell` cuts"),
    (f'tilemap {{ {SHEET}; map: [[0]]; layer: "a" }}', "`layer` does nothing here"),
    ("scene { grid: 4x4; pixelate: true }", "a grid of characters can't show `pixelate`"),
])
def test_mistakes_in_cutting_and_pixelating(animc, scene, assemble, node, message):
    assert message in animc("check", scene(node), status=1).stderr


# `pixelate`.

MOVING = """
circle { position: (6.3 + 9 * t, 7); radius: 4.4; fill: red }
circle { position: (20, 20); radius: 40 - 9 * t; stroke: blue; stroke_width: 1.3 }
rect { position: (14, 3.3); size: 9x5; corner_radius: 2; rotation: t * 70deg; fill: blue; stroke: red }
line { from: (0, 20); to: (24, 13 + t); stroke: red; marker_end: arrow }
text { content: "Ag"; position: (2.2, 10); font_size: 12; fill: blue }
group { x: 0.4; rect { size: 30x2; y: 21.5; fill: red }; mask { circle { radius: 23; x: t } } }
camera { position: (17.4, 9.3); size: (5.5, 5.5); rect { size: 9x9; fill: red } }
"""


@pytest.mark.parametrize("clear", ["true", "false"])
def test_pixelate_has_hard_edges_and_enlarges_them(render, clear):
    settings = f"size: 24x24; pixelate: true; fps: 5; duration: 1s; clear: {clear}"
    small = render(MOVING, settings)
    assert {tuple(pixel) for frame in small for row in frame for pixel in row} == {COLORS[c] for c in "rb."}
    for scale in (3, 2.5, 0.5):
        picks = ((np.arange(24 * scale) + 0.5) / scale + 1e-9).astype(int)
        assert_same_frames(render(MOVING, f"{settings}; scale: {scale}"), [f[picks][:, picks] for f in small])


def test_pixelate_keeps_what_is_one_pixel_wide(render):
    nodes = """rect { position: (0.5, 0.5); size: 1x1; fill: red }
               line { from: (0, 2); to: (3, 2); stroke: blue }"""
    assert_same_frames(render(nodes, "size: 3x4; pixelate: true"), [art("...", ".r.", "bbb", "...")])
