"""Delays that browsers can play, and delays that numbered PNGs carry."""

import struct
import zlib
from fractions import Fraction

import numpy as np
import pytest
import test_apng
import test_webp_out
from PIL import Image
from pictures import gif_delays

TIMED = pytest.mark.parametrize("output", ["out.apng", "out.webp"])


def write_reel(path, milliseconds):
    """Red tells which frame it is."""
    frames = [Image.new("RGB", (4, 4), (n, 0, 0)) for n in range(len(milliseconds))]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=milliseconds)
    return path.name


def write_fast_reel(path, milliseconds):
    """Readers lengthen very short delays as browsers do, but not those that stills carry."""
    path.mkdir()
    for n, delay in enumerate(milliseconds):
        file = path / f"{n:03}.png"
        Image.new("RGB", (4, 4), (n, 0, 0)).save(file)
        chunk, data = b"deLy" + struct.pack(">II", delay, 1000), file.read_bytes()
        file.write_bytes(data[:33] + struct.pack(">I12sI", 8, chunk, zlib.crc32(chunk)) + data[33:])
    return path.name


def milliseconds_of(path):
    if path.suffix == ".webp":
        return test_webp_out.parse(path).delays
    return [delay * 1000 for delay in test_apng.parse(path).delays]


def numbers_of(path):
    return [int(frame[0, 0, 0]) for frame in test_apng.pillow_frames(path)]


def carried_delays(folder):
    delays = []
    for path in sorted(folder.iterdir()):
        data = path.read_bytes()
        length, name, top, bottom, checksum = struct.unpack(">I4sIII", data[33:53])
        assert name != b"deLy" or (length, checksum) == (8, zlib.crc32(data[37:49]))
        delays.append(Fraction(top, bottom) if name == b"deLy" else None)
    return delays


@TIMED
@pytest.mark.parametrize("fps, count", [(91, 91), (100, 100), (200, 19), (1000, 995)])
def test_a_fast_scene_is_pictured_at_90_fps(animc, scene, tmp_path, output, fps, count):
    notes = animc(scene(test_apng.ticking(fps, count)), "-o", output).stderr
    assert "pictured at 90 fps" in notes and notes.count("note") == 1
    delays = milliseconds_of(tmp_path / output)
    assert min(delays) >= 11 and abs(sum(delays) - Fraction(1000 * count, fps)) < 0.001


@TIMED
@pytest.mark.parametrize("given, shown, delays, noted", [
    ([100, 5, 100], [0, 2], [100, 105], True),
    ([3, 100, 11, 20], [1, 2, 3], [103, 11, 20], True),
    ([100, 100, 4], [0, 1, 2], [100, 93, 11], False),
    ([100, 12, 4], [0, 2], [100, 16], False),
])
def test_short_delays_give_their_time_away(animc, tmp_path, output, given, shown, delays, noted):
    notes = animc(write_fast_reel(tmp_path / "in", given), "-o", output).stderr
    assert (numbers_of(tmp_path / output), milliseconds_of(tmp_path / output)) == (shown, delays)
    assert (f"dropped 1 of {len(given)} frames" in notes) == noted


@TIMED
@pytest.mark.parametrize("given", [[10] * 100, np.random.default_rng(3).integers(1, 25, 100).tolist()],
                         ids=["even", "uneven"])
def test_a_fast_reel_stays_on_time(animc, tmp_path, output, given):
    flags = [write_fast_reel(tmp_path / "in", given), "-o", output, "--hold", "3ms"]
    animc(*flags)
    animc(*flags, "--verify")
    delays, shown = milliseconds_of(tmp_path / output), numbers_of(tmp_path / output)
    assert min(delays) >= 11 and abs(sum(delays) - sum(given) - 3) < 0.01
    assert shown[-1] == 99 and len(shown) > 60
    assert all(abs(sum(delays[:place]) - sum(given[:number])) < 17 for place, number in enumerate(shown))


def test_frames_and_back_keep_the_delays(animc, tmp_path):
    name = write_reel(tmp_path / "in.gif", [20, 70, 1230, 50])
    animc(name, "-o", "frames/")
    assert carried_delays(tmp_path / "frames") == [Fraction(n, 100) for n in (2, 7, 123, 5)]
    animc("frames", "-o", "out.gif")
    assert gif_delays(tmp_path / "out.gif") == [2, 7, 123, 5]


@pytest.mark.parametrize("hold", [10, 1000])
def test_a_hold_is_carried_exactly(animc, tmp_path, hold):
    animc(write_reel(tmp_path / "in.gif", [200, 400]), "-o", "frames/", "--hold", f"{hold}ms")
    assert sum(carried_delays(tmp_path / "frames")) == Fraction(600 + hold, 1000)


def test_only_a_reels_own_delays_are_carried(animc, scene, tmp_path):
    animc(scene(test_apng.ticking("30000/1001", 50)), "-o", "in.apng", "-o", "scene/")
    animc("in.apng", "-o", "own/")
    animc("in.apng", "--fps", 3, "-o", "rate/")
    animc("scene", "-o", "untimed/")
    assert carried_delays(tmp_path / "own") == [Fraction(1001, 30000)] * 50
    assert carried_delays(tmp_path / "rate") == [Fraction(1, 3)] * 5 + [Fraction(1, 600)]
    for folder in ("scene", "untimed"):
        assert set(carried_delays(tmp_path / folder)) == {None}


def test_verify_notices_changed_delays_but_accepts_none(animc, tmp_path):
    flags = ["in.gif", "-o", "frames/"]
    write_reel(tmp_path / "in.gif", [20, 70, 50])
    animc(*flags)
    animc(*flags, "--verify")
    write_reel(tmp_path / "in.gif", [20, 80, 50])
    assert ("frame 1 differs in timing: it carries a delay of 0.07 s instead of 0.08 s"
            in animc(*flags, "--verify", status=1).stderr)
    for path in (tmp_path / "frames").iterdir():
        path.write_bytes(path.read_bytes()[:33] + path.read_bytes()[53:])
    animc(*flags, "--verify")
