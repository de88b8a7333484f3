#include "codec/png/apng_file.h"

enum {
    DISPOSE_NONE = 0,
    BLEND_SOURCE = 0,
    BLEND_OVER = 1
};

static void body_number(ApngFile *file, uint32_t value, int bytes) {
    while (bytes-- > 0) {
        buffer_append_byte(&file->body, (int)(value >> (8 * bytes) & 255));
    }
}

/* Frames `body` into `chunks`, and empties it. */
static bool chunk_make(ApngFile *file, const char *name) {
    bool ok = !file->body.failed && png_writer_chunk(&file->writer, name, buffer_str(&file->body));
    buffer_clear(&file->body);
    return ok || report_no_memory(file->setup->pump->diagnostics);
}

static bool chunks_send(ApngFile *file) {
    bool ok = sink_write(file->setup->sink, file->chunks.data, file->chunks.length);
    buffer_clear(&file->chunks);
    return ok;
}

static bool animation_control_make(ApngFile *file, uint32_t frame_count) {
    body_number(file, frame_count, 4);
    body_number(file, (uint32_t)file->setup->source->plays, 4);
    return chunk_make(file, "acTL");
}

static bool frame_control_make(ApngFile *file, const ApngImage *image, ApngDelay delay) {
    Rect area = image->area;
    body_number(file, file->sequence++, 4);
    body_number(file, (uint32_t)(area.right - area.left), 4);
    body_number(file, (uint32_t)(area.bottom - area.top), 4);
    body_number(file, (uint32_t)area.left, 4);
    body_number(file, (uint32_t)area.top, 4);
    body_number(file, delay.numerator, 2);
    body_number(file, delay.denominator, 2);
    body_number(file, DISPOSE_NONE, 1);
    body_number(file, image->blends ? BLEND_OVER : BLEND_SOURCE, 1);
    return chunk_make(file, "fcTL");
}

bool apng_file_begin(ApngFile *file, const EncoderSetup *setup, const PngLayout *layout, uint32_t declared) {
    *file = (ApngFile){.setup = setup, .declared = declared};
    if (!png_writer_open(&file->writer, &file->chunks) ||
        !png_writer_header(&file->writer, setup->source->width, setup->source->height, layout)) {
        return report_no_memory(setup->pump->diagnostics);
    }
    file->control_offset = file->chunks.length;
    return animation_control_make(file, declared) && chunks_send(file);
}

bool apng_file_add(ApngFile *file, const ApngImage *image, ApngDelay delay) {
    bool is_first = file->frame_count++ == 0;
    if (!frame_control_make(file, image, delay)) {
        return false;
    }
    if (!is_first) {
        body_number(file, file->sequence++, 4);
    }
    buffer_append(&file->body, image->data.data, image->data.length);
    return chunk_make(file, is_first ? "IDAT" : "fdAT") && chunks_send(file);
}

bool apng_report_changed_input(const EncoderSetup *setup) {
    report_file(setup->pump->diagnostics, SEVERITY_ERROR, setup->path,
                "the input changed while it was being read");
    return false;
}

bool apng_file_end(ApngFile *file) {
    Sink *sink = file->setup->sink;
    if (file->frame_count != file->declared && !sink_is_file(sink)) {
        return apng_report_changed_input(file->setup);
    }
    if (!chunk_make(file, "IEND") || !chunks_send(file)) {
        return false;
    }
    return file->frame_count == file->declared ||
           (animation_control_make(file, file->frame_count) &&
            sink_patch(sink, file->control_offset, file->chunks.data, file->chunks.length));
}

void apng_file_close(ApngFile *file) {
    png_writer_close(&file->writer);
    buffer_free(&file->chunks);
    buffer_free(&file->body);
}
