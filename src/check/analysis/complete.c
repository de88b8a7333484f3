/* Completion. The half-typed statement is mended around a stand-in name, in a draft of the file, until the
 * parser keeps it. The stand-in's mention then tells what belongs there, and which names are in sight. */
#include "check/analysis/state.h"
#include "check/expand/library.h"
#include "scene/kinds/each.h"
#include "scene/kinds/text.h"
#include "scene/sprite.h"
#include "syntax/lexer.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define STAND_IN "z_z"
#define MOST_FILES 5000

/* The protocol's CompletionItemKind. */
enum {
    ICON_FUNCTION = 3,
    ICON_FIELD = 5,
    ICON_VARIABLE = 6,
    ICON_CLASS = 7,
    ICON_MODULE = 9,
    ICON_PROPERTY = 10,
    ICON_KEYWORD = 14,
    ICON_COLOR = 16,
    ICON_FILE = 17,
    ICON_FOLDER = 19,
    ICON_WORD = 20,
    ICON_CONSTANT = 21
};

typedef struct {
    Analysis *draft;
    Buffer *out;
    Span replaced;      /* in the real document */
    const char *suffix; /* after a property's name */
    int rank;           /* lower comes first */
    Table offered;
} Offers;

/* Its documentation is what has been described, if anything. A name that is hidden or repeated is dropped. */
static void offer_as(Offers *offers, Str label, int icon, const char *inserted) {
    Analysis *draft = offers->draft;
    Buffer *out = offers->out;
    uint32_t id = symbol_intern(&draft->symbols, label)->id;
    bool is_kind = icon == ICON_CLASS; /* `image` is a kind and a property */
    if (table_find(&offers->offered, is_kind ? offers : NULL, id) || str_is(label, STAND_IN)) {
        buffer_clear(&draft->text);
        return;
    }
    table_set(draft, &offers->offered, is_kind ? offers : NULL, id, offers);
    json_next(out);
    buffer_append_text(out, "{\"label\":");
    utf8_append_json(out, label);
    buffer_format(out, ",\"kind\":%d,\"sortText\":", icon);
    utf8_append_json(out, arena_format(&draft->arena, "%d%.*s", offers->rank, STR_ARGS(label)));
    if (draft->text.length > 0 || draft->text.failed) {
        buffer_append_text(out, ",\"documentation\":{\"kind\":\"markdown\",\"value\":");
        json_take_text(draft, out);
        buffer_append_byte(out, '}');
    }
    buffer_append_text(out, ",\"textEdit\":{\"range\":");
    json_range(out, offers->replaced);
    buffer_append_text(out, ",\"newText\":");
    utf8_append_json(out, str_from(inserted));
    buffer_append_text(out, "}}");
}

static void offer(Offers *offers, const char *label, int icon) {
    const char *suffix = icon == ICON_PROPERTY ? offers->suffix : "";
    offer_as(offers, str_from(label), icon, arena_format(&offers->draft->arena, "%s%s", label, suffix).data);
}

/* `words` are parted by spaces. */
static void offer_list(Offers *offers, const char *words, int icon) {
    while (*words) {
        size_t length = strcspn(words, " ");
        offer(offers, arena_str(&offers->draft->arena, (Str){words, length}).data, icon);
        words += length + (words[length] == ' ');
    }
}

static void offer_entity(Offers *offers, const Entity *entity, int icon) {
    Analysis *draft = offers->draft;
    buffer_append_text(&draft->text, "```anim\n");
    describe_declaration(draft, entity);
    buffer_append_text(&draft->text, "\n```\n");
    describe_comment(draft, entity);
    offer(offers, entity->declaration->name.symbol->text.data, icon);
}

/* Only these can follow a `.`. */
static bool is_one_word(Str text) {
    Lexer lexer = {.source = &(Source){"", text}};
    lexer_advance(&lexer);
    return token_is_word(&lexer.token) && lexer.token.end - lexer.token.start == text.length;
}

static void offer_properties(Offers *offers, const Kind *kind, bool to_set) {
    for (int number = kind_first_property(kind); number < kind_property_limit(kind); number++) {
        const Property *row = kind_property(kind, number);
        if (row && row->name && !property_is_hidden(row) && !(to_set && property_is_readonly(row))) {
            offers->rank = number >= NODE_OWN ? 1 : 2;
            describe_property(offers->draft, kind, row);
            offer(offers, row->name, ICON_PROPERTY);
        }
    }
}

static void offer_shape(Offers *offers, Shape shape, bool to_set) {
    const AstItem *component = shape.component ? shape.component->item : NULL;
    offers->rank = 0;
    for (size_t i = 0; component && component->kind == ITEM_COMPONENT && i < component->definition.count;
         i++) {
        const Symbol *name = component->definition.formals[i].name.symbol;
        if (name) {
            offer_entity(offers, shape_member(offers->draft, shape, name), ICON_PROPERTY);
        }
    }
    for (size_t i = 0; shape.record && i < shape.record->record.count; i++) {
        const Symbol *name = shape.record->record.fields[i].key.symbol;
        if (name && is_one_word(name->text)) {
            offer_entity(offers, shape_member(offers->draft, shape, name), ICON_FIELD);
        }
    }
    for (size_t i = 0; i < shape.key_count; i++) {
        if (is_one_word(shape.keys[i])) {
            offer(offers, shape.keys[i].data, ICON_FIELD);
        }
    }
    offer_list(offers, shape.is_vector ? "x y" : "", ICON_FIELD);
    if (shape.kind) {
        offer_properties(offers, shape.kind, to_set);
    }
}

static void offer_members(Offers *offers, const Mention *mention) {
    Shapes shapes = shapes_of(offers->draft, mention->expr->member.object);
    for (size_t i = 0; i < shapes.all.count; i++) {
        offer_shape(offers, shapes.all.items[i], false);
    }
}

#define ENTITIES(kind) (1U << (kind))

static void offer_visible(Offers *offers, const Names *scope, unsigned kinds) {
    for (; scope; scope = scope->parent) {
        for (const Visible *visible = scope->first; visible; visible = visible->next) {
            EntityKind kind = visible->entity->kind;
            if (kinds & ENTITIES(kind)) {
                offer_entity(offers, visible->entity,
                             kind == ENTITY_COMPONENT  ? ICON_CLASS
                             : kind == ENTITY_FUNCTION ? ICON_FUNCTION
                                                       : ICON_VARIABLE);
            }
        }
    }
}

static bool may_hold(const Kind *parent, const Kind *child) {
    return child == &each_kind    ? parent == &text_kind
           : child == &state_kind ? parent == &sprite_kind
           : child == &mask_kind  ? parent && parent->is_group
                                  : true;
}

static void offer_statements(Offers *offers, const Mention *mention) {
    Shape owner = mention->owner;
    bool is_in_file = owner.kind == &scene_kind && !mention->is_in_scene;
    owner.component = mention->is_argument ? owner.component : NULL;
    if (!is_in_file) {
        offer_shape(offers, owner, true);
    }
    offers->rank = 3;
    if (!mention->is_in_scene && owner.kind != &each_kind) {
        offer_visible(offers, mention->scope, ENTITIES(ENTITY_COMPONENT));
        for (const Kind *const *kind = node_kinds; *kind; kind++) {
            if (may_hold(owner.kind, *kind)) {
                buffer_append_text(&offers->draft->text, (*kind)->doc);
                offer(offers, (*kind)->name, ICON_CLASS);
            }
        }
        offer(offers, "timeline", ICON_KEYWORD);
    }
    offers->rank = 4;
    offer_list(offers, "let for if assert", ICON_KEYWORD);
    offer_list(offers, mention->is_top_level ? "import param fn component scene" : "", ICON_KEYWORD);
}

static void offer_built_in(Offers *offers, const char *name, int icon) {
    describe_built_in(offers->draft, str_from(name));
    offer(offers, name, icon);
}

static void offer_functions(Offers *offers) {
    for (const BuiltinGroup *group = builtin_groups; group->title; group++) {
        for (const Builtin *form = group->forms; form->name; form++) {
            if (form->usage) {
                offer_built_in(offers, form->name, ICON_FUNCTION);
            }
        }
    }
    for (const SpecialFunction *special = special_functions; special->name; special++) {
        offer_built_in(offers, special->name, ICON_FUNCTION);
    }
}

static void offer_words(Offers *offers, WordSet words) {
    for (int word = 0; word < WORD_COUNT; word++) {
        if (words & WORD_MASK(word)) {
            offer(offers, word_name(word), ICON_WORD);
        }
    }
}

static bool follows_word(Span span, const char *word) {
    Str before = {span.source->text.data, span.start};
    size_t length = strlen(word);
    while (before.length > 0 && char_is_blank(before.data[before.length - 1])) {
        before.length--;
    }
    return before.length > length && char_is_blank(before.data[before.length - length - 1]) &&
           memcmp(before.data + before.length - length, word, length) == 0;
}

static void offer_values(Offers *offers, const Mention *mention) {
    const Property *want = mention->want;
    const Note *note = want == &unknown_want ? note_of(offers->draft, mention->name.span) : NULL;
    offer_words(offers, note ? note->words : want ? want->words : 0);
    offers->rank = 1;
    offer_visible(offers, mention->scope, ~ENTITIES(ENTITY_COMPONENT));
    if (want && want->type == TYPE_WORD) {
        return;
    }
    offers->rank = follows_word(mention->name.span, "with") ? 0 : 4;
    for (const NamedEasing *named = named_easings; named->name; named++) {
        offer_built_in(offers, named->name, ICON_CONSTANT);
    }
    offers->rank = 3;
    for (const NamedValue *value = named_values; value->name; value++) {
        offer_built_in(offers, value->name, ICON_CONSTANT);
    }
    offer_list(offers, "true false self scene keys not", ICON_KEYWORD);
    offer_functions(offers);
    bool is_paint = want && (want->type == TYPE_COLOR || want->type == TYPE_PAINT);
    offers->rank = is_paint ? 2 : 5;
    for (size_t i = 0; (is_paint || !want || want == &unknown_want) && color_name_at(i); i++) {
        offer_built_in(offers, color_name_at(i), ICON_COLOR);
    }
    offer_words(offers, mention->is_argument ? ~(WordSet)0 : 0);
}

static void offer_steps(Offers *offers, const Mention *mention) {
    offer_visible(offers, mention->scope,
                  ENTITIES(ENTITY_LET) | ENTITIES(ENTITY_NODE) | ENTITIES(ENTITY_FORMAL) |
                      ENTITIES(ENTITY_LOOP_VARIABLE));
    offer_list(offers, "wait at mark together sequence let for if self scene", ICON_KEYWORD);
}

/* Files. */

typedef struct {
    Buffer names; /* each ends in NUL, and a folder's in a slash before that */
    size_t count;
    const char *folder;
    bool imports;
} Listing;

/* It uses no arena, since a longjmp from here would leave the folder open. */
static bool list_entry(void *context, const char *name, FileKind kind) {
    Listing *listing = context;
    char path[PATH_MAX];
    bool is_folder =
        kind == FILE_FOLDER ||
        (kind != FILE_REGULAR && snprintf(path, sizeof path, "%s/%s", listing->folder, name) < PATH_MAX &&
         file_is(path, FILE_FOLDER));
    const char *dot = strrchr(name, '.');
    bool is_scene = dot && str_is_any_case(str_from(dot), ".anim");
    if (name[0] != '.' && utf8_valid_prefix(str_from(name)) == strlen(name) &&
        (is_folder || is_scene || !listing->imports)) {
        buffer_format(&listing->names, "%s%s%c", name, is_folder ? "/" : "", '\0');
        listing->count++;
    }
    return listing->count < MOST_FILES;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *escaped(Analysis *analysis, const char *name) {
    char *text = arena_alloc(&analysis->arena, 2 * strlen(name) + 1), *end = text;
    for (; *name; name++) {
        if (strchr("\"\\{\n", *name)) {
            *end++ = '\\';
        }
        *end++ = *name == '\n' ? 'n' : *name;
    }
    return text;
}

static void offer_folder(Offers *offers, const char *folder, bool imports) {
    Analysis *draft = offers->draft;
    Listing listing = {draft->bytes, .folder = folder, .imports = imports};
    buffer_clear(&listing.names);
    folder_list(folder, list_entry, &listing);
    draft->bytes = listing.names;
    if (listing.names.failed) {
        analysis_run_out(draft);
    }
    const char **names = arena_array(&draft->arena, listing.count, sizeof *names);
    const char *next = listing.names.data;
    for (size_t i = 0; i < listing.count; i++, next += strlen(next) + 1) {
        names[i] = next;
    }
    qsort((void *)names, listing.count, sizeof *names, compare_names);
    for (size_t i = 0; i < listing.count; i++) {
        offer_as(offers, str_from(names[i]), strchr(names[i], '/') ? ICON_FOLDER : ICON_FILE,
                 escaped(draft, names[i]));
    }
}

/* `offers->replaced` is what has been typed of the string. */
static void offer_files(Offers *offers, const Mention *mention) {
    Analysis *draft = offers->draft;
    for (const LibraryFile *file = library_files; mention->role == MENTION_IMPORT && file->name; file++) {
        offer(offers, file->name, ICON_MODULE);
    }
    bool is_font = mention->want && mention->want->name && strcmp(mention->want->name, "font") == 0;
    offer_list(offers, is_font ? "sans mono inter" : "", ICON_WORD);
    Str typed = span_text(offers->replaced);
    const char *slash = str_find_last(typed, '/');
    typed.length = slash ? (size_t)(slash + 1 - typed.data) : 0;
    offers->replaced.start += (uint32_t)typed.length;
    offers->rank = 1;
    const Document *document = span_document(mention->name.span);
    const char *folder = path_beside(&draft->arena, document->source.name,
                                     arena_format(&draft->arena, "%.*s.", STR_ARGS(typed)));
    document_allow_roots(draft, document);
    if (files_has_named(draft->project.files, folder)) {
        offer_folder(offers, folder, mention->role == MENTION_IMPORT);
    }
}

/* Mending. */

/* What may be missing from a property or a key, a step, a node or a head, and a choice. */
static const char *const endings[] = {"", ": 0", " = 0", " {}", " : 0"};

typedef enum {
    MEND_IN_PLACE,
    MEND_LINE, /* closes the statement's brackets, and drops the rest of the line */
    MEND_FILE, /* closes all, and drops the rest of the file */
    MEND_COUNT
} Mending;

static void close_up_to(Buffer *text, const Cursor *cursor, size_t *open, bool blocks_too) {
    for (; *open > 1 && (blocks_too || !cursor->open.items[*open - 1].is_block); --*open) {
        buffer_append_byte(text, cursor->open.items[*open - 1].closer);
    }
}

/* The parser takes `circle ball`, with no block yet, for a property that lacks its colon. */
static bool lacks_colon(const Mention *mention) {
    const Document *document = span_document(mention->name.span);
    const Mention *before = mention->index > 0 ? document->mentions.items[mention->index - 1] : NULL;
    const char *after = before ? document->source.text.data + before->name.span.end : "";
    return before && before->role == MENTION_PROPERTY &&
           after + strspn(after, " \t") == span_text(mention->name.span).data;
}

/* The stand-in's mention, or NULL if the parser still drops it. */
static const Mention *try_mending(Analysis *analysis, const Cursor *cursor, Mending mending,
                                  const char *ending) {
    const Document *document = span_document(cursor->word);
    const char *source = document->source.text.data, *rest = source + cursor->word.end;
    Analysis *draft = analysis_draft(analysis);
    Buffer *text = &draft->text;
    size_t open = mending == MEND_IN_PLACE ? 0 : cursor->open.count;
    buffer_append(text, source, cursor->word.start);
    buffer_append_text(text, STAND_IN);
    close_up_to(text, cursor, &open, false);
    buffer_append_text(text, ending);
    if (mending == MEND_FILE) {
        close_up_to(text, cursor, &open, true);
    } else {
        buffer_append_text(text, mending == MEND_LINE ? rest + strcspn(rest, "\n") : rest);
    }
    if (text->failed) {
        analysis_run_out(analysis);
    }
    ARENA_PUSH(&draft->arena, draft->replacements,
               ((Replacement){document->identity, arena_str(&draft->arena, buffer_str(text))}));
    buffer_clear(text);
    const Mention *mention = mention_at(document_open(draft, document->source.name), cursor->word.start + 1);
    return mention && mention->name.span.end > cursor->word.start + 1 && !lacks_colon(mention) ? mention
                                                                                               : NULL;
}

static const Mention *mend(Analysis *analysis, const Cursor *cursor) {
    for (Mending mending = MEND_IN_PLACE; mending < MEND_COUNT; mending++) {
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            const Mention *mention = try_mending(analysis, cursor, mending, endings[i]);
            if (mention) {
                return mention;
            }
        }
    }
    return NULL;
}

static void offer_all(Offers *offers, const Mention *mention, bool is_in_text) {
    if (is_in_text) {
        if (mention->role == MENTION_FILE || mention->role == MENTION_IMPORT) {
            offer_files(offers, mention);
        }
    } else if (mention->role == MENTION_MEMBER) {
        offer_members(offers, mention);
    } else if (mention->role == MENTION_NAME) {
        (mention->starts_step ? offer_steps : offer_values)(offers, mention);
    } else if (mention->role == MENTION_KIND || mention->role == MENTION_PROPERTY) {
        const char *after = offers->replaced.source->text.data + offers->replaced.end;
        offers->suffix = after[strspn(after, " \t")] == ':' ? "" : ": ";
        offer_statements(offers, mention);
    } else if (mention->role == MENTION_LABEL && mention->kind == &each_kind) {
        offer_list(offers, "letter word line", ICON_WORD);
    }
}

/* After a whole value on its line, only the words that join values can come. */
static void offer_joining_words(Offers *offers) {
    offer_list(offers, "over with and or in at if for else loop pingpong", ICON_KEYWORD);
}

void answer_completion(Analysis *analysis, const Query *query, Buffer *out) {
    Cursor cursor = cursor_at(analysis, query->document, query->offset);
    buffer_append_byte(out, '[');
    if (!cursor.is_in_literal && !query->document->is_library) {
        const Mention *mention = mend(analysis, &cursor);
        Offers offers = {analysis->draft, out, cursor.word, .suffix = ""};
        if (cursor.is_in_text) {
            offers.replaced.start = cursor.open.items[cursor.open.count - 1].start + 1;
        }
        if (mention) {
            offer_all(&offers, mention, cursor.is_in_text);
        } else if (!cursor.is_in_text && cursor.word.end > cursor.word.start) {
            offer_joining_words(&offers);
        }
    }
    buffer_append_byte(out, ']');
}
