/* Sprites, and the `state` blocks within them. */
#include "scene/sprite.h"

#include "scene/placement.h"
#include "scene/style.h"

#define DIRECTION_WORDS (WORD_MASK(WORD_FORWARD) | WORD_MASK(WORD_REVERSE) | WORD_MASK(WORD_PINGPONG))

static const char *validate_row(Value value) {
    return value.number >= 0 && number_is_whole(value.number) ? NULL
                                                              : "must be a whole number, counted from 0";
}

const char *validate_sheet_gap(Value value) {
    Vec2 gap = scale_axes(value);
    bool fits = fmin(gap.x, gap.y) >= 0 && fmax(gap.x, gap.y) <= LIMIT_IMAGE_PIXELS &&
                number_is_whole(gap.x) && number_is_whole(gap.y);
    return fits ? NULL : "must be a whole number of pixels, from 0 up to an image's size";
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
                         .doc = "The pictures to play, by number from 0, as in `[0, 1, 2]`, or by their "    \
                                "names in a sheet's JSON. With `row`, the numbers count within that row."},  \
    [FLIPBOOK_ROW] = {"row", TYPE_NUMBER, .constant = true, .validate = validate_row,                        \
                      .doc = "Takes the pictures from this row of the image's cells. The top row is 0."},    \
    [FLIPBOOK_FRAME_TIME] = {"frame_time",                                                                   \
                             TYPE_NUMBER,                                                                    \
                             TYPE_NUMBER,                                                                    \
                             .is_time = true,                                                                \
                             .constant = true,                                                               \
                             .validate = validate_frame_time,                                                \
                             .default_doc = "the times in the file, or else `0.1s`",                         \
                             .doc = "How long each picture shows, or a list with a time for each."},         \
    [FLIPBOOK_DIRECTION] = {"direction",                                                                     \
                            TYPE_WORD,                                                                       \
                            .constant = true,                                                                \
                            .words = DIRECTION_WORDS,                                                        \
                            .fallback = "forward",                                                           \
                            .doc = "The order of the pictures. `pingpong` goes there and back, showing "     \
                                   "each end once: 0 1 2 1 0 1 and so on."},                                 \
    [FLIPBOOK_LOOP] = {"loop", TYPE_BOOL, .constant = true, .fallback = "true",                              \
                       .doc = "Whether it repeats. With `false` it is a one-shot: it plays once, and no "    \
                              "other state can interrupt it."}

static const Property sprite_properties[] = {
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_box_size, .reads = {SPRITE_BOX}, .drawn = true},
    [NODE_CORNER] = {" box", TYPE_VECTOR, .derive = derive_box_corner, .reads = {SPRITE_BOX}, .drawn = true},
    FLIPBOOK_PROPERTIES,
    [FLIPBOOK_COUNT] = {"count", TYPE_NUMBER, .reader = read_sprite_count, .written_to = SPRITE_ASKED_COUNT,
                        .default_doc = "all",
                        .doc = "How many pictures to play. When read, it gives the number of pictures in the "
                               "state that is playing."},
    [SPRITE_IMAGE] = {"image", TYPE_STRING, .constant = true, .pixels_only = true,
                      .doc =
                          "A PNG, APNG, JPEG, WebP, GIF or Netpbm file, or a sheet's JSON from Aseprite or "
                          "TexturePacker. Without an image, each child node is one picture."},
    [SPRITE_CELL] = {"cell", TYPE_VECTOR, .constant = true, .validate = validate_positive,
                     .doc = "The size of one picture. The image is cut into cells of this size, numbered row "
                            "by row from 0. Without an image, it sets the size of the sprite's box."},
    SHEET_GAP_PROPERTIES(SPRITE_MARGIN, SPRITE_SPACING),
    [SPRITE_STATE] = {"state", TYPE_STRING, .reader = read_sprite_state, .written_to = SPRITE_ASKED_STATE,
                      .default_doc = "the first state",
                      .doc =
                          "The name of the state to play. The sprite switches whenever this value changes, "
                          "though a one-shot finishes first. When read, it gives the state that is playing."},
    [SPRITE_INDEX] = {"index", TYPE_NUMBER, .stored = true, .reader = read_sprite_index,
                      .doc = "Which of the playing state's pictures is showing, counted from 0."},
    [SPRITE_FINISHED] = {"finished", TYPE_BOOL, .stored = true, .reader = read_sprite_finished,
                         .doc = "Whether a one-shot has ended and is staying on its last picture."},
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
    [FLIPBOOK_COUNT] = {"count", COUNT_SETTING, .default_doc = "all", .doc = "How many pictures to play."},
    [STATE_NEXT] =
        {"next", TYPE_STRING, .constant = true,
         .doc = "The state to play when this one-shot ends, unless another was requested while it played."},
    [STATE_RESUME] = {"resume", TYPE_BOOL, .constant = true, .fallback = "false",
                      .doc = "Whether the sprite returns to its last looping state when this one-shot ends."},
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
    item->image.is_lasting = true;
}

const Kind sprite_kind = {"sprite",
                          "Shows one picture, or plays pictures in turn as a flipbook. With `state` blocks, "
                          "it switches between several flipbooks. It is anchored at its top left.",
                          KIND_PROPERTIES(sprite_properties), .always_anchored = true, .draw = draw};
const Kind state_kind = {"state",
                         "One named flipbook of a sprite, written inside it: `state walk { row: 1 }`. If it "
                         "has child nodes, they are its pictures.",
                         KIND_PROPERTIES(state_properties), .only_own = true};
