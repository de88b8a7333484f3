"""What `animc lsp` tells an editor. test_lsp_rename.py and test_lsp_protocol.py have the rest."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from lsp_client import CURSOR, Editor, Refused, edited, position_after, text_in

ROOT = Path(__file__).parents[2]
GALLERY = sorted((ROOT / "scenes").glob("*.anim"))
CARD = "// A card with a `title`.\ncomponent card(title, tint = red) { rect { size: 9x9; fill: tint } }\n"


@pytest.fixture
def editor(animc_path, tmp_path):
    editor = Editor(animc_path, tmp_path)
    yield editor
    editor.quit()


def places(editor, locations):
    return [(editor.name_of(at["uri"]), at["range"]["start"]["line"],
             text_in(editor.text_of(editor.name_of(at["uri"])), at["range"])) for at in locations]


def test_diagnostics_are_the_checkers_and_follow_the_unsaved_text(editor, animc, scene):
    text = 'text { content: "😀é"; fil: red }\r\ncircle { radius: "😀{nope}" }\r\n'
    editor.type(text)
    found = editor.diagnostics("scene.anim")["scene.anim"]
    assert [text_in(text, item["range"]) for item in found] == ["fil", "nope"]
    assert found[0]["range"]["start"] == {"line": 0, "character": 23}
    lines = animc("check", scene(text), "--diagnostics", "json", status=1).stderr.splitlines()
    assert [item["message"] for item in found] == [
        "\nhint: ".join([item["message"], *item["hints"]]) for item in map(json.loads, lines)]
    editor.type("circle { radius: 4 }")
    assert editor.diagnostics("scene.anim") == {"scene.anim": []}


def test_an_import_is_read_from_the_editor_while_it_is_open_there(editor, scene):
    scene("let ink = red", "parts/theme.anim")
    main = 'import "parts/../parts/theme.anim"\ncircle { radius: 4; fill: ink }'
    editor.type(main)
    assert editor.diagnostics("scene.anim") == {"scene.anim": []}
    editor.type("\nlet ink = rde", "parts/theme.anim")
    found = editor.diagnostics("scene.anim", "parts/theme.anim")
    assert [item["range"]["start"]["line"] for item in found["parts/theme.anim"]] == [1]
    [echo] = found["scene.anim"]
    assert echo["message"].startswith("in theme.anim: unknown name `rde`")
    assert text_in(main, echo["range"]) == '"parts/../parts/theme.anim"'
    editor.close("parts/theme.anim")
    assert editor.diagnostics("scene.anim", "parts/theme.anim") == {"scene.anim": [], "parts/theme.anim": []}


def test_files_that_were_never_saved_import_each_other(editor):
    editor.type("let gap = 4", "new folder/bäse.anim")
    editor.type('import "bäse.anim"', "new folder/left.anim")
    editor.type('import "new folder/left.anim"\nimport "new folder/bäse.anim"\ncircle { radius: g‸ap }')
    assert places(editor, editor.ask("definition")) == [("new folder/bäse.anim", 0, "gap")]
    assert not any(editor.diagnostics(*editor.texts).values())
    editor.type('import "left.anim"', "new folder/bäse.anim")
    assert "cycle" in editor.diagnostics(*editor.texts)["scene.anim"][0]["message"]


def test_mistakes_in_data_and_the_library_show_in_the_scene(editor, scene):
    scene('{"a": }', "bad.json")
    text = 'import "@std/diagram"\nlet d = data("bad.json")\nbox { label: "a"; font_size: red }'
    editor.type(text)
    found = editor.diagnostics("scene.anim", "bad.json")
    assert {item["range"]["start"]["line"] for item in found["scene.anim"]} == {1, 2}
    scene('{"a": 1}', "bad.json")
    editor.notify("workspace/didChangeWatchedFiles", {"changes": []})
    assert editor.diagnostics("scene.anim", "bad.json")["bad.json"] == []


@pytest.mark.parametrize("text, present, absent", [
    ("‸", "circle scene let import component timeline", "radius fps each"),
    ("scene { ‸ }", "fps background", "circle radius"),
    ("circle {\n  ra‸\n}", "radius fill rect let", "content exists import"),
    ("circle {\n  x: 1\n  ‸", "radius", "content"),
    ("circle { for i in [1] { ‸ } }", "radius", "content"),
    ("text { ‸", "content each", "radius"),
    ("text { each ‸ }", "letter word line", "content"),
    ("text { each letter { ‸ } }", "opacity rotation", "content circle"),
    ("text { each letter { y: self.‸ } }", "index count", "content"),
    (CARD + "ca‸", "card", "title"),
    (CARD + "card { ‸ }", "title tint opacity", "radius"),
    (CARD + "card a { title: 1 }\nlet b = a.‸", "title tint position", "radius"),
    ('import "@std/diagram"\n‸', "box connector", "_stub"),
    ('import "@std/diagram"\nbox { ‸', "label note icon", "from"),
    ('import "@std/charts"\nlet a = ‸', "chart_point", "_in_turn"),
    ("rect { anchor: ‸ }", "center top_left", "bounce"),
    ("rect { blend: ‸ }", "multiply", "sin red"),
    ("rect { blend: keys { 0s: ‸ } }", "multiply", "center"),
    ("rect r { size: 1x1 }\ntimeline { r.blend = ‸ }", "multiply", "center"),
    ("rect r { size: 1x1 }\nlet p = point(r, ‸", "top_left", "multiply"),
    ("rect { fill: ‸", "tomato none linear_gradient", "center"),
    ("let a = 1\ngroup { let b = 2 }\nrect { let c = 3; x: ‸ }", "a c t sin keys", "b tomato"),
    ("fn f(n) = 1 + ‸", "n f", "circle"),
    ("let a = [‸ for item in [1]]", "item", "circle"),
    ("let a = t > 1 ? ‸", "frame", "circle"),
    ("let a = 1\nfor i in range(‸", "a", "circle"),
    ("let a = 1\nif ‸\nrect { }", "a", "circle"),
    ("emitter { rect spark { } }\nlet a = ‸", "a t", "spark"),
    ("circle ball { }\ntimeline {\n  ‸\n}", "ball wait together", "circle sin"),
    ("circle ball { }\ntimeline {\n  ball.‸\n}", "x radius", "content"),
    ("circle ball { }\ntimeline { ball.x -> 1 over 1s with ‸ }", "ease_out", "circle"),
    ("circle ball { }\ntimeline { ball.x -> 1 ov‸ }", "over", "circle"),
    ("for i in range(2) { circle dot { } }\nlet a = dot[0].‸", "radius", "content"),
    ("let a = scene.‸", "width fps", "radius"),
    ("let a = scene.center.‸", "x y", "fps"),
    ('let th = {ink: red, "two words": 1, deep: {a: 1}}\nlet b = th.‸', "ink deep", "two a"),
    ("let th = {deep: {a: 1}}\ncomponent unused { x: th.deep.‸ }", "a", "deep"),
    ("for row in [{name: 1}, {name: 2}] {\n  text { content: \"{row.‸\n}", "name", "x"),
    ('for row in data("rows.csv") {\n  rect { x: max(1, row.‸\n}\n}} oops', "city people", "x"),
    ("fn right_of(n) = n.‸\ncircle c { radius: 1 }\nlet a = right_of(c)", "radius", "content"),
    ('let gap = 1\ntext { content: "a {g‸} b" }', "gap", "content"),
    ('let gap = 1\ntext { content: "{"{g‸', "gap", "content"),
    ('import "‸', "@std/charts other.anim art/", "rows.csv"),
    ('let a = data("‸")', "rows.csv art/", "@std/charts"),
    ('image { file: "art/‸" }', "hero.png", "rows.csv"),
    ('sprite { image: "art/h‸', "hero.png", "rows.csv"),
    ('text { font: ["‸', "inter art/", "hero.png"),
])
def test_completion(editor, scene, text, present, absent):
    for name in ("rows.csv", "other.anim", "art/hero.png"):
        scene("city,people\nOslo,1\n", name)
    labels = {item["label"] for item in editor.ask("completion", text)}
    assert labels >= set(present.split()) and not labels & set(absent.split())


@pytest.mark.parametrize("text", [
    "// ‸", "/* a\n ‸ */", 'text { content: "‸" }', 'text { content: """‸""" }', "let a = 1.‸5", "let ‸",
    "circle ‸ { }", "circle b‸", "let a = #ff‸", 'let a = read("../../‸")'])
def test_nothing_is_offered(editor, text):
    assert editor.ask("completion", text) == []


@pytest.mark.parametrize("text, label, result", [
    ("circle { /*😀*/ ra‸d }", "radius", "circle { /*😀*/ radius:  }"),
    ("circle { ra‸: 1 }", "radius", "circle { radius: 1 }"),
    ('import "@s‸"', "@std/charts", 'import "@std/charts"'),
    ('let a = read("art/a‸")', "a{1}.txt", 'let a = read("art/a\\{1}.txt")'),
])
def test_a_completion_replaces_what_was_typed(editor, scene, text, label, result):
    scene("", "art/a{1}.txt")
    [item] = [item for item in editor.ask("completion", text) if item["label"] == label]
    assert edited(editor.texts["scene.anim"], [item["textEdit"]]) == result


@pytest.mark.parametrize("text, shown", [
    ("let a = 4\n// Twice.\nlet b‸ = 2 * a", "```anim\nlet b = 2 * a\n// number: 8\n```\nTwice.\n"),
    ("let a = 2 * t // Fast.\nlet b = a‸", "// number, which changes with time\n```\nFast."),
    ("for i in range(3) { let a = i‸ }", "for i\n// number\n"),
    (CARD + "ca‸rd { title: 1 }", "component card(title, tint = red)\n```\nA card with a `title`."),
    (CARD + "card { ti‸nt: 1 }", "tint = red\n```\nA parameter of `card`."),
    ('import "@std/diagram"\nbo‸x { }', "A card that fits its label"),
    ('let th = {ink: #102030}\ntext { content: "{th.i‸nk}" }', "ink: #102030\n// colour"),
    ("circle b { radius: 1 }\nlet a = b.ra‸dius\nrect { (", "`radius`: number"),
    ("let a = 3 * 3\nrect {\nlet b = a‸ + 1\nlet c = (", "// number: 9"),
    ("let center = 1\nrect { anchor: cen‸ter }", "`anchor`: vector"),
    ("let a = toma‸to", "#ff6347"),
    ("// ![x](http://a) <b> `<c>`\nlet a‸ = 1", "!\\[x](http://a) \\<b> `<c>`"),
])
def test_hover(editor, text, shown):
    assert shown in editor.ask("hover", text)["contents"]["value"]


def test_hovers_and_signatures_have_the_references_text(editor):
    kinds, functions = (ROOT / "docs/reference.md").read_text().split("## Functions")
    sections = re.findall(r"^### `(\w+)`\n\n(.*?)\n(.*?)(?=^#|\Z)", kinds, re.M | re.S)
    usages = re.findall(r"^\| `((\w+)\(.*?)` \| (.*) \|$", functions, re.M)
    assert len(sections) > 15 and len(usages) > 50
    for kind, doc, table in sections:
        assert doc in editor.ask("hover", f"‸{kind} {{ }}")["contents"]["value"]
        for name, *cells in re.findall(r"^\| `(\w+)` \| (.*?) \| (.*?) \| (.*) \|$", table, re.M):
            shown = editor.ask("hover", f"{kind} {{ ‸{name}: 1 }}")["contents"]["value"]
            assert all(cell in shown for cell in cells)
    for usage, name, doc in usages:
        assert f"{usage}\n```\n{doc}" in editor.ask("hover", f"let a = ‸{name}()")["contents"]["value"]
        signatures = editor.ask("signatureHelp", f"let a = {name}(‸")["signatures"]
        assert [form["label"] for form in signatures] == re.split(r"(?<=\))(?:,? or|,) (?=\w+\()", usage)


@pytest.mark.parametrize("text, label, active", [
    ("let a = clamp(1, max(2, 3), ‸", "clamp(v, lo, hi)", "hi"),
    ("let a = clamp([1, 2], (3, ‸", "clamp(v, lo, hi)", "lo"),
    ('let a = glide("a, b", 1s, ‸)', "glide(x, time[, easing])", "easing"),
    ('fn é(ü, b = "😀", c = 1) = 1\nlet a = "{é(1, 2, ‸', 'é(ü, b = "😀", c = 1)', "c = 1"),
    (CARD + "card {\n  title: 1\n  tint: ‸", "card(title, tint = red)", "tint = red"),
])
def test_signatures(editor, text, label, active):
    found = editor.ask("signatureHelp", text)
    signature = found["signatures"][found["activeSignature"]]
    start, end = signature["parameters"][found["activeParameter"]]["label"]
    assert signature["label"] == label
    assert label.encode("utf-16-le")[2 * start:2 * end].decode("utf-16-le") == active


@pytest.mark.parametrize("text", ["let a = sin(1)‸", "fn sin(‸", "let a = sin(1\ncircle { ‸ }", "let a = (‸"])
def test_no_signature(editor, text):
    assert editor.ask("signatureHelp", text) is None


@pytest.mark.parametrize("text, lines", [
    ("let a = 1\ngroup {\n  let a = 2\n  x: ‸a\n}", [2]),
    ("let a = 1\ngroup {\n  let a = ‸a + 1\n}", [0]),
    ("let a = ‸b.x\ngroup {\n  circle b { }\n}", [2]),
    ("if true {\n  circle b { }\n} else {\n  rect b { }\n}\nlet a = ‸b", [1, 3]),
    ("timeline {\n  mark go\n}\nlet a = ‸go", [1]),
    ("let n = 1\nfn f(\n  a = ‸n,\n  n = 2) = a", [0]),
    ("let n = 1\ncomponent c(\n  a = ‸n,\n  n = 2) { }", [3]),
    ("let a = 1\nlet k = keys {\n  0s: ‸a\n  let a = 2\n}", [0]),
    ("let rows = [\n  {a: 1},\n  {a: 2}]\nfor r in rows { let b = r.‸a }", [1, 2]),
    (CARD + "card c { title: 1 }\nfn f(n) = n.‸title\nlet a = f(c)", [1]),
    ("let center = 1\nrect { anchor: ‸center }", []),
    ("let letter = 1\ntext { each ‸letter { } }", []),
    ("let a = 1\nrect { x: ] }\ncircle {\n  x: ‸a", [0]),
])
def test_definition(editor, text, lines):
    assert [line for _, line, _ in places(editor, editor.ask("definition", text))] == lines


def test_a_definition_in_the_standard_library_opens_a_copy(editor):
    [(name, _, word)] = places(editor, editor.ask("definition", 'import "@std/diagram"\nb‸ox { label: "" }'))
    assert word == "box" and name.startswith(".cache/animc/")
    source = (ROOT / "src/std/diagram.anim").read_text()
    assert editor.text_of(name) == source
    editor.type(source.replace("component box", "component ‸box"), name)
    with pytest.raises(Refused, match="standard library"):
        editor.rename(None, "crate")


def test_a_file_name_leads_to_the_file(editor, scene):
    scene("", "a.anim"), scene("1", "b.json")
    assert places(editor, editor.ask("definition", 'import "a‸.anim"')) == [("a.anim", 0, "")]
    assert places(editor, editor.ask("definition", 'let b = data("b‸.json")')) == [("b.json", 0, "")]


def test_references_reach_files_that_are_not_open(editor, scene):
    scene("let ink = red", "theme.anim")
    scene('import "../theme.anim"\nlet a = "😀{ink}"\ngroup { let ink = 1; x: ink }', "more/other.anim")
    scene("let ink = 1\nlet a = ink", "unrelated.anim")
    editor.type('import "theme.anim"\nrect { fill: ‸ink }')
    uses = [("more/other.anim", 1, "ink"), ("scene.anim", 1, "ink")]
    for declared, expected in ((False, uses), (True, [*uses, ("theme.anim", 0, "ink")])):
        found = editor.ask("references", context={"includeDeclaration": declared})
        assert sorted(places(editor, found)) == expected


def test_the_outline(editor):
    def names(symbols):
        return [(s["name"], names(s["children"])) if s["children"] else s["name"] for s in symbols]

    text = CARD + "param n = 1\nlet = \ngroup g { for i in [1] { circle { } } }\ntimeline { mark go\n"
    assert names(editor.ask("documentSymbol", text)) == [
        ("card", ["rect"]), "n", ("g", ["circle"]), ("timeline", ["go"])]


def test_the_outline_of_one_line(editor):
    text = 'group é { let a = "😀"; rect b { } }; let c = 1'
    outer, last = editor.ask("documentSymbol", text)
    assert [text_in(text, symbol["range"]) for symbol in (*outer["children"], last)] == [
        'let a = "😀"', "rect b { }", "let c = 1"]


def test_swatches(editor):
    text = 'let gold = 1 // #123\nrect { fill: #ff000080; x: gold; stroke: teal }\nlet s = "#456 {#00f}"'
    found = {text_in(text, item["range"]): item["color"] for item in editor.ask("documentColor", text)}
    labels = {name: editor.ask("colorPresentation", color=color)[0]["label"] for name, color in found.items()}
    assert labels == {"#ff000080": "#ff000080", "teal": "#008080", "#00f": "#0000ff"}


def test_formatting(editor, animc):
    text = 'circle{radius:4}\r\n\r\n\r\nlet a="😀"'
    tidy = animc("fmt", "-", stdin=text).stdout
    assert edited(text, editor.ask("formatting", text)) == tidy != text
    assert editor.ask("formatting", tidy) == []
    assert editor.ask("formatting", "circle {") is None


@pytest.mark.slow
@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
def test_half_typed_gallery_scenes(editor, tmp_path, path):
    """ANIM_PREFIX_STEP=1 tries every prefix."""
    step = int(os.environ.get("ANIM_PREFIX_STEP", 37))
    shutil.copytree(path.parent, tmp_path, dirs_exist_ok=True)
    text = path.read_text()
    for length in range(0, len(text), step):
        editor.type(text[:length] + CURSOR, path.name)
        end = position_after(text[:length])
        for item in editor.ask("completion"):
            assert item["textEdit"]["range"]["end"] == end
        for question in ("hover", "signatureHelp", "definition", "documentSymbol", "documentColor"):
            editor.ask(question)
