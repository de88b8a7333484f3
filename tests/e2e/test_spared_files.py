"""An output never replaces an input, by any name, and clearing stale frames removes nothing else."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from every_file import NAMED_FILES, write_project
from test_faults import snapshot

COUNTER = "param n = 3\nscene { grid: 5x1; fps: 1; duration: n * 1s }\ntext { content: \"{frame}\" }\n"
READER = """
import "part.anim"
scene { size: 8x8; duration: 2f }
sprite { image: "sheet.json"; x: data("rows.json")[0] + gap }
text { content: "a"; font: "font.ttf" }
"""


@pytest.fixture
def inputs(animc, scene, tmp_path):
    font = next(Path("/usr/share/fonts").rglob("DejaVuSansMono.ttf"), None)
    if not font:
        pytest.skip("no font file")
    shutil.copy(font, tmp_path / "font.ttf")
    scene("scene { size: 4x4; duration: 3f }\nrect { size: 1x1; x: frame }", "dot.anim")
    animc("dot.anim", "-o", "sheet.png", "--sheet", 2)
    animc("dot.anim", "-o", "reel/", "-o", "reel.gif")
    scene(READER)
    scene(COUNTER, "grid.anim")
    scene("let gap = 1", "part.anim")
    scene("[1]", "rows.json")
    (tmp_path / "soft.gif").symlink_to("scene.anim")
    (tmp_path / "soft_1.png").symlink_to("sheet.png")
    (tmp_path / "alias").symlink_to("reel")
    os.link(tmp_path / "part.anim", tmp_path / "hard.gif")
    return snapshot(tmp_path)


@pytest.mark.parametrize("line", [
    "scene.anim -o soft.gif", "scene.anim -o hard.gif", "scene.anim -o soft_%d.png",
    "scene.anim -o reel/../scene.anim --format gif", "scene.anim -o new/../part.anim --format gif",
    "scene.anim -o font.ttf --format gif", "scene.anim -o rows.json --format txt",
    "scene.anim -o sheet.png --frames 0", "scene.anim -o rows.png --sheet 2",
    "scene.anim --depfile part.anim", "scene.anim --depfile soft.gif",
    "grid.anim --font font.ttf -o font.ttf --format gif",
    "reel -o reel/", "reel -o alias/", "alias/frame_%03d.png -o reel/frame_%03d.png --frames 1",
    "reel --frames 0 -o reel/frame_002.png", "reel.gif -o ./reel.gif", "reel.gif -o a.gif --depfile reel.gif",
])
def test_input_is_never_replaced(animc, inputs, tmp_path, line):
    assert "would overwrite an input" in animc(*line.split(), status=1).stderr
    assert snapshot(tmp_path) == inputs


def test_no_file_that_a_scene_names_is_replaced(animc, tmp_path):
    write_project(tmp_path)
    before = snapshot(tmp_path)
    for name in [*NAMED_FILES, "main.anim", "overlay.anim"]:
        refusal = animc("main.anim", "--overlay", "overlay.anim", "-o", name, "--format", "gif", status=1)
        assert "would overwrite an input" in refusal.stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("line", [
    "art/parts.svg -o art/parts.svg --format png", "art/linked.svg -o art/photo.png",
    "reels/svg -o reels/svg/f_10.svg --format gif", "reels/photos/moving.webp -o reels/photos/moving.webp",
    "reels/photos/turned.jpg -o reels/photos/turned.jpg --format png",
    "reels/odd420.y4m -o reels/odd420.y4m --format mp4", "reels/first.cast -o reels/first.cast --format svg",
    "reels/first.cast --theme reels/paper_theme.json -o reels/paper_theme.png --sheet 2",
    "reels/first.cast --font fonts/bold.ttf --font fonts/pair.ttc#1 -o fonts/pair.ttc --format gif",
    "reels/delays.gif --overlay overlay.anim -o art/box_icon.svg --format gif",
    "reels/delays.gif --reverse --max-size 9K --min-width 1 -o reels/delays.gif",
    "main.anim -o art/parts.svg", "frames.anim -o reels/png/f_2.png --frames 0",
])
def test_no_reel_or_file_of_a_flag_is_replaced(animc, scene, tmp_path, line):
    write_project(tmp_path)
    scene('video { file: "reels/png" }', "frames.anim")
    before = snapshot(tmp_path)
    assert "would overwrite an input" in animc(*line.split(), status=1).stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("line", ["- -o grid.anim --format txt < grid.anim", "- -o reel.gif < reel.gif",
                                  "grid.anim -o - --format txt >> grid.anim"])
def test_redirected_input_is_never_replaced(animc_path, inputs, tmp_path, line):
    result = subprocess.run(["sh", "-c", f'"$0" {line}', animc_path], cwd=tmp_path, capture_output=True,
                            check=False)
    assert result.returncode == 1 and b"would overwrite an input" in result.stderr
    assert snapshot(tmp_path) == inputs


def frames(count, digits=3):
    return {f"frame_{number:0{digits}}.txt" for number in range(count)}


def test_only_stale_frames_go(animc, scene, tmp_path):
    scene(COUNTER)
    animc("scene.anim", "-o", "out/", "-D", "n=9")
    out = tmp_path / "out"
    for name in ("frame_004.txt", "frame_006.txt"):
        (out / name).unlink()
    (out / "frame_004.txt").mkdir()
    scene("let gap = 1", "out/frame_006.txt")
    scene(COUNTER + 'import "out/frame_006.txt"', "main.anim")
    others = {"frame_005.png", "frame_5.txt", "frame_0005.txt", "frame_005.txt.bak", "frame_020.txt",
              "f_005.txt"}
    for name in others:
        (out / name).write_text("mine")
    animc("main.anim", "-o", "out/")
    assert set(os.listdir(out)) == frames(3) | others | {"frame_004.txt", "frame_006.txt"}


@pytest.mark.parametrize("choice", ["1", "0:1", "0:last"])
def test_nothing_goes_after_a_range(animc, scene, tmp_path, choice):
    animc(scene(COUNTER), "-o", "out/", "-D", "n=6")
    animc("scene.anim", "-o", "out/", "--frames", choice)
    assert set(os.listdir(tmp_path / "out")) == frames(6)


@pytest.mark.parametrize("output", ["out/", "out/frame_%03d.txt"])
def test_frames_with_more_digits_go(animc, scene, tmp_path, output):
    animc(scene(COUNTER), "-o", output, "-D", "n=1002")
    animc("scene.anim", "-o", output, "--frames", "0:2")
    assert "is extra" in animc("scene.anim", "-o", output, "--verify", status=1).stderr
    assert animc("scene.anim", "-o", output).stderr == ""
    assert set(os.listdir(tmp_path / "out")) == frames(3)


def test_padding_that_no_render_gives_stays(animc, scene, tmp_path):
    animc(scene(COUNTER), "-o", "out/frame_%04d.txt", "-D", "n=1000")
    assert "`frame_0000.txt` and 999 more are named like frames" in animc("scene.anim", "-o", "out/").stderr
    assert set(os.listdir(tmp_path / "out")) == frames(3) | frames(1000, 4)
