"""Writes files of each format in any size, most of them in a few bytes."""

import base64
import io
import json
import struct
import zlib
from collections.abc import Iterable, Sequence

from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph, GlyphComponent
from limits import Files, blank_png
from made_fonts import add_table, start_font


def svg(body: str, root: str = 'viewBox="0 0 64 64"', doctype: str = "") -> Files:
    return {"a.svg": (doctype and f"<!DOCTYPE svg [{doctype}]>") + f"<svg {root}>{body}</svg>"}


def embedded(png: bytes) -> str:
    return f'<image width="9" height="9" href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'


def marked(body: str, count: int) -> str:
    """Draws `body` so many times, as a marker."""
    return (f'<marker id="m" overflow="visible">{body}</marker>'
            f'<path fill="none" marker-mid="url(#m)" d="M0 0{"h0" * (count + 1)}"/>')


def attributes(count: int) -> str:
    return "".join(f' a{i}=""' for i in range(count))


def cast(events: Iterable[Sequence[object]], width: int = 4, height: int = 1) -> Files:
    head = json.dumps({"version": 2, "width": width, "height": height})
    return {"a.cast": "\n".join([head, *map(json.dumps, events)])}


def table(text: str) -> Files:
    return {"scene.anim": 'let a = data("a.csv")', "a.csv": text}


TILE_SET = '<tileset firstgid="1" tilewidth="1" tileheight="1"><image source="t.png"/></tileset>'


def tile_layer(width: int, height: int, first: Sequence[int] = (1,)) -> str:
    cells = struct.pack(f"<{len(first)}I", *first).ljust(4 * width * height, b"\0")
    return (f'<layer width="{width}" height="{height}"><data encoding="base64" compression="zlib">'
            f"{base64.b64encode(zlib.compress(cells, 1)).decode()}</data></layer>")


def tiled(layers: str, sets: str = TILE_SET, image: tuple[int, int] = (1, 1), doctype: str = "") -> Files:
    return {"scene.anim": 'tilemap { file: "a.tmx" }', "t.png": blank_png(*image, image[1]),
            "a.tmx": (doctype and f"<!DOCTYPE map [{doctype}]>")
            + f'<map width="1" height="1" tilewidth="1" tileheight="1">{sets}{layers}</map>'}


def jpeg(width: int, height: int, scans: int) -> Files:
    """Grey and progressive. With arithmetic coding, a scan of a flat picture needs no data."""
    def segment(marker: int, body: bytes) -> bytes:
        return struct.pack(">BBH", 255, marker, len(body) + 2) + body

    return {"a.jpg": b"\xff\xd8" + segment(0xdb, b"\0" + b"\1" * 64)
            + segment(0xca, struct.pack(">BHH", 8, height, width) + b"\1\1\x11\0")
            + segment(0xda, b"\1\1\0\0\0\0") + segment(0xda, b"\1\1\0\1\x3f\0") * (scans - 1) + b"\xff\xd9"}


def webp(width: int, height: int, frames: int) -> Files:
    """Each frame is one clear pixel."""
    def chunk(kind: bytes, body: bytes) -> bytes:
        return kind + struct.pack("<I", len(body)) + body

    canvas = b"\x12\0\0\0" + (width - 1).to_bytes(3, "little") + (height - 1).to_bytes(3, "little")
    frame = chunk(b"ANMF", bytes(12) + b"\x32\0\0\0" + chunk(b"VP8L", b"\x2f\0\0\0\0\x88\x88\x08\0\0"))
    return {"a.webp": chunk(b"RIFF", b"WEBP" + chunk(b"VP8X", canvas) + chunk(b"ANIM", bytes(6))
                            + frame * frames)}


def y4m(width: int, height: int, frames: int, rate: int = 25) -> Files:
    head = f"YUV4MPEG2 W{width} H{height} F{rate}:1 Cmono\n".encode()
    return {"a.y4m": head + (b"FRAME\n" + bytes(width * height)) * frames}


SQUARE = (1000, (0, -200, 1000, 800))


def font_bytes(font: TTFont, flavor: str | None = None) -> bytes:
    file = io.BytesIO()
    font.flavor = flavor
    font.save(file)
    return file.getvalue()


def text_in(font: bytes, content: str = "a") -> Files:
    """A square glyph fills the canvas."""
    return {"scene.anim": "scene { size: 8x8; background: white }\n"
                          f'text {{ content: "{content}"; font: "a.font"; font_size: 20; fill: black }}',
            "a.font": font}


def padded_font(size: int, flavor: str | None = None) -> bytes:
    """It has `size` bytes once unpacked, which must be a multiple of 4."""
    font = start_font({"a": SQUARE}).font
    add_table(font, "zzzz", bytes(4))
    add_table(font, "zzzz", bytes(4 + size - len(font_bytes(font))))
    return font_bytes(font, flavor)


def doubling_font(levels: int) -> bytes:
    """Its `a` is a square, and then two of a glyph that is two of the next, down to an empty one."""
    def composite(*names: str) -> Glyph:
        glyph = Glyph()
        glyph.numberOfContours = -1
        glyph.xMin, glyph.yMin, glyph.xMax, glyph.yMax = SQUARE[1]
        glyph.components = [GlyphComponent() for _ in names]
        for part, name in zip(glyph.components, names):
            part.glyphName, part.x, part.y, part.flags = name, 0, 0, 0
        return glyph

    font = start_font({"a": SQUARE, "square": SQUARE, **{f"g{i}": (0, None) for i in range(levels + 1)}}).font
    font["maxp"].recalc(font)
    font.recalcBBoxes = False  # or saving it would go through every part
    for i in range(1, levels + 1):
        font["glyf"][f"g{i}"] = composite(f"g{i - 1}", f"g{i - 1}")
    font["glyf"]["u0061"] = composite("square", f"g{levels}")
    return font_bytes(font)
