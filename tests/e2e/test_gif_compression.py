"""What --effort and --lossy may change in a GIF, and what they may not."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

from pictures import assert_same_frames, gif_frames, read_folder

HEAD = "scene {{ size: {size}; fps: 10; duration: 1.2s; background: {background} }}\n"
BALLS = """
for i in range({count}) {{
  circle {{
    position: (10 + (i * 37 + frame * (i % 4)) % {width}, 8 + i * 23 % {height})
    radius: 4 + i % 5
    fill: rgb({colour})
  }}
}}
"""
MANY_COLOURS = "i * 53 % 256, i * 101 % 256, i * 29 % 256"


def balls(width, height, count, background, colour=MANY_COLOURS):
    return (HEAD.format(size=f"{width}x{height}", background=background)
            + BALLS.format(count=count, width=width - 20, height=height - 16, colour=colour))


SCENES = {
    "few_colours": balls(120, 80, 12, "#102030", "250, 200, 40"),
    "busy": balls(400, 240, 500, "#102030"),
    "ramp": balls(160, 90, 30, "linear_gradient((0, 0), (160, 90), [#1d2b53, #ffa300])"),
    "clear": balls(200, 120, 150, "transparent", "i % 2 * 255, 90, 200"),
}


@pytest.fixture(params=SCENES)
def render(request, animc, scene, tmp_path):
    """Gives the GIF's bytes and frames for some flags; `truth` holds the exact frames."""
    name = scene(SCENES[request.param])

    def run(*flags, env=None):
        animc(name, *flags, "-o", "out.gif", env=env)
        return (tmp_path / "out.gif").read_bytes(), gif_frames(tmp_path / "out.gif", 10)

    animc(name, "-o", "truth/%02d.png")
    run.truth = read_folder(tmp_path / "truth")
    return run


def squared_error(frame, truth):
    return ((frame[..., :3].astype(int) - truth[..., :3]) ** 2).sum(-1) * (frame[..., 3] > 0)


def test_efforts_show_the_same_pixels(render):
    default, frames = render()
    assert_same_frames(render("--effort", 1)[1], frames)
    smallest, same = render("--effort", 3)
    assert_same_frames(same, frames)
    assert len(smallest) < len(default)


@pytest.mark.parametrize("flags", [("--effort", 3), ("--lossy", 80)])
def test_bytes_ignore_threads_and_vector_code(render, flags):
    assert render(*flags, "-j", 1)[0] == render(*flags, "-j", 3, env={"ANIM_NO_SIMD": "1"})[0]


def test_lossy_is_smaller_and_its_error_bounded(render):
    exact_bytes, exact = render()
    lossy_bytes, lossy = render("--lossy", 80)
    assert len(lossy_bytes) < len(exact_bytes)
    for frame, reference, truth in zip(lossy, exact, render.truth, strict=True):
        assert np.array_equal(frame[..., 3], reference[..., 3])
        # A pixel may be left as it is while it stays within 10 of one entry, which adds twice that.
        bound = np.sqrt(squared_error(reference, truth) + 80 * 10) + 20
        assert (np.sqrt(squared_error(frame, truth)) <= bound).all()


def test_lossy_never_flickers(render):
    frames = render("--lossy", 200)[1]
    for n in range(1, len(frames)):
        still = (render.truth[n] == render.truth[n - 1]).all(-1) & (frames[n][..., 3] > 0)
        assert still.any()
        assert np.array_equal(frames[n][still], frames[n - 1][still])


@pytest.mark.parametrize("render", ["few_colours", "busy"], indirect=True)
def test_lossy_leaves_no_trail_on_a_background(render):
    for frame, truth in zip(render("--lossy", 200)[1], render.truth, strict=True):
        background = (truth == (0x10, 0x20, 0x30, 255)).all(-1)
        assert background.any()
        assert np.array_equal(frame[background], truth[background])


@pytest.mark.parametrize("colours", [2, 15, 16, 31, 32, 255])
@pytest.mark.parametrize("size", [(301, 203), (641, 399)])
def test_noise_comes_back_exactly_at_every_code_size(animc, tmp_path, colours, size):
    random = np.random.default_rng(colours)
    table = np.array([(i, 255 - i, i * 7 % 256, 255) for i in range(colours)], np.uint8)
    truth = [table[random.integers(colours, size=size[::-1])] for _ in range(2)]
    (tmp_path / "reel").mkdir()
    for n, frame in enumerate(truth):
        Image.fromarray(frame).save(tmp_path / "reel" / f"{n}.png")
    animc("reel", "--fps", 10, "-o", "out.gif")
    assert_same_frames(gif_frames(tmp_path / "out.gif", 10), truth)


def disposals(path):
    with Image.open(path) as gif:
        return [frame.disposal_method for frame in ImageSequence.Iterator(gif)]


@pytest.mark.parametrize("flags", [(), ("--lossy", 20), ("--colors", 31)])
@pytest.mark.parametrize("is_clear", [False, True])
def test_what_flashes_is_taken_back_at_the_highest_effort(animc, tmp_path, flags, is_clear):
    random = np.random.default_rng(3)
    table = np.array([(i * 9, 255 - i * 5, i * 70 % 256, 255) for i in range(24)], np.uint8)
    base, flash, other = (table[random.integers(24, size=(60, 80))] for _ in range(3))
    truth = [base.copy() for _ in range(9)]
    truth[1][5:50, 5:60] = flash[5:50, 5:60]  # undone exactly
    truth[3][10:, 20:] = flash[10:, 20:]  # twice running, and with a change that stays
    truth[4][:40, :70] = other[:40, :70]
    truth[7][20:, :60] = other[20:, :60]
    for frame in truth[5:]:
        frame[2:6, 72:78] = table[0]
    (tmp_path / "reel").mkdir()
    for n, frame in enumerate(truth):
        if is_clear:
            frame[:4, :4] = frame[50:, :10 * (n >= 6)] = 0
        Image.fromarray(frame).save(tmp_path / "reel" / f"{n}.png")
    animc("reel", "--fps", 10, *flags, "-o", "default.gif")
    animc("reel", "--fps", 10, *flags, "--effort", 3, "-o", "out.gif")
    shown = [frame * (frame[..., 3:] > 0) for frame in gif_frames(tmp_path / "out.gif", 10)]
    assert_same_frames(shown, truth)
    restored = [n for n, disposal in enumerate(disposals(tmp_path / "out.gif")) if disposal == 3]
    assert restored[:3] == [1, 3, 4] and len(restored) == 4
    assert (tmp_path / "out.gif").stat().st_size < 0.75 * (tmp_path / "default.gif").stat().st_size
