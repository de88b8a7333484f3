/* The font, script and direction of each character of a paragraph. */
#include "text/setter.h"

#include <fribidi.h>
#include <utf8proc.h>

enum {
    FIRST_RIGHT_TO_LEFT = 0x590,
    BIDI_STRETCH =
        4096, /* FriBidi's time and stack grow faster than its input, so it gets this much at once */
};

bool text_is_invisible(uint32_t code) {
    return code >= 0x80 && utf8proc_get_property((int32_t)code)->ignorable;
}

static bool face_has_all(const FontFace *face, const uint32_t *codes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!font_face_has(face, codes[i]) && !text_is_invisible(codes[i])) {
            return false;
        }
    }
    return true;
}

/* Sets `*found` to the first face with all the characters, if there is one. */
static bool face_find(TextSetter *setter, bool bold, const uint32_t *codes, size_t count, FontFace **found) {
    const TextRequest *request = setter->request;
    for (size_t i = 0; i < request->font_count + 2; i++) {
        const Font *font =
            i < request->font_count
                ? request->fonts[i]
                : fonts_builtin(setter->fonts, i == request->font_count ? FONT_SANS : FONT_MONO);
        for (int rank = 0; font_face(font, bold, rank); rank++) {
            FontFace *face = font_face(font, bold, rank);
            if (!font_face_open(setter->fonts, face)) {
                return false;
            }
            if (face_has_all(face, codes, count)) {
                *found = face;
                return true;
            }
        }
    }
    return true;
}

/* A grapheme stays in one face, so that its marks find their base. NULL without memory. */
static FontFace *face_choose(TextSetter *setter, size_t start, size_t end) {
    const uint32_t *codes = setter->codes + start;
    bool bold = text_setter_span(setter, start)->bold;
    if (start > 0 && text_is_invisible(codes[0])) {
        return setter->chars[start - 1].face;
    }
    FontFace *face = NULL;
    if (!face_find(setter, bold, codes, end - start, &face) ||
        (!face && end - start > 1 && !face_find(setter, bold, codes, 1, &face))) {
        return NULL;
    }
    return face ? face : font_face(setter->request->fonts[0], bold, 0);
}

static bool faces_assign(TextSetter *setter) {
    for (size_t start = 0, end = 1; start < setter->count; start = end++) {
        while (end < setter->count && !setter->chars[end].starts_grapheme) {
            end++;
        }
        FontFace *face = face_choose(setter, start, end);
        if (!face) {
            return false;
        }
        for (size_t i = start; i < end; i++) {
            setter->chars[i].face = face;
        }
    }
    return true;
}

/* Spaces, digits and marks take the script before them, or at the start, the one after. */
static void scripts_assign(TextSetter *setter) {
    hb_unicode_funcs_t *unicode = hb_buffer_get_unicode_funcs(setter->scratch->shaping);
    hb_script_t current = HB_SCRIPT_COMMON;
    for (size_t i = 0; i < setter->count; i++) {
        hb_script_t script = hb_unicode_script(unicode, setter->codes[i]);
        if (script != HB_SCRIPT_COMMON && script != HB_SCRIPT_INHERITED && script != HB_SCRIPT_UNKNOWN &&
            setter->chars[i].starts_grapheme) {
            for (size_t j = 0; current == HB_SCRIPT_COMMON && j < i; j++) {
                setter->chars[j].script = script;
            }
            current = script;
        }
        setter->chars[i].script = current;
    }
}

static bool has_right_to_left(const TextSetter *setter) {
    for (size_t i = 0; i < setter->count; i++) {
        if (setter->codes[i] >= FIRST_RIGHT_TO_LEFT) {
            FriBidiCharType type = fribidi_get_bidi_type(setter->codes[i]);
            if (FRIBIDI_IS_RTL(type) || type == FRIBIDI_TYPE_AN) {
                return true;
            }
        }
    }
    return false;
}

/* A stretch ends before a letter that follows a letter, if it can: no space or number then loses a neighbour.
 */
static size_t stretch_end(const TextSetter *setter, size_t start) {
    if (setter->count - start <= BIDI_STRETCH) {
        return setter->count;
    }
    for (size_t end = start + BIDI_STRETCH; end > start + BIDI_STRETCH / 2; end--) {
        if (FRIBIDI_IS_LETTER(fribidi_get_bidi_type(setter->codes[end - 1])) &&
            FRIBIDI_IS_LETTER(fribidi_get_bidi_type(setter->codes[end]))) {
            return end;
        }
    }
    return start + BIDI_STRETCH;
}

static bool levels_assign(TextSetter *setter) {
    struct {
        FriBidiCharType types[BIDI_STRETCH];
        FriBidiBracketType brackets[BIDI_STRETCH];
        FriBidiLevel levels[BIDI_STRETCH];
    } *work = buffer_reserve(&setter->scratch->bidi, sizeof *work);
    if (!work) {
        return false;
    }
    FriBidiParType direction = FRIBIDI_PAR_ON; /* the first stretch decides it */
    for (size_t start = 0, end; start < setter->count; start = end) {
        end = stretch_end(setter, start);
        FriBidiStrIndex count = (FriBidiStrIndex)(end - start);
        fribidi_get_bidi_types(setter->codes + start, count, work->types);
        fribidi_get_bracket_types(setter->codes + start, count, work->types, work->brackets);
        if (!fribidi_get_par_embedding_levels_ex(work->types, work->brackets, count, &direction,
                                                 work->levels)) {
            return false;
        }
        for (size_t i = start; i < end; i++) {
            setter->chars[i].level = work->levels[i - start];
        }
    }
    return true;
}

bool text_itemize(TextSetter *setter) {
    scripts_assign(setter);
    return faces_assign(setter) && (!has_right_to_left(setter) || levels_assign(setter));
}
