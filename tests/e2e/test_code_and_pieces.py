"""The pictures of `code`, `locate` and `each`."""

import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from pictures import assert_same_frames, read_folder
from test_frozen_formulas import draw_hash, unit

BEFORE = 'let a = 1; // one\nif (a) stop("now");\nend();\n'
AFTER = 'begin();\nlet a = 2; // one\nif (a) {\n  stop("now");\n}\n// end();\n'
MIXED = r'''["AV To ", { text: "mark ed", background: yellow, fill: red, underline: true },
    "\nשלום עולם e\u{301}"]'''


def literal(text):
    return json.dumps(text).replace("{", r"\{")


def code(text, more=""):
    return f'code src {{ content: {literal(text)}; language: "js"; line_numbers: true; {more} }}\n'


@pytest.fixture
def frames(animc, scene, tmp_path):
    def render(body, *options, settings="fps: 4"):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        name = scene(f"scene {{ size: 240x120; background: white; {settings} }}\n{body}")
        animc(name, "-o", folder / "%03d.png", *options)
        return read_folder(folder)
    return render


def ink(picture):
    return 255 - picture[..., :3].min(axis=2).astype(int)


def ink_box(picture):
    rows, columns = np.nonzero(ink(picture) > 8)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def test_plain_code_is_mono_text(frames):
    shared = 'content: "one\\n  two"; fill: navy; line_height: 1.4; bold: true; letter_spacing: 1'
    assert_same_frames(frames(f"code {{ {shared} }}"), frames(f'text {{ {shared}; font: "mono" }}'))


def test_an_edit_runs_from_the_old_picture_to_the_new(frames):
    edit = frames(code(BEFORE, "focus: [2]") + f"""timeline {{ together {{
        src.content -> {literal(AFTER)} over 1s; src.focus -> [3, 4, 5] over 1s }} }}""")
    assert np.abs(edit[0] - frames(code(BEFORE, "focus: [2]"))[0].astype(int)).max() <= 1
    assert_same_frames(edit[4:], frames(code(AFTER, "focus: [3, 4, 5]")))
    assert len({picture.tobytes() for picture in edit}) == 5


def test_an_edit_that_is_cut_short_does_not_jump(frames):
    first = code(BEFORE) + f"timeline {{ src.content -> {literal(AFTER)} over 1s with linear }}\n"
    alone = frames(first)
    for frame in (1, 3):
        cut = frames(first + f'timeline {{ wait {frame}f; src.content -> "end(a);" over 1s }}')
        assert np.abs(cut[frame] - alone[frame].astype(int)).max() <= 1
        assert not np.array_equal(cut[frame + 1], alone[frame + 1])
        assert_same_frames(cut[-1:], frames(code("end(a);")))


def test_edits_that_never_finish_give_the_same_frames_however_they_are_reached(frames):
    body = code(BEFORE) + "".join(
        f"timeline loop {{ wait {wait}; src.content -> {literal(text)} over 0.5s }}\n"
        for wait, text in (("0s", AFTER), ("0.1s", BEFORE), ("0.2s", "")))
    settings = "fps: 5; duration: 4s"
    whole = frames(body, "-j", "2", settings=settings)
    assert_same_frames(frames(body, "--frames", "17", settings=settings), whole[17:18])


def test_focus_dims_other_lines_and_blends(frames):
    shown = frames('''code src { content: "H\\nH\\nH"; fill: black; font_size: 30; line_height: 1 }
        timeline { src.focus -> [1, 9] over 0.5s with linear; src.focus -> [2] over 0.5s with linear }''')
    darkest = [[ink(picture)[top:top + 30].max() for top in (0, 30, 60)] for picture in shown]
    lit, half, dim = 255, 172, 89
    expected = [[lit, lit, lit], [lit, half, half], [lit, dim, dim], [half, half, dim], [dim, lit, dim]]
    assert np.abs(np.array(darkest) - expected).max() <= 1


def test_a_change_to_every_line_of_a_long_file_keeps_the_rest_in_place(animc, scene):
    texts = ["".join(f"{name}(item{n}, {n});\n" for n in range(600)) for name in ("old", "new")]
    name = scene(f"""scene {{ grid: 20x600; fps: 2; blank: " " }}
        code src {{ content: {literal(texts[0])} }}
        timeline {{ src.content -> {literal(texts[1])} over 1s }}""")
    shown = animc(name, "--frames", "1", "--format", "txt", "-o", "-").stdout
    assert shown.split() == texts[0].replace("old", "").split()


@pytest.mark.parametrize("theme, background", [("dark", "282c34"), ("light", "f0f0f0")])
def test_themes_have_contrast(animc, scene, theme, background):
    def luminance(color):
        levels = np.array(list(bytes.fromhex(color))) / 255
        linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    traced = animc("trace", scene(f'code src {{ content: "a"; theme: "{theme}" }}'), '"{src.theme}"').stdout
    colors = dict(re.findall(r"(\w+): #(\w{6})", traced))
    assert len(colors) == 11
    for name, color in colors.items():
        ratio = luminance(color) / luminance(background)
        assert max(ratio, 1 / ratio) >= (3 if name == "line_number" else 4.5), name


@pytest.mark.parametrize("kind", ["text", "code"])
def test_locate_boxes_the_ink_through_a_layout_and_a_camera(frames, kind):
    def view(fill):
        return f'''camera {{ zoom: 1.5; focus: (60, 30); row {{ padding: 5; rect {{ size: 9x9; fill: none }}
            {kind} src {{ content: ["a\\nb ", {{ text: "HH", fill: {fill} }}, " HH"]; fill: none }} }} }}\n'''
    letters = ink_box(frames(view("black"))[0])
    callout = 'let at = locate(src, "HH"); rect { position: at.position; size: at.size }'
    box = ink_box(frames(view("white") + callout)[0])
    margins = (letters - box) * [1, 1, -1, -1]
    assert margins.min() >= 0 and margins[[0, 2]].max() <= 3 and margins.max() <= 7


@pytest.mark.parametrize("wanted, message", [
    ('"old"', '`locate` finds no "old" in `src`; while it isn\'t there, hide what reads this'),
    ("2", "`src` has no line 2: it has 1, counted from 1, in frame 2"),
    ('""', "can't look for an empty string")])
def test_no_match_is_an_error_once_it_is_read(animc, scene, wanted, message):
    name = scene(f'''scene {{ fps: 2 }}; code src {{ content: "old\\nline" }}
        rect {{ size: locate(src, {wanted}).size }}; timeline {{ src.content -> "new" over 1s }}''')
    assert message in animc("check", name, status=1).stderr


@pytest.mark.parametrize("paint", ["fill: navy", "fill: linear_gradient(0deg, [red, blue]); stroke: green"])
def test_pieces_at_rest_look_like_the_plain_text(frames, paint):
    def text(more):
        return frames(f"text {{ content: {MIXED}; position: (90.3, 30); anchor: center; {paint}; {more} }}")
    plain = text("")
    assert_same_frames(text("each letter {}; each word { x: 0 }; each line { scale: 1 }"), plain)
    # Moves that cancel out, so that it is drawn piece by piece.
    assert_same_frames(text("each line { y: 8 }; each word { y: -8 }; each letter {}"), plain)
    assert not ink(text("each letter { opacity: 0 }")[0]).any()


def test_only_each_letter_turns_ligatures_off(frames):
    def text(more):
        return frames(f'text {{ content: "office"; font_size: 40; {more} }}')
    apart = text('font_features: ["-liga"]')
    assert not np.array_equal(apart[0], text("")[0])
    assert_same_frames(text("each letter {}"), apart)
    assert_same_frames(text("each word {}"), text(""))


def test_a_piece_turns_about_its_centre_within_its_word(frames):
    shared = 'content: "L"; font_size: 40; position: (100, 50); anchor: center'
    pieces = frames(f"""text {{ {shared}
        each word {{ rotation: 90deg }}; each letter {{ x: 20; scale: 1.5 }} }}""")
    whole = frames(f"group {{ y: 20; text {{ {shared}; rotation: 90deg; scale: 1.5 }} }}")
    assert np.abs(pieces[0] - whole[0].astype(int)).max() <= 2


def test_the_innermost_fill_wins_and_a_piece_inherits_the_rest(frames):
    shown = frames('''text { content: [{ text: "H H", fill: blue }]; font_size: 40; fill: #00ff00
        each word { fill: red }; each letter { fill: self.index == 0 ? #ff00ff : #00ffff } }
        text { y: 50; content: "H"; font_size: 40; fill: #00ff00
          each letter { opacity: self.fill == #00ff00 ? 1 : 0 } }''')[0]
    solid = {tuple(color) for color in shown[..., :3].reshape(-1, 3) if color.min() == 0}
    assert solid == {(255, 0, 255), (0, 255, 255), (0, 255, 0)}


def test_right_to_left_pieces_are_counted_as_they_are_read(frames):
    def box(index):
        return ink_box(frames(f'''text {{ content: "שלום עולם"; font_size: 30
            each word {{ opacity: self.index == {index} ? 1 : 0 }} }}''')[0])
    assert box(1)[2] < box(0)[0]


def test_each_piece_has_its_own_random_numbers(animc, scene):
    values = [unit(draw_hash(["title", "each", 1, index, "r", 0], 7)) for index in range(3)]
    animc("check", scene(f'''scene {{ seed: 7 }}
        text title {{ content: "a bc"; each word {{}}
          each letter {{ let r = random(0, 1); assert r == {values}[self.index] }} }}'''))
