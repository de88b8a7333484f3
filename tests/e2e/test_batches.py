"""Batches: several scenes, and `--each`."""

import json
import os
import pty
import re
import resource
import select
import signal
import time
from pathlib import Path

import pytest
from builds import run_tool
from PIL import Image

PATIENCE = 60  # seconds, after which a run counts as hung
THEMED = """param theme = "light"
param speed = 20
scene { size: 48x16; fps: 10; duration: 1s; background: theme == "dark" ? black : white }
circle { radius: 5; position: (speed * t, 8); fill: COLOR }
"""
PLAIN = "scene { size: 8x8; fps: 10; duration: 2f }\nrect { size: 2x2; x: frame; fill: teal }\n"
ENDLESS = """param n = 0
scene { size: 300x300; duration: 1000000f; clear: false }
circle { radius: 200; x: frame % 300; fill: linear_gradient((0, 0), (400, 90), [red, #00f8, gold]) }
"""
IDLE_EMITTER = "emitter { life: 1s; rect { size: 1x1 } }\n"  # gives a warning
THEMES = ["--each", "theme=light,dark"]
IMAGES = ["-o", "img/{name}-{theme}.gif"]


@pytest.fixture(autouse=True)
def scenes(scene):
    scene(THEMED.replace("COLOR", "red"), "a.anim")
    scene(THEMED.replace("COLOR", "blue"), "sub/b.anim")
    scene(PLAIN, "plain.anim")


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
            for path in folder.rglob("*")}


def names(folder):
    return sorted(name for name, data in files(folder).items() if data is not None)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("threads, flags", [
    (1, "-o out/{name}-{theme}.gif --depfile out/{name}-{theme}.d"),
    (3, "-o out/{theme}/{name}.webp -o out/{theme}/{name}/ --bounce"),
    pytest.param(16, "-o out/{name}-{theme}.gif --scale 4 --max-size 900 --min-width 40",
                 marks=pytest.mark.slow),
    (4, "-o out/{name}-{theme}.png --sheet 4")])
def test_any_threads_give_the_files_of_single_commands(animc, tmp_path, threads, flags):
    animc("a.anim", "sub/b.anim", "plain.anim", *THEMES, "-Dspeed=30", "-j", threads, *flags.split())
    (tmp_path / "out").rename(tmp_path / "batch")
    for path, name in (("a.anim", "a"), ("sub/b.anim", "b"), ("plain.anim", "plain")):
        for theme in ("light", "dark"):
            defines = [] if name == "plain" else [f"-Dtheme={theme}", "-Dspeed=30"]
            animc(path, *defines, *flags.format(name=name, theme=theme).split())
    assert files(tmp_path / "batch") == files(tmp_path / "out")
    assert len(set(files(tmp_path / "out").values())) >= 5


def test_a_long_job_takes_over_idle_threads(start, scene, tmp_path):
    """It starts on one thread, as there are more jobs than threads. The others end, and it has all four."""
    scene(ENDLESS.replace("; clear: false", ""), "long.anim")
    short = [scene(PLAIN, f"s{i}.anim") for i in range(8)]
    process = start("long.anim", *short, "-j4", "-o", "out/{name}.apng")
    wait_for(lambda: len(list(tmp_path.glob("out/s*.apng"))) == 8)
    seen = []

    def has_all_threads():
        seen.append(len(os.listdir(f"/proc/{process.pid}/task")))
        time.sleep(0.02)
        return len(seen) >= 5 and min(seen[-5:]) >= 1 + 4

    wait_for(has_all_threads)


def test_threads_that_join_a_job_late_leave_its_bytes_alone(animc, scene, tmp_path):
    scene(ENDLESS.replace("1000000f", "80f").replace("300x300", "120x120"), "long.anim")
    animc("long.anim", "plain.anim", "a.anim", "sub/b.anim", "-j3", "-o", "{name}.gif", "-o", "{name}.apng")
    animc("long.anim", "-j1", "-o", "one.gif", "-o", "one.apng")
    for extension in ("gif", "apng"):
        assert (tmp_path / f"long.{extension}").read_bytes() == (tmp_path / f"one.{extension}").read_bytes()


@pytest.mark.parametrize("line, written", [
    ("a.anim sub/b.anim", "a.gif b.gif"),
    ("a.anim --each theme=x,y --each speed=1,2 --format webp", "a-x-1.webp a-x-2.webp a-y-1.webp a-y-2.webp"),
    ("a.anim --each theme=x --each theme=x -Dspeed=3 -o {{{theme}}}{speed}}.gif", "{x}3}.gif"),
    ("a.anim --each theme=,2 -o x{theme}.gif", "x.gif x2.gif"),
    ("a.anim --each theme=../x,/y,.. -o {theme}.gif", "...gif .._x.gif _y.gif"),
    ("a.anim --each theme=5%d,5%%,5% -o {theme}d.gif", "5%%d.gif 5%d.gif 5%dd.gif"),
    ("named.anim --each name=ann,bo", "ann.gif bo.gif"),
    ("named.anim plain.anim -Dname=ann", "named.gif plain.gif"),
    ("a.anim -o {name}-{theme}.gif -Dtheme=x", "{name}-{theme}.gif"),
    ("a.anim --each speed=1,11 --frames 0 -o {speed}_%d.png", "11_0.png 1_0.png")])
def test_names(animc, scene, tmp_path, line, written):
    scene('param name = ""\n' + PLAIN, "named.anim")
    before = names(tmp_path)
    animc(*line.split())
    assert [name for name in names(tmp_path) if name not in before] == written.split()


@pytest.mark.parametrize("default, text, values", [
    ("(0, 0)", "(1,2),(3, 4),5x6", ["(1,2)", "(3, 4)", "5x6"]),
    ('["a"]', r'["],\"","("],[]', [r'["],\"","("]', "[]"]),
    ("{a: [1]}", '{"a":[1,2]},{"a":[3]}', ['{"a":[1,2]}', '{"a":[3]}']),
    ('""', r'''it's,5",:),:\(,a\,b,c\d,k=v''', ["it's", '5"', ":)", ":(", "a,b", r"c\d", "k=v"])])
def test_values_split_outside_brackets(animc, scene, tmp_path, default, text, values):
    scene(f"param v = {default}\n{PLAIN}")
    animc("scene.anim", "--each", f"v={text}", "-o", "out/{v}.gif")
    assert names(tmp_path / "out") == sorted(f"{value}.gif" for value in values)


def test_several_frames_stay_one_reel_and_an_overlay_takes_the_values(animc, scene, tmp_path):
    animc("plain.anim", "-o", "f_%d.png")
    assert "braces stay" in animc("plain.anim", "-o", "{theme}.gif").stderr
    assert "braces stay" in animc("f_0.png", "f_1.png", "-o", "{name}.gif", "--strict").stderr
    assert Image.open(tmp_path / "{name}.gif").n_frames == 2
    scene("param ink = white\nrect { size: 8x1; y: 7; fill: ink }\n", "bar.anim")
    assert "`--overlay`" in animc("f_0.png", "f_1.png", "--each", "ink=red,lime", status=2).stderr
    animc("f_0.png", "f_1.png", "--each", "ink=red,lime", "--overlay", "bar.anim")
    animc("a.anim", "plain.anim", "--each", "ink=blue", "-Dspeed=1", "--overlay", "bar.anim")
    for name, color in (("f-red", (255, 0, 0)), ("f-lime", (0, 255, 0)), ("plain-blue", (0, 0, 255))):
        assert Image.open(tmp_path / f"{name}.gif").convert("RGB").getpixel((3, 7)) == color


@pytest.mark.parametrize("line, message", [
    ("a.anim plain.anim -o x.gif", "two jobs would write `x.gif`: `a.anim`, and `plain.anim`"),
    ("a.anim plain.anim --each theme=x,y -o {name}.gif", "`{theme}` in `-o`"),
    ("a.anim sub/../a.anim", "without its folder"),
    ("a.anim --each theme=x,x", "given twice"),
    ("a.anim --each theme=x/y,x_y", "two jobs"),
    ("a.anim --each theme=sub,link -o {theme}/x.gif", "as `sub/x.gif` and `link/x.gif`"),
    ("a.anim plain.anim -o new/{name}/../x.gif", "two jobs"),
    ("a.anim plain.anim --depfile all.d", "`all.d`"),
    ("a.anim plain.anim -o frames/", "`frames/`"),
    ("a.anim --each speed=1,11 -o f{speed}%d.png", "two jobs"),
    ("a.anim --each theme=x,x7 -o {theme}%d.png -o {theme}.png", "two jobs"),
    ("a.anim --each theme=x,x.gif -o {theme}.gif -o {theme}/y.gif", "two jobs"),
    ("a.anim --each theme=png,webp -o x.{theme} --sheet 2", "`x.json`"),
    ("a.anim plain.anim -o - --format gif", "not pipes"),
    ("a.anim plain.anim --depfile /dev/stdout", "not pipes"),
    ("- --each theme=x,y -o {theme}.gif", "only once"),
    ("a.anim plain.anim --overlay /dev/stdin", "only once"),
    ("a.anim plain.anim -o {nmae}.gif", "`{nmae}`"),
    ("a.anim plain.anim --depfile {name.d", "without a `}`"),
    ("a.anim plain.anim -o {name}.gfi", "unknown output format"),
    ("a.anim --each theme=x,.. -o sub/{theme}/x.gif", "would be named `..`"),
    ("a.anim --each theme=x, -o sub/{theme}/x.gif", "would be named ``"),
    ("a.anim plain.anim out.png", "put `-o`"),
    ("a.anim plain.anim sub", "no .anim file"),
    ("a.anim plain.anim --each thme=x,y", "did you mean `theme`?"),
    ("a.anim plain.anim -Dsped=1", "did you mean `speed`?"),
    ("a.anim --each speed=slow,fast", "is a number"),
    ("a.anim plain.anim --quality 50", "`--quality` is for"),
    ("a.anim --each theme=x,y -Dtheme=x", "both set `theme`"),
    ("a.anim --each theme=x --each theme=y", "given twice"),
    ("a.anim --each theme=", "no values"),
    ("a.anim --each theme", "takes a name and its values"),
    ("a.anim --each theme=(x,y", "never closed"),
    ("check a.anim --each theme=x", "means nothing")])
def test_wrong_command_lines_write_nothing(animc, tmp_path, line, message):
    (tmp_path / "link").symlink_to("sub")
    before = files(tmp_path)
    assert message in animc(*line.split(), status=2).stderr
    assert files(tmp_path) == before


def test_the_limit_on_jobs(animc):
    def refusal(count):
        return animc("a.anim", "--each", "theme=" + ",".join(map(str, range(100))), "-o", "{theme}.gif",
                     "--each", "speed=" + ",".join(map(str, range(count))), status=2).stderr

    assert "two jobs" in refusal(100) and "limit of 10000 jobs" in refusal(101)


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize("output, read", [("{name}.png", "sub/../plain.png"),
                                          ("{name}_%d.png", "plain_5.png")])
def test_one_job_may_not_write_what_another_reads(animc, scene, tmp_path, exists, output, read):
    """Only its second value makes the scene read that file."""
    read = read.replace("plain", "2-plain")
    for name in ["other.png", read][:1 + exists]:
        Image.new("RGB", (2, 2)).save(tmp_path / name)
    scene(f'param n = 1\nscene {{ size: 8x8 }}\nimage {{ file: n == 1 ? "other.png" : "{read}" }}\n',
          "reader.anim")
    before = files(tmp_path)
    said = animc("plain.anim", "reader.anim", "--each", "n=1,2", "--frames", 0, "-o", "{n}-" + output,
                 status=1)
    assert "an output of `plain.anim` with n=2, and an input of `reader.anim` with n=2" in said.stderr
    assert files(tmp_path) == before


def test_a_failure_stops_no_other_thread(animc, scene, tmp_path):
    scene("param only = 1\nrect {", "broken.anim")
    scene(THEMED.replace("COLOR", "red") + 'assert theme != "dark" or frame < 5\n', "late.anim")
    scene("old", "img/late/dark.gif")
    said = animc("broken.anim", "absent.anim", "late.anim", "a.anim", *THEMES, "-Donly=2", "-j4",
                 "-o", "img/{name}/{theme}.gif", status=1).stderr
    assert sorted(os.listdir(tmp_path / "img")) == ["a", "late"]
    assert names(tmp_path / "img") == ["a/dark.gif", "a/light.gif", "late/dark.gif", "late/light.gif"]
    assert (tmp_path / "img/late/dark.gif").read_text() == "old"
    assert "5 of 8 jobs failed" in said and said.endswith("; `late.anim` with theme=dark\n")
    assert "is a number" in animc("a.anim", "--each", "speed=1,fast", status=1).stderr
    assert (tmp_path / "a-1.gif").exists()


def test_a_failing_job_leaves_the_new_folder_to_other_threads(animc, scene, tmp_path):
    scene(PLAIN + "assert frame == 0\n", "bad.anim")
    scene(ENDLESS.replace("1000000f", "20f"), "slow.anim")
    animc("bad.anim", "slow.anim", "-j2", "-o", "new/deep/{name}.apng", status=1)
    assert names(tmp_path / "new") == ["deep/slow.apng"]


def test_messages_come_once_and_in_order_with_any_threads(animc, scene):
    scene('let path = "C:\\new\\tile.png"\n', "shared.anim")
    scene('import "shared.anim"\nparam theme = ""\n' + ENDLESS.replace("1000000f", "20f")
          + 'assert theme == "light" or frame < 19\n', "slow.anim")
    scene('import "shared.anim"\n' + PLAIN + IDLE_EMITTER, "quick.anim")
    line = ["slow.anim", "quick.anim", *THEMES, "-o", "{name}-{theme}.apng"]
    assert animc(*line, "-j1", status=1).stderr == animc(*line, "-j4", status=1).stderr
    said = [json.loads(text) for text in animc(*line, "--diagnostics", "json", status=1).stderr.splitlines()]
    assert [(one["severity"], one["file"]) for one in said] == [
        ("warning", "shared.anim"), ("error", "slow.anim"), ("warning", "quick.anim"), ("error", None)]
    assert [one["hints"][0] for one in said[:2]] == [
        "while rendering `slow.anim`", "while rendering `slow.anim` with theme=dark"]
    assert "while rendering" not in said[2]["hints"][0]


def test_strict_fails_each_job_that_has_the_warning(animc, scene, tmp_path):
    scene(PLAIN + IDLE_EMITTER, "warns.anim")
    said = animc("warns.anim", "a.anim", *THEMES, *IMAGES, "--strict", status=1).stderr
    assert said.count("warning:") == 1 and names(tmp_path / "img") == ["a-dark.gif", "a-light.gif"]


def test_verify_names_each_stale_output_and_writes_nothing(animc, scene, tmp_path):
    line = ["a.anim", "sub/b.anim", *THEMES, *IMAGES, "--depfile", "deps/{name}-{theme}.d"]
    assert animc(*line, "--verify", status=1).stderr.count(".gif: error") == 4
    assert not (tmp_path / "img").exists()
    animc(*line)
    animc(*line, "--verify")
    scene(THEMED.replace("COLOR", 'theme == "dark" ? lime : blue'), "sub/b.anim")
    before = files(tmp_path)
    said = animc(*line, "--verify", status=1).stderr
    assert re.findall(r"^(\S+gif): error", said, re.MULTILINE) == ["img/b-dark.gif"]
    assert files(tmp_path) == before


@pytest.mark.parametrize("extension", ["gif", "apng", "webp", "svg", "png", "ppm", "txt"])
def test_verify_holds_the_budget(animc, tmp_path, extension):
    """The file shows the right pictures, but is padded, as by a tool that adds metadata."""
    flags = ["--max-size", "25K", "--frames", "0" if extension == "png" else "0:"]
    line = ["a.anim", "sub/b.anim", "-o", "{name}." + extension, *flags]
    animc(*line)
    animc(*line, "--verify")
    with open(tmp_path / f"b.{extension}", "ab") as file:
        file.write(b" " * 30000)
    for said in (animc(*line, "--verify", status=1).stderr,
                 animc("sub/b.anim", "-o", f"b.{extension}", *flags, "--verify", status=1).stderr):
        assert said.startswith(f"b.{extension}: error") and "25600" in said


def test_the_recipe_in_the_docs(animc_path, scene, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "pipelines.md").read_text(encoding="utf-8")
    scene(re.search(r"^## Many pictures\n.*?^```bash\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)[1],
          "pictures.sh")
    scene(THEMED.replace("COLOR", "red"), "scenes/a.anim")
    scene(PLAIN, "scenes/b.anim")
    run_tool(animc_path, tmp_path, "sh", "-c", "! sh pictures.sh --verify && sh pictures.sh")
    run_tool(animc_path, tmp_path, "sh", "pictures.sh", "--verify")
    assert names(tmp_path / "img") == ["a-dark.gif", "a-light.gif", "b-dark.gif", "b-light.gif"]


def test_many_jobs_need_few_descriptors(start, tmp_path):
    """`--reverse` holds a scratch file while its input is open."""
    process = start("a.anim", "--each", "speed=" + ",".join(map(str, range(150))), "--reverse",
                    "-j2", "-o", "out/{speed}.apng",
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert process.communicate(timeout=PATIENCE)[1] == b""
    assert len(names(tmp_path / "out")) == 150


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_one_bar_and_a_signal_that_stops_every_thread(start, scene, tmp_path, number):
    scene(ENDLESS, "long.anim")
    scene("old", "out/long-1.apng")
    ours, theirs = pty.openpty()
    process = start("plain.anim", "long.anim", "--each", "n=1,2,3", "-j2", "-o", "out/{name}-{n}.apng",
                    "--depfile", "deps/{name}/{n}.d", stderr=theirs, env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    while b"\r3/6 " not in shown:
        assert select.select([ours], [], [], PATIENCE)[0], shown
        shown += os.read(ours, 4096)
    process.send_signal(number)
    assert process.wait(PATIENCE) == -number
    os.close(ours)
    assert re.findall(rb"out/(\S+)\.apng", shown) == [b"plain-1", b"plain-2", b"plain-3"]
    assert names(tmp_path / "out") == ["long-1.apng", "plain-1.apng", "plain-2.apng", "plain-3.apng"]
    assert (tmp_path / "out/long-1.apng").read_text() == "old" and os.listdir(tmp_path / "deps") == ["plain"]


def test_a_signal_ends_each_job_s_hung_ffmpeg(start, scene, tmp_path):
    (tmp_path / scene("#!/bin/sh\necho $$ >> started\nexec sleep 600\n", "bin/ffmpeg")).chmod(0o755)
    started = tmp_path / scene("", "started")
    process = start("a.anim", *THEMES, "-j2", "-o", "films/{theme}.mp4",
                    env={**os.environ, "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"})
    wait_for(lambda: started.read_text().count("\n") == 2)
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == -signal.SIGINT
    assert not [number for number in started.read_text().split() if os.path.exists(f"/proc/{number}")]
    assert not (tmp_path / "films").exists()
