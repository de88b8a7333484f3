/* `image`: a bitmap or another SVG, from a `data:` URL or a file. The network is never read. */
#include "codec/svg/build.h"

/* URLs */

static int hex_value(char c) {
    c = char_lower(c);
    return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

Str svg_unescape_url(SvgLoader *loader, Str url) {
    char *bytes = arena_alloc(&loader->scratch, url.length + 1);
    size_t length = 0;
    for (size_t i = 0; i < url.length; i++) {
        int high = url.data[i] == '%' && i + 2 < url.length ? hex_value(url.data[i + 1]) : -1;
        int low = high < 0 ? -1 : hex_value(url.data[i + 2]);
        bytes[length++] = (char)(low < 0 ? url.data[i] : high * 16 + low);
        i += low < 0 ? 0 : 2;
    }
    return (Str){bytes, length};
}

static int base64_value(char c) {
    return c >= 'A' && c <= 'Z'   ? c - 'A'
           : c >= 'a' && c <= 'z' ? c - 'a' + 26
           : c >= '0' && c <= '9' ? c - '0' + 52
           : c == '+' || c == '-' ? 62
           : c == '/' || c == '_' ? 63
                                  : -1;
}

bool svg_decode_data(SvgLoader *loader, Str url, Str *bytes) {
    if (!svg_accept(&url, "data:")) {
        return false;
    }
    Str type = svg_take_until(&url, ",");
    *bytes = svg_unescape_url(loader, svg_skip(url, url.length > 0));
    if (str_find(type, str_from(";base64"))) {
        char *out = (char *)bytes->data;
        size_t length = 0;
        unsigned bits = 0, held = 0;
        for (size_t i = 0; i < bytes->length; i++) {
            int value = base64_value(out[i]);
            bits = value < 0 ? bits : (bits << 6 | (unsigned)value) & 0xffff;
            held += value < 0 ? 0 : 6;
            if (held >= 8) {
                held -= 8;
                out[length++] = (char)(bits >> held);
            }
        }
        bytes->length = length;
    }
    return true;
}

/* Pictures */

Mipmap *svg_new_mipmap(SvgLoader *loader, int width, int height) {
    Svg *svg = loader->svg;
    loader->picture_bytes += (size_t)width * (size_t)height * sizeof(Pixel) * 4 / 3;
    if (loader->picture_bytes > SVG_LIMIT_BYTES) {
        svg_fail(loader, "make them smaller", "this SVG's pictures need more than %zu MiB of memory",
                 SVG_LIMIT_BYTES >> 20);
    }
    svg_charge(loader, (size_t)width * (size_t)height / 4);
    ARENA_PUSH(&svg->arena, svg->mipmaps, NULL);
    Mipmap *mipmap = svg->mipmaps.items[svg->mipmaps.count - 1] = mipmap_create(width, height, false);
    if (!mipmap) {
        svg_fail_memory(loader);
    }
    return mipmap;
}

static SvgPicture decode_bitmap(SvgLoader *loader, const char *name, Str bytes) {
    ImageReader *reader = loader->reader =
        image_reader_from_memory(name, bytes, IMAGE_ALLOW_DAMAGE, loader->diagnostics);
    if (!reader) {
        svg_escape(loader);
    }
    int width = image_reader_width(reader), height = image_reader_height(reader);
    Mipmap *mipmap = svg_new_mipmap(loader, width, height);
    if (image_reader_next_into(reader, mipmap->levels, false) != IMAGE_FRAME) {
        svg_escape(loader);
    }
    svg_charge(loader, image_reader_extra_pixels(reader) / 4);
    image_reader_free(reader);
    loader->reader = NULL;
    mipmap_build(mipmap, mipmap->level_count - 1); /* so that drawing never changes it */
    return (SvgPicture){{width, height}, NULL, mipmap};
}

/* A scheme, as in `https:`, is longer than a drive's letter. */
static bool is_remote(Str url) {
    Str rest = url, scheme = svg_take_until(&rest, ":/");
    return svg_accept(&url, "//") || (scheme.length > 1 && svg_accept(&rest, ":"));
}

/* Into the loader's buffer. Returns its path, or NULL after a warning. */
static const char *read_linked(const SvgScope *scope, Str url) {
    SvgLoader *loader = scope->loader;
    const char *base = scope->document->tree.path;
    Str local = url;
    bool is_file_url = svg_accept(&local, "file://");
    local = svg_unescape_url(loader, local);
    if (!base || !loader->files || (!is_file_url && is_remote(url)) ||
        memchr(local.data, '\0', local.length)) {
        diagnostic_hint(
            svg_warn(loader, scope->element->span,
                     "the picture `%.*s` is outside the file, so it is left out", STR_ARGS(svg_excerpt(url))),
            "embed it in the SVG%s", base && loader->files ? ", or link a copy that lies beside it" : "");
        return NULL;
    }
    const char *path = path_beside(&loader->scratch, base, local);
    if (!files_read_named(loader->files, path, LIMIT_FILE_BYTES, scope->element->span, &loader->buffer,
                          loader->diagnostics)) {
        svg_escape(loader);
    }
    svg_charge(loader, 1000 + loader->buffer.length / 4);
    return path;
}

static SvgPicture read_picture(const SvgScope *scope, Str url) {
    SvgLoader *loader = scope->loader;
    Str bytes;
    const char *name;
    if (svg_decode_data(loader, url, &bytes)) {
        name = arena_format(&loader->scratch, "%s (picture %zu within it)", scope->element->span.source->name,
                            scope->document->links.count)
                   .data;
    } else {
        name = read_linked(scope, url);
        bytes = buffer_str(&loader->buffer);
    }
    if (name && image_sniff(bytes)) {
        return decode_bitmap(loader, name, bytes);
    }
    if (name && svg_sniff(bytes)) {
        return svg_build_file(loader, name, NULL, bytes);
    }
    if (name) {
        Str shown = svg_excerpt(svg_take_until(&url, ";,"));
        diagnostic_hint(svg_warn(loader, scope->element->span,
                                 "the picture `%.*s` is of an unknown kind, so it is left out",
                                 STR_ARGS(shown)),
                        "use a PNG, a JPEG, a WebP, a GIF or an SVG");
    }
    return (SvgPicture){0};
}

static const SvgPicture *picture_of(const SvgScope *scope) {
    SvgDocument *document = scope->document;
    Arena *scratch = &scope->loader->scratch;
    if (!scope->element->made) {
        Str url = svg_text_of(scope, "href");
        uint32_t number = symbol_intern(&document->links, url.length ? url : str_from(""))->id;
        if (number == document->linked.count) {
            SvgPicture picture = url.length > 0 ? read_picture(scope, url) : (SvgPicture){0};
            ARENA_PUSH(scratch, document->linked, arena_copy(scratch, &picture, sizeof picture));
        }
        scope->element->made = document->linked.items[number];
    }
    return scope->element->made;
}

static SvgNode *place_bitmap(const SvgScope *scope, const SvgPicture *picture, const Matrix *fit,
                             Box viewport) {
    Matrix to_pixels;
    Box whole = {{0, 0}, picture->size}, shown = box_overlap(matrix_apply_box(fit, whole), viewport);
    if (!matrix_invert(fit, &to_pixels)) {
        return NULL;
    }
    PictureView view = {.size = svg_box_size(shown),
                        .smooth = !scope->style->inherited.is_pixelated,
                        .mipmap = picture->mipmap,
                        .part = box_overlap(matrix_apply_box(&to_pixels, shown), whole),
                        .crop = whole};
    Matrix place = svg_translation(shown.min);
    return svg_box_has_area(shown) && svg_box_has_area(view.part)
               ? svg_transformed(svg_picture_node(scope->loader, &view), &place)
               : NULL;
}

SvgBuilt svg_build_image(const SvgScope *scope) {
    const SvgPicture *picture = picture_of(scope);
    Vec2 own = picture->size, size;
    size.y = svg_pixels_of(scope, "height", SVG_DOWN, NAN);
    size.x = svg_pixels_of(scope, "width", SVG_ACROSS, isnan(size.y) ? own.x : size.y * own.x / own.y);
    size.y = isnan(size.y) ? size.x * own.y / own.x : size.y;
    Box viewport = svg_box_at(svg_point_of(scope, "x", "y"), size);
    if (!svg_box_has_area(viewport) || own.x == 0) {
        return SVG_NOTHING;
    }
    Matrix fit = svg_fit((Box){{0, 0}, own}, viewport, svg_text_of(scope, "preserveAspectRatio"));
    if (scope->style->inherited.is_invisible || picture->mipmap) {
        return (SvgBuilt){scope->style->inherited.is_invisible ? NULL
                                                               : place_bitmap(scope, picture, &fit, viewport),
                          viewport};
    }
    SvgNode *node = svg_sealed(scope->loader, svg_instance(scope->loader, picture->node));
    if (node) {
        node->is_foreign = true;
    }
    return (SvgBuilt){svg_clipped_to_box(scope->loader, svg_transformed(node, &fit), viewport), viewport};
}
