/* Renaming. The edit is made in a draft first, and refused unless every name there means what it meant. */
#include "check/analysis/state.h"
#include "check/identity.h"
#include "syntax/lexer.h"

typedef struct {
    Analysis *analysis, *draft;
    const Entity *entity;
    const Symbol *old; /* in `analysis` */
    const char *name;
    ARENA_LIST(Document *) scenes; /* those that can see the entity */
    ARENA_LIST(Document *) files;  /* they and their imports */
} Renaming;

static const char *place_text(Analysis *analysis, Span span) {
    const char *name = span.source->name,
               *slash = span_document(span)->is_library ? NULL : strrchr(name, '/');
    return arena_format(&analysis->arena, "%s:%zu", slash ? slash + 1 : name, span_line(span) + 1).data;
}

/* NULL if there is no name at the place. */
static const Entity *entity_to_rename(Analysis *analysis, const Mention *mention) {
    if (!mention || mention->role == MENTION_FILE || mention->role == MENTION_IMPORT) {
        return NULL;
    }
    Entities targets = mention_targets(analysis, mention);
    const char *name = mention->name.symbol->text.data;
    if (targets.count != 1) {
        analysis_refuse(analysis,
                        targets.count ? "`%s` stands for several things here, so it cannot be renamed"
                                      : "`%s` is not a name that you declared, so it cannot be renamed",
                        name);
    }
    const Entity *entity = targets.items[0];
    if (span_document(entity->declaration->name.span)->is_library) {
        analysis_refuse(analysis, "`%s` belongs to the standard library, so it cannot be renamed", name);
    }
    if (entity->is_ambiguous) {
        analysis_refuse(analysis,
                        "`%s` cannot be renamed, since an `if` or an import decides which `%s` is meant",
                        name, name);
    }
    return entity;
}

void answer_prepare_rename(Analysis *analysis, const Query *query, Buffer *out) {
    const Mention *mention = mention_at(query->document, query->offset);
    if (entity_to_rename(analysis, mention)) {
        json_range(out, mention->name.span);
    } else {
        buffer_append_text(out, "null");
    }
}

static void require_name(Analysis *analysis, const char *name) {
    Str text = str_from(name);
    Lexer lexer = {.source = &(Source){"", text}};
    if (utf8_valid_prefix(text) == text.length) {
        lexer_advance(&lexer);
    }
    bool is_word = token_is_word(&lexer.token) && lexer.token.end - lexer.token.start == text.length;
    if (!is_word || lexer.token.kind != TOKEN_NAME) {
        analysis_refuse(analysis,
                        is_word ? "`%s` is a reserved word, so it cannot be a name"
                                : "`%s` is not a name: use letters, digits and `_`, and start with no digit",
                        name);
    }
}

static void list_files(Renaming *renaming, const Document *asked) {
    Analysis *analysis = renaming->analysis;
    const Document *home = span_document(renaming->entity->declaration->name.span);
    documents_open_all(analysis);
    for (size_t i = 0; i < analysis->documents.count; i++) {
        Document *document = analysis->documents.items[i];
        if ((document->listed_as || document == asked) && document_reaches(analysis, document, home)) {
            ARENA_PUSH(&analysis->arena, renaming->scenes, document);
        }
    }
    for (size_t i = 0; i < analysis->documents.count; i++) {
        Document *document = analysis->documents.items[i];
        for (size_t j = 0; j < renaming->scenes.count; j++) {
            if (document_reaches(analysis, renaming->scenes.items[j], document)) {
                ARENA_PUSH(&analysis->arena, renaming->files, document);
                break;
            }
        }
    }
}

static bool is_name_byte(char c) {
    return char_is_letter(c) || char_is_digit(c) || c == '_' || !char_is_ascii(c);
}

/* Spans come in order, so `*next` passes each comment once. */
static bool is_in_comment(const AstFile *tree, Span span, size_t *next) {
    while (*next < tree->comment_count && tree->comments[*next].end < span.end) {
        ++*next;
    }
    return *next < tree->comment_count && span_holds(tree->comments[*next], span);
}

/* The parser drops what it cannot read, and guesses at scopes around it. */
static void require_all_read(Analysis *analysis, const Document *document, Str name) {
    const char *text = document->source.text.data;
    size_t comment = 0;
    for (const char *at = text; document->tree->has_errors && (at = strstr(at, name.data));
         at += name.length) {
        Span span = {&document->source, (uint32_t)(at - text), (uint32_t)(at - text) + (uint32_t)name.length};
        const Mention *mention = mention_of(analysis, span);
        bool is_word = (at == text || !is_name_byte(at[-1])) && !is_name_byte(at[name.length]);
        bool is_read =
            mention && (mention->role != MENTION_NAME || mention->entity || name_is_built_in(name));
        if (is_word && !is_read && !is_in_comment(document->tree, span, &comment)) {
            analysis_refuse(analysis, "a syntax error hides what `%s` means at %s; mend that first",
                            name.data, place_text(analysis, span));
        }
    }
}

/* A record that is handed on may be read by a computed key, walked by `for`, or compared with another. */
static void require_record_kept_close(Renaming *renaming, const Mention *mention) {
    const Entity *field = renaming->entity;
    if (!mention->expr || mention->is_object) {
        return;
    }
    Shapes shapes = shapes_written(renaming->analysis, mention->expr);
    for (size_t i = 0; i < shapes.all.count; i++) {
        const AstExpr *record = shapes.all.items[i].record;
        if (record && span_holds(record->span, field->record->span)) {
            analysis_refuse(renaming->analysis,
                            "the field `%s` cannot be renamed, since its record is used as a whole at %s",
                            renaming->old->text.data, place_text(renaming->analysis, mention->name.span));
        }
    }
}

static bool is_certain(Renaming *renaming, const Mention *mention) {
    Analysis *analysis = renaming->analysis;
    const Entity *entity = renaming->entity;
    if (mention->role == MENTION_NAME && mention->want == &unknown_want && mention->entity == entity &&
        (word_find(renaming->old->text) >= 0 || word_find(str_from(renaming->name)) >= 0)) {
        const Note *note = note_of(analysis, mention->name.span);
        return note && note->as_word != note->as_name;
    }
    if (mention->role != MENTION_MEMBER || entity->kind != ENTITY_FORMAL ||
        entity->item->kind != ITEM_COMPONENT || span_document(mention->name.span)->is_library) {
        return true;
    }
    Shapes shapes = shapes_of(analysis, mention->expr->member.object);
    return !shapes.is_partial && (shapes.all.count == 1 || !mention_means(analysis, mention, entity));
}

/* Checking the draft shows only the calls that are reached while the `param`s have their defaults. */
static void require_no_hidden_random(Renaming *renaming, const Mention *mention) {
    const Entity *entity = renaming->entity;
    bool seeds = entity->item && entity->kind != ENTITY_FUNCTION && entity->kind != ENTITY_FORMAL;
    if (seeds && mention->is_called && !mention->entity && str_is(mention->name.symbol->text, "random") &&
        span_holds(entity->item->span, mention->name.span)) {
        analysis_refuse(renaming->analysis,
                        "renaming `%s` would change the values of `random` at %s, which names help to seed",
                        renaming->old->text.data, place_text(renaming->analysis, mention->name.span));
    }
}

static void require_certainty(Renaming *renaming, const Document *document) {
    Analysis *analysis = renaming->analysis;
    require_all_read(analysis, document, renaming->old->text);
    require_all_read(analysis, document, str_from(renaming->name));
    for (size_t i = 0; i < document->mentions.count; i++) {
        const Mention *mention = document->mentions.items[i];
        Str name = mention->name.symbol->text;
        require_no_hidden_random(renaming, mention);
        if (renaming->entity->kind == ENTITY_FIELD) {
            require_record_kept_close(renaming, mention);
        }
        if ((mention->name.symbol == renaming->old || str_is(name, renaming->name)) &&
            !is_certain(renaming, mention)) {
            analysis_refuse(analysis, "`%s` cannot be renamed, since `%s` at %s may or may not mean it",
                            renaming->old->text.data, name.data, place_text(analysis, mention->name.span));
        }
        if (document->is_library && mention_means(analysis, mention, renaming->entity)) {
            analysis_refuse(analysis, "`%s` cannot be renamed, since %s reads it", name.data,
                            document->identity);
        }
    }
}

static void require_plain_field(const Renaming *renaming) {
    const Entity *field = renaming->entity;
    if (!field->holder || field->holder->declaration_count > 1 || field->holder->is_ambiguous) {
        analysis_refuse(renaming->analysis,
                        "the field `%s` cannot be renamed, since its record is not the one value of a `let`",
                        renaming->old->text.data);
    }
    if (span_text(field->declaration->name.span).data[0] == '"') {
        analysis_refuse(renaming->analysis, "a field in quotes cannot be renamed");
    }
}

/* Puts the edited text in the draft, and appends the same edits to the answer. */
static void edit(Renaming *renaming, const Document *document, Buffer *out) {
    Analysis *draft = renaming->draft;
    uint32_t done = 0;
    for (size_t i = 0; i < document->mentions.count; i++) {
        Span span = document->mentions.items[i]->name.span;
        if (!mention_means(renaming->analysis, document->mentions.items[i], renaming->entity)) {
            continue;
        }
        json_next(out);
        if (done == 0) {
            json_uri(out, document);
            buffer_append_text(out, ":[");
        }
        buffer_format(out, "{\"newText\":\"%s\",\"range\":", renaming->name);
        json_range(out, span);
        buffer_append_byte(out, '}');
        buffer_format(&draft->text, "%.*s%s", STR_ARGS(span_text((Span){span.source, done, span.start})),
                      renaming->name);
        done = span.end;
    }
    if (done > 0) {
        buffer_append_byte(out, ']');
        buffer_append_text(&draft->text, document->source.text.data + done);
        if (draft->text.failed) {
            analysis_run_out(draft);
        }
        ARENA_PUSH(&draft->arena, draft->replacements,
                   ((Replacement){document->identity, arena_str(&draft->arena, buffer_str(&draft->text))}));
        buffer_clear(&draft->text);
    }
}

/* The same in two analyses if the mention leads to the same declarations. */
static uint64_t meaning_digest(Analysis *analysis, const Mention *mention) {
    Entities targets = mention_targets(analysis, mention);
    uint64_t digest = mention->role;
    for (size_t i = 0; i < targets.count; i++) {
        const Mention *declaration = targets.items[i]->declaration;
        digest += identity_mix(str_hash(str_from(span_document(declaration->name.span)->identity)),
                               2 * declaration->index + targets.items[i]->is_ambiguous);
    }
    return digest;
}

static Document *in_draft(const Renaming *renaming, const Document *document) {
    return document->is_library ? document_in_library(renaming->draft, str_from(document->identity))
                                : document_open(renaming->draft, document->source.name);
}

static void require_same_meanings(Renaming *renaming, const Document *before) {
    Analysis *analysis = renaming->analysis;
    const Document *after = in_draft(renaming, before);
    if (after->mentions.count != before->mentions.count) {
        analysis_refuse(analysis, "`%s` would be read as part of the syntax in %s", renaming->name,
                        before->source.name);
    }
    for (size_t i = 0; i < before->mentions.count; i++) {
        const Mention *old = before->mentions.items[i], *new = after->mentions.items[i];
        bool is_involved = old->name.symbol == renaming->old ||
                           utf8_equivalent(new->name.symbol->text, str_from(renaming->name));
        if (is_involved && meaning_digest(analysis, old) != meaning_digest(renaming->draft, new)) {
            analysis_refuse(analysis, "renaming `%s` to `%s` would change what the name at %s means",
                            renaming->old->text.data, renaming->name, place_text(analysis, old->name.span));
        }
    }
}

static void require_same_scene(Renaming *renaming, Document *before) {
    Document *after = in_draft(renaming, before);
    document_observe(renaming->analysis, before);
    document_observe(renaming->draft, after);
    if (diagnostics_total(after->diagnostics, SEVERITY_ERROR) >
        diagnostics_total(before->diagnostics, SEVERITY_ERROR)) {
        analysis_refuse(renaming->analysis, "renaming `%s` to `%s` would add an error to %s",
                        renaming->old->text.data, renaming->name, before->source.name);
    }
    if (after->randomness != before->randomness) {
        analysis_refuse(renaming->analysis,
                        "renaming `%s` would change the values of `random` in %s, which names help to seed",
                        renaming->old->text.data, before->source.name);
    }
}

void answer_rename(Analysis *analysis, const Query *query, Buffer *out) {
    const Entity *entity = entity_to_rename(analysis, mention_at(query->document, query->offset));
    if (!entity) {
        analysis_refuse(analysis, "there is no name here to rename");
    }
    require_name(analysis, query->argument);
    Renaming renaming = {analysis, .entity = entity, .old = entity->declaration->name.symbol,
                         .name = query->argument};
    if (entity->kind == ENTITY_FIELD) {
        require_plain_field(&renaming);
    }
    list_files(&renaming, query->document);
    for (size_t i = 0; i < renaming.files.count; i++) {
        require_certainty(&renaming, renaming.files.items[i]);
    }
    renaming.draft = analysis_draft(analysis);
    buffer_append_text(out, "{\"changes\":{");
    for (size_t i = 0; i < renaming.files.count; i++) {
        edit(&renaming, renaming.files.items[i], out);
    }
    buffer_append_text(out, "}}");
    for (size_t i = 0; i < renaming.scenes.count; i++) { /* first, for imports to be read with their roots */
        in_draft(&renaming, renaming.scenes.items[i]);
    }
    for (size_t i = 0; i < renaming.files.count; i++) {
        require_same_meanings(&renaming, renaming.files.items[i]);
    }
    for (size_t i = 0; i < renaming.scenes.count; i++) {
        require_same_scene(&renaming, renaming.scenes.items[i]);
    }
}
