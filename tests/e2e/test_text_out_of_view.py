"""Text that changes is not shaped while it is surely out of view, and that never shows."""

import pytest

LOOKS = ["", "anchor: bottom_right", "anchor: (-2, 3); font: \"mono\"", "anchor: baseline; line_height: 9",
         "wrap: 1; anchor: bottom", "letter_spacing: -40; align: right", "letter_spacing: 40; anchor: right",
         "rotation: 130deg; scale: (3, -2)", "font: \"inter\"; font_weight: 900; line_height: 0.1",
         "stroke: #ff000020; stroke_width: 90"]


@pytest.mark.parametrize("around", [
    "", "opacity: 0.37", pytest.param("shadow: red; shadow_offset: (70, 70)", marks=pytest.mark.slow)])
def test_frames_are_those_of_text_that_is_always_shaped(animc, scene, tmp_path, around):
    """A list of spans is always shaped. The texts cross the canvas from all four sides."""
    path = scene("""
param listed = false
scene { size: 40x40; duration: 4s; background: navy }
let words = "W@{frame}\\nj|W"
for way in [(1, 0), (0, 1)] {
  group {
    AROUND
    circle { radius: 15; fill: #80ff4077 }
    LOOKS
  }
}
""".replace("AROUND", around).replace("LOOKS", "\n".join(
        f"text {{ if listed {{ content: [words] }} else {{ content: words }}\n"
        f"position: way * (t - 2) * 190 + 20; fill: #ffffff30; {look} }}" for look in LOOKS)))
    animc(path, "-o", tmp_path / "plain.ppm")
    animc(path, "-D", "listed=true", "-o", tmp_path / "listed.ppm")
    assert (tmp_path / "plain.ppm").read_bytes() == (tmp_path / "listed.ppm").read_bytes()


def test_a_missing_glyph_is_reported_out_of_view(animc, scene):
    path = scene('scene { duration: 1s }\ntext { content: "{frame}" + (t > 0.5s ? "漢" : ""); y: 9000 }')
    assert "no glyph for U+6F22" in animc("check", path).stderr
