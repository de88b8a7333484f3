/* GIF, a row at a time through giflib. Where the specification and browsers differ, this follows browsers. */
#include "codec/gif/gif.h"

#include <gif_lib.h>
#include <stdlib.h>

#define FLAGS_OFFSET 10
#define GLOBAL_TABLE_OFFSET 13
#define MAX_SIDE 65535
/* A 12-bit code stands for at most 4,096 pixels. */
#define MAX_PIXELS_PER_BYTE 2731
/* A clear code and a 12-bit code for each pixel, in blocks of one byte. Data past this is never decoded. */
#define MAX_BYTES_PER_PIXEL 6
#define DESCRIPTOR_SIZE 9
#define HAS_TABLE 0x80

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
    GifControl control; /* for the next image */
    /* An image is gathered before giflib sees it, so that a fault in its pixels cannot lose our place. */
    Buffer image;
    bool reads_image; /* giflib is given `unread` of that, rather than the file */
    Str unread;
    GifPixelType *row;
    Pixel colors[256];
} GifState;

static bool gif_sniff(Str head) {
    return head.length >= 6 && (memcmp(head.data, "GIF87a", 6) == 0 || memcmp(head.data, "GIF89a", 6) == 0);
}

static int supply_bytes(GifFileType *file, GifByteType *out, int count) {
    ImageReader *reader = file->UserData;
    GifState *gif = reader->state;
    if (gif->reads_image) {
        if (gif->unread.length < (size_t)count) {
            return 0;
        }
        memcpy(out, gif->unread.data, (size_t)count);
        gif->unread = (Str){gif->unread.data + count, gif->unread.length - (size_t)count};
        return count;
    }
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
        return decoder_fail_memory(reader);
    case D_GIF_ERR_WRONG_RECORD:
        return decoder_fail(reader, "it is damaged: a block is of no known kind");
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

/* Draws what lies in `area`, which may be empty. `shared` keeps the bits that all the colours share. */
static bool decode_rows(ImageReader *reader, Rect area, Pixel *shared) {
    static const struct { int start, step; } passes[] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const GifState *gif = reader->state;
    const GifImageDesc *image = &gif->file->Image;
    for (int pass = image->Interlace ? 1 : 0; image->Width > 0 && pass < (image->Interlace ? 5 : 1); pass++) {
        for (int y = image->Top + passes[pass].start; y < image->Top + image->Height;
             y += passes[pass].step) {
            if (!succeeded(reader, DGifGetLine(gif->file, gif->row, image->Width))) {
                return false;
            }
            if (y < area.bottom && area.left < area.right) {
                Pixel *out = pixmap_row(&reader->compositor.canvas, y) + area.left;
                *shared &= draw_row(out, gif->row, area.right - area.left, gif->colors);
            }
        }
    }
    return true;
}

static bool draw_image(ImageReader *reader, Rect area) {
    const GifState *gif = reader->state;
    area = rect_intersect(area, (Rect){0, 0, reader->width, reader->height});
    load_colors(reader, &gif->control);
    if (!decoder_begin_frame(reader, (FramePlacement){area, gif->control.disposal, false})) {
        return false;
    }
    Pixel shared = PIXEL_WHITE;
    bool decoded = decode_rows(reader, area, &shared);
    compositor_end(&reader->compositor, decoded && pixel_alpha(shared) == 255);
    return decoded;
}

/* Without `draws`, this only finds out whether the image is whole. */
static bool decode_image(ImageReader *reader, Rect area, bool draws) {
    GifState *gif = reader->state;
    gif->row = gif->row ? gif->row : malloc(MAX_SIDE);
    if (!gif->row) {
        return decoder_fail_memory(reader);
    }
    gif->reads_image = true;
    gif->unread = buffer_str(&gif->image);
    /* gather_image has checked the header, so giflib can only lack the memory for its colours. */
    bool decoded = (DGifGetImageHeader(gif->file) == GIF_OK || decoder_fail_memory(reader)) &&
                   (draws ? draw_image(reader, area) : decode_rows(reader, (Rect){0}, &(Pixel){0}));
    gif->reads_image = false;
    return decoded;
}

/* The stream is at an image's descriptor, and stays there. */
static bool peek_area(ImageReader *reader, Rect *area) {
    if (!byte_stream_fetch(&reader->stream, DESCRIPTOR_SIZE)) {
        return decoder_fail_cut_off(reader);
    }
    const uint8_t *bytes = reader->stream.next;
    int left = bytes[0] | bytes[1] << 8, top = bytes[2] | bytes[3] << 8;
    *area = (Rect){left, top, left + (bytes[4] | bytes[5] << 8), top + (bytes[6] | bytes[7] << 8)};
    return true;
}

/* Keeps about `most` bytes. If the file is cut off, that is all that there is of the last block. */
static void gather_blocks(ImageReader *reader, Buffer *image, uint64_t most) {
    ByteStream *stream = &reader->stream;
    for (int size; !reader->is_cut_short && (size = byte_stream_take(stream)) != 0;) {
        if (size < 0 || !byte_stream_fetch(stream, (size_t)size)) {
            decoder_fail_cut_off(reader);
            reader->is_cut_short = true;
            size = (int)byte_stream_at_hand(stream);
        }
        if (image->length < most) {
            buffer_append_byte(image, size);
            buffer_append(image, stream->next, (size_t)size);
        }
        stream->next += size;
    }
    buffer_append_byte(image, 0);
}

static bool gather_image(ImageReader *reader, Rect area, bool keeps_data) {
    GifState *gif = reader->state;
    ByteStream *stream = &reader->stream;
    int width = area.right - area.left, height = area.bottom - area.top;
    int flags = stream->next[DESCRIPTOR_SIZE - 1];
    size_t head_size = DESCRIPTOR_SIZE + (flags & HAS_TABLE ? (size_t)6 << (flags & 7) : 0) + 1;
    if (!byte_stream_fetch(stream, head_size)) {
        return decoder_fail_cut_off(reader);
    }
    if (stream->next[head_size - 1] > 8) {
        return decoder_fail(reader, "its LZW code size is over 8 bits");
    }
    buffer_clear(&gif->image);
    buffer_append(&gif->image, stream->next, head_size);
    stream->next += head_size;
    uint64_t pixels = (uint64_t)width * (uint64_t)height;
    if (pixels && !(decoder_check_size(reader, width, height) &&
                    decoder_check_room(reader, width, height, pixels / MAX_PIXELS_PER_BYTE))) {
        return false;
    }
    gather_blocks(reader, &gif->image, keeps_data ? BYTE_STREAM_WINDOW + MAX_BYTES_PER_PIXEL * pixels : 0);
    return gif->image.failed ? decoder_fail_memory(reader)
                             : !reader->is_cut_short || decoder_salvages(reader);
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

/* The byte that starts the next block, or -1. */
static int peek_block(ByteStream *stream) {
    while (byte_stream_peek(stream) == 0) {
        byte_stream_take(stream); /* some encoders end a block twice */
    }
    return byte_stream_peek(stream);
}

/* Reads extensions, up to the next image's descriptor. */
static ImageStatus find_image(ImageReader *reader) {
    GifState *gif = reader->state;
    gif->control = (GifControl){0};
    for (;;) {
        if (peek_block(&reader->stream) < 0) {
            return end_without_trailer(reader, &gif->control);
        }
        GifRecordType type = UNDEFINED_RECORD_TYPE;
        if (!succeeded(reader, DGifGetRecordType(gif->file, &type))) {
            return IMAGE_FAILED;
        }
        if (type != EXTENSION_RECORD_TYPE) {
            return type == IMAGE_DESC_RECORD_TYPE ? IMAGE_FRAME : end_at_trailer(reader);
        }
        if (!read_extension(reader, &gif->control)) {
            return IMAGE_FAILED;
        }
    }
}

static bool gif_open(ImageReader *reader) {
    GifState *gif = reader->state;
    int code = 0;
    gif->file = DGifOpen(reader, supply_bytes, &code);
    if (!gif->file) {
        return fail_with_code(reader, code);
    }
    int width = gif->file->SWidth, height = gif->file->SHeight;
    if (width > 0 && height > 0 && !decoder_check_size(reader, width, height)) {
        return false;
    }
    reader->plays = 1;
    reader->numbered = reader->is_animation = true;
    Rect first = {0};
    ImageStatus status = find_image(reader);
    if (status == IMAGE_FAILED || (status == IMAGE_FRAME && !peek_area(reader, &first))) {
        return false;
    }
    reader->numbered = false;
    if (status == IMAGE_END) {
        return decoder_fail(reader, "it holds no picture");
    }
    /* Browsers enlarge the screen to hold the first image, and clip only the later ones. */
    if (decoder_allows_oddities(reader)) {
        width = first.right > width ? first.right : width;
        height = first.bottom > height ? first.bottom : height;
    }
    reader->numbered = decoder_set_size(reader, width, height, (Orientation){0});
    return reader->numbered;
}

static ImageStatus gif_next(ImageReader *reader, bool draws, PictureInfo *info) {
    const GifState *gif = reader->state;
    ImageStatus status = reader->count > 0 ? find_image(reader) : IMAGE_FRAME;
    if (status != IMAGE_FRAME) {
        return status;
    }
    Rect area = {0};
    if (!peek_area(reader, &area) || !gather_image(reader, area, draws || decoder_salvages(reader))) {
        return IMAGE_FAILED;
    }
    /* Browsers show a delay of 0 or 1 for 10. */
    info->delay = (gif->control.centiseconds < 2 ? 10 : gif->control.centiseconds) / 100.0;
    int following = peek_block(&reader->stream);
    bool is_last = following != ',' && following != '!';
    bool is_whole = !(draws || decoder_must_try(reader, is_last)) || decode_image(reader, area, draws);
    return decoder_judge(reader, is_whole, is_last);
}

static void gif_close(ImageReader *reader) {
    GifState *gif = reader->state;
    if (gif->file) {
        DGifCloseFile(gif->file, NULL);
    }
    buffer_free(&gif->image);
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

bool gif_has_current_method(Str head) {
    const char entry[] = {0, 0, GIF_METHOD};
    return head.length >= GLOBAL_TABLE_OFFSET + sizeof entry && head.data[FLAGS_OFFSET] & HAS_TABLE &&
           memcmp(head.data + GLOBAL_TABLE_OFFSET, entry, sizeof entry) == 0;
}
