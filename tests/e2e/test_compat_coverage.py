"""Whatever a release offers is used in tests/compat, so that later releases must keep it."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMPAT = ROOT / "tests" / "compat"


def read(*paths):
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


COMMANDS = "\n".join(re.findall(r"^\$ animc.*", read(*COMPAT.glob("cases/*.txt")), re.M))
SOURCE = re.sub(r"//.*", "", read(*COMPAT.glob("inputs/**/*.anim")))
REFERENCE = read(ROOT / "docs" / "reference.md")


def unused(names, form, text, at_least):
    assert len(set(names)) >= at_least, "the list of names was not found"
    return sorted({name for name in names if not re.search(form.format(re.escape(name)), text)})


def test_every_scene_is_run():
    scenes = [path.name for path in COMPAT.glob("inputs/scenes/*.anim")]
    assert unused(scenes, r"scenes/{}", COMMANDS, 15) == []


def test_every_kind_property_and_word_is_used():
    tables = REFERENCE.partition("## Functions")[0]
    rows = re.findall(r"^\| `(\w+)` \| (.*?) \|", tables, re.M)
    assert unused(re.findall(r"^##+ `(\w+)`", tables, re.M), r'\b{}( [^:{{\n]+)? \{{', SOURCE, 14) == []
    assert unused([name for name, _ in rows], r"\b{0}:|\.{0}\b", SOURCE + COMMANDS, 70) == []
    assert unused(re.findall(r"`(\w+)`", " ".join(kind for _, kind in rows)), r"\b{}\b", SOURCE, 20) == []


def test_every_function_and_easing_is_called():
    names = re.findall(r"^\| `(\w+)", REFERENCE.partition("## Functions")[2], re.M)
    assert unused(names, r"\b{}\(", SOURCE, 75) == []


def test_every_keyword_and_unit_is_used():
    grammar = re.sub(r"\(\*.*?\*\)", "", read(ROOT / "grammar" / "anim.ebnf"), flags=re.S)
    assert unused(re.findall(r'"([a-z]{2,})"', grammar), r"(\b|\d){}\b", SOURCE, 30) == []


def test_every_verb_and_flag_is_used(animc):
    verbs = re.findall(r"^  animc \[?([a-z]+)\]? [\[A-Z]", animc("--help").stdout, re.M)
    assert unused(verbs, r"animc {} ", COMMANDS, 7) == []
    helps = animc("--help").stdout + "".join(animc(verb, "--help").stdout for verb in verbs)
    flags = [flag for pair in re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", helps, re.M) for flag in pair if flag]
    assert unused(flags, r" {}\b", COMMANDS, 35) == []


def test_every_function_and_option_of_the_library_is_used():
    header = read(ROOT / "include" / "anim" / "anim.h")
    programs = read(*COMPAT.glob("programs/*.c"))
    functions = re.findall(r"^ANIM_API [^(]*?(anim_\w+)\(", header, re.M)
    assert unused(functions, r"\b{}\(", programs, 40) == []
    assert unused(functions, r"PIN\({},", programs, 40) == []
    assert unused(re.findall(r'^ \*   "([\w-]+)"', header, re.M), '"{}"', programs, 26) == []
