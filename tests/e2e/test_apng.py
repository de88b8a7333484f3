"""APNG output, read back by Pillow, ffmpeg and pngcheck, and chunk by chunk."""

import struct
import subprocess
import zlib
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageSequence
from pictures import assert_same_frames, read_folder, read_gif

RGB, PALETTE, RGBA = 2, 3, 6

FLAT = """
scene { size: 61x47; fps: 10; duration: 2s; background: %s }
rect { position: (2 * frame, 4); size: 9x7; fill: gold }
rect { position: (30, 20); size: 20x20; fill: #ff634780; visible: frame %% 4 < 2 }
"""

BUSY = """
scene { size: 131x97; fps: 10; duration: 2s; background: %s }
for i in range(24) {
  circle {
    position: (10 + 4 * i, 20 + 2 * i); radius: 3 + i / 3; fill: hsl(i * 15, 0.8, 0.6, 0.7)
    velocity: (60 - 7 * i, 11 * i); gravity: (0, 200); edges: bounce
  }
}
"""

# Two opaque changes, far apart, around something costly that stands still. Every fifth change erases.
CORNERS = """
scene { size: 131x97; fps: 10; duration: 2s; background: transparent }
for i in range(24) { circle { position: (15 + 4 * i, 20 + 2 * i); radius: 9; fill: hsl(i * 15, 0.8, 0.6) } }
rect { position: (0, 0); size: 3x3; fill: hsl(frame * 17, 1, 0.5); visible: frame % 5 < 4 }
rect { position: (128, 94); size: 3x3; fill: hsl(frame * 23, 1, 0.5) }
"""

# The colours outgrow a palette, and the first see-through pixel comes, only in the last frame.
LATE = """
scene { size: 300x2; fps: 10; duration: 2s; background: transparent }
rect { position: (0, 0); size: 300x2; fill: hsl(frame * 9, 1, 0.5); visible: frame < 19 }
for i in range(300) { rect { position: (i, 0); size: 1x1; fill: hsl(i, 1, 0.5); visible: frame == 19 } }
"""

KINDS = pytest.mark.parametrize(
    "source, color_type",
    [(FLAT % "navy", PALETTE), (FLAT % "transparent", PALETTE), (BUSY % "navy", RGB),
     (BUSY % "transparent", RGBA), (CORNERS, RGBA), (LATE, RGBA)],
    ids=["palette", "palette-alpha", "rgb", "rgba", "overlays", "late"])


def ticking(fps, count, step="frame"):
    return f"""scene {{ size: 8x8; fps: {fps}; duration: {count}f }}
               rect {{ size: 1x1; position: ({step} % 8, 0); fill: red }}"""


def parse(path):
    """The file's structure, with its order, checksums and counters asserted."""
    data, offset, chunks = path.read_bytes(), 8, []
    while offset < len(data):
        end = offset + 8 + int.from_bytes(data[offset:offset + 4], "big")
        assert zlib.crc32(data[offset + 4:end]) == int.from_bytes(data[end:end + 4], "big")
        chunks.append((data[offset + 4:offset + 8].decode(), data[offset + 8:end]))
        offset = end + 4
    count, plays = struct.unpack(">II", dict(chunks)["acTL"])
    assert ([name for name, _ in chunks if name not in ("PLTE", "tRNS")]
            == ["IHDR", "acTL", "fcTL", "IDAT", *["fcTL", "fdAT"] * (count - 1), "IEND"])
    numbers = [int.from_bytes(body[:4], "big") for name, body in chunks if name in ("fcTL", "fdAT")]
    assert numbers == list(range(len(numbers)))
    controls = [struct.unpack(">5I2H2B", body) for name, body in chunks if name == "fcTL"]
    return SimpleNamespace(color_type=chunks[0][1][9], plays=plays, regions=[c[1:5] for c in controls],
                           delays=[Fraction(c[5], c[6]) for c in controls], blends=[c[8] for c in controls])


def pillow_frames(path):
    with Image.open(path) as image:
        return [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(image)]


@KINDS
def test_pixels_are_those_of_the_png_frames(animc, scene, tmp_path, source, color_type):
    animc(scene(source), "-o", "out.apng", "-o", "png/")
    assert parse(tmp_path / "out.apng").color_type == color_type
    assert_same_frames(pillow_frames(tmp_path / "out.apng"), read_folder(tmp_path / "png"))


@KINDS
@pytest.mark.tools
def test_ffmpeg_and_pngcheck_agree(animc, scene, tmp_path, source, color_type):
    animc(scene(source), "-o", "out.apng", "-o", "png/")
    subprocess.run(["pngcheck", "-q", tmp_path / "out.apng"], check=True)
    raw = subprocess.run(["ffmpeg", "-v", "error", "-i", tmp_path / "out.apng", "-vsync", "0",
                          "-f", "rawvideo", "-pix_fmt", "rgba", "-"], capture_output=True, check=True).stdout
    assert raw == b"".join(frame.tobytes() for frame in read_folder(tmp_path / "png"))


@KINDS
def test_bytes_depend_on_neither_threads_nor_pipes(animc, animc_path, scene, tmp_path, source, color_type):
    name = scene(source.replace("fps: 10", "fps: 60"))
    animc(name, "-o", "one.apng", "-j", 1, "--hold", "70000s")
    animc(name, "-o", "many.apng", "-j", 5, "--hold", "70000s")
    piped = subprocess.run([animc_path, name, "-o", "-", "--format", "apng", "-j", "3", "--hold", "70000s"],
                           cwd=tmp_path, capture_output=True, check=True).stdout
    assert (tmp_path / "one.apng").read_bytes() == (tmp_path / "many.apng").read_bytes() == piped


@KINDS
def test_effort_changes_the_size_but_no_pixel(animc, scene, tmp_path, source, color_type):
    for effort in (1, 2, 3):
        animc(scene(source), "-o", f"{effort}.apng", "--effort", effort)
    files = [tmp_path / f"{effort}.apng" for effort in (1, 2, 3)]
    assert files[2].stat().st_size < min(file.stat().st_size for file in files[:2])
    for file in files[1:]:
        assert_same_frames(pillow_frames(file), pillow_frames(files[0]))


def test_only_the_changed_region_is_stored(animc, scene, tmp_path):
    animc(scene(ticking(10, 4)), "-o", "out.apng")
    assert parse(tmp_path / "out.apng").regions == [(8, 8, 0, 0), (2, 1, 0, 0), (2, 1, 1, 0), (2, 1, 2, 0)]


def test_overlays_are_used_unless_a_pixel_is_erased(animc, scene, tmp_path):
    animc(scene(CORNERS), "-o", "out.apng")
    assert parse(tmp_path / "out.apng").blends == [int(n > 0 and n % 5 < 4) for n in range(20)]


@pytest.mark.parametrize("fps", [1, 7, 24, 60, 90, Fraction(30000, 1001), Fraction(1, 3)], ids=str)
def test_delays_are_exact(animc, scene, tmp_path, fps):
    animc(scene(ticking(fps, 120)), "-o", "out.apng")
    assert parse(tmp_path / "out.apng").delays == [1 / Fraction(fps)] * 120


def test_inexact_delays_make_up_for_each_other(animc, scene, tmp_path):
    animc(scene(ticking("10.00001", 3000)), "-o", "out.apng")
    delays = parse(tmp_path / "out.apng").delays
    assert len(delays) == 3000
    assert abs(sum(delays) - 3000 / Fraction("10.00001")) < 2e-6


def test_equal_frames_merge_and_the_last_is_held(animc, scene, tmp_path):
    animc(scene(ticking(7, 8, "floor(frame / 3)")), "-o", "out.apng", "--hold", "2s")
    assert parse(tmp_path / "out.apng").delays == [Fraction(3, 7), Fraction(3, 7), Fraction(16, 7)]


@pytest.mark.parametrize("hold", ["200000", "40000.01"])
def test_long_delays_are_split(animc, scene, tmp_path, hold):
    animc(scene(ticking(10, 1)), "-o", "out.apng", "--hold", f"{hold}s")
    delays = parse(tmp_path / "out.apng").delays
    assert sum(delays) == Fraction(hold) + Fraction(1, 10)
    assert 1 < len(delays) <= 5 and min(delays) >= 0.5
    frames = pillow_frames(tmp_path / "out.apng")
    assert_same_frames(frames, frames[:1] * len(delays))


@pytest.mark.parametrize("plays", [0, 1, 3])
def test_gif_to_apng_to_gif_keeps_everything(animc, tmp_path, plays):
    random = np.random.default_rng(5)
    colors = random.integers(0, 256, (40, 3), np.uint8)
    frames = [Image.fromarray(colors[random.integers(0, 40, (9, 13))]) for _ in range(4)]
    repeats = {0: {"loop": 0}, 1: {}, 3: {"loop": 2}}[plays]
    frames[0].save(tmp_path / "in.gif", save_all=True, append_images=frames[1:], duration=[20, 70, 1230, 50],
                   **repeats)
    animc("in.gif", "-o", "mid.apng")
    animc("mid.apng", "-o", "out.gif")
    middle = parse(tmp_path / "mid.apng")
    assert (middle.plays, [delay * 100 for delay in middle.delays]) == (plays, [2, 7, 123, 5])
    before, after = read_gif(tmp_path / "in.gif"), read_gif(tmp_path / "out.gif")
    assert_same_frames([pixels for pixels, _ in after], [pixels for pixels, _ in before])
    assert [delay for _, delay in after] == [2, 7, 123, 5]
    with Image.open(tmp_path / "out.gif") as image:
        assert image.info.get("loop") == repeats.get("loop")


def test_a_sequence_of_apngs_is_refused(animc, scene):
    assert "one animated file" in animc(scene(ticking(10, 2)), "-o", "f%d.apng", status=2).stderr
