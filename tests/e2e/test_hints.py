"""What newcomers type: one mistake gets one diagnostic, which says what to write instead."""

import json

import pytest

BALL = "circle ball { radius: 5 }\n"

SLIPS = {
    "a comment starts with `//`": [
        "# comment", "#comment", "#add a ball", "# one\n#\n# three", BALL + "let a = 1 # comment",
        "circle { radius: 5 } #ball", "circle {\n  radius: 5 #big\n}", "let a = [1, # one\n  2]",
        "-- comment", BALL + "<!-- comment -->"],
    'write `"hi"`': ["text { content: “hi” }", 'text { content: “hi" }', "let a = [‘hi’]", "let a = „hi“",
                     "let a = 'hi'", "let a = { “hi”: 1 }"],
    'write `"it’s here"`': ["let a = “it’s here”", "let a = ‘it’s here’"],
    "write `\"it's\"`": ["let a = 'it's'"],
    'a straight `"`': ['text { content: "hi” }'],
    "`:`, not `=`": ["circle { radius = 5 }", "scene {\n  fps = 10\n}", "let a = { b = 1 }",
                     "let a = keys { 0s: 0; 1s = 1 }"],
    "such as `0.5`": ["circle { radius: 5; opacity: 50% }", "circle {\n  opacity: 50%\n  radius: 5\n}",
                      "let a = hsl(120, 50%, 0.2)", "circle { radius: 5; opacity: 50 % }",
                      BALL + "timeline { ball.opacity -> 50% over 1s }"],
    "a time, such as `0.5s`": ["let a = keys { 0s: 0; 50%: 1 }"],
    "did you mean `circle`?": ["Circle { radius: 5 }", "group { CIRCLE c { radius: 5 } }"],
    "did you mean `fill`?": ["circle { radius: 5; colour: red }", 'text { content: "a"; color: red }',
                             BALL + "timeline { ball.colour -> red over 1s }"],
    "did you mean `stroke`?": ["line { from: (0, 0); to: (5, 5); colour: red }"],
    "did you mean `background`?": ["scene { colour: red }"],
    "`ease_in_out`": ["let a = keys with ease-in-out { 0s: 0; 1s: 5 }", "let a = ease-in-out(0.5)",
                      "let a = keys { 0s: 0; 1s: 5 with ease-in-out }", "let a = easeInOut(0.5)",
                      BALL + "timeline { ball.x -> 5 over 1s with ease-in-out }"],
    "write `cubic_bezier`": ["let a = keys with cubic-bezier(0, 0, 1, 1) { 0s: 0; 1s: 5 }"],
    "write `top_left`": ["rect { size: 5x5; anchor: top-left }"],
    "write `and`": ["let a = true && false", "if 1 < 2 && 2 < 3 { }", 'let a = "{true && false}"'],
    "write `0.5`": ["circle { radius: 0,5 }", "let a = 0,5", "let a = keys { 0s: 0,5; 1s: 1 }"],
    "write `0.5s`": ["scene { duration: 0,5s }", "let a = keys { 0s: 0; 0,5s: 5 }", "timeline { wait 0,5s }",
                     BALL + "timeline { ball.x -> 5 over 0,5s with linear }"],
    "write the digits together": ["let a = 1,000", "let a = 1,000,000"],
    "write `floor(a / b)`": ["let a = frame // 2", "circle { radius: 5; x: frame // 2 }",
                             'let a = "{frame // 2}"',
                             "let a = (frame // 2) % 4", "circle { x: frame // 2; radius: 3 }\n" + BALL,
                             "let n = 2\ncircle { radius: abs(frame // n) }"],
    "write `(10, 20)`": ["circle { radius: 5; position: 10, 20 }", "let a = keys { 0s: (0, 0); 1s: 10, 20 }",
                         BALL + "timeline { ball.position -> 10, 20 over 1s }"],
    "`(x, y)`": ["circle { radius: 5; position: 10 20 }", "circle { radius: 5; position: [10, 20] }",
                 "circle { radius: 5; position: { x: 10, y: 20 } }"],
    "write `#ff0000`": ["circle { radius: 5; fill: ff0000 }"],
    "write `sin(x)`": ["let a = Math.sin(t)"],
    "a vector `(1, 2)`": ["circle { radius: 5; position: {10, 20} }"],
    "use `;` or a new line": ["circle { radius: 5, fill: red }", "circle {\n  radius: 5,\n  fill: red\n}",
                              "let a = keys { 0s: 0, 1s: 5 }", "timeline { wait 1s, wait 2s }"],
    "in a path, use `/`": [r'sprite { image: "C:\Users\me\hero.png" }', r'let a = data("..\data\1.json")'],
    "separate folders with `/`": [r'sprite { image: "art\new.png" }', r'sprite { image: "art\\hero.png" }',
                                  r'import "lib\theme.anim"'],
    "no drive letters": ['sprite { image: "C:/art/hero.png" }'],
    "only a shell knows `~`": ['sprite { image: "~/hero.png" }'],
    "nothing is downloaded": ['sprite { image: "file://hero.png" }'],
    "as in `lightblue`": ["circle { radius: 5; fill: light blue }"],
    "given its value once": ["let a = 1\na += 1", "let a = 1\na++"],
    "only a shell knows `*`": ['sprite { image: "art/*.png" }'],
    "a step names a `let` or a node": ["circle { radius: 3 }\ntimeline { ball.x -> 9 over 1s }",
                                       "timeline { zork = 9 }"],
    'put it in quotes: "': ['pixels { art: "#"; legend: { #: red } }',
                            'pixels { art: "*"; legend: { *: red } }',
                            'pixels {\n  art: "#o"\n  legend: { o: red, #: red }\n}'],
    "for several lines": ['pixels { art: ["#.", ".#"]; legend: { "#": red } }'],
    "`restitution`": ["circle { radius: 4; bounce: 0.8 }"],
    "`drag`": ["circle { radius: 4; air_resistance: 0.8 }"],
    "`frame_time`": ["sprite { fps: 12; circle { radius: 4 } }"],
    "an easing follows `with`": ["circle { radius: 4; easing: linear }"],
    "`(0, 9.8)`": ["circle { radius: 4; gravity: 9.8 }"],
    "`(0, 1)`": ['path p { d: "M0 0h9"; stroke: red }\ntimeline { p.trim -> 1 over 1s }'],
    "`scene.width`": ["rect { size: (width, 9) }"],
    "`ease_out_bounce`": ["group { x: keys with bounce { 0s: 0; 1s: 1 } }"],
    "`ease_out_elastic`": ["group { x: keys with elastic { 0s: 0; 1s: 1 } }"],
    "takes no block": ["group a {}\ntimeline { at 1s { a.x -> 9 over 1s } }"],
    'as in `content: "': ['text { content: "a"; "b" }'],
    "without a `stroke`": ['path { d: "M10 10 L90 90"; stroke_width: 4 }'],
    "delete it": ["let a = 1\u200b"],
}

NO_SCENES = {
    "Markdown code fence": [f"```anim\n{BALL}```", f"# Title\n\nIt's a ball.\n\n```\n{BALL}```\nThe end."],
    "ANSI escapes": ["\x1b[31mhi\x1b[0m\n"],
    "merge conflict": [BALL + "<<<<<<< HEAD\nlet a = 1\n=======\nlet a = 2\n>>>>>>> main"],
}


def cases(table):
    return [(source, advice) for advice, sources in table.items() for source in sources]


def diagnostics(result):
    return [json.loads(line) for line in result.stderr.splitlines()]


@pytest.mark.parametrize("source, advice", cases(SLIPS))
def test_slip(animc, scene, source, advice):
    result = animc("check", scene(source + "\n"), "--diagnostics", "json", status=None)
    [found] = diagnostics(result)
    assert result.returncode == (found["severity"] == "error")
    assert any(advice in text for text in [found["message"], *found["hints"]]), found


def test_a_line_needs_no_paint_for_its_width(animc, scene):
    animc("check", "--strict", scene("line { from: (0, 0); to: (9, 9); stroke_width: 3 }"))


@pytest.mark.parametrize("verb", ["check", "fmt"])
@pytest.mark.parametrize("source, cause", cases(NO_SCENES))
def test_text_that_is_no_scene(animc, scene, tmp_path, verb, source, cause):
    [found] = diagnostics(animc(verb, scene(source), "--diagnostics", "json", status=1))
    assert cause in found["message"] and found["hints"]
    assert (tmp_path / "scene.anim").read_text() == source


@pytest.mark.parametrize("verb", ["check", "fmt"])
@pytest.mark.parametrize("source", [
    "Dear all,\nhere is the animation.\nIt isn't finished (sorry).", "name,score\nAda,3\nBo,4",
    "Read this first\n" * 20 + "Note: a colon", '{\n  "frames": [1, 2],\n  "meta": {}\n}', '[\n  {"a": 1}\n]',
    "{\\rtf1\\ansi\n\\f0 circle \\{ radius: 5 \\}}", "<!DOCTYPE html>\n<html>\n<body>a</body>\n</html>",
])
def test_other_text_is_a_syntax_error_from_its_first_line(animc, scene, tmp_path, verb, source):
    first = diagnostics(animc(verb, scene(source), "--diagnostics", "json", status=1))[0]
    assert (first["severity"], first["line"]) == ("error", 1)
    assert (tmp_path / "scene.anim").read_text() == source


@pytest.mark.parametrize("source", [
    'let a = """\n```\n<<<<<<< HEAD\n"""', "/*\n```\n*/", ";\n;\n", "circle ball\n{\n  radius: 5\n}",
    "let ease = 3\nlet inner = 1\nlet a = ease-inner", "let over = 2\nlet a = 5 % over", "let a = 5 %\n  2",
    "let a = [\n  #fff,\n  #000\n]", "let a = [\n  pi // first :)\n]"])
def test_lookalikes_are_no_mistakes(animc, scene, source):
    assert animc("check", "--strict", scene(source + "\nrect { size: 1x1 }")).stderr == ""


def test_a_missing_extension_is_suggested(animc, tmp_path):
    for name in ("rain.anim", "rain.gif"):
        (tmp_path / name).write_text(BALL)
    assert "did you mean `rain.anim`?" in animc("rain", status=1).stderr


def test_an_unknown_video_output_points_to_ffmpeg(animc, tmp_path):
    (tmp_path / "rain.anim").write_text(BALL)
    assert "| ffmpeg" in animc("rain.anim", "-o", "rain.avi", status=2).stderr
