/* A CSV file cut into rows and cells, by libcsv. */
#ifndef ANIM_CODEC_CSV_ROWS_H
#define ANIM_CODEC_CSV_ROWS_H

#include "base/diagnostics.h"

/* Only filled cells are kept. */
typedef struct {
    uint32_t column;
    uint32_t offset, length; /* of its text, in the rows' `text` */
    uint32_t start, end;     /* in the source */
} CsvCell;

/* Only rows with a filled cell are kept. */
typedef struct {
    uint32_t first, filled; /* its cells */
    uint32_t extent;        /* one past its last filled column */
    uint32_t width;         /* with any empty cells after that */
    bool follows_blank;
} CsvRow;

/* Zeroed, it has none. */
typedef struct {
    const Source *source;
    char separator;
    size_t count;
    Buffer rows, cells, text;
} CsvRows;

/* The separator is the one that Excel's `sep=` line names, or else `separator`, or if that is 0, whichever of
 * comma, semicolon and tab makes a table. False after a report. Free the rows either way. */
bool csv_rows_read(CsvRows *rows, const Source *source, char separator, Diagnostics *diagnostics);
void csv_rows_free(CsvRows *rows);
/* The commonest `width` of the first rows, and how many of them have it. */
uint32_t csv_usual_width(const CsvRows *rows, size_t *votes);

static inline const CsvRow *csv_row(const CsvRows *rows, size_t index) {
    return (const CsvRow *)rows->rows.data + index;
}

static inline const CsvCell *csv_cell(const CsvRows *rows, const CsvRow *row, size_t index) {
    return (const CsvCell *)rows->cells.data + row->first + index;
}

static inline Str csv_cell_text(const CsvRows *rows, const CsvCell *cell) {
    return (Str){rows->text.data + cell->offset, cell->length};
}

static inline Span csv_cell_span(const CsvRows *rows, const CsvCell *cell) {
    return (Span){rows->source, cell->start, cell->end};
}

static inline Span csv_row_span(const CsvRows *rows, const CsvRow *row) {
    return (Span){rows->source, csv_cell(rows, row, 0)->start, csv_cell(rows, row, row->filled - 1)->end};
}

#endif
