/* What a mention stands for: by the syntax where that tells, and else by what the checker saw. */
#include "check/analysis/state.h"

#define MOST_SHAPES 256
#define MOST_FOLLOWED 64 /* `let`s, fields and choices, from one expression */

void shapes_add(Analysis *analysis, Shapes *shapes, Shape shape) {
    for (size_t i = 0; i < shapes->all.count; i++) {
        const Shape *known = &shapes->all.items[i];
        if (known->kind == shape.kind && known->component == shape.component &&
            known->record == shape.record && known->is_vector == shape.is_vector &&
            !known->keys == !shape.keys) {
            return;
        }
    }
    if (shapes->all.count == MOST_SHAPES || !(shape.kind || shape.record || shape.keys || shape.is_vector)) {
        shapes->is_partial = true;
    } else {
        ARENA_PUSH(&analysis->arena, shapes->all, shape);
    }
}

Entity *shape_member(const Analysis *analysis, Shape shape, const Symbol *name) {
    const void *owner = shape.component ? (const void *)shape.component->item : shape.record;
    return owner ? table_find(&analysis->members, owner, name->id) : NULL;
}

typedef struct {
    Analysis *analysis;
    int followed;
} Search;

static void add_written(Search *search, const AstExpr *expr, Shapes *shapes);

/* `is_item` asks about an item of the list that the name stands for. */
static void add_named(Search *search, const AstExpr *name, bool is_item, Shapes *shapes) {
    const Mention *mention = name->kind == AST_NAME ? mention_of(search->analysis, name->span) : NULL;
    const Entity *entity = mention && mention->is_list == is_item ? mention->entity : NULL;
    if (entity && entity->kind == ENTITY_NODE) {
        shapes->is_partial |= entity->shapes.is_partial;
        for (size_t i = 0; i < entity->shapes.all.count; i++) {
            shapes_add(search->analysis, shapes, entity->shapes.all.items[i]);
        }
    } else if (entity && (entity->kind == ENTITY_LET || entity->kind == ENTITY_PARAM) &&
               entity->declaration_count == 1) {
        add_written(search, entity->value, shapes);
    } else {
        shapes->is_partial = true;
    }
}

static void add_member(Search *search, const AstExpr *expr, Shapes *shapes) {
    Shapes objects = {0};
    const Symbol *name = expr->member.name.symbol;
    add_written(search, expr->member.object, &objects);
    shapes->is_partial |= objects.is_partial || !name;
    for (size_t i = 0; name && i < objects.all.count; i++) {
        Shape object = objects.all.items[i];
        const Entity *member = shape_member(search->analysis, object, name);
        const Property *row = object.kind && !member
                                  ? kind_property(object.kind, kind_find_property(object.kind, name->text))
                                  : NULL;
        if (member && member->kind == ENTITY_FIELD) {
            add_written(search, member->value, shapes);
        } else {
            shapes_add(search->analysis, shapes, (Shape){.is_vector = row && row->type == TYPE_VECTOR});
        }
    }
}

static void add_written(Search *search, const AstExpr *expr, Shapes *shapes) {
    Analysis *analysis = search->analysis;
    if (++search->followed > MOST_FOLLOWED) {
        shapes->is_partial = true;
    } else if (expr->kind == AST_NAME || expr->kind == AST_INDEX) {
        add_named(search, expr->kind == AST_NAME ? expr : expr->index.object, expr->kind == AST_INDEX,
                  shapes);
    } else if (expr->kind == AST_MEMBER) {
        add_member(search, expr, shapes);
    } else if (expr->kind == AST_BRACKETS) {
        add_written(search, expr->operand, shapes);
    } else if (expr->kind == AST_CONDITIONAL) {
        add_written(search, expr->conditional.then, shapes);
        add_written(search, expr->conditional.otherwise, shapes);
    } else {
        const Shape *known = table_find(&analysis->shapes, expr->span.source, span_key(expr->span));
        shapes_add(analysis, shapes,
                   known ? *known
                         : (Shape){expr->kind == AST_SCENE ? &scene_kind : NULL,
                                   .is_vector = expr->kind == AST_VECTOR || expr->kind == AST_SIZE});
    }
}

Shapes shapes_written(Analysis *analysis, const AstExpr *expr) {
    Shapes shapes = {0};
    add_written(&(Search){analysis, 0}, expr, &shapes);
    return shapes;
}

Shapes shapes_of(Analysis *analysis, const AstExpr *expr) {
    Shapes shapes = shapes_written(analysis, expr);
    const Note *note = shapes.is_partial ? note_of(analysis, expr->span) : NULL;
    if (note && note->shapes.all.count > 0) {
        shapes.is_partial = note->shapes.is_partial;
        for (size_t i = 0; i < note->shapes.all.count; i++) {
            shapes_add(analysis, &shapes, note->shapes.all.items[i]);
        }
    }
    return shapes;
}

static bool is_word(Analysis *analysis, const Mention *mention) {
    bool may_be = mention->want == &unknown_want && word_find(mention->name.symbol->text) >= 0;
    const Note *note = may_be ? note_of(analysis, mention->name.span) : NULL;
    return note ? note->as_word && !note->as_name : mention->is_word;
}

Entities mention_targets(Analysis *analysis, const Mention *mention) {
    Entities targets = {0};
    if (mention->role == MENTION_MEMBER) {
        Shapes shapes = shapes_of(analysis, mention->expr->member.object);
        for (size_t i = 0; i < shapes.all.count; i++) {
            const Entity *member = shape_member(analysis, shapes.all.items[i], mention->name.symbol);
            if (member) {
                ARENA_PUSH(&analysis->arena, targets, member);
            }
        }
    } else if (mention->entity && !is_word(analysis, mention)) {
        ARENA_PUSH(&analysis->arena, targets, mention->entity);
    }
    return targets;
}

bool mention_means(Analysis *analysis, const Mention *mention, const Entity *entity) {
    if (mention->name.symbol != entity->declaration->name.symbol) {
        return false;
    }
    if (mention->role != MENTION_MEMBER) {
        return mention->entity == entity && !is_word(analysis, mention);
    }
    bool is_member = entity->kind == ENTITY_FIELD ||
                     (entity->kind == ENTITY_FORMAL && entity->item->kind == ITEM_COMPONENT);
    Entities targets = is_member ? mention_targets(analysis, mention) : (Entities){0};
    for (size_t i = 0; i < targets.count; i++) {
        if (targets.items[i] == entity) {
            return true;
        }
    }
    return false;
}

const SpecialFunction *special_find(Str name) {
    const SpecialFunction *special = special_functions;
    while (special->name && !str_is(name, special->name)) {
        special++;
    }
    return special->name ? special : NULL;
}

const NamedEasing *easing_find(Str name) {
    const NamedEasing *named = named_easings;
    while (named->name && !str_is(name, named->name)) {
        named++;
    }
    return named->name ? named : NULL;
}

bool name_is_built_in(Str name) {
    for (const NamedValue *value = named_values; value->name; value++) {
        if (str_is(name, value->name)) {
            return true;
        }
    }
    Pixel pixel;
    return builtin_find(name) || special_find(name) || easing_find(name) || color_from_name(name, &pixel) ||
           word_find(name) >= 0;
}
