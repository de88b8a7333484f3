"""GIFs made from GIFs, from recordings and from films."""

import io
import re

import numpy as np
import pytest
from builds import run_tool
from PIL import Image
from pictures import assert_same_frames, gif_delays, gif_frames, read_folder

FPS = 10


def save_gif(path, pictures, **options):
    """Each picture is a pair of indices and a palette, which the file gets as a local table."""
    images = [Image.fromarray(indices.astype("u1"), "P") for indices, _ in pictures]
    for image, (_, palette) in zip(images, pictures):
        image.putpalette(palette.astype("u1").tobytes())
    file = io.BytesIO()
    images[0].save(file, "GIF", duration=100, loop=0, optimize=False, **options)
    data = file.getvalue()[:-1]
    for image in images[1:]:
        file = io.BytesIO()
        image.save(file, "GIF", duration=100, optimize=False, include_color_table=True)
        single = file.getvalue()
        data += single[13 + (6 << (single[10] & 7)):-1]
    path.write_bytes(data + b";")


def noise_with_palettes(colors, count=4):
    random = np.random.default_rng(colors)
    return [(random.integers(colors, size=(60, 80)),
             np.column_stack([np.arange(colors), random.integers(256, size=(colors, 2))]))
            for _ in range(count)]


def save_reel(folder, frames):
    folder.mkdir()
    for number, frame in enumerate(frames):
        Image.fromarray(frame.clip(0, 255).astype("u1")).save(folder / f"{number:03d}.png", compress_level=1)
    return read_folder(folder)


def film(count, width, height):
    """Drifting waves with grain, whose hues change half way."""
    random = np.random.default_rng(1)
    y, x = np.mgrid[:height, :width]
    for n in range(count):
        waves = np.dstack([np.sin((x + n) / 17), np.sin(y / 11 + n / 9), np.sin((x + y) / 29)])
        hues = (90, 60, 20) if n < count / 2 else (20, 50, 100)
        yield 128 + waves * hues + random.normal(0, 2, waves.shape)


def error(these, those):
    return np.mean((np.array(these)[..., :3].astype(float) - np.array(those)[..., :3]) ** 2)


@pytest.mark.parametrize("flags", ["--plays 2", "--plays 2 --effort 3", "--reverse", "--dither --plays 2"])
@pytest.mark.parametrize("colors", [100, 255, 256])
def test_local_palettes_stay_exact(animc, tmp_path, colors, flags):
    pictures = noise_with_palettes(colors)
    save_gif(tmp_path / "in.gif", pictures)
    assert animc("in.gif", "-o", "out.gif", *flags.split()).stderr == ""
    shown = [frame[..., :3] for frame in gif_frames(tmp_path / "out.gif", FPS)]
    assert np.array_equal(shown[::-1] if flags == "--reverse" else shown, [p[i] for i, p in pictures])


def test_colours_that_cannot_be_kept_get_a_note(animc, tmp_path):
    first, second = noise_with_palettes(256, 2)
    save_gif(tmp_path / "in.gif", [first, (second[0][:30], second[1])])
    assert "some colours changed" in animc("in.gif", "--frames", 1, "-o", "out.gif").stderr
    assert animc("in.gif", "-o", "out.gif").stderr == ""
    assert_same_frames(gif_frames(tmp_path / "out.gif", FPS), gif_frames(tmp_path / "in.gif", FPS))


@pytest.fixture
def tight(animc, scene, tmp_path):
    """A GIF that the default effort cannot match, with a comment."""
    animc(scene("""scene { size: 200x120; fps: 10; duration: 0.5s }
        for i in range(90) { circle {
          position: (i * 37 % 200 + frame, i * 23 % 120); radius: 6; fill: red
        } }
    """), "--effort", 3, "-o", "in.gif")
    data = (tmp_path / "in.gif").read_bytes()
    (tmp_path / "in.gif").write_bytes(data[:-1] + b"!\xfe\x06secret\0;")
    return data


@pytest.mark.parametrize("source", ["in.gif", "-"])
def test_a_gif_never_grows_and_loses_its_comments(animc, tmp_path, tight, source):
    piped = (tmp_path / "in.gif").read_bytes().decode("utf-8", "surrogateescape")
    animc(source, "-o", "out.gif", stdin=piped)
    assert (tmp_path / "out.gif").read_bytes() == tight


@pytest.mark.parametrize("flags, delays", [
    ("--hold 1s", [10] * 4 + [110]), ("--speed 2", [5] * 5), ("--frames 1:2", [10] * 2),
    ("--fps 5", [20, 20, 10])])
def test_an_edited_gif_is_no_copy(animc, tmp_path, tight, flags, delays):
    animc("in.gif", "-o", "out.gif", *flags.split())
    assert gif_delays(tmp_path / "out.gif") == delays


def test_a_copy_has_the_delays_that_browsers_show(animc, tmp_path, tight):
    (tmp_path / "in.gif").write_bytes(tight.replace(b"!\xf9\x04\x05\x0a\0", b"!\xf9\x04\x05\0\0"))
    assert 0 in gif_delays(tmp_path / "in.gif")
    animc("in.gif", "-o", "out.gif")
    assert (tmp_path / "out.gif").read_bytes() == tight


@pytest.mark.parametrize("damage", [
    lambda data: data[:-40], lambda data: data[:-60] + b"\xff" * 20 + data[-40:]])
def test_a_damaged_gif_is_not_copied(animc, tmp_path, tight, damage):
    (tmp_path / "in.gif").write_bytes(damage(tight))
    assert "warning" in animc("in.gif", "-o", "out.gif").stderr
    animc("out.gif", "-o", "frames/", "--strict")


def test_lossy_leaves_the_noise_of_a_recording_alone(animc, tmp_path):
    random = np.random.default_rng(2)
    picture = random.integers(40, 200, (15, 20, 1)).repeat(4, 0).repeat(4, 1).repeat(3, 2)
    truth = save_reel(tmp_path / "reel", [picture + random.integers(-1, 2, (60, 80, 1)) for _ in range(20)])
    animc("reel", "-o", "exact.gif")
    animc("reel", "--lossy", 30, "-o", "lossy.gif")
    assert (tmp_path / "lossy.gif").stat().st_size < (tmp_path / "exact.gif").stat().st_size / 8
    assert error(gif_frames(tmp_path / "lossy.gif", FPS), truth) < 8


def test_lossy_errors_do_not_add_up_in_a_slow_fade(animc, tmp_path):
    picture = np.random.default_rng(3).integers(0, 100, (24, 32, 1)).repeat(3, 2)
    truth = save_reel(tmp_path / "reel", [picture + n for n in range(60)])
    animc("reel", "--lossy", 80, "-o", "out.gif")
    assert np.abs(np.array(gif_frames(tmp_path / "out.gif", FPS), int) - truth).max() <= 12


@pytest.mark.parametrize("flags", ["--lossy 30", "--local-palettes", "--dither --lossy 10"])
def test_a_film_is_near_and_the_same_on_any_threads(animc, tmp_path, flags):
    truth = save_reel(tmp_path / "reel", film(12, 160, 90))
    animc("reel", *flags.split(), "-j", 1, "-o", "one.gif")
    animc("reel", *flags.split(), "-j", 5, "-o", "many.gif", env={"ANIM_NO_SIMD": "1"})
    assert (tmp_path / "one.gif").read_bytes() == (tmp_path / "many.gif").read_bytes()
    assert error(gif_frames(tmp_path / "one.gif", FPS), truth) < (60 if "dither" in flags else 30)


GLOWS = """
scene { size: 240x120; fps: 10; duration: 1s
        background: linear_gradient(30deg, [navy, crimson, gold, teal]) }
for i in range(8) {
  circle { position: (15 + 30 * i, 20 + (i * 31 + frame * 3) % 80); radius: 14
           fill: hsl(45 * i, 0.9, 0.6, 0.5) }
}
"""


def test_local_palettes_come_nearer_and_what_stands_still_only_improves(animc, scene, tmp_path):
    animc(scene(GLOWS), "-o", "truth/", "-o", "plain.gif")
    animc(scene(GLOWS), "--local-palettes", "-o", "local.gif")
    truth = np.array(read_folder(tmp_path / "truth"), int)
    plain, local = (np.array(gif_frames(tmp_path / name, FPS)) for name in ("plain.gif", "local.gif"))
    assert error(local, truth) < error(plain, truth) * 0.6
    errors, still = ((local - truth) ** 2).sum(-1), (truth[1:] == truth[:-1]).all(-1)
    assert (errors[1:][still] <= errors[:-1][still]).all()


def test_gradient_that_fades_in_has_no_stripes_while_it_is_dark(animc, scene, tmp_path):
    source = scene("""scene { size: 400x32; fps: 25; duration: 3s; background: black }
        rect { size: scene.size; opacity: t / 3
               fill: linear_gradient((0, 0), (400, 0), [#ff7e5f, #6a11cb, #2575fc]) }""")
    animc(source, "-o", "truth/", "-o", "out.gif")
    off = np.array(gif_frames(tmp_path / "out.gif", 25), int) - read_folder(tmp_path / "truth")
    assert (off[..., :3] ** 2).mean((1, 2, 3)).max() < 1


def test_dither_follows_a_fade_and_keeps_its_averages(animc, scene, tmp_path):
    source = scene("""scene { size: 400x16; fps: 10; duration: 3s; background: black }
        rect { size: 400x16; opacity: t / 3
               fill: linear_gradient((0, 0), (400, 0), [tomato, indigo, cyan]) }""")
    animc(source, "-o", "truth/", "-o", "plain.gif")
    animc(source, "-o", "dithered.gif", "--dither")
    plain, dithered = (np.array(gif_frames(tmp_path / name, FPS), int) - read_folder(tmp_path / "truth")
                       for name in ("plain.gif", "dithered.gif"))
    averages = [np.abs(off.reshape(30, 2, 8, 50, 8, 4).mean((2, 4))) for off in (plain, dithered)]
    assert averages[1].mean() <= averages[0].mean() and averages[1].max() < 2.5
    assert np.abs(dithered).max() <= 16


@pytest.mark.parametrize("flags, message", [
    ("--local-palettes --colors 64", "cannot be used together"), ("--local-palettes -o a.apng", "is for GIF"),
    ("--min-width 20", "`--max-size`"), ("--min-width 0 --max-size 1M", "`--min-width` takes")])
def test_wrong_flags(animc, scene, flags, message):
    assert message in animc(scene(GLOWS), *flags.split(), status=2).stderr


def test_a_film_shrinks_rather_than_lose_frames(animc, tmp_path):
    save_reel(tmp_path / "reel", film(12, 160, 90))
    animc("reel", "-o", "a.gif", "--lossy", 80)
    budget = int((tmp_path / "a.gif").stat().st_size * 0.6)
    note = animc("reel", "-o", "a.gif", "--max-size", budget, "--min-width", 80).stderr
    with Image.open(tmp_path / "a.gif") as image:
        assert 80 <= image.width < 160 and abs(image.height - image.width * 90 / 160) <= 0.5
        assert f"size ({image.width}x{image.height} pixels)" in note and image.n_frames == 12
    assert 0.7 * budget <= (tmp_path / "a.gif").stat().st_size <= budget
    animc("reel", "-o", "a.gif", "--max-size", budget, "--min-width", 80, "--verify")


@pytest.mark.parametrize("output", ["a.gif", "a.webp"])
def test_shrinking_fits_what_nothing_else_does(animc, tmp_path, output):
    save_reel(tmp_path / "reel", film(4, 160, 90))
    error = animc("reel", "-o", output, "--max-size", 10, status=1).stderr
    budget = int(re.search(r"smallest size reached is .*?(\d+) bytes", error)[1]) * 2 // 3
    assert "allow that with `--min-width`" in error
    animc("reel", "-o", output, "--max-size", budget, "--min-width", 150, status=1)
    assert "pixels" in animc("reel", "-o", output, "--max-size", budget, "--min-width", 30).stderr
    assert (tmp_path / output).stat().st_size <= budget


def test_a_drawing_keeps_its_size_while_frames_can_go(animc, scene, tmp_path):
    source = scene("""scene { size: 128x64; fps: 50; duration: 1s; background: black }
        for i in range(30) {
          rect { position: ((i * 37 + frame * (i + 1)) % 120, i * 2); size: 5x2; fill: white }
        }""")
    animc(source, "-o", "a.gif")
    note = animc(source, "-o", "a.gif", "--max-size", (tmp_path / "a.gif").stat().st_size // 2,
                 "--min-width", 64).stderr
    assert "frame rate" in note and "pixels" not in note


@pytest.mark.slow
@pytest.mark.parametrize("share", [0.7, 0.3, 0.08])
def test_forecasts_land_a_large_file_under_its_budget(animc, tmp_path, share):
    save_reel(tmp_path / "reel", film(60, 160, 90))
    animc("reel", "--fps", 25, "-o", "free.gif")
    size = (tmp_path / "free.gif").stat().st_size
    assert size > 256 << 10
    for name, threads in ("a.gif", 1), ("b.gif", 4):
        animc("reel", "--fps", 25, "-o", name, "--max-size", int(size * share), "-j", threads)
    assert 0.7 * share <= (tmp_path / "a.gif").stat().st_size / size <= share
    assert (tmp_path / "a.gif").read_bytes() == (tmp_path / "b.gif").read_bytes()


def test_each_output_that_cannot_fit_is_named(animc, scene):
    text = animc(scene(GLOWS), "-o", "a.ppm", "-o", "b.gif", "-o", "c.apng", "--max-size", "20K",
                 status=1).stderr
    assert [line.split(":")[0] for line in text.splitlines() if "cannot fit" in line] == ["a.ppm", "c.apng"]


@pytest.mark.parametrize("output", ["a.gif", "a.apng"])
def test_verify_holds_the_budget(animc, scene, tmp_path, output):
    animc(scene(GLOWS), "-o", output)
    data = (tmp_path / output).read_bytes()
    animc(scene(GLOWS), "-o", output, "--max-size", len(data), "--verify")
    (tmp_path / output).write_bytes(data + b"\0")
    animc(scene(GLOWS), "-o", output, "--verify")
    assert f"it has {len(data) + 1} bytes, and `--max-size` allows {len(data)}" in animc(
        scene(GLOWS), "-o", output, "--max-size", len(data), "--verify", status=1).stderr


def test_our_own_gif_is_verified_exactly_even_after_gifsicle(animc, animc_path, scene, tmp_path):
    animc(scene(GLOWS), "-o", "a.gif")
    animc(scene(GLOWS.replace("gold", "#ffd600")), "-o", "a.gif", "--verify", status=1)
    run_tool(animc_path, tmp_path, "gifsicle", "-b", "-O3", "a.gif")
    assert animc(scene(GLOWS), "-o", "a.gif", "--verify").stderr == ""
