"""A rename keeps the meaning, or is refused."""

import re
import shutil
from pathlib import Path

import pytest
from lsp_client import CURSOR, Editor, Refused

ROOT = Path(__file__).parents[2]


@pytest.fixture
def editor(animc_path, tmp_path):
    editor = Editor(animc_path, tmp_path)
    yield editor
    editor.quit()


# « marks each name that must change, and the rename is asked for at each in turn.
@pytest.mark.parametrize("text", [
    'let «a = 1 // a\r\ntext { content: "😀 a {«a:.1f} {"{«a}"}" }\r\ngroup { let a = «a; x: a }',
    "\ufefflet «a = 1; let b = «a",
    "fn «a(n) = n\ncomponent unused { x: «a(1) }\nif false { rect { x: «a(2) } }",
    "fn f(«a, b = «a) = «a + b\nlet a = f(1)",
    "component «a { }\n«a { }\n«a first { }\ngroup { let a = 1; «a { x: a } }",
    "component c(«a) { x: «a; y: self.«a }\nc one { «a: 1 }\nlet r = {a: one.«a}\nlet b = r.a\n"
    "timeline { one.«a -> 2 over 1s }",
    "component c(«x = 0) { x: «x }\nc one { «x: 1 }\nrect two { size: 1x1; x: one.«x }\nlet b = two.x",
    "component c(«a) { }\nc one { «a: 1 }\nfn f(n) = n.«a\nlet b = f(one)",
    "for i in range(2) { circle «a { radius: 1; x: «a.radius } }\nfor i in [1] { circle «a { radius: 1 } }\n"
    "let n = len(«a)",
    "param p = true\nif p { let «a = 1 } else { let «a = 2 }\nlet b = «a",
    "let b = [«a * a2 for «a in [1] if «a > 0 for a2 in [«a]]",
    "timeline { wait 1s; mark «a }\nrect { size: 1x1; start: «a }",
    "let «center = (1, 2)\nrect r { size: 1x1; anchor: center; position: «center }\nlet p = point(r, center)",
    'let «letter = 2\ntext { content: "ab"; each letter { y: «letter * self.index } }',
    "let th = {«a: red, deep: {a: 1}}\nrect { size: 1x1; fill: th.«a; x: th.deep.a }",
    "circle a { radius: 1 }\nemitter { life: 1s; rect «a { size: 1x1; x: «a.width } }",
    "let «a = 1\nrect { size: 1x1; x: «a + random(0, 9) }",
    "let «a = 1\nrect { y: ) }\ncircle {\n  x: «a // a",
    "let «é = 1\nlet b = «e\u0301",
])
def test_renames(editor, text):
    parts = text.split("«")
    for i in range(1, len(parts)):
        marked = "".join(parts[:i]) + CURSOR + "".join(parts[i:])
        assert editor.rename(marked, "nëw") == {"scene.anim": re.sub("«[\\w\u0301]+", "nëw", text)}


@pytest.mark.parametrize("text, name, reason", [
    ("let ‸a = 1", "for", "reserved"),
    ("let ‸a = 1", "two words", "not a name"),
    ("let ‸a = 1", "1x", "not a name"),
    ("let ‸a = 1", 'b"', "not a name"),
    ("let ‸a = 1", "", "not a name"),
    ("let a = ‸1", "b", "no name here"),
    ("circle { ‸radius: 1 }", "b", "not a name that you declared"),
    ('import "@std/diagram"\nbox { ‸label: "" }', "b", "standard library"),
    ("let ‸a = 1\nlet b = 2", "b", "scene.anim:2 means"),
    ("let ‸a = 1\nlet é = 2", "e\u0301", "means"),
    ("let ‸a = 1\ngroup { let b = 2; x: a }", "b", "scene.anim:2 means"),
    ("let b = 1\ncomponent unused { let ‸a = 2; x: b }", "b", "means"),
    ("let ‸a = 1\nrect { x: t }", "t", "means"),
    ("let ‸a = 1\nrect { fill: red }", "red", "means"),
    ("let ‸a = (1, 1)\nrect { anchor: a }", "center", "means"),
    ("let ‸a = 1\nrect { blend: multiply }", "multiply", "means"),
    ("let ‸top = (1, 1)\nfn unused() = top", "b", "may or may not"),
    ("component ‸c { }\nrect { }", "rect", "means"),
    ("component c(‸a = 1) { }\nc { opacity: 0.5 }", "opacity", "means"),
    ('import "@std/diagram"\ncomponent ‸c { }\nbox { label: "" }', "box", "means"),
    ("component c(‸a = 1) { }\nfn unused(n) = n.a", "b", "may or may not"),
    ("component c(‸a = 1) { }\nc one { }\nfn f(n) = n.a\nlet b = f(one) + f({a: 1})", "z", "may or may not"),
    ("param p = true\nlet ‸a = 1\ngroup { if p { let a = 2 }; x: a }", "b", "an `if`"),
    ("circle ‸a { radius: random(1, 9) }", "b", "`random`"),
    ("fn f() = random(1, 9)\nlet ‸a = f()", "b", "`random` in"),
    ("component c(‸a) { x: a }\nc { a: random(1, 9) }", "b", "`random` in"),
    ("param p = false\nif p { circle ‸a { radius: random(1, 9) } }", "b", "`random` at scene.anim:2"),
    ("component ‸c { x: random(1, 9) }\nc { }", "b", "`random`"),
    ("emitter { life: 1s; rect ‸a { size: 1x1; x: random(1, 9) } }", "b", "`random`"),
    ('let r = {‸a: 1}\nlet b = r["a"]', "z", "as a whole at scene.anim:2"),
    ("let r = {in_r: {‸a: 1}}\nfor k, v in r.in_r { }", "z", "as a whole"),
    ("let r = [{‸a: 1}]", "z", "not the one value"),
    ("let r = {‸a: 1, b: 2}", "b", "means"),
    ("let ‸a = 1\nlet b = (a + ", "z", "syntax error hides"),
    ('import "theme.anim"\nlet ‸a = 1', "ink", "means"),
])
def test_refusals(editor, scene, text, name, reason):
    scene("let ink = red", "theme.anim")
    with pytest.raises(Refused, match=reason):
        editor.rename(text, name)


def test_every_scene_that_imports_the_name_counts(editor, scene):
    scene("let ink = red\n", "parts/theme.anim")
    scene('import "theme.anim"\nlet line = ink\n', "parts/more.anim")
    scene('import "parts/more.anim"\r\ngroup { let paint = 1; rect { size: 1x1; fill: ink } }', "closed.anim")
    scene("let ink = 1\n", "unrelated.anim")
    editor.type('import "parts/theme.anim"\nrect { size: 1x1; fill: ‸ink }')
    assert editor.ask("prepareRename")["start"] == {"line": 1, "character": 24}
    assert editor.rename(None, "tint") == {
        name: editor.text_of(name).replace("ink", "tint")
        for name in ("scene.anim", "closed.anim", "parts/theme.anim", "parts/more.anim")}
    with pytest.raises(Refused, match="closed.anim:2"):
        editor.rename(None, "paint")


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "scenes").glob("*.anim")))
def test_renaming_all_of_a_gallery_scene_keeps_its_frames(editor, animc, tmp_path, name):
    shutil.copytree(ROOT / "scenes", tmp_path, dirs_exist_ok=True)

    def picture():
        last = int(re.search(r'"frames": ?(\d+)', animc("info", name, "--json").stdout)[1]) - 1
        animc(name, "--frames", last * 2 // 3, "-o", "frame.ppm")
        return (tmp_path / "frame.ppm").read_bytes()

    before = picture()
    declaration = re.compile(r"(?:\b(?:let|param|fn|component|for|mark) |^ *\w+ (?=\w+ \{))(?=\w)", re.M)
    editor.type(editor.text_of(name), name)
    count = len(declaration.findall(editor.text_of(name)))
    renamed = 0
    for i in range(count):
        text = editor.text_of(name)
        at = list(declaration.finditer(text))[i].end()
        editor.type(text[:at] + CURSOR + text[at:], name)
        try:
            changes = editor.rename(None, f"name_{i}")
        except Refused as refusal:
            assert re.search("`random`|no name here|not a name that you", refusal.args[0])
            continue
        renamed += 1
        for file, new in changes.items():
            (tmp_path / file).write_text(new)
            editor.type(new, file)
    assert renamed >= count // 3 and picture() == before
