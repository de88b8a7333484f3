/* A font file: shaped, varied, filled and stroked, as a later face, and in cells. */
#include "targets.h"

#define LETTERS "\"aa 😀\u200d🔥🇯🇵\""

void fuzz_font(Str input) {
    fuzz_through_scene(
        "scene { size: 48x24; duration: 1f }\n"
        "let face = \"fuzzed.ttf\"\n"
        "text { content: " LETTERS "; font: face; font_size: 6; font_features: [\"-liga\"]; wrap: 40 }\n"
        "text { content: [{ text: \"a\", underline: true }]; font: face; italic: true; font_weight: 800 }\n"
        "text { content: \"a\"; font: face; font_size: 4; bold: true; stroke: red; rotation: 9deg }\n",
        input, NULL);
    if (input.length > 0 && input.data[0] == 't') {
        fuzz_through_scene("scene { size: 9x9 }\ntext { content: \"a\"; font: \"fuzzed.ttc#1\" }", input,
                           NULL);
    }
    fuzz_through_scene("scene { grid: 3x1; cell: 4x8 }\ntext { content: \"a😀\" }", input, "font");
}
