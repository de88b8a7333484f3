/* Lists a file's mentions, and finds what each name means. */
#include "check/analysis/resolver.h"
#include "check/expand/expand.h"
#include "scene/kinds/emitter.h"

#include <stdlib.h>

const Property unknown_want = {0};
static const Property file_want = {0};

/* Expressions. */

static void resolve_as(const Resolver *outer, const AstExpr *expr, const Property *want) {
    if (expr) {
        Resolver inner = *outer;
        inner.want = want;
        inner.visitor.expr(&inner.visitor, expr);
    }
}

static Mention *mention_to_mark(const Resolver *resolver, const AstExpr *expr) {
    return expr->kind == AST_NAME || expr->kind == AST_MEMBER
               ? (Mention *)mention_of(resolver->analysis,
                                       expr->kind == AST_NAME ? expr->span : expr->member.name.span)
               : NULL;
}

/* Where the `if` that declares a name is not taken, the name means whatever it would have hidden. */
static void mark_if_ambiguous(const Resolver *resolver, const Visible *visible, const AstExpr *expr) {
    if (!visible->branch.source || span_holds(visible->branch, expr->span)) {
        return;
    }
    const Visible *outer = names_find(resolver->analysis, resolver->scope, expr->name, visible->entity);
    if (outer && outer->entity != resolver->defined) {
        outer->entity->is_ambiguous = visible->entity->is_ambiguous = true;
    }
    visible->entity->is_ambiguous |= name_is_built_in(expr->name->text);
}

static void resolve_name(const Resolver *resolver, const AstExpr *expr) {
    Mention *mention = mention_add(resolver, MENTION_NAME, (AstName){expr->name, expr->span});
    const Visible *visible = names_find(resolver->analysis, resolver->scope, expr->name, resolver->defined);
    mention->expr = expr;
    mention->want = resolver->want;
    mention->is_argument = resolver->in_argument;
    if (visible) {
        mention->entity = visible->entity;
        mention->is_list = visible->is_list;
        mark_if_ambiguous(resolver, visible, expr);
    }
    int word = resolver->want && resolver->want->words ? word_find(expr->name->text) : -1;
    EntityKind kind = visible ? visible->entity->kind : ENTITY_NODE;
    bool is_value =
        kind == ENTITY_LET || kind == ENTITY_PARAM || kind == ENTITY_FORMAL || kind == ENTITY_LOOP_VARIABLE;
    mention->is_word =
        word >= 0 && (resolver->want->words & WORD_MASK(word)) && !(word >= WORD_FIRST_YIELDING && is_value);
}

static void resolve_record(const Resolver *resolver, const AstExpr *record, const Entity *holder) {
    Analysis *analysis = resolver->analysis;
    table_set(analysis, &analysis->shapes, record->span.source, span_key(record->span),
              arena_copy(&analysis->arena, &(Shape){.record = record}, sizeof(Shape)));
    for (size_t i = 0; i < record->record.count; i++) {
        const AstField *field = &record->record.fields[i];
        if (field->key.symbol) {
            Entity *known = table_find(&analysis->members, record, field->key.symbol->id);
            Entity fresh = {ENTITY_FIELD, .value = field->value, .record = record, .holder = holder};
            table_set(analysis, &analysis->members, record, field->key.symbol->id,
                      entity_declare(resolver, known, field->key, fresh));
        }
        if (field->value->kind == AST_RECORD) {
            resolve_record(resolver, field->value, holder);
        } else {
            resolve_as(resolver, field->value, NULL);
        }
    }
}

static Resolver in_pass(const Resolver *outer, const AstForHead *head) {
    resolve_as(outer, head->source, NULL);
    Resolver inner = resolver_in_scope(outer);
    declare_name(&inner, head->key, (Entity){.kind = ENTITY_LOOP_VARIABLE}, false);
    declare_name(&inner, head->item, (Entity){.kind = ENTITY_LOOP_VARIABLE}, false);
    return inner;
}

static void resolve_call(const Resolver *resolver, const AstExpr *expr) {
    resolve_as(resolver, expr->call.callee, NULL);
    Mention *callee = mention_to_mark(resolver, expr->call.callee);
    const Property *want = NULL;
    if (callee && callee->role == MENTION_NAME) {
        callee->is_called = true;
        const SpecialFunction *special = callee->entity ? NULL : special_find(callee->name.symbol->text);
        want = !special ? NULL : strstr(special->usage, "(\"file\"") ? &file_want : &unknown_want;
    }
    for (size_t i = 0; i < expr->call.count; i++) {
        resolve_as(resolver, expr->call.arguments[i], want);
    }
}

/* Whether a hidden row of the kind loads the file that this one names. */
static bool names_file(const Kind *kind, const Property *row) {
    for (int number = 1; kind && row && row->type == TYPE_STRING && number < kind_property_limit(kind);
         number++) {
        const Property *loader = kind_property(kind, number);
        if (loader && (loader->asset || loader->form > FORM_CONTENT) &&
            kind_property(kind, loader->reads[0]) == row) {
            return true;
        }
    }
    return false;
}

static void resolve_parts(const Resolver *outer, const AstExpr *expr, const Property *want) {
    Resolver inner = *outer;
    inner.want = want;
    ast_walk_expr(&inner.visitor, expr);
}

static void resolve_expr(AstVisitor *visitor, const AstExpr *expr) {
    const Resolver *resolver = (Resolver *)visitor;
    Analysis *analysis = resolver->analysis;
    Resolver inner = *resolver;
    Mention *object = NULL;
    switch (expr->kind) {
    case AST_NAME:
        resolve_name(resolver, expr);
        break;
    case AST_SELF:
        table_set(analysis, &analysis->shapes, expr->span.source, span_key(expr->span),
                  arena_copy(&analysis->arena, &resolver->self, sizeof(Shape)));
        break;
    case AST_COLOR:
        ARENA_PUSH(&analysis->arena, resolver->document->colors, expr);
        break;
    case AST_STRING:
        if (resolver->want == &file_want || names_file(resolver->self.kind, resolver->want)) {
            mention_add(resolver, MENTION_FILE,
                        (AstName){symbol_intern(&analysis->symbols, expr->string), expr->span})
                ->want = resolver->want;
        }
        break;
    case AST_MEMBER:
        resolve_as(resolver, expr->member.object, NULL);
        object = mention_to_mark(resolver, expr->member.object);
        if (object) {
            object->is_object = true;
        }
        if (expr->member.name.symbol) {
            mention_add(resolver, MENTION_MEMBER, expr->member.name)->expr = expr;
        }
        break;
    case AST_RECORD:
        resolve_record(resolver, expr, NULL);
        break;
    case AST_CALL:
        resolve_call(resolver, expr);
        break;
    case AST_COMPREHENSION:
        for (const AstClause *clause = expr->comprehension.clauses; clause; clause = clause->next) {
            inner = in_pass(&inner, &clause->head);
            resolve_as(&inner, clause->filter, NULL);
        }
        resolve_as(&inner, expr->comprehension.item, resolver->want);
        break;
    case AST_KEYS:
        resolve_as(resolver, expr->keys.easing, NULL);
        inner = resolver_in_scope(resolver);
        inner.in_keys = true;
        ast_walk_block(&inner.visitor, expr->keys.block);
        break;
    case AST_CONDITIONAL:
        resolve_as(resolver, expr->conditional.condition, NULL);
        resolve_as(resolver, expr->conditional.then, resolver->want);
        resolve_as(resolver, expr->conditional.otherwise, resolver->want);
        break;
    case AST_CHAIN: /* a word may stand opposite one */
        resolve_parts(resolver, expr,
                      expr->chain.count == 1 &&
                              (expr->chain.links[0].op == OP_EQUAL || expr->chain.links[0].op == OP_NOT_EQUAL)
                          ? &unknown_want
                          : NULL);
        break;
    default:
        resolve_parts(resolver, expr,
                      expr->kind == AST_BRACKETS || expr->kind == AST_LIST ? resolver->want : NULL);
        break;
    }
}

/* Statements. */

static void resolve_block(const Resolver *outer, const AstBlock *block) {
    Resolver inner = resolver_in_scope(outer);
    declare_block_names(&inner, block);
    ast_walk_block(&inner.visitor, block);
}

/* A component or an emitter keeps its nodes' names to itself. */
static void resolve_body(const Resolver *outer, const AstBlock *block) {
    Resolver inner = resolver_in_scope(outer);
    declare_block_names(&inner, block);
    declare_members(&inner, block, false);
    ast_walk_block(&inner.visitor, block);
}

/* In `keys`, a `let` is seen only by what follows it. */
static void resolve_let(Resolver *resolver, const AstItem *item) {
    if (resolver->in_keys) {
        resolve_as(resolver, item->binding.value, NULL);
        declare_item(resolver, item);
        return;
    }
    Resolver inner = *resolver;
    inner.defined = mention_of(resolver->analysis, item->binding.name.span)->entity;
    if (item->binding.value->kind == AST_RECORD) {
        resolve_record(&inner, item->binding.value, item->kind == ITEM_LET ? inner.defined : NULL);
    } else {
        resolve_as(&inner, item->binding.value, NULL);
    }
}

static Entity *formal_at(const Resolver *resolver, const AstItem *item, size_t index) {
    AstName name = item->definition.formals[index].name;
    return name.symbol ? mention_of(resolver->analysis, name.span)->entity : NULL;
}

static void show_formal(const Resolver *resolver, const AstItem *item, size_t index) {
    Entity *formal = formal_at(resolver, item, index);
    if (formal) {
        names_add(resolver->analysis, resolver->scope, (Visible){.entity = formal});
    }
}

/* A default sees the parameters before it. `self` is the caller's. */
static void resolve_function(const Resolver *resolver, const AstItem *item) {
    Resolver inner = resolver_in_scope(resolver);
    inner.self = (Shape){0};
    for (size_t i = 0; i < item->definition.count; i++) {
        resolve_as(&inner, item->definition.formals[i].fallback, NULL);
        show_formal(&inner, item, i);
    }
    resolve_as(&inner, item->definition.value, &unknown_want);
}

/* A default sees all the other parameters. */
static void resolve_component(const Resolver *resolver, const AstItem *item) {
    Resolver inner = resolver_in_scope(resolver);
    inner.self =
        (Shape){&group_kind, .component = mention_of(resolver->analysis, item->definition.name.span)->entity};
    inner.sets_arguments = false;
    for (size_t i = 0; i < item->definition.count; i++) {
        show_formal(&inner, item, i);
    }
    for (size_t i = 0; i < item->definition.count; i++) {
        inner.defined = formal_at(resolver, item, i);
        resolve_as(&inner, item->definition.formals[i].fallback, NULL);
    }
    inner.defined = NULL;
    resolve_body(&inner, item->definition.body);
}

static void resolve_node(const Resolver *resolver, const AstItem *item) {
    Resolver inner = *resolver;
    inner.self = shape_of_node(resolver, item);
    inner.sets_arguments = true;
    Mention *kind = mention_add(resolver, MENTION_KIND, item->node.kind);
    kind->entity = (Entity *)inner.self.component;
    kind->kind = inner.self.kind;
    kind->is_argument = resolver->sets_arguments;
    if (item->node.name.symbol && node_has_label(item, inner.self)) {
        mention_add(resolver, MENTION_LABEL, item->node.name)->kind = inner.self.kind;
    }
    (inner.self.kind == &emitter_kind ? resolve_body : resolve_block)(&inner, item->node.body);
}

static void resolve_property(const Resolver *resolver, const AstItem *item) {
    AstName name = item->binding.name;
    const Kind *kind = resolver->self.kind;
    Mention *mention = mention_add(resolver, MENTION_PROPERTY, name);
    mention->is_argument = resolver->sets_arguments;
    mention->entity =
        resolver->sets_arguments ? shape_member(resolver->analysis, resolver->self, name.symbol) : NULL;
    mention->want =
        kind && !mention->entity ? kind_property(kind, kind_find_property(kind, name.symbol->text)) : NULL;
    Resolver inner = *resolver;
    inner.in_argument = mention->entity != NULL;
    resolve_as(&inner, item->binding.value, mention->want);
}

static void resolve_scene(const Resolver *resolver, const AstItem *item) {
    Span head = item_head(item);
    AstName keyword = {symbol_intern(&resolver->analysis->symbols, str_from("scene")),
                       {head.source, head.start, head.start + (uint32_t)strlen("scene")}};
    mention_add(resolver, MENTION_KIND, keyword)->kind = &scene_kind;
    Resolver inner = *resolver;
    inner.self = (Shape){.kind = &scene_kind};
    inner.in_scene = true;
    resolve_block(&inner, item->block);
}

static void resolve_step(const Resolver *resolver, const AstItem *item) {
    resolve_as(resolver, item->step.target, NULL);
    Mention *target = mention_to_mark(resolver, item->step.target);
    if (target) {
        target->starts_step = true;
    }
    resolve_as(resolver, item->step.value, &unknown_want);
    resolve_as(resolver, item->step.duration, NULL);
    resolve_as(resolver, item->step.easing, NULL);
}

static void resolve_item(AstVisitor *visitor, const AstItem *item) {
    Resolver *resolver = (Resolver *)visitor;
    Resolver inner = *resolver;
    switch (item->kind) {
    case ITEM_LET:
    case ITEM_PARAM:
        resolve_let(resolver, item);
        break;
    case ITEM_FN:
        resolve_function(resolver, item);
        break;
    case ITEM_COMPONENT:
        resolve_component(resolver, item);
        break;
    case ITEM_SCENE:
        resolve_scene(resolver, item);
        break;
    case ITEM_NODE:
        resolve_node(resolver, item);
        break;
    case ITEM_PROPERTY:
        resolve_property(resolver, item);
        break;
    case ITEM_FOR:
        inner = in_pass(resolver, &item->loop.head);
        if (!inner.in_keys) {
            declare_block_names(&inner, item->loop.body);
            declare_members(&inner, item->loop.body, false);
        }
        ast_walk_block(&inner.visitor, item->loop.body);
        break;
    case ITEM_IF:
        resolve_as(resolver, item->branch.condition, NULL);
        inner = resolver_in_branch(resolver, item->branch.then);
        ast_walk_block(&inner.visitor, item->branch.then);
        inner = resolver_in_branch(resolver, item->branch.otherwise);
        ast_walk_block(&inner.visitor, item->branch.otherwise);
        break;
    case ITEM_TIMELINE:
    case ITEM_TOGETHER:
    case ITEM_SEQUENCE:
        resolve_block(resolver, item->kind == ITEM_TIMELINE ? item->timeline.body : item->block);
        break;
    case ITEM_STEP:
        resolve_step(resolver, item);
        break;
    case ITEM_KEY:
        resolve_as(resolver, item->key.time, NULL);
        resolve_as(resolver, item->key.value, resolver->want);
        resolve_as(resolver, item->key.easing, NULL);
        break;
    default:
        ast_walk_item(visitor, item);
        break;
    }
}

/* Files. */

static void list_imports(const Resolver *resolver, const AstBlock *block) {
    for (size_t i = 0; block && i < block->count; i++) {
        const AstItem *item = block->items[i];
        if (item->kind == ITEM_IMPORT) {
            AstName name = {symbol_intern(&resolver->analysis->symbols, item->import.path),
                            item->import.path_span};
            const Mention *mention = mention_add(resolver, MENTION_IMPORT, name);
            ARENA_PUSH(&resolver->analysis->arena, resolver->document->imports, mention);
        } else if (item->kind == ITEM_IF) {
            list_imports(resolver, item->branch.then);
            list_imports(resolver, item->branch.otherwise);
        }
    }
}

static void adopt(Analysis *analysis, Names *scope, const Names *imported, bool with_private) {
    for (const Visible *visible = imported->first; visible; visible = visible->next) {
        if (with_private || visible->entity->declaration->name.symbol->text.data[0] != '_') {
            names_add(analysis, scope, *visible);
        }
    }
}

/* The standard library's names go in a scope around the file's own. */
static void resolve_import(Analysis *analysis, Document *document, Mention *import) {
    const Document *file = import->file = document_import(analysis, document, import->name.symbol->text);
    if (file) {
        bool is_shared = !file->is_library || document->is_library;
        adopt(analysis, file->is_library ? document->names->parent : document->names, file->names, is_shared);
        adopt(analysis, document->names->parent, file->names->parent, document->is_library);
    }
}

static int compare_mentions(const void *a, const void *b) {
    const Mention *first = *(Mention *const *)a, *second = *(Mention *const *)b;
    uint64_t left = span_key(first->name.span), right = span_key(second->name.span);
    return left != right ? (left > right) - (left < right)
                         : (first->index > second->index) - (first->index < second->index);
}

static void number_mentions(Document *document) {
    for (size_t i = 0; i < document->mentions.count; i++) {
        document->mentions.items[i]->index = i;
    }
}

void document_resolve(Analysis *analysis, Document *document) {
    const AstBlock *body = &document->tree->body;
    Resolver resolver = {{resolve_expr, resolve_item},
                         analysis,
                         document,
                         .scope = ARENA_NEW(&analysis->arena, Names),
                         .self = {.kind = &scene_kind}};
    resolver = resolver_in_scope(&resolver);
    document->names = resolver.scope;
    declare_block_names(&resolver, body);
    list_imports(&resolver, body);
    for (size_t i = 0; i < document->imports.count; i++) {
        resolve_import(analysis, document, (Mention *)document->imports.items[i]);
    }
    declare_members(&resolver, body, false);
    ast_walk_block(&resolver.visitor, body);
    if (document->mentions.count > 0) {
        number_mentions(document);
        qsort(document->mentions.items, document->mentions.count, sizeof(Mention *), compare_mentions);
        number_mentions(document);
    }
}
