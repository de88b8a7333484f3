"""Rendering with `--watch`."""

import os
import select
import signal
import subprocess
import time

import pytest
from PIL import Image
from window import PATIENCE

IDLE = b"watching for changes"


def filled(color):
    return f"scene {{ size: 4x4; duration: 1f; background: {color} }}\n"


class Watcher:
    def __init__(self, process):
        self.process = process
        self.unread = b""

    def next_render(self):
        """What it said, up to the next time that it is idle."""
        while IDLE not in self.unread:
            assert select.select([self.process.stderr], [], [], PATIENCE)[0], self.unread
            chunk = os.read(self.process.stderr.fileno(), 4096)
            assert chunk, self.unread
            self.unread += chunk
        said, _, self.unread = self.unread.partition(IDLE)
        return said.decode()

    def until(self, condition):
        """A slow save may be seen in parts, each with a render of its own."""
        deadline = time.monotonic() + PATIENCE
        while not condition(self.next_render()):
            assert time.monotonic() < deadline

    def stays_idle(self):
        return IDLE not in self.unread and not select.select([self.process.stderr], [], [], 0.5)[0]


@pytest.fixture
def watch(animc_path, tmp_path):
    processes = []

    def launch(*args):
        processes.append(subprocess.Popen([animc_path, *args, "--watch"], cwd=tmp_path,
                                          stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return Watcher(processes[-1])

    yield launch
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def shows(tmp_path):
    def condition(color):
        path = tmp_path / "out.png"
        return lambda _: path.exists() and Image.open(path).convert("RGB").getpixel((1, 1)) == color

    return condition


def test_every_way_of_saving(watch, scene, shows, tmp_path):
    path = tmp_path / scene(filled("#100"))
    watcher = watch(path.name, "-o", "out.png")
    watcher.until(shows((17, 0, 0)))
    times = path.stat()
    scene(filled("#200"))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    watcher.until(shows((34, 0, 0)))
    (tmp_path / scene(filled("#300"), "swap")).rename(path)
    watcher.until(shows((51, 0, 0)))
    path.unlink()
    watcher.until(lambda said: "error" in said)
    scene(filled("#400"))
    watcher.until(shows((68, 0, 0)))
    watcher.process.send_signal(signal.SIGINT)
    assert watcher.process.wait(PATIENCE) == -signal.SIGINT
    assert sorted(os.listdir(tmp_path)) == ["out.png", "scene.anim"]


def test_an_error_keeps_the_last_output(watch, scene, shows):
    watcher = watch(scene(filled("red")), "-o", "out.png")
    watcher.next_render()
    scene(filled("blue") + "assert frame > 0\n")
    watcher.until(lambda said: "scene.anim:2:" in said)
    assert shows((255, 0, 0))(None)
    scene(filled("lime"))
    watcher.until(shows((0, 255, 0)))


def test_imports_and_images_are_followed_even_when_missing(watch, scene, shows, tmp_path):
    watcher = watch(scene('import "parts/theme.anim"\n' + filled("paper")), "-o", "out.png")
    assert "theme.anim" in watcher.next_render()
    scene("let paper = #f00\n", "parts/theme.anim")
    watcher.until(shows((255, 0, 0)))
    scene(filled("black") + 'sprite { image: "dot.png" }\n')
    watcher.until(lambda said: "dot.png" in said)
    for color in [(1, 2, 3), (4, 5, 6)]:
        Image.new("RGB", (8, 8), color).save(tmp_path / "dot.png")
        watcher.until(shows(color))
    scene("no longer read", "parts/theme.anim")
    assert watcher.stays_idle()


@pytest.mark.parametrize("reel", ["reel", "reel/f_%d.txt"])
def test_new_frames_count_but_its_own_output_does_not(watch, scene, tmp_path, reel):
    scene("one\n", "reel/f_1.txt")
    watcher = watch(reel, "-o", "reel/all.txt")
    watcher.next_render()
    assert watcher.stays_idle()
    (tmp_path / scene("two\n", "new")).rename(tmp_path / "reel/f_2.txt")
    watcher.next_render()
    assert (tmp_path / "reel/all.txt").read_text() == "one\n\f\ntwo\n"
    assert watcher.stays_idle()


def test_a_change_during_a_render_is_not_lost(watch, scene, tmp_path):
    large = "scene { size: 600x600; duration: 1f; background: %s }\n"
    frame_bytes = len(b"P6\n600 600\n255\n") + 600 * 600 * 3
    pipe = watch(scene(large % "red"), "-o", "-", "--format", "ppm").process.stdout
    # The frame is larger than a pipe holds, so the render lasts until it has been read.
    assert pipe.read(2) == b"P6"
    (tmp_path / scene(large % "blue", "swap")).rename(tmp_path / "scene.anim")
    assert pipe.read(frame_bytes - 2)[-3:] == b"\xff\0\0"
    assert select.select([pipe], [], [], PATIENCE)[0]
    assert pipe.read(frame_bytes)[-3:] == b"\0\0\xff"


def test_wrong_command_lines_end_it(animc, scene, tmp_path):
    assert "standard input" in animc("-", "-o", "a.gif", "--watch", status=2).stderr
    os.mkfifo(tmp_path / "pipe")
    assert "neither a file nor a folder" in animc("pipe", "-o", "a.gif", "--watch", status=2).stderr
    assert "nothing" in animc(scene(filled("red")), "-D", "nothing=1", "--watch", status=2).stderr
    assert "means nothing" in animc("check", "scene.anim", "--watch", status=2).stderr


def test_a_broken_scene_is_not_said_to_lack_its_parameter(watch, scene):
    scene("param n = 0\n" + filled("red"), "a.anim")
    scene(filled("blue"), "b.anim")
    watcher = watch("a.anim", "b.anim", "-D", "n=1")
    watcher.next_render()
    scene("param n = 0\nlet ink =\n", "a.anim")
    watcher.until(lambda said: "expected a value" in said and "such a `param`" not in said)


def test_a_batch_renders_the_jobs_that_changed_on_its_threads(watch, scene, tmp_path):
    def color(name):
        return Image.open(tmp_path / f"{name}.png").convert("RGB").getpixel((1, 1))

    scene("let ink = red\n", "ink.anim")
    scene('import "ink.anim"\nparam n = 0\n' + filled("n == 1 ? ink : white"), "a.anim")
    scene(filled("blue"), "b.anim")
    watcher = watch("a.anim", "b.anim", "--each", "n=1,2", "-o", "{name}{n}.png")
    watcher.next_render()
    untouched = (tmp_path / "b1.png").stat()
    scene("let ink =\n", "ink.anim")
    watcher.until(lambda said: "2 of 4 jobs failed" in said)
    assert color("a1") == (255, 0, 0)
    scene("let ink = lime\n", "ink.anim")
    watcher.until(lambda said: "error" not in said and color("a1") == (0, 255, 0))
    assert (tmp_path / "b1.png").stat().st_mtime_ns == untouched.st_mtime_ns
    scene(filled("black") + 'image { file: "a2.png" }\n', "b.anim")
    watcher.until(lambda said: "is an output of `a.anim` with n=2" in said)
    scene(filled("black"), "b.anim")
    watcher.until(lambda _: color("b1") == color("b2") == (0, 0, 0))
