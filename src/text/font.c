#include "text/font.h"

#include "base/arena.h"
#include "text/color_glyph.h"
#include "text/font_data.h"
#include "text/font_face.h"
#include "text/font_file.h"

#include FT_TRUETYPE_TABLES_H

#include <errno.h>
#include <hb-ot.h>
#include <math.h>
#include <stdlib.h>

#define NORMAL_WIDTH 5

typedef struct FontName {
    Str name;
    uint32_t origin;
    const Font *font;
    struct FontName *next;
} FontName;

struct Fonts {
    Font builtins[BUILTIN_FONT_COUNT];
    FontFace builtin_faces[BUILTIN_FONT_COUNT][FACE_COUNT];
    Font *loaded;
    FontName *names;
    Arena arena; /* the loaded fonts */
    GlyphLoader loader;
    GlyphTable varied_inks; /* bounded, since an animated weight is new in every frame */
    Buffer problem;
    TextScratch scratch;
    LayoutCache layouts;
};

static void font_init(Font *font, const char *name, FontFace *faces, Str regular) {
    *font = (Font){name, faces, .family = (uintptr_t)font};
    faces[FACE_REGULAR].typeface = (Typeface){regular, false};
    faces[FACE_THICKENED].typeface = (Typeface){regular, true};
}

static void builtin_init(Font *font, FontFace *faces, BuiltinFont which) {
    static const char *const names[] = {[FONT_SANS] = "sans", [FONT_MONO] = "mono", [FONT_INTER] = "inter"};
    font_init(font, names[which], faces, font_data(which, false));
    faces[FACE_BOLD].typeface.bytes = font_data(which, true);
    faces[FACE_ITALIC].typeface.bytes = which == FONT_INTER ? font_data_inter_italic() : (Str){0};
    faces[FACE_ITALIC].italic = true;
    for (int i = 0; i < FACE_COUNT; i++) {
        float weight = i == FACE_BOLD ? BOLD_WEIGHT : REGULAR_WEIGHT;
        faces[i].builtin = true;
        faces[i].width = NORMAL_WIDTH;
        faces[i].weight =
            which == FONT_INTER ? (FontAxis){100, weight, 900} : (FontAxis){weight, weight, weight};
    }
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
        builtin_init(&fonts->builtins[which], fonts->builtin_faces[which], which);
    }
    return fonts;
}

static void scratch_each(TextScratch *scratch, void (*action)(Buffer *)) {
    Buffer *buffers[] = {&scratch->codes,     &scratch->chars,       &scratch->bidi,    &scratch->items,
                         &scratch->lines,     &scratch->runs,        &scratch->glyphs,  &scratch->boxes,
                         &scratch->cells,     &scratch->text,        &scratch->choices, &scratch->features,
                         &scratch->graphemes, &scratch->placed_lines};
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
    glyph_table_free(&fonts->varied_inks);
    buffer_free(&fonts->problem);
    results_free(&fonts->layouts.results);
    buffer_free(&fonts->layouts.key);
    buffer_free(&fonts->layouts.paragraph_key);
    for (BuiltinFont which = FONT_SANS; which < BUILTIN_FONT_COUNT; which++) {
        font_close(&fonts->builtins[which]);
    }
    for (Font *font = fonts->loaded; font; font = font->next) {
        font_close(font);
    }
    arena_free(&fonts->arena);
    free(fonts);
}

const Font *fonts_builtin(Fonts *fonts, BuiltinFont which) {
    return &fonts->builtins[which];
}

const Font *fonts_builtin_named(Fonts *fonts, Str name) {
    for (BuiltinFont which = FONT_SANS; which < BUILTIN_FONT_COUNT; which++) {
        if (str_is(name, fonts->builtins[which].name)) {
            return &fonts->builtins[which];
        }
    }
    return NULL;
}

static bool has_table(FT_Face face, const char *tag) {
    FT_ULong length = 0;
    return FT_Load_Sfnt_Table(face, FT_MAKE_TAG(tag[0], tag[1], tag[2], tag[3]), 0, NULL, &length) == 0;
}

static bool has_color_bitmaps(FT_Face face) {
    return has_table(face, "CBDT") || has_table(face, "sbix");
}

/* Opens a loaded font. Returns why it cannot serve, or NULL. */
static const char *font_open(Fonts *fonts, Font *font) {
    FontFace *regular = &font->faces[FACE_REGULAR];
    FT_Face face = glyph_loader_face(&fonts->loader, regular->typeface.bytes);
    if (!face) {
        return fonts->loader.out_of_memory ? "out of memory" : "it is damaged";
    }
    bool has_outlines = FT_IS_SCALABLE(face) && face->units_per_EM > 0;
    if (!(has_outlines || has_color_bitmaps(face)) || face->num_glyphs <= 0) {
        return "it holds neither outlines nor colour bitmaps, and plain bitmap fonts cannot be drawn";
    }
    if (face->num_charmaps <= 0) {
        return "it has no table of characters";
    }
    uint64_t family = font_file_family(face);
    font->family = family ? family : font->family;
    bool opened = font_face_open(fonts, regular);
    font->faces[FACE_THICKENED].has_pictures = regular->has_pictures;
    return opened ? NULL : "out of memory";
}

static const Font *font_add(Fonts *fonts, Str name, Str bytes, const char **problem) {
    for (const Font *font = fonts->loaded; font; font = font->next) {
        if (str_is(name, font->name) && str_equal(bytes, font_bytes(font))) {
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
    font_init(font, name.data, faces, bytes);
    const char *cause = font_open(fonts, font);
    if (cause) {
        glyph_loader_close(&fonts->loader, bytes);
        *problem = cause;
        return NULL;
    }
    font->next = fonts->loaded;
    fonts->loaded = font;
    return font;
}

const Font *fonts_load_face(Fonts *fonts, Str name, Str bytes, unsigned number, const char **problem) {
    Buffer file = {0};
    const Font *font = NULL;
    buffer_clear(&fonts->problem);
    if (font_file_unpack(&fonts->loader, bytes, number, &file, &fonts->problem)) {
        font = font_add(fonts, name, buffer_str(&file), problem);
    } else {
        const char *cause = buffer_text(&fonts->problem);
        *problem = *cause ? cause : "out of memory";
    }
    buffer_free(&file);
    return font;
}

const Font *fonts_load(Fonts *fonts, Str name, Str bytes, const char **problem) {
    return fonts_load_face(fonts, name, bytes, 0, problem);
}

Str font_bytes(const Font *font) {
    return font->faces[FACE_REGULAR].typeface.bytes;
}

const Font *fonts_recall(const Fonts *fonts, Str name, uint32_t origin) {
    for (const FontName *known = fonts->names; known; known = known->next) {
        if (known->origin == origin && str_equal(known->name, name)) {
            return known->font;
        }
    }
    return NULL;
}

bool fonts_remember(Fonts *fonts, Str name, uint32_t origin, const Font *font) {
    if (fonts_recall(fonts, name, origin)) {
        return true;
    }
    FontName entry = {arena_str(&fonts->arena, name), origin, font, fonts->names};
    FontName *kept = entry.name.data ? arena_copy(&fonts->arena, &entry, sizeof entry) : NULL;
    fonts->names = kept ? kept : fonts->names;
    return kept != NULL;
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

LayoutCache *fonts_layouts(Fonts *fonts) {
    return &fonts->layouts;
}

GlyphLoader *fonts_loader(Fonts *fonts) {
    return &fonts->loader;
}

FontFace *font_face(const Font *font, bool bold, int rank) {
    FontFace *faces = font->faces;
    if (!bold || (faces->builtin && faces->weight.most >= BOLD_WEIGHT)) {
        return rank == 0 ? &faces[FACE_REGULAR] : NULL;
    }
    /* A real bold often has fewer characters than its regular. */
    rank += !faces[FACE_BOLD].typeface.bytes.data;
    return rank == 0 ? &faces[FACE_BOLD] : rank == 1 ? &faces[FACE_THICKENED] : NULL;
}

/* HarfBuzz reads a table on first use, and without memory takes it to be empty. Only errno tells. */
static bool shaper_load_tables(hb_font_t *shaper) {
    hb_codepoint_t glyph = 0;
    hb_font_get_nominal_glyph(shaper, ' ', &glyph);
    hb_font_get_glyph_h_advance(shaper, glyph);
    return errno != ENOMEM;
}

static hb_font_t *shaper_create(hb_font_t *tables, int units_per_em) {
    hb_font_t *shaper = hb_font_create(hb_font_get_face(tables));
    if (shaper == hb_font_get_empty() || !shaper_load_tables(shaper)) {
        hb_font_destroy(shaper);
        return NULL;
    }
    hb_font_set_scale(shaper, units_per_em, units_per_em);
    return shaper;
}

static FontAxis axis_find(hb_font_t *tables, hb_tag_t tag, float otherwise) {
    hb_ot_var_axis_info_t axis;
    return hb_ot_var_find_axis_info(hb_font_get_face(tables), tag, &axis)
               ? (FontAxis){axis.min_value, axis.default_value, axis.max_value}
               : (FontAxis){otherwise, otherwise, otherwise};
}

static void style_read(FontFace *face, FT_Face outlines, hb_font_t *tables) {
    const TT_OS2 *os2 = FT_Get_Sfnt_Table(outlines, FT_SFNT_OS2);
    float weight = outlines->style_flags & FT_STYLE_FLAG_BOLD ? BOLD_WEIGHT : REGULAR_WEIGHT;
    if (os2 && os2->usWeightClass > 0) {
        weight =
            (float)os2->usWeightClass * (os2->usWeightClass < 10 ? 100.0F : 1.0F); /* old fonts count 1…9 */
    }
    face->weight = axis_find(tables, AXIS_WEIGHT, weight);
    if (face->weight.most < 10) { /* an axis from before CSS's scale was agreed on */
        face->weight = (FontAxis){weight, weight, weight};
    }
    face->width = os2 ? os2->usWidthClass : NORMAL_WIDTH;
    face->italic = outlines->style_flags & FT_STYLE_FLAG_ITALIC;
    face->has_bitmaps = has_color_bitmaps(outlines);
    face->has_pictures = face->has_bitmaps || has_table(outlines, "COLR") || has_table(outlines, "SVG ");
}

static void metrics_read(FontFace *face, FT_Face outlines, hb_font_t *tables) {
    hb_font_extents_t extents = {.ascender = outlines->ascender, .descender = outlines->descender};
    double em = outlines->units_per_EM, height = outlines->height;
    if (!FT_IS_SCALABLE(outlines) || em == 0) { /* FreeType measures a font of bitmaps only in pixels */
        em = hb_face_get_upem(hb_font_get_face(tables));
        hb_font_get_h_extents(tables, &extents);
        height = (double)extents.ascender - extents.descender + extents.line_gap;
    }
    face->units_per_em = em;
    face->ascent = fabs(extents.ascender / em);
    face->descent = fabs(extents.descender / em);
    face->line_gap = fmax(0, height / em - face->ascent - face->descent);
    if (face->ascent + face->descent == 0) {
        face->ascent = 0.8;
        face->descent = 0.2;
    }
    bool stated = outlines->underline_thickness > 0 && outlines->underline_position < 0;
    face->underline_thickness = stated ? outlines->underline_thickness / em : 0.06;
    face->underline_top = stated ? -outlines->underline_position / em - face->underline_thickness / 2 : 0.1;
}

bool font_face_open(Fonts *fonts, FontFace *face) {
    if (face->shaper) {
        return true;
    }
    FT_Face outlines = glyph_loader_face(&fonts->loader, face->typeface.bytes);
    hb_font_t *tables = outlines ? glyph_loader_tables(&fonts->loader, face->typeface.bytes) : NULL;
    if (!tables) {
        return false;
    }
    errno = 0;
    if (!face->builtin) {
        style_read(face, outlines, tables);
    }
    metrics_read(face, outlines, tables);
    face->optical_size = axis_find(tables, AXIS_OPTICAL_SIZE, 0);
    face->italic_axis = axis_find(tables, AXIS_ITALIC, 0).most > 0   ? ITALIC_BY_ITALIC_AXIS
                        : axis_find(tables, AXIS_SLANT, 0).least < 0 ? ITALIC_BY_SLANT_AXIS
                                                                     : 0;
    face->glyph_count = (size_t)outlines->num_glyphs;
    face->shaper = shaper_create(tables, (int)face->units_per_em);
    return face->shaper != NULL;
}

bool font_face_vary(FontFace *face, Variation variation) {
    variation.slanted = false;
    if (face->varied == variation_bits(variation)) {
        return true;
    }
    hb_variation_t axes[VARIATION_MOST_AXES];
    unsigned count = variation_axes(variation, axes);
    errno = 0;
    hb_font_set_variations(face->shaper, axes, count);
    bool done = errno != ENOMEM;
    face->varied = done ? variation_bits(variation) : UINT64_MAX;
    return done;
}

/* From the outline itself, because the boxes that a font file states can be wrong. */
static GlyphInk ink_measure(GlyphLoader *loader, const FontFace *face, Variation variation, uint32_t glyph) {
    FT_BBox own = {0};
    const FT_Outline *outline = glyph_loader_outline(loader, &face->typeface, variation, glyph);
    if (outline) {
        FT_Outline_Get_CBox(outline, &own);
    }
    Box box = {{own.xMin, -own.yMax}, {own.xMax, -own.yMin}}, picture;
    bool blank = own.xMax <= own.xMin;
    ColorGlyph color = {&face->typeface, variation, glyph};
    bool colored = face->has_pictures && color_glyph_ink(loader, &color, &picture);
    if (colored) {
        box = blank ? picture : box_union(box, picture); /* a stroke follows the plain outline */
    }
    return (GlyphInk){(int32_t)box.min.x,
                      (int32_t)box.min.y,
                      (int32_t)box.max.x,
                      (int32_t)box.max.y,
                      .known = true,
                      .colored = colored,
                      .undrawable =
                          face->has_pictures && blank && !colored && color_glyph_is_listed(loader, &color)};
}

/* NULL without memory. */
static GlyphInk *ink_entry(Fonts *fonts, FontFace *face, Variation variation, uint32_t glyph) {
    if (variation_bits(variation)) {
        uint64_t key[] = {(uintptr_t)face, variation_bits(variation) << 16 | glyph};
        GlyphInk *entry = glyph_table_find(&fonts->varied_inks, key, sizeof key);
        return entry ? entry : glyph_table_add(&fonts->varied_inks, key, sizeof key, sizeof *entry);
    }
    if (!face->inks) {
        face->inks = calloc(face->glyph_count, sizeof *face->inks);
    }
    return face->inks ? &face->inks[glyph] : NULL;
}

bool font_face_ink(Fonts *fonts, FontFace *face, Variation variation, uint32_t glyph, GlyphInk *ink) {
    if (glyph >= face->glyph_count) {
        *ink = (GlyphInk){0};
        return true;
    }
    GlyphInk *entry = ink_entry(fonts, face, variation, glyph);
    if (!entry) {
        return false;
    }
    if (!entry->known) {
        *entry = ink_measure(&fonts->loader, face, variation, glyph);
        entry->known = !fonts->loader.out_of_memory;
    }
    *ink = *entry;
    return entry->known;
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
