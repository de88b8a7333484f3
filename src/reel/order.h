/* The order that a person sees in names that hold more than a counter: dates and times, decimals, signs, and
 * copies such as `a (2)`. */
#ifndef ANIM_REEL_ORDER_H
#define ANIM_REEL_ORDER_H

#include "base/diagnostics.h"

/* How likely a file is to be a frame. Files of different classes are never of one sequence. */
typedef enum {
    CLASS_UNKNOWN,
    CLASS_DRAWING,     /* often the source of the pictures beside it */
    CLASS_LAST_RESORT, /* as in Format */
    CLASS_FRAME        /* by its extension or its content */
} FileClass;

typedef struct {
    const char *path;
    Str stem;   /* within `path`, as is `number` */
    Str number; /* its counter; empty without one */
    FileClass class;
    bool is_frame; /* it is in the best sequence, or in one of several that are as good */
} ListedFile;

typedef enum {
    ORDER_BY_COUNTER, /* the names hold nothing more, and `files` is as it was */
    ORDER_FOUND,
    ORDER_FAILED /* and reported, under `input` */
} OrderResult;

/* Looks for one reading of the names that covers every file that `is_frame`, and perhaps others. With
 * ORDER_FOUND, those files have been moved to the front, in order, and `*found` is their number. */
OrderResult order_by_meaning(ListedFile *files, size_t count, size_t *found, const char *input,
                             Diagnostics *diagnostics);

#endif
