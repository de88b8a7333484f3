#include "base/place.h"

/* In characters: the most that an excerpt shows, and how much of that goes before the mark when it is cut. */
#define WINDOW_WIDTH 120
#define WINDOW_LEAD 40

static bool is_continuation(char byte) {
    return (byte & 0xc0) == 0x80;
}

static int count_characters(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) {
        count += !is_continuation(*from);
    }
    return count;
}

static int count_newlines(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) {
        count += *from == '\n';
    }
    return count;
}

static const char *line_start(Str text, const char *at) {
    const char *newline = memory_find_last(text.data, '\n', (size_t)(at - text.data));
    return newline ? newline + 1 : text.data;
}

static const char *step_forward(const char *at, const char *limit, int characters) {
    for (; characters > 0 && at < limit; characters--) {
        do {
            at++;
        } while (at < limit && is_continuation(*at));
    }
    return at;
}

static bool copy_excerpt(Place *place, Str text, const char *start, const char *end, Arena *arena) {
    const char *first = line_start(text, start);
    const char *newline = memchr(start, '\n', (size_t)(text.data + text.length - start));
    const char *last = newline ? newline : text.data + text.length;
    const char *from = first, *to = step_forward(first, last, WINDOW_WIDTH);
    if (to < last && place->column > WINDOW_WIDTH - WINDOW_LEAD) {
        from = step_forward(first, start, place->column - 1 - WINDOW_LEAD);
        to = step_forward(from, last, WINDOW_WIDTH);
    }
    const char *cut_before = from > first ? "..." : "", *cut_after = to < last ? "..." : "";
    place->excerpt = arena_format(arena, "%s%.*s%s", cut_before, (int)(to - from), from, cut_after).data;
    place->mark_start = strlen(cut_before) + (size_t)(start - from);
    place->mark_end = strlen(cut_before) + (size_t)((end < to ? end : to) - from);
    return place->excerpt != NULL;
}

bool place_from_span(Place *place, Span span, Arena *arena) {
    *place = (Place){0};
    if (!span.source) {
        return true;
    }
    Str text = span.source->text;
    size_t first = span.start < text.length ? span.start : text.length;
    size_t last = span.end < text.length ? span.end : text.length;
    const char *start = text.data + first, *end = text.data + (last > first ? last : first);
    place->file = arena_str(arena, str_from(span.source->name ? span.source->name : "<input>")).data;
    place->line = 1 + count_newlines(text.data, start);
    place->column = 1 + count_characters(line_start(text, start), start);
    place->end_line = place->line + count_newlines(start, end);
    place->end_column = 1 + count_characters(line_start(text, end), end);
    return place->file && copy_excerpt(place, text, start, end, arena);
}
