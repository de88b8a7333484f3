"""The note on a large picture that is shrunk without `smooth`."""

import pytest
from PIL import Image


@pytest.fixture
def notes(animc, scene, tmp_path):
    Image.new("1", (400, 300)).save(tmp_path / "large.png")
    Image.new("1", (64, 64)).save(tmp_path / "small.png")
    return lambda source: animc("check", "--strict", scene(source)).stderr


@pytest.mark.parametrize("source, percent, hint", [
    ('sprite { image: "large.png"; scale: 0.25 }', 25, "`smooth: true`"),
    ('group { scale: 0.5; sprite { image: "large.png" } }', 50, "`image {"),
    ('scene { scale: 0.5 }\ncamera { zoom: 0.6; sprite { image: "large.png" } }', 30, "`image {"),
    ('for i in range(3) { sprite { image: "large.png"; scale: keys { 0s: 0.1; 1s: 0.4 } } }', 40, "`image {"),
    ('image { file: "large.png"; width: 80; smooth: false }', 20, "leave out `smooth: false`"),
])
def test_it_is_given_once(notes, source, percent, hint):
    said = notes(source)
    assert said.count(f"note: this 400x300 picture is shrunk to {percent}% without `smooth`") == 1
    assert hint in said


@pytest.mark.parametrize("source", [
    'sprite { image: "large.png"; scale: 0.25; smooth: true }',
    'image { file: "large.png"; width: 80 }',
    'sprite { image: "large.png"; scale: keys { 0s: 0.1; 1s: 1 } }',
    'group { scale: 4; sprite { image: "large.png"; scale: 0.25 } }',
    'sprite { image: "large.png"; cell: 40x30; scale: 0.5 }',
    'sprite { image: "small.png"; scale: 0.25 }',
])
def test_what_is_smooth_or_small_or_ever_at_full_size_has_none(notes, source):
    assert "shrunk" not in notes(source)


@pytest.mark.parametrize("source, count", [
    ('for i in range(3) { sprite { image: "photo.png"; smooth: true; x: t } }', 1),
    ('group { rotation: t * 1deg; sprite { image: "photo.png"; smooth: true } }', 1),
    ('camera { zoom: 1 + t; sprite { image: "photo.png"; smooth: true } }', 1),
    ('sprite { image: "photo.png"; smooth: true; opacity: t }', 0),
    ('sprite { image: "photo.png"; x: t }', 0),
    ('sprite { image: "large.png"; smooth: true; x: t }', 0),
])
def test_a_smooth_photo_that_moves_is_pointed_to_image(notes, tmp_path, source, count):
    Image.new("1", (1200, 900)).save(tmp_path / "photo.png")
    said = notes("scene { duration: 2f }\n" + source)
    assert said.count("note: a smooth sprite of 1200x900 pixels is slow to draw") == count
