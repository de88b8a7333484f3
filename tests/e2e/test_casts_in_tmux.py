"""At any event of a cast, the screen is what tmux shows for the same bytes."""

import fcntl
import json
import os
import pty
import random
import re
import select
import shlex
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path

import pytest
from outside_files import DATA, needs_data

pytestmark = pytest.mark.tools

# Colours that nothing else uses, so that each entry of the palette can be told in animc's output.
THEME = {"fg": "#ffffff", "bg": "#000000", "palette": ":".join(f"#0102{n:02x}" for n in range(16))}
LINES = dict(zip("lkmjqxtuvwn", "┌┐└┘─│├┤┴┬┼"))
ATTRIBUTES = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "inverse", 9: "strike"}


def indexed(index):
    if index < 16:
        return (1, 2, index)
    if index >= 232:
        return (8 + 10 * (index - 232),) * 3
    return tuple(step and 55 + 40 * step for step in ((index - 16) // place % 6 for place in (36, 6, 1)))


def apply_codes(style, codes):
    while codes:
        code = codes.pop(0)
        side = "ink" if code // 10 in (3, 9) else "paper"
        if code == 0:
            style.clear()
        elif code in ATTRIBUTES:
            style[ATTRIBUTES[code]] = True
        elif code in (38, 48):
            style[side] = indexed(codes.pop(0)) if codes.pop(0) == 5 else tuple(codes.pop(0) for _ in "rgb")
        elif code in (39, 49):
            style.pop(side, None)
        else:
            assert code >= 30
            style[side] = indexed(code % 10 + (8 if code >= 90 else 0))


def cells_of(text):
    """Rows of [character, style]. A wide character is followed by an empty one."""
    rows, style, draws_lines = [[]], {}, False
    for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", text.removesuffix("\n"), re.S):
        if not character:
            apply_codes(style, [int(code or 0) for code in codes.split(";")])
        elif character in "\x0e\x0f":
            draws_lines = character == "\x0e"
        elif character == "\n":
            rows.append([])
        elif character == "\u0301":
            rows[-1][-1][0] += character
        else:
            rows[-1].append([LINES.get(character, character) if draws_lines else character, dict(style)])
            if character in "漢字":
                rows[-1].append(["", dict(style)])
    return rows


class Tmux:
    """A private server with one pane, which shows what is written to a named pipe."""

    def __init__(self, folder, columns, rows):
        self.command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/socket"]
        os.mkfifo(f"{folder}/pipe")
        self.run("new-session", "-d", "-x", columns, "-y", rows,
                 f"stty raw -echo; exec cat {shlex.quote(folder)}/pipe")
        self.pipe = open(f"{folder}/pipe", "wb", buffering=0)
        self.writes = 0

    def run(self, *args):
        return subprocess.run([*self.command, *map(str, args)], check=True, capture_output=True,
                              encoding="utf-8", env={**os.environ, "LC_ALL": "C.UTF-8"}).stdout

    def show(self, text):
        """Returns the cells and the cursor. A new title tells when tmux has read it all."""
        self.writes += 1
        self.pipe.write(f"{text}\x1b]2;{self.writes}\a".encode())
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            asked = "#{cursor_x} #{cursor_y} #{cursor_flag} #{pane_title}"
            state, screen = self.run("display", "-p", asked, ";", "capture-pane", "-peN").split("\n", 1)
            column, row, is_shown, title = state.split(" ", 3)
            if title == str(self.writes):
                return cells_of(screen), (int(column), int(row)) if is_shown == "1" else None
        raise AssertionError("tmux did not read its input")


def assert_same_screen(ours, theirs, cursor, where):
    if cursor:
        row = ours[cursor[1]]
        column = min(cursor[0], len(row) - 1)
        column -= row[column][0] == ""
        for _, style in row[column:column + (2 if row[column][0] in ("漢", "字") else 1)]:
            if not style.pop("inverse", False):
                style["inverse"] = True
    texts = [["".join(cell[0] for cell in row).rstrip() for row in screen] for screen in (ours, theirs)]
    assert texts[0] == texts[1], where
    for number, (our_row, their_row) in enumerate(zip(ours, theirs)):
        assert our_row[:len(their_row)] == their_row, f"{where}, row {number}"
        # tmux leaves out the erased cells at the end of a line, whatever their background.
        assert all(set(style) <= {"paper"} for _, style in our_row[len(their_row):]), f"{where}, row {number}"


@pytest.fixture
def compare(animc, tmp_path):
    """Compares the screens at the time of each event, which is [time, "o", text]."""

    def run(columns, rows, events):
        header = {"version": 2, "width": columns, "height": rows, "theme": THEME}
        (tmp_path / "in.cast").write_text("".join(json.dumps(line) + "\n" for line in [header, *events]))
        frames = animc("in.cast", "-q", "-o", "-", "--format", "ans").stdout.split("\f\n")
        delays = json.loads(animc("info", "in.cast", "--json").stdout)["delays"] or [1]
        starts = [sum(delays[:index]) for index in range(len(delays))]
        assert len(frames) == len(starts)
        with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
            tmux = Tmux(folder, columns, rows)
            try:
                unsent = ""
                for number, (moment, _, text) in enumerate(events):
                    unsent += text
                    is_within_escape = re.search(r"\x1b(\[[0-?]*[ -/]*|\][^\a\x1b]*|[ -/]*)\Z", unsent)
                    if is_within_escape or (number + 1 < len(events) and events[number + 1][0] == moment):
                        continue
                    frame = frames[sum(start < moment + 4e-7 for start in starts) - 1]
                    assert_same_screen(cells_of(frame), *tmux.show(unsent), f"event {number}: {text!r}")
                    unsent = ""
            finally:
                tmux.run("kill-server")
                tmux.pipe.close()

    return run


@needs_data
@pytest.mark.parametrize("name", ["awesome", "colors", "htop"])
def test_other_peoples_casts(compare, name):
    header, *events = map(json.loads, (DATA / "casts" / f"{name}.cast").read_text().splitlines())
    compare(header["width"], header["height"], [event for event in events if event[1] == "o"])


def record(command, keys, folder, term):
    """Runs a program on a terminal of 60x16, and types each of `keys` when it has fallen quiet."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 16, 60, 0, 0))
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": term, "LC_ALL": "C.UTF-8"}
    output = b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=folder, env=env,
                          start_new_session=True) as process:
        os.close(theirs)
        keys = list(keys)
        try:
            while True:
                if select.select([ours], [], [], 0.03 if keys and output else 60)[0]:
                    output += os.read(ours, 65536)
                else:
                    os.write(ours, keys.pop(0).encode())
        except OSError:  # the program has closed the terminal
            pass
        finally:
            process.kill()
            os.close(ours)
    # Many small events show the screens within each redraw too.
    pieces = re.findall(r".{1,150}[^\x1b]{0,100}", output.decode(), re.S)
    return [[number / 100, "o", piece] for number, piece in enumerate(pieces)]


@pytest.mark.parametrize("term", ["xterm-256color", "screen-256color"])
def test_vim(compare, tmp_path, term):
    (tmp_path / "a.py").write_text("# 漢字 e\u0301\n" + Path(__file__).read_text()[:4000])
    keys = [":syntax on\r", ":set number cursorline\r", "\x04", "\x05", "\x05", "\x19", "5dd",
            "Onew 漢字\ttext", "\x03", "u", ":split\r", "\x06", "3\x05", "2\x19", ":vsplit\r", "/def\r",
            "vjj", "d", ":colorscheme blue\r", "gg", "xx", "G", ":qa!\r"]
    events = record(["vim", "-u", "NONE", "-i", "NONE", "-N", "-n", "a.py"], keys, tmp_path, term)
    assert len(events) > 30
    compare(60, 16, events)


def test_top(compare, tmp_path):
    events = record(["top", "-d", "1", "-p", str(os.getpid())], "z1mmtxbq", tmp_path, "xterm-256color")
    assert len(events) > 10
    compare(60, 16, events)


def random_output(rng):
    def number():
        return rng.choice(["", 0, 1, 2, 3, 5, 30])

    return rng.choice([
        lambda: "".join(rng.choices("abcdefg ", k=rng.randrange(1, 16))),
        lambda: "".join(rng.choices("ABC", k=2)) + rng.choice(["e\u0301", f"x\x1b[{number()}b"]),
        lambda: rng.choice(["\r", "\n", "\r\n", "\t", "\r\x1b[2C\b", "\x1bM", "\x1bD", "\x1bE"]),
        lambda: f"\x1b[{number()}{rng.choice('ABCDEFGdXPSTZ')}",
        lambda: f"\x1b[{number()};{number()}H",
        lambda: f"\x1b[{rng.randrange(1, 4)};{rng.randrange(4, 8)}r\x1b[{rng.choice(['3', '4'])}H"
                f"\x1b[{number()}{rng.choice('LM')}",
        lambda: f"\x1b[{rng.randrange(1, 6)}G\x1b[{rng.randrange(4)}@",
        lambda: f"\x1b[{rng.choice(['', 1, 2])}{rng.choice('JKK')}",
        lambda: f"\x1b[{rng.choice('0 0 1 2 3 4 7 9 22 27 31 44 49 93 38;5;99 48;2;9;8;7'.split())}m",
        lambda: f"\x1b[?{rng.choice([6, 25, 47, 1047, 1049])}{rng.choice('hl')}",
        lambda: rng.choice(["\x1b7", "\x1b8", "\x1b(0lqk\x1b(B", "\r\x1b[4hin\x1b[4l", "\x1bH", "\x1b[g",
                            "\r\x1b[?7l" + "w" * 14 + "\x1b[?7h"]),
    ])()


@pytest.mark.parametrize("seed", range(4))
def test_random_escapes(compare, seed):
    rng = random.Random(seed)
    compare(12, 6, [[number / 100, "o", random_output(rng)] for number in range(250)])
