"""WebP output, read back by Pillow, webpinfo and Chromium, and chunk by chunk."""

import base64
import json
import os
import re
import signal
import subprocess
import threading
import zlib
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageSequence
from pictures import assert_same_frames, read_folder, read_image
from test_apng import BUSY, CORNERS, FLAT, ticking

KINDS = pytest.mark.parametrize("source", [FLAT % "navy", BUSY % "navy", BUSY % "transparent", CORNERS],
                                ids=["flat", "busy", "soft-alpha", "overlays"])

# Two shapes far apart cross a flat ground, and leave it bare.
CROSSING = """
scene { size: 163x99; fps: 10; duration: 2s; background: #3a5f8a }
circle { position: (9 + 7 * frame, 14); radius: 8; fill: tomato; visible: frame < 19 }
rect { position: (150 - 7 * frame, 80); size: 11x11; rotation: 50deg * t; fill: white; visible: frame < 19 }
"""


def parse(path):
    """The frames of an animation, with the container's lengths asserted."""
    data = path.read_bytes()

    def number(at, size):
        return int.from_bytes(data[at:at + size], "little")

    assert (data[:4], number(4, 4), data[8:16], data[30:34]) == (b"RIFF", len(data) - 8, b"WEBPVP8X", b"ANIM")
    frames, at = [], 44
    while at < len(data):
        assert data[at:at + 4] == b"ANMF"
        frames.append(SimpleNamespace(size=(number(at + 14, 3) + 1, number(at + 17, 3) + 1),
                                      delay=number(at + 20, 3), blends=not data[at + 23] & 2))
        at += 8 + number(at + 4, 4)
    assert at == len(data)
    return SimpleNamespace(frames=frames, delays=[frame.delay for frame in frames], plays=number(42, 2))


def pillow_frames(path):
    with Image.open(path) as image:
        return [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(image)]


def photo_reel(folder, count=6):
    """Grainy frames, which only a lossy file can make small."""
    folder.mkdir()
    random = np.random.default_rng(1)
    for n in range(count):
        coarse = Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8)).resize((64, 64), Image.BICUBIC)
        grainy = np.array(coarse) + random.normal(0, 4, (64, 64, 1))
        Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).save(folder / f"{n:02}.png")
    return folder.name


@KINDS
@pytest.mark.parametrize("effort", [1, 2, pytest.param(3, marks=pytest.mark.slow)])
def test_pixels_are_those_of_the_png_frames(animc, scene, tmp_path, source, effort):
    animc(scene(source), "-o", "out.webp", "-o", "png/", "--effort", effort)
    assert_same_frames(pillow_frames(tmp_path / "out.webp"), read_folder(tmp_path / "png"))


def test_only_changes_are_stored_and_overlays_never_erase(animc, scene, tmp_path):
    animc(scene(ticking(10, 4)), "-o", "small.webp")
    assert [frame.size for frame in parse(tmp_path / "small.webp").frames] == [(8, 8), (2, 1), (3, 1), (2, 1)]
    animc(scene(CORNERS), "-o", "out.webp")
    blends = [frame.blends for frame in parse(tmp_path / "out.webp").frames]
    assert blends == [n > 0 and n % 5 < 4 for n in range(20)]


@pytest.mark.parametrize("flags", [[], ["--quality", "60"]])
def test_threads_pipes_and_budgets_change_no_byte(animc, animc_path, scene, tmp_path, flags):
    name = scene(BUSY % "navy")
    animc(name, "-o", "one.webp", "-j", 1, *flags)
    animc(name, "-o", "many.webp", "-j", 5, "--max-size", "1M", *flags)
    piped = subprocess.run([animc_path, name, "-o", "-", "--format", "webp", "-j", "3", *flags],
                           cwd=tmp_path, capture_output=True, check=True).stdout
    assert (tmp_path / "one.webp").read_bytes() == (tmp_path / "many.webp").read_bytes() == piped


@pytest.mark.parametrize("fps", [7, 60, 90, Fraction(30000, 1001)], ids=str)
def test_the_running_time_is_rounded(animc, scene, tmp_path, fps):
    assert "note" not in animc(scene(ticking(fps, 100)), "-o", "out.webp").stderr
    ends = [int(Fraction(1000 * n) / fps + Fraction(1, 2)) for n in range(1, 101)]
    assert list(np.cumsum(parse(tmp_path / "out.webp").delays)) == ends


def test_equal_frames_merge_and_the_last_is_held(animc, scene, tmp_path):
    animc(scene(ticking(10, 8, "floor(frame / 3)")), "-o", "out.webp", "--hold", "2s", "--plays", 3)
    webp = parse(tmp_path / "out.webp")
    assert (webp.delays, webp.plays) == ([300, 300, 2200], 3)


@pytest.mark.parametrize("hold, count", [(16777115, 2), (16777116, 3), (40000000, 4)])
def test_long_delays_are_split(animc, scene, tmp_path, hold, count):
    animc(scene(ticking(10, 2)), "-o", "out.webp", "--hold", f"{hold}ms")
    delays = parse(tmp_path / "out.webp").delays
    assert (len(delays), sum(delays)) == (count, hold + 200) and min(delays) >= 100
    frames = pillow_frames(tmp_path / "out.webp")
    assert_same_frames(frames[1:], frames[1:2] * (count - 1))


def test_stills_numbered_files_and_sheets(animc, scene, tmp_path):
    name = scene(FLAT % "transparent")
    animc(name, "-o", "png/", "-o", "f/%02d.webp")
    frames = read_folder(tmp_path / "png")
    assert_same_frames(read_folder(tmp_path / "f"), frames)
    animc(name, "--frames", 3, "-o", "one.webp")
    assert (tmp_path / "one.webp").read_bytes() == (tmp_path / "f" / "03.webp").read_bytes()
    animc(name, "--frames", 3, "--hold", "2s", "-o", "held.webp")
    assert json.loads(animc("info", "held.webp", "--json").stdout)["duration"] > 2
    animc(name, "--strip", "-o", "strip.webp")
    assert_same_frames([read_image(tmp_path / "strip.webp")], [np.hstack(frames)])
    animc(name, "--sheet", 1, "-o", "sheet.webp")
    assert_same_frames([read_image(tmp_path / "sheet.webp")], [np.vstack(frames)])
    assert json.loads((tmp_path / "sheet.json").read_text())["meta"]["image"] == "sheet.webp"


@pytest.mark.parametrize("size, flags, message", [
    ("16384x1", "-o out.webp", "is 16384x1, but a WebP is at most 16383 pixels a side"),
    ("1x16384", "-o f%d.webp", "is 1x16384, but a WebP"),
    ("9000x1", "-o out.webp --strip", "is 18000x1, but a WebP"),
    ("1x1", "-o out.webp --plays 65536", "at most 65535 times"),
])
def test_what_the_format_cannot_hold_is_refused(animc, scene, tmp_path, size, flags, message):
    name = scene(f"scene {{ size: {size}; duration: 2f }}")
    assert message in animc(name, *flags.split(), status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_lossy_shapes_leave_no_ghosts_or_seams(animc, scene, tmp_path):
    animc(scene(CROSSING), "-o", "out.webp", "--quality", 75)
    assert any(frame.blends for frame in parse(tmp_path / "out.webp").frames)
    errors = np.abs(pillow_frames(tmp_path / "out.webp")[-1].astype(int) - (0x3a, 0x5f, 0x8a, 255))
    assert np.percentile(errors, 99.9) <= 3 and errors.max() <= 10


def test_lossy_alpha_is_exact(animc, scene, tmp_path):
    animc(scene(BUSY % "transparent"), "-o", "out.webp", "-o", "png/", "--quality", 20)
    assert_same_frames([frame[..., 3] for frame in pillow_frames(tmp_path / "out.webp")],
                       [frame[..., 3] for frame in read_folder(tmp_path / "png")])


def test_a_budget_tries_more_effort_first(animc, scene, tmp_path):
    flags = [scene(BUSY % "navy"), "--frames", "0:2"]
    animc(*flags, "-o", "best.webp", "--effort", 3)
    best = (tmp_path / "best.webp").read_bytes()
    assert "nothing was given up" in animc(*flags, "-o", "out.webp", "--max-size", len(best)).stderr
    assert (tmp_path / "out.webp").read_bytes() == best


def test_a_budget_lowers_the_quality_and_verifies(animc, tmp_path):
    reel = photo_reel(tmp_path / "reel")
    flags = [reel, "-o", "out.webp", "--max-size", "8K"]
    note = animc(*flags, "--depfile", "out.d").stderr
    level = re.search(r"to fit 8 KB, gave up fine detail \(`--quality (\d+)`\)\n", note)[1]
    assert 0.8 * 8192 < (tmp_path / "out.webp").stat().st_size <= 8192
    assert (tmp_path / "out.d").read_text().startswith("out.webp:")
    animc(*flags, "--verify")
    animc(reel, "-o", "out.webp", "--quality", level, "--verify")
    assert "frame 0 differs" in animc(reel, "-o", "out.webp", "--verify", status=1).stderr


def test_a_budget_drops_frames_last_and_may_fail(animc, tmp_path):
    flags = [photo_reel(tmp_path / "reel", 12), "--fps", 24, "-o", "out.webp", "--quality", 40]
    assert "frame rate" in animc(*flags, "--max-size", "5K").stderr
    assert sum(parse(tmp_path / "out.webp").delays) == 500
    assert "giving up fine detail (`--quality 1`)" in animc(*flags, "--max-size", 100, status=1).stderr


def test_a_budget_keeps_a_flat_drawing_lossless(animc, scene, tmp_path):
    name = scene(FLAT.replace("fps: 10", "fps: 20") % "navy")
    animc(name, "-o", "whole.webp")
    budget = (tmp_path / "whole.webp").stat().st_size * 2 // 3
    note = animc(name, "-o", "out.webp", "--max-size", budget).stderr
    assert "gave up frame rate" in note and "--quality" not in note
    whole = {frame.tobytes() for frame in pillow_frames(tmp_path / "whole.webp")}
    assert all(frame.tobytes() in whole for frame in pillow_frames(tmp_path / "out.webp"))


@pytest.mark.tools
@pytest.mark.parametrize("flags", [[], ["--quality", "50"]])
def test_webpinfo_has_no_complaint(animc, scene, tmp_path, flags):
    animc(scene(CROSSING), "-o", "out.webp", "--hold", "20000s", *flags)
    report = subprocess.run(["webpinfo", "-diag", tmp_path / "out.webp"], capture_output=True, text=True,
                            check=True)
    assert "No error detected" in report.stdout and "Warning" not in report.stdout + report.stderr


PAGE = """<script type="module">
const results = [];
for (const [type, text] of %s) {
  const decoder = new ImageDecoder({type, data: Uint8Array.from(atob(text), c => c.charCodeAt(0))});
  await decoder.tracks.ready;
  await decoder.completed;
  const frames = [];
  for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
    const {image} = await decoder.decode({frameIndex});
    const context = new OffscreenCanvas(image.displayWidth, image.displayHeight).getContext("2d");
    context.drawImage(image, 0, 0);
    let a = 1, b = 0;
    for (const byte of context.getImageData(0, 0, image.displayWidth, image.displayHeight).data) {
      a = (a + byte) %% 65521;
      b = (b + a) %% 65521;
    }
    frames.push([image.duration / 1000, b * 65536 + a]);
  }
  results.push(frames);
}
console.log("RESULT" + JSON.stringify(results) + "END");
</script>"""


def chromium_frames(folder, names):
    """For each file, the milliseconds and the Adler-32 of each frame's pixels."""
    files = [["image/webp" if name.endswith("webp") else "image/png",
              base64.b64encode((folder / name).read_bytes()).decode()] for name in names]
    (folder / "page.html").write_text(PAGE % json.dumps(files))
    flags = """--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --enable-logging=stderr
               --disable-background-networking --disable-component-update --disable-sync""".split()
    command = ["chromium", *flags, f"--user-data-dir={folder}/profile", (folder / "page.html").as_uri()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as browser:
        watchdog = threading.Timer(120, os.killpg, [browser.pid, signal.SIGKILL])
        watchdog.start()
        try:
            return json.loads(next(found[1] for line in browser.stderr
                                   if (found := re.search("RESULT(.*)END", line))))
        finally:
            watchdog.cancel()
            os.killpg(browser.pid, signal.SIGKILL)


@pytest.mark.tools
def test_chromium_shows_the_pixels_for_the_right_time(animc, scene, tmp_path):
    animc(scene(CROSSING), "-o", "exact.webp", "-o", "png/")
    animc(scene(CROSSING), "-o", "lossy.webp", "--quality", 50)
    animc(scene(ticking(200, 200)), "-o", "fast.webp", "-o", "fast.apng")
    exact, lossy, fast_webp, fast_apng = chromium_frames(
        tmp_path, ["exact.webp", "lossy.webp", "fast.webp", "fast.apng"])
    assert exact == [[100, zlib.adler32(frame.tobytes())] for frame in read_folder(tmp_path / "png")]
    assert lossy == [[100, zlib.adler32(frame.tobytes())] for frame in pillow_frames(tmp_path / "lossy.webp")]
    assert sum(delay for delay, _ in fast_webp) == 1000
    assert 985 <= sum(delay for delay, _ in fast_apng) <= 1000  # it cuts each delay to whole milliseconds
