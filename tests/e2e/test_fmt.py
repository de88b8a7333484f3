"""`animc fmt`: the style, what it must keep, and how it treats files."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GALLERY = sorted((ROOT / "scenes").glob("*.anim"))
TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|\{[^}\n]*\}|[^"\n])*"|#?\.?\w(?:\w|\.\d)*'
                   r'|->|[<>=!]=|\n|\S', re.S)
WORDS = "w" * 40

STYLE = {
    "empty": (" \n\n;\n", ""),
    "spaces": ("let  a=-b*( 1+2 )^-f (x , y) [0] . z", "let a = -b * (1 + 2) ^ -f(x, y)[0].z\n"),
    "colons": ("a{b :c?{d :1}:not(e)}", "a { b: c ? { d: 1 } : not (e) }\n"),
    "definitions": ("fn f (a,b=1)=a- -b\ncomponent C{ }\ncomponent D (a){\n}",
                    "fn f(a, b = 1) = a - -b\ncomponent C {}\ncomponent D(a) {}\n"),
    "steps": ("timeline{wait(1s);a.x->(1)over(2s)with steps (2)}",
              "timeline { wait (1s); a.x -> (1) over (2s) with steps(2) }\n"),
    "literals": ('let a=[1.50,.5,1E3,#FfF,2x3,"{ a+1 :>3}\\u{41}",]',
                 'let a = [1.50, .5, 1E3, #FfF, 2x3, "{ a+1 :>3}\\u{41}",]\n'),
    "semicolons": (";a{;b:1;;c:2;};\n;d{e:1;\n}", "a { b: 1; c: 2 }\nd {\n  e: 1\n}\n"),
    "blank lines": ("\n\na{\n\nb:1\n\n\n\nc:2\n\n}\n\n\n", "a {\n  b: 1\n\n  c: 2\n}\n"),
    "braces": ("if a\n{\nb:1}\nelse if c{d:1}\nelse\n{e:1}",
               "if a {\n  b: 1\n} else if c {\n  d: 1\n} else {\n  e: 1\n}\n"),
    "lists": ("a{\nb:[\n1,2,\n3+\n4,{\nc:1\n}\n]\nd:1+\n2\n}",
              "a {\n  b: [\n    1, 2,\n    3 +\n      4, {\n        c: 1\n      }\n  ]\n"
              "  d: 1 +\n    2\n}\n"),
    "keys": ("x:f(keys loop{0s:1;1s:2\n},3)", "x: f(keys loop {\n  0s: 1; 1s: 2\n}, 3)\n"),
    "raw": ('a{b:"""  \n\t#. \n\n\n\t"""}', 'a {\n  b: """  \n\t#. \n\n\n\t"""\n}\n'),
    "100 columns": (f"a {{ b: {WORDS}; c: {WORDS}123456 }} // and a comment\n",) * 2,
    "101 columns": (f"a {{ b: {WORDS}; c: {WORDS}1234567 }}",
                    f"a {{\n  b: {WORDS}; c: {WORDS}1234567\n}}\n"),
    "filling": (f"a{{b:{WORDS};c:{WORDS};d:{WORDS};e:1}}",
                f"a {{\n  b: {WORDS}; c: {WORDS}\n  d: {WORDS}; e: 1\n}}\n"),
    "wide characters": (f'a {{ b: "{"字" * 45}" }}', f'a {{\n  b: "{"字" * 45}"\n}}\n'),
    "comments": ("a{//1  \nb:[/*2*/1,//3\n//4\n]/*5*/;/*6*/c:2\n//7\n}\n//8",
                 "a { //1\n  b: [/*2*/ 1, //3\n    //4\n  ] /*5*/\n  /*6*/ c: 2\n  //7\n}\n//8\n"),
    "before else": ("if a{\n}//1\n  //2\n  else{}", "if a {} //1\n//2\nelse {}\n"),
    "in a string": ('let a="{1/*x*/}"//y', 'let a = "{1/*x*/}" //y\n'),
    "aligned": ("a:1     // x\nbcd:2   // y\ne:3   // z", "a: 1   // x\nbcd: 2 // y\ne: 3 // z\n"),
    "tall comment": ("a{\n\t/* x\n\n\t * y */\nb:1}", "a {\n  /* x\n\n   * y */\n  b: 1\n}\n"),
    "comment as a break": ("a:1/*\n*/b:2", "a: 1 /*\n*/\nb: 2\n"),
}


def kept(source):
    return [re.sub(r"\n *\*/$", "\n*/", token) for token in TOKEN.findall(source) if token not in ";\n"]


def mangle(source, seed):
    """The same scene with other spaces, and comments and line breaks wherever they may go."""
    chance = random.Random(seed)
    parts, brackets = [], []
    for number, token in enumerate(TOKEN.findall(source)):
        if token in "([{":
            brackets.append(token)
        elif token in ")]}":
            brackets.pop()
        gaps = [" ", " ", " ", "\t  ", "\u00a0", f" /* c{number} */"]
        if token in "\n;{,=+*" or brackets[-1:] in (["("], ["["]):
            gaps += ["\n", "\n\n\n ", f" // c{number}\n", f"\n/* c{number}\n*/"]
        parts += [token, "" if token.startswith("//") else chance.choice(gaps)]
    return "".join(parts)


@pytest.mark.parametrize("name", STYLE)
def test_style(animc, name):
    source, expected = STYLE[name]
    assert animc("fmt", "-", stdin=source).stdout == expected
    assert animc("fmt", "-", stdin=expected).stdout == expected


def test_the_gallery_is_formatted(animc):
    assert animc("fmt", "--check", *GALLERY).stdout == ""


def test_every_scene_in_the_repository_keeps_its_tokens_and_settles(animc, tmp_path):
    originals = {f"{number}.anim": path.read_bytes()
                 for number, path in enumerate(sorted((ROOT / "tests").rglob("*.anim")))}
    for name, data in originals.items():
        (tmp_path / name).write_bytes(data)
    errors = animc("fmt", *originals, status=1).stderr
    assert "fault in the formatter" not in errors
    faulty = set(re.findall(r"^(\d+\.anim):[\d:]* error", errors, re.M))
    sound = originals.keys() - faulty
    assert faulty and sound
    animc("fmt", "--check", *sound)
    for name in faulty:
        assert (tmp_path / name).read_bytes() == originals[name]
    for name in sound:
        before, after = originals[name].decode("utf-8-sig"), (tmp_path / name).read_text("utf-8")
        assert re.sub(r"[\s;]", "", after) == re.sub(r"[\s;]", "", before)


@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
def test_mangled_scenes_keep_their_comments_and_frames(animc, tmp_path, path):
    shutil.copytree(path.parent, tmp_path, dirs_exist_ok=True)
    sources = {f"{seed}.anim": mangle(path.read_text("utf-8"), seed) for seed in range(8)}
    for name, source in sources.items():
        (tmp_path / name).write_text(source, "utf-8")
    animc("fmt", *sources)
    animc("fmt", "--check", *sources)
    for name, source in sources.items():
        assert kept((tmp_path / name).read_text("utf-8")) == kept(source)
    for name in (path.name, "0.anim"):
        animc(name, "--fps", 2, "-o", f"{name}.ppm")
    assert (tmp_path / "0.anim.ppm").read_bytes() == (tmp_path / f"{path.name}.ppm").read_bytes()


def test_random_draws_stay(animc, scene):
    name = scene("scene{duration:1f};for i in range(3){let r=random(0,9);group g{x:r+random(0,9)\n}}")
    before = animc("trace", name, "g[0].x", "g[2].x").stdout
    animc("fmt", "--check", name, status=1)
    animc("fmt", name)
    assert animc("trace", name, "g[0].x", "g[2].x").stdout == before


def test_deep_and_long_sources(animc):
    deep = animc("fmt", "-", stdin="a{\n" * 256 + "}" * 256).stdout
    assert deep.splitlines()[255] == " " * 510 + "a {}"
    assert animc("fmt", "-", stdin="a:1;" * 100_000).stdout.count("a: 1") == 100_000
    assert animc("fmt", "-", stdin="/**/" * 100_000).stdout.count("/**/") == 100_000


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_result_is_utf8_with_line_feeds(animc, tmp_path, encoding):
    (tmp_path / "a.anim").write_bytes("let é = 1\r\nlet b = 2".encode(encoding))
    animc("fmt", "a.anim")
    assert (tmp_path / "a.anim").read_bytes() == "let é = 1\nlet b = 2\n".encode()


def test_check_names_files_and_writes_nothing(animc, scene, tmp_path):
    names = [scene("let a=1", "a.anim"), scene("let b = 1\n", "b.anim")]
    assert animc("fmt", *names, "-", "--check", stdin="let c=1", status=1).stdout == "a.anim\n-\n"
    assert (tmp_path / "a.anim").read_text() == "let a=1"


def test_a_faulty_file_is_left_alone_and_stops_no_other(animc, scene, tmp_path):
    result = animc("fmt", scene("let a=(1", "a.anim"), "none.anim", scene("let b=1", "b.anim"), status=1)
    assert "a.anim:1:7: error" in result.stderr and "none.anim" in result.stderr
    assert (tmp_path / "a.anim").read_text() == "let a=(1"
    assert (tmp_path / "b.anim").read_text() == "let b = 1\n"
    assert animc("fmt", "-", stdin="let a=(1", status=1).stdout == ""


def test_strict_leaves_a_file_with_a_warning_alone(animc, scene, tmp_path):
    name = scene("let a=frame // 2")
    animc("fmt", "--strict", name, status=1)
    assert (tmp_path / name).read_text() == "let a=frame // 2"
    assert animc("fmt", name).stderr.count("warning") == 1


def test_links_modes_and_times_are_kept(animc, scene, tmp_path):
    real = tmp_path / scene("let a=1", "real.anim")
    real.chmod(0o640)
    (tmp_path / "link.anim").symlink_to("real.anim")
    animc("fmt", "link.anim")
    assert (tmp_path / "link.anim").is_symlink()
    assert real.read_text() == "let a = 1\n" and real.stat().st_mode & 0o777 == 0o640
    os.utime(real, (1000, 1000))
    animc("fmt", "link.anim")
    assert real.stat().st_mtime == 1000
    assert sorted(os.listdir(tmp_path)) == ["link.anim", "real.anim"]


def test_what_cannot_be_formatted(animc, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in animc("fmt", "pipe", status=1).stderr
    assert "folder" in animc("fmt", ".", status=1).stderr
    assert "no file is given" in animc("fmt", status=2).stderr
    assert "means nothing" in animc("fmt", "-", "-Da=1", status=2).stderr
