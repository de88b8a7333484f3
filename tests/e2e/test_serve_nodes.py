"""What `animc serve` tells about nodes, which comes from anim_list_nodes and the calls beside it."""

import contextlib
import csv
from pathlib import Path

import pytest
from preview import serving
from pytest import approx

SCENES = Path(__file__).parents[2] / "scenes"
CANVAS = "scene { size: 200x100; fps: 10; duration: 4s }\n"


@pytest.fixture
def serve(animc_path, scene, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda source, *flags: stack.enter_context(
            serving(animc_path, scene(source), *flags, cwd=tmp_path))


def outline(server):
    result, _ = server.ask("watch")
    assert result["ok"], result["diagnostics"][0]["text"]
    return result["outline"]


def listed(server):
    return {node["name"] or node["kind"]: node for node in outline(server)["nodes"]}


def described(server, name, frame=0):
    return server.ask("frame", frame=frame, node=listed(server)[name]["id"])[0]["node"]


def values(node):
    return {each["name"]: each["value"] for each in node["properties"]}


def found(server, x, y, frame=0):
    result, _ = server.ask("find", frame=frame, x=x, y=y)
    assert result["ok"], result
    node = result["id"] >= 0 and server.ask("frame", frame=frame, node=result["id"])[0]["node"]
    return (node["name"] or node["kind"]) if node else None


def motions(node):
    return [(each["text"], each["times"], each["period"]) for each in node["motions"]]


def test_the_list_has_lifetimes_keys_and_steps_in_the_time_of_the_frames(serve):
    source = CANVAS + """\
let fade = 0
group late {
  start: 1s; end: 3s; time_scale: 2
  rect inner { size: 4x4; position: keys { 0s: (0, 0); 1s: (9, 9) } }
}
rect { size: 4x4; opacity: keys pingpong { 0s: 0; 0.5s: 1 } }
circle still { radius: 2; x: inner.x }
circle { radius: 2 }
timeline { wait 2s; still.radius -> 9 over 0.5s; fade -> 1 over 1s }
"""
    nodes = listed(serve(source))
    assert list(nodes) == ["scene", "late", "inner", "rect", "still"]
    assert [nodes["inner"][key] for key in ("start", "end", "depth", "line", "column")] == [1, 3, 1, 5, 3]
    assert (nodes["still"]["start"], nodes["still"]["end"]) == (0, None)
    assert motions(nodes["inner"]) == [("position", [1, 1.5], 0)]
    assert motions(nodes["rect"]) == [("opacity", [0, 0.5, 1], 1)]
    assert motions(nodes["still"]) == [("still.radius -> 9 over 0.5s", [2, 2.5], 0)]
    assert motions(nodes["scene"]) == [("fade -> 1 over 1s", [2.5, 3.5], 0)]
    later = listed(serve(source, "--frames", "2s:"))
    assert (later["inner"]["start"], later["inner"]["end"]) == (0, 1)
    assert motions(later["still"])[0][1] == [0, 0.5]


def test_a_long_list_keeps_the_named_nodes(serve):
    result = outline(serve(CANVAS + "for i in range(1200) { circle { radius: keys { 0s: 1; 1s: i } } }\n"
                           "rect last { size: 1x1 }"))
    assert len(result["nodes"]) == 1000 and result["omitted"] == 201 and result["nodes"][-1]["name"] == "last"


def test_a_box_follows_every_transform_even_if_the_scene_never_asks_for_it(serve):
    server = serve(CANVAS + """\
group outer {
  position: (100, 20); scale: 2
  rect turned { position: (10, 0); size: 8x4; rotation: 90deg }
  line stroke { from: (-5, 1); to: (0, 12) }
}
row { position: (10, 50); gap: 5; rect { size: 20x10 }; circle second { radius: 5 } }
""", "--scale", 3)
    assert sum(described(server, "turned")["box"], []) == approx([120, 20, 120, 36, 112, 36, 112, 20])
    assert described(server, "stroke")["box"] == [[90, 22], [100, 22], [100, 44], [90, 44]]
    assert sum(described(server, "outer")["box"], []) == approx([90, 20, 120, 20, 120, 44, 90, 44])
    assert described(server, "second")["box"] == [[35, 50], [45, 50], [45, 60], [35, 60]]
    assert [each["name"] for each in described(server, "turned")["ancestors"]] == ["outer"]


def test_values_and_paths_are_those_of_trace(animc, serve):
    server = serve(CANVAS + "circle ball {\n  position: (9, 9); radius: 3 + t\n"
                   "  gravity: (5, 80); edges: bounce\n}")
    rows = list(csv.reader(animc("trace", "scene.anim", "ball.position", "ball.velocity").stdout.split()))[1:]
    points = server.ask("path", node=listed(server)["ball"]["id"])[0]["points"]
    assert sum(points, []) == approx([float(cell) for row in rows for cell in row[2:4]])
    for frame in (30, 7):
        ball = described(server, "ball", frame)
        assert values(ball)["position"] == "({}, {})".format(*rows[frame][2:4])
        assert values(ball)["velocity"] == "({}, {})".format(*rows[frame][4:6])
    assert (values(ball)["radius"], values(ball)["edges"]) == ("3.7", "bounce") and "blur" not in values(ball)
    assert ball["excerpt"].startswith("circle ball {\n") and ball["excerpt"].endswith("\n}")


def test_a_node_that_is_gone_has_no_box_and_ends_its_path(serve):
    server = serve(CANVAS + "rect shot { size: 2x2; position: (0, 50); velocity: (100, 0); edges: destroy }")
    shot = listed(server)["shot"]
    [end] = server.ask("ends", node=shot["id"])[0]["ends"]
    assert shot["destroyable"] and 20 <= end <= 21
    points = server.ask("path", node=shot["id"])[0]["points"]
    assert None not in points[:end] and set(points[end:]) == {None}
    gone = described(server, "shot", end)
    assert (gone["exists"], gone["box"], gone["properties"]) == (False, None, [])


def test_a_value_that_cannot_be_computed_is_no_error(serve):
    server = serve(CANVAS + "rect hidden { visible: false; size: 4x4; rotation: 1deg / t }")
    assert "rotation" not in values(described(server, "hidden", 0))
    assert values(described(server, "hidden", 10))["rotation"] == "1deg"


def test_a_click_finds_what_is_drawn_in_front(serve):
    server = serve('import "@std/diagram"\n' + CANVAS + """\
rect back { size: 100x100; fill: gray }
rect front { position: (10, 10); size: 20x20; z: 1 }
rect under { position: (10, 10); size: 30x20 }
circle ring { position: (50, 50); radius: 45; stroke: red }
rect unseen { size: 200x100; opacity: 0 }
group { y: 80; rect masked { size: 100x20 }; mask { rect { size: 10x20 } } }
text words { position: (110, 0); content: "i   i"; font_size: 20; each letter { y: 1 + t } }
box part { position: (160, 50); label: "x"; width: 40 }
emitter sparks { position: (120, 90); count: 1; life: 9s; circle { radius: 4; x: t * 10 } }
""", "--scale", 2)
    places = [(20, 20), (35, 20), (50, 50), (95, 50), (5, 95), (25, 97), (123, 12), (160, 50),
              (199, 1), (-9, 0)]
    assert [found(server, *place) for place in places] == [
        "front", "under", "back", "ring", "masked", "back", "words", "part", None, None]
    assert found(server, 140, 90, frame=20) == "sparks"


def test_a_grid_is_measured_in_cells_and_a_crop_moves_the_view(serve):
    server = serve('scene { grid: 20x5 }\ntext words { position: (3, 2); content: "abc" }')
    assert outline(server)["view"] == [0, 0, 20, 5]
    assert [found(server, x, 2.5) for x in (2.5, 3.1, 5.9, 6.1)] == [None, "words", "words", None]
    assert outline(serve(CANVAS, "--crop", "50x20+10+30", "--width", 100))["view"] == [10, 30, 50, 20]


def test_edited_time_has_no_nodes(serve):
    server = serve(CANVAS + "rect a { size: 4x4 }", "--reverse")
    assert outline(server) is None and server.ask("frame", node=1)[0]["ok"]
    assert "own time" in server.ask("find")[0]["diagnostics"][0]["text"]


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(SCENES.glob("*.anim")), ids=lambda path: path.stem)
def test_inspecting_the_gallery_never_changes_a_picture(animc_path, path):
    with serving(animc_path, path) as server:
        opened, _ = server.ask("watch")
        frame, (_, _, width, height) = opened["info"]["frames"] // 2, opened["outline"]["view"]
        _, pixels = server.ask("frame", frame=frame)
        hits = {server.ask("find", frame=frame, x=width * x / 8, y=height * y / 6)[0]["id"]
                for x in range(8) for y in range(6)}
        for node in hits - {-1}:
            assert server.ask("frame", frame=frame, node=node)[0]["node"]["exists"]
        for node in range(40):
            result, again = server.ask("frame", frame=frame, node=node)
            assert result["ok"] and again == pixels
