"""`animc info`."""

import json

import pytest
from PIL import Image

SCENE = 'param title = "plain"\nparam n = 2\nscene { size: 40x30; fps: 20; duration: 1s }\n'


def test_a_scene_as_text(animc, scene):
    assert animc("info", scene(SCENE)).stdout == (
        "kind      scene\nsize      40x30\nframes    20\nfps       20\nduration  1s\nplays     forever\n"
        "param     title (string) = plain\nparam     n (number) = 2\nfile      scene.anim\n")


def test_json_follows_the_flags(animc, scene):
    flags = ["-Dn=3", "--scale=2", "--fps=10", "--frames=5:", "--plays=4"]
    result = animc("info", scene(SCENE), "--json", *flags)
    assert list(json.loads(result.stdout).items()) == [
        ("kind", "scene"), ("width", 80), ("height", 60), ("columns", None), ("rows", None), ("frames", 5),
        ("fps", 10), ("delays", None), ("duration", 0.5), ("plays", 4),
        ("parameters", [{"name": "title", "type": "string", "value": "plain"},
                        {"name": "n", "type": "number", "value": "3"}]),
        ("marks", []), ("files", ["scene.anim"])]


def test_values_and_names_are_escaped(animc, scene):
    nasty = 'a"\\\x1b[2J\né'
    name = scene(SCENE, nasty + ".anim")
    info = json.loads(animc("info", name, "--json", "-D", "title=" + nasty).stdout)
    assert (info["parameters"][0]["value"], info["files"]) == (nasty, [name])
    text = animc("info", name, "-D", "title=" + nasty).stdout
    assert "\x1b" not in text and text.count("\n") == 9


def test_a_gif_has_delays_of_its_own(animc, tmp_path):
    first, *rest = (Image.new("RGB", (4, 3), color) for color in ("red", "lime", "blue"))
    first.save(tmp_path / "in.gif", save_all=True, append_images=rest, duration=[100, 200, 30], loop=2)
    info = json.loads(animc("info", "in.gif", "--json").stdout)
    assert (info["kind"], info["fps"], info["delays"], info["plays"]) == ("GIF", None, [0.1, 0.2, 0.03], 3)
    assert "delays    0.03s to 0.2s\nduration  0.33s\n" in animc("info", "in.gif").stdout


def test_a_long_list_of_files_is_whole_only_in_json(animc, scene):
    names = [scene("abc\nd\n", f"reel/{i}.txt") for i in range(30)]
    info = json.loads(animc("info", "reel", "--json", "--cell", "8x16").stdout)
    assert [info[key] for key in ("columns", "rows", "width", "height", "fps")] == [3, 2, 24, 32, 10]
    assert info["files"] == ["reel", *names]
    assert "and 21 more" in animc("info", "reel").stdout


@pytest.mark.parametrize("args, status", [(["missing.anim"], 1), (["scene.anim", "-o", "x.gif"], 2), ([], 2)])
def test_a_failure_prints_no_result(animc, scene, args, status):
    scene(SCENE)
    assert animc("info", *args, status=status).stdout == ""
