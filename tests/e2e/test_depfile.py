"""--depfile, as the real Make and Ninja read it."""

import json
import shutil
from pathlib import Path

import pytest
from builds import let_clock_tick, run_tool, snapshot
from PIL import Image

SCENE = "scene { size: 8x8; fps: 10; duration: 0.3s }\n"
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf").with_name("DejaVuSans.ttf")
TOOLS = ["make", "ninja", "ninja-deps"]


@pytest.fixture
def project(animc_path, tmp_path):
    """Sets up one rule, which knows its inputs only from the depfile. Returns a function that builds, and
    says whether the rule ran."""

    def create(tool, arguments, target="out.gif"):
        command = f"animc {arguments} --depfile out.d && echo RENDERED"
        if tool == "make":
            (tmp_path / "Makefile").write_text(f"{target}:\n\t@{command}\n-include out.d\n")
        else:
            deps = "  deps = gcc\n" if tool == "ninja-deps" else ""
            (tmp_path / "build.ninja").write_text(
                f"rule anim\n  command = {command}\n  depfile = out.d\n{deps}build {target}: anim\n")

        def build():
            let_clock_tick(tmp_path)
            printed = run_tool(animc_path, tmp_path, tool.split("-")[0])
            let_clock_tick(tmp_path)
            return "RENDERED" in printed

        return build

    return create


def importing(scene, name):
    scene("let a = 1\n", name)
    return scene(f"import {json.dumps(name, ensure_ascii=False)}\n{SCENE}")


def prerequisites(path):
    return set(path.read_text().split("\n\n")[0].replace("\\\n", "").split()[1:])


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("name", ["lib.anim", "my lib/a  b.anim", "a#b.anim", "a$b$(c).anim", "c:d.anim",
                                  "é (1) [2]@.anim", "a\\ b.anim", "a\\b.anim"])
def test_import_is_followed(project, scene, tmp_path, tool, name):
    build = project(tool, f"{importing(scene, name)} --strict -o out.gif")
    assert build()
    assert not build()
    (tmp_path / name).touch()
    assert build()
    assert not build()
    (tmp_path / name).unlink()
    scene(SCENE)
    assert build()
    assert not build()


@pytest.mark.parametrize("tool", TOOLS)
def test_outputs_are_targets(project, scene, tmp_path, tool):
    spaced = "a\\ b/frame_001.png" if tool == "make" else "a$ b/frame_001.png"
    build = project(tool, f"{scene(SCENE)} --frames 1: -o 'a b/' -o out.gif", f"{spaced} out.gif")
    assert build()
    assert not build()
    (tmp_path / "scene.anim").touch()
    assert build()
    assert not build()


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("reel", ["reel", "reel/", "reel/%d.txt"])
def test_reel_is_followed(project, scene, tmp_path, tool, reel):
    scene("a\n", "reel/0.txt")
    build = project(tool, f"{reel} -o out.gif")
    assert build()
    assert not build()
    scene("b\n", "reel/1.txt")
    assert build()
    (tmp_path / "reel/1.txt").touch()
    assert build()
    (tmp_path / "reel/1.txt").unlink()
    assert build()
    assert not build()


@pytest.mark.skipif(not FONT.exists(), reason="DejaVu is not installed")
def test_every_kind_of_file_is_listed(animc, scene, tmp_path):
    animc(scene(SCENE), "--sheet", "3", "-o", "art/sheet.png")
    Image.new("RGB", (2, 2)).save(tmp_path / "still.png")
    shutil.copy(FONT, tmp_path / "face.ttf")
    scene("[1]", "lib/numbers.json")
    scene('let numbers = data("numbers.json")\n', "lib/lib.anim")
    scene(f'import "lib/lib.anim"\n{SCENE}sprite {{ image: "art/sheet.json" }}\n'
          'sprite { image: "still.png"; x: numbers[0] }\ntext { content: "a"; font: "face.ttf" }\n')
    animc("scene.anim", "--depfile", "out.d")
    assert prerequisites(tmp_path / "out.d") == {"scene.anim", "lib/lib.anim", "lib/numbers.json", "face.ttf",
                                                 "art/sheet.json", "art/sheet.png", "still.png"}
    animc(scene("a\n", "a.txt"), "--font", "face.ttf", "--depfile", "out.d")
    assert prerequisites(tmp_path / "out.d") == {"a.txt", "face.ttf"}


@pytest.mark.parametrize("source", ["-", "/dev/stdin"])
def test_streams_are_left_out(animc, scene, tmp_path, source):
    scene("let a = 1\n", "lib.anim")
    animc(source, "-o", "-", "-o", "out.txt", "--format", "txt", "--depfile", "out.d",
          stdin=f'import "{tmp_path}/lib.anim"\n{SCENE}')
    assert (tmp_path / "out.d").read_text() == f"out.txt: \\\n  {tmp_path}/lib.anim\n\n{tmp_path}/lib.anim:\n"


def test_a_file_must_be_the_target(animc, scene):
    assert "target" in animc(scene(SCENE), "-o", "-", "--format", "txt", "--depfile", "d", status=2).stderr


@pytest.mark.parametrize("name", ["a\nb", "a\tb", "a;b", "a=b", "a|b", "~a", "./~a", "a(b)", "a\\#b", "a\\",
                                  "a ", "a:", "a&", ".IGNORE", "[o]ther"])
def test_harmful_name_is_refused(animc, scene, tmp_path, name):
    scene("", "other")
    scene(SCENE, name)
    before = snapshot(tmp_path)
    assert "cannot hold this name" in animc(name, "-o", "new/a.gif", "--depfile", "d", status=1).stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("output", ["a=b.gif", "100%.gif", "a;b/"])
def test_harmful_target_is_refused(animc, scene, output):
    assert "cannot hold this name" in animc(scene(SCENE), "-o", output, "--depfile", "d", status=1).stderr


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("name", ["a&b.anim", "it's.anim", "a*.anim", "100%.anim"])
def test_awkward_name_warns_and_misses_no_change(animc, project, scene, tmp_path, tool, name):
    source = importing(scene, name)
    assert "warning" in animc(source, "--depfile", "d", "--strict", status=1).stderr
    assert not (tmp_path / "d").exists() and not (tmp_path / "scene.gif").exists()
    build = project(tool, f"{source} -o out.gif")
    assert build()
    (tmp_path / name).touch()
    assert build()


def test_folder_that_is_written_to_is_left_out(animc, scene, tmp_path):
    scene("a\n", "0.txt")
    assert "also written to" in animc("%d.txt", "-o", "out.gif", "--depfile", "out.d").stderr
    assert prerequisites(tmp_path / "out.d") == {"0.txt"}


@pytest.mark.parametrize("depfile, message", [
    ("scene.anim", "overwrite an input"), ("./lib.anim", "overwrite an input"),
    ("link", "overwrite an input"),
    ("out.gif", "same file"), ("f/frame_002.png", "same file"), ("f", "same file"),
    ("lib.anim/d", "cannot write"), ("new/", "cannot write"),
])
def test_depfile_replaces_nothing_else(animc, scene, tmp_path, depfile, message):
    source = importing(scene, "lib.anim")
    (tmp_path / "link").symlink_to("lib.anim")
    before = snapshot(tmp_path)
    assert message in animc(source, "-o", "out.gif", "-o", "f/", "--depfile", depfile, status=1).stderr
    assert snapshot(tmp_path) == before


def test_failed_render_keeps_the_old_depfile(animc, scene, tmp_path):
    scene("old", "out.d")
    source = scene(SCENE + "rect { size: (1, 1); x: [0, 1][frame] }\n")
    before = snapshot(tmp_path)
    animc(source, "--depfile", "out.d", status=1)
    animc(source, "--depfile", "new/out.d", status=1)
    assert snapshot(tmp_path) == before
