/* Which face each grapheme comes from, and how that face is varied. */
#include "text/setter.h"

#include <math.h>
#include <stdlib.h>

#define LIGHTEST_BOLD 600

/* The faces to try for a span */

/* Without these, the fonts are tried just as they are listed. */
static bool asks_for_style(const TextSpan *span) {
    return span->weight > 0 || span->italic;
}

static double weight_asked(const TextSpan *span, double otherwise) {
    double weight = span->weight > 0 ? span->weight : otherwise;
    return span->bold ? fmax(weight, BOLD_WEIGHT) : weight;
}

/* The span's fonts, the text's, and then two that have many characters. NULL after the last. */
static const Font *font_listed(const TextSetter *setter, const TextSpan *span, size_t index) {
    const TextRequest *request = setter->request;
    if (index < span->font_count) {
        return span->fonts[index];
    }
    index -= span->font_count;
    if (index < request->font_count) {
        return request->fonts[index];
    }
    index -= request->font_count;
    return index < 2 ? fonts_builtin(setter->fonts, index == 0 ? FONT_SANS : FONT_MONO) : NULL;
}

static void choice_add(TextSetter *setter, FaceChoice choice) {
    Buffer *choices = &setter->scratch->choices;
    choice.place = choices->length / sizeof choice;
    buffer_append(choices, &choice, sizeof choice);
    setter->has_pictures |= choice.face->has_pictures;
}

/* As in CSS, width counts before slant, and that before weight. Of two weights that are as near, the lighter
 * is taken up to 500, and the heavier above. `first` is the face of the family that is listed first. */
static double style_distance(const FontFace *face, const FontFace *first, const TextSpan *span) {
    bool first_varies = first->weight.least < first->weight.most;
    double asked = weight_asked(span, first_varies ? REGULAR_WEIGHT : first->weight.normal);
    double excess = number_clamp(asked, face->weight.least, face->weight.most) - asked;
    bool slant_fits = span->italic ? face->italic || face->italic_axis : !face->italic;
    return abs(face->width - first->width) * 1e6 + !slant_fits * 1e5 + fabs(excess) +
           (asked > 500 ? excess < 0 : excess > 0) * 1e-6;
}

static int choice_compare(const void *left, const void *right) {
    const FaceChoice *a = left, *b = right;
    if (a->family != b->family) {
        return a->family < b->family ? -1 : 1;
    }
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return (a->place > b->place) - (a->place < b->place);
}

static void family_add(TextSetter *setter, const TextSpan *span, size_t index) {
    const Font *font = font_listed(setter, span, index);
    size_t family = 0;
    while (font_listed(setter, span, family)->family != font->family) {
        family++;
    }
    /* A span's own files are not matched with the text's, which only stand in for them. */
    bool apart = index >= span->font_count && family < span->font_count;
    const FontFace *first = font_listed(setter, span, family)->faces;
    for (int i = 0; i < FACE_THICKENED; i++) {
        FontFace *face = &font->faces[i];
        if (face->typeface.bytes.data) {
            choice_add(setter, (FaceChoice){face, font, family,
                                            .distance = style_distance(face, first, span) + apart * 1e12});
        }
    }
}

/* A light face is thickened for `bold`, and where it stands in for a bold one of its family. */
static void choices_thicken(FaceChoice *choices, size_t count, const TextSpan *span) {
    bool thicken = false;
    for (size_t i = 0; i < count; i++) {
        bool is_bold = choices[i].face->weight.most >= LIGHTEST_BOLD;
        if (i == 0 || choices[i].family != choices[i - 1].family) {
            thicken = span->bold || (is_bold && span->weight >= LIGHTEST_BOLD);
        }
        if (thicken && !is_bold) {
            choices[i].face = &choices[i].font->faces[FACE_THICKENED];
        }
    }
}

static bool choices_list(TextSetter *setter, const TextSpan *span) {
    const TextSpan *last = setter->chosen_for;
    Buffer *choices = &setter->scratch->choices;
    setter->chosen_for = span;
    if (last && last->bold == span->bold && last->weight == span->weight && last->italic == span->italic &&
        last->font_count == span->font_count && last->fonts == span->fonts) {
        return true;
    }
    buffer_clear(choices);
    setter->has_pictures = false;
    const Font *font;
    for (size_t i = 0; (font = font_listed(setter, span, i)); i++) {
        if (asks_for_style(span)) {
            family_add(setter, span, i);
            continue;
        }
        FontFace *face;
        for (int rank = 0; (face = font_face(font, span->bold, rank)); rank++) {
            choice_add(setter, (FaceChoice){.face = face, .font = font});
        }
    }
    if (asks_for_style(span) && !choices->failed) {
        size_t count = choices->length / sizeof(FaceChoice);
        qsort(choices->data, count, sizeof(FaceChoice), choice_compare);
        choices_thicken((FaceChoice *)choices->data, count, span);
    }
    return !choices->failed;
}

/* 0 for the font's own place on the axis. */
static uint16_t axis_steps(FontAxis axis, double asked, double steps) {
    double place = number_clamp(asked, axis.least, axis.most);
    return place == axis.normal ? 0 : (uint16_t)number_clamp(floor(place * steps + 0.5), 1, UINT16_MAX);
}

static Variation variation_choose(const TextSetter *setter, const FontFace *face, const TextSpan *span) {
    Variation variation = {0};
    if (face->weight.least < face->weight.most) {
        double weight = face->typeface.thickened && !asks_for_style(span)
                            ? REGULAR_WEIGHT
                            : weight_asked(span, REGULAR_WEIGHT);
        variation.weight = axis_steps(face->weight, weight, WEIGHT_STEPS);
    }
    /* A file that is asked for no style keeps its own optical size. */
    if (face->optical_size.least < face->optical_size.most && (face->builtin || asks_for_style(span))) {
        variation.optical_size =
            axis_steps(face->optical_size, text_span_size(setter, span) * setter->em, OPTICAL_SIZE_STEPS);
    }
    if (span->italic && !face->italic) {
        variation.italic = face->italic_axis;
        variation.slanted = !face->italic_axis;
    }
    return variation;
}

/* The face for a grapheme */

enum {
    ZERO_WIDTH_JOINER = 0x200d,
    KEYCAP = 0x20e3,
    TEXT_SELECTOR = 0xfe0e,
    EMOJI_SELECTOR = 0xfe0f,
    FIRST_SKIN_TONE = 0x1f3fb,
    LAST_SKIN_TONE = 0x1f3ff,
};

/* The faces that are tried before all others. */
typedef enum {
    PREFER_ANY,
    PREFER_PICTURES,
    PREFER_OUTLINES,
    PREFER_FILES, /* the built-in fonts have a few emoji, as line drawings */
} Preference;

static Preference preference_of(const uint32_t *codes, size_t count) {
    const utf8proc_property_t *first = utf8proc_get_property((int32_t)codes[0]);
    bool is_picture = first->boundclass == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC;
    for (size_t i = 1; i < count; i++) {
        if (codes[i] == TEXT_SELECTOR) {
            return PREFER_OUTLINES;
        }
        if (codes[i] == EMOJI_SELECTOR || codes[i] == KEYCAP ||
            (is_picture && codes[i] == ZERO_WIDTH_JOINER) ||
            (codes[i] >= FIRST_SKIN_TONE && codes[i] <= LAST_SKIN_TONE) ||
            first->boundclass == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR) {
            return PREFER_PICTURES;
        }
    }
    return is_picture && first->charwidth == 2 ? PREFER_FILES : PREFER_ANY;
}

static bool is_preferred(const FontFace *face, Preference preference) {
    return preference == PREFER_ANY ||
           (preference == PREFER_FILES ? !face->builtin
                                       : face->has_pictures == (preference == PREFER_PICTURES));
}

static bool face_has_all(const FontFace *face, const uint32_t *codes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!font_face_has(face, codes[i]) && !text_is_invisible(codes[i])) {
            return false;
        }
    }
    return true;
}

/* A font of emoji has a space as wide as a picture, and small digits and signs that are only there to be
 * joined into keycaps. */
static bool is_filler(const FontFace *face, const uint32_t *codes, size_t count) {
    return face->has_bitmaps && count == 1 && codes[0] >= ' ' && codes[0] <= '9' &&
           font_face_has(face, KEYCAP) && !font_face_has(face, 'a');
}

/* Only shaping tells which glyphs a sequence ends up as. A font of bitmaps may hold them in formats that
 * HarfBuzz doesn't list, so there any blank but a space counts as one of those. */
static bool pictures_check(TextSetter *setter, FontFace *face, size_t start, size_t end, bool *drawable) {
    enum {
        LONGEST_SEQUENCE = 32
    };
    setter->chars[start].face = face;
    Shaped shaped;
    if (!text_shape(setter, start, end - start > LONGEST_SEQUENCE ? start + LONGEST_SEQUENCE : end,
                    &shaped)) {
        return false;
    }
    uint32_t code = setter->codes[start];
    bool shows = !face->has_bitmaps || text_is_invisible(code) ||
                 utf8proc_category((int32_t)code) == UTF8PROC_CATEGORY_ZS;
    bool undrawable = false;
    for (unsigned i = 0; i < shaped.count; i++) {
        GlyphInk ink;
        if (!font_face_ink(setter->fonts, face, (Variation){0}, shaped.infos[i].codepoint, &ink)) {
            return false;
        }
        shows |= ink.right > ink.left;
        undrawable |= ink.undrawable;
    }
    *drawable = shows && !undrawable;
    return true;
}

/* Unless `*found` is set already, sets it to the first face that can draw all the characters, if any. */
static bool face_find(TextSetter *setter, size_t start, size_t end, Preference preference, FontFace **found) {
    const FaceChoice *choices = (const FaceChoice *)setter->scratch->choices.data;
    for (size_t i = 0; !*found && i < setter->scratch->choices.length / sizeof *choices; i++) {
        FontFace *face = choices[i].face;
        if (!is_preferred(face, preference)) {
            continue;
        }
        if (!face->shaper && !font_face_open(setter->fonts, face)) {
            return false;
        }
        bool drawable = face_has_all(face, setter->codes + start, end - start) &&
                        !is_filler(face, setter->codes + start, end - start);
        if (drawable && face->has_pictures && !pictures_check(setter, face, start, end, &drawable)) {
            return false;
        }
        *found = drawable ? face : NULL;
    }
    return true;
}

/* A grapheme stays in one face, so that its marks find their base. NULL without memory. */
static FontFace *face_choose(TextSetter *setter, size_t start, size_t end) {
    if (start > 0 && text_is_invisible(setter->codes[start])) {
        return setter->chars[start - 1].face;
    }
    FontFace *face = NULL;
    Preference preference =
        setter->has_pictures ? preference_of(setter->codes + start, end - start) : PREFER_ANY;
    if ((preference != PREFER_ANY && !face_find(setter, start, end, preference, &face)) ||
        !face_find(setter, start, end, PREFER_ANY, &face) ||
        (!face && end - start > 1 && !face_find(setter, start, start + 1, PREFER_ANY, &face))) {
        return NULL;
    }
    /* The first font's empty box stands for it, but a font of pictures may have none. */
    for (const FaceChoice *choice = (const FaceChoice *)setter->scratch->choices.data; !face; choice++) {
        GlyphInk box = {0};
        if (choice->face->has_pictures &&
            !font_face_ink(setter->fonts, choice->face, (Variation){0}, 0, &box)) {
            return NULL;
        }
        bool serves = !choice->face->has_pictures ||
                      (box.right > box.left && !font_face_has(choice->face, setter->codes[start]));
        face = serves ? choice->face : NULL;
    }
    return face;
}

bool text_choose_faces(TextSetter *setter, size_t start, size_t end) {
    const FontFace *last = NULL;
    Variation variation = {0};
    for (size_t next = start + 1; start < end; start = next++) {
        while (next < end && !setter->chars[next].starts_grapheme) {
            next++;
        }
        const TextSpan *span = text_setter_span(setter, start);
        if (span != setter->chosen_for) {
            last = NULL;
            if (!choices_list(setter, span)) {
                return false;
            }
        }
        FontFace *face = face_choose(setter, start, next);
        if (!face) {
            return false;
        }
        variation = face == last ? variation : variation_choose(setter, face, span);
        last = face;
        for (size_t i = start; i < next; i++) {
            setter->chars[i].face = face;
            setter->chars[i].variation = variation;
        }
    }
    return true;
}

bool text_is_undrawable(const TextSetter *setter, size_t index) {
    const Font *font;
    for (size_t i = 0; (font = font_listed(setter, text_setter_span(setter, index), i)); i++) {
        if (font->faces->has_pictures && font_face_has(font->faces, setter->codes[index])) {
            return true;
        }
    }
    return false;
}
