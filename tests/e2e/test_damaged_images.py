"""Odd and damaged GIF, PNG and WebP files open with the frames that Chromium shows whole."""
import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from picture_parts import (BLUE, GREEN, PALETTE, RED, apng_control, chunk, frame_control, frame_data,
                           gif_codes,
                           gif_control, gif_image, gif_screen, png_head, png_rows)
from pictures import read_folder

LETTERS = {(255, 0, 0): "r", (0, 255, 0): "g", (0, 0, 255): "b", (255, 255, 255): "w"}


def spelling(folder):
    """A letter for each pixel, with `/` between rows and a space between frames."""
    return " ".join("/".join("".join(LETTERS[tuple(pixel[:3])] if pixel[3] else "." for pixel in row)
                             for row in frame)
                    for frame in read_folder(folder))


def timed(color, *place, **options):
    return gif_control() + gif_image(color, *place, **options)


SCREEN, R, G, B = gif_screen(), timed(RED), timed(GREEN), timed(BLUE)
HALF_G = timed(GREEN, codes=gif_codes([GREEN] * 2))
HEAD, ROWS, END = png_head(), png_rows(RED), chunk(b"IEND")
DATA = chunk(b"IDAT", ROWS)
INDEXED, INDICES = png_head(color_type=3), chunk(b"IDAT", zlib.compress(b"\0\0\1\0\2\3"))
FIRST = HEAD + apng_control(3) + frame_control(0) + DATA
SECOND = frame_control(1) + frame_data(2, png_rows(GREEN))
THIRD = frame_control(3) + frame_data(4, png_rows(BLUE))
TWO, THREE = "rr/rr gg/gg", "rr/rr gg/gg bb/bb"

# Each is the file, its frames, and words from its one warning.
OPENING = {
    "gif small screen": (gif_screen(1, 1) + R + timed(GREEN, 3, 3) + b";", TWO, None),
    "gif no screen": (gif_screen(0, 0) + R + G + b";", TWO, None),
    "gif first image off the screen": (SCREEN + timed(RED, x=1, y=1) + b";", ".../.rr/.rr", None),
    "gif junk after trailer": (SCREEN + R + G + b";junk", TWO, None),
    "gif too much data": (SCREEN + R + timed(GREEN, codes=gif_codes([GREEN] * 9)) + B + b";", THREE, None),
    "gif no end code": (SCREEN + R + timed(GREEN, codes=gif_codes([GREEN] * 4, ends=False)) + B + b";", THREE,
                        None),
    "gif code size 1": (SCREEN + timed(RED, codes=b"\1\2\x06\x64\0") + b";", "gr/rg", None),
    "gif empty frame": (SCREEN + R + timed(GREEN, 0, 0) + b";", "rr/rr rr/rr", None),
    "gif no trailer": (SCREEN + R + G, TWO, "stops after frame 2"),
    "gif no block terminator": (SCREEN + R + G[:-1], TWO, "stops after frame 2"),
    "gif cut off": (SCREEN + R + G + B[:-5], TWO, "frame 3 of this GIF: the file is cut off"),
    "gif zeros at the end": (SCREEN + R + G + B[:-11] + bytes(99), TWO, "frame 3"),
    "gif stray bytes": (SCREEN + R + G + b"xy" + B + b";", TWO, "no known kind"),
    "gif short last frame": (SCREEN + R + HALF_G + b";", "rr/rr", "using the 1 whole frame"),
    "gif short middle frame": (SCREEN + R + HALF_G + B + b";", "rr/rr gg/rr bb/bb",
                               "frame 2 of this GIF is shown only"),
    "gif code size 9": (SCREEN + R + timed(GREEN, codes=gif_codes([GREEN] * 4, 9)) + b";", "rr/rr",
                        "code size"),
    "png junk after end": (HEAD + DATA + END + b"junk", "rr/rr", None),
    "png bad text checksum": (HEAD + chunk(b"tEXt", b"a\0b", False) + DATA + END, "rr/rr", None),
    "png odd chunk name": (HEAD + chunk(b"a1_\0", b"x") + DATA + END, "rr/rr", None),
    "png too much data": (HEAD + chunk(b"IDAT", png_rows(RED, 2, 5)) + END, "rr/rr", None),
    "png odd palette": (INDEXED + chunk(b"PLTE", PALETTE + b"x") + INDICES + END, "rg/bw", None),
    "png long colour key": (HEAD + chunk(b"tRNS", b"\0\xff" + bytes(6)) + DATA + END, "../..", None),
    "png bad tRNS checksum": (INDEXED + chunk(b"PLTE", PALETTE) + chunk(b"tRNS", b"\0", False) + INDICES
                              + END,
                              "rg/bw", "tRNS chunk is damaged"),
    "png no end": (HEAD + DATA, "rr/rr", "its picture is whole"),
    "png cut in its checksums": (HEAD + DATA[:-7], "rr/rr", "cut off"),
    "png bad CRC": (HEAD + chunk(b"IDAT", ROWS, False) + END, "rr/rr", "fails its checksum"),
    "png bad Adler": (HEAD + chunk(b"IDAT", ROWS[:-1] + b"x") + END, "rr/rr", "its picture is whole"),
    "png late critical chunk": (HEAD + DATA + chunk(b"WHAT") + END, "rr/rr", "WHAT"),
    "apng no end": (FIRST + SECOND + THIRD, THREE, "stops after frame 3"),
    "apng cut off": (FIRST + SECOND + THIRD[:-12], TWO, "frame 3 of this PNG: the file is cut off"),
    "apng broken sequence": (FIRST + SECOND + frame_control(7) + frame_data(8, ROWS) + END, TWO,
                             "out of order"),
    "apng frame outside": (FIRST + SECOND + frame_control(3, x=1) + frame_data(4, ROWS) + END, TWO,
                           "outside"),
    "apng short last frame": (FIRST + SECOND + frame_control(3) + frame_data(4, png_rows(BLUE, 2, 1)) + END,
                              TWO,
                              "using the 2 whole frames"),
    "apng bad middle frame": (FIRST + frame_control(1) + frame_data(2, b"junk") + THIRD + END,
                              "rr/rr rr/rr bb/bb",
                              "frame 2 of this PNG is shown only"),
}


@pytest.mark.parametrize("name", OPENING)
def test_a_file_that_chromium_shows_opens(animc, tmp_path, name):
    data, frames, words = OPENING[name]
    (tmp_path / "in").write_bytes(data)
    messages = animc("in", "-o", "out/").stderr
    assert spelling(tmp_path / "out") == frames
    assert messages.count("in: warning:") == bool(words) and (words or "") in messages


@pytest.mark.parametrize("data, words", [
    (SCREEN + R[:-5], "cut off"),
    (SCREEN + HALF_G + b";", "ends too soon"),
    (gif_screen(0, 0) + gif_image(RED, 0, 0) + b";", "holds no pixels"),
    (HEAD + DATA[:-14], "cut off"),
    (HEAD + chunk(b"IDAT", png_rows(RED, 2, 1)) + END, "damaged"),
    (HEAD + chunk(b"IDAT", ROWS[:-1] + b"x", False) + END, "checksum"),
    (FIRST[:-14], "frame 1"),
], ids=range(7))
def test_no_whole_frame_is_an_error(animc, tmp_path, data, words):
    (tmp_path / "in").write_bytes(data)
    assert words in animc("in", "-o", "out.gif", status=1).stderr


@pytest.mark.parametrize("inputs", [["in"], ["in/1.png"] * 2], ids=["folder", "list"])
@pytest.mark.parametrize("name", ["png no end", "png bad CRC", "apng cut off", "gif cut off"])
def test_damage_in_a_folder_or_a_list_is_an_error(animc, tmp_path, name, inputs):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "1.png").write_bytes(OPENING[name][0])
    assert "1.png: error" in animc(*inputs, "-o", "out.gif", status=1).stderr


def test_odd_files_open_in_a_list(animc, tmp_path):
    (tmp_path / "a.gif").write_bytes(OPENING["gif small screen"][0])
    (tmp_path / "b.png").write_bytes(OPENING["png odd palette"][0])
    animc("a.gif", "b.png", "-o", "out/")
    assert spelling(tmp_path / "out") == TWO + " rg/bw"


@pytest.mark.parametrize("kind, options", [("GIF", {}), ("PNG", {}), ("WEBP", {"lossless": True})])
def test_a_cut_anywhere_gives_only_whole_frames(animc, tmp_path, kind, options):
    frames = np.random.default_rng(1).choice([0, 255], (4, 12, 12, 3)).astype(np.uint8)
    first, *rest = map(Image.fromarray, frames)
    out = io.BytesIO()
    first.save(out, kind, save_all=True, append_images=rest, duration=50, **options)
    data, counts = out.getvalue(), []
    for size in range(20, len(data) - 1, len(data) // 12):
        (tmp_path / "in.gif").write_bytes(data[:size])
        result = animc("in.gif", "-o", f"{size}/", status=None)
        found = read_folder(tmp_path / str(size)) if result.returncode == 0 else []
        assert result.stderr.count("warning:") == bool(found)
        assert all(np.array_equal(pixels[..., :3], wanted) for pixels, wanted in zip(found, frames))
        counts.append(len(found))
    assert counts == sorted(counts) and {0, 1, 2, 3} <= set(counts)


@pytest.mark.parametrize("name, spoil", [
    ("a.gif", lambda data: data[:-2]),
    ("a.gif", lambda data: data[:6] + struct.pack("<HH", 1, 1) + data[10:]),
    ("a.apng", lambda data: data[:-12]),
    ("a.apng", lambda data: data[:-13] + bytes([data[-13] ^ 1]) + data[-12:]),
    ("a.webp", lambda data: data[:-2]),
], ids=range(5))
def test_verify_allows_no_damage(animc, tmp_path, name, spoil):
    (tmp_path / "in.gif").write_bytes(SCREEN + R + G + B + b";")
    animc("in.gif", "-o", name)
    (tmp_path / name).write_bytes(spoil((tmp_path / name).read_bytes()))
    assert name in animc("in.gif", "-o", name, "--verify", status=1).stderr
