"""When the disk, a pipe or a signal stops the command, it says so and every old file is as it was."""

import os
import pty
import resource
import select
import shlex
import shutil
import signal
import stat
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from builds import is_posix_only

PATIENCE = 60  # seconds, after which a run counts as hung
NOBODY = 65534
SHORT = "scene { size: 200x100; fps: 10; duration: 1s }\nrect { size: 9x9; x: 90 * t }\n"
ENDLESS = """
scene { size: 500x500; duration: 1000000f; clear: false }
circle { radius: 400; x: frame % 500; fill: linear_gradient((0, 0), (400, 90), [red, #00f8, gold]) }
"""
SLOW_FRAMES = """
scene { size: 3000x3000; duration: 4f; clear: CLEAR }
for i in range(7000) {
  circle { radius: 3000; x: frame; fill: radial_gradient((0, 0), 3000, [#f001, #00f1]) }
}
"""
SPARKS = """
scene { size: 200x200; duration: 1000000f; physics: precise }
circle { position: (9, 9); radius: 5; velocity: (90, 70); edges: bounce; blur: 2 }
emitter { rate: 200; life: 1s; rect { size: 2x2; velocity: random((0, 0), (200, 200)) } }
"""
OLD_NAMES = ["old.gif", "old.ppm", "old.d", "frames/frame_000.png", "frames/frame_010.png"]


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
            for path in folder.rglob("*")}


def write_old_files(folder):
    (folder / "frames").mkdir()
    for name in OLD_NAMES:
        (folder / name).write_text(name)
    return snapshot(folder)


@pytest.fixture
def stop_in_stage(start):
    """Sends a signal once the progress bar names the stage."""

    def run(line, stage, number):
        ours, theirs = pty.openpty()
        process = start(*line.split(), stderr=theirs, env={**os.environ, "TERM": "xterm"})
        os.close(theirs)
        shown, deadline = b"", time.monotonic() + PATIENCE
        while f"\r{stage} ".encode() not in shown:
            assert select.select([ours], [], [], PATIENCE)[0] and time.monotonic() < deadline, shown
            shown += os.read(ours, 4096)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
        os.close(ours)

    return run


OUTPUTS = ["-o old.ppm", "-o old.gif -o new/deep/a.ppm --depfile old.d", "-o frames/ -o new/%d.ppm"]


@pytest.mark.parametrize("outputs", OUTPUTS)
def test_full_disk(animc_path, scene, tmp_path, outputs):
    """The small disk is mounted in a namespace of its own, so it goes with the shell."""
    for name in ("old", "disk"):
        (tmp_path / name).mkdir()
    before = write_old_files(tmp_path / "old")
    scene(SHORT)
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    line = "mount -t tmpfs -o size=128k tmpfs disk"
    if not shutil.which("unshare") or subprocess.run([*mount, line], cwd=tmp_path, check=False).returncode:
        pytest.skip("cannot mount a small disk")
    line += f" && cp -r old/. disk && cd disk && {shlex.quote(str(animc_path))} ../scene.anim {outputs}"
    result = subprocess.run([*mount, line + "; status=$?; cp -r . ../after; exit $status"], cwd=tmp_path,
                            capture_output=True, timeout=PATIENCE, check=False)
    assert result.returncode == 1, result.stderr
    assert 1 <= result.stderr.count(b"No space left") <= outputs.count("-o "), "at most once for each output"
    assert snapshot(tmp_path / "after") == before


@pytest.mark.parametrize("line", [*(f"scene.anim {flags}" for flags in OUTPUTS), "fmt scene.anim", "new a"])
def test_file_size_limit(start, scene, tmp_path, line):
    scene(SHORT.replace(": ", ":   ") + "// " + "long " * 100)
    before = write_old_files(tmp_path)
    process = start(*line.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400, 400)))
    assert b"File too large" in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 1
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("flags, cause", [
    ("-o old.gif --format webp", "File too large"), ("-o old.gif --format svg", "File too large"),
    ("-o - --format webp", "File too large"), ("-o old.gif --reverse", "TMPDIR"),
    ("-o old.gif --max-size 500 --min-width 20", "File too large"),
])
def test_file_size_limit_in_formats_and_scratch_files(start, scene, tmp_path, flags, cause):
    scene(SHORT)
    before = write_old_files(tmp_path)
    process = start("scene.anim", *flags.split(), stdout=subprocess.PIPE,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1 and output == b"" and cause in errors.decode()
    assert snapshot(tmp_path) == before


def test_full_device(animc, scene, tmp_path):
    scene(SHORT)
    before = write_old_files(tmp_path)
    assert "No space left" in animc("scene.anim", "-o", "old.gif", "-o", "/dev/full", "--format", "gif",
                                    status=1).stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("line", ["info scene.anim", "trace scene.anim t", "new -", "fmt -", "--version"])
def test_full_standard_output(start, scene, line):
    scene(SHORT)
    with open("/dev/full", "wb") as full:
        process = start(*line.split(), stdin=subprocess.PIPE, stdout=full)
    assert b"No space left" in process.communicate(SHORT.encode(), timeout=PATIENCE)[1]
    assert process.returncode == 1


@pytest.fixture
def unprivileged(animc_path):
    """A folder of old files, and a way to run in it as someone whom permissions bind."""
    with tempfile.TemporaryDirectory() as top:
        os.chmod(top, 0o755)
        program = shutil.copy(animc_path, top)
        folder = Path(top) / "work"
        folder.mkdir()
        (folder / "scene.anim").write_text(SHORT.replace(": ", ":  "))
        write_old_files(folder)
        identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        for path in [folder, *folder.rglob("*")] if identity else []:
            os.chown(path, NOBODY, NOBODY)
        yield folder, lambda line: subprocess.run([program, *line.split()], cwd=folder, capture_output=True,
                                                  timeout=PATIENCE, check=False, **identity)


@pytest.mark.parametrize("locked, line", [
    (".", "scene.anim -o old.gif"), (".", "scene.anim -o frames/ -o new/a.gif"), (".", "fmt scene.anim"),
    (".", "new other"), ("frames", "scene.anim -o old.gif -o frames/"), ("old.gif", "scene.anim -o old.gif"),
    ("frames/frame_000.png", "scene.anim -o frames/"), ("old.d", "scene.anim -o old.gif --depfile old.d"),
])
def test_read_only(unprivileged, locked, line):
    folder, run = unprivileged
    before = snapshot(folder)
    (folder / locked).chmod(0o555)
    result = run(line)
    assert result.returncode == 1 and b"Permission denied" in result.stderr, result.stderr
    assert snapshot(folder) == before


@pytest.mark.skipif(os.geteuid() != 0, reason="needs files of two owners")
def test_refused_rename_puts_the_old_files_back(unprivileged):
    """In a sticky folder, another's file can be written but not replaced, which shows only at the end."""
    folder, run = unprivileged
    (folder / "frames/frame_005.png").write_text("another's")
    (folder / "frames/frame_005.png").chmod(0o666)
    os.chown(folder / "frames", 0, 0)
    (folder / "frames").chmod(0o1777)
    before = snapshot(folder)
    result = run("scene.anim -o old.gif -o new/a.ppm -o frames/ --depfile old.d")
    assert result.returncode == 1 and b"frame_005.png: error: cannot write" in result.stderr, result.stderr
    assert snapshot(folder) == before


def test_pipe_that_closes_halfway(start, scene, tmp_path):
    scene(SHORT)
    before = write_old_files(tmp_path)
    process = start(*"scene.anim -o old.ppm -o new/ -o - --format ppm".split(), stdout=subprocess.PIPE)
    assert process.stdout.read(2) == b"P6"
    process.stdout.close()
    assert process.wait(PATIENCE) == 1
    assert b"Broken pipe" in process.stderr.read()
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("source, outputs, stage, number", [
    (ENDLESS, "-o old.gif -o new/a.apng --depfile old.d", "colours", signal.SIGINT),
    (ENDLESS, "-o a/ -o b/ -o c/", "planning", signal.SIGINT),
    (ENDLESS, "-o frames/ -o new/%d.txt -j 2 --frames 0:4999", "frames", signal.SIGTERM),
    (ENDLESS, "-o old.gif --max-size 10M", "colours", signal.SIGINT),
    (SLOW_FRAMES.replace("CLEAR", "true"), "-o old.ppm -o new/ -j 1", "frames", signal.SIGINT),
    (SLOW_FRAMES.replace("CLEAR", "true"), "-o old.ppm -o new/ -j 3", "frames", signal.SIGTERM),
    (SLOW_FRAMES.replace("CLEAR", "false"), "-o old.ppm -j 2", "frames", signal.SIGINT),
    (ENDLESS, "-o old.gif -o other.apng --depfile old.d", "colours", signal.SIGKILL),
    (ENDLESS, "-o old.ppm --scale 0.1", "frames", signal.SIGKILL),
    (ENDLESS, "-o old.gif -o new/a.webp --format webp", "frames", signal.SIGINT),
    (ENDLESS, "-o old.gif --format webp --max-size 9M --min-width 9", "frames", signal.SIGHUP),
    (SPARKS, "-o old.gif --format svg", "frames", signal.SIGTERM),
    (SPARKS, "-o old.gif --reverse", "colours", signal.SIGINT),
], ids=["colours", "plan", "sequence", "max-size", "slow frame", "slow frames", "slow trails",
        "kill early", "kill late", "webp", "min-width", "svg", "reverse"])
def test_signal(stop_in_stage, animc_path, scene, tmp_path, source, outputs, stage, number):
    if number == signal.SIGKILL:
        if is_posix_only(animc_path):
            pytest.skip("POSIX has no unnamed files")
        try:
            os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            pytest.skip("this file system has no unnamed files")
    scene(source)
    before = write_old_files(tmp_path)
    stop_in_stage(f"scene.anim {outputs}", stage, number)
    assert snapshot(tmp_path) == before


def test_kill_leaves_a_sequence_whole_and_readable(animc, stop_in_stage, scene, tmp_path):
    animc(scene(SHORT), "-o", "frames/")
    before = snapshot(tmp_path / "frames")
    stop_in_stage(f"{scene(ENDLESS)} -o frames/ --frames 0:4999", "frames", signal.SIGKILL)
    after = snapshot(tmp_path / "frames")
    assert {name: data for name, data in after.items() if not name.startswith(".")} == before
    animc("frames", "-o", "all.gif")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_while_compiling(start, tmp_path, number):
    """A write of more than a pipe holds returns only once the command is reading."""
    before = write_old_files(tmp_path)
    process = start(*"- -o old.gif".split(), stdin=subprocess.PIPE)
    process.stdin.write(ENDLESS.encode() + b"for i in range(500000) { circle { radius: i } }" + b"\n" * 99999)
    process.stdin.close()
    process.send_signal(number)
    assert process.wait(PATIENCE) == -number
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("outputs", ["-o first", "-o first -o unread"], ids=["writing", "opening"])
def test_signal_while_blocked_on_a_pipe(start, scene, tmp_path, outputs, number):
    scene(SHORT)
    for name in ("first", "unread"):
        os.mkfifo(tmp_path / name)
    before = write_old_files(tmp_path)
    process = start(*f"scene.anim -o old.ppm -o new/ {outputs} --format ppm".split())
    with open(tmp_path / "first", "rb", buffering=0) as pipe:
        assert "unread" in outputs or pipe.read(2) == b"P6"
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("form", ["gif", "apng", "ppm", "ans"])
def test_pipes_and_devices_are_written_to_not_replaced(animc, start, scene, tmp_path, form):
    animc(scene(SHORT), "-o", "file", "--format", form)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link").symlink_to("pipe")
    ours, theirs = pty.openpty()
    device = os.ttyname(theirs)
    process = start(*f"scene.anim -o link -o other --format {form} --depfile {device}".split())
    piped = subprocess.check_output(["cat", tmp_path / "pipe"], timeout=PATIENCE)
    assert piped == (tmp_path / "file").read_bytes()
    assert process.wait(PATIENCE) == 0
    assert b"other:" in os.read(ours, 4096)
    assert (tmp_path / "link").is_symlink() and (tmp_path / "pipe").is_fifo()
    assert stat.S_ISCHR(os.stat(device).st_mode)
    os.close(ours)
    os.close(theirs)
