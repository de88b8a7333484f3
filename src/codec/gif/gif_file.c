#include "codec/gif/gif_file.h"

#include <gif_lib.h>
#include <stdlib.h>

#define BLOCK_BYTES 255

struct GifWriter {
    GifFileType *gif;
    Sink *sink;
    Diagnostics *diagnostics;
    const char *path;
    bool stopped; /* giflib ignores most write errors, so they are remembered here */
    bool needs_transparency;
};

static int write_bytes(GifFileType *gif, const GifByteType *bytes, int size) {
    GifWriter *writer = gif->UserData;
    writer->stopped = writer->stopped || !sink_write(writer->sink, bytes, (size_t)size);
    return writer->stopped ? 0 : size;
}

/* Folds a call's status into the writer's, and returns whether all is still well. */
static bool check(GifWriter *writer, int status) {
    if (status == GIF_ERROR && !writer->stopped) {
        const char *cause = GifErrorString(writer->gif->Error);
        report_file(writer->diagnostics, SEVERITY_ERROR, writer->path, "cannot write the GIF: %s",
                    cause ? cause : "giflib gives no reason");
        writer->stopped = true;
    }
    return !writer->stopped;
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
static bool put_plays(GifWriter *writer, int plays) {
    int repeats = plays > 0 ? plays - 1 : 0;
    GifByteType count[] = {1, repeats & 0xff, repeats >> 8};
    return plays == 1 || (check(writer, EGifPutExtensionLeader(writer->gif, APPLICATION_EXT_FUNC_CODE)) &&
                          check(writer, EGifPutExtensionBlock(writer->gif, 11, "NETSCAPE2.0")) &&
                          check(writer, EGifPutExtensionBlock(writer->gif, sizeof count, count)) &&
                          check(writer, EGifPutExtensionTrailer(writer->gif)));
}

GifWriter *gif_file_open(const EncoderSetup *setup, const Palette *palette) {
    const FrameSource *source = setup->source;
    GifWriter *writer = calloc(1, sizeof *writer);
    int error = 0;
    GifFileType *gif = writer ? EGifOpen(writer, write_bytes, &error) : NULL;
    if (!gif) {
        free(writer);
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    /* Some readers decide by the first image whether the whole animation has an alpha channel. */
    *writer = (GifWriter){gif, setup->sink, setup->pump->diagnostics, setup->path, false, !source->opaque};
    GifColorType entries[PALETTE_COLORS + 1];
    ColorMapObject table = table_of(palette, entries);
    EGifSetGifVersion(gif, true);
    if (!check(writer, EGifPutScreenDesc(gif, source->width, source->height, 8, 0, &table)) ||
        !put_plays(writer, source->plays)) {
        gif_file_free(writer);
        return NULL;
    }
    return writer;
}

static bool put_control(GifWriter *writer, int delay, bool dispose) {
    GraphicsControlBlock control = {.DisposalMode = dispose ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT,
                                    .DelayTime = delay,
                                    .TransparentColor =
                                        writer->needs_transparency ? 0 : NO_TRANSPARENT_COLOR};
    writer->needs_transparency = true;
    GifByteType bytes[4];
    int size = (int)EGifGCBToExtension(&control, bytes);
    return check(writer, EGifPutExtension(writer->gif, GRAPHICS_EXT_FUNC_CODE, size, bytes));
}

static bool put_descriptor(GifWriter *writer, const GifImage *image, int code_size) {
    GifColorType entries[PALETTE_COLORS + 1];
    ColorMapObject table = table_of(&image->table, entries);
    /* giflib would leak its copy of the last local table if this image has none. */
    GifFreeMapObject(writer->gif->Image.ColorMap);
    writer->gif->Image.ColorMap = NULL;
    /* giflib takes the code size from the global table, which is written already. A local one fits its image.
     */
    writer->gif->SColorMap->BitsPerPixel = code_size;
    Rect r = image->rect;
    return check(writer, EGifPutImageDesc(writer->gif, r.left, r.top, r.right - r.left, r.bottom - r.top,
                                          false, image->table.count ? &table : NULL));
}

static bool put_codes(GifWriter *writer, Str codes) {
    for (size_t at = 0; at < codes.length; at += BLOCK_BYTES) {
        GifByteType block[1 + BLOCK_BYTES];
        block[0] = codes.length - at < BLOCK_BYTES ? codes.length - at : BLOCK_BYTES;
        memcpy(block + 1, codes.data + at, block[0]);
        if (!check(writer,
                   at == 0 ? EGifPutCode(writer->gif, 0, block) : EGifPutCodeNext(writer->gif, block))) {
            return false;
        }
    }
    return check(writer, EGifPutCodeNext(writer->gif, NULL));
}

bool gif_file_put(GifWriter *writer, const GifImage *image, Str codes, int delay, bool dispose) {
    return put_control(writer, delay, dispose) && put_descriptor(writer, image, codes.data[0]) &&
           put_codes(writer, (Str){codes.data + 1, codes.length - 1});
}

bool gif_file_put_pause(GifWriter *writer, int delay) {
    return put_control(writer, delay, false) &&
           put_descriptor(writer, &(GifImage){.rect = {0, 0, 1, 1}}, 2) &&
           check(writer, EGifPutPixel(writer->gif, 0));
}

bool gif_file_finish(GifWriter *writer) {
    int error = 0;
    EGifCloseFile(writer->gif, &error); /* it only writes the trailer, and write_bytes sees that fail */
    writer->gif = NULL;
    return !writer->stopped;
}

void gif_file_free(GifWriter *writer) {
    if (writer && writer->gif) {
        writer->stopped = true;
        gif_file_finish(writer);
    }
    free(writer);
}
