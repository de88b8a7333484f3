"""A folder's frames play in the order that a person sees in their names, and none is left out in silence."""

import pytest
from PIL import Image
from pictures import read_ppm_stream


@pytest.fixture
def play(animc, tmp_path):
    """Writes a frame for each name, with its place as its colour. Returns the places played, and messages."""
    def run(names, *inputs, folder="in", status=0):
        (tmp_path / folder).mkdir(exist_ok=True)
        for place, name in enumerate(names):
            name += "" if name.endswith((".jpg", ".webp")) else ".png"
            Image.new("RGB", (2, 2), (place, 0, 0)).save(tmp_path / folder / name, "PNG")
        said = animc(*(inputs or [folder]), "-o", "out.ppm", status=status).stderr
        frames = [] if status else read_ppm_stream(tmp_path / "out.ppm")
        return [int(frame[0, 0, 0]) for frame in frames], said

    return run


@pytest.mark.parametrize("names", [
    ["2023-12-31", "2024-01-01", "2024-01-31", "2024-02-01"],
    ["IMG_20240309_235959", "IMG_20240310_000001", "IMG_20240310_000107"],
    ["cam 2024-03-09_23-59-58", "cam 2024-03-09_23-59-59", "cam 2024-03-10_00-00-00"],
    ["2024-03-09T09:59:59.900Z", "2024-03-09T10:00:00.000Z", "2024-03-09T10:00:00.100Z"],
    ["day_2024-03-09_8", "day_2024-03-09_9", "day_2024-03-10_1"],
    [f"Screenshot 2024-03-09 at {time}" for time in
     ["12.30.00\u202fAM", "9.59.59\u202fAM", "9.59.59\u202fAM (2)", "12.00.01\u202fPM", "1.00.00\u202fPM"]],
    ["Bildschirmfoto 2024-03-09 um 09.59.59", "Bildschirmfoto 2024-03-09 um 10.00.00"],
    ["t 09-59-58", "t 09-59-59", "t 10-00-00"],
    ["11.59 am", "12.01 pm", "1.15 pm"],
    ["30.12.2023", "31.12.2023", "01.01.2024"],
    ["12-30-2023", "12-31-2023", "01-01-2024"],
    ["03-04-2023", "03-05-2023", "02-01-2024"],
    ["31-Jan-2024", "1-Feb-2024", "1-April-2024"],
    ["site Dec 30, 2023", "site Dec 31, 2023", "site Jan 1, 2024"],
    ["sst_2023_11", "sst_2023_12", "sst_2024_01"],
    ["11-2023", "12-2023", "01-2024"],
    ["t_0.1", "t_0.15", "t_0.2", "t_0.25", "t_0.3"],
    ["t=0s", "t=0.05s", "t=0.5s", "t=1s", "t=1.5s", "t=10s"],
    ["t_0.50", "t_0.75", "t_1.00"],
    ["v1.8", "v1.9", "v1.10", "v1.11"],
    [f"v1.{n}" for n in range(1, 13)],
    ["f_-3", "f_-2", "f_-1", "f_0"],
    ["f-1", "f0", "f1", "f2"],
    ["t-2", "t-1", "t+0", "t+1"],
    ["x_-1.5", "x_-1", "x_-0.25", "x_0.25"],
    ["x_-1.5", "x_-0.25"],
    ["f-1", "f-2", "f-3"],
    ["t-0.25", "t-0.5", "t-1"],
    ["f_-1", "f_-2", "f_-3"],
    ["a", "a (2)", "a (3)"],
    ["a", "a(1)", "a(2)"],
    ["IMG_07", "IMG_07 (2)"],
    ["a", "a copy", "a copy 2", "a copy 3"],
    ["a", "a - Copy", "a - Copy (2)"],
    ["shot", "shot 2", "shot 3"],
], ids=lambda names: names[-1])
def test_order(play, names):
    played, said = play(names)
    assert played == list(range(len(names))) and "warning" not in said and "left out" not in said


def test_a_date_that_reads_two_ways_is_an_error(play):
    _, said = play(["02-03-2024", "03-02-2024"], status=1)
    assert "`03-02-2024.png` comes before `02-03-2024.png` if the day is first" in said


@pytest.mark.parametrize("names, message", [
    (["t_0.15", "t_0.2"], "note: the numbers are read as decimals: `t_0.15.png` comes before `t_0.2.png`"),
    (["f_-1", "f_-2"], "note: the dash is not read as a minus sign"),
    (["img-2", "img-1", "img0"], "note: the dash is read as a minus sign: `img-2.png` comes before"),
    (["v1.8", "v1.9", "v1.11", "v1.12"], "warning: the numbering has a gap between `v1.9.png` and"),
    (["f_-3", "f_-1", "f_0"], "warning: the numbering has a gap between `f_-3.png` and `f_-1.png`"),
    (["a", "a (2)", "a (4)"], "warning: the numbering has a gap between `a (2).png` and `a (4).png`"),
])
def test_a_doubtful_order_is_told(play, names, message):
    played, said = play(names)
    assert played == list(range(len(names))) and message in said


@pytest.mark.parametrize("others, message", [
    (["walk"], "note: `walk.png` is left out, since it is not named like `walk_1.png`"),
    (["walk_2 (1)", "walk-1"], "and 1 more are left out"),
    (["run_1.jpg", "run_2.jpg", "run_3.jpg"], "`run_1.jpg` and 2 more are left out"),
])
def test_what_is_left_out_is_named(play, others, message):
    played, said = play(["walk_1", "walk_2", *others])
    assert played == [0, 1] and message in said and "warning" not in said


def test_frames_of_another_format_get_a_warning(play):
    played, said = play(["f1", "f2", "f3.jpg", "f4.jpg"])
    assert played == [0, 1] and "warning: `f3.jpg` and any others of its format are left out" in said


def test_a_later_number_that_runs_against_decimals_is_not_passed_over(play):
    assert "warning: the numbering" in play(["loss0.9_epoch1", "loss0.5_epoch2", "loss0.1_epoch3"])[1]


def test_photos_count_where_there_is_no_other_sequence(play):
    assert play(["p1.jpg", "p2.jpg", "thumbnail_1"])[0] == [0, 1]


def test_decimals_as_a_shell_lists_them_get_no_warning(play):
    played, said = play(["t_0.15", "t_0.2"], "in/t_0.15.png", "in/t_0.2.png")
    assert played == [0, 1] and "warning" not in said


def test_a_folder_of_one_film_points_to_it(animc, scene):
    scene("", "in/demo.webm")
    assert "only `demo.webm`\n  hint: give that file itself" in animc("in", status=1).stderr


def test_patterns_take_negative_numbers(play):
    assert play(["f_-2", "f_-1", "f_0", "f_1", "g_2"], "in/f_%d.png")[0] == [0, 1, 2, 3]
    assert play(["g1", "g2", "g-1", "g-2"], "in/g%d.png")[0] == [0, 1]


@pytest.mark.parametrize("folder", ["50%done", "100%", "a%%b", "%03d"])
def test_a_percent_sign_in_the_name_of_a_folder(play, folder):
    assert play(["f_9", "f_10"], folder=folder)[0] == [0, 1]
    assert play([], f"{folder}/f_%d.png", folder=folder)[0] == [0, 1]
    assert play([], f"{folder}/f_10.png", folder=folder)[0] == [1]


@pytest.mark.parametrize("folder", ["50%done", "100%", "%03d"])
def test_outputs_go_into_a_folder_with_a_percent_sign(animc, play, tmp_path, folder):
    play(["f_9", "f_10"], folder=folder)
    animc(folder, "-o", f"{folder}/a.gif", "-o", f"{folder}/out_%d.ppm", "-o", f"{folder}/sub/")
    assert all((tmp_path / folder / name).exists() for name in ["a.gif", "out_1.ppm", "sub/frame_001.png"])
