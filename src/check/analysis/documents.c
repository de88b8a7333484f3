/* The files of an analysis, and places in them as an editor counts those. */
#include "check/analysis/state.h"
#include "check/analysis/uri.h"
#include "check/expand/library.h"
#include "platform/path.h"
#include "syntax/parser.h"

static uint64_t identity_key(Analysis *analysis, const char *identity) {
    return symbol_intern(&analysis->symbols, str_from(identity))->id;
}

static const char *identity_of(Analysis *analysis, const char *path) {
    char resolved[PATH_MAX];
    return symbol_intern(&analysis->symbols, str_from(path_resolve(path, resolved) == 0 ? resolved : path))
        ->text.data;
}

static Document *find_or_add(Analysis *analysis, const char *identity, const char *name) {
    Document *document = table_find(&analysis->by_identity, NULL, identity_key(analysis, identity));
    if (!document) {
        document = ARENA_NEW(&analysis->arena, Document);
        *document = (Document){{arena_str(&analysis->arena, str_from(name)).data, str_from("")},
                               .identity = identity};
        ARENA_PUSH(&analysis->arena, analysis->documents, document);
        table_set(analysis, &analysis->by_identity, NULL, identity_key(analysis, identity), document);
    }
    return document;
}

/* The listed files come first, so that answers spell their paths as the editor does. */
static Document *document_for(Analysis *analysis, const char *path) {
    for (size_t i = 0; !analysis->is_listed && i < analysis->project.path_count; i++) {
        const char *listed = analysis->project.paths[i];
        Document *document = find_or_add(analysis, identity_of(analysis, listed), listed);
        document->listed_as = document->listed_as ? document->listed_as : listed;
    }
    analysis->is_listed = true;
    return find_or_add(analysis, identity_of(analysis, path), path);
}

/* `bytes.data` is NULL for a file that cannot be read. */
static void set_text(Analysis *analysis, Document *document, Str bytes) {
    const Source *source =
        bytes.data ? source_decode(&analysis->arena, document->source.name, bytes, analysis->ignored) : NULL;
    document->is_readable = source != NULL;
    Str text = document->source.text = source ? source->text : str_from("");
    ARENA_PUSH(&analysis->arena, document->lines, 0);
    for (uint32_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\n') {
            ARENA_PUSH(&analysis->arena, document->lines, i + 1);
        }
    }
}

Document *document_read(Analysis *analysis, const char *path) {
    Document *document = document_for(analysis, path);
    if (document->lines.count > 0) {
        return document;
    }
    Str bytes = {0};
    Files *files = analysis->project.files;
    Str given;
    bool is_given = files_ask_host(files, document->identity, &given) == HOST_GIVEN;
    document->starts_with_bom = is_given && given.length >= 3 && memcmp(given.data, "\xef\xbb\xbf", 3) == 0;
    /* Reading a pipe could wait for ever. */
    if ((is_given || file_is(document->identity, FILE_REGULAR)) &&
        files_read_input(files, document->identity, LIMIT_FILE_BYTES, &analysis->bytes, analysis->ignored)) {
        bytes = buffer_str(&analysis->bytes);
    }
    set_text(analysis, document, bytes);
    return document;
}

static Document *parse(Analysis *analysis, Document *document) {
    if (!document->tree) {
        document->tree = parse_file(&document->source, &analysis->symbols, analysis->ignored);
        analysis->import_depth++;
        document_resolve(analysis, document);
        analysis->import_depth--;
    }
    return document;
}

void document_allow_roots(Analysis *analysis, const Document *scene) {
    const Project *project = &analysis->project;
    files_forget_roots(project->files);
    files_allow_root(project->files, ".", analysis->ignored);
    files_allow_root(project->files, path_beside(&analysis->arena, scene->source.name, str_from(".")),
                     analysis->ignored);
    for (size_t i = 0; i < project->root_count; i++) {
        files_allow_root(project->files, project->roots[i], analysis->ignored);
    }
}

Document *document_open(Analysis *analysis, const char *path) {
    Document *document = document_read(analysis, path);
    if (!document->tree) {
        document_allow_roots(analysis, document);
    }
    return parse(analysis, document);
}

void documents_open_all(Analysis *analysis) {
    for (size_t i = 0; i < analysis->project.path_count; i++) {
        document_open(analysis, analysis->project.paths[i]);
    }
}

Document *document_in_library(Analysis *analysis, Str name) {
    const LibraryFile *file = library_files;
    while (file->name && !str_is(name, file->name)) {
        file++;
    }
    if (!file->name) {
        return NULL;
    }
    Document *document = find_or_add(analysis, file->name, file->name);
    if (document->lines.count == 0) {
        document->is_library = true;
        set_text(analysis, document, (Str){file->text, *file->size});
    }
    return parse(analysis, document);
}

Document *document_import(Analysis *analysis, const Document *importer, Str name) {
    if (analysis->import_depth > LIMIT_NESTING || name.length == 0 || memchr(name.data, '\0', name.length)) {
        return NULL;
    }
    const char *path = path_beside(&analysis->arena, importer->source.name, name);
    if (importer->is_library || !files_has_named(analysis->project.files, path)) {
        return document_in_library(analysis, name);
    }
    Document *document = document_read(analysis, path);
    return document->is_readable ? parse(analysis, document) : NULL;
}

static bool search_imports(Analysis *analysis, const Document *document, const Document *other, int depth) {
    if (document == other) {
        return true;
    }
    if (!document || document->visit == analysis->visit || depth > LIMIT_NESTING) {
        return false;
    }
    ((Document *)document)->visit = analysis->visit;
    for (size_t i = 0; i < document->imports.count; i++) {
        if (search_imports(analysis, document->imports.items[i]->file, other, depth + 1)) {
            return true;
        }
    }
    return false;
}

bool document_reaches(Analysis *analysis, const Document *document, const Document *other) {
    analysis->visit++;
    return search_imports(analysis, document, other, 0);
}

size_t utf16_length(Str text) {
    size_t units = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = text.data[i];
        units += byte >= 0xf0 ? 2 : (byte & 0xc0) != 0x80;
    }
    return units;
}

static uint32_t find_offset(const Document *document, int line, int column, bool in_characters) {
    Str text = document->source.text;
    if (line >= 0 && (size_t)line >= document->lines.count) {
        return (uint32_t)text.length;
    }
    size_t offset = line > 0 ? document->lines.items[line] : 0;
    while (column > 0 && offset < text.length && text.data[offset] != '\n') {
        column -= utf8_next(text, &offset) > 0xffff && !in_characters ? 2 : 1;
    }
    return (uint32_t)offset;
}

uint32_t document_offset(const Document *document, int line, int column) {
    return find_offset(document, line, column - (line == 0 && column > 0 && document->starts_with_bom),
                       false);
}

uint32_t document_offset_in_characters(const Document *document, int line, int column) {
    return find_offset(document, line, column, true);
}

size_t span_line(Span span) {
    const Document *document = span_document(span);
    size_t low = 0, high = document->lines.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(document->lines.items[middle] <= span.start ? &low : &high) = middle;
    }
    return low;
}

static void json_position(Buffer *out, Document *document, uint32_t offset) {
    size_t line = span_line((Span){&document->source, offset, offset});
    uint32_t start = document->lines.items[line];
    if (span_line((Span){&document->source, document->last_offset, 0}) != line) {
        document->last_offset = start;
        document->last_column = 0;
    }
    uint32_t from = document->last_offset;
    bool is_ahead = offset >= from;
    uint32_t units = (uint32_t)utf16_length(
        span_text((Span){&document->source, is_ahead ? from : offset, is_ahead ? offset : from}));
    document->last_column = is_ahead ? document->last_column + units : document->last_column - units;
    document->last_offset = offset;
    buffer_format(out, "{\"line\":%zu,\"character\":%u}", line,
                  document->last_column + (line == 0 && document->starts_with_bom));
}

void json_range(Buffer *out, Span span) {
    buffer_append_text(out, "{\"start\":");
    json_position(out, span_document(span), span.start);
    buffer_append_text(out, ",\"end\":");
    json_position(out, span_document(span), span.end);
    buffer_append_byte(out, '}');
}

void json_uri(Buffer *out, const Document *document) {
    if (document->is_library) {
        buffer_format(out, "\"anim:%s\"", document->identity);
        return;
    }
    buffer_append_byte(out, '"');
    uri_append(out, document->listed_as && document->listed_as[0] == '/' ? document->listed_as
                                                                         : document->identity);
    buffer_append_byte(out, '"');
}

void json_location(Buffer *out, Span span) {
    buffer_append_text(out, "{\"uri\":");
    json_uri(out, span_document(span));
    buffer_append_text(out, ",\"range\":");
    json_range(out, span);
    buffer_append_byte(out, '}');
}
