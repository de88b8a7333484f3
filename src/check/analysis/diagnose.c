/* The checker's diagnostics, sorted into the files that they are about. */
#include "check/analysis/state.h"

struct Finding {
    const Diagnostic *diagnostic;
    Span span;
    bool is_echo; /* of one in another file, shown where the scene uses that */
};

/* Nowhere if it has no line. */
static Span span_of(Analysis *analysis, const Place *place) {
    if (!place->file || place->line <= 0) {
        return (Span){0};
    }
    const Document *document = document_in_library(analysis, str_from(place->file));
    document = document ? document : document_read(analysis, place->file);
    uint32_t start = document_offset_in_characters(document, place->line - 1, place->column - 1);
    uint32_t end = document_offset_in_characters(document, place->end_line - 1, place->end_column - 1);
    return (Span){&document->source, start, end > start ? end : start};
}

/* Two scenes that import one file each find its mistakes. */
static void add_finding(Analysis *analysis, Table *seen, Finding finding) {
    Document *document = span_document(finding.span);
    uint64_t key = span_key(finding.span) ^ str_hash(str_from(finding.diagnostic->message));
    if (!table_find(seen, document, key)) {
        table_set(analysis, seen, document, key, document);
        ARENA_PUSH(&analysis->arena, document->findings,
                   arena_copy(&analysis->arena, &finding, sizeof finding));
    }
}

static Span place_in_scene(Analysis *analysis, const Document *scene, const Diagnostic *diagnostic,
                           Span span) {
    for (const Remark *remark = diagnostic->remarks; remark; remark = remark->next) {
        Span step = span_of(analysis, &remark->place);
        if (step.source == &scene->source) {
            return step;
        }
    }
    for (size_t i = 0; span.source && i < scene->imports.count; i++) {
        if (document_reaches(analysis, scene->imports.items[i]->file, span_document(span))) {
            return scene->imports.items[i]->name.span;
        }
    }
    for (size_t i = 0; diagnostic->place.file && i < scene->mentions.count; i++) {
        const Mention *mention = scene->mentions.items[i];
        if (mention->role == MENTION_FILE &&
            strcmp(path_beside(&analysis->arena, scene->source.name, mention->name.symbol->text),
                   diagnostic->place.file) == 0) {
            return mention->name.span;
        }
    }
    return (Span){&scene->source, 0, 0};
}

static void gather(Analysis *analysis, Document *scene, Table *seen) {
    document_diagnose(analysis, scene);
    for (size_t i = 0; i < diagnostics_count(scene->diagnostics); i++) {
        const Diagnostic *diagnostic = diagnostics_at(scene->diagnostics, i);
        Span span = span_of(analysis, &diagnostic->place);
        bool has_home = span.source && !span_document(span)->is_library;
        if (has_home) {
            add_finding(analysis, seen, (Finding){diagnostic, span, false});
        }
        if (!has_home || (span.source != &scene->source && diagnostic->severity == SEVERITY_ERROR)) {
            bool is_echo = diagnostic->place.file && strcmp(diagnostic->place.file, scene->source.name) != 0;
            add_finding(analysis, seen,
                        (Finding){diagnostic, place_in_scene(analysis, scene, diagnostic, span), is_echo});
        }
    }
}

static void write_related(Span span, const char *text, Buffer *out) {
    if (span.source && !span_document(span)->is_library) {
        json_next(out);
        buffer_append_text(out, "{\"location\":");
        json_location(out, span);
        buffer_append_text(out, ",\"message\":");
        utf8_append_json(out, str_from(text));
        buffer_append_byte(out, '}');
    }
}

static void write_finding(Analysis *analysis, const Finding *finding, Buffer *out) {
    static const int severities[] = {[SEVERITY_ERROR] = 1, [SEVERITY_WARNING] = 2, [SEVERITY_NOTE] = 3};
    const Diagnostic *diagnostic = finding->diagnostic;
    json_next(out);
    buffer_format(out, "{\"source\":\"animc\",\"severity\":%d,\"range\":", severities[diagnostic->severity]);
    json_range(out, finding->span);
    buffer_append_text(out, ",\"relatedInformation\":[");
    if (finding->is_echo) {
        const char *slash = strrchr(diagnostic->place.file, '/');
        buffer_format(&analysis->text, "in %s: ", slash ? slash + 1 : diagnostic->place.file);
        write_related(span_of(analysis, &diagnostic->place), diagnostic->message, out);
    }
    buffer_append_text(&analysis->text, diagnostic->message);
    for (const Remark *remark = diagnostic->remarks; remark; remark = remark->next) {
        if (remark->place.file) {
            write_related(span_of(analysis, &remark->place), remark->text, out);
        } else {
            buffer_format(&analysis->text, "\nhint: %s", remark->text);
        }
    }
    buffer_append_text(out, "],\"message\":");
    json_take_text(analysis, out);
    buffer_append_byte(out, '}');
}

void answer_diagnostics(Analysis *analysis, const Query *query, Buffer *out) {
    (void)query;
    Table seen = {0};
    documents_open_all(analysis);
    for (size_t i = 0; i < analysis->documents.count; i++) {
        analysis->documents.items[i]->findings.count = 0;
    }
    for (size_t i = 0; i < analysis->documents.count; i++) {
        if (analysis->documents.items[i]->listed_as) {
            gather(analysis, analysis->documents.items[i], &seen);
        }
    }
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < analysis->documents.count; i++) {
        const Document *document = analysis->documents.items[i];
        if (document->findings.count > 0) {
            json_next(out);
            buffer_append_text(out, "{\"uri\":");
            json_uri(out, document);
            buffer_append_text(out, ",\"diagnostics\":[");
            for (size_t j = 0; j < document->findings.count; j++) {
                write_finding(analysis, document->findings.items[j], out);
            }
            buffer_append_text(out, "]}");
        }
    }
    buffer_append_byte(out, ']');
}
