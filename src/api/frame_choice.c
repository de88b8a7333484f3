#include "api/frame_choice.h"

#include "base/number.h"
#include "base/utf8.h"

#include <inttypes.h>

#define LISTED_MARKS 20

static void report_unknown_mark(const FrameSupply *supply, const char *name, Diagnostics *diagnostics) {
    Diagnostic *error = report_file(diagnostics, SEVERITY_ERROR, supply->name,
                                    "`--frames` names the mark `%s`, but there is no such mark", name);
    Suggestion suggestion = {.typed = str_from(name)};
    suggestion_offer(&suggestion, str_from("last"));
    Buffer names = {0};
    size_t count = 0;
    for (const Mark *mark = supply->marks; mark && mark < supply->marks + supply->mark_count; mark++) {
        suggestion_offer(&suggestion, str_from(mark->name));
        if (*mark->name && count++ < LISTED_MARKS) {
            buffer_format(&names, "%s`%s`", count > 1 ? ", " : "", mark->name);
        }
    }
    if (suggestion.best.data) {
        diagnostic_hint(error, "did you mean `%.*s`?", STR_ARGS(suggestion.best));
    }
    if (count > 0) {
        diagnostic_hint(error, "the marks are %s%s", buffer_text(&names),
                        count > LISTED_MARKS ? ", and more that `animc info --json` lists" : "");
    } else {
        diagnostic_hint(error,
                        "this input has no marks; give a frame or a time, such as `12` or `1.5s:last`");
    }
    buffer_free(&names);
}

/* Of several with one name, the first from `earliest` on, or else the last. NULL if there is none. */
static const Mark *mark_named(const FrameSupply *supply, const char *name, double earliest) {
    const Mark *found = NULL;
    for (const Mark *mark = supply->marks; mark && mark < supply->marks + supply->mark_count; mark++) {
        if (utf8_equivalent(str_from(mark->name), str_from(name)) &&
            (!found || number_less(found->time, earliest))) {
            found = mark;
        }
    }
    return found;
}

/* A time between frames means the next frame, and one within the last means that; `count` from the end on. */
static int64_t frame_from_time(const FrameSource *source, double time) {
    if (!number_less(time, frame_duration(source))) {
        return source->count;
    }
    int64_t showing = frame_showing_at(source, time);
    return showing +
           (showing < source->count - 1 && number_less(source->type->time_of(source, showing), time));
}

/* One end of a range. */
typedef struct {
    int64_t frame; /* the source's count if it is past the end */
    double time;
    bool is_time; /* it was given as one, or as a mark */
} Bound;

/* `start` is the range's other end, or NULL if this is its start. */
static bool bound_resolve(const FrameEnd *given, const FrameSupply *supply, const Bound *start, Bound *bound,
                          Diagnostics *diagnostics) {
    const FrameSource *source = supply->source;
    Moment moment = given->moment;
    if (!*given->mark && (moment.unit == MOMENT_INDEX || moment.unit == MOMENT_LAST)) {
        int64_t frame = moment.unit == MOMENT_LAST ? source->count - 1
                                                   : (int64_t)fmin(moment.amount, (double)source->count);
        *bound = (Bound){frame, source->type->time_of(source, frame), false};
        return true;
    }
    const Mark *mark = *given->mark ? mark_named(supply, given->mark, start ? start->time : 0) : NULL;
    if (*given->mark && !mark) {
        report_unknown_mark(supply, given->mark, diagnostics);
        return false;
    }
    double time = mark ? mark->time : moment_seconds(moment, supply->own_fps),
           duration = frame_duration(source);
    /* A mark may close a timeline, and a cut may run right up to the end. */
    bool may_be_end = mark || (start && supply->cuts_at_times);
    bool is_showing = (supply->cuts_at_times && number_less(time, duration)) ||
                      (may_be_end && number_equal(time, duration));
    *bound = (Bound){is_showing ? frame_showing_at(source, time) : frame_from_time(source, time), time, true};
    return true;
}

static bool bounds_are_usable(const FrameSupply *supply, Bound first, Bound last, Diagnostics *diagnostics) {
    const FrameSource *source = supply->source;
    char seconds[NUMBER_TEXT_SIZE], other[NUMBER_TEXT_SIZE];
    if (first.frame >= source->count || last.frame >= source->count) {
        Diagnostic *error =
            report_file(diagnostics, SEVERITY_ERROR, supply->name,
                        "`--frames` goes past the end: the frames are 0 to %" PRId64 ", and end at %ss",
                        source->count - 1, number_text(frame_duration(source), seconds));
        diagnostic_hint(error, "`last` names the last frame");
        return false;
    }
    Diagnostic *error = NULL;
    if (first.frame > last.frame) {
        error = report_file(diagnostics, SEVERITY_ERROR, supply->name,
                            "`--frames` runs backwards, from frame %" PRId64 " to frame %" PRId64,
                            first.frame, last.frame);
    } else if (supply->cuts_at_times && last.is_time && number_less(last.time, first.time)) {
        error = report_file(diagnostics, SEVERITY_ERROR, supply->name,
                            "`--frames` runs backwards, from %ss to %ss", number_text(first.time, seconds),
                            number_text(last.time, other));
    } else {
        return true;
    }
    diagnostic_hint(error, "give the earlier end first; `--reverse` plays it backwards");
    return false;
}

bool frame_choice_resolve(const FrameChoice *choice, const FrameSupply *supply, FrameSelection *selection,
                          Diagnostics *diagnostics) {
    const FrameSource *source = supply->source;
    if (!choice->given) {
        *selection = (FrameSelection){.range = {0, source->count}, .end = frame_duration(source)};
        return true;
    }
    Bound first, last;
    if (!bound_resolve(&choice->first, supply, NULL, &first, diagnostics) ||
        !bound_resolve(&choice->last, supply, &first, &last, diagnostics) ||
        !bounds_are_usable(supply, first, last, diagnostics)) {
        return false;
    }
    *selection =
        (FrameSelection){.range = {first.frame, last.frame - first.frame + 1},
                         .start = source->type->time_of(source, first.frame),
                         .end = source->type->time_of(source, last.frame + 1),
                         .is_instant = first.is_time == last.is_time && number_equal(first.time, last.time)};
    double end = last.is_time ? last.time : selection->end;
    if (supply->cuts_at_times && number_less(first.time, end)) {
        selection->is_cut = true;
        selection->start = first.time;
        selection->end = end;
    }
    return true;
}
