/* libanim: compiles .anim scenes or opens reels (frames that already exist), draws and exports them.
 *
 *     AnimContext *context = anim_context_create();
 *     AnimInput *input = NULL;
 *     const char *outputs[] = {"hello.gif", "frames/%03d.png"};
 *
 *     AnimStatus status = anim_set_option(context, "scale", "2");
 *     if (status == ANIM_OK) status = anim_open_file(context, "hello.anim", &input);
 *     if (status == ANIM_OK) status = anim_export(input, outputs, 2);
 *     for (size_t i = 0; i < anim_diagnostic_count(context); i++) {
 *         fputs(anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN), stderr);
 *     }
 *     anim_input_free(input);
 *     anim_context_free(context);
 *
 * Link with `pkg-config --libs anim`, or with anim::anim in CMake. This header compiles as C99 and as C++.
 *
 * The library has no global state, and never prints or exits. A context and its inputs belong to one thread
 * at a time; separate contexts may run at once. Strings are UTF-8. Those passed in are copied where they are
 * needed later, and those returned belong to the library. No pointer may be NULL unless its function says so.
 */
#ifndef ANIM_ANIM_H
#define ANIM_ANIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define ANIM_API __attribute__((visibility("default")))
#else
#define ANIM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "1.0.0". */
ANIM_API const char *anim_version(void);

/* Every failure but a cancellation leaves an error among the context's diagnostics. */
typedef enum {
    ANIM_OK = 0,
    ANIM_FAILED = 1,       /* the input is wrong, an output could not be written, or memory ran out */
    ANIM_BAD_ARGUMENT = 2, /* an option, a parameter, a frame number or an output's name is wrong */
    ANIM_CANCELLED = 3     /* the progress function asked to stop */
} AnimStatus;

/* ---- Contexts: settings in, diagnostics out ---- */

typedef struct AnimContext AnimContext;

/* NULL without memory. */
ANIM_API AnimContext *anim_context_create(void);
/* Free the context's inputs first. Accepts NULL. */
ANIM_API void anim_context_free(AnimContext *context);

/* Options have the names and values of animc's flags. A NULL value restores the default. An unknown name
 * or a wrong value gives ANIM_BAD_ARGUMENT.
 *
 * Read when an input is opened:
 *   "frames"      "12", "10:20", "1.5s:last", "intro:outro" (marks): a frame or a range, both ends included
 *   "crop"        "640x360+20+10": the part to keep, in the input's pixels, or in cells for text
 *   "max-idle"    "1s": no picture stands still for longer
 *   "speed"       "2" is twice as fast
 *   "reverse"     "true" plays backwards. This and the next keep the frames in a compressed scratch file
 *   "bounce"      "true" plays forwards and back, with each end shown once
 *   "overlay"     the file of a scene to draw on top. It takes the parameters and roots too
 *   "width"       pixels across, instead of "scale"
 *   "height"      pixels down. With both, the frames fit within them
 *   "fps"         "25", "30000/1001": another rate, after all the edits above, which apply in that order.
 *                 For a reel without timing it is also the reel's own rate (10 by default)
 *   "scale"       output pixels per unit
 *   "background"  a colour, instead of the scene's background, or behind a reel
 *   "plays"       how many times an animated file plays; "0" is forever
 *   "root"        a further folder that scenes may read below; each call adds one
 *   "cell"        "8x16": the pixels of one character, in a grid scene or a reel of text
 *   "font"        a font file for those characters; it replaces the one set before
 *   "fallback-font"  a font for the characters that the earlier ones lack; each call adds one
 *   "foreground"  their default colour
 *   "theme"       the colours of a reel of text: the name of a built-in theme, or a theme's file
 *   "encoding"    of a reel of text: "utf-8", "cp437", "latin1" or "cp1252"
 *   "separator"   a line that parts the frames in a file of text
 * Opening gives ANIM_BAD_ARGUMENT if one of the last seven, or "columns", cannot apply to the input, or if
 * the input has no such frame, mark or area.
 *
 * Read by anim_export and anim_export_stream:
 *   "format"      "gif", "apng", "webp", "svg", "mp4", "webm", "png", "ppm", "txt" or "ans", instead of the
 *                 outputs' extensions
 *   "hold"        "2s": show the last frame that much longer
 *   "columns"     the width in characters of pixels written as text
 *   "strip"       "true" puts all frames side by side
 *   "sheet"       puts all frames in a grid with this many columns
 *   "effort"      "1" (fastest) to "3" (smallest); the default is "2"
 *   "quality"     "1" to "100", for WebP and films. Without it, WebP is lossless
 *   "max-size"    "256K": the most bytes in each output. A GIF gives up quality to fit, and a note says what
 *   "min-width"   lets "max-size" shrink the picture, down to this many pixels across
 *   "colors"      the most colours in a GIF, from 2 to 256. This and the next four need a GIF output
 *   "dither"      "true" mixes a GIF's colours to hide bands
 *   "local-palettes"  "true" gives each frame of a GIF its own colours
 *   "lossy"       how far a GIF's colours may stray to save bytes: "0" (off) to "1000"
 *   "matte"       an opaque colour that a GIF's partly clear pixels are blended with
 *   "depfile"     a further file to write: rules for Make and Ninja that list every file read
 *   "verify"      "true" writes nothing, and fails unless the outputs already show these pictures and times
 *   "jobs"        threads; the default is one for each core. It never changes the output
 *
 * Read by every call:
 *   "strict"      "true" makes a call fail if it gives a warning */
ANIM_API AnimStatus anim_set_option(AnimContext *context, const char *name, const char *value);

/* Sets a `param` of the scenes opened from now on; NULL unsets it. The value is data, never source. Opening
 * gives ANIM_BAD_ARGUMENT unless the scene or its overlay has such a parameter, of that type. */
ANIM_API AnimStatus anim_set_param(AnimContext *context, const char *name, const char *value);

/* Adds an expression, such as "ball.y > 300", to the scenes opened from now on, for anim_trace to report.
 * NULL removes them all. */
ANIM_API AnimStatus anim_add_probe(AnimContext *context, const char *expression);

/* Called often during any call that runs frames, on the thread that made that call. `done` rises to
 * `total` within each stage, which is named by a word fit to show. Return false to cancel. */
typedef bool AnimProgressFunction(void *user, const char *stage, int64_t done, int64_t total);
/* `function` may be NULL. */
ANIM_API void anim_set_progress(AnimContext *context, AnimProgressFunction *function, void *user);

typedef enum {
    ANIM_FILE_GIVEN = 0,   /* `*data` and `*size` are set; `*data` may be NULL for an empty file */
    ANIM_FILE_ON_DISK = 1, /* the library reads it, as it does without this function */
    ANIM_FILE_MISSING = 2  /* there is no such file, whatever is on the disk */
} AnimFileAnswer;

/* Stands between a scene and the disk: it is asked for the scene's .anim file and for every file that the
 * scene names. `path` is absolute, with links and `..` resolved, and its folders need not exist. A name that
 * leads outside the folders that the scene may read is refused without a question. An input or an analysis
 * asks once for each path and one question at a time, but perhaps on another thread, for as long as it lives.
 * The bytes must last until the function is next called, or the library's call that needed them returns. The
 * function may not call the library. */
typedef AnimFileAnswer AnimReadFunction(void *user, const char *path, const void **data, size_t *size);
/* For the inputs and analyses made from now on, which `user` must outlive. `function` may be NULL. */
ANIM_API void anim_set_reader(AnimContext *context, AnimReadFunction *function, void *user);

/* The files that the latest anim_open_* call read or tried to read, whether or not it succeeded. The paths
 * last until the next such call. */
ANIM_API size_t anim_file_count(const AnimContext *context);
ANIM_API const char *anim_file_path(const AnimContext *context, size_t index);

/* ---- Inputs: a compiled scene or a reel, and its frames ---- */

typedef struct AnimInput AnimInput;

/* Opens a scene or a reel; "-" is standard input. `*input` is NULL on failure.
 *
 * A .anim file is a scene, which may read files below the current folder, its own folder and each "root".
 * A folder, a pattern such as "f_%03d.png", several files, a .txt, .ans or .cast file, an image and a film
 * are reels. Any other text is a scene, unless "encoding" or "separator" is set. A reel's files are read as
 * its frames are needed. Films are read and written through the ffmpeg program on the PATH. */
ANIM_API AnimStatus anim_open_files(AnimContext *context, const char *const *paths, size_t count,
                                    AnimInput **input);
/* The same for one path. */
ANIM_API AnimStatus anim_open_file(AnimContext *context, const char *path, AnimInput **input);
/* Compiles the scene in `size` bytes of memory. `name` appears in diagnostics; paths in the scene start from
 * the current folder. */
ANIM_API AnimStatus anim_open_memory(AnimContext *context, const char *name, const void *data, size_t size,
                                     AnimInput **input);
/* Accepts NULL. */
ANIM_API void anim_input_free(AnimInput *input);

/* A frame's size in pixels. */
ANIM_API int anim_width(const AnimInput *input);
ANIM_API int anim_height(const AnimInput *input);
/* A frame's size in characters; 0 unless the frames are text. */
ANIM_API int anim_columns(const AnimInput *input);
ANIM_API int anim_rows(const AnimInput *input);
/* At least 1. It counts the frames that the options choose or make, and the first has index 0. */
ANIM_API int64_t anim_frame_count(const AnimInput *input);
/* When a frame starts, in seconds from the start of the first. Index anim_frame_count gives the total time,
 * and an index outside that range is clamped to it. */
ANIM_API double anim_frame_time(const AnimInput *input, int64_t index);
/* How many times it plays; 0 is forever. */
ANIM_API int anim_plays(const AnimInput *input);
/* All of the above, with the input's kind, its parameters, its marks and the files read, as `animc info`
 * prints them: lines of text, or one JSON object. Valid until the next call on the context; NULL without
 * memory. */
ANIM_API const char *anim_describe(AnimInput *input, bool json);

/* Draws frame `index`, counted from 0, as anim_height rows of anim_width pixels: the bytes red, green, blue
 * and alpha, in sRGB, not premultiplied. Rows are `stride` bytes apart, which is at least 4 times the width.
 * Any order gives the same pictures; rising order is the fastest. */
ANIM_API AnimStatus anim_draw(AnimInput *input, int64_t index, uint8_t *rgba, size_t stride);
/* Draws a frame for a terminal, as at most `rows` lines of at most `columns` characters, with 24-bit ANSI
 * colours that end with each line. Text is cropped. Pixels become half blocks, shrunk to fit or enlarged by a
 * whole factor. `*text` is valid until the next call on the context, and NULL on failure. */
ANIM_API AnimStatus anim_draw_text(AnimInput *input, int64_t index, int columns, int rows, const char **text);

/* Writes the frames to every path: a file, a pattern such as "dir/f_%03d.png", a folder such as "dir/", or
 * "-" for standard output. Each file appears whole or not at all, and none that the input read is replaced.
 */
ANIM_API AnimStatus anim_export(AnimInput *input, const char *const *paths, size_t count);

/* Takes the next bytes, on the thread that called the library, and may not call the library itself. Return
 * false to stop with ANIM_FAILED; `errno` then gives the cause. */
typedef bool AnimWriteFunction(void *user, const char *data, size_t size);
/* Gives `function` the bytes of one file, in order and in pieces of any size, and writes no file. `format` is
 * a value of the option "format", and takes its place. A "sheet" comes without its JSON. "depfile" and
 * "verify" give ANIM_BAD_ARGUMENT, and so does "png" for several frames. After a failure, discard whatever
 * was given. */
ANIM_API AnimStatus anim_export_stream(AnimInput *input, const char *format, AnimWriteFunction *function,
                                       void *user);

/* What the latest export wrote to its path number `output`, where a stream is number 0. All are 0 if there is
 * no such output, or if the export failed. */
ANIM_API uint64_t anim_output_bytes(const AnimInput *input, size_t output);
ANIM_API int64_t anim_output_frames(const AnimInput *input, size_t output);
ANIM_API double anim_output_seconds(const AnimInput *input, size_t output);

/* Runs every frame, to find the errors and warnings that only show then. Writes nothing. */
ANIM_API AnimStatus anim_check(AnimInput *input);

/* Writes CSV, a line a call: a header, then each frame's number, its time and the probes' values. A reel
 * gives ANIM_BAD_ARGUMENT, and so does a scene opened with "max-idle", "speed", "reverse" or "bounce". */
ANIM_API AnimStatus anim_trace(AnimInput *input, AnimWriteFunction *function, void *user);

/* ---- Nodes: what a preview or an editor shows of a scene ----
 *
 * A node's `id` is never negative, holds for one input, and means nothing else. `index` is a frame, times are
 * those of anim_frame_time, and places are in the scene's units, or cells on a grid. `*json` is one object,
 * valid until the next call on the context, and NULL on failure. Later releases may add keys, nodes and
 * properties, and change any text that is there to be shown. An unknown `id` or `index` gives
 * ANIM_BAD_ARGUMENT. So does a reel, and a scene whose time is edited, by "max-idle", "speed",
 * "reverse", "bounce" or an "overlay" that adds frames. */

/* Lists the nodes that have a name, keys or steps, with when each exists and moves. */
ANIM_API AnimStatus anim_list_nodes(AnimInput *input, const char **json);
/* The frontmost node that is drawn at or right beside a point; -1 if there is none. */
ANIM_API AnimStatus anim_find_node(AnimInput *input, int64_t index, double x, double y, int64_t *id);
/* Where a node's position lies in the scene. Both are NAN while it doesn't exist. */
ANIM_API AnimStatus anim_locate_node(AnimInput *input, int64_t index, int64_t id, double *x, double *y);
/* A node's place in the source, and its box and its properties' values in that frame. */
ANIM_API AnimStatus anim_describe_node(AnimInput *input, int64_t index, int64_t id, const char **json);

/* ---- Formatting: one style for source, with its comments and meaning kept ---- */

/* Formats `size` bytes of source, which must be free of syntax errors; `name` appears in diagnostics. `*text`
 * gets `*text_size` bytes and a NUL, valid until the next call on the context. It is NULL on failure. */
ANIM_API AnimStatus anim_format_memory(AnimContext *context, const char *name, const void *data, size_t size,
                                       const char **text, size_t *text_size);
/* Tells whether a file differs from its formatted text. With `rewrite`, one that does is replaced, whole or
 * not at all; "-" is then copied from standard input to standard output, formatted. */
ANIM_API AnimStatus anim_format_file(AnimContext *context, const char *path, bool rewrite, bool *differs);

/* ---- Analyses: what an editor asks about source, which may have errors ---- */

typedef struct AnimAnalysis AnimAnalysis;

/* Covers these .anim files and what they import. A file is read when a question first needs it, and only
 * once, so make a new analysis after an edit. It keeps the context's present "root"s and reader. `paths` may
 * be NULL if `count` is 0. `*analysis` is NULL on failure. */
ANIM_API AnimStatus anim_analyze(AnimContext *context, const char *const *paths, size_t count,
                                 AnimAnalysis **analysis);
/* Answers a question about a place in the file at `path`. Lines and columns count from 0, columns in UTF-16
 * units, and `*json` is a result of the Language Server Protocol 3.17; docs/library.md lists the questions.
 * `argument` may be NULL unless the question takes one. `*json` is valid until the next call on the context,
 * and NULL on failure. An unknown question, or a rename that is refused, gives ANIM_BAD_ARGUMENT. Only the
 * answer's type is fixed: what is offered or refused, its order and its wording may change in any release. */
ANIM_API AnimStatus anim_ask(AnimAnalysis *analysis, const char *question, const char *path, int line,
                             int column, const char *argument, const char **json);
/* Before its context. Accepts NULL. */
ANIM_API void anim_analysis_free(AnimAnalysis *analysis);

/* ---- Diagnostics: they gather in the context until it is told to forget them ---- */

typedef enum {
    ANIM_ERROR = 0,
    ANIM_WARNING = 1,
    ANIM_NOTE = 2
} AnimSeverity;

typedef enum {
    ANIM_STYLE_PLAIN = 0, /* place, message, excerpt and hints, as animc prints them */
    ANIM_STYLE_COLOR = 1, /* the same with ANSI colours */
    ANIM_STYLE_JSON = 2   /* every part, as one object on one line */
} AnimStyle;

ANIM_API size_t anim_diagnostic_count(const AnimContext *context);
ANIM_API void anim_diagnostics_clear(AnimContext *context);

/* In all of these, `index` is below anim_diagnostic_count. Messages and file names last until the diagnostics
 * are cleared. */
ANIM_API AnimSeverity anim_diagnostic_severity(const AnimContext *context, size_t index);
ANIM_API const char *anim_diagnostic_message(const AnimContext *context, size_t index);
/* NULL when it is about no file. */
ANIM_API const char *anim_diagnostic_file(const AnimContext *context, size_t index);
/* From 1, with columns in characters; 0 when it is about no one place. */
ANIM_API int anim_diagnostic_line(const AnimContext *context, size_t index);
ANIM_API int anim_diagnostic_column(const AnimContext *context, size_t index);
/* Whole lines, with control characters made visible. Valid until the next call on the context. */
ANIM_API const char *anim_diagnostic_format(AnimContext *context, size_t index, AnimStyle style);

/* ---- For front ends, so that their own messages match the library's ---- */

/* Adds a diagnostic. `hint` may be NULL. */
ANIM_API void anim_report(AnimContext *context, AnimSeverity severity, const char *message, const char *hint);
/* The name that `typed` is most likely a slip for, or NULL when none is near. */
ANIM_API const char *anim_nearest_name(const char *typed, const char *const *names, size_t count);
/* `text` with control characters made visible. Valid until the next call on the context. */
ANIM_API const char *anim_printable(AnimContext *context, const char *text);

#ifdef __cplusplus
}
#endif

#endif
