"""SVG files are drawn as Chromium and rsvg-convert draw them."""

import numpy as np
import pytest
from outside_files import DATA, needs_data
from PIL import Image
from svg_features import BOX, FEATURES, svg
from svg_measure import measure, wrong_files


def write_features(tmp_path, names):
    for name in names:
        (tmp_path / f"{name}.svg").write_text(svg(FEATURES[name]))
    return [tmp_path / f"{name}.svg" for name in names]


@pytest.fixture
def draw(animc, scene, tmp_path):
    def run(body, properties=""):
        scene(svg(body), "a.svg")
        name = scene('scene { size: 64x64; background: transparent }\n'
                     f'svg {{ file: "a.svg"; {properties} }}')
        animc(name, "--strict", "-o", "out.png")
        return np.array(Image.open(tmp_path / "out.png").convert("RGBA"))

    return run


# Chromium rounds the advances of letters, so text has the other judge.
@pytest.mark.tools
@pytest.mark.parametrize("judge, names", [("chromium", sorted(FEATURES.keys() - {"text"})),
                                          ("rsvg-convert", ["text"])])
def test_each_feature_is_right(animc_path, tmp_path, judge, names):
    assert wrong_files(measure(animc_path, judge, write_features(tmp_path, names), tmp_path)) == {}


@needs_data
@pytest.mark.tools
@pytest.mark.parametrize("judge", ["chromium", "rsvg-convert"])
def test_real_files_are_right(animc_path, tmp_path, judge):
    files = sorted(DATA.glob("svg-*/*.svg"))
    wrong = wrong_files(measure(animc_path, judge, files, tmp_path))
    assert files and len(wrong) <= 0.05 * len(files), wrong


def test_features_give_no_warning_and_repaint_as_they_draw(animc, tmp_path):
    files = [file.name for file in write_features(tmp_path, FEATURES)]
    assert animc(*files, "-j", 1, "-o", "forwards/%03d.png").stderr.count("warning") == 0
    animc(*files, "--reverse", "-j", 3, "-o", "back/%03d.png")
    forwards, back = ([Image.open(path).convert("RGBA") for path in sorted((tmp_path / folder).iterdir())]
                      for folder in ("forwards", "back"))
    assert len(forwards) == len(files) and all(frame.getbbox() for frame in forwards)
    assert [frame.tobytes() for frame in forwards] == [frame.tobytes() for frame in reversed(back)]


@pytest.mark.parametrize("root, size", [
    ('width="1in" height="36pt"', "96,48"),
    ('viewBox="5 5 30 20"', "30,20"),
    ('width="100%" height="100%" viewBox="0,0,30,20"', "30,20"),
    ('height="1em" viewBox="0 0 30 20"', "24,16"),
    ("", "52,52"),
])
def test_its_own_size(animc, scene, root, size):
    scene(svg(f"<rect {BOX}/>", root), "a.svg")
    trace = animc("trace", scene('svg s { file: "a.svg" }'), "s.natural_size", "--frames", 0).stdout
    assert trace.splitlines()[1] == f"0,0,{size}"


def test_a_shadow_can_show_without_its_shape(draw):
    picture = draw(FEATURES["shadow alone"])
    assert picture[13, 32, 3] == 0
    assert picture[35, 32].tolist() == pytest.approx([204, 0, 77, 230], abs=1)


def test_fill_leaves_strokes_and_masks_alone(draw):
    picture = draw('<mask id="m"><rect width="32" height="64" fill="white"/></mask>'
                   f'<rect {BOX} fill="red" stroke="lime" stroke-width="4" mask="url(#m)"/>', "fill: blue")
    assert picture[32, [12, 20, 40]].tolist() == [[0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]]


def test_color_reaches_gradients_but_yields_to_the_files_own(draw):
    picture = draw('<linearGradient id="g"><stop stop-color="currentColor"/></linearGradient>'
                   '<rect width="32" height="64" fill="url(#g)"/>'
                   '<rect x="32" width="32" height="64" color="lime" fill="currentColor"/>', "color: red")
    assert picture[32, [8, 40]].tolist() == [[255, 0, 0, 255], [0, 255, 0, 255]]


def test_a_part_keeps_what_its_ancestors_do_to_it(draw):
    around = '<clipPath id="c"><circle r="40"/></clipPath><g transform="translate(9)" opacity=".5" ' \
             'fill="red" clip-path="url(#c)">{}</g>'
    square, disc = f'<rect id="a" {BOX}/>', '<circle id="b" r="30" fill="blue"/>'
    alone = draw(around.format(square))
    assert alone[20, 25].tolist() == [255, 0, 0, 128]
    for properties in ('part: "a"', 'hide: ["b"]'):
        assert (draw(around.format(square + disc), properties) == alone).all()
