/* Text as editors save it, to UTF-8 with lines parted by "\n". */
#ifndef ANIM_BASE_UNICODE_H
#define ANIM_BASE_UNICODE_H

#include "base/str.h"

typedef enum {
    UNICODE_UTF8,
    UNICODE_UTF16_LITTLE,
    UNICODE_UTF16_BIG
} UnicodeForm;

/* Decoding stops at the first fault, which `problem` then describes. */
typedef struct {
    char *text; /* the caller provides room: as many bytes as UTF-8 had, half as many again for UTF-16 */
    size_t length;
    bool after_return;
    char problem[96];
} UnicodeDecoder;

/* The length of the byte order mark that starts a file. Without one, the form is UTF-8. */
size_t unicode_read_bom(Str bytes, UnicodeForm *form);
/* Why a file that starts so is in a wide encoding that cannot be read; or NULL. */
const char *unicode_refusal(Str bytes);
/* `bytes` come after any byte order mark. */
void unicode_decode(UnicodeDecoder *decoder, Str bytes, UnicodeForm form);
void unicode_put(UnicodeDecoder *decoder, int32_t code_point);

#endif
