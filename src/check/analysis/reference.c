#include "check/analysis/reference.h"

#include "check/expr/type.h"

void property_write_type(const Property *row, Buffer *out) {
    if (row->form != FORM_PLAIN) {
        buffer_format(out, "%s or list", type_kind_name(row->type));
    } else if (row->or_bool) {
        buffer_format(out, "%s, list or %s", type_kind_name(row->type), type_kind_name(TYPE_BOOL));
    } else if (row->type == TYPE_PAINT) {
        buffer_format(out, "colour, gradient");
    } else if (row->type == TYPE_LIST && row->item != TYPE_ERROR) {
        buffer_format(out, "list of %ss", type_kind_name(row->item));
    } else if (row->type != TYPE_WORD) {
        buffer_format(out, "%s%s", row->is_time ? "time" : type_kind_name(row->type),
                      row->or_vector ? " or vector" : "");
    }
    for (int word = 0; word < WORD_COUNT; word++) {
        if (row->words & WORD_MASK(word)) {
            bool first = (row->words & (WORD_MASK(word) - 1)) == 0;
            const char *separator = !first ? ", " : row->type == TYPE_WORD ? "" : ", or ";
            buffer_format(out, "%s`%s`", separator, word_name(word));
        }
    }
    buffer_format(out, "%s%s", row->constant ? "; constant" : "", row->physical ? "; physics" : "");
}

void property_write_default(const Kind *kind, const Property *row, Buffer *out) {
    if (property_is_readonly(row)) {
        buffer_format(out, "read-only");
    } else if (row->required) {
        buffer_format(out, "required");
    } else if (row->default_doc) {
        buffer_format(out, "%s", row->default_doc);
    } else if (row->fallback) {
        buffer_format(out, "`%s`", row->fallback);
        if (row->grid_fallback) {
            buffer_format(out, " (`%s` on a grid)", row->grid_fallback);
        }
        if (row->yields_to) {
            buffer_format(out, "; `none` if only `%s` is given", kind_property(kind, row->yields_to)->name);
        }
    }
}
