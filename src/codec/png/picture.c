/* Decodes one compressed picture: through libpng, or for the common kinds, through inflate.c and our own
 * row filters. */
#include "codec/png/picture.h"

#include "codec/pixel_rows.h"
#include "codec/png/inflate.h"
#include "codec/png/unfilter.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_CHUNKS 5

/* libpng knows nothing of APNG, so each picture is given to it as a still PNG file of its own. This is that
 * file, as runs of bytes that are never joined. */
typedef struct {
    Str runs[1 + 3 * MAX_CHUNKS];
    size_t count, current;
    uint8_t chunk_heads[MAX_CHUNKS][8];
    uint8_t header[13];
} StillFile;

/* The real CRCs have been checked, and libpng is told to ignore these. */
static void add_chunk(StillFile *file, const char *type, const void *data, size_t size) {
    uint8_t *head = file->chunk_heads[file->count / 3];
    png_save_uint_32(head, (png_uint_32)size);
    memcpy(head + 4, type, 4);
    file->runs[file->count++] = (Str){(const char *)head, 8};
    file->runs[file->count++] = (Str){size ? data : "", size};
    file->runs[file->count++] = (Str){"\0\0\0\0", 4};
}

static void describe_file(StillFile *file, const PngPicture *picture) {
    *file = (StillFile){.runs = {str_from(PNG_FILE_SIGNATURE)}, .count = 1};
    png_save_uint_32(file->header, (png_uint_32)picture->width);
    png_save_uint_32(file->header + 4, (png_uint_32)picture->height);
    file->header[8] = (uint8_t)picture->bit_depth;
    file->header[9] = (uint8_t)picture->color_type;
    file->header[12] = picture->interlaced;
    add_chunk(file, "IHDR", file->header, sizeof file->header);
    if (picture->palette_size) {
        add_chunk(file, "PLTE", picture->palette, picture->palette_size);
    }
    if (picture->transparency_size) {
        add_chunk(file, "tRNS", picture->transparency, picture->transparency_size);
    }
    add_chunk(file, "IDAT", picture->data.data, picture->data.length);
    add_chunk(file, "IEND", NULL, 0);
}

static void supply_bytes(png_structp png, png_bytep out, size_t count) {
    StillFile *file = png_get_io_ptr(png);
    while (count > 0) {
        if (file->current == file->count) {
            png_error(png, "Not enough image data");
        }
        Str *run = &file->runs[file->current];
        size_t size = run->length < count ? run->length : count;
        memcpy(out, run->data, size);
        *run = (Str){run->data + size, run->length - size};
        file->current += run->length == 0;
        out += size;
        count -= size;
    }
}

static void keep_error(png_structp png, png_const_charp message) {
    PngFailure *failure = png_get_error_ptr(png);
    snprintf(failure->message, sizeof failure->message, "%s", message);
    png_longjmp(png, 1);
}

static void drop_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    PngFailure *failure = png_get_mem_ptr(png);
    void *memory = malloc(size);
    failure->out_of_memory |= !memory;
    return memory;
}

static void release(png_structp png, png_voidp memory) {
    (void)png;
    free(memory);
}

/* To 8-bit RGBA with the stored values: no gamma is applied. */
static void read_rows(png_structp png, png_infop info, const PngPicture *picture, PngTarget target) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png, 0);
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != (size_t)picture->width * sizeof(Pixel)) {
        png_error(png, "Rows do not expand to RGBA");
    }
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < (size_t)picture->height; y++) {
            png_read_row(png, (png_bytep)(target.pixels + y * target.stride), NULL);
        }
    }
    png_read_end(png, NULL);
}

static bool try_read_rows(png_structp png, png_infop info, const PngPicture *picture, PngTarget target) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    read_rows(png, info, picture, target);
    return true;
}

bool png_picture_decode(const PngPicture *picture, PngTarget target, PngFailure *failure) {
    *failure = (PngFailure){0};
    StillFile file;
    describe_file(&file, picture);
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, failure, keep_error, drop_warning,
                                               failure, allocate, release);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, supply_bytes);
    bool decoded = info && try_read_rows(png, info, picture, target);
    png_destroy_read_struct(&png, &info, NULL);
    return decoded && !failure->out_of_memory;
}

/* Larger pictures go through libpng, which needs no second copy of them. */
#define MAX_INFLATED_SIZE ((size_t)256 << 20)

/* Not interlaced, 16-bit or colour-keyed. These are inflated in one call, then unfiltered in place. */
static bool is_common(const PngPicture *picture) {
    if (picture->interlaced || picture->bit_depth > 8) {
        return false;
    }
    return picture->transparency_size == 0 || picture->color_type == PNG_COLOR_TYPE_PALETTE;
}

/* Indices past the palette are opaque black. */
static void load_colors(const PngPicture *picture, Pixel colors[256]) {
    size_t count = (size_t)1 << picture->bit_depth;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *rgb = picture->palette + 3 * i;
        unsigned alpha = i < picture->transparency_size ? picture->transparency[i] : 255;
        if (picture->color_type == PNG_COLOR_TYPE_GRAY) {
            colors[i] = (Pixel)(i * 255 / (count - 1)) * 0x010101U | PIXEL_BLACK;
        } else {
            colors[i] =
                3 * i < picture->palette_size ? pixel_rgba(rgb[0], rgb[1], rgb[2], alpha) : PIXEL_BLACK;
        }
    }
}

/* `rows` starts with a row of zeros, for the first filter to look up to. */
static bool expand_rows(const PngPicture *picture, uint8_t *rows, PngTarget target, bool has_avx2) {
    size_t size = png_picture_row_size(picture), width = (size_t)picture->width;
    int channels = png_picture_channels(picture);
    Pixel colors[256];
    if (channels == 1) {
        load_colors(picture, colors);
    }
    for (size_t y = 0; y < (size_t)picture->height; y++) {
        const uint8_t *above = rows + y * (size + 1) + 1;
        uint8_t *row = rows + (y + 1) * (size + 1) + 1;
        if (!png_unfilter(row[-1], row, above, size, (size_t)channels, has_avx2)) {
            return false;
        }
        if (channels == 1) {
            pixels_from_indices(target.pixels + y * target.stride, row, width, picture->bit_depth, colors);
        } else {
            pixels_from_samples(target.pixels + y * target.stride, row, width, channels, has_avx2);
        }
    }
    return true;
}

bool png_picture_decode_quickly(const PngPicture *picture, PngTarget target, bool has_avx2) {
    size_t stride = png_picture_row_size(picture) + 1, size = stride * (size_t)picture->height;
    if (!is_common(picture) || size > MAX_INFLATED_SIZE) {
        return false;
    }
    uint8_t *rows = malloc(stride + size + PNG_UNFILTER_SLACK);
    if (!rows) {
        return false;
    }
    memset(rows, 0, stride);
    memset(rows + stride + size, 0, PNG_UNFILTER_SLACK);
    bool decoded = inflate_exactly(buffer_str(&picture->data), rows + stride, size) &&
                   expand_rows(picture, rows, target, has_avx2);
    free(rows);
    return decoded;
}

#define ZLIB_HEADER "\x78\x9c"
#define ZLIB_HEADER_SIZE 2

bool png_picture_mend(PngPicture *picture, PngFailure *failure) {
    *failure = (PngFailure){0};
    Buffer *data = &picture->data;
    /* Interlacing makes up to four rows of one, each with a filter byte and a part-filled byte. */
    size_t room = (png_picture_row_size(picture) + 8) * (size_t)picture->height, used = 0, size = 0;
    if (data->length <= ZLIB_HEADER_SIZE || room > MAX_INFLATED_SIZE) {
        return false;
    }
    uint8_t *rows = malloc(room);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_whole = rows && inflater &&
                    libdeflate_deflate_decompress_ex(inflater, data->data + ZLIB_HEADER_SIZE,
                                                     data->length - ZLIB_HEADER_SIZE, rows, room, &used,
                                                     &size) == LIBDEFLATE_SUCCESS;
    if (is_whole) {
        uint8_t checksum[4];
        png_save_uint_32(checksum, libdeflate_adler32(1, rows, size));
        memcpy(data->data, ZLIB_HEADER, ZLIB_HEADER_SIZE);
        data->length = ZLIB_HEADER_SIZE + used;
        buffer_append(data, checksum, sizeof checksum);
    }
    failure->out_of_memory = !rows || !inflater || data->failed;
    libdeflate_free_decompressor(inflater);
    free(rows);
    return is_whole && !failure->out_of_memory;
}
