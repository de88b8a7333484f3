/* Writes each frame's place and duration, then the sheet's own figures. */
#include "codec/sheet/writer.h"

#include "base/number.h"
#include "base/utf8.h"

#include <inttypes.h>

/* From the running time, so that rounding never adds up. It rounds down, since a sprite played at the same
 * rate would skip a picture that began just after its frame. Every frame gets at least 1. */
static int64_t end_milliseconds(const FrameSource *frames, int64_t index, int64_t start, double hold) {
    double seconds = frames->type->time_of(frames, index + 1) + (index + 1 == frames->count ? hold : 0);
    int64_t end = (int64_t)number_floor(number_clamp(seconds * 1000, 0, 1e15));
    return end > start ? end : start + 1;
}

static void frame_append(Buffer *out, const ImageSheet *sheet, int64_t index, int64_t duration) {
    const FrameSource *frames = sheet->frames;
    Rect cell = image_sheet_cell(sheet, index);
    int width = frames->width, height = frames->height;
    buffer_format(out,
                  "    {\"filename\": \"%" PRId64 "\", "
                  "\"frame\": {\"x\": %d, \"y\": %d, \"w\": %d, \"h\": %d}, "
                  "\"rotated\": false, \"trimmed\": false, "
                  "\"spriteSourceSize\": {\"x\": 0, \"y\": 0, \"w\": %d, \"h\": %d}, "
                  "\"sourceSize\": {\"w\": %d, \"h\": %d}, \"duration\": %" PRId64 "}%s\n",
                  frames->first_number + index, cell.left, cell.top, width, height, width, height, width,
                  height, duration, index + 1 < frames->count ? "," : "");
}

static void meta_append(Buffer *out, const ImageSheet *sheet, const char *image_name) {
    buffer_append_text(out, "  \"meta\": {\"image\": ");
    utf8_append_json(out, str_from(image_name));
    buffer_format(out,
                  ", \"format\": \"RGBA8888\", \"size\": {\"w\": %d, \"h\": %d}, "
                  "\"scale\": \"1\", \"frameTags\": []}\n",
                  sheet->base.width, sheet->base.height);
}

static bool text_send(Buffer *text, Sink *sink, Diagnostics *diagnostics) {
    bool ok = text->failed ? report_no_memory(diagnostics) : sink_write(sink, text->data, text->length);
    buffer_clear(text);
    return ok;
}

bool sheet_write_json(const ImageSheet *sheet, const char *image_name, double hold, Sink *sink,
                      Diagnostics *diagnostics) {
    Buffer text = {0};
    buffer_append_text(&text, "{\n  \"frames\": [\n");
    bool ok = true;
    for (int64_t index = 0, start = 0; ok && index < sheet->frames->count; index++) {
        int64_t end = end_milliseconds(sheet->frames, index, start, hold);
        frame_append(&text, sheet, index, end - start);
        ok = text_send(&text, sink, diagnostics);
        start = end;
    }
    buffer_append_text(&text, "  ],\n");
    meta_append(&text, sheet, image_name);
    buffer_append_text(&text, "}\n");
    ok = ok && text_send(&text, sink, diagnostics);
    buffer_free(&text);
    return ok;
}
