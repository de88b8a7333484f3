"""Every option is in the help, the docs, and the installed man page and completions.

The last two are tried in the real man, bash and zsh.
"""

import os
import pty
import re
import select
import shutil
import signal

import pytest
from installing import ROOT, run, write_files
from option_rows import ALL_ROWS, ROWS, VERBS

SETUP = {
    "bash": "source '{0}/bash-completion/completions/animc.bash'; "
            "bind 'set show-all-if-ambiguous on'; bind 'set page-completions off'",
    "zsh": "fpath+=('{0}/zsh/site-functions'); autoload compinit; compinit -uD; unsetopt list_ambiguous",
}
ARGUMENTS = {"bash": ["--norc", "--noprofile"], "zsh": ["-f"]}


@pytest.fixture
def helps(animc):
    verbs = re.findall(r"^  animc \[?(\w+)", animc("--help").stdout.split("\n\n")[1], re.MULTILINE)
    assert verbs == VERBS
    return {verb: animc(verb, "--help").stdout for verb in verbs}


def flags_for(verb):
    return {row.flag for row in ROWS if verb in row.verbs}


def heading(row):
    return f"{row.letter and row.letter + ', '}{row.flag} {row.placeholder}".strip()


def test_help_lists_the_rows_that_suit_each_verb(helps):
    for verb, text in helps.items():
        listed = re.findall(r"^  (?:    )?((?:-\w, )?--\S+(?: \S+)?)  ", text, re.MULTILINE)
        assert sorted(listed) == sorted(heading(row) for row in ROWS if verb in row.verbs)
        assert max(map(len, text.splitlines())) <= 80


def test_docs_give_every_row_with_its_verbs():
    page = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    tables = "\n".join(re.findall(r"^\| Flag \| Verbs .*?\n\n", page, re.MULTILINE | re.DOTALL))
    documented = {}
    for names, verbs in re.findall(r"^\| (`-.*?) \| ([a-z, ]+) \|", tables, re.MULTILINE):
        words = set(re.findall(r"\w+", verbs))
        for name in re.findall(r"`(-[\w-]+)", names):
            documented[name] = set(VERBS) - words if "all" in words else words
    assert documented == {name: row.verbs for row in ROWS for name in (row.flag, row.letter)
                          if name and row.flag not in ("--help", "--version")}
    assert "--help" in page and "--version" in page


def test_header_gives_the_librarys_rows():
    header = (ROOT / "include" / "anim" / "anim.h").read_text(encoding="utf-8")
    listed = re.findall(r'^ \*   "([\w-]+)"', header, re.MULTILINE)
    assert sorted(listed) == sorted(row.flag[2:] for row in ALL_ROWS if row.in_library)


@pytest.mark.tools
def test_man_page_says_all_that_the_help_says(prefix, helps):
    page = run("man", "--warnings", "-M", prefix / "share/man", "animc", MANWIDTH=200, LC_ALL="C")
    assert "warning:" not in page
    assert [row.flag for row in ROWS if not re.search(rf"^ +{re.escape(heading(row))}\s", page, re.M)] == []
    page = re.sub(r"\s", "", page).lower()
    for text in helps.values():
        for line in text.replace("`", "").replace("Exit status: ", "").splitlines():
            if not line.endswith(":"):
                for column in re.split(r"  +", line) if line.startswith("  animc") else [line]:
                    assert re.sub(r"\s", "", column).lower() in page


@pytest.fixture(params=["bash", pytest.param("zsh", marks=pytest.mark.tools)])
def complete(request, prefix, tmp_path):
    """Types a line and a tab into an interactive shell, and returns the words that then show."""
    shell = request.param
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    write_files(tmp_path, {"intro.anim": "", "inner/a.anim": ""})
    pid, terminal = pty.fork()
    if pid == 0:
        try:
            os.chdir(tmp_path)
            os.execvpe(shell, [shell, *ARGUMENTS[shell]], {"PATH": os.environ["PATH"], "HOME": str(tmp_path),
                                                           "TERM": "vt100", "LINES": "200", "COLUMNS": "200"})
        finally:
            os._exit(1)

    def send(keys):
        os.write(terminal, keys.encode() + b"echo $((6 * 7))end\n")
        shown = b""
        while not re.search(rb"42end.*ready>", shown, re.DOTALL):
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 65536)
        return re.sub(r"\x1b\[[\d;?]*\w(\$<\d+>)?|.\x08|[\0\a]", "", shown.decode())

    try:
        send(SETUP[shell].format(prefix / "share") + "; PS1='ready> '; ")
        yield lambda line: set(re.findall(r"[\w./-]+", send(line + "\t\x15")))
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        os.close(terminal)


def test_completion(complete, helps):
    assert set(helps) | {"intro.anim"} <= complete("animc ")
    for verb in VERBS:
        assert {word for word in complete(f"animc {verb} --") if re.match(r"--\w", word)} == flags_for(verb)
    assert "--max-size" in complete("animc intro.anim --max")
    assert {"gif", "apng", "png", "ppm", "txt", "ans"} <= complete("animc --format ")
    assert "dracula" in complete("animc --theme dra")
    assert "apng" in complete("animc --format=ap")
    assert {"text", "json"} <= complete("animc check --diagnostics ")
    assert {"utf-8", "cp1252"} <= complete("animc --encoding ")
    assert {"auto", "blocks"} <= complete("animc play --graphics ")
    assert "intro.anim" in complete("animc check int") & complete("animc -o int")
    assert "inner/" in complete("animc --root in")
    assert "intro.anim" not in complete("animc --scale int")


def test_completion_of_every_value(complete, helps):
    for row in (row for row in ROWS if row.placeholder):
        verb = min(row.verbs)
        text = re.findall(rf"{row.flag} .*(?:\n {{28}}.*)*", helps[verb])[0]
        choices = re.findall(r"[\w-]+", "".join(re.findall(r"\[one of: ([^]]*)\]", text)))
        assert set(choices) <= complete(f"animc {verb} {row.flag} "), row
        assert ("intro.anim" in complete(f"animc {verb} {row.flag} int")) == (row.completion == "FILE"), row
        assert ("inner/" in complete(f"animc {verb} {row.flag} inn")) == bool(row.completion), row
