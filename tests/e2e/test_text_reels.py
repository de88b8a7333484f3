"""Text frames as input: their encodings, escapes and separators, and their pictures."""

import re
import struct
import subprocess

import pytest
from outside_files import DATA, needs_data
from PIL import Image

from pictures import assert_same_frames, gif_delays, read_folder, read_image, read_ppm_stream

GHOSTTY = DATA / "text-ghostty"
RED, BLUE = "38;2;205;0;0", "48;2;0;0;238"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def encode(text, encoding):
    return ("\ufeff" + text if encoding.endswith(("le", "be")) else text).encode(encoding)


def sauce(columns, comments=0, flags=0):
    block = b"COMNT" + b"note".ljust(64) * comments if comments else b""
    record = b"SAUCE00" + b" " * 83 + struct.pack("<IBBHHHHBB", 0, 1, 1, columns, 0, 0, 0, comments, flags)
    return b"\x1a" + block + record.ljust(128, b"\0")


@pytest.fixture
def convert(animc, tmp_path):
    """Runs animc on one file with these contents, writing text to standard output."""

    def run(data, *flags, to="txt", status=0, warns=False):
        (tmp_path / "in.txt").write_bytes(data.encode() if isinstance(data, str) else data)
        result = animc("in.txt", "-q", "-o", "-", "--format", to, *flags, status=status)
        assert status or result.stderr.count("warning:") == warns, result.stderr
        return result

    return run


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(convert, encoding, newline):
    text = "é\t|\n漢😀\n\f\n\u010c\u010d\n--\nlast\x1a".replace("\n", newline)
    assert convert(encode(text, encoding), "--separator=--").stdout == (
        "é       |\n漢😀     \n\f\n\u010c\u010d       \n         \n\f\nlast     \n         \n")


@pytest.mark.parametrize("encoding", ["cp437", "latin1", "cp1252"])
def test_code_pages_agree_with_python(convert, encoding):
    text = bytes(range(0x21, 0x100)).decode(encoding, "ignore")
    text = re.sub("[\x7f-\x9f\xad]", "", text)
    shown = convert(text.encode(encoding), "--encoding", encoding).stdout
    assert shown.replace("\n", "").rstrip(" ") == text


def test_dos_has_pictures_for_control_bytes(convert):
    assert convert(b"\x01a\xb0\x1f\r\n\x7f\x0b.\x03", "--encoding", "cp437").stdout == "☺a░▼\n⌂♂.♥\n"


def test_bytes_that_cp1252_leaves_out_are_controls(convert):
    assert convert(b"\x80\x81\x8d\x8f\x90\x9d\x9f", "--encoding", "cp1252", warns=True).stdout == "€Ÿ\n"


def test_a_byte_order_mark_wins_over_the_flag(convert):
    assert convert("é".encode("utf-8-sig"), "--encoding", "cp437").stdout == "é\n"


@pytest.mark.parametrize("data, place", [
    (b"ab\r\n\f\r\ncd\r\nca\xc3\xa9\xe9", "4:4"), (b"a\nb\fc\xe9", "2:4")])
def test_bytes_that_are_not_utf8(convert, data, place):
    error = convert(data, status=1).stderr
    assert f"in.txt:{place}: error: the byte 0xe9 is not valid UTF-8" in error and "--encoding cp437" in error


@pytest.mark.parametrize("data, message", [
    (b"abcdef\xff\0\1", "binary file"),
    ("text".encode("utf-16-le"), "UTF-16 without a byte order mark"),
    ("text".encode("utf-16")[:-1], "middle of a character"),
    (b"\n\n", "no text"),
    (b"x" * 6_000_000, "over the limit"),
    (b"x" * 3000 + b"\f" + b"y\n" * 3000, "3000x3000 cells"),
    (b"x" * 1000 + b"\n" * 1000, "--cell"),
], ids=range(7))
def test_refusals_name_the_file_and_write_nothing(animc, tmp_path, data, message):
    (tmp_path / "1.txt").write_text("")
    (tmp_path / "2.txt").write_bytes(data)
    error = animc("1.txt", "2.txt", "-o", "out.gif", status=1).stderr
    assert message in error and re.match(r"[12]\.txt:", error)
    assert not (tmp_path / "out.gif").exists()


@pytest.mark.parametrize("text, frames", [
    ("a\fb", "ab"), ("\f\na\n\f\nb\n\f\n", "ab"), ("a\n\fb\n\f\n\n\x1b[0m", "ab"), ("a\f\fb", "a b"),
    ("=\na\n=\nb\n=", "ab"), ("\x1b[2J\fa\f\nb", "ab"), ("a\f=\n=\nb", "a=b"),
    ("a\n= \nb\n=\t   \r\nc", "abc"),
])
def test_separators(convert, text, frames):
    assert convert(text, "--separator", "=").stdout == "\f\n".join(f"{frame}\n" for frame in frames)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_separators_in_a_long_file(convert, encoding):
    frames = [f"{n:0{1 + n % 7}}".ljust(7, ".") for n in range(30000)]
    text = "".join(frame + ("\r\n\f\r\n" if n % 3 else "\r\n§\r\n") for n, frame in enumerate(frames))
    assert convert(encode(text, encoding), "--separator", "§").stdout.split("\n\f\n") == [
        *frames[:-1], frames[-1] + "\n"]


@pytest.mark.parametrize("codes, written", [
    ("31", RED), ("38;5;1", RED), ("91;104", "38;2;255;0;0;48;2;92;92;255"), ("44", BLUE),
    ("38:5:67", "38;2;95;135;175"), ("48;5;255", "48;2;238;238;238"), ("38;2;0;0;0", "38;2;0;0;0"),
    ("38:2:1:2:3;1", "1;38;2;1;2;3"), ("38:2::1:2:3", "38;2;1;2;3"), ("38;2;1;2;3;4", "4;38;2;1;2;3"),
    ("1;2;4;7", "1;2;4;7"), ("1;2;4;7;22;27", "4"), ("4:3;1;24", "1"), ("4;4:0;7", "7"),
    ("31;44;39", BLUE), ("31;44;49", RED), ("1;;31", RED), ("3;9", "3;9"), ("3;9;1;23;29", "1"),
])
def test_styles(convert, codes, written):
    assert convert(f"\x1b[{codes}mx\x1b[my", to="ans").stdout == f"\x1b[{written}mx\x1b[0my\n"


def test_chosen_default_colours_reach_ans(convert):
    result = convert("a\x1b[31mb", "--foreground", "#010203", "--background", "#0000ee", to="ans")
    assert result.stdout == f"\x1b[38;2;1;2;3;{BLUE}ma\x1b[{RED}mb\x1b[0m\n"


def test_styles_cross_lines_but_not_frames(convert):
    red = f"\x1b[{RED}m"
    assert convert("\x1b[31ma\nb\fc", to="ans").stdout == f"{red}a\x1b[0m\n{red}b\x1b[0m\n\f\nc\n \n"


@pytest.mark.parametrize("text, rows", [
    ("\x1b[?25l\x1b[2J\x1b[3J\x1b[H\x1b]0;title\a\x1b(Bab\x1b[K\n\x1b[0m\x1b[?25h", ["ab"]),
    ("\x1b]8;;file:x\x1b\\ab\x1b]8;;\x1b\\", ["ab"]),
    ("e\x1b[31m\u0301x\nabc", ["e\u0301x ", "abc"]),
    ("👩\x1b[1m\u200d\x1b[0m💻|\nabcd", ["👩\u200d💻| ", "abcd"]),
    ("abc1\ufe0f\u20e3|\nabcdefg", ["abc1\ufe0f\u20e3| ", "abcdefg"]),
    ("a\x1b[2Cb\x1b[2;2Hc\x1b[Ad", ["a db", " c  "]),
    ("ab\x1b[s\ncd\x1b[ue\x1b[9D\x1b[9Af\x1b[999C\x1b[999B", ["fbe", "cd "]),
    ("漢字漢\x1b[2Gabcd", [" abcd "]),
    ("abcd\x1b[2D\x1b[K\nabcd\b\b\x1b[1K", ["ab  ", "   d"]),
    ("\x1b(0lqk\x1b(Bq", ["┌─┐q"]),
    ("\x1b[99999999999Cx", [" " * 999 + "x"]),
    ("get 10%\rget 50%\rget 100%\ndone\n", ["get 100%", "done    "]),
    ("a 1\nb 1\n\x1b[2A\r\x1b[2Ka 2\n\r\x1b[2Kb 2\n", ["a 2", "b 2"]),
    ("a\r\r\nb\r\r\n", ["a", "b"]),
    ("$ v\n\x1b[?1049h\x1b[HEDITOR\n\n\n\x1b[?1049l$ \n", ["$ v", "$  "]),
    ("$ v\n\x1b[?1049h\x1b[Hed", ["ed"]),
    ("\x1b[?1049hall\x1b[?1049l\n", ["all"]),
    ("long line\nabcdefgh\x1b[3G\x1b[2@XY\n", ["long line ", "abXYcdefgh"]),
    ("abcd\x1b[2G\x1b[4hX\x1b[4l\x1b[2P\n", ["aXd  "]),
    ("a\nb\nc\x1b[2H\x1b[Lx", ["a", "x", "b", "c"]),
    ("a\x1bM\rb\n", ["b", "a"]),
    ("top\x1b[2;3r\x1b[2H1\n2\n3", ["top", "2  ", "3  "]),
    ("─\x1b[3b|\x1b[8msecret\x1b[28m|", ["────|      |"]),
    ("\x1b[3g\x1b[3C\x1bH\x1b[Ga\tb\tc", ["a  bc"]),
    ("\x1b)0q\x0eq\x0fq", ["q─q"]),
])
def test_escapes_that_place_text(convert, text, rows):
    assert convert(text).stdout.split("\n") == [*rows, ""]


@pytest.mark.parametrize("junk", [
    "\x1b[53m", "\x1b[6n", "\x1b[38;5;256m", "\x1bPq\x1b\\", "\x01", "\x7f", "\x9b",
    "\u202e", "\x1b[", "\x1b", "\x1b]0;unended"])
def test_the_rest_is_dropped_with_one_warning(convert, junk):
    result = convert(f"a\n\f\nb{junk}\n\f\nc{junk}", to="ans", warns=True)
    assert result.stdout == "a\n\f\nb\n\f\nc\n"
    assert "in.txt:3:2: warning" in result.stderr


def test_text_that_is_lost_gets_a_warning(convert):
    assert "--separator" in convert("one\x1b[H\x1b[2Jtwo", warns=True).stderr
    assert convert("a" + "\u0301" * 40 + "b", warns=True).stdout == "\ufffdb\n"


def test_dos_art_wraps_at_its_sauce_width(convert):
    art = b"\xdb\xb0\x03\xc4\xc4\xc4\r\nab"
    assert convert(art + sauce(3, comments=2), "--encoding", "cp437").stdout == "█░♥\n───\nab \n"
    assert convert(b"\x1b[1;5;31;44mx" + sauce(80, flags=1), "--encoding", "cp437", to="ans").stdout == (
        "\x1b[38;2;255;85;85;48;2;85;85;255mx\x1b[0m\n")


def test_dos_art_without_sauce(convert):
    def rows(art):
        return convert(art, "--encoding", "cp437").stdout.splitlines()

    assert rows(b"x" * 81) == ["x" * 80, "x".ljust(80)]
    assert rows(b"a\0b\r\n") == ["a b"]
    assert rows(b"art\r\n\x1ajunk\0\f\r\nmore") == ["art"]


@pytest.mark.parametrize("flags, plain, bold", [
    ((), "170;170;170", "255;255;255"), (("--foreground", "#010203"), "1;2;3", "255;255;255"),
    (("--theme", "gruvbox-dark", "--background", "black"), "235;219;178", "235;219;178")])
def test_dos_text_is_grey_and_bold_is_white(convert, flags, plain, bold):
    shown = convert(b"a\x1b[31mb\x1b[0;1mc", "--encoding", "cp437", *flags, to="ans").stdout
    assert shown.startswith(f"\x1b[38;2;{plain}ma") and shown.endswith(f"\x1b[38;2;{bold}mc\x1b[0m\n")


def test_a_return_within_a_line_is_no_line_end_in_messages_or_before_separators(convert):
    assert "in.txt:4:2: warning" in convert("a\rb\n\f\nc\rd\ne\x01", warns=True).stderr
    assert convert("ab\r=\n=\r\r\ncd\n", "--separator", "=").stdout == "=b\n\f\ncd\n"


def test_a_line_feed_far_into_the_file_still_counts(convert):
    assert convert("wait\r" * 20000 + "done\n").stdout == "done\n"


def test_cells_as_pixels(animc, tmp_path):
    (tmp_path / "in.ans").write_text("█ \x1b[31m█\x1b[7m \x1b[0;44m\x1b[K\n12345")
    animc("in.ans", "-o", "out.png", "--cell", "6x9", "--foreground", "#010203", "--background", "#f0f0f0")
    pixels = read_image(tmp_path / "out.png")
    assert pixels.shape == (18, 30, 4)
    for column, color in enumerate([(1, 2, 3), (240, 240, 240), (205, 0, 0), (205, 0, 0), (0, 0, 238)]):
        assert (pixels[:9, 6 * column:6 * column + 6, :3] == color).all()


@pytest.mark.parametrize("kind, background, fill", [
    ("txt", "", ""), ("ans", "", "fill: orange"), ("ans", "background: navy", "fill: #80ff0080")])
def test_a_grid_scene_and_its_reel_look_the_same(animc, scene, tmp_path, kind, background, fill):
    name = scene(f"""
        scene {{ grid: 12x3; fps: 10; duration: 0.5s; {background} }}
        text {{ content: "┌─漢e\u0301⣿█"; position: (6 + t * 10, 1); {fill} }}
    """)
    animc(name, "-o", "scene.ppm", "-o", f"reel/%d.{kind}", "-o", f"scene.{kind}")
    animc("reel", "-o", "reel.ppm", "-o", f"reel.{kind}")
    animc(f"scene.{kind}", "-o", "stream.ppm", "-j", 1)
    expected = read_ppm_stream(tmp_path / "scene.ppm")
    assert_same_frames(read_ppm_stream(tmp_path / "reel.ppm"), expected)
    assert_same_frames(read_ppm_stream(tmp_path / "stream.ppm"), expected)
    assert (tmp_path / f"reel.{kind}").read_bytes() == (tmp_path / f"scene.{kind}").read_bytes()


def test_pictures_as_text(animc, tmp_path):
    for number, color in enumerate(["white", "red"]):
        image = Image.new("RGB", (2, 2))
        image.paste(color, (0, 0, 1, 2))
        image.save(tmp_path / f"{number}.png")
    animc("0.png", "1.png", "-o", "out.txt", "-o", "out.ans", "-o", "direct/%d.png")
    assert (tmp_path / "out.txt").read_text() == "@ \n\f\n- \n"
    animc("out.ans", "--cell", "1x2", "-o", "back/%d.png")
    assert_same_frames(read_folder(tmp_path / "back"), read_folder(tmp_path / "direct"))


def test_a_file_that_changes_meanwhile_is_an_error(animc_path, tmp_path):
    path = tmp_path / "in.txt"
    path.write_text(("x" * 40 + "\n\f\n") * 2000)
    with subprocess.Popen([animc_path, path, "-o", "-", "--format", "ppm"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        process.stdout.read(1)  # the full pipe now holds the later frames back
        path.write_text(("y" * 40 + "\n\f\n") * 2000)
        error = process.communicate()[1].decode()
    assert process.returncode == 1 and "in.txt: error: the file changed" in error


@needs_data
def test_ghostty_with_and_without_colour(animc, tmp_path):
    for kind in ("plain", "ansi"):
        assert not animc(GHOSTTY / f"derived-{kind}", "-q", "-o", f"{kind}.txt", "-o", f"{kind}.gif").stderr
        assert sum(gif_delays(tmp_path / f"{kind}.gif")) == 300
    frames = [path.read_text() for path in sorted((GHOSTTY / "derived-plain").iterdir())]
    assert (tmp_path / "ansi.txt").read_text() == (tmp_path / "plain.txt").read_text() == "\f\n".join(frames)
    assert (tmp_path / "ansi.gif").read_bytes() != (tmp_path / "plain.gif").read_bytes()
