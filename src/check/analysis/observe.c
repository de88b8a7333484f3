/* Runs the checker on a scene, and notes what it makes of each expression. */
#include "check/analysis/state.h"
#include "check/expand/library.h"
#include "check/identity.h"
#include "scene/scene_info.h"

#define MOST_RECORDS 100000 /* whose origin is remembered; a loop may make millions */
#define MOST_KEYS 1000

/* The checker parses its own copy of each file. This gives the same place in ours, or nowhere. */
static Span own_span(Analysis *analysis, Span span) {
    Document *document = table_find(&analysis->by_source, span.source, analysis->check_count);
    if (!document && span.source) {
        const Checker *checker = analysis->checker;
        bool is_file = false;
        for (size_t i = 0; i < checker->trees.count; i++) {
            is_file |= checker->trees.items[i]->source == span.source;
        }
        document = !is_file                       ? NULL
                   : library_holds(checker, span) ? document_in_library(analysis, str_from(span.source->name))
                                                  : document_read(analysis, span.source->name);
        if (document) {
            table_set(analysis, &analysis->by_source, span.source, analysis->check_count, document);
        }
    }
    return document ? (Span){&document->source, span.start, span.end} : (Span){0};
}

static const Str *record_keys(Term term, size_t *count) {
    const Type *type = term.expr ? term.expr->type : NULL;
    *count = !term.expr ? term.value.items->count : type ? (size_t)type->length : 0;
    return !term.expr ? term.value.items->keys : type ? type->keys : NULL;
}

/* A record is known by the address of its keys, which its copies share. */
static void note_record(Analysis *analysis, Note *note, Span span, bool is_written, Term term) {
    size_t count;
    const Str *keys = record_keys(term, &count);
    const Shape *shape = is_written ? table_find(&analysis->shapes, span.source, span_key(span))
                                    : table_find(&analysis->records, keys, analysis->check_count);
    if (shape && is_written && count > 0 && analysis->records.values.count < MOST_RECORDS) {
        table_set(analysis, &analysis->records, keys, analysis->check_count, shape);
    }
    if (shape) {
        shapes_add(analysis, &note->shapes, *shape);
    } else if (keys && note->shapes.all.count == 0) {
        count = count < MOST_KEYS ? count : MOST_KEYS;
        Str *copies = arena_array(&analysis->arena, count, sizeof *copies);
        for (size_t i = 0; i < count; i++) {
            copies[i] = arena_str(&analysis->arena, keys[i]);
        }
        shapes_add(analysis, &note->shapes, (Shape){.keys = copies, .key_count = count});
    }
}

static Shape node_shape(Analysis *analysis, Term term) {
    const NodeInfo *info = term.expr ? NULL : checker_info(analysis->checker, term.value.node);
    if (!info || info->unknown) {
        return (Shape){0};
    }
    const Mention *component =
        info->parameters
            ? mention_of(analysis, own_span(analysis, info->parameters->definition->definition.name.span))
            : NULL;
    return (Shape){info->node->kind, .component = component ? component->entity : NULL};
}

/* Equal constants may differ here, which only costs a hover its value. */
static uint64_t value_digest(Value value) {
    switch (value.kind) {
    case TYPE_NUMBER:
    case TYPE_ANGLE:
        return str_hash((Str){(const char *)&value.number, sizeof value.number});
    case TYPE_VECTOR:
        return str_hash((Str){(const char *)&value.vector, sizeof value.vector});
    case TYPE_COLOR:
        return color_to_pixel(value.color);
    case TYPE_BOOL:
        return value.boolean;
    case TYPE_WORD:
        return (uint64_t)value.word;
    case TYPE_STRING:
        return value.string.length > 256 ? (uintptr_t)value.string.data : str_hash(value.string);
    default:
        return value.kind == TYPE_NULL ? 0 : (uintptr_t)value.internal;
    }
}

static void note_value(Analysis *analysis, Note *note, Term term) {
    TypeKind kind = term_kind(term);
    uint64_t digest = term.expr ? 0 : value_digest(term.value);
    note->changes |= term.expr && term.expr->changes;
    if (note->kind != TYPE_ERROR) {
        note->differs |= digest != note->digest || kind != note->kind;
        note->kind = kind == note->kind ? kind : TYPE_MIXED;
        return;
    }
    note->kind = kind;
    note->digest = digest;
    if (!term.expr && kind != TYPE_NODE && kind != TYPE_EASING && kind != TYPE_PAINT &&
        kind != TYPE_INTERNAL) {
        buffer_clear(&analysis->bytes);
        value_describe(term.value, &analysis->bytes);
        if (analysis->bytes.failed) {
            analysis_run_out(analysis);
        }
        note->value = arena_str(&analysis->arena, buffer_str(&analysis->bytes)).data;
    }
}

static uint64_t identity_digest(Identity identity) {
    uint64_t digest = identity.hash;
    for (const IdentityStep *step = identity.last; step; step = step->before) {
        digest = identity_mix(digest, step->part);
    }
    return digest;
}

static bool calls_random(Checker *checker, const AstExpr *ast) {
    return ast->kind == AST_CALL && ast->call.callee->kind == AST_NAME &&
           str_is(ast->call.callee->name->text, "random") && !scope_lookup(checker, ast->call.callee->name);
}

static void see(Observer *observer, Checker *checker, const AstExpr *ast, const Property *want, Term term) {
    Analysis *analysis = (Analysis *)observer;
    analysis->checker = checker;
    Span span = ast->kind == AST_NUMBER ? (Span){0} : own_span(analysis, ast->span);
    if (!span.source) {
        return;
    }
    Note *note = table_find(&analysis->notes, span.source, span_key(span));
    if (!note) {
        note = ARENA_NEW(&analysis->arena, Note);
        table_set(analysis, &analysis->notes, span.source, span_key(span), note);
    }
    /* Looking up names is charged, and a scene must not pass a limit for being watched. */
    size_t operations = checker->constants.operations;
    if (calls_random(checker, ast)) {
        analysis->checked->randomness += identity_digest(checker->context.identity);
    }
    if (ast->kind == AST_NAME) {
        *(name_as_word(checker, ast->name, want) >= 0 ? &note->as_word : &note->as_name) = true;
        note->words |= want ? want->words : 0;
    }
    checker->constants.operations = operations;
    TypeKind kind = term_kind(term);
    if (kind == TYPE_ERROR) {
        return;
    }
    note_value(analysis, note, term);
    if (kind == TYPE_RECORD) {
        note_record(analysis, note, span, ast->kind == AST_RECORD, term);
    } else if (kind == TYPE_NODE || kind == TYPE_VECTOR) {
        shapes_add(analysis, &note->shapes,
                   kind == TYPE_NODE ? node_shape(analysis, term) : (Shape){.is_vector = true});
    }
}

static void run_checker(Analysis *analysis, Document *scene, bool tolerant) {
    CheckRequest request = {.name = scene->source.name,
                            .path = scene->source.name,
                            .bytes = scene->source.text,
                            .files = analysis->project.files,
                            .diagnostics = tolerant ? analysis->ignored : scene->diagnostics,
                            .observer = &analysis->observer,
                            .tolerant = tolerant};
    analysis->observer.see = see;
    analysis->checked = scene;
    analysis->check_count++;
    Scene *checked = check_scene(&request);
    analysis->checker = NULL;
    if (checked) {
        scene_free(checked);
    }
    if (analysis->asking->out_of_memory || diagnostics_ran_out(request.diagnostics)) {
        analysis_run_out(analysis);
    }
}

/* Whether the checker gives up on it before it has looked at any expression. */
static bool is_incomplete(Analysis *analysis, const Document *scene) {
    for (size_t i = 0; i < analysis->documents.count; i++) {
        const Document *document = analysis->documents.items[i];
        bool lacks_something = document->tree && document->tree->is_partial;
        for (size_t j = 0; j < document->imports.count; j++) {
            lacks_something |= !document->imports.items[j]->file;
        }
        if (lacks_something && document_reaches(analysis, scene, document)) {
            return true;
        }
    }
    return false;
}

void document_diagnose(Analysis *analysis, Document *scene) {
    if (scene->diagnostics) {
        return;
    }
    scene->diagnostics = diagnostics_create();
    if (!scene->diagnostics) {
        analysis_run_out(analysis);
    }
    document_allow_roots(analysis, scene);
    run_checker(analysis, scene, false);
}

/* Diagnostics come from the ordinary check, as the command's do. Only notes need the tolerant one. */
void document_observe(Analysis *analysis, Document *scene) {
    document_diagnose(analysis, scene);
    if (!scene->is_observed && is_incomplete(analysis, scene)) {
        document_allow_roots(analysis, scene);
        run_checker(analysis, scene, true);
    }
    scene->is_observed = true;
}

const Note *note_of(Analysis *analysis, Span span) {
    Document *document = span_document(span);
    if (!document->users_checked) {
        document->users_checked = true;
        documents_open_all(analysis);
        for (size_t i = 0; i < analysis->documents.count; i++) {
            Document *user = analysis->documents.items[i];
            if ((user->listed_as || user == document) && !user->is_library &&
                document_reaches(analysis, user, document)) {
                document_observe(analysis, user);
            }
        }
    }
    return table_find(&analysis->notes, span.source, span_key(span));
}
