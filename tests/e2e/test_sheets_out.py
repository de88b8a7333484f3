"""`--strip` and `--sheet`, as images and as text."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pictures import assert_same_frames, read_folder, read_image, read_ppm_stream

ROOT = Path(__file__).parents[2]
ROUTE = ROOT / "scenes" / "route.anim"

PIXELS = """
scene { size: 10x6; fps: %s; duration: 7f; background: %s }
rect { position: (frame, 1); size: 3x4; fill: gold }
"""
OPAQUE = PIXELS % (10, "navy")

GRID = """
scene { grid: 3x2; fps: 10; duration: 3f }
text { content: "{frame}界"; position: (0, frame % 2); fill: red }
"""


def tiled(frames, columns):
    frames = frames + [np.zeros_like(frames[0])] * (-len(frames) % columns)
    return np.vstack([np.hstack(frames[at:at + columns]) for at in range(0, len(frames), columns)])


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_route_strip_from_the_scene_and_from_its_reel(animc, tmp_path):
    expected = (ROOT / "tests" / "expected" / "route.strip.txt").read_bytes()
    animc(ROUTE, "--strip", "-o", "scene.txt")
    assert (tmp_path / "scene.txt").read_bytes() == expected
    animc(ROUTE, "-o", "reel/")
    animc("reel/", "--strip", "-o", "reel.txt")
    assert (tmp_path / "reel.txt").read_bytes() == expected


def test_text_rows_are_parted_by_a_blank_line(animc, scene):
    text = animc(scene(GRID), "--sheet", 2, "--hold", "1s", "-o", "-", "--format", "txt").stdout
    assert text == "0界   ...\n...   1界\n\n2界\n...\n"


@pytest.mark.parametrize("source", [GRID, OPAQUE], ids=["grid", "pixels"])
@pytest.mark.parametrize("kind", ["txt", "ans"])
def test_a_text_strip_joins_the_lines_of_the_frames(animc, scene, source, kind):
    command = (scene(source), "-o", "-", "--format", kind)
    frames = [frame.splitlines() for frame in animc(*command).stdout.split("\f\n")]
    assert len(frames) > 2
    assert animc(*command, "--strip").stdout.splitlines() == ["   ".join(lines) for lines in zip(*frames)]


@pytest.mark.parametrize("flags, columns", [(["--strip"], 7), (["--sheet", 3], 3), (["--sheet", 1], 1),
                                            (["--sheet", 99], 7)])
def test_every_image_format_holds_the_grid(animc, scene, tmp_path, flags, columns):
    name = scene(PIXELS % (60, "navy"))
    animc(name, "-o", "frames/")
    expected = tiled(read_folder(tmp_path / "frames"), columns)
    animc(name, *flags, "--hold", "1s", "-j", 3, *(f"-os.{kind}" for kind in ("gif", "png", "apng", "ppm")))
    for kind in ("gif", "png", "apng"):
        pixels = read_image(tmp_path / f"s.{kind}")
        assert np.array_equal(np.where(pixels[..., 3:] == 0, 0, pixels), expected), kind
        with Image.open(tmp_path / f"s.{kind}") as image:
            assert image.n_frames == 1
    assert_same_frames(read_ppm_stream(tmp_path / "s.ppm"), [np.where(expected[..., 3:] == 0, 255, expected)])
    assert (tmp_path / "s.json").exists() == (flags != ["--strip"])


def test_text_as_an_image_and_as_text_at_once(animc, scene, tmp_path):
    animc(scene(GRID), "-o", "frames/", "--format", "png")
    animc(scene(GRID), "--strip", "-o", "s.txt", "-o", "s.png")
    assert np.array_equal(read_image(tmp_path / "s.png"), tiled(read_folder(tmp_path / "frames"), 3))
    assert (tmp_path / "s.txt").read_text(encoding="utf-8") == "0界   ...   2界\n...   1界   ...\n"


def test_json_rounds_the_running_time(animc, scene, tmp_path):
    animc(scene(PIXELS % (30, "navy")), "--sheet", 4, "--hold", "1s", "-o", 'art/a "b".v2.PNG')
    atlas = json.loads((tmp_path / "art" / 'a "b".v2.json').read_text(encoding="utf-8"))
    assert [frame["duration"] for frame in atlas["frames"]] == [33, 33, 34, 33, 33, 34, 1033]
    assert atlas["frames"][5]["frame"] == {"x": 10, "y": 6, "w": 10, "h": 6}
    assert atlas["meta"] == {"image": 'a "b".v2.PNG', "format": "RGBA8888", "size": {"w": 40, "h": 12},
                             "scale": "1", "frameTags": []}


def test_frames_to_sheet_to_sprite(animc, scene, tmp_path):
    animc(scene(PIXELS % (10, "transparent")), "-o", "frames/")
    animc("frames/", "--fps", 5, "--hold", "0.4s", "--sheet", 3, "-o", "art/s.png")
    player = scene("""scene { size: 10x6; fps: 10; duration: 2s; background: transparent }
                      sprite { image: "art/s.json" }""", "player.anim")
    animc(player, "--strict", "-o", "again/")
    frames = read_folder(tmp_path / "frames")
    order = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 6, 6, 6, 6, 0, 0]
    assert_same_frames(read_folder(tmp_path / "again"), [frames[index] for index in order])


@pytest.mark.parametrize("fps", [7, 12, 15, 24, 30, 60, 144])
def test_a_sprite_at_the_sheets_rate_shows_each_frame_once(animc, scene, tmp_path, fps):
    animc(scene(PIXELS % (fps, "navy")), "-o", "frames/")
    animc("scene.anim", "--sheet", 3, "-o", "s.png")
    player = f'scene {{ size: 10x6; fps: {fps} }}\nsprite {{ image: "s.json" }}'
    animc(scene(player, "player.anim"), "-o", "again/")
    assert_same_frames(read_folder(tmp_path / "again"), read_folder(tmp_path / "frames"))


def test_no_json_goes_with_a_stream(animc, animc_path, scene, tmp_path):
    name = scene(OPAQUE)
    command = [animc_path, name, "--sheet", "3", "--format", "png", "-o"]
    piped = subprocess.run([*command, "-"], cwd=tmp_path, capture_output=True, check=True).stdout
    os.mkfifo(tmp_path / "pipe.png")
    with subprocess.Popen([*command, "pipe.png"], cwd=tmp_path):
        assert (tmp_path / "pipe.png").read_bytes() == piped
    assert names(tmp_path) == ["pipe.png", name]


def test_json_never_overwrites_an_input_or_another_output(animc, scene, tmp_path):
    animc(scene(OPAQUE), "--sheet", 3, "-o", "s.png")
    (tmp_path / "s.json").rename(tmp_path / "t.json")
    before = (tmp_path / "t.json").read_bytes()
    player = scene('scene { size: 10x6; duration: 1s }\nsprite { image: "t.json" }')
    error = animc(player, "--sheet", 2, "-o", "t.png", status=1).stderr
    assert "t.json: error: this output would overwrite an input" in error
    assert "same file" in animc(player, "--sheet", 2, "-o", "u.png", "-o", "u.PNG", status=1).stderr
    assert (tmp_path / "t.json").read_bytes() == before
    assert names(tmp_path) == ["s.png", player, "t.json"]


def test_a_failure_leaves_both_files_alone(animc, scene, tmp_path):
    (tmp_path / "s.png").write_text("old")
    (tmp_path / "s.json").mkdir()
    assert "s.json" in animc(scene(OPAQUE), "--sheet", 3, "-o", "s.png", status=1).stderr
    (tmp_path / "s.json").rmdir()
    (tmp_path / "s.json").write_text("old")
    animc(scene(OPAQUE + "assert frame < 5"), "--sheet", 3, "-o", "s.png", status=1)
    assert (tmp_path / "s.png").read_text() == (tmp_path / "s.json").read_text() == "old"
    assert names(tmp_path) == ["s.json", "s.png", "scene.anim"]


@pytest.mark.parametrize("source, output", [("size: 1000x1000", "s.png"), ("grid: 400x200", "s.txt")])
def test_too_large_a_strip_says_what_to_do(animc, scene, tmp_path, source, output):
    name = scene(f"scene {{ {source}; fps: 50; duration: 100s }}")
    error = animc(name, "--strip", "-o", output, status=1).stderr
    assert all(word in error for word in ("5000 frames", "--frames", "--fps", "--sheet"))
    assert names(tmp_path) == [name]


@pytest.mark.parametrize("flags", [["--strip", "--sheet", 2, "-o", "s.png"], ["--strip", "-o", "frames/"],
                                   ["--sheet", 2, "-o", "f_%03d.png"]])
def test_wrong_command_lines(animc, scene, tmp_path, flags):
    assert flags[0] in animc(scene(OPAQUE), *flags, status=2).stderr
    assert names(tmp_path) == ["scene.anim"]
