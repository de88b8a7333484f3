/* Compresses one picture, for an SVG to embed. */
#include "codec/jpeg/jpeg.h"

#include <setjmp.h>
#include <stdio.h>

/* This needs stdio.h before it. */
#include <jpeglib.h>

#include <jerror.h>

#define BLOCK_BYTES 16384

typedef struct {
    struct jpeg_compress_struct info;
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf failure;
    Buffer *out;
} JpegWriter;

static void leave(j_common_ptr info) {
    longjmp(((JpegWriter *)info)->failure, 1);
}

static void start_block(j_compress_ptr info) {
    info->dest->next_output_byte = buffer_reserve(((JpegWriter *)info)->out, BLOCK_BYTES);
    info->dest->free_in_buffer = BLOCK_BYTES;
    if (!info->dest->next_output_byte) {
        ERREXIT(info, JERR_OUT_OF_MEMORY);
    }
}

static boolean next_block(j_compress_ptr info) {
    ((JpegWriter *)info)->out->length += BLOCK_BYTES;
    start_block(info);
    return TRUE;
}

static void end_block(j_compress_ptr info) {
    ((JpegWriter *)info)->out->length += BLOCK_BYTES - info->dest->free_in_buffer;
}

static bool write_picture(JpegWriter *writer, const Pixmap *pixmap, int quality) {
    struct jpeg_compress_struct *info = &writer->info;
    if (setjmp(writer->failure)) {
        return false;
    }
    jpeg_create_compress(info);
    info->dest = &writer->destination;
    info->image_width = (JDIMENSION)pixmap->width;
    info->image_height = (JDIMENSION)pixmap->height;
    info->input_components = 4;
    info->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(info);
    jpeg_set_quality(info, quality, TRUE);
    info->optimize_coding = TRUE;
    jpeg_start_compress(info, TRUE);
    while (info->next_scanline < info->image_height) {
        JSAMPROW row = (JSAMPROW)pixmap_row(pixmap, (int)info->next_scanline);
        jpeg_write_scanlines(info, &row, 1);
    }
    jpeg_finish_compress(info);
    return true;
}

bool jpeg_encode(const Pixmap *pixmap, int quality, Buffer *out) {
    JpegWriter writer = {.destination = {.init_destination = start_block,
                                         .empty_output_buffer = next_block,
                                         .term_destination = end_block},
                         .out = out};
    writer.info.err = jpeg_std_error(&writer.errors);
    writer.errors.error_exit = leave;
    bool ok = write_picture(&writer, pixmap, quality);
    jpeg_destroy_compress(&writer.info);
    return ok;
}
