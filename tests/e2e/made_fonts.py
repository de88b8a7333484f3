"""Small fonts for tests. An em is 1000 units, from 200 below the baseline, and every glyph is a rectangle."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables.DefaultTable import DefaultTable
from fontTools.ttLib.tables.S_V_G_ import SVGDocument
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from PIL import Image

# left, bottom, right, top
Rectangle = tuple[int, int, int, int]


def rectangle(box: Rectangle | None) -> Any:
    pen = TTGlyphPen(None)
    if box:
        left, bottom, right, top = box
        pen.moveTo((left, bottom))
        for point in (left, top), (right, top), (right, bottom):
            pen.lineTo(point)
        pen.closePath()
    return pen.glyph()


def start_font(glyphs: Mapping[str, tuple[int, Rectangle | None]], family: str = "Made",
               outlines: bool = True, **os2: int) -> Any:
    """`glyphs` gives advances and shapes by name. A name of one character is that character's glyph."""
    named: dict[str, tuple[int, Rectangle | None]] = {".notdef": (500, None)}
    named.update({glyph_name(key): glyph for key, glyph in glyphs.items()})
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(list(named))
    builder.setupCharacterMap({ord(key): glyph_name(key) for key in glyphs if len(key) == 1})
    builder.setupGlyf({name: rectangle(box) for name, (_, box) in named.items()})
    builder.setupHorizontalMetrics({name: (width, box[0] if box else 0)
                                    for name, (width, box) in named.items()})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2(**os2)
    builder.setupPost(underlinePosition=-100, underlineThickness=50)
    if not outlines:
        del builder.font["glyf"], builder.font["loca"]
        builder.font.recalcBBoxes = False
        builder.font["maxp"].tableVersion = 0x5000
    return builder


def glyph_name(key: str) -> str:
    return f"u{ord(key):04X}" if len(key) == 1 else key


def static_font(advance: int, family: str = "Made", weight: int = 400, italic: bool = False,
                letters: str = "a") -> TTFont:
    """It can be told from others by its advance."""
    glyphs = {letter: (advance, (0, 0, 100, 800)) for letter in letters}
    return start_font(glyphs, family, usWeightClass=weight, fsSelection=int(italic)).font


def variable_font(axes: Mapping[str, tuple[int, int, int]], growth: Mapping[str, int]) -> TTFont:
    """Its `a` is 100 wide in an advance of 500. Both grow by `growth` at the far end of each axis."""
    builder = start_font({"a": (500, (0, 0, 100, 800))})
    builder.setupFvar([(tag, *places, tag) for tag, places in axes.items()], [])
    variations = []
    for tag, more in growth.items():
        _, normal, most = axes[tag]
        moves = [(0, 0), (0, 0), (more, 0), (more, 0), (0, 0), (more, 0), (0, 0), (0, 0)]
        variations.append(TupleVariation({tag: (0, 1, 1) if most > normal else (-1, -1, 0)}, moves))
    builder.setupGvar({glyph_name("a"): variations})
    return builder.font


def png(color: tuple[int, int, int, int], checked: bool = False) -> bytes:
    """100 pixels square. If `checked`, every other pixel is transparent green."""
    picture = Image.new("RGBA", (100, 100), color)
    if checked:
        picture.putdata([color if (i + i // 100) % 2 else (0, 255, 0, 0) for i in range(100 * 100)])
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def number(value: int, size: int) -> bytes:
    return value.to_bytes(size, "big", signed=value < 0)


def add_table(font: TTFont, tag: str, data: bytes) -> None:
    font[tag] = DefaultTable(tag)
    font[tag].data = data


def offsets(start: int, records: Sequence[bytes]) -> bytes:
    return b"".join(number(start + sum(map(len, records[:i])), 4) for i in range(len(records) + 1))


def add_sbix(font: TTFont, pictures: Sequence[bytes], kind: bytes = b"png ") -> None:
    """One picture for each glyph from number 1 on, which fills its em."""
    records = [number(0, 2) + number(-20, 2) + kind + picture for picture in pictures]
    records = [b"", *records] + [b""] * (len(font.getGlyphOrder()) - len(records) - 1)
    strike = number(100, 2) + number(72, 2) + offsets(8 + 4 * len(records), records) + b"".join(records)
    add_table(font, "sbix", number(1, 2) + number(1, 2) + number(1, 4) + number(12, 4) + strike)


def add_cbdt(font: TTFont, pictures: Sequence[bytes]) -> None:
    """As add_sbix."""
    records = [bytes([100, 100, 0, 80, 100]) + number(len(picture), 4) + picture for picture in pictures]
    add_table(font, "CBDT", number(0x30000, 4) + b"".join(records))
    glyphs = number(1, 2) + number(len(records), 2)
    index = glyphs + number(8, 4) + number(1, 2) + number(17, 2) + number(4, 4) + offsets(0, records)
    lines = (bytes([80, 256 - 20, 100]) + bytes(9)) * 2
    strike = number(56, 4) + number(len(index), 4) + number(1, 4) + bytes(4) + lines + glyphs
    add_table(font, "CBLC", number(0x30000, 4) + number(1, 4) + strike + bytes([100, 100, 32, 1]) + index)


def add_svg(font: TTFont, glyph: int) -> None:
    font["SVG "] = newTable("SVG ")
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg"><path id="glyph{glyph}" d="M0 0h900v-700z"/></svg>'
    font["SVG "].docList = [SVGDocument(drawing, glyph, glyph)]


def save(font: TTFont, path: Path, flavor: str | None = None) -> None:
    font.flavor = flavor
    font.save(path)
