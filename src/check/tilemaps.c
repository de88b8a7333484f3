/* How a tile map's `cell` cuts its image. */
#include "check/forms.h"
#include "check/images.h"
#include "check/properties.h"

Term form_sheet_grid(Checker *checker, const Node *node, Term term) {
    Term cell = property_read(checker, node, kind_find_property(node->kind, str_from("cell")), (Span){0});
    int columns = 0, rows = 0;
    if (term_failed(term) || term_failed(cell) ||
        !sheet_grid(checker, term.value.internal, cell, &columns, &rows)) {
        return TERM_ERROR;
    }
    return term_constant(value_vector(columns, rows), cell.span);
}
