/* Nodes' properties: their defaults, setting them and reading them. */
#include "check/properties.h"

#include "check/assets/assets.h"
#include "check/assets/code.h"
#include "check/expand/backdrop.h"
#include "check/expand/emitters.h"
#include "check/expand/library.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/identity.h"
#include "check/layout.h"
#include "scene/placement.h"
#include "scene/primitives.h"
#include "syntax/parser.h"

/* Properties' defaults, which their rows give as source text. */

struct KindDefaults {
    const Kind *kind;
    KindDefaults *next;
    bool complete;
    const Expr *fonts; /* what the default `font` loads as */
    const Expr *values[];
};

static KindDefaults *defaults_of(Checker *checker, const Kind *kind) {
    KindDefaults *defaults = checker->defaults;
    while (defaults && defaults->kind != kind) {
        defaults = defaults->next;
    }
    if (!defaults) {
        defaults = arena_alloc(&checker->work, sizeof *defaults + (size_t)kind_property_limit(kind) *
                                                                      sizeof defaults->values[0]);
        defaults->kind = kind;
        defaults->next = checker->defaults;
        checker->defaults = defaults;
    }
    return defaults;
}

/* The default that an overlay's `scene` takes from what lies under it, or a value of kind TYPE_ERROR. */
static Value underlay_default(const Underlay *underlay, int number) {
    switch (number) {
    case NODE_WIDTH:
        return value_number(underlay->width);
    case NODE_HEIGHT:
        return value_number(underlay->height);
    case SCENE_BACKGROUND:
        return value_color((Color){0, 0, 0, 0});
    default:
        return (Value){0};
    }
}

/* The row's fallback; NULL if it has none. */
static const Expr *property_default(Checker *checker, const Kind *kind, int number) {
    const Property *property = kind_property(kind, number);
    KindDefaults *defaults = defaults_of(checker, kind);
    if (defaults->values[number] || !property->fallback) {
        return defaults->values[number];
    }
    const Underlay *underlay = kind == &scene_kind ? checker->request->underlay : NULL;
    Value inherited = underlay ? underlay_default(underlay, number) : (Value){0};
    if (inherited.kind != TYPE_ERROR) {
        return defaults->values[number] = term_expr(checker, term_constant(inherited, (Span){0}));
    }
    const char *text = checker->scene->info.on_grid && property->grid_fallback ? property->grid_fallback
                                                                               : property->fallback;
    const Source *source =
        arena_copy(checker->scene_arena, &(Source){"default", str_from(text)}, sizeof *source);
    Context outer = checker->context;
    Span at = checker->at;
    checker->context = (Context){.self = checker->scene->root,
                                 .clock = checker->scene->root}; /* no name of the author's is in sight */
    Term term =
        check_as(checker, parse_lone_expression(source, &checker->symbols, checker->diagnostics), property);
    checker->context = outer;
    checker->at = at;
    term.span = (Span){0};
    return defaults->values[number] = term_expr(checker, term);
}

const Expr *const *kind_defaults(Checker *checker, const Kind *kind) {
    KindDefaults *defaults = defaults_of(checker, kind);
    for (int number = 1; !defaults->complete && number < kind_property_limit(kind); number++) {
        if (kind_property(kind, number)) {
            property_default(checker, kind, number);
        }
    }
    defaults->complete = true;
    return defaults->values;
}

/* Computes a hidden row from its `form`. */
static Term form_compute(Checker *checker, const Node *node, const Property *property) {
    static FormFunction *const functions[] = {
        [FORM_FONTS] = form_fonts,
        [FORM_CODE_CACHE] = form_code_cache,
        [FORM_SHEET_GRID] = form_sheet_grid,
        [FORM_SPRITE] = form_sprite,
        [FORM_SPRITE_BOX] = form_sprite_box,
        [FORM_SHEET] = form_sheet,
        [FORM_TILED_MAP] = form_tiled_map,
        [FORM_LAYOUT_LINES] = form_layout_lines,
        [FORM_LAYOUT_OFFSET] = form_layout_offset,
    };
    Term input =
        property->reads[0] ? property_read(checker, node, property->reads[0], (Span){0}) : TERM_ERROR;
    return functions[property->form](checker, node, input);
}

/* Setting and reading properties. */

Thunk *property_find(const Checker *checker, const Node *node, int number) {
    Thunk *thunk = checker_info(checker, node)->thunks;
    while (thunk && thunk->property != number) {
        thunk = thunk->next;
    }
    return thunk;
}

bool property_is_set(const Checker *checker, const Node *node, int number) {
    const Thunk *thunk = property_find(checker, node, number);
    return thunk && (thunk->ast || thunk->other);
}

/* Whether the other side of a size decides this one, which is not set. A step counts as giving a side. */
static bool is_led_by(const Checker *checker, const Node *node, int other) {
    const Thunk *leader = property_find(checker, node, other);
    const Thunk *own = property_find(checker, node, kind_property(node->kind, other)->follows);
    return property_is_set(checker, node, other) || (leader && leader->targeted && !(own && own->targeted));
}

/* Whether the row has an input at this index. An offset comes last, and only a layout's children have one. */
static bool has_input(const Node *node, const Property *property, size_t index) {
    int number = index < PROPERTY_MAX_READS ? property->reads[index] : 0;
    return number && (number != NODE_OFFSET || node_has_offset(node));
}

static Term derive(Checker *checker, const Node *node, const Property *property) {
    size_t base = term_stack_height(checker);
    for (size_t i = 0; has_input(node, property, i); i++) {
        term_push(checker, property_read(checker, node, property->reads[i], (Span){0}));
    }
    if (property->follows && is_led_by(checker, node, property->follows)) {
        term_push(checker, property_read(checker, node, property->follows, (Span){0}));
    }
    for (const Node *child = property->gathers ? node->first_child : NULL; child;
         child = child->next_sibling) {
        term_push(checker, property_read(checker, child, property->gathers, (Span){0}));
    }
    Term term = term_call(checker, property->derive, node, type_simple(property->type),
                          term_stack_from(checker, base), term_stack_height(checker) - base, node->span);
    term_stack_cut(checker, base);
    return term;
}

/* What the engine keeps for this property, if anything. */
static CallFunction *stored_reader(const Node *node, int number) {
    if (!node->parent) {
        return number == SCENE_DURATION ? read_duration : NULL;
    }
    bool moves = node->body && !node->body->fixed;
    switch (number) {
    case NODE_EXISTS:
        return read_exists;
    case NODE_TOUCHING:
        return node->body ? read_body_touching : NULL;
    case NODE_X:
        return moves ? read_body_x : NULL;
    case NODE_Y:
        return moves ? read_body_y : NULL;
    case NODE_VELOCITY:
        return moves ? read_body_velocity : NULL;
    default:
        return NULL;
    }
}

/* For a node that names no anchor, and so sits at its origin. */
static const Property origin_anchor = {
    .type = TYPE_VECTOR, .derive = derive_origin, .reads = {NODE_CORNER, NODE_SIZE}};
static const Property shift_from_origin = {
    .type = TYPE_VECTOR, .derive = derive_shift_from_origin, .reads = {NODE_ANCHOR, NODE_CORNER, NODE_SIZE}};

static Term theme_for_backdrop(Checker *checker, const Node *node) {
    Term dark = convert_theme(checker, term_constant(value_string(str_from("dark")), node->span));
    Term light = convert_theme(checker, term_constant(value_string(str_from("light")), node->span));
    return term_choice(checker, backdrop_is_dark(checker, node, node->span), dark, light, node->span);
}

static Term compute_unset(Checker *checker, Thunk *thunk) {
    const Node *node = thunk->node;
    int number = thunk->property;
    const Property *property = kind_property(node->kind, number);
    CallFunction *reader = property->reader ? property->reader : stored_reader(node, number);
    if (reader) {
        Term term = term_reader(checker, reader, node, property->type, node->span);
        ((Expr *)term.expr)->changes = reader != read_duration;
        return term;
    }
    if (!node->parent && number == SCENE_TIME) {
        return term_time(checker, node, node->span);
    }
    if (property->parts[0]) {
        Term x = property_read(checker, node, property->parts[0], (Span){0});
        return term_vector(checker, x, property_read(checker, node, property->parts[1], (Span){0}),
                           node->span);
    }
    if (property->asset) {
        return load_asset(checker, property_read(checker, node, property->reads[0], (Span){0}),
                          property->asset);
    }
    if (property->form == FORM_FONTS && !property_is_set(checker, node, property->reads[0])) {
        KindDefaults *defaults = defaults_of(checker, node->kind);
        if (!defaults->fonts) {
            defaults->fonts = term_expr(checker, form_compute(checker, node, property));
        }
        thunk->result = defaults->fonts; /* shared, rather than listed again for each node */
        return defaults->fonts ? term_of(defaults->fonts) : TERM_ERROR;
    }
    if (property->form > FORM_CONTENT) {
        return form_compute(checker, node, property);
    }
    if (node->parent && (number == NODE_ANCHOR || number == NODE_SHIFT) && !node->kind->always_anchored &&
        !property_is_set(checker, node, NODE_ANCHOR)) {
        if (number == NODE_ANCHOR) {
            return derive(checker, node, &origin_anchor);
        }
        if (node->anchored) { /* by a step alone */
            return derive(checker, node, &shift_from_origin);
        }
    } else if (property->derive) {
        return derive(checker, node, property);
    }
    if (property->yields_to && property_is_set(checker, node, property->yields_to)) {
        return term_constant(value_color((Color){0, 0, 0, 0}), node->span);
    }
    if (property->form == FORM_THEME && !checker->scene->info.on_grid) {
        return theme_for_backdrop(checker, node);
    }
    const Expr *fallback = property_default(checker, node->kind, number);
    thunk->result = fallback;                         /* shared, rather than copied for each node */
    return fallback ? term_of(fallback) : TERM_ERROR; /* a required one has been reported */
}

static Term compute_property(Checker *checker, Thunk *thunk) {
    const Property *property = kind_property(thunk->node->kind, thunk->property);
    if (!thunk->ast && !thunk->other) {
        return compute_unset(checker, thunk);
    }
    Term term;
    if (thunk->ast) {
        term = check_as(checker, thunk->ast, property);
    } else {
        Term whole = thunk_force(checker, thunk->other, thunk->name.span);
        term =
            term_convert(checker, term_part(checker, whole, thunk->axis, thunk->other->ast->span), property);
    }
    bool is_start =
        thunk->node->parent && (thunk->property == NODE_START_X || thunk->property == NODE_START_Y);
    if (is_start && term.expr && term.expr->changes) {
        Span span = thunk->ast ? thunk->ast->span : thunk->other->ast->span;
        Diagnostic *error =
            checker_error(checker, span, "a body's position is where it starts, but this changes with time");
        diagnostic_hint(error, "`once(…)` takes its value at the body's start");
        return TERM_ERROR;
    }
    return term;
}

static void attach(Checker *checker, Thunk *thunk, int number) {
    NodeInfo *info = checker_info(checker, thunk->node);
    thunk->property = (uint8_t)number;
    thunk->next = info->thunks;
    info->thunks = thunk;
}

Thunk *property_thunk(Checker *checker, const Node *node, int number) {
    Thunk *thunk = property_find(checker, node, number);
    if (!thunk) {
        thunk = checker->spare_thunks ? checker->spare_thunks : ARENA_NEW(&checker->work, Thunk);
        checker->spare_thunks = thunk->next;
        *thunk = (Thunk){compute_property, .scope = checker_info(checker, node)->scope, .node = (Node *)node};
        attach(checker, thunk, number);
    }
    return thunk;
}

static void release_thunk(Checker *checker, Thunk *thunk) {
    Thunk **link = &checker_info(checker, thunk->node)->thunks;
    while (*link != thunk) {
        link = &(*link)->next;
    }
    *link = thunk->next;
    thunk->next = checker->spare_thunks;
    checker->spare_thunks = thunk;
}

/* Defaults and derived values are most of a large scene's thunks, so theirs are reused once they are done. */
Term property_force(Checker *checker, const Node *node, int number, Span span) {
    NodeInfo *info = checker_info(checker, node);
    uint64_t bit = number < 64 ? (uint64_t)1 << number : 0;
    if (info->settled & bit) {
        return term_of(node->values[number]);
    }
    Thunk *thunk = property_find(checker, node, number);
    if (thunk) {
        return thunk_force(checker, thunk, span);
    }
    thunk = property_thunk(checker, node, number);
    Term term = thunk_force(checker, thunk, span);
    if (bit && !checker->expanding && !term_failed(term)) {
        info->settled |= bit;
        release_thunk(checker, thunk);
    }
    return term;
}

/* Another node reads this one's property, so its last value must outlive it. */
static void keep_last_value(Checker *checker, const Node *node, int number, Term term) {
    const Property *property = kind_property(node->kind, number);
    if (property->type == TYPE_INTERNAL) {
        /* An outline, a box or a matrix cannot be copied, so it is made again from its inputs' last values.
         */
        for (size_t i = 0; property->derive && has_input(node, property, i); i++) {
            property_read(checker, node, property->reads[i], (Span){0});
        }
        return;
    }
    Slot *slot = (Slot *)term.expr->slot;
    if (!slot->owner) {
        slot->owner = node;
        slot->last_value = (uint32_t)checker->scene->last_values.count;
        ARENA_PUSH(checker->scene_arena, checker->scene->last_values, slot);
    }
}

Term property_read(Checker *checker, const Node *node, int number, Span span) {
    if (checker_info(checker, node)->unknown) {
        return TERM_ERROR;
    }
    Term term = emitter_check_read(checker, node, property_force(checker, node, number, span),
                                   span.source ? span : checker->at);
    TracedExpr *traced = checker->context.traced;
    if (number == NODE_EXISTS || (node->kind == &emitter_kind && number == EMITTER_ALIVE)) {
        return term;
    }
    if (traced) {
        ARENA_PUSH(checker->scene_arena, traced->nodes, node);
    } else if (term.expr && checker_info(checker, node)->may_end && checker->context.self != node) {
        keep_last_value(checker, node, number, term);
    }
    return term;
}

static const AstFormal *find_formal(Checker *checker, const Scope *parameters, const Symbol *name) {
    size_t count = parameters ? parameters->definition->definition.count : 0;
    checker_charge(checker, count / 16, checker->at);
    for (size_t i = 0; i < count; i++) {
        if (parameters->definition->definition.formals[i].name.symbol == name) {
            return &parameters->definition->definition.formals[i];
        }
    }
    return NULL;
}

/* What other tools call our properties. */
static const struct {
    const char *theirs, *ours;
} synonyms[] = {
    {"color", "fill"},
    {"colour", "fill"},
    {"color", "background"},
    {"colour", "background"},
    {"background", "fill"},
    {"text", "content"},
    {"r", "radius"},
    {"radius", "corner_radius"},
    {"w", "width"},
    {"h", "height"},
    {"pos", "position"},
    {"center", "position"},
    {"cx", "x"},
    {"cy", "y"},
    {"angle", "rotation"},
    {"rotate", "rotation"},
    {"alpha", "opacity"},
    {"speed", "velocity"},
    {"src", "image"},
    {"src", "file"},
    {"source", "file"},
    {"image", "file"},
    {"path", "file"},
    {"border_radius", "corner_radius"},
    {"path", "d"},
    {"delay", "start"},
    {"length", "duration"},
    {"loop", "plays"},
    {"framerate", "fps"},
    {"fps", "frame_time"},
    {"bounce", "restitution"},
    {"elasticity", "restitution"},
    {"air_resistance", "drag"},
    {"spacing", "gap"},
    {"align_items", "align"},
    {"justify_content", "justify"},
    {"flex_wrap", "wrap"},
    {"target", "focus"},
    {"lifetime", "life"},
    {"look_at", "focus"},
    {"font_weight", "bold"},
};

static const char *list_arguments(Checker *checker, const AstItem *component) {
    const char *list = "";
    for (size_t i = 0; i < component->definition.count; i++) {
        const char *name = component->definition.formals[i].name.symbol->text.data;
        list = name[0] == '_' ? list : checker_text(checker, "%s%s`%s`", list, i > 0 ? ", " : "", name);
    }
    return list;
}

void report_no_property(Checker *checker, const Kind *kind, const NodeInfo *info, AstName name,
                        bool writing) {
    const Scope *parameters = info ? info->parameters : NULL;
    Str text = name.symbol->text;
    if (info && text.data[0] == '_' && library_holds(checker, name.span)) { /* a name that no author knows */
        checker_error(checker, name.span, "a `%s` is the wrong kind of node for this", info->kind_name);
        return;
    }
    Diagnostic *error = checker_error(checker, name.span, "`%s` has no property `%s`",
                                      info ? info->kind_name : kind->name, text.data);
    Suggestion suggestion = {.typed = text};
    for (size_t i = 0; error && parameters && i < parameters->definition->definition.count; i++) {
        checker_offer(checker, &suggestion, parameters->definition->definition.formals[i].name.symbol->text);
    }
    for (int number = kind_property_limit(kind) - 1; error && number >= kind_first_property(kind); number--) {
        const Property *property = kind_property(kind, number);
        if (property && !property_is_hidden(property) && !(writing && property_is_readonly(property))) {
            suggestion_offer(&suggestion, str_from(property->name));
        }
    }
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        if (str_is(text, synonyms[i].theirs) && kind_find_property(kind, str_from(synonyms[i].ours))) {
            suggestion.best = str_from(synonyms[i].ours);
        }
    }
    if (strcmp(kind->name, "line") == 0 && (str_is(text, "color") || str_is(text, "colour"))) {
        suggestion.best = str_from("stroke"); /* it has nothing to fill */
    }
    hint_suggestion(error, &suggestion);
    if (!suggestion.best.data && kind != &scene_kind && kind_find_property(&scene_kind, text)) {
        diagnostic_hint(error, "it belongs to the `scene`");
    } else if (!suggestion.best.data && (str_is(text, "easing") || str_is(text, "ease"))) {
        diagnostic_hint(error, "an easing follows `with`, as in `keys with ease_out { … }`");
    } else if (!suggestion.best.data && parameters && library_made(checker, info->node)) {
        diagnostic_hint(error, "its arguments are %s", list_arguments(checker, parameters->definition));
    }
}

bool member_find(Checker *checker, const Node *node, AstName name, Thunk **parameter, int *number) {
    const NodeInfo *info = checker_info(checker, node);
    const Binding *binding = find_formal(checker, info->parameters, name.symbol)
                                 ? scope_find_own(info->parameters, name.symbol)
                                 : NULL;
    *parameter = binding && binding->kind == BINDING_THUNK ? binding->thunk : NULL;
    *number = binding ? 0 : kind_find_property(node->kind, name.symbol->text);
    if (!binding && !*number && !info->unknown) {
        report_no_property(checker, node->kind, info, name, false);
    }
    return !info->unknown && (*parameter || *number);
}

bool may_read_nodes(Checker *checker, Span span) {
    if (checker->expanding) {
        Diagnostic *error =
            checker_error(checker, span, "the head of a `for` or `if` may read no node's properties");
        diagnostic_hint(error, "give the value a name with `let`, and use that in both places");
    }
    return !checker->expanding;
}

Term member_read(Checker *checker, const Node *node, AstName name) {
    Thunk *parameter = NULL;
    int number = 0;
    if ((node->parent && !may_read_nodes(checker, name.span)) ||
        !member_find(checker, node, name, &parameter, &number)) {
        return TERM_ERROR;
    }
    if (parameter) {
        return emitter_check_read(checker, node, thunk_force(checker, parameter, name.span), name.span);
    }
    if (node->kind == &emitter_kind && number == EMITTER_LIFE) {
        return emitter_read_life(checker, node, name.span);
    }
    if (!node->parent && number == SCENE_TIME && checker->context.clock != node) {
        checker_note_motion(checker, name.span);
        return term_reader(checker, read_scene_time, checker->context.clock, TYPE_NUMBER, name.span);
    }
    const Property *property = kind_property(node->kind, number);
    bool always_has_value = property->fallback || property->required || property->parts[0] ||
                            property->reader || property->derive || property->stored || !node->parent ||
                            number == NODE_WIDTH || number == NODE_HEIGHT;
    if (!always_has_value && !property_is_set(checker, node, number)) {
        /* The standard library can't ask whether an `end` was given. "Never" is 1e9, as in `since`. */
        if (number == NODE_END && library_holds(checker, name.span)) {
            return term_constant(value_number(1e9), name.span);
        }
        checker_error(checker, name.span, "%s doesn't set `%s`, so there is nothing to read",
                      checker_node_label(checker, node), property->name);
        return TERM_ERROR;
    }
    return property_read(checker, node, number, name.span);
}

static void report_set_twice(Checker *checker, AstName name, const Thunk *first) {
    const char *text = name.symbol->text.data;
    if (!first->name.symbol) {
        checker_error(checker, name.span,
                      "a `for` or `if` has already read `scene.%s`, so it must be set before that", text);
        return;
    }
    Diagnostic *error = first->name.symbol == name.symbol
                            ? checker_error(checker, name.span, "`%s` is set twice", text)
                            : checker_error(checker, name.span, "`%s` sets what `%s` has already set", text,
                                            first->name.symbol->text.data);
    if (first->name.span.start == name.span.start) {
        diagnostic_hint(error, "each pass of the loop sets it again");
    } else {
        diagnostic_trail(error, first->name.span, "first set here");
    }
}

static Thunk *add_setting(Checker *checker, int number, AstName name, const AstExpr *ast) {
    Node *node = checker->context.self;
    const Thunk *first = property_find(checker, node, number);
    Thunk *thunk = thunk_create(checker, compute_property, name, ast);
    /* `position: (a, b)` gets the same random numbers as `x: a; y: b`. */
    thunk->identity = identity_enter(checker, checker->context.identity,
                                     str_hash(str_from(kind_property(node->kind, number)->name)));
    thunk->yields = checker->context.role == ROLE_COMPONENT;
    if (!first) {
        attach(checker, thunk, number);
    } else if (first->yields || !thunk->yields) {
        report_set_twice(checker, name, first);
    }
    return thunk;
}

static Term compute_whole(Checker *checker, Thunk *thunk) {
    const Kind *kind = thunk->node->kind;
    return check_as(checker, thunk->ast,
                    kind_property(kind, kind_find_property(kind, thunk->name.symbol->text)));
}

/* The parts of a written vector stay apart, so that one may read the other. */
static void set_parts(Checker *checker, const Property *property, AstName name, const AstExpr *ast) {
    Thunk *whole = ast->kind == AST_VECTOR ? NULL : thunk_create(checker, compute_whole, name, ast);
    if (whole) {
        whole->is_whole = true;
    }
    for (uint8_t axis = 0; axis < 2; axis++) {
        Thunk *part = add_setting(checker, property->parts[axis], name,
                                  whole  ? NULL
                                  : axis ? ast->vector.y
                                         : ast->vector.x);
        part->other = whole;
        part->axis = axis;
    }
}

static void set_argument(Checker *checker, Scope *parameters, AstName name, const AstExpr *ast) {
    const Binding *first = scope_find_own(parameters, name.symbol);
    if (first) {
        report_set_twice(checker, name, first->thunk);
    } else {
        Thunk *thunk = thunk_create_let(checker, name, ast);
        if (library_made(checker, checker->context.self) && !library_holds(checker, name.span)) {
            thunk->compute = library_check_argument;
        }
        scope_declare(checker, parameters, name, BINDING_THUNK)->thunk = thunk;
    }
}

/* The copy of a first slide takes the author's properties, but keeps its own time. */
static bool is_timing_of_copy(const Checker *checker, int number) {
    const Node *node = checker->context.self;
    return checker->context.role == ROLE_INSTANCE && checker_info(checker, node)->is_still &&
           !checker_info(checker, node->parent)->is_still &&
           (number == NODE_START || number == NODE_END || number == NODE_TIME_SCALE);
}

void property_set(Checker *checker, const AstItem *item) {
    Node *node = checker->context.self;
    NodeInfo *info = checker_info(checker, node);
    AstName name = item->binding.name;
    if (checker->context.role == ROLE_INSTANCE && find_formal(checker, info->parameters, name.symbol)) {
        set_argument(checker, info->parameters, name, item->binding.value);
        return;
    }
    int number = kind_find_property(node->kind, name.symbol->text);
    const Property *property = kind_property(node->kind, number);
    if (info->unknown || is_timing_of_copy(checker, number)) {
        return;
    }
    if (!property) {
        report_no_property(checker, node->kind, info, name, true);
        info->misspelt = true;
    } else if (property_is_readonly(property)) {
        Diagnostic *error = checker_error(checker, name.span, "`%s` of a `%s` can be read, but not set",
                                          property->name, info->kind_name);
        if (number >= NODE_SIZE && number <= NODE_HEIGHT) {
            bool has_size =
                checker->context.role == ROLE_INSTANCE &&
                find_formal(checker, info->parameters, symbol_intern(&checker->symbols, str_from("size")));
            diagnostic_hint(error, "its box follows from what it holds%s",
                            node->kind == &text_kind ? "; try `font_size` or `wrap`"
                            : node->kind->is_round   ? "; try `radius`"
                            : has_size               ? "; try `size`"
                                                     : "; try `scale`");
        }
        info->misspelt = true;
    } else if (property->parts[0]) {
        checker->scene->info.on_grid |= !node->parent && number == SCENE_GRID;
        set_parts(checker, property, name, item->binding.value);
    } else {
        add_setting(checker, property->written_to ? property->written_to : number, name, item->binding.value);
    }
}
