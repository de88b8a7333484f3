/* The `scene` block: the root node, whose properties set up the canvas and the clock. */
#include "base/limits.h"
#include "base/number.h"
#include "scene/style.h"

#define MOST_PLAYS 65536 /* what a GIF can hold */

static const char *validate_side(Value value) {
    return value.number < 1                    ? "must be at least 1"
           : value.number > LIMIT_IMAGE_PIXELS ? "passes the limit of 2^27 pixels in one image"
                                               : NULL;
}

static const char *validate_fps(Value value) {
    return value.number > LIMIT_FPS       ? "passes the limit of 1,000"
           : number_less(0, value.number) ? NULL
                                          : "must be above 0";
}

static const char *validate_plays(Value value) {
    bool fits = number_is_whole(value.number) && value.number >= 0 && value.number <= MOST_PLAYS;
    return fits ? NULL : "must be `forever` or a whole number up to 65536";
}

static const char *validate_cell(Value value) {
    Vec2 cell = value.vector;
    bool fits = cell.x >= 1 && cell.y >= 1 && number_is_whole(cell.x) && number_is_whole(cell.y);
    return fits ? NULL : "must be a whole number of pixels each way";
}

static Value plays_from_word(const Call *call) {
    (void)call;
    return value_number(0);
}

static Value derive_center(const Call *call) {
    return value_vector(call->args[0].number / 2, call->args[1].number / 2);
}

static const Property properties[] = {
    [NODE_SIZE] =
        {"size", TYPE_VECTOR, .constant = true, .parts = {NODE_WIDTH, NODE_HEIGHT}, .fallback = "640x360",
         .doc =
             "The size of the canvas in pixels, rounded up to whole ones. `(0, 0)` is its top left corner."},
    [NODE_WIDTH] = {"width", TYPE_NUMBER, .constant = true, .rounds_up = true, .fallback = "640",
                    .validate = validate_side,
                    .doc = "The canvas's width: the first number of `size` or `grid`."},
    [NODE_HEIGHT] = {"height", TYPE_NUMBER, .constant = true, .rounds_up = true, .fallback = "360",
                     .validate = validate_side,
                     .doc = "The canvas's height: the second number of `size` or `grid`."},
    [SCENE_GRID] =
        {"grid", TYPE_VECTOR, .constant = true, .parts = {NODE_WIDTH, NODE_HEIGHT},
         .doc = "Use it instead of `size` to draw with characters: `grid: 80x24` is 80 columns by 24 rows."},
    [SCENE_CENTER] = {"center", TYPE_VECTOR, .derive = derive_center, .reads = {NODE_WIDTH, NODE_HEIGHT},
                      .doc = "The middle of the canvas."},
    [SCENE_FPS] = {"fps", TYPE_NUMBER, .constant = true, .fallback = "25", .validate = validate_fps,
                   .doc = "Frames per second. Physics takes one step for each frame."},
    [SCENE_DURATION] = {"duration", TYPE_NUMBER, .is_time = true, .constant = true,
                        .default_doc = "until all motion has ended", .validate = validate_positive,
                        .doc = "How long the scene runs. It has `duration` × `fps` frames, rounded up."},
    [SCENE_TIME] = {"t", TYPE_NUMBER, .stored = true, .doc = "The seconds since the scene began."},
    [SCENE_BACKGROUND] = {PAINT_PROPERTY("background"), .fallback = "white", .grid_fallback = "black",
                          .default_doc = "`white`; `black` on a grid",
                          .doc = "The colour or gradient behind everything. It may be `transparent`."},
    [SCENE_CLEAR] = {"clear", TYPE_BOOL, .constant = true, .fallback = "true",
                     .doc = "Whether each frame starts from the background. With `false` it is drawn over "
                            "the frame before, so moving things leave trails."},
    [SCENE_SCALE] = {"scale", TYPE_NUMBER, .constant = true, .fallback = "1", .validate = validate_positive,
                     .doc =
                         "Enlarges the output: with `scale: 2`, a `640x360` scene is written at 1280x720."},
    [SCENE_SNAP] = {"snap", TYPE_BOOL, .constant = true, .fallback = "false",
                    .doc = "Rounds each node's position to a whole pixel of the canvas, before `scale`. Use "
                           "it for pixel art."},
    [SCENE_PIXELATE] = {"pixelate", TYPE_BOOL, .constant = true, .pixels_only = true, .fallback = "false",
                        .doc =
                            "Draws at one pixel a unit, with hard edges, and then enlarges that by `scale`. "
                            "Shapes and stretched sprites stay on the grid of pixel art."},
    [SCENE_PLAYS] = {"plays", TYPE_NUMBER, .constant = true, .words = WORD_MASK(WORD_FOREVER),
                     .from_word = plays_from_word, .fallback = "forever", .validate = validate_plays,
                     .doc = "How many times an animated file plays; 0 is forever."},
    [SCENE_SEED] = {"seed", TYPE_NUMBER, .constant = true, .fallback = "0",
                    .doc = "Change it to get other values from `random` and `noise`. The same seed always "
                           "gives the same ones."},
    [SCENE_PHYSICS] = {"physics", TYPE_WORD, .constant = true,
                       .words = WORD_MASK(WORD_STEPPED) | WORD_MASK(WORD_PRECISE), .fallback = "stepped",
                       .doc = "With `precise`, bodies fly along exact curves and rebound at the moment that "
                              "they meet. With `stepped`, they move once a frame and are then pushed apart."},
    [SCENE_BLANK] = {"blank", TYPE_STRING, .constant = true, .fallback = "\".\"",
                     .validate = validate_character, .doc = "On a grid, the character in empty cells."},
    [SCENE_CELL] = {"cell", TYPE_VECTOR, .constant = true, .fallback = "10x20", .validate = validate_cell,
                    .doc = "The size of one character cell, in pixels, when a grid is written as an image."},
};

const Kind scene_kind = {"scene",
                         "Sets the size of the canvas, the frame rate and the length of the animation.",
                         KIND_PROPERTIES(properties), .standalone = true};
