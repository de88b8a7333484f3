"""JPEG and WebP as inputs, orientation, colour profiles, and the delays that stills carry.

Where a colour is given as numbers, it is what Chromium shows.
"""
import io
import json
import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps, ImageSequence

from picture_parts import ADOBE_RGB, LINEAR_GREY, SRGB, chunk, cmyk_profile, exif, png_head, profile_chunk
from pictures import assert_same_frames, gif_delays, read_folder

GREEN, ADOBE_GREEN = (60, 160, 80), (0, 161, 73)


def noise(seed=0, size=(37, 21), mode="RGB"):
    return Image.frombytes(mode, size, np.random.default_rng(seed).bytes(size[0] * size[1] * len(mode)))


def encoded(image, kind="JPEG", **options):
    out = io.BytesIO()
    image.save(out, kind, **options)
    return out.getvalue()


def upright(data):
    return np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA"))


def segment(marker, body):
    return bytes([0xff, marker]) + struct.pack(">H", len(body) + 2) + body


@pytest.fixture
def shown(animc, tmp_path):
    """The frames of a file with these bytes, which must open without a message."""

    def frames(data, *flags):
        (tmp_path / "in").write_bytes(data)
        assert animc("in", "-o", "out/", *flags).stderr == ""
        return read_folder(tmp_path / "out")

    return frames


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0, "quality": 100}],
                         ids=range(3))
def test_jpegs_match_another_decoder(shown, mode, options):
    data = encoded(noise(mode=mode), **options)
    assert np.abs(shown(data)[0].astype(int) - upright(data)).max() <= (mode == "CMYK")


def test_ycck_is_decoded(shown):
    cmyk = encoded(Image.new("CMYK", (1, 1), (200, 40, 90, 30)), quality=100)
    ycck = cmyk.replace(b"Adobe\0d\0\0\0\0\0", b"Adobe\0d\0\0\0\0\2")
    assert np.abs(shown(ycck)[0][0, 0, :3] - np.array([130, 225, 40])).max() <= 1


PHOTO, OTHER, SMALL = encoded(noise(1)), encoded(noise(2)), encoded(noise(3, (9, 5)))
FILM = b"\0\0\0\x0cftypmp42" + struct.pack(">I", 8 + len(OTHER)) + b"mdat" + OTHER
PHONE_FILES = {
    "junk": PHOTO + b"SEFH" + OTHER,
    "padding": PHOTO + bytes(9) + b"\r\n",
    "thumbnail": PHOTO + SMALL,
    "thumbnail in Exif": PHOTO[:2] + segment(0xe1, b"Exif\0\0" + exif(1) + SMALL) + PHOTO[2:],
    "gain map": encoded(noise(1), "MPO", save_all=True, append_images=[noise(2)]),
    "depth maps": PHOTO[:2] + segment(0xe1, b"<Container:Directory>") + PHOTO[2:] + OTHER + SMALL,
    "motion photo": PHOTO + FILM,
}


@pytest.mark.parametrize("name", PHONE_FILES)
def test_what_a_phone_appends_is_no_frame(shown, name):
    assert_same_frames(shown(PHONE_FILES[name]), [upright(PHOTO)])
    if name != "junk":
        assert_same_frames(shown(PHONE_FILES[name] * 3), [upright(PHOTO)] * 3)


@pytest.mark.parametrize("kind", ["JPEG", "WEBP"])
def test_stills_on_a_pipe_are_a_frame_each(animc_path, tmp_path, kind):
    stills = [encoded(noise(seed, (200, 150)), kind, quality=95) for seed in range(12)]
    subprocess.run([animc_path, "-", "-o", "out/", "-j", "3"], cwd=tmp_path, input=b"".join(stills),
                   check=True)
    assert_same_frames(read_folder(tmp_path / "out"), [upright(still) for still in stills])


def many_scans():
    data = encoded(noise(), progressive=True)
    return data[:-2] + data[data.rindex(b"\xff\xda"):-2] * 100 + data[-2:]


@pytest.mark.parametrize("data, words", [
    (PHOTO[:-99], "this JPEG: the file is cut off"),
    (PHOTO[:-99] + PHOTO[-2:], "premature end"),
    (PHOTO[:-99] + PHOTO, "another picture starts in its place"),
    (encoded(noise(), progressive=True)[:-2], "cut off"),
    (PHOTO + OTHER[:-99], "frame 2 of this JPEG"),
    (PHOTO + OTHER + SMALL, "frame 3 of this JPEG: it is 9x5, but the first is 37x21"),
    (PHOTO + SMALL + SMALL, "it is 9x5"),
    (PHOTO.replace(struct.pack(">HH", 21, 37), struct.pack(">HH", 9000, 9000)), "too few for 9000x9000"),
    (many_scans(), "more than 100 scans"),
    (encoded(noise(), "WEBP")[:-9], "this WebP: the file is cut off"),
], ids=range(10))
def test_a_bad_photo_is_explained(animc, tmp_path, data, words):
    (tmp_path / "in").write_bytes(data)
    assert words in animc("in", "-o", "out.ppm", status=1).stderr


def test_a_jpeg_may_lack_its_end_marker(animc, tmp_path):
    (tmp_path / "in").write_bytes(PHOTO[:-2])
    assert "its picture is whole" in animc("in", "-o", "out/").stderr
    assert_same_frames(read_folder(tmp_path / "out"), [upright(PHOTO)])


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
@pytest.mark.parametrize("lossless", [False, True])
def test_still_webps_match_another_decoder(shown, mode, lossless):
    data = encoded(noise(mode=mode), "WEBP", lossless=lossless)
    found, wanted = shown(data)[0], upright(data)
    assert np.array_equal(found[wanted[..., 3] > 0], wanted[wanted[..., 3] > 0])
    assert np.array_equal(found[..., 3], wanted[..., 3])


def webp_frame(color, width, x, milliseconds, flags):
    bitstream = encoded(Image.new("RGBA", (width, 1), color), "WEBP", lossless=True)[12:]
    head = b"".join(number.to_bytes(3, "little") for number in (x // 2, 0, width - 1, 0, milliseconds))
    return b"ANMF" + struct.pack("<I", 16 + len(bitstream)) + head + bytes([flags]) + bitstream


def test_webp_frames_blend_dispose_and_keep_time(animc, shown):
    red, veil, cleared, replaces = (255, 0, 0, 255), (0, 0, 255, 51), 1, 2
    body = (b"WEBPVP8X\x0a\0\0\0\x12\0\0\0\2\0\0\0\0\0" + b"ANIM\6\0\0\0\xff\xff\xff\xff\3\0"
            + webp_frame(red, 3, 0, 10, 0) + webp_frame(veil, 1, 2, 11, cleared)
            + webp_frame(veil, 1, 0, 0, replaces))
    frames = shown(b"RIFF" + struct.pack("<I", len(body)) + body)
    assert [list(map(tuple, frame[0])) for frame in frames] == [
        [red, red, red], [red, red, (204, 0, 51, 255)], [veil, red, (0, 0, 0, 0)]]
    info = json.loads(animc("info", "in", "--json").stdout)
    assert info["plays"] == 3 and info["duration"] == pytest.approx(0.211)


def test_a_lossy_animated_webp_matches_another_decoder(shown):
    data = encoded(noise(), "WEBP", save_all=True, append_images=[noise(1), noise(2)], duration=40)
    wanted = [np.array(frame.convert("RGBA"))
              for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data)))]
    assert_same_frames(shown(data), wanted)


@pytest.mark.parametrize("kind", ["JPEG", "WEBP"])
@pytest.mark.parametrize("node", ["sprite { image: \"art\" }",
                                  "tilemap { image: \"art\"; cell: (8, 8); map: [[0, 1]] }"],
                         ids=["sprite", "tilemap"])
def test_scenes_take_photos(animc, scene, tmp_path, kind, node):
    data = encoded(noise(size=(16, 8)), kind)
    (tmp_path / "art").write_bytes(data)
    animc(scene("scene { size: 16x8 }\n" + node), "-o", "out/", "--frames", 0)
    assert_same_frames(read_folder(tmp_path / "out"), [upright(data)])


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_every_orientation_comes_upright(shown, kind):
    stills = [encoded(noise(number, (37, 70) if 5 <= number <= 8 else (70, 37)), kind,
                      exif=b"Exif\0\0" + exif(number, "<>"[number % 2])) for number in (6, *range(10))]
    assert_same_frames(shown(b"".join(stills)), [upright(still) for still in stills])


def test_an_apng_is_turned_and_converted_frame_by_frame(shown):
    pictures = [Image.new("RGB", (5, 3), GREEN) for _ in range(3)]
    pictures[1].putpixel((4, 0), (255, 255, 255))
    pictures[2].putpixel((1, 2), (255, 255, 255))
    data = encoded(pictures[0], "PNG", save_all=True, append_images=pictures[1:], icc_profile=ADOBE_RGB)
    wanted = np.full((3, 5, 3, 4), (*ADOBE_GREEN, 255))
    wanted[1, 4, 2] = wanted[2, 1, 0] = 255
    assert_same_frames(shown(data[:33] + chunk(b"eXIf", exif(6)) + data[33:]), list(wanted))


def test_a_webp_is_not_turned(shown):
    assert shown(encoded(noise(), "WEBP", exif=exif(6)))[0].shape == (21, 37, 4)


def dot(*chunks, color_type=2, samples=GREEN):
    data = chunk(b"IDAT", zlib.compress(bytes([0, *samples])))
    return png_head(1, 1, color_type) + b"".join(chunks) + data + chunk(b"IEND")


def code_points(primaries, transfer):
    return chunk(b"cICP", bytes([primaries, transfer, 0, 1]))


GREEN_DOT, ADOBE = Image.new("RGB", (1, 1), GREEN), profile_chunk(ADOBE_RGB)
COLORS = {
    "png": (dot(ADOBE), ADOBE_GREEN),
    "png with alpha": (dot(ADOBE, color_type=6, samples=(*GREEN, 77)), (*ADOBE_GREEN, 77)),
    "png with a palette": (dot(ADOBE, chunk(b"PLTE", bytes(GREEN)), color_type=3, samples=[0]), ADOBE_GREEN),
    "grey png": (dot(profile_chunk(LINEAR_GREY), color_type=4, samples=[80, 9]), (152, 152, 152, 9)),
    "jpeg": (encoded(GREEN_DOT, quality=100, icc_profile=ADOBE_RGB), ADOBE_GREEN),
    "grey jpeg": (encoded(Image.new("L", (1, 1), 80), icc_profile=LINEAR_GREY), (152, 152, 152)),
    "webp": (encoded(GREEN_DOT, "WEBP", lossless=True, icc_profile=ADOBE_RGB), ADOBE_GREEN),
    "Display P3": (dot(code_points(12, 13)), (0, 163, 69)),
    "BT.709": (dot(code_points(1, 1)), (49, 155, 70)),
    "PQ": (dot(code_points(9, 16), samples=[148] * 3), (187, 187, 187)),
    "HLG": (dot(code_points(9, 18), samples=[190] * 3), (185, 185, 185)),
    "cICP wins": (dot(ADOBE, code_points(1, 13)), GREEN),
    "unknown cICP loses": (dot(code_points(2, 2), ADOBE), ADOBE_GREEN),
}


@pytest.mark.parametrize("name", COLORS)
def test_colours_come_in_srgb(shown, name):
    data, color = COLORS[name]
    assert tuple(shown(data)[0][0, 0]) == (*color, 255)[:4]


def test_inks_go_through_their_profile(shown):
    """On this press cyan and black ink give the same grey."""
    inks = Image.new("CMYK", (24, 8))
    inks.paste((255, 0, 0, 0), (8, 0, 16, 8))
    inks.paste((0, 0, 0, 255), (16, 0, 24, 8))
    paper, cyan, black = shown(encoded(inks, quality=100, icc_profile=cmyk_profile()))[0][0, ::8].astype(int)
    assert paper.min() >= 254 and np.abs(cyan - black).max() <= 1
    assert np.ptp(cyan[:3]) <= 1 and 190 < cyan[0] < 200


@pytest.mark.parametrize("tag",
                         [profile_chunk(SRGB), code_points(1, 13), chunk(b"gAMA", struct.pack(">I", 100000))],
                         ids=["iCCP", "cICP", "gAMA"])
def test_srgb_and_a_bare_gamma_keep_exact_pixels(shown, tag):
    data = encoded(noise(), "PNG")
    assert_same_frames(shown(data[:33] + tag + data[33:]), [upright(data)])


@pytest.mark.parametrize("profile", [b"junk" * 50, LINEAR_GREY], ids=["damaged", "grey"])
def test_an_unusable_profile_is_a_warning(animc, tmp_path, profile):
    (tmp_path / "in").write_bytes(dot(profile_chunk(profile)))
    assert "colour profile" in animc("in", "-o", "out/").stderr
    assert tuple(read_folder(tmp_path / "out")[0][0, 0, :3]) == GREEN


def test_each_still_has_its_own_profile(shown):
    stills = [dot(ADOBE), dot(), dot(code_points(12, 13)), dot(ADOBE), dot(profile_chunk(SRGB))]
    colors = [tuple(frame[0, 0, :3]) for frame in shown(b"".join(stills), "-j", 1)]
    assert colors == [ADOBE_GREEN, GREEN, (0, 163, 69), ADOBE_GREEN, GREEN]


def lasting(numerator, denominator, level):
    return dot(chunk(b"deLy", struct.pack(">II", numerator, denominator)), samples=[level] * 3)


def test_stills_play_with_their_own_delays(animc, tmp_path):
    (tmp_path / "in").mkdir()
    for number, data in enumerate([lasting(3, 100, 0), dot(), lasting(5, 2, 99), lasting(1, 0, 199)]):
        (tmp_path / "in" / f"{number}.png").write_bytes(data)
    animc("in", "-o", "a.gif")
    assert gif_delays(tmp_path / "a.gif") == [3, 10, 250, 10]
    animc("in", "-o", "a.gif", "--fps", 20)
    assert gif_delays(tmp_path / "a.gif") == [5] * 4


def test_a_stills_delay_has_no_minimum(animc, tmp_path):
    (tmp_path / "in").write_bytes(lasting(1, 200, 0) * 3)
    info = json.loads(animc("info", "in", "--json").stdout)
    assert info["duration"] == pytest.approx(0.015) and info["kind"] == "PNG stream"


def test_a_sprite_ignores_the_delays_of_stills(animc, scene, tmp_path):
    source = scene('scene { size: 2x2; duration: 1s; fps: 10 }\nsprite { image: "art" }')
    (tmp_path / "art").write_bytes(lasting(1, 2, 0) + lasting(1, 2, 99))
    animc(source, "-o", "with/")
    (tmp_path / "art").write_bytes(dot(samples=[0] * 3) + dot(samples=[99] * 3))
    animc(source, "-o", "without/")
    assert_same_frames(read_folder(tmp_path / "with"), read_folder(tmp_path / "without"))
