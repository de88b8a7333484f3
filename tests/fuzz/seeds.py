"""Writes FOLDER/seeds/TARGET/ and FOLDER/TARGET.dict for each fuzz target. Usage: seeds.py FOLDER"""

import base64
import hashlib
import io
import json
import re
import runpy
import struct
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image, ImageCms

ROOT = Path(__file__).resolve().parents[2]
NUMBERS = "0 -1 0.5 1e-9 1e-300 255 65536 1e9 2147483647 4294967296 1e12 9e15 1e19 1e154 1e308 -1e308".split()
SCENE_BYTES = 1500
KINDS = {
    "rect": "size: 12x9; stroke: red; fill: blue",
    "circle": "radius: 5; stroke: red",
    "ellipse": "size: 12x9; stroke: red; fill: blue",
    "line": "from: (1, 2); to: (20, 9); stroke: red",
    "polygon": "points: [(0, 0), (9, 1), (4, 8)]; stroke: red",
    "path": 'd: "M0 0Q9 9 20 0z"; stroke: red',
    "text": 'content: "a{frame} é"; fill: red',
    "pixels": 'art: "ab\\nba"; legend: {a: red, b: blue}',
    "sprite": "state a { frame_time: 1f; circle { radius: 2 }; rect { size: 3x4 } }",
    "group": "circle { radius: 4; velocity: (9, 0); collide: true }; rect { size: 3x9; x: 4; collide: true }",
    "code": 'content: "if (a) b(1);"; language: "c"; font_size: 4',
    "image": 'file: "../art/photo.png"',
    "video": 'file: "../reels/delays.gif"',
    "svg": 'file: "../art/parts.svg"',
    "tilemap": 'image: "../art/sheet.png"; cell: 4x4; map: "ab\\nba"; legend: {a: 0, b: 1}',
    "row": 'stroke: red; rect { size: 3x4 }; text { content: "a" }; circle { radius: 1 + frame }',
    "column": "stroke: red; rect { size: 3x4 }; row { circle { radius: 2; end: 1f } }",
    "camera": "rect { size: 9x4 }; mask { circle { radius: 9 } }",
    "emitter": "life: 2f; rate: 50; circle { radius: 2; velocity: (random(0, 90), 9); collide: true }",
}
# What the tables of the reference can't make a scene from.
IDIOMS = [
    *(f'text {{ content: "ab c\\nd"; each {piece} {{ y: self.index * t; rotation: random(0deg, 9deg); '
      "opacity: 1 / self.count } }" for piece in ("letter", "word", "line")),
    'text { content: ["a", { text: "b", font: "inter", font_size: 9, font_weight: 600, underline: true }] }',
    'text { content: "a1"; font: ["../fonts/variable.woff2", "inter"]; font_features: ["tnum", "-liga"] }',
    'code c { content: "a = 1"; language: "py" }\nrect { size: locate(c, "a").size }\n'
    'timeline { c.focus -> [1] over 1f; c.content -> "b\\na = 2" over 2f }',
    'code { content: ansi(read("tables/progress.ans")); theme: { plain: red } }',
    'circle a { radius: 4 }\nrect b { size: 9x5 }\npath { d: morph(a, b, 9 * t) }\n'
    'path { d: morph("M0 0h9v9z", "M1 1Q9 0 4 4M7 7h2", 0.5) }',
    "rect a { size: 2x2; x: glide(frame, 2f, ease) }\ncircle { radius: 2; position: ago(a.position, 1f) }",
    "rect { size: 9x9; corner_radius: [1, 2, 3, 4]; fill: linear_gradient(9deg, [red, blue]); shadow: red; "
    "shadow_blur: 2; shadow_offset: (1, t); blend: screen }",
    'tilemap { file: "../art/level.tmx"; layer: "back"; solid: true }\n'
    'circle { radius: 1; gravity: (0, 900); collide: true }',
    'text { content: "{sort(data("tables/commas.csv"), "name")}" }',
    'text { content: "{[a * b for a in ticks(0, 9) for b in [1]]}" }',
    *(f'video {{ file: "../reels/{reel}"; width: 20; loop: true; from: 1f }}'
      for reel in ("png", "svg", "session.cast", "odd420.y4m", "png/f_%d.png", "colours.ans")),
    *(f'import "@std/charts"\n{kind}_chart {{ rows: [{{k: "a", v: 1}}, {{k: "b", v: 3}}]; progress: 0.8 }}'
      for kind in ("line", "area", "bar", "pie")),
    'import "@std/charts"\naxes a { x_limits: (0, 9); y_limits: (0, 1) }\n'
    'plot { on: a; points: [(0, 0), (4, 1)] }\nlegend { labels: ["a"] }',
    'import "@std/diagram"\nbox a { label: "a" }\nbox b { label: "b"; x: 200 }\n'
    'connector { from: a; to: b; route: "elbow"; packet: t }',
    *(f'import "@std/screen"\n{kind} {{ size: 200x90 }}\n'
      f'pointer {{ clicks: [1f] }}\ncaption {{ content: "a"; font_size: 4 }}'
      for kind in ("window", "browser", "terminal")),
    'import "@std/slides"\nslide a { duration: 2f }\n'
    'slide { after: a; transition: "push"; transition_time: 1f; loop_to: a }',
]
INPUTS = ROOT / "tests/compat/inputs"
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def matches(pattern: str, *globs: str) -> list[Any]:
    paths = sorted(path for glob in globs for path in ROOT.glob(glob))
    return [found for path in paths for found in re.findall(pattern, path.read_text(errors="replace"), re.S)]


def scenes() -> Iterator[bytes]:
    sources = matches(r"\A.+", "scenes/*.anim", "tests/language/**/*.anim", "tests/compat/**/*.anim")
    for source in sources + matches(r"```anim\n(.*?)```", "README.md", "docs/*.md"):
        bare = re.sub(r"[ \t]*//.*", "", source)
        for part in [bare] if len(bare) <= SCENE_BYTES else re.split(r"\n\n(?=\S)", bare):
            yield part.strip().encode()
    yield from (source.encode() for source in (*property_scenes(), *function_scenes()))
    for idiom in IDIOMS:
        for setting in ("", "; pixelate: true", "; physics: precise"):
            yield f"{idiom}\nscene {{ size: 64x24; duration: 4f{setting} }}".encode()


def property_scenes() -> Iterator[str]:
    """Each kind with a few of the properties that the reference lists, some of them changing."""
    values = {"number": "2", "vector": "(1, 2)", "angle": "30deg", "time": "1f", "bool": "true",
              "colour": "radial_gradient((2, 3), 9, [red, #00f8])", "list of numbers": "[3, 1]",
              "list of vectors": "[(1, 1), (4, 3)]", "list of strings": '["plate"]', "colour, or": "#f008"}
    sections = dict(matches(r"\n##+ `?([\w ]+)`?\n(.*?)(?=\n#|\Z)", "docs/reference.md"))
    for kind, body in KINDS.items():
        rows = sections[kind] + sections["Every node"]
        rows += sections["Fill and stroke"] if "stroke" in body else ""
        for name, wants in re.findall(r"\| `(\w+)` \| ([^|]+) \| (?!read-only)", rows):
            choices = re.findall(r"`(\w+)`", wants)[-1:]
            choices += [value for key, value in values.items() if wants.startswith(key)]
            for value in choices[-1:] if not re.search(rf"\b{name}:", body) else []:
                moves = " * (1 + frame)" if wants in ("number", "vector", "angle") else ""
                canvas = "grid" if len(name + kind) % 4 == 0 else "size"
                node = f"{kind} n {{ {body}; {name}: {value}{moves} }}"
                yield f"scene {{ {canvas}: 20x12; duration: 3f }}\n{node}"


def function_scenes() -> Iterator[str]:
    for name, parameters in matches(r"\| `(\w+)\(([^)]*)\)` \|", "docs/reference.md"):
        for first in ("1 + t", "(2, t)", '"a{t:5.1f}"', "[2, t]", "n"):
            arguments = ", ".join([first] + ["2"] * parameters.split("[")[0].count(","))
            yield f'circle n {{ radius: 9 }}\ntext {{ content: "{{{name}({arguments})}}" }}'


def paths() -> Iterator[bytes]:
    for data in ("M0 0L20 5 9 20z", "m1 1h20v9H3V2Z m4 4l9 9", "M0 9C9-9 20 30 30 9s5 5-9 9",
                 "M0 0Q9 30 20 0T30 9q1 2 3 4t5 6", "M5 9A9 5 30 1 0 20 9a3 3 0 011 1", "M-1e9 0L1e9 9",
                 "M2 2z M5 5l0 0"):
        for pen in ("", "|2 4 1 1 0 3 2 1 0 1", "|9 -8 2 .5 30 0 0 0 .2 .9", "|300 1 1 1 0 0 4 0 .8 1.3"):
            yield (data + pen).encode()


def texts() -> Iterator[bytes]:
    frames = ("ab\n c\n\f\nd\te\r\n---\nf\n", "é漢e\u0301─█⣿👩\u200d🚀\bx",
              "\x1b[1;4;31;44ma\x1b[38;5;99;48;2;1;2;3mb",
              "\x1b[2J\x1b[Ha\x1b[2;3Hb\x1b[K\x1b[s\x1b[2Ac\x1b[u\x1b]0;t\x07\x1b[?25l\x1b[38:2::1:2:3md")
    sauce = b"\x1aSAUCE00" + bytes(83) + struct.pack("<IBBHHHHBB", 0, 1, 1, 8, 2, 0, 0, 0, 1) + bytes(22)
    for text in frames:
        yield from (b"0" + text.encode(), b"<" + text.encode("utf-16"), b"0" + text.encode("utf-32"))
        yield from (b"9" + text.encode() + sauce, b"7" + text.encode())
        events = [[0, "o", text], [0.5, "m", "a"], [1, "r", "5x4"],
                  [2, "o", "\x1b[?1049h\x1b[2;3r\x1b[L\x1b[2@x\x1b[3b\x1bM"], [3, "o", "\x1b[?1049l"]]
        theme = {"fg": "#fff", "bg": "#000", "palette": ":".join(["#123456"] * 8)}
        casts: list[list[object]] = [
            [{"version": 1, "width": 8, "height": 3, "stdout": [[0.5, text], [1, text]]}],
            [{"version": 2, "width": 8, "height": 3, "theme": theme}, *events],
            [{"version": 3, "term": {"cols": 8, "rows": 3}, "idle_time_limit": 1}, *events]]
        for lines in casts:
            yield b"@" + "\n".join(map(json.dumps, lines)).encode()


def sheets() -> Iterator[bytes]:
    box = {"x": 1, "y": 2, "w": 4, "h": 6}
    plain: dict[str, Any] = {"frame": box, "duration": 100}
    packed: dict[str, Any] = {"frame": box, "rotated": True, "trimmed": True, "spriteSourceSize": box,
                              "sourceSize": {"w": 8, "h": 9}}
    tags = [{"name": "run", "from": 0, "to": 1, "direction": "pingpong", "repeat": "2"}]
    meta: dict[str, Any] = {"image": "a.png", "size": {"w": 32, "h": 16}, "scale": "1",
                            "related_multi_packs": ["b.json"]}
    documents = [{"frames": {"a1": plain, "a2": packed}, "meta": {**meta, "frameTags": tags}},
                 {"frames": [{"filename": "a1", **packed}], "animations": {"run": ["a1", "b"]}, "meta": meta},
                 {"textures": [{**meta, "frames": [{"filename": "a1", **packed}]}]}]
    for document in documents:
        yield (json.dumps(document) + "\f" + json.dumps({"frames": {"b": plain}, "meta": meta})).encode()


def netpbms() -> Iterator[bytes]:
    yield from (b"P1 3 2 010 101", b"P2\n# a\n2 1 9 3 9\n", b"P3 1 1 65535 1 2 3")
    yield from (b"P4 9 1 ab", b"P5 2 1 999 \1a\2b")
    yield b"P6 11 1 255\n" + bytes(range(33)) + b"P6 11 1 99\n" + bytes(range(33))
    for depth, kind in enumerate((b"GRAYSCALE", b"GRAYSCALE_ALPHA", b"RGB", b"RGB_ALPHA"), 1):
        header = b"P7\nWIDTH 9\nHEIGHT 1\nDEPTH %d\nMAXVAL 255\nTUPLTYPE %s\nENDHDR\n" % (depth, kind)
        yield header + bytes(9 * depth)


def animation(kind: str, mode: str, **options: Any) -> bytes:
    frames = [Image.new("RGBA", (9, 17 if kind == "GIF" else 3), (0, 90, 0, 0)) for _ in range(3)]
    for i, frame in enumerate(frames):
        frame.paste((80 * i, 9, 200, 255 - 60 * i), (i, 1, 4 + 2 * i, 3))
    first, *rest = (frame.convert(mode) for frame in frames)
    out = io.BytesIO()
    first.save(out, kind, save_all=True, append_images=rest, duration=50, loop=2, **options)
    return out.getvalue()


def chunk(kind: bytes, data: bytes) -> bytes:
    """The target fills in the checksum."""
    return struct.pack(">I", len(data)) + kind + data + bytes(4)


def pngs() -> Iterator[bytes]:
    still = tagged("PNG", "RGB")
    yield from (still, still[:33] + chunk(b"cICP", b"\x0c\x10\0\1") + chunk(b"deLy", b"\0\0\0\1" * 2)
                + still[33:])
    for mode in ("RGBA", "RGB", "LA"):
        yield from (animation("PNG", mode, disposal=disposal, blend=disposal % 2) for disposal in range(3))
    kinds = ((0, 1, (1, 4, 8, 16)), (2, 3, (8, 16)), (3, 1, (2, 8)), (4, 2, (8,)), (6, 4, (8, 16)))
    for color, channels, depths in kinds:
        for depth in depths:
            rows = b"".join(bytes([kind]) + b"\1" * ((9 * channels * depth + 7) // 8) for kind in range(5))
            palette = chunk(b"PLTE", bytes(range(12))) if color == 3 else b""
            key = chunk(b"tRNS", bytes(2 * channels)) if color < 4 else b""
            forms = ((0, b"", b"\0" + rows), (0, key, zlib.compress(rows)), (1, key, bytes(2 * len(rows))))
            for interlace, extra, data in forms:
                header = chunk(b"IHDR", struct.pack(">IIBBBBB", 9, 5, depth, color, 0, 0, interlace))
                still = PNG_SIGNATURE + header + palette + extra + chunk(b"IDAT", data) + chunk(b"IEND", b"")
                yield from (still, still * 2)


def tagged(kind: str, mode: str, **options: Any) -> bytes:
    """A small picture that is stored on its side, with a colour profile."""
    exif = Image.Exif()
    exif[0x112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")
    out = io.BytesIO()
    Image.linear_gradient("L").resize((9, 5)).convert(mode).save(out, kind, exif=exif, icc_profile=profile,
                                                                 **options)
    return out.getvalue()


def jpegs() -> Iterator[bytes]:
    for mode in ("L", "RGB", "CMYK"):
        for progressive in (False, True):
            still = io.BytesIO()
            picture = Image.linear_gradient("L").resize((17, 9)).convert(mode)
            picture.save(still, "JPEG", progressive=progressive, optimize=True)
            yield from (still.getvalue(), still.getvalue() + b"\0\0\0\x08ftyp" + still.getvalue())
        yield tagged("JPEG", mode, optimize=True)
    yield animation("MPO", "RGB", optimize=True)


def webps() -> Iterator[bytes]:
    for mode in ("RGBA", "RGB"):
        for lossless in (False, True):
            still = io.BytesIO()
            Image.new("RGBA", (9, 5), (9, 90, 200, 99)).convert(mode).save(still, "WEBP", lossless=lossless)
            yield from (still.getvalue(), still.getvalue() * 2, tagged("WEBP", mode, lossless=lossless))
            yield animation("WEBP", mode, lossless=lossless)


def gifs() -> Iterator[bytes]:
    for mode in ("RGBA", "RGB"):
        yield from (animation("GIF", mode, disposal=disposal, comment="a") for disposal in range(4))
    still = io.BytesIO()
    Image.linear_gradient("L").resize((16, 16)).save(still, "GIF", interlace=True)
    yield still.getvalue()


def svgs() -> Iterator[bytes]:
    features = runpy.run_path(str(ROOT / "tests/e2e/svg_features.py"))["FEATURES"]
    still = base64.b64encode(animation("GIF", "RGB")).decode()
    others = [f'<image width="9" href="data:image/gif;base64,{still}"/>',
              '<path id="a" d="M0 9Q9 0 60 9"/><text dx="1 2" rotate="9" textLength="40" font-size="9">'
              '<textPath href="#a" startOffset="9%">aé</textPath></text>',
              '<foreignObject width="40" height="40"><p>a <b>b</b></p></foreignObject>',
              "<style>@media screen{:root{--a:hsl(9 9% 9%)}a+b~*:not(.c){fill:var(--a,red)}}"
              '@font-face{src:url(data:,a)}</style><path id="a" d="M0 0h9v9" stroke="red" pathLength="1" '
              'vector-effect="non-scaling-stroke"/>']
    for body in (*features.values(), *others):
        yield f'<svg viewBox="0 0 64 64">{body}</svg>'.encode()
    yield '<!DOCTYPE svg [<!ENTITY a "<g/>"><!ENTITY b SYSTEM "b">]><svg>&a;&b;</svg>'.encode("utf-16")


def csvs() -> Iterator[bytes]:
    for text in ('a,b\n1,"x ""y""\nz"\n2.5,\n', "Title\r\n\r\na;b\r\n1,5;1.234,5\r\n;\r\n007;-2\r\n",
                 "sep=|\na|a\n1|2|3", "a\tb\n1 000\t1e3\n\nTotal\t9%\n", 'a\n"1,234"\n'):
        yield from (text.encode(), text.encode("utf-8-sig"), text.encode("utf-16"))


def sessions() -> Iterator[bytes]:
    yield from (b" " + scene for scene in scenes() if len(scene) < 600)
    yield b'import "b.anim"\nimport "@std/slides"\nc a { n: r.a }\nx: a.n\fcomponent c(n) { }\nlet r = {a: 1}'
    document = {"uri": "file:///a%20b/a.anim", "version": 1, "text": "let a = #f00\nlet b = sin(a)"}
    params = {"textDocument": document, "position": {"line": 1, "character": 12}, "newName": "c",
              "contentChanges": [{"text": "let"}], "color": {"red": 1, "green": 0, "blue": 0.5, "alpha": 1},
              "rootUri": "file:///a%20b", "event": {"added": [document], "removed": [document]}}
    for method in matches(r'\{"([\w/]+)", (?:true|false)', "src/cli/lsp/server.c"):
        messages = [json.dumps(message).encode() for message in (
            {"id": 0, "method": "initialize"},
            {"method": "textDocument/didOpen", "params": {"textDocument": document}},
            {"method": method, "params": params, **({} if "/did" in method else {"id": 1})})]
        yield b"\n".join(messages[1:])
        yield b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(message), message) for message in messages)


def svg_words() -> list[str]:
    lists = matches(r'"([\w @|:(-]{3,200})"', "src/codec/svg/*.c")
    return NUMBERS + [word for words in lists for word in re.split(r"[ |]", words) if len(word) > 2]


def tiled_maps() -> Iterator[bytes]:
    cells = struct.pack("<4I", 1, 0, 0xA0000002, 3)
    grid = 'width="2" height="2" tilewidth="4" tileheight="4"'
    animation = '<tile id="0"><animation><frame tileid="1" duration="50"/></animation></tile>'
    own = '<tile id="{}" x="1" width="2"><image source="a.png"/></tile>'
    sets = [f'<tileset firstgid="1" {grid} margin="0" spacing="0"><tileoffset x="1" y="1"/>'
            f'<image source="a.png" trans="ff00ff"/>{animation}</tileset>',
            '<tileset firstgid="1">' + "".join(own.format(i) for i in range(3)) + "</tileset>"]
    forms = ['encoding="csv">1,0,2,3', '><tile gid="1"/><tile/><tile/><tile/>',
             f'encoding="base64">{base64.b64encode(cells).decode()}',
             f'encoding="base64" compression="zlib">{base64.b64encode(zlib.compress(cells)).decode()}',
             'encoding="csv"><chunk x="-2" y="0" width="1" height="2">1,2</chunk>']
    for form in forms:
        start = f'<map {grid} infinite="{int("chunk" in form)}">'
        layers = f'<group opacity="0.5"><layer {grid} offsetx="1"><data {form}</data></layer></group>'
        for tileset in sets:
            yield f"{start}{tileset}{layers}</map>".encode()
        yield f'{start}<tileset firstgid="1" source="a.tsx"/>{layers}</map>\f{sets[0]}'.encode()
    size: dict[str, Any] = {"width": 2, "height": 2, "tilewidth": 4, "tileheight": 4}
    layer = {"type": "tilelayer", **size, "data": [1, 0, 2, 3],
             "chunks": [{"x": 0, "y": -1, "width": 1, "height": 1, "data": [1]}]}
    tiles = [{"id": 0, "animation": [{"tileid": 1, "duration": 50}]}]
    for infinite in (False, True):
        yield json.dumps({"type": "map", **size, "infinite": infinite, "layers": [layer],
                          "tilesets": [{"firstgid": 1, **size, "image": "a.png", "tiles": tiles}]}).encode()


def input_names() -> list[str]:
    """The files that the targets can open, as seen from the folder that they run in."""
    return [f"../{path.parent.name}/{path.name}" for folder in ("art", "fonts", "reels")
            for path in (INPUTS / folder).iterdir()]


def films() -> Iterator[bytes]:
    for chroma in ("420jpeg", "420mpeg2", "420paldv", "411", "422p10", "444", "444alpha", "mono16"):
        for width in (3, 34):
            header = f"YUV4MPEG2 W{width} H1 F30:1 A1:1 C{chroma} XCOLORRANGE=FULL\nFRAME\n"
            yield header.encode() + bytes(140)
    yield from (path.read_bytes() for path in INPUTS.glob("reels/*.y4m"))
    for codec, pixels, space, first in (
            ("h264", "yuv420p", "bt709", 0), ("vp9", "yuva444p10le", "bt2020", 0), ("png", "rgb24", "gbr", 1),
            ("vp8", "nv12", "fcc", -2 ** 63)):
        about = "[info]   Duration: 00:00:00.90,\n[info]  alpha_mode : 1\n"
        packets = (f"#tb 0: 1/10\n#codec_id 0: {codec}\n#dimensions 0: 2x2\n#sar 0: 1/1\n"
                   f"0, 0, {first}, 2, 7, 0x1\n0, 0, 4, 2, 7, 0x1\n0, 0, 2, 2, 7, 0x1, F=0x0\n")
        log = "[info] Stream #0:0: Video: a(left)\n"
        log += "".join(f"[a @ 0x1] [info] pts: {time} pts_time:0 fmt:{pixels} sar:1/1 s:2x2\n"
                       for time in (0, 2, 4))
        log += f"color_range:pc color_space:{space} color_primaries:{space} color_trc:linear\n"
        listings = [about, packets] + ["", packets.replace(str(-2 ** 63), "0")] * (first < 0)
        for ending in ("", "[error] moov atom not found\n"):
            yield "\f".join([*listings, log + ending, "picture " * 12]).encode()
    yield b"![fatal] Unknown decoder\nmore\f"


def without_table(font: bytes, tag: bytes) -> bytes:
    records = [struct.unpack_from(">4sIII", font, 12 + 16 * i) for i in range(font[5])]
    tables = [(name, font[start:start + length]) for name, _, start, length in records if name != tag]
    head, body = font[:5] + bytes([len(tables)]) + font[6:12], b""
    for name, table in tables:
        head += struct.pack(">4sIII", name, 0, 12 + 16 * len(tables) + len(body), len(table))
        body += table + bytes(-len(table) % 4)
    return head + body


def fonts() -> Iterator[bytes]:
    for path in INPUTS.glob("fonts/*"):
        yield path.read_bytes()
        if path.suffix == ".ttf":
            # This also brings those with pictures under the length that is fuzzed.
            yield from (without_table(path.read_bytes(), tag) for tag in (b"post", b"OS/2", b"name"))
    made = runpy.run_path(str(ROOT / "tests/e2e/made_fonts.py"))
    axes = {"wght": (100, 400, 900), "slnt": (-10, 0, 0), "ital": (0, 0, 1), "opsz": (9, 14, 32)}
    variable = io.BytesIO()
    made["variable_font"](axes, {"wght": 300, "slnt": 50}).save(variable)
    yield variable.getvalue()


def requests() -> Iterator[bytes]:
    host = "\nHost: localhost:80"
    for line in ("", "state.js", "inputs", "watch?input=1", "watch?input=3&define=ink%3Dred&define=b%3D1",
                 "frame?frame=1&node=0&revision=a1&picture=0", "frame?input=2&frame=1", "find?x=3&y=3.5",
                 "path?node=1", "ends?node=1&node=0", "export?format=gif&width=9&fps=5&max-size=2K",
                 "export?format=svg&input=1&frames=rest:again", "export?format=webp&input=2&quality=50"):
        yield from (f"GET /token/{line}{host}".encode(), "\f".join([f"GET /token/{line}{host}"] * 2).encode())
    for header in ("Origin: http://localhost:80", "Transfer-Encoding: chunked", "Content-Length: 1"):
        yield f"GET /token/inputs{host}\n{header}".encode()
    yield b"POST /token/inputs\nHost: 127.0.0.1"


def commands() -> Iterator[bytes]:
    for line in matches(r"\$ animc ([^\n#<>|]*)", "tests/compat/cases/*"):
        words = [re.sub(r"^scenes/", "", word) for word in re.sub(r"['\"]", "", line).split()]
        yield "\n".join(words).encode()
    for value in ("n=1e3", "v=(1, 2)", "a=90deg", "time=3f", "on=true", "s=é", "ink=hsl(9, 1, 1)"):
        yield f"trace\na.anim\n-D\n{value}\nbox.x > n\n--frames=1:last".encode()
    yield b'a.anim\nb.anim\n--each\nv=(1, 2),["a,\\""],c\\,d\n-o\n{name}/{v}_%d.png\n--depfile\n{name}{v}.d'


def snippets() -> Iterator[bytes]:
    code = ('#include <a>\n/* b */ def f(x): "c${d}\\"" // e\n\'\'\'g\'\'\' r#"h"# <i j="k"> 0x1F `l`\n'
            "- m: $n\n\f@o fn f(y) { 1.5e3 }\n")
    for language in range(32):
        yield b"c" + bytes([language]) + code.encode()
    yield from (b"a" + text[1:] for text in texts() if text[0] == ord("0"))
    for text in ('{"a": [1, -2.5e3, null, true], "é": {"b": "\\ud83d\\ude00\\n"}}',
                 '[{"a": 1}, {"a": null}]'):
        yield from (b"j" + text.encode(), b"j" + text.encode("utf-16"))
    yield from (b"v" + table for table in csvs())
    yield from (b"s" + text for text in (b"1,234.5", b"tnum", b"cv01=2", b"#1e90ff", "Straße ΑΣ".encode()))
    names = "black red green yellow blue purple cyan white".split()
    names += [f"bright{name.title()}" for name in names] + ["foreground", "background"]
    yield b"t" + json.dumps(dict.fromkeys(names, "#123456")).encode()
    yield b"t" + (INPUTS / "reels/paper_theme.json").read_bytes()
    with Image.open(io.BytesIO(tagged("PNG", "RGB"))) as picture:
        yield from (b"p" + picture.info["icc_profile"], b"p" + picture.getexif().tobytes()[6:])
    for pattern in (b"ab", b"abc", b"abcd", b"abcdefg"):
        for strategy in (zlib.Z_DEFAULT_STRATEGY, zlib.Z_FIXED):
            packer = zlib.compressobj(9, wbits=-15, strategy=strategy)
            rows = b"".join(pattern * (200 + 9 * i) + bytes(range(i)) for i in range(12))
            yield b"z" + packer.compress(rows) + packer.flush(zlib.Z_SYNC_FLUSH) + packer.flush()
    yield b"k q[]\x1b[1;2C\x1bOH\x1b[4~\x1b[?62;4c\x1b[6;20;10t\x1b[?2;0;800;600S\x1b_Gi=31;OK\x1b\\"
    for folder in ("f_%02d.png/f_01.png/f_02.png/f_-1.png", "/a0.1.png/a0.15.png/a0.2.png/notes.txt",
                   "/a.png/a (2).png/a copy 3.png", "/a-1.ppm/a0.ppm/a1.ppm/b_1_2.svg/frame.001",
                   "/S 2024-01-31 at 9.41.07\u202fAM.png/S 2024-01-31 at 1.02.03 PM (2).png",
                   "/31 Jan 2024.png/1 Feb 2024.png", "/a_12-31-2023.png/a_01-01-2024.png"):
        yield b"n" + folder.encode()


def language_words() -> list[str]:
    tokens = matches(r'"([^"\s]{1,9})"', "grammar/anim.ebnf")
    tokens += matches(r"`([a-z_]{2,20})\b", "docs/reference.md")
    tokens += matches(r"\ncomponent ([a-z]\w+)", "src/std/*.anim")
    tokens += matches(r"[(,]\s*([a-z_]{3,20}) = ", "src/std/*.anim")
    tokens += [f'import "@std/{path.stem}"\n' for path in ROOT.glob("src/std/*.anim")]
    tokens += [f'"{name}"' for name in input_names()] + ["each letter { ", "null", ":+.1%}"]
    return tokens + NUMBERS + ['"""', "/*", "*/", "//", "\\u{", "#f008", " * 1e308", " / 0", "\n"]


def literals(*globs: str) -> list[str]:
    return matches(r'"([A-Za-z_0-9.]{3,24})"', *globs)


def main(folder: Path) -> None:
    escapes = ["\x1b[", "\x1b]", "\x1b[38;2;", "\x1b[48;5;", "999", "\f", "\n---\n", "\u200d", "漢", "COMNT"]
    escapes += ["\\u001b[", "\\u001b[?", "\\r\\n", "\\u0000", "\\ud83d", '\n[9, "r", "2x2"]\n']
    targets = {
        "scene": (scenes(), language_words()),
        "path": (paths(), NUMBERS + ["e9", "e-9", "e99", "e300", "e-300"]),
        "text": (texts(), escapes),
        "sheet": (sheets(), NUMBERS + ["null", "true", "[]", "{}"] + literals("src/codec/sheet/*.c")),
        "tiled": (tiled_maps(), NUMBERS + ["null", "true", "[]", "{}"] + literals("src/codec/tiled/*.c")),
        "netpbm": (netpbms(), NUMBERS + literals("src/codec/netpbm/*.c")),
        "png": (pngs(), literals("src/codec/png/*.c")),
        "gif": (gifs(), literals("src/codec/gif/*decoder.c")),
        "jpeg": (jpegs(), ["Exif", "MPF", "ICC_PROFILE", "Adobe", "Container:Directory"]),
        "webp": (webps(), ["VP8 "] + literals("src/codec/webp/decoder.c")),
        "svg": (svgs(), svg_words() + ["url(#a)", ' id="a"', '<use href="#a"/>', "<g>", "</g>"]),
        "lsp": (sessions(), language_words() + literals("src/cli/lsp/*.c")),
        "csv": (csvs(), NUMBERS + ['""', "sep=", "\r\n", "\u00a0", "\u202f", "1.234,5", "1,234.5"]),
        "film": (films(), NUMBERS + ["9223372036854775807", "FRAME\n"]
                 + matches(r'"([\w #:\[\]()=,]{2,24})"', "src/codec/film/*.c", "src/codec/y4m/*.c")),
        "font": (fonts(), "wOFF wOF2 ttcf OTTO COLR CPAL CBDT CBLC sbix fvar gvar avar GSUB GPOS kern".split()
                 + literals("src/text/*.c")),
        "http": (requests(), NUMBERS + ["%00", "%3D", "%ff", "&define=", "\f"]
                 + literals("src/cli/serve/*.c")),
        "command": (commands(), NUMBERS + ["{name}", "%03d", ":last", "30000/1001", "4x4+1+1"]
                    + [f"\n--{flag}\n" for flag in matches(r"\s--([a-z-]+)", "tests/compat/cases/*")]),
        "snippet": (snippets(), NUMBERS + escapes + literals("src/reel/order.c", "src/reel/names.c")
                    + '""" /* */ <!-- ${ <<EOF para curv GRAY CMYK kTRC A2B0'.split()),
    }
    for name, (seeds, words) in targets.items():
        seed_folder = folder / "seeds" / name
        seed_folder.mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            (seed_folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
        entries = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(set(words)))
        (folder / f"{name}.dict").write_text("".join(f'"{entry}"\n' for entry in entries))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
