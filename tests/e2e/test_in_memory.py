"""The server in docs/library.md renders from memory to memory, and creates no file."""

import os
import re
import shutil
import subprocess

import pytest
from builds import is_posix_only
from every_file import NAMED_FILES, write_project
from installing import ROOT, documented, plain_build, run

# Usage: FORMAT [OPTION VALUE]... -- FILE... Each file is uploaded to /upload, which is on no disk.
MAIN = r"""
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    static Upload uploads[64];
    static char paths[64][256], bytes[64][1 << 16];
    static Reply reply;
    AnimContext *context = anim_context_create();
    int at = 2;
    for (; strcmp(words[at], "--") != 0; at += 2) {
        anim_set_option(context, words[at], words[at + 1]);
    }
    for (int i = 0; ++at < count; i++) {
        FILE *file = fopen(words[at], "rb");
        snprintf(paths[i], sizeof *paths, "/upload/%s", words[at]);
        uploads[i] = (Upload){paths[i], bytes[i], fread(bytes[i], 1, sizeof *bytes, file)};
        fclose(file);
    }
    bool is_done = render(context, uploads, words[1], &reply);
    fwrite(reply.data, 1, reply.size, stdout);
    for (size_t i = 0; i < anim_diagnostic_count(context); i++) {
        fputs(anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN), stderr);
    }
    anim_context_free(context);
    return !is_done;
}
"""
UPLOADS = ["main.anim", "overlay.anim", *NAMED_FILES]


@pytest.fixture(scope="module")
def program(animc_path, tmp_path_factory):
    build, folder = plain_build(animc_path), tmp_path_factory.mktemp("server")
    if is_posix_only(animc_path):
        pytest.skip("POSIX has no files in memory")
    (folder / "server.c").write_text(documented("library.md", "c", "anim_export_stream") + MAIN)
    run("cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "server.c", f"-I{ROOT}/include",
        f"-L{build}", f"-Wl,-rpath,{build}", "-lanim", "-o", "server", cwd=folder)
    return folder / "server"


@pytest.fixture
def serve(program, tmp_path):
    """Runs the server with nowhere to put a temporary file."""
    write_project(tmp_path)

    def call(form, *options, uploads=UPLOADS, status=0, before=()):
        result = subprocess.run([*before, program, form, *options, "--", *uploads], cwd=tmp_path, check=False,
                                env={**os.environ, "TMPDIR": "/absent"}, capture_output=True, timeout=300)
        assert result.returncode == status, result.stderr.decode()
        return result.stdout if status == 0 else result.stderr.decode()

    return call


@pytest.mark.parametrize("line", [
    "gif", "apng", "webp", "svg", "ppm", "ans", "png frames 1", "png sheet 2", "gif max-size 2K min-width 20",
    "webp max-size 2K", "webp quality 50 speed 2 crop 60x40+2+2 max-idle 1s width 90",
    pytest.param("mp4", marks=pytest.mark.tools), pytest.param("webm max-size 3K", marks=pytest.mark.tools),
])
def test_the_bytes_are_the_commands(animc, serve, tmp_path, line):
    form, *options = line.split()
    write_project(tmp_path, videos=form != "svg")  # they have no vector form
    flags = [f"--{name}={value}" for name, value in zip(options[::2], options[1::2])]
    animc("main.anim", "--overlay", "overlay.anim", "-o", f"out.{form}", *flags)
    assert serve(form, "overlay", "/upload/overlay.anim", *options) == (tmp_path / f"out.{form}").read_bytes()


def test_every_file_comes_from_the_host(serve):
    for name in UPLOADS:
        errors = serve("gif", "overlay", "/upload/overlay.anim", uploads=set(UPLOADS) - {name}, status=1)
        assert os.path.basename(name) in errors


def test_a_grids_font_comes_from_the_host(animc, serve, scene, tmp_path):
    animc(scene('scene { grid: 2x1 }\ntext { content: "a" }', "main.anim"), "--font", "fonts/pair.ttc#1")
    assert serve("gif", "font", "/upload/fonts/pair.ttc#1") == (tmp_path / "main.gif").read_bytes()


@pytest.mark.tools
def test_a_film_comes_from_the_host(animc, serve, scene, tmp_path):
    animc("reels/delays.gif", "-o", "in.mp4")
    animc(scene('video { file: "in.mp4" }\nvideo { file: "in.mp4"; from: 0.2s; x: 9 }', "main.anim"))
    assert serve("gif", uploads=["main.anim", "in.mp4"]) == (tmp_path / "main.gif").read_bytes()


def test_reversing_needs_a_scratch_file(serve):
    assert "set TMPDIR" in serve("gif", "reverse", "true", status=1)


def test_a_reply_that_is_too_long_stops_the_export(serve):
    assert "<stream>: error: cannot write: File too large" in serve("ppm", "scale", "16", status=1)


@pytest.mark.tools
@pytest.mark.parametrize("form", ["gif", "webp", "svg"])
def test_no_call_makes_a_file(serve, tmp_path, form):
    tracer = ["strace", "-f", "-qq", "-e", "trace=%file", "-o", "calls"]
    if not shutil.which("strace") or subprocess.run([*tracer, "true"], cwd=tmp_path, check=False).returncode:
        pytest.skip("cannot trace calls")
    write_project(tmp_path, videos=form != "svg")
    serve(form, "overlay", "/upload/overlay.anim", before=tracer)
    calls = (tmp_path / "calls").read_text()
    assert '"main.anim", O_RDONLY' in calls
    assert not re.search(r"O_CREAT|O_TMPFILE|O_WRONLY|O_RDWR", calls)
    assert not re.search(r"\b(creat|mkdir|mknod|rename|link|symlink)\w*\(", calls)
