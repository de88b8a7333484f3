/* Sprites, and the `state` blocks within them. */
#include "scene/sprite.h"

#include "scene/placement.h"
#include "scene/style.h"

#define DIRECTION_WORDS (WORD_BIT(WORD_FORWARD) | WORD_BIT(WORD_REVERSE) | WORD_BIT(WORD_PINGPONG))

static const char *validate_row(Value value) {
    return value.number >= 0 && number_is_whole(value.number) ? NULL
                                                              : "must be a whole number, counted from 0";
}

static const char *validate_count(Value value) {
    return !number_less(value.number, 1) && number_is_whole(value.number) ? NULL
                                                                          : "must be a whole number above 0";
}

static const char *validate_frame_time(Value value) {
    size_t count = value.kind == TYPE_LIST ? value.items->count : 1;
    for (size_t i = 0; i < count; i++) {
        double time = value.kind == TYPE_LIST ? value.items->values[i].number : value.number;
        if (!number_less(0, time) || time > 1e100) {
            return time > 1 ? "is too long to count" : "must be above 0";
        }
    }
    return NULL;
}

#define COUNT_SETTING TYPE_NUMBER, .constant = true, .validate = validate_count
#define FLIPBOOK_PROPERTIES                                                                                  \
    [FLIPBOOK_FRAMES] = {"frames", TYPE_LIST, .constant = true, .default_doc = "all",                        \
                         .doc = "Its pictures: their numbers, from 0, or their names in a sheet's JSON. "    \
                                "With `row`, numbers count within the row."},                                \
    [FLIPBOOK_ROW] = {"row", TYPE_NUMBER, .constant = true, .validate = validate_row,                        \
                      .doc = "The row of cells that holds its pictures, from 0."},                           \
    [FLIPBOOK_FRAME_TIME] = {"frame_time",                                                                   \
                             TYPE_NUMBER,                                                                    \
                             TYPE_NUMBER,                                                                    \
                             .is_time = true,                                                                \
                             .constant = true,                                                               \
                             .validate = validate_frame_time,                                                \
                             .default_doc = "the file's own, else `0.1s`",                                   \
                             .doc = "How long each picture shows, or a list with a time for each."},         \
    [FLIPBOOK_DIRECTION] = {"direction",                                                                     \
                            TYPE_WORD,                                                                       \
                            .constant = true,                                                                \
                            .words = DIRECTION_WORDS,                                                        \
                            .fallback = "forward",                                                           \
                            .doc = "The order of its pictures; `pingpong` doesn't double the ends."},        \
    [FLIPBOOK_LOOP] = {"loop", TYPE_BOOL, .constant = true, .fallback = "true",                              \
                       .doc = "With `false` it is a one-shot, which plays to its end before anything else."}

static const Property sprite_properties[] = {
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_box_size, .reads = {SPRITE_BOX}, .drawn = true},
    [NODE_CORNER] = {" box", TYPE_VECTOR, .derive = derive_box_corner, .reads = {SPRITE_BOX}, .drawn = true},
    FLIPBOOK_PROPERTIES,
    [FLIPBOOK_COUNT] =
        {"count", TYPE_NUMBER, .reader = read_sprite_count, .written_to = SPRITE_ASKED_COUNT,
         .default_doc = "all",
         .doc = "How many pictures to take. Reading it gives the number in the state that is playing."},
    [SPRITE_IMAGE] = {"image", TYPE_STRING, .constant = true, .pixels_only = true,
                      .doc = "A PNG, APNG, GIF or Netpbm file, or a sheet's JSON from Aseprite or "
                             "TexturePacker. Without one, each child is a picture."},
    [SPRITE_CELL] =
        {"cell", TYPE_VECTOR, .constant = true, .validate = validate_positive,
         .doc =
             "Cuts the image into pictures, numbered row by row. Without an image, it is the sprite's box."},
    [SPRITE_STATE] = {"state", TYPE_STRING, .reader = read_sprite_state, .written_to = SPRITE_ASKED_STATE,
                      .default_doc = "the first",
                      .doc = "Requests a state at the start, and whenever its value changes. Reading it "
                             "gives the one that is playing."},
    [SPRITE_INDEX] = {"index", TYPE_NUMBER, .stored = true, .reader = read_sprite_index,
                      .doc = "The place of the picture shown among its state's frames, from 0."},
    [SPRITE_FINISHED] = {"finished", TYPE_BOOL, .stored = true, .reader = read_sprite_finished,
                         .doc = "Whether a one-shot has ended and holds its last picture."},
    [SPRITE_FLIP_X] = {"flip_x", TYPE_BOOL, .fallback = "false",
                       .doc = "Mirrors it left to right, within its box."},
    [SPRITE_FLIP_Y] = {"flip_y", TYPE_BOOL, .fallback = "false",
                       .doc = "Mirrors it top to bottom, within its box."},
    [SPRITE_SMOOTH] = {"smooth", TYPE_BOOL, .fallback = "false",
                       .doc = "Blends neighbouring pixels, instead of keeping them crisp."},
    [SPRITE_ASKED_STATE] = {" state", .type = TYPE_STRING},
    [SPRITE_ASKED_COUNT] = {" count", COUNT_SETTING},
    [SPRITE_SHEET] = {" image", TYPE_INTERNAL, .form = FORM_SHEET, .reads = {SPRITE_IMAGE}},
    [SPRITE_BOOK] = {" states", TYPE_INTERNAL, .form = FORM_SPRITE, .drawn = true},
    [SPRITE_BOX] = {" box", TYPE_INTERNAL, .form = FORM_SPRITE_BOX, .reads = {SPRITE_BOOK}},
    [SPRITE_MIRROR] = {" flip", TYPE_INTERNAL, .derive = derive_mirror,
                       .reads = {SPRITE_FLIP_X, SPRITE_FLIP_Y, NODE_CORNER, NODE_SIZE}},
};

static const Property state_properties[] = {
    FLIPBOOK_PROPERTIES,
    [FLIPBOOK_COUNT] = {"count", COUNT_SETTING, .default_doc = "all", .doc = "How many pictures to take."},
    [STATE_NEXT] = {"next", TYPE_STRING, .constant = true,
                    .doc = "The state that follows a one-shot, unless another was requested meanwhile."},
    [STATE_RESUME] = {"resume", TYPE_BOOL, .constant = true, .fallback = "false",
                      .doc = "Whether a one-shot goes back to the last looping state."},
};

static void draw(const NodeDrawing *drawing) {
    const FlipbookEntry *entry = sprite_entry(drawing->eval, drawing->node);
    Matrix transform = drawing_flipped(drawing, SPRITE_FLIP_X, SPRITE_FLIP_Y);
    if (entry->node) {
        drawing->draw_node(drawing->walk, entry->node, &transform);
        return;
    }
    bool smooth = node_value(drawing->eval, drawing->node, SPRITE_SMOOTH).boolean;
    DrawItem *item = drawing_add(drawing, DRAW_IMAGE);
    item->transform = matrix_multiply(&transform, &entry->image->place);
    item->image.piece = &entry->image->piece;
    item->image.smooth = smooth;
}

const Kind sprite_kind = {"sprite",
                          "A picture, a flipbook, or several flipbooks as states; anchored at its top left.",
                          KIND_PROPERTIES(sprite_properties), .always_anchored = true, .draw = draw};
const Kind state_kind = {"state",
                         "Within a sprite: one of its flipbooks, named by its label. Its children, if it has "
                         "any, are its pictures.",
                         KIND_PROPERTIES(state_properties), .only_own = true};
