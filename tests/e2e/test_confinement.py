"""A stranger's scene reads only below its roots, and its text stays text."""

import csv
import io
import json
import os
import pty
import re
import shutil
import subprocess

import pytest
from every_file import NAMED_FILES, write_project
from PIL import Image

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf"
FRAME = {"frame": {"x": 0, "y": 0, "w": 1, "h": 1}}
OUTSIDE = "is outside the folders that the scene may read"

# What names a file, and the file. The sheets are written by `read`.
READERS = {
    "import": ('import "PATH"', "secret.anim"),
    "image": ('sprite { image: "PATH" }', "secret.png"),
    "sheet": ('sprite { image: "PATH" }', "secret-sheet.json"),
    "font": ('text { content: "a"; font: "PATH" }', "secret.ttf"),
    "fallback": ('text { content: "a"; font: ["sans", "PATH"] }', "secret.ttf"),
    "data": ('let rows = data("PATH")', "secret.json"),
    "tilemap": ('tilemap { image: "PATH"; cell: 1x1; map: [[0]] }', "secret.png"),
    "define": ('param file = ""\nlet rows = data(file)', "secret.json"),
    "image in a sheet": ('sprite { image: "names-image.json" }', "secret.png"),
    "pack in a sheet": ('sprite { image: "names-pack.json" }', "secret-sheet.json"),
}


@pytest.fixture
def project(tmp_path):
    """The root. Beside it is `project-private`, whose name starts as the root's does."""
    root, private = tmp_path / "project", tmp_path / "project-private"
    (root / "sub").mkdir(parents=True)
    private.mkdir()
    (private / "secret.anim").write_text("let hidden = 1")
    (private / "secret.json").write_text("[1]")
    (private / "secret-sheet.json").write_text(
        json.dumps({"frames": [{"filename": "b", **FRAME}], "meta": {"image": "secret.png"}}))
    for path in (private / "secret.png", root / "own.png"):
        Image.new("RGB", (1, 1)).save(path)
    if os.path.exists(FONT):
        shutil.copy(FONT, private / "secret.ttf")
    (root / "folder").symlink_to(private)
    return root


@pytest.fixture(params=READERS)
def reader(request):
    if READERS[request.param][1].endswith(".ttf") and not os.path.exists(FONT):
        pytest.skip("no font file")
    return request.param


@pytest.fixture
def read(animc, project, reader):
    def run(path, *options, status=1):
        frames = [{"filename": "a", **FRAME}]
        (project / "names-image.json").write_text(json.dumps({"frames": frames, "meta": {"image": path}}))
        (project / "names-pack.json").write_text(
            json.dumps({"frames": frames, "animations": {"walk": ["a", "b"]},
                        "meta": {"image": "own.png", "related_multi_packs": [path]}}))
        (project / "scene.anim").write_text(READERS[reader][0].replace("PATH", path))
        define = ["-D", f"file={path}"] if reader == "define" else []
        return animc("check", "scene.anim", *define, *options, cwd=project, status=status).stderr

    return run


def test_every_way_out_needs_a_root_and_tells_nothing(read, reader, project):
    private = project.with_name("project-private")
    name = READERS[reader][1]
    (project / "link.x").symlink_to(private / name)
    (project / "chain.x").symlink_to("sub/../link.x")
    paths = [f"../project-private/{name}", f"sub/../../project-private/{name}", str(private / name),
             f"nowhere/../../project-private/{name}", f"folder/{name}", f"folder/../project-private/{name}"]
    # A pack's image lies beside the name that led to it.
    for path in paths + ["link.x", "chain.x"] * (not name.endswith("sheet.json")):
        read(path, "--root", private, status=0)
    paths += ["link.x", "chain.x"]
    refusals = [read(path) for path in paths]
    assert all("cannot find" in text if " in a sheet" in reader else OUTSIDE in text for text in refusals)

    (private / name).rename(private / f"{name}x")  # near enough to be suggested
    assert [read(path) for path in paths] == refusals
    (private / name).symlink_to(name)
    assert [read(path) for path in paths] == refusals


@pytest.mark.parametrize("name", NAMED_FILES)
def test_no_kind_of_file_is_read_through_a_link_that_leads_out(animc, tmp_path, name):
    root, moved = write_project(tmp_path / "project"), tmp_path / "private" / os.path.basename(name)
    moved.parent.mkdir()
    (root / name).rename(moved)
    (root / name).symlink_to(moved)
    command = ["info", "main.anim", "--overlay", "overlay.anim"]
    animc(*command, "--root", moved.parent, cwd=root)
    refusal = animc(*command, cwd=root, status=1).stderr
    assert OUTSIDE in refusal or "cannot find" in refusal
    moved.unlink()
    assert animc(*command, cwd=root, status=1).stderr == refusal


@pytest.mark.parametrize("make, cause", [
    (os.mkfifo, "a pipe or a device"), (os.mkdir, "it is a folder"),
    (lambda path: path.symlink_to(path.name), "in a circle|cannot find"),
    (lambda path: path.symlink_to("nothing"), "no such file|cannot find")],
    ids=["pipe", "folder", "loop", "dangling"])
def test_only_regular_files_are_read(read, project, make, cause):
    make(project / "odd.x")
    assert re.search(cause, read("odd.x"))


def test_a_device_is_refused_even_below_a_root(animc, scene):
    ours, theirs = pty.openpty()
    device = os.ttyname(theirs)
    name = scene(f'let rows = data("{device}")')
    result = animc("check", name, "--root", os.path.dirname(device), status=1)
    os.close(ours)
    os.close(theirs)
    assert "a pipe or a device" in result.stderr


def test_a_file_read_through_a_missing_folder_is_still_an_input(animc, project):
    before = (project / "own.png").read_bytes()
    (project / "scene.anim").write_text('sprite { image: "nowhere/../own.png" }')
    assert animc("scene.anim", "-o", "own.png", cwd=project, status=None).returncode != 0
    assert (project / "own.png").read_bytes() == before


def test_an_import_tells_nothing_of_folders_that_it_passes(animc, project):
    (project / "theme.anim").write_text("let gap = 1")
    for folder in ("project-private", "absent"):
        (project / "scene.anim").write_text(
            f'import "theme.anim"\nimport "../{folder}/../project/theme.anim"')
        animc("check", "scene.anim", cwd=project)


# A window title, a C1 screen erase, a bell, a return, a backspace and two bidirectional controls.
HOSTILE = "a\x1b]0;title\x07\x9b2J\r\x08\x7f\u202e\u2066z"
ESCAPED = "".join(f"\\u{{{ord(character):x}}}" for character in HOSTILE)
RAW = HOSTILE.replace("\r", "")
FILE_NAME = HOSTILE + "\udcff\udc9b"
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\udc80-\udcff]")
COLOURS = re.compile(r"\x1b\[[0-9;]*m")


@pytest.fixture
def printed(animc_path, tmp_path):
    """Both streams, without the translation of line ends that would hide a return."""

    def run(*args, status=0):
        result = subprocess.run([animc_path, *args], cwd=tmp_path, stdin=subprocess.DEVNULL, timeout=60,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        assert result.returncode == status, result.stdout
        return result.stdout.decode(errors="surrogateescape")

    return run


def assert_only_text(text, mark="title"):
    assert mark in text
    assert not CONTROLS.search(text), text


@pytest.mark.parametrize("source", [
    f'assert false, "{ESCAPED}"', f'assert "{ESCAPED}" == "b"', f"let a = b // {RAW}", f"let a = '{RAW}'",
    f'import "{ESCAPED}"', f'let a = {{ "{ESCAPED}": 1 }}["{ESCAPED}!"]', 'let a = data("bad.json")',
    'let a = data("title-x")', f'sprite {{ state a {{ circle {{ radius: 1 }} }}; state: "{ESCAPED}" }}',
    'sprite { image: "sheet.json" }', f'circle {{ radius: 1; fill: "{ESCAPED}" }}',
    f'path {{ d: "{ESCAPED}" }}'])
def test_diagnostics(printed, scene, tmp_path, source):
    (tmp_path / "bad.json").write_text(f'["{RAW}" oops]')
    (tmp_path / "sheet.json").write_text(json.dumps({"frames": [FRAME], "meta": {"image": HOSTILE}}))
    (tmp_path / "title\x1bx").touch()
    for name in (scene(source), scene(source, FILE_NAME + ".anim")):
        assert_only_text(printed("check", name, status=1))
        lines = printed("check", name, "--diagnostics", "json", status=1)
        assert_only_text(lines, "error")
        assert all(json.loads(line)["message"] for line in lines.splitlines())


@pytest.mark.parametrize("args, status", [
    (["-D", f"{FILE_NAME}=1"], 2), (["-D", f"n={FILE_NAME}"], 2), (["-D", FILE_NAME], 2),
    ([f"--{FILE_NAME}"], 2),
    (["--root", FILE_NAME], 2), (["--frames", FILE_NAME], 2), (["-o", f"scene.anim/{FILE_NAME}.gif"], 1),
    (["-o", f"{FILE_NAME}.gif", "--verify"], 1), (["--font", FILE_NAME], 1)])
def test_command_lines(printed, scene, args, status):
    assert_only_text(printed(scene("scene { grid: 1x1 }\nparam n = 1"), *args, status=status))


def test_info_and_fmt(printed, scene):
    name = scene(f'param a = ""\nparam b = [{{ "{ESCAPED}": "{ESCAPED}" }}]\nlet  c = 1', FILE_NAME + ".anim")
    assert_only_text(printed("info", name, "-D", f"a={HOSTILE}"))
    described = printed("info", name, "-D", f"a={HOSTILE}", "--json")
    assert_only_text(described)
    assert json.dumps(HOSTILE) in json.dumps(json.loads(described))
    assert_only_text(printed("fmt", "--check", name, status=1))


@pytest.fixture(params=["scene", "define", "data", "marks", "txt", "ans"])
def hostile_frames(request, scene, tmp_path):
    """Arguments that give text frames which hold "az", and try to hold more."""
    grid = 'scene { grid: 40x2; blank: " " }\n'
    (tmp_path / "d.json").write_text(json.dumps(HOSTILE))
    reel = f"az{RAW}\x1b[2J\x1b[?1049h\x1bPq\x1b\\\x1b[6n\x1bcaz\n"
    return {
        "scene": lambda: [scene(grid + f'text {{ content: "az{ESCAPED}" }}')],
        "define": lambda: [scene(grid + 'param a = ""\ntext { content: a }'), "-D", f"a=az{HOSTILE}"],
        "data": lambda: [scene(grid + 'text { content: "az" + data("d.json") }')],
        "marks": lambda: [scene(grid + 'text { content: "az\\u{202e}\\u{301}\\u{9b}\\u{200d}" }')],
        "txt": lambda: [scene(reel, "reel.txt")],
        "ans": lambda: [scene(reel, "reel.ans")],
    }[request.param]()


def test_text_outputs(printed, hostile_frames, tmp_path):
    assert not CONTROLS.search(printed(*hostile_frames, "-o", "out.txt", "-o", "out.ans"))
    assert_only_text((tmp_path / "out.txt").read_bytes().decode(), "az")
    assert_only_text(COLOURS.sub("", (tmp_path / "out.ans").read_bytes().decode()), "az")


@pytest.fixture
def on_terminal(animc_path, tmp_path):
    def run(*args):
        ours, theirs = pty.openpty()
        with subprocess.Popen([animc_path, *args], cwd=tmp_path, stdin=theirs, stdout=theirs, stderr=theirs,
                              env={**os.environ, "TERM": "xterm"}, start_new_session=True) as process:
            os.close(theirs)
            shown = b""
            try:
                while chunk := os.read(ours, 4096):
                    shown += chunk
                    if b"quit" in shown:
                        os.write(ours, b"q")
            except OSError:
                pass  # the other side has closed
        os.close(ours)
        assert process.returncode == 0, shown
        return shown.decode(errors="surrogateescape")

    return run


def test_play(on_terminal, hostile_frames):
    shown = on_terminal("play", *hostile_frames, "--plays", "1")
    assert shown.count("\x1b[?1049h") <= 1 and "\x1b[6n" not in shown
    assert_only_text(re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r\n", "", shown), "az")


def test_summaries(on_terminal, scene):
    name = scene("scene  { grid: 1x1 }", FILE_NAME + ".anim")
    for args in ([name], ["fmt", name], ["new", FILE_NAME + "2"]):
        assert_only_text(re.sub(r"\r\n|\r\x1b\[K", "", COLOURS.sub("", on_terminal(*args))))


def test_sheet_json(printed, scene, tmp_path):
    name = 'a"\\' + FILE_NAME
    printed(scene("scene { size: 1x1; duration: 2f }"), "--sheet", "2", "-o", name + ".png")
    text = (tmp_path / (name + ".json")).read_bytes().decode()
    assert_only_text(text)
    assert json.loads(text)["meta"]["image"] == 'a"\\' + HOSTILE + "\ufffd\ufffd.png"


@pytest.mark.parametrize("name", ["a\nall: ; false", "a;false", "a|b", "a=b", HOSTILE])
def test_depfile_refuses_names_that_make_would_obey(printed, scene, tmp_path, name):
    (tmp_path / name).write_text("1")
    source = scene('scene { grid: 1x1 }\nparam file = ""\nlet a = data(file)')
    refusal = printed(source, "-D", f"file={name}", "-o", "a.txt", "--depfile", "a.d", status=1)
    assert_only_text(refusal, "depfile")
    assert not (tmp_path / "a.d").exists()


def test_depfile_escapes_variables(printed, scene, tmp_path):
    (tmp_path / "$(a) #.json").write_text("1")
    printed(scene('scene { grid: 1x1 }\nlet a = data("$(a) #.json")'), "-o", "a.txt", "--depfile", "a.d")
    assert r"$$(a)\ \#.json" in (tmp_path / "a.d").read_text()


@pytest.mark.parametrize("value, cell", [
    ("=1+1", "'=1+1"), ("+A1", "'+A1"), ("-A1", "'-A1"), ("@SUM(A1)", "'@SUM(A1)"), (" =1", "' =1"),
    ("\t=1", "\\t=1"), ("\r=1", "\\u{d}=1"), ('a",=1', 'a",=1'), ("a\n=1", "a\\n=1"), ("-1.5", "-1.5"),
    ("\x1b[2J", "\\u{1b}[2J")])
def test_trace(printed, scene, value, cell):
    table = printed("trace", scene('param a = ""'), "a", "-D", f"a={value}")
    assert list(csv.reader(io.StringIO(table))) == [["frame", "t", "a"], ["0", "0", cell]]
