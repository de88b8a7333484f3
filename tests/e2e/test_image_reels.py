"""Reels of images: which files are found, in what order, and what becomes of their pixels and times."""
import io
import json
import os
import resource
import signal
import struct
import subprocess
import threading
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from outside_files import DATA, needs_data
from pictures import assert_same_frames, gif_delays, read_folder, read_gif, read_image, read_ppm_stream


def marked(mark, size=(4, 3)):
    return Image.new("RGB", size, (mark % 256, mark // 256, 7))


def ppm(mark, size=(4, 3)):
    return b"P6\n%d %d\n255\n" % size + marked(mark, size).tobytes()


def write_frames(folder, names):
    """PNG files, each marked with its place in `names`."""
    for mark, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        marked(mark).save(folder / name, "PNG")


def write_animation(path, marks, milliseconds, **options):
    first, *rest = [marked(mark) for mark in marks]
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, **options)


def marks_of(frames):
    return [int(pixels[0, 0, 0]) + 256 * int(pixels[0, 0, 1]) for pixels in frames]


def write_moving_patch(folder, count):
    """Noise with a patch that moves, so that most of each picture is as in the one before."""
    folder.mkdir()
    random = np.random.default_rng(1)
    ground = random.integers(0, 256, (40, 70, 4), np.uint8)
    frames = []
    for number in range(count):
        pixels = ground.copy()
        left, top = random.integers(0, 68), random.integers(0, 38)
        pixels[top:top + 3, left:left + 3] = random.integers(0, 256, 4)
        pixels[pixels[..., 3] == 0] = 0
        Image.fromarray(pixels).save(folder / f"{number}.png")
        frames.append(pixels)
    return frames


@pytest.fixture
def played(animc, tmp_path):
    """The marks of a reel's frames, in the order they play."""
    def play(*args, warns=False):
        result = animc(*args, "-o", "out.ppm", "-q")
        assert result.stderr.count("warning") == int(warns), result.stderr
        return marks_of(read_ppm_stream(tmp_path / "out.ppm"))

    return play


@pytest.mark.parametrize("names", [
    ["8.png", "9.png", "10.png"],
    ["frame_999.png", "frame_1000.png", "frame_1001.png"],
    ["frame (9).png", "frame (10).png"],
    ["shot1_0007.png", "shot1_0008.png"],
    ["f_9_640x480.png", "f_10_640x480.png"],
    ["frame_00_delay-0.5s.png", "frame_01_delay-0.04s.png", "frame_02_delay-0.5s.png"],
    ["a1.PNG", "a02.png", "a003.Png"],
    ["a1.png", "a2.ppm", "a3.dat", "a4", "a5.txt"],
    ["take.009", "take.010"],
    [f"{10 ** 30 - 1}.png", f"{10 ** 30}.png"],
    ["only_5.png"],
])
def test_a_folder_plays_in_numeric_order(played, tmp_path, names):
    write_frames(tmp_path / "in", names)
    assert played("in") == list(range(len(names)))


def test_strays_are_passed_over(played, tmp_path):
    folder = tmp_path / "in"
    write_frames(folder, ["f1.png", "f2.png", "cover.png", "._f1.png", "._f2.png", "f3.png/f4.png",
                          "f1.png.bak", "f2.png.bak", "f1 copy.png"])
    for name in ["Thumbs.db", "README.md", "notes.txt", "f1.json", "f2.json", "f1.xyz", "f2.xyz"]:
        (folder / name).write_text("words\n")
    os.mkfifo(folder / "f0.png")
    assert played("in/") == [0, 1]


def test_gaps_get_one_warning(animc, played, tmp_path):
    write_frames(tmp_path / "in", ["f1.png", "f2.png", "f5.png", "f9.png"])
    assert played("in", warns=True) == [0, 1, 2, 3]
    assert "2 gaps, the first between `f2.png` and `f5.png`" in animc("in", "-o", "a.gif").stderr


@pytest.mark.parametrize("name", ["F0.png", "f3_final.png"])
def test_a_misnamed_first_or_last_frame_gets_a_warning(animc, tmp_path, name):
    write_frames(tmp_path / "in", ["f1.png", "f2.png", name, "cover3.png"])
    warnings = animc("in", "-o", "a.gif").stderr
    assert f"warning: `{name}` is left out, since it is not named like `f1.png`" in warnings
    assert "warning: `cover" not in warnings


@pytest.mark.parametrize("names, message", [
    (["f1.png", "f01.png", "f2.png"], "`f01.png` and `f1.png` have the same number"),
    (["f01.ppm", "f001.ppm", "f002.ppm"], "named like `f001.ppm`, give the pattern `in/f%03d.ppm`"),
    (["a1.png", "a2.png", "b1.png", "b2.png"], "`a1.png` to `a2.png` (2 files) and `b1.png` to `b2.png`"),
    (["s1_1.png", "s1_2.png", "s2_3.png", "s2_4.png"], "such as `in/s1_%d.png`"),
    (["cover.png", "back.png"], "no numbered frames, only `back.png` and `cover.png`"),
    ([".hidden1.png"], "no numbered frames\n"),
])
def test_an_unclear_folder_says_what_it_holds(animc, tmp_path, names, message):
    write_frames(tmp_path / "in", names)
    assert message in animc("in", "-o", "out.gif", status=1).stderr


@pytest.mark.parametrize("text, image", [("f1", "f2"), ("f2", "f1")])
def test_text_and_images_do_not_mix(animc, tmp_path, text, image):
    write_frames(tmp_path / "in", [f"{image}.png"])
    (tmp_path / "in" / f"{text}.txt").write_text("hello\n")
    error = animc("in", "-o", "out.gif", status=1).stderr
    assert f"{text}.txt" in error and f"{image}.png" in error and "mix text and images" in error


def test_an_animation_of_one_picture_keeps_its_timing(animc, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "in.gif", duration=1230, loop=2)
    animc("in.gif", "-o", "between.apng")
    animc("between.apng", "-o", "out.gif")
    with Image.open(tmp_path / "out.gif") as image:
        assert (image.info["duration"], image.info["loop"]) == (1230, 2)


def test_a_still_gif_is_one_frame_at_any_rate(animc, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "in.gif")
    animc("in.gif", "--fps", 30, "-o", "out/")
    assert os.listdir(tmp_path / "out") == ["frame_000.png"]


def test_text_may_start_as_netpbm_does(animc, tmp_path):
    (tmp_path / "score.txt").write_text("P1 100  P2 250\n")
    assert animc("score.txt", "-o", "-", "--format", "txt").stdout == "P1 100  P2 250\n"


@pytest.mark.parametrize("pattern, names, others", [
    ("f_%03d.png", ["f_998.png", "f_999.PNG", "f_1000.png"], ["g_001.png", "f_x.png"]),
    ("f_%d.png", ["f_099.png", "f_100.png"], []),
    ("f_%03d.png", ["f_001.png", "f_002.png"], ["f_1.png"]),
    ("100%%_%s%n%d.png", ["100%_%s%n1.png", "100%_%s%n2.png"], []),
    ("take%d/a.png", ["take9/a.png", "take10/a.png"], ["take11/b.png"]),
    ("f_%d.png", ["f_%d.png"], ["f_1.png", "f_2.png"]),
])
def test_patterns(played, tmp_path, pattern, names, others):
    write_frames(tmp_path / "in", names + others)
    assert played(f"in/{pattern}") == list(range(len(names)))


@pytest.mark.parametrize("pattern, message", [("f_%03d.png", "no file matches"), ("%d_%d.png", "only one")])
def test_bad_patterns(animc, pattern, message):
    assert message in animc(pattern, "-o", "out.gif", status=1).stderr


def test_listed_files_play_as_given(played, tmp_path):
    write_frames(tmp_path, ["1.png", "2.png", "b.png"])
    assert played("b.png", "2.png", "1.png", "2.png") == [2, 1, 0, 1]


def flip_pixel_data(path):
    data = bytearray(path.read_bytes())
    data[data.index(b"IDAT") + 8] ^= 0xff
    path.write_bytes(data)


def break_link(path):
    path.unlink()
    path.symlink_to("gone")


@pytest.mark.parametrize("spoil, message", [
    (lambda path: marked(0, (5, 3)).save(path), "5x3, but the first, `in/0.png`, is 4x3"),
    (lambda path: marked(0, (3, 4)).save(path), "for a slide show"),
    (lambda path: path.write_bytes(path.read_bytes()[:50]), "cut off"),
    (lambda path: path.write_bytes(b""), "empty"),
    (lambda path: path.write_bytes(encoded(marked(0), "JPEG")[:-3]), "this JPEG: the file is cut off"),
    (flip_pixel_data, "cannot read"),
    (break_link, "no such file"),
])
def test_a_bad_frame_is_named_and_leaves_outputs_alone(animc, tmp_path, spoil, message):
    write_frames(tmp_path / "in", [f"{number}.png" for number in range(40)])
    spoil(tmp_path / "in" / "37.png")
    (tmp_path / "out" / "old").mkdir(parents=True)
    old = {tmp_path / "out" / name: name.encode() for name in ["a.gif", "old/frame_000.png"]}
    for path, data in old.items():
        path.write_bytes(data)
    error = animc("in", "-o", "out/a.gif", "-o", "out/old/", "-o", "out/new.ppm", status=1).stderr
    assert "in/37.png" in error and message in error
    assert {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()} == old


@pytest.mark.parametrize("threads", [1, 3])
def test_changes_between_stills_are_all_seen(animc, tmp_path, threads):
    frames = write_moving_patch(tmp_path / "in", 50)
    animc("in", "-o", "out/", "-j", threads)
    assert_same_frames(read_folder(tmp_path / "out"), frames)


def test_a_one_frame_gif_shows_nothing_of_those_before(animc, tmp_path):
    frames = [np.zeros((2, 5, 4), np.uint8) for _ in range(5)]
    for number, pixels in enumerate(frames):
        pixels[:, number] = (200, 0, 0, 255)
        Image.fromarray(pixels).save(tmp_path / f"{number}.gif", duration=500)
    animc("%d.gif", "-o", "out/", "-o", "out.gif", "-j", 1)
    assert_same_frames(read_folder(tmp_path / "out"), frames)
    assert gif_delays(tmp_path / "out.gif") == [10] * 5


@pytest.mark.slow
def test_every_rate_keeps_every_frame(animc, tmp_path):
    (tmp_path / "in.ppm").write_bytes(b"".join(map(ppm, range(120))))
    for fps in range(1, 61):
        animc("in.ppm", "--fps", fps, "-o", "out.ppm", "-o", "out.gif", "-o", "out.apng")
        assert marks_of(read_ppm_stream(tmp_path / "out.ppm")) == list(range(120))
        with Image.open(tmp_path / "out.apng") as apng:
            assert marks_of(np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(apng)) == \
                list(range(120))
        pictures, delays = zip(*read_gif(tmp_path / "out.gif"))
        assert abs(sum(delays) - Fraction(12000, fps)) <= 0.5 and min(delays) >= 2, fps
        if fps <= 50:
            assert marks_of(pictures) == list(range(120))


@pytest.mark.parametrize("name, loop", [("in.gif", 2), ("in.png", 3)])
def test_an_animation_keeps_its_delays_and_plays(animc, played, tmp_path, name, loop):
    write_animation(tmp_path / name, [0, 1, 2], [100, 200, 50], loop=loop)
    animc(name, "-o", "out.gif")
    assert gif_delays(tmp_path / "out.gif") == [10, 20, 5]
    with Image.open(tmp_path / "out.gif") as gif:
        assert gif.info["loop"] == 2
    assert played(name) == [0, 1, 2]
    assert played(name, "--frames", "1:") == [1, 2]


def test_an_apng_delay_of_zero_is_a_tenth_of_a_second(animc, tmp_path):
    write_animation(tmp_path / "in.png", [0, 1], [0, 30])
    animc("in.png", "-o", "out.gif")
    assert gif_delays(tmp_path / "out.gif") == [10, 3]


def test_a_new_rate_resamples_and_keeps_the_total_time(animc, played, tmp_path):
    write_animation(tmp_path / "in.gif", [0, 1, 2, 3], [100, 200, 20, 130])
    assert played("in.gif", "--fps", 10) == [0, 1, 1, 2, 3]
    assert played("in.gif", "--fps", 5) == [0, 1, 3]
    animc("in.gif", "--fps", 5, "-o", "out.gif")
    assert gif_delays(tmp_path / "out.gif") == [20, 20, 5]


def test_files_of_several_pictures_play_one_after_another(animc, tmp_path):
    write_animation(tmp_path / "a.gif", [0, 1], [30, 40])
    write_animation(tmp_path / "b.png", [2, 3], [50, 60])
    (tmp_path / "c.ppm").write_bytes(ppm(4) + ppm(5))
    animc("a.gif", "b.png", "c.ppm", "a.gif", "-o", "out.gif")
    pictures, delays = zip(*read_gif(tmp_path / "out.gif"))
    assert marks_of(pictures) == [0, 1, 2, 3, 4, 5, 0, 1]
    assert delays == (3, 4, 5, 6, 10, 10, 3, 4)


def test_a_stream_may_mix_netpbm_forms(played, tmp_path):
    plain = b"P3 # remark\n4 3 255\n" + b"1 0 7\n" * 12
    (tmp_path / "in.ppm").write_bytes(ppm(0) + plain + ppm(2) + b"\n" + ppm(3))
    assert played("in.ppm") == [0, 1, 2, 3]


def encoded(image, form="PNG", **options):
    out = io.BytesIO()
    image.save(out, form, **options)
    return out.getvalue()


@pytest.mark.parametrize("flags, marks", [((), range(40)), (("--frames", 17), [17])])
def test_pngs_end_to_end_are_a_stream(animc, played, tmp_path, flags, marks):
    forms = [lambda image: image, lambda image: image.quantize(2), lambda image: image.convert("RGBA")]
    (tmp_path / "in.png").write_bytes(b"".join(encoded(forms[n % 3](marked(n))) for n in range(40)))
    assert played("in.png", *flags) == list(marks)
    assert "PNG stream" in animc("info", "in.png").stdout


STILL = encoded(marked(0))
MOVING = encoded(marked(0), save_all=True, append_images=[marked(1)])


@pytest.mark.parametrize("data, message", [
    (STILL + encoded(marked(1, (5, 3))), "frame 2 of this PNG: it is 5x3, but the first is 4x3"),
    (STILL + STILL[:-20], "frame 2 of this PNG: the file is cut off"),
    (STILL + STILL[:33] + STILL[-12:] + STILL, "frame 2 of this PNG: it has no pixel data"),
    (STILL + MOVING, "only still pictures"),
], ids=range(4))
def test_no_frame_after_the_first_file_is_lost_silently(animc, tmp_path, data, message):
    (tmp_path / "in").write_bytes(data)
    assert message in animc("in", "-o", "out.ppm", status=1).stderr


@pytest.mark.parametrize("data, count", [(MOVING + STILL, 2), (encoded(marked(0), "GIF") * 2, 1)],
                         ids=["PNG", "GIF"])
def test_a_file_after_an_animation_is_left_out_with_a_warning(animc, tmp_path, data, count):
    (tmp_path / "in").write_bytes(data)
    warning = animc("in", "-o", "out.ppm").stderr
    assert "warning" in warning and "another" in warning and "follows" in warning
    assert marks_of(read_ppm_stream(tmp_path / "out.ppm")) == list(range(count))


@pytest.mark.parametrize("numbers, warns", [([1, 10, 2], True), ([11, 10, 9], False), ([2, 1, 10], False)])
def test_files_in_a_shells_order_get_a_warning(animc, tmp_path, numbers, warns):
    names = [f"take2/f{number}.png" for number in numbers]
    write_frames(tmp_path, names)
    assert ("for numeric order" in animc(*names, "-o", "out.ppm").stderr) == warns
    assert marks_of(read_ppm_stream(tmp_path / "out.ppm")) == list(range(len(names)))


def pipe_in(animc_path, folder, data, spool=".", **options):
    return subprocess.run([animc_path, "-", "-o", "out.ppm"], cwd=folder, input=data, capture_output=True,
                          env={**os.environ, "TMPDIR": spool}, timeout=60, check=False, **options)


def test_ppm_on_standard_input(animc_path, tmp_path):
    stream = b"".join(ppm(mark, (64, 48)) for mark in range(100))
    assert pipe_in(animc_path, tmp_path, stream).returncode == 0
    assert marks_of(read_ppm_stream(tmp_path / "out.ppm")) == list(range(100))
    assert os.listdir(tmp_path) == ["out.ppm"]


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


@pytest.mark.parametrize("stream, options, message", [
    (ppm(0) + ppm(1)[:-1], {}, b"image 2"),
    (ppm(0) + ppm(1, (3, 4)), {}, b"3x4"),
    (ppm(0), {"spool": "absent"}, b"TMPDIR"),
    (ppm(0, (64, 48)), {"preexec_fn": limit_file_size}, b"cannot keep a temporary copy"),
], ids=["cut off", "resized", "no folder", "no room"])
def test_a_stream_that_fails_leaves_nothing(animc_path, tmp_path, stream, options, message):
    result = pipe_in(animc_path, tmp_path, stream, **options)
    assert result.returncode == 1 and b"<stdin>" in result.stderr and message in result.stderr
    assert not os.listdir(tmp_path)


def test_an_interrupt_ends_the_wait_for_a_stream(animc_path, tmp_path):
    with subprocess.Popen([animc_path, "-", "-o", "out.gif"], cwd=tmp_path, stdin=subprocess.PIPE,
                          env={**os.environ, "TMPDIR": "."}) as process:
        process.stdin.write(ppm(0, (400, 400)))  # more than a pipe holds, so the command is reading
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) != 0
    assert not os.listdir(tmp_path)


def test_a_named_pipe(played, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[ppm(0) + ppm(1)], daemon=True).start()
    assert played("pipe") == [0, 1]


def test_too_many_frames(animc, tmp_path):
    (tmp_path / "half.pbm").write_bytes(b"P4 1 1 \0" * 500_001)
    assert "limit of 1000000 frames" in animc("half.pbm", "half.pbm", "-o", "out.gif", status=1).stderr
    write_animation(tmp_path / "slow.gif", [0, 1], [600_000, 600_000])
    assert "limit is 1000000" in animc("slow.gif", "--fps", 1000, "-o", "out.ppm", status=1).stderr


def test_a_whole_scale_repeats_pixels(animc, tmp_path):
    frames = write_moving_patch(tmp_path / "in", 20)
    animc("in", "--scale", 3, "-o", "out/")
    assert_same_frames(read_folder(tmp_path / "out"), [pixels.repeat(3, 0).repeat(3, 1) for pixels in frames])


@pytest.mark.parametrize("tenths", [3, 5, 15])
def test_other_scales_average_areas_by_alpha(animc, tmp_path, tenths):
    frames = write_moving_patch(tmp_path / "in", 6)
    animc("in", "--scale", tenths / 10, "-o", "out/", "-j", 1)
    for actual, pixels in zip(read_folder(tmp_path / "out"), frames, strict=True):
        weighted = pixels.astype(float)
        weighted[..., :3] *= weighted[..., 3:]
        mean = weighted.repeat(tenths, 0).repeat(tenths, 1).reshape(4 * tenths, 10, -1, 10, 4).mean((1, 3))
        mean[..., :3] /= np.maximum(mean[..., 3:], 1e-9)
        assert np.abs(actual - mean)[actual[..., 3] > 0].max() < 0.501


def test_too_large_a_scale(animc, tmp_path):
    marked(0, (2000, 2000)).save(tmp_path / "in.png")
    assert "limit" in animc("in.png", "--scale", 8, "-o", "out.png", status=1).stderr


def test_a_background_goes_under_each_picture(animc, tmp_path):
    frames = write_moving_patch(tmp_path / "in", 6)
    animc("in", "--background", "#204080", "-o", "out/")
    for actual, pixels in zip(read_folder(tmp_path / "out"), frames, strict=True):
        alpha = pixels[..., 3:] / 255
        expected = pixels[..., :3] * alpha + np.array([0x20, 0x40, 0x80]) * (1 - alpha)
        assert np.abs(actual[..., :3] - expected).max() < 0.501 and actual[..., 3].min() == 255


def peak_kilobytes(command, folder):
    """Watches the command itself, since a child's own account starts from the size of its parent."""
    peak = 0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        while process.stdout.read(1 << 16):
            status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2]
            peak = int(status.split()[0]) if status else peak
    assert process.returncode == 0 and peak > 0
    return peak


@pytest.mark.slow
def test_memory_grows_only_by_the_names(animc_path, tmp_path):
    if b"__asan_init" in animc_path.read_bytes():
        pytest.skip("the sanitizer holds on to freed memory")
    random = np.random.default_rng(2)
    for number in range(2):
        Image.fromarray(random.integers(0, 256, (64, 64), np.uint8)).save(tmp_path / f"{number}.png")
    peaks = []
    for count in (200, 20_000):
        (tmp_path / f"in{count}").mkdir()
        for number in range(count):
            os.link(tmp_path / f"{number % 2}.png", tmp_path / f"in{count}" / f"frame_{number}.png")
        command = [animc_path, f"in{count}", "-o", "-", "--format", "gif", "-j", "2"]
        peaks.append(peak_kilobytes(command, tmp_path))
    assert peaks[1] - peaks[0] < 20_000 * 0.5  # KB for a name and its records; a picture is 16


def read_nie(path):
    data = path.read_bytes()
    width, height = struct.unpack_from("<II", data, 8)
    return np.frombuffer(data, np.uint8, offset=16).reshape(height, width, 4)[..., [2, 1, 0, 3]]


@needs_data
@pytest.mark.parametrize("extension", ["gif", "apng"])
def test_the_wuffs_animation(animc, tmp_path, extension):
    folder = DATA / "wuffs-images"
    animc(folder / f"animated-red-blue.{extension}", "-o", "out/", "-o", "out.gif")
    expected = [read_nie(path) for path in sorted(folder.glob("animated-red-blue.*.nie"))]
    assert_same_frames(read_folder(tmp_path / "out"), expected)
    assert gif_delays(tmp_path / "out.gif") == [10, 20, 30, 40]


@needs_data
def test_pngsuite_as_one_reel(animc, tmp_path):
    paths, expected = [], []
    for path in sorted((DATA / "pngsuite" / "png").glob("*.png")):
        width, height, depth = struct.unpack_from(">IIB", path.read_bytes(), 16)
        if (width, height) == (32, 32):
            samples = np.array(json.loads((DATA / "pngsuite" / "json" / f"{path.stem}.json").read_text()))
            paths.append(path)
            expected.append(((samples * 255 + 32767) // 65535 if depth == 16 else samples).reshape(32, 32, 4))
    assert len(paths) > 100
    animc(*paths, "-o", "out/")
    for path, output, pixels in zip(paths, sorted((tmp_path / "out").iterdir()), expected, strict=True):
        actual, visible = read_image(output), pixels[..., 3:] > 0
        assert np.array_equal(actual * visible, pixels * visible), path.name
