#include "output/budget/verdict.h"

#include "base/number.h"
#include "output/budget/thinning.h"

#include <inttypes.h>
#include <stdio.h>

#define SIZE_TEXT_SIZE 64

/* Rounded up, so that a size that was reached can be given as the next budget. */
static const char *size_text(uint64_t bytes, char out[SIZE_TEXT_SIZE]) {
    if (bytes < 1024) {
        snprintf(out, SIZE_TEXT_SIZE, "%" PRIu64 " byte%s", bytes, bytes == 1 ? "" : "s");
    } else if (bytes % 1024 == 0) {
        snprintf(out, SIZE_TEXT_SIZE, "%" PRIu64 " KB", bytes / 1024);
    } else {
        char number[NUMBER_TEXT_SIZE];
        snprintf(out, SIZE_TEXT_SIZE, "%s KB (%" PRIu64 " bytes)",
                 number_text(ceil((double)bytes / 102.4) / 10, number), bytes);
    }
    return out;
}

static Buffer *list_next(Buffer *list) {
    buffer_append_text(list, list->length > 0 ? ", " : "");
    return list;
}

static void list_losses(Buffer *list, const BudgetTask *task, const Trial *trial) {
    const Quality *asked = &task->setup.options->quality, *used = &trial->rung.quality;
    const FrameSource *source = task->setup.source;
    if (used->lossy != asked->lossy) {
        buffer_format(list_next(list), "fine detail (`--lossy %d`)", used->lossy);
    }
    if (used->dither != asked->dither) {
        buffer_append_text(list_next(list), "dithering");
    }
    if (used->colors != asked->colors) {
        buffer_format(list_next(list), "colours (`--colors %d`)", used->colors);
    }
    if (trial->frames != source->count) {
        char fps[NUMBER_TEXT_SIZE];
        number_text(number_round(10 / (trial->rung.stride * thinning_period(source))) / 10, fps);
        buffer_format(list_next(list), "frame rate (%s fps, %" PRId64 " of %" PRId64 " frames)", fps,
                      trial->frames, source->count);
    }
}

bool verdict_note_fit(const BudgetTask *task, const Trial *chosen) {
    Diagnostics *diagnostics = task->setup.pump->diagnostics;
    char budget[SIZE_TEXT_SIZE];
    size_text(task->options->max_size, budget);
    Buffer losses = {0};
    list_losses(&losses, task, chosen);
    const char *text = buffer_text(&losses);
    bool ok = !losses.failed || report_no_memory(diagnostics);
    if (ok && losses.length > 0) {
        report_file(diagnostics, SEVERITY_NOTE, task->setup.path, "to fit %s, gave up %s", budget, text);
    } else if (ok) {
        report_file(diagnostics, SEVERITY_NOTE, task->setup.path,
                    "to fit %s, used `--effort %d`; nothing was given up", budget,
                    chosen->rung.quality.effort);
    }
    buffer_free(&losses);
    return ok;
}

static void hint_remedies(Diagnostic *error, const BudgetTask *task) {
    if (!task->format->is_text) {
        diagnostic_hint(error, "make the picture smaller with `--scale`");
    }
    if (task->setup.source->count > 1 || task->options->strip || task->options->sheet > 0) {
        diagnostic_hint(error, "keep fewer frames with `--frames` or `--fps`");
    }
    if (task->format != format_named(str_from("gif"))) {
        diagnostic_hint(error, "only a GIF gives up quality to fit");
    }
    diagnostic_hint(error, "or raise `--max-size`");
}

bool verdict_refuse(const BudgetTask *task, const Trial *smallest) {
    char budget[SIZE_TEXT_SIZE], reached[SIZE_TEXT_SIZE];
    Buffer losses = {0};
    list_losses(&losses, task, smallest);
    const char *text = buffer_text(&losses);
    Diagnostic *error = report_file(task->setup.pump->diagnostics, SEVERITY_ERROR, task->setup.path,
                                    "cannot fit %s: the smallest size reached is %s%s%s",
                                    size_text(task->options->max_size, budget),
                                    size_text(smallest->size, reached), *text ? ", giving up " : "", text);
    hint_remedies(error, task);
    buffer_free(&losses);
    return false;
}
