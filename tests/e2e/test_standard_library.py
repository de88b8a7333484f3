"""`import "@std/NAME"`."""

import json
from pathlib import Path

import pytest

NAMES = sorted(path.stem for path in (Path(__file__).parents[2] / "src/std").glob("*.anim"))
LEGEND = 'import "@std/charts"\nlegend { labels: ["a"]; colors: [%s] }\n'


@pytest.mark.parametrize("name", NAMES)
def test_each_file_imports_and_is_no_dependency(animc, scene, name):
    result = animc("info", "--json", "--strict", scene(f'import "@std/{name}"\ncircle {{ radius: 1 }}'))
    assert json.loads(result.stdout)["files"] == ["scene.anim"]


def test_an_existing_file_wins(animc, scene):
    scene("let mine = 1", "@std/charts")
    animc("check", scene('import "@std/charts"\nassert mine == 1'))


def test_a_mistake_inside_leads_to_the_authors_line_first(animc, scene):
    lines = animc("check", scene(LEGEND % "3"), status=1).stderr.splitlines()
    assert lines[0].startswith("scene.anim:2:1: error: ") and "legend {" in lines[1]
    assert lines[3].startswith("  @std/charts:") and lines[3].endswith("within `legend`")


def test_a_scene_on_standard_input_can_import(animc):
    animc("check", "-", stdin=LEGEND % "red")
