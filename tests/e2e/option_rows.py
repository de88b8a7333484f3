"""The table of options, read from its source, so that tests can loop over the rows."""

import re
from pathlib import Path
from typing import NamedTuple

SOURCE = (Path(__file__).parents[2] / "src" / "api" / "options.c").read_text(encoding="utf-8")
VERBS = ["render", "check", "trace", "info", "play", "serve", "lsp", "fmt", "new"]


class Row(NamedTuple):
    flag: str
    letter: str  # as `-o`, or empty
    placeholder: str
    verbs: set[str]
    in_library: bool
    completion: str  # FILE, FOLDER or empty


def verbs_of(mask: str) -> set[str]:
    """For an expression such as `RENDER | PLAY` or `READERS & ~CHECK`."""
    wanted, _, unwanted = mask.partition(" & ~")
    readers = re.findall(r"#define READERS \((.*)\)", SOURCE)[0]
    names = wanted.replace("READERS", readers).replace("ALL_VERBS", " | ".join(VERBS))
    return set(names.lower().split(" | ")) - {unwanted.lower(), "no_verb"}


def read_rows() -> list[Row]:
    table = SOURCE.partition("static const Option rows[] = {")[2].partition("\n};")[0]
    pattern = r'\{"([\w-]+)", (?:NULL|"(.+?)"), GROUP_\w+, ([^,]+),(.*?)\},$'
    rows = []
    for name, placeholder, mask, rest in re.findall(pattern, table, re.DOTALL | re.MULTILINE):
        letter = "".join(re.findall(r"\.letter = '(\w)'", rest))
        completion = "".join(re.findall(r"COMPLETE_(\w+)", rest))
        rows.append(Row(f"--{name}", letter and f"-{letter}", placeholder, verbs_of(mask),
                        "IN_LIBRARY" in rest, completion))
    assert len(rows) == table.count("GROUP_") >= 36, "some rows were not understood"
    return rows


ALL_ROWS = read_rows()
ROWS = [row for row in ALL_ROWS if row.verbs]  # those that are flags of the command
