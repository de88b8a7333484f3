"""A project whose scene and overlay name one file of every kind. The files are those of tests/compat."""

import shutil
from pathlib import Path

INPUTS = Path(__file__).parents[1] / "compat" / "inputs"

SCENE = r"""
import "parts/theme.anim"
import "@std/charts"
scene { size: 96x64; fps: 10; duration: 3f }
let rows = [data("parts/results.json"), data("scenes/tables/commas.csv")]
code { content: read("scenes/tables/unicode.txt"); font_size: 6; y: 40 }
text { content: "a\u{1F600}"; font: ["fonts/variable.woff2", "fonts/cbdt.ttf"]; font_size: 9; x: 60; y: 40 }
text { content: "a"; font: "fonts/pair.ttc#1"; font_size: 9; x: 80; y: 40 }
sprite { image: "art/packer.json"; position: (80, 24) }
tilemap { file: "art/level.tmx"; y: 24 }
tilemap { file: "art/level.tmj"; layer: "hidden"; position: (10, 24) }
svg { file: "art/linked.svg"; position: (20, 24) }
svg { file: "art/parts.svg"; position: (40, 24); width: 16 }
image { file: "reels/photos/turned.jpg"; width: 16 }
"""
VIDEOS = """
for i, name in ["delays.gif", "photos/moving.webp", "odd420.y4m", "first.cast", "colours.ans"] {
  video { file: "reels/{name}"; x: 16 + 16 * i; size: 16x16 }
}
video { file: "reels/delays.gif"; from: 0.1s; position: (60, 24); width: 8 }
video { file: "art/parts.svgz"; position: (70, 24); width: 8 }
"""
OVERLAY = 'svg { file: "art/box_icon.svg"; position: (80, 50); width: 12 }\n'

# Also those that a sheet, a map or an SVG names.
NAMED_FILES = """
parts/theme.anim parts/results.json scenes/tables/commas.csv scenes/tables/unicode.txt fonts/variable.woff2
fonts/cbdt.ttf fonts/pair.ttc art/packer.json art/sheet.png art/level.tmx art/level.tmj art/level.tsx
art/level_tiles.png art/linked.svg art/photo.png art/parts.svg art/parts.svgz art/box_icon.svg
reels/photos/turned.jpg reels/photos/moving.webp reels/delays.gif reels/odd420.y4m reels/first.cast
reels/colours.ans
""".split()


def write_project(folder: Path, videos: bool = True) -> Path:
    shutil.copytree(INPUTS, folder, dirs_exist_ok=True)
    (folder / "main.anim").write_text(SCENE + VIDEOS * videos, encoding="utf-8")
    (folder / "overlay.anim").write_text(OVERLAY, encoding="utf-8")
    return folder
