"""Every scene in the gallery: drawing and encoding it, against ffmpeg only encoding it."""

import re
from pathlib import Path

from case import Bench, Case
from quality import has_transparency
from timing import output_of, race, run

ROOT = Path(__file__).resolve().parents[2]
SPEED = 5


def scene_names() -> list[str]:
    names = re.findall(r"\]\(images/([\w-]+)\.gif\)", (ROOT / "docs" / "gallery.md").read_text("utf-8"))
    return [name for name in names if (ROOT / "scenes" / f"{name}.anim").exists()]


def open_case(bench: Bench, name: str, scratch: Path) -> Case:
    scene, first = ROOT / "scenes" / f"{name}.anim", scratch / "first.png"
    fps = float(output_of(bench.animc, "trace", scene, "scene.fps", "--frames", 0).split(",")[-1])
    case = Case(bench, name, scratch, [scene], fps)
    run(*case.ours(first, "--frames", 0))
    if has_transparency(first):
        # PPM has no alpha, so this is the only way for both sides to encode the same pictures.
        case.source += ["--background", "white"]
    return case


def gallery(case: Case) -> None:
    gif = case.scratch / "ours.gif"
    ours, theirs = race(case.ours(gif), case.ffmpeg_command(), case.bench.runs)
    case.add("Gallery", "animc, ms", ours * 1000)
    case.add("Gallery", "speed, × ffmpeg", theirs / ours, least=SPEED)
    case.add_size("Gallery", case.judge(gif))
