"""The `image` and `video` nodes, with files that the tests make."""

import json
import os

import numpy as np
import pytest
from PIL import Image

from pictures import assert_same_frames, read_folder, read_image

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def noise(width, height, channels=3):
    return np.random.default_rng(1).integers(0, 256, (height, width, channels), dtype=np.uint8)


def save_gif(path, colours, delays=100):
    frames = [Image.new("RGB", (4, 4), colour) for colour in colours]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=delays)


def save_folder(folder, frames):
    folder.mkdir(parents=True)
    for number, frame in enumerate(frames):
        Image.fromarray(frame).save(folder / f"f{number}.png")


def flat(colour):
    return np.full((4, 4, 3), colour, dtype=np.uint8)


def colour_at(frame, x=0, y=0):
    return tuple(frame[y, x, :3])


@pytest.fixture
def still(animc, scene, tmp_path):
    def draw(source):
        animc(scene(source), "--frames", "0", "-o", "still.png")
        return read_image(tmp_path / "still.png").astype(int)
    return draw


@pytest.fixture
def frames(animc, scene, tmp_path):
    def draw(source, *options):
        folder = tmp_path / f"out{len(list(tmp_path.glob('out*')))}"
        animc(scene(source), "-o", f"{folder}/", *options)
        return read_folder(folder)
    return draw


# Images

def test_an_image_at_its_own_size_keeps_its_pixels(still, tmp_path):
    pixels = noise(9, 7, 4) | np.array([0, 0, 0, 1], dtype=np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    drawn = still('scene { size: 9x7; background: transparent }\nimage { file: "a.png" }')
    assert (drawn == pixels).all()


@pytest.mark.parametrize("name", ["a.webp", "a.jpg", "a.gif", "a.ppm"])
@pytest.mark.parametrize("node", ['image {{ file: "{}" }}', 'sprite {{ image: "{}" }}',
                                  'tilemap {{ image: "{}"; cell: 4x4; map: [[0]] }}'])
def test_every_still_format_is_taken(still, tmp_path, name, node):
    Image.new("RGB", (4, 4), (200, 100, 50)).save(tmp_path / name, lossless=True, quality=100)
    assert abs(still("scene { size: 4x4 }\n" + node.format(name))[..., :3] - (200, 100, 50)).max() <= 2


@pytest.mark.parametrize("properties, rows", [
    ("size: 8x4", ["..rrbb..", "..rrbb..", "..rrbb..", "..rrbb.."]),
    ("size: 8x4; fit: stretch", ["rrrrbbbb"] * 4),
    ("size: 2x4; fit: cover; x: 1", [".rb....."] * 4),
    ("width: 2", ["rb......"] * 2 + ["........"] * 2),
    ("crop: [(2, 0), 2x1]; width: 4", ["bbbb...."] * 2 + ["........"] * 2),
    ("anchor: bottom_right; position: (8, 4); height: 2", ["........"] * 2 + ["......rb"] * 2),
    ("scale: (-1, 1); x: 4", ["bbrr...."] * 4),
    ("rotation: 90deg; x: 4", ["rrrr...."] * 2 + ["bbbb...."] * 2),
    ("crop: [(2 + t, 0), 4x4]", ["bb......"] * 4),
    ("width: 0", ["........"] * 4),
])
def test_size_fit_and_crop_place_the_picture(still, tmp_path, properties, rows):
    Image.fromarray(np.array([[RED, RED, BLUE, BLUE]] * 4, dtype=np.uint8)).save(tmp_path / "a.png")
    drawn = still('scene { size: 8x4; duration: 1s }\n'
                  f'image {{ file: "a.png"; smooth: false; {properties} }}')
    letters = {RED: "r", BLUE: "b", WHITE: "."}
    assert ["".join(letters[tuple(pixel[:3])] for pixel in row) for row in drawn] == rows


@pytest.mark.parametrize("properties", ["corner_radius: 6", "position: (2.3, 1.6)", "x: 9; rotation: 30deg"])
def test_an_image_has_the_edges_of_a_rectangle(still, tmp_path, properties):
    Image.new("RGB", (50, 40), RED).save(tmp_path / "a.png")
    shared = f"size: 20x16; opacity: 0.8; {properties}"
    assert (still(f'scene {{ size: 30x30 }}\nimage {{ file: "a.png"; {shared} }}') ==
            still(f"scene {{ size: 30x30 }}\nrect {{ fill: red; {shared} }}")).all()


@pytest.mark.parametrize("size", ["37x29", "100x100", "300x7"])
@pytest.mark.parametrize("turn", ["0deg", "1deg"])
def test_fine_detail_drawn_small_is_even(still, tmp_path, size, turn):
    checks = (np.indices((600, 800)).sum(axis=0) % 2 * 255).astype(np.uint8)
    Image.fromarray(checks).save(tmp_path / "a.png")
    drawn = still(f'scene {{ size: 30x5 }}\nimage {{ file: "a.png"; size: {size}; fit: stretch; '
                  f'position: (-1, -1.5); rotation: {turn} }}')
    assert abs(drawn[..., :3] - 127.5).max() <= 1.5


@pytest.mark.parametrize("width", [23, 64, 90, 200])
def test_scaling_agrees_with_another_program(still, tmp_path, width):
    picture = Image.fromarray(noise(8, 8)).resize((128, 128), Image.BICUBIC)
    picture.save(tmp_path / "a.png")
    drawn = still(f'scene {{ size: {width}x{width} }}\nimage {{ file: "a.png"; width: {width} }}')
    assert abs(drawn[..., :3] - np.array(picture.resize((width, width), Image.BILINEAR))).mean() < 2


@pytest.mark.parametrize("width", [3, 11, 40])
def test_neither_clear_pixels_nor_those_outside_the_crop_tint(still, tmp_path, width):
    pixels = np.full((32, 32, 4), (*BLUE, 255), dtype=np.uint8)
    pixels[5:25, 5:25] = (*RED, 255)
    pixels[5:25, 6:25:2] = (*GREEN, 0)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    drawn = still(f'scene {{ size: {width}x{width}; background: transparent }}\n'
                  f'image {{ file: "a.png"; crop: [(5, 5), 20x20]; width: {width} }}')
    assert {tuple(pixel) for pixel in drawn[drawn[..., 3] > 0][:, :3]} == {RED}


@pytest.mark.parametrize("name, message", [
    ("moving.gif", "play it with `video`"), ("empty.png", "is empty"), ("cut.png", "cut.png"),
    ("words.png", "words.png"), ("movin.gif", "did you mean `moving.gif`?"), (".", "it is a folder"),
])
def test_a_bad_image_is_reported_where_it_is_named(animc, scene, tmp_path, name, message):
    save_gif(tmp_path / "moving.gif", [RED, GREEN])
    Image.fromarray(noise(20, 20)).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:200])
    (tmp_path / "empty.png").write_bytes(b"")
    (tmp_path / "words.png").write_text("no picture here")
    errors = animc("check", scene(f'image {{ file: "{name}" }}'), status=1).stderr
    assert message in errors and "scene.anim:1:15" in errors


# Videos

@pytest.mark.parametrize("properties, settings, expected", [
    ("", "", "rggb"),
    ("", "duration: 0.6s", "rggbbb"),
    ("from: 0.2s", "", "gb"),
    ("loop: true", "", "rggb"),
    ("loop: true; from: 0.3s", "duration: 0.6s", "brggbr"),
    ("loop: t < 0.5s", "duration: 0.6s", "rggbrb"),
    ("start: 0.2s; time_scale: 2", "", "..rg"),
    ("end: 0.2s", "", "rg"),
])
def test_a_video_runs_on_its_clock(frames, tmp_path, properties, settings, expected):
    save_gif(tmp_path / "a.gif", [RED, GREEN, BLUE], [100, 200, 100])
    drawn = frames(f'scene {{ size: 4x4; fps: 10; {settings} }}\nvideo {{ file: "a.gif"; {properties} }}')
    letters = {RED: "r", GREEN: "g", BLUE: "b", WHITE: "."}
    assert "".join(letters[colour_at(frame)] for frame in drawn) == expected


@pytest.mark.parametrize("name", ["clip", "clip/", "clip/f%d.png"])
def test_a_folder_or_a_pattern_plays_and_is_in_the_depfile(frames, tmp_path, name):
    save_folder(tmp_path / "clip", [flat(RED), flat(GREEN)])
    drawn = frames(f'scene {{ size: 4x4; fps: 10 }}\nvideo {{ file: "{name}" }}', "--depfile", "a.d")
    assert [colour_at(frame) for frame in drawn] == [RED, GREEN]
    assert {"clip/f0.png", "clip/f1.png"} <= set((tmp_path / "a.d").read_text().split())


@pytest.mark.parametrize("properties", [
    "", "width: 31", "width: 11", "width: 150; x: -20", "width: 45; smooth: false",
    "width: 40; rotation: 20deg; x: 20; corner_radius: 5", "crop: [(13, 9), 50x41]; width: 23; opacity: 0.5",
    "width: 80 - 20 * floor(t * 4)", "size: 70x9; fit: stretch",
])
def test_a_repainted_frame_is_the_frame_drawn_afresh(frames, tmp_path, properties):
    pictures = [noise(97, 65, 4)]
    pictures[0][:40, :, 3] = 255
    for x, y in [(0, 0), (15, 16), (48, 31), (96, 64), (62, 47), (31, 10)]:
        pictures.append(pictures[-1].copy())
        pictures[-1][y:y + 1, x:x + 1] ^= 255
    save_folder(tmp_path / "clip", pictures)
    node = f'video {{ file: "clip"; {properties} }}'
    repainted = frames("scene { size: 97x65; fps: 10 }\n" + node, "-j", "1")
    # A background that changes, though too little to show, makes every frame a full redraw.
    background = "linear_gradient((0, 0), (1 + t, 0), [white, white])"
    afresh = f"scene {{ size: 97x65; fps: 10; background: {background} }}\n"
    assert_same_frames(repainted, frames(afresh + node, "-j", "3"))
    assert_same_frames(repainted[-1:], frames("scene { size: 97x65; fps: 10 }\n" + node, "--frames", "last"))


def test_nodes_play_one_file_at_different_times(frames, tmp_path):
    colours = [(20 * i, 0, 0) for i in range(8)]
    save_gif(tmp_path / "a.gif", colours)
    drawn = frames('scene { size: 12x4; fps: 10; duration: 2s }\n'
                   'for i in range(3000) {\n'
                   '  video { file: "a.gif"; loop: true; from: i % 3 * 0.25s; x: i % 3 * 4\n'
                   '          visible: i % 3 > 0 or frame % 2 == 0 }\n}')
    for number, frame in enumerate(drawn):
        first, second, third = (colours[(number + ahead) % 8] for ahead in (0, 2, 5))
        assert [colour_at(frame, x) for x in (0, 4, 8)] == [WHITE if number % 2 else first, second, third]


def test_too_many_videos_at_once_pass_a_limit(animc, scene, tmp_path):
    save_gif(tmp_path / "a.gif", [(i, 0, 0) for i in range(200)])
    name = scene('param n = 1\nscene { duration: 0.2s }\n'
                 'for i in range(n) { video { file: "a.gif"; loop: true; from: i * 0.1s } }')
    animc("check", name, "-D", "n=128")
    assert "scene.anim:3:21: error: frame 0 passes the limit of 128 videos" in animc(
        "check", name, "-D", "n=5000", status=1).stderr


def test_any_number_of_videos_may_follow_each_other(frames, tmp_path):
    for i in range(140):
        (tmp_path / f"{i}.ppm").write_bytes(b"P6 1 1 255 " + bytes((i, 0, 0)))
    drawn = frames('scene { size: 1x1; fps: 10 }\n'
                   'for i in range(140) { video { file: "{i}.ppm"; start: i * 0.1s; end: (i + 1) * 0.1s } }')
    assert [colour_at(frame)[0] for frame in drawn] == list(range(140))


def test_trails_gather_a_videos_frames(frames, tmp_path):
    save_gif(tmp_path / "a.gif", [RED, GREEN])
    last = frames('scene { size: 8x4; fps: 10; clear: false }\nvideo { file: "a.gif"; x: frame * 4 }')[-1]
    assert [colour_at(last, x) for x in (0, 4)] == [RED, GREEN]


@pytest.mark.parametrize("scale", [0.5, 1, 3])
def test_text_is_drawn_afresh_at_its_size(animc, still, tmp_path, scale):
    (tmp_path / "a.ans").write_text("\x1b[32msharp\x1b[0m ─┐\nletters\n", encoding="utf-8")
    animc("a.ans", "--scale", scale, "-o", "direct.png")
    drawn = still(f'scene {{ size: v.size }}\nvideo v {{ file: "a.ans"; height: {40 * scale}; x: 0.3 }}')
    assert (drawn == read_image(tmp_path / "direct.png")).all()


def test_a_cast_plays_at_its_own_times(animc, frames, tmp_path):
    (tmp_path / "a.cast").write_text('{"version": 2, "width": 6, "height": 2}\n'
                                     '[0, "o", "one"]\n[0.2, "o", "\\r\\ntwo"]\n')
    animc("a.cast", "--scale", "2", "--fps", "10", "--format", "png", "-o", "direct/")
    drawn = frames('scene { size: v.size; fps: 10 }\nvideo v { file: "a.cast"; width: 120 }')
    assert_same_frames(drawn, read_folder(tmp_path / "direct"))


@pytest.mark.tools
def test_nodes_play_one_film_at_different_times(animc, frames, tmp_path):
    greys = [30, 90, 150, 210]
    save_folder(tmp_path / "clip", [np.full((16, 16, 3), grey, dtype=np.uint8) for grey in greys])
    animc("clip", "-o", "a.mp4")
    drawn = frames('scene { size: 32x16; fps: 10 }\nvideo { file: "a.mp4" }\n'
                   'video { file: "a.mp4"; x: 16; from: 0.2s; loop: true }')
    shown = np.array([frame[8, [8, 24], 0] for frame in drawn], dtype=int)
    assert abs(shown - list(zip(greys, greys[2:] + greys[:2]))).max() <= 4


def test_check_finds_a_damaged_frame_but_trace_decodes_none(animc, scene, tmp_path):
    save_folder(tmp_path / "clip", [noise(20, 20)] * 3)
    data = bytearray((tmp_path / "clip/f1.png").read_bytes())
    data[100:110] = bytes(10)
    (tmp_path / "clip/f1.png").write_bytes(data)
    name = scene('video v { file: "clip" }')
    assert "clip/f1.png" in animc("check", name, status=1).stderr
    assert animc("trace", name, "v.duration").stdout.splitlines()[-1].endswith(",0.3")


@pytest.mark.parametrize("name", [
    "../secret/f0.png", "../secret", "../secret/f%d.png", "link.png", "linked", "linked/f%d.png", "mixed",
    "mixed/f%d.png",
])
def test_a_video_reads_only_below_the_roots(animc, scene, tmp_path, name):
    save_folder(tmp_path / "secret", [flat(RED), flat(GREEN)])
    home = tmp_path / "home"
    save_folder(home / "mixed", [flat(RED)])
    (home / "link.png").symlink_to("../secret/f0.png")
    (home / "linked").symlink_to("../secret")
    (home / "mixed/f1.png").symlink_to("../../secret/f1.png")
    scene(f'video {{ file: "{name}" }}', "home/a.anim")
    errors = animc("check", "a.anim", cwd=home, status=1).stderr
    assert "a.anim:1:15: error:" in errors and "outside the folders that the scene may read" in errors
    animc("check", "a.anim", "--root", "../secret", cwd=home)


def test_an_error_tells_nothing_of_what_is_outside_the_roots(animc, scene, tmp_path):
    save_folder(tmp_path / "secret", [flat(RED)])
    messages = set()
    for name in ("../secret/f%d.png", "../secret/g%d.png", "../absent/f%d.png"):
        scene(f'video {{ file: "{name}" }}', "home/a.anim")
        messages.add(animc("check", "a.anim", cwd=tmp_path / "home", status=1).stderr.replace(name, ""))
    assert len(messages) == 1


@pytest.mark.parametrize("name, message", [("pipe", "it is a pipe"), ("-", "no such file"),
                                           ("clp", "did you mean `clip`?")])
def test_a_video_is_never_read_from_a_pipe(animc, scene, tmp_path, name, message):
    os.mkfifo(tmp_path / "pipe")
    save_folder(tmp_path / "clip", [flat(RED)])
    errors = animc("check", scene(f'video {{ file: "{name}" }}'), status=1).stderr
    assert "scene.anim:1:15" in errors and message in errors


def test_a_sprite_that_is_too_large_points_to_video(animc, scene, tmp_path):
    dot = b",\0\0\0\0\1\0\1\0\0\2\2D\1\0"
    (tmp_path / "long.gif").write_bytes(b"GIF89a\0\4\0\4\x80\0\0" + bytes(6) + dot * 200 + b";")
    assert "with `video`" in animc("check", scene('sprite { image: "long.gif" }'), status=1).stderr
    assert json.loads(animc("info", "--json", scene('video { file: "long.gif" }')).stdout)["frames"] == 500


@pytest.mark.parametrize("node", ['video { file: "a.gif" }', 'sprite { image: "a.gif" }'])
def test_an_animation_that_is_cut_off_gives_its_whole_frames(animc, scene, tmp_path, node):
    save_gif(tmp_path / "a.gif", [RED, GREEN, BLUE])
    (tmp_path / "a.gif").write_bytes((tmp_path / "a.gif").read_bytes()[:-5])
    errors = animc(scene("scene { size: 4x4; fps: 10 }\n" + node), "-o", "out/").stderr
    assert errors.count("warning") == 1
    assert [colour_at(frame) for frame in read_folder(tmp_path / "out")] == [RED, GREEN]


@pytest.mark.parametrize("node", ['image { file: "a.gif" }', 'sprite { image: "a.gif" }'])
def test_a_still_that_lacks_only_its_end_mark_opens(still, tmp_path, node):
    save_gif(tmp_path / "a.gif", [RED])
    (tmp_path / "a.gif").write_bytes((tmp_path / "a.gif").read_bytes()[:-1])
    assert colour_at(still("scene { size: 4x4 }\n" + node)) == RED


@pytest.mark.parametrize("node", ['image a { file: "a.jpg" }', 'sprite a { image: "a.jpg" }'])
def test_a_photo_comes_upright(animc, scene, tmp_path, node):
    exif = Image.Exif()
    exif[0x112] = 6  # the camera was on its side
    Image.new("RGB", (16, 8), RED).save(tmp_path / "a.jpg", exif=exif)
    animc("check", scene(node + "\nassert a.size == 8x16"))
