"""The scenes and examples that the project publishes."""

import re
import subprocess
from pathlib import Path

import pytest
from pictures import assert_same_frames, gif_frames

ROOT = Path(__file__).parents[2]
SCENES = ROOT / "scenes"
EXPECTED = ROOT / "tests" / "expected"


def documented_scenes():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"^```anim\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(block[1], id=f"{page.name}:{line}")


@pytest.mark.parametrize("source", documented_scenes())
def test_documented_scene_compiles(animc, source):
    """Files that an example names are looked for in scenes/."""
    animc("check", "--strict", "-", stdin=source, cwd=SCENES)


@pytest.mark.parametrize("path", sorted(SCENES.glob("*.anim")), ids=lambda path: path.name)
def test_scene_runs_without_warnings(animc, path):
    assert animc("check", "--strict", path).stderr == ""


@pytest.mark.parametrize("name", ["dots", "route"])
def test_text_is_as_expected(animc, tmp_path, name):
    animc(SCENES / f"{name}.anim", "-o", "out.txt")
    assert (tmp_path / "out.txt").read_bytes() == (EXPECTED / f"{name}.txt").read_bytes()


def csv_cells(line):
    return [float(cell) if re.fullmatch(r"-?\d[\d.e+-]*", cell) else cell for cell in line.split(",")]


@pytest.mark.parametrize("name, expressions", [
    ("gravity", "ball.y"),
    ("flipbooks", "coin.index block.index"),
    ("hero", "hero.x hero.state hero.index hero.flip_x"),
    ("edges", "bouncer.position wrapper.x stopper.position leaver.x blinker.visible"),
])
def test_trace_is_as_expected(animc, name, expressions):
    actual = animc("trace", SCENES / f"{name}.anim", *expressions.split()).stdout.splitlines()
    expected = (EXPECTED / f"{name}.csv").read_text().splitlines()
    assert len(actual) == len(expected)
    for actual_row, expected_row in zip(actual, expected):
        assert csv_cells(actual_row) == pytest.approx(csv_cells(expected_row), abs=1e-6)


def test_readme_shows_hello_and_its_picture(animc, tmp_path):
    assert (SCENES / "hello.anim").read_text() in (ROOT / "README.md").read_text(encoding="utf-8")
    animc(SCENES / "hello.anim")
    # Glyph edges may differ between releases of FreeType, so only what is above the text is compared.
    fresh, shown = (gif_frames(folder / "hello.gif", 50) for folder in (tmp_path, ROOT / "docs" / "images"))
    assert len(fresh) == len(shown) == 100
    assert max(abs(a[:135].astype(int) - b[:135]).mean() for a, b in zip(fresh, shown)) < 0.1
    assert_same_frames([fresh[0][:135]], [fresh[-1][:135]])


def test_every_flag_is_documented(animc):
    page = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    flags = set(re.findall(r"--[a-z-]+", animc("--help").stdout))
    assert len(flags) > 10
    assert {flag for flag in flags if flag not in page} == set()


def test_header_compiles_as_cpp():
    subprocess.run(["c++", "-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-xc++",
                    ROOT / "include" / "anim" / "anim.h"], check=True)
