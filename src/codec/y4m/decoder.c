/* Parses a Y4M stream: one line that describes the pictures, then each picture's planes after a FRAME line.
 * The format cannot name its matrix, so that is guessed from the height, as for an untagged film. */
#include "codec/y4m/y4m.h"

#include "base/limits.h"
#include "codec/pixel_rows.h"
#include "codec/yuv.h"

#include <math.h>
#include <stdlib.h>

#define MAGIC "YUV4MPEG2 "
#define WORD_SIZE 48
#define UNKNOWN_FPS 25       /* what ffmpeg takes a missing rate for */
#define SHAPE_TOLERANCE 0.01 /* scaling to whole sizes leaves pixels slightly out of square */

typedef struct {
    YuvLayout layout;
    double delay;
    uint8_t *planes;
} Y4m;

typedef struct {
    int64_t width, height;
    int64_t rate[2], aspect[2]; /* 0:0 if unknown */
    bool has_range;
} Header;

/* A name that ends in a depth, as `420p10` or `mono16`, has `before_depth` before the digits. */
typedef struct {
    const char *name, *before_depth;
    YuvLayout layout;
} Sampling;

static const Sampling samplings[] = {
    {"420", "420p", {.shift_x = 1, .shift_y = 1}},
    {"420jpeg", NULL, {.shift_x = 1, .shift_y = 1}},
    {"420mpeg2", NULL, {.shift_x = 1, .shift_y = 1, .siting = SITING_LEFT}},
    {"420paldv", NULL, {.shift_x = 1, .shift_y = 1, .siting = SITING_TOP_LEFT}},
    {"411", NULL, {.shift_x = 2, .siting = SITING_LEFT}},
    {"422", "422p", {.shift_x = 1, .siting = SITING_LEFT}},
    {"444", "444p", {.shift_x = 0}},
    {"444alpha", NULL, {.has_alpha = true}},
    {"mono", "mono", {.is_grey = true}},
};

static bool y4m_sniff(Str head) {
    return head.length >= strlen(MAGIC) && memcmp(head.data, MAGIC, strlen(MAGIC)) == 0;
}

/* Returns the byte that ended it: a space, a line feed, or -1. A longer word is cut short. */
static int take_word(ByteStream *stream, char word[WORD_SIZE]) {
    size_t length = 0;
    int byte = byte_stream_take(stream);
    for (; byte >= 0 && byte != ' ' && byte != '\n'; byte = byte_stream_take(stream)) {
        if (length < WORD_SIZE - 1) {
            word[length++] = (char)(byte > ' ' && byte <= '~' ? byte : '?');
        }
    }
    word[length] = '\0';
    return byte;
}

/* `text` must be `count` whole numbers, parted by colons. */
static bool parse_numbers(const char *text, int64_t *numbers, int count) {
    for (int i = 0; i < count; i++) {
        size_t digits = strspn(text, "0123456789");
        if (digits == 0 || digits > 10 || text[digits] != (i + 1 < count ? ':' : '\0')) {
            return false;
        }
        numbers[i] = strtoll(text, NULL, 10);
        text += digits + 1;
    }
    return true;
}

static bool parse_sampling(const char *name, YuvLayout *layout) {
    for (size_t i = 0; i < COUNT_OF(samplings); i++) {
        const char *prefix = samplings[i].before_depth;
        int64_t depth = 8;
        if (strcmp(name, samplings[i].name) == 0 ||
            (prefix && strncmp(name, prefix, strlen(prefix)) == 0 &&
             parse_numbers(name + strlen(prefix), &depth, 1) && depth >= 8 && depth <= 16)) {
            bool is_full_range = layout->is_full_range;
            *layout = samplings[i].layout;
            layout->depth = (int)depth;
            layout->is_full_range = is_full_range;
            /* The deeper forms cannot name a siting, and the codecs that give them use this one. */
            layout->siting = depth > 8 ? SITING_LEFT : layout->siting;
            return true;
        }
    }
    return false;
}

/* Interlacing and other extensions are ignored. */
static bool parse_field(const char *word, Header *header, YuvLayout *layout) {
    switch (word[0]) {
    case 'W':
        return parse_numbers(word + 1, &header->width, 1);
    case 'H':
        return parse_numbers(word + 1, &header->height, 1);
    case 'F':
        return parse_numbers(word + 1, header->rate, 2) && (header->rate[0] == 0) == (header->rate[1] == 0);
    case 'A':
        return parse_numbers(word + 1, header->aspect, 2);
    case 'C':
        return parse_sampling(word + 1, layout);
    default:
        if (strcmp(word, "XCOLORRANGE=FULL") == 0 || strcmp(word, "XCOLORRANGE=LIMITED") == 0) {
            header->has_range = true;
            layout->is_full_range = strcmp(word, "XCOLORRANGE=FULL") == 0;
        }
        return true;
    }
}

static bool read_header(ImageReader *reader, Header *header, YuvLayout *layout) {
    byte_stream_skip(&reader->stream, strlen(MAGIC));
    for (int end = ' '; end == ' ';) {
        char word[WORD_SIZE];
        end = take_word(&reader->stream, word);
        if (end < 0) {
            return decoder_fail_cut_off(reader);
        }
        if (!parse_field(word, header, layout)) {
            return decoder_fail(reader, "`%s` in its header is not %s", word,
                                word[0] == 'C'   ? "a known kind of chroma, such as `C420jpeg` or `C444p10`"
                                : word[0] == 'F' ? "a rate, such as `F30:1`"
                                : word[0] == 'A' ? "a ratio, such as `A1:1`"
                                                 : "a number of pixels");
        }
    }
    if (header->width < 0 || header->height < 0) {
        return decoder_fail(reader, "its header gives no %s", header->width < 0 ? "width" : "height");
    }
    if (header->rate[0] > header->rate[1] * LIMIT_FPS) {
        return decoder_fail(reader, "its rate is over the limit of %d frames a second", LIMIT_FPS);
    }
    return decoder_check_size(reader, header->width, header->height);
}

static void warn_of_shape(const ImageReader *reader, const int64_t aspect[2]) {
    if (aspect[0] > 0 && aspect[1] > 0 && fabs((double)aspect[0] / (double)aspect[1] - 1) > SHAPE_TOLERANCE) {
        diagnostic_hint(report_file(reader->diagnostics, SEVERITY_WARNING, reader->name,
                                    "its pixels are not square, but are shown as if they were"),
                        "give animc the film itself, or give ffmpeg `-vf scale=iw*sar:ih,setsar=1`");
    }
}

static bool y4m_open(ImageReader *reader) {
    Y4m *y4m = reader->state;
    YuvLayout *layout = &y4m->layout;
    Header header = {.width = -1, .height = -1};
    parse_sampling("420", layout);
    if (!read_header(reader, &header, layout)) {
        return false;
    }
    reader->width = layout->width = (int)header.width;
    reader->height = layout->height = (int)header.height;
    layout->matrix = yuv_guess_matrix(layout->height);
    layout->is_full_range |= layout->is_grey && !header.has_range; /* as ffmpeg has it */
    y4m->delay = header.rate[0] > 0 ? (double)header.rate[1] / (double)header.rate[0] : 1.0 / UNKNOWN_FPS;
    warn_of_shape(reader, header.aspect);
    return true;
}

/* Its parameters only describe interlacing. */
static bool read_frame_line(ImageReader *reader) {
    char word[WORD_SIZE];
    int end = take_word(&reader->stream, word);
    if (strcmp(word, "FRAME") != 0 && (end >= 0 || strncmp(word, "FRAME", strlen(word)) != 0)) {
        return decoder_fail(reader, "it does not start with `FRAME`");
    }
    while (end == ' ') {
        end = take_word(&reader->stream, word);
    }
    return end >= 0 || decoder_fail_cut_off(reader);
}

static bool draw_frame(ImageReader *reader, Y4m *y4m, size_t size) {
    y4m->planes = y4m->planes ? y4m->planes : malloc(size);
    if (!y4m->planes) {
        return report_no_memory(reader->diagnostics);
    }
    if (!byte_stream_read(&reader->stream, y4m->planes, size)) {
        return decoder_fail_cut_off(reader);
    }
    const Pixmap *canvas = &reader->compositor.canvas;
    FramePlacement whole = {{0, 0, reader->width, reader->height}, DISPOSAL_KEEP, true};
    if (!decoder_begin_frame(reader, whole)) {
        return false;
    }
    yuv_to_pixels(&y4m->layout, y4m->planes, canvas, 0, canvas->height, reader->has_avx2);
    compositor_end(&reader->compositor,
                   !y4m->layout.has_alpha ||
                       pixels_are_opaque(canvas->pixels, (size_t)canvas->width * (size_t)canvas->height));
    return true;
}

static ImageStatus y4m_next(ImageReader *reader, bool draws, PictureInfo *info) {
    Y4m *y4m = reader->state;
    if (byte_stream_peek(&reader->stream) < 0) {
        return IMAGE_END;
    }
    reader->numbered = true;
    size_t size = yuv_size(&y4m->layout);
    *info = (PictureInfo){.delay = y4m->delay, .stands_alone = true, .keeps_opaque = !y4m->layout.has_alpha};
    bool has_line = read_frame_line(reader);
    /* A stream that was interrupted keeps its whole frames. Any other fault means that the header is wrong.
     */
    reader->is_animation = byte_stream_left(&reader->stream) < (has_line ? size : 1);
    bool read = has_line && decoder_check_room(reader, reader->width, reader->height, size) &&
                (draws ? draw_frame(reader, y4m, size) : byte_stream_skip(&reader->stream, size));
    return read ? IMAGE_FRAME : IMAGE_FAILED;
}

static void y4m_close(ImageReader *reader) {
    free(((Y4m *)reader->state)->planes);
}

const ImageDecoder y4m_decoder = {
    .name = "Y4M file",
    .picture_noun = "frame",
    .state_size = sizeof(Y4m),
    .sniff = y4m_sniff,
    .open = y4m_open,
    .next = y4m_next,
    .close = y4m_close,
};
