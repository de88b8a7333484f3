/* Versions 2 and 3 are a header and then an event on each line. Version 1 is one object, with the events in
 * its `stdout` list. Either way, each event is cut out of the file and parsed alone. */
#include "codec/cast/events.h"

#include "base/encoding.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/utf8.h"
#include "codec/mistaken_file.h"
#include "codec/text/reader.h"

#include <stdlib.h>

#define LARGEST_SIDE 65535 /* cells; the kernel holds a terminal's size in 16 bits */
#define LONGEST_TIME 1e9   /* seconds */

static bool is_space(int byte) {
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

static size_t space_after(Str text, size_t at) {
    while (at < text.length && is_space(text.data[at])) {
        at++;
    }
    return at;
}

/* Recorders write `version` first, but a tool that edits the header may sort its keys. */
bool cast_sniff(Str head) {
    static const char *const keys[] = {"\"version\"",  "\"width\"",   "\"height\"",         "\"term\"",
                                       "\"env\"",      "\"command\"", "\"timestamp\"",      "\"title\"",
                                       "\"duration\"", "\"theme\"",   "\"idle_time_limit\""};
    Encoding encoding = ENCODING_UTF8;
    size_t at = space_after(head, encoding_read_bom(head, &encoding));
    if (at == head.length || head.data[at] != '{') {
        return false;
    }
    at = space_after(head, at + 1);
    for (size_t i = 0, left = head.length - at; i < COUNT_OF(keys) && left >= strlen("\"ver"); i++) {
        if (memcmp(head.data + at, keys[i], left < strlen(keys[i]) ? left : strlen(keys[i])) == 0) {
            return true;
        }
    }
    return false;
}

/* Places */

CastPlace cast_file_place(const CastFile *file) {
    CastPlace place = file->at;
    place.offset = file->stream.end_offset - byte_stream_at_hand(&file->stream);
    return place;
}

void cast_file_seek(CastFile *file, CastPlace place) {
    file->at = place;
    file->stream.next = file->stream.end;
    file->stream.end_offset = place.offset < file->stream.size ? place.offset : file->stream.size;
}

/* Reports bytes of the last value, at their place in the whole file. */
static Diagnostic *report_fault(CastFile *file, Severity severity, JsonFault fault) {
    Str text = {buffer_text(&file->text), file->text.length};
    text.length = file->text.failed ? 0 : utf8_valid_prefix(text);
    fault.start = fault.start < text.length ? fault.start : (uint32_t)text.length;
    fault.end = fault.end < text.length ? fault.end : (uint32_t)text.length;
    Diagnostic *diagnostic =
        json_fault_report(&fault, &(Source){file->path, text}, severity, file->diagnostics);
    text_place_shift(diagnostic, file->value.lines_before,
                     (int64_t)(file->value.offset - file->value.line_offset));
    return diagnostic;
}

Diagnostic *cast_file_report(CastFile *file, Severity severity, const char *message) {
    return report_fault(file, severity, (JsonFault){0, 1, message});
}

static bool fail_at(CastFile *file, const Json *json, const char *message) {
    report_fault(file, SEVERITY_ERROR, (JsonFault){json->start, json->start + 1, message});
    return false;
}

/* Cutting out values */

/* Gives "\n" for every kind of line end, and -1 at the end. */
static int take(CastFile *file) {
    int byte = byte_stream_take(&file->stream);
    if (byte != '\n' && byte != '\r') {
        return byte;
    }
    if (byte == '\r' && byte_stream_peek(&file->stream) == '\n') {
        byte_stream_take(&file->stream);
    }
    file->at.lines_before++;
    file->at.line_offset = cast_file_place(file).offset;
    return '\n';
}

/* Skips comment lines too. Returns the next byte, without taking it. */
static int skip_space(CastFile *file) {
    for (bool in_comment = false;; take(file)) {
        int byte = byte_stream_peek(&file->stream);
        in_comment = byte == '#' || (in_comment && byte != '\n' && byte != '\r');
        if (byte < 0 || !(in_comment || is_space(byte))) {
            return byte;
        }
    }
}

/* Just enough of JSON to find where a list or an object ends. */
typedef struct {
    int64_t depth;
    bool in_string, after_backslash;
} Nesting;

/* True if this byte ends the value. */
static bool nesting_step(Nesting *nesting, int byte) {
    if (nesting->in_string) {
        nesting->in_string = byte != '\n' && (byte != '"' || nesting->after_backslash);
        nesting->after_backslash = byte == '\\' && !nesting->after_backslash;
        return false;
    }
    nesting->in_string = byte == '"';
    nesting->depth += byte == '[' || byte == '{';
    return (byte == ']' || byte == '}') && --nesting->depth <= 0;
}

static bool has_room(const CastFile *file) {
    return file->text.length <= LIMIT_FILE_BYTES && !file->text.failed;
}

/* Appends the value that starts here to `text`. False if the file ends first, or with `one_line`, the line.
 */
static bool cut_value(CastFile *file, bool one_line) {
    ByteStream *stream = &file->stream;
    Nesting nesting = {0};
    while (has_room(file) && byte_stream_peek(stream) >= 0) {
        const uint8_t *at = stream->next;
        bool is_closed = false;
        while (at < stream->end && !is_closed && *at != '\n' && *at != '\r') {
            is_closed = nesting_step(&nesting, *at++);
        }
        buffer_append(&file->text, stream->next, (size_t)(at - stream->next));
        stream->next = at;
        if (is_closed || (one_line && at < stream->end)) {
            return is_closed;
        }
        if (at < stream->end) {
            nesting_step(&nesting, take(file));
            buffer_append_byte(&file->text, '\n');
        }
    }
    return false;
}

static void value_begin(CastFile *file) {
    buffer_clear(&file->text);
    arena_reset(&file->arena);
    file->value = cast_file_place(file);
}

/* NULL after a report. */
static const Json *value_parse(CastFile *file) {
    Str text = {buffer_text(&file->text), file->text.length};
    if (file->stream.error) {
        text_report_unreadable(file->path, file->stream.error, file->diagnostics);
        return NULL;
    }
    JsonFault fault = {0};
    const Json *json = NULL;
    if (text.length > LIMIT_FILE_BYTES) {
        fault = (JsonFault){0, 1, "this one value is over the limit of 64 MiB"};
    } else if (!file->text.failed) {
        uint32_t valid = (uint32_t)utf8_valid_prefix(text);
        fault = (JsonFault){valid, valid, "these bytes are not valid UTF-8"};
        json = valid == text.length ? json_parse_output(text, &file->arena, &fault) : NULL;
    }
    if (!json) {
        report_fault(file, SEVERITY_ERROR, fault);
    }
    return json;
}

/* The header */

static bool ends_in_stdout_key(Str text) {
    while (text.length > 0 && (is_space(text.data[text.length - 1]) || text.data[text.length - 1] == ':')) {
        text.length--;
    }
    Str key = str_from("\"stdout\"");
    return text.length >= key.length &&
           str_equal((Str){text.data + text.length - key.length, key.length}, key);
}

/* Steps past the list of events, whose `[` has been taken. False if the file ends first. */
static bool skip_events(CastFile *file) {
    Nesting nesting = {.depth = 1};
    int byte;
    do {
        byte = take(file);
    } while (byte >= 0 && !nesting_step(&nesting, byte));
    return byte >= 0;
}

/* Cuts out the first object. Version 1's events are left out but for their line ends, so that later keys keep
 * their lines. Returns whether there were such events. */
static bool cut_header(CastFile *file) {
    bool has_events = false;
    Nesting nesting = {0};
    for (int byte; has_room(file) && (byte = take(file)) >= 0;) {
        if (byte == '[' && nesting.depth == 1 && !nesting.in_string && !has_events &&
            ends_in_stdout_key(buffer_str(&file->text))) {
            has_events = true;
            file->first_event = cast_file_place(file);
            bool is_closed = skip_events(file);
            buffer_append_text(&file->text, is_closed && skip_space(file) >= 0 ? "[]" : "[]}");
            for (int64_t line = file->first_event.lines_before;
                 line < file->at.lines_before && has_room(file); line++) {
                buffer_append_byte(&file->text, '\n');
            }
            continue;
        }
        buffer_append_byte(&file->text, byte);
        if (nesting_step(&nesting, byte)) {
            break;
        }
    }
    return has_events;
}

/* A key that is null counts as missing. */
static const Json *given(const Json *object, const char *key) {
    const Json *json = json_member(object, key);
    return json && json->type != JSON_NULL ? json : NULL;
}

static bool is_whole_up_to(const Json *json, int most) {
    return json->type == JSON_NUMBER && json->number >= 1 && json->number <= most &&
           json->number == floor(json->number);
}

static bool read_side(CastFile *file, const Json *object, const char *key, int *side) {
    const Json *json = given(object, key);
    if (!json) {
        return fail_at(file, object,
                       file->header.version == 3 ? "the header needs a `term` with `cols` and `rows`"
                                                 : "the header needs a `width` and a `height`");
    }
    if (!is_whole_up_to(json, LARGEST_SIDE)) {
        return fail_at(file, json, "a terminal's size is a whole number from 1 to 65535");
    }
    *side = (int)json->number;
    return true;
}

static bool read_header(CastFile *file, const Json *root) {
    CastHeader *header = &file->header;
    const Json *version = given(root, "version"), *idle_limit = given(root, "idle_time_limit");
    if (!version || !is_whole_up_to(version, 3)) {
        return fail_at(file, version ? version : root,
                       version ? "only versions 1, 2 and 3 of asciicast can be read"
                               : "this is not an asciicast: its header has no `version`");
    }
    header->version = (int)version->number;
    bool has_term = header->version == 3;
    const Json *term = has_term && given(root, "term") ? given(root, "term") : root;
    if (!read_side(file, term, has_term ? "cols" : "width", &header->columns) ||
        !read_side(file, term, has_term ? "rows" : "height", &header->rows)) {
        return false;
    }
    if (idle_limit && (idle_limit->type != JSON_NUMBER || idle_limit->number < 0)) {
        return fail_at(file, idle_limit, "`idle_time_limit` is a number of seconds, and not negative");
    }
    header->idle_limit = idle_limit && idle_limit->number > 0 ? idle_limit->number : INFINITY;
    const Json *theme = given(term, "theme");
    JsonFault fault;
    header->has_theme = theme && theme_from_json(theme, &header->theme, &fault);
    if (theme && !header->has_theme) {
        diagnostic_hint(report_fault(file, SEVERITY_WARNING, fault), "the recording's own theme is left out");
    }
    return true;
}

static bool skip_byte_order_mark(CastFile *file) {
    ByteStream *stream = &file->stream;
    Encoding encoding = ENCODING_UTF8;
    byte_stream_fetch(stream, 4);
    stream->next +=
        encoding_read_bom((Str){(const char *)stream->next, byte_stream_at_hand(stream)}, &encoding);
    file->at.line_offset = cast_file_place(file).offset;
    if (encoding != ENCODING_UTF8) {
        diagnostic_hint(report_file(file->diagnostics, SEVERITY_ERROR, file->path,
                                    "an asciicast must be UTF-8, but this is UTF-%zu",
                                    8 * encoding_unit_size(encoding)),
                        "save the file as UTF-8 text");
    }
    return encoding == ENCODING_UTF8;
}

/* Reports a file that is plainly something else. */
static bool may_be_cast(CastFile *file) {
    byte_stream_fetch(&file->stream, 16);
    Str head = {(const char *)file->stream.next, byte_stream_at_hand(&file->stream)};
    const MistakenFile *mistaken = mistaken_file_find(head);
    const char *unpacker = head.length < 4                                 ? NULL
                           : memcmp(head.data, "\x1f\x8b", 2) == 0         ? "gzip -dc"
                           : memcmp(head.data, "\x28\xb5\x2f\xfd", 4) == 0 ? "zstd -dc"
                                                                           : NULL;
    if (mistaken) {
        mistaken_file_report(mistaken, file->path, file->diagnostics);
    } else if (unpacker) {
        diagnostic_hint(report_file(file->diagnostics, SEVERITY_ERROR, file->path, "this file is compressed"),
                        "unpack it with `%s`", unpacker);
    }
    return !mistaken && !unpacker;
}

bool cast_file_open(CastFile *file, const char *path, int descriptor, Diagnostics *diagnostics) {
    *file = (CastFile){.path = path, .diagnostics = diagnostics};
    FileStatus status;
    int error = descriptor_status(descriptor, &status);
    if (error) {
        return text_report_unreadable(path, error, diagnostics);
    }
    if (!byte_stream_from_file(&file->stream, descriptor, status.size)) {
        return report_no_memory(diagnostics);
    }
    if (!skip_byte_order_mark(file)) {
        return false;
    }
    int first = skip_space(file);
    if (!may_be_cast(file)) {
        return false;
    }
    value_begin(file);
    if (first != '{' && !file->stream.error) {
        cut_value(file, true);
        diagnostic_hint(
            cast_file_report(file, SEVERITY_ERROR,
                             first < 0 ? "the file is empty"
                                       : "an asciicast starts with a header, as in {\"version\": 2, …}"),
            "`--encoding utf-8` reads a file as plain text");
        return false;
    }
    bool has_events = cut_header(file);
    const Json *root = value_parse(file);
    if (!root || !read_header(file, root)) {
        return false;
    }
    if (file->header.version > 1) {
        file->first_event = cast_file_place(file);
    } else if (!has_events) {
        return fail_at(file, root, "an asciicast of version 1 needs a `stdout` list");
    }
    cast_file_seek(file, file->first_event);
    return true;
}

void cast_file_free(CastFile *file) {
    byte_stream_free(&file->stream);
    buffer_free(&file->text);
    arena_free(&file->arena);
}

/* Events */

static bool side_parse(const char **text, char end, int *side) {
    size_t digits = strspn(*text, "0123456789");
    long value = digits > 0 && (*text)[digits] == end ? strtol(*text, NULL, 10) : 0;
    *text += digits + 1;
    *side = value <= LARGEST_SIDE ? (int)value : 0;
    return *side > 0;
}

static CastEventKind kind_of(const char *code) {
    return !strcmp(code, "o")   ? CAST_OUTPUT
           : !strcmp(code, "r") ? CAST_RESIZE
           : !strcmp(code, "m") ? CAST_MARKER
                                : CAST_OTHER;
}

static bool read_event(CastFile *file, const Json *json, CastEvent *event) {
    bool has_code = file->header.version > 1;
    const char *shape = has_code ? "an event is a time, a code and its data, as in [1.5, \"o\", \"text\"]"
                                 : "an event is a delay and its text, as in [1.5, \"text\"]";
    if (json->type != JSON_ARRAY || json->count < 2 || json->first->next->type != JSON_STRING) {
        return fail_at(file, json, shape);
    }
    const Json *time = json->first, *data = has_code ? time->next->next : time->next;
    if (time->type != JSON_NUMBER || fabs(time->number) > LONGEST_TIME) {
        return fail_at(file, time, "an event starts with a number of seconds, of at most 1000000000");
    }
    event->time = time->number;
    event->kind = has_code ? kind_of(time->next->string) : CAST_OUTPUT;
    if (event->kind == CAST_OTHER) {
        return true;
    }
    if (!data || data->type != JSON_STRING) {
        return fail_at(file, data ? data : json, shape);
    }
    const char *text = data->string;
    event->text = str_from(text);
    return event->kind != CAST_RESIZE ||
           (side_parse(&text, 'x', &event->columns) && side_parse(&text, '\0', &event->rows)) ||
           fail_at(file, data, "a new size is columns and rows from 1 to 65535, as in \"80x24\"");
}

CastEvent cast_file_next(CastFile *file) {
    bool is_in_list = file->header.version == 1;
    int first = skip_space(file);
    if (is_in_list && first == ',') {
        take(file);
        first = skip_space(file);
    }
    value_begin(file);
    if (!file->stream.error && first == (is_in_list ? ']' : -1)) {
        return (CastEvent){.kind = CAST_END};
    }
    bool is_closed = cut_value(file, !is_in_list || first != '[');
    if (!is_closed && (first == '[' || first < 0) && has_room(file) && skip_space(file) < 0 &&
        !file->stream.error) {
        return (CastEvent){.kind = CAST_CUT_OFF};
    }
    CastEvent event = {0};
    const Json *json = value_parse(file);
    return json && read_event(file, json, &event) ? event : (CastEvent){.kind = CAST_FAILED};
}
