"""Films in and out through the real ffmpeg, judged by Chromium."""

import json
import shlex
import subprocess

import numpy as np
import pytest
from PIL import Image
from pictures import assert_same_frames, read_folder, read_image, read_ppm_stream
from video_player import play

pytestmark = pytest.mark.tools

MOVING = "-f lavfi -i testsrc2=s=64x48:r=25:d=2,scroll=h=0.03"
COLORS = [(6, 214, 160), (255, 0, 0), (17, 138, 178), (255, 209, 102)]
SLIDE = "scene { size: 33x21; fps: 30; duration: 1s; background: transparent }\n" \
        "rect { size: 20x12; x: 3 * t; fill: #06d6a0 }\n"


@pytest.fixture
def ffmpeg(tmp_path):
    return lambda line: subprocess.run(["ffmpeg", "-v", "error", "-y", *shlex.split(line)], cwd=tmp_path,
                                       check=True, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL).stdout


@pytest.fixture
def info(animc):
    return lambda name: json.loads(animc("info", name, "--json", "--strict").stdout)


@pytest.fixture
def frames(animc, tmp_path):
    def read(*arguments):
        animc(*arguments, "-o", "frames/", "--strict")
        pictures = read_folder(tmp_path / "frames")
        for path in (tmp_path / "frames").iterdir():
            path.unlink()
        return pictures

    return read


@pytest.mark.parametrize("name, flags", [
    ("a.mp4", ""), ("a.mov", "-x264-params open-gop=1:scenecut=0"), ("a.mkv", "-output_ts_offset 5"),
    ("a.mp4", "-x264-params intra-refresh=1"), ("a.mp4", "-movflags frag_keyframe+empty_moov"),
    ("a.webm", "-deadline realtime"), ("a.mp4", "-pix_fmt yuv422p10le"), ("a.mov", "-c:v mjpeg -strict -1"),
])
def test_frames_are_those_of_y4m_wherever_reading_starts(ffmpeg, frames, info, name, flags):
    ffmpeg(f"{MOVING} -g 12 {flags} {name}")
    ffmpeg(f"-i {name} -vsync passthrough -strict -1 a.y4m")
    whole = frames(name)
    assert_same_frames(whole, frames("a.y4m"))
    assert info(name)["delays"] == pytest.approx([0.04] * 50)
    for first in (11, 24, 37):
        assert_same_frames(frames(name, "--frames", f"{first}:last"), whole[first:])


def test_an_edit_list_cuts_the_start(ffmpeg, frames):
    ffmpeg(f"{MOVING} -g 12 a.mp4")
    ffmpeg("-ss 0.6 -i a.mp4 -c copy cut.mp4")
    whole = frames("a.mp4")
    assert_same_frames(frames("cut.mp4"), whole[15:])
    assert_same_frames(frames("cut.mp4", "--frames", "20:last"), whole[35:])


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_uneven_times(ffmpeg, info, name):
    ffmpeg(f"{MOVING} -vf 'select=not(mod(n\\,10))+eq(n\\,1)+gt(n\\,47)' -vsync passthrough {name}")
    assert info(name)["delays"][:-1] == pytest.approx([0.04, 0.36, 0.4, 0.4, 0.4, 0.32, 0.04])


def test_frames_that_share_a_time_are_no_damage(ffmpeg, frames):
    ffmpeg(f"{MOVING} -vf setpts=floor(N/2)*2 -vsync passthrough -deadline realtime a.webm")
    assert len(frames("a.webm")) == 25


def test_a_change_of_size_is_scaled_to_the_first(ffmpeg, frames, tmp_path):
    for name, size in [("a", "33x21"), ("b", "16x16")]:
        ffmpeg(f"{MOVING} -frames:v 3 -vf scale={size},setsar=1 {name}.webm")
    (tmp_path / "list").write_text("file a.webm\nfile b.webm\n")
    ffmpeg("-f concat -i list -c copy both.webm")
    both = frames("both.webm")
    assert [picture.shape for picture in both] == [(21, 33, 4)] * 6
    assert_same_frames(frames("both.webm", "--reverse"), both[::-1])


def test_rgb_is_exact_and_a_pipe_is_as_a_file(animc_path, ffmpeg, frames, tmp_path):
    ffmpeg(f"{MOVING} -frames:v 3 -c:v png -pix_fmt rgb24 a.mov")
    ffmpeg("-i a.mov -f image2pipe -c:v ppm a.ppm")
    assert_same_frames(frames("a.mov"), read_ppm_stream(tmp_path / "a.ppm"))
    piped = subprocess.run([animc_path, *"- -o - --format ppm".split()], check=True, stdout=subprocess.PIPE,
                           input=(tmp_path / "a.mov").read_bytes())
    assert piped.stdout == (tmp_path / "a.ppm").read_bytes()


def test_upright_with_square_pixels(ffmpeg, frames, tmp_path):
    ffmpeg(f"{MOVING} -frames:v 1 -pix_fmt yuv444p -vf setsar=2 a.mp4")
    data = (tmp_path / "a.mp4").read_bytes()
    matrix = data.index(b"tkhd") + 44
    clockwise = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (tmp_path / "turned.mp4").write_bytes(data[:matrix] + clockwise + data[matrix + len(clockwise):])
    [plain], [turned] = frames("a.mp4"), frames("turned.mp4")
    assert plain.shape == (48, 128, 4)
    assert np.abs(np.rot90(plain, -1).astype(int) - turned).mean() < 1


def tags(matrix, primaries, transfer):
    return f"-vf setparams=colorspace={matrix}:color_primaries={primaries}:color_trc={transfer}"


def test_colours_are_those_that_chromium_shows(ffmpeg, frames, tmp_path):
    films = {"small.mp4": (48, ""), "tall.mp4": (720, ""), "vp9.webm": (720, ""),
             "vp8.webm": (720, "-c:v libvpx"), "stretched.mp4": (480, "-vf setsar=1/2"),
             "709.mp4": (48, tags("bt709", "bt709", "bt709")), "full.mp4": (48, "-vf setparams=range=pc"),
             "601.mp4": (720, tags("smpte170m", "smpte170m", "smpte170m")),
             "p3.mp4": (48, tags("bt709", "smpte432", "iec61966-2-1")),
             "2020.webm": (48, tags("bt2020nc", "bt2020", "bt709"))}
    for name, (height, flags) in films.items():
        ffmpeg(f"-f lavfi -i color=0x60a070:s=16x{height}:d=0.08 {flags} {name}")
    for name, shown in play(tmp_path, dict.fromkeys(films, [0.05])).items():
        picture = frames(name)[1].astype(int)
        assert list(picture.shape[1::-1]) == shown["size"], name
        assert np.abs(picture - shown["colors"][0]).max() <= 3, (name, picture[0, 0], shown)


def test_no_video_and_playlists(animc, ffmpeg, tmp_path):
    ffmpeg("-f lavfi -i sine=d=0.1 sound.mp4")
    assert "holds no video" in animc("info", "sound.mp4", status=1).stderr
    ffmpeg(f"{MOVING} a.mp4")
    for name, text in [("list.mp4", "ffconcat version 1.0\nfile a.mp4\n"),
                       ("list.mkv", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\na.mp4\n#EXT-X-ENDLIST\n")]:
        (tmp_path / name).write_text(text)
        assert "Invalid data" in animc("info", name, status=1).stderr


@pytest.mark.parametrize("name, flags", [("a.mp4", "-movflags faststart"), ("a.mkv", "")])
def test_a_film_that_is_cut_off_gives_what_it_has(animc, ffmpeg, frames, tmp_path, name, flags):
    ffmpeg(f"{MOVING} -bf 0 {flags} {name}")
    whole, data = frames(name), (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(data[:len(data) * 3 // 4])
    assert "warning: this film is damaged" in animc(name, "-o", "cut/").stderr
    cut = read_folder(tmp_path / "cut")
    assert 10 < len(cut) < 50
    assert_same_frames(cut, whole[:len(cut)])


@pytest.mark.parametrize("kind", ["mp4", "webm"])
def test_output_plays_in_chromium(animc, scene, tmp_path, kind):
    stills = [Image.new("RGB", (33, 21), color) for color in COLORS]
    stills[0].save(tmp_path / "uneven.gif", save_all=True, append_images=stills[1:],
                   duration=[30, 500, 70, 1230])
    stills[0].save(tmp_path / "big.png")
    cases = {"uneven": ("uneven.gif", 1.83, dict(zip([0.02, 0.52, 0.54, 1.82], COLORS))),
             "held": ("uneven.gif --hold 20s", 21.83, {0.59: COLORS[2], 15: COLORS[3]}),
             "one": ("big.png --fps 1 --scale 40", 1, {0.95: COLORS[0]}),
             "scene": (scene(SLIDE), 1, {0.5: COLORS[0]})}
    for name, (line, _, _) in cases.items():
        animc(*line.split(), "-o", f"{name}.{kind}")
    shown = play(tmp_path, {f"{name}.{kind}": list(case[2]) for name, case in cases.items()})
    for name, (_, duration, colors) in cases.items():
        film = shown[f"{name}.{kind}"]
        assert film["error"] == 0 and film["duration"] == pytest.approx(duration, abs=0.0015), name
        # Chromium's software decoding puts the blue of strong yellows up to 5 levels out.
        assert np.abs(np.array(film["colors"])[:, :3] - list(colors.values())).max() <= 5, (name, film)
    assert shown[f"uneven.{kind}"]["size"] == ([34, 22] if kind == "mp4" else [33, 21])


@pytest.mark.parametrize("kind, corner", [("mp4", 255), ("webm", 0)])
def test_transparency_is_white_in_mp4_and_kept_in_webm(animc, scene, tmp_path, kind, corner):
    animc(scene(SLIDE), "-o", f"a.{kind}")
    animc(f"a.{kind}", "--frames", "0", "-o", "a.png")
    picture = read_image(tmp_path / "a.png").astype(int)
    assert np.abs(picture[5, 8] - (*COLORS[0], 255)).max() <= 6
    assert np.abs(picture[19, 30] - corner).max() <= 4


@pytest.mark.parametrize("kind", ["mp4", "webm"])
def test_threads_and_pipes_change_no_byte(animc, animc_path, scene, tmp_path, kind):
    animc(scene(SLIDE), "--scale", "5", "-o", f"a.{kind}", "-j", "1", env={"ANIM_NO_SIMD": "1"})
    piped = subprocess.check_output([animc_path, *f"scene.anim --scale 5 -o - --format {kind} -j 4".split()],
                                    cwd=tmp_path)
    assert piped == (tmp_path / f"a.{kind}").read_bytes()
    assert kind != "mp4" or piped.index(b"moov") < piped.index(b"mdat")


@pytest.mark.parametrize("kind", ["mp4", "webm"])
def test_quality_and_effort(animc, ffmpeg, frames, tmp_path, kind):
    ffmpeg(f"{MOVING} -frames:v 5 a.y4m")
    truth, errors, files = np.array(frames("a.y4m"), int), [], set()
    for flags in ("--quality 1", "--quality 50", "--quality 100", "--effort 1", "--effort 3"):
        animc("a.y4m", *flags.split(), "-o", f"a.{kind}")
        errors.append(np.abs(truth - frames(f"a.{kind}")).mean())
        files.add((tmp_path / f"a.{kind}").read_bytes())
    assert errors[0] > errors[1] > errors[2] and len(files) == 5


def test_unchanged_frames_are_left_out(animc, info, scene):
    animc(scene("scene { size: 16x16; fps: 50; duration: 4s }\nrect { size: 4x4 }\n"), "-o", "a.mp4")
    assert info("a.mp4")["delays"] == pytest.approx([1, 1, 1, 0.98, 0.02])
