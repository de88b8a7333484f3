/* A format that writes one animated file. */
#ifndef ANIM_CODEC_ENCODER_H
#define ANIM_CODEC_ENCODER_H

#include "codec/sink.h"
#include "frames/pump.h"

/* In seconds. Browsers cut a delay to whole milliseconds, and show one of 10 or less for 100. */
#define BROWSER_LEAST_DELAY 0.011

/* Zero always means the default. A format's row says which of these its writer heeds. */
typedef struct {
    int effort; /* 1 to 3: speed against size; the default is 2 */
    int colors; /* the most that the file may show */
    int lossy;  /* how far colours may stray to save bytes, on gifsicle's scale */
    int level;  /* `--quality`: 1 to 100 */
    bool dither;
    bool local_palettes; /* each frame gets a palette of its own */
    Pixel matte; /* opaque: what partly clear pixels are blended with, where alpha is all or nothing */
} Quality;

typedef struct {
    Quality quality;
    double hold;       /* seconds more for the last frame */
    int columns;       /* of pixels written as text; 0 for the default */
    bool keeps_delays; /* numbered files carry their frames' delays, if their format can */
    bool is_indexed;   /* the frames have the pixels of a GIF, so palettes can keep their colours */
    /* The file of a GIF that shows just what the source `original_of` does; or empty. */
    Str original;
    const FrameSource *original_of;
    bool avoids_disk; /* what must wait for the end of the file waits in memory, and not in TMPDIR */
} EncodeOptions;

/* A consumer of one pass over all of a source's frames; the first member of each format's own state. */
typedef struct Encoder Encoder;
struct Encoder {
    Consumer consumer;
    /* After the last packet: writes what is left. May be NULL. */
    bool (*finish)(Encoder *encoder);
    void (*free)(Encoder *encoder);
    /* The bytes made so far, for a format whose growth tells its final size; else NULL. */
    uint64_t (*size_so_far)(const Encoder *encoder);
};

/* Everything is borrowed, and outlives the encoder. */
typedef struct {
    FrameSource *source;
    const EncodeOptions *options;
    const PumpSettings *pump;
    const char *path; /* for messages */
    Sink *sink;
} EncoderSetup;

#endif
