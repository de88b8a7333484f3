/* A spreadsheet's table, saved as CSV or TSV: where its header is, and which columns are numbers. */
#ifndef ANIM_CODEC_CSV_TABLE_H
#define ANIM_CODEC_CSV_TABLE_H

#include "codec/csv/rows.h"

typedef struct {
    Str heading;
    bool is_used;   /* it has a heading or a filled cell */
    uint32_t field; /* its place among the used columns */
    char point;     /* for csv_number; 0 in a column of text */
} CsvColumn;

/* Zeroed, it is ready to be read into. */
typedef struct {
    CsvRows rows;
    size_t header; /* the rows after this one are the records */
    CsvColumn *columns;
    size_t column_count, field_count;
    Arena arena;
} CsvTable;

/* `separator` is as for csv_rows_read. False after a report. Free the table either way. */
bool csv_table_read(CsvTable *table, const Source *source, char separator, Diagnostics *diagnostics);
void csv_table_free(CsvTable *table);

#endif
