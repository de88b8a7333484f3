"""Each language's traps. `k‹if›` marks a keyword, and so on; what has no mark is plain or punctuation."""

import json
import re

import pytest

CLASSES = {"c": "comment", "k": "keyword", "s": "string", "n": "number", "o": "constant", "f": "function",
           "t": "type", "p": "property"}
MARK = re.compile(r"(\w)‹(.*?)›", re.DOTALL)

SAMPLES = {
    "anim": r'''
k‹let› tint = o‹#ff8800› c‹// not "a string"›
t‹circle› ball { p‹radius›: n‹2.5px›; p‹x›: a ? b : n‹1e-3›; p‹size›: n‹8x8› }
t‹text› { p‹content›: s‹"a \{ \u{41} ›k‹{›f‹len›(s‹"}"›)k‹}›s‹ b"› + s‹"""raw {x} \"""› }
k‹timeline› { k‹wait› n‹1s›; mark.x -> end k‹over› n‹2s› }
''',
    "c": r'''
k‹#include› s‹<stdio.h>›
  k‹#  define› o‹MAX›= n‹0x1p-3› + n‹0xe›+n‹1› c‹/* a /* b */› x
k‹#error› don't
t‹size_t› class = a<b>c; c‹// goes on \
here›
k‹struct› t‹node› *n = f‹make›(s‹'"'›, s‹'\''›, s‹L"a\"b // c"›, n‹.5f›, o‹NULL›);
''',
    "c++": r'''
k‹auto› s = s‹R"x(a )" \ /* b
)x"›; t‹int› n = n‹1'000'000›;
k‹template› <k‹class› t‹T›> std::t‹vector›<t‹T›> f‹make›();
''',
    "py": r'''
f‹@app.route›(s‹"/#"›) c‹# it's›
k‹def› f‹go›(o‹self›, n: t‹int› = n‹1_000›) -> t‹Result›:
    s‹"""Doc "quoted" # text
    more"""›
    match = s‹r"\""› + s‹f"{{a}} ›k‹{›d[s‹'k'›]k‹}›s‹!"› + s‹b'x'› + s‹f"›k‹{›n:#xk‹}›s‹"› + a @ b // c
    k‹match› x.type:
''',
    "js": r'''
k‹const› re = s‹/[/"]\/x/gi›, half = a / b / n‹2›, c = (d) / e, i = j++ / n‹2›; c‹// /›
k‹return› s‹/'/›.f‹test›(s‹`a ›k‹${›f‹f›({ x: s‹`›k‹${›$yk‹}›s‹`› })k‹}›s‹ // b
c`›);
promise.f‹catch›(from).default; [...k‹new› t‹Set›()]; k‹for› (x k‹of› y) <p>it's</p>;
''',
    "ts": r'''
k‹import› k‹type› { t‹User› } k‹from› s‹"./user"›;
f‹@Injectable›() k‹class› t‹Box›<t‹T›> { k‹readonly› type: t‹string› = n! / n‹2n›; }
''',
    "rust": r'''
#[p‹derive›(t‹Debug›)] c‹/* a /* nested */ still */› x
k‹fn› f‹first›<o‹'a›>(s: &o‹'a› t‹str›, c: t‹char›) -> &o‹'static› t‹str› {
    f‹println!›(s‹r#"a "b" \"#›, s‹'a'›, s‹'\''›, s‹'é'›, s‹b'"'›, r#type, s‹"two
lines"›);
    k‹for› i k‹in› n‹0›..n‹10u8› { n‹1›.f‹max›(n‹2.5›); a!=b; job.k‹await› }
''',
    "go": r'''
k‹type› t‹server› k‹struct› { Name t‹string› s‹`json:"name" \`› }
k‹func› (s *server) f‹run›() t‹error› { fmt.f‹Println›(s‹'`'›, n‹0x1F›); k‹return› o‹nil› } c‹// done›
''',
    "java": r'''
f‹@Override› k‹public› k‹record› t‹Point›(t‹int› record) {
  t‹String› s = s‹"""
    a "b" // c
    """›; t‹long› o‹MAX_N› = n‹1_000L›; t‹char› q = s‹'"'›;
''',
    "sh": r'''
c‹#!/bin/sh›
k‹if› [ p‹$#› o‹-gt› n‹0› ]; k‹then› f‹echo› p‹${#list}› p‹${name#*/}› a#b done it\'s; k‹fi› c‹# it's›
p‹NAME›=x f‹git› commit o‹-m› s‹"a # ›p‹$USER›s‹ ›k‹$(›f‹date› s‹"+%F"›k‹)›s‹"› s‹'$no \'› \
  file n‹2›>&n‹1› | f‹tr› s‹$'\''› x && f‹./run.sh›
k‹for› f k‹in› *.c; k‹do› f‹cat› <<s‹'END'› >out
s‹it's # $text
END›
k‹done›
$ f‹npm› install k‹$(›(n‹1› << n)k‹)›
f‹ls›
''',
    "sql": r'''
k‹SELECT› f‹count›(*), p‹"from"›, s‹'it''s -- \'›, u.order k‹from› users c‹-- it's›
k‹Where› id = $n‹1› k‹AND› a::t‹text› = s‹$x$ it's $$ $x$› k‹or› b = s‹E'\''› k‹or› o‹NULL›;
''',
    "json": r'''
{ p‹"key"› : s‹"a \" : b"›, p‹"list"›: [s‹"x"›, -n‹1.5e+3›, o‹true›, o‹null›], c‹// note›
  p‹"url"›: s‹"http://x"› }
''',
    "yml": r'''
---
p‹name›: s‹it's a#b http://x:80› c‹# note›
p‹"quoted key"›: s‹'a # b'›
p‹on›: [s‹push›, n‹1.5›, {p‹a›: o‹true›}]
p‹steps›:
  - p‹run›: |
      s‹key: value # kept

      more›
    p‹with space›: t‹&base› s‹1.2.3›
  - s‹--flag›
  - n‹-12›
''',
    "toml": r'''
[t‹tool."a]b"›] c‹# note›
p‹a.b-c› = s‹'C:\'› c‹# x›
p‹"true"› = { p‹1st› = o‹true›, p‹when› = n‹1979-05-27T07:32:00Z› }
p‹list› = [
  [n‹1›, s‹"a = b"›],
]
p‹text› = s‹"""
x = 1 # y"""›
''',
    "plain": 'if "a" // 1',
}


def marks(cells):
    """Each line's characters but for blanks, with the letters of their classes under them."""
    rows = [[]]
    for character, letter in cells:
        if character == "\n":
            rows.append([])
        elif character != " ":
            rows[-1].append((character, letter))
    return [text for row in rows if row for text in map("".join, zip(*row))]


def expected_cells(sample):
    parts = ["."] + MARK.split(sample)
    for index in range(0, len(parts), 3):
        yield from ((character, ".") for character in parts[index + 1])
        if index + 3 < len(parts):
            yield from ((character, parts[index + 2]) for character in parts[index + 3])


def shown_cells(ansi):
    letter = "."
    for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", ansi, re.DOTALL):
        if character:
            yield character, letter
        else:
            color = re.search(r"38;2;(\d+);1;2", codes)
            letter = chr(int(color[1])) if color else "."


@pytest.mark.parametrize("language", SAMPLES)
def test_tokens_get_their_classes(animc, tmp_path, language):
    (tmp_path / "sample.json").write_text(json.dumps(MARK.sub(r"\2", SAMPLES[language])))
    theme = ", ".join(f"{name}: rgb({ord(letter)}, 1, 2)" for letter, name in CLASSES.items())
    (tmp_path / "a.anim").write_text(f'''scene {{ grid: 110x16; blank: " " }}
        code {{ content: data("sample.json"); language: "{language}"; theme: {{ {theme} }} }}''')
    animc("a.anim", "-o", "a.ans")
    shown = shown_cells((tmp_path / "a.ans").read_text())
    assert marks(shown) == marks(expected_cells(SAMPLES[language]))
