/* Definitions, references, the outline and colours. */
#include "check/analysis/state.h"
#include "check/expand/expand.h"

static void write_declarations(const Entity *entity, Buffer *out) {
    const Document *document = span_document(entity->declaration->name.span);
    for (size_t i = 0; i < document->mentions.count; i++) {
        const Mention *mention = document->mentions.items[i];
        if (mention->role == MENTION_DECLARATION && mention->entity == entity) {
            json_next(out);
            json_location(out, mention->name.span);
        }
    }
}

/* NULL unless it names a file of text. */
static const Document *named_file(Analysis *analysis, const Mention *mention) {
    if (mention->role != MENTION_FILE) {
        return mention->file;
    }
    const Document *document = span_document(mention->name.span);
    const char *path = path_beside(&analysis->arena, document->source.name, mention->name.symbol->text);
    document_allow_roots(analysis, document);
    const Document *file =
        files_has_named(analysis->project.files, path) ? document_read(analysis, path) : NULL;
    return file && file->is_readable ? file : NULL;
}

void answer_definition(Analysis *analysis, const Query *query, Buffer *out) {
    const Mention *mention = mention_at(query->document, query->offset);
    Entities targets = mention ? mention_targets(analysis, mention) : (Entities){0};
    const Document *file = mention ? named_file(analysis, mention) : NULL;
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < targets.count; i++) {
        write_declarations(targets.items[i], out);
    }
    if (file) {
        json_location(out, (Span){&file->source, 0, 0});
    }
    buffer_append_byte(out, ']');
}

static bool means_any(Analysis *analysis, const Mention *mention, Entities targets) {
    for (size_t i = 0; i < targets.count; i++) {
        if (mention_means(analysis, mention, targets.items[i])) {
            return true;
        }
    }
    return false;
}

void answer_references(Analysis *analysis, const Query *query, Buffer *out) {
    const Mention *asked = mention_at(query->document, query->offset);
    Entities targets = asked ? mention_targets(analysis, asked) : (Entities){0};
    bool with_declarations = strcmp(query->argument, "declaration") == 0;
    documents_open_all(analysis);
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < analysis->documents.count; i++) {
        const Document *document = analysis->documents.items[i];
        for (size_t j = 0; !document->is_library && j < document->mentions.count; j++) {
            const Mention *mention = document->mentions.items[j];
            if ((with_declarations || mention->role != MENTION_DECLARATION) &&
                means_any(analysis, mention, targets)) {
                json_next(out);
                json_location(out, mention->name.span);
            }
        }
    }
    buffer_append_byte(out, ']');
}

/* The protocol's SymbolKind. */
enum {
    SYMBOL_NAMESPACE = 3,
    SYMBOL_CLASS = 5,
    SYMBOL_FUNCTION = 12,
    SYMBOL_VARIABLE = 13,
    SYMBOL_CONSTANT = 14,
    SYMBOL_OBJECT = 19,
    SYMBOL_KEY = 20,
    SYMBOL_EVENT = 24
};

/* Deeper ones are listed beside their parent, as some clients' JSON readers take few levels. */
#define MOST_OUTLINE_LEVELS 32

typedef struct {
    int kind; /* 0 for a statement that is not listed */
    Span name, detail;
    const AstBlock *body;
} Heading;

static Heading heading_of(const AstItem *item) {
    Span head = item_head(item);
    switch (item->kind) {
    case ITEM_LET:
    case ITEM_PARAM:
    case ITEM_MARK:
        return (Heading){item->kind == ITEM_LET     ? SYMBOL_VARIABLE
                         : item->kind == ITEM_PARAM ? SYMBOL_CONSTANT
                                                    : SYMBOL_KEY,
                         item->binding.name.span, head, NULL};
    case ITEM_FN:
    case ITEM_COMPONENT:
        return (Heading){item->kind == ITEM_FN ? SYMBOL_FUNCTION : SYMBOL_CLASS, item->definition.name.span,
                         head, item->definition.body};
    case ITEM_NODE:
        return item->node.name.symbol
                   ? (Heading){SYMBOL_OBJECT, item->node.name.span, item->node.kind.span, item->node.body}
                   : (Heading){SYMBOL_OBJECT, item->node.kind.span, .body = item->node.body};
    case ITEM_SCENE:
        return (Heading){SYMBOL_NAMESPACE, head, .body = item->block};
    case ITEM_TIMELINE:
        return (Heading){SYMBOL_EVENT, head, .body = item->timeline.body};
    case ITEM_TOGETHER:
    case ITEM_SEQUENCE:
        return (Heading){.body = item->block};
    default:
        return (Heading){.body = item->kind == ITEM_FOR  ? item->loop.body
                                 : item->kind == ITEM_IF ? item->branch.then
                                                         : NULL};
    }
}

static void write_outline(const AstBlock *block, int level, Buffer *out) {
    for (size_t i = 0; block && i < block->count; i++) {
        const AstItem *item = block->items[i];
        Heading heading = heading_of(item);
        bool is_listed =
            heading.kind && heading.name.end > heading.name.start && span_holds(item->span, heading.name);
        bool nests = is_listed && level < MOST_OUTLINE_LEVELS;
        if (is_listed) {
            json_next(out);
            buffer_format(out, "{\"kind\":%d,\"name\":", heading.kind);
            utf8_append_json(out, span_text(heading.name));
            buffer_append_text(out, ",\"detail\":");
            utf8_append_json(out, span_text(heading.detail));
            buffer_append_text(out, ",\"selectionRange\":");
            json_range(out, heading.name);
            buffer_append_text(out, ",\"range\":");
            json_range(out, item->span);
            buffer_append_text(out, nests ? ",\"children\":[" : "}");
        }
        write_outline(heading.body, level + nests, out);
        write_outline(item->kind == ITEM_IF ? item->branch.otherwise : NULL, level, out);
        buffer_append_text(out, nests ? "]}" : "");
    }
}

void answer_symbols(Analysis *analysis, const Query *query, Buffer *out) {
    (void)analysis;
    buffer_append_byte(out, '[');
    write_outline(&query->document->tree->body, 0, out);
    buffer_append_byte(out, ']');
}

/* Whole millionths, since a host's locale would change the point of a `%f`. */
static void write_color(Span span, Pixel pixel, Buffer *out) {
    static const char *const channels[] = {"red", "green", "blue", "alpha"};
    json_next(out);
    buffer_append_text(out, "{\"color\":{");
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        unsigned millionths = ((pixel >> 8 * i & 255) * 1000000 + 127) / 255;
        json_next(out);
        buffer_format(out, "\"%s\":%u.%06u", channels[i], millionths / 1000000, millionths % 1000000);
    }
    buffer_append_text(out, "},\"range\":");
    json_range(out, span);
    buffer_append_byte(out, '}');
}

void answer_colors(Analysis *analysis, const Query *query, Buffer *out) {
    (void)analysis;
    const Document *document = query->document;
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < document->colors.count; i++) {
        write_color(document->colors.items[i]->span, document->colors.items[i]->color, out);
    }
    for (size_t i = 0; i < document->mentions.count; i++) {
        const Mention *mention = document->mentions.items[i];
        Pixel pixel;
        if (mention->role == MENTION_NAME && !mention->entity && !mention->is_called &&
            color_from_name(mention->name.symbol->text, &pixel)) {
            write_color(mention->name.span, pixel, out);
        }
    }
    buffer_append_byte(out, ']');
}
