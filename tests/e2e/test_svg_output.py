"""`-o out.svg`: what the markup says, and what Chromium and rsvg-convert make of it."""

import os
import re
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor

from svg_measure import MOST_WRONG, by_rsvg, wrong_share
from svg_output_measure import gzipped_size, measure, moments_of, screenshot

ROOT = Path(__file__).parents[2]
INPUTS = ROOT / "tests/compat/inputs"
FEATURES = sorted((Path(__file__).parent / "svg_output").glob("*.anim"))
# `captioned.anim` plays a video.
GALLERY = [ROOT / "scenes" / name
           for name in re.findall(r"^\[`(\w+\.\w+)`\]", (ROOT / "docs/gallery.md").read_text(), re.MULTILINE)
           if name not in ("theme.anim", "captioned.anim")]
NOT_VECTOR = {"tour", "knight", "scroller", "coin", "terminal", "ascii_flipbook", "session"}
HREF = "{http://www.w3.org/1999/xlink}href"
HEAD = "scene { size: 200x100; fps: 25; duration: 2s }\n"
MOVING = HEAD + "circle { position: (20 + t * 70, 50 + 30 * sin(t * 300deg)); radius: 9; fill: red }"


@pytest.fixture
def svg(animc, scene, tmp_path):
    """Renders source, and returns the root, with tags that have no namespace."""

    def render(source, *flags, name="scene.anim"):
        animc(scene(source, name), *flags, "-o", "out.svg")
        root = ElementTree.parse(tmp_path / "out.svg").getroot()
        for element in root.iter():
            element.tag = element.tag.partition("}")[2]
        return root

    return render


def numbers(text):
    if text.startswith("#"):
        return np.array(ImageColor.getrgb(text), float)
    return np.array(text.split(), float)


def value_at(animation, time):
    """As SMIL defines it, for splines whose control points lie at the thirds."""
    values = [numbers(value) for value in animation.get("values").split(";")]
    is_discrete = animation.get("calcMode") == "discrete"
    even = np.arange(len(values)) / (len(values) - (not is_discrete))
    times = np.array(animation.get("keyTimes").split(";"), float) if animation.get("keyTimes") else even
    now = time / float(animation.get("dur")[:-1]) + 1e-9
    index = np.searchsorted(times, now, "right") - 1
    if is_discrete or index == len(values) - 1:
        return values[index]
    u = (now - times[index]) / (times[index + 1] - times[index])
    if animation.get("calcMode") == "spline":
        x1, y1, _, y2 = numbers(animation.get("keySplines").split(";")[index])
        u = 3 * u * (1 - u) * ((1 - u) * y1 + u * y2) + u**3 if x1 else u
    return values[index] + u * (values[index + 1] - values[index])


def place_at(element, time):
    moves = [value_at(move, time) for move in element.findall("animateTransform[@type='translate']")]
    return sum(np.append(move, 0)[:2] for move in moves)


def key_count(element):
    return sum(each.get("values").count(";") + 1 for each in element.iter() if each.get("values"))


# ---- Keys ----

@pytest.mark.parametrize(("motion", "most_keys"), [
    ("position: (t * 90, 50)", 2),
    ("position: (20, 20) + (150, 60) * ease_in_out(t / 2s)", 6),
    ("position: (10, 10); velocity: (80, 0); gravity: (0, 300); edges: bounce", 20),
    ("position: (100 + 80 * sin(t * 180deg), 50 + 40 * cos(t * 100deg))", 16),
])
def test_few_keys_stay_within_a_quarter_of_a_pixel(animc, svg, motion, most_keys):
    circle = svg(f"{HEAD}circle dot {{ {motion}; radius: 5 }}").find(".//circle")
    rows = [row.split(",") for row in animc("trace", "scene.anim", "dot.x", "dot.y").stdout.splitlines()[1:]]
    assert len(rows) == 50 and key_count(circle) <= most_keys
    for frame, row in enumerate(rows):
        assert np.hypot(*(place_at(circle, frame / 25) - np.array(row[-2:], float))) <= 0.25


def test_colours_stay_within_two_levels(animc, svg, tmp_path):
    root = svg(HEAD + "circle { radius: 50; fill: hsl(t * 100deg, 0.8, 0.3 + t * t / 10) }")
    animc("scene.anim", "-o", "frames/")
    animation = root.find(".//circle/animate")
    assert key_count(animation) < 20
    for frame, path in enumerate(sorted((tmp_path / "frames").iterdir())):
        color = Image.open(path).convert("RGB").getpixel((5, 5))
        assert abs(value_at(animation, frame / 25) - color).max() <= 2


def test_a_wrap_jumps_and_the_motion_around_it_slides(svg):
    circle = svg(HEAD + "circle { position: ((t * 250) % 200, 50); radius: 5 }").find(".//circle")
    for time in np.arange(0.01, 2, 0.02):
        assert place_at(circle, time)[0] == pytest.approx(time * 250 % 200, abs=0.25)


@pytest.mark.parametrize("source", [
    HEAD + "circle { x: floor(t * 4) * 20; radius: 5 }",
    "scene { size: 99x9; duration: 1s; snap: true }\ncircle { x: t * 90; radius: 5 }",
    HEAD + 'text { content: "{floor(t * 5)}" }',
])
def test_steps_never_slide(svg, source):
    assert {each.get("calcMode") for each in svg(source).iter() if each.get("values")} == {"discrete"}


def test_a_group_moves_as_one(svg):
    root = svg(HEAD + "group { x: t * 50; rotation: t * 9deg\n"
               "for i in range(20) { circle { x: i * 5; radius: 2 } } }")
    assert len(root.findall(".//circle")) == 20 and len(root.findall(".//animateTransform")) == 2


def test_each_copy_of_an_emitter_is_one_element(svg):
    root = svg(HEAD + "emitter { position: (9, 50); rate: 10; life: 0.5s\n"
               "circle { radius: 2; velocity: (200, 0) } }")
    assert len(root.findall(".//circle")) == 20 and key_count(root) <= 20 * 8


@pytest.mark.parametrize(("nodes", "count"), [
    ("for i in range(15) { circle { x: i * 13; radius: 3; z: sin(t * 700deg + i * 77deg) } }", 15),
    ("for i in range(2) { circle { radius: 9; z: (frame + i) % 2 } }", 3),
    ("for i in range(9) { circle { x: i * 22; radius: 3 } }\n"
     "circle { radius: 4; z: t < 1s ? 1 : -1 }", 11),
], ids=["apart", "swapping", "sinking"])
def test_only_nodes_that_overlap_need_further_elements(svg, nodes, count):
    assert len(svg(HEAD + nodes).findall(".//circle")) == count


def test_what_is_never_in_view_is_left_out(svg):
    root = svg(HEAD + 'circle { x: -50 - t; radius: 9 }\ntext { y: 300; content: "far" }\n'
               'circle { radius: 9 }')
    assert len(root.findall(".//circle")) == 1 and root.find(".//path") is None


@pytest.mark.parametrize(("flags", "timing"), [
    ([], ("2s", "indefinite", None)), (["--plays", 3], ("2s", "3", "freeze")),
    (["--hold", "1.5s"], ("3.5s", "indefinite", None)), (["--speed", 8], ("0.25s", "indefinite", None)),
    (["--bounce"], ("3.92s", "indefinite", None)),
])
def test_it_keeps_the_plays_and_the_time(svg, flags, timing):
    found = {(each.get("dur"), each.get("repeatCount"), each.get("fill"))
             for each in svg(MOVING, *flags).iter() if each.get("values")}
    assert found == {timing}


def test_a_long_scene_is_reversed(svg):
    """It has more frames than are held at once."""
    circle = svg("scene { size: 99x9; fps: 50; duration: 60s }\ncircle { velocity: (1, 0); radius: 3 }",
                 "--reverse").find(".//circle")
    assert key_count(circle) <= 3 and place_at(circle, 10)[0] == pytest.approx(50, abs=0.25)


# ---- Stills, text and pictures ----

def test_one_frame_is_a_plain_svg_that_reads_back(animc, svg, tmp_path):
    assert key_count(svg(MOVING, "--frames", 20)) == 0
    animc("out.svg", "-o", "back.png")
    animc("scene.anim", "--frames", 20, "-o", "own.png")
    own, back = (Image.open(tmp_path / name).convert("RGBA") for name in ("own.png", "back.png"))
    assert wrong_share(own, back) == 0


def test_the_still_is_the_moment_that_shows_most(svg):
    circle = svg(HEAD + "circle { x: t * 50; radius: 9; opacity: 1 - abs(t - 1.2s) }").find(".//circle")
    assert circle.attrib == {"transform": "translate(60)", "r": "9"}


@pytest.mark.parametrize(("name", "source"), [
    ("scene.anim", HEAD + 'text { content: "]]></svg><script>alert(1)</script>&x;"; font_size: 8 }'),
    ("reel.txt", "]]></svg><script>alert(1)</script>&x;\n"),
])
def test_text_is_only_outlines(svg, tmp_path, name, source):
    root = svg(source, name=name)
    assert {each.tag for each in root.iter()} == {"svg", "defs", "clipPath", "rect", "g", "path", "use"}
    assert all(use.get(HREF).startswith("#") for use in root.iter("use"))
    assert "alert" not in (tmp_path / "out.svg").read_text()


def test_glyphs_and_pictures_are_defined_once(svg):
    root = svg(HEAD + 'for i in range(5) { text { y: i * 9; content: "abab ba" }\n'
               'pixels { x: i * 9 + t; art: "#."; legend: { "#": red } } }')
    assert (len(root.findall(".//path")), len(root.findall(".//image"))) == (2, 1)


def test_many_copies_of_a_large_sprite_take_the_room_of_one(svg, tmp_path):
    """Their pixels add up to more than the limit on memory."""
    Image.new("RGB", (512, 512), "red").save(tmp_path / "red.png")
    root = svg('scene { size: 99x99; duration: 1f }\n'
               'for i in range(1100) { sprite { image: "red.png"; x: i % 90 } }')
    assert (len(root.findall(".//image")), len(root.findall(".//use"))) == (1, 1100)


def test_a_scrolling_cast_defines_each_line_once(svg):
    events = "".join(f'[{i / 10}, "o", "line {i % 7}\\r\\n"]\n' for i in range(200))
    root = svg('{"version": 2, "width": 20, "height": 5}\n' + events, name="log.cast")
    rows = root.findall("g//use")
    lines = {name for row in rows for each in row for name in each.get("values").split(";")}
    assert len(rows) == 5 and len(lines) <= 7 + 2  # with a blank one, and the cursor's


def test_a_large_image_is_embedded_at_the_size_that_shows(svg, tmp_path):
    noise = np.random.default_rng(1).integers(0, 256, (600, 800, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    source = HEAD + 'image { file: "noise.png"; width: 100 }'
    lossless, lossy = (svg(source, *flags).find(".//image").get(HREF) for flags in ([], ["--quality", 60]))
    assert lossless.startswith("data:image/png") and len(lossless) < 200 * 150 * 3 * 1.4
    assert lossy.startswith("data:image/jpeg") and len(lossy) < len(lossless) / 3


# ---- The command ----

@pytest.mark.parametrize(("arguments", "status", "message"), [
    ("scenes/trails.anim", 1, "is a scene with `clear: false`, which has no vector form"),
    ("scenes/pictures.anim", 1, "a `video` has no vector form"),
    ("reels/delays.gif", 1, "is a reel of images, which has no vector form"),
    ("reels/tall.y4m", 1, "is a film, which has no vector form"),
    ("scenes/small.anim --strip", 2, "`--strip` makes one picture of pixels"),
])
def test_what_has_no_form_is_an_error(animc, tmp_path, arguments, status, message):
    result = animc(*arguments.split(), "-o", tmp_path / "out.svg", cwd=INPUTS, status=status)
    assert message in result.stderr and re.search(r"\.webp|\.png", result.stderr)
    assert not list(tmp_path.iterdir())


def test_verify_and_depfile(animc, scene, tmp_path):
    out = tmp_path / "out.svg"
    animc(scene(MOVING), "-o", out, "-o", "out.gif", "--depfile", "out.d", "-j", 4)
    assert "scene.anim" in (tmp_path / "out.d").read_text()
    out.write_bytes(out.read_bytes().replace(b"\n", b"\r\n"))
    animc("scene.anim", "-o", out, "--verify", "-j", 1)
    stale = animc(scene(MOVING.replace("t * 70", "t * 71")), "-o", out, "--verify", status=1)
    assert re.search(r"it differs in its line \d", stale.stderr)


def test_max_size_gives_up_exactness(animc, scene, tmp_path):
    name = scene(HEAD + "for i in range(9) { circle { "
                 "position: (90 + 70 * sin(t * (400deg + i * 50deg)), i * 9); radius: 4 } }")
    animc(name, "-o", "whole.svg")
    budget = (tmp_path / "whole.svg").stat().st_size * 4 // 5
    assert "gave up" in animc(name, "-o", "out.svg", "--max-size", budget).stderr
    assert (tmp_path / "out.svg").stat().st_size <= budget
    assert "cannot fit" in animc(name, "-o", "out.svg", "--max-size", 300, status=1).stderr


@pytest.mark.slow
def test_memory_follows_the_keys_and_not_the_frames(start, scene):
    def peak(seconds):
        name = scene(f"scene {{ size: 99x99; fps: 50; duration: {seconds}s }}\n"
                     "for i in range(300) { circle { position: (i / 4 + t / 2, t); radius: 2 } }")
        _, status, usage = os.wait4(start(name, "-o", "out.svg").pid, 0)
        assert status == 0
        return usage.ru_maxrss

    assert peak(60) < 1.2 * peak(4)


@pytest.mark.slow
def test_values_that_wait_to_be_fitted_count_towards_the_limit(animc, scene, tmp_path):
    name = scene("scene { size: 99x99; fps: 50; duration: 2s }\n"
                 "let shape = [(i / 20 + t, i % 7 + t * i / 1000) for i in range(5000)]\n"
                 "for i in range(200) { polygon { points: shape; y: i } }")
    assert "past the limit of 1024 MiB" in animc(name, "-o", "out.svg", status=1).stderr
    assert not (tmp_path / "out.svg").exists()


@pytest.mark.slow
def test_vector_pieces_are_a_tenth_of_their_gifs(animc, tmp_path):
    shares = []
    for path in GALLERY:
        if path.stem not in NOT_VECTOR:
            animc(path, "-o", "out.svg", "-o", "out.gif")
            shares.append(gzipped_size(tmp_path / "out.svg") / (tmp_path / "out.gif").stat().st_size)
    assert len(shares) > 10 and statistics.median(shares) <= 0.1 and max(shares) <= 1


# ---- Other programs ----

def wrong_moments(animc_path, cases, scratch):
    with ThreadPoolExecutor(2) as pool:
        lists = pool.map(lambda case: moments_of(animc_path, " ".join(map(str, case)), case, scratch), cases)
    shares = measure([moment for moments in lists for moment in moments], scratch)
    return {name: f"{share:.1%}" for name, share in shares.items()
            if share > MOST_WRONG * (2 if ".cast" in name else 1)}


@pytest.mark.tools
def test_chromium_shows_the_gallery_as_we_do(animc_path, tmp_path):
    assert len(GALLERY) >= 20
    assert not wrong_moments(animc_path, [[path] for path in GALLERY], tmp_path)


@pytest.mark.tools
def test_chromium_shows_every_feature_and_edit_as_we_do(animc_path, scene, tmp_path):
    over = tmp_path / scene("circle { position: (t * 60, 20); radius: 14; fill: gold }", "over.anim")
    pinned = [INPUTS / f"scenes/{name}.anim" for name in
              "code drawings effects emitters markers pieces pixelate sprites tiled type grid blocks".split()]
    edits = ["--crop 200x120+60+50 --width 300", "--reverse --speed 2", "--bounce --fps 7",
             f"--overlay {over}", "--frames 5:12 --scale 0.5"]
    text_edits = ["--crop 40x8+1+0 --reverse --fps 2", f"--frames 0s:2s --max-idle 0.2s --overlay {over}",
                  "--width 333 --fps 1", "--width 900 --fps 1", "--width 5 --fps 1"]
    styled = tmp_path / scene("╭─╮╱╲╳ ╔═╗ ▀▄░▒▓ ⣿⠓\n╰─╯ \x1b[1mbold\x1b[0;3m slant\x1b[0;2m dim"
                              "\x1b[0;4m under\n"
                              "\x1b[0;9mstrike\x1b[0;7m inverse\x1b[0;31;44m colours\n", "styled.ans")
    cases = [[styled, "--scale", 3], *([path] for path in FEATURES + pinned),
             *([FEATURES[1], *edit.split()] for edit in edits),
             *([ROOT / "scenes/session.cast", *edit.split()] for edit in text_edits)]
    assert not wrong_moments(animc_path, cases, tmp_path)


@pytest.mark.tools
def test_tiles_meet_at_any_size(animc, scene, tmp_path):
    Image.new("RGB", (8, 8), "navy").save(tmp_path / "tile.png")
    animc(scene('scene { size: 32x16 }\ntilemap { image: "tile.png"; cell: 8x8; map: "####\\n####"; '
                'legend: { "#": 0 } }'), "-o", "out.svg")
    shot = screenshot('<img src="out.svg" width=74 style="display: block">', (74, 37), tmp_path)
    assert shot.crop((0, 0, 74, 37)).getcolors() == [(74 * 37, (0, 0, 128, 255))]


@pytest.mark.tools
def test_the_gallery_moves_inside_img(animc, tmp_path):
    """A canvas copies each picture as time passes. A square turns green once its picture has changed."""
    for path in GALLERY:
        animc(path, "--speed", 4, "-o", f"{path.stem}.svg")
    pictures = "".join(f'<img src="{path.stem}.svg" width=96 height=64>' for path in GALLERY)
    script = """
      const marks = document.querySelector("canvas").getContext("2d"), first = [];
      setInterval(() => [...document.images].forEach((image, i) => {
        const copy = new OffscreenCanvas(96, 64).getContext("2d");
        copy.drawImage(image, 0, 0, 96, 64);
        const pixels = copy.getImageData(0, 0, 96, 64).data.join();
        if (image.complete && (first[i] ??= pixels) != pixels) {
          marks.fillStyle = "lime";
          marks.fillRect(i * 4, 0, 4, 4);
        }
      }), 290);"""
    shot = screenshot(f"<canvas height=4 style='display: block'></canvas>{pictures}<script>{script}</script>",
                      (500, 400), tmp_path, "--allow-file-access-from-files", "--virtual-time-budget=1600")
    moved = [path for i, path in enumerate(GALLERY) if shot.getpixel((i * 4 + 2, 2)) == (0, 255, 0, 255)]
    assert moved == GALLERY


@pytest.mark.tools
@pytest.mark.parametrize("path", [*FEATURES, ROOT / "scenes/product.anim", ROOT / "scenes/session.cast"],
                         ids=lambda path: path.stem)
def test_rsvg_shows_one_frame_as_we_do(animc, tmp_path, path):
    animc(path, "--root", ROOT, "--frames", 15, "-o", "out.svg", "-o", "out.png")
    ours = Image.open(tmp_path / "out.png").convert("RGBA")
    assert wrong_share(ours, by_rsvg([tmp_path / "out.svg"], [ours.size], tmp_path)[0]) <= 2 * MOST_WRONG
