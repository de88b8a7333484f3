#include "codec/gif/writer.h"

#include "base/buffer.h"
#include "base/pixmap.h"
#include "codec/gif/gif.h"
#include "codec/gif/screen.h"
#include "codec/gif/timing.h"

#include <gif_lib.h>
#include <stdlib.h>

/* The GIF container, written to the sink through giflib. Every function reports its own failure. */

#define BLOCK_BYTES 255

typedef struct {
    GifFileType *gif;
    Sink *sink;
    Diagnostics *diagnostics;
    const char *path;
    bool stopped; /* giflib ignores most write errors, so they are remembered here */
    bool needs_transparency;
} GifFile;

static int write_bytes(GifFileType *gif, const GifByteType *bytes, int size) {
    GifFile *file = gif->UserData;
    file->stopped = file->stopped || !sink_write(file->sink, bytes, (size_t)size);
    return file->stopped ? 0 : size;
}

/* Folds a call's status into the file's, and returns whether all is still well. */
static bool check(GifFile *file, int status) {
    if (status == GIF_ERROR && !file->stopped) {
        const char *cause = GifErrorString(file->gif->Error);
        report_file(file->diagnostics, SEVERITY_ERROR, file->path, "cannot write the GIF: %s",
                    cause ? cause : "giflib gives no reason");
        file->stopped = true;
    }
    return !file->stopped;
}

static ColorMapObject table_of(const Palette *palette, GifColorType entries[PALETTE_COLORS + 1]) {
    int bits = palette_bits(palette);
    for (int i = 0; i < 1 << bits; i++) {
        Pixel color = i <= palette->count ? palette->colors[i] : 0;
        entries[i] =
            (GifColorType){pixel_channel(color, 0), pixel_channel(color, 1), pixel_channel(color, 2)};
    }
    return (ColorMapObject){.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = entries};
}

/* The block counts repeats, with 0 for ever; one play has no block. */
static bool put_plays(GifFile *file, int plays) {
    int repeats = plays > 0 ? plays - 1 : 0;
    GifByteType count[] = {1, repeats & 0xff, repeats >> 8};
    return plays == 1 || (check(file, EGifPutExtensionLeader(file->gif, APPLICATION_EXT_FUNC_CODE)) &&
                          check(file, EGifPutExtensionBlock(file->gif, 11, "NETSCAPE2.0")) &&
                          check(file, EGifPutExtensionBlock(file->gif, sizeof count, count)) &&
                          check(file, EGifPutExtensionTrailer(file->gif)));
}

static bool gif_file_finish(GifFile *file) {
    int error = 0;
    EGifCloseFile(file->gif, &error); /* it only writes the trailer, and write_bytes sees that fail */
    file->gif = NULL;
    return !file->stopped;
}

/* Writes nothing more. Accepts NULL. */
static void gif_file_free(GifFile *file) {
    if (file && file->gif) {
        file->stopped = true;
        gif_file_finish(file);
    }
    free(file);
}

/* Writes the header. NULL on failure. */
static GifFile *gif_file_open(const EncoderSetup *setup, const Palette *palette) {
    const FrameSource *source = setup->source;
    GifFile *file = calloc(1, sizeof *file);
    int error = 0;
    GifFileType *gif = file ? EGifOpen(file, write_bytes, &error) : NULL;
    if (!gif) {
        free(file);
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    /* Some readers decide by the first image whether the whole animation has an alpha channel. */
    *file = (GifFile){gif, setup->sink, setup->pump->diagnostics, setup->path, false, !source->opaque};
    GifColorType entries[PALETTE_COLORS + 1];
    ColorMapObject table = table_of(palette, entries);
    entries[0].Blue = GIF_METHOD;
    EGifSetGifVersion(gif, true);
    if (!check(file, EGifPutScreenDesc(gif, source->width, source->height, 8, 0, &table)) ||
        !put_plays(file, source->plays)) {
        gif_file_free(file);
        return NULL;
    }
    return file;
}

static bool put_control(GifFile *file, int delay, int disposal, bool is_opaque) {
    bool has_transparency = file->needs_transparency && !is_opaque;
    GraphicsControlBlock control = {.DisposalMode = disposal,
                                    .DelayTime = delay,
                                    .TransparentColor = has_transparency ? 0 : NO_TRANSPARENT_COLOR};
    file->needs_transparency = true;
    GifByteType bytes[4];
    int size = (int)EGifGCBToExtension(&control, bytes);
    return check(file, EGifPutExtension(file->gif, GRAPHICS_EXT_FUNC_CODE, size, bytes));
}

static bool put_descriptor(GifFile *file, const GifImage *image, int code_size) {
    GifColorType entries[PALETTE_COLORS + 1];
    ColorMapObject table = table_of(&image->table, entries);
    /* giflib would leak its copy of the last local table if this image has none. */
    GifFreeMapObject(file->gif->Image.ColorMap);
    file->gif->Image.ColorMap = NULL;
    /* giflib takes the code size from the global table, which is written already. A local one fits its image.
     */
    file->gif->SColorMap->BitsPerPixel = code_size;
    Rect r = image->rect;
    return check(file, EGifPutImageDesc(file->gif, r.left, r.top, r.right - r.left, r.bottom - r.top, false,
                                        image->table.count ? &table : NULL));
}

static bool put_codes(GifFile *file, Str codes) {
    for (size_t at = 0; at < codes.length; at += BLOCK_BYTES) {
        GifByteType block[1 + BLOCK_BYTES];
        block[0] = codes.length - at < BLOCK_BYTES ? codes.length - at : BLOCK_BYTES;
        memcpy(block + 1, codes.data + at, block[0]);
        if (!check(file, at == 0 ? EGifPutCode(file->gif, 0, block) : EGifPutCodeNext(file->gif, block))) {
            return false;
        }
    }
    return check(file, EGifPutCodeNext(file->gif, NULL));
}

/* `codes` are as in CodedFrame. `disposal` is one of giflib's, and applies once the delay, of at most 65535
 * cs, is over. */
static bool gif_file_put(GifFile *file, const GifImage *image, Str codes, int delay, int disposal) {
    return put_control(file, delay, disposal, image->table.colors[0] != 0) &&
           put_descriptor(file, image, codes.data[0]) &&
           put_codes(file, (Str){codes.data + 1, codes.length - 1});
}

/* An image that changes nothing. */
static bool gif_file_put_pause(GifFile *file, int delay) {
    return put_control(file, delay, DISPOSE_DO_NOT, false) &&
           put_descriptor(file, &(GifImage){.rect = {0, 0, 1, 1}}, 2) &&
           check(file, EGifPutPixel(file->gif, 0));
}

/* The writer */

struct GifWriter {
    const EncoderSetup *setup;
    const ColorPlan *plan;
    GifFile *file;
    int64_t image_count;
    bool loses_colors;
    /* The image held back. Without codes it is still to be coded. */
    GifImage held;
    Buffer codes;
    int64_t start, end;
    bool may_restore;
    /* The rest is for a writer that follows the screen. */
    GifScreen screen;
    /* Made on first use. Its last picture is the screen's `under`, except where that is `touched`. */
    FrameCoder *coder;
    Buffer trial; /* of codes */
    bool starts_with_holes;
};

static bool no_memory(const GifWriter *writer) {
    return report_no_memory(writer->setup->pump->diagnostics);
}

bool gif_writer_follows_screen(const GifWriter *writer) {
    return !writer->setup->source->opaque || writer->may_restore;
}

GifWriter *gif_writer_create(const EncoderSetup *setup, const ColorPlan *plan, bool may_restore) {
    GifWriter *writer = calloc(1, sizeof *writer);
    if (!writer) {
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    *writer = (GifWriter){.setup = setup, .plan = plan, .may_restore = may_restore};
    int width = setup->source->width, height = setup->source->height;
    if (gif_writer_follows_screen(writer) && !screen_create(&writer->screen, width, height, &plan->palette)) {
        no_memory(writer);
    } else {
        writer->file = gif_file_open(setup, &plan->palette);
    }
    if (!writer->file) {
        gif_writer_free(writer);
        return NULL;
    }
    return writer;
}

void gif_writer_free(GifWriter *writer) {
    if (writer) {
        gif_file_free(writer->file);
        buffer_free(&writer->codes);
        buffer_free(&writer->trial);
        screen_free(&writer->screen);
        frame_coder_free(writer->coder);
        free(writer);
    }
}

static Damage damage_of(Rect rect) {
    return (Damage){.count = !rect_is_empty(rect), .rects = {rect}};
}

/* Makes the image that turns the screen's `under` into its `shown`. */
static bool code_screen(GifWriter *writer, Rect cover, GifImage *image, Buffer *codes) {
    GifScreen *screen = &writer->screen;
    if (!writer->coder) {
        writer->coder = frame_coder_create(screen->shown.width, screen->shown.height, writer->plan,
                                           KEEP_ALL_COLORS, gif_compression(writer->setup->options));
    }
    if (!writer->coder) {
        return no_memory(writer);
    }
    screen_update(screen);
    Damage touched = damage_of(screen->touched), unlike = damage_of(screen->unlike);
    frame_coder_skip(writer->coder, &screen->under, &touched);
    screen->touched = screen->unlike;
    buffer_clear(codes);
    if (!frame_coder_draw(writer->coder, &screen->shown, &unlike, cover, image)) {
        return no_memory(writer);
    }
    if (!rect_is_empty(image->rect)) {
        frame_coder_compress(writer->coder, image, codes);
    }
    return !codes->failed || no_memory(writer);
}

/* Writes the held image so that `erase`, if not empty, is clear afterwards. The image is then used up. */
static bool put_held(GifWriter *writer, int delay, Rect erase) {
    bool dispose = !rect_is_empty(erase);
    bool covers = rect_area(rect_intersect(writer->held.rect, erase)) == rect_area(erase);
    if (gif_writer_follows_screen(writer) && (writer->codes.length == 0 || !covers) &&
        !code_screen(writer, erase, &writer->held, &writer->codes)) {
        return false;
    }
    writer->loses_colors |= writer->held.loses_colors;
    bool ok = writer->codes.length == 0
                  ? gif_file_put_pause(writer->file, delay)
                  : gif_file_put(writer->file, &writer->held, buffer_str(&writer->codes), delay,
                                 dispose ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT);
    if (gif_writer_follows_screen(writer)) {
        screen_end_image(&writer->screen, dispose ? writer->held.rect : (Rect){0});
    }
    buffer_clear(&writer->codes);
    writer->start += delay;
    return ok;
}

/* A delay too long for one image is shared with images that draw nothing. */
static bool release_held(GifWriter *writer, Rect erase) {
    while (writer->end - writer->start > DELAY_MOST) {
        bool leaves_enough = writer->end - writer->start >= DELAY_MOST + DELAY_LEAST;
        if (!put_held(writer, leaves_enough ? DELAY_MOST : DELAY_MOST - DELAY_LEAST, (Rect){0})) {
            return false;
        }
    }
    return put_held(writer, (int)(writer->end - writer->start), erase);
}

static size_t image_bytes(const GifImage *image, size_t codes) {
    return codes + (image->table.count ? (size_t)3 << palette_bits(&image->table) : 0);
}

/* What blinks, or flashes for one frame, is cheaper taken back than painted over. Players disagree about what
 * lies under the first image, so that one stays. */
static bool is_worth_restoring(GifWriter *writer, const CodedFrame *frame) {
    return writer->may_restore && writer->image_count > 1 && writer->codes.length > 0 &&
           writer->end - writer->start <= DELAY_MOST && rect_is_empty(frame->image.erased) &&
           screen_is_nearer_under(&writer->screen, frame);
}

/* Codes the frame against what the held image covers. If that is smaller, it writes the held image to be
 * taken back, holds the new one, and sets `is_restored`. */
static bool try_restoring(GifWriter *writer, const CodedFrame *frame, bool *is_restored) {
    GifImage image = {0};
    if (!screen_begin_trial(&writer->screen, frame)) {
        return no_memory(writer);
    }
    if (!code_screen(writer, (Rect){0}, &image, &writer->trial)) {
        return false;
    }
    *is_restored = !image.loses_colors && image_bytes(&image, writer->trial.length) <
                                              image_bytes(&frame->image, frame->codes.length);
    if (!*is_restored) {
        screen_undo_trial(&writer->screen, frame);
        return true;
    }
    if (!gif_file_put(writer->file, &writer->held, buffer_str(&writer->codes),
                      (int)(writer->end - writer->start), DISPOSE_PREVIOUS)) {
        return false;
    }
    writer->loses_colors |= writer->held.loses_colors || frame->image.loses_colors;
    writer->start = writer->end;
    writer->image_count++;
    writer->held = image;
    Buffer spent = writer->codes;
    writer->codes = writer->trial;
    writer->trial = spent;
    return true;
}

bool gif_writer_add(GifWriter *writer, const CodedFrame *frame, int64_t end) {
    const GifImage *image = &frame->image;
    bool is_held = rect_is_empty(image->rect) && rect_is_empty(image->erased);
    if (!is_held && is_worth_restoring(writer, frame) && !try_restoring(writer, frame, &is_held)) {
        return false;
    }
    if (is_held) {
        writer->end = end;
        return true;
    }
    if (writer->image_count > 0 && !release_held(writer, image->erased)) {
        return false;
    }
    if (gif_writer_follows_screen(writer)) {
        if (!screen_draw(&writer->screen, frame)) {
            return no_memory(writer);
        }
        if (writer->image_count == 0) {
            writer->starts_with_holes =
                !image->table.colors[0] && memchr(frame->indices, 0, rect_area(image->rect)) != NULL;
        }
    }
    writer->image_count++;
    writer->held = *image;
    writer->end = end;
    buffer_append(&writer->codes, frame->codes.data, frame->codes.length);
    return !writer->codes.failed || no_memory(writer);
}

bool gif_writer_finish(GifWriter *writer) {
    /* Not every player clears the screen between plays. */
    bool wipes = writer->starts_with_holes && writer->image_count > 1 && writer->setup->source->plays != 1;
    return release_held(writer, wipes ? screen_opaque_bounds(&writer->screen) : (Rect){0}) &&
           gif_file_finish(writer->file);
}

bool gif_writer_lost_colors(const GifWriter *writer) {
    return writer->loses_colors;
}
