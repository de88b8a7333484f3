"""SVG files that are unusual, unsupported, damaged or too large, and those that name other files."""

import gzip
import socket

import pytest
from PIL import Image
from svg_features import BOX, data_url, svg

RED = (255, 0, 0, 255)
SQUARE = f'<rect {BOX} fill="red"/>'


@pytest.fixture
def render(animc, tmp_path):
    """Gives the lines of messages, and the colour in the middle."""
    def run(content, *flags, status=0):
        (tmp_path / "a.svg").write_bytes(content if isinstance(content, bytes) else content.encode())
        stderr = animc("a.svg", "-o", "a.png", *flags, status=status).stderr
        messages = [line for line in stderr.splitlines() if ": warning: " in line or ": error: " in line]
        return messages, status or Image.open(tmp_path / "a.png").convert("RGBA").getpixel((32, 32))

    return run


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n' + svg(f"<title>café</title>{SQUARE}")


SAVED = {
    "BOM and CRLF": declared("UTF-8").replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": declared("UTF-16").encode("utf-16"),
    "UTF-16 that says UTF-8": declared("UTF-8").encode("utf-16"),
    "Latin-1": declared("ISO-8859-1").encode("latin-1"),
    "blank lines first": "\n  \n" + declared("UTF-8"),
    "from a web page": f"<svg viewbox='0 0 64 64' class='icon'>{SQUARE}<use xlink:href=''/></svg>",
    "a prefix": f'<s:svg xmlns:s="http://www.w3.org/2000/svg" viewBox="0 0 64 64"><s:rect {BOX} fill="red"/>'
                "</s:svg>",
    "Illustrator": '<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY st0 "fill:#FF0000;">'
                   '<!ENTITY ns_ai "urn:ai">]>' + svg(
                       '<switch><foreignObject requiredExtensions="&ns_ai;" width="1" height="1"/>'
                       f'<g><rect {BOX} style="&st0;enable-background:new"/></g></switch>'),
    "Inkscape": svg('<sodipodi:namedview xmlns:sodipodi="urn:s"/><metadata><x/></metadata>'
                    f'<rect {BOX} style="fill:#ff0000;-inkscape-stroke:none;font-variant:normal"/>'),
    "a long licence": "<!--" + "licence " * 2000 + "-->" + svg(SQUARE),
    "wide gamut": svg(f'<rect {BOX} fill="#F00" style="fill:#F00;fill:color(display-p3 1 0 0)"/>'),
    "a dark theme": svg("<style>:root { --c: red } rect { fill: var(--c) } "
                        f"@media (prefers-color-scheme: dark) {{ rect {{ fill: blue }} }}</style>"
                        f"<rect {BOX}/>"),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_they_are_saved(render, name):
    assert render(SAVED[name]) == ([], RED)


def test_a_compressed_file(animc, render, tmp_path):
    packed = gzip.compress(svg(SQUARE).encode())
    assert render(packed) == ([], RED)
    assert "is damaged" in render(packed[:-9], status=1)[0][0]
    (tmp_path / "b.svgz").write_bytes(packed)
    animc("b.svgz", "-o", "b.png")
    assert (tmp_path / "b.png").read_bytes() == (tmp_path / "a.png").read_bytes()


def with_filter(primitive):
    return f'<filter id="f">{primitive}</filter><rect {BOX} fill="red" filter="url(#f)"/>'


@pytest.mark.parametrize("body, name", [
    ("<video/>", "`<video>`"),
    ("<flowRoot><flowPara>a</flowPara></flowRoot>", "`<flowRoot>`"),
    ("<script>draw()</script>", "`<script>`"),
    ('<g><animateTransform attributeName="transform"/></g>', "`<animateTransform>`"),
    ('<linearGradient id="g"><stop><animate/></stop></linearGradient><circle r="5" fill="url(#g)"/>',
     "`<animate>`"),
    ('<foreignObject width="20" height="9"><p>a</p></foreignObject>', "`<foreignObject>`"),
    (with_filter("<feTurbulence/>"), "`<feTurbulence>`"),
    (with_filter('<feColorMatrix type="hueRotate" values="90"/>'), "`<feColorMatrix>`"),
    (with_filter('<feGaussianBlur stdDeviation="0" width="5"/>'), "the region of `<feGaussianBlur>`"),
    ('<circle r="5" style="filter: sepia(1)"/>', "`filter: sepia(1)`"),
    ('<circle r="5" style="mix-blend-mode: hue"/>', "`mix-blend-mode: hue`"),
    ('<circle r="5" style="clip-path: inset(1px)"/>', "`clip-path: inset(1px)`"),
    ('<circle r="5" style="animation: spin 1s"/>', "`animation: spin 1s`"),
    ("<path style=\"d: path('M0 0h5v5z')\"/>", "`d: path("),
    ('<circle r="5" fill="reed"/>', "`fill: reed`"),
    ('<circle r="5furlongs"/>', '`r="5furlongs"`'),
    ('<text writing-mode="tb">a</text>', "`writing-mode: tb`"),
    ("<style>g:has(a) { fill: blue }</style>", "`g:has(a)`"),
    ("<style>@import 'more.css';</style>", "`@import`"),
    ('<use href="#gone"/>', "`gone`"),
    ('<use href="icons.svg#a"/>', "`icons.svg#a`"),
    ('<g id="a"><use href="#a"/></g>', "refers to itself"),
    ('<path d="M0 0h5v5L"/>', "as far as a mistake"),
    (f'<image href="{data_url("image/bmp", b"BM")}"/>', "`data:image/bmp`"),
])
def test_what_is_left_out_gets_one_warning_that_names_it(render, body, name):
    (message,), middle = render(svg(f"\n{body}\n{body}{SQUARE}"))
    assert message.startswith("a.svg:2:") and ": warning: " in message and name in message
    assert middle == RED


def test_strict_refuses_a_warning(render):
    assert "`<video>`" in render(svg("<video/>"), "--strict", status=1)[0][0]


@pytest.mark.parametrize("content, message", [
    (svg("\n<g>\n"), "a.svg:3:3: error: this is not well-formed XML: `<g>` is not closed"),
    (svg(SQUARE)[:-6], "`<svg>` is not closed"),
    (svg("<text>&nbsp;</text>"), "an entity here is not defined"),
    (svg("<rect x=1/>"), "not well-formed XML"),
    ("<html><svg/></html>", "its root is `html`"),
    (svg("", 'viewBox="0 0 0 5"'), "`viewBox` has no area"),
    (svg(f'<image href="{data_url("image/png", bytes.fromhex("89504e470d0a1a0a"))}"/>'),
     "picture 1 within it"),
])
def test_mistakes(render, content, message):
    assert message in render(content, status=1)[0][0]


def doubled(depth, first, each):
    return first + "".join(each.format(n=n, before=n - 1) for n in range(1, depth))


LAUGHS = doubled(12, '<!ENTITY e0 "' + "ha" * 500 + '">', '<!ENTITY e{n} "' + "&e{before};" * 10 + '">')
TOO_MUCH = {
    "use": (svg("<defs>" + doubled(40, '<g id="u0"/>',
                                   '<g id="u{n}">' + '<use href="#u{before}"/>' * 2 + "</g>")
                + '</defs><use href="#u39"/>'), "more than 1000000 elements"),
    "markers": (svg(doubled(30, f'<marker id="m0" overflow="visible">{SQUARE}</marker>',
                            '<marker id="m{n}" overflow="visible">'
                            '<path d="M0 0h1h1h1h1" marker-mid="url(#m{before})"/></marker>')
                    + '<path d="M0 0h1" marker-end="url(#m29)"/>'),
                "more than 2000000 shapes"),
    "depth": (svg("<g>" * 300 + "</g>" * 300), "nest more than 256 deep"),
    "chain": (svg(doubled(300, '<g id="u0"/>', '<use id="u{n}" href="#u{before}"/>')), "nest more than 256"),
    "entities": (f"<!DOCTYPE svg [{LAUGHS}]>" + svg("<title>&e11;</title>"), "expand to more than 16 MiB"),
    "side": (svg("", 'width="1e12" height="5"'), "at most 10000000"),
    "pixels": (svg("", 'width="1e6" height="1e6"'), "past the limit of 134217728 pixels"),
    "dashes": (svg('<path d="M0 9h64" stroke="red" stroke-dasharray="1e-7"/>'), "10 million path segments"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_limits(render, name):
    content, limit = TOO_MUCH[name]
    (message,), _ = render(content, status=1)
    assert message.startswith("a.svg:") and limit in message


def test_a_limit_on_painting_names_the_file_and_no_line(render):
    (message,), _ = render(TOO_MUCH["dashes"][0], status=1)
    assert message.startswith("a.svg: error: ")


@pytest.mark.parametrize("primitive, middle", [
    ('<feGaussianBlur stdDeviation="1e9"/>', (0, 0, 0, 0)),
    ('<feGaussianBlur stdDeviation="1e300 0"/>', (0, 0, 0, 0)),
    ('<feDropShadow dx="1e300" stdDeviation="1e30"/>', RED),
    ('<feMorphology in="SourceAlpha" operator="erode" radius="1e9"/>', (0, 0, 0, 0)),
])
def test_vast_filters_are_drawn(render, primitive, middle):
    assert render(svg(with_filter(primitive))) == ([], middle)


def test_nothing_is_fetched(render):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        messages, middle = render(
            f'<?xml-stylesheet href="{url}/a.css"?><!DOCTYPE svg SYSTEM "{url}/b.dtd" '
            f'[<!ENTITY c SYSTEM "{url}/c.xml">]>'
            + svg(f'{SQUARE}&c;<image href="{url}/d.png"/><use href="{url}/e.svg#e"/>'
                  f"<style>@font-face {{ font-family: F; src: url({url}/f.woff) }}</style>"
                  '<text font-family="F">a</text>'))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert middle == RED and len(messages) == 5
    assert all("outside the file" in message for message in messages)


def test_an_entity_never_reads_a_file(render, scene):
    scene(f'<rect {BOX} fill="blue"/>', "blue.xml")
    (message,), middle = render('<!DOCTYPE svg [<!ENTITY e SYSTEM "blue.xml">]>' + svg(f"{SQUARE}&e;"))
    assert "`blue.xml` is outside the file" in message and middle == RED


@pytest.mark.parametrize("link", ["../outside/p.png", "%2e%2e/outside/p.png", "{}/outside/p.png",
                                  "file://{}/outside/p.png", "link.png"])
@pytest.mark.parametrize("name", ["a.svg", "scene.anim"])
def test_links_stay_below_the_roots_and_reach_the_depfile(animc, scene, tmp_path, link, name):
    scene(svg(f'<image {BOX} href="{link.format(tmp_path)}"/>'), "in/a.svg")
    scene('scene { size: 64x64 }\nsvg { file: "a.svg" }', "in/scene.anim")
    (tmp_path / "outside").mkdir()
    Image.new("RGBA", (4, 4), RED).save(tmp_path / "outside/p.png")
    folder = tmp_path / "in"
    (folder / "link.png").symlink_to("../outside/p.png")
    assert "--root" in animc(name, "-o", "a.png", cwd=folder, status=1).stderr
    animc(name, "-o", "a.png", "--root", "../outside", "--depfile", "a.d", cwd=folder)
    assert Image.open(folder / "a.png").convert("RGBA").getpixel((32, 32)) == RED
    inputs = (folder / "a.d").read_text().split()
    assert "a.svg" in inputs and any(path.endswith(link.split("/")[-1]) for path in inputs)
