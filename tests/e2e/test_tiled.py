"""Maps from the Tiled editor: against arrays built here, and against Tiled's own tmxrasterizer."""

import base64
import gzip
import json
import os
import shutil
import subprocess
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from pictures import assert_same_frames, read_folder, read_image

EXAMPLES = Path("/usr/share/doc/tiled/examples")
FLIP_X, FLIP_Y, TRANSPOSE = 1 << 31, 1 << 30, 1 << 29
CELLS = [1, 2, 0, 6, 5, 4]
SET = '<tileset firstgid="1" name="set" tilewidth="4" tileheight="4">{}<image source="tiles.png"/></tileset>'
JSON_SET = {"firstgid": 1, "name": "set", "tilewidth": 4, "tileheight": 4, "image": "tiles.png"}


def packed(cells, compress=lambda data: data):
    return base64.b64encode(compress(np.array(cells, "<u4").tobytes())).decode()


def csv(cells):
    return f'<data encoding="csv">{",".join(map(str, cells))}</data>'


def layer(data=csv(CELLS), extra='name="ground"', size=(3, 2)):
    return f'<layer {extra} width="{size[0]}" height="{size[1]}">{data}</layer>'


def tmx(layers=layer(), sets=SET.format(""), extra='orientation="orthogonal"', size=(3, 2)):
    return (f'<?xml version="1.0" encoding="UTF-8"?>\n<map {extra} width="{size[0]}" height="{size[1]}" '
            f'tilewidth="4" tileheight="4">\n{sets}\n{layers}\n</map>\n')


def tmj(sets=(JSON_SET,), **fields):
    ground = {"type": "tilelayer", "name": "ground", "width": 3, "height": 2, "data": CELLS, **fields}
    return json.dumps({"type": "map", "orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 4,
                       "tileheight": 4, "tilesets": sets, "layers": [ground]}, indent=1)


@pytest.fixture
def tiles(tmp_path):
    """Writes a sheet of 3x2 tiles, and returns them by global id."""
    sheet = np.random.default_rng(1).integers(0, 256, (8, 12, 4), dtype=np.uint8)
    sheet[..., 3] = 255
    Image.fromarray(sheet).save(tmp_path / "tiles.png")
    return [np.zeros((4, 4, 4), np.uint8)] + [t for band in np.vsplit(sheet, 2) for t in np.hsplit(band, 3)]


def assemble(tiles, cells=CELLS, columns=3):
    rows = np.reshape(cells, (-1, columns))
    return np.vstack([np.hstack([tiles[cell] for cell in row]) for row in rows])


@pytest.fixture
def render(animc, scene, tmp_path, tmp_path_factory):
    def run(text, node="", settings="size: 12x8"):
        (tmp_path / "level.map").write_text(text)
        folder = tmp_path_factory.mktemp("frames")
        source = f'scene {{ background: transparent; {settings} }}\ntilemap {{ file: "level.map"; {node} }}'
        animc(scene(source), "--strict", "-o", folder / "%03d.png")
        return read_folder(folder)

    return run


@pytest.fixture
def check(animc, scene, tmp_path, tiles):
    def run(text, node="", status=1):
        (tmp_path / "level.map").write_text(text)
        return animc("check", scene(f'tilemap {{ file: "level.map"; {node} }}'), status=status).stderr

    return run


FORMS = {
    "csv": tmx(),
    "elements": tmx(layer("<data>" + "".join(f'<tile gid="{c}"/>' if c else "<tile/>" for c in CELLS)
                          + "</data>")),
    "base64": tmx(layer(f'<data encoding="base64">\n  {packed(CELLS)}\n</data>')),
    "zlib": tmx(layer(f'<data encoding="base64" compression="zlib">{packed(CELLS, zlib.compress)}</data>')),
    "gzip": tmx(layer(f'<data encoding="base64" compression="gzip">{packed(CELLS, gzip.compress)}</data>')),
    "windows": "\ufeff" + tmx().replace("\n", "\r\n"),
    "json": tmj(),
    "json base64": tmj(encoding="base64", compression="", data=packed(CELLS)),
    "json zlib": tmj(encoding="base64", compression="zlib", data=packed(CELLS, zlib.compress)),
    "tsx": tmx(sets='<tileset firstgid="1" source="sets/set.tsx"/>'),
    "tsj": tmx(sets='<tileset firstgid="1" source="sets/set.tsj"/>'),
    "json with tsx": tmj([{"firstgid": 1, "source": "sets/set.tsx"}]),
    "unused set": tmx(sets=SET.format("") + '<tileset firstgid="7" source="lost.tsx"/>'),
}


@pytest.fixture
def separate_sets(tmp_path):
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/set.tsx").write_text(SET.format("").replace("tiles.png", "../tiles.png"))
    (tmp_path / "sets/set.tsj").write_text(json.dumps({**JSON_SET, "image": "../tiles.png"}))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_picture(render, tiles, separate_sets, form):
    assert_same_frames(render(FORMS[form]), [assemble(tiles)])


def test_flips(render, tiles):
    cells = [2 | x | y | d for d in (0, TRANSPOSE) for y in (0, FLIP_Y) for x in (0, FLIP_X)]
    turned = [tile[::y, ::x] for tile in (tiles[2], tiles[2].transpose(1, 0, 2)) for y in (1, -1)
              for x in (1, -1)]
    frames = render(tmx(layer(csv(cells), size=(8, 1)), size=(8, 1)), settings="size: 32x4")
    assert_same_frames(frames, [np.hstack(turned)])


def test_an_animated_tile_loops_and_sets_the_duration(render, tiles):
    frames = "".join(f'<frame tileid="{tile}" duration="{ms}"/>' for tile, ms in [(2, 100), (3, 200)])
    text = tmx(sets=SET.format(f'<tile id="0"><animation>{frames}</animation></tile>'))
    expected = [assemble(tiles, [first] + CELLS[1:]) for first in (3, 4, 4)]
    assert_same_frames(render(text, settings="size: 12x8; fps: 10"), expected)
    assert_same_frames(render(text, settings="size: 12x8; fps: 10; duration: 0.6s"), expected * 2)


def test_layers_are_chosen_by_name(render, tiles):
    hidden = layer(csv([3] * 6), 'name="walls" visible="0"')
    inner = layer(csv([0, 0, 4, 0, 0, 0]), 'name="inner"')
    text = tmx(layer() + f'<group name="front">{inner}{hidden}</group><group visible="0">{inner}</group>')
    frames = render(text, 'layer: ["", "walls", "front"][frame]', "size: 12x8; duration: 3f")
    expected = [[1, 2, 4, 6, 5, 4], [3] * 6, [0, 0, 4, 0, 0, 0]]
    assert_same_frames(frames, [assemble(tiles, cells) for cells in expected])


def test_an_endless_map_keeps_its_coordinates(render, tiles):
    chunks = ('<data encoding="csv"><chunk x="-1" y="-1" width="1" height="2">1,6</chunk>'
              '<chunk x="1" y="0" width="1" height="1">4</chunk></data>')
    text = tmx(layer(chunks), extra='infinite="1"')
    expected = [assemble(tiles, [1, 0, 0, 6, 0, 4])]
    assert_same_frames(render(text, "position: (4, 4)"), expected)
    assert_same_frames(render(text, "anchor: top_left; assert self.size == 12x8"), expected)


@pytest.mark.parametrize("physics", ["stepped", "precise"])
@pytest.mark.parametrize("node, offset, floors", [
    ("solid: true", 0, [0, 0, 4]), ("solid: [1, 5]", 0, [4, 0, 20]), ("solid: true", 3, [3, 3, 7]),
    ("solid: true; flip_x: true", 0, [4, 0, 0]), ("solid: true; flip_y: true", 3, [-3, -3, -3])])
def test_bodies_land_on_solid_tiles(animc, scene, tmp_path, tiles, physics, node, offset, floors):
    (tmp_path / "level.tmx").write_text(tmx(layer(extra=f'offsety="{offset}"')))
    animc("check", "--strict", scene(f"""
        scene {{ size: 12x20; duration: 3s; physics: {physics} }}
        tilemap {{ file: "level.tmx"; {node} }}
        for i, floor_y in {floors} {{
          rect box {{
            position: (4 * i + 2, -6); size: 2x2; anchor: bottom
            gravity: (0, 30); restitution: 0; collide: true; edges: clamp; bounds: [(0, -20), (12, 20)]
          }}
          assert abs(box.y - floor_y) < 0.1 at 2.5s
        }}"""))


def with_data(data, **attributes):
    return tmx(layer("<data " + " ".join(f'{k}="{v}"' for k, v in attributes.items()) + f">{data}</data>"))


FAULTS = [
    (tmx(extra='orientation="isometric"'), "level.map:2:1: error: this map is isometric"),
    (with_data("AAAA", encoding="base64", compression="zstd"), "the compression `zstd` is not supported"),
    (with_data("AAAA", encoding="base64", compression="zlib"), "this zlib data is damaged"),
    (with_data(packed([0] * 99999, zlib.compress), encoding="base64", compression="zlib"), "more than the 6"),
    (with_data("A?", encoding="base64"), "this data is not base64"),
    (with_data("AAAA", encoding="base64"), "in the middle of a cell"),
    (with_data("", encoding="hex"), "the encoding `hex` is not supported"),
    (with_data("1,2,x", encoding="csv"), "item 3 of this data is not a tile's id"),
    (with_data("1,2,3\n4,5,6", encoding="csv"), "a comma is missing after item 3 of this data"),
    (with_data("1,4294967296", encoding="csv"), "item 2 of this data is not a tile's id"),
    (with_data("1,2", encoding="csv"), "has 2 cells, but its size gives 6"),
    (with_data("1,2,3,4,7,6", encoding="csv"), "the cell at (1, 1) of this layer has the id 7"),
    (tmx(layer("")), "has no `<data>`"),
    (tmx(layer(size=(10000, 10000))), "limit of 10 million cells"),
    (tmx(layer(extra='opacity="0,5"')), '"opacity" must be a number'),
    (tmx("<group/>" * 1001), "limit of 1,000 layers"),
    (tmx(sets=SET.format("").replace("tiles.png", "lost.png")), "level.map:3:"),
    (tmx(sets=SET.format("").replace('source="tiles.png"', 'format="png"')), "an image inside the file"),
    (tmx(sets=SET.format("").replace('"4"', '"40"')), "no tile of 40x40 fits"),
    (tmx(sets=SET.format("").replace('tilewidth="4"', "")), '"tilewidth" is missing'),
    (tmx(sets='<tileset firstgid="1" source="level.map"/>'), "this is not a Tiled tile set"),
    (tmx(sets=SET.format('<tile id="0"><animation><frame tileid="9" duration="1"/></animation></tile>')),
     "shows tile 9"),
    (tmx()[:-8], "`<map>` is not closed"),
    ('<!DOCTYPE map [<!ENTITY e SYSTEM "tiles.png">]><map>&e;</map>', "outside the file"),
    (SET.format(""), "it is a tile set"),
    (tmj(data=[1, 2, -1]), "item 3 of this data"),
    (tmj(width="3"), '"width" must be a number, not a string'),
    (tmj([{**JSON_SET, "tiles": {}}]), "before 1.2"),
    ('{"frames": []}', "this is not a Tiled map"),
    ("1,2,3", "neither XML nor a JSON object"),
    ("", "it is empty"),
]


@pytest.mark.parametrize("text, message", FAULTS, ids=[message for _, message in FAULTS])
def test_a_fault_is_named(check, text, message):
    errors = check(text)
    assert message in errors and errors.count("error:") == 1 and "in the map named here" in errors


@pytest.mark.parametrize("node, message", [
    ('layer: "sky"', 'no layer "sky"; its tile layers and groups are "ground", "shifted"'),
    ('layer: "coins"', '"coins" is an object layer'),
    ('solid: "#"', "a Tiled map has no characters"),
    ("solid: [0.5]", "`solid[0]` must be a tile's number"),
    ("solid: true", '"ground" and "shifted" have different offsets'),
    ("cell: 4x4", "`cell` does nothing here"),
])
def test_a_mistake_in_the_node_is_named(check, node, message):
    text = tmx(layer() + layer(extra='name="shifted" offsetx="1"') + '<objectgroup name="coins"/>')
    assert message in check(text, node)


@pytest.mark.parametrize("text, message", [
    (tmx(layer(extra='tintcolor="#ff0000"')), "warning: a tint colour is not supported"),
    (tmx(layer(extra='mode="multiply"')), "warning: a layer's blend mode is not supported"),
    (tmx(sets=SET.format("").replace("name=", 'tilerendersize="grid" name=')), "warning: fitting tiles"),
    (tmx(layer(extra='parallaxy="0.5"')), "note: a parallax factor is not supported"),
    (tmx(layer() + '<imagelayer name="sky"/>'), 'the image layer "sky" is not drawn'),
    (tmx(layer() + '<objectgroup name="coins"/>'), 'the object layer "coins" is not drawn'),
], ids=range(6))
def test_what_is_left_out_is_named(check, text, message):
    assert message in check(text, status=0)


def test_the_depfile_lists_the_sets_and_images(animc, scene, tmp_path, tiles, separate_sets):
    (tmp_path / "level.tmx").write_text(FORMS["tsx"])
    animc(scene('tilemap { file: "level.tmx" }'), "-o", "out.png", "--depfile", "out.d")
    names = {os.path.normpath(name) for name in (tmp_path / "out.d").read_text().split()}
    assert {"level.tmx", "sets/set.tsx", "tiles.png"} <= names


@pytest.mark.parametrize("sets", ['<tileset firstgid="1" source="../sets/set.tsx"/>',
                                  SET.format("").replace("tiles.png", "../tiles.png")], ids=["set", "image"])
def test_a_map_reads_only_below_a_root(animc, scene, tmp_path, tiles, separate_sets, sets):
    scene('tilemap { file: "level.tmx" }', "inner/scene.anim")
    (tmp_path / "inner/level.tmx").write_text(tmx(sets=sets))
    assert "--root" in animc("check", "scene.anim", cwd=tmp_path / "inner", status=1).stderr
    animc("check", "scene.anim", "--root", "..", cwd=tmp_path / "inner")


# Tiled as the judge.

needs_tiled = pytest.mark.skipif(not shutil.which("tmxrasterizer"), reason="needs Tiled")


def run_tiled(*args):
    subprocess.run(args, check=True, capture_output=True, env={**os.environ, "QT_QPA_PLATFORM": "offscreen"})


def difference_from_tiled(animc, scene, path, position=(0, 0), milliseconds=0):
    """The greatest, in premultiplied levels."""
    theirs, ours = path.with_name("theirs.png"), path.with_name("ours.png")
    root = ElementTree.parse(path).getroot()
    hidden = [f"--hide-layer={group.get('name')}" for group in root.iter("objectgroup")]
    run_tiled("tmxrasterizer", f"--advance-animations={milliseconds}", *hidden, path, theirs)
    expected = read_image(theirs).astype(float)
    height, width = expected.shape[:2]
    run_tiled("tiled", "--export-map", "json", path, path.with_suffix(".tmj"))
    worst = 0.0
    for name in (path, path.with_suffix(".tmj")):
        source = (f"scene {{ size: {width}x{height}; background: transparent; duration: 1f }}\n"
                  f'tilemap {{ file: "{name}"; position: {position}; start: -{milliseconds}ms }}')
        animc(scene(source), "-o", ours)
        actual = read_image(ours).astype(float)
        worst = max(worst, np.abs(actual[..., 3] - expected[..., 3]).max(),
                    np.abs(actual * actual[..., 3:] - expected * expected[..., 3:])[..., :3].max() / 255)
    return worst


def example_maps():
    opened = {path: gzip.open(path) if path.suffix == ".gz" else path.open("rb")
              for path in sorted(EXAMPLES.rglob("*.tmx*"))}
    for path, file in opened.items():
        with file:
            root = ElementTree.parse(file).getroot()
        if root.get("orientation") == "orthogonal" and root.find("layer") is not None:
            yield str(path.relative_to(EXAMPLES)).removesuffix(".gz")


@pytest.mark.tools
@needs_tiled
@pytest.mark.parametrize("name", example_maps())
def test_tileds_examples_match_its_rasterizer(animc, scene, tmp_path, name):
    shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=shutil.ignore_patterns("sticker-knight"))
    for path in (tmp_path / "examples").rglob("*.gz"):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
    for milliseconds in (0, 610) if "island" in name else (0,):
        assert difference_from_tiled(animc, scene, tmp_path / "examples" / name, (0, 0), milliseconds) == 0


@pytest.mark.tools
@needs_tiled
@pytest.mark.parametrize("order", ["right-down", "right-up", "left-down", "left-up"])
def test_odd_tiles_match_tileds_rasterizer(animc, scene, tmp_path, tiles, order):
    """Tiles that overlap, with every flip, gaps, offsets, and images of their own."""
    random = np.random.default_rng(2)
    Image.fromarray(random.integers(0, 256, (25, 20, 3), dtype=np.uint8)).save(tmp_path / "gaps.png")
    sets = ('<tileset firstgid="1" name="a" tilewidth="6" tileheight="10" margin="1" spacing="2">'
            '<tileoffset x="-1" y="2"/><image source="gaps.png"/></tileset>'
            '<tileset firstgid="5" name="b" tilewidth="12" tileheight="8" columns="0">'
            '<tile id="0"><image source="tiles.png"/></tile></tileset>')
    cells = random.integers(0, 6, (2, 80)) * (random.random((2, 80)) < 0.4)
    cells |= random.integers(0, 8, (2, 80)) << 29
    cells[cells & 7 == 0] = 0
    layers = (layer(csv(cells[0]), size=(10, 8)) + '<group name="g" offsetx="3" offsety="1">'
              + layer(csv(cells[1]), 'name="top" offsetx="-5" offsety="2"', (10, 8)) + "</group>")
    path = tmp_path / "odd.tmx"
    path.write_text(tmx(layers, sets, f'orientation="orthogonal" renderorder="{order}"', (10, 8)))
    assert difference_from_tiled(animc, scene, path, position=(2, 0)) == 0
