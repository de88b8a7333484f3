#include "text/font_file.h"

#include "base/limits.h"
#include "text/font.h"

#include FT_TRUETYPE_TABLES_H

enum {
    COLLECTION_OFFSETS_AT = 12, /* where each face starts, in four bytes */
    WOFF_UNPACKED_SIZE_AT = 16, /* in both versions */
    MOST_FACES = 0x10000,       /* higher numbers mean something else to FreeType */
};

bool font_name_split(Str name, Str *file, unsigned *number) {
    size_t digits = name.length;
    while (digits > 0 && name.data[digits - 1] >= '0' && name.data[digits - 1] <= '9') {
        digits--;
    }
    if (digits < 2 || digits == name.length || name.data[digits - 1] != '#') {
        return false;
    }
    *file = (Str){name.data, digits - 1};
    for (*number = 0; digits < name.length && *number < MOST_FACES; digits++) {
        *number = *number * 10 + (unsigned)(name.data[digits] - '0');
    }
    return true;
}

static bool has_signature(Str bytes, const char *signature) {
    return bytes.length >= 4 && memcmp(bytes.data, signature, 4) == 0;
}

static bool unpacks_too_large(Str woff) {
    size_t size = 0;
    for (size_t i = WOFF_UNPACKED_SIZE_AT; i < WOFF_UNPACKED_SIZE_AT + 4 && i < woff.length; i++) {
        size = size << 8 | (uint8_t)woff.data[i];
    }
    return size > LIMIT_FILE_BYTES;
}

/* FreeType has unpacked it, but HarfBuzz needs the bytes too. */
static bool unpacked_copy(FT_Face face, Buffer *out) {
    FT_ULong length = 0;
    FT_Byte *room = FT_Load_Sfnt_Table(face, 0, 0, NULL, &length) ? NULL : buffer_reserve(out, length);
    if (!room || FT_Load_Sfnt_Table(face, 0, 0, room, &length)) {
        return false;
    }
    out->length += length;
    return true;
}

static bool collection_copy(Str bytes, unsigned number, Buffer *out) {
    size_t start = out->length, entry = COLLECTION_OFFSETS_AT + (size_t)number * 4;
    buffer_append(out, bytes.data, bytes.length);
    if (number > 0 && !out->failed) {
        if (!has_signature(bytes, "ttcf") || entry + 4 > bytes.length) {
            return false;
        }
        memcpy(out->data + start + COLLECTION_OFFSETS_AT, bytes.data + entry, 4);
    }
    return !out->failed;
}

bool font_file_unpack(GlyphLoader *loader, Str bytes, unsigned number, Buffer *out, Buffer *problem) {
    bool packed = has_signature(bytes, "wOFF") || has_signature(bytes, "wOF2");
    if (packed && unpacks_too_large(bytes)) {
        buffer_format(problem, "it is a WOFF font that is damaged, or unpacks to more than %zu MiB",
                      LIMIT_FILE_BYTES >> 20);
        return false;
    }
    FT_Face face = glyph_loader_open(loader, bytes, 0);
    long count = face && FT_IS_SFNT(face) ? face->num_faces : 0;
    if (number > 0 && number < count && number < MOST_FACES) {
        FT_Done_Face(face);
        face = glyph_loader_open(loader, bytes, number);
    }
    bool done =
        face && number < count && (packed ? unpacked_copy(face, out) : collection_copy(bytes, number, out));
    if (face) {
        FT_Done_Face(face);
    }
    if (loader->out_of_memory || out->failed) {
        buffer_append_text(problem, "out of memory");
        return false;
    }
    if (count == 1 && number > 0) {
        buffer_append_text(problem, "it is not a collection, so its only face is #0");
    } else if (count > 1 && number >= count) {
        buffer_format(problem, "it holds %ld faces, #0 to #%ld", count, count - 1);
    } else if (!done) {
        buffer_append_text(problem, packed ? "it is a WOFF font, but damaged"
                                           : "it is not a TrueType or OpenType font, or it is damaged");
    }
    return done;
}

static char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

/* The length of `name` without a last word that tells a weight or a slant, if it has one. */
static size_t style_word_start(const char *name, size_t length) {
    static const char *const words[] = {
        "thin",   "hairline", "extralight", "ultralight", "semilight", "light",     "book",  "regular",
        "medium", "semibold", "demibold",   "bold",       "extrabold", "ultrabold", "black", "heavy",
        "extra",  "ultra",    "semi",       "demi",       "italic",    "oblique"};
    char last[16];
    size_t start = length;
    while (start > 0 && name[start - 1] != ' ' && name[start - 1] != '-') {
        start--;
    }
    if (start < 2 || length - start > sizeof last) {
        return length;
    }
    for (size_t i = start; i < length; i++) {
        last[i - start] = lower_case(name[i]);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (str_is((Str){last, length - start}, words[i])) {
            return start - 1;
        }
    }
    return length;
}

/* Web fonts often lose the record that names the family, and keep only one such as "Lato Semi Bold". */
uint64_t font_file_family(FT_Face face) {
    const char *name = face->family_name ? face->family_name : "";
    size_t length = strlen(name);
    for (size_t shorter; (shorter = style_word_start(name, length)) < length;) {
        length = shorter;
    }
    return length ? str_hash((Str){name, length}) : 0;
}
