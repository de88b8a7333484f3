"""Every recorded command still does what it did. README.md has the rules."""

import pytest

from transcript import TRANSCRIPTS, fresh_inputs, read_transcript, run


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
def test_transcript(path):
    commands = read_transcript(path)
    assert commands
    with fresh_inputs() as folder:
        for command in commands:
            assert run(command, folder) == command.results, command.line
