"""Outlines that overlap or touch themselves, against winding numbers that numpy counts on a fine grid."""

import math
import random

import numpy as np
import pytest

from pictures import read_image

SIDE, FINE = 32, 32


@pytest.fixture
def alpha(animc, scene, tmp_path):
    def run(body, size=f"{SIDE}x{SIDE}"):
        animc(scene(f"scene {{ size: {size}; background: transparent }}\n{body}"), "-o", "out.png")
        return read_image(tmp_path / "out.png")[..., 3].astype(int)

    return run


def levels(inside):
    return inside.reshape(inside.shape[0] // FINE, FINE, -1, FINE).mean((1, 3)) * 255


def windings(contours):
    places = (np.arange(SIDE * FINE) + 0.5) / FINE
    total = np.zeros((len(places), len(places)), np.int16)
    for contour in contours:
        for (x0, y0), (x1, y1) in zip(contour, contour[1:] + contour[:1]):
            rows = (places >= min(y0, y1)) & (places < max(y0, y1))
            crossings = x0 + (places[rows] - y0) / (y1 - y0 or 1) * (x1 - x0)
            total[rows] += np.int16(1 if y1 > y0 else -1) * (places > crossings[:, None])
    return total


def path_data(contours):
    return " ".join("M" + " ".join(f"{x:.3f} {y:.3f}" for x, y in contour) + "Z" for contour in contours)


def scribble(seed, count):
    chance = random.Random(seed)
    return [[(chance.uniform(-4, SIDE + 4), chance.uniform(-4, SIDE + 4)) for _ in range(count)]]


TRIANGLE = [(3.3, 4.6), (28.4, 9.2), (11.7, 27.5)]
OUTLINES = {
    "star": [[(16 + 14 * math.sin(i * 0.8 * math.pi), 16 - 14 * math.cos(i * 0.8 * math.pi))
              for i in range(5)]],
    "bow tie": [[(2, 2), (29.3, 27), (29.3, 3), (2, 30)]],
    "thrice over": [TRIANGLE] * 3,
    "opposite halves": [[(2, 2), (22, 2), (22, 22)], [(2, 2), (2, 22), (22, 22)]],
    "scribble": scribble(1, 12),
    "tangle": scribble(2, 150),
}


@pytest.mark.parametrize("rule", ["nonzero", "evenodd"])
@pytest.mark.parametrize("name", OUTLINES)
def test_a_fill_covers_what_its_rule_says(alpha, name, rule):
    counts = windings(OUTLINES[name])
    expected = levels(counts != 0 if rule == "nonzero" else counts % 2 == 1)
    error = np.abs(alpha(f'path {{ d: "{path_data(OUTLINES[name])}"; fill_rule: {rule} }}') - expected)
    assert error.max() <= (24 if name == "tangle" else 8)  # crowded pixels have fewer samples
    assert error.mean() < 3


def test_opposite_windings_leave_no_seam(alpha):
    assert (alpha('path { d: "M2 2H22V22Z M2 2V22H22Z" }')[2:22, 2:22] == 255).all()


@pytest.mark.slow
def test_a_dense_line_is_no_heavier_than_its_pen(alpha):
    points = [(4 + i / 10, 16 + 8 * math.sin(i / 40) + 0.3 * math.sin(i * 2.1)) for i in range(240)]
    y, x = (np.mgrid[:SIDE * FINE, :SIDE * FINE] + 0.5) / FINE
    inside = np.zeros(x.shape, bool)
    for (x0, y0), (x1, y1) in zip(points, points[1:]):
        near = np.s_[:, int((x0 - 1.1) * FINE):int((x1 + 1.1) * FINE)]
        dx, dy, across, down = x1 - x0, y1 - y0, x[near] - x0, y[near] - y0
        u = np.clip((across * dx + down * dy) / (dx * dx + dy * dy), 0, 1)
        inside[near] |= np.hypot(across - u * dx, down - u * dy) < 1
    pen = "stroke: red; stroke_width: 2; join: round; cap: round"
    drawn = alpha(f'path {{ d: "{path_data([points]).removesuffix("Z")}"; {pen} }}')
    assert drawn.sum() == pytest.approx(levels(inside).sum(), rel=0.02)
    assert np.abs(drawn - levels(inside)).max() <= 24


def test_a_stroke_that_retraces_itself_keeps_its_soft_edge(alpha):
    once, thrice = (alpha(f'path {{ d: "{d}"; stroke: red; stroke_width: 3; cap: round; join: round }}')
                    for d in ("M4 5L27 22", "M4 5L27 22 4 5 27 22"))
    assert np.abs(once - thrice).max() <= 12


def test_a_crossing_changes_no_pixel_away_from_it(alpha):
    alone = alpha(f'path {{ d: "{path_data([TRIANGLE])}" }}', "64x32")
    crossed = [(x + 32, y) for x, y in OUTLINES["star"][0]]
    both = alpha(f'path {{ d: "{path_data([TRIANGLE, crossed])}" }}', "64x32")
    assert (both[:, :32] == alone[:, :32]).all()


def test_an_outline_wider_than_a_tile_is_corrected_all_along(alpha):
    band = [(1.5, 2.3), (1298.5, 9.1), (1298.5, 14.6), (1.5, 7.7)]
    once, twice = (alpha(f'path {{ d: "{path_data([band] * count)}" }}', "1300x16") for count in (1, 2))
    assert np.abs(once - twice).max() <= 8
