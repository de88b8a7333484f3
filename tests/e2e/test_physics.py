"""Generated stacks, piles and courses, judged by their geometry."""

import csv
import io
import json
import random
from pathlib import Path

import numpy as np
import pytest

MODES = ["stepped", "precise"]
FLOOR = 600


def trace(animc, path, *arguments):
    """The one traced list of numbers, by frame."""
    rows = list(csv.reader(io.StringIO(animc("trace", path, *arguments).stdout)))[1:]
    return np.array([json.loads(row[2]) for row in rows])


def run_in_bin(animc, scene, bodies, width, mode, seconds, surface):
    """A body is (is_round, x, y, half width, half height, mass). Gives the centres by frame."""
    lines = [f"scene {{ size: {width}x{FLOOR}; duration: {seconds}s; physics: {mode} }}",
             f"rect {{ position: (-20, {FLOOR}); size: ({width + 40}, 20); collide: true }}"]
    lines += [f"rect {{ position: ({x}, -999); size: 20x1599; collide: true }}" for x in (-20, width)]
    for index, (is_round, x, y, across, down, mass) in enumerate(bodies):
        kind = "circle" if is_round else "rect"
        size = f"radius: {across}" if is_round else f"size: {2 * across}x{2 * down}"
        lines.append(f"{kind} b{index} {{ {size}; anchor: center; position: ({x}, {y}); mass: {mass}; "
                     f"gravity: (0, 980); collide: true; {surface} }}")
    lines.append(f"let places = [{', '.join(f'b{index}.x, b{index}.y' for index in range(len(bodies)))}]")
    return trace(animc, scene("\n".join(lines)), "places").reshape(-1, len(bodies), 2)


def deepest_overlap(bodies, centres):
    table = np.array(bodies)
    radii = table[:, 0] * table[:, 3]
    cores = table[:, 3:5] - radii[:, None]
    gaps = np.abs(centres[:, None] - centres) - cores[:, None] - cores
    distances = np.where((gaps > 0).all(axis=2), np.linalg.norm(gaps, axis=2), gaps.max(axis=2))
    depths = radii[:, None] + radii - distances
    np.fill_diagonal(depths, 0)
    return depths.max()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(4))
def test_stacks_and_pyramids_stand(animc, scene, mode, seed):
    draw = random.Random(seed)
    bodies = [(False, 20 + 22 * (place + row / 2), FLOOR - 10 - 20 * row, 10, 10, draw.randint(1, 100))
              for row in range(8) for place in range(8 - row)]
    top = FLOOR
    for _ in range(25):
        half = draw.randint(4, 10)
        bodies.append((False, 250 + draw.randint(-3, 3), top - half, draw.randint(5, 20), half,
                       10 ** draw.randint(0, 3)))
        top -= 2 * half
    draw.shuffle(bodies)
    surface = ["", "restitution: 0", "friction: 0.5"][seed % 3]
    centres = run_in_bin(animc, scene, bodies, 300, mode, 2, surface)
    assert np.abs(centres - centres[0]).max() < 0.5


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 24))])
def test_piles_come_to_rest(animc, scene, mode, seed):
    draw = random.Random(seed)
    bodies = []
    for index in range(40 if seed < 2 else 120):
        is_round, across = draw.random() < [1, 0.5][seed % 2], draw.randint(4, 14)
        down = across if is_round else draw.randint(4, 14)
        bodies.append((is_round, 16 + index % 5 * 31 + draw.random(), FLOOR - 15 - index // 5 * 30,
                       across, down, across * down))
    surface = f"restitution: 0.3; friction: {seed % 3 * 0.2:.1f}"
    centres = run_in_bin(animc, scene, bodies, 160, mode, 20, surface)
    halves = np.array(bodies)[:, 3:5]
    assert deepest_overlap(bodies, centres[-1]) < 0.5
    assert np.abs(centres[-1] - centres[-2]).max() < 0.1
    assert (centres + halves - (160, FLOOR)).max() < 1 and (centres - halves)[..., 0].min() > -1


@pytest.mark.parametrize("surface", ["restitution: 0", "restitution: 0.5; friction: 0.02",
                                     "restitution: 0.7; drag: 0.3"])
@pytest.mark.parametrize("shape", ["circle b { radius: 6", "rect b { size: 12x9"])
def test_a_lone_body_takes_one_course_at_any_frame_rate(animc, scene, shape, surface):
    path = scene(f"""
param rate = 25
scene {{ size: 320x240; duration: 4.01s; fps: rate; physics: precise }}
{shape}; position: (20, 20); velocity: (110, 0); gravity: (0, 980); edges: bounce; collide: true; {surface} }}
rect {{ position: (30, 70); size: 70x2; collide: true }}
circle {{ position: (130, 160); radius: 40; collide: true }}
""")
    courses = [trace(animc, path, "-D", f"rate={rate}", "[b.x, b.y]")[::rate] for rate in (1, 7, 25, 60)]
    assert courses[0][-1, 1] > 200
    assert max(np.abs(course - courses[0]).max() for course in courses) < 0.001


@pytest.mark.parametrize("speed", [300, 1e5, 1e9])
def test_nothing_leaves_a_box_with_walls_of_no_thickness(animc, scene, speed):
    reach = trace(animc, scene(f"""
scene {{ duration: 1s; physics: precise }}
for side in [-100, 100] {{
  rect {{ position: (side, -100); size: (0, 200); collide: true }}
  rect {{ position: (-100, side); size: (200, 0); collide: true }}
}}
for i in range(16) {{
  circle b {{
    radius: random(0.1, 9); position: (i % 4, floor(i / 4)) * 40 - 60; mass: random(1, 100)
    velocity: polar({speed}, random(0deg, 360deg)); gravity: (0, 980); restitution: 0.8; collide: true
  }}
}}
"""), "[max(abs(k.x), abs(k.y)) + k.radius for k in b]")
    assert 99 < reach.max() < 100.001


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("press", [
    "rect { position: (30, 100 * t - 160); size: 60x100; collide: true }",
    "circle { position: (60, 100 * t - 95); radius: 35; collide: true }",
    "rect p { position: (30, -160); size: 60x100; velocity: (0, 0); mass: 1e6; collide: true }\n"
    "timeline { p.y -> 20 over 1.8s with linear }",
], ids=["box", "circle", "timeline"])
def test_a_squeezed_pile_is_not_flung(animc, scene, mode, press):
    """The press moves at 100, and a fall from the top of the canvas ends at 480."""
    speeds = trace(animc, scene(f"""
scene {{ size: 120x120; duration: 1.8s; physics: {mode} }}
{press}
for i in range(24) {{
  circle b {{
    position: (10 + 20 * (i % 6) + random(-1, 1), 110 - 17 * floor(i / 6)); radius: 8
    gravity: (0, 980); restitution: 0.3; edges: bounce; collide: true
  }}
}}
"""), "[length(k.velocity) for k in b]")
    assert 150 < speeds[30:].max() < 600


def test_a_map_that_collides_without_solid_gets_a_note(animc):
    path = Path(__file__).parents[1] / "language" / "physics" / "map_as_box.anim"
    notes = animc("check", path, "--strict").stderr
    assert "note: this map collides as one box" in notes and "`solid: true`" in notes
