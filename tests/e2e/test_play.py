"""`animc play` in an emulated terminal."""

import re
import shlex
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from window import Window

LEFT, RIGHT, HOME, END = "\x1b[D", "\x1bOC", "\x1b[H", "\x1b[4~"
KITTY = b"\x1b_Gi=31;OK\x1b\\\x1b[?62;4c"
SIXEL = b"\x1b[6;20;10t\x1b[?62;4;22c"
PLAIN = b"\x1b[?4;42c"

MOVING = """
scene { size: 61x40; fps: 10; duration: 1s; background: #204060 }
circle { radius: 9; x: 10 + 40 * t; y: 20; fill: orange }
"""
ASSERTING = MOVING + "assert frame < 5\n"


@pytest.fixture
def window(tmp_path):
    windows = []

    def launch(command, **options):
        windows.append(Window(command, tmp_path, **options))
        return windows[-1]

    yield launch
    for each in windows:
        each.close()


@pytest.fixture
def play(window, animc_path):
    return lambda *args, **options: window([animc_path, "play", *args], **options)


@pytest.fixture
def reel(scene):
    return scene("\f\n".join(f"title\npage {i}\n" for i in range(5)), "reel.txt")


@pytest.fixture
def frame_of(animc, tmp_path):
    def render(name, *flags):
        animc(name, "-o", "frame.png", *flags)
        return np.array(Image.open(tmp_path / "frame.png").convert("RGBA"))

    return render


def rewind(player):
    player.wait_for("q quit")
    player.press(HOME)
    player.wait_for(r"paused +frame +0/")


def test_keys_step_and_only_changed_rows_are_redrawn(play, reel):
    player = play(reel)
    rewind(player)
    player.drawn.clear()
    player.press(RIGHT * 3 + LEFT)
    player.wait_for(r"^title +\npage 2\n+paused   frame 2/4  0\.20/0\.50 s  space play")
    assert set(player.drawn) == {2, 24}
    player.press(END)
    player.wait_for("page 4")
    player.press(RIGHT)
    player.wait_for("page 0")
    player.press(" ")
    player.wait_for("playing")
    player.press(" ")
    player.wait_for("paused")


def test_jumps_by_a_second_and_by_mark(play, scene):
    player = play(scene("""scene { grid: 9x1; fps: 10; duration: 5s }
        text { content: "at{frame}x" }
        timeline { wait 1.2s; mark one; wait 1.35s; mark two }"""))
    rewind(player)
    for keys, frame in [("l", 10), ("\x1b[1;2C", 20), ("j", 10), ("\x1b[1;2Dj", 0), ("]", 12), ("]", 26),
                        ("]", 49), ("[", 26), ("lll", 49), ("[[", 12), ("[", 0)]:
        player.press(keys)
        player.wait_for(rf"(?s)at{frame}x.*paused +frame +{frame}/")


def test_plays_end_on_the_last_frame_and_never_early(play, reel):
    start = time.monotonic()
    player = play(reel, "--plays", "2", "--fps", "20")
    player.wait_for(r"page 4\n+ended +frame 4/4")
    assert time.monotonic() - start >= 0.5
    seen = len(player.output)
    player.press(" ")
    player.wait(lambda: b"playing" in player.output[seen:])
    player.press("q")
    assert player.finish() == 0


def test_frames_are_skipped_to_keep_time(play, scene):
    player = play(scene(MOVING), "--fps", "1000", "--plays", "1")
    player.wait_for("ended +frame 999/999")
    assert player.drawn.count(24) < 200


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs /proc")
def test_a_paused_player_never_wakes(play, reel):
    player = play(reel)
    rewind(player)

    def sleeps():
        status = Path(f"/proc/{player.process.pid}/status").read_text()
        return re.search(r"State:\s+S.*\nvoluntary_ctxt_switches:\s+(\d+)", status, re.S)

    player.wait(sleeps)
    before = sleeps()[1]
    assert not player.read(0.3)
    assert sleeps()[1] == before


@pytest.mark.parametrize("key, status", [("q", 0), ("\x1b", 0), ("\x03", -signal.SIGINT)])
def test_keys_that_quit(play, reel, key, status):
    player = play(reel)
    player.wait_for("playing")
    assert not player.is_restored()
    player.press(key)
    assert player.finish() == status


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_signals_restore_the_terminal(play, scene, number):
    player = play(scene(MOVING), replies=KITTY)
    player.wait_for("playing")
    player.process.send_signal(number)
    assert player.finish() == -number


def test_an_error_is_printed_after_the_terminal_is_restored(play, scene):
    player = play(scene(ASSERTING), "--frames", "5:")
    assert player.finish() == 1
    assert b"scene.anim:4:" in player.output.split(b"?1049l")[-1]


def test_suspending_gives_the_terminal_back(window, animc_path, reel):
    script = f"set -m; {shlex.quote(str(animc_path))} play {reel}; echo stopped; read line; fg"
    player = window(["sh", "-c", script])
    rewind(player)
    player.press("\x1a")
    player.wait(lambda: b"stopped\r\n" in player.output and player.is_restored())
    player.rows.clear()
    player.press("\n")
    player.wait_for(r"page 0\n+paused")
    player.press("q")
    assert player.finish() == 0


def test_text_is_cropped_and_follows_a_resize(play, scene):
    player = play(scene("abcd\u6f22z\n2\n3\n4\n", "wide.txt"), size=(5, 3))
    player.wait_for("^abcd \n2    \nplayi$")
    player.resize(7, 6)
    player.wait_for("^abcd\u6f22z\n2 +\n3 +\n4 +\n\nplaying$")
    player.resize(1, 1)
    player.wait_for("^p$")


@pytest.mark.parametrize("size, flags", [((30, 24), ["--columns", "30"]), ((70, 24), []),
                                         ((130, 50), ["--columns", "122", "--scale", "2"])])
def test_half_blocks_fit_the_window(play, animc, scene, size, flags):
    animc(scene(MOVING), "--frames", "3", "-o", "still.png")
    expected = animc("still.png", "-o", "-", "--format", "ans", *flags).stdout.splitlines()
    player = play("scene.anim", "--frames", "3", size=size, replies=PLAIN)
    player.wait_for("playing")
    assert [player.rows[row] for row in sorted(player.rows)[:-1]] == expected


def test_a_tall_picture_stays_above_the_status(play, scene):
    player = play(scene("scene { size: 1x900; duration: 1f; background: red }"), size=(9, 4))
    player.wait_for("^▀\n▀\n▀\nplaying")


def test_kitty_images_are_the_frames(play, scene, frame_of):
    player = play(scene(MOVING), "--background", "#0008", replies=KITTY)
    rewind(player)
    player.press(RIGHT * 3)
    player.wait(lambda: player.images and "frame 3/" in player.text())
    kind, image = player.images[-1]
    assert kind == "kitty"
    assert np.array_equal(image, frame_of("scene.anim", "--frames", "3", "--background", "#0008"))
    player.press("q")
    assert player.finish() == 0
    assert player.output.rfind(b"a=d") > player.output.rfind(b"a=T")


def test_a_kitty_image_stays_until_the_next_is_shown(play, scene):
    player = play(scene(MOVING), replies=KITTY)
    player.wait(lambda: len(player.images) > 3)
    actions = re.findall(rb"\x1b_Ga=([Td]),[^;\x1b]*i=(\d+)", player.output)
    (_, one), (_, other) = actions[:2]
    assert one != other
    assert actions[:5] == [(b"T", one), (b"T", other), (b"d", one), (b"T", one), (b"d", other)]


def test_sixel_images_keep_within_the_limit_of_the_terminal(play, scene):
    player = play(scene(MOVING), "--frames", "3", "--scale", "6", replies=b"\x1b[?2;0;183;1000S" + SIXEL)
    player.wait(lambda: player.images)
    assert player.images[-1][1].shape == (120, 183, 4)
    player.resize(90, 24)
    player.wait(lambda: player.output.count(b"\x1b[?2;1;0S") == 2)
    player.press("\x1b[?2;0;1000;60S")
    player.wait(lambda: player.images[-1][1].shape[0] == 60)


def test_sixel_images_are_the_frames(play, scene, frame_of):
    player = play(scene(MOVING), "--frames", "3", replies=SIXEL)
    player.wait(lambda: player.images)
    kind, image = player.images[0]
    assert kind == "sixel"
    # Its colours are whole percentages.
    assert np.abs(image.astype(int) - frame_of("scene.anim", "--frames", "3")).max() <= 2


def test_sixel_reduces_colours_and_shows_black_behind(play, tmp_path):
    pixels = np.random.default_rng(1).integers(0, 256, (31, 50, 4), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "noise.png")
    player = play("noise.png", "--graphics", "sixel")
    player.wait(lambda: player.images)
    image = player.images[0][1]
    assert (image[..., 3] == 255).all()
    assert np.abs(image[..., :3] - pixels[..., :3] * (pixels[..., 3:] / 255)).mean() < 12


def test_sixel_keeps_the_colour_of_a_speck_on_a_gradient(play, tmp_path):
    pixels = np.zeros((180, 256, 3), np.uint8)
    pixels[..., 1], pixels[..., 2] = np.arange(180)[:, None], np.arange(256)
    pixels[90, 101] = 255, 0, 0
    Image.fromarray(pixels).save(tmp_path / "speck.png")
    player = play("speck.png", replies=SIXEL)
    player.wait(lambda: player.images)
    image = player.images[0][1][..., :3].astype(int)
    assert list(image[90, 101]) == [255, 0, 0]
    assert np.abs(image - pixels).mean() < 3


def test_a_late_reply_counts_and_images_shrink_to_fit(play, scene, frame_of):
    player = play(scene(MOVING), "--frames", "3", "--scale", "6", size=(40, 7))
    player.wait_for("▀")
    player.press(SIXEL.decode())
    player.wait(lambda: player.images)
    assert "▀" not in player.text()
    halved = frame_of("scene.anim", "--frames", "3", "--scale", "6").reshape(120, 2, 183, 2, 4).mean((1, 3))
    assert np.abs(player.images[0][1] - halved).max() <= 3


@pytest.mark.parametrize("flags, term", [(["--graphics", "blocks"], "xterm"), ([], "tmux-256color")])
def test_blocks_without_asking(play, scene, flags, term):
    player = play(scene(MOVING), *flags, replies=KITTY, term=term)
    player.wait_for("▀")
    assert b"\x1b_" not in player.output


def test_keys_work_when_the_input_is_standard_input(play, scene, tmp_path):
    with open(tmp_path / scene(MOVING)) as source:
        player = play("-", stdin=source.fileno())
    rewind(player)
    player.press("q")
    assert player.finish() == 0


def test_wrong_uses(animc, play, reel):
    assert "needs a terminal" in animc("play", reel, status=1).stderr
    assert "not `ascii`" in animc("play", reel, "--graphics", "ascii", status=2).stderr
    assert "means nothing" in animc("play", reel, "-o", "a.gif", status=2).stderr
    assert "standard input" in animc("play", "-", "--watch", status=2).stderr
    assert play(reel, term="dumb").finish() == 1
    assert play("missing.anim").finish() == 1


def test_names_and_sources_send_no_control_sequences(play, scene):
    title = "\x1b]0;owned\x07\u009b5n"
    player = play(scene(f"{title} {{", f"{title}.anim"), "--watch")
    player.wait_for("(?s)owned.*error.*waiting for a change")
    player.press("q")
    assert player.finish() == 1
    assert not re.search("\x1b]|\x07|\u009b", player.output.decode())


def test_a_long_error_is_wrapped(play, scene):
    player = play(scene(MOVING + "rect { size: 4x4; colour: red }\n"), "--watch", size=(20, 12))
    player.wait_for(r"scene.anim:4:19: err\nor: `rect` has no pr\noperty `colour`\n  4 \| rect { size: 4\n")


def test_watching_keeps_the_position_and_the_last_good_scene(play, scene):
    def counter(word):
        return ('scene { grid: 20x1; blank: " "; fps: 10; duration: 1s }\n'
                f'text {{ content: "{word} {{frame}}" }}\n')

    player = play(scene("nonsense {"), "--watch")
    player.wait_for("(?s)error.*waiting")
    scene(counter("old"))
    player.wait_for("old")
    rewind(player)
    player.press(RIGHT * 3)
    player.wait_for("old 3")
    scene(counter("broken") + "assert frame < 8\n")
    player.wait_for(r"(?s)old 3.*scene\.anim:3:\d+: error")
    player.press(RIGHT)
    player.wait_for("(?s)old 4.*error")
    scene(counter("new"))
    player.wait_for(r"new 4 *\n+paused +frame 4/")
    player.press("q")
    assert player.finish() == 0
