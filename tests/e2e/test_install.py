"""The installed command and library, the Debian package, and a build inside another project."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from installing import ROOT, documented, pack, plain_build, run
from pictures import read_gif
from test_reference import leads_somewhere, relative_links

EXAMPLE = documented("library.md", "c")
# The scene that the example holds.
SCENE = "".join(json.loads(line) for line in re.findall(r'^    (".*\\n");?$', EXAMPLE, re.MULTILINE))
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


@pytest.fixture
def hello(animc, scene, tmp_path):
    """The GIF that the example should write."""
    animc(scene(SCENE, "hello.anim"), "-D", "name=C", "-o", "expected.gif")
    frames = read_gif(tmp_path / "expected.gif")
    assert len(frames) == 10 and (frames[0][0] == 255).all(axis=2).sum() > 50, "the text shows"
    (tmp_path / "hello.c").write_text(EXAMPLE)
    return (tmp_path / "expected.gif").read_bytes()


def assert_example_works(program, hello, **env):
    assert run(program, cwd=program.parent, **env) == "160x40, corner #102030\n"
    assert (program.parent / "hello.gif").read_bytes() == hello
    (program.parent / "hello.gif").unlink()


def assert_stands_alone(prefix, hello, folder):
    """It renders text, and nothing in it could lead back to the checkout."""
    run("env", "-i", prefix / "bin/animc", "hello.anim", "-D", "name=C", "-o", "alone.gif", cwd=folder)
    assert (folder / "alone.gif").read_bytes() == hello
    for path in prefix.rglob("*"):
        assert prefix.resolve() in path.resolve().parents
        if path.suffix in (".pc", ".cmake"):
            assert f"{ROOT}/" not in path.read_text(), path
    for path in (prefix / "bin/animc", library(prefix, "libanim.so")):
        assert not re.search("RPATH|RUNPATH", run("readelf", "-d", path))


def library(prefix, name):
    return next(prefix.rglob(name))


def links_libanim(program):
    return "[libanim.so.1]" in run("readelf", "-d", program)


def test_install_stands_alone(prefix, hello, tmp_path):
    assert_stands_alone(prefix, hello, tmp_path)
    docs = prefix / "share/doc/animc"
    assert "Bitstream" in (docs / "LICENSE.fonts").read_text()
    assert "Inter" in (docs / "LICENSE.inter").read_text()
    for path in [ROOT / "LICENSE", ROOT / "docs/language.md", *(ROOT / "grammar").rglob("[!.]*.*")]:
        assert (docs / path.relative_to(ROOT)).read_bytes() == path.read_bytes()


def test_installed_pages_link_only_to_what_is_installed(prefix):
    links = [(page, link) for page in prefix.rglob("*.md") for link in relative_links(page)]
    assert len(links) > 300
    assert [f"{page.name}: {link}" for page, link in links if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("name, table", [("libanim.so", "--dynamic"), ("libanim.a", "--extern-only")])
def test_library_defines_only_what_the_header_declares(prefix, name, table):
    header = (prefix / "include/anim/anim.h").read_text()
    declared = re.findall(r"^ANIM_API [^(]*\b(anim_\w+)\(", header, re.M)
    defined = re.findall(r"^\w+ \w (\S+)$", run("nm", table, "--defined-only", library(prefix, name)), re.M)
    assert "anim_draw" in declared
    assert sorted(defined) == sorted(declared)


def test_pkg_config(prefix, hello, tmp_path):
    libdir = library(prefix, "libanim.so").parent
    # A name that the library also has inside.
    (tmp_path / "hello.c").write_text(EXAMPLE + "int report = 1;\n")
    run("sh", "-ec", documented("library.md", "sh"), cwd=tmp_path, PKG_CONFIG_PATH=libdir / "pkgconfig")
    assert links_libanim(tmp_path / "hello") and not links_libanim(tmp_path / "hello_static")
    assert_example_works(tmp_path / "hello", hello, LD_LIBRARY_PATH=libdir)
    assert_example_works(tmp_path / "hello_static", hello)


@pytest.mark.parametrize("compiler", ["cc -std=c99", "c++ -std=c++11 -x c++"])
def test_example_in_strict_c_and_cpp(prefix, hello, tmp_path, compiler):
    libdir = library(prefix, "libanim.so").parent
    run(*compiler.split(), *STRICT, "hello.c", f"-I{prefix}/include", f"-L{libdir}", "-lanim", cwd=tmp_path)
    assert_example_works(tmp_path / "a.out", hello, LD_LIBRARY_PATH=libdir)


def test_find_package(prefix, hello, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(documented("library.md", "cmake", "find_package") + """
        find_package(anim REQUIRED)
        add_executable(hello_static hello.c)
        target_link_libraries(hello_static PRIVATE anim::static)
        find_package(anim 2.0 QUIET)
        message(STATUS "version 2: ${anim_FOUND}")
        """)
    build = tmp_path / "build"
    assert "version 2: 0" in run("cmake", "-S", tmp_path, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    assert links_libanim(build / "hello") and not links_libanim(build / "hello_static")
    assert_example_works(build / "hello", hello)
    assert_example_works(build / "hello_static", hello)


@pytest.fixture(scope="module")
def package(animc_path, tmp_path_factory):
    return pack("make_deb.sh", animc_path, tmp_path_factory.mktemp("deb"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("lintian"), reason="lintian is not installed")
def test_lintian_finds_no_error(package):
    run("lintian", "--fail-on", "error", package)


@pytest.mark.slow
def test_debian_package(package, hello, tmp_path):
    depends = run("dpkg-deb", "--field", package, "Depends")
    names = "c6 civetweb png gif jpeg webp lcms2 expat csv deflate freetype harfbuzz fribidi utf8proc"
    for name in names.split():
        assert f"lib{name}" in depends
    assert "-dev" not in depends and "fonts" not in depends
    run("dpkg-deb", "-x", package, tmp_path / "unpacked")
    usr = tmp_path / "unpacked/usr"
    assert_stands_alone(usr, hello, tmp_path)
    terms = (usr / "share/doc/animc/copyright").read_text()
    assert (ROOT / "LICENSE").read_text() in terms and "Bitstream" in terms and "Open Font License" in terms


def make_repository(folder):
    for name in ("src", "include", "packaging"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "Add the sources"]):
        run("git", *command, cwd=folder, GIT_CONFIG_GLOBAL=os.devnull)
    return folder


@pytest.mark.slow
def test_fetch_content(animc_path, hello, tmp_path):
    plain_build(animc_path)
    repository = make_repository(tmp_path / "repository")
    project = documented("library.md", "cmake", "find_package")
    project = re.sub("find_package.*", documented("library.md", "cmake", "FetchContent"), project)
    (tmp_path / "CMakeLists.txt").write_text(project + """
        enable_testing()
        anim_render(OUTPUT rendered.gif SCENE hello.anim DEFINES name=C)
        add_custom_target(media ALL DEPENDS rendered.gif)
        """)
    build = tmp_path / "the build"
    launcher = ["-DCMAKE_C_COMPILER_LAUNCHER=ccache"] if shutil.which("ccache") else []
    run("cmake", "-S", tmp_path, "-B", build, f"-DANIM_URL={repository.as_uri()}", *launcher,
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", CFLAGS="")
    run("cmake", "--build", build, "--parallel", os.cpu_count(), CCACHE_BASEDIR=tmp_path)
    assert (build / "rendered.gif").read_bytes() == hello

    commands = {Path(entry["file"]).name: entry["command"]
                for entry in json.loads((build / "compile_commands.json").read_text())}
    assert " -O2" in commands["painter.c"]
    assert not re.search(" -[OWDf]", commands["hello.c"])
    assert not list(build.rglob("libanim.so*"))
    assert "Total Tests: 0" in run("ctest", "-N", cwd=build)
    run("cmake", "--install", build, "--prefix", tmp_path / "nothing")
    assert not (tmp_path / "nothing").exists()

    shutil.rmtree(repository)
    shutil.rmtree(build / "_deps")
    assert_example_works(build / "hello", hello)
