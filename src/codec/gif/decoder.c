/* GIF, a row at a time through giflib. Where the specification and browsers differ, this follows browsers. */
#include "codec/gif/gif.h"

#include <gif_lib.h>
#include <stdlib.h>

#define FLAGS_OFFSET 10
#define GLOBAL_TABLE_OFFSET 13
#define MAX_SIDE 65535
/* A 12-bit code stands for at most 4,096 pixels. */
#define MAX_PIXELS_PER_BYTE 2731

/* What a graphic control extension says about the one image after it. */
typedef struct {
    bool given;
    Disposal disposal;
    int centiseconds;
    bool has_transparency;
    uint8_t transparent_index;
} GifControl;

typedef struct {
    GifFileType *file;
    bool ran_out;
    GifPixelType *row;
    Pixel colors[256];
} GifState;

static bool gif_sniff(Str head) {
    return head.length >= 6 && (memcmp(head.data, "GIF87a", 6) == 0 || memcmp(head.data, "GIF89a", 6) == 0);
}

static int supply_bytes(GifFileType *file, GifByteType *out, int count) {
    ImageReader *reader = file->UserData;
    GifState *gif = reader->state;
    gif->ran_out |= !byte_stream_read(&reader->stream, out, (size_t)count);
    return gif->ran_out ? 0 : count;
}

static bool fail_with_code(ImageReader *reader, int code) {
    const GifState *gif = reader->state;
    if (gif->ran_out) {
        return decoder_fail_cut_off(reader);
    }
    switch (code) {
    case D_GIF_ERR_NOT_ENOUGH_MEM:
    case D_GIF_ERR_NO_SCRN_DSCR: /* with all its bytes there, only the colour table's allocation can fail */
        return report_no_memory(reader->diagnostics);
    case D_GIF_ERR_WRONG_RECORD:
        return decoder_fail(reader, "it is damaged: a block is of no known kind");
    case D_GIF_ERR_READ_FAILED:
        return decoder_fail(reader, "its LZW code size is over 8 bits");
    case D_GIF_ERR_EOF_TOO_SOON:
        return decoder_fail(reader, "its pixel data ends too soon");
    default:
        return decoder_fail(reader, "its pixel data is damaged");
    }
}

static bool succeeded(ImageReader *reader, int result) {
    const GifState *gif = reader->state;
    return result == GIF_OK || fail_with_code(reader, gif->file->Error);
}

static bool gif_open(ImageReader *reader) {
    GifState *gif = reader->state;
    int code = 0;
    gif->file = DGifOpen(reader, supply_bytes, &code);
    if (!gif->file) {
        return fail_with_code(reader, code);
    }
    reader->width = gif->file->SWidth;
    reader->height = gif->file->SHeight;
    reader->plays = 1;
    if (!decoder_check_size(reader, reader->width, reader->height)) {
        return false;
    }
    reader->numbered = true;
    return true;
}

/* In these, `block` is a length and then that many bytes. */
static GifControl parse_control(const GifByteType *block) {
    /* 4 is undefined, but some encoders write it for 3. */
    static const Disposal disposals[8] = {
        [2] = DISPOSAL_CLEAR, [3] = DISPOSAL_RESTORE, [4] = DISPOSAL_RESTORE};
    return (GifControl){true, disposals[block[1] >> 2 & 7], block[2] | block[3] << 8, block[1] & 1, block[4]};
}

static bool names_looping(const GifByteType *block) {
    Str name = {(const char *)block + 1, block[0]};
    return str_is(name, "NETSCAPE2.0") || str_is(name, "ANIMEXTS1.0");
}

static bool read_extension(ImageReader *reader, GifControl *control) {
    const GifState *gif = reader->state;
    int code = 0;
    GifByteType *block = NULL;
    if (!succeeded(reader, DGifGetExtension(gif->file, &code, &block))) {
        return false;
    }
    if (code == GRAPHICS_EXT_FUNC_CODE) {
        if (!block || block[0] < 4) {
            return decoder_fail(reader, "its graphic control extension is too short");
        }
        *control = parse_control(block);
    } else if (code == PLAINTEXT_EXT_FUNC_CODE) {
        *control = (GifControl){0}; /* it was meant for this text, which no viewer draws */
    }
    bool loops = code == APPLICATION_EXT_FUNC_CODE && block && names_looping(block) && reader->count == 0;
    while (block) {
        if (!succeeded(reader, DGifGetExtensionNext(gif->file, &block))) {
            return false;
        }
        if (loops && block && block[0] >= 3 && block[1] == 1) {
            int repeats = block[2] | block[3] << 8;
            reader->plays = repeats ? repeats + 1 : 0;
        }
    }
    return true;
}

static void load_colors(ImageReader *reader, const GifControl *control) {
    GifState *gif = reader->state;
    const ColorMapObject *map = gif->file->Image.ColorMap ? gif->file->Image.ColorMap : gif->file->SColorMap;
    for (int i = 0; i < 256; i++) {
        const GifColorType *color = map && i < map->ColorCount ? &map->Colors[i] : NULL;
        gif->colors[i] = color ? pixel_rgba(color->Red, color->Green, color->Blue, 255) : PIXEL_BLACK;
    }
    if (!map) {
        gif->colors[1] = PIXEL_WHITE;
        report_file(reader->diagnostics, SEVERITY_WARNING, reader->name,
                    "this GIF has no colour table, so it is shown in black and white");
    }
    if (control->has_transparency) {
        gif->colors[control->transparent_index] = 0;
    }
}

/* Returns the bits that all the colours share. */
static Pixel draw_row(Pixel *restrict out, const GifPixelType *indices, int count, const Pixel *colors) {
    Pixel shared = PIXEL_WHITE;
    for (int x = 0; x < count; x++) {
        Pixel color = colors[indices[x]];
        shared &= color;
        out[x] = color | (out[x] & ((color >> 31) - 1));
    }
    return shared;
}

static bool draw_rows(ImageReader *reader, Rect area) {
    static const struct { int start, step; } passes[] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const GifState *gif = reader->state;
    const GifImageDesc *image = &gif->file->Image;
    Pixel shared = PIXEL_WHITE;
    for (int pass = image->Interlace ? 1 : 0; pass < (image->Interlace ? 5 : 1); pass++) {
        for (int y = image->Top + passes[pass].start; y < image->Top + image->Height;
             y += passes[pass].step) {
            if (!succeeded(reader, DGifGetLine(gif->file, gif->row, image->Width))) {
                return false;
            }
            if (y < area.bottom && area.left < area.right) {
                Pixel *out = pixmap_row(&reader->compositor.canvas, y) + area.left;
                shared &= draw_row(out, gif->row, area.right - area.left, gif->colors);
            }
        }
    }
    compositor_end(&reader->compositor, pixel_alpha(shared) == 255);
    return true;
}

static bool skip_rows(ImageReader *reader) {
    const GifState *gif = reader->state;
    GifByteType *block = NULL;
    do {
        if (!succeeded(reader, DGifGetCodeNext(gif->file, &block))) {
            return false;
        }
    } while (block);
    return true;
}

static bool read_image(ImageReader *reader, const GifControl *control, bool draws) {
    GifState *gif = reader->state;
    const GifImageDesc *image = &gif->file->Image;
    if (!succeeded(reader, DGifGetImageHeader(gif->file))) {
        return false;
    }
    uint64_t pixels = (uint64_t)image->Width * (uint64_t)image->Height;
    if (pixels && !(decoder_check_size(reader, image->Width, image->Height) &&
                    decoder_check_room(reader, image->Width, image->Height, pixels / MAX_PIXELS_PER_BYTE))) {
        return false;
    }
    if (!draws) {
        return skip_rows(reader);
    }
    gif->row = gif->row ? gif->row : malloc(MAX_SIDE);
    if (!gif->row) {
        return report_no_memory(reader->diagnostics);
    }
    Rect area = {image->Left, image->Top, image->Left + image->Width, image->Top + image->Height};
    area = rect_intersect(area, (Rect){0, 0, reader->width, reader->height});
    load_colors(reader, control);
    return decoder_begin_frame(reader, (FramePlacement){area, control->disposal, false}) &&
           (pixels ? draw_rows(reader, area) : skip_rows(reader));
}

static ImageStatus end_without_trailer(ImageReader *reader, const GifControl *control) {
    if (control->given || reader->count == 0 || reader->stream.error) {
        decoder_fail_cut_off(reader);
        return IMAGE_FAILED;
    }
    report_file(reader->diagnostics, SEVERITY_WARNING, reader->name,
                "this GIF stops after frame %d with no end marker, so later frames may be missing",
                reader->count);
    return IMAGE_END;
}

/* Other bytes after the trailer are padding or metadata, but a second GIF's frames would be lost. */
static ImageStatus end_at_trailer(ImageReader *reader) {
    ByteStream *stream = &reader->stream;
    byte_stream_fetch(stream, IMAGE_SNIFF_BYTES);
    if (!gif_sniff((Str){(const char *)stream->next, byte_stream_at_hand(stream)})) {
        return IMAGE_END;
    }
    reader->numbered = false;
    decoder_fail(reader, "another GIF follows its end; give them as separate files");
    return IMAGE_FAILED;
}

static ImageStatus gif_next(ImageReader *reader, bool draws, PictureInfo *info) {
    const GifState *gif = reader->state;
    GifControl control = {0};
    for (;;) {
        while (byte_stream_peek(&reader->stream) == 0) {
            byte_stream_take(&reader->stream); /* some encoders end a block twice */
        }
        if (byte_stream_peek(&reader->stream) < 0) {
            return end_without_trailer(reader, &control);
        }
        GifRecordType type = UNDEFINED_RECORD_TYPE;
        if (!succeeded(reader, DGifGetRecordType(gif->file, &type))) {
            return IMAGE_FAILED;
        }
        if (type == TERMINATE_RECORD_TYPE) {
            return end_at_trailer(reader);
        }
        if (type == IMAGE_DESC_RECORD_TYPE) {
            /* Browsers show a delay of 0 or 1 for 10. */
            info->delay = (control.centiseconds < 2 ? 10 : control.centiseconds) / 100.0;
            return read_image(reader, &control, draws) ? IMAGE_FRAME : IMAGE_FAILED;
        }
        if (!read_extension(reader, &control)) {
            return IMAGE_FAILED;
        }
    }
}

static void gif_close(ImageReader *reader) {
    GifState *gif = reader->state;
    if (gif->file) {
        DGifCloseFile(gif->file, NULL);
    }
    free(gif->row);
}

const ImageDecoder gif_decoder = {
    .name = "GIF",
    .picture_noun = "frame",
    .state_size = sizeof(GifState),
    .sniff = gif_sniff,
    .open = gif_open,
    .next = gif_next,
    .close = gif_close,
};

int gif_count_colors(Str head) {
    size_t entries = head.length > FLAGS_OFFSET ? (size_t)2 << (head.data[FLAGS_OFFSET] & 7) : 0;
    if (head.length < GLOBAL_TABLE_OFFSET + 3 * entries) {
        return 256;
    }
    /* Entry 0 is the transparent one, and padding is black. */
    while (entries > 2 && memcmp(head.data + GLOBAL_TABLE_OFFSET + 3 * (entries - 1), "\0\0\0", 3) == 0) {
        entries--;
    }
    return (int)entries - 1;
}
