"""Files as editors and other systems save them give the clean file's result, or a message with the cause."""

import gzip
import json
import os
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest
from PIL import Image


def nfd(text):
    return unicodedata.normalize("NFD", text)


def nfc(text):
    return unicodedata.normalize("NFC", text)


SAVINGS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed ends": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "notepad": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "nfd": lambda text: nfd(text).encode(),
    "tabs": lambda text: text.replace("\n  ", "\n\t").encode(),
    "blank lines": lambda text: f"\n \n{text}\n\t\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
}

REFUSALS = {
    "cp1252": "UTF-8",
    "utf-16-le": "UTF-16 without a byte order mark",
}

FILES = {
    "scene.anim": '''import "my parts/thème.anim"
scene { grid: 12x3 }
let row = data("my parts/données.json")
text { x: größe; content: art }
text { x: 幅 * 4; content: "{row.name} {row.größe}" }
''',
    "my parts/thème.anim": '// Le thème\nlet größe = 1\nlet 幅 = 1.25\nlet art = """\n  é\n   ж\n  """\n',
    "my parts/données.json": '{\n  "name": "Zoë",\n  "größe": 1.5\n}\n',
}
PICTURE = ".é...Zoë.1.5\n..ж.........\n............\n"

SHEET = json.dumps({
    "frames": [{"frame": {"x": x, "y": 0, "w": 1, "h": 1}, "duration": 100} for x in range(2)],
    "meta": {"image": "strip.png", "frameTags": [{"name": "arrêt", "from": 0, "to": 0},
                                                 {"name": "marché", "from": 1, "to": 1}]},
}, indent=2, ensure_ascii=False) + "\n"

REEL = "é.\n.x\n\f\n.é\nx.\n"


@pytest.fixture
def project(scene):
    for name, text in FILES.items():
        scene(text, name)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", FILES)
def test_scenes_imports_and_data(animc, project, tmp_path, name, saving):
    saved = SAVINGS[saving](FILES[name])
    # Files' names are bytes, and are tested apart.
    for path in FILES:
        saved = saved.replace(nfd(path).encode(), path.encode())
    (tmp_path / name).write_bytes(saved)
    result = animc("scene.anim", "-o", "-", "--format", "txt", "--strict")
    assert nfc(result.stdout) == PICTURE


@pytest.mark.parametrize("saving", [name for name in SAVINGS if name != "nfd"])
def test_fmt_keeps_the_meaning(animc, project, tmp_path, saving):
    for name in list(FILES)[:2]:
        (tmp_path / name).write_bytes(SAVINGS[saving](FILES[name]))
        animc("fmt", name)
        animc("fmt", "--check", name)
    assert animc("scene.anim", "-o", "-", "--format", "txt").stdout == PICTURE


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("block", ["", "state marché { loop: false }"])
def test_sprite_json(animc, scene, tmp_path, saving, block):
    Image.frombytes("RGB", (2, 1), b"\xff\0\0\0\0\xff").save(tmp_path / "strip.png")
    (tmp_path / "sheet.json").write_bytes(SAVINGS[saving](SHEET))
    name = scene('scene { size: 1x1; duration: 1f }\n'
                 f'sprite {{ image: "sheet.json"; state: "marché"; {block} }}')
    animc(name, "-o", "a.png")
    assert Image.open(tmp_path / "a.png").convert("RGB").getpixel((0, 0)) == (0, 0, 255)


# Spaces and empty rows are part of a text frame's picture.
@pytest.mark.parametrize("saving", sorted(SAVINGS.keys() - {"blank lines", "trailing spaces"}))
@pytest.mark.parametrize("name, text", [("a reel.txt", REEL),
                                        ("a reel.ans", REEL.replace("x", "\x1b[31mx\x1b[m"))])
def test_text_reels(animc, tmp_path, name, text, saving):
    (tmp_path / name).write_bytes(SAVINGS[saving](text))
    assert nfc(animc(name, "-o", "-", "--format", "txt", "--strict").stdout) == REEL


DRAWING = '''<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1">
  <style>
  .a,
  .b { fill: #00f }
  </style>
  <path id="côté" class="b
  c" d="M0 0
  h1v1h-1z"/>
  <rect id="fond" width="2" height="1" fill="red"/>
</svg>
'''
TMX = '''<?xml version="1.0" encoding="UTF-8"?>
<map width="2" height="1" tilewidth="1" tileheight="1">
  <tileset firstgid="1" source="set.tsx"/>
  <layer name="côté" width="2" height="1"><data encoding="csv">
  2,
  1
  </data></layer>
</map>
'''
TSX = '<tileset name="é" tilewidth="1" tileheight="1">\n  <image source="strip.png"/>\n</tileset>\n'
TMJ = json.dumps({
    "width": 2, "height": 1, "tilewidth": 1, "tileheight": 1,
    "tilesets": [{"firstgid": 1, "source": "set.tsx"}],
    "layers": [{"type": "tilelayer", "name": "côté", "width": 2, "height": 1, "data": [2, 1]}],
}, indent=2, ensure_ascii=False) + "\n"

# Each is blue on the left and red on the right.
PICTURES = {
    "a.svg": (DRAWING, 'svg { file: "a.svg"; hide: ["côté"] }; svg { file: "a.svg"; part: "côté" }'),
    "a.tmx": (TMX, 'tilemap { file: "a.tmx"; layer: "côté" }'),
    "set.tsx": (TSX, 'tilemap { file: "a.tmx" }'),
    "a.tmj": (TMJ, 'tilemap { file: "a.tmj"; layer: "côté" }'),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", PICTURES)
def test_drawings_and_maps(animc, scene, tmp_path, name, saving):
    Image.frombytes("RGB", (2, 1), b"\xff\0\0\0\0\xff").save(tmp_path / "strip.png")
    for other, (text, _) in PICTURES.items():
        (tmp_path / other).write_bytes(SAVINGS[saving if other == name else "clean"](text))
    animc(scene(f"scene {{ size: 2x1 }}\n{PICTURES[name][1]}"), "-o", "a.png", "--strict")
    assert Image.open(tmp_path / "a.png").convert("RGB").tobytes() == b"\0\0\xff\xff\0\0"


CASTS = [
    '{\n  "version": 1, "width": 3, "height": 1,\n  "stdout": [\n  [0, "é"],\n  [1, "b"]\n  ]\n}\n',
    '{"version": 2, "width": 3, "height": 1}\n[0, "o", "é"]\n[1, "o", "b"]\n',
    '{"version": 3, "term": {"cols": 3, "rows": 1}}\n# é\n[0, "o", "é"]\n[1, "o", "b"]\n',
]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", CASTS, ids=[1, 2, 3])
def test_casts(animc, tmp_path, text, saving):
    (tmp_path / "a.cast").write_bytes(SAVINGS[saving](text))
    result = animc("a.cast", "-o", "-", "--format", "txt", "--strict", status=None)
    if saving in ("notepad", "utf-32", "utf-16-be"):
        assert "an asciicast must be UTF-8" in result.stderr
    else:
        assert nfc(result.stdout).split() == ["é", "éb"]


@pytest.mark.parametrize("saving", SAVINGS)
def test_themes(animc, scene, tmp_path, saving):
    theme = {"fg": "#ffffff", "bg": "#010203", "palette": ":".join(["#000000"] * 8)}
    (tmp_path / "theme.json").write_bytes(SAVINGS[saving](json.dumps(theme, indent=2) + "\n"))
    animc(scene(".", "a.txt"), "--theme", "theme.json", "-o", "a.png", "--strict")
    assert Image.open(tmp_path / "a.png").convert("RGB").getpixel((0, 0)) == (1, 2, 3)


@pytest.mark.parametrize("saving", sorted(SAVINGS.keys() - {"blank lines", "tabs"}))
def test_code(animc, scene, tmp_path, saving):
    (tmp_path / "a.py").write_bytes(SAVINGS[saving]("if a:\n  b # é\n"))
    name = scene('scene { grid: 8x2 }\ncode { content: read("a.py"); language: "python" }')
    result = animc(name, "-o", "-", "--format", "txt", "--strict")
    assert nfc(result.stdout).replace(".", " ") == "if a:   \n  b # é \n"


@pytest.mark.parametrize("encoding", REFUSALS)
@pytest.mark.parametrize("name", [*FILES, "reel.txt"])
def test_other_encodings_are_named(animc, project, tmp_path, name, encoding):
    (tmp_path / name).write_bytes(FILES.get(name, REEL).encode(encoding, errors="replace"))
    result = animc("check", "scene.anim" if name in FILES else name, status=1)
    assert result.stderr.startswith(name) and result.stderr.count("error:") == 1
    assert REFUSALS[encoding] in result.stderr.split("\n")[0]


@pytest.mark.parametrize("name", ["größe", "한글", "й"])
@pytest.mark.parametrize("declared, used", [(nfc, nfd), (nfd, nfc)])
def test_names_match_however_their_accents_are_stored(animc, scene, name, declared, used):
    source = scene(f'param {declared(name)} = 1\nlet r = {{ "{declared(name)}": 3 }}')
    result = animc("trace", source, used(name), f"r.{used(name)}", f'r["{used(name)}"]',
                   "-D", f"{used(name)}=2")
    assert result.stdout.splitlines()[1] == "0,0,2,3,3"


@pytest.mark.parametrize("stored", [nfd("été") + "/données.json", "été/" + nfd("données.json")])
def test_a_file_name_with_other_accents_is_named(animc, scene, stored):
    scene("1", stored)
    assert "stores the accents another way" in animc("check", scene('let a = data("été/données.json")'),
                                                     status=1).stderr


def test_a_folder_in_another_case_is_suggested(animc, scene):
    scene("1", "My Data/rows.json")
    result = animc("check", scene('let a = data("my data/rows.json")'), status=1)
    assert "did you mean `My Data`?" in result.stderr


@pytest.mark.parametrize("text, cause", [
    ("[1, 2,]", "trailing comma"), ("// rows\n[1]", "comments"), ("['a']", "double quotes"), ("", "empty"),
    ("[“a”]", "curly"), ("```json\n[1]\n```", "Markdown"), ("[1,\u00a02]", "U+00A0"), ("[NaN]", "NaN"),
    ('{"a": 1}\n{"a": 2}\n', "one list")])
def test_json_slips_are_named(animc, scene, text, cause):
    scene(text, "rows.json")
    assert cause in animc("check", scene('let a = data("rows.json")'), status=1).stderr


POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n"
WEB_PAGE = "\n\n<!DOCTYPE html>\n<html>\n<p>Sign in</p>\n</html>\n"


@pytest.mark.parametrize("name, use", [
    ("a.csv", "let a = data(FILE)"), ("a.json", "let a = data(FILE)"), ("a.py", "let a = read(FILE)"),
    ("a.tmx", "tilemap { file: FILE }"), ("a.json", "sprite { image: FILE }"),
    ("a.png", "sprite { image: FILE }"), ("a.ttf", 'text { content: "a"; font: FILE }'),
    ("a.cast", "video { file: FILE }")])
def test_a_git_lfs_pointer_is_named(animc, scene, name, use):
    scene(POINTER, name)
    error = animc("check", scene(use.replace("FILE", f'"{name}"')), status=1).stderr
    assert "a Git LFS pointer" in error and "git lfs pull" in error and error.count("error:") == 1


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.json"])
@pytest.mark.parametrize("text, kind", [(WEB_PAGE, "a web page"), ('<?xml version="1.0"?>\n<Error/>', "XML")])
def test_markup_is_no_data_but_can_be_read(animc, scene, name, text, kind):
    scene(text, name)
    assert f"`{name}` is {kind}, not" in animc("check", scene(f'let a = data("{name}")'), status=1).stderr
    animc("check", scene(f'assert len(read("{name}")) == {len(text)}'))


@pytest.mark.parametrize("content, cause", [
    (gzip.compress(CASTS[1].encode()), "gzip -dc"), (b"\x28\xb5\x2f\xfd\0\x58", "zstd -dc"),
    (WEB_PAGE.encode(), "a web page")], ids=["gzip", "zstd", "page"])
def test_what_stands_in_a_casts_place_is_named(animc, tmp_path, content, cause):
    (tmp_path / "a.cast").write_bytes(content)
    assert cause in animc("check", "a.cast", status=1).stderr


def test_a_second_byte_order_mark_is_no_part_of_a_heading(animc, scene, tmp_path):
    (tmp_path / "a.csv").write_bytes("\ufeffa,b\n1,2\n".encode("utf-8-sig"))
    animc("check", scene('assert data("a.csv") == [{ a: 1, b: 2 }]'))


def test_bars_between_cells_get_a_note_whose_hint_works(animc, scene):
    scene("a|b\n1|2\n", "a.csv")
    assert "`sep=|`" in animc("check", scene('assert data("a.csv") == [{ "a|b": "1|2" }]')).stderr
    scene("sep=|\na|b\n1|2\n", "a.csv")
    assert animc("check", scene('assert data("a.csv") == [{ a: 1, b: 2 }]'), "-q").stderr == ""


@pytest.mark.parametrize("text, cause", [
    (DRAWING[:-20], "cut short"), ("<svg><style><![CDATA[a", "cut short"),
    ("<!-- Licence -->\n" + DRAWING, "must come first")], ids=["tag", "cdata", "declaration"])
def test_xml_slips_are_named(animc, scene, text, cause):
    assert cause in animc("check", scene(text, "a.svg"), status=1).stderr


LOCALE_SCENE = '''scene { size: 60x20; fps: 12.5; duration: 0.16s; background: "IVORY" }
param gain = 0.25
let rows = data("rows.json")
text label { content: "{rows[0]} {gain:.2f} {1234567.5:,.1f} {1 / 3:.3}"; font_size: 6.5 }
path { d: "M0.5 1.5 L20.25 1e1"; stroke: indigo; x: t * 1.5 }
'''


@pytest.fixture(scope="module", params=["de_DE", "tr_TR"])
def locale(request, tmp_path_factory):
    """An environment with a decimal comma; in Turkish, `I` is not the capital of `i` either."""
    folder = tmp_path_factory.mktemp("locales")
    name = f"{request.param}.ISO-8859-9"
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales", request.param).exists():
        pytest.skip("the locales package is not installed")
    subprocess.run(["localedef", "-i", request.param, "-f", "ISO-8859-9", folder / name], check=True)
    env = {"LOCPATH": str(folder), "LC_ALL": name}
    assert subprocess.check_output(["locale", "decimal_point"], env={**os.environ, **env}) == b",\n"
    return env


@pytest.fixture
def locale_scene(scene):
    scene("[1.5e-1]", "rows.json")
    return scene(LOCALE_SCENE, "SCENE.ANIM")


@pytest.mark.tools
def test_command_ignores_the_locale(animc, locale_scene, locale, tmp_path):
    def results(env):
        printed = [animc(*args, "-D", "gain=0.75", env=env).stdout for args in (
            ["trace", locale_scene, "label.content"], ["info", locale_scene, "--json"],
            [locale_scene, "--scale", "1.5", "-o", "OUT.GIF"])]
        return printed, (tmp_path / "OUT.GIF").read_bytes()

    plain = results({"LC_ALL": "C"})
    assert "0.15 0.75 1,234,567.5 0.333" in plain[0][0]
    assert results(locale) == plain


@pytest.mark.tools
def test_library_ignores_its_hosts_locale(animc_path, locale_scene, locale, tmp_path):
    host = animc_path.with_name("locale_host")
    if not host.exists():
        pytest.skip("locale_host is not built")

    def results(env):
        printed = subprocess.check_output([host, locale_scene], cwd=tmp_path, env={**os.environ, **env})
        point, rest = printed.decode().split("\n", 1)
        outputs = [(tmp_path / name).read_bytes() for name in ("OUT.GIF", "SHEET.PNG", "SHEET.json")]
        return point, rest, outputs

    plain, foreign = results({"LC_ALL": "C"}), results(locale)
    assert (plain[0], foreign[0]) == (".", ",")
    assert "0.15 0.75 1,234,567.5 0.333" in plain[1]
    assert foreign[1:] == plain[1:]
