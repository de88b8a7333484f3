/* A spreadsheet's table, with its separator found and then with it given. */
#include "codec/csv/numbers.h"
#include "codec/csv/table.h"
#include "targets.h"

#include <math.h>

/* What those who make records of a table rely on. */
static void require_sound(const CsvTable *table) {
    const CsvRows *rows = &table->rows;
    for (size_t i = table->header + 1; i < rows->count; i++) {
        const CsvRow *row = csv_row(rows, i);
        for (size_t j = 0; j < row->filled; j++) {
            const CsvCell *cell = csv_cell(rows, row, j);
            REQUIRE(cell->start <= cell->end && cell->end <= rows->source->text.length);
            REQUIRE((size_t)cell->offset + cell->length <= rows->text.length);
            REQUIRE(cell->column < table->column_count);
            const CsvColumn *column = &table->columns[cell->column];
            REQUIRE(column->is_used && column->field < table->field_count);
            double value = 0;
            bool is_number = column->point && csv_number(csv_cell_text(rows, cell), column->point, &value);
            REQUIRE(!is_number || isfinite(value));
        }
    }
}

static void read_table(Str input, char separator) {
    Diagnostics *diagnostics = diagnostics_create();
    Arena arena = {0};
    CsvTable table = {0};
    const Source *source = source_decode(&arena, "fuzz.csv", input, diagnostics);
    bool is_read = source && csv_table_read(&table, source, separator, diagnostics);
    if (is_read) {
        require_sound(&table);
    }
    csv_table_free(&table);
    arena_free(&arena);
    fuzz_finish(diagnostics, is_read);
}

void fuzz_csv(Str input) {
    read_table(input, 0);
    read_table(input, '\t');
}
