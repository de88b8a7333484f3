"""The tarball, unpacked in a chroot that has only the C library: no /proc, /dev, /etc or locales."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from installing import ROOT, documented, pack, run, write_files
from lsp_client import Editor
from preview import serving

pytestmark = [pytest.mark.slow,
              pytest.mark.skipif(not shutil.which("patchelf"), reason="patchelf is not installed")]

PLACE = "opt/my tools: $LIB #1"
C_LIBRARY = r"ld-linux.*|lib(c|m|pthread|dl|rt)\.so\..*"
NOBODY = 65534
HELLO = 'scene { size: 64x16; duration: 0.2s }\ntext { content: "H\u00e9 \u05d0\u05d1"; x: t * 10 }\n'


def libraries_of(program, **env):
    """The file of each library that it loads, by the library's name."""
    files = re.findall(r"^\t(?:\S+ => )?(/.*) \(0x", run("ldd", program, **env), re.MULTILINE)
    return {Path(file).name: Path(file) for file in files}


@pytest.fixture(scope="module")
def tarball(animc_path, tmp_path_factory):
    return pack("make_tarball.sh", animc_path, tmp_path_factory.mktemp("tarball"))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    folder.chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def unpacked(tarball, root):
    (root / PLACE).mkdir(parents=True)
    run("tar", "-xf", tarball, "--strip-components=1", cwd=root / PLACE)
    return root / PLACE


@pytest.fixture(scope="module")
def confined(animc_path, root, unpacked, tmp_path_factory):
    """A script that runs animc in the chroot, through a link and not as root. Call it from below root/tmp."""
    enter = ["unshare", *([f"--setuid={NOBODY}", f"--setgid={NOBODY}"] if os.geteuid() == 0 else ["-c"])]
    probe = subprocess.run(["env", *enter, "--root=/", "true"], capture_output=True, text=True, check=False)
    if probe.returncode != 0:
        pytest.skip(f"a chroot is not permitted here: {probe.stderr.strip()}")
    for name, file in libraries_of(animc_path).items():
        if re.fullmatch(C_LIBRARY, name):
            copy = root / file.relative_to("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
    # iconv's encodings are modules of the C library.
    modules = libraries_of(animc_path)["libc.so.6"].resolve().parent / "gconv"
    shutil.copytree(modules, root / modules.relative_to("/"))
    (root / "animc").symlink_to(f"{PLACE}/bin/animc")
    run("chmod", "-R", "a+rX", root)
    (root / "tmp").mkdir()
    script = tmp_path_factory.mktemp("confined") / "animc"
    script.write_text(f"""#!/bin/sh
        root={shlex.quote(str(root))}
        chmod -R a+rwX "$root/tmp"
        exec env -i TERM="$TERM" {shutil.which("unshare")} {" ".join(enter[1:])} \\
            --root="$root" --wd="${{PWD#"$root"}}" /animc "$@"
        """)
    script.chmod(0o755)
    return script


@pytest.fixture
def folder(root, confined):
    """A folder in the chroot, with hello.anim."""
    yield write_files(root / "tmp/work", {"hello.anim": HELLO})
    shutil.rmtree(root / "tmp/work")


def test_recorded_commands_work_in_the_chroot(root, confined):
    said = run(sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/compat",
               "-k", "not films", cwd=ROOT, ANIMC=confined, TMPDIR=root / "tmp")
    assert int(re.search(r"(\d+) passed", said)[1]) > 20


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_same_bytes_as_the_build(animc_path, confined, folder, encoding):
    (folder / "hello.anim").write_text(HELLO, encoding=encoding)
    suffixes = ("gif", "webp", "apng")
    for name, program in (("ours", confined), ("built", animc_path)):
        run(program, "hello.anim", *(f"--output={name}.{suffix}" for suffix in suffixes), cwd=folder)
    for suffix in suffixes:
        assert (folder / f"ours.{suffix}").read_bytes() == (folder / f"built.{suffix}").read_bytes()


def test_serve_in_the_chroot(animc_path, confined, folder):
    run(animc_path, "hello.anim", cwd=folder)
    with serving(confined, "hello.anim", "--port", 0, cwd=folder) as server:
        with server.send(server.root) as page:
            assert page.status == 200 and b"<script" in page.read()
        result, pixels = server.ask("frame")
        assert result["ok"] and any(pixels)
        assert server.ask("export", format="gif")[1] == (folder / "hello.gif").read_bytes()


def test_language_server_in_the_chroot(confined, folder):
    editor = Editor(confined, folder)
    editor.type("circle { radios: 1 }")
    assert "radios" in editor.diagnostics("scene.anim")["scene.anim"][0]["message"]
    editor.quit()


def test_a_film_asks_for_ffmpeg(confined, folder):
    assert "ffmpeg" in run(confined, "hello.anim", "-o", "hello.mp4", cwd=folder, succeeds=False)


def test_its_own_libraries_come_first(animc_path, unpacked):
    system = libraries_of(animc_path)["libfreetype.so.6"].parent
    for program in (unpacked / "lib/animc/animc", next(unpacked.rglob("libanim.so"))):
        loaded = libraries_of(program, LD_LIBRARY_PATH=system)
        assert "libglib-2.0.so.0" in loaded
        for name, file in loaded.items():
            assert re.fullmatch(C_LIBRARY, name) or file.parent.samefile(unpacked / "lib/animc"), file


def test_a_copy_of_the_launcher_says_what_is_wrong(unpacked, tmp_path):
    copy = shutil.copy(unpacked / "bin/animc", tmp_path)
    assert "link to its bin/animc" in run(copy, "--version", succeeds=False)


def test_each_library_comes_with_its_licence_and_source(animc_path, unpacked):
    docs = unpacked / "share/doc/animc"
    index = (docs / "licenses/README").read_text()
    rows = re.findall(r"^(lib\S+) +(.*?) +(\S+)=\S+$", index, re.MULTILINE)
    system = libraries_of(animc_path)
    carried = {path.name for path in (unpacked / "lib/animc").glob("lib*")}
    assert {row[0] for row in rows} == carried
    assert carried == {name for name in system if not re.fullmatch(C_LIBRARY, name)}
    for name, licence, source in rows:
        assert not re.search(r"\bA?GPL", licence)
        assert "copyright" in (docs / f"licenses/{source}.txt").read_text().lower()
        assert (unpacked / "lib/animc" / name).read_bytes() == system[name].read_bytes()
    for name, words in [("licenses/LGPL-2.1.txt", "LESSER GENERAL PUBLIC"), ("LICENSE", "MIT"),
                        ("LICENSE.fonts", "Bitstream"), ("LICENSE.inter", "Open Font License")]:
        assert words in (docs / name).read_text()


def test_an_unlisted_library_is_refused(animc_path, tarball, tmp_path):
    copy = shutil.copytree(ROOT / "packaging", tmp_path / "packaging")
    listed = copy / "carried_libraries.txt"
    listed.write_text(listed.read_text().replace("\nexpat", "\n#"))
    said = run(copy / "make_tarball.sh", animc_path.parent, tmp_path, succeeds=False, SOURCE_DATE_EPOCH=0)
    assert "libexpat.so.1; check its licence" in said and not (tmp_path / tarball.name).exists()


def test_packing_again_gives_the_same_bytes(animc_path, tarball, tmp_path):
    assert pack("make_tarball.sh", animc_path, tmp_path).read_bytes() == tarball.read_bytes()
    with tarfile.open(tarball) as archive:
        assert len({(each.uid, each.gid, each.uname, each.mtime, each.name.split("/")[0])
                    for each in archive}) == 1


def test_the_actions_recipe_installs_it_and_cmake_finds_it(tarball, tmp_path):
    [step] = set(re.findall(r"- run: (.*tar -x.*)", documented("pipelines.md", "yaml")))
    write_files(tmp_path, {
        "CMakeLists.txt": documented("library.md", "cmake", "find_package")
        + "anim_render(OUTPUT x.gif SCENE x.anim)\nadd_custom_target(x ALL DEPENDS x.gif)\n",
        "hello.c": documented("library.md", "c"), "x.anim": HELLO,
    })
    for name in ("tools", "runner temp"):
        (tmp_path / name).mkdir()
    shutil.copy(tarball, tmp_path / "tools")
    run("bash", "-ec", step, cwd=tmp_path, RUNNER_TEMP=tmp_path / "runner temp",
        GITHUB_PATH=tmp_path / "path")
    [added] = (tmp_path / "path").read_text().splitlines()
    run("sh", "-ec", "animc x.anim && cmake -B build && cmake --build build && build/hello", cwd=tmp_path,
        PATH=f"{added}:{os.environ['PATH']}")
    assert f"anim_DIR:PATH={Path(added).parent}/" in (tmp_path / "build/CMakeCache.txt").read_text()
    assert (tmp_path / "build/x.gif").read_bytes() == (tmp_path / "x.gif").read_bytes()
    assert (tmp_path / "hello.gif").exists()
