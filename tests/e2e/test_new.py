"""`animc new`"""

import os

import pytest
from PIL import Image


def test_the_starter_is_clean_and_moves(animc, tmp_path):
    assert animc("new", "intro").stderr.endswith("run: animc intro.anim\n")
    animc("check", "--strict", "intro.anim")
    animc("fmt", "--check", "intro.anim")
    animc("intro.anim", "--fps", 5, "-D", "title=Hello")
    with Image.open(tmp_path / "intro.gif") as gif:
        assert gif.n_frames == 10
    assert animc("new", "-").stdout == (tmp_path / "intro.anim").read_text()


@pytest.mark.parametrize("name, file, word", [
    ("a.anim", "a.anim", "a.anim"),
    ("v1.2", "v1.2.anim", "v1.2.anim"),
    ("-a", "-a.anim", "./-a.anim"),
    ("it's on", "it's on.anim", "'it'\\''s on.anim'"),
])
def test_names(animc, tmp_path, name, file, word):
    assert animc("new", "--", name).stderr.endswith(f"animc {word}\n")
    assert os.listdir(tmp_path) == [file]


def test_nothing_is_overwritten(animc, scene, tmp_path):
    scene("mine", "a.anim")
    (tmp_path / "b.anim").symlink_to("nowhere")
    for name in "ab":
        assert f"`{name}.anim` exists already" in animc("new", name, status=1).stderr
    assert (tmp_path / "a.anim").read_text() == "mine"
    assert sorted(os.listdir(tmp_path)) == ["a.anim", "b.anim"]


@pytest.mark.parametrize("words, status", [([], 2), (["a", "b"], 2), ([""], 2), (["a/"], 2), (["a/b"], 1)])
def test_bad_names(animc, tmp_path, words, status):
    assert "error" in animc("new", *words, status=status).stderr
    assert os.listdir(tmp_path) == []
