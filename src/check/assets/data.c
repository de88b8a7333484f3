/* `data` and `read`: JSON, tables and plain text from files. */
#include "base/encoding.h"
#include "base/json.h"
#include "check/assets/assets.h"
#include "check/expr/expr.h"
#include "codec/csv/numbers.h"
#include "codec/csv/table.h"
#include "codec/mistaken_file.h"
#include "scene/json_value.h"

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\n");
}

static const Source *decode_data(Checker *checker, const char *path, Span named_at) {
    Str bytes = buffer_str(&checker->file_bytes);
    checker->at = named_at;
    if (bytes.length >= 4 &&
        (!memcmp(bytes.data, "PK\3\4", 4) || !memcmp(bytes.data, "\xd0\xcf\x11\xe0", 4))) {
        diagnostic_hint(checker_error(checker, named_at, "`%s` is a workbook or an archive, not text", path),
                        "save the sheet as CSV, which Excel calls \"CSV UTF-8\"");
        return NULL;
    }
    const Source *source = source_decode(&checker->work, path, bytes, checker->diagnostics);
    const MistakenFile *mistaken =
        source ? mistaken_file_find(str_from(skip_spaces(source->text.data))) : NULL;
    if (mistaken) {
        diagnostic_hint(checker_error(checker, named_at, "`%s` is %s, not a table or JSON", path,
                                      mistaken->may_be_drawing ? "XML" : mistaken->kind),
                        "%s", mistaken->hint);
        return NULL;
    }
    return source;
}

static Value json_value(Checker *checker, const Source *source) {
    Value value = {0};
    return value_from_json(source, checker->scene_arena, &value, checker->diagnostics) ? value : (Value){0};
}

/* Also true of broken JSON that starts as no table would, so that its own mistake is reported. */
static bool holds_json(Checker *checker, const Source *source) {
    const char *first = skip_spaces(source->text.data);
    if (*first == '[' || *first == '{') {
        char second = *skip_spaces(first + 1);
        if (second == '"' || second == '{' || second == '[') {
            return true;
        }
    }
    Diagnostics *unheard = diagnostics_create();
    if (!unheard) {
        checker_abandon(checker, checker->at, "out of memory");
    }
    Arena tree = {0};
    bool parses = json_read(source, &tree, unheard) != NULL;
    arena_free(&tree);
    diagnostics_free(unheard);
    return parses;
}

static size_t items_size(size_t count) {
    return sizeof(Items) + count * sizeof(Value);
}

static Value cell_value(const CsvColumn *column, Str text) {
    double number = 0;
    return column->point && csv_number(text, column->point, &number) ? value_number(number)
                                                                     : value_string(text);
}

/* One allocation holds the list, its records, their keys and all the text. NULL without memory. */
static const Items *table_records(const CsvTable *table, Arena *arena) {
    const CsvRows *rows = &table->rows;
    size_t count = rows->count - table->header - 1, fields = table->field_count;
    char *room = arena_alloc(arena, items_size(count) + count * items_size(fields) + fields * sizeof(Str) +
                                        rows->text.length + 1);
    if (!room) {
        return NULL;
    }
    Items *list = (Items *)room;
    char *records = room + items_size(count);
    Str *keys = (Str *)(records + count * items_size(fields));
    const char *text = memcpy(keys + fields, rows->text.data, rows->text.length);
    for (const CsvColumn *column = table->columns; column < table->columns + table->column_count; column++) {
        if (column->is_used) {
            Str heading = column->heading;
            keys[column->field] =
                (Str){heading.length ? text + (heading.data - rows->text.data) : "", heading.length};
        }
    }
    list->count = count;
    for (size_t i = 0; i < count; i++) {
        const CsvRow *row = csv_row(rows, table->header + 1 + i);
        Items *record = (Items *)(records + i * items_size(fields));
        record->count = fields;
        record->keys = keys;
        for (size_t j = 0; j < fields; j++) {
            record->values[j].kind = TYPE_NULL;
        }
        for (size_t j = 0; j < row->filled; j++) {
            const CsvCell *cell = csv_cell(rows, row, j);
            const CsvColumn *column = &table->columns[cell->column];
            record->values[column->field] = cell_value(column, (Str){text + cell->offset, cell->length});
        }
        list->values[i] = value_record(record);
    }
    return list;
}

/* The table is on the heap, so the arena may not leave by longjmp while it lives. */
static Value table_value(Checker *checker, const Source *source, char separator) {
    Arena *arena = checker->scene_arena;
    const Arena before = *arena;
    CsvTable table = {0};
    arena->on_failure = NULL;
    bool is_read = csv_table_read(&table, source, separator, checker->diagnostics);
    const Items *records = is_read ? table_records(&table, arena) : NULL;
    size_t cells = records ? records->count * table.field_count : 0;
    arena->on_failure = before.on_failure;
    csv_table_free(&table);
    if (is_read && !records) {
        checker_abandon(checker, checker->at, "out of memory");
    }
    checker_charge(checker, cells, checker->at);
    return records ? value_list(records) : (Value){0};
}

static Value with_origin(Checker *checker, Value value, const char *path) {
    if (value.kind != TYPE_ERROR) {
        origin_spread(&value, origin_add(checker, NULL, path));
    }
    return value;
}

static Value load_json(Checker *checker, const char *path, Span named_at) {
    const Source *source = decode_data(checker, path, named_at);
    return source ? with_origin(checker, json_value(checker, source), path) : (Value){0};
}

static Value load_table(Checker *checker, const char *path, Span named_at, char separator) {
    const Source *source = decode_data(checker, path, named_at);
    if (!source) {
        return (Value){0};
    }
    return with_origin(checker,
                       holds_json(checker, source) ? json_value(checker, source)
                                                   : table_value(checker, source, separator),
                       path);
}

static Value load_csv(Checker *checker, const char *path, Span named_at) {
    return load_table(checker, path, named_at, 0);
}

static bool has_tabs(const Checker *checker) {
    return memchr(buffer_str(&checker->file_bytes).data, '\t', checker->file_bytes.length);
}

static Value load_tsv(Checker *checker, const char *path, Span named_at) {
    return load_table(checker, path, named_at, has_tabs(checker) ? '\t' : 0);
}

/* Excel gives this ending to all that it saves with tabs. */
static Value load_txt(Checker *checker, const char *path, Span named_at) {
    return has_tabs(checker) ? load_table(checker, path, named_at, '\t') : load_json(checker, path, named_at);
}

Term check_data(Checker *checker, AstExpr *const *args, Span span) {
    (void)span;
    Term name = check_expr(checker, args[0], NULL);
    Str path = name.value.kind == TYPE_STRING && name.value.string.length >= 4 ? name.value.string
                                                                               : str_from("    ");
    Str ending = {path.data + path.length - 4, 4};
    return load_file(checker, name,
                     str_is_any_case(ending, ".csv")   ? load_csv
                     : str_is_any_case(ending, ".tsv") ? load_tsv
                     : str_is_any_case(ending, ".txt") ? load_txt
                                                       : load_json);
}

/* In a terminal's output, a CR on its own goes back to write over the line, so it is no line end. */
static Str decode_keeping_returns(Checker *checker, Span named_at) {
    Encoding encoding = ENCODING_UTF8;
    Str bytes = buffer_str(&checker->file_bytes);
    size_t mark = encoding_read_bom(bytes, &encoding);
    char *room = arena_alloc(checker->scene_arena, encoding_room(encoding, bytes.length));
    DecodedText decoded;
    if (!encoding_decode_keeping(encoding, (Str){bytes.data + mark, bytes.length - mark}, KEEP_RETURNS, room,
                                 &decoded)) {
        checker_abandon(checker, named_at, "out of memory");
    }
    return decoded.text;
}

static Value load_text(Checker *checker, const char *path, Span named_at) {
    checker->at = named_at;
    const Source *source =
        source_decode(checker->scene_arena, path, buffer_str(&checker->file_bytes), checker->diagnostics);
    if (!source) {
        return (Value){0};
    }
    Str text = source->text;
    if (text.length > LIMIT_STRING_BYTES) {
        checker_error(checker, named_at, "`%s` is longer than the limit of %zu MiB for a string", path,
                      LIMIT_STRING_BYTES >> 20);
        return (Value){0};
    }
    bool has_escapes = memchr(text.data, '\033', text.length);
    return with_origin(checker, value_string(has_escapes ? decode_keeping_returns(checker, named_at) : text),
                       path);
}

Term check_read(Checker *checker, AstExpr *const *args, Span span) {
    (void)span;
    return load_file(checker, check_expr(checker, args[0], NULL), load_text);
}
