/* Blur and shadows as filters; blend modes, clips and masks. */
#include "codec/svg_writer/builder.h"

#define BLUR_REACH 4    /* sigmas */
#define REGION_MARGIN 2 /* pixels */

const char *blend_attributes(BlendMode blend) {
    static const char *const styles[] = {
        [BLEND_NORMAL] = NULL,
        [BLEND_MULTIPLY] = " style=\"mix-blend-mode:multiply\"",
        [BLEND_SCREEN] = " style=\"mix-blend-mode:screen\"",
        [BLEND_OVERLAY] = " style=\"mix-blend-mode:overlay\"",
        [BLEND_DARKEN] = " style=\"mix-blend-mode:darken\"",
        [BLEND_LIGHTEN] = " style=\"mix-blend-mode:lighten\"",
        [BLEND_DIFFERENCE] = " style=\"mix-blend-mode:difference\"",
        /* Viewers that lack the second keep the first, which is close to it. */
        [BLEND_ADD] = " style=\"mix-blend-mode:screen;mix-blend-mode:plus-lighter\"",
    };
    return styles[blend];
}

double effect_reach(const Effect *effect, const Matrix *to_canvas) {
    double reach = 0;
    for (size_t i = 0; i < effect->shadow_count; i++) {
        const Shadow *shadow = &effect->shadows[i];
        reach = fmax(reach, BLUR_REACH * fmax(shadow->sigma.x, shadow->sigma.y) + point_norm(shadow->offset) +
                                fabs(shadow->spread));
    }
    return (reach + BLUR_REACH * fmax(effect->blur.x, effect->blur.y)) * stroke_scale(to_canvas);
}

/* Visits a filter, a mask or a clip, and links the group to it. */
static Parent open_resource(const Parent *group, AttributeName name, Identity identity) {
    Document *document = &group->builder->document;
    Parent inside = *group;
    inside.element = element_resource(document, group->element, identity);
    inside.opacity = 0;
    element_set_link(document, group->element, name, inside.element);
    return inside;
}

static void cover_bounds(const Parent *resource, Rect bounds) {
    if (!rect_is_empty(bounds)) {
        element_cover(resource->element, matrix_apply_box(&resource->from_canvas,
                                                          box_grown(box_of_rect(bounds), REGION_MARGIN)));
    }
}

Parent open_clip(const Parent *group) {
    Parent inside = open_resource(group, ATTRIBUTE_CLIP, (Identity){.tag = "clipPath"});
    inside.is_alpha_mask = false;
    inside.is_clip = true;
    return inside;
}

Parent open_mask(const Parent *group, bool by_luminance, Rect bounds) {
    const char *fixed = by_luminance ? " maskUnits=\"userSpaceOnUse\""
                                     : " maskUnits=\"userSpaceOnUse\" style=\"mask-type:alpha\"";
    Parent inside = open_resource(group, ATTRIBUTE_MASK, (Identity){"mask", fixed, 0});
    inside.is_alpha_mask = !by_luminance;
    cover_bounds(&inside, bounds);
    return inside;
}

/* Filters */

static Parent add_step(const Parent *filter, const char *tag, Str fixed) {
    Document *document = &filter->builder->document;
    Parent step = *filter;
    step.element =
        element_child(document, filter->element, (Identity){tag, document_word(document, fixed), 0});
    return step;
}

static void add_blur(const Parent *filter, Str fixed, Vec2 sigma) {
    Parent step = add_step(filter, "feGaussianBlur", fixed);
    element_set(&filter->builder->document, step.element, ATTRIBUTE_DEVIATION,
                (TrackValue){.numbers = (double[]){sigma.x, sigma.y}, .count = 2},
                length_tolerance(filter) / 2, MOTION_SMOOTH);
}

/* Its result is named by its index. Chromium has `feDropShadow`, but Inkscape hasn't. */
static void add_shadow(const Parent *filter, const Shadow *shadow, const char *picture, size_t index) {
    Arena *arena = &filter->builder->document.scratch;
    const char *shape = picture;
    if (shadow->hard) {
        add_step(filter, "feColorMatrix",
                 arena_format(arena,
                              " in=\"%s\" values=\"0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 127 0\" result=\"h\"",
                              picture));
        shape = "h";
    }
    Str in = arena_format(arena, " in=\"%s\"", shape);
    if (shadow->spread != 0) {
        Parent step = add_step(
            filter, "feMorphology",
            arena_format(arena, "%s operator=\"%s\"", in.data, shadow->spread > 0 ? "dilate" : "erode"));
        set_length(&step, ATTRIBUTE_RADIUS, fabs(shadow->spread));
        in = str_from("");
    }
    add_blur(filter, in, shadow->sigma);
    Parent step = add_step(filter, "feOffset", str_from(" result=\"o\""));
    set_length(&step, ATTRIBUTE_DX, shadow->offset.x);
    set_length(&step, ATTRIBUTE_DY, shadow->offset.y);
    set_color(filter, add_step(filter, "feFlood", str_from("")).element, ATTRIBUTE_FLOOD_COLOR,
              color_from_pixel(shadow->color));
    add_step(filter, "feComposite",
             arena_format(arena, " in2=\"o\" operator=\"%s\" result=\"s%zu\"", shadow->inner ? "out" : "in",
                          index));
    if (shadow->inner || shadow->knocked_out) {
        add_step(filter, "feComposite",
                 arena_format(arena, " in2=\"%s\" operator=\"%s\" result=\"s%zu\"", shape,
                              shadow->inner ? "in" : "out", index));
    }
}

static void merge_shadows(const Parent *merge, const Effect *effect, bool inner) {
    for (size_t i = 0; i < effect->shadow_count; i++) {
        if (effect->shadows[i].inner == inner) {
            add_step(merge, "feMergeNode",
                     arena_format(&merge->builder->document.scratch, " in=\"s%zu\"", i));
        }
    }
}

/* Filters with the same key have the same steps, which can't be hidden as other elements are. */
static uint64_t filter_key(const Effect *effect, bool blurs) {
    uint64_t key = 4 + 2 * (unsigned)blurs + effect->without_picture;
    for (const Shadow *shadow = effect->shadows; shadow && shadow < effect->shadows + effect->shadow_count;
         shadow++) {
        const char steps[] = {shadow->inner, shadow->hard, shadow->knocked_out, shadow->spread > 0,
                              shadow->spread < 0};
        key = key * 31 + str_hash((Str){steps, sizeof steps});
    }
    return key;
}

void set_filter(const Parent *group, const Effect *effect, Rect bounds) {
    bool blurs = effect && (effect->blur.x > 0 || effect->blur.y > 0);
    if (!effect || (!blurs && effect->shadow_count == 0)) {
        element_set_link(&group->builder->document, group->element, ATTRIBUTE_FILTER, NULL);
        return;
    }
    Parent filter = open_resource(
        group, ATTRIBUTE_FILTER,
        (Identity){"filter", " filterUnits=\"userSpaceOnUse\" color-interpolation-filters=\"sRGB\"",
                   filter_key(effect, blurs)});
    /* The region also cuts off what goes into a shadow before that is moved. */
    double margin = 0;
    for (size_t i = 0; i < effect->shadow_count; i++) {
        margin = fmax(margin, point_norm(effect->shadows[i].offset) * stroke_scale(&group->to_canvas));
    }
    Rect near =
        rect_covering(box_grown(box_of_rect(group->view), effect_reach(effect, &group->to_canvas)), bounds);
    if (!rect_is_empty(near)) {
        cover_bounds(&filter, rect_covering(box_grown(box_of_rect(near), margin), group->builder->reach));
    }
    const char *picture = blurs ? "b" : "SourceGraphic";
    if (blurs) {
        add_blur(&filter, str_from(" result=\"b\""), effect->blur);
    }
    for (size_t i = 0; i < effect->shadow_count; i++) {
        add_shadow(&filter, &effect->shadows[i], picture, i);
    }
    if (effect->shadow_count > 0) {
        Parent merge = add_step(&filter, "feMerge", str_from(""));
        merge_shadows(&merge, effect, false);
        if (!effect->without_picture) {
            add_step(&merge, "feMergeNode", str_from(blurs ? " in=\"b\"" : " in=\"SourceGraphic\""));
        }
        merge_shadows(&merge, effect, true);
    }
}
