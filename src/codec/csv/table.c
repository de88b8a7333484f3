#include "codec/csv/table.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/symbol.h"
#include "codec/csv/numbers.h"

/* The header is looked for in this many rows. */
#define MOST_TITLE_ROWS 50

/* Finding the header. */

static bool is_number(const CsvRows *rows, const CsvCell *cell, double *value) {
    Str text = csv_cell_text(rows, cell);
    return csv_number(text, '.', value) || csv_number(text, ',', value);
}

/* Years are left out, since they often head columns. */
static size_t count_numbers(const CsvRows *rows, const CsvRow *row) {
    size_t count = 0;
    for (size_t i = 0; i < row->filled; i++) {
        const CsvCell *cell = csv_cell(rows, row, i);
        double value;
        count += is_number(rows, cell, &value) && !(cell->length == 4 && value >= 1800 && value < 2200);
    }
    return count;
}

/* One past the last column that the first rows fill, leaving out a single row that sticks out. */
static uint32_t table_extent(const CsvRows *rows, uint32_t width) {
    uint32_t extent = 0;
    for (size_t i = 0; i < rows->count && i < 4 * (size_t)MOST_TITLE_ROWS; i++) {
        uint32_t own = csv_row(rows, i)->extent;
        extent = own > extent && own <= width ? own : extent;
    }
    return extent;
}

/* A title, a comment or a line of metadata stops short of the table's right edge. */
static bool is_title(const CsvRows *rows, size_t index, uint32_t extent) {
    const CsvRow *row = csv_row(rows, index);
    if (row->extent >= extent) {
        return false;
    }
    if (row->filled == 1 || csv_cell_text(rows, csv_cell(rows, row, 0)).data[0] == '#') {
        return true;
    }
    for (size_t i = index + 1; i < rows->count && i < MOST_TITLE_ROWS; i++) {
        const CsvRow *later = csv_row(rows, i);
        if (later->extent >= extent) {
            return later->follows_blank && later->filled > row->filled &&
                   count_numbers(rows, later) < later->filled;
        }
    }
    return false;
}

static bool report_unclear_title(const CsvRows *rows, size_t index, const char *hint,
                                 Diagnostics *diagnostics) {
    diagnostic_hint(report(diagnostics, SEVERITY_ERROR, csv_row_span(rows, csv_row(rows, index)),
                           "this line could be a title above the table, or its header"),
                    "%s", hint);
    return false;
}

/* With one column, a title is as wide as the header, so only the numbers below them tell the two apart. */
static bool find_lone_heading(CsvTable *table, Diagnostics *diagnostics) {
    const CsvRows *rows = &table->rows;
    size_t first_number = rows->count, last_after_blank = 0;
    double value;
    while (first_number > 0 && is_number(rows, csv_cell(rows, csv_row(rows, first_number - 1), 0), &value)) {
        first_number--;
    }
    for (size_t i = 1; i < first_number && i < MOST_TITLE_ROWS; i++) {
        last_after_blank = csv_row(rows, i)->follows_blank ? i : last_after_blank;
    }
    if (last_after_blank > 0 && last_after_blank + 1 == first_number && first_number < rows->count) {
        table->header = last_after_blank;
    } else if (last_after_blank == 1) {
        return report_unclear_title(rows, 0, "remove a title, or the blank row below a header", diagnostics);
    }
    return true;
}

static bool find_header(CsvTable *table, Diagnostics *diagnostics) {
    const CsvRows *rows = &table->rows;
    size_t votes, index = 0;
    uint32_t extent = table_extent(rows, csv_usual_width(rows, &votes));
    bool has_one_column = true;
    for (size_t i = 0; has_one_column && i < rows->count; i++) {
        has_one_column =
            csv_row(rows, i)->filled == 1 && csv_row(rows, i)->extent == csv_row(rows, 0)->extent;
    }
    if (has_one_column && !find_lone_heading(table, diagnostics)) {
        return false;
    }
    while (!has_one_column && index + 1 < rows->count && index < MOST_TITLE_ROWS &&
           is_title(rows, index, extent)) {
        table->header = ++index;
    }
    const CsvRow *header = csv_row(rows, table->header);
    size_t numbers = count_numbers(rows, header);
    if (index > 0 && numbers > 0 && !header->follows_blank) {
        return report_unclear_title(
            rows, index - 1, "leave a blank row below a title, or give every column a heading", diagnostics);
    }
    if (numbers == header->filled) {
        diagnostic_hint(report(diagnostics, SEVERITY_NOTE, csv_row_span(rows, header),
                               "this row of numbers is taken as the header, so it is not among the records"),
                        "if it is data, add a row of headings above it");
    }
    return true;
}

/* Sheets often end in a total or a footnote. Dropping one would be a guess, so it stays a record. */
static void note_footer(const CsvTable *table, Diagnostics *diagnostics) {
    const CsvRows *rows = &table->rows;
    const CsvRow *last = csv_row(rows, rows->count - 1);
    Str label = csv_trim(csv_cell_text(rows, csv_cell(rows, last, 0)));
    bool is_total = str_is_any_case(label, "total") || str_is_any_case(label, "grand total");
    bool is_footnote = last->follows_blank && last->filled == 1 && table->field_count > 1;
    if (rows->count > table->header + 2 && (is_total || is_footnote)) {
        diagnostic_hint(report(diagnostics, SEVERITY_NOTE, csv_row_span(rows, last),
                               "this row looks like a %s, but it is a record like the others",
                               is_total ? "total" : "footnote"),
                        "to leave it out, write `slice(rows, 0, len(rows) - 1)`");
    }
}

/* Databases and Markdown part cells with bars. A bar may be text too, so it separates only after `sep=|`. */
static void note_bars(const CsvTable *table, Diagnostics *diagnostics) {
    const CsvRows *rows = &table->rows;
    const CsvRow *header = csv_row(rows, table->header);
    Str heading = csv_cell_text(rows, csv_cell(rows, header, 0));
    if (table->field_count == 1 && rows->separator != '|' && memchr(heading.data, '|', heading.length)) {
        diagnostic_hint(report(diagnostics, SEVERITY_NOTE, csv_row_span(rows, header),
                               "the table has one column, because `|` doesn't separate cells"),
                        "if it should, add a first line `sep=|`");
    }
}

/* Naming the columns. */

static bool check_row_widths(const CsvTable *table, Diagnostics *diagnostics) {
    const CsvRows *rows = &table->rows;
    const CsvRow *header = csv_row(rows, table->header);
    bool noted = false;
    for (const CsvRow *row = header + 1; row < csv_row(rows, rows->count); row++) {
        if (row->extent > header->width) {
            Diagnostic *error =
                report(diagnostics, SEVERITY_ERROR, csv_row_span(rows, row),
                       "this row has %u cells, but the header has %u", row->extent, header->width);
            diagnostic_hint(error, "a cell that holds the separator needs quotes around it, and a title "
                                   "needs a blank row below it");
            diagnostic_trail(error, csv_row_span(rows, header), "the header is here");
            return false;
        }
        if (row->width < header->extent && !noted) {
            noted = true;
            report(diagnostics, SEVERITY_NOTE, csv_row_span(rows, row),
                   "this row has %u of the header's %u cells, so the rest are `null`", row->width,
                   header->extent);
        }
    }
    return true;
}

static bool report_too_large(const CsvTable *table, Diagnostics *diagnostics) {
    report(diagnostics, SEVERITY_ERROR, csv_row_span(&table->rows, csv_row(&table->rows, table->header)),
           "the table has more cells than the limit of %d", LIMIT_LIST_ITEMS);
    return false;
}

/* Columns with neither a heading nor a cell are a spreadsheet's margins. */
static bool find_columns(CsvTable *table, Diagnostics *diagnostics) {
    const CsvRows *rows = &table->rows;
    for (size_t i = table->header; i < rows->count; i++) {
        size_t extent = csv_row(rows, i)->extent;
        table->column_count = extent > table->column_count ? extent : table->column_count;
    }
    if (table->column_count > LIMIT_LIST_ITEMS) {
        return report_too_large(table, diagnostics);
    }
    table->columns = arena_array(&table->arena, table->column_count, sizeof *table->columns);
    if (!table->columns) {
        return report_no_memory(diagnostics);
    }
    for (size_t i = table->header; i < rows->count; i++) {
        for (size_t j = 0; j < csv_row(rows, i)->filled; j++) {
            const CsvCell *cell = csv_cell(rows, csv_row(rows, i), j);
            CsvColumn *column = &table->columns[cell->column];
            if (!column->is_used) {
                column->is_used = true;
                column->heading = i == table->header ? csv_trim(csv_cell_text(rows, cell)) : str_from("");
            }
        }
    }
    for (size_t i = 0; i < table->column_count; i++) {
        table->columns[i].field = (uint32_t)table->field_count;
        table->field_count += table->columns[i].is_used;
    }
    return (rows->count - table->header - 1) * table->field_count <= LIMIT_LIST_ITEMS ||
           report_too_large(table, diagnostics);
}

static bool report_repeated_heading(const CsvTable *table, size_t second, Diagnostics *diagnostics) {
    Str heading = table->columns[second].heading;
    size_t first = 0;
    while (!table->columns[first].is_used || !str_equal(table->columns[first].heading, heading)) {
        first++;
    }
    Span span = csv_row_span(&table->rows, csv_row(&table->rows, table->header));
    Diagnostic *error =
        heading.length == 0
            ? report(diagnostics, SEVERITY_ERROR, span, "columns %zu and %zu have no heading", first + 1,
                     second + 1)
            : report(diagnostics, SEVERITY_ERROR, span, "columns %zu and %zu both have the heading \"%.*s\"",
                     first + 1, second + 1, STR_ARGS(heading));
    diagnostic_hint(error, "headings name the fields of each record, so give each column its own");
    return false;
}

static bool check_headings(CsvTable *table, Diagnostics *diagnostics) {
    Symbols seen = {.arena = &table->arena};
    for (size_t i = 0; i < table->column_count; i++) {
        const CsvColumn *column = &table->columns[i];
        if (column->is_used && !symbol_intern(&seen, column->heading)) {
            return report_no_memory(diagnostics);
        }
        if (column->is_used && seen.count == column->field) {
            return report_repeated_heading(table, i, diagnostics);
        }
    }
    return true;
}

/* Telling numbers from text. */

/* What a column's cells could be. Each cell here is the first of its sort, or NULL. */
typedef struct {
    size_t numbers, others;
    bool has_code;              /* such as 007 */
    const CsvCell *other;       /* no number at all */
    const CsvCell *needs_stop;  /* 1.5 */
    const CsvCell *needs_comma; /* 1,5 */
    const CsvCell *either;      /* 1.234, which is another number with decimal commas */
    const CsvCell *tenths;      /* 1.9 */
    const CsvCell *padded;      /* 1.10 */
} ColumnScan;

static void scan_cell(ColumnScan *scan, const CsvCell *cell, Str text) {
    double by_stop = 0, by_comma = 0;
    bool has_mark = memchr(text.data, '.', text.length) || memchr(text.data, ',', text.length);
    bool stop = csv_number(text, '.', &by_stop), comma = has_mark ? csv_number(text, ',', &by_comma) : stop;
    const CsvCell **first = !stop && !comma                   ? &scan->other
                            : !comma                          ? &scan->needs_stop
                            : !stop                           ? &scan->needs_comma
                            : has_mark && by_stop != by_comma ? &scan->either
                                                              : NULL;
    if (first && !*first) {
        *first = cell;
    }
    const char *end = text.data + text.length;
    if (stop && !scan->tenths && text.length > 2 && end[-2] == '.') {
        scan->tenths = cell;
    } else if (stop && !scan->padded && text.length > 3 && end[-3] == '.' && end[-1] == '0') {
        scan->padded = cell;
    }
    scan->numbers += stop || comma;
    scan->others += !stop && !comma;
    scan->has_code |= (stop || comma) && csv_has_leading_zero(text);
}

static bool is_numeric(const ColumnScan *scan) {
    return !scan->other && !scan->has_code && !(scan->needs_stop && scan->needs_comma);
}

/* Says why a column that is mostly numbers is text. */
static void note_text_column(const CsvTable *table, const CsvColumn *column, const ColumnScan *scan,
                             Diagnostics *diagnostics) {
    const CsvCell *cell = scan->other ? scan->other : scan->needs_comma;
    if (scan->has_code || scan->numbers <= scan->others) {
        return;
    }
    const char *cause = scan->other        ? "this cell is no number"
                        : scan->needs_stop ? "it has both decimal commas and decimal points"
                                           : "decimal commas don't count where commas separate the cells";
    diagnostic_hint(
        report(diagnostics, SEVERITY_NOTE, csv_cell_span(&table->rows, cell),
               "the column \"%.*s\" is read as text, because %s", STR_ARGS(column->heading), cause),
        "%s",
        scan->other ? "empty the cell, or convert each with `number(…)`, which gives `null` for this one"
        : scan->needs_stop ? "give all its cells the same decimal mark"
                           : "save the file with tabs or semicolons, or convert each cell with "
                             "`number(replace(replace(…, \".\", \"\"), \",\", \".\"))`");
}

/* A spreadsheet pads all of a column's decimals or none, so 1.10 beside 1.9 may well be a version. */
static void note_versions(const CsvTable *table, const ColumnScan *scan, Diagnostics *diagnostics) {
    if (scan->tenths && scan->padded) {
        Str text = csv_cell_text(&table->rows, scan->padded);
        diagnostic_hint(report(diagnostics, SEVERITY_NOTE, csv_cell_span(&table->rows, scan->padded),
                               "`%.*s` is read as a number, so it loses its last zero", STR_ARGS(text)),
                        "if these are versions, write them as `v%.*s`, which stays text", STR_ARGS(text));
    }
}

/* The decimal mark for a column that doesn't show its own, from what the others show. 0 if that is unclear.
 */
static char inherited_point(char separator, bool file_has_stops, bool file_has_commas, Str example) {
    if (separator == ',') {
        return file_has_commas && !file_has_stops ? 0 : '.';
    }
    if (file_has_stops || file_has_commas) {
        return !file_has_commas ? '.' : !file_has_stops ? ',' : 0;
    }
    return separator != ';' ? '.' : memchr(example.data, ',', example.length) ? ',' : 0;
}

static bool report_unclear_number(const CsvTable *table, const CsvCell *cell, Diagnostics *diagnostics) {
    Str text = csv_cell_text(&table->rows, cell);
    double by_stop = 0, by_comma = 0;
    char first[NUMBER_TEXT_SIZE], second[NUMBER_TEXT_SIZE];
    csv_number(text, '.', &by_stop);
    csv_number(text, ',', &by_comma);
    diagnostic_hint(
        report(diagnostics, SEVERITY_ERROR, csv_cell_span(&table->rows, cell),
               "`%.*s` could be %s or %s, and the file's other numbers don't tell which", STR_ARGS(text),
               number_text(by_stop, first), number_text(by_comma, second)),
        "save the column without thousands separators, or with more or fewer than three decimals");
    return false;
}

static bool find_number_columns(CsvTable *table, Diagnostics *diagnostics) {
    const CsvRows *rows = &table->rows;
    ColumnScan *scans = arena_array(&table->arena, table->field_count, sizeof *scans);
    if (!scans) {
        return report_no_memory(diagnostics);
    }
    for (size_t i = table->header + 1; i < rows->count; i++) {
        for (size_t j = 0; j < csv_row(rows, i)->filled; j++) {
            const CsvCell *cell = csv_cell(rows, csv_row(rows, i), j);
            scan_cell(&scans[table->columns[cell->column].field], cell, csv_cell_text(rows, cell));
        }
    }
    bool has_stops = false, has_commas = false;
    for (size_t i = 0; i < table->field_count; i++) {
        has_stops |= is_numeric(&scans[i]) && scans[i].needs_stop;
        has_commas |= is_numeric(&scans[i]) && scans[i].needs_comma;
    }
    for (CsvColumn *column = table->columns; column < table->columns + table->column_count; column++) {
        if (!column->is_used) {
            continue;
        }
        const ColumnScan *scan = &scans[column->field];
        if (!is_numeric(scan) || (scan->needs_comma && rows->separator == ',')) {
            note_text_column(table, column, scan, diagnostics);
        } else if (scan->needs_stop || scan->needs_comma || !scan->either) {
            column->point = scan->needs_comma ? ',' : '.';
            note_versions(table, scan, diagnostics);
        } else {
            column->point =
                inherited_point(rows->separator, has_stops, has_commas, csv_cell_text(rows, scan->either));
            if (!column->point) {
                return report_unclear_number(table, scan->either, diagnostics);
            }
        }
    }
    return true;
}

bool csv_table_read(CsvTable *table, const Source *source, char separator, Diagnostics *diagnostics) {
    if (!csv_rows_read(&table->rows, source, separator, diagnostics)) {
        return false;
    }
    if (table->rows.count == 0) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, source->name, "the table is empty"),
                        "its first row names the columns, and each further row is a record");
        return false;
    }
    if (!find_header(table, diagnostics) || !check_row_widths(table, diagnostics) ||
        !find_columns(table, diagnostics) || !check_headings(table, diagnostics)) {
        return false;
    }
    note_footer(table, diagnostics);
    note_bars(table, diagnostics);
    return find_number_columns(table, diagnostics);
}

void csv_table_free(CsvTable *table) {
    csv_rows_free(&table->rows);
    arena_free(&table->arena);
}
