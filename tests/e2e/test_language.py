"""Runs each scene under tests/language against the expectations in its comments.

Diagnostics, from `animc check`. Every one must be expected, and every expectation met:

    radius: 2em  // error: TEXT // hint: TEXT     also `warning:` and `note:`
    //^ error: TEXT                               the same, for the line above

TEXT is any part of the message, or empty. A hint belongs to the diagnostic before it, and may be left out.
With ANIM_UPDATE=1 in the environment, these comments are rewritten from what the command says.

Values, each on a line of its own:

    // trace EXPR => VALUE                        in frame 0; a vector is (x, y), and nothing an empty cell
    // trace EXPR at FRAME => VALUE | VALUE …     in that frame and those after it
    // frames: COUNT                              the scene's length
    // text at FRAME:                             the frame as text, followed by its rows:
    // |..#..|
    // options: -D name=value                     given to every command

Files in a folder named `parts` are only there to be imported or read.
"""

import csv
import io
import json
import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1] / "language"
SCENES = sorted(path for path in ROOT.rglob("*.anim") if "parts" not in path.relative_to(ROOT).parts)

MARKER = re.compile(r"\s*//\^? (error|warning|note|hint):")
TRACE = re.compile(r"^ *// trace (.+?)(?: at (\d+))? =>(.*)$", re.MULTILINE)
FRAMES = re.compile(r"^// frames: (\d+)$", re.MULTILINE)
TEXT = re.compile(r"^// text at (\d+):\n((?:// \|.*\|\n)+)", re.MULTILINE)
OPTIONS = re.compile(r"^// options: (.*)$", re.MULTILINE)
VECTOR = re.compile(r"\(([-+.\de]+), ([-+.\de]+)\)")


@dataclass
class Diagnostic:
    line: int
    severity: str
    message: str
    hints: list[str] = field(default_factory=list)

    def meets(self, expected):
        return ((self.line, self.severity) == (expected.line, expected.severity)
                and expected.message in self.message
                and all(any(part in hint for hint in self.hints) for part in expected.hints))


def scenes_with(*patterns):
    return [pytest.param(path, id=path.relative_to(ROOT).with_suffix("").as_posix()) for path in SCENES
            if not patterns or any(pattern.search(read(path)) for pattern in patterns)]


def read(path):
    return path.read_text(encoding="utf-8")


def run(animc, verb, path, *args, status=0):
    options = [word for line in OPTIONS.findall(read(path)) for word in shlex.split(line)]
    return animc(verb, path.name, *args, *options, cwd=path.parent, status=status)


def points_up(line):
    return line.lstrip().startswith("//^")


def expected_diagnostics(source):
    expected = []
    subject = 0
    for number, line in enumerate(source.split("\n"), 1):
        subject = subject if points_up(line) else number
        parts = MARKER.split(line)
        for kind, text in zip(parts[1::2], parts[2::2]):
            if kind == "hint":
                expected[-1].hints.append(text.strip())
            else:
                expected.append(Diagnostic(subject, kind, text.strip()))
    return expected


def reported_diagnostics(result, path):
    """One about the whole file counts as on its first line, and one about another file as on line 0."""
    reported = []
    for line in (result.stdout + result.stderr).splitlines():
        found = json.loads(line)
        number = (found.get("line") or 1) if found.get("file") in (path.name, None) else 0
        reported.append(Diagnostic(number, found["severity"], found["message"], found["hints"]))
    return reported


def with_expectations(source, diagnostics):
    lines = []
    for number, line in enumerate(source.split("\n"), 1):
        if points_up(line):
            continue
        lines.append(MARKER.split(line)[0])
        indent = line[:len(line) - len(line.lstrip())]
        for found in (found for found in diagnostics if found.line == number):
            lines.append(f"{indent}//^ {found.severity}: {found.message}")
            lines.extend(f"{indent}//^ hint: {hint}" for hint in found.hints)
    return "\n".join(lines)


def differences(expected, reported):
    left = list(reported)
    problems = []
    # The most exact expectations choose first, so that an empty one cannot take their match.
    for wanted in sorted(expected, key=lambda wanted: -len(wanted.message)):
        match = next((found for found in left if found.meets(wanted)), None)
        if match:
            left.remove(match)
        else:
            problems.append((wanted.line, f"missing {wanted}"))
    problems.extend((found.line, f"unexpected {found}") for found in left)
    return [text for _, text in sorted(problems)]


def cells_of(value):
    vector = VECTOR.fullmatch(value.strip())
    return list(vector.groups()) if vector else [value.strip()]


@pytest.mark.parametrize("path", scenes_with())
def test_diagnostics(animc, path):
    def check():
        return run(animc, "check", path, "-q", "--diagnostics", "json", status=None)

    if os.environ.get("ANIM_UPDATE") == "1":
        path.write_text(with_expectations(read(path), reported_diagnostics(check(), path)), encoding="utf-8")
    result = check()
    expected = expected_diagnostics(read(path))
    problems = differences(expected, reported_diagnostics(result, path))
    assert not problems, "\n".join([str(path), *problems])
    assert result.returncode == int(any(wanted.severity == "error" for wanted in expected))


@pytest.mark.parametrize("path", scenes_with(TRACE, FRAMES))
def test_values(animc, path):
    source = read(path)
    traces = TRACE.findall(source)
    assert len(traces) == source.count("// trace "), "a trace comment is malformed"
    # Brackets keep `-1` from being taken for a flag.
    probes = [f"({expr})" if expr.startswith("-") else expr for expr, _, _ in traces]
    header, *rows = csv.reader(io.StringIO(run(animc, "trace", path, "frame", *probes).stdout))
    for count in FRAMES.findall(source):
        assert len(rows) == int(count)
    problems = []
    column = 3
    for expr, first, values in traces:
        wanted = [cells_of(value) for value in values.split("|")]
        width = max(map(len, wanted))
        for frame, cells in enumerate(wanted, int(first or 0)):
            found = rows[frame][column:column + width]
            if found != (cells * width if cells == [""] else cells):
                problems.append(f"{expr} at {frame} is {found}, not {cells}")
        column += width
    assert not problems, "\n".join([str(path), *problems])
    assert column == len(header)


@pytest.mark.parametrize("path", scenes_with(TEXT))
def test_text(animc, path):
    frames = run(animc, "render", path, "-o", "-", "--format", "txt").stdout.split("\f\n")
    for frame, rows in TEXT.findall(read(path)):
        assert frames[int(frame)].splitlines() == [row[4:-1] for row in rows.splitlines()], f"frame {frame}"


def test_expectations_are_strict_both_ways():
    expected = expected_diagnostics("a // error: one // hint: try\nb\n//^ warning:\n")
    error = Diagnostic(1, "error", "only one", ["try this"])
    warning = Diagnostic(2, "warning", "anything")
    assert not differences(expected, [error, warning])
    for reported in ([error], [error, warning, warning], [Diagnostic(1, "error", "only one"), warning],
                     [Diagnostic(1, "error", "two", ["try"]), warning],
                     [error, Diagnostic(3, "warning", "")]):
        assert differences(expected, reported)


def test_updating_replaces_expectations():
    source = "a // error: old\n  b // kept\n  //^ error: old\n"
    assert with_expectations(source, [Diagnostic(2, "error", "new", ["try"])]) == (
        "a\n  b // kept\n  //^ error: new\n  //^ hint: try\n")
