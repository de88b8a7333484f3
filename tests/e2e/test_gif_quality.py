"""The colours of a GIF: limits, dither, mattes and further palettes."""

import numpy as np
import pytest
from PIL import Image

from pictures import assert_same_frames, gif_frames, read_folder

FPS = 10

# A disc crosses a gradient in the lower half, and a flat panel stands above it.
GRADIENT = """
scene { size: 192x96; fps: 10; duration: 1s }
rect { size: scene.size; fill: linear_gradient((0, 0), (192, 40), [#102060, #e04080, #ffe070]) }
rect { position: (120, 4); size: 24x16; fill: #4b8a3c }
circle { position: (20 + frame * 15, 72); radius: 14; fill: #20c0d0 }
"""

# The strip at the top never changes.
SLIDES = """
scene { size: 192x96; fps: 10; duration: 4s }
rect { size: scene.size; fill: linear_gradient((0, 0), (192, 96), [#10104a, #2a9df4, #d0f4ff]) }
rect {
  size: scene.size; opacity: clamp((frame - 10) / 4, 0, 1)
  fill: linear_gradient((192, 0), (0, 70), [#400010, #f03010, #ffe060])
}
rect {
  size: scene.size; opacity: clamp((frame - 26) / 4, 0, 1)
  fill: linear_gradient((0, 0), (150, 90), [#002010, #20c060, #f0a0ff])
}
rect { size: 192x12; fill: linear_gradient((0, 0), (192, 5), [#222, #a8e]) }
"""

DISC = """
scene { size: 48x32; fps: 10; duration: 0.5s; background: transparent }
circle { position: (12.3 + frame * 5, 16); radius: 9; fill: #e02020 }
"""


@pytest.fixture
def gif(animc, tmp_path):
    def render(source, *flags):
        animc(source, "--fps", FPS, "-o", "out.gif", *flags)
        return np.array(gif_frames(tmp_path / "out.gif", FPS))

    return render


@pytest.fixture
def truth(animc, tmp_path):
    def render(source):
        animc(source, "-o", "truth/%03d.png")
        return np.array(read_folder(tmp_path / "truth"))

    return render


@pytest.fixture
def reel(tmp_path):
    def write(frames):
        (tmp_path / "reel").mkdir()
        for number, frame in enumerate(frames):
            Image.fromarray(frame).save(tmp_path / "reel" / f"{number:03d}.png", compress_level=1)
        return "reel"

    return write


def color_count(frames):
    return len(np.unique(np.ascontiguousarray(frames).view(np.uint32)))


def error(left, right):
    """The mean squared difference of a channel."""
    return np.mean((left[..., :3].astype(float) - right[..., :3]) ** 2)


def blurred(frames):
    count, height, width, _ = frames.shape
    return frames.reshape(count, height // 8, 8, width // 8, 8, 4).mean((2, 4))


def filled(count, width, height, color):
    return np.tile(np.array([*color, 255], np.uint8), (count, height, width, 1))


def ramp(width, height, start, end):
    share = np.add.outer(np.arange(height) * 0.37, np.arange(width)) / (width + height * 0.37)
    return (np.array([*start, 255]) + share[..., None] * np.subtract([*end, 255], [*start, 255])).astype("u1")


@pytest.mark.parametrize("flags", [(), ("--dither",)])
@pytest.mark.parametrize("limit", [2, 5, 16, 256])
def test_the_whole_animation_keeps_to_the_limit(gif, scene, limit, flags):
    assert limit * 0.8 <= color_count(gif(scene(SLIDES), "--colors", limit, *flags)) <= limit


def test_a_small_palette_is_no_worse_than_median_cut_and_keeps_the_shapes(gif, truth, scene):
    source = scene(GRADIENT)
    expected, actual = truth(source), gif(source, "--colors", 16)
    tall = Image.fromarray(np.vstack(expected)).convert("RGB")
    theirs = np.array(tall.quantize(16, dither=Image.Dither.NONE).convert("RGBA")).reshape(expected.shape)
    assert error(actual, expected) <= error(theirs, expected)
    assert tuple(actual[0, 10, 130, :3]) == (0x4B, 0x8A, 0x3C)
    assert tuple(actual[0, 72, 20, :3]) == (0x20, 0xC0, 0xD0)


@pytest.mark.parametrize("flags", [(), ("--dither",)])
def test_a_limit_that_is_not_exceeded_changes_nothing(gif, reel, flags):
    frames = filled(200, 16, 16, (9, 9, 9))
    frames[101, 3, 3, :3] = (10, 9, 9)
    frames[:, 8:, :, :3] = (200, 0, 0)
    assert_same_frames(list(gif(reel(frames), "--colors", 3, *flags)), list(frames))


def test_colours_between_the_samples_of_a_large_animation_are_exact(animc, scene, tmp_path):
    source = scene("""
        scene { size: 1000x1000; fps: 10; duration: 4s; background: #123456 }
        rect { position: (5, 5); size: 1x1; fill: frame == 6 ? #123457 : #123456 }
        rect { position: (9, 5); size: 1x1; fill: frame == 6 ? #ff8000 : #123456 }
    """)
    animc(source, "-o", "out.gif")
    frames = gif_frames(tmp_path / "out.gif", FPS)
    assert [frame[5, 5, 2] for frame in frames[5:8]] == [0x56, 0x57, 0x56]
    assert tuple(frames[6][5, 9, :3]) == (255, 128, 0)


def test_dither_evens_out_bands(gif, truth, scene):
    source = scene(GRADIENT)
    expected = blurred(truth(source))
    plain, dithered = (blurred(gif(source, "--colors", 8, *flags)) for flags in [(), ("--dither",)])
    assert error(dithered, expected) < error(plain, expected) / 2


def test_dither_reaches_gradients_whose_bands_are_wide(gif, reel):
    frames = np.array([ramp(256, 32, (20, 20, 20), (36, 36, 36))])
    row = gif(reel(frames), "--colors", 3, "--dither")[0, 16, :, 0]
    assert np.count_nonzero(np.diff(row)) > 40


@pytest.mark.parametrize("flags", [(), ("--colors", 3), ("--colors", 12)])
def test_dither_stands_still_and_spares_flat_areas(gif, truth, scene, flags):
    source = scene(GRADIENT)
    expected, actual = truth(source), gif(source, "--dither", *flags)
    still = (expected[1:] == expected[:-1]).all(3)
    assert np.array_equal(actual[1:][still], actual[:-1][still])
    assert color_count(actual[:, 4:20, 120:144]) == 1


def test_a_matte_makes_partly_clear_pixels_opaque(gif, truth, scene):
    source = scene(DISC)
    drawn, actual = truth(source), gif(source, "--matte", "#2040ff")
    alpha = drawn[..., 3:] / 255
    shown = drawn[..., 3] > 0
    assert np.any(shown & (drawn[..., 3] < 128))
    assert np.array_equal(actual[..., 3], shown * 255)
    blended = drawn[..., :3] * alpha + np.array([0x20, 0x40, 0xFF]) * (1 - alpha)
    assert np.abs(actual[..., :3] - blended)[shown].max() <= 0.51


@pytest.mark.parametrize("background", ["black", "transparent"])
def test_slides_get_palettes_of_their_own_and_what_stays_does_not_flicker(gif, truth, scene, background):
    source = scene(SLIDES.replace("fps: 10", f"fps: 10; background: {background}"))
    expected, actual = truth(source), gif(source)
    assert max(error(actual[n], expected[n]) for n in (5, 20, 35)) < 1
    assert max(error(left, right) for left, right in zip(actual, expected)) < 10
    assert (actual[:, :12] == actual[0, :12]).all()


def test_a_stretch_that_no_sample_falls_in_gets_its_colours(gif, reel):
    frames = np.array([ramp(300, 24, (0, 40, 90), (255, 200, 0))] * 100)
    frames[2:4] = ramp(300, 24, (10, 30, 100), (245, 210, 10))
    actual = gif(reel(frames))
    assert color_count(frames[0]) > 255
    assert max(error(actual[n], frames[n]) for n in (2, 3)) < 2


@pytest.mark.parametrize("source, flags", [
    (SLIDES, ()), (SLIDES, ("--dither",)), (SLIDES, ("--colors", 9)), (GRADIENT, ("--colors", 9, "--dither")),
    (DISC, ("--matte", "white", "--colors", 4, "--dither"))])
def test_bytes_ignore_threads_and_vector_code(animc, scene, tmp_path, source, flags):
    animc(scene(source), *flags, "-j", 1, "-o", "one.gif")
    animc(scene(source), *flags, "-j", 7, "-o", "many.gif", env={"ANIM_NO_SIMD": "1"})
    assert (tmp_path / "one.gif").read_bytes() == (tmp_path / "many.gif").read_bytes()


CROWD = """
scene { size: 120x80; fps: 10; duration: 1.2s; background: transparent }
for i in range(40) {
  circle {
    position: (10 + (i * 37 + frame * (i % 4)) % 100, 8 + i * 23 % 64)
    radius: 4 + i % 5
    fill: rgb(i * 53 % 256, i * 101 % 256, i * 29 % 256)
  }
}
"""


def test_what_stays_does_not_flicker_on_a_clear_background(gif, truth, scene):
    shown, wanted = gif(scene(CROWD)), truth(scene(CROWD))
    stays = (wanted[1:] == wanted[:-1]).all(axis=-1)
    flickers = stays & (shown[1:] != shown[:-1]).any(axis=-1)
    assert stays.any() and flickers.sum() == 0


SHADOWS = """
scene { size: 400x200; fps: 10; duration: 0.4s; background: #f4f4f4 }
rect { size: 400x70; fill: linear_gradient(20deg, [navy, orchid, gold, teal]) }
for i in range(4) {
  circle {
    position: (50 + 100 * i + frame, 125); radius: 36
    fill: linear_gradient(60deg, [hsl(90 * i, 0.8, 0.75), hsl(90 * i + 80, 0.7, 0.5)])
    shadow: #0006; shadow_blur: 20; shadow_offset: (0, 10)
  }
}
"""


def test_a_soft_shadow_among_many_colours_has_no_rings(gif, truth, scene):
    exact = truth(scene(SHADOWS))[..., :3].astype(int)
    shaded = (np.ptp(exact, axis=-1) == 0) & (exact[..., 0] < 0xf4)
    drawn = gif(scene(SHADOWS))[..., :3].astype(int)
    assert shaded.mean() > 0.2 and len(np.unique(exact @ (1, 256, 65536))) > 1000
    assert np.percentile(np.ptp(drawn[shaded], axis=-1), 99) <= 2, "the grey has a tint"
    assert np.abs(drawn - exact)[shaded].mean() < 0.4
