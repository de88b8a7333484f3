"""Large animated images are edited on one thread, in little memory, whatever the number of threads."""

import subprocess
import sys
from pathlib import Path

import pytest
from limits import is_sanitized
from PIL import Image, ImageDraw, ImageSequence

RECORDING = Path(__file__).parents[1] / "bench" / "scenes" / "recording.anim"
CAPTION = 'text { content: "Run the tests"; position: (40, 40 + t); font_size: 64; fill: gold; start: 1s }\n'
MOST_KILOBYTES = 128_000_000 // 1024
# A child of this process would inherit its high-water mark, so a small one does the measuring.
MEASURER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.fixture(scope="module")
def recording(animc_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    subprocess.run([animc_path, "-q", RECORDING, "-o", folder / "screen.gif"], check=True)
    (folder / "caption.anim").write_text(CAPTION)
    return folder


def check_peak(animc_path, folder, *words):
    peak = subprocess.check_output([sys.executable, "-c", MEASURER, animc_path, "-q", *words], cwd=folder)
    assert is_sanitized(animc_path) or int(peak) < MOST_KILOBYTES


@pytest.mark.slow
@pytest.mark.parametrize("output", ["out.gif", "out.webp"])
@pytest.mark.parametrize("flags", ["--width=1280 -j8", "--width=1280 -j8 --reverse", "--width=640 -j64",
                                   "--width=1600 -j8"])
def test_a_captioned_recording_fits_in_128_mb(animc_path, recording, flags, output):
    check_peak(animc_path, recording, "screen.gif", "--overlay=caption.anim", *flags.split(), "-o", output)


@pytest.mark.slow
@pytest.mark.parametrize("output", ["out.gif", "out.webp"])
@pytest.mark.parametrize("width", [640, 1280])
def test_a_recording_in_a_video_node_fits_in_128_mb(animc_path, recording, width, output):
    video = f'scene {{ size: demo.size }}\nvideo demo {{ file: "screen.gif"; width: {width} }}\n'
    (recording / "video.anim").write_text(video + CAPTION)
    check_peak(animc_path, recording, "video.anim", "-j8", "-o", output)


def pictures(path):
    with Image.open(path) as image:
        return [frame.convert("RGBA").tobytes() for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize("turn", [[], ["--bounce"], ["--reverse", "--fps=25"]])
def test_early_edits_give_the_pictures_of_ordinary_ones(animc, tmp_path, turn):
    frames = [Image.new("P", (1000, 503)) for _ in range(6)]
    for number, frame in enumerate(frames):
        frame.putpalette([0, 0, 80, 255, 200, 0])
        ImageDraw.Draw(frame).rectangle((150 * number, 97 * number, 150 * number + 30, 97 * number + 17), 1)
        frame.save(tmp_path / f"still{number}.png")
    frames[0].save(tmp_path / "large.gif", save_all=True, append_images=frames[1:], duration=100)
    animc(*(f"still{number}.png" for number in range(6)), "-o", "stills.apng", "--width=90")
    animc("stills.apng", *turn, "-o", "ordinary.apng", "-j1")
    animc("large.gif", "--width=90", *turn, "-o", "early.apng", "-j3")
    assert pictures(tmp_path / "early.apng") == pictures(tmp_path / "ordinary.apng")
