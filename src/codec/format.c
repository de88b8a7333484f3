#include "codec/format.h"

static const FormatInfo formats[] = {
    [FORMAT_GIF] = {"gif", .encoder_create = gif_encoder_create},
    [FORMAT_APNG] = {"apng", .encoder_create = apng_encoder_create},
    [FORMAT_PNG] = {"png", .still = &png_still},
    [FORMAT_PPM] = {"ppm", .still = &ppm_still},
    [FORMAT_TXT] = {"txt", .still = &txt_still},
    [FORMAT_ANS] = {"ans", .still = &ans_still},
};

const FormatInfo *format_info(Format format) {
    return &formats[format];
}

/* `lower` holds only letters. */
static bool name_matches(Str name, const char *lower) {
    size_t i = 0;
    while (i < name.length && lower[i] && (name.data[i] | 0x20) == lower[i]) {
        i++;
    }
    return i == name.length && !lower[i];
}

Format format_from_name(Str name) {
    for (size_t i = FORMAT_UNSET + 1; i < COUNT_OF(formats); i++) {
        if (name_matches(name, formats[i].name)) {
            return (Format)i;
        }
    }
    return FORMAT_UNSET;
}

void format_hint_choices(Diagnostic *diagnostic, Str typed) {
    Suggestion suggestion = {.typed = typed};
    Buffer names = {0};
    for (size_t i = FORMAT_UNSET + 1; i < COUNT_OF(formats); i++) {
        suggestion_offer(&suggestion, str_from(formats[i].name));
        buffer_append_text(&names, i == FORMAT_UNSET + 1 ? "" : i + 1 < COUNT_OF(formats) ? ", " : " or ");
        buffer_append_text(&names, formats[i].name);
    }
    if (typed.length > 0 && suggestion.best.data) {
        diagnostic_hint(diagnostic, "did you mean `.%.*s`?", STR_ARGS(suggestion.best));
    }
    diagnostic_hint(diagnostic, "give %s as the extension or with `--format`", buffer_text(&names));
    buffer_free(&names);
}
