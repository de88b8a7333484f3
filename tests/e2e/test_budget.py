"""The quality flags as a command line, and --max-size."""

import re

import numpy as np
import pytest
from pictures import assert_same_frames, gif_delays, gif_frames, read_gif, read_image

# Thousands of colours, so that every step has something to give up.
RICH = """
scene {
  size: 120x80; fps: 25; duration: 2s
  background: linear_gradient((0, 0), (120, 80), [#1d2b53, #7e2553, #ffa300])
}
for i in range(14) {
  circle {
    position: (14 + 7 * i, 15 + 3 * i); radius: 6 + i / 2; fill: hsl(i * 25, 0.8, 0.6, 0.5)
    velocity: (60 - 9 * i, 7 * i); edges: bounce
  }
}
"""

# Two far colours, and every frame unlike the others: only dropping frames saves anything.
STARK = """
scene { size: 128x64; fps: 50; duration: 1.22s; background: %s }
for i in range(30) { rect { position: ((i * 37 + frame * (i + 1)) %% 120, i * 2); size: 5x2; fill: white } }
"""


@pytest.fixture
def size_of(animc, tmp_path):
    def render(source, *flags, output="free.gif"):
        animc(source, "-o", output, *flags)
        return (tmp_path / output).stat().st_size

    return render


@pytest.mark.parametrize("flags, message", [
    ("--effort 0", "`--effort` takes 1"),
    ("--effort 4", "`--effort` takes 1"),
    ("--colors 1", "from 2 to 256"),
    ("--colors 257", "from 2 to 256"),
    ("--lossy -1", "`--lossy` takes"),
    ("--lossy 1001", "`--lossy` takes"),
    ("--matte transparent", "an opaque colour"),
    ("--matte whit", "did you mean `white`"),
    *[(f"--max-size {size}", "`--max-size` takes") for size in "0 -1K K 1.5 12Q 3K_B 1e99 nan".split()],
    *[(f"{flag} -o a.apng -o f/", "is for GIF files")
      for flag in ("--colors 4", "--dither", "--lossy 9", "--matte black")],
    ("--max-size 1M -o a.gif -o f/", "a file a frame"),
    ("--max-size 1M -o f_%d.ppm", "a file a frame"),
])
def test_wrong_flags_write_nothing(animc, scene, tmp_path, flags, message):
    assert message in animc(scene(RICH), *flags.split(), status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["scene.anim"]


def test_gif_flags_leave_other_outputs_alone(animc, scene, tmp_path):
    animc(scene(RICH), "--frames", "3", "-o", "plain.png")
    animc(scene(RICH), "--frames", "3", "-o", "a.png", "-o", "a.gif", "--colors", "4", "--lossy", "80")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "plain.png").read_bytes()
    assert len(np.unique(read_image(tmp_path / "a.gif").reshape(-1, 4), axis=0)) <= 4


@pytest.mark.parametrize("size, text", [
    ("900", "900 bytes"), ("900B", "900 bytes"), ("2k", "2 KB"), ("2KB", "2 KB"), ("2KiB", "2 KB"),
    ("2 kb", "2 KB"), ("0.5K", "512 bytes"), ("0.25M", "256 KB"), ("1mib", "1024 KB"),
])
def test_sizes_count_in_1024s(animc, scene, size, text):
    assert f"cannot fit {text}:" in animc(scene(RICH), "-o", "a.ppm", "--max-size", size, status=1).stderr


@pytest.mark.parametrize("output", ["a.gif", "a.apng", "a.ppm", "a.txt"])
def test_what_fits_exactly_is_unchanged(animc, scene, size_of, tmp_path, output):
    size = size_of(scene(RICH), output=output)
    free = (tmp_path / output).read_bytes()
    (tmp_path / output).unlink()
    assert animc(scene(RICH), "-o", output, "--max-size", size).stderr == ""
    assert (tmp_path / output).read_bytes() == free


@pytest.mark.parametrize("source", [RICH, STARK % "black", STARK % "transparent"],
                         ids=["rich", "stark", "clear"])
@pytest.mark.parametrize("share", [0.9, 0.6, 0.4, 0.2])
def test_a_gif_lands_just_under_its_budget(animc, scene, size_of, tmp_path, source, share):
    budget = int(size_of(scene(source)) * share)
    notes = animc(scene(source), "-o", "a.gif", "--max-size", budget).stderr.splitlines()
    assert len(notes) == 1 and notes[0].startswith("a.gif: note: to fit")
    assert 0.7 * budget <= (tmp_path / "a.gif").stat().st_size <= budget
    fitted, free = read_gif(tmp_path / "a.gif"), read_gif(tmp_path / "free.gif")
    assert sum(delay for _, delay in fitted) == sum(delay for _, delay in free)
    assert fitted[-1][0].shape == free[-1][0].shape
    assert np.abs(fitted[-1][0].astype(int) - free[-1][0]).mean() < 12


def test_the_least_visible_goes_first(animc, scene, size_of):
    budgets = [size_of(scene(RICH), "--lossy", "80"), size_of(scene(RICH)) // 12]
    notes = [animc(scene(RICH), "--max-size", budget).stderr for budget in budgets]
    assert "--lossy" in notes[0] and "--colors" not in notes[0] and "frame rate" not in notes[0]
    assert "--colors" in notes[1] and "frame rate" in notes[1]


def test_the_flags_in_the_note_give_the_same_file(animc, scene, size_of, tmp_path):
    note = animc(scene(RICH), "-o", "a.gif", "--max-size", int(size_of(scene(RICH)) * 0.65)).stderr
    animc(scene(RICH), "-o", "b.gif", *" ".join(re.findall("`(.*?)`", note)).split())
    assert (tmp_path / "a.gif").read_bytes() == (tmp_path / "b.gif").read_bytes()


@pytest.mark.parametrize("output", ["a.gif", "a.apng"])
def test_more_effort_comes_before_any_loss(animc, scene, size_of, tmp_path, output):
    budget = size_of(scene(RICH), "--effort", "3", output=output)
    hardest = (tmp_path / output).read_bytes()
    assert "nothing was given up" in animc(scene(RICH), "-o", output, "--max-size", budget).stderr
    assert (tmp_path / output).read_bytes() == hardest


def test_quality_is_never_better_than_asked(animc, scene, size_of, tmp_path):
    flags = ["--colors", "12", "--lossy", "100"]
    note = animc(scene(RICH), *flags, "--max-size", int(size_of(scene(RICH), *flags) * 0.6)).stderr
    assert "frame rate" in note and "--lossy" not in note
    pixels = np.concatenate([picture.reshape(-1, 4) for picture, _ in read_gif(tmp_path / "scene.gif")])
    assert len(np.unique(pixels.view(np.uint32))) <= 12


def test_a_lower_rate_keeps_even_frames_and_the_last_pose(animc, scene, size_of, tmp_path):
    source = scene(STARK % "black")
    budget = int(size_of(source, "--hold", "1s") * 0.4)
    note = animc(source, "--hold", "1s", "--max-size", budget).stderr
    assert "gave up frame rate (16.7 fps, 21 of 61 frames)" in note
    assert gif_delays(tmp_path / "scene.gif") == [6] * 20 + [102]
    assert_same_frames([picture for picture, _ in read_gif(tmp_path / "scene.gif")],
                       gif_frames(tmp_path / "free.gif", 50)[:61:3])


def test_a_reel_keeps_its_pauses(animc, scene, size_of, tmp_path):
    paused = (STARK % "black").replace("frame", "(min(frame, 20) + max(frame - 40, 0))")
    budget = int(size_of(scene(paused)) * 0.4)
    animc("free.gif", "-o", "a.gif", "--max-size", budget)
    free, fitted = read_gif(tmp_path / "free.gif"), read_gif(tmp_path / "a.gif")
    assert len(fitted) < len(free) and sum(delay for _, delay in fitted) == 122
    pauses = [max(frames, key=lambda frame: frame[1]) for frames in (free, fitted)]
    assert np.array_equal(pauses[0][0], pauses[1][0]) and pauses[1][1] >= pauses[0][1] == 42


@pytest.mark.parametrize("share", [0.6, 0.15])
def test_threads_change_nothing(animc, scene, size_of, tmp_path, share):
    budget = int(size_of(scene(RICH)) * share)
    animc(scene(RICH), "-o", "a.gif", "--max-size", budget, "-j", "1")
    animc(scene(RICH), "-o", "b.gif", "--max-size", budget, "-j", "7")
    assert (tmp_path / "a.gif").read_bytes() == (tmp_path / "b.gif").read_bytes()


@pytest.mark.parametrize("flags", ["-o a.gif", "-o a.apng", "-o a.png --strip"])
def test_failing_names_a_size_that_works(animc, scene, tmp_path, flags):
    output = tmp_path / flags.split()[1]
    output.write_text("old")
    error = animc(scene(RICH), *flags.split(), "--max-size", "200", status=1).stderr
    assert "--scale" in error and "--frames" in error
    assert output.read_text() == "old" and len(list(tmp_path.iterdir())) == 2
    smallest = int(re.search(r"smallest size reached is .*?(\d+) bytes", error)[1])
    animc(scene(RICH), *flags.split(), "--max-size", smallest)
    assert 0.7 * smallest <= output.stat().st_size <= smallest


def test_one_output_that_cannot_fit_stops_all(animc, scene, size_of, tmp_path):
    budget = size_of(scene(RICH))
    animc(scene(RICH), "-o", "a.gif", "-o", "a.ppm", "--max-size", budget, status=1)
    assert not (tmp_path / "a.gif").exists()


def test_trials_do_not_repeat_notes(animc, scene, size_of):
    size_of(scene((STARK % "black").replace("fps: 50", "fps: 100")), output="fast.apng")
    lines = animc("fast.apng", "-o", "a.gif", "--max-size", size_of("fast.apng") // 3).stderr.splitlines()
    assert len(lines) == 2 and "dropped" in lines[0] and "frame rate" in lines[1]
