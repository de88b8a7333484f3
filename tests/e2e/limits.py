"""Runs the command in 3 GiB of address space, and writes the scenes that the tests of limits share."""

import functools
import re
import resource
import struct
import subprocess
import zlib
from collections.abc import Mapping
from pathlib import Path

import pytest

ADDRESS_SPACE = 3 << 30
MIB = 1 << 20

Files = Mapping[str, str | bytes]

slow = pytest.mark.slow


@functools.cache
def is_sanitized(animc_path: Path) -> bool:
    return re.search(b"__[at]san_init", animc_path.read_bytes()) is not None


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


def run_capped(animc_path: Path, folder: Path, files: str | Files, *args: str) -> tuple[int, str]:
    """The exit status and the diagnostics. A lone string is `scene.anim`; the default verb is `check`.

    The input is `scene.anim`, or without one, the first file.
    """
    if is_sanitized(animc_path):
        pytest.skip("sanitizers need more address space than the cap")
    named = {"scene.anim": files} if isinstance(files, str) else files
    for name, content in named.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    first = "scene.anim" if "scene.anim" in named else next(iter(named))
    result = subprocess.run([str(animc_path), *(args or ["check"]), first], cwd=folder,
                            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            encoding="utf-8", preexec_fn=cap_memory, timeout=300, check=False)
    for name in named:
        (folder / name).unlink()
    return result.returncode, result.stderr


def expect_success(outcome: tuple[int, str]) -> None:
    assert outcome[0] == 0, outcome[1][:2000]


def expect_refusal(outcome: tuple[int, str], reason: str, position: str = r"\S+:\d+:\d+") -> None:
    assert outcome[0] == 1, outcome[1][:2000]
    assert re.search(f"^{position}: error: .*({reason})", outcome[1], re.MULTILINE), outcome[1][:2000]


def lines(template: str, count: int) -> str:
    """A line for each number from 1 to `count`; `@` stands for the number, and `~` for the one before."""
    return "".join(template.replace("@", str(i)).replace("~", str(i - 1)) + "\n" for i in range(1, count + 1))


def nest(opening: str, middle: str, closing: str, depth: int) -> str:
    return opening * depth + middle + closing * depth


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def blank_png(width: int, height: int, rows: int) -> bytes:
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    pixels = png_chunk(b"IDAT", zlib.compress(bytes(((width + 7) // 8 + 1) * rows)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + png_chunk(b"IEND", b"")


def sprites(*images: bytes) -> Files:
    files: dict[str, str | bytes] = {f"{i}.img": image for i, image in enumerate(images, 1)}
    return {**files, "scene.anim": lines('sprite { image: "@.img" }', len(images))}
