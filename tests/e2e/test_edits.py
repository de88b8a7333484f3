"""The edits: ranges, crops, pauses, speed, direction, overlays and sizes, on scenes and reels alike."""

import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

FONTS = Path("/usr/share/fonts/truetype/dejavu")
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
SLIDE = """
scene { size: 200x2; fps: 10; duration: 1s; background: black }
rect { x: 100 * t; size: 1x2; fill: white }
"""
STEPS = """
scene { size: 40x2; fps: 10; background: black }
rect dot { size: 1x2; fill: white }
timeline {
  dot.x -> 3 over 0.3s with linear
  mark rest
  wait 2s
  mark again
  dot.x -> 6 over 0.3s with linear
  mark done
}
"""
BUSY = """
scene { size: 24x16; fps: 10; duration: 7s; background: transparent }
circle { position: (12 + 9 * sin(3 * t), 8 + 5 * cos(2 * t)); radius: 3; fill: #f80a }
rect { x: 3 * t; size: 2x2; fill: blue }
"""
GRID = """
scene { grid: 6x2; fps: 10; duration: 0.3s }
text { content: "a日本{frame}"; fill: red }
"""


@pytest.fixture(autouse=True)
def inputs(scene, tmp_path):
    for name, source in {"slide": SLIDE, "steps": STEPS, "busy": BUSY, "grid": GRID}.items():
        scene(source, f"{name}.anim")
    first, *rest = (Image.new("RGB", (8, 4), color) for color in (RED, GREEN, BLUE))
    first.save(tmp_path / "uneven.gif", save_all=True, append_images=rest, duration=[100, 3000, 200])
    first.save(tmp_path / "even.gif", save_all=True, append_images=rest, duration=200)
    (tmp_path / "art.txt").write_text("a日本0\n█▀\n\f\na日本1\n█▄\n\f\na日本2\n██\n", encoding="utf-8")


@pytest.fixture
def info(animc):
    return lambda *args: json.loads(animc("info", "--json", *args).stdout)


@pytest.fixture
def frames(animc, tmp_path):
    """The RGB pictures that a command gives."""

    def render(*args):
        animc(*args, "-o", "frames.ppm")
        stream, pictures = io.BytesIO((tmp_path / "frames.ppm").read_bytes()), []
        while stream.readline():
            width, height = map(int, stream.readline().split())
            stream.readline()
            samples = np.frombuffer(stream.read(width * height * 3), np.uint8)
            pictures.append(samples.reshape(height, width, 3))
        return np.array(pictures)

    return render


def colors(pictures):
    return [tuple(picture[-1, -1]) for picture in pictures]


def places(pictures):
    return [int(picture[0, :, 0].argmax()) for picture in pictures]


@pytest.mark.parametrize("flags, shown, delays", [
    ("--frames=1s:2s", [GREEN], [1]),
    ("--frames=1s", [GREEN], [3]),
    ("--frames=50ms:3.2s", [RED, GREEN, BLUE], [0.05, 3, 0.1]),
    ("--frames=:3.1s", [RED, GREEN], [0.1, 3]),
    ("--frames=3s:3.3s", [GREEN, BLUE], [0.1, 0.2]),
    ("--frames=2s:", [GREEN, BLUE], [1.1, 0.2]),
    ("--frames=1:2", [GREEN, BLUE], [3, 0.2]),
    ("--max-idle=150ms", [RED, GREEN, BLUE], [0.1, 0.15, 0.15]),
    ("--speed=2", [RED, GREEN, BLUE], [0.05, 1.5, 0.1]),
    ("--reverse", [BLUE, GREEN, RED], [0.2, 3, 0.1]),
    ("--bounce", [RED, GREEN, BLUE, GREEN], [0.1, 3, 0.2, 3]),
    ("--bounce --reverse", [BLUE, GREEN, RED, GREEN], [0.2, 3, 0.1, 3]),
    ("--bounce --frames=1", [GREEN], [3]),
    ("--reverse --speed=2 --max-idle=1s --frames=1s:", [BLUE, GREEN], [0.1, 0.5]),
])
def test_times_on_a_reel_with_uneven_delays(frames, info, flags, shown, delays):
    assert colors(frames("uneven.gif", *flags.split())) == shown
    assert info("uneven.gif", *flags.split())["delays"] == delays


def test_even_reels_and_other_rates_still_choose_whole_frames(frames):
    assert colors(frames("even.gif", "--frames=0.1s:0.4s")) == [GREEN, BLUE]
    assert colors(frames("uneven.gif", "--frames=1s:2s", "--fps=2")) == [GREEN] * 3


def test_fps_and_hold_follow_the_edits(frames, info):
    flags = ["uneven.gif", "--hold=0.1s", "--fps=20", "--reverse", "--speed=2", "--max-idle=0.3s"]
    assert colors(frames(*flags)) == [BLUE] * 2 + [GREEN] * 3 + [RED] * 3
    assert info("slide.anim", "--fps=30000/1001")["fps"] == pytest.approx(30000 / 1001)


@pytest.mark.parametrize("flags, expected, fps", [
    ("--speed=2", range(0, 100, 10), 20),
    ("--speed=0.5 --fps=10", range(0, 100, 5), 10),
    ("--speed=2 --fps=10", range(0, 100, 20), 10),
    ("--reverse --fps=20", range(95, -1, -5), 20),
    ("--frames=2:3 --speed=0.5 --fps=25", range(20, 40, 2), 25),
    ("--frames=2:4 --bounce", [20, 30, 40, 30], 10),
    ("--speed=5 --fps=10 --max-idle=0.2s", [0, 50], 10),
    ("--frames=2:3 --fps=20 --crop=50x2+5+0", [5, 10], 20),
])
def test_a_scene_is_drawn_afresh(frames, info, flags, expected, fps):
    assert places(frames("slide.anim", *flags.split())) == list(expected)
    assert info("slide.anim", *flags.split())["fps"] == fps


@pytest.mark.parametrize("flags, seconds", [("--speed=10", 0.1), ("--speed=10 --bounce", 0.18)])
def test_an_edited_scene_is_slowed_for_gif(animc, info, frames, flags, seconds):
    assert "50 fps" in animc("slide.anim", "-o", "out.gif", "--crop=150x2+0+0", *flags.split()).stderr
    written = info("out.gif")
    assert (written["width"], written["duration"], min(written["delays"])) == (150, seconds, 0.02)
    assert places(frames("out.gif"))[:5] == [0, 20, 40, 60, 80]


def test_marks_choose_frames_and_follow_the_edits(frames, info):
    def marks(*flags):
        return [(mark["name"], mark["time"]) for mark in info("steps.anim", *flags)["marks"]]

    assert marks() == [("rest", 0.3), ("again", 2.3), ("done", 2.6)]
    assert places(frames("steps.anim", "--frames=again:done")) == [3, 4, 5, 6]
    assert places(frames("steps.anim", "--frames=1:rest")) == [1, 2, 3]
    assert marks("--frames=2s:", "--speed=2") == [("again", 0.15), ("done", 0.3)]
    assert marks("--max-idle=0.3s") == [("rest", 0.3), ("again", 0.6), ("done", 0.8)]
    assert marks("--reverse") == [("done", 0.1), ("again", 0.4), ("rest", 2.4)]
    assert info("even.gif")["marks"] == []


def test_a_cast_is_cut_at_its_times_and_markers(animc, info, tmp_path):
    events = [{"version": 2, "width": 4, "height": 1}, [0, "o", "a"], [1, "o", "b"], [1.5, "m", "2nd step"],
              [2, "o", "c"], [2.25, "m", "end"]]
    (tmp_path / "in.cast").write_text("".join(json.dumps(event) + "\n" for event in events))
    assert info("in.cast", "--frames=1s:2s")["delays"] == [1]
    assert info("in.cast", "--frames=1s:2s", "--fps=10")["frames"] == 10
    assert info("in.cast", "--frames=2nd step:end")["delays"] == [0.5, 0.25]
    text = animc("in.cast", "--frames=2nd step:end", "--reverse", "-o", "-", "--format=txt").stdout
    assert text.split() == ["abc", "ab"]


def test_equal_frames_are_one_pause(animc, frames, info):
    animc("steps.anim", "-o", "shots/")
    for source in ("steps.anim", "shots"):
        assert places(frames(source, "--max-idle=0.3s")) == [0, 1, 2, 3, 3, 3, 4, 5, 6]
        assert info(source, "--max-idle=0.25s")["duration"] == 0.85
    assert info("art.txt", "--crop=5x1+0+0", "--max-idle=0.1s")["frames"] == 1


@pytest.mark.parametrize("source", ["busy.anim", "busy.apng", "grid.anim", "art.txt"])
def test_reversing_keeps_every_pixel(animc, frames, source):
    if source == "busy.apng":
        animc("busy.anim", "-o", source)
    forwards = frames(source, "--width=47")
    assert np.array_equal(frames(source, "--width=47", "--reverse", "-j3"), forwards[::-1])
    assert np.array_equal(frames(source, "--width=47", "--bounce", "-j1"), [*forwards, *forwards[-2:0:-1]])


@pytest.mark.parametrize("source", ["grid.anim", "art.txt"])
def test_text_stays_text(animc, frames, source):
    def lines(*flags):
        return animc(source, "-o", "-", "--format=txt", *flags).stdout.replace("\f", "").split()

    assert lines("--crop=6x1+0+0", "--reverse") == ["a日本2", "a日本1", "a日本0"]
    assert lines("--crop=4x1+2+0", "--frames=0") == ["本0"]
    assert lines("--crop=4x1", "--frames=0") == ["a日"]
    assert np.array_equal(frames(source, "--crop=1x2+5+0"), frames(source)[:, :, 50:])


@pytest.mark.parametrize("scale", [1, 2])
def test_a_crop_is_in_the_inputs_pixels(animc, frames, scale):
    animc("busy.anim", "-o", "busy.apng")
    for source in ("busy.anim", "busy.apng"):
        whole = frames(source, "--scale", scale)[:, 3 * scale:11 * scale, 5 * scale:15 * scale]
        assert np.array_equal(frames(source, "--crop=10x8+5+3", "--scale", scale), whole)
        assert np.array_equal(frames(source, "--crop=10x8+5+3", "--width", 10 * scale), whole)


@pytest.mark.parametrize("source, flags, size", [
    ("even.gif", "--width=13", (13, 7)), ("even.gif", "--height=3", (6, 3)),
    ("even.gif", "--width=100 --height=10", (20, 10)), ("even.gif", "--width=10 --height=100", (10, 5)),
    ("busy.anim", "--width=101", (101, 67)), ("slide.anim", "--width=7", (7, 1)),
    ("art.txt", "--width=77", (77, 51)), ("art.txt", "--width=5", (5, 3)),
    ("grid.anim", "--height=33", (50, 33)),
])
def test_sizes(frames, info, source, flags, size):
    described = info(source, *flags.split())
    assert (described["width"], described["height"]) == size
    assert frames(source, "--frames=0", *flags.split()).shape[2:0:-1] == size


def test_text_is_sharp_at_any_width(frames):
    assert np.array_equal(frames("art.txt", "--width=120"), frames("art.txt", "--scale=2"))
    blocks = frames("art.txt", "--crop=3x1+0+1", "--width=50")
    assert set(np.unique(blocks)) == {0, 255}
    assert blocks[2, :, :33].all() and not blocks[2, :, 33:].any()


def test_resizing_only_what_changed_is_resizing_everything(animc, frames):
    animc("busy.anim", "-o", "busy.apng", "--frames=:9")
    for source, last in (("busy.apng", 9), ("art.txt", 2)):
        alone = frames(source, "--width=37", "--frames", last)[0]
        assert np.array_equal(frames(source, "--width=37")[last], alone)


def test_a_large_animation_shrinks_as_its_frames_do(animc, frames):
    animc("busy.anim", "--frames=:3", "--scale=40", "-o", "large.apng", "-o", "large/")
    assert np.array_equal(frames("large.apng", "--width=99", "-j3"), frames("large", "--width=99"))


def test_an_overlay_adds_frames_only_where_it_moves(scene, frames, info):
    scene("scene { fps: 10 }\nrect { x: clamp(10 * (t - 1s), 0, 3); size: 1x1; fill: white }", "over.anim")
    flags = ["uneven.gif", "--overlay=over.anim"]
    assert info(*flags)["delays"] == [0.1, 1, 0.1, 0.1, 1.8, 0.2]
    pictures = frames(*flags)
    assert colors(pictures) == [RED] + [GREEN] * 4 + [BLUE]
    assert [int(picture[0].sum(axis=1).argmax()) for picture in pictures] == [0, 0, 1, 2, 3, 3]
    assert info(*flags, "--fps=5")["frames"] == 17
    assert info(*flags, "--frames=1s")["frames"] == 1


def test_an_overlay_takes_the_edited_input_and_is_drawn_at_the_final_size(scene, frames):
    scene("""param ink = white
             assert scene.width == 4 and scene.height == 2 and scene.duration == 0.3s
             rect { x: 1.5; size: (0.25, 2); fill: ink }""", "over.anim")
    flags = ["--overlay=over.anim", "--crop=4x2+1+1", "--speed=2", "--width=16", "-Dink=blue"]
    picture = frames("even.gif", *flags)[0]
    assert [tuple(pixel) for pixel in picture[4]] == [RED] * 6 + [BLUE] + [RED] * 9


def test_a_scene_and_its_overlay_share_the_defines(animc, scene, frames):
    scene("param paper = white\nscene { size: 2x1; duration: 1f; background: paper }", "under.anim")
    scene("param ink = white\nrect { size: 1x1; fill: ink }", "over.anim")
    flags = ["under.anim", "--overlay=over.anim", "-Dpaper=red"]
    assert [tuple(pixel) for pixel in frames(*flags, "-Dink=blue")[0, 0]] == [BLUE, RED]
    assert "did you mean `ink`" in animc("info", *flags, "-Dinc=blue", status=2).stderr


def test_an_overlay_of_its_own_length(animc, scene, frames, info, tmp_path):
    blink = """scene {{ fps: 5; duration: 0.4s; plays: {} }}
               rect {{ size: 8x4; fill: t < 0.2s ? white : #0000 }}"""
    assert colors(frames("even.gif", "--overlay", scene(blink.format(0)))) == [WHITE, GREEN, WHITE]
    assert colors(frames("even.gif", "--overlay", scene(blink.format(1)))) == [WHITE, GREEN, BLUE]
    assert "cut off" in animc("info", "even.gif", "--speed=9", "--overlay=scene.anim").stderr
    Image.new("RGB", (8, 4), RED).save(tmp_path / "still.png")
    assert colors(frames("still.png", "--overlay=scene.anim")) == [WHITE, RED]
    assert info("still.png", "--overlay", scene("rect { x: 99 * t; size: 1x1 }"))["frames"] == 1


def test_an_overlay_on_text_gives_pixels(scene, frames, info):
    scene("rect { position: (50, 20); size: 10x20; fill: blue }", "over.anim")
    assert info("art.txt", "--overlay=over.anim")["columns"] is None
    for flags in ([], ["--scale=0.75"], ["--width=200"]):
        assert colors(frames("art.txt", "--overlay=over.anim", *flags)) == [BLUE] * 3
    grid = scene("scene { grid: 9x9; background: blue }")
    assert colors(frames("even.gif", "--overlay", grid)) == [BLUE] * 3


def test_an_overlays_files_are_inputs(animc, scene, tmp_path):
    scene("let side = 2", "parts/sizes.anim")
    scene('import "../parts/sizes.anim"\nrect { size: (side, side) }', "captions/over.anim")
    (tmp_path / "here").mkdir()
    command = ["../even.gif", "--overlay=../captions/over.anim", "-o", "out.gif", "--depfile=out.d"]
    assert "--root" in animc(*command, cwd=tmp_path / "here", status=1).stderr
    animc(*command, "--root=../parts", cwd=tmp_path / "here")
    rules = (tmp_path / "here/out.d").read_text()
    assert "over.anim" in rules and "sizes.anim" in rules


@pytest.mark.parametrize("source", ["busy.anim", "art.txt", "uneven.gif"])
def test_all_edits_at_once_with_any_threads(animc, scene, tmp_path, source):
    scene("scene { fps: 20 }\ncircle { x: 9 * t; radius: 2; fill: #0f08 }", "over.anim")
    flags = [source, "--frames=1:", "--crop=5x2+1+0", "--max-idle=1s", "--speed=1.5", "--reverse", "--bounce",
             "--overlay=over.anim", "--width=33"]
    for jobs in (1, 4):
        animc(*flags, "-j", jobs, "-o", f"{jobs}.gif", "-o", f"{jobs}.apng")
    for extension in ("gif", "apng"):
        assert (tmp_path / f"1.{extension}").read_bytes() == (tmp_path / f"4.{extension}").read_bytes()
    animc(*flags, "--verify", "-o", "1.gif", "-o", "1.apng")


def test_fonts_are_tried_in_order(frames, tmp_path):
    (tmp_path / "letters.txt").write_text("aא", encoding="utf-8")
    serif, sans = (["--font", FONTS / name] for name in ("DejaVuSerif.ttf", "DejaVuSans-Bold.ttf"))
    both, only_serif, only_sans = (frames("letters.txt", *flags)[0] for flags in (serif + sans, serif, sans))
    assert np.array_equal(both[:, :10], only_serif[:, :10]) and not np.array_equal(both, only_sans)
    assert both[:, 10:].sum() > 1.3 * only_serif[:, 10:].sum(), "the Hebrew letter is bold"


@pytest.mark.parametrize("command, words", [
    ("even.gif --scale=2 --width=9", "cannot be used together"),
    ("even.gif --crop=8x4+1+0", "which is 8x4 pixels"),
    ("art.txt --crop=60x40+0+0", "which is 6x2 characters"),
    ("slide.anim --crop=1x3+0+0", "which is 200x2 pixels"),
    ("even.gif --crop=4:4:0:0", "640x360+20+10"),
    ("even.gif --crop=0x4+0+0", "640x360+20+10"),
    ("even.gif --crop=4x4+1", "640x360+20+10"),
    ("even.gif --speed=-1", "--reverse"),
    ("even.gif --max-idle=2", "with its unit"),
    ("even.gif --max-idle=0s", "from 1ms"),
    ("even.gif --fps=30/0", "30000/1001"),
    ("even.gif --overlay=uneven.gif", "takes a scene"),
    ("even.gif --frames=intro", "has no marks"),
    ("steps.anim --frames=agian:", "did you mean `again`"),
    ("steps.anim --frames=again:rest", "--reverse"),
    ("uneven.gif --frames=2s:1s", "from 2s to 1s"),
    ("uneven.gif --frames=1s:4s", "past the end"),
    ("art.txt --fallback-font=a.ttf", "did you mean `--font`"),
    ("grid.anim --theme=dracula", "`--theme` is for"),
    ("art.txt --theme=draculla", "dracula"),
    ("even.gif --overlay=slide.anim -Dink=red", "`ink`"),
])
def test_senseless_flags_are_explained(animc, command, words):
    assert words in animc(*command.split(), "-o", "out.gif", status=2).stderr


def test_a_missing_scratch_folder_is_named(animc, tmp_path):
    stderr = animc("even.gif", "--reverse", "-o", "out.gif", env={"TMPDIR": "nowhere"}, status=1).stderr
    assert "`nowhere`" in stderr and not (tmp_path / "out.gif").exists()


@pytest.mark.slow
def test_memory_does_not_grow_with_length(animc_path, scene, tmp_path):
    scene("rect { x: 9 * t; size: 9x9 }", "over.anim")

    def peak(seconds):
        scene(f"scene {{ size: 320x240; duration: {seconds}s }}\ncircle {{ x: 99 * sin(t); radius: 99 }}")
        command = [animc_path, "scene.anim", "--reverse", "--overlay=over.anim", "-o", "out.apng", "-j2"]
        environment = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=1"}
        with subprocess.Popen(command, cwd=tmp_path, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss

    assert peak(30) < peak(3) + 40_000


def test_one_picture_says_that_its_overlay_stands_still(animc, scene, tmp_path):
    Image.new("RGB", (200, 90), "white").save(tmp_path / "photo.png")
    scene('import "@std/screen"\ncaption { content: "Hi"; start: -1s }\n', "moving.anim")
    scene("rect { size: 4x4 }\n", "still.anim")
    assert "as it is at 0s" in animc("photo.png", "--overlay=moving.anim", "-o", "out.png").stderr
    assert len(Image.open(tmp_path / "out.png").getcolors(10000)) > 2
    assert animc("photo.png", "--overlay=still.anim", "-o", "out.png").stderr == ""
    assert animc("uneven.gif", "--overlay=moving.anim", "-o", "out.gif").stderr == ""
