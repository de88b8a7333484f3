/* What the analysis's files share.
 *
 * Names are resolved from the syntax alone, since the checker never reaches an unused component or the other
 * side of an `if`. What only the checker can know, such as values, or which node a parameter holds, is noted
 * while it runs. Running out of memory or refusing a question leaves by longjmp, so all heap memory hangs off
 * the Analysis. */
#ifndef ANIM_CHECK_ANALYSIS_STATE_H
#define ANIM_CHECK_ANALYSIS_STATE_H

#include "base/utf8.h"
#include "check/analysis/analysis.h"
#include "check/expr/special_functions.h"

typedef struct Document Document;
typedef struct Entity Entity;
typedef struct Mention Mention;
typedef struct Names Names;

/* From a pair of numbers or addresses to a pointer. */
typedef struct {
    Symbols keys;
    ARENA_LIST(void *) values;
} Table;

/* One thing that may stand before a `.`: a node, a record or a vector. */
typedef struct {
    const Kind *kind;
    const Entity *component; /* of an instance, whose kind is `group` */
    const AstExpr *record;   /* where it is written */
    const Str *keys;         /* of a record that is written nowhere, such as a row of data */
    size_t key_count;
    bool is_vector;
} Shape;

typedef struct {
    ARENA_LIST(Shape) all;
    bool is_partial; /* it may be something else too */
} Shapes;

typedef enum {
    ENTITY_LET,
    ENTITY_PARAM,
    ENTITY_FUNCTION,
    ENTITY_COMPONENT,
    ENTITY_FORMAL,
    ENTITY_LOOP_VARIABLE,
    ENTITY_NODE,
    ENTITY_MARK,
    ENTITY_FIELD
} EntityKind;

/* What an author has named. Declarations of one name in one scope, as on both sides of an `if`, are one. */
struct Entity {
    EntityKind kind;
    const Mention *declaration; /* the first */
    size_t declaration_count;
    const AstItem *item;   /* that declares it; NULL for a field or a loop's variable */
    const AstExpr *value;  /* or its default; may be NULL */
    const AstExpr *record; /* of a field */
    const Entity *holder;  /* of a field: the `let` whose value is its record, or a record around that */
    Shapes shapes;         /* of a node */
    bool is_ambiguous;     /* some mention means this or something else, as an `if` decides */
};

typedef struct Visible {
    Entity *entity;
    bool is_list; /* of the nodes or marks that a loop makes */
    Span branch;  /* the side of an `if` that declares it, if any */
    struct Visible *next;
} Visible;

/* A scope, as the text alone shows it. */
struct Names {
    Names *parent;
    Visible *first;
};

typedef enum {
    MENTION_DECLARATION,
    MENTION_NAME, /* in an expression */
    MENTION_KIND,
    MENTION_PROPERTY, /* before a `:`, so also a component's argument */
    MENTION_MEMBER,
    MENTION_LABEL, /* of a `state` or an `each` */
    MENTION_FILE,  /* a string that names one */
    MENTION_IMPORT
} MentionRole;

/* A name in the text. */
struct Mention {
    MentionRole role;
    AstName name;
    size_t index;   /* in its document */
    Entity *entity; /* see mention_targets */
    const Names *scope;
    Shape owner;          /* the node that a property or a kind is written in */
    const Kind *kind;     /* that a kind or a label stands for */
    const AstExpr *expr;  /* of a name or a member */
    const Property *want; /* what belongs here: NULL for anything, or `unknown_want` */
    const Document *file; /* of an import */
    bool is_list, is_called, is_object, is_word, is_argument;
    bool starts_step, is_top_level, is_in_scene;
};

/* Only the checker can tell what belongs. */
extern const Property unknown_want;

typedef struct Finding Finding;

struct Document {
    Source source; /* first, so that a span leads to its document. The text is empty if it is unreadable */
    const char *identity; /* its resolved path, or its name in the standard library */
    const char *listed_as;
    bool is_library, is_readable;
    bool starts_with_bom;              /* which the editor counts as a column */
    ARENA_LIST(uint32_t) lines;        /* where each starts */
    uint32_t last_offset, last_column; /* of the latest position, for the next one on a long line */

    const AstFile *tree; /* NULL until it is opened */
    Names *names;
    ARENA_LIST(Mention *) mentions; /* in order */
    ARENA_LIST(const Mention *) imports;
    ARENA_LIST(const AstExpr *) colors;
    size_t visit; /* the latest search of imports that reached it */

    Diagnostics *diagnostics; /* of checking it as a scene; NULL until then */
    uint64_t randomness;      /* a digest of what seeds its calls of `random` */
    bool is_observed, users_checked;
    ARENA_LIST(const Finding *) findings;
};

/* What the checker made of one expression, over all the times that it came by. */
typedef struct {
    TypeKind kind;
    const char *value; /* as source, if it is a constant */
    uint64_t digest;
    bool differs, changes; /* from one use to the next; with time */
    bool as_word, as_name;
    WordSet words; /* those that would do in its place */
    Shapes shapes;
} Note;

/* A document's text, in place of what its file holds. */
typedef struct {
    const char *identity;
    Str text;
} Replacement;

/* Of the question under way. A draft shares its parent's. */
typedef struct {
    jmp_buf leave;
    Diagnostics *diagnostics;
    bool out_of_memory;
} Asking;

struct Analysis {
    Observer observer; /* first, for the checker to call */
    Project project;
    Arena arena;
    Symbols symbols;
    Asking *asking;
    bool is_broken;       /* memory ran out while it was being built */
    Checker *checker;     /* while one runs */
    Diagnostics *ignored; /* takes the reports that the checker will make again */
    Buffer bytes, text;

    ARENA_LIST(Document *) documents;
    ARENA_LIST(Replacement) replacements;
    Table by_identity, by_source, visible, members, mentions, shapes, notes, records;
    int import_depth;
    size_t visit, check_count;
    Document *checked;        /* the scene that the checker is running on */
    bool is_listed;           /* the project's paths have their documents */
    Analysis *draft, *parent; /* a draft owns its project's files */
};

/* A question's document and its place there. */
typedef struct {
    Document *document;
    uint32_t offset;
    const char *argument;
} Query;

typedef void AnswerFunction(Analysis *analysis, const Query *query, Buffer *out);
AnswerFunction answer_diagnostics, answer_completion, answer_hover, answer_signature, answer_definition,
    answer_references, answer_prepare_rename, answer_rename, answer_symbols, answer_colors;

static inline Document *span_document(Span span) {
    return (Document *)span.source;
}

static inline bool span_holds(Span outer, Span inner) {
    return outer.source == inner.source && outer.start <= inner.start && inner.end <= outer.end;
}

static inline uint64_t span_key(Span span) {
    return (uint64_t)span.start << 32 | span.end;
}

/* analysis.c */

_Noreturn void analysis_refuse(Analysis *analysis, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
_Noreturn void analysis_run_out(Analysis *analysis);
/* An analysis of the same project, for trying other text. It lasts until the next one, or the answer. */
Analysis *analysis_draft(Analysis *analysis);
/* NULL for none. */
void *table_find(const Table *table, const void *owner, uint64_t key);
void table_set(Analysis *analysis, Table *table, const void *owner, uint64_t key, const void *value);
/* Starts an item of a JSON array or object, with a comma unless it is the first. */
void json_next(Buffer *out);
/* Appends `analysis->text` as a JSON string, and empties it. */
void json_take_text(Analysis *analysis, Buffer *out);

/* documents.c */

/* Its text alone. A file that cannot be read gives an empty document. */
Document *document_read(Analysis *analysis, const char *path);
/* With its tree and names, and those of its imports. */
Document *document_open(Analysis *analysis, const char *path);
/* NULL if there is no such file, or if the scene may not read it. */
Document *document_import(Analysis *analysis, const Document *importer, Str name);
Document *document_in_library(Analysis *analysis, Str name);
/* Lets the files be read that this scene may read. */
void document_allow_roots(Analysis *analysis, const Document *scene);
/* Whether it is `other`, or imports that in any number of steps. */
bool document_reaches(Analysis *analysis, const Document *document, const Document *other);
void documents_open_all(Analysis *analysis);
/* Both clamp. The first counts UTF-16 units, and the second characters. */
uint32_t document_offset(const Document *document, int line, int column);
uint32_t document_offset_in_characters(const Document *document, int line, int column);
size_t span_line(Span span);
size_t utf16_length(Str text);
void json_uri(Buffer *out, const Document *document);
void json_range(Buffer *out, Span span);
void json_location(Buffer *out, Span span);

/* resolve.c and declare.c */

void document_resolve(Analysis *analysis, Document *document);
/* Outwards from `scope`, passing over `hidden`. */
const Visible *names_find(const Analysis *analysis, const Names *scope, const Symbol *name,
                          const Entity *hidden);
const Entity *names_find_component(const Analysis *analysis, const Names *scope, const Symbol *name);
/* The one that holds or touches the offset, or NULL. */
const Mention *mention_at(const Document *document, uint32_t offset);
const Mention *mention_of(const Analysis *analysis, Span span);

/* meaning.c */

typedef ARENA_LIST(const Entity *) Entities;

void shapes_add(Analysis *analysis, Shapes *shapes, Shape shape);
/* From the syntax alone; empty if that doesn't tell. */
Shapes shapes_written(Analysis *analysis, const AstExpr *expr);
Shapes shapes_of(Analysis *analysis, const AstExpr *expr);
/* The parameter or field of that name, or NULL. */
Entity *shape_member(const Analysis *analysis, Shape shape, const Symbol *name);
/* The author's entities that it stands for. Only a member may have several. */
Entities mention_targets(Analysis *analysis, const Mention *mention);
bool mention_means(Analysis *analysis, const Mention *mention, const Entity *entity);
/* NULL for none. */
const SpecialFunction *special_find(Str name);
const NamedEasing *easing_find(Str name);
bool name_is_built_in(Str name);

/* observe.c */

/* Fills in its diagnostics. */
void document_diagnose(Analysis *analysis, Document *scene);
/* The same, and takes notes even where syntax errors stop that. */
void document_observe(Analysis *analysis, Document *scene);
/* It first checks the scenes that use the expression's file. NULL if the checker never came by. */
const Note *note_of(Analysis *analysis, Span span);

/* cursor.c */

/* An open bracket, brace or string. */
typedef struct {
    char closer; /* `"` for a string */
    bool is_block;
    uint32_t start;
    Span head;      /* the name before a `(`, or the first word of a block's statement */
    Span statement; /* in a block, the first word of the present statement */
    size_t commas;
} Opening;

/* What the tokens before a place say of it, however broken they are. */
typedef struct {
    ARENA_LIST(Opening) open; /* outermost first; the first is the file */
    Span word;                /* that the place is in or touches; else empty, at the place */
    bool is_in_text;          /* of a string */
    bool is_in_literal;       /* or in a comment */
} Cursor;

Cursor cursor_at(Analysis *analysis, const Document *document, uint32_t offset);

/* describe.c: these append Markdown to `analysis->text`, but for the first two, which append plain text. */

void describe_line(Analysis *analysis, Str source);
void describe_declaration(Analysis *analysis, const Entity *entity);
void describe_comment(Analysis *analysis, const Entity *entity);
void describe_property(Analysis *analysis, const Kind *kind, const Property *row);
/* False, with nothing written, if there is no such name. */
bool describe_built_in(Analysis *analysis, Str name);

typedef struct {
    const char *name, *doc;
} NamedValue;

/* Ends with a NULL name. */
extern const NamedValue named_values[];

#endif
