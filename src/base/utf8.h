/* Characters, graphemes and their widths. */
#ifndef ANIM_BASE_UTF8_H
#define ANIM_BASE_UTF8_H

#include "base/buffer.h"

/* Reads the code point at `*offset` and steps past it. An invalid byte gives -1 and is stepped over. */
int32_t utf8_next(Str text, size_t *offset);
/* Writes 1 to 4 bytes and returns how many. */
size_t utf8_encode(int32_t code_point, char out[4]);
/* The offset of the first invalid byte, or `text.length`. */
size_t utf8_valid_prefix(Str text);
/* Reads the whole character (grapheme cluster) at `*offset` and steps past it. */
Str utf8_next_grapheme(Str text, size_t *offset);
size_t utf8_grapheme_count(Str text);
/* Terminal cells: 0 (controls, lone marks), 1 or 2. */
int utf8_grapheme_width(Str grapheme);
/* Whether they are equal but for how their accents are stored (NFC or NFD). Only as many bytes as a file's
 * name may have are compared so; longer texts must be identical. Much slower than str_equal, so try that
 * first. */
bool utf8_equivalent(Str a, Str b);
/* What that may cost, in operations. */
size_t utf8_equivalence_work(Str a, Str b);
/* LF, VT, FF, CR, NEL, and the line and paragraph separators. */
bool utf8_is_line_break(int32_t code);
/* C0, DEL, C1 and the bidirectional overrides: whatever could steer a terminal. */
bool utf8_is_control(int32_t code_point);
/* Appends `text` with controls and invalid bytes as visible escapes. */
void utf8_append_printable(Buffer *out, Str text);
/* Appends `text` as a quoted JSON string, with every control escaped. */
void utf8_append_json(Buffer *out, Str text);

#endif
