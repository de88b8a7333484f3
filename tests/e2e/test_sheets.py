"""Image files and the JSON of Aseprite and TexturePacker, as a `sprite` shows them."""

import json
import shutil
import struct

import numpy as np
import pytest
from PIL import Image, ImageSequence

from outside_files import DATA, needs_data
from pictures import assert_same_frames, read_folder, read_image


REDS = [10, 60, 110, 160]


def visible(pixels):
    """Without the colour that hides under an alpha of 0."""
    return np.where(pixels[..., 3:] == 0, 0, pixels).astype(np.uint8)


def region(x, y, w, h):
    return {"x": x, "y": y, "w": w, "h": h}


def strip(path, reds=REDS):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.array([[(red, 0, 0, 255) for red in reds]], np.uint8)).save(path, "PNG")


def dot(x, **members):
    return {"frame": region(x, 0, 1, 1), **members}


@pytest.fixture
def render(animc, scene, tmp_path):
    """The frames of a scene with this body."""

    def run(body, size=(1, 1), count=1, fps=10, options=()):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        (tmp_path / "out").mkdir()
        name = scene(f"scene {{ size: {size[0]}x{size[1]}; fps: {fps}; duration: {count}f\n"
                     f"background: transparent }}\n{body}")
        animc("render", name, "-o", "out/%04d.png", "--strict", *options)
        return [visible(frame) for frame in read_folder(tmp_path / "out")]

    return run


@pytest.fixture
def shown(render):
    """Which pixel of the strip a sprite shows in each tenth of a second."""

    def run(count=1, more="", image="s.json", options=()):
        frames = render(f'sprite {{ image: "{image}"; {more} }}', count=count, options=options)
        return [REDS.index(frame[0, 0, 0]) for frame in frames]

    return run


@pytest.fixture
def sheet(tmp_path):
    """Writes the strip as `s.png`, and returns a writer of JSON."""
    strip(tmp_path / "s.png")

    def write(name="s.json", encoding="utf-8", **document):
        document.setdefault("frames", [dot(x) for x in range(4)])
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(document, indent=1), encoding=encoding)

    return write


@pytest.fixture
def complaint(animc, scene, tmp_path):
    def run(image="s.json", more="", status=1, folder="."):
        scene(f'scene {{ size: 1x1; duration: 1f }}\nsprite {{ image: "{image}"; {more} }}',
              f"{folder}/scene.anim")
        return animc("check", "scene.anim", cwd=tmp_path / folder, status=status).stderr

    return run


def test_frames_play_in_document_order_with_their_durations(sheet, shown, tmp_path):
    entries = [("10", 2, 100), ("", 0, 200), ("10", 3, 100), ("2", 1, 100)]
    members = ",".join(f'"{key}": {json.dumps(dot(x, duration=time))}' for key, x, time in entries)
    (tmp_path / "s.json").write_text(f'{{"frames": {{{members}}}}}')
    assert shown(6) == [2, 0, 0, 3, 1, 2]


@pytest.mark.parametrize("tag, expected", [
    ({"direction": "forward"}, "123123123"),
    ({"direction": "reverse"}, "321321321"),
    ({"direction": "pingpong"}, "123212321"),
    ({"direction": "pingpong_reverse"}, "321232123"),
    ({"direction": "forward", "repeat": "2"}, "123123333"),
    ({"direction": "reverse", "repeat": "1"}, "321111111"),
    ({"direction": "pingpong", "repeat": "3"}, "123212333"),
    ({"direction": "pingpong", "repeat": "2"}, "123211111"),
])
def test_tags(sheet, shown, tag, expected):
    sheet(meta={"frameTags": [{"name": "idle", "from": 0, "to": 0},
                              {"name": "go on", "from": 1, "to": 3, **tag}]})
    assert shown(9, 'state: "go on"') == [int(digit) for digit in expected]


def test_a_repeated_tag_warns_and_the_first_counts(sheet, complaint, animc, tmp_path):
    sheet(meta={"frameTags": [{"name": "a", "from": 2, "to": 2}, {"name": "a", "from": 1, "to": 1}]})
    assert 'tag 1 ("a"): an earlier one has the same name' in complaint(status=0)
    animc("render", "scene.anim", "-o", "out.png")
    assert read_image(tmp_path / "out.png")[0, 0, 0] == REDS[2]


def test_animations_reach_into_related_packs(sheet, shown, tmp_path):
    strip(tmp_path / "more.png", REDS[::-1])
    sheet("more.json", frames={"far": dot(0)}, meta={"related_multi_packs": ["s.json"]})
    sheet(frames={"b": dot(1), "a": dot(0)}, animations={"go": ["a", "far", "b"]},
          meta={"related_multi_packs": ["more.json", "never needed.json"]})
    assert shown(4) == [0, 3, 1, 0]


def test_phaser_textures(sheet, shown, tmp_path):
    strip(tmp_path / "more.png", REDS[::-1])
    sheet(frames=None, textures=[{"image": "s.png", "frames": [dot(1, filename="a")]},
                                 {"image": "more.png", "frames": [dot(0, filename="b")]}])
    assert shown(2) == [1, 3]


@pytest.mark.parametrize("rotated", [False, True])
@pytest.mark.parametrize("flip", [False, True])
def test_trimmed_and_rotated_frames(sheet, render, tmp_path, rotated, flip):
    whole = np.zeros((6, 7, 4), np.uint8)
    whole[1:3, 3:6] = [[(40 * x, 90 * y, 5, 255) for x in range(3)] for y in range(2)]
    stored = np.rot90(whole[1:3, 3:6], -1 if rotated else 0)
    Image.fromarray(np.pad(stored, ((2, 1), (1, 1), (0, 0)), constant_values=255)).save(tmp_path / "s.png")
    sheet(frames=[{"frame": region(1, 2, 3, 2), "rotated": rotated, "trimmed": True,
                   "spriteSourceSize": region(3, 1, 3, 2), "sourceSize": {"w": 7, "h": 6}}])
    frames = render(f'sprite {{ image: "s.json"; flip_x: {str(flip).lower()} }}', (7, 6))
    assert_same_frames(frames, [whole[:, ::-1] if flip else whole])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_is_told_by_content_in_any_encoding(sheet, shown, encoding):
    sheet("s.txt", encoding)
    assert shown(2, image="s.txt") == [0, 1]


@pytest.mark.parametrize("written, actual", [
    ("art.png", "art.png"), ("../pictures/art.png", "../pictures/art.png"),
    ("..\\pictures\\art.png", "../pictures/art.png"), ("C:\\Users\\me\\art.png", "art.png"),
    ("{tmp}/gone/art.png", "art.png"), ("{tmp}/pictures/art.png", "../pictures/art.png"),
    ("export/art.png", "art.png"), ("old name.png", "hero.png"), ("", "hero.png"), (None, "hero.png"),
])
def test_the_image_is_found(sheet, shown, tmp_path, written, actual):
    sheet("sheets/hero.json", meta={"image": written and written.format(tmp=tmp_path)})
    strip(tmp_path / "sheets/hero.png")
    strip(tmp_path / "sheets" / actual, REDS[::-1])
    assert shown(image="sheets/hero.json") == [3]


def test_an_image_outside_the_roots_is_neither_read_nor_revealed(sheet, complaint, animc, tmp_path):
    sheet("inner/hero.json", meta={"image": "../s.png"})
    present = complaint("hero.json", folder="inner")
    assert "there is no `s.png` or `hero.png` beside it" in present and "--root" in present
    animc("check", "scene.anim", "--root", "..", cwd=tmp_path / "inner")
    (tmp_path / "s.png").unlink()
    assert complaint("hero.json", folder="inner") == present


def test_the_image_inside_json_counts_as_an_input(sheet, animc, scene, tmp_path):
    sheet()
    before = (tmp_path / "s.png").read_bytes()
    name = scene('scene { duration: 1f }\nsprite { image: "s.json" }')
    animc("render", name, "-o", "other.png")
    assert animc("render", name, "-o", "s.png", status=None).returncode != 0
    assert (tmp_path / "s.png").read_bytes() == before


@pytest.mark.parametrize("document, expected", [
    ({"meta": {"frameTags": [{"name": "run", "from": 2, "to": 4}]}},
     'tag 0 ("run"): it runs from frame 2 to 4, past the last frame; the sheet has frames 0 to 3'),
    ({"frames": {"far": dot(4)}}, 'frame 0 ("far"): its 1x1 pixels at (4, 0) reach outside the 4x1 image'),
    ({"frames": [dot(0, duration=0)]}, '"duration" must be from 1'),
    ({"frames": "none"}, '"frames" must be an object or an array, not a string'),
    ({"meta": {"image": "s.json"}}, "`s.json` is not a GIF, APNG, PNG"),
    ({"animations": {"go": ["x"]}, "meta": {"related_multi_packs": ["gone.json"]}},
     "cannot find a related pack of `s.json`: there is no `gone.json`"),
    ({"animations": {"go": ["x"]}, "meta": {"related_multi_packs": ["s.json"]}}, 'no frame named "x"'),
])
def test_mistakes_name_the_file_and_the_place_in_the_scene(sheet, complaint, document, expected):
    sheet(**document)
    message = complaint()
    assert expected in message and "s.json" in message and "scene.anim:2:" in message


@pytest.mark.parametrize("content, expected", [
    (b"", "is empty"), (b"\xff\xd8\xff\xe0", "JPEG"), (b"\0\1\0\0\xe0\xa5", "Export Sprite Sheet"),
    (b"hello", "nor a sprite sheet"), (b'{"frames": [', "bad:1:"), (b"P6 2 2 255 abc", "bad"),
])
def test_other_files(complaint, tmp_path, content, expected):
    (tmp_path / "bad").write_bytes(content)
    message = complaint("bad")
    assert expected in message and "scene.anim:2:" in message


@pytest.mark.parametrize("cell, expected, near", [
    ("64x16", "is larger than the 48x32 sheet", "is 48x16"),
    ("15x16", "doesn't fit evenly into the 48x32 sheet", "are 12x16 and 16x16"),
    ("(16.5, 16)", "is not whole pixels", "are 16x16 and 24x16"),
    ("(0.5, 1)", "is less than a pixel", "is 1x1"),
])
def test_a_cell_that_does_not_fit(complaint, tmp_path, cell, expected, near):
    Image.new("RGB", (48, 32)).save(tmp_path / "s.png")
    message = complaint("s.png", f"cell: {cell}")
    assert expected in message and near in message


def test_only_a_still_image_is_cut(sheet, complaint, shown):
    sheet()
    assert "frames of its own" in complaint(more="cell: 1x1")
    assert shown(5, "cell: 1x1", "s.png") == [0, 1, 2, 3, 0]


@pytest.mark.parametrize("name", ["a.gif", "a.png"])
def test_an_animation_keeps_its_delays(shown, tmp_path, name):
    first, *rest = [Image.new("RGB", (1, 1), (red, 0, 0)) for red in REDS[:3]]
    first.save(tmp_path / name, save_all=True, append_images=rest, duration=[100, 300, 200], loop=0)
    assert shown(7, image=name) == [0, 1, 1, 1, 2, 2, 0]


def test_a_netpbm_stream(shown, tmp_path):
    (tmp_path / "a.ppm").write_bytes(b"".join(b"P6 1 1 255\n" + bytes([red, 0, 0]) for red in REDS))
    assert shown(5, image="a.ppm") == [0, 1, 2, 3, 0]


def test_decoded_pixels_are_bounded(complaint, tmp_path):
    screen = b"GIF89a" + struct.pack("<HHBBB", 4096, 4096, 0x80, 0, 0) + bytes(6)
    picture = b"\x21\xf9\x04\0\x0a\0\0\0," + struct.pack("<HHHHB", 0, 0, 1, 1, 0) + b"\x02\x02\x44\x01\0"
    (tmp_path / "big.gif").write_bytes(screen + picture * 9 + b";")
    assert "more than 8 frames of 4096x4096" in complaint("big.gif")


def test_a_file_is_decoded_once(sheet, animc, scene, tmp_path):
    """A hundred copies of this image would pass the limit on memory."""
    Image.new("1", (2048, 2048)).save(tmp_path / "s.png")
    for number in range(100):
        sheet(f"{number}.json", meta={"image": "./" * number + "s.png"})
    animc("check", scene('scene { duration: 1f }\nfor i in range(100) { sprite { image: "{i}.json" } }'))


def rebuilt_frames(path):
    """Each frame of a JSON file, cut out by numpy."""
    document = json.loads(path.read_text())
    image = visible(read_image(path.parent / document["meta"]["image"]))
    entries = document["frames"]
    for entry in entries.values() if isinstance(entries, dict) else entries:
        x, y, w, h = (entry["frame"][key] for key in "xywh")
        piece = np.rot90(image[y:y + w, x:x + h]) if entry["rotated"] else image[y:y + h, x:x + w]
        whole = np.zeros((entry["sourceSize"]["h"], entry["sourceSize"]["w"], 4), np.uint8)
        left, top = (entry["spriteSourceSize"][key] for key in "xy")
        whole[top:top + h, left:left + w] = piece
        yield whole


def assert_side_by_side(render, sprites):
    """Each is a sprite's properties and the picture that it must show."""
    body, left = "", 0
    for properties, picture in sprites:
        body += f"sprite {{ x: {left}; {properties} }}\n"
        left += picture.shape[1]
    height = max(picture.shape[0] for _, picture in sprites)
    [frame] = render(body, (left, height), options=("--root", DATA))
    for properties, picture in sprites:
        assert np.array_equal(frame[:picture.shape[0], :picture.shape[1]], visible(picture)), properties
        frame = frame[:, picture.shape[1]:]


@needs_data
def test_every_frame_of_the_real_exports(render):
    paths = [*DATA.glob("aseprite-*/**/*.json"), *DATA.glob("texturepacker-*/*.json")]
    assert len(paths) == 45
    assert_side_by_side(render, [
        (f'image: "{path}"; state only {{ frames: [{index}] }}; state: "only"', picture)
        for path in paths for index, picture in enumerate(rebuilt_frames(path))])


@needs_data
def test_rotated_stars_equal_their_plain_copies(render):
    folder = DATA / "texturepacker-pixijs"
    frames = render(f'sprite {{ image: "{folder}/building1@2x.json" }}', (64, 64), 4,
                    options=("--root", DATA))
    assert_same_frames(frames, np.hsplit(visible(read_image(folder / "multi-pack-0.png")), 4))


@needs_data
@pytest.mark.parametrize("form", ["array", "hash"])
def test_real_tags_and_durations(render, form):
    path = DATA / "aseprite-test-data" / form / "complex.aseprite.json"
    pictures = list(rebuilt_frames(path))
    tags = json.loads(path.read_text())["meta"]["frameTags"]
    assert len(tags) == 6
    for tag in tags:
        run = list(range(tag["from"], tag["to"] + 1))
        order = {"forward": run, "reverse": run[::-1], "pingpong": run + run[-2:0:-1]}[tag["direction"]]
        expected = [pictures[index] for index in order * 2 for _ in range(index + 1)]
        assert_same_frames(render(f'sprite {{ image: "{path}"; state: "{tag["name"]}" }}', (8, 8),
                                  len(expected), options=("--root", DATA)), expected)


@needs_data
def test_pngsuite(render):
    sprites = []
    for path in sorted(DATA.glob("pngsuite/png/*.png")):
        width, height, depth = struct.unpack(">IIB", path.read_bytes()[16:25])
        samples = np.array(json.loads((DATA / "pngsuite/json" / f"{path.stem}.json").read_text()))
        samples = (samples * 255 + 32767) // 65535 if depth == 16 else samples
        sprites.append((f'image: "{path}"', samples.reshape(height, width, 4)))
    assert len(sprites) == 161
    assert_side_by_side(render, sprites)


def read_nie(path):
    data = path.read_bytes()
    width, height = struct.unpack("<II", data[8:16])
    return visible(np.frombuffer(data[16:], np.uint8).reshape(height, width, 4)[..., [2, 1, 0, 3]])


@needs_data
@pytest.mark.parametrize("kind", ["gif", "apng"])
def test_wuffs_animations(render, kind):
    folder = DATA / "wuffs-images"
    expected = [read_nie(folder / f"animated-red-blue.{n:06}.nie") for n in range(4) for _ in range(n + 1)]
    assert_same_frames(render(f'sprite {{ image: "{folder}/animated-red-blue.{kind}" }}', (64, 48), 10,
                              options=("--root", DATA)), expected)
    with Image.open(folder / "muybridge.gif") as image:
        expected = [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(image)]
        assert_same_frames(render(f'sprite {{ image: "{folder}/muybridge.{kind}" }}', image.size,
                                  len(expected), options=("--root", DATA)), expected)


@needs_data
def test_wuffs_stills(render):
    folder = DATA / "wuffs-images"
    answers = dict.fromkeys(["ppm", "regular.png", "interlaced.png"], read_nie(folder / "hippopotamus.nie"))
    answers.update({name: read_image(folder / f"hippopotamus.{name}")
                    for name in ["pgm", "regular.gif", "interlaced.gif"]})
    assert_side_by_side(render, [(f'image: "{folder}/hippopotamus.{name}"', picture)
                                 for name, picture in answers.items()])
