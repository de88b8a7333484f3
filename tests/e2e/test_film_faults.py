"""Films when ffmpeg is missing or misbehaves. A shell script stands in for it."""

import os
import select
import signal

import pytest
from builds import is_posix_only
from preview import serving

MP4 = b"\0\0\0\x18ftypisom" + bytes(20)
SCENE = "scene { size: 640x480; fps: 10; duration: 4f }\nrect { size: 9x9; x: 9 * frame }\n"
# A film of three grey 2x2 frames, which runs DECODE to give them.
READER = r"""
frame() { echo "[Parsed_showinfo_0 @ 0x1] [info] n: 0 pts: $1 pts_time:0 fmt:yuv420p sar:1/1 s:2x2 i:P" >&2; }
picture() { frame "$1"; printf "$2$2$2$2\200\200"; }
case "$*" in
*framecrc*) printf '#tb 0: 1/10\n0, 0, 5, 1, 9, 0x0\n0, 0, 9, 2, 9, 0x0, F=0x0\n0, 0, 6, 1, 9, 0x0\n' ;;
*null*) frame 5 ;;
*) DECODE ;;
esac
"""
CHATTER = "yes '[info] chatter' | head -c 300000 >&2"
# Ignores the polite signals, and starts a child that holds all of its pipes.
FAMILY = "trap '' INT TERM HUP; exec 8<&0 9>alive; sleep 600 <&8 & echo $$ >&9"
# The chatter passes only once animc is listening. A kill in the instant before that would miss ffmpeg.
STALL_LATE = f"{CHATTER}; {FAMILY}; wait"
OLD_OUTPUTS = ["out.gif", "out.mp4"]
PATIENCE = 60  # seconds, after which a run counts as hung


@pytest.fixture
def mock(scene, tmp_path):
    """Gives the environment in which `script` is ffmpeg."""
    (tmp_path / "in.mp4").write_bytes(MP4)
    scene(SCENE)
    scene('video { file: "in.mp4" }', "video.anim")

    def install(script):
        (tmp_path / scene(f"#!/bin/sh\n{script}\n", "bin/ffmpeg")).chmod(0o755)
        return {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}

    return install


@pytest.mark.parametrize("line, name", [("in.mp4 -o out.gif", "in.mp4"), ("scene.anim -o out.mp4", "out.mp4"),
                                        ("scene.anim -o out.gif -o out.webm", "out.webm")])
@pytest.mark.parametrize("script, message", [
    (None, "no `ffmpeg` program on the PATH"),
    (f"{CHATTER}; printf '\\n[h264 @ 0x1] [error] out of luck' >&2; exit 1", 'ffmpeg said "out of luck"'),
    ("echo 'cannot load libx.so' >&2; exit 127", "cannot load libx.so"),
    ("exit 3", "exited with status 3"), ("kill -9 $$", "killed by signal 9"), ("exit 0", "ffmpeg "),
], ids=["missing", "talks", "loader", "silent", "killed", "idle"])
def test_failure(animc, mock, tmp_path, line, name, script, message):
    error = animc(*line.split(), env=mock(script) if script else {"PATH": "/absent"}, status=1).stderr
    assert error.startswith(f"{name}: error: cannot ") and message in error and error.count("error:") == 1
    assert not list(tmp_path.glob("*out*"))


def test_missing_encoder(animc, mock):
    env = mock("echo \"[fatal] Unknown encoder 'libx264'\" >&2; exit 1")
    assert "build that has libx264" in animc("scene.anim", "-o", "out.mp4", env=env, status=1).stderr


def test_a_talkative_encoder_does_not_stall(animc, mock):
    env = mock(f"{CHATTER}; cat >/dev/null; {CHATTER}; printf film >&3")
    assert animc("scene.anim", "-o", "-", "--format", "mp4", env=env).stdout == "film"


@pytest.mark.parametrize("decode, greys", [
    (rf"{CHATTER}; echo >&2; picture 5 '\020'; picture 6 '\176'; picture 9 '\353'", [0, 128, 255]),
    (r"picture 4 '\353'; picture 5 '\020'; picture 9 '\353'", [0, 0, 255]),
], ids=["talks", "one extra and one missing"])
def test_pictures_are_matched_to_frames_by_time(animc, mock, tmp_path, decode, greys):
    animc("in.mp4", "-o", "out.ppm", "--fps", "10", env=mock(READER.replace("DECODE", decode)))
    assert list((tmp_path / "out.ppm").read_bytes()[22::23]) == [greys[0], *[greys[1]] * 3, *[greys[2]] * 2]


def test_a_seek_that_lands_late_starts_over(animc, mock, tmp_path):
    decode = r"""case "$*" in *-ss*) ;; *) picture 5 '\020'; picture 6 '\176' ;; esac; picture 9 '\353'"""
    animc("in.mp4", "--frames", "1", "-o", "out.ppm", env=mock(READER.replace("DECODE", decode)))
    assert (tmp_path / "out.ppm").read_bytes()[-1] == 128


@pytest.mark.parametrize("decode", ["picture 5 a; picture 6 a", "picture 5 a; picture 6 a; frame 9; echo"])
def test_ending_early(animc, mock, decode):
    error = animc("in.mp4", "-o", "out.gif", env=mock(READER.replace("DECODE", decode)), status=1).stderr
    assert "ends early, after 2 of its 3 frames" in error


def test_ffmpeg_sees_no_name_and_guesses_no_format(animc, mock, tmp_path):
    (tmp_path / "-y concat:x.mp4").write_bytes(MP4)
    env = mock('echo "$*" >>words; cmp /dev/fd/3 in.mp4 || exit\n' + READER.replace("DECODE", "picture 5 a"))
    animc("--frames", "0", "-o", "out.png", "./-y concat:x.mp4", env=env)
    runs = (tmp_path / "words").read_text().splitlines()
    assert len(runs) == 3 and all("-protocol_whitelist file -f mov -i file:/dev/fd/3" in run for run in runs)
    assert not any("concat" in run for run in runs)


@pytest.mark.parametrize("name", ["-y.mp4", "concat:a|b.mp4", "pipe:1.webm", "a -f null.mp4"])
def test_ffmpeg_sees_no_name_of_an_output(animc, mock, tmp_path, name):
    animc("scene.anim", "-o", name, env=mock('echo "$*" >words; cat >/dev/null; printf film >&3'))
    words = (tmp_path / "words").read_text()
    assert words.endswith(" -y file:/dev/fd/3\n") and name not in words
    assert (tmp_path / name).read_text() == "film"


def test_a_videos_name_is_only_a_name(animc, mock, scene, tmp_path):
    (tmp_path / "concat:x.mp4").write_bytes(MP4)
    env = mock('echo "$*" >>words\n' + READER.replace("DECODE", "picture 5 a"))
    animc(scene('video { file: "concat:x.mp4" }'), "--frames", "0", "-o", "out.png", env=env)
    runs = (tmp_path / "words").read_text().splitlines()
    assert runs and all("-f mov -i file:/dev/fd/3" in run and "concat" not in run for run in runs)


class Mocks:
    """The processes of a mock that has run FAMILY. They hold a pipe open, which ends once all are gone."""

    def __init__(self, folder):
        os.mkfifo(folder / "alive")
        self.pipe = os.open(folder / "alive", os.O_RDONLY | os.O_NONBLOCK)
        self.group = None

    def await_start(self):
        assert select.select([self.pipe], [], [], PATIENCE)[0]
        self.group = int(os.read(self.pipe, 99))

    def assert_gone(self):
        assert select.select([self.pipe], [], [], PATIENCE)[0] and os.read(self.pipe, 99) == b""
        self.group = None


@pytest.fixture
def mocks(tmp_path):
    for name in OLD_OUTPUTS:
        (tmp_path / name).write_text("old")
    watched = Mocks(tmp_path)
    yield watched
    if watched.group:
        os.killpg(watched.group, signal.SIGKILL)
    os.close(watched.pipe)
    outputs = {path.name: path.read_text() for path in tmp_path.glob("*out*")}
    assert outputs == dict.fromkeys(OLD_OUTPUTS, "old")
    assert not list(tmp_path.glob(".*"))


def needs_lifeline(animc_path):
    if is_posix_only(animc_path):
        pytest.skip("in POSIX, a process that is killed cannot take its children along")


# A command, and a mock whose STALL comes at one point of it.
STAGES = {
    "opening": ("in.mp4 -o out.gif", "STALL"),
    "decoding": ("in.mp4 -o out.gif", READER.replace("DECODE", "picture 5 a; STALL")),
    "a video": ("video.anim -o out.gif", READER.replace("DECODE", "STALL")),
    "feeding": ("scene.anim -o out.mp4", "STALL"),
    "finishing": ("scene.anim -o out.gif -o out.mp4", "cat >/dev/null; printf half >&3; STALL"),
    "a budget": ("scene.anim -o out.mp4 --max-size 9K", "cat >/dev/null; STALL"),
}


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name)
def test_a_signal_ends_a_hung_ffmpeg_and_its_children(animc_path, start, mock, mocks, stage, number):
    if number == signal.SIGKILL or stage == "opening":
        needs_lifeline(animc_path)
    line, script = STAGES[stage]
    stall = STALL_LATE if number == signal.SIGKILL else f"{FAMILY}; wait"
    process = start(*line.split(), env={**os.environ, **mock(script.replace("STALL", stall))})
    mocks.await_start()
    process.send_signal(number)
    assert process.wait(PATIENCE) == -number and process.stderr.read() == b""
    mocks.assert_gone()


@pytest.mark.parametrize("stage", STAGES)
def test_the_children_of_a_failed_ffmpeg_neither_stall_animc_nor_stay(start, mock, mocks, stage):
    line, script = STAGES[stage]
    process = start(*line.split(), env={**os.environ, **mock(script.replace("STALL", f"{FAMILY}; exit 3"))})
    mocks.await_start()
    assert process.wait(PATIENCE) == 1 and b"exited with status 3" in process.stderr.read()
    mocks.assert_gone()


def test_the_preview_ends_a_hung_ffmpeg_when_the_page_leaves(animc_path, mock, mocks, tmp_path):
    env = {**os.environ, **mock(READER.replace("DECODE", f"{FAMILY}; wait"))}
    with serving(animc_path, "in.mp4", cwd=tmp_path, env=env) as server:
        with server.begin("export", format="gif"):
            mocks.await_start()
        mocks.assert_gone()


def test_the_preview_takes_a_hung_ffmpeg_along(animc_path, mock, mocks, tmp_path):
    needs_lifeline(animc_path)
    env = {**os.environ, **mock(READER.replace("DECODE", STALL_LATE))}
    with serving(animc_path, "in.mp4", cwd=tmp_path, env=env) as server, server.begin("export", format="gif"):
        mocks.await_start()
        server.process.send_signal(signal.SIGINT)
        mocks.assert_gone()


@pytest.mark.parametrize("name, content, message", [
    ("a.heic", b"\0\0\0\x18ftypheic" + bytes(20), "a HEIC image"), ("a.mp4", b"", "empty"),
    ("a.avif", b"\0\0\0\x1cftypavif" + bytes(20), "an AVIF image"),
    ("a.mov", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
])
def test_files_that_are_no_films(animc, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in animc("info", name, env={"PATH": "/absent"}, status=1).stderr


@pytest.mark.parametrize("line", ["a.mp4 b.mp4", "a.ppm b.mp4", "a.txt b.mp4", "a.cast b.cast",
                                  "a.txt b.cast", "a.ppm b.cast", "films", "casts"])
def test_a_recording_must_be_the_only_input(animc, tmp_path, line):
    contents = {"mp4": MP4, "cast": b'{"version": 2, "width": 4, "height": 1}\n[0, "o", "a"]\n',
                "ppm": b"P6 1 1 255\nabc", "txt": b"a\n"}
    for name in ("a.mp4 b.mp4 a.cast b.cast a.ppm a.txt films/1.mp4 films/2.mp4 casts/1.cast casts/2.cast"
                 .split()):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(contents[name.split(".")[1]])
    assert "give it as the only input" in animc(*line.split(), "-o", "out.gif", status=1).stderr
