"""The limits of each reader from both sides, and small files that ask a reader for vast work.

Those of the language server are in test_lsp_protocol.py.
"""

import base64
import gzip
import re
import socket
import struct

import pytest
from PIL import Image, ImageCms

from limit_files import (SQUARE, TILE_SET, attributes, cast, doubling_font, embedded, font_bytes, jpeg,
                         marked, padded_font, svg, table, text_in, tile_layer, tiled, webp, y4m)
from limits import MIB, blank_png, expect_refusal, expect_success, lines, nest, run_capped, slow
from made_fonts import add_sbix, start_font
from preview import TIMEOUT, serving

pytestmark = slow

PNG = ("-o", "out.png")
DOT = '<rect width="1" height="1"/>'
OPERATIONS = "200000000 operations"
CELLS = "too many cells"
PIXELS = "134217728 pixels"


def at(name):
    return rf"{name}:\d+:\d+"


SVG, CAST, CSV, TMX, SCENE = map(at, ["a.svg", "a.cast", "a.csv", "a.tmx", "scene.anim"])


def limit(name, value, write, place, reason, *args):
    return pytest.param(value, write, place, reason, args, id=name)


def svg_of_size(size):
    return svg("")["a.svg"].ljust(size).encode()


def with_id(template, count):
    """Each refers to the one before by its id. The last is drawn."""
    return f'<defs><g id="u0"/>{lines(template, count)}</defs><use href="#u{count}"/>'


def event_of_size(size):
    return cast([[0, "o", "a"], [0, "i", "a" * (size - len('[0, "i", ""]'))]])


def burst(last):
    return (f"scene {{ duration: 2f }}\nemitter {{ count: 60000; life: 1s }}\n"
            f"emitter {{ count: {last - 60000}; life: 1s }}")


def zeros(count):
    return "[" + "0," * (count - 1) + "0]"


def json_map(values):
    head = '{"width": 1, "height": 1, "tilewidth": 1, "tileheight": 1, "layers": [], "a": '
    return {"scene.anim": 'tilemap { file: "a.tmj" }', "a.tmj": head + zeros(values - 6) + "}"}


def cast_with_values(count):
    return {"a.cast": f'{{"version": 2, "width": 1, "height": 1, "a": {zeros(count - 4)}}}\n[0, "o", "a"]'}


def commented_jpeg(count):
    """Each comment takes 64 KiB."""
    comments = (b"\xff\xfe\xff\xfe" + bytes(65532)) * count
    return {"a.jpg": jpeg(8, 8, 1)["a.jpg"].replace(b"\xff\xda", comments + b"\xff\xda")}


def replaced(files, name, change):
    return {**files, name: change(files[name])}


def copies(count, name, content, node):
    """A scene with a node for each of so many files. `@` stands for its number."""
    return {"scene.anim": lines(node.replace("FILE", f'"@{name}"'), count),
            **{f"{i}{name}": content for i in range(1, count + 1)}}


def many_maps(count):
    one = tiled(tile_layer(10_000, 1000))
    return {**one, **copies(count, ".tmx", one["a.tmx"], "tilemap { file: FILE }")}


def many_jpegs(node):
    return lambda count: copies(count, ".jpg", jpeg(4096, 4096, 100)["a.jpg"], node)


COSTLY_SVG = svg(f"<style>{'[a]{fill:red}' * 3000}</style>" + DOT * 9000)["a.svg"]
COSTLY_CAST = cast([[0, "o", "\x1b[2J"]] * 200, 500, 1000)["a.cast"]
SCENE_WORK = "50 million operations"

LIMITS = [
    limit("svg bytes", 64 * MIB, lambda n: {"a.svg": svg_of_size(n)}, "a.svg", "64 MiB"),
    limit("svgz bytes", 64 * MIB, lambda n: {"a.svgz": gzip.compress(svg_of_size(n), 1)}, "a.svgz", "64 MiB"),
    limit("svg entity KiB", 16384,
          lambda n: svg(f"<desc>{'&e;' * n}</desc>", doctype=f'<!ENTITY e "{"a" * 1024}">'), SVG, "16 MiB"),
    limit("svg nested entities", 64, lambda n: svg(
        f"<desc>&e{n};</desc>", doctype='<!ENTITY e0 "a">' + lines('<!ENTITY e@ "&e~;">', n)), SVG, "64"),
    limit("svg attributes", 1000, lambda n: svg(f"<g{attributes(n)}/>"), SVG, "1000 attributes"),
    limit("svg declared attributes", 64,
          lambda n: svg("<g/>", doctype=lines('<!ATTLIST g a@ CDATA "a">', n)), SVG, "64 attributes"),
    limit("svg default KiB", 16384,
          lambda n: svg("<g/>" * n, doctype=f'<!ATTLIST g a CDATA "{"a" * 1023}">'), SVG, "16 MiB"),
    limit("svg elements", 1_000_000, lambda n: svg("<g/>" * (n - 1)), SVG, "1000000 elements"),
    limit("svg copies", 1_000_000, lambda n: svg(
        f'<g id="a">{"<g/>" * 998}</g>' + '<use href="#a"/>' * 999 + "<g/>" * (n - 1_000_000)),
        SVG, "1000000 elements"),
    # Each marker is 1,000 shapes and groups, or points, and the rest of the file takes a few more.
    limit("svg shapes", 1999, lambda n: svg(marked(DOT * 998, n), 'viewBox="-1 -1 9 9"'),
          SVG, "2000000 shapes"),
    limit("svg points", 40_000, lambda n: svg(marked(f'<path d="M0 0v1{"h0" * 997}h1"/>', n)),
          SVG, "40000000 points", "info"),
    limit("svg depth", 256, lambda n: svg(nest("<g>", DOT, "</g>", n - 2)), SVG, "256", *PNG),
    limit("svg references", 256, lambda n: svg(with_id('<use id="u@" href="#u~"/>', n - 3)), SVG, "256"),
    limit("svg side", 10_000_000, lambda n: svg("", f'width="{n}" height="1"'), SVG, "10000000"),
    limit("svg pictures", 12288, lambda n: svg(embedded(blank_png(8192, n, n))), SVG, "512 MiB"),

    limit("cast side", 65535, lambda n: cast([[0, "o", "a"]], n), CAST, "65535"),
    limit("cast new side", 65535, lambda n: cast([[0, "o", "a"], [1, "r", f"1x{n}"]]), CAST, "65535"),
    limit("cast pixels", 671, lambda n: cast([[0, "o", "a"]], 1000, n), "a.cast", PIXELS),
    limit("cast event bytes", 64 * MIB, event_of_size, CAST, "64 MiB"),
    limit("cast values", 12_000_000, cast_with_values, CAST, "12000000 values"),
    limit("cast cells", 349_525 // 65, lambda n: cast([[0, "o", "a"]], 1040, n), "a.cast", "5592405 cells",
          "info", "--cell", "1x1"),
    limit("cast seconds", 10**9, lambda n: cast([[n, "o", "a"]]), CAST, "1000000000"),
    limit("cast frames", 1_000_000, lambda n: {"a.cast": cast([])["a.cast"] + "".join(
        f'\n[{i},"o","\\r{i % 2}"]' for i in range(n))}, "a.cast", "1000000 frames", "info"),
    limit("cast markers", 1_000_000,
          lambda n: {"a.cast": cast([[0, "o", "a"]])["a.cast"] + '\n[0,"m",""]' * n}, CAST, "markers"),
    # Each of these erases 10,100 cells, and in the second, each event of 22 bytes erases 500,500.
    limit("cast erasures", 9900, lambda n: cast([[0, "o", "\x1b[2J" * n]], 100, 100), CAST, CELLS),
    limit("cast run of erasures", 218, lambda n: cast([[0, "o", "\x1b[2J"]] * n, 500, 1000), CAST, CELLS),

    limit("csv bytes", 64 * MIB, lambda n: table(("a\n" + ("b" * 1023 + "\n") * (n // 1024))[:n]
                                                 .ljust(n, "b")), SCENE, "64 MiB"),
    limit("csv cell", 16 * MIB, lambda n: table("a\n" + "b" * n), CSV, "16 MiB"),
    limit("csv cells", 10_000, lambda n: table(",".join(f"c{i}" for i in range(1000)) + "\n"
                                               + ("1," * 999 + "1\n") * n), CSV, "10000000"),
    limit("csv titles", 50, lambda n: table("Title\n" * n + "a,b\n" + "1,2\n" * 99), CSV, "header"),
    limit("text bytes", 16 * MIB, lambda n: {"scene.anim": 'let a = read("a.txt")', "a.txt": "a" * n},
          SCENE, "16 MiB"),

    limit("tiled bytes", 64 * MIB,
          lambda n: replaced(tiled(tile_layer(1, 1)), "a.tmx", lambda text: text.ljust(n)), SCENE, "64 MiB"),
    limit("tiled values", 12_000_000, json_map, at("a.tmj"), "12000000 values"),
    limit("tiled depth", 256, lambda n: tiled(nest("<group>", tile_layer(1, 1), "</group>", n - 3)),
          TMX, "256"),
    limit("tiled offset", 1_000_000, lambda n: tiled(f'<group offsetx="{n}">{tile_layer(1, 1)}</group>'),
          TMX, "1 million pixels"),
    limit("tiled tile side", 1_000_000, lambda n: replaced(
        tiled(tile_layer(1, 1)), "a.tmx", lambda text: text.replace('tilewidth="1"', f'tilewidth="{n}"', 1)),
        TMX, "1000000"),
    limit("tiled cells", 10_000_000, lambda n: tiled(tile_layer(9999, 1000) + tile_layer(n - 9_999_000, 1)),
          TMX, "10 million cells"),
    limit("tiled side", 1_000_000, lambda n: tiled(tile_layer(n, 1)), TMX, "1000000"),
    limit("tiled layers", 1000, lambda n: tiled(tile_layer(1, 1) * n), TMX, "1,000 layers"),
    limit("tiled sets", 1000, lambda n: tiled(tile_layer(1, 1), TILE_SET * n), TMX, "1,000 tile sets"),
    limit("tiled tiles", 1000, lambda n: tiled(tile_layer(1, 1), image=(1000, n)), TMX, "1 million tiles"),
    limit("tiled attributes", 1000, lambda n: tiled(f"<group{attributes(n)}/>"), TMX, "1000 attributes"),

    limit("jpeg scans", 100, lambda n: jpeg(8, 8, n), "a.jpg", "100 scans", *PNG),
    limit("jpeg scanned pixels", 16, lambda n: jpeg(16384, 8192, n), "a.jpg", "16 scans"),
    limit("jpeg pixels", 8192, lambda n: jpeg(16384, n, 1), "a.jpg", PIXELS, "info"),
    limit("jpeg bytes", 512, commented_jpeg, "a.jpg", "far more data", *PNG),
    limit("webp pixels", 8192, lambda n: webp(16384, n, 1000), "a.webp", PIXELS,
          "--width", "64", "-o", "out.gif"),
    limit("webp frames", 1_000_000, lambda n: webp(1, 1, n), "a.webp", "1000000 frames", "info"),
    limit("y4m pixels", 8192, lambda n: y4m(16384, n, 1), "a.y4m", PIXELS, "info"),
    limit("y4m frames", 1_000_000, lambda n: y4m(1, 1, n), "a.y4m", "1000000 frames", "info"),
    limit("y4m rate", 1000, lambda n: y4m(1, 1, 2, n), "a.y4m", "1000 frames a second"),

    limit("font bytes", 64 * MIB, lambda n: text_in(padded_font(4096).ljust(n, b"\0")), SCENE, "64 MiB"),
    limit("woff words", 16 * MIB, lambda n: text_in(padded_font(4 * n, "woff")), SCENE, "64 MiB"),

    limit("many maps", 8, many_maps, SCENE, SCENE_WORK),
    limit("many jpegs", 2, many_jpegs("image { file: FILE }"), SCENE, SCENE_WORK),
    limit("many jpeg sprites", 2, many_jpegs("sprite { image: FILE }"), SCENE, SCENE_WORK),
    limit("many woffs", 5, lambda n: copies(n, ".woff", padded_font(60 * MIB, "woff"),
                                            'text { content: "a"; font: FILE }'), SCENE, SCENE_WORK),
    limit("many svgs", 4, lambda n: copies(n, ".svg", COSTLY_SVG, "svg { file: FILE }"), SCENE, SCENE_WORK),
    limit("many casts", 1, lambda n: copies(n, ".cast", COSTLY_CAST, "video { file: FILE }"),
          SCENE, SCENE_WORK),

    limit("copies", 100_000, burst, SCENE, "100,000 copies"),
    limit("copies in a stream", 99_999,
          lambda n: f"scene {{ fps: 1; duration: 2f }}\nemitter {{ rate: {n}; life: 9s; group {{}} }}",
          SCENE, "100,000 copies"),
]


@pytest.mark.parametrize("value, write, place, reason, args", LIMITS)
def test_both_sides(animc_path, tmp_path, value, write, place, reason, args):
    expect_success(run_capped(animc_path, tmp_path, write(value), *args))
    expect_refusal(run_capped(animc_path, tmp_path, write(value + 1), *args), reason, place)


def case(name, write, place, reason, *args):
    return pytest.param(write, place, reason, args, id=name)


def doubling(tag, shape):
    return svg(f'<{tag} id="u0" width="1" height="1">{DOT}</{tag}>'
               + lines(f'<{tag} id="u@" width="1" height="1">{shape * 2}</{tag}>', 40)
               + shape.replace("~", "40"))


def understated(woff):
    return text_in(woff[:16] + struct.pack(">I", 4096) + woff[20:])


def at_each_second(data, width=800, height=800):
    return cast([[i, *data[i % len(data)]] for i in range(20000)], width, height)


def one_set_often():
    sets = lines('<tileset firstgid="@" source="a.tsx"/>', 1000)
    return {**tiled(tile_layer(1000, 1, range(1, 1001)), sets), "a.tsx": TILE_SET + " " * 9 * MIB + "<!---->"}


def font_face(font, family="f"):
    return f"@font-face {{ font-family: {family}; src: url(data:;base64,{base64.b64encode(font).decode()}) }}"


def large_woffs():
    font = padded_font(60 * MIB, "woff")
    sheet = "".join(font_face(font, f"f{i}") for i in range(1, 100))
    return svg(f"<style>{sheet}</style>" + lines('<text font-family="f@">a</text>', 99))


LONG_NAME = "a" * 4_000_000
STOPS = '<linearGradient id="g">' + '<stop stop-color="currentColor"/>' * 10000 + "</linearGradient>"

VAST = [
    case("rules times elements", lambda: svg(f"<style>{'[a]{fill:red}' * 30000}</style>" + DOT * 30000),
         SVG, OPERATIONS),
    case("a selector that backtracks",
         lambda: svg(f"<style>a {'g ' * 28}{{fill:red}}</style>" + nest("<g>", DOT, "</g>", 200)),
         SVG, OPERATIONS),
    case("a long attribute in a selector",
         lambda: svg(f"<style>[{LONG_NAME}]{{fill:red}}</style>" + DOT * 9999), SVG, OPERATIONS),
    case("a long name in a selector", lambda: svg(f"<style>{LONG_NAME} *{{fill:red}}</style>" + DOT * 9999),
         SVG, OPERATIONS),
    case("variables of variables", lambda: svg(
        f'<g style="--a0:a;{lines("--a@:" + "var(--a~)" * 9 + ";", 14)}fill:var(--a14)"/>'), SVG, OPERATIONS),
    case("a tag without end", lambda: svg(f"<g{attributes(200_000)}/>"), SVG, "1000 attributes"),
    case("masks of masks", lambda: doubling("mask", '<circle r="9" mask="url(#u~)"/>'),
         SVG, "1000000 elements"),
    case("clips of clips", lambda: doubling("clipPath", '<circle r="9" clip-path="url(#u~)"/>'),
         SVG, "2000000 shapes|40000000 points"),
    case("patterns of patterns", lambda: doubling("pattern", '<circle r="9" fill="url(#u~)"/>'),
         SVG, "512 MiB"),
    case("embedded woffs", large_woffs, SVG, OPERATIONS),
    case("long paths out of view", lambda: svg(marked(f'<path d="M1 1L-9 9{"h-1v1" * 50000}"/>', 99999)),
         SVG, "40000000 points", *PNG),
    case("long dash lists", lambda: svg(marked(
        f'<path d="M0 0h1" stroke="red" stroke-dasharray="{"9 " * 99999}"/>', 99999)), SVG, "dashes", *PNG),
    case("long gradients", lambda: svg(STOPS + marked('<circle r="1" fill="url(#g)"/>', 99999)),
         SVG, "gradient stops", *PNG),
    case("blurs of blurs", lambda: svg(
        '<filter id="f" x="-9" y="-9" width="20" height="20"><feGaussianBlur stdDeviation="300"/></filter>'
        + nest('<g filter="url(#f)"><circle r="512"/>', "", "</g>", 100), 'viewBox="0 0 512 512"'),
        "a.svg", "painted", *PNG),

    case("repeats", lambda: cast([[0, "o", "\ra\x1b[65535b" * 100]] * 999, 65535), CAST, CELLS),
    case("resizes", lambda: at_each_second([("r", "799x800"), ("r", "800x800")]), CAST, CELLS),
    case("a cursor that jumps", lambda: at_each_second([("o", "\x1b[H"), ("o", "\x1b[800H")]), CAST, CELLS),
    case("line feeds", lambda: cast([[0, "o", "\n" * 5000]] * 999, 2, 65535), CAST, CELLS),

    case("a row without end", lambda: table("," * 60_000_000), CSV, "10000000"),
    case("one tile set read often", one_set_often, TMX, "50 million"),
    case("default attributes", lambda: tiled("<a/>" * 99999, doctype=f'<!ATTLIST a b CDATA "{LONG_NAME}">'),
         TMX, "16 MiB"),
    case("a woff that understates its size", lambda: understated(padded_font(MIB, "woff")), SCENE, "damaged"),
    case("a woff2 that understates its size", lambda: understated(padded_font(MIB, "woff2")),
         SCENE, "damaged"),
    case("a woff2 of 64 MiB and more", lambda: text_in(
        (woff := padded_font(4096, "woff2"))[:16] + struct.pack(">I", 64 * MIB + 4) + woff[20:]),
        SCENE, "64 MiB"),

    case("an endless stream", lambda: "scene { duration: 3600s }\nemitter { rate: 30; life: 1e9s; group {} }",
         SCENE, "would pass the limit of 100,000 copies"),
    case("endless births", lambda: "scene { duration: 1s }\nemitter { rate: 1e300; life: 1e-9s }",
         SCENE, "1 million events"),
    case("emitters of emitters", lambda: "scene { duration: 1s }\n"
         + nest("emitter { count: 1000; life: 1s; ", "", " }", 9), SCENE, "100,000 copies"),
]


@pytest.mark.parametrize("write, place, reason, args", VAST)
def test_vast_work_is_refused(animc_path, tmp_path, write, place, reason, args):
    expect_refusal(run_capped(animc_path, tmp_path, write(), *args), reason, place)


@pytest.mark.parametrize("settings, child", [
    ("life: 0.1s", ""), ("life: 9s; end: 0.1s", ""), ("life: 9s; start: 0.9s", ""),
    ("life: 9s; when: false", ""), ("life: 9s", "end: 0.1s"),
    ("life: 9s", "position: (-9, -9); velocity: (-1, 0); edges: destroy")])
def test_a_stream_whose_copies_leave_is_not_refused(animc_path, tmp_path, settings, child):
    expect_success(run_capped(animc_path, tmp_path, "scene { fps: 10; duration: 11f }\n"
                              f"emitter {{ rate: 110000; {settings}; circle {{ radius: 1; {child} }} }}"))


def test_text_that_only_looks_like_a_long_tag(animc_path, tmp_path):
    words = "'a' " * 200_000
    expect_success(run_capped(animc_path, tmp_path, svg(f'<!-- {words} --><desc a="{words}">{words}</desc>')))


def test_a_size_past_the_limit_is_shown_at_its_event(animc_path, tmp_path):
    outcome = run_capped(animc_path, tmp_path, cast([[0, "o", "a"], [1, "r", "9000x9000"]]))
    expect_refusal(outcome, "5592405 cells", "a.cast")
    assert "a.cast:3:1: note:" in outcome[1]


def test_a_large_terminal_may_scroll_without_end(animc_path, tmp_path):
    """These go over 120 million cells, which only their bytes allow."""
    events = [[i, "o", f"{i % 2}\r\n"] for i in range(5100)]
    expect_success(run_capped(animc_path, tmp_path, cast(events, 400, 120), "info"))


def test_an_hour_of_output(animc_path, tmp_path):
    events = [[i / 10, "o", f"\r\nstep {i}"] for i in range(36000)]
    files = cast(events, 120, 36)
    expect_success(run_capped(animc_path, tmp_path, files, "--frames", "last", "-o", "out.txt"))
    assert (tmp_path / "out.txt").read_text().split()[-4:] == ["step", "35998", "step", "35999"]


@pytest.mark.parametrize("size, warns", [(16 * MIB, False), (16 * MIB + 1, True)])
def test_the_size_of_a_colour_profile(animc_path, tmp_path, size, warns):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new("RGB", (1, 1)).save(tmp_path / "b.webp", icc_profile=profile.ljust(size, b"\0"))
    outcome = run_capped(animc_path, tmp_path, {"a.webp": (tmp_path / "b.webp").read_bytes()}, *PNG)
    expect_success(outcome)
    assert ("profile" in outcome[1]) == warns


@pytest.mark.parametrize("columns, warns", [(50_000, False), (50_001, True)])
def test_the_tiles_of_a_pattern(animc_path, tmp_path, columns, warns):
    outcome = run_capped(animc_path, tmp_path, svg(
        f'<pattern id="p" width="2" height="2" patternUnits="userSpaceOnUse">{DOT}</pattern>'
        f'<rect width="{2 * columns}" height="2" fill="url(#p)"/>'))
    expect_success(outcome)
    assert ("repeats too often" in outcome[1]) == warns


# ---- Fonts, which lose the glyph or the rule that is past a limit ----

WHITE, BLACK, RED = (255, 255, 255), (0, 0, 0), (255, 0, 0)


def layered(count):
    builder = start_font({"a": SQUARE, "layer": SQUARE})
    builder.setupCOLR({"u0061": [("layer", 0)] * count})
    builder.setupCPAL([[(1, 0, 0, 1)]])
    return font_bytes(builder.font)


def with_bitmap(side):
    font = start_font({"a": SQUARE}).font
    add_sbix(font, [blank_png(side, side, side)])
    return font_bytes(font)


@pytest.fixture
def middle(animc_path, tmp_path):
    """Gives the colour of the text, and the messages."""
    def draw(files):
        outcome = run_capped(animc_path, tmp_path, files, *PNG)
        expect_success(outcome)
        return Image.open(tmp_path / "out.png").convert("RGBA").getpixel((6, 6))[:3], outcome[1]

    return draw


@pytest.mark.parametrize("write, size, color", [
    (doubling_font, 15, BLACK), (doubling_font, 17, WHITE), (doubling_font, 40, WHITE),
    (layered, 4096, RED), (layered, 4097, BLACK)])
def test_the_parts_of_a_glyph(middle, write, size, color):
    assert middle(text_in(write(size)))[0] == color


@pytest.mark.parametrize("side, color", [(2048, BLACK), (2049, RED)])
def test_the_bitmap_of_a_glyph(middle, side, color):
    files = text_in(with_bitmap(side))
    assert middle({**files, "scene.anim": files["scene.anim"].replace("black", "red")})[0] == color


@pytest.mark.parametrize("rules, warnings", [(3, 0), (20, 1)])
def test_rules_that_multiply_the_glyphs(middle, rules, warnings):
    builder = start_font({"a": SQUARE})
    builder.addOpenTypeFeatures(lines("lookup l@ { sub u0061 by u0061 u0061 u0061 u0061; } l@;", rules)
                                + f"feature ccmp {{ {lines('lookup l@;', rules)} }} ccmp;")
    color, messages = middle(text_in(font_bytes(builder.font)))
    assert (color, messages.count("so it is set without them")) == (BLACK, warnings)


# ---- Parts of an SVG that are left out past a limit ----

PAGE = '<rect width="9" height="9"{}/>'


def faces(count):
    """Only the last has the letter."""
    other, last = (font_face(font_bytes(start_font({letter: SQUARE}).font)) for letter in "ba")
    return (f"<style>{other * (count - 1)}{last}</style>"
            '<text y="16" font-family="f" font-size="20" fill="red">a</text>')


def features(count):
    settings = ", ".join(f"'ss{i:02}'" for i in range(1, count + 1))
    return f'<g style="font-feature-settings: {settings}">{faces(1)}</g>'


def merged(count):
    return (f'<filter id="f"><feMerge>{"<feMergeNode/>" * count}</feMerge></filter>'
            + PAGE.format(' fill="red" filter="url(#f)"'))


@pytest.mark.parametrize("value, write, warning", [
    (64, lambda n: f"<style>{'[width]' * n} {{ fill: red }}</style>" + PAGE.format(""), "selector"),
    (8, lambda n: f"<style>{nest('@media all {', 'rect { fill: red }', '}', n)}</style>" + PAGE.format(""),
     "@media"),
    (16, lambda n: PAGE.format(
        f' style="--a0: red; {lines("--a@: var(--a~);", n - 1)}fill: var(--a{n - 1})"'), "16 steps"),
    (16, lambda n: '<linearGradient id="g0"><stop stop-color="red"/></linearGradient>'
     + lines('<linearGradient id="g@" href="#g~"/>', n - 1) + PAGE.format(f' fill="url(#g{n - 1})"'),
     "16 steps"),
    (16, merged, "filter"), (64, faces, "64 font faces"), (16, features, "16 font features"),
], ids=["selector", "media", "variables", "templates", "filter", "faces", "features"])
def test_parts_of_an_svg(middle, value, write, warning):
    color, messages = middle(svg(write(value), 'viewBox="0 0 9 9"'))
    assert color == RED and "warning" not in messages
    assert re.search(f"warning: .*{warning}", middle(svg(write(value + 1), 'viewBox="0 0 9 9"'))[1])


# ---- HTTP ----

@pytest.mark.parametrize("size, fits", [("16384x1", True), ("16385x1", False), ("1x16385", False),
                                        ("8192x4096", True), ("8192x4097", False)])
def test_the_size_of_a_previews_frame(animc_path, scene, tmp_path, size, fits):
    with serving(animc_path, scene(f"scene {{ size: {size} }}"), cwd=tmp_path) as server:
        result = server.ask("watch")[0]
        assert result["ok"] == fits
        assert fits or "16384 a side and 33554432 in all" in result["diagnostics"][-1]["text"]


def test_the_fields_of_a_request(animc_path, scene, tmp_path):
    with serving(animc_path, scene(""), cwd=tmp_path) as server:
        assert [server.send(f"{server.root}frame?{'frame=0&' * count}").status
                for count in (2000, 2001)] == [200, 400]


def test_the_size_of_a_request(animc_path, scene, tmp_path):
    with serving(animc_path, scene(""), cwd=tmp_path) as server:
        def status(size, header="Cookie: "):
            head = f"GET {server.root}inputs HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\n{header}"
            with socket.create_connection(("127.0.0.1", server.port), TIMEOUT) as peer:
                peer.sendall(head.ljust(size - 4, "a").encode() + b"\r\n\r\n")
                return int(peer.recv(4096).split()[1])

        assert [status(65536), status(65537)] == [200, 400]
        assert [status(0, f"Content-Length: {size}") for size in (0, 1, 10**30)] == [200, 413, 413]
