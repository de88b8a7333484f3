"""What holds for every scene, tried on generated ones. ANIM_SEEDS=100:400 tries those seeds instead."""

import os
import random
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from pictures import assert_same_frames, gif_frames, read_folder, read_image
from random_scenes import FRAMES, Generator, write_random_scene

ROOT = Path(__file__).parents[2]
ONCE_FAILED = [64, 188]
SEEDS = sorted({*range(*map(int, os.environ.get("ANIM_SEEDS", "0:18").split(":"))), *ONCE_FAILED})


class Rendered:
    """A generated scene, rendered on one thread, so that each frame repaints only what changed."""

    def __init__(self, animc, seed, folder):
        self.animc, self.folder = animc, folder
        self.chance = random.Random(seed)
        self.fps = write_random_scene(seed, folder)
        self.source = (folder / "scene.anim").read_text(encoding="utf-8")
        has_vector_form = "clear: false" not in self.source and "video {" not in self.source
        self.formats = ["gif", "apng", "webp", "ans"] + ["svg"] * has_vector_form
        self.files = self.render("first", "-j", 1)
        self.frames = read_folder(folder / "first")
        assert len(self.frames) == FRAMES

    def render(self, name, *flags, animated=True, **options):
        outputs = [f"{name}/%03d.png"] + [f"{name}.{format}" for format in self.formats if animated]
        self.animc("scene.anim", *flags, *(f"-o{output}" for output in outputs), cwd=self.folder, **options)
        return self.written(name)

    def written(self, name):
        """Each file's bytes: a frame's by its name, and an animation's by its extension."""
        return ({path.name: path.read_bytes() for path in (self.folder / name).iterdir()}
                | {path.suffix: path.read_bytes() for path in self.folder.glob(f"{name}.*")})


@pytest.fixture(params=[pytest.param(seed, marks=[pytest.mark.slow] * (12 <= seed < 18)) for seed in SEEDS])
def rendered(request, animc, tmp_path):
    return Rendered(animc, request.param, tmp_path)


def differing(files, expected):
    return sorted(name for name in files if files[name] != expected[name])


def check_redraws(rendered):
    for number in range(1, FRAMES):
        rendered.animc("scene.anim", "--frames", number, "-o", "alone.png")
        assert np.array_equal(read_image(rendered.folder / "alone.png"), rendered.frames[number]), number


def as_gif_shows(frames):
    """One array, with alpha under 50% clear and the rest opaque."""
    pixels = np.array(frames)
    clear = pixels[..., 3] < 128
    pixels[..., 3] = 255
    pixels[clear] = 0
    return pixels


def colour_count(pixels):
    return len(np.unique(pixels[pixels[..., 3] > 0].view(np.uint32)))


def median_cut_error(pixels):
    """In the worst frame, with one palette for all. Some scenes are too colourful for any palette."""
    colours = pixels[..., :3]
    reduced = np.array(Image.fromarray(np.concatenate(colours)).quantize(255).convert("RGB"), int)
    return np.abs(reduced.reshape(colours.shape) - colours).mean(axis=(1, 2, 3)).max()


def check_gif(rendered):
    expected = as_gif_shows(rendered.frames)
    shown = as_gif_shows(gif_frames(rendered.folder / "first.gif", rendered.fps))
    assert shown.shape == expected.shape
    assert np.array_equal(shown[..., 3], expected[..., 3]), "the clear pixels differ"
    if colour_count(expected) <= 255:
        assert_same_frames(list(shown), list(expected))
    error = np.abs(shown.astype(int) - expected)[..., :3]
    worst = error.mean(axis=(1, 2, 3)).max()
    assert (worst < 4 or worst < median_cut_error(expected)) and error.max() < 96
    still = (expected[1:] == expected[:-1]).all(axis=-1)
    changed = (shown[1:] != shown[:-1]).any(axis=-1)
    # A further palette may give a still pixel its exact colour, which it then has to keep.
    exact = (shown[1:] == expected[1:]).all(axis=-1)
    assert not (still & changed & ~exact).any(), "what stands still flickers"


def check_lossless(rendered, name):
    shown = []
    with Image.open(rendered.folder / name) as image:
        for frame in ImageSequence.Iterator(image):
            # A WebP's frame has a duration only once it is decoded.
            shown += [np.array(frame.convert("RGBA"))] * round(frame.info["duration"] * rendered.fps / 1000)
    assert_same_frames(shown, rendered.frames)


def check_edits(rendered):
    height, width, _ = rendered.frames[0].shape
    is_grid = "grid:" in rendered.source
    left, top = (0, 0) if is_grid else (rendered.chance.randrange(side // 2) for side in (width, height))
    crop = [] if is_grid else ["--crop", f"{width - left}x{height - top}+{left}+{top}"]
    rendered.render("edited", "--reverse", *crop, animated=False)
    assert_same_frames(read_folder(rendered.folder / "edited"),
                       [frame[top:, left:] for frame in reversed(rendered.frames)])


def check_jobs_and_vector_code(rendered):
    assert not differing(rendered.render("jobs", "-j", rendered.chance.randint(2, 7)), rendered.files)
    assert not differing(rendered.render("scalar", env={"ANIM_NO_SIMD": "1"}), rendered.files)


def check_range(rendered, name, whole, *flags):
    first, last = sorted(rendered.chance.sample(range(sum(file.endswith(".png") for file in whole)), 2))
    part = rendered.render(name, *flags, "--frames", f"{first}:{last}", "-j", 3, animated=False)
    assert sorted(part) == [f"{number:03}.png" for number in range(first, last + 1)]
    assert not differing(part, whole)


def check_ranges_and_rates(rendered):
    check_range(rendered, "range", rendered.files)
    rate = ("--fps", rendered.chance.randint(rendered.fps // 3, 2 * rendered.fps))
    whole = rendered.render("rate", *rate, "-j", 1)
    assert not differing(rendered.render("rate_jobs", *rate, "-j", 4), whole)
    check_range(rendered, "rate_range", whole, *rate)


def check_formatting(rendered):
    rendered.animc("fmt", "--check", "scene.anim", status=1)
    rendered.animc("fmt", "scene.anim")
    rendered.animc("fmt", "--check", "scene.anim")
    assert not differing(rendered.render("formatted", animated=False), rendered.files)


def test_every_way_to_the_frames_agrees(rendered):
    check_redraws(rendered)
    check_gif(rendered)
    check_lossless(rendered, "first.apng")
    check_lossless(rendered, "first.webp")
    check_edits(rendered)
    check_jobs_and_vector_code(rendered)
    check_ranges_and_rates(rendered)
    check_formatting(rendered)


@pytest.mark.tools
@pytest.mark.skipif("ANIMC_CLANG" not in os.environ, reason="ANIMC_CLANG names no animc built by clang")
def test_gcc_and_clang_agree(rendered):
    other = rendered.folder / "clang"
    outputs = [f"-o{other}{ending}" for ending in ("/%03d.png", *(f".{end}" for end in rendered.formats))]
    subprocess.run([os.environ["ANIMC_CLANG"], "scene.anim", *outputs], cwd=rendered.folder,
                   capture_output=True, timeout=300, check=True)
    assert not differing(rendered.written("clang"), rendered.files)


def test_the_usual_seeds_use_every_kind_and_feature():
    source = "".join(Generator(seed).source() for seed in range(18))
    kinds = re.findall(r"^##+ `(\w+)`", (ROOT / "docs/reference.md").read_text(encoding="utf-8"), re.M)
    assert len(kinds) > 20
    assert {kind for kind in kinds if not re.search(rf"\b{kind}( \w+)? \{{", source)} == set()
    libraries = {path.stem for path in ROOT.glob("src/std/*.anim")}
    assert set(re.findall(r"@std/(\w+)", source)) == libraries
    wanted = """stroke dash trim linear_gradient radial_gradient opacity z start end keys timeline velocity
        gravity collide clear transparent grid scale snap smooth rotation visible time_scale blur shadow blend
        glide ago morph arrow triangle dot bar letter word underline font_weight letter_spacing locate precise
        friction solid tmx pixelate crop cover part hide cast apng jpg"""
    assert set(wanted.split()) - set(re.findall(r"\w+", source)) == set()
