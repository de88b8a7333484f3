"""Asciicasts as input: their versions, times, faults and themes, and the terminal that plays them."""

import json

import pytest

from pictures import gif_delays, read_image

HIDE = "\x1b[?25l"
PLAIN = ("--theme", "xterm")
PALETTE = ":".join(f"#0000{n:02x}" for n in range(16))
THEME = {"fg": "#010203", "bg": "#040506", "palette": PALETTE}
HEADER = '{"version": 2, "width": 4, "height": 1}\n'


def cast(*events, width=4, height=1, **header):
    lines = [{"version": 2, "width": width, "height": height, **header}, *events]
    return "".join(json.dumps(line) + "\n" for line in lines)


@pytest.fixture
def play(animc, tmp_path):
    """Returns the result, with the frames as `frames`: rows parted by `|`, without their trailing blanks."""

    def run(text, *flags, to="txt", status=0, warns=False):
        (tmp_path / "in.cast").write_bytes(text.encode() if isinstance(text, str) else text)
        result = animc("in.cast", "-q", "-o", "-", "--format", to, *flags, status=status)
        assert status or result.stderr.count("warning:") == warns, result.stderr
        result.frames = ["|".join(row.rstrip() for row in frame.splitlines())
                         for frame in result.stdout.split("\f\n")]
        return result

    return run


@pytest.fixture
def delays(animc):
    return lambda: pytest.approx(json.loads(animc("info", "in.cast", "--json").stdout)["delays"])


V1 = {"version": 1, "width": 4, "height": 1, "stdout": [[0.5, "a]"], [0.25, '"']], "title": "stdout"}
V2 = cast([0.5, "o", "a]"], [0.6, "i", "x"], [0.7, "?", {"new": 1}], [0.75, "o", '"'],
          new={"stdout": []}, theme=None)
V3 = ('{"version": 3, "term": {"cols": 4, "rows": 1}}\n# a [comment\n[0.5, "o", "a]"]\n\n[0.1, "i", "x"]\n'
      '[0.15, "o", "\\""]\n[0.1, "x", "0"]\n')


@pytest.mark.parametrize("text", [
    json.dumps(V1), json.dumps(V1, indent=2, sort_keys=True), V2, V2.rstrip(), V3, V3.replace("\n", "\r\n"),
    V3.replace("\n", "\r"), "\ufeff" + V2], ids=range(8))
def test_every_version_from_a_file_and_a_pipe(animc, play, delays, text):
    result = play(text)
    assert result.frames == ["", "a]", 'a]"'] and [0.5, 0.25, 1] == delays()
    assert animc("-", "-o", "-", "--format", "txt", stdin=text).stdout == result.stdout


def test_times_reach_a_gif(animc, play, tmp_path):
    play(cast([0, "o", "a"], [0.3, "o", "b"], [10, "o", "c"], [10.5, "o", "d"], idle_time_limit=2))
    animc("in.cast", "-o", "out.gif")
    assert gif_delays(tmp_path / "out.gif") == [30, 200, 50, 100]


def test_events_that_change_nothing_make_no_frame(play, delays):
    events = [[0, "o", HIDE + "a"], [1, "o", "\x1b]0;title\a"], [2, "o", "\ra\x1b[H"], [3, "o", "b"],
              [3, "o", "c"]]
    assert play(cast(*events, [3.5, "o", ""])).frames == ["a", "bc"] and [3, 1] == delays()


def test_the_reel_reaches_a_late_marker(play, delays):
    play(cast([0, "o", "a"], [1, "o", "b"], [5, "m", "end"]))
    assert [1, 5] == delays()


def test_a_flood_makes_few_frames_but_a_short_burst_keeps_all(play):
    flood = [[n * 3e-6, "o", f"\r{n:4}"] for n in range(9000)]
    frames = play(cast(*flood, [1, "o", "\rnext"], [1.000002, "o", "\rlast"])).frames
    assert len(frames) < 30 and frames[-3:] == ["8999", "next", "last"]


def test_an_earlier_time_plays_in_the_order_of_the_file(play):
    result = play(cast([0, "o", "a"], [2, "o", "b"], [1, "o", "c"]), warns=True)
    assert result.frames == ["a", "abc"] and "in.cast:4:1: warning" in result.stderr


def test_the_reel_is_as_large_as_the_largest_size(play):
    result = play(cast([0, "o", "ab\r\ncd"], [1, "r", "6x3"], [1, "o", "efghi"], [2, "r", "2x2"],
                       [3, "o", "jk"], height=2))
    assert result.frames == ["ab|cd|", "ab|cdefgh|i", "gh|i|", "ij|k|"]
    assert {len(row) for row in result.stdout.replace("\f\n", "").splitlines()} == {6}


@pytest.mark.parametrize("output, screens", [
    ("abcdef\r\n$", ["abcd|ef|$|", "abc|def|$|", "abcdef|$||", "abcdef|$!||"]),
    ("ab漢字", ["ab漢|字||", "ab|漢|字|", "ab漢字|||", "ab漢字!|||"]),
    ("abcd\x1b[?1049h\x1b[Hwxyz", ["wxyz|||", "wxy|||", "wx!|||"]),
])
def test_a_new_width_wraps_lines_again_but_not_on_the_alternate_screen(play, output, screens):
    frames = play(cast([0, "o", output], [1, "r", "3x4"], [2, "r", "8x4"], [3, "o", "!"], height=4)).frames
    assert frames == screens


def test_any_frame_of_a_long_cast_can_be_taken_first(play):
    def output(n):
        return f"\x1b[?1049{'hl'[n // 70 % 2]}\x1b]0;{'x' * 2000}\a\x1b[3{n % 8}m{n}\r\n\x1b["

    text = cast(*([n / 10, "o", ("4m" if n else "") + output(n)] for n in range(300)), height=3)
    frames = play(text, to="ans").frames
    for first in (50, 100, 299):
        assert play(text, "--frames", f"{first}:last", to="ans").frames == frames[first:]
    assert play(text, "--reverse", to="ans").frames == frames[::-1]


@pytest.mark.parametrize("output, screen", [
    ("abcd\r\ne", "abcd|e|"), ("abcde", "abcd|e|"), ("a\nb", "a| b|"), ("1\r\n2\r\n3\r\n4", "2|3|4"),
    ("\x1b[?7labcdef", "abcf||"), ("abcde\b\b\x1b[K", "abc|e|"), ("a\x1b[9b", "aaaa||"),
    ("1\r\n2\r\n3\x1b[1;2r\x1b[2H\nx", "2|x|3"), ("1\r\n2\r\n3\x1b[2;3r\x1b[2H\x1bMx", "1|x|2"),
    ("\x1b[2;3r\x1b[?6hx\x1b[9;2Hy", "|x| y"), ("1\r\n2\r\n3\x1b[H\x1b[M", "2|3|"),
    ("a\x1b[?1049hb", " b||"), ("a\x1b[?1049h\nb\x1b[?1049lc", "ac||"), ("a\x1b[?47hb\x1b[?47lc", "a c||"),
    ("abcd\x1b[2G\x1b[@", "a bc||"), ("abcd\x1b[2G\x1b[2P", "ad||"), ("abcd\x1b[2G\x1b[2X", "a  d||"),
    ("abc漢", "abc|漢|"), ("漢字\x1b[2Gx", " x字||"), ("a漢\x1b[G\x1b[2@", "  a||"), ("漢字\x1b[G\x1b[P", " 字||"),
    ("abce\u0301", "abce\u0301||"), ("e\x1b[2G\u0301", "e\u0301||"), ("abc❤\ufe0fx", "abc|❤\ufe0fx|"),
    ("a\x1b]0;x\ny\x1b\\b\x1bPq#0\x1b\\c\x1bkname\x1b\\d", "abcd||"), ("ab\x1b[\r1Cx\x1b[1\x18y", "axy||"),
    ("a\0b\ud800c", "ab\ufffdc||"), ("\x1b[" + "1;" * 200 + "mx", "x||"), ("a\x1b[8m漢\x1b[mb", "a  b||"),
    ("a\x1b[2;3r\x1b[?1049h\x1b(0\x1bcq", "q||"),
])
def test_the_terminal_wherever_events_are_split(play, output, screen):
    pieces = [[n / 100, "o", piece] for n, piece in enumerate(output)]
    events = [[0, "o", output], [1, "o", "\x1bc"], *([2 + time, *rest] for time, *rest in pieces)]
    frames = play(cast(*events, height=3)).frames
    assert (frames[0], frames[-1]) == (screen, screen)


@pytest.mark.parametrize("output, shown", [
    ("a", "a\x1b[7m \x1b[0m"), (HIDE + "a", "a"), ("abcd", "abc\x1b[7md\x1b[0m"),
    ("\x1b[4 qa", "a\x1b[4m \x1b[0m"), ("漢\b", "\x1b[7m漢\x1b[0m"),
    (HIDE + "ab\x1b[44m\x1b[G\x1b[P", "b  \x1b[48;2;0;0;238m \x1b[0m"),
    (HIDE + "\x1b[44m\n", "\x1b[48;2;0;0;238m    \x1b[0m"),
    (HIDE + "\x1b[3m\x1b7\x1b[m\x1b8a", "\x1b[3ma\x1b[0m"), (HIDE + "\x1b[>4;2ma", "a"),
])
def test_the_cursor_and_styles(play, output, shown):
    assert play(cast([0, "o", output]), *PLAIN, to="ans").frames == [shown]


@pytest.mark.parametrize("text, line", [
    (HEADER + '[0, "o", "a"]\n[1, "o", "b', 3), (HEADER + '[0, "o", "a"]\n[1, "o", "b]\\u00\n', 3),
    (HEADER.encode() + b'[0, "o", "a"]\n[1, "o", "\xe6\xbc', 3),
    ('{"version": 1, "width": 4, "height": 1, "stdout": [\n[0, "a"],\n[1,', 3),
    ('{"version": 1, "width": 4, "height": 1, "stdout": [[0, "a"]', 1)], ids=range(5))
def test_a_recording_that_is_cut_off_gives_what_is_whole(play, text, line):
    result = play(text, warns=True)
    assert result.frames == ["a"] and f"in.cast:{line}:" in result.stderr and "cut off" in result.stderr


@pytest.mark.parametrize("text, place, message", [
    ("", ":1:1", "empty"), ("hello\n", ":1:1", "starts with a header"), ("{}", ":1:1", "no `version`"),
    ('{"version": 4}', ":1:13", "versions 1, 2 and 3"), ('{"version": 2}', ":1:1", "`width`"),
    ('{"version": 3, "width": 4}', ":1:1", "`cols`"), (cast(width=0), ":1:25", "from 1 to 65535"),
    (cast(width=60000, height=60000), "", "over the limit"), (HEADER, ":2:1", "no output"),
    (HEADER + '[0, "o", "a', ":2:1", "cut off"),
    (HEADER + '[0, "o", "a\n[1, "o", "b"]', ":2:10", "not closed"),
    (HEADER + '\n["0", "o", "a"]', ":3:2", "seconds"), (HEADER + '[0, "o", 1]', ":2:10", "its data"),
    (HEADER + '[0, "r", "80x"]', ":2:10", "80x24"),
    (HEADER + '[0, "r", "60000x60000"]', "", "over the limit"),
    (HEADER + '[0, "o", "a"]\n' + HEADER, ":3:1", "an event is"),
    (HEADER.encode() + b'[0, "o", "\xff"]\n', ":2:11", "UTF-8"), (HEADER.encode("utf-16"), "", "UTF-16"),
    ('{"version": 1, "stdout": [\n[0, "a"]\n],\n"width": 0}', ":4:10", "from 1 to 65535"),
    ('{"version": 1, "width": 4, "height": 1}', ":1:1", "`stdout`"),
], ids=range(20))
def test_errors_name_the_place(play, text, place, message):
    error = play(text, status=1).stderr
    assert error.startswith(f"in.cast{place}: error") and message in error


@pytest.mark.slow
def test_one_event_cannot_erase_without_end(play):
    assert "too many cells" in play(cast([0, "o", "\x1b[2J" * 20000], width=100, height=100), status=1).stderr


@pytest.mark.parametrize("flags", [("--encoding", "utf-8"), ("--separator", "=")])
def test_a_cast_is_plain_text_with_the_flags_for_that(play, flags):
    assert play(HEADER, *flags).stdout == HEADER


@pytest.mark.parametrize("theme, flags, colors", [
    (None, (), ["cccccc", "121314", "dd3c69", "dd3c69"]),
    (THEME, (), ["010203", "040506", "000001", "000009"]),
    ({**THEME, "palette": PALETTE[:63]}, (), ["010203", "040506", "000001", "000001"]),
    (THEME, ("--theme", "dracula"), ["f8f8f2", "282a36", "ff5555", "ff6e6e"]),
    (THEME, ("--theme", "dracula", "--background", "blue"), ["f8f8f2", "0000ff", "ff5555", "ff6e6e"]),
    (THEME, ("--foreground", "white"), ["ffffff", "040506", "000001", "000009"]),
    (None, ("--theme", "nord"), ["010203", "040506", "000001", "000009"]),
    (None, ("--theme", "windows.json"), ["010203", "040506", "000001", "000009"]),
])
def test_whose_colours_win(animc, tmp_path, theme, flags, colors):
    names = "black red green yellow blue purple cyan white".split()
    scheme = dict(zip(names + [f"bright{name.title()}" for name in names], PALETTE.split(":")))
    scheme.update(foreground="#010203", background="#040506")
    (tmp_path / "windows.json").write_text(json.dumps(scheme))
    (tmp_path / "nord").write_text(json.dumps(THEME))
    (tmp_path / "dracula").mkdir()
    (tmp_path / "in.cast").write_text(cast([0, "o", HIDE + "█ \x1b[31m█\x1b[91m█"], theme=theme))
    animc("in.cast", "--cell", "1x1", "-o", "out.png", *flags)
    assert [bytes(pixel[:3]).hex() for pixel in read_image(tmp_path / "out.png")[0]] == colors


def test_a_bad_theme_in_a_cast_is_left_out_with_a_warning(play):
    assert "8 or 16" in play(cast([0, "o", "a"], theme={**THEME, "palette": "#000"}), warns=True).stderr


def test_bad_themes_are_refused(play, tmp_path):
    error = play(V2, "--theme", "darcula", status=2).stderr
    assert "did you mean `dracula`" in error and "solarized-light" in error
    (tmp_path / "t.json").write_text(json.dumps({**THEME, "bg": "#12"}, indent=1))
    assert "t.json:3:8: error: expected an opaque colour" in play(V2, "--theme", "t.json", status=1).stderr
