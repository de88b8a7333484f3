"""Builds GIF and PNG files and ICC profiles byte by byte, so that tests can make odd and damaged ones."""
import struct
import zlib
from collections.abc import Sequence

RED, GREEN, BLUE, WHITE = range(4)
PALETTE = bytes([255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255])


def gif_screen(width: int = 2, height: int = 2, palette: bytes = PALETTE) -> bytes:
    return b"GIF89a" + struct.pack("<HHBBB", width, height, 0x81 if palette else 0, 0, 0) + palette


def gif_control(disposal: int = 1) -> bytes:
    return b"!\xf9\4" + struct.pack("<BHBB", disposal << 2, 5, 0, 0)


def gif_codes(indices: Sequence[int], bits: int = 7, ends: bool = True) -> bytes:
    """A clear code comes before each index, so that the codes never grow."""
    codes = [code for index in indices for code in (1 << bits, index)] + [(1 << bits) + 1] * ends
    number = sum(code << place * (bits + 1) for place, code in enumerate(codes))
    data = number.to_bytes((len(codes) * (bits + 1) + 7) // 8, "little")
    blocks = (data[start:start + 255] for start in range(0, len(data), 255))
    return bytes([bits]) + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


def gif_image(color: int, width: int = 2, height: int = 2, x: int = 0, y: int = 0,
              codes: bytes = b"") -> bytes:
    return b"," + struct.pack("<HHHHB", x, y, width, height,
                              0) + (codes or gif_codes([color] * width * height))


def chunk(kind: bytes, data: bytes = b"", is_sound: bool = True) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I",
                                                                    zlib.crc32(kind + data) ^ (not is_sound))


def png_head(width: int = 2, height: int = 2, color_type: int = 2) -> bytes:
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR",
                                        struct.pack(">IIBBBBB", width, height, 8, color_type, 0, 0, 0))


def png_rows(color: int, width: int = 2, height: int = 2) -> bytes:
    return zlib.compress((b"\0" + PALETTE[3 * color:3 * color + 3] * width) * height)


def apng_control(count: int) -> bytes:
    return chunk(b"acTL", struct.pack(">II", count, 0))


def frame_control(number: int, width: int = 2, height: int = 2, x: int = 0, dispose: int = 0) -> bytes:
    return chunk(b"fcTL", struct.pack(">IIIIIHHBB", number, width, height, x, 0, 5, 100, dispose, 0))


def frame_data(number: int, rows: bytes, is_sound: bool = True) -> bytes:
    return chunk(b"fdAT", struct.pack(">I", number) + rows, is_sound)


def exif(orientation: int, order: str = ">") -> bytes:
    """With another tag before the orientation."""
    return ((b"MM" if order == ">" else b"II") + struct.pack(order + "HIH", 42, 8, 2)
            + struct.pack(order + "HHII", 0x100, 4, 1, 3)
            + struct.pack(order + "HHIHH", 0x112, 3, 1, orientation, 0)
            + bytes(4))


def fixed(*numbers: float) -> bytes:
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def icc_profile(space: bytes, tags: dict[bytes, bytes], kind: bytes = b"mntr",
                link: bytes = b"XYZ ") -> bytes:
    white = fixed(0.9642, 1, 0.8249)
    table, body = b"", b""
    tags = {b"wtpt": b"XYZ \0\0\0\0" + white, **tags}
    for name, data in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    head = struct.pack(">I4xI", 132 + len(table) + len(body),
                       0x02100000) + kind + space + link + bytes(12) + b"acsp"
    return (head.ljust(68, b"\0") + white).ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + body


def gamma_curve(gamma: float) -> bytes:
    return b"curv\0\0\0\0" + struct.pack(">IH", 1, round(gamma * 256))


def srgb_curve() -> bytes:
    """As a table, which is how most files have it."""
    steps = (step / 1023 for step in range(1024))
    levels = (x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in steps)
    return b"curv\0\0\0\0" + struct.pack(">I1024H", 1024, *(round(level * 65535) for level in levels))


def rgb_profile(colorants: Sequence[Sequence[float]], curve: bytes) -> bytes:
    tags = {name + b"XYZ": b"XYZ \0\0\0\0" + fixed(*xyz) for name, xyz in zip((b"r", b"g", b"b"), colorants)}
    return icc_profile(b"RGB ", tags | {name: curve for name in (b"rTRC", b"gTRC", b"bTRC")})


def cmyk_profile() -> bytes:
    """A press on which each of the four inks only darkens: L* falls by 20 for each."""
    corners = b"".join(bytes([255 - 51 * bin(inks).count("1"), 128, 128]) for inks in range(16))
    ramp = bytes(range(256))
    table = b"mft1\0\0\0\0\4\3\2\0" + fixed(1, 0, 0, 0, 1, 0, 0, 0, 1) + ramp * 4 + corners + ramp * 3
    return icc_profile(b"CMYK", {b"A2B0": table}, b"prtr", b"Lab ")


ADOBE_RGB = rgb_profile([(0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087),
                         (0.14919, 0.06322, 0.74457)],
                        gamma_curve(2.2))
SRGB = rgb_profile([(0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410)],
                   srgb_curve())
LINEAR_GREY = icc_profile(b"GRAY", {b"kTRC": gamma_curve(1)})


def profile_chunk(profile: bytes) -> bytes:
    return chunk(b"iCCP", b"name\0\0" + zlib.compress(profile))
