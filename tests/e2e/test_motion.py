"""`glide`, `ago` and `morph` as pictures, the notes on unmeant scenes, and Aseprite's inner padding."""

import json

import pytest
from PIL import Image
from test_language import ROOT, differences, expected_diagnostics, reported_diagnostics

FOLLOWERS = """
scene { size: 40x20; fps: 10; duration: 2s; background: white }
circle ball { radius: 3; position: (5, 5); velocity: (30, 17); edges: bounce }
polygon wheel { points: [polar(8, t * 200deg + i * 120deg) for i in range(3)]; visible: false }
rect box { size: 12x12; anchor: center; visible: false }
circle { radius: 2; position: glide(ago(ball.position, 0.25s), 0.35s, ease_out_back)
         fill: glide(t < 1s ? red : blue, 1s) }
path { d: morph(wheel, box, 0.5); position: (30, 10) }
"""


def pictures(folder):
    return [Image.open(path).convert("RGBA").tobytes() for path in sorted(folder.iterdir())]


def traced(animc, name, *args):
    rows = animc("trace", name, *args).stdout.splitlines()[1:]
    return [[float(cell) for cell in row.split(",")[2:]] for row in rows]


def greatest_difference(first, second):
    return max(abs(a - b) for a, b in zip(first, second, strict=True))


def test_every_way_to_a_frame_agrees(animc, scene, tmp_path):
    name = scene(FOLLOWERS)
    runs = {"one": ["-j", "1"], "many": ["-j", "3"], "part": ["--frames", "13:15"], "fast": ["--fps", "30"]}
    for folder, flags in runs.items():
        animc(name, "-o", f"{folder}/%03d.png", *flags)
    animc(name, "-o", "rewound.gif", "-o", "rewound/%03d.png")
    whole = pictures(tmp_path / "one")
    assert len(set(whole)) == 20
    assert pictures(tmp_path / "many") == pictures(tmp_path / "rewound") == whole
    assert pictures(tmp_path / "fast")[::3] == whole
    assert pictures(tmp_path / "part") == whole[13:16]


def test_moments_between_frames_are_blended(animc, scene, tmp_path):
    def render(folder, x, y):
        name = scene("scene { size: 24x24; fps: 10; duration: 1s }\n"
                     f"rect {{ size: 3x3; fill: red; x: {x}; y: {y} }}")
        animc(name, "-o", f"{folder}/%03d.png", "--fps", "40")
        return b"".join(pictures(tmp_path / folder))

    followed = render("followed", "glide(t < 0.2s ? 0 : 20, 0.45s)", "ago(ago(20 * t, 0.2s), 0.05s)")
    formulas = render("formulas", "keys { 0.2s: 0; 0.65s: 20 }", "20 * max(t - 0.25s, 0)")
    assert greatest_difference(followed, formulas) <= 1


def test_a_morph_of_a_turning_shape_never_jumps(animc, scene):
    """Matching each frame afresh would swap corners at each quarter turn."""
    name = scene("scene { fps: 45; duration: 1s }\n"
                 "polygon wheel { points: [polar(10, t * 90deg + i * 90deg) for i in range(4)] }\n"
                 'path shape { d: morph(wheel, "M10 0 L0 10 L-10 0 L0 -10Z", 0.5) }')
    corners = [complex(*row) for row in traced(animc, name, "along(shape, 0)")]
    assert max(abs(after - before) for before, after in zip(corners, corners[1:])) < 0.2


def ink(animc, scene, tmp_path, path):
    animc(scene(f"scene {{ size: 48x48; background: white }}\npath {{ scale: 2; {path} }}"), "-o", "a.png")
    return Image.open(tmp_path / "a.png").convert("L").point(lambda level: 255 - level)


STAR = "M12 1L14.6 8.4L22.5 8.6L16.3 13.4L18.5 20.9L12 16.5L5.5 20.9L7.7 13.4L1.5 8.6L9.4 8.4Z"
HEART = "M12 21C12 21 2 14 2 8C2 2 10 1 12 7C14 1 22 2 22 8C22 14 12 21 12 21Z"
CIRCLE = "M2 12a10 10 0 1 0 20 0a10 10 0 1 0 -20 0z"
RING = CIRCLE + "M8 12a4 4 0 1 1 8 0a4 4 0 1 1 -8 0z"
FRAME = "M2 2H22V22H2Z M8 8V16H16V8Z"


@pytest.mark.parametrize("start, end",
                         [(STAR, HEART), (CIRCLE, "M2 2H22V22H2Z"), ("M2 9H22V15H2Z", "M12 2L22 22H2Z")])
def test_symmetric_shapes_morph_without_twisting(animc, scene, tmp_path, start, end):
    half = ink(animc, scene, tmp_path, f'd: morph("{start}", "{end}", 0.5)')
    mirrored = half.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    assert half.getpixel((24, 28)) == 255
    assert greatest_difference(half.tobytes(), mirrored.tobytes()) < 48


@pytest.mark.parametrize("start, end, u",
                         [(RING, FRAME, 0.5), (FRAME, RING, 0.99), (CIRCLE, FRAME, 0.9), (STAR, RING, 0.9)])
def test_holes_stay_holes_whichever_way_their_shapes_run(animc, scene, tmp_path, start, end, u):
    picture = ink(animc, scene, tmp_path, f'd: morph("{start}", "{end}", {u})')
    assert (picture.getpixel((24, 24)), picture.getpixel((24, 9))) == (0, 255)


def test_a_spare_stroke_leaves_no_dot(animc, scene, tmp_path):
    nearly = ink(animc, scene, tmp_path,
                 'd: morph("M4 4H20 M4 20H20", "M4 4H20", 0.99); stroke: black; cap: round')
    assert nearly.getbbox()[3] <= 10


def test_notes_are_given_once_and_pass_strict(animc):
    path = ROOT / "motion" / "parts" / "notes.anim"
    result = animc("check", path.name, "--strict", "--diagnostics", "json", cwd=path.parent)
    result.stdout = ""
    assert not differences(expected_diagnostics(path.read_text()), reported_diagnostics(result, path))


def test_an_overlay_may_outlast_its_input(animc, scene, tmp_path):
    animc(scene("scene { size: 4x4; duration: 0.2s }\nrect { size: (1 + 10 * t, 2) }"), "-o", "under.gif")
    overlay = scene("circle dot { radius: 1 }\ntimeline { wait 5s; dot.x = 1 }", "over.anim")
    assert "this step" not in animc("under.gif", "--overlay", overlay, "-o", "both.gif").stderr


def test_an_empty_scene_gets_a_note(animc, scene):
    for empty in ("", "scene { size: 8x8 }\ncomponent Unused() { }"):
        assert animc("check", "--strict", scene(empty)).stderr.count("note: the scene has no nodes") == 1
    for meant in ("scene { background: red }", "component Shared() { }", "assert true", "group { }"):
        assert animc("check", scene(meant)).stderr == ""


@pytest.mark.parametrize("app, side",
                         [("https://www.aseprite.org/", 4), ("https://www.codeandweb.com/texturepacker", 8)])
def test_inner_padding_of_untrimmed_frames(animc, scene, tmp_path, app, side):
    sheet = Image.new("RGBA", (14, 8))
    sheet.paste("red", (2, 2, 6, 6))
    sheet.paste("blue", (10, 2, 12, 4))
    sheet.save(tmp_path / "s.png")
    frames = [{"frame": {"x": x, "y": 0, "w": kept + 4, "h": kept + 4}, "trimmed": kept < 4, "duration": 100,
               "spriteSourceSize": {"x": 4 - kept, "y": 4 - kept, "w": kept, "h": kept},
               "sourceSize": {"w": 4, "h": 4}}
              for x, kept in ((0, 4), (8, 2))]
    (tmp_path / "s.json").write_text(json.dumps({"frames": frames, "meta": {"app": app, "image": "s.png"}}))
    name = scene('scene { size: 8x8; fps: 10; background: transparent }\nsprite s { image: "s.json" }')
    assert traced(animc, name, "s.width") == [[side], [4]]
    animc(name, "-o", "out/%d.png")
    corner = (side - 4) // 2
    assert ([Image.open(tmp_path / f"out/{i}.png").convert("RGBA").getbbox() for i in range(2)]
            == [(corner, corner, corner + 4, corner + 4), (2, 2, 4, 4)])
