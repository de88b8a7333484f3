/* Characters to the cells of a grid. They stay in the order written, as a terminal would be sent them. */
#include "base/utf8.h"
#include "text/setter.h"

/* Appends the grapheme that starts at `index` to the layout's text. */
static Str grapheme_append(TextSetter *setter, size_t index) {
    Buffer *text = &setter->scratch->text;
    size_t offset = text->length;
    do {
        char bytes[4];
        buffer_append(text, bytes, utf8_encode((int32_t)setter->codes[index++], bytes));
    } while (index < setter->count && !setter->chars[index].starts_grapheme);
    return text->failed ? str_from(" ") : (Str){text->data + offset, text->length - offset};
}

/* What a cell cannot hold shows as U+FFFD. */
static int grapheme_measure(TextSetter *setter, uint32_t code, Str grapheme) {
    if (grapheme.length == 1 && (code == '\t' || (code >= ' ' && code <= '~'))) {
        return 1;
    }
    bool control = utf8_is_control((int32_t)code);
    if (!control && grapheme.length <= CELL_TEXT_BYTES) {
        return utf8_grapheme_width(grapheme);
    }
    if (text_setter_first_warning(setter, code)) {
        report(setter->diagnostics, SEVERITY_WARNING, setter->request->origin,
               control ? "a cell cannot hold the control character U+%04X, so it shows U+FFFD"
                       : "a cell cannot hold U+%04X with so many marks, so it shows U+FFFD",
               code);
    }
    return cell_from_grapheme(grapheme).flags & CELL_WIDE ? 2 : 1;
}

bool text_measure_cells(TextSetter *setter) {
    Buffer *text = &setter->scratch->text;
    size_t kept = text->length;
    for (size_t i = 0; i < setter->count; i++) {
        TextChar *here = &setter->chars[i];
        here->starts_cluster = here->starts_grapheme;
        if (here->starts_grapheme) {
            here->advance = grapheme_measure(setter, setter->codes[i], grapheme_append(setter, i));
            text->length = kept;
        }
    }
    return !text->failed;
}

static void cell_place(TextSetter *setter, const TextSpan *span, size_t offset) {
    PlacedCell cell = {.column = (int32_t)setter->pen,
                       .row = (int32_t)setter->line,
                       .offset = (uint32_t)offset,
                       .length = (uint32_t)(setter->scratch->text.length - offset),
                       .fill = span->has_fill ? span->fill : 0,
                       .background = span->background,
                       .has_fill = span->has_fill,
                       .bold = span->bold};
    buffer_append(&setter->scratch->cells, &cell, sizeof cell);
}

static void spaces_set(TextSetter *setter, const TextSpan *span, int count) {
    Buffer *text = &setter->scratch->text;
    for (int i = 0; i < count; i++) {
        if (pixel_alpha(span->background) > 0) {
            size_t offset = text->length;
            buffer_append_byte(text, ' ');
            cell_place(setter, span, offset);
        }
        setter->pen++;
    }
}

bool text_set_cells(TextSetter *setter, size_t start, size_t end) {
    TextScratch *scratch = setter->scratch;
    for (size_t i = start; i < end; i++) {
        const TextSpan *span = text_setter_span(setter, i);
        if (setter->codes[i] == '\t') {
            spaces_set(setter, span, (int)(text_next_tab_stop(setter, setter->pen) - setter->pen));
        } else if (setter->codes[i] == ' ' && (i + 1 == end || setter->chars[i + 1].starts_grapheme)) {
            spaces_set(setter, span, 1);
        } else if (setter->chars[i].advance > 0) {
            size_t offset = scratch->text.length;
            grapheme_append(setter, i);
            cell_place(setter, span, offset);
            setter->pen += setter->chars[i].advance;
        }
    }
    return !scratch->text.failed && !scratch->cells.failed;
}
