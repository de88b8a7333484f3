"""Runs the commands in cases/, and describes what each did. As a script, it records new ones."""

import contextlib
import csv
import fcntl
import hashlib
import json
import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import tempfile
import termios
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

HERE = Path(__file__).resolve().parent
ANIMC = Path(os.environ.get("ANIMC", HERE.parents[1] / "build" / "animc")).resolve()
TRANSCRIPTS = sorted((HERE / "cases").glob("*.txt"))
INFO_KEYS = ("kind", "width", "height", "columns", "rows", "frames", "duration", "fps", "delays", "plays")
PLACE_KEYS = ("severity", "file", "line", "column")
# Of 255, in the mean of any 4x4 pixels: more than edges vary, and less than a letter that moves a pixel.
GLYPH_TOLERANCE = 20
TIMEOUT = 300

Pixels = np.ndarray[Any, np.dtype[np.uint8]]


@dataclass
class Command:
    line: str
    results: list[str] = field(default_factory=list)

    @property
    def mark(self) -> str:
        return self.line.partition("  # ")[2]

    @property
    def words(self) -> list[str]:
        return shlex.split(self.line.partition("  # ")[0])[2:]


def read_transcript(path: Path) -> list[Command]:
    commands = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("$ animc"):
            commands.append(Command(line))
        elif line.startswith("  "):
            commands[-1].results.append(line[2:])
    return commands


@contextlib.contextmanager
def fresh_inputs() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(HERE / "inputs", Path(scratch) / "inputs"))
        fonts = [path for share in ("/usr/share/fonts", "/usr/local/share/fonts")
                 for path in Path(share).rglob("DejaVuSansMono-Bold.ttf")]
        shutil.copy(fonts[0], folder / "art" / "font.ttf")
        shutil.copytree(folder / "parts", Path(scratch) / "outside")
        yield folder


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


def plain_number(text: str) -> str:
    """Six decimals hide the last bits, in which maths libraries differ."""
    if not re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", text):
        return text
    return f"{round(float(text), 6) + 0.0:.6f}".rstrip("0").rstrip(".")


def path_list(paths: Iterable[str]) -> str:
    return " ".join(sorted(os.path.normpath(path) for path in paths))


def pixels_of(image: Image.Image) -> Pixels:
    pixels = np.array(image.convert("RGBA"))
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def decode_netpbm(data: bytes) -> Iterator[Pixels]:
    while data:
        header = re.match(rb"P6\s(\d+)\s(\d+)\s255\s", data)
        assert header, "not a P6 image"
        size = int(header[1]), int(header[2])
        end = header.end() + 3 * size[0] * size[1]
        yield pixels_of(Image.frombytes("RGB", size, data[header.end():end]))
        data = data[end:]


def decode(path: Path) -> tuple[list[Pixels], list[float], int | None]:
    """The pictures, their milliseconds and the play count. An animation's equal neighbours count as one."""
    if path.suffix == ".ppm":
        return list(decode_netpbm(path.read_bytes())), [], None
    with Image.open(path) as image:
        if image.format == "PNG" and "loop" not in image.info:
            return [pixels_of(image)], [], None
        if image.format == "WEBP" and b"ANIM" not in path.read_bytes()[:34]:
            return [pixels_of(image)], [], None
        plays = image.info.get("loop", 1)
        if image.format == "GIF" and image.info.get("loop"):
            plays += 1
        pictures: list[Pixels] = []
        times: list[float] = []
        for frame in ImageSequence.Iterator(image):
            pixels = pixels_of(frame)
            if not pictures or not np.array_equal(pixels, pictures[-1]):
                pictures.append(pixels)
                times.append(0)
            times[-1] += frame.info["duration"]
        return pictures, times, plays


def compare_glyphs(pictures: list[Pixels], stored: Path, recording: bool) -> str:
    image = Image.fromarray(np.concatenate(pictures))
    if recording and not stored.exists():
        image.save(stored, optimize=True)
    with Image.open(stored) as expected:
        if expected.size != image.size:
            return "of another size than"
        ours, theirs = (np.array(each.convert("RGBa").reduce(4), int) for each in (image, expected))
    return "like" if np.abs(ours - theirs).max() <= GLYPH_TOLERANCE else "unlike"


def describe_pictures(path: Path, mark: str, recording: bool) -> list[str]:
    pictures, times, plays = decode(path)
    head = f"{pictures[0].shape[1]}x{pictures[0].shape[0]}"
    if times:
        head += f", {sum(times):.0f} ms, plays {plays}"
    if mark == "approximate":
        return [head]
    if mark == "glyphs":
        name = f"glyphs/{path.stem}.png"
        return [f"{head}, {compare_glyphs(pictures, HERE / name, recording)} {name}"]
    hashes = [short_hash(picture.tobytes()) for picture in pictures]
    words = [f"{hashed}/{time:.0f}" for hashed, time in zip(hashes, times)] or hashes
    if len(words) == 1:
        return [f"{head} {words[0]}"]
    return [head] + [" ".join(words[start:start + 8]) for start in range(0, len(words), 8)]


def describe_file(path: Path, mark: str, recording: bool) -> list[str]:
    if path.suffix in (".gif", ".apng", ".png", ".ppm", ".webp", ".image"):
        return describe_pictures(path, mark, recording)
    text = path.read_bytes().decode("utf-8")
    if path.suffix == ".txt":
        return ["text"] + [f"|{line}|".replace("\f", "\\f") for line in text.split("\n")[:-1]]
    if path.suffix == ".json":
        frames = json.loads(text)["frames"]
        cells = frames.values() if isinstance(frames, dict) else frames
        return [" ".join("{w}x{h}+{x}+{y}/{0}".format(cell["duration"], **cell["frame"]) for cell in cells)]
    if path.suffix == ".d":
        return [path_list(set(text.split()) - {"\\"})]
    return ["written"]


def describe_streams(command: Command, result: subprocess.CompletedProcess[bytes]) -> list[str]:
    lines = []
    if "--diagnostics" in command.words:
        for report in map(json.loads, result.stderr.splitlines()):
            lines.append(" ".join(str(report[key]) for key in PLACE_KEYS))
    if result.returncode == 0 and "trace" in command.words and "--help" not in command.words:
        lines += [",".join(map(plain_number, row)) for row in csv.reader(result.stdout.decode().splitlines())]
    if result.returncode == 0 and "--json" in command.words:
        info = json.loads(result.stdout, parse_float=lambda text: round(float(text), 6))
        lines.append(", ".join(f"{key} {json.dumps(info[key])}" for key in INFO_KEYS))
        lines += ["param {name} {type} {value}".format(**parameter) for parameter in info["parameters"]]
        lines.append(f"files {path_list(info['files'])}")
    return lines


def run_in_terminal(words: list[str], folder: Path) -> int:
    """Types `q` from the first output on."""
    ours, theirs = pty.openpty()
    with subprocess.Popen([ANIMC, *words], cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs,
                          env={**os.environ, "TERM": "xterm"}, start_new_session=True,
                          preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as process:
        shown = b""
        for _ in range(TIMEOUT * 20):
            if process.poll() is not None:
                break
            if select.select([ours], [], [], 0.05)[0]:
                shown += os.read(ours, 1 << 16)
            if shown:
                os.write(ours, b"q")
        process.kill()
    os.close(ours)
    os.close(theirs)
    return process.returncode


def take_redirection(words: list[str], sign: str) -> str | None:
    if sign not in words:
        return None
    at = words.index(sign)
    del words[at]
    return words.pop(at)


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run(command: Command, folder: Path, recording: bool = False) -> list[str]:
    words = command.words
    if command.mark == "terminal":
        return [f"exit {run_in_terminal(words, folder)}"]
    source, target = take_redirection(words, "<"), take_redirection(words, ">")
    before = contents(folder)
    # Sanitizers exit with 1 by default, which would pass for a scene's own error.
    env = {name: f"{os.environ.get(name, '')}:exitcode=99" for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")}
    result = subprocess.run([ANIMC, *words], cwd=folder, input=before[folder / source] if source else b"",
                            env={**os.environ, **env}, capture_output=True, timeout=TIMEOUT, check=False)
    if result.returncode != 0:
        print(command.line, result.stderr.decode(errors="replace"), sep="\n")
    if target:
        (folder / target).write_bytes(result.stdout)
    lines = [f"exit {result.returncode}", *describe_streams(command, result)]
    after = contents(folder)
    for path in sorted(before.keys() | after.keys()):
        if before.get(path) != after.get(path):
            first, *rest = describe_file(path, command.mark, recording) if path in after else ["removed"]
            lines += [f"{path.relative_to(folder)}: {first}", *(f"  {line}" for line in rest)]
    return lines


def record(path: Path) -> None:
    """Adds results below the commands that have none, and changes no other line."""
    commands = read_transcript(path)
    if all(command.results for command in commands):
        return
    with fresh_inputs() as folder:
        fresh = [run(command, folder, not command.results) for command in commands]
    additions = iter([] if command.results else results for command, results in zip(commands, fresh))
    lines = []
    for line in path.read_text(encoding="utf-8").splitlines():
        lines.append(line)
        if line.startswith("$ animc"):
            lines += [f"  {result}" for result in next(additions)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    for transcript in TRANSCRIPTS:
        record(transcript)
