/* An analysis's life, and the table of its questions. */
#include "check/analysis/state.h"

#include <stdlib.h>

void analysis_run_out(Analysis *analysis) {
    analysis->asking->out_of_memory = true;
    if (analysis->checker) { /* it has memory of its own to free */
        longjmp(analysis->checker->abandon, 1);
    }
    longjmp(analysis->asking->leave, 1);
}

static void on_arena_failure(void *context, bool over_limit) {
    (void)over_limit;
    analysis_run_out(context);
}

/* For the failures that only left a report, where nobody reads it, or made a file seem missing. */
static bool has_run_out(const Analysis *analysis) {
    return analysis && (diagnostics_ran_out(analysis->ignored) || analysis->text.failed ||
                        (analysis->project.files && files_ran_out(analysis->project.files)) ||
                        has_run_out(analysis->draft));
}

void analysis_refuse(Analysis *analysis, const char *format, ...) {
    if (has_run_out(analysis)) { /* which may be the real cause */
        analysis_run_out(analysis);
    }
    va_list arguments;
    va_start(arguments, format);
    vreport(analysis->asking->diagnostics, SEVERITY_ERROR, (Span){0}, format, arguments);
    va_end(arguments);
    longjmp(analysis->asking->leave, 1);
}

Analysis *analysis_create(const Project *project) {
    Analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis || !(analysis->ignored = diagnostics_create())) {
        free(analysis);
        return NULL;
    }
    analysis->project = *project;
    analysis->arena =
        (Arena){.limit = LIMIT_LIVE_BYTES, .on_failure = on_arena_failure, .failure_context = analysis};
    analysis->symbols.arena = &analysis->arena;
    return analysis;
}

void analysis_free(Analysis *analysis) {
    if (!analysis) {
        return;
    }
    analysis_free(analysis->draft);
    for (size_t i = 0; i < analysis->documents.count; i++) {
        if (analysis->documents.items[i]->diagnostics) {
            diagnostics_free(analysis->documents.items[i]->diagnostics);
        }
    }
    if (analysis->parent) {
        files_free(analysis->project.files);
    }
    diagnostics_free(analysis->ignored);
    buffer_free(&analysis->bytes);
    buffer_free(&analysis->text);
    arena_free(&analysis->arena);
    free(analysis);
}

/* A draft's new text reaches it, and its checker, as the host's files do. */
static HostAnswer read_for_draft(void *host, const char *resolved, Str *bytes) {
    const Analysis *analysis = *(Analysis **)host;
    for (size_t i = 0; i < analysis->replacements.count; i++) {
        if (strcmp(analysis->replacements.items[i].identity, resolved) == 0) {
            *bytes = analysis->replacements.items[i].text;
            return HOST_GIVEN;
        }
    }
    return files_ask_host(analysis->parent->project.files, resolved, bytes);
}

Analysis *analysis_draft(Analysis *analysis) {
    if (has_run_out(analysis)) {
        analysis_run_out(analysis);
    }
    analysis_free(analysis->draft);
    Analysis *draft = analysis->draft = analysis_create(&analysis->project);
    if (!draft) {
        analysis_run_out(analysis);
    }
    draft->parent = analysis;
    draft->asking = analysis->asking;
    draft->project.files = files_create();
    if (!draft->project.files ||
        !files_set_host(draft->project.files, read_for_draft, &draft, sizeof(Analysis *))) {
        analysis_run_out(analysis);
    }
    return draft;
}

void *table_find(const Table *table, const void *owner, uint64_t key) {
    const uint64_t pair[] = {(uintptr_t)owner, key};
    const Symbol *found = symbol_find(&table->keys, (Str){(const char *)pair, sizeof pair});
    return found ? table->values.items[found->id] : NULL;
}

void table_set(Analysis *analysis, Table *table, const void *owner, uint64_t key, const void *value) {
    const uint64_t pair[] = {(uintptr_t)owner, key};
    table->keys.arena = &analysis->arena;
    const Symbol *place = symbol_intern(&table->keys, (Str){(const char *)pair, sizeof pair});
    if (place->id == table->values.count) {
        ARENA_PUSH(&analysis->arena, table->values, NULL);
    }
    table->values.items[place->id] = (void *)value;
}

void json_next(Buffer *out) {
    if (out->length > 0 && !strchr("[{", out->data[out->length - 1])) {
        buffer_append_byte(out, ',');
    }
}

void json_take_text(Analysis *analysis, Buffer *out) {
    if (analysis->text.failed) {
        analysis_run_out(analysis);
    }
    utf8_append_json(out, buffer_str(&analysis->text));
    buffer_clear(&analysis->text);
}

static void answer_source(Analysis *analysis, const Query *query, Buffer *out) {
    (void)analysis;
    utf8_append_json(out, query->document->source.text);
}

static const struct {
    const char *name;
    AnswerFunction *answer;
} questions[] = {
    {"diagnostics", answer_diagnostics},
    {"completion", answer_completion},
    {"hover", answer_hover},
    {"signatureHelp", answer_signature},
    {"definition", answer_definition},
    {"references", answer_references},
    {"prepareRename", answer_prepare_rename},
    {"rename", answer_rename},
    {"documentSymbol", answer_symbols},
    {"documentColor", answer_colors},
    {"source", answer_source},
};

static Document *open_asked(Analysis *analysis, const char *path) {
    Document *document =
        strncmp(path, "anim:", 5) == 0 ? document_in_library(analysis, str_from(path + 5)) : NULL;
    document = document ? document : document_open(analysis, path);
    if (!document->is_readable) {
        analysis_refuse(analysis, "cannot read `%s` as text", path);
    }
    return document;
}

static void answer(Analysis *analysis, const Question *question, Buffer *out) {
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        if (strcmp(questions[i].name, question->name) == 0) {
            Query query = {.argument = question->argument ? question->argument : ""};
            if (questions[i].answer != answer_diagnostics) {
                query.document = open_asked(analysis, question->path);
                query.offset = document_offset(query.document, question->line, question->column);
            }
            questions[i].answer(analysis, &query, out);
            return;
        }
    }
    analysis_refuse(analysis, "there is no question `%s`", question->name);
}

static bool try_answer(Analysis *analysis, const Question *question, Buffer *out) {
    if (setjmp(analysis->asking->leave)) {
        return false;
    }
    answer(analysis, question, out);
    return true;
}

AnswerStatus analysis_ask(Analysis *analysis, const Question *question, Buffer *out,
                          Diagnostics *diagnostics) {
    Asking asking = {.diagnostics = diagnostics};
    analysis->asking = &asking;
    bool given = !analysis->is_broken && try_answer(analysis, question, out);
    analysis->asking = NULL;
    analysis->is_broken |= asking.out_of_memory || has_run_out(analysis);
    analysis_free(analysis->draft);
    analysis->draft = NULL;
    buffer_clear(&analysis->text);
    diagnostics_clear(analysis->ignored);
    if (analysis->is_broken || out->failed) {
        report_no_memory(diagnostics);
        return ANSWER_FAILED;
    }
    return given ? ANSWER_GIVEN : ANSWER_REFUSED;
}
