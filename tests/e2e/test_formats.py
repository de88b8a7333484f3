"""What the outputs hold, read back by other people's decoders."""

import subprocess

import numpy as np
import pytest
from PIL import Image
from pictures import (assert_same_frames, gif_delays, gif_frames, read_folder, read_gif, read_image,
                      read_ppm_stream)

FEW_COLORS = """
scene { size: 64x48; fps: 10; duration: 2s; background: #102030 }
rect { position: (2 * frame, 4); size: 9x7; fill: gold }
rect { position: (30, 20); size: 20x20; fill: tomato; visible: frame % 4 < 2 }
circle { position: (10 + frame, 30); radius: 3; fill: white }
"""

BUSY = """
scene { size: 131x97; fps: 25; duration: 2s; background: #203040; clear: %s }
for i in range(24) {
  circle {
    position: (10 + 4 * i, 20 + 2 * i); radius: 3 + i / 3; fill: hsl(i * 15, 0.8, 0.6, 0.7)
    velocity: (60 - 7 * i, 11 * i); gravity: (0, 200); edges: bounce
  }
}
rect { position: (20.3 + 30 * t, 10.6); size: 40x21; fill: #fff8 }
rect { position: (60, 50); size: 30x12; rotation: 100deg * t; stroke: gold }
text { position: (4, 70); content: "frame {frame}"; fill: white }
"""

GRID = """
scene { grid: 12x4; fps: 25; duration: 2s; clear: %s }
text { content: "o"; position: (0, 1); velocity: (9, 2); edges: bounce; fill: gold }
"""

MOVING = pytest.mark.parametrize("source", [BUSY % "true", BUSY % "false", GRID % "true", GRID % "false"],
                                 ids=["pixels", "trails", "grid", "grid-trails"])


def ticking(fps, duration):
    return f"""scene {{ size: 8x8; fps: {fps}; duration: {duration} }}
               rect {{ size: 1x1; position: (frame % 8, 0) }}"""


def test_gif_png_and_ppm_hold_the_same_pixels(animc, scene, tmp_path):
    animc(scene(FEW_COLORS), "-o", "out.gif", "-o", "png/", "-o", "out.ppm", "-o", "ppm/%02d.ppm")
    frames = read_folder(tmp_path / "png")
    assert len(frames) == 20
    assert tuple(frames[3][5, 7]) == (255, 215, 0, 255)
    assert_same_frames(gif_frames(tmp_path / "out.gif", 10), frames)
    assert_same_frames(read_ppm_stream(tmp_path / "out.ppm"), frames)
    assert_same_frames(read_folder(tmp_path / "ppm"), frames)


@MOVING
def test_gifsicle_and_pngcheck_have_no_complaint(animc, scene, tmp_path, source):
    animc(scene(source), "-o", "out.gif", "-o", "png/%03d.png")
    # gifsicle remarks on any file that it rewrites with over 256 colours in all, however sound.
    colors = len(np.unique(np.array(gif_frames(tmp_path / "out.gif", 25)).view(np.uint32)))
    limit = ["--colors=256"] if colors > 256 else []
    for command in (["gifsicle", "-O2", *limit, "out.gif", "-o", "copy.gif"],
                    ["pngcheck", "-q", *(tmp_path / "png").iterdir()]):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("fps", [7, 8, 24, 30, 60])
def test_delays_sum_exactly(animc, scene, tmp_path, fps):
    result = animc(scene(ticking(fps, "3s")), "-o", "out.gif")
    delays = gif_delays(tmp_path / "out.gif")
    assert sum(delays) == 300
    assert min(delays) >= 2
    assert len(delays) == 3 * min(fps, 50)
    assert ("pictured at 50 fps" in result.stderr) == (fps > 50)


@pytest.mark.parametrize("fps, frames, total", [(60, 61, 102), (200, 203, 102), (100, 7, 7), (60, 2, 3)])
def test_fast_gif_keeps_an_awkward_total(animc, scene, tmp_path, fps, frames, total):
    assert animc(scene(ticking(fps, f"{frames}f")), "-o", "out.gif", "-q").stderr == ""
    delays = gif_delays(tmp_path / "out.gif")
    assert sum(delays) == total
    assert min(delays) >= 2


def test_fast_gif_of_a_range_starts_there_and_ends_on_the_last_pose(animc, scene, tmp_path):
    name = scene("""scene { size: 101x1; fps: 100 }
                    rect { size: 1x1; x: keys with linear { 0s: 0; 1s: 100 } }""")
    animc(name, "--frames", "81:", "-o", "out.gif", "-o", "png/")
    places = [int(pixels[0, :, 0].argmin()) for pixels, _ in read_gif(tmp_path / "out.gif")]
    assert places == [*range(81, 99, 2), 100]
    assert len(read_folder(tmp_path / "png")) == 20


def test_long_hold_sums_exactly(animc, scene, tmp_path):
    animc(scene(ticking(8, "1s")), "--hold", "700s", "-o", "out.gif")
    delays = gif_delays(tmp_path / "out.gif")
    assert sum(delays) == 70100
    assert min(delays) >= 2


def test_equal_frames_merge(animc, scene, tmp_path):
    animc(scene("scene { size: 4x4; duration: 2s }\nrect { size: 2x2; visible: t < 0.4 }"), "-o", "out.gif")
    assert gif_delays(tmp_path / "out.gif") == [40, 160]


def test_colour_in_one_pixel_of_one_frame_survives(animc, scene, tmp_path):
    name = scene(FEW_COLORS + "rect { position: (63, 47); size: 1x1; fill: #12fe9a; visible: frame == 13 }")
    animc(name, "-o", "out.gif")
    showing = [number for number, pixels in enumerate(gif_frames(tmp_path / "out.gif", 10))
               if tuple(pixels[47, 63]) == (0x12, 0xfe, 0x9a, 255)]
    assert showing == [13]


def test_transparent_background_leaves_no_trails(animc, scene, tmp_path):
    animc(scene(FEW_COLORS), "--background", "transparent", "-o", "out.gif", "-o", "png/")
    assert_same_frames([pixels[..., 3] == 255 for pixels in gif_frames(tmp_path / "out.gif", 10)],
                       [pixels[..., 3] >= 128 for pixels in read_folder(tmp_path / "png")])


@pytest.mark.parametrize("flags, repeats", [([], 2), (["--plays", "0"], 0), (["--plays", "1"], None),
                                            (["--plays", "5"], 4)])
def test_play_counts(animc, scene, tmp_path, flags, repeats):
    animc(scene(FEW_COLORS.replace("fps: 10", "fps: 10; plays: 3")), "-o", "out.gif", *flags)
    with Image.open(tmp_path / "out.gif") as image:
        assert image.info.get("loop") == repeats


@MOVING
def test_threads_and_vector_code_change_no_byte(animc, scene, tmp_path, source):
    def render(folder, jobs, env=None):
        outputs = [f"-o{folder}/out{end}" for end in (".gif", ".ppm", ".txt", ".ans", "%02d.png")]
        animc(scene(source), "-j", jobs, *outputs, env=env)
        return {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()}

    alone = render("alone", 1)
    assert len(alone) == 54
    assert render("two", 2) == alone
    assert render("seven", 7) == alone
    assert render("scalar", 2, {"ANIM_NO_SIMD": "1"}) == alone


@MOVING
def test_frames_alone_equal_those_of_a_full_render(animc, scene, tmp_path, source):
    name = scene(source)
    animc(name, "-o", "all/")
    animc(name, "-o", "full.ppm")
    full = read_ppm_stream(tmp_path / "full.ppm")
    animc(name, "--frames", "37", "-o", "one.png")
    assert_same_frames([read_image(tmp_path / "one.png")], [full[37]])
    animc(name, "--fps", "5", "-o", "slow.ppm")
    assert_same_frames(read_ppm_stream(tmp_path / "slow.ppm"), full[::5])
    animc(name, "--frames", "20:29", "-o", "part/")
    part = sorted((tmp_path / "part").iterdir())
    assert [path.stem for path in part] == [f"frame_0{number}" for number in range(20, 30)]
    assert all(path.read_bytes() == (tmp_path / "all" / path.name).read_bytes() for path in part)


def test_trails_gather_every_frame(animc, scene):
    name = scene("""scene { grid: 6x1; fps: 4; duration: 1s; clear: false }
                    text { content: "{frame}"; x: frame }""")
    assert animc(name, "--frames", "2:", "-o-", "--format=txt").stdout == "012...\n\f\n0123..\n"


def test_scale_and_background(animc, scene, tmp_path):
    animc(scene("scene { size: 5x3; scale: 4 }\nrect { size: 2x2; fill: red }"), "--scale", "1.5",
          "--background", "#00f", "-o", "out.png")
    expected = np.full((5, 8, 4), (0, 0, 255, 255), np.uint8)
    expected[:3, :3] = (255, 0, 0, 255)
    assert_same_frames([read_image(tmp_path / "out.png")], [expected])


def test_grid_cells_scale(animc, scene, tmp_path):
    animc(scene(GRID % "true"), "--frames", "0", "--scale", "2", "-o", "out.png")
    assert read_image(tmp_path / "out.png").shape == (4 * 40, 12 * 20, 4)


def test_pixels_as_text_take_the_columns_asked_for(animc, scene):
    text = animc(scene(FEW_COLORS), "--frames", "0", "--columns", "32", "-o", "-", "--format", "txt").stdout
    assert {len(row) for row in text.splitlines()} == {32}


@pytest.mark.parametrize("flags, message", [
    ("-o out.mp4 --verify", "`--verify` cannot check a film"),
    ("-o out.webm --strip", "`--strip` makes one picture, but this is a film"),
    ("-o out.mp4 --sheet 2", "`--sheet` makes one picture"),
    ("-o f%d.mp4", "one animated file"),
    ("-o f/ --format webm", "one animated file"),
    ("-o out.gif --quality 50", "`--quality` is for WebP, SVG, MP4 or WebM files"),
])
def test_flags_that_do_not_suit_the_format_are_refused(animc, scene, flags, message):
    assert message in animc(scene(FEW_COLORS), *flags.split(), status=2).stderr


@pytest.mark.tools
@pytest.mark.parametrize("output", ["out.mp4", "out.webm"])
def test_a_film_lowers_its_quality_to_fit_a_budget(animc, scene, tmp_path, output):
    flags = [scene(BUSY % "true"), "--frames", "0:9", "-o", output]
    animc(*flags)
    budget = (tmp_path / output).stat().st_size * 6 // 10
    assert "gave up fine detail (`--quality" in animc(*flags, "--max-size", budget).stderr
    assert (tmp_path / output).stat().st_size <= budget
