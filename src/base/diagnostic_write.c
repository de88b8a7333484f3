/* A diagnostic as text for people, or as JSON for tools. */
#include "base/diagnostics.h"
#include "base/utf8.h"

#include <stdio.h>

#define TAB_WIDTH 4
#define STYLE_BOLD "1"
#define STYLE_GUTTER "34"
#define STYLE_HINT "1;32"

static const struct {
    const char *name, *style;
} severities[] = {
    [SEVERITY_ERROR] = {"error", "1;31"},
    [SEVERITY_WARNING] = {"warning", "1;33"},
    [SEVERITY_NOTE] = {"note", "1;36"},
};

typedef struct {
    Buffer *out;
    bool colored;
} Writer;

static void set_style(const Writer *writer, const char *style) {
    if (writer->colored) {
        buffer_format(writer->out, "\033[%sm", style);
    }
}

static void write_styled(const Writer *writer, const char *style, const char *text) {
    set_style(writer, style);
    buffer_append_text(writer->out, text);
    set_style(writer, "0");
}

static void write_repeated(Buffer *out, char byte, size_t count) {
    for (size_t i = 0; i < count; i++) {
        buffer_append_byte(out, byte);
    }
}

static void write_place(Buffer *out, const Place *place) {
    utf8_append_printable(out, str_from(place->file ? place->file : "animc"));
    if (place->line > 0) {
        buffer_format(out, ":%d:%d", place->line, place->column);
    }
    buffer_append_byte(out, ':');
}

/* Returns the cells that it takes when it starts at `column`. */
static size_t write_grapheme(Buffer *out, Str grapheme, size_t column) {
    if (grapheme.data[0] == '\t') {
        write_repeated(out, ' ', TAB_WIDTH - column % TAB_WIDTH);
        return TAB_WIDTH - column % TAB_WIDTH;
    }
    size_t before = out->length;
    utf8_append_printable(out, grapheme);
    size_t written = out->length - before;
    return written == grapheme.length ? (size_t)utf8_grapheme_width(grapheme) : written;
}

static void write_excerpt(const Writer *writer, const Place *place, const char *mark_style) {
    char gutter[32];
    int gutter_length = snprintf(gutter, sizeof gutter, "  %d |", place->line);
    Str excerpt = str_from(place->excerpt);
    write_styled(writer, STYLE_GUTTER, gutter);
    write_repeated(writer->out, ' ', excerpt.length > 0);
    size_t indent = 0, marked = 0;
    for (size_t offset = 0, column = 0; offset < excerpt.length;) {
        size_t start = offset;
        size_t width = write_grapheme(writer->out, utf8_next_grapheme(excerpt, &offset), column);
        column += width;
        if (offset <= place->mark_start) {
            indent += width;
        } else if (start < place->mark_end) {
            marked += width;
        }
    }
    buffer_append_byte(writer->out, '\n');
    write_repeated(writer->out, ' ', (size_t)gutter_length - 1);
    write_styled(writer, STYLE_GUTTER, "|");
    write_repeated(writer->out, ' ', indent + 1);
    set_style(writer, mark_style);
    write_repeated(writer->out, '^', marked ? marked : 1);
    set_style(writer, "0");
    buffer_append_byte(writer->out, '\n');
}

static void write_line_end(Buffer *out, const char *text) {
    buffer_append_byte(out, ' ');
    utf8_append_printable(out, str_from(text));
    buffer_append_byte(out, '\n');
}

void diagnostic_write_text(const Diagnostic *diagnostic, bool colored, Buffer *out) {
    Writer writer = {out, colored};
    const char *style = severities[diagnostic->severity].style;
    set_style(&writer, STYLE_BOLD);
    write_place(out, &diagnostic->place);
    set_style(&writer, style);
    buffer_format(out, " %s:", severities[diagnostic->severity].name);
    set_style(&writer, "0");
    write_line_end(out, diagnostic->message);
    if (diagnostic->place.excerpt) {
        write_excerpt(&writer, &diagnostic->place, style);
    }
    for (const Remark *remark = diagnostic->remarks; remark; remark = remark->next) {
        buffer_append_text(out, "  ");
        if (remark->place.file) {
            write_place(out, &remark->place);
        } else {
            write_styled(&writer, STYLE_HINT, "hint:");
        }
        write_line_end(out, remark->text);
    }
}

static void write_json_position(Buffer *out, const char *key, int value) {
    if (value > 0) {
        buffer_format(out, ",\"%s\":%d", key, value);
    } else {
        buffer_format(out, ",\"%s\":null", key);
    }
}

static void write_json_remark(Buffer *out, const Remark *remark) {
    Buffer line = {0};
    if (remark->place.file) {
        write_place(&line, &remark->place);
        buffer_append_byte(&line, ' ');
    }
    buffer_append_text(&line, remark->text);
    utf8_append_json(out, line.failed ? str_from(remark->text) : buffer_str(&line));
    buffer_free(&line);
}

void diagnostic_write_json(const Diagnostic *diagnostic, Buffer *out) {
    const Place *place = &diagnostic->place;
    buffer_format(out, "{\"severity\":\"%s\",\"message\":", severities[diagnostic->severity].name);
    utf8_append_json(out, str_from(diagnostic->message));
    buffer_append_text(out, ",\"file\":");
    if (place->file) {
        utf8_append_json(out, str_from(place->file));
    } else {
        buffer_append_text(out, "null");
    }
    write_json_position(out, "line", place->line);
    write_json_position(out, "column", place->column);
    write_json_position(out, "end_line", place->end_line);
    write_json_position(out, "end_column", place->end_column);
    buffer_append_text(out, ",\"hints\":[");
    for (const Remark *remark = diagnostic->remarks; remark; remark = remark->next) {
        write_json_remark(out, remark);
        buffer_append_text(out, remark->next ? "," : "");
    }
    buffer_append_text(out, "]}\n");
}
