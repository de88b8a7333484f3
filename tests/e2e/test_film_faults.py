"""Films when ffmpeg is missing or misbehaves. A shell script stands in for it."""

import os
import signal
import time

import pytest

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


@pytest.fixture
def mock(scene, tmp_path):
    """Gives the environment in which `script` is ffmpeg."""
    (tmp_path / "in.mp4").write_bytes(MP4)
    scene(SCENE)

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


@pytest.mark.parametrize("line", ["in.mp4 -o out.gif", "scene.anim -o out.mp4"])
def test_an_interrupt_leaves_no_child(start, mock, tmp_path, line):
    stall = "echo $$ >new; mv new id; exec sleep 600"
    env = mock(READER.replace("DECODE", stall))
    process = start(*line.split(), env={**os.environ, **env})
    while not (tmp_path / "id").exists():
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT and process.stderr.read() == b""
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "id").read_text()), 0)
    assert not list(tmp_path.glob("*out*"))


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
