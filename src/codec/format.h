/* The table of file formats. A new format is a folder in codec/ and a row in format.c: other code asks the
 * rows what they can do, and words its messages from them. */
#ifndef ANIM_CODEC_FORMAT_H
#define ANIM_CODEC_FORMAT_H

#include "codec/decoder.h"
#include "codec/encoder.h"
#include "codec/recording.h"
#include "codec/still.h"

/* What a format can do. */
enum {
    /* These follow from the reader and writers in its row. */
    CAN_READ = 1 << 0, /* as an image */
    CAN_WRITE = 1 << 1,
    CAN_ANIMATE = 1 << 2, /* write one file with delays */
    /* The members of Quality that its writer heeds. */
    TAKES_EFFORT = 1 << 3,
    TAKES_COLORS = 1 << 4,
    TAKES_DITHER = 1 << 5,
    TAKES_LOSSY = 1 << 6, /* `--max-size` may then give up detail, colours and frames */
    TAKES_MATTE = 1 << 7,
    TAKES_LEVEL = 1 << 8 /* `--max-size` may then lower it, and give up frames */
};

/* The most of a file's start that `count_colors` needs. */
#define FORMAT_PALETTE_BYTES 1024

/* The most of a file's start that format_of_content needs. For all but drawings, IMAGE_SNIFF_BYTES will do.
 */
#define FORMAT_SNIFF_BYTES 4096

/* A file whose pictures differ from those that the encoder would write. */
typedef struct {
    Str head;            /* FORMAT_PALETTE_BYTES, or all that there is */
    ImageReader *reader; /* at its start */
    bool has_budget;     /* so it may have given up more than the options say */
    Cancel cancel;
} LikenessRequest;

typedef struct Format Format;

/* A list of extensions is parted by spaces. Every pointer but `name` and `title` may be NULL. */
struct Format {
    const char *name;             /* for `--format`, and its usual extension */
    const char *title;            /* in messages: "GIF" */
    const char *aliases;          /* extensions that mean the same as `name` */
    const char *input_extensions; /* of related files, which are read but never written */

    /* Recognises its files by their content, and reads them. Text is read by reel/text_reel.c instead. */
    const ImageDecoder *decoder;
    /* In place of that, for a format whose one file is a whole reel. */
    const RecordingReader *recording;
    /* Or for a drawing, which has shapes rather than pixels. It looks at up to FORMAT_SNIFF_BYTES. */
    bool (*sniff_drawing)(Str head);

    /* Writes each frame on its own. */
    const StillFormat *still;
    /* Records in a file from `still` how long it shows. False without memory. */
    bool (*add_delay)(Buffer *file, double seconds);
    /* Writes one animated file. A format with both writers uses `still` only for numbered files. */
    Encoder *(*encoder_create)(const EncoderSetup *setup);
    /* With TAKES_COLORS: about how many colours the file that starts with `head` has. */
    int (*count_colors)(Str head);
    /* For a format that approximates colours: whether the file is not from this encoder, and shows the
     * setup's frames about as well. Reports failure. */
    bool (*judge_likeness)(const EncoderSetup *setup, const LikenessRequest *request, bool *is_alike);
    unsigned quality; /* the TAKES_ flags */

    int max_fps; /* the highest rate that browsers play in full; 0 for any */
    /* In seconds: shorter frames are dropped before its encoder sees them. 0 if that takes any. */
    double least_delay;
    int max_side;      /* in pixels, if that is less than an image may have; else 0 */
    double time_step;  /* the seconds that delays are rounded to; 0 if they are exact */
    bool takes_shapes; /* its writer asks for WANT_SHAPES, one frame after another */
    bool is_text;
    bool is_video;
    bool is_default;     /* for a folder of frames: one image format is, and one text format */
    bool is_last_resort; /* in a folder, its files count only if no other format has a sequence there */
    bool is_timed;       /* its files can hold delays */
    bool has_alpha;
};

size_t format_count(void);
const Format *format_at(size_t index);
/* The format that can be written under this name or extension, in any case; else NULL. */
const Format *format_named(Str name);
/* The format that a file's extension suggests, whether or not it can be read or written; else NULL. */
const Format *format_of_extension(Str extension);
const Format *format_of_path(const char *path);
/* The format of a file that starts with `head`; else NULL. */
const Format *format_of_content(Str head);
/* Formats may share a decoder, as PNG and APNG do. `is_timed` then chooses between them. */
const Format *format_of_decoder(const ImageDecoder *decoder, bool is_timed);
const Format *format_default(bool is_text);

/* Whether it has all of these CAN_ and TAKES_ flags. */
bool format_has(const Format *format, unsigned abilities);

static inline bool format_can_write(const Format *format) {
    return format_has(format, CAN_WRITE);
}

typedef struct {
    char text[256];
} FormatList;

/* The formats that have these abilities, as "gif, apng or png" and as "GIF, APNG or PNG". */
FormatList format_names(unsigned abilities);
FormatList format_titles(unsigned abilities);

/* What follows the last dot in the file's name; empty without one. */
Str path_extension(const char *path);
/* Whether `list` has this extension, in any case. */
bool extension_is_among(Str extension, const char *list);

#endif
