"""Pictures from the command, against geometry worked out here."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from pictures import assert_same_frames, read_folder, read_image

SIDE = 100
FINE = 8
Y, X = (np.mgrid[:SIDE * FINE, :SIDE * FINE] + 0.5) / FINE
PIXEL_Y, PIXEL_X = np.mgrid[:SIDE, :SIDE] + 0.5


@pytest.fixture
def draw(animc, scene, tmp_path):
    def run(body, settings=""):
        source = f"scene {{ size: {SIDE}x{SIDE}; background: transparent; {settings} }}\n{body}"
        animc(scene(source), "-o", "out.png")
        return read_image(tmp_path / "out.png").astype(int)

    return run


def box(left, top, right, bottom):
    return (X > left) & (X < right) & (Y > top) & (Y < bottom)


def disc(x, y, radius):
    return np.hypot(X - x, Y - y) < radius


def polygon(*points):
    image = Image.new("1", X.shape)
    ImageDraw.Draw(image).polygon([(x * FINE - 0.5, y * FINE - 0.5) for x, y in points], fill=1)
    return np.array(image)


def near_lines(radius, *points):
    inside = np.zeros(X.shape, bool)
    for (x0, y0), (x1, y1) in zip(points, points[1:]):
        dx, dy = x1 - x0, y1 - y0
        u = np.clip(((X - x0) * dx + (Y - y0) * dy) / (dx * dx + dy * dy), 0, 1)
        inside |= disc(x0 + u * dx, y0 + u * dy, radius)
    return inside


def assert_covers(picture, inside, tolerance=40):
    expected = inside.reshape(SIDE, FINE, SIDE, FINE).mean((1, 3)) * 255
    assert np.abs(picture[..., 3] - expected).max() <= tolerance
    interior = np.all([np.roll(expected, step, axis) == 255 for step in (-1, 0, 1) for axis in (0, 1)], 0)
    interior[[0, -1]] = interior[:, [0, -1]] = False
    assert picture[..., 3][interior].min(initial=255) >= 252, "a seam shows"


PEN = "stroke: red; stroke_width: 10"
CORNER = f'd: "M20 20H60V60"; {PEN}'
LINE = f'd: "M10 50H90"; {PEN}'
RINGS = 'd: "M10 10h80v80H10zM30 30h40v40H30z"'
PATHS = {
    'd: "M20 50a1 1 0 0160 0z"': lambda: disc(50, 50, 30) & (Y < 50),
    'd: "M50 20A30 30 0 1 0 80 50H50z"': lambda: disc(50, 50, 30) & ~box(50, 0, 100, 50),
    'd: "M30 50A40 20 90 0 0 70 50 40 20 90 0 0 30 50"': lambda: np.hypot(X - 50, (Y - 50) / 2) < 20,
    'd: "M10 90q40-160 80 0"': lambda: (Y > 10 + (X - 50) ** 2 / 20) & (Y < 90),
    RINGS: lambda: box(10, 10, 90, 90),
    f"{RINGS}; fill_rule: evenodd": lambda: box(10, 10, 90, 90) & ~box(30, 30, 70, 70),
    'd: "M7 9h20v10H7z"; anchor: center; position: (50, 50)': lambda: box(40, 45, 60, 55),
    CORNER: lambda: box(20, 15, 65, 25) | box(55, 15, 65, 60),
    f"{CORNER}; cap: square": lambda: box(15, 15, 65, 25) | box(55, 15, 65, 65),
    f"{CORNER}; cap: round; join: round": lambda: near_lines(5, (20, 20), (60, 20), (60, 60)),
    f"{CORNER}; join: bevel": lambda: (box(20, 15, 65, 25) | box(55, 15, 65, 60)) & (X - Y < 45),
    f"{CORNER}; scale: (1, 0.4)": lambda: box(20, 6, 65, 10) | box(55, 6, 65, 24),
    f'd: "M80 50H20H60"; {PEN}': lambda: box(20, 45, 80, 55),
    f'd: "M20 20z M70 70h0 M50 50"; {PEN}; cap: round': lambda: disc(20, 20, 5) | disc(70, 70, 5),
    f"{LINE}; dash: [20, 10]; dash_offset: 5":
        lambda: box(10, 45, 90, 55) & ((X - 5) % 30 < 20),
    f"{LINE}; dash: [15]; dash_offset: -5": lambda: box(10, 45, 90, 55) & ((X - 15) % 30 < 15),
    f"{LINE}; dash: [0, 30]; cap: round": lambda: disc(10, 50, 5) | disc(40, 50, 5) | disc(70, 50, 5),
    f'd: "M10 20h40M10 60h60"; {PEN}; trim: (0.2, 0.7)': lambda: box(30, 15, 50, 25) | box(10, 55, 40, 65),
    f'd: "M10 20h40M10 60h60"; {PEN}; trim: (0.9, 1.1)': lambda: box(10, 15, 20, 25) | box(60, 55, 70, 65),
    f'd: "M20 20h40v40H20z"; {PEN}; trim: (0.875, 1.125)': lambda: box(15, 15, 40, 25) | box(15, 15, 25, 40),
    f"{LINE}; cap: round; trim: (0.4, 0.4)": lambda: X < 0,
    'd: "M45 45h10v10H45z"; stroke: red; stroke_width: 16': lambda: box(37, 37, 63, 63),
    'd: "M48 50h2v2"; stroke: red; stroke_width: 40': lambda: box(48, 30, 70, 50) | box(30, 50, 70, 52)
    | box(48, 50, 50, 70),
    'd: "M45 45l9 2-6 7z"; stroke: red; stroke_width: 50; join: round':
        lambda: near_lines(25, (45, 45), (54, 47), (48, 54), (45, 45)),
    'd: "M-3000 50h-9"; stroke: red; stroke_width: 6100; cap: round': lambda: disc(-3000, 50, 3050),
    'd: "M2e-8 2e-8H6e-8V6e-8"; scale: 1e9; stroke: red; stroke_width: 1e-8':
        lambda: box(20, 15, 65, 25) | box(55, 15, 65, 60),
    'd: "M2e10 2e10H6e10V6e10"; scale: 1e-9; stroke: red; stroke_width: 1e10':
        lambda: box(20, 15, 65, 25) | box(55, 15, 65, 60),
    f'd: "M1000000020 20h40v40"; x: -1e9; {PEN}': lambda: box(20, 15, 65, 25) | box(55, 15, 65, 60),
    f'd: "M-1e12 0H1e12"; rotation: 36000045deg; {PEN}': lambda: np.abs(X - Y) < 5 * 2 ** 0.5,
    'd: "M50 40a1e9 1e9 0 0 1 0 2e9 1e9 1e9 0 0 1 0-2e9"': lambda: Y > 40,
    'd: "M10 10L90 30 40 90"': lambda: polygon((10, 10), (90, 30), (40, 90)),
}


@pytest.mark.parametrize("properties", PATHS)
def test_paths_cover_their_geometry(draw, properties):
    assert_covers(draw(f"path {{ {properties} }}"), PATHS[properties]())


def test_wide_and_narrow_contours_of_one_stroke_do_not_cancel(draw):
    picture = draw(f'path {{ d: "M20 50H80 M50-1e12V1e12 M30 50z"; {PEN}; cap: square }}')
    assert_covers(picture, box(15, 45, 85, 55) | box(45, 0, 55, 100))


def test_a_circle_is_trimmed_clockwise_from_the_top(draw):
    picture = draw(f"circle {{ position: (50, 50); radius: 30; {PEN}; trim: (0, 0.25) }}")
    assert_covers(picture, disc(50, 50, 35) & ~disc(50, 50, 25) & box(50, 0, 100, 50))


def test_a_text_outline_is_trimmed_glyph_by_glyph(draw):
    style = "position: (5, 30); font_size: 28; fill: transparent; stroke: red; stroke_width: 1"
    quarter = draw(f'text {{ content: "HHHH"; {style}; trim: (0, 0.25) }}')[..., 3]
    first = draw(f'text {{ content: "H"; {style} }}')[..., 3]
    assert first.max() > 200
    # Only the corner where the trimmed outline starts and ends lacks its join.
    assert np.count_nonzero(np.abs(quarter - first) > 8) <= 4


def test_gradients_use_the_nodes_space_whatever_its_anchor(draw):
    placed = "size: 400x400; position: (50, 40); anchor: center; rotation: 90deg; scale: (2, 1)"
    x, y = (PIXEL_Y - 40) / 2, 50 - PIXEL_X
    linear = draw(f"rect {{ {placed}; fill: linear_gradient((-10, 0), (20, 0), [black, white]) }}")
    assert np.abs(linear[..., 0] - np.clip((x + 10) / 30, 0, 1) * 255).max() <= 1.5
    paint = "radial_gradient((5, 10), 30, [black, white, black], [0, 0.25, 1])"
    radial = draw(f"rect {{ {placed}; fill: {paint} }}")
    assert np.abs(radial[..., 0] - np.interp(np.hypot(x - 5, y - 10), [0, 7.5, 30], [0, 255, 0])).max() <= 2


def test_a_stroke_takes_a_gradient_that_fades_without_darkening(draw):
    paint = "linear_gradient((0, 0), (100, 0), [red, transparent])"
    row = draw(f'path {{ d: "M0 50H100"; stroke_width: 10; stroke: {paint} }}')[50]
    assert np.abs(row[:, 3] - (255 - PIXEL_X[0] * 2.55)).max() <= 1.5
    assert (row[:90, :3] == (255, 0, 0)).all()


def test_a_mask_moves_with_its_group_and_clips_by_coverage(draw):
    picture = draw(f"""group {{
        position: (50, 50); rotation: 90deg
        rect {{ position: (0, -50); size: 50x100 }}
        mask {{ circle {{ radius: 30; {PEN} }} }}
    }}""")
    assert_covers(picture, disc(50, 50, 35) & ~disc(50, 50, 25) & (Y > 50))


def test_a_group_and_a_stroked_shape_fade_as_one_picture(draw):
    picture = draw("""
        group { opacity: 0.5; rect { size: 20x20; fill: red }; rect { x: 10; size: 20x20; fill: blue } }
        rect { position: (50, 50); size: 20x20; fill: red; stroke: blue; stroke_width: 8; opacity: 0.5 }""")
    for x, y in (15, 5), (25, 5), (52, 60):
        assert np.abs(picture[y, x] - (0, 0, 255, 127.5)).max() <= 0.5


def test_snap_puts_each_node_on_whole_units(draw):
    body = 'group { position: (10.6, 10.2); path { position: (0.3, 0.4); d: "M0 0h5v5H0z" } }'
    assert_covers(draw(body, "snap: true"), box(11, 10, 16, 15), tolerance=0)


def test_changing_data_draws_the_same_alone_as_in_a_run(animc, scene, tmp_path):
    name = scene("""scene { size: 80x60; duration: 4f }
        path { d: "M5 5Q{20 + 300 * t} 0 50 40t9 9"; stroke: red; stroke_width: 5; cap: round }
        group { circle { radius: 9; position: (200 * t, 40) }; mask { rect { size: 70x45 } } }""")
    animc(name, "-o", "run/", "-j", 1)
    for frame in range(4):
        animc(name, "-o", "alone/", "--frames", frame)
    frames = read_folder(tmp_path / "run")
    assert_same_frames(read_folder(tmp_path / "alone"), frames)
    assert not np.array_equal(frames[0], frames[3])


def test_bad_data_is_reported_at_its_property(animc, scene):
    result = animc("check", scene('path {\n  d: "M0 0 L5 x"\n}'), status=1)
    assert "scene.anim:2:6: error: bad path data: expected a y coordinate for `L` at character 9" \
        in result.stderr


@pytest.mark.parametrize("options", [("-j", 1), ("--frames", 1)])
def test_the_segment_limit_counts_what_did_not_change(animc, scene, options):
    name = scene("""scene { size: 200x20; duration: 2f }
        let teeth = [(i % 2 * 4, i / 2000) for i in range(10000)]
        for i in range(600) { polygon { points: teeth } }
        for i in range(600) { polygon { points: teeth; x: 150; visible: frame == 1 } }""")
    result = animc(name, "-o", "out.ppm", *options, status=1)
    assert "scene.anim:4:" in result.stderr and "frame 1 needs more than 10 million" in result.stderr
