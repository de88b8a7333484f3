/* Finds the frames that `--frames` names. */
#ifndef ANIM_API_FRAME_CHOICE_H
#define ANIM_API_FRAME_CHOICE_H

#include "api/options.h"
#include "frames/filters.h"

/* What the choice is made from. */
typedef struct {
    const char *name; /* for diagnostics */
    const FrameSource *source;
    double own_fps; /* which gives `12f` its meaning */
    const Mark *marks;
    size_t mark_count;
    /* A time means the frame that shows then, and a range lasts just as long as asked. Otherwise a time
     * means the first frame at or after it, and a range is of whole frames. */
    bool cuts_at_times;
} FrameSupply;

typedef struct {
    FrameRange range;
    double start, end; /* seconds */
    bool is_cut;       /* those may fall within frames */
    bool is_instant;   /* both ends name one moment */
} FrameSelection;

/* Reports a choice that runs backwards or past the end, or names no mark. */
bool frame_choice_resolve(const FrameChoice *choice, const FrameSupply *supply, FrameSelection *selection,
                          Diagnostics *diagnostics);

#endif
