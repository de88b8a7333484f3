"""Bodies as they are pictured between their steps."""

import csv
import io

SOURCE = """
scene { size: 100x100; fps: 10; duration: 3f }
circle straight { radius: 1; velocity: (100, 0) }
circle wrapping { radius: 1; position: (85, 50); velocity: (100, 0); edges: wrap }
circle hit { radius: 5; y: 80; velocity: (100, 0); collide: true }
rect { position: (21, 70); size: 10x20; collide: true }
"""


def test_bodies_are_interpolated_except_across_a_wrap(animc, scene):
    result = animc("trace", scene(SOURCE), "--fps", 20, "straight.x", "wrapping.x", "hit.x", "hit.touching")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert {name: " ".join(row[name] for row in rows) for name in rows[0] if "." in name} == {
        "straight.x": "0 5 10 15 20 25",
        "wrapping.x": "85 90 95 95 5 10",
        "hit.x": "0 5 10 13 16 11",
        "hit.touching": "false false false false true true",
    }


def test_a_body_moves_through_its_last_step(animc, scene):
    source = scene("""
scene { size: 8x8; fps: 1; duration: 3s }
circle ends { radius: 1; velocity: (4, 0); end: 2s }
rect falls { size: 1x1; x: 2; velocity: (4, 0); edges: destroy }
group reader { x: ends.x; y: falls.x }
""")
    result = animc("trace", source, "--fps", 4, "--frames", "4:9", "reader.x", "reader.y")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [row["reader.x"] for row in rows] == ["4", "5", "6", "7", "4", "4"]
    assert [row["reader.y"] for row in rows] == ["6", "7", "8", "9", "6", "6"]
