#include "syntax/format.h"

#include "base/limits.h"
#include "syntax/characters.h"
#include "syntax/format_pieces.h"
#include "syntax/parser.h"

#include <setjmp.h>

typedef struct {
    Arena arena;
    Symbols symbols;
    Diagnostics *diagnostics;
    Diagnostics *unheard; /* for parsing the result, whose warnings the original has given already */
    jmp_buf no_memory;
} Formatter;

static void write_repeated(Buffer *out, char c, size_t count) {
    char *room = count ? buffer_reserve(out, count) : NULL;
    if (room) {
        memset(room, c, count);
        out->length += count;
    }
}

static void write_moved_comment(Buffer *out, const Pieces *pieces, const Piece *comment) {
    size_t margin = piece_line_head(pieces, comment).length;
    Str rest = comment->text;
    Str line = text_take_line(&rest);
    buffer_append(out, line.data, line.length);
    while (rest.length > 0) {
        line = text_take_line(&rest);
        if (line.data[0] != '\n') {
            write_repeated(out, ' ', comment->spaces);
            line = (Str){line.data + margin, line.length - margin};
        }
        buffer_append(out, line.data, line.length);
    }
}

static void write_pieces(Buffer *out, const Pieces *pieces) {
    for (size_t i = 0; i < pieces->count && out->length <= LIMIT_FILE_BYTES; i++) {
        const Piece *piece = &pieces->items[i];
        if (piece->omitted) {
            continue;
        }
        write_repeated(out, '\n', piece->breaks);
        write_repeated(out, ' ', piece->spaces);
        if (piece->moves_whole) {
            write_moved_comment(out, pieces, piece);
        } else {
            buffer_append(out, piece->text.data, piece->text.length);
        }
    }
    write_repeated(out, '\n', pieces->count > 0);
}

static Str without_margin(Str line) {
    while (line.length > 0 && char_is_blank(line.data[0])) {
        line = (Str){line.data + 1, line.length - 1};
    }
    return line;
}

static bool piece_equal(const Piece *a, const Piece *b) {
    if (a->roles != b->roles || !piece_is_comment(a)) {
        return a->roles == b->roles && str_equal(a->text, b->text);
    }
    Str first = a->text;
    Str second = b->text;
    while (first.length > 0 || second.length > 0) {
        if (!str_equal(without_margin(text_take_line(&first)), without_margin(text_take_line(&second)))) {
            return false;
        }
    }
    return true;
}

/* Equal tokens that start and end the same statements make the same tree. */
static bool pieces_equal(const Pieces *before, const Pieces *after) {
    size_t matched = 0;
    for (size_t i = 0; i < before->count; i++) {
        const Piece *piece = &before->items[i];
        if (!piece->omitted && (matched == after->count || !piece_equal(piece, &after->items[matched++]))) {
            return false;
        }
    }
    return matched == after->count;
}

static bool formatter_verify(Formatter *formatter, const Pieces *pieces, Str text) {
    Source source = {pieces->source->name, text};
    const AstFile *file = parse_file(&source, &formatter->symbols, formatter->unheard);
    if (!file->has_errors) {
        Pieces again = pieces_read(&formatter->arena, file);
        if (pieces_equal(pieces, &again)) {
            return true;
        }
    }
    diagnostic_hint(report_file(formatter->diagnostics, SEVERITY_ERROR, source.name,
                                "formatting would change what this file means, so it is left as it is"),
                    "this is a fault in the formatter, not in the file");
    return false;
}

static bool formatter_run(Formatter *formatter, const char *name, Str bytes, Buffer *out) {
    if (setjmp(formatter->no_memory)) {
        return report_no_memory(formatter->diagnostics);
    }
    const Source *source = source_decode(&formatter->arena, name, bytes, formatter->diagnostics);
    const AstFile *file = source ? parse_file(source, &formatter->symbols, formatter->diagnostics) : NULL;
    if (!file || file->has_errors) {
        return false;
    }
    Pieces pieces = pieces_read(&formatter->arena, file);
    pieces_lay_out(&formatter->arena, &pieces);
    write_pieces(out, &pieces);
    const char *text = buffer_text(out);
    if (out->failed) {
        return report_no_memory(formatter->diagnostics);
    }
    if (out->length > LIMIT_FILE_BYTES) {
        report_file(formatter->diagnostics, SEVERITY_ERROR, name,
                    "once formatted, this would be past the limit of %zu MiB", LIMIT_FILE_BYTES >> 20);
        return false;
    }
    return formatter_verify(formatter, &pieces, (Str){text, out->length});
}

static void formatter_abandon(void *context, bool over_limit) {
    (void)over_limit;
    longjmp(((Formatter *)context)->no_memory, 1);
}

bool format_source(const char *name, Str bytes, Buffer *out, Diagnostics *diagnostics) {
    Formatter formatter = {.arena = {.on_failure = formatter_abandon, .failure_context = &formatter},
                           .symbols.arena = &formatter.arena,
                           .diagnostics = diagnostics,
                           .unheard = diagnostics_create()};
    if (!formatter.unheard) {
        return report_no_memory(diagnostics);
    }
    buffer_clear(out);
    bool formatted = formatter_run(&formatter, name, bytes, out);
    diagnostics_free(formatter.unheard);
    arena_free(&formatter.arena);
    return formatted;
}
