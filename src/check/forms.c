#include "check/forms.h"

#include "check/properties.h"

Term form_compute(Checker *checker, const Node *node, const Property *property) {
    static FormFunction *const functions[] = {
        [FORM_FONTS] = form_fonts,           [FORM_SHEET_GRID] = form_sheet_grid, [FORM_SPRITE] = form_sprite,
        [FORM_SPRITE_BOX] = form_sprite_box, [FORM_SHEET] = form_sheet,
    };
    Term input =
        property->reads[0] ? property_read(checker, node, property->reads[0], (Span){0}) : TERM_ERROR;
    return functions[property->form](checker, node, input);
}
