"""Blurs and shadows against a Gaussian from numpy, and blend modes against their formulas and Chromium."""

import math

import numpy as np
import pytest
from PIL import Image

from chromium import screenshot
from pictures import assert_same_frames, read_folder, read_image

WIDTH, HEIGHT = 90, 64
MODES = ("normal", "multiply", "screen", "overlay", "darken", "lighten", "difference", "add")
# Thin lines, stripes, see-through paint, and shapes that lie partly or wholly off the canvas.
MIXED = """rect { position: (-30, 9); size: 27x30; fill: red }
    circle { position: (-6, -9); radius: 37; fill: #08f9 }
    text { position: (20, 30); content: "Blur"; font_size: 22; fill: white }
    line { from: (95, -9); to: (60, 70); stroke: lime }
    for i in range(9) { rect { position: (40 + i * 5, 2); size: (2, 24); fill: i % 2 == 0 ? black : gold } }
"""
CARD = "position: (20.3, 14.6); size: 48x33; corner_radius: 11"


@pytest.fixture
def draw(animc, scene, tmp_path):
    """Gives premultiplied floats, with `margin` more pixels on each side."""
    def run(body, margin=0, background="transparent"):
        size = f"{WIDTH + 2 * margin}x{HEIGHT + 2 * margin}"
        animc(scene(f"scene {{ size: {size}; background: {background} }}\n"
                    f"group {{ position: ({margin}, {margin})\n{body} }}"), "-o", "out.png")
        return premultiplied(read_image(tmp_path / "out.png"))

    noise = np.random.default_rng(1).integers(0, 256, (20, 30, 4), dtype=np.uint8)
    Image.fromarray(noise[..., :3]).save(tmp_path / "solid.png")
    noise[5:15, 5:25, 3] = 0
    Image.fromarray(noise).save(tmp_path / "holed.png")
    return run


def premultiplied(pixels):
    return np.dstack([pixels[..., :3] * (pixels[..., 3:] / 255), pixels[..., 3]])


def over(top, bottom):
    return top + bottom * (1 - top[..., 3:] / 255)


def gaussian(pixels, sigma, matrix=((1, 0), (0, 1)), offset=(0, 0)):
    """Blurs by a Gaussian whose sigma and offset go through `matrix`. It wraps around."""
    matrix = np.array(matrix)
    height, width = pixels.shape[:2]
    places = np.stack(np.meshgrid(np.fft.fftfreq(width, 1 / width), np.fft.fftfreq(height, 1 / height)), -1)
    own = places @ np.linalg.inv(matrix).T - offset
    kernel = np.exp(-(own ** 2).sum(-1) / (2 * max(sigma, 0.01) ** 2))
    spectrum = np.fft.rfft2(pixels, axes=(0, 1)) * np.fft.rfft2(kernel / kernel.sum())[..., None]
    return np.fft.irfft2(spectrum, (height, width), axes=(0, 1))


def shadow_of(pixels, colour, *blur, **options):
    return gaussian(pixels[..., 3:], *blur, **options) / 255 * premultiplied(np.array([[colour]]))


def assert_within(actual, expected, levels):
    margin = (expected.shape[0] - HEIGHT) // 2
    expected = expected[margin:margin + HEIGHT, margin:margin + WIDTH]
    assert expected.max() > 2 * levels, "the picture is too faint to tell"
    assert np.abs(actual - expected).max() <= levels


@pytest.mark.parametrize("sigma", [0.2, 0.4, 0.7, 1, 2.5, 3.99, 4, 6.1, 11, 30])
def test_a_blur_is_a_gaussian(draw, sigma):
    plain = draw(MIXED, math.ceil(4 * sigma))
    assert_within(draw(f"group {{ blur: {sigma}\n{MIXED} }}"), gaussian(plain, sigma), 3)


@pytest.mark.parametrize("sigma, scale, degrees", [
    (2, (2, 2), 30), (3, (2, 0.5), 0), (0.6, (2, 1), 25), (1.2, (3, 1), 45), (5, (3, 0.4), 70),
    (9, (-1, 2), 160)])
def test_lengths_turn_and_scale_with_the_node(draw, sigma, scale, degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = np.array([[cos, -sin], [sin, cos]]) @ np.diag(scale)
    node = f"group {{ position: (45, 32); scale: {scale}; rotation: {degrees}deg; EFFECT\n" \
           f"group {{ position: (-45, -32)\n{MIXED} }} }}"
    plain = draw(node.replace("EFFECT", ""), 90)
    assert_within(draw(node.replace("EFFECT", f"blur: {sigma}")), gaussian(plain, sigma, matrix), 5)
    shadow = shadow_of(plain, (0, 0, 255, 255), 2 * sigma, matrix, offset=(3, -2))
    effect = f"shadow: blue; shadow_blur: {4 * sigma}; shadow_offset: (3, -2)"
    assert_within(draw(node.replace("EFFECT", effect)), over(plain, shadow), 5)


@pytest.mark.parametrize("radius", [0, 3, 17])
@pytest.mark.parametrize("node", [
    f"rect {{ {CARD}; fill: white; %s }}",
    f"rect {{ {CARD}; fill: #f008; %s }}",
    f"rect {{ {CARD}; fill: white; stroke: #0005; stroke_width: 7; %s }}",
    f"rect {{ {CARD}; fill: white; stroke: red; stroke_width: 5; dash: [9, 9]; %s }}",
    f"rect {{ {CARD}; fill: white; %s; circle {{ position: (20, 15); radius: 9; fill: #08f8 }} }}",
    f"rect {{ {CARD}; fill: white; %s; rect {{ size: 9x9 }} }}",
    "rect { position: (20, 20); size: (40, 0.6); fill: red; stroke: navy; stroke_width: 9; %s }",
    "ellipse { position: (10, 30); size: 70x31; fill: gold; %s }",
    "rect { position: (20.3, 14.6); size: 48x33; corner_radius: [0, 25, 4, 12]; %s }",
    "rect { position: (20, 9); size: 40x40; corner_radius: [90, 0, 9, 0]; fill: red; stroke: blue; %s }",
    'image { position: (20, 9); file: "solid.png"; width: 60; corner_radius: 12; %s }',
    'image { position: (20, 9); file: "holed.png"; width: 60; corner_radius: 12; %s }',
])
def test_a_shadow_has_the_shape_of_what_is_drawn(draw, node, radius):
    plain = draw(node % "", 40)
    expected = over(plain, shadow_of(plain, (0, 51, 0, 255), radius / 2, offset=(7, 11)))
    drawn = draw(node % f"shadow: #030; shadow_blur: {radius}; shadow_offset: (7, 11)")
    assert_within(drawn, expected, 5 if radius else 20)  # a hard edge is only antialiased another way


@pytest.mark.parametrize("body", [MIXED, f"rect {{ {CARD}; fill: #f80c }}"])
def test_the_order_is_mask_blur_shadow_opacity(draw, body):
    masked = body + ("\nmask { circle { position: (40, 30); radius: 28 } }" if body == MIXED else "")
    blurred = gaussian(draw(f"group {{ {masked} }}", 30), 2)
    expected = over(blurred, shadow_of(blurred, (0, 0, 255, 204), 3, offset=(4.5, 6.25))) * 0.6
    effects = "blur: 2; shadow: #00fc; shadow_blur: 6; shadow_offset: (4.5, 6.25); opacity: 0.6"
    assert_within(draw(f"group {{ {effects}\n{masked} }}"), expected, 3)


@pytest.mark.parametrize("distance", [100, 5000])
def test_what_lies_off_the_canvas_casts_a_shadow_on_it(draw, distance):
    body = MIXED + """
        circle { position: (70, 50); radius: 7.3 }
        image { position: (9, 44); file: "holed.png" }
        tilemap { position: (60, 50); image: "solid.png"; cell: 5x5; map: "a.a.a"; legend: { "a": 1 } }"""
    drawn = draw(f"group {{ position: (-{distance}, -{distance}); shadow: black\n"
                 f"shadow_offset: ({distance}, {distance})\n{body} }}")
    assert_within(drawn[..., 3], draw(body)[..., 3], 2)


@pytest.mark.parametrize("sigma", [200, 300, 1e5])
def test_a_vast_blur_is_still_a_gaussian(draw, sigma):
    drawn = draw(f"group {{ blur: {sigma:f}; rect {{ position: ({sigma / 2}, {-sigma}); size: (1e9, 1e9) }}\n"
                 "rect { size: 1x1 } }")
    share = np.vectorize(lambda depth: (1 + math.erf(depth / sigma / math.sqrt(2))) / 2)
    expected = np.outer(share(np.arange(HEIGHT) + 0.5 + sigma), share(np.arange(WIDTH) + 0.5 - sigma / 2))
    assert_within(drawn[..., 3], 255 * expected, 3)


def test_absurd_lengths_draw_nothing_or_are_refused(draw, animc, scene):
    assert not draw("text { content: \"a\"; blur: 1e300; scale: (1e9, 1); rotation: 9deg }").any()
    assert_within(draw(f"rect {{ {CARD}; shadow: red; shadow_offset: (1e300, 0) }}"),
                  draw(f"rect {{ {CARD} }}"), 0)
    nested = "rect { size: 9x9; blur: 1e30; shadow: red\n" * 40 + "}" * 40
    source = scene(f"scene {{ size: 9x9 }}\n{nested}")
    assert "smaller shapes, blurs and shadows" in animc(source, "-o", "a.png", status=1).stderr
    nested = "rect { size: 9x9; shadow: red; shadow_offset: (2000, 0)\n" * 5 + "}" * 5
    source = scene(f"scene {{ size: 9x9 }}\n{nested}")
    assert "of layers at once" in animc(source, "-o", "a.png", status=1).stderr
    assert "of layers at once" in animc("check", source, status=1).stderr


@pytest.mark.parametrize("scale, degrees", [((-1, 1), 0), ((1, 1), 90), ((1, -0.7), 270)])
def test_unequal_corners_turn_with_their_card(draw, scale, degrees):
    card = (f"rect {{ position: (45, 32); anchor: center; size: 40x30; corner_radius: [0, 22, 3, 10]\n"
            f"scale: {scale}; rotation: {degrees}deg; %s }}")
    plain = draw(card % "", 20)
    shadow = shadow_of(plain, (255, 0, 0, 255), 3)
    assert_within(draw("group { shadow: red; shadow_blur: 6; shadow_offset: (0, 0)\n%s }" % (card % "")),
                  over(plain, shadow), 4)


def swatches(mode):
    """Columns of colours, crossed by rows that blend with them."""
    colours = ("#000", "#fff", "#c83", "#28e", "#7f7f80", "#e3a9", "#1f43", "#0000")
    columns = [(f"({8 * i}, 0)", "8x64", colour, "normal") for i, colour in enumerate(colours)]
    return columns + [(f"(0, {8 * i})", "90x8", colour, mode) for i, colour in enumerate(colours)]


def draw_swatches(draw, mode, opacity=1):
    return draw("\n".join(f"rect {{ position: {place}; size: {size}; fill: {colour}; blend: {blend}; "
                          f"opacity: {1 if size == '8x64' else opacity} }}"
                          for place, size, colour, blend in swatches(mode)))


def blended(top, bottom, mode):
    if mode == "add":
        return np.minimum(top + bottom, 255)
    above, below = top[..., 3:] / 255, bottom[..., 3:] / 255
    s, b = (pixels / np.maximum(pixels[..., 3:], 1e-9) for pixels in (top, bottom))
    mixed = {"normal": s, "multiply": s * b, "screen": s + b - s * b, "darken": np.minimum(s, b),
             "lighten": np.maximum(s, b), "difference": abs(s - b),
             "overlay": np.where(b <= 0.5, 2 * s * b, 1 - 2 * (1 - s) * (1 - b))}[mode]
    mixed[..., 3] = 1
    return top * (1 - below) + bottom * (1 - above) + 255 * above * below * mixed


@pytest.mark.parametrize("mode", MODES)
def test_blend_modes_follow_their_formulas(draw, mode):
    parts = [f"rect {{ position: {place}; size: {size}; fill: {colour} }}"
             for place, size, colour, _ in swatches(mode)]
    bottom, top = draw("\n".join(parts[:8])), draw("\n".join(parts[8:]))
    assert_within(draw_swatches(draw, mode, 0.8), blended(top * 0.8, bottom, mode), 2)


@pytest.mark.tools
def test_blend_modes_are_those_of_chromium(draw, tmp_path):
    boxes = ""
    for row, mode in enumerate(MODES):
        for place, size, colour, blend in swatches(mode):
            (x, y), (width, height) = place.strip("()").split(", "), size.split("x")
            boxes += (f'<div style="position: absolute; left: {x}px; top: {int(y) + row * HEIGHT}px; '
                      f"width: {width}px; height: {height}px; background: {colour}; "
                      f'mix-blend-mode: {blend.replace("add", "plus-lighter")}"></div>')
    (tmp_path / "page.html").write_text(f'<!doctype html><div style="isolation: isolate">{boxes}</div>')
    page = premultiplied(screenshot(tmp_path / "page.html"))
    for row, mode in enumerate(MODES):
        assert_within(draw_swatches(draw, mode), page[row * HEIGHT:(row + 1) * HEIGHT, :WIDTH], 3)


@pytest.mark.parametrize("group, isolates", [
    ("", False), ("opacity: 0.5", True), ("mask { rect { size: 50x50 } }", True), ("shadow: red", True)])
def test_a_group_that_is_one_picture_keeps_blending_inside(draw, group, isolates):
    pictures = [draw(f"group {{ {group}\nrect {{ {CARD}; fill: #48c; blend: {mode} }} }}", background="gold")
                for mode in ("normal", "difference")]
    assert (np.abs(pictures[0] - pictures[1]).max() < 20) == isolates


@pytest.mark.parametrize("body", [
    # Something moves over it, under it and within it, and it fades.
    f"circle {{ x: 9 * frame; y: 20; radius: 5 }}\ngroup {{ blur: 3; opacity: 1 - frame / 9\n{MIXED} }}\n"
    "rect { position: (70, 8 * frame); size: 4x4 }",
    "group { blur: 5; shadow: red; shadow_offset: (9, -4); rect { size: 9x9 }\n"
    "group { shadow: blue; shadow_blur: 4; circle { position: (19 * frame - 30, 40); radius: 4 } } }",
    # A child leaves its card, and the card grows.
    f"rect {{ {CARD}; fill: white; shadow: black; shadow_blur: 9\n"
    "rect { position: (20 + 8 * min(frame, 4), 9); size: 6x6; visible: frame < 6 } }",
    "rect { position: (9, 9); size: (30 + frame, 20); shadow: black; shadow_blur: 9 }",
    # Only what is far off the canvas changes.
    "group { shadow: black; shadow_offset: (3000, 0)\n"
    "circle { position: (9 * frame - 3000, 30); radius: 9 } }",
    "group { blur: 2; for i in range(150) { circle { position: (i - 30 + frame, i % 70); radius: 1 } } }",
])
def test_a_repaint_equals_a_full_redraw(animc, scene, tmp_path, body):
    source = scene(f"scene {{ size: {WIDTH}x{HEIGHT}; duration: 8f; background: #eef }}\n{body}")
    animc(source, "-j", 1, "-o", "all/%d.png")
    for number in range(8):
        animc(source, "--frames", number, "-o", "each/%d.png", env={"ANIM_NO_SIMD": "1"})
    assert_same_frames(read_folder(tmp_path / "all"), read_folder(tmp_path / "each"))
