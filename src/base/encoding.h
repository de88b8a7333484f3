/* Text as it is saved, to UTF-8 with lines parted by "\n". A byte order mark or the user names the encoding;
 * nothing is guessed. */
#ifndef ANIM_BASE_ENCODING_H
#define ANIM_BASE_ENCODING_H

#include "base/str.h"

typedef enum {
    ENCODING_UTF8,
    ENCODING_CP437,
    ENCODING_LATIN1,
    ENCODING_CP1252,
    ENCODING_UTF32LE,
    ENCODING_UTF32BE,
    ENCODING_UTF16LE,
    ENCODING_UTF16BE
} Encoding;

/* The length of the byte order mark that starts a file. Without one, `*encoding` stays as it is. */
size_t encoding_read_bom(Str bytes, Encoding *encoding);
/* The bytes in one code unit, and the value of the unit that starts at `bytes`. */
size_t encoding_unit_size(Encoding encoding);
uint32_t encoding_unit_at(Encoding encoding, const char *bytes);
/* The room that decoding `length` bytes may need, with a NUL after them. */
size_t encoding_room(Encoding encoding, size_t length);

typedef struct {
    Str text;          /* as far as the first fault */
    char problem[112]; /* describes that fault; empty if there is none */
    bool at_nul;       /* the fault is a NUL */
} DecodedText;

/* What decoding leaves as it is. By default a NUL is a fault, and a CR without an LF ends a line. */
enum {
    KEEP_NULS = 1,
    KEEP_RETURNS = 2
};

/* `bytes` come after any byte order mark. False without memory. */
bool encoding_decode(Encoding encoding, Str bytes, char *room, DecodedText *decoded);
bool encoding_decode_keeping(Encoding encoding, Str bytes, unsigned kept, char *room, DecodedText *decoded);

#define NUL_CAUSE "it holds a NUL, as a binary file does, or UTF-16 without a byte order mark"

#endif
