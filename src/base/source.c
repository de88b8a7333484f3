#include "base/source.h"

#include "base/diagnostics.h"
#include "base/unicode.h"

#include <stdio.h>

const Source *source_decode(Arena *arena, const char *name, Str bytes, Diagnostics *diagnostics) {
    if (bytes.length > UINT32_MAX / 2) {
        report_file(diagnostics, SEVERITY_ERROR, name, "the text is too large");
        return NULL;
    }
    UnicodeForm form;
    size_t bom = unicode_read_bom(bytes, &form);
    bool utf16 = form != UNICODE_UTF8;
    Source *source = ARENA_NEW(arena, Source);
    const char *own_name = name ? arena_str(arena, str_from(name)).data : NULL;
    UnicodeDecoder decoder = {.text = arena_alloc(arena, bytes.length + (utf16 ? bytes.length / 2 : 0) + 1)};
    if (!source || (name && !own_name) || !decoder.text) {
        report_no_memory(diagnostics);
        return NULL;
    }
    const char *refusal = unicode_refusal(bytes);
    if (refusal) {
        snprintf(decoder.problem, sizeof decoder.problem, "%s", refusal);
    } else {
        unicode_decode(&decoder, bom ? (Str){bytes.data + bom, bytes.length - bom} : bytes, form);
    }
    *source = (Source){own_name, {decoder.text, decoder.length}};
    if (decoder.problem[0]) {
        Span end = {source, (uint32_t)decoder.length, (uint32_t)decoder.length};
        diagnostic_hint(report(diagnostics, SEVERITY_ERROR, end, "%s", decoder.problem),
                        "save the file as UTF-8 text");
        return NULL;
    }
    return source;
}
