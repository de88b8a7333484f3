/* An SVG file, read once into shapes that can then be added to any number of draw lists. */
#ifndef ANIM_CODEC_SVG_SVG_H
#define ANIM_CODEC_SVG_SVG_H

#include "base/files.h"
#include "base/suggest.h"
#include "draw/draw_list.h"
#include "platform/cancel.h"

/* Immutable once loaded, so any number of threads may draw it at once. */
typedef struct Svg Svg;

/* Editors put comments and a DOCTYPE before the root, so the more of the file that svg_sniff sees, the
 * better.
 */
#define SVG_SNIFF_BYTES 4096

/* Whether a file that starts with `head` is XML whose root, or else whose DOCTYPE, is `svg`. */
bool svg_sniff(Str head);

/* Borrows nothing. `path` names the file in messages, and pictures that it links are found beside it and read
 * through `files`; with NULL for that, they are left out with a warning. Returns NULL after an error, or
 * without one when cancelled. */
Svg *svg_load(const char *path, Str bytes, Files *files, Diagnostics *diagnostics, Cancel cancel);
/* The lists that it was drawn into point into it, so they go first. Accepts NULL. */
void svg_free(Svg *svg);

/* Its own size in CSS pixels: above 0, finite, and not always whole. */
Vec2 svg_size(const Svg *svg);
/* The bytes that it holds. */
size_t svg_memory(const Svg *svg);
/* In operations: what loading it cost, and the most that one svg_draw costs. */
size_t svg_load_work(const Svg *svg);
size_t svg_draw_work(const Svg *svg);

/* Whether an element that can be drawn has this id. */
/* The id as the file writes it, which may store its accents another way; `data` is NULL if it has none.
 * `work` gets the operations that it took. */
Str svg_find_id(const Svg *svg, Str id, size_t *work);
/* Offers every such id. */
void svg_suggest_id(const Svg *svg, Suggestion *suggestion);

typedef struct {
    Matrix transform; /* from (0, 0)…svg_size to the canvas */
    Pixel color;      /* `currentColor`, where the file sets no `color` */
    /* If set, it replaces every fill but `none`, outside masks and clips. Its gradient is already placed on
     * the canvas, and must last as long as the list. */
    const Paint *fill;
    /* How many times its own size it is laid out at, which a `non-scaling-stroke` ignores; 0 stands for 1. */
    double enlargement;
    double trim_from, trim_to; /* of each stroke, as in Stroke; (0, 1) is all of it */
    Str part;                  /* if not empty, only the element with this id is drawn, where it lies */
    const Str *hidden;         /* the ids of elements to leave out */
    size_t hidden_count;
    uint32_t key; /* these two are for the items */
    const Span *origin;
} SvgDrawing;

/* The whole picture as the file has it. */
#define SVG_DRAWING(matrix) ((SvgDrawing){.transform = (matrix), .color = PIXEL_BLACK, .trim_to = 1})

/* Appends its items. False without memory, unless the list's arena has `on_failure` and leaves by that. */
bool svg_draw(const Svg *svg, const SvgDrawing *drawing, DrawList *list);

#endif
