"""Text through the command: shaping, direction, fonts, layout, spans and smooth motion."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

SERIF = Path("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf")


@pytest.fixture
def draw(animc, scene, tmp_path):
    """Returns the first frame of some nodes on a white canvas, as rows of RGB."""

    def run(nodes, settings="size: 300x100"):
        animc(scene(f"scene {{ {settings} }}\n{nodes}"), "-o", "out.png")
        return np.asarray(Image.open(tmp_path / "out.png").convert("RGB")).astype(int)

    return run


@pytest.fixture
def box(animc, scene):
    """Returns the width and height of a text with the given properties."""

    def run(properties):
        rows = animc("trace", scene(f"text a {{ {properties} }}"), "a.width", "a.height").stdout.splitlines()
        return tuple(float(cell) for cell in list(csv.reader(rows))[1][2:])

    return run


def ink(picture):
    return 1 - picture[..., 1] / 255


def columns(mask):
    """The first and last column in which `mask` holds."""
    found = np.flatnonzero(mask.any(axis=0))
    return found[0], found[-1]


def where(picture, color):
    return (picture == color).all(axis=2)


def test_kerning_tightens_a_pair(box):
    pair, first, second = (box(f'content: "{text}"; font_size: 100')[0] for text in ("AV", "A", "V"))
    assert pair < first + second - 3


def test_letters_form_a_ligature(draw):
    letters, ligature, parted = (draw(f'text {{ content: "{text}"; font_size: 60 }}')
                                 for text in ("fi", r"\u{FB01}", r"f\u{200C}i"))
    assert np.array_equal(letters, ligature)
    assert not np.array_equal(letters, parted)


def test_arabic_letters_take_their_joined_forms(draw):
    letters, forms = (draw(f'text {{ content: "{text}"; font_size: 60 }}')
                      for text in (r"\u{628}\u{628}\u{628}", r"\u{FE91}\u{FE92}\u{FE90}"))
    assert ink(letters).sum() > 100
    assert np.array_equal(letters, forms)


@pytest.mark.parametrize("first, second", [("שלום", "עולם"), ("مرحبا", "عالم")])
def test_right_to_left_words_swap_within_latin(draw, first, second):
    picture = draw(f'''text {{ font_size: 32; content: [
        "ab ", {{ text: "{first} ", fill: #f00 }}, {{ text: "{second}", fill: #00f }},
        {{ text: " cd", fill: #0f0 }}] }}''')
    order = [(0, 0, 0), (0, 0, 255), (255, 0, 0), (0, 255, 0)]
    edges = [edge for color in order for edge in columns(where(picture, color))]
    assert edges == sorted(edges)


@pytest.mark.skipif(not SERIF.exists(), reason="DejaVu Serif is not installed")
def test_a_font_file_falls_back_for_what_it_lacks(draw, tmp_path):
    shutil.copy(SERIF, tmp_path / "serif.ttf")

    def shown(text, font):
        return draw(f'text {{ content: "{text}"; font: {font}; font_size: 40 }}')

    both = '["serif.ttf", "sans"]'
    assert np.array_equal(shown("Rag", both), shown("Rag", '"serif.ttf"'))
    assert not np.array_equal(shown("Rag", both), shown("Rag", '"sans"'))
    assert ink(shown("שלום", both)).sum() == pytest.approx(ink(shown("שלום", '"sans"')).sum(), rel=0.01)


@pytest.mark.parametrize("font", ["sans", "mono"])
def test_bold_is_heavier(draw, font):
    plain, bold = (ink(draw(f'text {{ content: "Weight"; font: "{font}"; bold: {flag} }}')).sum()
                   for flag in ("false", "true"))
    assert bold > 1.25 * plain


@pytest.mark.parametrize("align, shift", [("left", 0), ("center", 2), ("right", 4)])
def test_alignment_places_the_shorter_line(draw, box, align, shift):
    style = 'font: "mono"; font_size: 40; line_height: 1.25'
    advance = box(f'content: "H"; {style}')[0]
    dark = ink(draw(f'text {{ content: "HHHHH\\nH"; align: {align}; {style} }}')) > 0.5
    assert columns(dark[50:])[0] - columns(dark[:50])[0] == pytest.approx(shift * advance, abs=1)


def test_wrapping_breaks_between_words(draw):
    wrapped = draw('text { content: "one two three four"; font: "mono"; wrap: 80 }')
    assert np.array_equal(wrapped, draw(r'text { content: "one two\nthree\nfour"; font: "mono" }'))


def test_a_span_has_its_own_fill_and_background(draw):
    picture = draw('text { font_size: 40; content: ["H", { text: "H", fill: #f00, background: #00f }] }')
    black, red, blue = (columns(where(picture, color)) for color in [(0, 0, 0), (255, 0, 0), (0, 0, 255)])
    assert black[1] < blue[0] < red[0] < red[1] < blue[1]


def test_spans_colour_the_cells_of_a_grid(animc, scene, draw):
    nodes = 'text { content: [{ text: "█", fill: #f00 }, { text: "x", background: #00f }, "█"] }'
    picture = draw(nodes, "grid: 4x1")
    assert where(picture[:, :10], (255, 0, 0)).all()
    assert columns(where(picture, (0, 0, 255))) == (10, 19)
    assert where(picture[:, 20:30], (255, 255, 255)).all()
    coloured = animc(scene(f"scene {{ grid: 4x1 }}\n{nodes}"), "-o", "-", "--format", "ans").stdout
    assert "38;2;255;0;0" in coloured and "48;2;0;0;255" in coloured


def test_a_grid_wraps_and_aligns_by_cells(animc, scene):
    source = scene('scene { grid: 6x2 }\ntext { content: "abcde fg"; wrap: 5; align: right }')
    assert animc(source, "-o", "-", "--format", "txt").stdout == "abcde.\n...fg.\n"


def test_a_box_sizes_another_node_and_the_scene(draw, box):
    label = 'content: "passing"; font_size: 20'
    width, height = box(label)
    picture = draw(f"rect {{ size: a.size; fill: #00f }}\ntext a {{ {label} }}", "size: a.size + (20, 0)")
    assert picture.shape[:2] == (np.ceil(height), np.ceil(width + 20))
    assert columns(where(picture, (0, 0, 255))) == (0, int(width) - 1)


@pytest.mark.parametrize("motion", ["x: 10 + t", "y: 10 + t", "scale: 1 + t / 40", "font_size: 16 + t / 2"])
def test_slow_motion_does_not_shimmer(animc, scene, tmp_path, motion):
    source = f'scene {{ size: 160x50; duration: 1s }}\ntext {{ content: "Hamburg fill"; {motion} }}'
    animc(scene(source), "-o", "f_%02d.png")
    frames = np.array([ink(np.asarray(Image.open(path).convert("RGB")))
                       for path in sorted(tmp_path.glob("f_*.png"))])
    totals = frames.sum(axis=(1, 2))
    assert np.abs(np.diff(totals)).max() < 0.01 * totals[0]
    centroids = np.array([(frames * axis).sum(axis=(1, 2)) / totals for axis in np.indices(frames.shape[1:])])
    assert np.abs(centroids[:, -1] - centroids[:, 0]).max() > 0.8
    steps = np.diff(centroids)
    assert np.abs(steps - steps.mean(axis=1, keepdims=True)).max() < 0.1


def test_a_missing_glyph_warns_once_and_names_the_character(animc, scene):
    source = scene('scene { duration: 5f }\ntext { content: "漢 {frame}" }')
    errors = animc(source, "-o", "out.gif").stderr
    assert errors.count("warning") == 1
    assert "scene.anim:2:" in errors and "U+6F22" in errors
    animc("check", "--strict", source, status=1)
