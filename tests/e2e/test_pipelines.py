"""The recipes of docs/pipelines.md, and the flags that every pipeline uses."""

import json
import re
from pathlib import Path

import pytest
from builds import let_clock_tick, run_tool

PAGE = (Path(__file__).parents[2] / "docs" / "pipelines.md").read_text(encoding="utf-8")
INTRO = 'import "../theme.anim"\nscene { size: 15x9; fps: 10; duration: 1s }\ncircle { x: t; radius: r }\n'
LONG = """scene { size: 16x16; fps: 50; duration: 20s }
circle { position: (8, 8); radius: 2; velocity: (31, 17); edges: bounce }
"""
FIELDS = {"severity", "message", "file", "line", "column", "end_line", "end_column", "hints"}


def recipe(heading):
    return re.search(rf"^## {heading}\n.*?^```\w+\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)[1]


@pytest.fixture
def run(animc_path, scene, tmp_path):
    scene(INTRO, "scenes/intro.anim")
    scene("let r = 3\n", "theme.anim")
    scene(LONG, "long.anim")
    return lambda *command, **options: run_tool(animc_path, tmp_path, *command, **options)


def video_seconds(run, name):
    return float(run("ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", name))


def assert_equals_one_render(animc, tmp_path):
    animc("long.anim", "-o", "whole/f_%d.png")
    shared, whole = ({path.name: path.read_bytes() for path in (tmp_path / folder).glob("*.png")}
                     for folder in ("frames", "whole"))
    assert len(whole) == 1000 and len(set(whole.values())) > 300
    assert shared == whole


@pytest.mark.parametrize("heading, file, idle", [("Make", "Makefile", "Nothing to be done"),
                                                 ("Ninja", "build.ninja", "no work to do")])
def test_build_recipe(run, scene, tmp_path, heading, file, idle):
    scene(recipe(heading), file)
    run(heading.lower())
    first = (tmp_path / "out/intro.gif").read_bytes()
    assert idle in run(heading.lower())
    let_clock_tick(tmp_path)
    scene("let r = 4\n", "theme.anim")
    run(heading.lower())
    assert (tmp_path / "out/intro.gif").read_bytes() != first


@pytest.mark.tools
@pytest.mark.parametrize("heading", ["MP4", "Piping frames to ffmpeg"])
def test_mp4_recipe(animc, run, scene, heading):
    run("ffmpeg", "-version")
    run("bash", "-c", recipe(heading))
    assert video_seconds(run, "intro.mp4") == 1
    run("bash", "-c", recipe("Piping frames from ffmpeg"))
    assert json.loads(animc("info", "flipped.gif", "--json").stdout)["duration"] == 1
    scene("let r = [3][floor(t * 2)]\n", "theme.anim")
    assert "out of range" in run("bash", "-c", recipe(heading) + "[ $? != 0 ]")


@pytest.mark.tools
def test_shared_render_recipe(animc, run, scene, tmp_path):
    run("ffmpeg", "-version")
    scene(recipe("Sharing out a long render"), "Makefile")
    run("make", "-j4")
    assert "up to date" in run("make", "-j4")
    assert video_seconds(run, "long.mp4") == 20
    assert_equals_one_render(animc, tmp_path)


@pytest.mark.tools
def test_commands_of_the_actions_recipe(animc, run, scene, tmp_path):
    run("ffmpeg", "-version")
    workflow = recipe("GitHub Actions")
    check, verify, render, join = re.findall(r"- run: ((?:animc|ffmpeg) .*)", workflow)
    animc("scenes/intro.anim", "-o", "docs/intro.gif")
    run("bash", "-c", f"{check} && {verify}")
    scene("let r = 4\n", "theme.anim")
    assert "frame 0 differs" in run("bash", "-c", verify, status=1)
    for frames in json.loads(re.search(r"frames: (\[.*\])", workflow)[1]):
        run("bash", "-c", render.replace("${{ matrix.frames }}", frames))
    run("bash", "-c", join)
    assert video_seconds(run, "long.mp4") == 20
    assert_equals_one_render(animc, tmp_path)


def severities(result):
    reports = [json.loads(line) for line in result.stderr.splitlines()]
    assert all(set(report) == FIELDS for report in reports)
    return [report["severity"] for report in reports]


VERBS = ["render FILE", "check FILE", "trace FILE t", "info FILE", "info FILE --json"]


@pytest.mark.parametrize("verb", VERBS)
def test_strict_and_json_on_every_verb(animc, scene, tmp_path, verb):
    name = scene('scene { size: 8x8; duration: 1s }\nrect { size: (1, 1); x: keys { 0s: 0; 9s: 1 } }\n'
                 'text label { content: "\u4e2d" }\nrect { size: (label.width, 1) }\n')
    command = [*verb.replace("FILE", name).split(), "--diagnostics", "json"]
    assert severities(animc(*command, "--strict", status=1))[-2:] == ["warning", "error"]
    assert not (tmp_path / "scene.gif").exists()
    assert set(severities(animc(*command))) == {"warning"}
    assert severities(animc(*command, "--nonsense", status=2)) == ["error"]
    scene("circle {")
    assert set(severities(animc(*command, status=1))) == {"error"}
    (tmp_path / name).unlink()
    assert severities(animc(*command, status=1)) == ["error"]


def test_notes_and_differences_are_json(animc, scene):
    source = "scene { size: 8x8; fps: 100; duration: 1s; background: red }"
    command = [scene(source), "--diagnostics", "json", "--strict"]
    assert severities(animc(*command, "--verify", status=1)) == ["note", "error"]
    assert severities(animc(*command)) == ["note"]
    assert severities(animc(*command, "-q")) == []
