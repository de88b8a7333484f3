/* What an AnimInput holds. */
#ifndef ANIM_API_INPUT_H
#define ANIM_API_INPUT_H

#include "api/context.h"
#include "api/frame_choice.h"
#include "api/scene_source.h"
#include "frames/shapes.h"

typedef struct {
    uint64_t bytes;
    int64_t frames;
    double seconds;
} OutputResult;

#define CHAIN_LENGTH 24 /* room for every edit at once */

/* Frame sources, each made from earlier ones. It owns them. */
typedef struct {
    FrameSource *sources[CHAIN_LENGTH];
    size_t count;
    double *overlay_times; /* on the heap: the overlay's own time in each of its frames; or NULL */
    bool keeps_shapes;     /* no source in it may store pictures as pixels */
    ShapePlacement placements[2];
} SourceChain;

/* What is left to do to the pictures of `whole` to give them their size. */
typedef struct {
    Vec2 own;          /* the input's pixels once it is cropped, whatever it is resized to */
    Rect crop;         /* in the pixels or cells of `whole`; empty for none */
    int width, height; /* to resize to; or 0 */
    double scale;      /* else to multiply by; or 0 */
} Sizing;

typedef struct {
    char *path; /* on the heap; NULL without an overlay */
    Buffer bytes;
    Underlay underlay;
    Scene *scene;
} OverlayScene;

struct AnimInput {
    AnimContext *context;
    char *name; /* for diagnostics */
    const char *kind;
    const Format *format; /* as in Reel */
    bool is_timed_reel;
    Files *files;
    Arena arena;     /* holds the fonts and the list of marks */
    FontFiles fonts; /* of the "font" and "fallback-font" options */
    Theme theme;     /* of the "theme" option */
    double fps;      /* of `frames`; 0 when they have delays of their own */
    double own_fps;  /* a scene's `fps` or a reel's rate, which gives `12f` its meaning */
    Scene *scene;    /* NULL for a reel, which has no `look` or `times` either */
    SceneLook look;
    FrameTimes times; /* of `whole` */
    bool is_still;    /* a reel of one picture without timing */

    Edits edits; /* as they were when it was opened */
    Sizing sizing;
    OverlayScene overlay;
    double asked_fps;    /* `--fps`, or 0 */
    bool resamples_last; /* `--fps` is applied after the edits, rather than to `whole` */

    SourceChain chain;
    FrameSource *whole;       /* in the chain: what the frames are chosen from */
    FrameSelection selection; /* of `whole` */
    FrameSource *frames;      /* the chain's last */
    Mark *marks;              /* in the time of `frames`, rising; their names are borrowed */
    size_t mark_count;

    Viewer *viewer;            /* anim_draw's; NULL until it is needed */
    Viewer *cell_viewer;       /* likewise, anim_draw_text's for frames of text */
    const struct Node **nodes; /* by id, with gaps, in `arena`; NULL until they are inspected */
    size_t node_limit;
    OutputResult *results;
    size_t result_count;
};

/* These two fill in an input that has only its context, name and files. They report their failures. */
/* `path` is NULL for a scene that is in no folder. */
AnimStatus input_open_scene(AnimInput *input, const char *path, Str bytes);
/* `head` and `descriptor` are as in ReelRequest. */
AnimStatus input_open_reel(AnimInput *input, const char *const *paths, size_t count, Str head,
                           int descriptor);

/* Fills in `scene`, or with an `underlay`, `overlay.scene`. Reports failure. */
AnimStatus input_check_scene(AnimInput *input, const char *path, Str bytes, const Underlay *underlay);

/* The scene's parameters, then the overlay's. NULL after the last. */
const SceneParam *input_param(const AnimInput *input, size_t index);

/* The frames of a scene at a lower rate, with every edit and the same total time. The caller frees the result
 * before the input. Reports and returns NULL on failure. */
FrameSource *input_frames_at_rate(AnimInput *input, double fps);

/* Reports a frame that the input doesn't have. */
bool input_has_frame(const AnimInput *input, int64_t index);

/* The same frames as `frames`, for WANT_SHAPES. The caller frees the result before the input. Reports, about
 * the output `path`, and returns NULL if they have no shapes, or on failure. */
FrameSource *input_frames_as_shapes(AnimInput *input, const char *path);

/* Reports frames that are too large to be images. Text may be larger, since it needs no pixels. */
bool input_fits_image(const AnimInput *input);

#endif
