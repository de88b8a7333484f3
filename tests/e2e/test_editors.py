"""The grammars for editors."""

import json
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GRAMMAR = ROOT / "grammar"

SAMPLE = r'''// a "note"
circle ball { radius: 12px; fill: #ff6b6b; size: 64x36 /* aside */ }
text { content: "y \{ {max(ball.y, 2):.1f} // {on ? "yes" : "no"} tail"; x: a ? mid : b2 }
let art = """
  ##{ " // raw
  """
let over = wait + 1.5e3
if ready { state "a b" { loop: false } }
timeline loop { wait .5s; ball.x -> 9 over 250ms with ease; together { mark done } }
video clip { fit: cover }; image { file: image }
'''
# Each text is found after the one before it.
GROUPS = [
    ('// a "note"', "Comment"), ("circle", "Kind"), ("ball", ""), ("radius", "Property"), ("12", "Number"),
    ("px", "Unit"), ("fill", "Property"), ("#ff6b6b", "Color"), ("64x36", "Number"),
    ("/* aside */", "Comment"), ('"y ', "String"), (r"\{", "Escape"), ("{", "Brace"), ("max", "Function"),
    ("ball", "Interpolation"), ("2", "Number"), (":.1f", "Format"), (" // ", "String"), ("?", "Operator"),
    ('"yes"', "String"), ("}", "Brace"), (' tail"', "String"), ("x", "Property"), ("mid", ""), ("b2", ""),
    ("let", "Keyword"), ('"""\n  ##{ " // raw\n  """', "RawString"), ("over", ""), ("wait", ""),
    ("1.5e3", "Number"), ("if", "Control"), ("ready", ""), ("state", "Kind"), ("loop", "Property"),
    ("false", "Boolean"), ("timeline", "Keyword"), ("loop", "Motion"), ("wait", "Motion"), (".5", "Number"),
    ("s", "Unit"), ("->", "Operator"), ("over", "Motion"), ("ms", "Unit"), ("with", "Motion"), ("ease", ""),
    ("together", "Motion"), ("mark", "Motion"), ("video", "Kind"), ("fit", "Property"), ("cover", ""),
    ("image", "Kind"), ("image", ""),
]

DUMP = """
let groups = []
for row in range(1, line('$'))
  call add(groups, map(range(1, col([row, '$']) - 1), 'synIDattr(synID(row, v:val, 1), "name")[4:]'))
endfor
call writefile([json_encode(groups)], 'groups.json')
quit
"""


def vim_groups(folder, source):
    """The syntax group of each byte, without its prefix; None for line breaks."""
    (folder / "a.anim").write_bytes(source)
    (folder / "dump.vim").write_text(DUMP)
    (folder / "vim").symlink_to(GRAMMAR / "vim")
    subprocess.run(["vim", "-es", "-N", "-n", "-u", "NONE", "-i", "NONE", "--cmd",
                    "set encoding=utf-8 runtimepath^=vim | filetype plugin on | syntax on",
                    "-S", "dump.vim", "a.anim"], cwd=folder, stdin=subprocess.DEVNULL, timeout=60, check=True)
    return [group for row in json.loads((folder / "groups.json").read_text()) for group in [*row, None]]


def test_both_grammars_have_the_reserved_words():
    rule = re.search(r"^RESERVED +=(.*?);", (GRAMMAR / "anim.ebnf").read_text(), re.M | re.S)
    reserved = sorted(re.findall(r'"(\w+)"', rule[1]))
    lexer = re.findall(r'\[TOKEN_\w+\] = "([a-z]+)"', (ROOT / "src/syntax/lexer.c").read_text())
    vim = re.findall(r"^syntax keyword \w+ (.*)", (GRAMMAR / "vim/syntax/anim.vim").read_text(), re.M)
    textmate = json.loads((GRAMMAR / "textmate/anim.tmLanguage.json").read_text())
    matches = " ".join(pattern["match"] for pattern in textmate["repository"]["reserved"]["patterns"])
    assert sorted(lexer) == reserved
    assert sorted(" ".join(vim).split()) == reserved
    assert sorted(re.findall(r"[a-z]{2,}", matches)) == reserved


@pytest.mark.tools
def test_vim_groups(tmp_path):
    groups = vim_groups(tmp_path, SAMPLE.encode())
    end = 0
    for text, group in GROUPS:
        start = SAMPLE.index(text, end)
        end = start + len(text)
        assert set(groups[start:end]) - {None} == {group}, text


@pytest.mark.tools
def test_vim_keeps_its_place_through_the_gallery(tmp_path):
    source = b"".join(path.read_bytes() for path in sorted((ROOT / "scenes").glob("*.anim")))
    groups = vim_groups(tmp_path, source)
    for pattern, group in [(rb"^ *(//.*)", "Comment"), (rb"^ *(let|param|fn|component) ", "Keyword"),
                           (rb"^ *(rect|circle|text|group)\b[ \w]*\{", "Kind"), (rb'(""")', "RawString"),
                           (rb"^ *([a-z_]+): ", "Property"), (rb"fill: (#\w+)", "Color")]:
        spans = [match.span(1) for match in re.finditer(pattern, source, re.M)]
        found = {name for start, end in spans for name in groups[start:end]}
        assert found == {group}, pattern
