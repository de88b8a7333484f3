/* What an AnimInput holds. */
#ifndef ANIM_API_INPUT_H
#define ANIM_API_INPUT_H

#include "api/context.h"
#include "api/scene_source.h"
#include "frames/filters.h"

typedef struct {
    uint64_t bytes;
    int64_t frames;
    double seconds;
} OutputResult;

#define INPUT_MAX_FILTERS 3 /* rate, background and scale */

struct AnimInput {
    AnimContext *context;
    char *name; /* for diagnostics */
    const char *kind;
    Files *files;
    Buffer font; /* the bytes of the "font" option's file */
    Str font_bytes;
    Theme theme;    /* of the "theme" option */
    double fps;     /* of `whole`; 0 when its frames have delays of their own */
    double own_fps; /* a scene's `fps` or a reel's rate, which gives `12f` its meaning */
    Scene *scene;   /* NULL for a reel, which has no `look` or `times` either */
    SceneLook look;
    FrameTimes times;                      /* of `whole` */
    FrameSource *inner[INPUT_MAX_FILTERS]; /* a reel and the filters on it that `whole` is made from */
    size_t inner_count;
    FrameSource *whole;
    FrameRange range;
    FrameSource *frames; /* `range` of `whole` */
    Viewer *viewer;      /* anim_draw's; NULL until it is needed */
    Viewer *cell_viewer; /* likewise, anim_draw_text's for frames of text */
    OutputResult *results;
    size_t result_count;
};

/* These two fill in an input that has only its context, name and files. They report their failures. */
/* `path` is NULL for a scene that is in no folder. */
AnimStatus input_open_scene(AnimInput *input, const char *path, Str bytes);
/* `head` and `descriptor` are as in ReelRequest. */
AnimStatus input_open_reel(AnimInput *input, const char *const *paths, size_t count, Str head,
                           int descriptor);

/* The frames of a scene at a lower rate, with every edit and the same total time. The caller frees the result
 * before the input. Reports and returns NULL on failure. */
FrameSource *input_frames_at_rate(AnimInput *input, double fps);

/* Reports frames that are too large to be images. Text may be larger, since it needs no pixels. */
bool input_fits_image(const AnimInput *input);

#endif
