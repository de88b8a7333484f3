#include "codec/format.h"

static const Format formats[] = {
    {"gif", .encoder_create = gif_encoder_create},
    {"apng", .encoder_create = apng_encoder_create},
    {"png", .still = &png_still},
    {"ppm", .still = &ppm_still},
    {"txt", .is_text = true, .still = &txt_still},
    {"ans", .is_text = true, .still = &ans_still},
};

size_t format_count(void) {
    return COUNT_OF(formats);
}

const Format *format_at(size_t index) {
    return &formats[index];
}

const Format *format_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (format_can_write(&formats[i]) && str_is_any_case(name, formats[i].name)) {
            return &formats[i];
        }
    }
    return NULL;
}

void format_hint_choices(Diagnostic *diagnostic, Str typed) {
    Suggestion suggestion = {.typed = typed};
    Buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        suggestion_offer(&suggestion, str_from(formats[i].name));
        buffer_append_text(&names, i == 0 ? "" : i + 1 < COUNT_OF(formats) ? ", " : " or ");
        buffer_append_text(&names, formats[i].name);
    }
    if (typed.length > 0 && suggestion.best.data) {
        diagnostic_hint(diagnostic, "did you mean `.%.*s`?", STR_ARGS(suggestion.best));
    }
    diagnostic_hint(diagnostic, "give %s as the extension or with `--format`", buffer_text(&names));
    buffer_free(&names);
}
