/* Each frame visits the document, and the file is written once the last one has. */
#include "codec/svg_writer/encoder.h"

#include "base/limits.h"
#include "codec/svg_writer/builder.h"
#include "codec/svg_writer/markup.h"

#include <limits.h>
#include <stdlib.h>

#define TOLERANCE 0.175 /* along each axis, which makes a quarter of a pixel along a diagonal */
#define LEVELS 2
#define QUALITY_PER_DOUBLING 25 /* of both of those */
#define REACH_MARGIN 2048       /* pixels */

typedef struct {
    Encoder base;
    EncoderSetup setup;
    Builder builder;
    Playback playback;
    double most_shown;
    Buffer head, body;
} SvgEncoder;

static bool report_failure(const SvgEncoder *encoder) {
    Diagnostics *diagnostics = encoder->builder.diagnostics;
    if (encoder->builder.is_reported) {
        return false;
    }
    if (!encoder->builder.document.is_over_limit) {
        return report_no_memory(diagnostics);
    }
    diagnostic_hint(
        report_file(diagnostics, SEVERITY_ERROR, encoder->setup.path,
                    "its shapes and keys are past the limit of %zu MiB of memory", LIMIT_LIVE_BYTES >> 21),
        "draw fewer things, keep fewer frames with `--frames` or `--fps`, or write it as `.webp` or `.mp4`");
    return false;
}

static bool has_no_video(const SvgEncoder *encoder, const DrawList *list) {
    for (size_t i = 0; list && list->has_pictures && i < list->count; i++) {
        const DrawItem *item = &list->items[i];
        if (item->kind == DRAW_PICTURE && item->picture->video) {
            diagnostic_hint(report(encoder->builder.diagnostics, SEVERITY_ERROR, *item->origin,
                                   "a `video` has no vector form, so `%s` cannot show it",
                                   encoder->setup.path),
                            "write it as `.webp`, `.gif` or `.mp4`");
            return false;
        }
    }
    return true;
}

/* The input and its overlay are each clipped, since a page may give the picture another shape. An inner `svg`
 * would do that in fewer bytes, but Chromium gives it a clock of its own. */
static void build_canvas(SvgEncoder *encoder, const Picture *picture, bool is_overlay) {
    Builder *builder = &encoder->builder;
    Document *document = &builder->document;
    const ShapePlacement *placement = &encoder->setup.source->placements[is_overlay];
    double scale = picture->list ? picture->list_scale : 1;
    Matrix m = matrix_multiply(&placement->transform, &(Matrix){scale, 0, 0, scale, 0, 0});
    Box shown = {{-m.e / scale, -m.f / scale}, {placement->size.x / scale, placement->size.y / scale}};
    Rect view = rect_covering(shown, (Rect){0, 0, INT_MAX - REACH_MARGIN, INT_MAX - REACH_MARGIN});
    builder->reach =
        (Rect){-REACH_MARGIN, -REACH_MARGIN, view.right + REACH_MARGIN, view.bottom + REACH_MARGIN};
    Parent parent = {builder,
                     element_child(document, &document->root, (Identity){"g", NULL, is_overlay}),
                     MATRIX_IDENTITY,
                     MATRIX_IDENTITY,
                     view,
                     .opacity = 1};
    set_transform(builder, parent.element, &m, point_norm(placement->size), 1);
    Parent clip = open_clip(&parent);
    DrawItem pane = {DRAW_RECT, .opacity = 1, .transform = {1, 0, 0, 1, shown.min.x, shown.min.y},
                     .paint = {.color = PIXEL_BLACK},
                     .box = {.size = point_difference(shown.max, shown.min)}};
    build_shape(&clip, &pane, NULL, view, 0);
    if (picture->list) {
        build_list(&parent, picture->list);
    } else {
        build_cells(&parent, picture->cells, placement, &builder->cell_painters[is_overlay]);
    }
}

static void build_frame(SvgEncoder *encoder, const LaneFrame *frame) {
    Builder *builder = &encoder->builder;
    const FrameSource *source = encoder->setup.source;
    double start = source->type->time_of(source, frame->index),
           end = source->type->time_of(source, frame->index + 1);
    document_start_frame(&builder->document, frame->index, start, end);
    builder->shown = 0;
    build_canvas(encoder, frame->picture, false);
    if (frame->picture->over) {
        build_canvas(encoder, frame->picture->over, true);
    }
    timeline_end_frame(&builder->document.timeline);
    encoder->playback.shortest_frame = fmin(encoder->playback.shortest_frame, end - start);
    /* The first frame is often blank, so the still is the latest of those that show most. */
    if (builder->shown >= encoder->most_shown * (1 - 1e-6)) {
        encoder->most_shown = fmax(encoder->most_shown, builder->shown);
        encoder->playback.still = start;
    }
}

static bool svg_encode(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet) {
    (void)lane;
    (void)packet;
    SvgEncoder *encoder = (SvgEncoder *)consumer;
    const Picture *picture = frame->picture;
    if (!has_no_video(encoder, picture->list) ||
        (picture->over && !has_no_video(encoder, picture->over->list))) {
        return false;
    }
    if (setjmp(encoder->builder.document.failure)) {
        return report_failure(encoder);
    }
    build_frame(encoder, frame);
    return true;
}

static bool write_file(SvgEncoder *encoder) {
    Document *document = &encoder->builder.document;
    const FrameSource *source = encoder->setup.source;
    /* An animation that ends, or pauses, must do so on its last frame. */
    timeline_finish(&document->timeline, source->plays == 0 && encoder->setup.options->hold == 0);
    markup_write(document, &encoder->playback, &encoder->body);
    pictures_write(&encoder->builder);
    bool defines = document->definitions.length > 0;
    buffer_format(
        &encoder->head,
        "<svg xmlns=\"http://www.w3.org/2000/svg\"%s width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">%s",
        defines ? " xmlns:xlink=\"http://www.w3.org/1999/xlink\"" : "", source->width, source->height,
        source->width, source->height, defines ? "\n<defs>\n" : "");
    buffer_append_text(&document->definitions, defines ? "</defs>" : "");
    buffer_append_text(&encoder->body, "\n</svg>\n");
    const Buffer *parts[] = {&encoder->head, &document->definitions, &encoder->body};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        Str part = document_check(document, parts[i]);
        if (!sink_write(encoder->setup.sink, part.data, part.length)) {
            return false;
        }
    }
    return true;
}

static bool svg_finish(Encoder *base) {
    SvgEncoder *encoder = (SvgEncoder *)base;
    if (setjmp(encoder->builder.document.failure)) {
        return report_failure(encoder);
    }
    return write_file(encoder);
}

static void svg_encoder_free(Encoder *base) {
    SvgEncoder *encoder = (SvgEncoder *)base;
    Builder *builder = &encoder->builder;
    pictures_free(builder);
    glyph_loader_free(&builder->loader);
    glyph_tracer_free(&builder->tracer);
    cell_painter_free(builder->cell_painters[0]);
    cell_painter_free(builder->cell_painters[1]);
    if (builder->painter) {
        painter_free(builder->painter);
    }
    if (builder->stroker) {
        stroker_free(builder->stroker);
    }
    polylines_free(&builder->lines);
    polylines_free(&builder->pieces);
    polylines_free(&builder->area);
    Buffer *buffers[] = {&builder->line,   &builder->word,    &builder->cell, &builder->shape,
                         &builder->pixels, &builder->painted, &encoder->head, &encoder->body};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffer_free(buffers[i]);
    }
    document_free(&builder->document);
    free(encoder);
}

Encoder *svg_encoder_create(const EncoderSetup *setup) {
    SvgEncoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder) {
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    encoder->base = (Encoder){
        {.wants = WANT_SHAPES | WANT_CELLS, .encode = svg_encode}, svg_finish, .free = svg_encoder_free};
    encoder->setup = *setup;
    const FrameSource *source = setup->source;
    double duration = source->type->time_of(source, source->count) + setup->options->hold;
    encoder->playback = (Playback){duration, source->plays, .shortest_frame = duration};
    Builder *builder = &encoder->builder;
    document_init(&builder->document);
    builder->diagnostics = setup->pump->diagnostics;
    builder->quality = setup->options->quality.level;
    double looseness = builder->quality > 0 ? exp2((100.0 - builder->quality) / QUALITY_PER_DOUBLING) : 1;
    builder->tolerance = TOLERANCE * looseness;
    builder->levels = LEVELS * looseness;
    return &encoder->base;
}
