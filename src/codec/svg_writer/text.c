/* Text as outlines. A glyph is defined once, a word uses glyphs, and a line uses words, so new text costs few
 * bytes, and no character of it is ever written. */
#include "codec/svg_writer/builder.h"
#include "text/color_glyph.h"

#define COLOR_GLYPH_PIXELS 160 /* along its longer side */
#define WORD_GAP 0.3           /* of the ascent: a wider gap between two glyphs ends a word */

void write_use(Buffer *out, const char *reference, Vec2 at) {
    buffer_format(out, "<use xlink:href=\"%s\"", reference);
    if (at.x != 0) {
        write_number_attribute(out, "x", at.x, 2);
    }
    if (at.y != 0) {
        write_number_attribute(out, "y", at.y, 2);
    }
}

/* Words */

void line_end_word(LineWriter *line) {
    Builder *builder = line->builder;
    if (line->count == 0) {
        return;
    }
    buffer_append_text(&builder->word, "</g>");
    write_use(&builder->line, line->count == 1 ? line->first : define_markup(builder, &builder->word),
              line->origin);
    if (line->has_fill) {
        write_fill(&builder->line, line->fill);
    }
    buffer_append_text(&builder->line, "/>");
    line->count = 0;
}

void line_add(LineWriter *line, const char *glyph, Vec2 at, const Pixel *fill) {
    Buffer *word = &line->builder->word;
    if (line->has_fill != (fill != NULL) || (fill && *fill != line->fill)) {
        line_end_word(line);
    }
    if (line->count == 0) {
        *line = (LineWriter){line->builder, glyph, 0, at, fill ? *fill : 0, fill != NULL};
        buffer_clear(word);
        buffer_append_text(word, "<g>");
    }
    write_use(word, glyph, point_difference(at, line->origin));
    buffer_append_text(word, "/>");
    line->count++;
}

/* Glyphs */

const Path *trace_glyph(Builder *builder, const GlyphRun *run, uint32_t id, Vec2 origin, double scale) {
    const Path *path =
        glyph_path(&builder->tracer, &builder->loader, run, id, origin, scale, &builder->document.scratch);
    if (!path || builder->loader.out_of_memory) {
        document_fail(&builder->document);
    }
    return path;
}

const char *define_color_glyph(Builder *builder, const GlyphRun *run, uint32_t id, Pixel color) {
    ColorGlyph glyph = {run->typeface, run->variation, id};
    Box ink;
    bool has_colors = color_glyph_ink(&builder->loader, &glyph, &ink);
    if (builder->loader.out_of_memory) {
        document_fail(&builder->document);
    }
    if (!has_colors || !(ink.max.x > ink.min.x && ink.max.y > ink.min.y)) {
        return NULL;
    }
    double scale = COLOR_GLYPH_PIXELS / fmax(ink.max.x - ink.min.x, ink.max.y - ink.min.y);
    Pixmap pixmap = {(int)ceil((ink.max.x - ink.min.x) * scale), (int)ceil((ink.max.y - ink.min.y) * scale),
                     NULL};
    pixmap.pixels =
        arena_array(&builder->document.scratch, (size_t)pixmap.width * (size_t)pixmap.height, sizeof(Pixel));
    if (!color_glyph_draw(&builder->loader, &glyph,
                          &(Matrix){scale, 0, 0, scale, -ink.min.x * scale, -ink.min.y * scale}, color,
                          &pixmap)) {
        document_fail(&builder->document);
    }
    Buffer *out = &builder->shape;
    buffer_clear(out);
    write_use(out, embed_pixels(builder, &(ImagePiece){&pixmap, pixmap_rect(&pixmap)}, true),
              (Vec2){ink.min.x * scale, ink.min.y * scale});
    buffer_append_text(out, " transform=\"scale(");
    write_number(out, 1 / scale, 4);
    buffer_append_text(out, ")\"/>");
    return define_markup(builder, out);
}

typedef struct {
    const char *reference; /* NULL if it draws nothing */
    double left, right;    /* of its ink, in font units */
} Glyph;

/* `color` is 0 for the plain outline. */
static const Glyph *define_glyph(Builder *builder, const GlyphRun *run, uint32_t id, Pixel color) {
    const uint64_t key[] = {(uintptr_t)run->typeface, variation_bits(run->variation), id, color};
    void **place = memo_find(builder, &builder->glyphs, key, sizeof key);
    if (*place) {
        return *place;
    }
    Glyph *glyph = *place = ARENA_NEW(&builder->document.arena, Glyph);
    if (color) {
        glyph->reference = define_color_glyph(builder, run, id, color);
        return glyph;
    }
    const Path *path = trace_glyph(builder, run, id, (Vec2){0, 0}, 1);
    if (path->verb_count > 0) {
        TrackValue data = path_value(path, &builder->document.scratch);
        buffer_clear(&builder->shape);
        buffer_append_text(&builder->shape, "<path d=\"");
        write_path(&builder->shape, &data, 0, false);
        buffer_append_text(&builder->shape, "\"/>");
        *glyph = (Glyph){define_markup(builder, &builder->shape), path->bounds.min.x, path->bounds.max.x};
    }
    return glyph;
}

static Vec2 glyph_origin(const GlyphRun *run, const PlacedGlyph *glyph) {
    return point_step(run->origin, (Vec2){glyph->x, glyph->y}, run->scale);
}

uint64_t text_hash(const TextLayout *layout) {
    uint64_t hash = layout->box_count;
    for (const GlyphRun *run = layout->runs; run && run < layout->runs + layout->run_count; run++) {
        hash = key_with_point(hash, run->origin);
        hash = hash * 31 +
               str_hash((Str){(const char *)(layout->glyphs + run->first), run->count * sizeof(PlacedGlyph)});
    }
    return hash;
}

/* Lines */

/* In font units from the first run's origin. */
static const char *define_line(const Parent *parent, const DrawItem *item, const GlyphRun *first,
                               const GlyphRun *end) {
    Builder *builder = parent->builder;
    LineWriter line = {.builder = builder};
    double right = 0;
    buffer_clear(&builder->line);
    buffer_append_text(&builder->line, "<g>");
    for (const GlyphRun *run = first; run < end; run++) {
        Pixel fill = run->fill | (parent->is_alpha_mask ? PIXEL_WHITE >> 8 : 0);
        Pixel color = (run->has_fill          ? run->fill
                       : item->paint.gradient ? 0
                                              : item->paint.color) |
                      PIXEL_BLACK;
        for (uint32_t i = 0; i < run->count; i++) {
            const PlacedGlyph *placed = &item->text->glyphs[run->first + i];
            const Glyph *glyph =
                define_glyph(builder, run, placed->id, placed->colored && !item->stroke ? color : 0);
            Vec2 at = {round((run->origin.x - first->origin.x) / run->scale) + placed->x, placed->y};
            if (at.x + glyph->left - right > WORD_GAP * item->text->baseline / run->scale) {
                line_end_word(&line);
            }
            if (glyph->reference) {
                line_add(&line, glyph->reference, at, run->has_fill && !item->stroke ? &fill : NULL);
            }
            right = at.x + glyph->right;
        }
    }
    line_end_word(&line);
    buffer_append_text(&builder->line, "</g>");
    return define_markup(builder, &builder->line);
}

/* Runs with one baseline and one scale. Lines that are out of view are left out. */
static void build_line(const Parent *parent, const DrawItem *item, const GlyphRun *first, const GlyphRun *end,
                       uint64_t index) {
    Box ink = glyph_run_box(first, first->ink);
    double glyphs = 0;
    for (const GlyphRun *run = first; run < end; run++) {
        ink = box_union(ink, glyph_run_box(run, run->ink));
        glyphs += run->count;
    }
    Rect bounds =
        bounds_of(parent, box_grown(ink, item->stroke ? stroke_reach(item->stroke) : 0), &item->transform);
    Matrix place = matrix_multiply(
        &item->transform, &(Matrix){first->scale, 0, 0, first->scale, first->origin.x, first->origin.y});
    Parent leaf;
    if (rect_is_empty(rect_intersect(bounds, parent->view)) ||
        !open_child(parent, (Identity){"use", NULL, index}, &place, bounds, &leaf)) {
        return;
    }
    element_set_word(&parent->builder->document, leaf.element, ATTRIBUTE_HREF,
                     define_line(parent, item, first, end));
    set_paint(&leaf, ATTRIBUTE_FILL, item->stroke ? NULL : &item->paint, bounds);
    if (item->stroke) {
        set_stroke(&leaf, item, first->scale, 0, bounds);
    }
    mark_shown(&leaf, bounds, sqrt(glyphs));
}

static void build_lines(const Parent *parent, const DrawItem *item) {
    const TextLayout *layout = item->text;
    for (uint32_t first = 0, end = 0, index = 0; first < layout->run_count; first = end, index++) {
        const GlyphRun *run = &layout->runs[first];
        while (end < layout->run_count && layout->runs[end].origin.y == run->origin.y &&
               layout->runs[end].scale == run->scale) {
            end++;
        }
        end += end == first;
        build_line(parent, item, run, layout->runs + end, index);
    }
}

/* A gradient would start afresh in each `use`, and a trim runs on from one glyph to the next. Such text is
 * one path. */
static const Path *outline_text(Builder *builder, const DrawItem *item) {
    Arena *arena = &builder->document.scratch;
    const TextLayout *layout = item->text;
    ARENA_LIST(uint8_t) verbs = {0};
    ARENA_LIST(Vec2) points = {0};
    for (const GlyphRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
        for (uint32_t i = 0; i < run->count && (item->stroke || !run->has_fill); i++) {
            const PlacedGlyph *glyph = &layout->glyphs[run->first + i];
            if (glyph->colored && !item->stroke) {
                continue;
            }
            const Path *path = trace_glyph(builder, run, glyph->id, glyph_origin(run, glyph), run->scale);
            for (size_t k = 0; k < path->verb_count; k++) {
                ARENA_PUSH(arena, verbs, path->verbs[k]);
            }
            for (size_t k = 0; k < path->point_count; k++) {
                ARENA_PUSH(arena, points, path->points[k]);
            }
        }
    }
    return verbs.count > 0 ? path_adopt(arena, verbs.items, verbs.count, points.items, points.count) : NULL;
}

/* Under a gradient, these are the glyphs that keep colours of their own. */
static void build_own_colors(const Parent *parent, const DrawItem *item) {
    Arena *arena = &parent->builder->document.scratch;
    TextLayout layout = *item->text;
    ARENA_LIST(GlyphRun) runs = {0};
    for (const GlyphRun *run = layout.runs; run < layout.runs + layout.run_count; run++) {
        for (uint32_t i = 0; i < run->count; i++) {
            GlyphRun one = *run;
            one.first += i;
            one.count = 1;
            if (run->has_fill || layout.glyphs[one.first].colored) {
                ARENA_PUSH(arena, runs, one);
            }
        }
    }
    layout.runs = runs.items;
    layout.run_count = (uint32_t)runs.count;
    DrawItem plain = *item;
    plain.text = &layout;
    plain.paint = (Paint){.color = PIXEL_BLACK};
    build_lines(parent, &plain);
}

static void build_boxes(const Parent *parent, const DrawItem *item, bool backgrounds) {
    for (uint32_t i = 0; i < item->text->box_count; i++) {
        const SpanBox *box = &item->text->boxes[i];
        if ((box->kind == BOX_BACKGROUND) != backgrounds) {
            continue;
        }
        DrawItem rect = *item;
        rect.kind = DRAW_RECT;
        rect.transform = matrix_translated(&item->transform, box->box.min);
        rect.box.size = point_difference(box->box.max, box->box.min);
        rect.box.corner_radius = 0;
        rect.paint = item->stroke || box->kind == BOX_UNDERLINE ? item->paint : (Paint){.color = box->color};
        Rect bounds =
            bounds_of(parent, box_grown(box->box, item->stroke ? item->stroke->width : 0), &item->transform);
        build_shape(parent, rect.stroke ? NULL : &rect, rect.stroke ? &rect : NULL, bounds, backgrounds);
    }
}

void build_text(const Parent *parent, const DrawItem *item, Rect bounds, uint64_t key) {
    Parent group;
    if (!open_child(parent, (Identity){"g", NULL, key}, &item->transform, bounds, &group)) {
        return;
    }
    set_opacity(&group, item->opacity);
    group.opacity *= item->opacity;
    DrawItem solid = *item;
    solid.opacity = 1;
    solid.even_odd = false;
    if (!item->stroke) {
        build_boxes(&group, &solid, true);
    }
    build_boxes(&group, &solid, false);
    if (item->text->run_count == 0) {
        return;
    }
    if (!item->paint.gradient && !(item->stroke && stroke_is_broken(item->stroke))) {
        build_lines(&group, &solid);
        return;
    }
    DrawItem outline = solid;
    outline.kind = DRAW_PATH;
    outline.path = outline_text(parent->builder, item);
    if (outline.path) {
        build_shape(&group, item->stroke ? NULL : &outline, item->stroke ? &outline : NULL, bounds, 0);
    }
    if (!item->stroke) {
        build_own_colors(&group, &solid);
    }
}
