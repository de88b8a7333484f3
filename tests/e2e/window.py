"""A small terminal emulator around one run of a command, with decoders for its images."""

import base64
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
PATIENCE = 120  # seconds; only a failing test waits this long

TOKEN = re.compile(rb"\x1b\[([?\d;]*)([A-Za-z])|\x1b([_P])([^\x1b]*)\x1b\\|\x1b\\|([^\x1b]+)(?=\x1b)")


def decode_sixel(data: str) -> Image:
    header = re.match(r'[\d;]*q"1;1;(\d+);(\d+)', data)
    assert header
    image = np.zeros((int(header[2]), int(header[1]), 4), np.uint8)
    palette: dict[str, list[int]] = {}
    color: list[int] = []
    x = top = 0
    for token in re.finditer(r"#(\d+)(?:;2;(\d+);(\d+);(\d+))?|(?:!(\d+))?([?-~])|(.)", data[header.end():]):
        if token[1]:
            assert int(token[1]) < 256
            if token[2]:
                palette[token[1]] = [round(int(part) * 2.55) for part in token.group(2, 3, 4)] + [255]
            color = palette[token[1]]
        elif token[6]:
            count = int(token[5] or 1)
            for bit in range(6):
                if ord(token[6]) - 63 >> bit & 1:
                    image[top + bit, x:x + count] = color
            x += count
            assert x <= image.shape[1]
        else:
            assert token[7] in "$-"
            x, top = 0, top + 6 * (token[7] == "-")
    return image


class Window:
    """`replies` is what it says when asked for its attributes; by default it is silent."""

    def __init__(self, command: Sequence[str | Path], cwd: Path, size: tuple[int, int] = (80, 24),
                 replies: bytes = b"", term: str = "xterm", stdin: int | None = None) -> None:
        self.ours, self.theirs = pty.openpty()
        self.modes = termios.tcgetattr(self.theirs)
        self.replies = replies
        self.output = b""
        self.parsed = 0
        self.rows: dict[int, str] = {}  # from 1, with their colour codes
        self.row = 1
        self.drawn: list[int] = []
        self.images: list[tuple[str, Image]] = []
        self.chunks: list[tuple[dict[str, str], str]] = []
        self.is_updating = False
        self.resize(*size)
        self.process = subprocess.Popen(
            command, cwd=cwd, stdin=self.theirs if stdin is None else stdin, stdout=self.theirs,
            stderr=self.theirs, env={**os.environ, "TERM": term, "NO_COLOR": "1"}, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0))

    def resize(self, columns: int, rows: int) -> None:
        self.height = rows
        fcntl.ioctl(self.ours, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def press(self, keys: str) -> None:
        os.write(self.ours, keys.encode())

    def line(self, row: int) -> str:
        return re.sub(r"\x1b\[[\d;]*m", "", self.rows.get(row, ""))

    def text(self) -> str:
        return "\n".join(self.line(row) for row in range(1, self.height + 1))

    def wait(self, condition: Callable[[], Any]) -> None:
        deadline = time.monotonic() + PATIENCE
        while self.is_updating or not condition():
            has_ended = self.process.poll() is not None
            if not self.read(0.02) and has_ended:
                assert condition(), self.output[-2000:]
                return
            assert time.monotonic() < deadline, self.text()

    def wait_for(self, pattern: str) -> None:
        self.wait(lambda: re.search(pattern, self.text()))

    def finish(self) -> int:
        """The exit status, once it is known that the terminal is as it was."""
        self.wait(lambda: self.process.poll() is not None)
        while self.read(0):
            pass
        assert self.is_restored()
        return self.process.returncode

    def is_restored(self) -> bool:
        pairs = [(b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?7l", b"?7h"), (b"?2026h", b"?2026l")]
        return (termios.tcgetattr(self.theirs) == self.modes
                and all(self.output.rfind(on) <= self.output.rfind(off) for on, off in pairs))

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.ours)
        os.close(self.theirs)

    def read(self, timeout: float) -> bool:
        if not select.select([self.ours], [], [], timeout)[0]:
            return False
        self.output += os.read(self.ours, 1 << 16)
        while token := TOKEN.match(self.output, self.parsed):
            self.parsed = token.end()
            if token[2]:
                self.control(token[1].decode(), token[2].decode())
            elif token[3] == b"P":
                self.images.append(("sixel", decode_sixel(token[4].decode())))
            elif token[3]:
                self.kitty(token[4].decode())
            elif token[5]:
                self.rows[self.row] = self.rows.get(self.row, "") + token[5].decode()
        return True

    def control(self, arguments: str, final: str) -> None:
        if final == "H":
            self.row = int(arguments.split(";")[0] or 1)
        elif final == "J":
            self.rows = {}
        elif final == "K":
            self.rows[self.row] = ""
            self.drawn.append(self.row)
        elif final == "m":
            self.rows[self.row] = self.rows.get(self.row, "") + f"\x1b[{arguments}m"
        elif final == "c":
            os.write(self.ours, self.replies)
        elif arguments == "?2026":
            self.is_updating = final == "h"

    def kitty(self, command: str) -> None:
        controls, _, payload = command.removeprefix("G").partition(";")
        keys = dict(pair.split("=") for pair in controls.split(","))
        assert len(payload) <= 4096
        if keys.get("a", "T") == "T":
            self.chunks.append((keys, payload))
        if keys.get("m") == "0":
            first = self.chunks[0][0]
            assert first["f"] == "32"
            data = base64.b64decode("".join(part for _, part in self.chunks), validate=True)
            shape = (int(first["v"]), int(first["s"]), 4)
            self.images.append(("kitty", np.frombuffer(data, np.uint8).reshape(shape)))
            self.chunks = []
