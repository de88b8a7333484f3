#include "output/budget_report.h"

#include "base/number.h"
#include "frames/filters.h"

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

static Buffer *losses_next(Buffer *losses) {
    buffer_append_text(losses, losses->length > 0 ? ", " : "");
    return losses;
}

static void describe_losses(Buffer *losses, const BudgetTask *task, const Trial *trial) {
    const Quality *asked = &task->setup.options->quality, *used = &trial->candidate.quality;
    const FrameSource *source = task->setup.source;
    if (used->lossy != asked->lossy) {
        buffer_format(losses_next(losses), "fine detail (`--lossy %d`)", used->lossy);
    }
    if (used->level != asked->level) {
        buffer_format(losses_next(losses), "fine detail (`--quality %d`)", used->level);
    }
    if (used->dither != asked->dither) {
        buffer_append_text(losses_next(losses), "dithering");
    }
    if (used->local_palettes != asked->local_palettes) {
        buffer_append_text(losses_next(losses), "local palettes");
    }
    if (trial->candidate.width != source->width) {
        buffer_format(losses_next(losses), "size (%dx%d pixels)", trial->candidate.width,
                      height_at_width(source, trial->candidate.width));
    }
    if (used->colors != asked->colors) {
        buffer_format(losses_next(losses), "colours (`--colors %d`)", used->colors);
    }
    if (trial->frames != source->count) {
        char fps[NUMBER_TEXT_SIZE];
        number_text(
            number_round(10 / (trial->candidate.stride * frame_period(source, least_delay(task->format)))) /
                10,
            fps);
        buffer_format(losses_next(losses), "frame rate (%s fps, %" PRId64 " of %" PRId64 " frames)", fps,
                      trial->frames, source->count);
    }
}

bool report_fit(const BudgetTask *task, const Trial *chosen) {
    Diagnostics *diagnostics = task->setup.pump->diagnostics;
    char budget[SIZE_TEXT_SIZE];
    size_text(task->options->max_size, budget);
    Buffer losses = {0};
    describe_losses(&losses, task, chosen);
    const char *text = buffer_text(&losses);
    bool ok = !losses.failed || report_no_memory(diagnostics);
    if (ok && losses.length > 0) {
        report_file(diagnostics, SEVERITY_NOTE, task->setup.path, "to fit %s, gave up %s", budget, text);
    } else if (ok) {
        report_file(diagnostics, SEVERITY_NOTE, task->setup.path,
                    "to fit %s, used `--effort %d`; nothing was given up", budget,
                    chosen->candidate.quality.effort);
    }
    buffer_free(&losses);
    return ok;
}

static void hint_remedies(Diagnostic *error, const BudgetTask *task) {
    if (!task->format->is_text && !task->format->takes_shapes) {
        diagnostic_hint(error, "make the picture smaller with `--scale`%s",
                        !can_give_up_quality(task->format) ? ""
                        : task->options->min_width > 0     ? ", or lower `--min-width`"
                                                           : ", or allow that with `--min-width`");
    }
    if (task->setup.source->count > 1 || task->options->strip || task->options->sheet > 0) {
        diagnostic_hint(error, "keep fewer frames with `--frames` or `--fps`");
    }
    if (!can_give_up_quality(task->format)) {
        diagnostic_hint(error, "only a %s gives up quality to fit, or a %s", format_titles(TAKES_LOSSY).text,
                        format_titles(TAKES_LEVEL).text);
    }
    if (task->has_company) {
        diagnostic_hint(error,
                        "`--max-size` limits every output, so write this one with a command of its own");
    }
    diagnostic_hint(error, "or raise `--max-size`");
}

bool report_no_fit(const BudgetTask *task, const Trial *smallest) {
    char budget[SIZE_TEXT_SIZE], reached[SIZE_TEXT_SIZE];
    Buffer losses = {0};
    describe_losses(&losses, task, smallest);
    const char *text = buffer_text(&losses);
    Diagnostic *error = report_file(task->setup.pump->diagnostics, SEVERITY_ERROR, task->setup.path,
                                    "cannot fit %s: the smallest size reached is %s%s%s",
                                    size_text(task->options->max_size, budget),
                                    size_text(smallest->size, reached), *text ? ", giving up " : "", text);
    hint_remedies(error, task);
    buffer_free(&losses);
    return false;
}
