/* The syntax tree of grammar/anim.ebnf. It knows no node kind, property or function. */
#ifndef ANIM_SYNTAX_AST_H
#define ANIM_SYNTAX_AST_H

#include "base/color.h"
#include "base/format_spec.h"
#include "base/geometry.h"
#include "base/source.h"
#include "base/symbol.h"

typedef struct AstExpr AstExpr;
typedef struct AstItem AstItem;

/* `symbol` is in NFC, and NULL where an optional name is absent. */
typedef struct {
    const Symbol *symbol;
    Span span;
} AstName;

/* The statements of a file, node, timeline or `keys`. The span includes the braces. */
typedef struct {
    AstItem **items;
    size_t count;
    Span span;
} AstBlock;

/* `for item in source`, or `for key, item in source` */
typedef struct {
    AstName key, item;
    AstExpr *source;
} AstForHead;

/* One `for` of a comprehension, with its `if` or NULL. The next one runs inside it. */
typedef struct AstClause {
    AstForHead head;
    AstExpr *filter;
    struct AstClause *next;
} AstClause;

typedef enum {
    UNIT_NONE,
    UNIT_PX,
    UNIT_S,
    UNIT_MS,
    UNIT_FRAMES,
    UNIT_DEG,
    UNIT_TURN,
    UNIT_RAD
} AstUnit;

typedef enum {
    OP_OR,
    OP_AND,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_POWER,
} AstOperator;

typedef struct {
    AstOperator op;
    Span op_span;
    AstExpr *operand;
} AstLink;

/* Literal text with its escapes undone, or `{value:format}`. */
typedef struct {
    Str text;
    AstExpr *value;
    FormatSpec format;
} AstStringPart;

/* A quoted key is interned as written; a bare one is in NFC. */
typedef struct {
    AstName key;
    AstExpr *value;
} AstField;

typedef enum {
    KEYS_ONCE,
    KEYS_LOOP,
    KEYS_PINGPONG
} AstKeysMode;

typedef enum {
    AST_ERROR, /* already reported */
    AST_NUMBER,
    AST_SIZE,
    AST_COLOR,
    AST_BOOL,
    AST_STRING,   /* plain or raw */
    AST_TEMPLATE, /* a string with at least one `{}` */
    AST_NAME,
    AST_SELF,
    AST_SCENE,
    AST_BRACKETS,
    AST_NEGATE,
    AST_NOT,
    AST_CHAIN,
    AST_CONDITIONAL,
    AST_VECTOR,
    AST_LIST,
    AST_COMPREHENSION,
    AST_RECORD,
    AST_MEMBER,
    AST_INDEX,
    AST_CALL,
    AST_KEYS,
} AstExprKind;

/* The parser's limit on nesting bounds the height of the tree, so it is safe to walk by recursion. */
struct AstExpr {
    AstExprKind kind;
    Span span;
    union {
        struct {
            double value;
            AstUnit unit;
        } number; /* as written: 250 for `250ms` */
        Vec2 size;
        Pixel color;
        bool boolean;
        Str string; /* escapes undone, raw strings trimmed; ends in NUL */
        struct {
            AstStringPart *parts;
            size_t count;
        } text;
        const Symbol *name;
        AstExpr *operand; /* brackets, negate, not */
        /* Operators of one precedence, applied from the left; flat, so that long sums make no tall trees.
         * Comparisons and `^` have one link. */
        struct {
            AstExpr *first;
            AstLink *links;
            size_t count;
        } chain;
        struct {
            AstExpr *condition, *then, *otherwise;
        } conditional;
        struct {
            AstExpr *x, *y;
        } vector;
        struct {
            AstExpr **items;
            size_t count;
        } list;
        struct {
            AstExpr *item;
            AstClause *clauses;
        } comprehension;
        struct {
            AstField *fields;
            size_t count;
        } record;
        struct {
            AstExpr *object;
            AstName name;
        } member;
        struct {
            AstExpr *object, *index;
        } index;
        struct {
            AstExpr *callee;
            AstExpr **arguments;
            size_t count;
        } call;
        struct {
            AstKeysMode mode;
            AstExpr *easing;
            AstBlock *block;
        } keys;
    };
};

typedef struct {
    AstName name;
    AstExpr *fallback; /* the default, or NULL */
} AstFormal;

typedef enum {
    ITEM_IMPORT,
    ITEM_PARAM,
    ITEM_LET,
    ITEM_FN,
    ITEM_COMPONENT,
    ITEM_SCENE,
    ITEM_FOR,
    ITEM_IF,
    ITEM_ASSERT,
    ITEM_TIMELINE,
    ITEM_PROPERTY,
    ITEM_NODE,
    /* Only in timelines, beside let, for and if. */
    ITEM_STEP,
    ITEM_WAIT,
    ITEM_AT,
    ITEM_MARK,
    ITEM_TOGETHER,
    ITEM_SEQUENCE,
    /* Only in `keys`, beside let, for and if. */
    ITEM_KEY,
} AstItemKind;

/* Optional parts are NULL when absent. */
struct AstItem {
    AstItemKind kind;
    Span span;
    union {
        struct {
            Str path;
            Span path_span;
        } import;
        struct {
            AstName name;
            AstExpr *value;
        } binding; /* param, let, property; a mark has no value */
        /* A fn has `value`, a component `body`. */
        struct {
            AstName name;
            AstFormal *formals;
            size_t count;
            AstExpr *value;
            AstBlock *body;
        } definition;
        AstBlock *block; /* scene, together, sequence */
        struct {
            AstForHead head;
            AstBlock *body;
        } loop;
        /* With `else if`, `otherwise` holds just that `if`, and `chained` is set. */
        struct {
            AstExpr *condition;
            AstBlock *then, *otherwise;
            bool chained;
        } branch;
        struct {
            AstExpr *condition, *time, *message;
        } assertion;
        struct {
            bool loops;
            AstBlock *body;
        } timeline;
        /* A quoted name is interned without its quotes. */
        struct {
            AstName kind, name;
            bool quoted;
            AstBlock *body;
        } node;
        /* `target -> value over duration with easing`; `target = value` has no duration. */
        struct {
            AstExpr *target, *value, *duration, *easing;
        } step;
        AstExpr *time; /* wait, at */
        struct {
            AstExpr *time, *value, *easing;
        } key;
    };
};

typedef struct {
    const Source *source;
    AstBlock body;
    Span *comments; /* in order, each with its markers */
    size_t comment_count;
    bool has_errors;
    /* Statements were dropped or brackets guessed, so checking this tree would report mistakes that are not
     * there. */
    bool is_partial;
} AstFile;

/* Visits what lies directly within a part of the tree; a visitor goes deeper by calling these again. */

/* The first member of a walk's own state. Parts that are absent are not visited. */
typedef struct AstVisitor AstVisitor;
struct AstVisitor {
    void (*expr)(AstVisitor *visitor, const AstExpr *expr);
    void (*item)(AstVisitor *visitor, const AstItem *item);
};

void ast_walk_expr(AstVisitor *visitor, const AstExpr *expr);
void ast_walk_item(AstVisitor *visitor, const AstItem *item);
void ast_walk_block(AstVisitor *visitor, const AstBlock *block);

#endif
