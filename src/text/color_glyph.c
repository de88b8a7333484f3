#include "text/color_glyph.h"

#include <errno.h>
#include <hb-ot.h>
#include <math.h>
#include <png.h>

/* HarfBuzz reads a table on first use, and without memory takes it to be empty. Only errno tells. */
static void memory_check(GlyphLoader *loader) {
    loader->out_of_memory |= errno == ENOMEM;
}

/* Bitmaps */

#define LARGEST_BITMAP 2048 /* pixels a side */
#define BITMAP_LEVELS 12    /* enough to halve that down to one */
#define BITMAP_TABLE_BYTES ((size_t)32 << 20)

typedef struct {
    Box box;         /* that it fills, in font units with y down */
    int level_count; /* 0 if the glyph has no bitmap, or a damaged one */
    /* Premultiplied. Each pixel is the mean of two by two in the level before, and odd sides round up. */
    Pixmap levels[BITMAP_LEVELS];
} GlyphBitmap;

static size_t levels_pixel_count(int width, int height) {
    size_t count = (size_t)width * (size_t)height;
    return width > 1 || height > 1 ? count + levels_pixel_count((width + 1) / 2, (height + 1) / 2) : count;
}

static void level_premultiply(Pixmap *level) {
    uint8_t *bytes = (uint8_t *)level->pixels;
    for (size_t i = 0; i < (size_t)level->width * (size_t)level->height * 4; i += 4) {
        for (size_t channel = 0; channel < 3; channel++) {
            bytes[i + channel] = (uint8_t)((bytes[i + channel] * bytes[i + 3] + 127) / 255);
        }
    }
}

/* The next level, in the memory that follows this one. */
static Pixmap level_halved(const Pixmap *level) {
    Pixmap half = {(level->width + 1) / 2, (level->height + 1) / 2, pixmap_row(level, level->height)};
    for (int y = 0; y < half.height; y++) {
        for (int x = 0; x < half.width; x++) {
            uint32_t even = 0x20002, odd = 0x20002; /* two channels share each sum */
            for (int i = 0; i < 4; i++) {
                int column = 2 * x + i % 2, row = 2 * y + i / 2;
                Pixel pixel =
                    column < level->width && row < level->height ? pixmap_row(level, row)[column] : 0;
                even += pixel & 0xff00ff;
                odd += pixel >> 8 & 0xff00ff;
            }
            pixmap_row(&half, y)[x] = (even >> 2 & 0xff00ff) | (odd >> 2 & 0xff00ff) << 8;
        }
    }
    return half;
}

/* The pixels follow `bitmap` in memory. */
static void bitmap_decode(GlyphBitmap *bitmap, png_image *image) {
    Pixmap *level = bitmap->levels;
    *level = (Pixmap){(int)image->width, (int)image->height, (Pixel *)(bitmap + 1)};
    image->format = PNG_FORMAT_RGBA;
    image->flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    if (!png_image_finish_read(image, NULL, level->pixels, 0, NULL)) {
        return;
    }
    level_premultiply(level);
    for (bitmap->level_count = 1; level->width > 1 || level->height > 1; level++, bitmap->level_count++) {
        level[1] = level_halved(level);
    }
}

/* From the font's largest strike, so that text which grows never changes its picture. Valid until the next
 * call. NULL if there is none, or without memory. */
static const GlyphBitmap *bitmap_find(GlyphLoader *loader, hb_font_t *tables, const ColorGlyph *glyph) {
    uint64_t key[] = {(uintptr_t)glyph->typeface->bytes.data, glyph->id};
    GlyphBitmap *bitmap = glyph_table_find(&loader->bitmaps, key, sizeof key);
    if (!bitmap && hb_ot_color_has_png(hb_font_get_face(tables))) {
        hb_blob_t *file = hb_ot_color_glyph_reference_png(tables, glyph->id);
        unsigned length = 0;
        const char *bytes = hb_blob_get_data(file, &length);
        png_image image = {.version = PNG_IMAGE_VERSION};
        hb_glyph_extents_t extents = {0};
        bool readable = length > 0 && png_image_begin_read_from_memory(&image, bytes, length) &&
                        image.width <= LARGEST_BITMAP && image.height <= LARGEST_BITMAP &&
                        hb_font_get_glyph_extents(tables, glyph->id, &extents) && extents.width > 0 &&
                        extents.height < 0;
        size_t pixel_count = readable ? levels_pixel_count((int)image.width, (int)image.height) : 0;
        loader->bitmaps.most_bytes = BITMAP_TABLE_BYTES;
        /* An even count keeps the next entry aligned. */
        bitmap = glyph_table_add(&loader->bitmaps, key, sizeof key,
                                 sizeof *bitmap + (pixel_count + pixel_count % 2) * sizeof(Pixel));
        if (bitmap && readable) {
            Vec2 corner = {extents.x_bearing, -(double)extents.y_bearing};
            bitmap->box = (Box){corner, {corner.x + extents.width, corner.y - extents.height}};
            bitmap_decode(bitmap, &image);
        }
        png_image_free(&image);
        hb_blob_destroy(file);
        loader->out_of_memory |= !bitmap;
    }
    return bitmap && bitmap->level_count > 0 ? bitmap : NULL;
}

/* The mean over a box, in the level's pixels, which is transparent beyond its edges. A box of one pixel gives
 * bilinear sampling. */
static Pixel level_sample(const Pixmap *level, Vec2 center, Vec2 size) {
    Box box = {{center.x - size.x / 2, center.y - size.y / 2},
               {center.x + size.x / 2, center.y + size.y / 2}};
    if (!(box.max.x > 0 && box.max.y > 0 && box.min.x < level->width && box.min.y < level->height)) {
        return 0;
    }
    int left = box.min.x > 0 ? (int)box.min.x : 0, top = box.min.y > 0 ? (int)box.min.y : 0;
    double sums[4] = {0};
    for (int y = top; y < level->height && y < box.max.y; y++) {
        double height = (y + 1 < box.max.y ? y + 1 : box.max.y) - (y > box.min.y ? y : box.min.y);
        const Pixel *row = pixmap_row(level, y);
        for (int x = left; x < level->width && x < box.max.x; x++) {
            double area =
                height * ((x + 1 < box.max.x ? x + 1 : box.max.x) - (x > box.min.x ? x : box.min.x));
            for (int channel = 0; channel < 4; channel++) {
                sums[channel] += area * (row[x] >> 8 * channel & 255);
            }
        }
    }
    unsigned alpha = (unsigned)(sums[3] / (size.x * size.y) + 0.5);
    if (alpha == 0) {
        return 0;
    }
    double scale = 255 / sums[3];
    return pixel_rgba((unsigned)(sums[0] * scale + 0.5), (unsigned)(sums[1] * scale + 0.5),
                      (unsigned)(sums[2] * scale + 0.5), alpha);
}

static void bitmap_draw(const GlyphBitmap *bitmap, const Matrix *placement, Pixmap *pixmap) {
    const Box *box = &bitmap->box;
    Matrix to_units = {(box->max.x - box->min.x) / bitmap->levels[0].width,  0,          0,
                       (box->max.y - box->min.y) / bitmap->levels[0].height, box->min.x, box->min.y};
    Matrix forth = matrix_multiply(placement, &to_units), back;
    if (!matrix_invert(&forth, &back)) {
        return;
    }
    /* A canvas pixel spans at least two pixels of a smaller level, so a change of level can't be seen. */
    Vec2 span = {sqrt(back.a * back.a + back.c * back.c), sqrt(back.b * back.b + back.d * back.d)};
    int level = 0;
    double shrink = 1;
    while (level + 1 < bitmap->level_count &&
           (fmin(span.x, span.y) * shrink >= 4 || fmax(span.x, span.y) * shrink >= 16)) {
        level++;
        shrink /= 2;
    }
    span = (Vec2){fmax(span.x * shrink, 1), fmax(span.y * shrink, 1)};
    for (int y = 0; y < pixmap->height; y++) {
        for (int x = 0; x < pixmap->width; x++) {
            Vec2 center = matrix_apply(&back, (Vec2){x + 0.5, y + 0.5});
            Pixel color =
                level_sample(&bitmap->levels[level], (Vec2){center.x * shrink, center.y * shrink}, span);
            Pixel *pixel = &pixmap_row(pixmap, y)[x];
            *pixel = *pixel ? pixel_over(color, *pixel) : color;
        }
    }
}

/* Layers */

#define MOST_LAYERS 4096
#define FOREGROUND_INDEX 0xffff
#define FARTHEST_POINT 0xf00000 /* in 64ths of a pixel; FreeType draws nothing that reaches further */

static unsigned layers_count(hb_font_t *tables, const ColorGlyph *glyph) {
    unsigned count = hb_ot_color_glyph_get_layers(hb_font_get_face(tables), glyph->id, 0, NULL, NULL);
    return count <= MOST_LAYERS ? count : 0;
}

/* A picture is neither thickened nor sheared. NULL if the layer is blank or damaged. */
static FT_Outline *layer_outline(GlyphLoader *loader, hb_font_t *tables, const ColorGlyph *glyph,
                                 unsigned number, unsigned *color_index) {
    hb_ot_color_layer_t layer = {0};
    unsigned count = 1;
    hb_ot_color_glyph_get_layers(hb_font_get_face(tables), glyph->id, number, &count, &layer);
    *color_index = layer.color_index;
    Variation upright = glyph->variation;
    upright.slanted = false;
    FT_Outline *outline =
        count ? glyph_loader_outline(loader, &(Typeface){glyph->typeface->bytes, false}, upright, layer.glyph)
              : NULL;
    return outline && outline->n_points > 0 ? outline : NULL;
}

static bool layers_ink(GlyphLoader *loader, hb_font_t *tables, const ColorGlyph *glyph, Box *ink) {
    bool inked = false;
    for (unsigned i = 0, count = layers_count(tables, glyph), color; i < count; i++) {
        const FT_Outline *outline = layer_outline(loader, tables, glyph, i, &color);
        if (outline) {
            FT_BBox own;
            FT_Outline_Get_CBox(outline, &own);
            Box box = {{own.xMin, -own.yMax}, {own.xMax, -own.yMin}};
            *ink = inked ? box_union(*ink, box) : box;
            inked = true;
        }
    }
    return inked;
}

static Pixel palette_color(hb_font_t *tables, unsigned index, Pixel foreground) {
    hb_color_t color = 0;
    unsigned count = index != FOREGROUND_INDEX;
    if (count) {
        hb_ot_color_palette_get_colors(hb_font_get_face(tables), 0, index, &count, &color);
    }
    return count ? pixel_rgba(hb_color_get_red(color), hb_color_get_green(color), hb_color_get_blue(color),
                              hb_color_get_alpha(color))
                 : foreground | PIXEL_BLACK;
}

static FT_Pos to_64ths(double pixels) {
    return lrint(fmax(-FARTHEST_POINT, fmin(pixels * 64, FARTHEST_POINT)));
}

static void layers_draw(GlyphLoader *loader, hb_font_t *tables, const ColorGlyph *glyph,
                        const Matrix *placement, Pixel foreground, Pixmap *pixmap) {
    size_t size = (size_t)pixmap->width * (size_t)pixmap->height;
    uint8_t *coverage = buffer_reserve(&loader->coverage, size);
    loader->out_of_memory |= !coverage;
    for (unsigned i = 0, count = layers_count(tables, glyph), index; coverage && i < count; i++) {
        FT_Outline *outline = layer_outline(loader, tables, glyph, i, &index);
        if (!outline) {
            continue;
        }
        for (FT_Vector *point = outline->points; point < outline->points + outline->n_points; point++) {
            Vec2 placed = matrix_apply(placement, (Vec2){point->x, -point->y});
            *point = (FT_Vector){to_64ths(placed.x), to_64ths(pixmap->height - placed.y)};
        }
        glyph_loader_render(loader, outline, memset(coverage, 0, size), pixmap->width, pixmap->height);
        Pixel color = palette_color(tables, index, foreground);
        for (size_t j = 0; j < size; j++) {
            if (coverage[j]) {
                unsigned alpha = (pixel_alpha(color) * coverage[j] + 127) / 255;
                pixmap->pixels[j] = pixel_over((color & 0xffffff) | alpha << 24, pixmap->pixels[j]);
            }
        }
    }
}

/* Either kind */

bool color_glyph_ink(GlyphLoader *loader, const ColorGlyph *glyph, Box *ink) {
    hb_font_t *tables = glyph_loader_tables(loader, glyph->typeface->bytes);
    if (!tables) {
        return false;
    }
    errno = 0;
    bool found = layers_ink(loader, tables, glyph, ink);
    const GlyphBitmap *bitmap = found ? NULL : bitmap_find(loader, tables, glyph);
    if (bitmap) {
        /* Enlarged, its edges fade out over half of one of its pixels. */
        Box box = bitmap->box;
        double margin = ceil((box.max.x - box.min.x) / bitmap->levels[0].width / 2);
        *ink = (Box){{box.min.x - margin, box.min.y - margin}, {box.max.x + margin, box.max.y + margin}};
    }
    memory_check(loader);
    return (found || bitmap) && !loader->out_of_memory;
}

/* A big-endian number, or 0 past the end. */
static size_t table_read(Str table, size_t offset, size_t size) {
    size_t number = 0;
    for (size_t i = 0; i < size && offset <= table.length && size <= table.length - offset; i++) {
        number = number << 8 | (uint8_t)table.data[offset + i];
    }
    return number;
}

/* Searches the sorted list of base glyphs in COLR version 1, for which HarfBuzz 6 has no function. */
static bool has_paint_graph(Str table, uint32_t id) {
    enum {
        LIST_OFFSET_AT = 14,
        RECORD_SIZE = 6
    };
    size_t list = table_read(table, 0, 2) >= 1 ? table_read(table, LIST_OFFSET_AT, 4) : 0;
    for (size_t low = 0, high = list ? table_read(table, list, 4) : 0; low < high;) {
        size_t middle = low + (high - low) / 2, found = table_read(table, list + 4 + middle * RECORD_SIZE, 2);
        if (found == id) {
            return true;
        }
        low = found < id ? middle + 1 : low;
        high = found < id ? high : middle;
    }
    return false;
}

bool color_glyph_is_listed(GlyphLoader *loader, const ColorGlyph *glyph) {
    hb_font_t *tables = glyph_loader_tables(loader, glyph->typeface->bytes);
    if (!tables) {
        return false;
    }
    errno = 0;
    hb_face_t *face = hb_font_get_face(tables);
    hb_blob_t *layers = hb_face_reference_table(face, HB_TAG('C', 'O', 'L', 'R'));
    hb_blob_t *svg = hb_ot_color_glyph_reference_svg(face, glyph->id);
    hb_blob_t *png = hb_ot_color_glyph_reference_png(tables, glyph->id);
    bool listed =
        hb_blob_get_length(svg) > 0 || hb_blob_get_length(png) > 0 ||
        has_paint_graph((Str){hb_blob_get_data(layers, NULL), hb_blob_get_length(layers)}, glyph->id);
    hb_blob_destroy(layers);
    hb_blob_destroy(svg);
    hb_blob_destroy(png);
    memory_check(loader);
    return listed;
}

bool color_glyph_draw(GlyphLoader *loader, const ColorGlyph *glyph, const Matrix *placement, Pixel foreground,
                      Pixmap *pixmap) {
    hb_font_t *tables = glyph_loader_tables(loader, glyph->typeface->bytes);
    if (tables && pixmap->width > 0 && pixmap->height > 0) {
        errno = 0;
        const GlyphBitmap *bitmap = layers_count(tables, glyph) ? NULL : bitmap_find(loader, tables, glyph);
        if (bitmap) {
            bitmap_draw(bitmap, placement, pixmap);
        } else {
            layers_draw(loader, tables, glyph, placement, foreground, pixmap);
        }
        memory_check(loader);
    }
    return !loader->out_of_memory;
}
