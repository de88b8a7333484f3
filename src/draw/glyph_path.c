#include "draw/glyph_path.h"

/* Outlines are enlarged by this before they are taken apart, so that their implied midpoints are exact. */
#define PATH_SHIFT 1

typedef struct {
    GlyphTracer *tracer;
    Vec2 origin, pen;
    double scale;
} PathWriter;

static Vec2 writer_point(const PathWriter *writer, const FT_Vector *point) {
    return (Vec2){writer->origin.x + point->x * writer->scale, writer->origin.y - point->y * writer->scale};
}

static int writer_add(PathWriter *writer, PathVerb verb, const Vec2 *points, size_t count) {
    buffer_append_byte(&writer->tracer->verbs, verb);
    buffer_append(&writer->tracer->points, points, count * sizeof *points);
    writer->pen = points[count - 1];
    return 0;
}

static void writer_close(PathWriter *writer) {
    if (writer->tracer->verbs.length > 0) {
        buffer_append_byte(&writer->tracer->verbs, PATH_CLOSE);
    }
}

static int writer_move(const FT_Vector *to, void *writer) {
    writer_close(writer);
    return writer_add(writer, PATH_MOVE, (Vec2[]){writer_point(writer, to)}, 1);
}

static int writer_line(const FT_Vector *to, void *writer) {
    return writer_add(writer, PATH_LINE, (Vec2[]){writer_point(writer, to)}, 1);
}

static Vec2 two_thirds_towards(Vec2 from, Vec2 to) {
    return (Vec2){from.x + (to.x - from.x) * 2 / 3, from.y + (to.y - from.y) * 2 / 3};
}

static int writer_quadratic(const FT_Vector *control, const FT_Vector *to, void *context) {
    PathWriter *writer = context;
    Vec2 middle = writer_point(writer, control), end = writer_point(writer, to);
    Vec2 points[] = {two_thirds_towards(writer->pen, middle), two_thirds_towards(end, middle), end};
    return writer_add(writer, PATH_CUBIC, points, 3);
}

static int writer_cubic(const FT_Vector *first, const FT_Vector *second, const FT_Vector *to, void *writer) {
    Vec2 points[] = {writer_point(writer, first), writer_point(writer, second), writer_point(writer, to)};
    return writer_add(writer, PATH_CUBIC, points, 3);
}

const Path *glyph_path(GlyphTracer *tracer, GlyphLoader *loader, const GlyphRun *run, uint32_t glyph,
                       Vec2 origin, double scale, Arena *arena) {
    static const FT_Outline_Funcs steps = {writer_move,  writer_line, writer_quadratic,
                                           writer_cubic, PATH_SHIFT,  0};
    buffer_clear(&tracer->verbs);
    buffer_clear(&tracer->points);
    PathWriter writer = {.tracer = tracer, .origin = origin, .scale = scale / (1 << PATH_SHIFT)};
    FT_Outline *outline = glyph_loader_outline(loader, run->typeface, run->variation, glyph);
    if (outline) {
        (void)FT_Outline_Decompose(outline, &steps, &writer); /* a damaged glyph keeps what came before */
        writer_close(&writer);
    }
    if (loader->out_of_memory || tracer->verbs.failed || tracer->points.failed) {
        return NULL;
    }
    return path_create(arena, (const uint8_t *)tracer->verbs.data, tracer->verbs.length,
                       (const Vec2 *)tracer->points.data, tracer->points.length / sizeof(Vec2));
}

void glyph_tracer_free(GlyphTracer *tracer) {
    buffer_free(&tracer->verbs);
    buffer_free(&tracer->points);
}
