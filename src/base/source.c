#include "base/source.h"

#include "base/diagnostics.h"
#include "base/encoding.h"

const Source *source_decode(Arena *arena, const char *name, Str bytes, Diagnostics *diagnostics) {
    if (bytes.length > UINT32_MAX / 2) {
        report_file(diagnostics, SEVERITY_ERROR, name, "the text is too large");
        return NULL;
    }
    Encoding encoding = ENCODING_UTF8;
    size_t bom = encoding_read_bom(bytes, &encoding);
    bytes = bom ? (Str){bytes.data + bom, bytes.length - bom} : bytes;
    Source *source = ARENA_NEW(arena, Source);
    const char *own_name = name ? arena_str(arena, str_from(name)).data : NULL;
    char *room = arena_alloc(arena, encoding_room(encoding, bytes.length));
    DecodedText decoded;
    if (!source || (name && !own_name) || !room || !encoding_decode(encoding, bytes, room, &decoded)) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *source = (Source){own_name, decoded.text};
    if (decoded.problem[0]) {
        Span end = {source, (uint32_t)decoded.text.length, (uint32_t)decoded.text.length};
        diagnostic_hint(report(diagnostics, SEVERITY_ERROR, end, "%s", decoded.problem),
                        "save the file as UTF-8 text");
        return NULL;
    }
    return source;
}
