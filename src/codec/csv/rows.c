#include "codec/csv/rows.h"

#include "base/limits.h"
#include "codec/csv/numbers.h"

#include <csv.h>

/* The rows that decide the separator and the width. */
#define SAMPLE_ROWS 200
/* A header may have as many cells as the table below it. This stops what is far past the limit early. */
#define MOST_CELLS (2 * (size_t)LIMIT_LIST_ITEMS)

typedef enum {
    FAULT_NONE,
    FAULT_MEMORY,
    FAULT_QUOTE,
    FAULT_LONG_CELL,
    FAULT_MANY_CELLS
} Fault;

typedef struct {
    CsvRows *rows;
    char quote;          /* 0 if quotes are ordinary characters */
    uint32_t start, end; /* of the present cell in the source, as far as libcsv has read */
    CsvRow row;
    Fault fault;
} Splitter;

static bool is_padding(char byte) {
    return byte == ' ' || byte == '\t';
}

/* libcsv's strict mode would refuse the inch mark in `5" disk`, and its lax mode lets a quote that is never
 * closed swallow the cells after it. So it runs lax, and this checks the cells that start with a quote. */
static bool is_well_quoted(Str written, Str text) {
    size_t quotes = 0;
    for (size_t i = 0; i < text.length; i++) {
        quotes += text.data[i] == '"';
    }
    return written.length == text.length + quotes + 2 && written.data[written.length - 1] == '"';
}

static void add_cell(void *bytes, size_t length, void *data) {
    Splitter *splitter = data;
    CsvRows *rows = splitter->rows;
    const char *source = rows->source->text.data;
    uint32_t start = splitter->start, end = splitter->end;
    while (start < end && is_padding(source[start])) {
        start++;
    }
    while (start < end && is_padding(source[end - 1])) {
        end--;
    }
    Str text = {length ? bytes : "", length};
    bool is_quoted = start < end && source[start] == splitter->quote;
    splitter->start = start;
    if (is_quoted && !is_well_quoted((Str){source + start, end - start}, text)) {
        splitter->fault = FAULT_QUOTE;
    } else if (length > LIMIT_STRING_BYTES) {
        splitter->fault = FAULT_LONG_CELL;
    } else if (splitter->row.first + splitter->row.width > MOST_CELLS) {
        splitter->fault = FAULT_MANY_CELLS;
    } else {
        splitter->start = splitter->end + 1;
    }
    CsvRow *row = &splitter->row;
    if (csv_trim(text).length > 0) {
        CsvCell cell = {row->width, (uint32_t)rows->text.length, (uint32_t)length, start, end};
        buffer_append(&rows->cells, &cell, sizeof cell);
        buffer_append(&rows->text, text.data, length);
        row->filled++;
        row->extent = row->width + 1;
    }
    row->width++;
}

static void end_row(int terminator, void *data) {
    (void)terminator;
    Splitter *splitter = data;
    CsvRow row = splitter->row;
    if (row.filled > 0) {
        buffer_append(&splitter->rows->rows, &row, sizeof row);
        splitter->rows->count++;
    }
    splitter->row = (CsvRow){.first = row.first + row.filled, .follows_blank = row.filled == 0};
    splitter->start = splitter->fault ? splitter->start : splitter->end + 1;
}

/* Replaces the rows with at most `most` from `start` on. libcsv gives no places, so it is fed up to each
 * byte that may end a cell. */
static Splitter split_quoted_by(CsvRows *rows, char separator, char quote, uint32_t start, size_t most) {
    Splitter splitter = {rows, quote, .start = start};
    Str text = rows->source->text;
    rows->separator = separator;
    rows->count = 0;
    buffer_clear(&rows->rows);
    buffer_clear(&rows->cells);
    buffer_clear(&rows->text);
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_quote(&parser, (unsigned char)quote);
    csv_set_blk_size(&parser, 128 + text.length / 8); /* its buffer grows by this much at a time */
    for (size_t at = start; at < text.length && !splitter.fault && rows->count < most;
         at = splitter.end + 1) {
        splitter.end = (uint32_t)at;
        while (splitter.end < text.length && text.data[splitter.end] != separator &&
               text.data[splitter.end] != '\n') {
            splitter.end++;
        }
        size_t length = splitter.end - at + (splitter.end < text.length);
        if (csv_parse(&parser, text.data + at, length, add_cell, end_row, &splitter) != length) {
            splitter.fault = FAULT_MEMORY;
        }
    }
    if (!splitter.fault && rows->count < most) {
        splitter.end = (uint32_t)text.length;
        csv_fini(&parser, add_cell, end_row, &splitter);
    }
    csv_free(&parser);
    if (rows->rows.failed || rows->cells.failed || rows->text.failed) {
        splitter.fault = FAULT_MEMORY;
        rows->count = 0;
    }
    return splitter;
}

/* Between tabs, Excel quotes cells, but Google Sheets and the standard for TSV take a quote as it stands. */
static Splitter split(CsvRows *rows, char separator, uint32_t start, size_t most) {
    Splitter splitter = split_quoted_by(rows, separator, '"', start, most);
    return splitter.fault == FAULT_QUOTE && separator == '\t'
               ? split_quoted_by(rows, separator, '\0', start, most)
               : splitter;
}

uint32_t csv_usual_width(const CsvRows *rows, size_t *votes) {
    size_t count = rows->count < SAMPLE_ROWS ? rows->count : SAMPLE_ROWS;
    uint32_t usual = 0;
    *votes = 0;
    for (size_t i = 0; i < count && *votes <= count / 2; i++) {
        uint32_t width = csv_row(rows, i)->width;
        size_t same = 0;
        for (size_t j = i; j < count; j++) {
            same += csv_row(rows, j)->width == width;
        }
        if (same > *votes || (same == *votes && width > usual)) {
            *votes = same;
            usual = width;
        }
    }
    return usual;
}

/* Whether there are commas below the row `header`, and all are unquoted and in numbers such as 1,5. A
 * spreadsheet that separated by commas would have quoted those. */
static bool commas_are_decimal(const CsvRows *rows, size_t header) {
    double number;
    bool found = false;
    for (size_t i = header + 1; i < rows->count; i++) {
        const CsvRow *row = csv_row(rows, i);
        for (size_t j = 0; j < row->filled; j++) {
            Str text = span_text(csv_cell_span(rows, csv_cell(rows, row, j)));
            bool has_comma = memchr(text.data, ',', text.length);
            if (has_comma && !csv_number(text, ',', &number)) {
                return false;
            }
            found |= has_comma;
        }
    }
    return found;
}

static bool has_comma_number(const CsvRows *rows, const CsvRow *row) {
    double number;
    for (size_t i = 0; i < row->filled; i++) {
        Str text = csv_cell_text(rows, csv_cell(rows, row, i));
        if (memchr(text.data, ',', text.length) && csv_number(text, ',', &number)) {
            return true;
        }
    }
    return false;
}

/* Decimal commas can make the rows look comma-separated, but not the header, which holds no such number. */
static bool has_header_over_decimals(const CsvRows *rows) {
    size_t header = 0;
    while (header < rows->count && csv_row(rows, header)->filled < 2) {
        header++;
    }
    return header < rows->count && commas_are_decimal(rows, header) &&
           (header == 0 || !has_comma_number(rows, csv_row(rows, header)));
}

/* How well a separator suits the start of the file. */
typedef struct {
    size_t votes; /* the rows of the usual width, or if that is one cell, 0 */
    bool is_faulty, splits_first_row;
} Trial;

static bool try_separator(CsvRows *rows, char separator, Trial *trial) {
    Fault fault = split(rows, separator, 0, SAMPLE_ROWS).fault;
    trial->is_faulty = fault != FAULT_NONE;
    trial->splits_first_row = rows->count > 0 && csv_row(rows, 0)->width > 1;
    if (csv_usual_width(rows, &trial->votes) < 2) {
        trial->votes = 0;
    }
    return fault != FAULT_MEMORY;
}

/* 0 after a report. */
static char choose_separator(CsvRows *rows, Diagnostics *diagnostics) {
    Trial tab, comma, semicolon;
    if (!try_separator(rows, '\t', &tab) || !try_separator(rows, ',', &comma) ||
        !try_separator(rows, ';', &semicolon)) {
        report_no_memory(diagnostics);
        return 0;
    }
    /* From here on, the rows are those that semicolons give. */
    if (tab.votes > 0 && tab.votes >= comma.votes && tab.votes >= semicolon.votes) {
        return '\t';
    }
    if (semicolon.votes == 0) {
        /* A single column with decimal commas has no semicolon to show for it. */
        return !semicolon.is_faulty && !comma.splits_first_row && commas_are_decimal(rows, 0) ? ';' : ',';
    }
    if (!semicolon.is_faulty && has_header_over_decimals(rows)) {
        return ';';
    }
    if (comma.votes == 0 && !comma.is_faulty && !semicolon.splits_first_row && semicolon.votes == 1) {
        return ',';
    }
    if (comma.votes != semicolon.votes || comma.is_faulty != semicolon.is_faulty) {
        bool prefers_comma =
            comma.votes != semicolon.votes ? comma.votes > semicolon.votes : semicolon.is_faulty;
        return prefers_comma ? ',' : ';';
    }
    diagnostic_hint(report(diagnostics, SEVERITY_ERROR, csv_row_span(rows, csv_row(rows, 0)),
                           "either commas or semicolons could separate the cells of this file"),
                    "add a first line that says which: `sep=,` or `sep=;`");
    return 0;
}

/* Returns the length of Excel's `sep=;` line, or 0. Saving such a file again may quote it or pad it. */
static uint32_t read_separator_line(Str text, char *separator) {
    const char *line = text.data + (text.data[0] == '"');
    size_t length = strcspn(line, "\n");
    if (length < 5 || !str_is_any_case((Str){line, 4}, "sep=") || line[4] == '"' || (line[4] & 0x80) ||
        strspn(line + 5, "\",;\t ") != length - 5) {
        return 0;
    }
    *separator = line[4];
    return (uint32_t)(line + length - text.data);
}

static bool report_fault(const Splitter *splitter, Diagnostics *diagnostics) {
    Span span = {splitter->rows->source, splitter->start, splitter->start + 1};
    switch (splitter->fault) {
    case FAULT_NONE:
        return true;
    case FAULT_MEMORY:
        return report_no_memory(diagnostics);
    case FAULT_QUOTE:
        diagnostic_hint(
            report(diagnostics, SEVERITY_ERROR, span, "this quote is not closed at the end of its cell"),
            "put the whole cell in quotes, and double those inside it: \"a \"\"big\"\" one\"");
        break;
    case FAULT_LONG_CELL:
        report(diagnostics, SEVERITY_ERROR, span, "this cell is longer than the limit of %zu MiB",
               LIMIT_STRING_BYTES >> 20);
        break;
    case FAULT_MANY_CELLS:
        report(diagnostics, SEVERITY_ERROR, span, "the table has more cells than the limit of %d",
               LIMIT_LIST_ITEMS);
        break;
    }
    return false;
}

bool csv_rows_read(CsvRows *rows, const Source *source, char separator, Diagnostics *diagnostics) {
    rows->source = source;
    uint32_t start = read_separator_line(source->text, &separator);
    separator = separator ? separator : choose_separator(rows, diagnostics);
    if (!separator) {
        return false;
    }
    Splitter splitter = split(rows, separator, start, SIZE_MAX);
    return report_fault(&splitter, diagnostics);
}

void csv_rows_free(CsvRows *rows) {
    buffer_free(&rows->rows);
    buffer_free(&rows->cells);
    buffer_free(&rows->text);
}
