"""Y4M streams, and the compressed copy that is kept of raw frames from a pipe."""

import json
import resource
import subprocess

import numpy as np
import pytest
from pictures import read_image, read_ppm_stream

GREEN = (6, 214, 160)
BT601, BT709 = (0.299, 0.114), (0.2126, 0.0722)


def samples(color, matrix=BT601, depth=8, full=False):
    red, green, blue = (value / 255 for value in color)
    luma = matrix[0] * red + matrix[1] * blue + (1 - sum(matrix)) * green
    chroma = ((blue - luma) / 2 / (1 - matrix[1]), (red - luma) / 2 / (1 - matrix[0]))
    step, top = 1 << depth - 8, (1 << depth) - 1
    return [round(luma * top if full else (16 + 219 * luma) * step),
            *(round(128 * step + value * (top if full else 224 * step)) for value in chroma)]


def flat(values, counts, depth=8):
    return b"".join(value.to_bytes(1 + (depth > 8), "little") * count for value, count in zip(values, counts))


@pytest.fixture
def decode(animc, tmp_path):
    def run(header, planes):
        (tmp_path / "in.y4m").write_bytes(f"YUV4MPEG2 {header}\nFRAME\n".encode() + planes)
        animc("in.y4m", "-o", "out.png", "--strict")
        return read_image(tmp_path / "out.png").astype(int)

    return run


@pytest.mark.parametrize("tags, chroma, depth", [
    ("", 6, 8), ("C420jpeg", 6, 8), ("C420mpeg2 XYSCSS=420MPEG2", 6, 8), ("C420paldv It A0:0", 6, 8),
    ("C411", 6, 8), ("C422", 9, 8), ("C444 XCOLORRANGE=LIMITED", 15, 8), ("XCOLORRANGE=FULL C444", 15, 8),
    ("C420p10", 6, 10), ("C422p12 XCOLORRANGE=FULL", 9, 12), ("C444p16", 15, 16),
])
def test_samplings_at_an_odd_size(decode, tags, chroma, depth):
    planes = flat(samples(GREEN, depth=depth, full="FULL" in tags), (15, chroma, chroma), depth)
    pixels = decode(f"W5 H3 F25:1 {tags}", planes)
    assert pixels.shape == (3, 5, 4) and np.abs(pixels - (*GREEN, 255)).max() <= (depth == 8)


@pytest.mark.parametrize("tags, planes, expected", [
    ("Cmono", b"\x10", [16, 16, 16, 255]), ("Cmono XCOLORRANGE=LIMITED", b"\x10", [0, 0, 0, 255]),
    ("Cmono16", b"\x80\x80", [128, 128, 128, 255]), ("C444alpha", b"\xeb\x80\x80\x40", [255, 255, 255, 64]),
])
def test_grey_and_alpha(decode, tags, planes, expected):
    assert decode(f"W1 H1 {tags}", planes).tolist() == [[expected]]


@pytest.mark.parametrize("height, matrix", [(719, BT601), (720, BT709)])
def test_the_matrix_follows_the_height(decode, height, matrix):
    pixels = decode(f"W1 H{height} C444", flat(samples(GREEN, matrix), [height] * 3))
    assert np.abs(pixels - (*GREEN, 255)).max() <= 1


@pytest.mark.parametrize("siting, across, down", [
    ("jpeg", [0, 0.25, 0.75, 1], [0, 0.25, 0.75, 1]), ("mpeg2", [0, 0.5, 1, 1], [0, 0.25, 0.75, 1]),
    ("paldv", [0, 0.5, 1, 1], [0, 0.5, 1, 1]),
])
def test_chroma_is_interpolated_from_where_it_lies(decode, siting, across, down):
    planes = bytes([100] * 16 + [128, 168] * 2 + [128] * 2 + [168] * 2)
    pixels = decode(f"W4 H4 C420{siting} XCOLORRANGE=FULL", planes)
    assert pixels[0, :, 2].tolist() == [round(100 + 1.772 * 40 * share) for share in across]
    assert pixels[:, 0, 0].tolist() == [round(100 + 1.402 * 40 * share) for share in down]


def test_wide_pictures_have_no_seams_and_vector_code_agrees(animc, decode, tmp_path):
    ramp = bytes(100 + i % 7 * 8 for i in range(301))
    pixels = decode("W601 H1 C420jpeg", bytes([120] * 601) + ramp * 2)
    assert np.array_equal(pixels[0, 2:-16], pixels[0, 16:-2])
    animc("in.y4m", "-o", "scalar.png", env={"ANIM_NO_SIMD": "1"})
    assert np.array_equal(read_image(tmp_path / "scalar.png"), pixels)


def test_the_rate_gives_the_delays(animc):
    stream = "YUV4MPEG2 W1 H1 F30000:1001 Cmono\nFRAME\naFRAME Itpp Xnote\nbFRAME\nc"
    info = json.loads(animc("info", "-", "--json", stdin=stream).stdout)
    assert info["frames"] == 3 and info["duration"] == pytest.approx(0.1001)


def test_pixels_that_are_not_square_get_a_warning(animc):
    assert "not square" in animc("info", "-", stdin="YUV4MPEG2 W1 H1 A4:3 Cmono\nFRAME\na").stderr


@pytest.mark.parametrize("rest, message", [
    ("W1 H1", "cut off"), ("W1\n", "no height"), ("W0 H1\n", "no pixels"), ("W-1 H1\n", "`W-1`"),
    ("W9999999999 H9999999999\n", "over the limit"), ("W1 H1 F1:0\n", "not a rate"),
    ("W1 H1 F5000:1\n", "1000 frames a second"), ("W1 H1 C420p17\n", "`C420p17`"), ("W1 H1\n", "no picture"),
    ("W9000 H9000\nFRAME\nabc", "cut off"), ("W1 H1\nFRAME\nabcdFRAME\nabc", "frame 2 of this Y4M"),
])
def test_bad_streams(animc, rest, message):
    assert message in animc("info", "-", stdin="YUV4MPEG2 " + rest, status=1).stderr


@pytest.mark.parametrize("end", ["FRA", "FRAME\n", "FRAME\na"])
def test_an_interrupted_stream_keeps_its_whole_frames(animc, end):
    result = animc("info", "-", "--json", stdin="YUV4MPEG2 W2 H1 Cmono\nFRAME\nabFRAME\ncd" + end)
    assert json.loads(result.stdout)["frames"] == 2 and "warning: cannot read frame 3" in result.stderr


@pytest.mark.parametrize("flags, seconds", [("0s:1s", 1), ("0.2s:0.6s", 0.4), ("0.2s:0.6s --fps 10", 0.4)])
def test_a_range_of_an_evenly_timed_film_lasts_as_long_as_asked(animc, flags, seconds):
    stream = "YUV4MPEG2 W1 H1 F25:1 Cmono\n" + "FRAME\na" * 25
    info = json.loads(animc("info", "-", "--json", "--frames", *flags.split(), stdin=stream).stdout)
    assert info["duration"] == pytest.approx(seconds)


def footage(kind, count):
    """Frames of 160x120 that no two blocks share."""
    random = np.random.default_rng(1)
    if kind == "noise":
        return random.integers(0, 256, (count, 120, 160, 3), dtype=np.uint8)
    columns = random.integers(0, 256, (count, 1, 160, 3))
    rows = random.integers(0, 256, (count, 120, 1, 1))
    return (columns + rows if kind == "camera" else columns + rows // 250).astype(np.uint8)


@pytest.mark.parametrize("kind, share", [("camera", 0.2), ("screen", 0.2), ("noise", 1)])
def test_piped_frames_are_kept_compressed_and_whole(animc_path, tmp_path, kind, share):
    frames = footage(kind, 30)
    stream = b"".join(b"P6\n160 120\n255\n" + frame.tobytes() for frame in frames)
    limit = int(len(stream) * share)
    result = subprocess.run([animc_path, *"- -o - --format ppm -j 3".split()], input=stream, check=True,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
                            stdout=subprocess.PIPE, timeout=60)
    assert result.stdout == stream
    subprocess.run([animc_path, "-", "--frames", "23", "-o", tmp_path / "one.ppm"], input=stream, check=True)
    assert np.array_equal(read_ppm_stream(tmp_path / "one.ppm")[0][..., :3], frames[23])
