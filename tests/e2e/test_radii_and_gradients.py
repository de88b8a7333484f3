"""Four corner radii, and gradients that span a node's box, against CSS's formulas and Chromium."""

import math

import numpy as np
import pytest
from PIL import Image

from chromium import screenshot
from pictures import read_image

WIDTH, HEIGHT, FINE = 80, 50, 16
Y, X = np.mgrid[:HEIGHT, :WIDTH] + 0.5
FULL = f"size: {WIDTH}x{HEIGHT}"
GREYS = "[black, white]"


@pytest.fixture
def draw(animc, scene, tmp_path):
    def run(body, background="transparent"):
        animc(scene(f"scene {{ {FULL}; background: {background} }}\n{body}"), "--frames", 0, "-o", "out.png")
        return read_image(tmp_path / "out.png").astype(int)

    return run


def rounded_box(radii):
    """As in CSS, all the radii shrink together until each side has room for its two."""
    y, x = (np.mgrid[:HEIGHT * FINE, :WIDTH * FINE] + 0.5) / FINE
    sums = [radii[i] + radii[(i + 1) % 4] for i in range(4)]
    shrink = min(1, *(side / total for side, total in zip((WIDTH, HEIGHT) * 2, sums) if total))
    inside = np.ones(x.shape, bool)
    for radius, across, down in zip(np.multiply(radii, shrink), (x, WIDTH - x, WIDTH - x, x),
                                    (y, y, HEIGHT - y, HEIGHT - y)):
        inside &= np.hypot(np.maximum(radius - across, 0), np.maximum(radius - down, 0)) <= radius
    return inside.reshape(HEIGHT, FINE, WIDTH, FINE).mean((1, 3)) * 255


@pytest.mark.parametrize("radii", [[4, 12, 20, 0], [0, 0, 9, 9], [50, 0, 0, 0], [90, 30, 10, 60], [99] * 4])
@pytest.mark.parametrize("kind", ["rect {", "row { fill: red;", 'image { file: "red.png"; fit: stretch;'])
def test_radii_go_clockwise_from_the_top_left(draw, tmp_path, kind, radii):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png")
    assert np.abs(draw(f"{kind} {FULL}; corner_radius: {radii} }}")[..., 3] - rounded_box(radii)).max() <= 12


def test_one_radius_blends_with_four(draw):
    drawn = draw(f"rect {{ {FULL}; corner_radius: lerp([20, 0, 40, 0], [10, 10, 10, 10], 0.5) }}")
    assert np.abs(drawn[..., 3] - rounded_box([15, 5, 25, 5])).max() <= 12
    keyed = draw(f"rect {{ {FULL}; corner_radius: keys {{ -1s: [20, 0, 40, 0]; 1s: 10 }} }}")
    assert (keyed == drawn).all()


def test_a_trim_does_not_jump_when_the_radii_part(draw):
    box = "position: (5, 5); size: 70x40; stroke: red; trim: (0.1, 0.6)"
    one, four = (draw(f"rect {{ {box}; corner_radius: {r} }}") for r in ("9", "[9, 9, 9, 9.001]"))
    assert one.any() and np.abs(one - four)[..., 3].max() <= 12


def linear_levels(degrees, width=WIDTH, height=HEIGHT, center=(WIDTH / 2, HEIGHT / 2)):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    along = ((X - center[0]) * cos + (Y - center[1]) * sin) / (abs(width * cos) + abs(height * sin))
    return np.clip(along + 0.5, 0, 1) * 255


def assert_greys(drawn, expected):
    solid = drawn[..., 3] == 255
    assert solid.sum() > 50 and np.ptp(expected[solid]) > 100
    assert np.abs(drawn[..., 0] - expected)[solid].max() <= 2


@pytest.mark.parametrize("degrees", [0, 30, 90, 135, 180, -70])
def test_a_linear_gradient_ends_at_the_corners(draw, degrees):
    paint = f"linear_gradient({degrees}deg, {GREYS})"
    assert_greys(draw(f"rect {{ {FULL}; fill: {paint} }}"), linear_levels(degrees))
    assert_greys(draw("", background=paint), linear_levels(degrees))


@pytest.mark.parametrize("node", [
    "rect { position: (20, 10); size: 50x30; fill: paint }",
    "rect { position: (70, 40); anchor: bottom_right; size: 50x30; fill: paint }",
    "rect { position: (20, 10); size: 25x15; scale: 2; fill: paint }",
    "rect { position: (20, 10); size: 50x30; stroke: paint; stroke_width: 6 }",
    "ellipse { position: (45, 25); size: 50x30; fill: paint }",
    "polygon { points: [(20, 10), (70, 20), (30, 40)]; fill: paint }",
    'path { d: "M20 10H70L40 40Z"; anchor: center; position: (45, 25); fill: paint }',
    "row { position: (20, 10); padding: 5; fill: paint; rect { size: 40x20; fill: none } }",
])
def test_a_gradient_spans_whichever_node_it_paints(draw, node):
    linear = draw(f"let paint = linear_gradient(40deg, {GREYS})\n{node}")
    assert_greys(linear, linear_levels(40, 50, 30, (45, 25)))
    radial = draw(f"let paint = radial_gradient([black, white, black], [0, 0.8, 1])\n{node}")
    assert_greys(radial, np.interp(np.hypot((X - 45) / 25, (Y - 25) / 15), [0, 0.8, 1], [0, 255, 0]))


def test_a_gradient_shows_across_a_flat_line(draw):
    drawn = draw(f"line {{ from: (0, 25); to: (80, 25); stroke_width: 20\n"
                 f"stroke: linear_gradient(90deg, {GREYS}) }}")
    assert_greys(drawn, linear_levels(90, height=20))


@pytest.mark.tools
def test_they_are_those_of_chromium(draw, tmp_path):
    styles = {
        "fill: linear_gradient(35deg, [red, gold, navy], [0.1, 0.3, 1])":
            "background: linear-gradient(125deg, red 10%, gold 30%, navy)",
        "fill: radial_gradient([white, teal])": "background: radial-gradient(closest-side, white, teal)",
        "fill: navy; corner_radius: [90, 30, 10, 60]": "background: navy; border-radius: 90px 30px 10px 60px",
    }
    head = '<!doctype html><body style="margin: 0; background: white">'
    (tmp_path / "page.html").write_text(head + "".join(
        f'<div style="width: {WIDTH}px; height: {HEIGHT}px; {style}"></div>' for style in styles.values()))
    page = screenshot(tmp_path / "page.html")
    for row, style in enumerate(styles):
        drawn = draw(f"rect {{ {FULL}; {style} }}", "white")
        error = np.abs(drawn - page[row * HEIGHT:(row + 1) * HEIGHT, :WIDTH])
        assert error.mean() < 0.6 and error.max() <= (96 if "radius" in style else 3)  # edges differ
