"""CSV and TSV files, as spreadsheets save them and as people type them."""

import csv
import io
import json

import pytest

CLEAN = [{"name": "Zoë", "sales": 1234.5, "share": 0.5}, {"name": "Bo, Jr", "sales": -7, "share": None}]
COMMAS = 'name,sales,share\nZoë,1234.5,0.5\n"Bo, Jr",-7,\n'
SEMICOLONS = "name;sales;share\r\nZoë;1.234,5;0,5\r\nBo, Jr;-7;\r\n"
TABS = "name\tsales\tshare\nZoë\t1,234.5\t0.5\nBo, Jr\t-7\t\n"


@pytest.fixture
def check(animc, scene, tmp_path):
    """Checks that the table equals `records`, and returns the diagnostics."""

    def run(content, records=None, name="t.csv", status=0):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        (tmp_path / "expected.json").write_text(json.dumps(records))
        source = f'let rows = data("{name}")\nassert rows == data("expected.json")\n'
        return animc("check", scene(source), status=status).stderr

    return run


@pytest.mark.parametrize("content", [
    COMMAS,
    SEMICOLONS,
    TABS,
    COMMAS.encode("utf-8-sig"),
    TABS.encode("utf-16"),
    COMMAS.replace("\n", "\r").rstrip(),
    "sep=;\n" + SEMICOLONS,
    "sep=|\n" + TABS.replace("\t", "|"),
    SEMICOLONS.replace("1.234", "1\u202f234").replace("-7", "\u22127"),
    SEMICOLONS.replace("1.234,5", "1'234.5").replace("0,5", "0.5"),
    TABS.replace("1,234.5", "1234,5").replace("0.5", "0,5"),
    '"name","sales","share"\n"Zoë","1,234.50","5E-01"\n"Bo, Jr","-7",""\n',
    'name , sales , share\n Zoë , 1234.5, .5\n "Bo, Jr" , -7, \n',
    "\n\n" + COMMAS.replace("\n", "\n\n"),
    ',,,,\n,name,sales,share,\n,Zoë,1234.5,0.5,\n,,,,\n,"Bo, Jr",-7,,\n,,,,\n',
    "Sales by person\n" + COMMAS,
    "Sales,,\nUnit,EUR,\n,,\n" + COMMAS,
    "Sales, by person;;\n" + SEMICOLONS,
    "# Sales, 2024\n" + COMMAS,
    json.dumps(CLEAN),
])
def test_saved_forms_give_the_clean_records(check, content):
    assert check(content, CLEAN) == ""


@pytest.mark.parametrize("content, records", [
    ("id,n\n007,0\n12,0.5\n", [{"id": "007", "n": 0}, {"id": "12", "n": 0.5}]),
    ('a,b\n"two\r\nlines","say ""hi"""\n5" disk,\n',
     [{"a": "two\nlines", "b": 'say "hi"'}, {"a": '5" disk', "b": None}]),
    ('a\tb\n"Hi" she said\t1\n', [{"a": '"Hi" she said', "b": 1}]),
    (",a\n0,x\n", [{"": 0, "a": "x"}]),
    ("Title,,\nland,2019,2020\nx,1,2\n", [{"land": "x", "2019": 1, "2020": 2}]),
    ("Title,\nname,note\nA,\nB,\n", [{"name": "A", "note": None}, {"name": "B", "note": None}]),
    ('n\n"12,34,567"\n"1,234"\n', [{"n": 1234567}, {"n": 1234}]),
    ("n\n1,5\n2\n", [{"n": 1.5}, {"n": 2}]),
    ("Title\n\nn\n1\n\n2\n", [{"n": 1}, {"n": 2}]),
    ("tags\na;b\n", [{"tags": "a;b"}]),
    ("name;price, EUR\nA;1,5\n", [{"name": "A", "price, EUR": 1.5}]),
    ("Sales, 2024\nBerlin, May\nname;v\nA;1,5\nB;2,5\n", [{"name": "A", "v": 1.5}, {"name": "B", "v": 2.5}]),
    ("id,tags\n1,2;3\n4,5;6\n", [{"id": 1, "tags": "2;3"}, {"id": 4, "tags": "5;6"}]),
    ("a;b\n1.234;2,5\n", [{"a": 1234, "b": 2.5}]),
    ("a;b\n1.234;2.5\n", [{"a": 1.234, "b": 2.5}]),
    ("a;b\n1,234;2\n", [{"a": 1.234, "b": 2}]),
    ("a,b\n12%,31.01.2024\n", [{"a": "12%", "b": "31.01.2024"}]),
    ("[id],b\n1,2\n", [{"[id]": 1, "b": 2}]),
    ("a,b\n", []),
    ("42\n", 42),
])
def test_what_cells_mean(check, content, records):
    assert check(content, records) == ""


def test_tsv_is_split_at_tabs_whatever_its_commas(check):
    assert check("a,b\tc\n1,x\ty,2\n", [{"a,b": "1,x", "c": "y,2"}], name="t.TSV") == ""
    assert check(COMMAS, CLEAN, name="t.tsv") == ""


def test_excels_text_files_are_tables_unless_they_are_json(check):
    assert check(TABS.replace("\n", "\r\n").encode("utf-16"), CLEAN, name="t.txt") == ""
    assert check(json.dumps(CLEAN, indent="\t"), CLEAN, name="t.txt") == ""
    assert "expected a JSON value" in check("Dear all,\n", name="t.txt", status=1)


@pytest.mark.parametrize("separator", ",;\t")
def test_awkward_text_survives_pythons_writer(check, separator):
    cells = ['"', '""', "a,b", "a;b", "a\tb", "x\ny", '"q" r', "'", "é,\n;", "a\\"]
    records = [{"first": a, "second": b} for a in cells for b in cells]
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0], delimiter=separator)
    writer.writeheader()
    writer.writerows(records)
    assert check(text.getvalue(), records) == ""


@pytest.mark.parametrize("content, records, note", [
    ("a,b\n1,2\n3\n", [{"a": 1, "b": 2}, {"a": 3, "b": None}], "3:1: note: this row has 1 of the header's 2"),
    ("a\n1\nn/a\n2\n", [{"a": "1"}, {"a": "n/a"}, {"a": "2"}], '3:1: note: the column "a" is read as text'),
    ('a,b\n"1,5",x\n', [{"a": "1,5", "b": "x"}], "decimal commas don't count where commas separate"),
    ("a;b\n1,5;x\n2.5;y\n", [{"a": "1,5", "b": "x"}, {"a": "2.5", "b": "y"}], "both decimal commas and"),
    ("a\n1.9\n1.10\n", [{"a": 1.9}, {"a": 1.1}], "3:1: note: `1.10` is read as a number"),
    ("1,2\n3,4\n", [{"1": 3, "2": 4}], "1:1: note: this row of numbers is taken as the header"),
    ("a,b\nx,1\nTotal,1\n", [{"a": "x", "b": 1}, {"a": "Total", "b": 1}],
     "3:1: note: this row looks like a total"),
])
def test_surprises_are_noted(check, content, records, note):
    assert note in check(content, records)


@pytest.mark.parametrize("content, message", [
    ("a;b\nx;1.234\n", "t.csv:2:3: error: `1.234` could be 1.234 or 1234"),
    ("a,b\n1,2\nBo, Jr,3\n4,5\n", "t.csv:3:1: error: this row has 3 cells, but the header has 2"),
    ("a,b,a\n1,2,3\n", 't.csv:1:1: error: columns 1 and 3 both have the heading "a"'),
    (",b,,d\n1,2,3,4\n", "error: columns 1 and 3 have no heading"),
    ('a,b\n1,"x\n2,y\n', "t.csv:2:3: error: this quote is not closed"),
    ('a,b\n1,"x\n2,"y"\n', "t.csv:2:3: error: this quote is not closed"),
    ("a,\nx,1\ny,2\n", "t.csv:1:1: error: this line could be a title above the table, or its header"),
    ("a,b;c\nx,y;z\n", "error: either commas or semicolons could separate"),
    (COMMAS.encode("cp1252"), "t.csv:2:3: error: the byte 0xeb is not valid UTF-8"),
    (b"PK\3\4rest", "is a workbook or an archive"),
    (" ,\n\n", "error: the table is empty"),
    ('[{"a": 1,}]', "t.csv:1:"),
])
def test_what_is_unclear_is_refused(check, content, message):
    errors = check(content, status=1)
    assert message in errors and "assert" not in errors


def test_the_hint_for_decimal_commas_gives_the_numbers(animc, scene, check):
    cells = ["1.234,50", "-1.980.000,00", "1.234", "0,25"]
    errors = check("n,m\n" + "".join(f'"{cell}",x\n' for cell in cells), [{"n": c, "m": "x"} for c in cells])
    conversion = errors.split("`")[-2].replace("…", "r.n")
    animc("check", scene(f'assert [{conversion} for r in data("t.csv")] == [1234.5, -1980000, 1234, 0.25]'))


def test_a_sparse_table_cannot_ask_for_endless_memory(check):
    content = ",".join(f"c{i}" for i in range(4000)) + "\n" + ("x" + "\n") * 3000
    assert "more cells than the limit" in check(content, status=1)


def test_a_path_in_a_cell_starts_from_the_table(animc, scene):
    scene("file\nnote.txt\n", "in/t.csv")
    scene("found", "in/note.txt")
    animc("check", scene('assert read(data("in/t.csv")[0].file) == "found"'))


def test_an_empty_cell_that_is_reached_later_fails_in_its_frame(animc, scene):
    scene("v,w\n1,a\n,b\n", "t.csv")
    source = 'scene { fps: 1; duration: 2s }\ncircle { radius: data("t.csv")[frame].v }'
    errors = animc("check", scene(source), status=1).stderr
    assert "scene.anim:2:18: error: this is null" in errors and "in frame 1" in errors
