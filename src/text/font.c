#include "text/font.h"

#include "base/arena.h"
#include "text/font_data.h"
#include "text/font_face.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    FACE_REGULAR,
    FACE_BOLD,
    FACE_THICKENED,
    FACE_COUNT
};

struct GlyphInk {
    int32_t left, top, right, bottom;
    bool known;
};

struct Font {
    const char *name;
    FontFace *faces; /* FACE_COUNT of them; a font file's FACE_BOLD has no bytes */
    Font *next;
};

struct Fonts {
    Font builtins[BUILTIN_FONT_COUNT];
    FontFace builtin_faces[BUILTIN_FONT_COUNT][FACE_COUNT];
    Font *loaded;
    Arena arena; /* the loaded fonts */
    GlyphLoader loader;
    TextScratch scratch;
};

static void font_init(Font *font, const char *name, FontFace *faces, Str regular, Str bold) {
    *font = (Font){name, faces, NULL};
    faces[FACE_REGULAR].typeface = (Typeface){regular, false};
    faces[FACE_BOLD].typeface = (Typeface){bold, false};
    faces[FACE_THICKENED].typeface = (Typeface){regular, true};
}

static void font_close(Font *font) {
    for (int i = 0; i < FACE_COUNT; i++) {
        hb_font_destroy(font->faces[i].shaper);
        free(font->faces[i].inks);
    }
}

Fonts *fonts_create(void) {
    Fonts *fonts = calloc(1, sizeof *fonts);
    for (BuiltinFont which = FONT_SANS; fonts && which < BUILTIN_FONT_COUNT; which++) {
        font_init(&fonts->builtins[which], which == FONT_SANS ? "sans" : "mono", fonts->builtin_faces[which],
                  font_data(which, false), font_data(which, true));
    }
    return fonts;
}

static void scratch_each(TextScratch *scratch, void (*action)(Buffer *)) {
    Buffer *buffers[] = {&scratch->codes, &scratch->chars,  &scratch->bidi,  &scratch->items, &scratch->lines,
                         &scratch->runs,  &scratch->glyphs, &scratch->boxes, &scratch->cells, &scratch->text};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        action(buffers[i]);
    }
}

void fonts_free(Fonts *fonts) {
    if (!fonts) {
        return;
    }
    scratch_each(&fonts->scratch, buffer_free);
    hb_buffer_destroy(fonts->scratch.shaping);
    glyph_loader_free(&fonts->loader);
    font_close(&fonts->builtins[FONT_SANS]);
    font_close(&fonts->builtins[FONT_MONO]);
    font_close(&fonts->builtins[FONT_INTER]);
    for (Font *font = fonts->loaded; font; font = font->next) {
        font_close(font);
    }
    arena_free(&fonts->arena);
    free(fonts);
}

const Font *fonts_builtin(Fonts *fonts, BuiltinFont which) {
    return &fonts->builtins[which];
}

/* Why the bytes cannot serve as a font, or NULL. */
static const char *font_problem(Fonts *fonts, Str bytes) {
    /* FreeType would unpack these, but HarfBuzz cannot read them. */
    if (bytes.length >= 4 && (memcmp(bytes.data, "wOFF", 4) == 0 || memcmp(bytes.data, "wOF2", 4) == 0)) {
        return "it is a WOFF web font; convert it to TrueType or OpenType";
    }
    FT_Face face = glyph_loader_face(&fonts->loader, bytes);
    if (fonts->loader.out_of_memory) {
        return "out of memory";
    }
    if (!face || !FT_IS_SFNT(face)) {
        return "it is not a TrueType or OpenType font, or it is damaged";
    }
    if (!FT_IS_SCALABLE(face) || face->units_per_EM == 0 || face->num_glyphs <= 0) {
        return "it holds no outlines; bitmap and colour-bitmap fonts cannot be drawn";
    }
    return face->num_charmaps > 0 ? NULL : "it has no table of characters";
}

const Font *fonts_load(Fonts *fonts, Str name, Str bytes, const char **problem) {
    for (const Font *font = fonts->loaded; font; font = font->next) {
        if (str_is(name, font->name) && str_equal(bytes, font->faces[FACE_REGULAR].typeface.bytes)) {
            return font;
        }
    }
    Font *font = ARENA_NEW(&fonts->arena, Font);
    FontFace *faces = arena_array(&fonts->arena, FACE_COUNT, sizeof *faces);
    name = arena_str(&fonts->arena, name);
    bytes = arena_str(&fonts->arena, bytes);
    if (!font || !faces || !name.data || !bytes.data) {
        *problem = "out of memory";
        return NULL;
    }
    const char *cause = font_problem(fonts, bytes);
    if (cause) {
        glyph_loader_close(&fonts->loader, bytes);
        *problem = cause;
        return NULL;
    }
    font_init(font, name.data, faces, bytes, (Str){0});
    font->next = fonts->loaded;
    fonts->loaded = font;
    return font;
}

TextScratch *fonts_scratch(Fonts *fonts) {
    TextScratch *scratch = &fonts->scratch;
    scratch_each(scratch, buffer_clear);
    if (!scratch->shaping || !hb_buffer_allocation_successful(scratch->shaping)) {
        hb_buffer_destroy(scratch->shaping);
        scratch->shaping = hb_buffer_create();
    }
    bool knows_unicode = hb_buffer_get_unicode_funcs(scratch->shaping) != hb_unicode_funcs_get_empty();
    return knows_unicode && hb_buffer_allocation_successful(scratch->shaping) ? scratch : NULL;
}

GlyphLoader *fonts_loader(Fonts *fonts) {
    return &fonts->loader;
}

FontFace *font_face(const Font *font, bool bold, int rank) {
    if (!bold) {
        return rank == 0 ? &font->faces[FACE_REGULAR] : NULL;
    }
    /* A real bold often has fewer characters than its regular. */
    int index = (font->faces[FACE_BOLD].typeface.bytes.data ? FACE_BOLD : FACE_THICKENED) + rank;
    return index < FACE_COUNT ? &font->faces[index] : NULL;
}

const char *font_name(const Font *font) {
    return font->name;
}

/* HarfBuzz reads a table on first use, and without memory takes it to be empty. Only errno tells. */
static bool shaper_load_tables(hb_font_t *shaper) {
    hb_codepoint_t glyph = 0;
    hb_font_get_nominal_glyph(shaper, ' ', &glyph);
    hb_font_get_glyph_h_advance(shaper, glyph);
    return errno != ENOMEM;
}

static hb_font_t *shaper_create(Str bytes, int units_per_em) {
    errno = 0;
    hb_blob_t *blob = hb_blob_create(bytes.data, (unsigned)bytes.length, HB_MEMORY_MODE_READONLY, NULL, NULL);
    hb_face_t *face = hb_face_create(blob, 0);
    hb_font_t *shaper = hb_font_create(face);
    bool failed = blob == hb_blob_get_empty() || face == hb_face_get_empty() || shaper == hb_font_get_empty();
    hb_face_destroy(face);
    hb_blob_destroy(blob);
    if (failed || !shaper_load_tables(shaper)) {
        hb_font_destroy(shaper);
        return NULL;
    }
    hb_font_set_scale(shaper, units_per_em, units_per_em);
    return shaper;
}

bool font_face_open(Fonts *fonts, FontFace *face) {
    if (face->shaper) {
        return true;
    }
    FT_Face outlines = glyph_loader_face(&fonts->loader, face->typeface.bytes);
    if (!outlines) {
        return false;
    }
    face->units_per_em = outlines->units_per_EM;
    face->ascent = fabs(outlines->ascender / face->units_per_em);
    face->descent = fabs(outlines->descender / face->units_per_em);
    face->line_gap = fmax(0, outlines->height / face->units_per_em - face->ascent - face->descent);
    if (face->ascent + face->descent == 0) {
        face->ascent = 0.8;
        face->descent = 0.2;
    }
    face->glyph_count = (size_t)outlines->num_glyphs;
    face->shaper = shaper_create(face->typeface.bytes, outlines->units_per_EM);
    return face->shaper != NULL;
}

/* From the outline itself, because the boxes that a font file states can be wrong. */
bool font_face_ink(Fonts *fonts, FontFace *face, uint32_t glyph, Box *ink) {
    *ink = (Box){{0, 0}, {0, 0}};
    if (glyph >= face->glyph_count) {
        return true;
    }
    if (!face->inks) {
        face->inks = calloc(face->glyph_count, sizeof *face->inks);
        if (!face->inks) {
            return false;
        }
    }
    GlyphInk *entry = &face->inks[glyph];
    if (!entry->known) {
        FT_BBox box = {0};
        const FT_Outline *outline = glyph_loader_outline(&fonts->loader, &face->typeface, glyph);
        if (outline) {
            FT_Outline_Get_CBox(outline, &box);
        } else if (fonts->loader.out_of_memory) {
            return false;
        }
        *entry = (GlyphInk){box.xMin, -box.yMax, box.xMax, -box.yMin, true};
    }
    *ink = (Box){{entry->left, entry->top}, {entry->right, entry->bottom}};
    return true;
}

bool font_face_has(const FontFace *face, uint32_t code_point) {
    hb_codepoint_t glyph = 0;
    return hb_font_get_nominal_glyph(face->shaper, code_point, &glyph) && glyph != 0;
}

double font_face_advance(const FontFace *face, uint32_t code_point, double otherwise) {
    hb_codepoint_t glyph = 0;
    bool found = hb_font_get_nominal_glyph(face->shaper, code_point, &glyph);
    hb_position_t advance = found ? hb_font_get_glyph_h_advance(face->shaper, glyph) : 0;
    return advance > 0 ? advance / face->units_per_em : otherwise;
}
