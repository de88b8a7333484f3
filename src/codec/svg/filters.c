/* Filters that amount to blurs and shadows. No pixels are made here: each primitive works on a description of
 * its input, as copies of the element and shadows of it, and the last description becomes effects. */
#include "codec/svg/build.h"

#include "base/number.h"

#define MOST_PLIES 16
#define HARD_FACTOR 32 /* alpha that is multiplied by this much is as good as solid */
#define BLUR_SLACK 2   /* sigmas; editors end a filter's region there, which is not meant as a clip */

typedef enum {
    PLY_SHADOW,  /* the element's shape in one colour */
    PLY_PICTURE, /* the element itself; of `shadow`, the blur, the offset and the alpha count */
    PLY_FLOOD,   /* a colour everywhere, with the shadow's shape cut out of it if that is `inner` */
} PlyKind;

typedef struct {
    PlyKind kind;
    Shadow shadow; /* but for its colour */
    Color color;
    bool is_current;
} Ply;

/* Back to front. */
typedef struct {
    Ply plies[MOST_PLIES];
    int count;
    Vec2 blur; /* of them all together */
} Stack;

typedef struct Result {
    Str name;
    Stack stack;
    struct Result *earlier;
} Result;

typedef struct {
    SvgScope scope; /* of the primitive */
    Vec2 unit;      /* what the primitives' lengths are in */
    Result *results;
} Filter;

/* Descriptions */

static bool is_zero(Vec2 v) {
    return v.x == 0 && v.y == 0;
}

static Vec2 blurs_combined(Vec2 a, Vec2 b) {
    return (Vec2){hypot(a.x, b.x), hypot(a.y, b.y)};
}

static Stack stack_of(Ply ply) {
    return (Stack){.plies = {ply}, .count = 1};
}

/* Its only ply, if it has just one. */
static Ply *lone_ply(Stack *stack) {
    return stack->count == 1 && is_zero(stack->blur) ? stack->plies : NULL;
}

/* Whether it covers just what the element does. */
static bool is_silhouette(const Ply *ply) {
    const Shadow *s = &ply->shadow;
    return ply->kind != PLY_FLOOD && !s->inner && !s->knocked_out && s->spread == 0 && is_zero(s->sigma) &&
           is_zero(s->offset);
}

static bool is_cut(const Ply *ply) {
    return ply->shadow.knocked_out || (ply->shadow.inner && ply->kind != PLY_FLOOD);
}

static void blur_stack(Stack *stack, Vec2 sigma) {
    Ply *ply = lone_ply(stack);
    Vec2 *blur = ply && !is_cut(ply) ? &ply->shadow.sigma : &stack->blur;
    *blur = blurs_combined(*blur, sigma);
}

static bool move_stack(Stack *stack, Vec2 offset) {
    for (int i = 0; i < stack->count && !is_zero(offset); i++) {
        if (is_cut(&stack->plies[i])) {
            return false;
        }
        stack->plies[i].shadow.offset.x += offset.x;
        stack->plies[i].shadow.offset.y += offset.y;
    }
    return true;
}

/* Blurring each ply stands in for blurring them together. */
static bool lay_over(Stack *under, const Stack *over) {
    if (under->count == 0 || over->count == 0) {
        *under = over->count ? *over : *under;
        return true;
    }
    if (under->count + over->count > MOST_PLIES) {
        return false;
    }
    memcpy(&under->plies[under->count], over->plies, (size_t)over->count * sizeof(Ply));
    for (int i = 0; i < under->count + over->count; i++) {
        Shadow *shadow = &under->plies[i].shadow;
        shadow->sigma = blurs_combined(shadow->sigma, i < under->count ? under->blur : over->blur);
    }
    under->count += over->count;
    under->blur = (Vec2){0, 0};
    return true;
}

static void tint(Ply *ply, Color color, bool is_current) {
    ply->kind = ply->kind == PLY_PICTURE ? PLY_SHADOW : ply->kind;
    ply->color = (Color){color.r, color.g, color.b, color.a * ply->color.a};
    ply->is_current = is_current;
}

static bool drop_shadow(Stack *stack, Ply shadow, const Ply *paint, Vec2 sigma, Vec2 offset) {
    tint(&shadow, paint->color, paint->is_current);
    Stack under = stack_of(shadow);
    blur_stack(&under, blurs_combined(sigma, stack->blur));
    bool is_known = move_stack(&under, offset) && lay_over(&under, stack);
    *stack = under;
    return is_known;
}

static const Ply picture_ply = {.kind = PLY_PICTURE, .color = {0, 0, 0, 1}};

/* Primitives. Each turns its input into its result, and is false if that can't be described. */

static Stack input_of(const Filter *filter, const SvgElement *element, const char *attribute) {
    Str name = svg_trim(svg_attribute(filter->scope.loader, element, attribute));
    switch (svg_word_index(name, "SourceGraphic SourceAlpha BackgroundImage BackgroundAlpha")) {
    case -1:
        break;
    case 0:
        return stack_of(picture_ply);
    case 1:
        return stack_of((Ply){.kind = PLY_SHADOW, .color = {0, 0, 0, 1}});
    default:
        return (Stack){0};
    }
    for (const Result *result = filter->results; result && name.length > 0; result = result->earlier) {
        svg_charge(filter->scope.loader, 1 + name.length / 16);
        if (str_equal(result->name, name)) {
            return result->stack;
        }
    }
    return filter->results ? filter->results->stack : stack_of(picture_ply);
}

static double number_of(const Filter *filter, const char *name, double otherwise) {
    Str text = svg_text_of(&filter->scope, name);
    svg_read_number(&text, &otherwise);
    return otherwise;
}

/* One number, or one for each axis. */
static Vec2 radii_of(const Filter *filter, const char *name, double otherwise) {
    Str text = svg_text_of(&filter->scope, name);
    svg_read_number(&text, &otherwise);
    Vec2 pair = {otherwise, otherwise};
    svg_read_number(&text, &pair.y);
    return pair.x < 0 || pair.y < 0 ? (Vec2){0, 0} : (Vec2){pair.x * filter->unit.x, pair.y * filter->unit.y};
}

static Vec2 offset_of(const Filter *filter, double otherwise) {
    return (Vec2){number_of(filter, "dx", otherwise) * filter->unit.x,
                  number_of(filter, "dy", otherwise) * filter->unit.y};
}

static Ply flood_of(const SvgStyle *style, SvgColor stated, double opacity) {
    SvgColor color = svg_resolve_color(style, stated);
    Ply ply = {.kind = PLY_FLOOD, .color = color_from_pixel(color.pixel), .is_current = color.is_current};
    ply.color.a *= (float)opacity;
    return ply;
}

static bool run_flood(Filter *filter, Stack *stack) {
    const SvgStyle *style = filter->scope.style;
    *stack = stack_of(flood_of(style, style->flood_color, style->flood_opacity));
    stack->count = stack->plies[0].color.a > 0;
    return true;
}

static bool run_blur(Filter *filter, Stack *stack) {
    blur_stack(stack, radii_of(filter, "stdDeviation", 0));
    return true;
}

static bool run_offset(Filter *filter, Stack *stack) {
    return move_stack(stack, offset_of(filter, 0));
}

/* The shadow of a picture with its earlier shadows is taken to be that of the picture. */
static const Ply *caster_of(const Stack *stack) {
    for (int i = stack->count - 1; i > 0; i--) {
        if (stack->plies[i].kind == PLY_PICTURE) {
            return &stack->plies[i];
        }
    }
    return stack->plies;
}

static bool run_drop_shadow(Filter *filter, Stack *stack) {
    const SvgStyle *style = filter->scope.style;
    Ply paint = flood_of(style, style->flood_color, style->flood_opacity);
    return stack->count == 0 || drop_shadow(stack, *caster_of(stack), &paint,
                                            radii_of(filter, "stdDeviation", 2), offset_of(filter, 2));
}

/* Until a shadow is cut, `spread` is how much its shape has grown. */
static bool run_morphology(Filter *filter, Stack *stack) {
    Vec2 radii = radii_of(filter, "radius", 0);
    Ply *ply = lone_ply(stack);
    if (stack->count == 0 || is_zero(radii)) {
        return true;
    }
    if (!ply || ply->kind != PLY_SHADOW || is_cut(ply) || !is_zero(ply->shadow.sigma) || radii.x != radii.y) {
        return false;
    }
    ply->shadow.spread += str_is(svg_text_of(&filter->scope, "operator"), "dilate") ? radii.x : -radii.x;
    return true;
}

static bool scale_alpha(Ply *ply, double factor) {
    double alpha = ply->color.a * factor;
    ply->color.a = (float)number_clamp(alpha, 0, 1);
    if (alpha >= HARD_FACTOR && ply->kind == PLY_SHADOW && is_zero(ply->shadow.sigma)) {
        ply->shadow.hard = true;
        return true;
    }
    return alpha <= 1;
}

/* A row of the matrix, applied to a colour whose alpha is taken to be full. */
static float matrix_row(const double *row, Color color, bool is_linear) {
    double in[] = {color.r / 255.0, color.g / 255.0, color.b / 255.0}, sum = row[3] + row[4];
    for (int i = 0; i < 3; i++) {
        sum += row[i] * (is_linear ? svg_to_linear(in[i]) : in[i]);
    }
    sum = sum > 0 ? fmin(sum, 1) : 0;
    return (float)(255 * (is_linear ? svg_from_linear(sum) : sum));
}

static bool run_color_matrix(Filter *filter, Stack *stack) {
    Str type = svg_text_of(&filter->scope, "type"), text = svg_text_of(&filter->scope, "values");
    double m[20];
    int count = 0;
    while (count < 20 && svg_read_number(&text, &m[count])) {
        count++;
    }
    if (type.length > 0 && !str_is(type, "matrix")) {
        return count == 0 ? !str_is(type, "luminanceToAlpha") : m[0] == str_is(type, "saturate");
    }
    if (count < 20 || stack->count == 0) {
        return true;
    }
    bool keeps_color = true, ignores_color = true;
    for (int i = 0; i < 15; i++) {
        keeps_color &= m[i] == (i % 6 == 0);
        ignores_color &= m[i] == 0 || i % 5 >= 3;
    }
    Ply *ply = stack->plies;
    if (m[15] != 0 || m[16] != 0 || m[17] != 0 || m[19] != 0 || stack->count > 1 ||
        (!keeps_color && !ignores_color && (ply->kind == PLY_PICTURE || ply->is_current))) {
        return false;
    }
    if (!keeps_color) {
        bool is_linear = !filter->scope.style->inherited.filters_in_srgb;
        Color in = ply->color;
        tint(ply,
             (Color){matrix_row(m, in, is_linear), matrix_row(m + 5, in, is_linear),
                     matrix_row(m + 10, in, is_linear), 1},
             false);
    }
    return scale_alpha(ply, m[18]);
}

static bool run_transfer(Filter *filter, Stack *stack) {
    Filter function = *filter;
    for (SvgElement *child = filter->scope.element->first; child; child = child->next) {
        svg_charge(filter->scope.loader, 4);
        function.scope.element = child;
        Str type = svg_text_of(&function.scope, "type");
        if (type.length > 0 && !str_is(type, "identity") &&
            !(svg_element_is(child, "feFuncA") && str_is(type, "linear") && stack->count == 1 &&
              number_of(&function, "intercept", 0) == 0 &&
              scale_alpha(stack->plies, number_of(&function, "slope", 1)))) {
            return false;
        }
    }
    return true;
}

static bool run_merge(Filter *filter, Stack *stack) {
    *stack = (Stack){0};
    for (const SvgElement *child = filter->scope.element->first; child; child = child->next) {
        svg_charge(filter->scope.loader, sizeof *stack / 32);
        if (svg_element_is(child, "feMergeNode")) {
            Stack over = input_of(filter, child, "in");
            if (!lay_over(stack, &over)) {
                return false;
            }
        }
    }
    return true;
}

static bool lay_on_second(const Filter *filter, Stack *stack) {
    Stack over = *stack;
    *stack = input_of(filter, filter->scope.element, "in2");
    return lay_over(stack, &over);
}

static bool run_blend(Filter *filter, Stack *stack) {
    Str mode = svg_text_of(&filter->scope, "mode");
    if (mode.length > 0 && !str_is(mode, "normal") && stack->count > 0 &&
        input_of(filter, filter->scope.element, "in2").count > 0) {
        svg_warn_of_value(&filter->scope, "mode", mode);
    }
    return lay_on_second(filter, stack);
}

/* Leaves of `ply` what lies inside `other`. */
static bool keep_inside(Ply *ply, const Ply *other) {
    if (ply->kind == PLY_FLOOD && !ply->shadow.inner) {
        Ply paint = *ply;
        *ply = *other;
        tint(ply, paint.color, paint.is_current);
        return true;
    }
    ply->color.a *= other->color.a;
    if (other->kind == PLY_FLOOD) {
        return !other->shadow.inner;
    }
    ply->kind = ply->kind == PLY_FLOOD ? PLY_SHADOW : ply->kind;
    return is_silhouette(other) && (ply->shadow.inner || is_silhouette(ply));
}

/* Leaves of `ply` what lies outside `other`. */
static bool keep_outside(Ply *ply, const Ply *other) {
    if (other->kind == PLY_FLOOD || is_cut(other) || ply->shadow.inner) {
        return false;
    }
    if (ply->kind == PLY_FLOOD || is_silhouette(ply)) {
        bool is_hard = ply->shadow.hard;
        ply->shadow = other->shadow;
        ply->shadow.inner = true;
        ply->shadow.hard |= is_hard;
        ply->shadow.spread = -other->shadow.spread;
        return true;
    }
    ply->shadow.knocked_out = true;
    return ply->kind == PLY_SHADOW && is_silhouette(other);
}

static bool run_composite(Filter *filter, Stack *stack) {
    enum {
        OVER,
        IN,
        OUT,
        ATOP,
        ARITHMETIC
    };
    Str name = svg_text_of(&filter->scope, "operator");
    int operation = name.length > 0 ? svg_word_index(name, "over in out atop arithmetic") : OVER;
    if (operation == OVER) {
        return lay_on_second(filter, stack);
    }
    Stack second = input_of(filter, filter->scope.element, "in2");
    if (operation == ARITHMETIC) {
        /* One less the other is how editors write an inner shadow. */
        double k2 = number_of(filter, "k2", 0), k3 = number_of(filter, "k3", 0);
        if (number_of(filter, "k1", 0) != 0 || number_of(filter, "k4", 0) != 0 || fabs(k2) != 1 ||
            k3 != -k2) {
            return false;
        }
        Stack first = *stack;
        *stack = k2 > 0 ? first : second;
        second = k2 > 0 ? second : first;
        operation = OUT;
    }
    if (operation > 0 && (stack->count == 0 || second.count == 0)) {
        *stack = operation == OUT ? *stack : operation == ATOP ? second : (Stack){0};
        return true;
    }
    Ply *ply = lone_ply(stack), *other = lone_ply(&second);
    if (operation < 0 || !ply || !other ||
        !(operation == OUT ? keep_outside(ply, other) : keep_inside(ply, other))) {
        return false;
    }
    bool is_known = operation != ATOP || lay_over(&second, stack);
    *stack = operation == ATOP ? second : *stack;
    return is_known;
}

static const struct {
    const char *name;
    bool (*run)(Filter *filter, Stack *stack);
} primitives[] = {{"feFlood", run_flood},           {"feGaussianBlur", run_blur},
                  {"feOffset", run_offset},         {"feDropShadow", run_drop_shadow},
                  {"feMorphology", run_morphology}, {"feColorMatrix", run_color_matrix},
                  {"feMerge", run_merge},           {"feComponentTransfer", run_transfer},
                  {"feBlend", run_blend},           {"feComposite", run_composite}};

/* A primitive always covers its filter's whole region. */
static void warn_of_subregion(const SvgScope *scope) {
    static const char *const names[] = {"x", "y", "width", "height"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Str value = svg_text_of(scope, names[i]);
        if (value.length > 0 && svg_word_index(value, i < 2 ? "0 0%" : "100%") < 0) {
            svg_warn(scope->loader, scope->element->span,
                     "the region of `<%.*s>` is not supported, so its filter's is used",
                     STR_ARGS(scope->element->name->text));
        }
    }
}

static bool run_primitive(Filter *filter) {
    SvgLoader *loader = filter->scope.loader;
    const SvgElement *element = filter->scope.element;
    size_t i = 0;
    while (i < COUNT_OF(primitives) && !svg_element_is(element, primitives[i].name)) {
        i++;
    }
    svg_charge(loader, sizeof(Result) / 8);
    Result result = {svg_text_of(&filter->scope, "result"), input_of(filter, element, "in"), filter->results};
    if (i == COUNT_OF(primitives) || !primitives[i].run(filter, &result.stack)) {
        diagnostic_hint(svg_warn(loader, element->span,
                                 "`<%.*s>` is not supported%s, so its filter is left out",
                                 STR_ARGS(svg_excerpt(element->name->text)),
                                 i < COUNT_OF(primitives) ? " in this use" : ""),
                        "only filters that make blurs and shadows are drawn");
        return false;
    }
    warn_of_subregion(&filter->scope);
    filter->results = arena_copy(&loader->step_arena, &result, sizeof result);
    return true;
}

/* From a description to nodes */

static bool is_plain_picture(const Ply *ply) {
    return ply->kind == PLY_PICTURE && is_silhouette(ply) && ply->color.a == 1;
}

static bool is_outer_shadow(const Ply *ply) {
    return ply->kind == PLY_SHADOW && !ply->shadow.inner;
}

/* The plies from `*next` on that one effect can draw: outer shadows, the picture, then inner shadows. */
static SvgNode *draw_shadows(SvgLoader *loader, const SvgNode *source, const Stack *stack, int *next) {
    Shadow *shadows = arena_array(&loader->svg->arena, (size_t)(stack->count - *next), sizeof *shadows);
    SvgEffect made = {.effect.without_picture = true};
    for (bool is_inside = false; *next < stack->count; ++*next) {
        const Ply *ply = &stack->plies[*next];
        if (is_inside ? ply->kind != PLY_SHADOW || !ply->shadow.inner
                      : ply->kind != PLY_SHADOW && !is_plain_picture(ply)) {
            break;
        }
        is_inside = !is_outer_shadow(ply);
        made.effect.without_picture &= ply->kind != PLY_PICTURE;
        if (ply->kind == PLY_SHADOW) {
            made.current_shadows |= (uint32_t)ply->is_current << made.effect.shadow_count;
            shadows[made.effect.shadow_count] = ply->shadow;
            shadows[made.effect.shadow_count++].color = color_to_pixel(ply->color);
        }
    }
    SvgNode *node = svg_instance(loader, source);
    made.effect.shadows = shadows;
    return made.effect.shadow_count > 0 ? svg_affected(loader, node, &made) : node;
}

static SvgNode *blurred(SvgLoader *loader, SvgNode *node, Vec2 sigma) {
    return is_zero(sigma) ? node : svg_affected(loader, node, &(SvgEffect){.effect.blur = sigma});
}

static SvgNode *draw_stack(SvgLoader *loader, const SvgNode *source, const Stack *stack, Box region) {
    SvgNodes nodes = {0};
    for (int next = 0; next < stack->count;) {
        const Ply *ply = &stack->plies[next];
        if (ply->kind == PLY_SHADOW || is_plain_picture(ply)) {
            svg_nodes_add(&nodes, draw_shadows(loader, source, stack, &next));
            continue;
        }
        Matrix move = svg_translation(ply->shadow.offset);
        SvgColor color = {color_to_pixel(ply->color) | PIXEL_BLACK, ply->is_current};
        SvgNode *node =
            ply->kind == PLY_FLOOD
                ? svg_sealed(loader, svg_box_node(loader, region, color))
                : svg_transformed(blurred(loader, svg_instance(loader, source), ply->shadow.sigma), &move);
        svg_nodes_add(&nodes, svg_faded(loader, node, ply->color.a));
        next++;
    }
    return blurred(loader, svg_group(loader, nodes), stack->blur);
}

static bool is_drawable(const Stack *stack) {
    for (int i = 0; i < stack->count; i++) {
        const Shadow *s = &stack->plies[i].shadow;
        if ((stack->plies[i].kind != PLY_SHADOW && s->inner) ||
            !isfinite(s->sigma.x + s->sigma.y + s->offset.x + s->offset.y + s->spread)) {
            return false;
        }
    }
    return isfinite(stack->blur.x + stack->blur.y);
}

/* Whether anything that shows would lie outside the region. */
static bool overflows(const Stack *stack, Box ink, Box region) {
    for (int i = 0; i < stack->count; i++) {
        const Shadow *s = stack->plies[i].shadow.inner ? &picture_ply.shadow : &stack->plies[i].shadow;
        Vec2 sigma = blurs_combined(s->sigma, stack->blur);
        Vec2 reach = {BLUR_SLACK * sigma.x + s->spread, BLUR_SLACK * sigma.y + s->spread};
        if (!svg_box_holds(region,
                           (Box){{ink.min.x + s->offset.x - reach.x, ink.min.y + s->offset.y - reach.y},
                                 {ink.max.x + s->offset.x + reach.x, ink.max.y + s->offset.y + reach.y}})) {
            return true;
        }
    }
    return false;
}

/* Filters */

static SvgNode *apply_element(const SvgScope *scope, SvgElement *element, SvgNode *node, Box box) {
    SvgLoader *loader = scope->loader;
    SvgScope own = svg_scope_apart(scope, element);
    Box region = svg_region_of(&own, "filterUnits", box);
    Filter filter = {.unit = svg_uses_box(&own, "primitiveUnits", false) ? svg_box_size(box) : (Vec2){1, 1}};
    arena_reset(&loader->step_arena);
    for (SvgElement *child = element->first; child; child = child->next) {
        svg_charge(loader, 4);
        if (child->name && !child->is_foreign && strncmp(child->name->text.data, "fe", 2) == 0) {
            filter.scope = svg_scope_apart(scope, child);
            if (!run_primitive(&filter)) {
                return node;
            }
        }
    }
    if (!filter.results || !svg_box_has_area(region)) {
        return NULL;
    }
    const Stack *stack = &filter.results->stack;
    if (!is_drawable(stack)) {
        svg_warn(loader, element->span,
                 "this `<filter>` makes more than blurs and shadows, so it is left out");
        return node;
    }
    SvgNode *result = draw_stack(loader, svg_isolated(loader, node), stack, region);
    return overflows(stack, node->ink, region) ? svg_clipped_to_box(loader, result, region) : result;
}

/* CSS's `blur()`, `drop-shadow()` and `opacity()`. */
static bool run_function(const SvgScope *scope, Str name, Str arguments, Stack *stack) {
    SvgColor color = {PIXEL_BLACK, true};
    double lengths[3] = {0};
    int count = 0;
    if (str_is_any_case(name, "opacity")) {
        return svg_read_fraction(&arguments, lengths) && scale_alpha(stack->plies, fmin(lengths[0], 1));
    }
    svg_read_color(&arguments, &color);
    for (SvgLength length; count < 3 && svg_read_length(&arguments, &length);) {
        lengths[count++] = svg_pixels(scope, length, SVG_DIAGONAL);
    }
    svg_read_color(&arguments, &color);
    if (str_is_any_case(name, "blur") && count <= 1) {
        blur_stack(stack, (Vec2){lengths[0], lengths[0]});
        return svg_at_end(arguments);
    }
    Ply paint = flood_of(scope->style, color, 1);
    return str_is_any_case(name, "drop-shadow") && count >= 2 && svg_at_end(arguments) &&
           drop_shadow(stack, picture_ply, &paint, (Vec2){lengths[2], lengths[2]},
                       (Vec2){lengths[0], lengths[1]});
}

static SvgNode *apply_function(const SvgScope *scope, Str text, SvgNode *node) {
    Stack stack = stack_of(picture_ply);
    Str rest = text, name, arguments;
    if (svg_read_function(&rest, &name, &arguments) && run_function(scope, name, arguments, &stack) &&
        is_drawable(&stack)) {
        return draw_stack(scope->loader, svg_isolated(scope->loader, node), &stack, BOX_NONE);
    }
    svg_warn(scope->loader, scope->element->span, "`filter: %.*s` is not supported, so it is ignored",
             STR_ARGS(svg_excerpt(text)));
    return node;
}

SvgNode *svg_apply_filter(const SvgScope *scope, SvgNode *node, Box box) {
    for (Str text = scope->style->filter; node && text.length > 0;) {
        Str step = svg_take_item(&text, " \t\n"), url;
        if (svg_read_url(&step, &url)) {
            SvgElement *element = svg_follow(scope, url, "filter");
            node = element ? apply_element(scope, element, node, box) : node;
        } else {
            node = apply_function(scope, step, node);
        }
    }
    return node;
}
