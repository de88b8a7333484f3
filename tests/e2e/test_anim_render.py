"""anim_render() of the installed CMake package, under Make and Ninja."""

import os
import re

import pytest
from installing import documented, run, write_files
from pictures import read_gif

HEAD = "cmake_minimum_required(VERSION 3.10)\nproject(pictures NONE)\nfind_package(anim REQUIRED)\n"
MAKE = "Unix Makefiles"
PAPER = "scene { size: 4x3; duration: 1s; background: %s }\n"
LABEL = "it's \"a b\"; $c #1"


def configure(prefix, source, build, *args, succeeds=True):
    return run("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", *args, succeeds=succeeds)


def renders(build):
    return "Rendering" in run("cmake", "--build", build)


def edit(path, text, output):
    """Makes the file newer than the output, however coarse the clock is."""
    while True:
        path.write_text(text)
        if os.stat(path).st_mtime_ns > os.stat(output).st_mtime_ns:
            return


@pytest.mark.parametrize("generator", [MAKE, "Ninja"])
def test_rule_follows_what_the_scene_reads(prefix, tmp_path, generator):
    body = 'param label = ""\nscene { size: 4x3; duration: 1s; background: paper }\n' \
           'assert label == "it\'s \\"a b\\"; $c #1"\n'
    rule = 'anim_render(OUTPUT "new folder/a b.gif" SCENE "my scene.anim" DEFINES [[label=%s]]\n' \
           '            OPTIONS --scale %d)\nadd_custom_target(pictures ALL DEPENDS "new folder/a b.gif")\n'
    source = write_files(tmp_path / "the source", {
        "CMakeLists.txt": HEAD + 'add_subdirectory("sub folder" sub)\n',
        "sub folder/CMakeLists.txt": rule % (LABEL, 2),
        "sub folder/my scene.anim": 'import "../the theme.anim"\n' + body,
        "the theme.anim": "let paper = #ff0000\n",
    })
    before = set(source.rglob("*"))
    build = tmp_path / "the build"
    output = build / "sub/new folder/a b.gif"

    def picture():
        pixels = read_gif(output)[0][0]
        return pixels.shape[1], tuple(pixels[0, 0, :3])

    assert "Warning" not in configure(prefix, source, build, "-G", generator)
    assert renders(build) and picture() == (8, (255, 0, 0))
    assert not renders(build)
    assert set(source.rglob("*")) == before

    edit(source / "the theme.anim", "let paper = #00ff00\n", output)
    assert renders(build) and picture() == (8, (0, 255, 0))
    assert not renders(build)

    (source / "the theme.anim").unlink()
    assert "the theme.anim" in run("cmake", "--build", build, succeeds=False)
    edit(source / "sub folder/my scene.anim", "let paper = #0000ff\n" + body, output)
    assert renders(build) and picture() == (8, (0, 0, 255))
    assert not renders(build)

    edit(source / "sub folder/CMakeLists.txt", rule % (LABEL, 3), output)
    assert renders(build) and picture() == (12, (0, 0, 255))


def test_make_in_a_build_subfolder_with_a_space(prefix, tmp_path):
    write_files(tmp_path, {
        "CMakeLists.txt": HEAD + 'add_subdirectory("a b")\n',
        "a b/CMakeLists.txt": "anim_render(OUTPUT x.gif SCENE x.anim)\n"
                              "add_custom_target(x ALL DEPENDS x.gif)",
        "a b/x.anim": 'import "theme.anim"\nscene { size: 4x3; duration: 1s; background: paper }\n',
        "a b/theme.anim": "let paper = #ff0000\n",
    })
    output = tmp_path / "build/a b/x.gif"
    configure(prefix, tmp_path, tmp_path / "build", "-G", MAKE)
    assert renders(tmp_path / "build")
    edit(tmp_path / "a b/theme.anim", "let paper = #00ff00\n", output)
    assert renders(tmp_path / "build")
    assert tuple(read_gif(output)[0][0][0, 0]) == (0, 255, 0, 255)


def named_project(folder, source="source", build="build", sub="sub", scene="x", theme="theme", output="x"):
    """Returns the source and build folders, the scene, the file that it imports, and the output."""
    write_files(folder / source, {
        "CMakeLists.txt": HEAD + f"add_subdirectory([[{sub}]])\n",
        f"{sub}/CMakeLists.txt": f"anim_render(OUTPUT [[{output}.gif]] SCENE [[{scene}.anim]])\n"
                                 f"add_custom_target(x ALL DEPENDS [[./{output}.gif]])\n",
        f"{sub}/{scene}.anim": f'import "{theme}.anim"\n' + PAPER % "paper",
        f"{sub}/{theme}.anim": "let paper = #ff0000\n",
    })
    return (folder / source, folder / build, folder / source / sub / f"{scene}.anim",
            folder / source / sub / f"{theme}.anim", folder / build / sub / f"{output}.gif")


@pytest.mark.slow
@pytest.mark.parametrize("generator, names, idles", [
    ("Ninja", dict(source="s:#$ x", build="b:x", sub="d:x", scene="a:#$x", theme="t:#$ x", output="o:x"),
     True),
    (MAKE, dict(source="s:$ x", build="b:$x", scene="a:#$x", theme="t:#$ x", output="o$x"), True),
    # Older releases of CMake render these on every build.
    ("Ninja", dict(build="b$x", sub="d$x", output="o$x"), False),
])
def test_names_that_build_tools_escape(prefix, tmp_path, generator, names, idles):
    source, build, scene, theme, output = named_project(tmp_path, **names)

    def assert_renders_once(*color):
        assert renders(build) and tuple(read_gif(output)[0][0][0, 0, :3]) == color
        assert not idles or not renders(build)

    configure(prefix, source, build, "-G", generator)
    assert_renders_once(255, 0, 0)
    edit(theme, "let paper = #00ff00\n", output)
    assert_renders_once(0, 255, 0)
    theme.unlink()
    assert theme.name in run("cmake", "--build", build, succeeds=False)
    edit(scene, PAPER % "#0000ff", output)
    assert_renders_once(0, 0, 255)
    edit(scene, PAPER % "#ffffff", output)
    assert_renders_once(255, 255, 255)


@pytest.mark.parametrize("generator, place, character, what", [
    (MAKE, "source", "#", "source folder"), (MAKE, "build", "#", "build folder"),
    *((MAKE, "sub", character, "build subfolder") for character in ":#$"),
    (MAKE, "output", ":", "output"), (MAKE, "output", "#", "output"), ("Ninja", "build", "#", "output"),
])
def test_names_that_cmake_cannot_use(prefix, tmp_path, generator, place, character, what):
    version = tuple(map(int, re.findall(r"\d+", run("cmake", "--version"))[:2]))
    if (character, what) == ("#", "output") and version >= (3, 30):
        pytest.skip("this CMake takes a # in an output")
    source, build, *_ = named_project(tmp_path, **{place: f"a{character}b"})
    said = " ".join(configure(prefix, source, build, "-G", generator, succeeds=False).split())
    assert re.search(f"anim_render: the {what} `[^`]*a[{character}]b[^`]*` holds a `[{character}]`", said)


@pytest.mark.parametrize("generator", [MAKE, "Ninja"])
def test_a_generator_expression_is_not_taken_for_a_name(prefix, tmp_path, generator):
    write_files(tmp_path, {
        "CMakeLists.txt": HEAD + "anim_render(OUTPUT $<LOWER_CASE:X>.gif SCENE x.anim)\n"
                                 "add_custom_target(x ALL DEPENDS x.gif)",
        "x.anim": PAPER % "red",
    })
    configure(prefix, tmp_path, tmp_path / "build", "-G", generator)
    assert renders(tmp_path / "build") and (tmp_path / "build/x.gif").exists()


@pytest.mark.parametrize("page, head, name, output", [("pipelines.md", "", "x", "x.gif"),
                                                      ("library.md", HEAD, "badge", "media/badge.gif")])
def test_documented_rule(prefix, tmp_path, page, head, name, output):
    write_files(tmp_path, {
        "CMakeLists.txt": head + documented(page, "cmake", "anim_render("),
        f"{name}.anim": 'param a = 0\nparam status = ""\nscene { size: 4x3; duration: 1s }\n'
                        'assert a == 1 or status == "all good"\n',
    })
    configure(prefix, tmp_path, tmp_path / "build")
    assert renders(tmp_path / "build")
    assert read_gif(tmp_path / "build" / output)[0][0].shape == (6, 8, 4)


@pytest.mark.parametrize("arguments, message", [
    ("SCENE a.anim", "OUTPUT needs a file name"),
    ("OUTPUT a.gif SCENE", "SCENE needs a file name"),
    ("OUTPUT a.gif SCENE a.anim DEFINE a=1", "`DEFINE` is unexpected"),
    ("OUTPUT f_%03d.png SCENE a.anim", "OUTPUT must be one file"),
])
def test_wrong_arguments(prefix, tmp_path, arguments, message):
    write_files(tmp_path, {"CMakeLists.txt": f"{HEAD}anim_render({arguments})\n"})
    assert message in configure(prefix, tmp_path, tmp_path / "build", succeeds=False)
