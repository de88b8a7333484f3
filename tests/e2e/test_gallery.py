"""The gallery: every scene renders, and the ones that take input follow it."""

import json
from pathlib import Path

import pytest
from PIL import Image

SCENES = Path(__file__).parents[2] / "scenes"


@pytest.mark.parametrize("path", sorted(SCENES.glob("*.anim")), ids=lambda path: path.name)
def test_scene_renders_to_a_gif(animc, tmp_path, path):
    animc(path, "--strict", "-o", "out.gif")
    with Image.open(tmp_path / "out.gif") as gif:
        for index in range(gif.n_frames):
            gif.seek(index)
            gif.load()
        assert gif.n_frames > 1 or path.name == "theme.anim"


def test_badge_follows_its_status(animc, tmp_path):
    trace = animc("trace", SCENES / "badge.anim", "round(point(dot, center).x)", "--frames", "0")
    dot_x = int(trace.stdout.split(",")[-1])

    def badge(status):
        animc(SCENES / "badge.anim", "-D", f"status={status}", "--frames", "0", "-o", "out.png")
        with Image.open(tmp_path / "out.png") as image:
            return image.width, image.convert("RGB").getpixel((dot_x, image.height // 2))

    widths, colours = zip(*map(badge, ["failing", "passing", "waiting for a runner"]))
    assert widths[0] < widths[1] < widths[2]
    assert colours == ((251, 113, 133), (61, 219, 176), (251, 197, 90))


@pytest.mark.parametrize("rows, steps", [(1, 1), (2, 9), (12, 2)])
def test_bar_race_takes_any_table(animc, tmp_path, rows, steps):
    values = [[(row + 1) * (step + 1) * 7 % 31 for step in range(steps)] for row in range(rows)]
    table = {"title": "T", "unit": "u", "steps": list(range(steps)),
             "rows": [{"name": f"row {row}", "values": values[row]} for row in range(rows)]}
    (tmp_path / "table.json").write_text(json.dumps(table))
    expressions = [f"lane[{row}].y" for row in range(rows)]
    options = ["-D", "file=table.json", "--frames", "last"]
    trace = animc("trace", SCENES / "bar_race.anim", *options, *expressions)
    heights = [float(cell) for cell in trace.stdout.splitlines()[-1].split(",")[2:]]
    ranking = sorted(range(rows), key=lambda row: -values[row][-1])
    assert [heights[row] for row in ranking] == [120 + 40 * place for place in range(rows)]


def test_bar_race_never_shows_two_names_on_top_of_each_other(animc):
    probes = [probe for row in range(5) for probe in (f"lane[{row}].y", f"name[{row}].opacity")]
    swapping = 0
    for line in animc("trace", SCENES / "bar_race.anim", *probes).stdout.splitlines()[1:]:
        cells = [float(cell) for cell in line.split(",")[2:]]
        shown = sorted(y for y, opacity in zip(cells[::2], cells[1::2]) if opacity > 0)
        assert all(below - above >= 14 for above, below in zip(shown, shown[1:])), line
        swapping += len(shown) < 5
    assert swapping > 0
