"""The heads at the ends of a stroke."""

import math

import numpy as np
import pytest

from pictures import read_image

MARKERS = ("arrow", "triangle", "dot", "bar")
SIDE = 100
Y, X = np.mgrid[:SIDE, :SIDE] + 0.5
LINE = "from: (10, 50); to: (90, 50)"


@pytest.fixture
def draw(animc, scene, tmp_path):
    def run(body):
        animc(scene(f"scene {{ size: {SIDE}x{SIDE}; background: transparent }}\n{body}"), "-o", "out.png")
        return read_image(tmp_path / "out.png").astype(int)

    return run


def ink(picture):
    return picture[..., 3] / 255


def assert_alike(this, that, levels=12):
    assert ink(this).sum() > 20
    assert np.abs(this[..., 3] - that[..., 3]).max() <= levels


@pytest.mark.parametrize("cap", ["butt", "round", "square"])
@pytest.mark.parametrize("marker", MARKERS)
def test_the_tip_is_at_the_end_point(draw, marker, cap):
    drawn = ink(draw(f"line {{ {LINE}; stroke_width: 4; cap: {cap}; marker_end: {marker} }}"))
    assert drawn[:, 90:].max() < 0.02 and drawn[:, 89].sum() > 0.4
    assert (drawn[49:51, 10:87] > 0.98).all(), "the shaft has a gap"
    assert drawn[:, 70:].sum(0).max() > 9, "the head is no wider than the shaft"
    assert np.abs(drawn - drawn[::-1]).max() < 0.05


@pytest.mark.parametrize("marker", MARKERS)
def test_a_start_mirrors_an_end(draw, marker):
    start, end = (draw(f"line {{ {LINE}; stroke_width: 3; marker_{which}: {marker} }}")
                  for which in ("start", "end"))
    assert_alike(start, end[:, ::-1])


@pytest.mark.parametrize("width, length", [(1, 8), (2, 11), (4, 17), (8, 29)])
def test_a_head_grows_with_the_pen(draw, width, length):
    drawn = ink(draw(f"line {{ {LINE}; stroke_width: {width}; marker_end: triangle }}"))
    assert drawn[:, 90 - length:].sum() == pytest.approx(0.45 * length ** 2, rel=0.02)
    assert drawn[:, 89 - length].sum() == pytest.approx(width, abs=0.02)


@pytest.mark.parametrize("marker", MARKERS)
def test_a_head_follows_trim(draw, marker):
    pen = f"stroke_width: 3; marker_start: {marker}; marker_end: {marker}"
    assert_alike(draw(f"line {{ {LINE}; {pen}; trim: (0.25, 0.75) }}"),
                 draw(f"line {{ from: (30, 50); to: (70, 50); {pen} }}"))


@pytest.mark.parametrize("marker", MARKERS)
def test_a_head_grows_in_as_its_line_is_drawn(draw, marker):
    pen = f"stroke_width: 4; cap: round; marker_end: {marker}"
    amounts = [ink(draw(f"line {{ {LINE}; {pen}; trim: (0, {u}) }}")).sum()
               for u in (0, 0.01, 0.05, 0.1, 0.3)]
    assert amounts[0] == 0 and amounts[1] < 3 and amounts == sorted(set(amounts))


@pytest.mark.parametrize("share", [0.4, 0.7, 1])
def test_on_a_curve_the_shaft_enters_the_middle_of_the_head(draw, share):
    radius, length = 35, 17
    drawn = ink(draw(f'path {{ d: "M15 60a{radius} {radius} 0 0 1 70 0"; stroke: red; stroke_width: 4\n'
                     f"marker_end: triangle; trim: (0, {share}) }}"))
    tip, back = (np.array([50 - radius * math.cos(angle), 60 - radius * math.sin(angle)])
                 for angle in (share * math.pi, share * math.pi - length / radius))
    heading = (tip - back) / np.linalg.norm(tip - back)
    behind = (tip[0] - X) * heading[0] + (tip[1] - Y) * heading[1]
    aside = (X - tip[0]) * heading[1] - (Y - tip[1]) * heading[0]
    near = np.hypot(X - tip[0], Y - tip[1]) < length + 3
    depth = np.minimum((0.45 * behind - np.abs(aside)) / math.hypot(1, 0.45), length - behind)
    assert drawn[depth > 0.75].min() > 0.98
    assert drawn[near & (depth < -0.75) & (behind < length - 1)].max() < 0.02


@pytest.mark.parametrize("marker", MARKERS)
def test_a_translucent_head_is_painted_once(draw, marker):
    drawn = draw(f'path {{ d: "M10 80Q40 0 90 60"; stroke: #f008; stroke_width: 6; marker_end: {marker} }}')
    assert drawn[..., 3].max() == 0x88


def test_a_head_takes_the_paint_of_the_stroke_and_no_dashes(draw):
    drawn = draw(f"line {{ {LINE}; stroke_width: 6; dash: [2, 2]; marker_end: triangle\n"
                 "stroke: linear_gradient(0deg, [#f00, #00f]) }")
    assert (drawn[50, 68:87, 3] == 255).all() and drawn[50, 10:60, 3].min() == 0
    assert np.abs(drawn[50, 68:87, 2] - (X[50, 68:87] - 10) / 80 * 255).max() <= 2


def test_each_kind_has_the_same_heads(draw):
    pen = "stroke: red; stroke_width: 3; marker_start: dot; marker_end: arrow"
    line = draw(f"line {{ {LINE}; {pen} }}")
    assert_alike(draw(f"polygon {{ points: [(10, 50), (90, 50), (90, 50)]; closed: false; {pen} }}"), line)
    assert_alike(draw(f'path {{ d: "M10 50H40L90 50"; {pen} }}'), line)


def test_only_the_ends_of_the_whole_path_get_heads(draw):
    pen = "stroke: red; stroke_width: 3"
    assert_alike(draw(f'path {{ d: "M10 20H90M10 70H90"; {pen}; marker_start: bar; marker_end: dot }}'),
                 draw(f'path {{ d: "M10 20H90"; {pen}; marker_start: bar }}\n'
                      f'path {{ d: "M10 70H90"; {pen}; marker_end: dot }}'))


def test_a_head_reaches_in_from_off_the_canvas(draw):
    arrow = "line {{ from: (10, {y}); to: (90, {y}); stroke_width: 8; marker_end: triangle }}"
    assert_alike(draw(arrow.format(y=-6))[:20], draw(arrow.format(y=44))[50:70])


def test_a_line_of_no_length_has_no_heads(draw):
    assert not draw("line { from: (50, 50); to: (50, 50); marker_start: dot; marker_end: arrow }").any()
