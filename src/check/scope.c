/* Declares names in scopes, and looks them up. */
#include "base/limits.h"
#include "check/thunk.h"

#define SMALL_SCOPE 8

Scope *scope_create(Checker *checker, ScopeKind kind, Scope *parent, AstName site) {
    Scope *scope = checker->spare_scopes;
    if (scope) {
        checker->spare_scopes = scope->parent;
    } else {
        scope = ARENA_NEW(&checker->work, Scope);
    }
    *scope = (Scope){kind, .parent = parent, .from = checker->context.scope, .site = site};
    return scope;
}

void scope_release(Checker *checker, Scope *scope) {
    for (Binding *binding = scope->bindings, *next; binding; binding = next) {
        next = binding->next;
        binding->next = checker->spare_bindings;
        checker->spare_bindings = binding;
    }
    scope->parent = checker->spare_scopes;
    checker->spare_scopes = scope;
}

/* The power of two that keeps a table at most half full. */
static size_t table_size(size_t count) {
    return (size_t)1 << (65 - __builtin_clzll(count));
}

static Binding **table_place(const Scope *scope, const Symbol *name) {
    size_t mask = table_size(scope->count) - 1;
    size_t at = (name->id * (size_t)2654435761U) & mask;
    while (scope->table[at] && scope->table[at]->name.symbol != name) {
        at = (at + 1) & mask;
    }
    return &scope->table[at];
}

Binding *scope_find_own(const Scope *scope, const Symbol *name) {
    if (scope->table) {
        return *table_place(scope, name);
    }
    Binding *binding = scope->bindings;
    while (binding && binding->name.symbol != name) {
        binding = binding->next;
    }
    return binding;
}

static void scope_add(Checker *checker, Scope *scope, Binding *binding) {
    binding->next = scope->bindings;
    scope->bindings = binding;
    scope->count++;
    if (scope->table && table_size(scope->count) == table_size(scope->count - 1)) {
        *table_place(scope, binding->name.symbol) = binding;
    } else if (scope->count > SMALL_SCOPE) {
        scope->table = arena_array(&checker->work, table_size(scope->count), sizeof *scope->table);
        for (Binding *each = scope->bindings; each; each = each->next) {
            *table_place(scope, each->name.symbol) = each;
        }
    }
}

Binding *scope_declare(Checker *checker, Scope *scope, AstName name, BindingKind kind) {
    Binding *binding = checker->spare_bindings;
    if (binding) {
        checker->spare_bindings = binding->next;
    } else {
        binding = ARENA_NEW(&checker->work, Binding);
    }
    *binding = (Binding){.name = name, .kind = kind, .term = TERM_ERROR};
    const Binding *taken = scope_find_own(scope, name.symbol);
    if (!taken) {
        scope_add(checker, scope, binding);
        return binding;
    }
    /* Definitions are declared before nodes, whatever their order in the file. */
    bool swap = taken->name.span.source == name.span.source && taken->name.span.start > name.span.start;
    Diagnostic *error = checker_error(checker, swap ? taken->name.span : name.span, "`%s` is already defined",
                                      name.symbol->text.data);
    diagnostic_trail(error, swap ? name.span : taken->name.span, "first defined here");
    return binding;
}

void scope_bind(Checker *checker, Scope *scope, AstName name, Term term) {
    scope_declare(checker, scope, name, BINDING_TERM)->term = term_share(checker, term);
}

static Scope *namespace_of(Scope *scope) {
    while (scope->kind == SCOPE_BLOCK) {
        scope = scope->parent;
    }
    return scope;
}

static Binding *gathering(Checker *checker, Scope *scope, AstName name) {
    Binding *list = scope_find_own(scope, name.symbol);
    return list && list->kind == BINDING_GATHERED ? list
                                                  : scope_declare(checker, scope, name, BINDING_GATHERED);
}

Binding *scope_declare_member(Checker *checker, AstName name, BindingKind kind) {
    Scope *scope = namespace_of(checker->context.scope);
    Binding *member = scope_declare(checker, scope, name, kind);
    checker->captures++;
    while (scope->kind == SCOPE_PASS) {
        scope = namespace_of(scope->parent);
        Binding *list = gathering(checker, scope, name);
        if (list->gathered.nodes) {
            checker_error(checker, name.span,
                          "a `for` or `if` has already read the list `%s`, so it must come after this",
                          name.symbol->text.data);
        }
        checker_charge(checker, 1, name.span);
        ARENA_PUSH(&checker->work, list->gathered.members, member);
    }
    return member;
}

static void declare_if_new(Checker *checker, AstName name) {
    Scope *scope = namespace_of(checker->context.scope);
    if (name.symbol && !scope_find_own(scope, name.symbol)) {
        scope_declare(checker, scope, name, BINDING_GATHERED);
    }
}

static bool is_emitter(Checker *checker, const AstItem *item) {
    if (!str_is(item->node.kind.symbol->text, "emitter")) {
        return false;
    }
    const Binding *own = scope_lookup(checker, item->node.kind.symbol);
    return !own || own->kind != BINDING_COMPONENT;
}

void scope_declare_gathered(Checker *checker, const AstBlock *body) {
    for (size_t i = 0; body && i < body->count; i++) {
        const AstItem *item = body->items[i];
        checker_charge(checker, 1, item->span);
        if (item->kind == ITEM_NODE) {
            if (!str_is(item->node.kind.symbol->text, "state")) { /* a state's label is no name */
                declare_if_new(checker, item->node.name);
            }
            if (!is_emitter(checker, item)) {
                scope_declare_gathered(checker, item->node.body);
            }
        } else if (item->kind == ITEM_FOR) {
            scope_declare_gathered(checker, item->loop.body);
        } else if (item->kind == ITEM_IF) {
            scope_declare_gathered(checker, item->branch.then);
            scope_declare_gathered(checker, item->branch.otherwise);
        } else if (item->kind == ITEM_MARK) {
            declare_if_new(checker, item->binding.name);
        }
    }
}

Binding *scope_lookup(Checker *checker, const Symbol *name) {
    size_t steps = 0;
    Binding *binding = NULL;
    for (const Scope *scope = checker->context.scope; scope && !binding; scope = scope->parent, steps++) {
        binding = scope_find_own(scope, name);
        if (binding && binding->kind == BINDING_THUNK && binding->thunk == checker->context.thunk) {
            binding = NULL;
        }
    }
    checker->constants.operations += steps / 8;
    return binding;
}

bool scope_may_enter(Checker *checker, const AstItem *definition, AstName site) {
    const char *name = site.symbol->text.data;
    ScopeKind kind = definition->kind == ITEM_FN ? SCOPE_CALL : SCOPE_COMPONENT;
    int depth = 0;
    size_t steps = 0;
    for (const Scope *scope = checker->context.scope; scope; scope = scope->from, steps++) {
        if (scope->kind == kind && scope->definition == definition) {
            Diagnostic *error =
                checker_error(checker, site.span, "`%s` uses itself, and nothing may recurse", name);
            diagnostic_hint(error, "repeat things with `for`%s",
                            kind == SCOPE_CALL ? ", or add them up with `sum([values[j] for j in range(i)])`"
                                               : "");
            return false;
        }
        depth += scope->kind == kind;
    }
    if (depth >= LIMIT_NESTING) {
        checker_error(checker, site.span, "%s within each other pass the limit of %d levels of nesting",
                      kind == SCOPE_CALL ? "calls" : "components", LIMIT_NESTING);
    }
    checker_charge(checker, 1 + steps / 16, site.span);
    return depth < LIMIT_NESTING;
}
