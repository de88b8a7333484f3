"""--verify compares what is shown, not bytes."""

import json
import shutil

import numpy as np
import pytest
from builds import run_tool, snapshot
from PIL import Image, ImageSequence

SCENE = """param slip = 99
param length = 1s
scene { size: 24x8; fps: 10; duration: length; background: transparent }
rect { position: (floor(frame / 2) * 2, 2); size: (3, 3); fill: red }
rect { position: (20, 6); size: (1, 1); fill: blue; visible: frame >= slip }
"""


@pytest.fixture
def render(animc, scene):
    name = scene(SCENE)
    return lambda *args, **options: animc(name, *args, **options).stderr


@pytest.mark.parametrize("output", ["a.gif", "a.apng", "a.webp", "a.ppm", "a.txt", "a.ans", "f/", "f/%d.ppm",
                                    "f/%d.txt", "f/%d.webp"])
def test_current_passes_and_a_change_names_its_frame(render, tmp_path, output):
    flags = ["-o", output, *(["--columns", "24"] if output.endswith(("txt", "ans")) else [])]
    assert "frame 0 is missing" in render(*flags, "--verify", status=1)
    assert [path.name for path in tmp_path.iterdir()] == ["scene.anim"]
    render(*flags, "-D", "slip=4")
    before = snapshot(tmp_path)
    assert render(*flags, "-D", "slip=4", "--verify", "--depfile", "d") == ""
    error = render(*flags, "--verify", "-j", "4", status=1)
    assert "frame 4 differs" in error and error.count("error") == 1
    assert "--columns" in flags or "the pixel at (20, 6) is #0000ffff instead of" in error
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("output", ["a.gif", "a.apng", "a.webp"])
@pytest.mark.parametrize("flags, message", [
    ("--scale 2", "frame 0 differs in size: it is 24x8 instead of 48x16"),
    ("--plays 2", "it plays forever instead of 2 times"),
    ("--hold 1s", "frame 9 differs in timing: the file ends after 1 s instead of 2 s"),
    ("-D length=0.5s", "frame 4 differs in timing: the file ends after 1 s instead of 0.5 s"),
    ("-D slip=3", "frame 3 differs in timing: at 0.3 s the picture stays but should change"),
    ("--fps 4", "frame 0 differs in timing: at 0.2 s the picture changes but should stay"),
])
def test_kind_of_difference_is_named(render, output, flags, message):
    render("-o", output)
    assert message in render("-o", output, "--verify", *flags.split(), status=1)


@pytest.mark.parametrize("output", ["a.ppm", "a.txt", "f/"])
def test_missing_and_extra_frames(render, output):
    render("-o", output)
    assert "frame 10 is missing" in render("-o", output, "--verify", "-D", "length=2s", status=1)
    assert "frame 5 is extra" in render("-o", output, "--verify", "-D", "length=0.5s", status=1)


def test_range_keeps_its_numbers_and_ignores_other_frames(render):
    render("-o", "f/")
    render("-o", "f/", "--frames", "2:5", "--verify")
    render("-o", "a.gif", "--frames", "2:")
    assert "frame 6 differs" in render("-o", "a.gif", "--frames", "2:", "-D", "slip=6", "--verify", status=1)


@pytest.mark.parametrize("flags", ["", "--colors 8 --dither", "--lossy 80", "--max-size 3K", "--frames 3"])
def test_gif_survives_gifsicle(animc, animc_path, scene, tmp_path, flags):
    noise = np.random.default_rng(1).integers(0, 256, (32, 32, 3), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    name = scene('scene { size: 48x32; fps: 30; duration: 0.3s }\nsprite { image: "noise.png"; x: frame }\n')
    animc(name, *flags.split())
    ours = (tmp_path / "scene.gif").read_bytes()
    run_tool(animc_path, tmp_path, "gifsicle", "-b", "-O3", "--comment", "optimised", "scene.gif")
    assert (tmp_path / "scene.gif").read_bytes() != ours
    animc(name, *flags.split(), "--verify")
    animc(name, "--colors", "4", "--verify", status=1)


@pytest.mark.tools
def test_split_frames_make_no_difference(render, animc_path, tmp_path):
    render("-o", "a.gif", "-o", "a.apng", "-o", "f/")
    run_tool(animc_path, tmp_path, "gifsicle", "-U", "-d10", "a.gif", *(f"#{i // 2}" for i in range(10)),
             "-o", "b.gif")
    run_tool(animc_path, tmp_path, "ffmpeg", "-framerate", "10", "-i", "f/frame_%03d.png", "-plays", "0",
             "b.apng")
    for extension in ("gif", "apng"):
        assert [Image.open(tmp_path / f"{name}.{extension}").n_frames for name in "ab"] == [5, 10]
    render("-o", "b.gif", "-o", "b.apng", "--verify")


def test_hidden_colour_and_compression_make_no_difference(render, tmp_path):
    render("-o", "f/", "-o", "a.apng")
    for path in (tmp_path / "f").iterdir():
        pixels = np.array(Image.open(path).convert("RGBA"))
        pixels[pixels[..., 3] == 0] = (9, 99, 9, 0)
        Image.fromarray(pixels).save(path)
    frames = [frame.convert("RGBA") for frame in ImageSequence.Iterator(Image.open(tmp_path / "a.apng"))]
    frames[0].save(tmp_path / "a.apng", save_all=True, append_images=frames[1:], duration=200)
    render("-o", "f/", "-o", "a.apng", "--verify")
    assert "frame_007.png: error: frame 7" in render("-o", "f/", "-D", "slip=7", "--verify", status=1)


def test_line_ends_make_no_difference(render, tmp_path):
    render("-o", "a.txt")
    (tmp_path / "a.txt").write_bytes((tmp_path / "a.txt").read_bytes().replace(b"\n", b"\r\n"))
    render("-o", "a.txt", "--verify")


def test_sheet_json_is_compared_by_value(render, tmp_path):
    flags, path = ["-o", "a.png", "--sheet", "4"], tmp_path / "a.json"
    render(*flags)
    atlas = json.loads(path.read_text())
    path.write_text(json.dumps(atlas, sort_keys=True))
    render(*flags, "--verify")
    assert "a.json: error: frame 9 differs" in render(*flags, "--hold", "1s", "--verify", status=1)
    atlas["meta"]["image"] = "b.png"
    path.write_text(json.dumps(atlas))
    assert "outside its `frames`" in render(*flags, "--verify", status=1)
    path.write_text("{")
    assert "cannot be decoded" in render(*flags, "--verify", status=1)


def test_damaged_or_foreign_file_differs(render, tmp_path):
    render("-o", "a.gif", "-o", "a.apng", "-o", "f/")
    (tmp_path / "f/frame_003.png").write_bytes((tmp_path / "f/frame_003.png").read_bytes()[:50])
    shutil.copy(tmp_path / "a.apng", tmp_path / "a.gif")
    (tmp_path / "a.apng").write_bytes(b"")
    error = render("-o", "a.gif", "-o", "a.apng", "-o", "f/", "--verify", status=1)
    assert "a.gif: error: it is not in the gif format" in error and "a.apng: error" in error
    assert "frame_003.png: error: it cannot be decoded" in error


@pytest.mark.parametrize("output", ["-", "/dev/stdout", "/dev/null"])
def test_stream_is_a_wrong_command_line(render, output):
    assert "not pipes" in render("-o", output, "--format", "gif", "--verify", status=2)


def test_temporary_folder_is_left_empty_or_named(render, tmp_path):
    render()
    folder = tmp_path / "temporary"
    assert f"{folder}: error: cannot write" in render("--verify", env={"TMPDIR": str(folder)}, status=1)
    folder.mkdir()
    render("--verify", env={"TMPDIR": str(folder)})
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("output", ["a.gif", "a.apng", "a.webp"])
def test_a_file_that_is_cut_off_is_not_current(render, tmp_path, output):
    render("-o", output)
    (tmp_path / output).write_bytes((tmp_path / output).read_bytes()[:-20])
    assert "it cannot be decoded" in render("-o", output, "--verify", status=1)


@pytest.mark.parametrize("flags", [(), ("--colors", 32)])
def test_a_faint_changed_digit_fails_in_a_gif_of_another_release(animc, scene, tmp_path, flags):
    name = scene("""param words = "Version 1.0"
scene { size: 160x80; duration: 2f; background: linear_gradient((0, 0), (160, 53), [navy, #e04080, gold]) }
rect { position: (2, 50); size: 120x28; fill: #505060 }
text { content: words; position: (4, 54); fill: #808090; font_size: 16 }
""")
    animc(name, *flags)
    data = bytearray((tmp_path / "scene.gif").read_bytes())
    data[15] = 0  # the mark
    (tmp_path / "scene.gif").write_bytes(data)
    assert "would choose differently" in animc(name, *flags, "--lossy", 1, "--verify").stderr
    animc(name, *flags, "-D", "words=Version 1.1", "--verify", status=1)
