#include "codec/text/reader.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "platform/file.h"

#include <uchar.h>

#define CHUNK_BYTES 65536
#define LOOKAHEAD_BYTES 12 /* a form feed, CR and LF in UTF-32 */
#define DOS_COLUMNS 80
#define DOS_END_MARK 0x1a

/* SAUCE is the record that ANSI art editors append, after any comments. */
enum {
    SAUCE_BYTES = 128,
    SAUCE_DATA_TYPE = 94,
    SAUCE_FILE_TYPE = 95,
    SAUCE_COLUMNS = 96,
    SAUCE_COMMENT_LINES = 104,
    SAUCE_FLAGS = 105,
    SAUCE_COMMENT_BYTES = 64,
};

/* DOS shows pictures for most control bytes. Those that steer the cursor or start an escape keep that job. */
static size_t dos_character(char byte, char out[4]) {
    static const char16_t pictures[] = u"\0☺☻♥♦♣♠\a\b\t\n♂\f\r♫☼►◄↕‼¶§▬↨↑↓\x1a\x1b∟↔▲▼";
    if ((uint8_t)byte < ' ' || byte == 0x7f) {
        return utf8_encode(byte == 0x7f ? u'⌂' : pictures[(int)byte], out);
    }
    out[0] = byte;
    return 1;
}

/* In place, from the end. There is room, as each of these bytes was allowed three. */
static size_t put_dos_pictures(char *text, size_t length) {
    char character[4];
    size_t grown = 0;
    for (size_t i = 0; i < length; i++) {
        text[i] = text[i] ? text[i] : ' '; /* a NUL is a blank cell */
        grown += dos_character(text[i], character);
    }
    text[grown] = '\0';
    for (size_t end = grown; end > length;) {
        size_t count = dos_character(text[--length], character);
        end -= count;
        memcpy(text + end, character, count);
    }
    return grown;
}

bool text_decode(const TextFileFormat *format, Str bytes, Buffer *room, DecodedText *decoded) {
    buffer_clear(room);
    char *text = buffer_reserve(room, encoding_room(format->encoding, bytes.length));
    unsigned kept = (format->dialect.is_dos ? KEEP_NULS : 0) | (format->has_line_feeds ? KEEP_RETURNS : 0);
    if (!text || !encoding_decode_keeping(format->encoding, bytes, kept, text, decoded)) {
        return false;
    }
    if (format->dialect.is_dos) {
        decoded->text.length = put_dos_pictures(text, decoded->text.length);
    }
    return true;
}

static void place_shift(int *line, int *column, int64_t lines_before, int64_t columns_before) {
    int64_t columns = *column + (*line == 1 ? columns_before : 0), lines = *line + lines_before;
    *column = columns < INT32_MAX ? (int)columns : INT32_MAX;
    *line = lines < INT32_MAX ? (int)lines : INT32_MAX;
}

void text_place_shift(Diagnostic *diagnostic, int64_t lines_before, int64_t columns_before) {
    if (diagnostic) {
        Place *place = &diagnostic->place;
        place_shift(&place->line, &place->column, lines_before, columns_before);
        place_shift(&place->end_line, &place->end_column, lines_before, columns_before);
    }
}

bool text_report_too_many_frames(const char *path, Diagnostics *diagnostics) {
    report_file(diagnostics, SEVERITY_ERROR, path, "the reel is over the limit of %d frames", LIMIT_FRAMES);
    return false;
}

bool text_report_unreadable(const char *path, int error, Diagnostics *diagnostics) {
    report_file(diagnostics, SEVERITY_ERROR, path, "cannot read the file: %s", error_text(error).text);
    return false;
}

bool text_report_changed(const char *path, Diagnostics *diagnostics) {
    report_file(diagnostics, SEVERITY_ERROR, path, "the file changed while it was being read");
    return false;
}

bool text_descriptor_read(int descriptor, const char *path, int64_t offset, size_t length, Buffer *out,
                          Diagnostics *diagnostics) {
    if (length == 0) {
        return true;
    }
    void *room = buffer_reserve(out, length);
    if (!room) {
        return report_no_memory(diagnostics);
    }
    size_t count;
    int error = descriptor_read_at(descriptor, (uint64_t)offset, room, length, &count);
    out->length += count;
    return error ? text_report_unreadable(path, error, diagnostics)
                 : count == length || text_report_changed(path, diagnostics);
}

static int64_t window_end(const TextFile *file) {
    return file->window_offset + (int64_t)file->window.length;
}

static Str window_range(const TextFile *file, int64_t from, int64_t to) {
    return (Str){buffer_str(&file->window).data + (from - file->window_offset), (size_t)(to - from)};
}

/* Reads on, and forgets what lies before `keep`. */
static bool window_fill(TextFile *file, int64_t keep) {
    if (keep > file->window_offset) {
        Str kept = window_range(file, keep, window_end(file));
        memmove(file->window.data, kept.data, kept.length);
        file->window.length = kept.length;
        file->window_offset = keep;
    }
    int64_t left = file->end - window_end(file);
    return text_descriptor_read(file->descriptor, file->path, window_end(file),
                                left < CHUNK_BYTES ? (size_t)left : CHUNK_BYTES, &file->window,
                                file->diagnostics);
}

/* Returns `length` bytes, valid until the next call; NULL on failure. */
static const uint8_t *peek_at(TextFile *file, int64_t offset, size_t length) {
    if (offset + (int64_t)length <= window_end(file)) {
        return (const uint8_t *)file->window.data + offset;
    }
    buffer_clear(&file->line);
    bool has_read =
        text_descriptor_read(file->descriptor, file->path, offset, length, &file->line, file->diagnostics);
    return has_read ? (const uint8_t *)file->line.data : NULL;
}

static bool sauce_read(TextFile *file) {
    if (file->end < SAUCE_BYTES) {
        return true;
    }
    const uint8_t *record = peek_at(file, file->end - SAUCE_BYTES, SAUCE_BYTES);
    if (!record || memcmp(record, "SAUCE00", strlen("SAUCE00")) != 0) {
        return record != NULL;
    }
    file->end -= SAUCE_BYTES;
    bool is_character_art = record[SAUCE_DATA_TYPE] == 1 && record[SAUCE_FILE_TYPE] <= 2;
    if (is_character_art) {
        uint16_t columns = (uint16_t)(record[SAUCE_COLUMNS] | record[SAUCE_COLUMNS + 1] << 8);
        file->format.dialect.wrap = columns ? columns : DOS_COLUMNS;
        file->format.dialect.ice_colors = record[SAUCE_FLAGS] & 1;
    }
    size_t comments = strlen("COMNT") + (size_t)record[SAUCE_COMMENT_LINES] * SAUCE_COMMENT_BYTES;
    if (record[SAUCE_COMMENT_LINES] == 0 || (int64_t)comments > file->end) {
        return true;
    }
    const uint8_t *block = peek_at(file, file->end - (int64_t)comments, comments);
    if (block && memcmp(block, "COMNT", strlen("COMNT")) == 0) {
        file->end -= (int64_t)comments;
    }
    return block != NULL;
}

/* Sets `*found` to where that code unit first is in the text, or to the text's end. */
static bool find_unit(TextFile *file, uint32_t unit, int64_t *found) {
    int64_t step = (int64_t)encoding_unit_size(file->format.encoding);
    for (int64_t from = file->first; from < file->end; from += CHUNK_BYTES) {
        int64_t length = file->end - from < CHUNK_BYTES ? file->end - from : CHUNK_BYTES;
        const char *bytes = (const char *)peek_at(file, from, (size_t)length);
        if (!bytes) {
            return false;
        }
        for (int64_t at = 0; at + step <= length; at += step) {
            if ((step == 1 ? (uint8_t)bytes[at] : encoding_unit_at(file->format.encoding, bytes + at)) ==
                unit) {
                *found = from + at;
                return true;
            }
        }
    }
    *found = file->end;
    return true;
}

static bool format_choose(TextFile *file, Encoding encoding) {
    Str head = window_range(file, 0, file->end < window_end(file) ? file->end : window_end(file));
    file->first = file->at = (int64_t)encoding_read_bom(head, &encoding);
    file->format.encoding = encoding;
    AnsiDialect *dialect = &file->format.dialect;
    dialect->is_dos = encoding == ENCODING_CP437;
    if (dialect->is_dos) {
        dialect->wrap = dialect->wrap ? dialect->wrap : DOS_COLUMNS;
        if (!find_unit(file, DOS_END_MARK, &file->end)) {
            return false;
        }
    } else if (encoding_unit_size(encoding) == 1 && memchr(head.data, '\0', head.length)) {
        diagnostic_hint(report_file(file->diagnostics, SEVERITY_ERROR, file->path,
                                    "this is not a text frame: " NUL_CAUSE),
                        "if it is text, save it as UTF-8; DOS art needs `--encoding cp437`");
        return false;
    }
    int64_t line_feed;
    if (!find_unit(file, '\n', &line_feed)) {
        return false;
    }
    file->format.has_line_feeds = line_feed < file->end;
    return true;
}

bool text_file_start(TextFile *file, int descriptor, const char *path, Encoding encoding,
                     const char *separator, Diagnostics *diagnostics) {
    FileStatus status;
    int error = descriptor_status(descriptor, &status);
    if (error) {
        return text_report_unreadable(path, error, diagnostics);
    }
    if (status.kind != FILE_REGULAR) {
        report_file(diagnostics, SEVERITY_ERROR, path, "a text frame among others must be a regular file");
        return false;
    }
    *file = (TextFile){.path = path,
                       .separator = separator,
                       .descriptor = descriptor,
                       .diagnostics = diagnostics,
                       .window = file->window,
                       .line = file->line,
                       .end = (int64_t)status.size};
    buffer_clear(&file->window);
    return window_fill(file, 0) && sauce_read(file) && format_choose(file, encoding);
}

static int unit_bytes(const TextFile *file) {
    return (int)encoding_unit_size(file->format.encoding);
}

/* The code unit there; -1 at the end. */
static int64_t unit_at(const TextFile *file, int64_t offset) {
    return offset + unit_bytes(file) > file->end
               ? (int64_t)-1
               : encoding_unit_at(file->format.encoding, file->window.data + (offset - file->window_offset));
}

static void skip_unit(TextFile *file, int unit) {
    file->at += unit_at(file, file->at) == unit ? unit_bytes(file) : 0;
}

static void skip_newline(TextFile *file) {
    int64_t from = file->at;
    skip_unit(file, '\r');
    skip_unit(file, '\n');
    if (file->at > from &&
        (!file->format.has_line_feeds || unit_at(file, file->at - unit_bytes(file)) == '\n')) {
        file->lines++;
        file->columns = 0;
    }
}

static bool return_ends_line(const TextFile *file, int64_t offset) {
    return !file->format.has_line_feeds || unit_at(file, offset + unit_bytes(file)) == '\n';
}

/* Steps to the next line end or form feed, or to the end. The window keeps all from `start` on. */
static bool skip_line(TextFile *file, int64_t start) {
    for (;;) {
        bool has_all = window_end(file) >= file->end;
        int64_t stop = has_all ? file->end : window_end(file) - LOOKAHEAD_BYTES, at = file->at;
        for (int step = unit_bytes(file); at < stop; at += step) {
            int64_t unit = step == 1 ? file->window.data[at - file->window_offset] : unit_at(file, at);
            if (unit <= '\r' &&
                (unit == '\n' || unit == '\f' || (unit == '\r' && return_ends_line(file, at)))) {
                break;
            }
        }
        file->at = at < file->end ? at : file->end;
        if (file->at - start > (int64_t)LIMIT_FILE_BYTES) {
            report_file(file->diagnostics, SEVERITY_ERROR, file->path,
                        "a text frame is over the limit of %zu MB", LIMIT_FILE_BYTES >> 20);
            return false;
        }
        if (at < stop || has_all) {
            return true;
        }
        if (!window_fill(file, start)) {
            return false;
        }
    }
}

static Str without_trailing_blanks(Str text) {
    while (text.length > 0 && strchr(" \t\r", text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

/* Blanks may follow it. Without memory, `line.failed` is set. */
static bool is_separator(TextFile *file, Str line) {
    if (!file->separator || file->columns > 0) {
        return false;
    }
    DecodedText decoded;
    if (!text_decode(&file->format, line, &file->line, &decoded) || decoded.problem[0]) {
        return false;
    }
    Str text = decoded.text, separator = str_from(file->separator);
    /* An empty separator must not match rows of spaces. */
    return str_equal(text, separator) ||
           (separator.length > 0 && str_equal(without_trailing_blanks(text), separator));
}

static int64_t count_characters(const TextFile *file, Str bytes) {
    bool is_utf8 = file->format.encoding == ENCODING_UTF8;
    int64_t count = 0;
    for (size_t i = 0; i < bytes.length; i++) {
        count += !is_utf8 || (bytes.data[i] & 0xc0) != 0x80;
    }
    return count / unit_bytes(file);
}

bool text_file_next(TextFile *file, TextPiece *piece) {
    *piece = (TextPiece){.offset = file->at,
                         .lines_before = file->lines,
                         .columns_before = file->columns,
                         .is_first = file->at == file->first};
    for (bool is_whole = false; !is_whole; skip_newline(file)) {
        int64_t line_start = file->at;
        if (!skip_line(file, piece->offset)) {
            return false;
        }
        Str line = window_range(file, line_start, file->at);
        bool at_form_feed = unit_at(file, file->at) == '\f';
        bool parts = !at_form_feed && line_start < file->end && is_separator(file, line);
        if (file->line.failed) {
            return report_no_memory(file->diagnostics);
        }
        piece->bytes = window_range(file, piece->offset, parts ? line_start : file->at);
        piece->is_last = !parts && file->at == file->end;
        is_whole = parts || at_form_feed || piece->is_last;
        if (at_form_feed) {
            file->columns += count_characters(file, line) + 1;
            skip_unit(file, '\f');
        }
    }
    return true;
}

void text_file_free(TextFile *file) {
    buffer_free(&file->window);
    buffer_free(&file->line);
}
