/* Paths as `file:` URIs. The language server shares this, so that it spells a file as the answers do. */
#ifndef ANIM_CHECK_ANALYSIS_URI_H
#define ANIM_CHECK_ANALYSIS_URI_H

#include "base/buffer.h"

/* `path` is absolute. What is appended needs no escapes in JSON. */
static inline void uri_append(Buffer *out, const char *path) {
    buffer_append_text(out, "file://");
    for (const char *at = path; *at; at++) {
        char lower = char_lower(*at);
        bool is_plain = (lower >= 'a' && lower <= 'z') || strchr("0123456789/-._~", *at);
        buffer_format(out, is_plain ? "%c" : "%%%02X", (unsigned char)*at);
    }
}

#endif
