"""Checkpoints, rosters and kept results only save work, so every way to a frame gives the same pixels."""

import numpy as np
import pytest
from PIL import Image

from random_scenes import FRAMES, write_random_scene
from test_properties import SEEDS


def frame_files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("seed", [pytest.param(n, marks=[pytest.mark.slow] * (n > 1)) for n in SEEDS])
def test_a_range_resumes_from_its_checkpoint(animc, tmp_path, seed):
    """A GIF's palette takes a first pass, so the frames that are written come from a restored engine."""
    fps = write_random_scene(seed, tmp_path)
    for name, rate in ("on", fps), ("between", fps * 1.3):
        animc("scene.anim", "--fps", rate, "-o", f"{name}/%03d.png", cwd=tmp_path)
        whole = frame_files(tmp_path / name)
        for first in range(1 + seed % 3, FRAMES - 1, 3):
            part = tmp_path / f"{name}{first}"
            animc("scene.anim", "--fps", rate, "--frames", f"{first}:last", "-o", "part.gif",
                  "-o", part / "%03d.png", cwd=tmp_path)
            assert frame_files(part) == {file: whole[file] for file in sorted(whole)[first:]}


COSTLY = """scene { size: 64x32; fps: 20; duration: 3s; background: black }
rect { size: 9x9; velocity: (17, 5); fill: hsl(frame * 9deg, 1, 0.5) }
text { content: once("a{frame}"); font_size: 9; fill: white; start: 0.4s }
polygon { points: [(i / 9, t + 20) for i in range(COUNT)]; stroke: red; y: 900 * t }
assert t < 0.5s or sum([sin(i * t) for i in range(2000)]) < 9999
"""


@pytest.mark.parametrize("count", [9, pytest.param(40_000, marks=pytest.mark.slow)])
def test_frames_kept_from_sampling_are_the_same(animc, tmp_path, count):
    """The first frames are too cheap to keep, and with the long outline the last ones don't fit."""
    (tmp_path / "scene.anim").write_text(COSTLY.replace("COUNT", str(count)))
    for name, flags in ("all", []), ("part", ["--frames", "15:last"]):
        animc("scene.anim", *flags, "-o", f"{name}/%03d.png", cwd=tmp_path)
        animc("scene.anim", *flags, "-o", "out.gif", "-o", f"{name}_kept/%03d.png", cwd=tmp_path)
        assert frame_files(tmp_path / f"{name}_kept") == frame_files(tmp_path / name)


TRANSIENT = """rect {{ size: 9x9; fill: hsl({i} * 37deg, 1, 0.5); position: ({i} * 2, 9)
    start: ({i} * 7 % 20) * 1.3f; end: ({i} * 7 % 20) * 1.3f + 2f + ({i} % 5) * 1f; {motion} }}"""


@pytest.mark.parametrize("motion", ["", "velocity: (0, 90 * ({i} % 4)); edges: destroy"])
@pytest.mark.parametrize("flags", [(), ("--fps", 33), ("--reverse",)])
def test_many_siblings_come_and_go_as_few_do(animc, tmp_path, motion, flags):
    """Siblings get a roster only if there are many. Groups of ten have none."""
    def render(name, groups):
        nodes = ["\n".join(TRANSIENT.format(i=i, motion=motion.format(i=i)) for i in group)
                 for group in groups]
        source = "scene { size: 90x30; duration: 36f }\n" + "".join(f"group {{ {n} }}\n" for n in nodes)
        (tmp_path / "scene.anim").write_text(source)
        animc("scene.anim", *flags, "-o", f"{name}/%03d.png", cwd=tmp_path)
        return frame_files(tmp_path / name)

    few = render("few", [range(first, first + 10) for first in range(0, 40, 10)])
    assert len(set(few.values())) > 20
    assert render("many", [range(40)]) == few


@pytest.mark.parametrize("looks", ["scale: 0.3", "scale: 0.4; rotation: 20deg", "scale: 1.7; opacity: 1 - t"])
def test_a_smooth_sprite_that_is_kept_equals_one_drawn_afresh(animc, scene, tmp_path, looks):
    noise = np.random.default_rng(1).integers(0, 256, (90, 240, 4), np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    name = scene(f"""scene {{ size: 60x40; duration: 12f; background: transparent }}
        sprite {{ image: "noise.png"; cell: 120x90; frame_time: 4f; smooth: true; x: 3.3; {looks} }}
        rect {{ size: 2x40; x: 3 * frame }}""")
    animc(name, "-j1", "-o", "all/%02d.png")
    for frame in (3, 7, 11):
        animc(name, "--frames", frame, "-o", "one.png")
        assert np.array_equal(*(np.array(Image.open(tmp_path / file).convert("RGBA"))
                                for file in ("one.png", f"all/{frame:02}.png")))


@pytest.mark.parametrize("size, lines", [
    ("size: 90x40", 'text {{ content: "ab{{{0}}}" }}'),
    ("grid: 12x3", 'text {{ content: ["ab", {{ text: "c", bold: {0} == 1 }}] }}'),
    ("size: 90x40", 'text {{ content: ["ab", {{ text: "c", fill: {0} == 1 ? red : blue }}] }}'),
    ("size: 90x40", 'text {{ content: [{{ text: "c", underline: {0} == 1, italic: {0} == 2 }}] }}'),
    ("size: 90x40", 'text {{ content: "ab cd ef"; wrap: 25 + {0} * 30 }}'),
    ("size: 90x40", 'text {{ content: "ab"; font: "inter"; font_weight: 300 + {0} * 200 }}'),
    ("size: 90x40", 'text {{ content: "ab"; letter_spacing: {0} }}'),
    ("size: 90x40", 'code {{ content: "f(x)"; language: "c"; font_size: 12 + {0} }}'),
])
def test_text_that_is_kept_equals_text_shaped_afresh(animc, scene, tmp_path, size, lines):
    name = scene(f"scene {{ {size}; duration: 12f }}\n" + lines.format("floor(frame / 4)"))
    animc(name, "-j1", "-o", "all/%02d.png")
    files = frame_files(tmp_path / "all")
    assert files["03.png"] != files["07.png"]
    for frame in (7, 11):
        animc(name, "--frames", frame, "-o", "one/%02d.png")
    assert frame_files(tmp_path / "one").items() <= files.items()


@pytest.mark.parametrize("shape", [
    "rect {{ size: (9.3, {0}); corner_radius: 2.5 }}",
    "rect {{ size: (0.4, {0}); corner_radius: [0.1, 0, 0, 0.1] }}",
    "rect {{ size: (700.5, {0}); corner_radius: 3; stroke: red; stroke_width: 1.3 }}",
    'path {{ d: "M0 0 H9 V{{{0}}} H0 Z M3.3 1 V{{{0} - 2}} H14.6 V1 Z"; fill_rule: evenodd }}',
])
def test_a_tall_shape_is_a_short_one_with_a_row_repeated(animc, scene, tmp_path, shape):
    """Only the tall one has enough alike rows for them to be scanned once."""
    def draw(extra):
        body = f"group {{ position: (2.25, 1.75); {shape.format(12.5 + extra)} }}"
        animc(scene(f"scene {{ size: (710, {18 + extra}); background: navy }}\n{body}"), "-o", "out.png")
        return np.array(Image.open(tmp_path / "out.png").convert("RGBA"))

    short = draw(0)
    assert np.array_equal(draw(50), short[[*range(8), *[8] * 50, *range(8, 18)]])
