#include "text/font_file.h"

#include "base/limits.h"
#include "text/font.h"

#include FT_TRUETYPE_TABLES_H

enum {
    TABLE_COUNT_AT = 4,
    TABLE_RECORDS_AT = 12, /* each is a tag, a checksum, an offset and a length */
    TABLE_RECORD_SIZE = 16,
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

static size_t big_endian(const uint8_t *bytes, size_t count) {
    size_t number = 0;
    for (size_t i = 0; i < count; i++) {
        number = number << 8 | bytes[i];
    }
    return number;
}

static bool unpacks_too_large(Str woff) {
    return woff.length >= WOFF_UNPACKED_SIZE_AT + 4 &&
           big_endian((const uint8_t *)woff.data + WOFF_UNPACKED_SIZE_AT, 4) > LIMIT_FILE_BYTES;
}

/* Where a table lies in `file`; NULL if it has none. */
static uint8_t *table_find(uint8_t *file, size_t size, const char *tag, size_t *length) {
    size_t count = size >= TABLE_RECORDS_AT ? big_endian(file + TABLE_COUNT_AT, 2) : 0;
    for (size_t at = TABLE_RECORDS_AT; count > 0 && at + TABLE_RECORD_SIZE <= size;
         count--, at += TABLE_RECORD_SIZE) {
        size_t offset = big_endian(file + at + 8, 4);
        *length = big_endian(file + at + 12, 4);
        if (memcmp(file + at, tag, 4) == 0) {
            return offset <= size && *length <= size - offset ? file + offset : NULL;
        }
    }
    return NULL;
}

/* Unpacking WOFF2, FreeType 2.12 ends the last glyph beyond the table of outlines. It forgives that itself,
 * but HarfBuzz drops the glyph, and in a variable font its advance too. */
static void last_glyph_mend(FT_Face face, uint8_t *file, size_t size) {
    const TT_Header *head = FT_Get_Sfnt_Table(face, FT_SFNT_HEAD);
    size_t width = head && head->Index_To_Loc_Format ? 4 : 2, last = (size_t)face->num_glyphs * width;
    size_t outlines_length = 0, places_length = 0;
    uint8_t *places = table_find(file, size, "loca", &places_length);
    if (!places || last + width > places_length || !table_find(file, size, "glyf", &outlines_length)) {
        return;
    }
    size_t end = width == 2 ? outlines_length / 2 : outlines_length;
    for (size_t i = width; i-- > 0; end >>= 8) {
        places[last + i] = (uint8_t)end;
    }
}

/* FreeType has unpacked it, but HarfBuzz needs the bytes too. */
static bool unpacked_copy(FT_Face face, Str packed, Buffer *out) {
    FT_ULong length = 0;
    FT_Byte *room = FT_Load_Sfnt_Table(face, 0, 0, NULL, &length) ? NULL : buffer_reserve(out, length);
    if (!room || FT_Load_Sfnt_Table(face, 0, 0, room, &length)) {
        return false;
    }
    if (has_signature(packed, "wOF2")) {
        last_glyph_mend(face, room, length);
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
    bool done = face && number < count &&
                (packed ? unpacked_copy(face, bytes, out) : collection_copy(bytes, number, out));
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
