/* Scopes as the text alone shows them, by the rules of check/scope.c. */
#include "check/analysis/resolver.h"
#include "check/expand/expand.h"
#include "scene/kinds/emitter.h"
#include "scene/sprite.h"

static const Visible *find_own(const Analysis *analysis, const Names *scope, const Symbol *name) {
    return table_find(&analysis->visible, scope, name->id);
}

const Visible *names_find(const Analysis *analysis, const Names *scope, const Symbol *name,
                          const Entity *hidden) {
    for (; scope; scope = scope->parent) {
        const Visible *visible = find_own(analysis, scope, name);
        if (visible && visible->entity != hidden) {
            return visible;
        }
    }
    return NULL;
}

const Entity *names_find_component(const Analysis *analysis, const Names *scope, const Symbol *name) {
    for (; scope; scope = scope->parent) {
        const Visible *visible = find_own(analysis, scope, name);
        if (visible && visible->entity->kind == ENTITY_COMPONENT) {
            return visible->entity;
        }
    }
    return NULL;
}

const Mention *mention_of(const Analysis *analysis, Span span) {
    return table_find(&analysis->mentions, span.source, span_key(span));
}

const Mention *mention_at(const Document *document, uint32_t offset) {
    const Mention *found = NULL;
    for (size_t i = 0; i < document->mentions.count && document->mentions.items[i]->name.span.start <= offset;
         i++) {
        found = document->mentions.items[i];
    }
    return found && offset <= found->name.span.end ? found : NULL;
}

Mention *mention_add(const Resolver *resolver, MentionRole role, AstName name) {
    Analysis *analysis = resolver->analysis;
    Mention *mention = ARENA_NEW(&analysis->arena, Mention);
    *mention = (Mention){role,
                         name,
                         .scope = resolver->scope,
                         .owner = resolver->self,
                         .is_top_level = resolver->scope == resolver->document->names,
                         .is_in_scene = resolver->in_scene};
    ARENA_PUSH(&analysis->arena, resolver->document->mentions, mention);
    table_set(analysis, &analysis->mentions, name.span.source, span_key(name.span), mention);
    return mention;
}

Resolver resolver_in_scope(const Resolver *outer) {
    Resolver inner = *outer;
    inner.scope = ARENA_NEW(&outer->analysis->arena, Names);
    inner.scope->parent = outer->scope;
    inner.branch = (Span){0};
    return inner;
}

void names_add(Analysis *analysis, Names *scope, Visible visible) {
    const Symbol *name = visible.entity->declaration->name.symbol;
    const Visible *taken = find_own(analysis, scope, name);
    if (!taken) {
        visible.next = scope->first;
        scope->first = arena_copy(&analysis->arena, &visible, sizeof visible);
        table_set(analysis, &analysis->visible, scope, name->id, scope->first);
    } else if (taken->entity != visible.entity) {
        taken->entity->is_ambiguous = visible.entity->is_ambiguous = true;
    }
}

Entity *entity_declare(const Resolver *resolver, Entity *known, AstName name, Entity fresh) {
    Mention *mention = mention_add(resolver, MENTION_DECLARATION, name);
    fresh.declaration = mention;
    mention->entity = known ? known : arena_copy(&resolver->analysis->arena, &fresh, sizeof fresh);
    mention->entity->declaration_count++;
    return mention->entity;
}

Entity *declare_name(const Resolver *resolver, AstName name, Entity fresh, bool is_list) {
    if (!name.symbol) {
        return NULL;
    }
    const Visible *taken = find_own(resolver->analysis, resolver->scope, name.symbol);
    bool is_ours = taken && taken->entity->declaration->name.span.source == name.span.source;
    Entity *entity = entity_declare(resolver, is_ours ? taken->entity : NULL, name, fresh);
    names_add(resolver->analysis, resolver->scope, (Visible){entity, is_list, .branch = resolver->branch});
    return entity;
}

void declare_block_names(const Resolver *resolver, const AstBlock *block) {
    for (size_t i = 0; block && i < block->count; i++) {
        declare_item(resolver, block->items[i]);
    }
}

Resolver resolver_in_branch(const Resolver *outer, const AstBlock *block) {
    Resolver inner = *outer;
    inner.branch = block ? block->span : (Span){0};
    return inner;
}

/* A component's parameters are declared with it, since an instance above it may set them. */
static void declare_formals(const Resolver *resolver, const AstItem *item) {
    Analysis *analysis = resolver->analysis;
    for (size_t i = 0; i < item->definition.count; i++) {
        const AstFormal *formal = &item->definition.formals[i];
        if (formal->name.symbol) {
            Entity *known = table_find(&analysis->members, item, formal->name.symbol->id);
            table_set(analysis, &analysis->members, item, formal->name.symbol->id,
                      entity_declare(resolver, known, formal->name,
                                     (Entity){ENTITY_FORMAL, .item = item, .value = formal->fallback}));
        }
    }
}

void declare_item(const Resolver *resolver, const AstItem *item) {
    if (item->kind == ITEM_LET || item->kind == ITEM_PARAM) {
        EntityKind kind = item->kind == ITEM_LET ? ENTITY_LET : ENTITY_PARAM;
        declare_name(resolver, item->binding.name, (Entity){kind, .item = item, .value = item->binding.value},
                     false);
    } else if (item->kind == ITEM_FN || item->kind == ITEM_COMPONENT) {
        EntityKind kind = item->kind == ITEM_FN ? ENTITY_FUNCTION : ENTITY_COMPONENT;
        declare_name(resolver, item->definition.name, (Entity){kind, .item = item}, false);
        declare_formals(resolver, item);
    } else if (item->kind == ITEM_IF) { /* it has no scope of its own */
        Resolver then = resolver_in_branch(resolver, item->branch.then);
        Resolver otherwise = resolver_in_branch(resolver, item->branch.otherwise);
        declare_block_names(&then, item->branch.then);
        declare_block_names(&otherwise, item->branch.otherwise);
    }
}

Shape shape_of_node(const Resolver *resolver, const AstItem *item) {
    const Entity *component =
        names_find_component(resolver->analysis, resolver->scope, item->node.kind.symbol);
    return (Shape){component ? &group_kind : kind_find(item->node.kind.symbol->text), .component = component};
}

bool node_has_label(const AstItem *item, Shape shape) {
    return item->node.quoted || shape.kind == &state_kind || shape.kind == &each_kind;
}

/* The first scope to ask is the file's or the component's. Each loop's pass then sees the same entity. */
static void declare_member(const Resolver *resolver, AstName name, const AstItem *item, bool is_list) {
    const Mention *known = name.symbol ? mention_of(resolver->analysis, name.span) : NULL;
    if (known) {
        names_add(resolver->analysis, resolver->scope,
                  (Visible){known->entity, is_list, .branch = resolver->branch});
        return;
    }
    EntityKind kind = item->kind == ITEM_NODE ? ENTITY_NODE : ENTITY_MARK;
    Entity *entity = declare_name(resolver, name, (Entity){kind, .item = item}, is_list);
    if (entity && kind == ENTITY_NODE) {
        shapes_add(resolver->analysis, &entity->shapes, shape_of_node(resolver, item));
    }
}

void declare_members(const Resolver *resolver, const AstBlock *block, bool is_list) {
    for (size_t i = 0; block && i < block->count; i++) {
        const AstItem *item = block->items[i];
        if (item->kind == ITEM_NODE) {
            Shape shape = shape_of_node(resolver, item);
            if (!node_has_label(item, shape)) {
                declare_member(resolver, item->node.name, item, is_list);
            }
            declare_members(resolver, shape.kind == &emitter_kind ? NULL : item->node.body, is_list);
        } else if (item->kind == ITEM_MARK) {
            declare_member(resolver, item->binding.name, item, is_list);
        } else if (item->kind == ITEM_FOR) {
            declare_members(resolver, item->loop.body, true);
        } else if (item->kind == ITEM_IF) {
            Resolver then = resolver_in_branch(resolver, item->branch.then);
            Resolver otherwise = resolver_in_branch(resolver, item->branch.otherwise);
            declare_members(&then, item->branch.then, is_list);
            declare_members(&otherwise, item->branch.otherwise, is_list);
        } else if (item->kind == ITEM_TIMELINE) {
            declare_members(resolver, item->timeline.body, is_list);
        } else if (item->kind == ITEM_SCENE || item->kind == ITEM_TOGETHER || item->kind == ITEM_SEQUENCE) {
            declare_members(resolver, item->block, is_list);
        }
    }
}
