"""Whatever a release offers is used in tests/compat, so that later releases must keep it."""

import re
from collections import defaultdict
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


def properties_by_kind(source, commands):
    """What is set in each kind's own blocks, or read or stepped on a node of that kind by its name."""
    used, blocks = defaultdict(set), [""]
    bare = re.sub(r'""".*?"""|"(?:\\.|[^"\\\n])*"', '""', source, flags=re.S)
    opening = r"(?:^|(?<=[{;]))\s*(\w+)(?: (\w+|\"\"))? \{"
    for token in re.finditer(opening + r"|(?:^|(?<=[{;]))\s*(\w+):|self\.(\w+)|[{}]", bare, re.M):
        kind, name, assigned, own = token.groups()
        if kind or token[0] == "{":
            blocks.append(kind or "")
            used[kind] |= set(re.findall(rf"\b{name}\.(\w+)", source + commands)) if name else set()
        elif token[0] == "}":
            blocks.pop()
        else:
            used[blocks[-1]].add(assigned or own)
    assert blocks == [""]
    used["scene"] |= set(re.findall(r"\bscene\.(\w+)", source + commands))
    return used


def missing_properties(wanted):
    """Scene by scene, so that a name stands for the node of its own file."""
    missing = {(kind, name) for kind, names in wanted.items() for name in names}
    for path in COMPAT.glob("inputs/**/*.anim"):
        commands = "\n".join(line for line in COMMANDS.splitlines() if f"/{path.name}" in line)
        for kind, names in properties_by_kind(re.sub(r"//.*", "", read(path)), commands).items():
            missing -= {(kind, name) for name in names}
    return sorted(f"{kind}.{name}" for kind, name in missing)


def test_a_property_counts_only_for_its_own_kind():
    source = 'camera c { zoom: 2; code { content: "{x}; roll: 1"; theme: { focus: red } }; x: self.y }'
    used = properties_by_kind(source, "c.size other.width")
    assert (used["camera"], used["code"]) == ({"zoom", "x", "y", "size"}, {"content", "theme"})


def test_every_kind_is_used_with_each_property_of_its_own():
    sections = re.findall(r"^##+ `(\w+)`\n(.*?)(?=^#)", REFERENCE, re.M | re.S)
    wanted = {kind: re.findall(r"^\| `(\w+)` \|", rows, re.M) for kind, rows in sections}
    assert sum(map(len, wanted.values())) > 150
    assert missing_properties(wanted) == []


def test_every_standard_component_is_used_with_each_parameter():
    library = re.sub(r"//.*", "", read(*ROOT.glob("src/std/*.anim")))
    wanted = {}
    for name, parameters in re.findall(r"^component ([a-z]\w*)\((.*?)\) \{$", library, re.M | re.S):
        while re.search(r"[(\[{]", parameters):
            parameters = re.sub(r"[(\[{][^()\[\]{}]*[)\]}]", "", parameters)
        wanted[name] = re.findall(r"(?:^|,)\s*([a-z]\w*)", parameters)
    assert len(wanted) == len(re.findall(r"^component [a-z]", library, re.M)) >= 15 and all(wanted.values())
    assert missing_properties(wanted) == []
    assert unused(re.findall(r"^(?:fn|let) ([a-z]\w*)", library, re.M), r"\b{}\b", SOURCE, 1) == []


def test_every_name_that_is_written_as_a_string_is_used():
    """Fonts, languages and themes, and the keys of spans and themes."""
    rows = "\n".join(re.findall(r"^\| `(?:content|font|language|theme)` \|.*", REFERENCE, re.M))
    assert unused(re.findall(r'`"([a-z]+)"`', rows), '"{}"', SOURCE, 18) == []
    keys = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?:may also set|record of colours for)[^.]*", rows)))
    assert unused(keys, r"[{{,]\s*{}:", SOURCE, 18) == []


def test_every_scene_is_run():
    scenes = [path.name for path in COMPAT.glob("inputs/scenes/*.anim")]
    assert unused(scenes, r"scenes/{}", COMMANDS, 15) == []


def test_every_kind_property_and_word_is_used():
    tables = REFERENCE.partition("## Functions")[0]
    rows = re.findall(r"^\| `(\w+)` \| (.*?) \|", tables, re.M)
    assert unused(re.findall(r"^##+ `(\w+)`", tables, re.M), r'\b{}( [^:{{\n]+)? \{{', SOURCE, 14) == []
    assert unused([name for name, _ in rows], r"\b{0}:|\.{0}\b", SOURCE + COMMANDS, 70) == []
    assert unused(re.findall(r"`(\w+)`", " ".join(kind for _, kind in rows)), r"\b{}\b", SOURCE, 20) == []
    for name, kind in rows:
        # A word may also come from a list that a `for` or a `let` names.
        values = " ".join(re.findall(rf"\b{name.partition('_')[0]}\w*(?::| ->) [^;\n]*", SOURCE)
                          + re.findall(r"(?:\bin|=) \[[a-z_,\s]*\]", SOURCE))
        assert unused(re.findall(r"`(\w+)`", kind), r"\b{}\b", values, 0) == [], name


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
