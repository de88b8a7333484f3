/* anim_describe: an input's figures, for people and for programs. */
#include "api/input.h"
#include "base/number.h"
#include "base/utf8.h"

#include <inttypes.h>

#define LISTED_FILES 10 /* for people; JSON has them all */

static void append_number(Buffer *out, double value) {
    char text[NUMBER_TEXT_SIZE];
    buffer_append_text(out, number_text(value, text));
}

/* To the nanosecond, which hides the noise of subtracting running times. */
static double frame_delay(const AnimInput *input, int64_t index) {
    return round((anim_frame_time(input, index + 1) - anim_frame_time(input, index)) * 1e9) / 1e9;
}

/* To the nanosecond, as for delays. */
static double mark_time(const Mark *mark) {
    return round(mark->time * 1e9) / 1e9;
}

static void text_timing(const AnimInput *input, Buffer *out) {
    if (input->fps > 0) {
        buffer_append_text(out, "fps       ");
        append_number(out, input->fps);
        return;
    }
    double shortest = INFINITY;
    double longest = 0;
    for (int64_t i = 0; i < input->frames->count; i++) {
        shortest = fmin(shortest, frame_delay(input, i));
        longest = fmax(longest, frame_delay(input, i));
    }
    buffer_append_text(out, "delays    ");
    append_number(out, shortest);
    if (number_less(shortest, longest)) {
        buffer_append_text(out, "s to ");
        append_number(out, longest);
    }
    buffer_append_byte(out, 's');
}

static void text_lists(const AnimInput *input, Buffer *out) {
    for (size_t i = 0; input_param(input, i); i++) {
        const SceneParam *param = input_param(input, i);
        buffer_append_text(out, "param     ");
        utf8_append_printable(out, str_from(param->name));
        buffer_format(out, " (%s) = ", param->type);
        utf8_append_printable(out, str_from(param->value));
        buffer_append_byte(out, '\n');
    }
    for (size_t i = 0; i < input->mark_count; i++) {
        buffer_append_text(out, "mark      ");
        utf8_append_printable(out, str_from(input->marks[i].name));
        buffer_append_text(out, *input->marks[i].name ? " at " : "at ");
        append_number(out, mark_time(&input->marks[i]));
        buffer_append_text(out, "s\n");
    }
    size_t count = files_count(input->files);
    size_t listed = count > LISTED_FILES + 1 ? LISTED_FILES : count;
    for (size_t i = 0; i < listed; i++) {
        buffer_append_text(out, "file      ");
        utf8_append_printable(out, str_from(files_path(input->files, i)));
        buffer_append_byte(out, '\n');
    }
    if (listed < count) {
        buffer_format(out, "          and %zu more, which --json lists\n", count - listed);
    }
}

static void describe_text(const AnimInput *input, Buffer *out) {
    const FrameSource *frames = input->frames;
    buffer_format(out, "kind      %s\nsize      %dx%d\n", input->kind, frames->width, frames->height);
    if (frames->columns > 0) {
        buffer_format(out, "cells     %dx%d\n", frames->columns, frames->rows);
    }
    buffer_format(out, "frames    %" PRId64 "\n", frames->count);
    text_timing(input, out);
    buffer_append_text(out, "\nduration  ");
    append_number(out, anim_frame_time(input, frames->count));
    if (frames->plays == 0) {
        buffer_append_text(out, "s\nplays     forever\n");
    } else {
        buffer_format(out, "s\nplays     %d\n", frames->plays);
    }
    text_lists(input, out);
}

static void json_timing(const AnimInput *input, Buffer *out) {
    if (input->fps > 0) {
        buffer_append_text(out, ",\"fps\":");
        append_number(out, input->fps);
        buffer_append_text(out, ",\"delays\":null");
        return;
    }
    buffer_append_text(out, ",\"fps\":null,\"delays\":[");
    for (int64_t i = 0; i < input->frames->count; i++) {
        buffer_append_text(out, i > 0 ? "," : "");
        append_number(out, frame_delay(input, i));
    }
    buffer_append_byte(out, ']');
}

static void json_string(Buffer *out, const char *before, const char *text) {
    buffer_append_text(out, before);
    utf8_append_json(out, str_from(text));
}

static void json_lists(const AnimInput *input, Buffer *out) {
    buffer_append_text(out, ",\"parameters\":[");
    for (size_t i = 0; input_param(input, i); i++) {
        const SceneParam *param = input_param(input, i);
        json_string(out, i > 0 ? ",{\"name\":" : "{\"name\":", param->name);
        json_string(out, ",\"type\":", param->type);
        json_string(out, ",\"value\":", param->value);
        buffer_append_byte(out, '}');
    }
    buffer_append_text(out, "],\"marks\":[");
    for (size_t i = 0; i < input->mark_count; i++) {
        json_string(out, i > 0 ? ",{\"name\":" : "{\"name\":", input->marks[i].name);
        buffer_append_text(out, ",\"time\":");
        append_number(out, mark_time(&input->marks[i]));
        buffer_append_byte(out, '}');
    }
    buffer_append_text(out, "],\"files\":[");
    for (size_t i = 0; i < files_count(input->files); i++) {
        json_string(out, i > 0 ? "," : "", files_path(input->files, i));
    }
    buffer_append_byte(out, ']');
}

static void describe_json(const AnimInput *input, Buffer *out) {
    const FrameSource *frames = input->frames;
    json_string(out, "{\"kind\":", input->kind);
    buffer_format(out, ",\"width\":%d,\"height\":%d", frames->width, frames->height);
    if (frames->columns > 0) {
        buffer_format(out, ",\"columns\":%d,\"rows\":%d", frames->columns, frames->rows);
    } else {
        buffer_append_text(out, ",\"columns\":null,\"rows\":null");
    }
    buffer_format(out, ",\"frames\":%" PRId64, frames->count);
    json_timing(input, out);
    buffer_append_text(out, ",\"duration\":");
    append_number(out, anim_frame_time(input, frames->count));
    buffer_format(out, ",\"plays\":%d", frames->plays);
    json_lists(input, out);
    buffer_append_text(out, "}\n");
}

const char *anim_describe(AnimInput *input, bool json) {
    Buffer *out = &input->context->text;
    buffer_clear(out);
    if (json) {
        describe_json(input, out);
    } else {
        describe_text(input, out);
    }
    const char *text = buffer_text(out);
    if (out->failed) {
        report_no_memory(input->context->diagnostics);
        return NULL;
    }
    return text;
}
