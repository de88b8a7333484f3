"""The command among terminals, pipes, signals and resource limits."""

import os
import pty
import re
import resource
import signal
import subprocess

import pytest

SHORT = "scene { size: 40x10; fps: 10; duration: 1s }\nrect { size: 4x4; x: 30 * t }"
ENDLESS = """
scene { size: 1000x1000; duration: 1000000f; clear: false }
circle { radius: 900; x: frame % 500; fill: #1238 }
"""


@pytest.fixture
def on_terminal(start):
    def run(*args, status=0, interrupt_at=None, **variables):
        ours, theirs = pty.openpty()
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        process = start(*args, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
                if interrupt_at and interrupt_at in shown:
                    process.terminate()
        except OSError:
            pass  # how a terminal says that the other side has closed
        os.close(ours)
        assert process.wait(60) == status, shown
        return shown.decode()

    return run


def test_summary_line(on_terminal, scene):
    shown = on_terminal(scene(SHORT), "--hold", "1s", NO_COLOR="1")
    assert re.search(r"scene\.gif  40x10  10 frames  2\.0 s  \d+ B\r\n$", shown)
    assert on_terminal("scene.anim", "-q") == ""


def test_summary_hides_control_characters(on_terminal, scene):
    assert "\x07" not in on_terminal(scene(SHORT), "-o", "a\x07.gif")


def test_colour_unless_refused(on_terminal):
    assert "\x1b[" in on_terminal("--bogus", status=2)
    assert "\x1b" not in on_terminal("--bogus", status=2, NO_COLOR="1")
    assert "\x1b" not in on_terminal("--bogus", status=2, TERM="dumb")


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_only_text_goes_to_a_terminal(on_terminal, scene, output):
    assert "binary" in on_terminal(scene(SHORT), "-o", output, "--format", "gif", status=2)
    assert "\f" in on_terminal(scene(SHORT), "-o", output, "--format", "txt")


def test_progress_bar_shows_and_is_erased(on_terminal, scene):
    shown = on_terminal(scene(ENDLESS), interrupt_at=b"%", status=-signal.SIGTERM)
    assert re.search(r"\[[#-]+\] +\d+%", shown)
    assert shown.endswith("\r\x1b[K")


@pytest.mark.parametrize("number, frames", [(signal.SIGINT, ":"), (signal.SIGHUP, ":"),
                                            (signal.SIGTERM, "999990:")])
def test_signal_keeps_the_old_output(start, scene, tmp_path, number, frames):
    name = scene(ENDLESS)
    (tmp_path / "old.txt").write_text("old")
    os.mkfifo(tmp_path / "opened")
    process = start(name, "-o", "old.txt", "-o", "opened", "--format", "txt", "--frames", frames,
                    stderr=subprocess.PIPE)
    with open(tmp_path / "opened", "rb"):  # returns once the command has opened its outputs
        process.send_signal(number)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == -number
    assert (tmp_path / "old.txt").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("line", ["scene.anim -o - --format ppm", "trace scene.anim t", "--help"])
def test_closed_pipe_is_a_write_error(start, scene, line):
    scene(SHORT)
    reader, writer = os.pipe()
    os.close(reader)
    process = start(*line.split(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert b"cannot write" in process.communicate(timeout=60)[1]
    assert process.returncode == 1


def test_file_size_limit_is_a_write_error(start, scene, tmp_path):
    process = start(scene(SHORT), "-o", "out.ppm", stderr=subprocess.PIPE,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert b"out.ppm" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert [path.name for path in tmp_path.iterdir()] == ["scene.anim"]
