"""The command line: verbs, flags and exit statuses."""

import json
import re

import pytest
from option_rows import ROWS, VERBS
from pictures import gif_delays

SLIDE = """
param speed = 10
scene { size: 40x10; fps: 10; duration: 1s }
rect orb { size: 4x4; x: speed * t }
"""
MISSPELT = "circle {\n  radius: 4; fil: red\n}\n"
WARNS_IN_LAST_FRAME = """
scene { size: 40x20; fps: 10; duration: 1s }
text { content: frame == 9 ? "\\u{10FFFD}" : "a" }
"""
FAILS_IN_LAST_FRAME = "scene { size: 9x9; fps: 10; duration: 1s }\nrect { size: 2x2; x: 1 / (9 - frame) }"


def column(result, index):
    return [row.split(",")[index] for row in result.stdout.splitlines()[1:]]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_help_and_version(animc):
    assert re.fullmatch(r"animc \d+\.\d+\.\d+\n", animc("--version").stdout)
    whole = animc("--bogus", "--help").stdout
    assert "Examples:" in whole and "animc trace" in whole and "--scale" in whole
    trace = animc("trace", "-h").stdout
    assert "--frames" in trace and "--scale" not in trace


@pytest.mark.parametrize("line, message", [
    ("", "no scene is given"),
    ("chek scene.anim", "did you mean `check`?"),
    ("scene.anim --sclae 2", "did you mean `--scale`?"),
    ("scene.anim -output a.gif", "did you mean `--output`?"),
    ("scene.anim --sca 2", "did you mean `--scale`?"),
    ("scene.anim --sca=2", "there is no flag `--sca`"),
    ("scene.anim --stric=no", "there is no flag `--stric`"),
    ("scene.anim --s", "there is no flag `--s`"),
    ("scene.anim --loop", "did you mean `--plays`?"),
    ("scene.anim -qh", "there is no flag `-qh`"),
    ("scene.anim -xo -q", "there is no flag `-xo`"),
    ("scene.anim --=1", "there is no flag `--`"),
    ("scene.anim --separator --", "`--separator` needs a value"),
    ("scene.anim --format", "gif, apng"),
    ("scene.anim --fps=", "not ``"),
    ("scene.anim -D=1", "NAME=VALUE"),
    ("scene.anim out.gif", "put `-o` before"),
    ("scene.anim -o", "`-o` needs a value"),
    ("scene.anim --fps --strict", "`--fps` needs a value"),
    ("scene.anim --strict=no", "takes no value"),
    ("scene.anim --fps 0", "`--fps` takes a number above 0"),
    ("scene.anim --fps 1001", "up to 1000"),
    ("scene.anim --fps 5 --fps 6", "given twice"),
    ("scene.anim --scale 1,5", "not `1,5`"),
    ("scene.anim --scale 1e999", "`--scale` takes"),
    ("scene.anim --hold 2", "with its unit"),
    ("scene.anim --plays -1", "`--plays` takes"),
    ("scene.anim -j0", "`--jobs` takes"),
    ("scene.anim --columns 2.5", "`--columns` takes"),
    ("scene.anim --background whte", "did you mean `white`?"),
    ("scene.anim --format avi", "`--format` takes"),
    ("scene.anim --diagnostics xml", "`text` or `json`"),
    ("scene.anim --frames 1:2:3", "`--frames` takes"),
    ("scene.anim --frames 10", "the frames are 0 to 9"),
    ("scene.anim --frames :1s", "the frames are 0 to 9"),
    ("scene.anim --frames 5:2", "backwards"),
    ("scene.anim -D speed", "NAME=VALUE"),
    ("scene.anim -D sped=1", "speed"),
    ("scene.anim -D speed=fast", "fast"),
    ("scene.anim -Dspeed=1 -Dspeed=2", "given twice"),
    ("scene.anim --root nowhere", "nowhere"),
    ("scene.anim -o good.gif -o out.xyz", "out.xyz"),
    ("scene.anim -o out.png", "--frames"),
    ("-", "standard input"),
    ("check scene.anim -o out.gif", "`-o` means nothing to `animc check`"),
    ("trace scene.anim orb.x --scale=2", "`--scale` means nothing to `animc trace`"),
    ("scene.anim --start 2s", "did you mean `--frames`"),
    ("trace scene.anim", "no expression"),
])
def test_wrong_command_line(animc, scene, tmp_path, line, message):
    scene(SLIDE)
    result = animc(*line.split(), status=2)
    assert message in result.stderr
    assert result.stderr.count("error:") == 1
    assert result.stdout == ""
    assert names_in(tmp_path) == ["scene.anim"]


@pytest.mark.parametrize("args", [["--\x1b[2J"], ["\x1b[2J.anim"], ["a.anim", "--fps", "\x1b[2J\x9b"],
                                  ["scene.anim", "-o", "\x1b[2J.xyz"], ["scene.anim", "-D", "\x1b[2J=1"]])
def test_control_characters_are_made_visible(animc, scene, args):
    scene(SLIDE)
    stderr = animc(*args, status=None).stderr
    assert "[2J" in stderr
    assert not re.search("[\x1b\x9b]", stderr)


def test_default_output_is_in_the_current_folder(animc, scene, tmp_path):
    result = animc(scene(SLIDE, "art/my.slide.anim"))
    assert (result.stdout, result.stderr) == ("", "")
    assert names_in(tmp_path) == ["art", "my.slide.gif"]


@pytest.mark.parametrize("name", ["my%20demo", "100%done", "a%%b", "%%d", "50%"])
def test_default_output_is_no_pattern(animc, scene, tmp_path, name):
    animc(scene(SLIDE, f"{name}.anim"))
    assert names_in(tmp_path) == [f"{name}.anim", f"{name}.gif"]


def test_empty_standard_input_replaces_nothing(animc, tmp_path):
    (tmp_path / "clip.gif").write_text("old")
    assert "<stdin>: error: this input is empty" in animc("-", "-o", "clip.gif", status=1).stderr
    assert (tmp_path / "clip.gif").read_text() == "old"


def test_a_refused_value_is_not_suggested(animc, scene):
    assert "did you mean" not in animc(scene(SLIDE), "--matte", "transparent", status=2).stderr


@pytest.mark.parametrize("verb", VERBS)
def test_a_verb_refuses_just_the_flags_that_do_not_suit_it(animc, verb):
    rows = [row for row in ROWS if row.flag not in ("--help", "--version")]
    words = [row.flag + ("=?" if row.placeholder else "") for row in rows]
    stderr = animc(verb, *words, status=2).stderr
    assert "no flag" not in stderr
    assert re.findall(r"`(\S+)` means nothing", stderr) == [row.flag for row in rows if verb not in row.verbs]


@pytest.mark.parametrize("flag", ["--sca", "-xo", "-output", "--fps"])
def test_a_refused_flag_leaves_the_next_word_alone(animc, flag):
    assert "Usage:" in animc(flag, "--help").stdout


@pytest.mark.parametrize("env", [{}, {"POSIXLY_CORRECT": "1"}])
def test_flags_may_follow_the_input(animc, tmp_path, env):
    animc("-", "-o=-a.txt", "-D", "speed=-1", "-j=1", "-o", "-b.txt", stdin=SLIDE, env=env)
    assert names_in(tmp_path) == ["-a.txt", "-b.txt"]


def test_words_after_two_dashes_are_inputs(animc, scene):
    animc("check", "--", scene(SLIDE, "--help"), scene(SLIDE, "--"), scene(SLIDE, "-q"))
    assert "size" in animc("info", "--", scene(SLIDE, "help")).stdout


def test_flags_in_any_order_and_form(animc, scene, tmp_path):
    animc("render", scene(SLIDE), "-o", "a.gif", "--scale", "2", "-D", "speed=20", "-j", "2")
    animc("-j2", "-Dspeed=20", "--scale=2", "--format=GIF", "--output=b.bin", "--", scene(SLIDE, "-s.anim"))
    animc("--scale", "2", "render", "-", "-oc.gif", "--define", "speed=20", stdin=SLIDE)
    animc("scene.anim", "-o", "plain.gif", "--scale", "2")
    a, b, c, plain = ((tmp_path / name).read_bytes() for name in ("a.gif", "b.bin", "c.gif", "plain.gif"))
    assert a == b == c != plain


@pytest.mark.parametrize("choice, first, last", [
    ("3", 3, 3), ("2:4", 2, 4), (":2", 0, 2), ("7:", 7, 9), (":", 0, 9), ("last", 9, 9), ("0.3s", 3, 3),
    ("0.25s:500ms", 3, 5), ("8f:last", 8, 9), ("0.8s:0.95s", 8, 9),
])
def test_frames(animc, scene, choice, first, last):
    numbers = [str(number) for number in range(first, last + 1)]
    result = animc("trace", scene(SLIDE), "orb.x", "--frames", choice)
    assert column(result, 0) == column(result, 2) == numbers


def test_fps_chooses_the_pictured_times(animc, scene):
    assert column(animc("trace", scene(SLIDE), "orb.x", "--fps", "4"), 2) == ["0", "2.5", "5", "7.5"]
    assert column(animc("trace", scene(SLIDE), "orb.x", "--fps=4", "--frames=5f:"), 0) == ["2", "3"]


def test_fps_keeps_the_last_pose(animc, scene):
    name = scene("scene { fps: 10 }\nrect a { size: 1x1; x: keys with linear { 0s: 0; 0.9s: 90 } }")
    assert column(animc("trace", name, "a.x", "--fps", "2"), 2) == ["0", "50", "90"]


@pytest.mark.parametrize("fps, delays", [(2.5, [40, 40, 20]), (0.3, [100]), (2.02, [50, 48, 2])])
def test_fps_keeps_the_duration(animc, scene, tmp_path, fps, delays):
    assert animc(scene(SLIDE), "--fps", fps).stderr == ""
    assert gif_delays(tmp_path / "scene.gif") == delays


def test_hold_repeats_at_the_rate_however_short_the_last_frame(animc, scene, tmp_path):
    animc(scene(SLIDE), "--fps", 2.5, "--hold", "2s", "-o", "out/")
    assert len(names_in(tmp_path / "out")) == 3 + 5


def test_held_ranges_add_up_to_the_full_sequence(animc, scene, tmp_path):
    animc(scene(SLIDE), "--hold", "0.3s", "-o", "full/")
    for part in ("5:", ":4"):
        animc("scene.anim", "--hold", "0.3s", "--frames", part, "-o", "parts/")
    full, parts = ({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
                   for name in ("full", "parts"))
    assert len(full) == 13 and parts == full


def test_hold_in_the_scenes_frames(animc, scene, tmp_path):
    animc(scene(SLIDE), "--hold", "5f", "--fps", "5")
    assert gif_delays(tmp_path / "scene.gif") == [20, 20, 20, 20, 70]


def test_trace_expressions_may_start_with_a_minus(animc, scene):
    result = animc("trace", scene(SLIDE), "-orb.x", "-Dspeed=20", "-1", "-q", "-(t)", "--frames", "5")
    assert result.stdout == "frame,t,-orb.x,-1,-(t)\n5,0.5,-10,-1,-0.5\n"


def test_check_reports_every_file_and_writes_nothing(animc, scene, tmp_path):
    names = [scene(MISSPELT, "a.anim"), scene(SLIDE, "b.anim"), scene(FAILS_IN_LAST_FRAME, "c.anim")]
    stderr = animc("check", *names, "missing.anim", status=1).stderr
    assert "a.anim:2:14: error" in stderr and "c.anim:2:" in stderr and "missing.anim" in stderr
    assert "b.anim" not in stderr
    assert names_in(tmp_path) == names


def test_diagnostics_as_json(animc, scene):
    error = json.loads(animc("check", scene(MISSPELT), "--diagnostics", "json", status=1).stderr)
    assert [error[key] for key in ("severity", "file", "line", "column")] == ["error", "scene.anim", 2, 14]
    assert "fill" in error["hints"][0]
    assert "--bogus" in json.loads(animc("--bogus", "--diagnostics=json", status=2).stderr)["message"]


def test_strict_fails_on_a_late_warning_and_keeps_the_old_output(animc, scene, tmp_path):
    name = scene(WARNS_IN_LAST_FRAME)
    assert "warning" in animc("check", "-q", name).stderr
    animc("check", "--strict", name, status=1)
    (tmp_path / "old.ppm").write_text("old")
    assert "--strict" in animc(name, "--strict", "-o", "old.ppm", "-o", "png/", status=1).stderr
    assert (tmp_path / "old.ppm").read_text() == "old"
    assert names_in(tmp_path) == ["old.ppm", name]


def test_late_error_keeps_the_old_output(animc, scene, tmp_path):
    (tmp_path / "old.txt").write_text("old")
    animc(scene(FAILS_IN_LAST_FRAME), "-o", "old.txt", "-o", "png/", status=1)
    assert (tmp_path / "old.txt").read_text() == "old"
    assert names_in(tmp_path) == ["old.txt", "scene.anim"]


def test_input_is_never_overwritten(animc, scene, tmp_path):
    assert animc(scene(SLIDE), "-o", "./scene.anim", "--format", "txt", status=None).returncode != 0
    assert (tmp_path / "scene.anim").read_text() == SLIDE


def test_roots(animc, scene, tmp_path):
    scene("let side = 3", "theme/sizes.anim")
    scene("let top = 1", "art/beside.anim")
    scene('import "../theme/sizes.anim"\nimport "beside.anim"\nrect { size: (side, top) }', "art/a.anim")
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    animc("check", "art/a.anim")
    assert "--root" in animc("check", "../art/a.anim", cwd=elsewhere, status=1).stderr
    animc("check", "../art/a.anim", "--root", "../theme", cwd=elsewhere)


@pytest.mark.parametrize("source, flags", [
    (SLIDE, "--scale 1e4"),
    (SLIDE, "--scale 1e300"),
    ("scene { grid: 100x100 }", "--scale 10"),
    ("scene { size: 1x1; fps: 1; duration: 1001s }", "--fps 1000"),
])
def test_flags_cannot_pass_the_limits(animc, scene, source, flags):
    assert "limit" in animc(scene(source), *flags.split(), status=1).stderr


def test_a_flag_that_was_meant_for_a_param_gets_a_hint(animc, scene):
    scene('param theme = "light"\nrect { size: 4x4 }\n')
    assert "`-D theme=VALUE`" in animc("scene.anim", "--theme=dark", status=2).stderr
