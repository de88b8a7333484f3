#include "text/cell.h"

#include "base/utf8.h"

static bool fits_in_cell(Str grapheme) {
    for (size_t offset = 0; offset < grapheme.length;) {
        int32_t code_point = utf8_next(grapheme, &offset);
        if (code_point < 0 || utf8_is_control(code_point)) {
            return false;
        }
    }
    return grapheme.length > 0 && grapheme.length <= CELL_TEXT_BYTES;
}

Cell cell_from_grapheme(Str grapheme) {
    if (!fits_in_cell(grapheme)) {
        grapheme = str_from("\xef\xbf\xbd");
    }
    Cell cell = {.flags = utf8_grapheme_width(grapheme) == 2 ? CELL_WIDE : 0,
                 .length = (uint8_t)grapheme.length};
    memcpy(cell.text, grapheme.data, grapheme.length);
    return cell;
}
