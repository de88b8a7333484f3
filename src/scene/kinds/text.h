/* The properties of `text`, for the kinds and functions that build on it. */
#ifndef ANIM_SCENE_KINDS_TEXT_H
#define ANIM_SCENE_KINDS_TEXT_H

#include "scene/style.h"
#include "text/layout.h"

enum {
    TEXT_CONTENT = STYLE_OWN,
    TEXT_FONT,
    TEXT_FONT_SIZE,
    TEXT_BOLD,
    TEXT_ALIGN,
    TEXT_LINE_HEIGHT,
    TEXT_WRAP,
    TEXT_FONT_WEIGHT,
    TEXT_ITALIC,
    TEXT_LETTER_SPACING,
    TEXT_FONT_FEATURES,
    TEXT_FONTS,
    TEXT_LAYOUT,
    TEXT_PASSAGES,
    TEXT_PIECES,
    TEXT_OWN /* the first number for a kind that builds on text */
};

#define BASELINE_WORDS                                                                                       \
    (WORD_MASK(WORD_BASELINE_LEFT) | WORD_MASK(WORD_BASELINE) | WORD_MASK(WORD_BASELINE_RIGHT))

CallFunction text_anchor_from_word;

/* `layout` is the row that holds a TextLayout as large as the node's box. */
#define TEXT_ANCHOR_PROPERTY(layout)                                                                         \
    [NODE_ANCHOR] = {"anchor",                                                                               \
                     TYPE_VECTOR,                                                                            \
                     .words = ANCHOR_WORDS | BASELINE_WORDS,                                                 \
                     .from_word = text_anchor_from_word,                                                     \
                     .baseline_from = (layout),                                                              \
                     .fallback = "top_left",                                                                 \
                     .doc = "The point of its box that sits at `position`. `baseline_left`, `baseline` and " \
                            "`baseline_right` are on the baseline of its first line."}

const char *validate_font_weight(Value value);
const char *validate_font_features(Value value);

/* The rows that choose and space the letters. `default_font` is source text. */
#define TEXT_FONT_PROPERTIES(default_font)                                                                   \
    [TEXT_FONT] =                                                                                            \
        {"font",                                                                                             \
         TYPE_STRING,                                                                                        \
         TYPE_STRING,                                                                                        \
         .pixels_only = true,                                                                                \
         .constant = true,                                                                                   \
         .fallback = (default_font),                                                                         \
         .doc = "`\"sans\"`, `\"mono\"`, `\"inter\"` or a font file: TrueType, OpenType, WOFF or WOFF2. "    \
                "`\"file.ttc#1\"` is a collection's second face. With a list of those, each "                \
                "character comes from the first font that has it."},                                         \
    [TEXT_FONT_SIZE] = {"font_size",                                                                         \
                        TYPE_NUMBER,                                                                         \
                        .pixels_only = true,                                                                 \
                        .fallback = "16",                                                                    \
                        .validate = validate_not_negative,                                                   \
                        .doc = "The size of the letters, like `font-size` in CSS."},                         \
    [TEXT_BOLD] = {"bold", TYPE_BOOL, .fallback = "false",                                                   \
                   .doc = "Whether it is bold. With a font file and no `font_weight`, bold is made by "      \
                          "thickening the letters."},                                                        \
    [TEXT_LINE_HEIGHT] = {"line_height",                                                                     \
                          TYPE_NUMBER,                                                                       \
                          .pixels_only = true,                                                               \
                          .fallback = "0",                                                                   \
                          .stands_in = true,                                                                 \
                          .default_doc = "`0`, which uses the font's own spacing",                           \
                          .validate = validate_not_negative,                                                 \
                          .doc = "The distance between lines, as a multiple of `font_size`."},               \
    [TEXT_FONT_WEIGHT] =                                                                                     \
        {"font_weight",                                                                                      \
         TYPE_NUMBER,                                                                                        \
         .pixels_only = true,                                                                                \
         .fallback = "400",                                                                                  \
         .default_doc = "`400` in a variable font; otherwise the first file's own",                          \
         .validate = validate_font_weight,                                                                   \
         .doc = "From 100 (thin) to 900 (black). It sets a variable font's weight, or picks the "            \
                "nearest among the listed files of one family."},                                            \
    [TEXT_ITALIC] = {"italic", TYPE_BOOL, .fallback = "false",                                               \
                     .doc = "Whether it is italic. If no listed font of the family has an italic, the "      \
                            "letters are slanted."},                                                         \
    [TEXT_LETTER_SPACING] =                                                                                  \
        {"letter_spacing", TYPE_NUMBER, .pixels_only = true, .fallback = "0",                                \
         .doc = "The room added after each letter, in units; it may be negative. Unless it is 0, "           \
                "optional ligatures are off, as in CSS."},                                                   \
    [TEXT_FONT_FEATURES] =                                                                                   \
        {"font_features",                                                                                    \
         TYPE_LIST,                                                                                          \
         TYPE_STRING,                                                                                        \
         .pixels_only = true,                                                                                \
         .fallback = "[]",                                                                                   \
         .any_length = true,                                                                                 \
         .validate = validate_font_features,                                                                 \
         .doc = "OpenType features: `\"tnum\"` turns one on, `\"-liga\"` turns one off, and "                \
                "`\"cv01=2\"` picks an alternate."},                                                         \
    [TEXT_FONTS] = {" font", TYPE_LIST, .form = FORM_FONTS, .reads = {TEXT_FONT}}

/* What a row that lays text out reads, after its content and before anything of its own. */
#define TEXT_FONT_READS                                                                                      \
    TEXT_FONTS, TEXT_FONT_SIZE, TEXT_BOLD, TEXT_LINE_HEIGHT, TEXT_FONT_WEIGHT, TEXT_ITALIC,                  \
        TEXT_LETTER_SPACING, TEXT_FONT_FEATURES
#define TEXT_FONT_READ_COUNT 8
/* What TEXT_LAYOUT reads. */
#define TEXT_LAYOUT_READS TEXT_CONTENT, TEXT_FONT_READS, TEXT_ALIGN, TEXT_WRAP

/* A request without spans, from the values of TEXT_FONT_READS at `font`. `*plain` becomes a span without
 * text, in the node's own weight and slant. */
TextRequest text_font_request(const Call *call, const Value *font, TextSpan *plain);
/* The whole request of a call whose arguments start with TEXT_LAYOUT_READS. */
TextRequest text_request(const Call *call);
/* Whether a `text` node surely draws nothing within `drawing->canvas`, told without shaping it. The drawing
 * needs no `transform`. */
bool text_is_out_of_view(const NodeDrawing *drawing);
/* Lays it out in the call's arena, and charges for that. */
const TextLayout *text_request_layout(const Call *call, const TextRequest *request);

#endif
