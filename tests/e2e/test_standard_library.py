"""`import "@std/NAME"`."""

import json
from pathlib import Path

import pytest
from PIL import Image, ImageChops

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


LOOP = """
import "@std/slides"
scene { size: 64x32; fps: 5; background: gold }
slide one {
  duration: 2s; transition: "%s"; transition_time: 1s; easing: ease_out_expo; fill: white
  rect { size: 4x4; x: glide(keys { 0s: 0; 1s: 40 }, 0.4s) }
  rect inner { size: 4x4; y: 5; x: round(random(0, 30)) }
  rect outer { size: 4x4; y: 10 }
  rect { size: 4x4; y: 15; start: 1s }
  rect { size: 4x4; y: 15; x: 10; end: 1s }
  rect { size: 4x4; y: 20; start: moved }
  rect { size: 4x4; y: 25; velocity: (10, 0) }
  emitter {
    position: (36, 4); count: 3; rate: 5; life: random(1s, 2s)
    rect { size: 2x2; x: round(random(0, 24)); y: round(random(0, 24)); velocity: (0, 10) }
  }
  timeline { inner.x -> 50 over 1s }
  assert inner.x == 50 at 1.6s
}
slide { after: one; duration: 1s; fill: teal; loop_to: one }
timeline { outer.x -> 50 over 1s; mark moved }
"""


@pytest.mark.parametrize("transition", ["fade", "push", "wipe", "iris"])
def test_a_loop_ends_on_the_first_frame(animc, scene, tmp_path, transition):
    path = scene(LOOP % transition)

    def picture(frames):
        animc(path, "--fps", "50", "--frames", frames, "-o", tmp_path / "out.png")
        return Image.open(tmp_path / "out.png").convert("RGB")

    def distance(a, b):
        return max(high for _, high in ImageChops.difference(a, b).getextrema())

    assert json.loads(animc("info", "--json", path).stdout)["duration"] == 4
    assert distance(picture("0"), picture("1.8s")) == 255
    assert distance(picture("0"), picture("last")) <= 1
