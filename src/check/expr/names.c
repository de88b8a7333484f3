/* What a bare name means: the author's own first, then the built-in ones. */
#include "base/number.h"
#include "check/expand/backdrop.h"
#include "check/expand/emitters.h"
#include "check/expr/convert.h"
#include "check/expr/special_functions.h"
#include "check/properties.h"
#include "codec/format.h"
#include "scene/kinds/text.h"
#include "scene/primitives.h"

static Value builtin_value(Str name) {
    Pixel pixel = 0;
    if (str_is(name, "pi") || str_is(name, "tau")) {
        return value_number(str_is(name, "pi") ? NUMBER_PI : 2 * NUMBER_PI);
    }
    if (str_is(name, "null")) {
        return (Value){.kind = TYPE_NULL};
    }
    if (color_from_name(name, &pixel)) {
        return value_color(color_from_pixel(pixel));
    }
    for (const NamedEasing *named = named_easings; named->name; named++) {
        if (str_is(name, named->name)) {
            return (Value){TYPE_EASING, .easing = &named->easing};
        }
    }
    int word = word_find(name);
    return word >= 0 ? (Value){TYPE_WORD, .word = word} : (Value){0};
}

const Global *global_find(Checker *checker, const Symbol *name) {
    while (checker->globals.count <= name->id) {
        ARENA_PUSH(&checker->work, checker->globals, NULL);
    }
    if (!checker->globals.items[name->id]) {
        Global global = {builtin_value(name->text), str_is(name->text, "t"),  str_is(name->text, "frame"),
                         word_find(name->text),     builtin_find(name->text), NULL};
        for (const SpecialFunction *special = special_functions; special->name; special++) {
            global.special = str_is(name->text, special->name) ? special : global.special;
        }
        checker->globals.items[name->id] = arena_copy(&checker->work, &global, sizeof global);
    }
    return checker->globals.items[name->id];
}

static void offer_functions(Suggestion *suggestion) {
    for (const BuiltinGroup *group = builtin_groups; group->title; group++) {
        for (const Builtin *form = group->forms; form->name; form++) {
            if (form->usage) {
                suggestion_offer(suggestion, str_from(form->name));
            }
        }
    }
    for (const SpecialFunction *special = special_functions; special->name; special++) {
        suggestion_offer(suggestion, str_from(special->name));
    }
}

static void offer_names(Checker *checker, Suggestion *suggestion, const Property *want, bool called) {
    for (int word = 0; want && word < WORD_COUNT; word++) {
        if (want->words & WORD_MASK(word)) {
            suggestion_offer(suggestion, str_from(word_name(word)));
        }
    }
    for (const Scope *scope = checker->context.scope; scope; scope = scope->parent) {
        const Binding *binding = scope->bindings;
        while (binding && checker_offer(checker, suggestion, binding->name.symbol->text)) {
            binding = binding->next;
        }
    }
    if (want && want->type == TYPE_WORD) {
        return;
    }
    for (const NamedEasing *named = named_easings; named->name; named++) {
        suggestion_offer(suggestion, str_from(named->name));
    }
    for (const NamedEasing *named = named_easings; named->name; named++) {
        if (strncmp(named->name, "ease_out_", 9) == 0 && str_is(suggestion->typed, named->name + 9)) {
            suggestion->best = str_from(named->name); /* the curve's name alone */
            return;
        }
    }
    if (called) {
        offer_functions(suggestion);
        return;
    }
    static const char *const values[] = {"frame", "pi", "tau", "true", "false", "null", "scene", "self"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        suggestion_offer(suggestion, str_from(values[i]));
    }
    if (!want || want->type == TYPE_COLOR || want->type == TYPE_PAINT) {
        color_suggest_name(suggestion);
    }
}

/* Widens an unknown name to the file name that it starts, as in `art/hero.png`. False if it starts none. */
static bool widen_to_file_name(Span *name) {
    const char *start = span_text(*name).data;
    size_t length = strcspn(start, " \t\n;,()[]{}\"");
    const char *dot = str_find_last((Str){start, length}, '.');
    Str extension = dot && dot > start ? (Str){dot + 1, (size_t)(start + length - dot - 1)} : str_from("");
    const Format *format = format_of_extension(extension);
    if (!(format && format_has(format, CAN_READ)) &&
        !extension_is_among(extension, "json csv tsv svg tmx tmj ttf otf")) {
        return false;
    }
    name->end = name->start + (uint32_t)length;
    return true;
}

/* Whether the value being checked is a component's argument, and that parameter's default is a string. */
static bool argument_is_text(Checker *checker) {
    const Thunk *own = checker->context.thunk;
    const Scope *parameters = checker_info(checker, checker->context.self)->parameters;
    for (size_t i = 0; own && parameters && i < parameters->definition->definition.count; i++) {
        const AstFormal *formal = &parameters->definition->definition.formals[i];
        if (formal->name.symbol == own->name.symbol) {
            return formal->fallback && formal->fallback->kind == AST_STRING && own->ast->kind == AST_NAME;
        }
    }
    return false;
}

/* For a component's argument, only a name of the author's is likelier than text. */
static bool lacks_quotes(Checker *checker, const Property *want, const Suggestion *suggestion) {
    if (!suggestion->best.data) {
        return (want && want->type == TYPE_STRING) || argument_is_text(checker);
    }
    return argument_is_text(checker) &&
           !scope_lookup(checker, symbol_intern(&checker->symbols, suggestion->best));
}

void report_unknown_name(Checker *checker, AstName name, const Property *want, bool called) {
    Str text = name.symbol->text;
    Diagnostic *error =
        checker_error(checker, name.span, "unknown %s `%s`", called ? "function" : "name", text.data);
    if (!error || emitter_hint_at_name(checker, error, name.symbol)) {
        return;
    }
    Suggestion suggestion = {.typed = text};
    offer_names(checker, &suggestion, want, called);
    const Node *self = checker->context.self;
    if (widen_to_file_name(&name.span)) {
        diagnostic_hint(error, "a file name needs quotes: \"%.*s\"", STR_ARGS(span_text(name.span)));
        checker->explained = name.span;
    } else if (!called && self->parent && (str_is(text, "width") || str_is(text, "height"))) {
        diagnostic_hint(error, "write `scene.%s` for the canvas's, or `self.%s` for this node's", text.data,
                        text.data);
    } else if (!called && want && want->validate == validate_font_weight && str_is(text, "bold")) {
        diagnostic_hint(error, "a weight is a number: bold is 700");
    } else if (!called && self->parent && kind_find_property(self->kind, text)) {
        diagnostic_hint(error, "properties are never bare names: write `self.%s`", text.data);
    } else if (!called && kind_find_property(&scene_kind, text)) {
        diagnostic_hint(error, "did you mean `scene.%s`?", text.data);
    } else if (!called && str_is(text, "time")) {
        diagnostic_hint(error, "the time is `t`");
    } else if (!called && (str_is(text, "Math") || str_is(text, "math"))) {
        diagnostic_hint(error, "functions need nothing in front: write `sin(x)`");
    } else if (!called && text.length == 6 && strspn(text.data, "0123456789abcdefABCDEF") == 6) {
        diagnostic_hint(error, "a colour starts with `#`: write `#%s`", text.data);
    } else if (!called && lacks_quotes(checker, want, &suggestion)) {
        diagnostic_hint(error, "text needs quotes: \"%s\"", text.data);
    } else if (suggestion.best.data) {
        hint_suggestion(error, &suggestion);
    } else if (want && want->words && want->type != TYPE_PAINT) {
        diagnostic_hint(error, "%s takes %s", want_subject(checker, want), want_describe(checker, want));
    } else if (checker->targeting) {
        diagnostic_hint(error, "a step names a `let` or a node, as `ball.x` does for `circle ball { … }`");
    } else if (checker->expanding) {
        diagnostic_hint(error,
                        "the head of a `for` or `if` can read no marks, and no nodes that it makes itself");
    }
}

static Term read_binding(Checker *checker, Binding *binding, Span span);

/* Turns the clock of a node in the copy of a first slide into that of its original, for which the slide
 * keeps its parent's time. */
static bool clock_of_original(Checker *checker, const Node *node, Clock *clock) {
    while (checker_info(checker, node->parent)->is_still) {
        node = node->parent;
    }
    Clock copy;
    Clock parent;
    if (!node_clock(checker, node, &copy) || !node_clock(checker, node->parent, &parent)) {
        return false;
    }
    *clock = (Clock){clock_to_scene(parent, clock_from_scene(copy, clock->origin)),
                     parent.rate * clock->rate / copy.rate};
    return true;
}

/* A mark is a time on its timeline's clock, and reads as the same moment on the reader's. */
static Term read_mark(Checker *checker, Thunk *mark, Span span) {
    Term time = thunk_force(checker, mark, span);
    Clock from;
    Clock to;
    if (term_failed(time) || mark->node == checker->context.clock) {
        return time;
    }
    if (mark->node->copied_by != checker->context.clock->copied_by) {
        return emitter_check_read(checker, mark->node,
                                  emitter_read_time(checker, mark->node, time.value.number, span), span);
    }
    if (!node_clock(checker, mark->node, &from) || !node_clock(checker, checker->context.clock, &to)) {
        return TERM_ERROR;
    }
    if (checker_info(checker, checker->context.clock)->is_still &&
        !checker_info(checker, mark->node)->is_still &&
        !clock_of_original(checker, checker->context.clock, &to)) {
        return TERM_ERROR;
    }
    return term_constant(value_number(clock_from_scene(to, clock_to_scene(from, time.value.number))), span);
}

static Term read_gathered(Checker *checker, Binding *binding, Span span) {
    if (binding->gathered.nodes) {
        return term_constant(value_list(binding->gathered.nodes), span);
    }
    size_t base = term_stack_height(checker);
    bool has_marks = false;
    checker_charge(checker, binding->gathered.members.count, span);
    for (size_t i = 0; i < binding->gathered.members.count; i++) {
        Binding *member = (Binding *)binding->gathered.members.items[i];
        has_marks |= member->kind == BINDING_MARK;
        term_push(checker, read_binding(checker, member, span));
    }
    Term list = term_collect(checker, base, NULL, span);
    if (!has_marks && !term_failed(list)) {
        binding->gathered.nodes = list.value.items;
    }
    return list;
}

static Term read_binding(Checker *checker, Binding *binding, Span span) {
    const char *name = binding->name.symbol->text.data;
    switch (binding->kind) {
    case BINDING_TERM:
        return binding->term;
    case BINDING_THUNK:
        return emitter_check_read(checker, binding->thunk->node, thunk_force(checker, binding->thunk, span),
                                  span);
    case BINDING_MARK:
        return read_mark(checker, binding->thunk, span);
    case BINDING_GATHERED:
        return read_gathered(checker, binding, span);
    case BINDING_FUNCTION:
        diagnostic_hint(checker_error(checker, span, "`%s` is a function, not a value", name),
                        "call it: `%s(…)`", name);
        break;
    case BINDING_COMPONENT:
        diagnostic_hint(checker_error(checker, span, "`%s` is a component, not a value", name),
                        "name an instance, as in `%s first { … }`, and use that name", name);
        break;
    }
    return TERM_ERROR;
}

/* A value of the author's hides a later word. Nodes and definitions don't where only that property's words
 * will do, so `image cover { fit: cover }` works. */
static bool word_is_hidden(Checker *checker, const Symbol *name, int word, const Property *want) {
    const Binding *binding = word >= WORD_FIRST_YIELDING ? scope_lookup(checker, name) : NULL;
    if (!binding) {
        return false;
    }
    bool takes_any_word = want->words == WORD_MASK(WORD_COUNT) - 1;
    return takes_any_word || binding->kind == BINDING_THUNK ||
           (binding->kind == BINDING_TERM && term_kind(binding->term) != TYPE_NODE);
}

int name_as_word(Checker *checker, const Symbol *name, const Property *want) {
    int word = want && want->words ? global_find(checker, name)->word : -1;
    return word >= 0 && (want->words & WORD_MASK(word)) && !word_is_hidden(checker, name, word, want) ? word
                                                                                                      : -1;
}

Term check_name(Checker *checker, const AstExpr *ast, const Property *want) {
    int word = name_as_word(checker, ast->name, want);
    if (word >= 0) {
        return term_from_word(checker, term_constant((Value){TYPE_WORD, .word = word}, ast->span), want);
    }
    Binding *binding = scope_lookup(checker, ast->name);
    if (binding) {
        return read_binding(checker, binding, ast->span);
    }
    if (backdrop_is_named(checker, (AstName){ast->name, ast->span})) {
        return backdrop_is_dark(checker, checker->context.self, ast->span);
    }
    const Global *global = global_find(checker, ast->name);
    Thunk *own = checker->context.thunk;
    if (global->is_time) {
        return term_time(checker, checker->context.clock, ast->span);
    }
    if (global->is_frame) {
        checker_note_motion(checker, ast->span);
        return term_reader(checker, read_frame, checker->context.clock, TYPE_NUMBER, ast->span);
    }
    if (global->value.kind != TYPE_ERROR) {
        return term_constant(global->value, ast->span);
    }
    if (own && !own->property && own->name.symbol == ast->name && own->scope &&
        scope_find_own(own->scope, ast->name)) {
        return thunk_force(checker, own, ast->span); /* which reports the cycle */
    }
    if (global->forms || global->special) {
        Diagnostic *error =
            checker_error(checker, ast->span, "`%s` is a function, not a value", ast->name->text.data);
        diagnostic_hint(error, "call it: `%s`",
                        global->special ? global->special->usage : global->forms->usage);
    } else {
        report_unknown_name(checker, (AstName){ast->name, ast->span}, want, false);
    }
    return TERM_ERROR;
}
