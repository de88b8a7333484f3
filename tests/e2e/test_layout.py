"""The source's folders depend on each other one way, and only `platform` calls the system."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = sorted((ROOT / "src").rglob("*.[ch]"))

# A folder may include those before it.
FOLDERS = ("platform base syntax text draw cells raster frames codec reel output scene check engine api cli"
           .split())
# But the keys are hidden from the folders beside them.
STRANGERS = {
    "syntax": {"text", "draw", "cells", "raster", "frames", "codec", "reel", "output", "scene", "engine"},
    "raster": {"frames", "codec", "output", "scene", "check", "engine"},
    "check": {"engine"},
}
# The SVG writer must agree with the rasteriser on bounds, markers and `pixelate`, so it asks for them.
SVG_WRITER_MAY_INCLUDE = {"raster/item.h", "raster/painter.h", "raster/stroke.h"}
# The command draws and exports through anim.h alone. It shares only tables and small helpers.
COMMAND_MAY_INCLUDE = (r"cli/.*|platform/.*|anim/anim.h|base/(str|buffer|arena|json|symbol|utf8).h"
                       r"|api/(option_table|batch).h"
                       r"|codec/(format|sixel/writer).h|check/analysis/uri.h")

SYSTEM_HEADERS = (r"sys/.*|(dirent|dlfcn|fcntl|fnmatch|glob|locale|poll|pthread|sched|signal|spawn|strings"
                  r"|termios|time|unistd).h")
# These come with ISO C's headers.
SYSTEM_CALLS = r"\b(fopen|getenv|mkstemp|realpath|remove|rename|strerror|strerror_r|system|tmpfile)\("


def folder_of(path):
    return path.relative_to(ROOT / "src").parts[0]


def includes(folder, opening):
    return [(path.name, name) for path in SOURCES if folder_of(path) == folder
            for name in re.findall(f'^#include {opening}([^">]+)', path.read_text(), re.MULTILINE)
            if not (path.parent.name == "svg_writer" and name in SVG_WRITER_MAY_INCLUDE)]


def test_every_folder_has_its_place_and_is_in_the_docs():
    assert {folder_of(path) for path in SOURCES} == set(FOLDERS)
    page = (ROOT / "docs/architecture.md").read_text().split("\n## ")[0]
    assert re.findall(r"^\| `([a-z]+)` \|", page, re.MULTILINE) == FOLDERS


@pytest.mark.parametrize("folder", FOLDERS)
def test_includes_point_one_way(folder):
    earlier = FOLDERS[:FOLDERS.index(folder) + 1]
    allowed = {other for other in earlier if folder not in STRANGERS.get(other, ())}
    if folder in ("api", "cli"):
        allowed.add("anim")
    found = includes(folder, '"')
    assert found and not [pair for pair in found if pair[1].split("/")[0] not in allowed]


def test_the_command_uses_the_public_header():
    assert not [pair for pair in includes("cli", '"') if not re.fullmatch(COMMAND_MAY_INCLUDE, pair[1])]


@pytest.mark.parametrize("folder", FOLDERS[1:])
def test_only_the_platform_calls_the_system(folder):
    assert not [pair for pair in includes(folder, "<") if re.fullmatch(SYSTEM_HEADERS, pair[1])]
    assert not [path.name for path in SOURCES
                if folder_of(path) == folder and re.search(SYSTEM_CALLS, path.read_text())]


def test_folders_can_be_taken_in_at_a_glance():
    sizes = {str(path.parent): len(list(path.parent.glob("*.[ch]"))) for path in SOURCES}
    assert not {folder: size for folder, size in sizes.items() if size > 32}
