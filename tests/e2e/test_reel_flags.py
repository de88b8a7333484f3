"""How the command tells reels from scenes, and what its flags do to them."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from PIL import Image

PIXELS = "scene { size: 8x6; fps: 10; duration: 0.2s }\n"
GRID = 'scene { grid: 3x1; fps: 10; duration: 0.1s }\ntext { content: "█A"; position: (0, 0) }\n'
COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
SERIF = Path("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf")


@pytest.fixture(autouse=True)
def inputs(tmp_path, scene):
    scene(PIXELS, "pixels.anim")
    scene(GRID, "grid.anim")
    scene("█A.\n", "art.txt")
    (tmp_path / "shots").mkdir()
    images = [Image.new("RGB", (4, 2), color) for color in COLORS]
    for i, image in enumerate(images):
        image.save(tmp_path / f"shots/walk_{i:02}.png")
    images[0].save(tmp_path / "timed.gif", save_all=True, append_images=images[1:], duration=[100, 400, 100])


def info(animc, *args, **kwargs):
    return json.loads(animc("info", "--json", *args, **kwargs).stdout)


def corner(path, mode="RGB"):
    return Image.open(path).convert(mode).getpixel((0, 0))


def corners(folder):
    return [corner(path) for path in sorted(folder.iterdir())]


def delays(path):
    image = Image.open(path)
    return [image.seek(i) or image.info["duration"] for i in range(image.n_frames)]


@pytest.mark.parametrize("name, flags, kind", [
    ("a.ANIM", [], "scene"), ("a", [], "scene"), ("a.scene", [], "scene"), ("100%d.anim", [], "scene"),
    ("a.TXT", [], "text frames"), ("a.ans", [], "text frames"),
    ("a.nfo", ["--encoding=IBM-437"], "text frames"), ("a", ["--separator", "---"], "text frames")])
def test_text_is_told_by_its_name_and_flags(animc, scene, name, flags, kind):
    assert info(animc, scene(PIXELS, name), *flags)["kind"] == kind


def test_images_are_told_by_content(animc, tmp_path):
    (tmp_path / "timed.gif").rename(tmp_path / "download")
    assert info(animc, "download")["kind"] == "GIF"
    (tmp_path / "photo").write_bytes(b"\xff\xd8\xff\xe0" + bytes(40))
    assert "JPEG" in animc("photo", status=1).stderr


@pytest.mark.parametrize("name, content, message", [
    ("a.png", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ("a.gif", b"<!DOCTYPE html>\n<html></html>\n", "a web page"),
    ("a.png", b"\x89PNG\n\x1a\n" + bytes(60), "copy it again, as a binary file"),
    ("a.bmp", b"BM" + bytes(60), "not a GIF, APNG, PNG"),
    ("a.avi", b"RIFF" + b"x" * 60, "ffmpeg -i"),
])
def test_other_files_are_never_taken_for_text_frames(animc, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in animc("info", name, status=1).stderr


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_a_pipe_loses_no_bytes(animc, path):
    assert info(animc, path, stdin=PIXELS)["width"] == 8
    assert info(animc, path, stdin="P6 1 1 255\nabc" * 5)["frames"] == 5
    result = animc(path, "--separator", "---", "-o", "-", "--format", "txt", stdin="ab\n---\ncd\n")
    assert result.stdout == "ab\n\f\ncd\n"


def test_a_named_pipe_is_opened_once(animc, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(["dd", "if=timed.gif", "of=pipe", "bs=3", "status=none"], cwd=tmp_path):
        assert info(animc, "pipe")["delays"] == [0.1, 0.4, 0.1]


def test_piped_text_frames_get_a_hint(animc):
    assert "--encoding utf-8" in animc("-", "-o", "x.gif", stdin="@@\n\f\n@@\n", status=1).stderr


@pytest.mark.parametrize("args, folder, output", [
    (["shots/"], ".", "shots.gif"), (["."], "shots", "shots.gif"), (["shots/walk_%02d.png"], ".", "walk.gif"),
    (["shots/walk_01.png", "shots/walk_00.png"], ".", "walk.gif"), (["art.txt"], ".", "art.gif"),
    (["timed.gif", "--format", "apng"], ".", "timed.apng")])
def test_the_default_output(animc, tmp_path, args, folder, output):
    before = set(tmp_path.rglob("*"))
    animc(*args, cwd=tmp_path / folder)
    assert set(tmp_path.rglob("*")) - before == {tmp_path / folder / output}


def test_bare_numbers_go_by_their_folder(animc, scene, tmp_path):
    scene("a", "my.reel/1.txt")
    animc("my.reel/%d.txt")
    assert (tmp_path / "my.reel.gif").exists()


@pytest.mark.parametrize("args, message", [
    ("timed.gif", "is the input itself"), ("info pixels.anim grid.anim", "once for each scene"),
    ("pixels.anim out.png", "put `-o`"), ("shots out.gif", "put `-o`"), ("trace shots t", "this is a reel"),
    ("shots -D a=1", "`-D` is for scenes"), ("shots --encoding cp437", "this is a reel of images"),
    ("shots --foreground red", "`--foreground` is for"), ("grid.anim --separator x", "this is a grid scene"),
    ("pixels.anim --cell 8x16", "this is a scene of pixels"), ("art.txt --columns 9", "`--columns` is for"),
    ("art.txt --cell 8", "`--cell` takes"), ("art.txt --cell 0x4", "`--cell` takes"),
    ("art.txt --encoding cp4370", "`--encoding` takes"), ("art.txt --foreground #fff8", "opaque")])
def test_wrong_command_lines_write_nothing(animc, tmp_path, args, message):
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert message in animc(*args.split(), status=2).stderr
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@pytest.mark.parametrize("name, character", [("cp437", "Ç"), ("Windows-1252", "€"), ("ISO_8859-1", "é")])
def test_encodings(animc, tmp_path, name, character):
    (tmp_path / "old.txt").write_bytes(character.encode(name))
    assert animc("old.txt", "--encoding", name, "-o", "-", "--format", "txt").stdout == character + "\n"


def test_fps_sets_the_rate_of_untimed_frames(animc, tmp_path):
    animc("shots", "-o", "plain.gif")
    animc("shots", "-o", "set.gif", "--fps", 4, "--hold", "2f", "--plays", 3)
    assert (delays(tmp_path / "plain.gif"), delays(tmp_path / "set.gif")) == ([100] * 3, [250, 250, 750])
    assert Image.open(tmp_path / "set.gif").info["loop"] == 2


@pytest.mark.parametrize("flags, shown", [
    ([], [0, 1, 2]), (["--fps=10"], [0, 1, 1, 1, 1, 2]), (["--frames=0.1s"], [1]),
    (["--frames=0.3s:"], [1, 2]),
    (["--fps=10", "--frames=4:"], [1, 2])])
def test_a_sequence_from_a_timed_reel(animc, tmp_path, flags, shown):
    animc("timed.gif", "-o", "out/", *flags)
    assert corners(tmp_path / "out") == [COLORS[i] for i in shown]


def test_scale_and_background_on_images(animc, tmp_path):
    Image.new("RGBA", (4, 2)).save(tmp_path / "clear.png")
    animc("clear.png", "-o", "out.png", "--scale", 3, "--background", "blue", "--fps", 5)
    assert Image.open(tmp_path / "out.png").size == (12, 6)
    assert corner(tmp_path / "out.png", "RGBA") == (0, 0, 255, 255)


@pytest.mark.parametrize("flags, size, ink, paper", [
    ([], (30, 20), (255, 255, 255), (0, 0, 0)),
    (["--cell=4x8", "--scale=2", "--foreground=red", "--background=blue"], (24, 16), COLORS[0], COLORS[2])])
def test_grids_and_text_reels_look_alike(animc, tmp_path, flags, size, ink, paper):
    animc("grid.anim", "-o", "grid.png", *flags)
    animc("art.txt", "-o", "art.png", *flags)
    grid, art = (Image.open(tmp_path / name).convert("RGB") for name in ("grid.png", "art.png"))
    assert (art.size, art.getpixel((0, 0)), art.getpixel((size[0] - 1, 0))) == (size, ink, paper)
    assert grid.tobytes() == art.tobytes()


@pytest.mark.parametrize("source", ["grid.anim", "art.txt"])
def test_a_font_is_used_and_counts_as_read(animc, tmp_path, source):
    if not SERIF.exists():
        pytest.skip("DejaVu Serif is not installed")
    animc(source, "-o", "mono.png")
    animc(source, "-o", "serif.png", "--font", SERIF)
    assert (tmp_path / "mono.png").read_bytes() != (tmp_path / "serif.png").read_bytes()
    assert str(SERIF) in info(animc, source, "--font", SERIF)["files"]


@pytest.mark.parametrize("source", ["grid.anim", "art.txt"])
@pytest.mark.parametrize("font", ["missing.ttf", "timed.gif", "/dev/null"])
def test_an_unusable_font_is_named(animc, source, font):
    assert font in animc(source, "--font", font, status=1).stderr


@pytest.mark.parametrize("source", ["art.txt", "shots"])
def test_a_huge_scale_is_refused(animc, source):
    assert "limit" in animc(source, "--scale", "1e30", status=1).stderr


def test_check_decodes_every_frame(animc, tmp_path):
    animc("check", "shots", "timed.gif", "art.txt")
    last = tmp_path / "shots/walk_02.png"
    data = bytearray(last.read_bytes())
    data[data.index(b"IDAT") + 8] ^= 0xff
    last.write_bytes(data)
    assert "walk_02.png" in animc("check", "shots", status=1).stderr
