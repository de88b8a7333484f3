/* Hovers and signatures, from declarations, their comments and the reference's tables. */
#include "check/analysis/reference.h"
#include "check/analysis/state.h"

#define MOST_SHOWN 160 /* bytes of one expression */
#define MOST_COMMENT_LINES 40

const NamedValue named_values[] = {
    {"t", "The time in seconds, on this node's clock."},
    {"frame", "The number of the frame, from 0."},
    {"pi", "3.14159…"},
    {"tau", "6.28318…, which is 2 × `pi`."},
    {"null", "No value, as in an empty cell of a table."},
    {0},
};

/* On one line, so that nothing in it can end a fence. */
void describe_line(Analysis *analysis, Str source) {
    size_t at = 0;
    for (size_t shown = 0; at < source.length && shown < MOST_SHOWN;) {
        size_t start = at;
        if (utf8_next(source, &at) == '\n') {
            while (at < source.length && strchr(" \t\n", source.data[at])) {
                at++;
            }
            buffer_append_byte(&analysis->text, ' ');
            shown++;
        } else {
            buffer_append(&analysis->text, source.data + start, at - start);
            shown += at - start;
        }
    }
    buffer_append_text(&analysis->text, at < source.length ? "…" : "");
}

static void describe_assignment(Analysis *analysis, AstName name, const char *sign, const AstExpr *value) {
    describe_line(analysis, span_text(name.span));
    if (value) {
        buffer_append_text(&analysis->text, sign);
        describe_line(analysis, span_text(value->span));
    }
}

/* A parameter, from byte `start` of the label to its present end. */
static void json_parameter(Analysis *analysis, size_t start, Buffer *out) {
    Str label = buffer_str(&analysis->text);
    if (out && start <= label.length) {
        json_next(out);
        buffer_format(out, "{\"label\":[%zu,%zu]}", utf16_length((Str){label.data, start}),
                      utf16_length(label));
    }
}

/* `parameters` may be NULL. */
static void describe_definition(Analysis *analysis, const AstItem *item, Buffer *parameters) {
    describe_line(analysis, span_text(item->definition.name.span));
    buffer_append_byte(&analysis->text, '(');
    for (size_t i = 0; i < item->definition.count; i++) {
        const AstFormal *formal = &item->definition.formals[i];
        if (i == LIMIT_NESTING) {
            buffer_append_text(&analysis->text, ", …");
            break;
        }
        buffer_append_text(&analysis->text, i ? ", " : "");
        size_t start = analysis->text.length;
        describe_assignment(analysis, formal->name, " = ", formal->fallback);
        json_parameter(analysis, start, parameters);
    }
    buffer_append_byte(&analysis->text, ')');
}

void describe_declaration(Analysis *analysis, const Entity *entity) {
    static const char *const keywords[ENTITY_FIELD + 1] = {
        [ENTITY_LET] = "let ",           [ENTITY_PARAM] = "param ",
        [ENTITY_FUNCTION] = "fn ",       [ENTITY_COMPONENT] = "component ",
        [ENTITY_LOOP_VARIABLE] = "for ", [ENTITY_MARK] = "mark "};
    buffer_append_text(&analysis->text, keywords[entity->kind] ? keywords[entity->kind] : "");
    if (entity->kind == ENTITY_NODE) {
        buffer_format(&analysis->text, "%s ", entity->item->node.kind.symbol->text.data);
    }
    if (entity->kind == ENTITY_FUNCTION || entity->kind == ENTITY_COMPONENT) {
        describe_definition(analysis, entity->item, NULL);
    } else {
        describe_assignment(analysis, entity->declaration->name, entity->kind == ENTITY_FIELD ? ": " : " = ",
                            entity->value);
    }
}

/* What follows `//` if the line holds nothing else. Otherwise its `data` is NULL. */
static Str comment_on_line(const Document *document, size_t line) {
    const char *start = document->source.text.data + document->lines.items[line];
    start += strspn(start, " \t");
    if (strncmp(start, "//", 2) != 0) {
        return (Str){0};
    }
    start += 2 + strspn(start + 2, "/ ");
    return (Str){start, strcspn(start, "\n")};
}

/* Code in backticks is kept. Links, pictures and HTML are not let through. */
static void describe_prose(Analysis *analysis, Str prose) {
    for (size_t at = 0; at < prose.length; at++) {
        const char *here = prose.data + at;
        const char *end = *here == '`' ? memchr(here + 1, '`', prose.length - at - 1) : NULL;
        bool is_code = end && end > here + 1 && end[1] != '`' && (at == 0 || here[-1] != '`');
        if (is_code) {
            buffer_append(&analysis->text, here, (size_t)(end - here) + 1);
            at += (size_t)(end - here);
        } else {
            buffer_format(&analysis->text, "%s%c", strchr("\\`[<*#~", *here) ? "\\" : "", *here);
        }
    }
    buffer_append_byte(&analysis->text, '\n');
}

void describe_comment(Analysis *analysis, const Entity *entity) {
    if (entity->kind == ENTITY_FORMAL) {
        buffer_format(&analysis->text, "A parameter of `%.*s`.\n",
                      STR_ARGS(span_text(entity->item->definition.name.span)));
        return;
    }
    Span span = entity->item ? entity->item->span : entity->declaration->name.span;
    const Document *document = span_document(span);
    size_t line = span_line(span), first = line;
    const char *start = document->source.text.data + document->lines.items[line];
    bool starts_line = start + strspn(start, " \t") == span_text(span).data;
    while (starts_line && first > 0 && line - first < MOST_COMMENT_LINES &&
           comment_on_line(document, first - 1).data) {
        first--;
    }
    for (; first < line; first++) {
        describe_prose(analysis, comment_on_line(document, first));
    }
    const char *after = document->source.text.data + span.end;
    after += strspn(after, " \t");
    if (entity->item && strncmp(after, "//", 2) == 0) {
        after += strspn(after, "/ ");
        describe_prose(analysis, (Str){after, strcspn(after, "\n")});
    }
}

/* A row without a doc only changes how a shared one is computed. */
static const char *property_doc(const Kind *kind, const Property *row) {
    const Kind shared = {.styled = kind->styled};
    const Property *documented =
        row->doc ? row : kind_property(&shared, kind_find_property(&shared, str_from(row->name)));
    return documented && documented->doc ? documented->doc : "";
}

void describe_property(Analysis *analysis, const Kind *kind, const Property *row) {
    Buffer *text = &analysis->text;
    buffer_format(text, "`%s`: ", row->name);
    property_write_type(row, text);
    bool has_default = !property_is_readonly(row) && !row->required && (row->default_doc || row->fallback);
    buffer_append_text(text, has_default                                  ? ". Default: "
                             : property_is_readonly(row) || row->required ? "; "
                                                                          : "");
    property_write_default(kind, row, text);
    buffer_format(text, "\n\n%s", property_doc(kind, row));
}

static bool find_function(Str name, const char **usage, const char **doc) {
    const SpecialFunction *special = special_find(name);
    const Builtin *forms = special ? NULL : builtin_find(name);
    *usage = special ? special->usage : forms ? forms->usage : NULL;
    *doc = special ? special->doc : forms ? forms->doc : NULL;
    return *usage != NULL;
}

bool describe_built_in(Analysis *analysis, Str name) {
    Buffer *text = &analysis->text;
    const char *usage, *doc;
    const NamedEasing *named = easing_find(name);
    Pixel pixel;
    for (const NamedValue *value = named_values; value->name; value++) {
        if (str_is(name, value->name)) {
            buffer_append_text(text, value->doc);
            return true;
        }
    }
    if (find_function(name, &usage, &doc)) {
        buffer_format(text, "```anim\n%s\n```\n%s", usage, doc);
    } else if (named) {
        buffer_format(text,
                      "An easing. After a quarter, a half and three quarters of the time, %.0f%%, %.0f%% and "
                      "%.0f%% of the change is done.",
                      100 * easing_apply(&named->easing, 0.25), 100 * easing_apply(&named->easing, 0.5),
                      100 * easing_apply(&named->easing, 0.75));
    } else if (color_from_name(name, &pixel)) {
        buffer_append_text(text, "The colour `");
        value_describe(value_color(color_from_pixel(pixel)), text);
        buffer_append_text(text, "`.");
    } else {
        return false;
    }
    return true;
}

static void describe_value(Analysis *analysis, const Note *note, const AstExpr *written) {
    if (!note || note->kind == TYPE_ERROR || note->kind == TYPE_MIXED) {
        return;
    }
    buffer_format(&analysis->text, "\n// %s%s", type_kind_name(note->kind),
                  note->changes ? ", which changes with time" : "");
    if (note->value && !note->differs && !(written && str_is(span_text(written->span), note->value))) {
        buffer_append_text(&analysis->text, ": ");
        describe_line(analysis, str_from(note->value));
    }
}

static void describe_entity(Analysis *analysis, const Mention *mention, const Entity *entity) {
    bool has_value = entity->kind != ENTITY_FUNCTION && entity->kind != ENTITY_COMPONENT &&
                     (entity->kind != ENTITY_NODE || mention->is_list);
    const AstExpr *valued = mention->expr                   ? mention->expr
                            : entity->kind == ENTITY_FORMAL ? NULL
                                                            : entity->value;
    const Note *note = has_value && valued ? note_of(analysis, valued->span) : NULL;
    buffer_append_text(&analysis->text, "```anim\n");
    describe_declaration(analysis, entity);
    describe_value(analysis, note, entity->value);
    buffer_append_text(&analysis->text, "\n```\n");
    describe_comment(analysis, entity);
}

static void describe_member(Analysis *analysis, const Mention *mention) {
    Shapes shapes = shapes_of(analysis, mention->expr->member.object);
    for (size_t i = 0; i < shapes.all.count; i++) {
        const Kind *kind = shapes.all.items[i].kind;
        int number = kind ? kind_find_property(kind, mention->name.symbol->text) : 0;
        if (number) {
            describe_property(analysis, kind, kind_property(kind, number));
            return;
        }
    }
    const Note *note = note_of(analysis, mention->expr->span);
    if (note && note->kind != TYPE_ERROR) {
        buffer_format(&analysis->text, "```anim\n.%s", mention->name.symbol->text.data);
        describe_value(analysis, note, NULL);
        buffer_append_text(&analysis->text, "\n```");
    }
}

static void describe_mention(Analysis *analysis, const Mention *mention) {
    Entities targets = mention_targets(analysis, mention);
    if (targets.count > 0) {
        describe_entity(analysis, mention, targets.items[0]);
    } else if (mention->role == MENTION_MEMBER) {
        describe_member(analysis, mention);
    } else if (mention->kind) {
        buffer_format(&analysis->text, "```anim\n%s { }\n```\n%s", mention->kind->name, mention->kind->doc);
    } else if (mention->want && (mention->role == MENTION_PROPERTY || mention->is_word)) {
        describe_property(analysis, mention->owner.kind, mention->want);
    } else if (mention->role == MENTION_NAME) {
        describe_built_in(analysis, mention->name.symbol->text);
    }
}

static void json_markdown(Analysis *analysis, Buffer *out) {
    buffer_append_text(out, "{\"kind\":\"markdown\",\"value\":");
    json_take_text(analysis, out);
    buffer_append_byte(out, '}');
}

void answer_hover(Analysis *analysis, const Query *query, Buffer *out) {
    const Mention *mention = mention_at(query->document, query->offset);
    if (mention) {
        describe_mention(analysis, mention);
    }
    if (!mention || analysis->text.length == 0) {
        buffer_append_text(out, "null");
        return;
    }
    buffer_append_text(out, "{\"contents\":");
    json_markdown(analysis, out);
    buffer_append_text(out, ",\"range\":");
    json_range(out, mention->name.span);
    buffer_append_byte(out, '}');
}

/* Signatures. */

/* The parameters have been written, and the label is in `analysis->text`. */
static void end_signature(Analysis *analysis, const Entity *entity, const char *doc, Buffer *out) {
    buffer_append_text(out, "],\"label\":");
    json_take_text(analysis, out);
    if (entity) {
        describe_comment(analysis, entity);
    } else {
        buffer_append_text(&analysis->text, doc);
    }
    buffer_append_text(out, ",\"documentation\":");
    json_markdown(analysis, out);
    buffer_append_byte(out, '}');
}

/* Reads one form of a usage such as `range(n), range(from, to[, step])`. Returns its number of parameters. */
static size_t write_usage(Analysis *analysis, const char **usage, const char *doc, Buffer *out) {
    size_t count = 0, start = 0;
    int depth = 0;
    bool in_parameter = false;
    json_next(out);
    buffer_append_text(out, "{\"parameters\":[");
    while (**usage) {
        char c = *(*usage)++;
        bool parts = depth == 1 && strchr(",[]) ", c);
        if (in_parameter && parts) {
            json_parameter(analysis, start, out);
            count++;
        } else if (!in_parameter && depth == 1 && !parts) {
            start = analysis->text.length;
        }
        in_parameter = depth > 0 && !parts;
        buffer_append_byte(&analysis->text, c);
        depth += (c == '(') - (c == ')');
        if (c == ')' && depth == 0) {
            break;
        }
    }
    *usage += strspn(*usage, ", ");
    *usage += strncmp(*usage, "or ", 3) == 0 ? 3 : 0;
    end_signature(analysis, NULL, doc, out);
    return count;
}

static void write_built_in_signatures(Analysis *analysis, const char *usage, const char *doc, size_t argument,
                                      Buffer *out) {
    size_t active = 0, count = 0;
    buffer_append_text(out, "{\"signatures\":[");
    for (size_t form = 0; *usage; form++) {
        size_t parameters = write_usage(analysis, &usage, doc, out);
        if (count <= argument) { /* no earlier form takes this many */
            active = form;
            count = parameters;
        }
    }
    buffer_format(out, "],\"activeSignature\":%zu,\"activeParameter\":%zu}", active,
                  argument < count || count == 0 ? argument : count - 1);
}

static void write_signature(Analysis *analysis, const Entity *entity, size_t argument, Buffer *out) {
    buffer_append_text(out, "{\"signatures\":[{\"parameters\":[");
    describe_definition(analysis, entity->item, out);
    end_signature(analysis, entity, NULL, out);
    buffer_format(out, "],\"activeSignature\":0,\"activeParameter\":%zu}", argument);
}

/* Past the last, which highlights none, if the statement sets no parameter. */
static size_t argument_number(const AstItem *component, Span statement) {
    size_t i = 0;
    while (i < component->definition.count &&
           !str_equal(span_text(component->definition.formals[i].name.span), span_text(statement))) {
        i++;
    }
    return i;
}

static bool write_signature_of(Analysis *analysis, const Document *document, const Opening *open,
                               Buffer *out) {
    const Symbol *name = symbol_intern(&analysis->symbols, span_text(open->head));
    const Mention *mention = mention_of(analysis, open->head);
    if (open->is_block) {
        const Entity *component = names_find_component(analysis, document->names, name);
        if (component) {
            write_signature(analysis, component, argument_number(component->item, open->statement), out);
        }
        return component != NULL;
    }
    if (open->closer != ')' || (mention && mention->role == MENTION_DECLARATION)) {
        return false;
    }
    const Visible *visible = names_find(analysis, mention ? mention->scope : document->names, name, NULL);
    const char *usage, *doc;
    if (visible && visible->entity->kind == ENTITY_FUNCTION) {
        write_signature(analysis, visible->entity, open->commas, out);
        return true;
    }
    if (!visible && find_function(name->text, &usage, &doc)) {
        write_built_in_signatures(analysis, usage, doc, open->commas, out);
        return true;
    }
    return false;
}

void answer_signature(Analysis *analysis, const Query *query, Buffer *out) {
    Cursor cursor = cursor_at(analysis, query->document, query->offset);
    for (size_t i = cursor.open.count; i-- > 0;) {
        const Opening *open = &cursor.open.items[i];
        if (open->head.source && write_signature_of(analysis, query->document, open, out)) {
            return;
        }
        if (open->is_block) {
            break;
        }
    }
    buffer_append_text(out, "null");
}
