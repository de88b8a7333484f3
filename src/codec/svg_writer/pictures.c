/* Sprites, tiles and images. Each distinct picture is embedded once, after the last frame has shown how large
 * it must be. */
#include "base/number.h"
#include "codec/jpeg/jpeg.h"
#include "codec/png/png.h"
#include "codec/svg_writer/builder.h"
#include "raster/item.h"

#include <stdlib.h>

#define SHARPNESS 1.5 /* an image keeps at least this many pixels for each that it is shown on */
#define CRISP " image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\""
#define MOST_TILE_COLORS 32
#define MOST_TILE_PIXELS 4096
#define TILE_KEY ((uint64_t)1 << 63)

struct Embedded {
    Embedded *next;
    const char *reference;
    Pixmap pixmap;  /* a copy in the document's arena, or the mipmap's first level */
    Mipmap *mipmap; /* a share, or NULL */
    bool smooth, is_tile;
    double scale; /* the most that a mipmap is enlarged by */
};

static Embedded *embed(Builder *builder, Pixmap pixmap, bool smooth) {
    Embedded *picture = ARENA_NEW(&builder->document.arena, Embedded);
    *picture =
        (Embedded){builder->embedded, document_new_reference(&builder->document), pixmap, .smooth = smooth};
    builder->embedded = picture;
    return picture;
}

/* Pixel art may be made afresh in each frame, so it is known by its pixels. */
static Embedded *embed_piece(Builder *builder, const ImagePiece *piece, bool smooth) {
    Rect area = piece->area;
    int width = area.right - area.left, height = area.bottom - area.top;
    size_t count = (size_t)width * (size_t)height;
    Pixel *key = buffer_reserve(&builder->pixels, (count + 1) * sizeof *key);
    if (!key) {
        document_fail(&builder->document);
    }
    for (int y = 0; y < height; y++) {
        memcpy(key + (size_t)y * (size_t)width, pixmap_row(piece->pixmap, area.top + y) + area.left,
               (size_t)width * sizeof *key);
    }
    key[count] = (Pixel)width * 2 + smooth;
    void **place = memo_find(builder, &builder->pixmaps, key, (count + 1) * sizeof *key);
    if (!*place) {
        *place = embed(
            builder, (Pixmap){width, height, arena_copy(&builder->document.arena, key, count * sizeof *key)},
            smooth);
    }
    return *place;
}

const char *embed_pixels(Builder *builder, const ImagePiece *piece, bool smooth) {
    return embed_piece(builder, piece, smooth)->reference;
}

/* A sheet's pixels never change, so they are read only the first time. */
static Embedded *embed_image(Builder *builder, const DrawItem *item) {
    const ImagePiece *piece = item->image.piece;
    if (!item->image.is_lasting) {
        return embed_piece(builder, piece, item->image.smooth);
    }
    const uint64_t key[] = {(uintptr_t)piece->pixmap,     (uint64_t)piece->area.left,
                            (uint64_t)piece->area.top,    (uint64_t)piece->area.right,
                            (uint64_t)piece->area.bottom, item->image.smooth};
    void **place = memo_find(builder, &builder->lasting_pieces, key, sizeof key);
    if (!*place) {
        *place = embed_piece(builder, piece, item->image.smooth);
    }
    return *place;
}

/* Tiles */

static bool boxes_overlap(Box a, Box b) {
    return number_less(a.min.x, b.max.x) && number_less(b.min.x, a.max.x) && number_less(a.min.y, b.max.y) &&
           number_less(b.min.y, a.max.y);
}

/* A draw list has only the tiles in view. Hiding the others would give each an animation of its own. */
void keep_tiles_out_of_view(const Parent *parent) {
    Element *map = parent->element;
    if (!map->has_tiles || rect_is_empty(parent->view)) {
        return;
    }
    Box view = matrix_apply_box(&parent->from_canvas, box_of_rect(parent->view));
    for (Element *tile = map->first_child; tile; tile = tile->next) {
        if (tile->has_region && !boxes_overlap(tile->region, view)) {
            element_keep(&parent->builder->document, tile);
        }
    }
    element_cover(map, view);
}

void build_image(const Parent *parent, const DrawItem *item, Rect bounds, bool is_tile) {
    Builder *builder = parent->builder;
    Rect area = item->image.piece->area;
    Matrix local = matrix_multiply(&parent->from_canvas, &item->transform);
    Identity identity = {.tag = "use"};
    if (is_tile) {
        identity.key = TILE_KEY | key_with_point(1, (Vec2){local.e, local.f});
    }
    Parent leaf;
    if (rect_is_empty(area) || !open_child(parent, identity, &item->transform, bounds, &leaf)) {
        return;
    }
    Element *map = parent->element, *tile = leaf.element;
    if (is_tile && !tile->has_region) {
        element_cover(
            tile, matrix_apply_box(&local, (Box){{0, 0}, {area.right - area.left, area.bottom - area.top}}));
        if (map->has_region && !boxes_overlap(tile->region, map->region)) {
            element_backdate(tile);
        }
        map->has_tiles = true;
    }
    Embedded *picture = embed_image(builder, item);
    picture->is_tile |= is_tile;
    element_set_word(&builder->document, tile, ATTRIBUTE_HREF, picture->reference);
    set_opacity(&leaf, item->opacity);
    mark_shown(&leaf, bounds, is_tile ? 0 : item->opacity);
}

static bool lies_on_pixels(const DrawItem *item) {
    const Matrix *m = &item->transform;
    bool is_upright = fabs(m->a) == 1 && m->b == 0 && m->c == 0 && fabs(m->d) == 1;
    bool is_block =
        item->kind == DRAW_RECT && !item->stroke && item->box.corner_radius == 0 && !item->paint.gradient;
    return is_upright && number_is_whole(m->e) && number_is_whole(m->f) &&
           (is_block || item->kind == DRAW_IMAGE);
}

bool build_pixelated(const Parent *parent, const DrawItem *item, Rect bounds) {
    Builder *builder = parent->builder;
    if (lies_on_pixels(item)) {
        return false;
    }
    /* Cut only by a view that is far smaller, so that a thing that slides in stays one picture. */
    Rect area = rect_intersect(bounds, parent->view);
    if (rect_is_empty(area)) {
        return true;
    }
    area = rect_area(bounds) <= 4 * rect_area(parent->view) ? bounds : area;
    const Matrix shift = {1, 0, 0, 1, -area.left, -area.top};
    DrawItem moved = *item;
    PlacedGradient gradient;
    moved.opacity = 1;
    moved.transform = matrix_multiply(&shift, &item->transform);
    if (item->paint.gradient) {
        gradient = (PlacedGradient){item->paint.gradient->gradient,
                                    matrix_multiply(&shift, &item->paint.gradient->transform)};
        moved.paint.gradient = &gradient;
    }
    size_t size = rect_area(area) * sizeof(Pixel);
    Pixmap pixmap = {area.right - area.left, area.bottom - area.top, buffer_reserve(&builder->painted, size)};
    if (!pixmap.pixels) {
        document_fail(&builder->document);
    }
    memset(pixmap.pixels, 0, size);
    builder->painter = builder->painter ? builder->painter : painter_create(builder->diagnostics);
    if (!builder->painter || !painter_update(builder->painter, &pixmap, NULL,
                                             &(DrawList){.items = &moved, .count = 1}, &(Damage){0})) {
        builder->is_reported = builder->painter != NULL;
        document_fail(&builder->document);
    }
    DrawItem image = {DRAW_IMAGE, .opacity = item->opacity, .transform = {1, 0, 0, 1, area.left, area.top},
                      .image = {.piece = &(ImagePiece){&pixmap, pixmap_rect(&pixmap)}}};
    build_image(parent, &image, area, false);
    return true;
}

/* Images */

static const char *embed_mipmap(Builder *builder, const PictureView *view, double scale) {
    const uintptr_t key[] = {(uintptr_t)view->mipmap, view->smooth};
    void **place = memo_find(builder, &builder->mipmaps, key, sizeof key);
    if (!*place) {
        Embedded *picture = *place = embed(builder, view->mipmap->levels[0], view->smooth);
        picture->mipmap = mipmap_share(view->mipmap);
    }
    Embedded *picture = *place;
    picture->scale = fmax(picture->scale, scale);
    return picture->reference;
}

void build_picture(const Parent *parent, const DrawItem *item, Rect bounds) {
    const PictureView *view = item->picture;
    const Pixmap *whole = view->mipmap->levels;
    Parent group, leaf;
    if (!open_child(parent, (Identity){.tag = "g"}, &item->transform, bounds, &group)) {
        return;
    }
    set_opacity(&group, item->opacity);
    if (view->outline || view->corner_radius > 0 || number_less(0, view->part.min.x) ||
        number_less(0, view->part.min.y) || number_less(view->part.max.x, whole->width) ||
        number_less(view->part.max.y, whole->height)) {
        DrawItem frame = {DRAW_RECT, .opacity = 1, .transform = item->transform,
                          .paint = {.color = PIXEL_BLACK}, .box = {view->size, view->corner_radius}};
        if (view->outline) {
            frame.kind = DRAW_PATH;
            frame.path = view->outline;
        }
        Parent clip = open_clip(&group);
        build_shape(&clip, &frame, NULL, bounds, 0);
    } else {
        element_set_link(&parent->builder->document, group.element, ATTRIBUTE_CLIP, NULL);
    }
    Matrix place = picture_to_canvas(view, &item->transform);
    if (!rect_is_empty(rect_intersect(bounds, parent->view)) &&
        open_child(&group, (Identity){.tag = "use"}, &place, bounds, &leaf)) {
        element_set_word(&parent->builder->document, leaf.element, ATTRIBUTE_HREF,
                         embed_mipmap(parent->builder, view, stroke_scale(&place)));
        mark_shown(&leaf, bounds, item->opacity);
    }
}

/* Writing */

static void write_base64(Buffer *out, Str bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < bytes.length; i += 3) {
        size_t count = bytes.length - i < 3 ? bytes.length - i : 3;
        uint8_t three[3] = {0};
        memcpy(three, bytes.data + i, count);
        uint32_t bits = (uint32_t)three[0] << 16 | (uint32_t)three[1] << 8 | three[2];
        for (size_t k = 0; k < 4; k++) {
            buffer_append_byte(out, k <= count ? digits[bits >> (18 - 6 * k) & 63] : '=');
        }
    }
}

static bool encode_png(const Pixmap *pixmap, Buffer *out) {
    void *coder = png_still.coder_create(&(FrameSource){0}, &(EncodeOptions){0});
    bool ok = coder && png_still.encode(coder, &(Picture){pixmap, .damage = {1, {pixmap_rect(pixmap)}}}, out);
    if (coder) {
        png_still.coder_free(coder);
    }
    return ok;
}

static bool is_opaque(const Pixmap *pixmap) {
    Pixel all = PIXEL_WHITE;
    for (size_t i = 0; i < (size_t)pixmap->width * (size_t)pixmap->height; i++) {
        all &= pixmap->pixels[i];
    }
    return pixel_alpha(all) == 255;
}

static const Pixmap *pixels_needed(const Embedded *picture) {
    if (!picture->mipmap || !picture->smooth) {
        return &picture->pixmap;
    }
    int level = 0;
    while (level + 1 < picture->mipmap->level_count && ldexp(picture->scale, level + 1) * SHARPNESS <= 1) {
        level++;
    }
    mipmap_build(picture->mipmap, level);
    return &picture->mipmap->levels[level];
}

static void write_runs(Buffer *out, const Pixmap *pixmap, Pixel color) {
    int x = 0, y = 0;
    buffer_append_text(out, "<path d=\"");
    for (int row = 0; row < pixmap->height; row++) {
        const Pixel *pixels = pixmap_row(pixmap, row);
        for (int left = 0, right = 1; left < pixmap->width; left = right++) {
            while (right < pixmap->width && pixels[right] == pixels[left]) {
                right++;
            }
            if (pixels[left] == color) {
                buffer_format(out, "m%d %dh%dv1h-%dz", left - x, row - y, right - left, right - left);
                x = left;
                y = row;
            }
        }
    }
    buffer_append_byte(out, '"');
    write_fill(out, color);
    buffer_append_text(out, "/>");
}

/* Browsers soften an image's edges, which leaves seams in a map at most sizes. Paths with crisp edges meet.
 * False if the tile has too much detail for that. */
static bool write_tile(Buffer *out, const Embedded *tile) {
    const Pixmap *pixmap = &tile->pixmap;
    size_t size = rect_area(pixmap_rect(pixmap)), count = 0;
    Pixel colors[MOST_TILE_COLORS];
    for (size_t i = 0; i < size; i++) {
        size_t known = 0;
        while (known < count && colors[known] != pixmap->pixels[i]) {
            known++;
        }
        if (size > MOST_TILE_PIXELS || known == MOST_TILE_COLORS) {
            return false;
        }
        if (known == count && pixel_alpha(pixmap->pixels[i]) > 0) {
            colors[count++] = pixmap->pixels[i];
        }
    }
    buffer_format(out, "<g id=\"%s\" shape-rendering=\"crispEdges\">", tile->reference + 1);
    for (size_t i = 0; i < count; i++) {
        write_runs(out, pixmap, colors[i]);
    }
    buffer_append_text(out, "</g>\n");
    return true;
}

void pictures_write(Builder *builder) {
    Buffer *out = &builder->document.definitions, *png = &builder->shape, *jpeg = &builder->cell;
    for (const Embedded *picture = builder->embedded; picture; picture = picture->next) {
        if (picture->is_tile && !picture->smooth && write_tile(out, picture)) {
            continue;
        }
        const Pixmap *pixels = pixels_needed(picture);
        buffer_clear(png);
        buffer_clear(jpeg);
        if (!encode_png(pixels, png)) {
            document_fail(&builder->document);
        }
        bool is_jpeg = builder->quality > 0 && picture->smooth && is_opaque(pixels) &&
                       jpeg_encode(pixels, builder->quality, jpeg) && jpeg->length < png->length;
        buffer_format(out, "<image id=\"%s\" width=\"%d\" height=\"%d\"%s xlink:href=\"data:image/%s;base64,",
                      picture->reference + 1, picture->pixmap.width, picture->pixmap.height,
                      picture->smooth ? " preserveAspectRatio=\"none\"" : CRISP, is_jpeg ? "jpeg" : "png");
        write_base64(out, buffer_str(is_jpeg ? jpeg : png));
        buffer_append_text(out, "\"/>\n");
    }
}

void pictures_free(Builder *builder) {
    for (const Embedded *picture = builder->embedded; picture; picture = picture->next) {
        mipmap_release(picture->mipmap);
    }
}
