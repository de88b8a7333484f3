/* Sets the options for edits, themes, fallback fonts and quality, and draws an edited scene. */
#include <anim/anim.h>

#include <stdio.h>
#include <string.h>

static const char scene[] = "scene { size: 8x2; fps: 4; duration: 2s }\n"
                            "rect { size: 1x2; x: frame }\n";

static const char *const unused[][2] = {
    {"overlay", "caption.anim"}, {"theme", "dracula"},  {"quality", "80"},    {"fallback-font", "a.ttf"},
    {"frames", "intro:outro"},   {"fps", "30000/1001"}, {"min-width", "200"}, {"local-palettes", "true"}};
static const char *const edits[][2] = {{"frames", "2:5"}, {"crop", "4x2+2+0"}, {"max-idle", "1s"},
                                       {"speed", "2"},    {"reverse", "true"}, {"bounce", "true"},
                                       {"width", "8"},    {"height", "9"}};

static bool draws_edited_scene(AnimContext *context) {
    bool right = true;
    for (size_t i = 0; i < sizeof unused / sizeof *unused; i++) {
        right = right && anim_set_option(context, unused[i][0], unused[i][1]) == ANIM_OK &&
                anim_set_option(context, unused[i][0], NULL) == ANIM_OK;
    }
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        right = right && anim_set_option(context, edits[i][0], edits[i][1]) == ANIM_OK;
    }
    AnimInput *input = NULL;
    uint8_t rgba[4][8][4];
    right = right && anim_open_memory(context, "walker", scene, strlen(scene), &input) == ANIM_OK &&
            anim_width(input) == 8 && anim_height(input) == 4 && anim_frame_count(input) == 6 &&
            anim_frame_time(input, 6) == 0.75 &&
            anim_draw(input, 5, &rgba[0][0][0], sizeof *rgba) == ANIM_OK && rgba[3][3][0] == 255 &&
            rgba[3][4][0] == 0 && rgba[3][5][0] == 0 && rgba[3][6][0] == 255;
    anim_input_free(input);
    return right;
}

/* A second "font" replaces the first, and comes before any fallback. */
static bool replaces_the_font(AnimContext *context) {
    static const char grid[] = "scene { grid: 2x1 }";
    AnimInput *input = NULL;
    return anim_set_option(context, "font", "first.ttf") == ANIM_OK &&
           anim_set_option(context, "fallback-font", "third.ttf") == ANIM_OK &&
           anim_set_option(context, "font", "second.ttf") == ANIM_OK &&
           anim_open_memory(context, "grid", grid, strlen(grid), &input) == ANIM_FAILED &&
           anim_file_count(context) > 0 && strcmp(anim_file_path(context, 0), "second.ttf") == 0;
}

int main(void) {
    AnimContext *context = anim_context_create();
    const char *failure = !context                       ? "no context"
                          : !draws_edited_scene(context) ? "the edited scene is wrong"
                          : !replaces_the_font(context)  ? "the font was not replaced"
                                                         : NULL;
    anim_context_free(context);
    if (failure) {
        fprintf(stderr, "%s\n", failure);
    }
    return failure != NULL;
}
