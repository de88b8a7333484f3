#include "codec/svg/glyphs.h"

#include "draw/cubic.h"
#include "text/color_glyph.h"
#include "text/font_face.h"

#define MOST_FONTS 65 /* with a built-in one. A web font may come as dozens of faces, one for each script */
#define MOST_FEATURES 16
#define COLOR_GLYPH_PIXELS 256 /* along its longer side */

/* Fonts */

/* The first row with one of its words in a family's name decides. Inter is the nearest in width to most
 * fonts. */
static const struct {
    const char *words;
    BuiltinFont font;
} likenesses[] = {
    {"mono monospace ui-monospace courier consolas menlo monaco code", FONT_MONO},
    {"dejavu vera verdana sans-serif", FONT_SANS},
    {"inter arial helvetica times serif system-ui -apple-system segoe roboto trebuchet", FONT_INTER}};

static bool find_likeness(Str family, BuiltinFont *font) {
    for (size_t i = 0; i < COUNT_OF(likenesses); i++) {
        for (Str words = family; words.length > 0;) {
            if (svg_word_index(svg_take_item(&words, " "), likenesses[i].words) >= 0) {
                *font = likenesses[i].font;
                return true;
            }
        }
    }
    return false;
}

static const Font *load_face(SvgLoader *loader, SvgFontFace *face) {
    const char *problem = "it is outside the file";
    for (Str sources = face->sources; !face->is_tried && !face->font && sources.length > 0;) {
        Str source = svg_take_item(&sources, ","), url, bytes;
        if (svg_read_url(&source, &url) && svg_decode_data(loader, url, &bytes)) {
            svg_charge(loader, SVG_LIMIT_WORK / 1000 + bytes.length);
            face->font = fonts_load(loader->fonts, face->family, bytes, &problem);
            svg_charge(loader, face->font ? font_bytes(face->font).length / 2 : 0); /* a WOFF is unpacked */
        }
    }
    if (!face->is_tried && !face->font) {
        svg_warn(loader, face->span, "the font `%.*s` is not used: %s", STR_ARGS(svg_excerpt(face->family)),
                 problem);
    }
    face->is_tried = true;
    return face->font;
}

/* Adds the faces of a family that the file holds: those of the right style, or else all. A family may be
 * split into several, each with some of its characters. */
static size_t add_faces(const SvgScope *scope, Str family, const Font **fonts, size_t count) {
    const SvgInherited *style = &scope->style->inherited;
    SvgSheet *sheet = &scope->document->sheet;
    size_t first = count;
    for (int pass = 0; pass < 2 && count == first; pass++) {
        svg_charge(scope->loader, sheet->faces.count * (1 + family.length / 4));
        for (size_t i = 0; i < sheet->faces.count; i++) {
            SvgFontFace *face = &sheet->faces.items[i];
            bool suits = face->is_bold == (style->font_weight >= 600) && face->is_italic == style->is_italic;
            if (!str_equal_any_case(face->family, family) || (!suits && pass == 0)) {
                continue;
            }
            if (count == MOST_FONTS - 1) {
                svg_warn(scope->loader, scope->element->span,
                         "this text has more than %d font faces, so the later ones are not used",
                         MOST_FONTS - 1);
                return count;
            }
            if (load_face(scope->loader, face)) {
                fonts[count++] = face->font;
            }
        }
    }
    return count;
}

static size_t choose_fonts(const SvgScope *scope, const Font *fonts[MOST_FONTS]) {
    static const char *const own_names[] = {
        [FONT_SANS] = "DejaVu Sans", [FONT_MONO] = "DejaVu Sans Mono", [FONT_INTER] = "Inter"};
    Str families = scope->style->inherited.font_family, rest = families;
    Str first = svg_unquoted(svg_take_item(&rest, ","));
    BuiltinFont builtin = families.length > 0 ? FONT_INTER : FONT_SANS;
    size_t count = 0;
    svg_charge(scope->loader, 8 * families.length);
    while (families.length > 0) {
        Str family = svg_unquoted(svg_take_item(&families, ","));
        count = add_faces(scope, family, fonts, count);
        if (find_likeness(family, &builtin)) {
            break;
        }
    }
    if (count == 0 && first.length > 0 && !str_is_any_case(first, own_names[builtin]) &&
        svg_word_index(first, "sans-serif monospace system-ui ui-sans-serif ui-monospace") < 0) {
        diagnostic_hint(svg_report(scope->loader, SEVERITY_NOTE, scope->element->span,
                                   "the font `%.*s` is not built in, so its text is set in %s",
                                   STR_ARGS(svg_excerpt(first)), own_names[builtin]),
                        "to keep its look, export the text as outlines, or embed the font");
    }
    fonts[count] = fonts_builtin(scope->loader->fonts, builtin);
    return count + 1;
}

/* As in `"tnum", "liga" off`. */
static size_t read_features(const SvgScope *scope, TextFeature features[MOST_FEATURES]) {
    size_t count = 0;
    svg_charge(scope->loader, scope->style->inherited.font_features.length);
    for (Str list = scope->style->inherited.font_features; list.length > 0;) {
        if (count == MOST_FEATURES) {
            svg_warn(scope->loader, scope->element->span,
                     "this text has more than %d font features, so the later ones are not used",
                     MOST_FEATURES);
            break;
        }
        Str setting = svg_take_item(&list, ","), tag = svg_unquoted(svg_take_item(&setting, " "));
        double value = !svg_accept(&setting, "off");
        svg_read_number(&setting, &value);
        if (tag.length == 4 && !text_feature_parse(tag, &features[count])) {
            features[count++].value = (uint32_t)fmin(fmax(value, 0), UINT8_MAX);
        }
    }
    return count;
}

const TextLayout *svg_shape_text(const SvgScope *scope, Str text, bool will_be_spaced) {
    SvgLoader *loader = scope->loader;
    const SvgInherited *style = &scope->style->inherited;
    loader->fonts = loader->fonts ? loader->fonts : fonts_create();
    if (!loader->fonts) {
        svg_fail_memory(loader);
    }
    svg_charge(loader, 500 + 100 * text.length);
    const Font *fonts[MOST_FONTS];
    TextFeature features[MOST_FEATURES];
    TextRequest request = {
        .spans = &(TextSpan){.text = text, .italic = style->is_italic, .weight = style->font_weight},
        .span_count = 1,
        .fonts = fonts,
        .font_count = choose_fonts(scope, fonts),
        .font_size = fmin(style->font_size, SVG_LIMIT_SIDE),
        .features = features,
        .feature_count = read_features(scope, features),
        .separate_letters = will_be_spaced,
        .indexed = true,
        .origin = scope->element->span};
    const TextLayout *layout = text_layout(loader->fonts, &request, &loader->scratch, loader->diagnostics);
    if (!layout) {
        svg_fail_memory(loader);
    }
    return layout;
}

/* Glyphs */

static const SvgNode *read_picture(SvgLoader *loader, const ColorGlyph *glyph) {
    GlyphLoader *fonts = fonts_loader(loader->fonts);
    Box ink;
    if (!color_glyph_ink(fonts, glyph, &ink) || !svg_box_has_area(ink)) {
        return NULL;
    }
    Vec2 size = svg_box_size(ink);
    double scale = COLOR_GLYPH_PIXELS / fmax(size.x, size.y);
    Box pixels = {{0, 0}, {ceil(size.x * scale), ceil(size.y * scale)}};
    Mipmap *mipmap = svg_new_mipmap(loader, (int)pixels.max.x, (int)pixels.max.y);
    Matrix to_pixels = svg_fit(ink, pixels, str_from("none")), place = svg_translation(ink.min);
    if (!color_glyph_draw(fonts, glyph, &to_pixels, PIXEL_BLACK, mipmap->levels)) {
        svg_fail_memory(loader);
    }
    mipmap_build(mipmap, mipmap->level_count - 1);
    PictureView view = {.size = size, .smooth = true, .mipmap = mipmap, .part = pixels, .crop = pixels};
    return svg_transformed(svg_picture_node(loader, &view), &place);
}

const SvgGlyph *svg_glyph(SvgLoader *loader, const GlyphRun *run, const PlacedGlyph *glyph) {
    uint64_t key[] = {(uintptr_t)run->typeface, variation_bits(run->variation), glyph->id};
    uint32_t number = symbol_intern(&loader->glyph_keys, (Str){(const char *)key, sizeof key})->id;
    if (number == loader->glyphs.count) {
        SvgGlyph *made = ARENA_NEW(&loader->scratch, SvgGlyph);
        svg_charge(loader, 1000);
        if (glyph->colored) {
            made->picture = read_picture(loader, &(ColorGlyph){run->typeface, run->variation, glyph->id});
        } else {
            made->path = glyph_path(&loader->tracer, fonts_loader(loader->fonts), run, glyph->id,
                                    (Vec2){0, 0}, 1, &loader->scratch);
        }
        if (fonts_loader(loader->fonts)->out_of_memory || (!glyph->colored && !made->path)) {
            svg_fail_memory(loader);
        }
        ARENA_PUSH(&loader->scratch, loader->glyphs, made);
    }
    return loader->glyphs.items[number];
}
