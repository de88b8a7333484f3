"""Font files and their styles: containers, axes, families, features and colour glyphs."""

import csv
import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from fontTools.ttLib import TTCollection

from made_fonts import add_cbdt, add_sbix, add_svg, png, save, start_font, static_font, variable_font
from pictures import read_image

RED, BLUE, WHITE = (255, 0, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)
NOTO_EMOJI = "/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf"


@pytest.fixture
def measure(animc, scene):
    """Returns one property of each of some texts."""

    def run(texts, name="width"):
        source = "\n".join(f"text n{i} {{ {text} }}" for i, text in enumerate(texts))
        traced = animc("trace", scene(source), "--strict", *(f"n{i}.{name}" for i in range(len(texts))))
        return [float(cell) for cell in list(csv.reader(traced.stdout.splitlines()))[1][2:]]

    return run


@pytest.fixture
def advances(measure):
    """Returns the advance of `a` in thousandths of an em, with each set of properties."""
    return lambda *texts: [round(width) for width in
                           measure([f'content: "a"; font_size: 1000; {text}' for text in texts])]


@pytest.fixture
def draw(animc, scene, tmp_path):
    def run(nodes, size="100x100"):
        animc(scene(f"scene {{ size: {size}; background: white }}\n{nodes}"), "-o", "out.png", "--strict")
        return read_image(tmp_path / "out.png").astype(int)

    return run


def complaint(animc, scene, font, content="a", status=1):
    return animc("check", scene(f'text {{ content: "{content}"; font: {font} }}'), status=status).stderr


def collection(path, *widths):
    fonts = TTCollection()
    fonts.fonts = [static_font(width) for width in widths]
    fonts.save(path)


def test_web_fonts_are_shaped_and_drawn_like_the_plain_file(draw, animc, scene, tmp_path):
    builder = start_font({"a": (500, (0, 0, 300, 800))})
    builder.addOpenTypeFeatures("feature kern { pos u0061 u0061 -100; } kern;")
    for flavor in None, "woff", "woff2":
        save(builder.font, tmp_path / f"f.{flavor}", flavor)
        picture = draw(f'text {{ content: "aa"; font: "f.{flavor}"; font_size: 100 }}')
        assert list(np.flatnonzero(picture[40, :, 0] == 0)) == [*range(30), *range(40, 70)]
    whole = (tmp_path / "f.woff2").read_bytes()
    (tmp_path / "cut.woff2").write_bytes(whole[:-20])
    assert "a WOFF font, but damaged" in complaint(animc, scene, '"cut.woff2"')
    (tmp_path / "vast.woff2").write_bytes(whole[:16] + b"\x7f\0\0\0" + whole[20:])
    assert "more than 64 MiB" in complaint(animc, scene, '"vast.woff2"')


def test_a_collections_faces_are_named_by_number(advances, animc, scene, tmp_path):
    collection(tmp_path / "f.ttc", 300, 400, 500)
    save(static_font(900), tmp_path / "f.ttc#2")
    assert advances(*(f'font: "f.ttc{end}"' for end in ("", "#0", "#1", "#2"))) == [300, 300, 400, 900]
    assert "it holds 3 faces, #0 to #2" in complaint(animc, scene, '"f.ttc#3"')
    assert "it holds 3 faces" in complaint(animc, scene, '"f.ttc#4294967297"')
    assert "not a collection" in complaint(animc, scene, '"f.ttc#2#1"')


def test_axes_follow_weight_italic_and_size(advances, measure, tmp_path):
    save(variable_font({"wght": (100, 100, 900)}, {"wght": 800}), tmp_path / "w.woff2", "woff2")
    weights = ["", "bold: true", "font_weight: 100", "font_weight: 650", "font_weight: 300; bold: true"]
    assert advances(*(f'font: "w.woff2"; {text}' for text in weights)) == [800, 800, 500, 1050, 1100]
    save(variable_font({"ital": (0, 0, 1)}, {"ital": 70}), tmp_path / "i.ttf")
    save(variable_font({"slnt": (-20, 0, 0)}, {"slnt": 200}), tmp_path / "s.ttf")
    assert advances('font: "i.ttf"', 'font: "i.ttf"; italic: true', 'font: "s.ttf"; italic: true') == [
        500, 570, 640]
    save(variable_font({"opsz": (10, 10, 30)}, {"opsz": 200}), tmp_path / "o.ttf")
    sizes = ["5; font_weight: 400", "20; font_weight: 400", "40; font_weight: 400", "40"]
    assert measure([f'content: "a"; font: "o.ttf"; font_size: {size}' for size in sizes]) == pytest.approx(
        [5 * 0.5, 20 * 0.6, 40 * 0.7, 40 * 0.5])


def test_each_weight_is_drawn_with_its_own_outline(draw, tmp_path):
    save(variable_font({"wght": (100, 100, 900)}, {"wght": 800}), tmp_path / "w.ttf")
    weights = [500, 100, 505, 900, 100]
    picture = draw("".join(f'text {{ content: "a"; font: "w.ttf"; font_size: 100; y: {100 * i}; '
                           f'font_weight: {weight} }}\n' for i, weight in enumerate(weights)), "100x500")
    assert (1 - picture[40::100, :, 0] / 255).sum(axis=1) == pytest.approx([50, 10, 50.5, 90, 10], abs=0.05)


def test_the_nearest_file_of_the_family_is_picked(advances, measure, tmp_path):
    files = {"regular": static_font(400), "other": static_font(111, "Other", 900, letters="ab"),
             "light": static_font(300, "Made Light", 300), "bold": static_font(700, "Made", 700),
             "italic": static_font(410, italic=True),
             "both": static_font(710, "Made Bold", 700, italic=True)}
    for name, font in files.items():
        save(font, tmp_path / f"{name}.ttf")
    listed = "font: " + json.dumps([f"{name}.ttf" for name in files])
    asked = {"": 400, "bold: true": 400, "font_weight: 100": 300, "font_weight: 350": 300,
             "font_weight: 549": 400, "font_weight: 550": 700, "font_weight: 900": 700, "italic: true": 410,
             "italic: true; font_weight: 800": 710, "italic: true; bold: true": 710}
    assert advances(*(f"{listed}; {text}" for text in asked)) == list(asked.values())
    assert advances('font: ["bold.ttf", "regular.ttf"]',
                    'font: ["bold.ttf", "regular.ttf"]; font_weight: 400',
                    'font: ["bold.ttf", "italic.ttf", "both.ttf"]; italic: true') == [700, 400, 710]
    assert measure([f'content: "ab"; font_size: 1000; {listed}; font_weight: 700']) == pytest.approx([811])


def test_a_font_without_an_italic_is_slanted(draw, tmp_path):
    save(static_font(500), tmp_path / "f.ttf")
    ink = 1 - draw('text { content: "a"; font: "f.ttf"; font_size: 100; italic: true }')[..., 0] / 255
    middles = [np.average(np.arange(100) + 0.5, weights=ink[row]) for row in (0, 79)]
    assert middles == pytest.approx([5 + 79.5 / 4, 5 + 0.5 / 4], abs=0.05)


def test_features_and_spacing(measure, tmp_path):
    builder = start_font({name: (width, None) for name, width in
                          {"a": 100, "b": 200, "ab": 250, "one": 110, "two": 120, "own": 130}.items()})
    builder.addOpenTypeFeatures("""feature liga { sub u0061 u0062 by ab; } liga;
                                   feature cv01 { sub u0061 from [one two]; } cv01;
                                   feature MINE { sub u0061 by own; } MINE;""")
    save(builder.font, tmp_path / "f.ttf")
    asked = {'"ab"': 250, '"ab"; font_features: ["-liga"]': 300, '"ab"; font_features: ["liga=0"]': 300,
             '"a"; font_features: ["cv01"]': 110, '"a"; font_features: ["cv01=2"]': 120,
             '"a"; font_features: ["cv01", "-cv01"]': 100, '"a"; font_features: ["MINE"]': 130,
             '"ab"; letter_spacing: 7': 314, '"ab"; letter_spacing: -7; font_features: ["liga"]': 243}
    assert measure([f'font: "f.ttf"; font_size: 1000; content: {text}' for text in asked]) == pytest.approx(
        list(asked.values()))


def test_spans_share_a_baseline_and_are_underlined(draw, tmp_path):
    save(static_font(500), tmp_path / "f.ttf")
    picture = draw("""text { font_size: 20; anchor: baseline_left; y: 70; fill: blue
        content: [{ text: "a", font: "f.ttf", font_size: 40, underline: true },
                  { text: "a", font: "f.ttf", font_size: 80, fill: red, underline: true }] }""")
    expected = np.full((100, 100, 4), 255)
    expected[38:70, 0:4] = expected[74:76, 0:20] = BLUE
    expected[6:70, 20:28] = expected[78:82, 20:60] = RED
    assert (picture == expected).all()


def test_a_background_is_as_high_as_its_own_span(draw, tmp_path):
    save(static_font(500), tmp_path / "f.ttf")
    picture = draw("""text { font: "f.ttf"; font_size: 40; fill: none; content: [
        { text: "a", background: red }, { text: "a", background: red, font_size: 80 },
        { text: "a", background: blue, font_size: 10 }] }""")
    expected = np.full((100, 100, 4), 255)
    expected[32:72, 0:20] = expected[0:80, 20:60] = RED
    expected[56:66, 60:65] = BLUE
    assert (picture == expected).all()


def test_a_spans_font_is_found_beside_the_file_that_names_it(animc, scene, tmp_path):
    scene('let far = { text: "a", font: "f.ttf" }', "parts/spans.anim")
    save(static_font(300), tmp_path / "f.ttf")
    save(static_font(400), tmp_path / "parts/f.ttf")
    animc("check", scene("""import "parts/spans.anim"
        text both { content: [{ text: "a", font: "f.ttf" }, far]; font_size: 1000 }
        assert both.width == 700"""))


# Colour glyphs

def colour_font(kind, second=png(BLUE)):
    """😀 is red, and the joined 😀‍🔥 and the flag 🇯🇵 are blue. Each fills its em."""
    glyphs = {name: (1000, None) for name in ["😀", "joined", "🔥", "🇯", "🇵"]}
    builder = start_font({**glyphs, "\u200d": (0, None), "em": (0, (0, -200, 1000, 800))},
                         outlines=kind != "cbdt")
    builder.addOpenTypeFeatures("feature ccmp { sub u1F600 u200D u1F525 by joined; "
                                "sub u1F1EF u1F1F5 by joined; } ccmp;")
    if kind in ("cbdt", "sbix"):
        (add_cbdt if kind == "cbdt" else add_sbix)(builder.font, [png(RED), second])
    elif kind == "jpeg":
        add_sbix(builder.font, [b"picture", b"picture"], b"jpg ")
    elif kind == "svg":
        add_svg(builder.font, 1)
    else:
        builder.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
        paint = {"Format": 10, "Glyph": "em", "Paint": {"Format": 2, "PaletteIndex": 0, "Alpha": 1}}
        layers = {"u1F600": [("em", 1), ("em", 0)], "joined": [("em", 1)], "u1F525": [("em", 0xffff)]}
        builder.setupCOLR({"u1F600": paint} if kind == "colr1" else layers)
    return builder.font


@pytest.mark.parametrize("kind", ["cbdt", "sbix", "colr0"])
def test_colour_glyphs_are_drawn(kind, draw, tmp_path):
    save(colour_font(kind), tmp_path / "f.ttf")
    picture = draw("""
        text { content: "😀😀\u200d🔥🇯🇵😀\ufe0f"; font: "f.ttf"; font_size: 20; fill: green }
        text { content: "😀"; font: "f.ttf"; font_size: 20; y: 30; opacity: 0.5 }
        text { content: "😀"; font: "f.ttf"; font_size: 20; y: 30; x: 30; fill: rgb(0, 0, 0, 0.5) }
        text { content: "😀"; font: ["sans", "f.ttf"]; font_size: 20; y: 30; x: 60 }
        text { content: "😀"; font: "f.ttf"; font_size: 400; y: 70; x: 50; opacity: 0.5 }""", "300x300")
    assert [tuple(pixel) for pixel in picture[10, 10:100:20]] == [RED, BLUE, BLUE, RED, WHITE]
    assert tuple(picture[40, 70]) == RED
    for faded in picture[32:48, 2:18], picture[32:48, 32:48], picture[73:, 53:]:
        assert abs(faded - (255, 127.5, 127.5, 255)).max() < 1
    assert (picture[60:67] == 255).all() and (picture[60:, :47] == 255).all()


def test_a_font_of_emoji_leaves_spaces_and_digits_to_the_next(measure, tmp_path):
    builder = start_font({name: (1000, None) for name in "😀1 \u20e3"}, outlines=False)
    add_cbdt(builder.font, [png(RED), png(BLUE)])
    save(builder.font, tmp_path / "f.ttf")
    first, last = measure([f'content: "1 😀"; font: [{fonts}]'
                           for fonts in ('"f.ttf", "mono"', '"mono", "f.ttf"')])
    assert first == last


def test_a_layer_may_take_the_texts_colour(draw, tmp_path):
    save(colour_font("colr0"), tmp_path / "f.ttf")
    picture = draw('text { content: ["🔥", { text: "🔥", fill: blue }]; '
                   'font: "f.ttf"; font_size: 20; fill: red }')
    assert [tuple(pixel) for pixel in picture[10, 10:40:20]] == [RED, BLUE]


def test_a_shrunk_or_turned_bitmap_is_averaged(draw, tmp_path):
    save(colour_font("cbdt", png(BLUE, checked=True)), tmp_path / "f.ttf")
    picture = draw("".join(f'text {{ content: "🇯🇵"; font: "f.ttf"; font_size: {size}; rotation: {turn}deg; '
                           f'anchor: center; position: ({20 + 40 * i}, 20) }}\n'
                           for i, (size, turn) in enumerate([(9, 0), (23, 0), (19, 33)])), "120x40")
    for x in 20, 60, 100:
        assert abs(picture[17:23, x - 3:x + 3] - (127.5, 127.5, 255, 255)).max() < 8


@pytest.mark.parametrize("kind", ["colr1", "svg", "jpeg"])
def test_a_picture_that_cannot_be_drawn_counts_as_missing(kind, draw, animc, scene, tmp_path):
    font = colour_font(kind)
    for table in font["cmap"].tables:
        table.cmap[0xe000] = "u1F600"  # which no built-in font has
    save(font, tmp_path / "f.ttf")
    save(colour_font("cbdt"), tmp_path / "next.ttf")
    assert tuple(draw('text { content: "😀"; font: ["f.ttf", "next.ttf"] }')[8, 8]) == RED
    warned = animc(scene('scene { size: 20x20; background: white }\n'
                         'text { content: "\ue000"; font: "f.ttf" }'),
                   "-o", "out.png").stderr
    assert "no glyph for U+E000" in warned and "COLR version 1 or SVG" in warned
    assert read_image(tmp_path / "out.png").min() < 200


def test_a_damaged_bitmap_counts_as_missing(animc, scene, tmp_path):
    save(colour_font("sbix", png(BLUE)[:60]), tmp_path / "f.ttf")
    assert "no glyph for U+1F1EF" in complaint(animc, scene, '"f.ttf"', "🇯🇵", status=0)


def test_text_reels_take_the_same_files(animc, tmp_path):
    def shown(text, font):
        (tmp_path / "reel.txt").write_text(text)
        animc("reel.txt", "--font", font, "-o", "out.png", "--strict")
        return read_image(tmp_path / "out.png")

    collection(tmp_path / "f.ttc", 900, 500)
    save(static_font(500), tmp_path / "f.woff2", "woff2")
    assert (shown("a", "f.ttc#1") == shown("a", "f.woff2")).all()
    save(variable_font({"wght": (100, 100, 900)}, {"wght": 0}), tmp_path / "still.ttf")
    save(variable_font({"wght": (100, 100, 900)}, {"wght": 200}), tmp_path / "grows.ttf")
    assert shown("a", "grows.ttf")[..., :3].sum() > 1.4 * shown("a", "still.ttf")[..., :3].sum()
    save(colour_font("cbdt"), tmp_path / "emoji.ttf")
    assert tuple(shown("😀", "emoji.ttf")[10, 10]) == RED


# Against a browser

SAMPLES = [
    ('font: "i.ttf"; font_weight: 100', "font-weight: 100"),
    ('font: "i.ttf"; font_weight: 537', "font-weight: 537"),
    ('font: "i.ttf"; font_weight: 900; italic: true', "font-weight: 900; font-style: italic"),
    ('font: "i.ttf"; letter_spacing: 1.5', "letter-spacing: 1.5px"),
    ('font: "i.ttf"; font_features: ["tnum", "-kern"]', "font-feature-settings: 'tnum', 'kern' 0"),
    ('font: "d.ttf"; italic: true; letter_spacing: -1',
     "font-family: d; font-style: italic; letter-spacing: -1px"),
    ('font: ["i.ttf", "e.ttf"]', "font-family: i, e"),
]


@pytest.mark.tools
def test_widths_and_looks_agree_with_chromium(measure, draw, tmp_path):
    fonts = Path("/usr/share/fonts")
    inter = next(fonts.rglob("Inter.var.ttf"), None) or next(fonts.rglob("InterVariable.ttf"))
    shutil.copy(inter, tmp_path / "i.ttf")
    shutil.copy(fonts / "truetype/dejavu/DejaVuSans.ttf", tmp_path / "d.ttf")
    shutil.copy(NOTO_EMOJI, tmp_path / "e.ttf")
    words = ["AVATAR office 1011 Wy"] * (len(SAMPLES) - 1) + ["a🦊👩‍🚀🇧🇷👍🏽❤️1️⃣b"]
    rows = "".join(f'<p style="top: {60 * i}px; {style}"><i></i>{text}</p>'
                   for i, ((_, style), text) in enumerate(zip(SAMPLES, words)))
    (tmp_path / "page.html").write_text(f"""<meta charset=utf-8><style>
        @font-face {{ font-family: i; src: url(i.ttf); font-weight: 100 900 }}
        @font-face {{ font-family: d; src: url(d.ttf) }} @font-face {{ font-family: e; src: url(e.ttf) }}
        p {{ position: absolute; left: 10px; margin: 0; font: 40px/0 i; text-rendering: geometricPrecision }}
        i {{ display: inline-block; height: 45px }}</style>{rows}<script>onload = () => document.title =
        JSON.stringify([...document.querySelectorAll("p")]
            .map(p => p.getBoundingClientRect().width))</script>""")
    flags = """--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom
               --disable-background-networking --disable-component-update --disable-lcd-text
               --window-size=600,600 --font-render-hinting=none""".split()
    shown = subprocess.run(["chromium", *flags, f"--user-data-dir={tmp_path}/profile",
                            f"--screenshot={tmp_path}/page.png", (tmp_path / "page.html").as_uri()],
                           capture_output=True, text=True, timeout=120, check=True)
    texts = [f'content: "{text}"; font_size: 40; x: 10; y: {60 * i + 45}; anchor: baseline_left; {ours}'
             for i, ((ours, _), text) in enumerate(zip(SAMPLES, words))]
    theirs = json.loads(html.unescape(re.search(r"<title>(.*)</title>", shown.stdout)[1]))
    *letters, emoji = measure(texts)
    assert letters == pytest.approx(theirs[:-1], abs=0.5)
    assert emoji == pytest.approx(theirs[-1], abs=1)  # Chromium advances by whole pixels over a bitmap

    def reduced(picture):
        return picture[:420, :600, :3].reshape(105, 4, 150, 4, 3).mean(axis=(1, 3))

    ours = reduced(draw("\n".join(f"text {{ {text} }}" for text in texts), "600x420"))
    wrong = abs(ours - reduced(read_image(tmp_path / "page.png"))).max(axis=2) > 32
    assert wrong.sum() < 0.01 * (ours < 250).any(axis=2).sum()
