/* The pictures that a sprite's file holds. All of it is immutable, and lives in one arena. */
#ifndef ANIM_CODEC_SHEET_SHEET_H
#define ANIM_CODEC_SHEET_SHEET_H

#include "base/diagnostics.h"
#include "base/limits.h"
#include "base/pixmap.h"

/* The largest image, uncompressed at 16 bits a sample, with room for its header. */
#define IMAGE_FILE_BYTES ((size_t)LIMIT_IMAGE_PIXELS * 8 + ((size_t)1 << 20))
#define PIXELS_PER_OPERATION 6 /* what decoding counts as, towards the limit on a scene's work */

typedef struct {
    ImagePiece piece;
    Matrix place;    /* from the piece, with its top left at (0, 0), into the frame's box: undoes trimming and
                        rotation */
    Vec2 size;       /* of the frame's box */
    double duration; /* seconds; 0 if the file gives none */
    Str name;        /* may be empty */
} SheetFrame;

/* An Aseprite tag or a TexturePacker animation. */
typedef struct {
    Str name;
    const uint32_t *frames; /* at least one, each in range */
    size_t count;
    bool reverse, pingpong;
    uint32_t repeat; /* passes, each direction counting as one; 0 loops */
} SheetTag;

typedef struct {
    const SheetFrame *frames; /* at least one */
    size_t count;
    const SheetTag *tags; /* their names differ */
    size_t tag_count;
    bool is_plain;       /* one still image, which may be cut into cells */
    size_t extra_pixels; /* of an image file, as image_reader_extra_pixels gives */
} Sheet;

/* How a plain sheet is cut into cells, which are numbered row by row. */
typedef struct {
    int width, height;  /* of a cell */
    int left, top;      /* of the first */
    int step_x, step_y; /* from one to the next */
    int columns, rows;
} SheetGrid;

static inline Rect sheet_grid_cell(const SheetGrid *grid, uint32_t number) {
    int left = grid->left + (int)number % grid->columns * grid->step_x;
    int top = grid->top + (int)number / grid->columns * grid->step_y;
    return (Rect){left, top, left + grid->width, top + grid->height};
}

/* One picture gives a plain sheet, and several a frame each, with its delay; together they hold at most
 * LIMIT_IMAGE_PIXELS. NULL after a report under `name`. The arena's `on_failure` may leave at any time. */
const Sheet *sheet_from_image(Arena *arena, const char *name, Str bytes, Diagnostics *diagnostics);

#endif
