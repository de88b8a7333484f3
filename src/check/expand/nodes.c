/* Nodes, and instances of components. */
#include "base/limits.h"
#include "base/number.h"
#include "check/expand/each.h"
#include "check/expand/emitters.h"
#include "check/expand/expand.h"
#include "check/expand/library.h"
#include "check/identity.h"
#include "check/properties.h"
#include "scene/sprite.h"

const Kind *kind_find(Str name) {
    for (const Kind *const *kind = node_kinds; *kind; kind++) {
        if (str_is(name, (*kind)->name)) {
            return *kind;
        }
    }
    return NULL;
}

Node *node_create(Checker *checker, const Kind *kind, Node *parent, Span span) {
    if (checker->nodes.count > LIMIT_NODES) { /* the scene itself is not counted */
        checker_abandon(checker, span, "the scene passes the limit of 1 million nodes");
    }
    Node *node = ARENA_NEW(checker->scene_arena, Node);
    *node = (Node){kind,
                   parent,
                   .span = span,
                   .index = (uint32_t)checker->nodes.count,
                   .clock = {0, 1},
                   .begin = -INFINITY,
                   .finish = INFINITY,
                   .copied_by = parent ? parent->copied_by : NULL};
    node->values = arena_array(checker->scene_arena, (size_t)kind_property_limit(kind), sizeof *node->values);
    NodeInfo info = {node, .scope = checker->context.scope, .kind_name = kind->name,
                     .is_still = parent && checker_info(checker, parent)->is_still};
    ARENA_PUSH(&checker->work, checker->nodes, arena_copy(&checker->work, &info, sizeof info));
    checker->captures++;
    return node;
}

void node_append(Checker *checker, Node *parent, Node *child) {
    NodeInfo *info = checker_info(checker, parent);
    *(info->last_child ? &info->last_child->next_sibling : &parent->first_child) = child;
    info->last_child = child;
}

static void add_child(Checker *checker, Node *parent, Node *child) {
    if (child->kind != &mask_kind) {
        node_append(checker, parent, child);
    } else if (!parent->kind->is_group || parent->kind == &mask_kind) {
        diagnostic_hint(checker_error(checker, child->span,
                                      "a `mask` belongs directly in a `group`, `row`, `column` or `camera`"),
                        "put the mask and what it clips in one `group`");
    } else if (parent->mask) {
        diagnostic_trail(checker_error(checker, child->span, "a %s has only one `mask`", parent->kind->name),
                         parent->mask->span, "the first is here");
    } else {
        parent->mask = child;
    }
}

/* Other names don't hide a kind, so `text` may be a parameter and a kind at once. */
static const Binding *find_component(const Checker *checker, const Symbol *name) {
    for (const Scope *scope = checker->context.scope; scope; scope = scope->parent) {
        const Binding *binding = scope_find_own(scope, name);
        if (binding && binding->kind == BINDING_COMPONENT) {
            return binding;
        }
    }
    return NULL;
}

void report_unknown_kind(Checker *checker, AstName name) {
    static const struct {
        const char *theirs, *ours;
    } synonyms[] = {
        {"rectangle", "rect"}, {"square", "rect"},      {"box", "rect"},         {"img", "image"},
        {"picture", "image"},  {"photo", "image"},      {"movie", "video"},      {"label", "text"},
        {"oval", "ellipse"},   {"polyline", "polygon"}, {"triangle", "polygon"}, {"g", "group"},
        {"hstack", "row"},     {"flex", "row"},         {"layout", "row"},       {"vstack", "column"},
        {"stack", "column"},   {"col", "column"},       {"viewport", "camera"},  {"particles", "emitter"}};
    Diagnostic *error =
        checker_error(checker, name.span, "unknown node kind or component `%s`", name.symbol->text.data);
    const LibraryFile *file = library_defining(checker, name.symbol->text);
    if (file) {
        diagnostic_hint(error, "it is in the standard library: add `import \"%s\"`", file->name);
    }
    Suggestion suggestion = {.typed = name.symbol->text};
    suggestion_offer(&suggestion, str_from("scene"));
    suggestion_offer(&suggestion, str_from("timeline"));
    for (const Kind *const *kind = node_kinds; *kind; kind++) {
        suggestion_offer(&suggestion, str_from((*kind)->name));
    }
    for (const Scope *scope = checker->context.scope; error && scope; scope = scope->parent) {
        for (const Binding *binding = scope->bindings; binding; binding = binding->next) {
            if (binding->kind == BINDING_COMPONENT) {
                checker_offer(checker, &suggestion, binding->name.symbol->text);
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        suggestion.best =
            str_is(name.symbol->text, synonyms[i].theirs) ? str_from(synonyms[i].ours) : suggestion.best;
    }
    hint_suggestion(error, &suggestion);
}

/* Most blocks name nothing, and need no scope of their own. */
static void expand_in_own_scope(Checker *checker, const AstBlock *block) {
    Scope *outer = checker->context.scope;
    for (size_t i = 0; i < block->count && checker->context.scope == outer; i++) {
        if (block->items[i]->kind != ITEM_PROPERTY && block->items[i]->kind != ITEM_NODE) {
            checker->context.scope = scope_create(checker, SCOPE_BLOCK, outer, (AstName){0});
        }
    }
    expand_block(checker, block, NULL);
    checker->context.scope = outer;
}

static void bind_missing_arguments(Checker *checker, const Node *node, Scope *parameters) {
    const AstItem *component = parameters->definition;
    for (size_t i = 0; i < component->definition.count; i++) {
        const AstFormal *formal = &component->definition.formals[i];
        if (scope_find_own(parameters, formal->name.symbol)) {
            continue;
        }
        checker->context.scope = parameters;
        if (formal->fallback) {
            scope_declare(checker, parameters, formal->name, BINDING_THUNK)->thunk =
                thunk_create_let(checker, formal->name, formal->fallback);
            continue;
        }
        scope_bind(checker, parameters, formal->name, TERM_ERROR);
        checker->context.scope = checker_info(checker, node)->scope;
        if (!checker_info(checker, node)->misspelt) {
            Diagnostic *error =
                checker_error(checker, node->span, "`%s` needs `%s`",
                              component->definition.name.symbol->text.data, formal->name.symbol->text.data);
            diagnostic_trail(error, formal->name.span, "this parameter has no default");
        }
    }
}

static void open_parameters(Checker *checker, NodeInfo *info, const AstItem *item, const AstItem *component,
                            Scope *home) {
    info->item = item;
    info->parameters = scope_create(checker, SCOPE_COMPONENT, home, item->node.kind);
    info->parameters->definition = component;
}

/* The caller's block goes first, since the body needs its arguments; its children are then moved to the end.
 */
static void expand_instance(Checker *checker, Node *node) {
    NodeInfo *info = checker_info(checker, node);
    const AstItem *item = info->item;
    checker->context.role = ROLE_INSTANCE;
    expand_in_own_scope(checker, item->node.body);
    Node *first = node->first_child;
    Node *last = info->last_child;
    node->first_child = info->last_child = NULL;

    bind_missing_arguments(checker, node, info->parameters);
    checker->context.role = ROLE_COMPONENT;
    /* A scope of its own lets the body's names hide the parameters. */
    checker->context.scope = scope_create(checker, SCOPE_BODY, info->parameters, (AstName){0});
    checker->context.scope->from = info->parameters;
    expand_block(checker, info->parameters->definition->definition.body, NULL);
    if (first) {
        node_append(checker, node, first);
        info->last_child = last;
    }
}

static Identity node_identity(Checker *checker, const AstItem *item) {
    Identity outer = checker->context.identity;
    if (item->node.name.symbol) {
        return identity_enter(checker, outer, item->node.name.symbol->hash);
    }
    return identity_enter(checker, identity_enter(checker, outer, item->node.kind.symbol->hash),
                          identity_ordinal(checker, item->node.kind.symbol, item));
}

/* The label is a string that belongs to the sprite, not a name. */
static void label_state(Checker *checker, Node *node, const AstItem *item) {
    node->name = item->node.name.symbol ? item->node.name.symbol->text.data : NULL;
    if (node->parent->kind != &sprite_kind && !checker_info(checker, node->parent)->unknown) {
        checker_error(checker, node->span, "a `state` belongs directly in a `sprite`");
    } else if (!node->name) {
        diagnostic_hint(checker_error(checker, node->span, "a `state` needs a label"),
                        "write `state idle { … }`");
    }
}

/* No clock runs backwards, so what a slide's `loop_to` brings back is a second instance of the first slide.
 * It gets the looping slide as `_last`, and @std/slides then holds its clock at 0. */
static void expand_first_slide_again(Checker *checker, const Node *last) {
    Thunk *loop_to = library_argument(checker, last, "loop_to");
    Term target = loop_to ? thunk_term(loop_to) : TERM_ERROR; /* the slide's body has read it */
    if (target.value.kind != TYPE_NODE || target.value.node == last || checker_has_failed(checker)) {
        return;
    }
    const Context outer = checker->context;
    const NodeInfo *first = checker_info(checker, target.value.node);
    checker->context.scope =
        scope_create(checker, SCOPE_BODY, first->scope, (AstName){0}); /* for its names */
    Node *node = node_create(checker, &group_kind, outer.self, first->node->span);
    NodeInfo *info = checker_info(checker, node);
    info->kind_name = first->kind_name;
    info->is_still = true;
    node_append(checker, outer.self, node);
    open_parameters(checker, info, first->item, first->parameters->definition, first->parameters->parent);
    scope_bind(checker, info->parameters,
               (AstName){symbol_intern(&checker->symbols, str_from("_last")), last->span},
               term_constant((Value){TYPE_NODE, .node = last}, last->span));
    if (first->item->node.name.symbol) { /* so that `random` gives the same values */
        checker->context.identity = node_identity(checker, first->item);
    }
    checker->context.self = node;
    checker->context.clock = node;
    checker->context.in_loop = false;
    expand_instance(checker, node);
    checker->context = outer;
    node_close(checker, node);
}

void expand_node(Checker *checker, const AstItem *item) {
    const Context outer = checker->context;
    const Binding *component = find_component(checker, item->node.kind.symbol);
    const Kind *kind = component ? NULL : kind_find(item->node.kind.symbol->text);
    if (kind == &each_kind) {
        each_defer(checker, item);
        return;
    }
    if (!component && !kind) {
        report_unknown_kind(checker, item->node.kind);
    } else if (component && !scope_may_enter(checker, component->definition.item, item->node.kind)) {
        component = NULL;
    }
    Node *node = node_create(checker, kind ? kind : &group_kind, outer.self, item->node.kind.span);
    NodeInfo *info = checker_info(checker, node);
    info->kind_name = item->node.kind.symbol->text.data;
    info->unknown = !component && !kind;
    add_child(checker, outer.self, node);
    if (kind == &state_kind) {
        label_state(checker, node, item);
    } else if (item->node.quoted) {
        diagnostic_hint(checker_error(checker, item->node.name.span, "a node's name has no quotes"),
                        "only a sprite's `state` takes a quoted label");
    }
    if (item->node.name.symbol && kind != &state_kind) {
        node->name = item->node.name.symbol->text.data;
        scope_declare_member(checker, item->node.name, BINDING_TERM)->term =
            term_constant((Value){TYPE_NODE, .node = node}, node->span);
    }

    checker_descend(checker, item->span);
    checker->context.identity = node_identity(checker, item);
    checker->context.self = node;
    checker->context.clock = node;
    checker->context.in_loop = false;
    checker->context.role = ROLE_NODE;
    if (component) {
        open_parameters(checker, info, item, component->definition.item, component->definition.scope);
        expand_instance(checker, node);
    } else if (kind == &emitter_kind) {
        emitter_expand(checker, item->node.body);
    } else {
        expand_in_own_scope(checker, item->node.body);
    }
    checker->context = outer;
    checker_ascend(checker);
    node_close(checker, node);
    if (component && !info->is_still) {
        expand_first_slide_again(checker, node);
    }
}
