#include "ast_text.h"

static void write_name(Buffer *out, AstName name) {
    buffer_format(out, " %s", name.symbol ? name.symbol->text.data : "_");
}

static void write_part(Buffer *out, const AstExpr *expr) {
    buffer_append_byte(out, ' ');
    ast_text_expr(out, expr);
}

static void write_parts(Buffer *out, AstExpr *const *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        write_part(out, parts[i]);
    }
}

#define WRITE_PARTS(out, ...)                                                                                \
    write_parts(out, (AstExpr *[]){__VA_ARGS__}, COUNT_OF(((AstExpr *[]){__VA_ARGS__})))

static void write_body(Buffer *out, const AstBlock *block) {
    buffer_append_byte(out, ' ');
    ast_text_block(out, block);
}

static void write_head(Buffer *out, const AstForHead *head) {
    write_name(out, head->key);
    write_name(out, head->item);
    write_part(out, head->source);
}

static void write_template(Buffer *out, const AstExpr *expr) {
    for (size_t i = 0; i < expr->text.count; i++) {
        const AstStringPart *part = &expr->text.parts[i];
        const FormatSpec *format = &part->format;
        if (!part->value) {
            buffer_format(out, " '%.*s'", STR_ARGS(part->text));
            continue;
        }
        write_part(out, part->value);
        if (format->align || format->style || format->width || format->grouped || format->has_precision) {
            buffer_format(out, ":%c%s%d%s.%d%c", format->align ? format->align : '_',
                          format->zero_padded ? "z" : "", format->width, format->grouped ? "," : "",
                          format->has_precision ? format->precision : -1,
                          format->style ? format->style : '_');
        }
    }
}

static void write_chain(Buffer *out, const AstExpr *expr) {
    static const char *const signs[] = {"or", "and", "==", "!=", "<", "<=", ">",
                                        ">=", "+",   "-",  "*",  "/", "%",  "^"};
    ast_text_expr(out, expr->chain.first);
    for (size_t i = 0; i < expr->chain.count; i++) {
        buffer_format(out, " %s", signs[expr->chain.links[i].op]);
        write_part(out, expr->chain.links[i].operand);
    }
}

static void write_compound(Buffer *out, const AstExpr *expr) {
    switch (expr->kind) {
    case AST_TEMPLATE:
        write_template(out, expr);
        break;
    case AST_CHAIN:
        write_chain(out, expr);
        break;
    case AST_CONDITIONAL:
        WRITE_PARTS(out, expr->conditional.condition, expr->conditional.then, expr->conditional.otherwise);
        break;
    case AST_VECTOR:
        WRITE_PARTS(out, expr->vector.x, expr->vector.y);
        break;
    case AST_LIST:
        write_parts(out, expr->list.items, expr->list.count);
        break;
    case AST_COMPREHENSION:
        write_part(out, expr->comprehension.item);
        for (const AstClause *clause = expr->comprehension.clauses; clause; clause = clause->next) {
            write_head(out, &clause->head);
            write_part(out, clause->filter);
        }
        break;
    case AST_RECORD:
        for (size_t i = 0; i < expr->record.count; i++) {
            write_name(out, expr->record.fields[i].key);
            write_part(out, expr->record.fields[i].value);
        }
        break;
    case AST_MEMBER:
        write_part(out, expr->member.object);
        write_name(out, expr->member.name);
        break;
    case AST_INDEX:
        WRITE_PARTS(out, expr->index.object, expr->index.index);
        break;
    case AST_CALL:
        write_part(out, expr->call.callee);
        write_parts(out, expr->call.arguments, expr->call.count);
        break;
    case AST_KEYS:
        buffer_format(out, " %d", (int)expr->keys.mode);
        write_part(out, expr->keys.easing);
        write_body(out, expr->keys.block);
        break;
    default:
        write_part(out, expr->operand);
    }
}

void ast_text_expr(Buffer *out, const AstExpr *expr) {
    static const char *const units[] = {"", "px", "s", "ms", "f", "deg", "turn", "rad"};
    static const char *const titles[] = {
        [AST_ERROR] = "ERROR",       [AST_SELF] = "SELF",
        [AST_SCENE] = "SCENE",       [AST_TEMPLATE] = "text",
        [AST_BRACKETS] = "brackets", [AST_NEGATE] = "neg",
        [AST_NOT] = "not",           [AST_CHAIN] = "",
        [AST_CONDITIONAL] = "?",     [AST_VECTOR] = "vector",
        [AST_LIST] = "list",         [AST_COMPREHENSION] = "each",
        [AST_RECORD] = "record",     [AST_MEMBER] = ".",
        [AST_INDEX] = "index",       [AST_CALL] = "call",
        [AST_KEYS] = "keys",
    };
    if (!expr) {
        buffer_append_byte(out, '_');
    } else if (expr->kind == AST_NUMBER) {
        buffer_format(out, "%g%s", expr->number.value, units[expr->number.unit]);
    } else if (expr->kind == AST_SIZE) {
        buffer_format(out, "%gx%g", expr->size.x, expr->size.y);
    } else if (expr->kind == AST_COLOR) {
        buffer_format(out, "#%08x", __builtin_bswap32(expr->color));
    } else if (expr->kind == AST_BOOL) {
        buffer_append_text(out, expr->boolean ? "TRUE" : "FALSE");
    } else if (expr->kind == AST_STRING) {
        buffer_format(out, "'%s'", expr->string.data);
    } else if (expr->kind == AST_NAME) {
        buffer_append_text(out, expr->name->text.data);
    } else if (expr->kind == AST_ERROR || expr->kind == AST_SELF || expr->kind == AST_SCENE) {
        buffer_append_text(out, titles[expr->kind]);
    } else {
        buffer_format(out, "(%s", titles[expr->kind]);
        write_compound(out, expr);
        buffer_append_byte(out, ')');
    }
}

static void write_definition(Buffer *out, const AstItem *item) {
    write_name(out, item->definition.name);
    for (size_t i = 0; i < item->definition.count; i++) {
        write_name(out, item->definition.formals[i].name);
        write_part(out, item->definition.formals[i].fallback);
    }
    if (item->kind == ITEM_FN) {
        write_part(out, item->definition.value);
    } else {
        write_body(out, item->definition.body);
    }
}

static void write_item(Buffer *out, const AstItem *item) {
    static const char *const titles[] = {
        "import", "param", "let",  "fn",   "component", "scene", "for",      "if",       "assert", "timeline",
        "set",    "node",  "step", "wait", "at",        "mark",  "together", "sequence", "key"};
    buffer_append_text(out, titles[item->kind]);
    switch (item->kind) {
    case ITEM_IMPORT:
        buffer_format(out, " %.*s", STR_ARGS(item->import.path));
        break;
    case ITEM_FN:
    case ITEM_COMPONENT:
        write_definition(out, item);
        break;
    case ITEM_SCENE:
    case ITEM_TOGETHER:
    case ITEM_SEQUENCE:
        write_body(out, item->block);
        break;
    case ITEM_FOR:
        write_head(out, &item->loop.head);
        write_body(out, item->loop.body);
        break;
    case ITEM_IF:
        write_part(out, item->branch.condition);
        write_body(out, item->branch.then);
        buffer_append_text(out, item->branch.chained ? " chained" : "");
        write_body(out, item->branch.otherwise);
        break;
    case ITEM_ASSERT:
        WRITE_PARTS(out, item->assertion.condition, item->assertion.time, item->assertion.message);
        break;
    case ITEM_TIMELINE:
        buffer_append_text(out, item->timeline.loops ? " loop" : "");
        write_body(out, item->timeline.body);
        break;
    case ITEM_NODE:
        write_name(out, item->node.kind);
        write_name(out, item->node.name);
        buffer_append_text(out, item->node.quoted ? " quoted" : "");
        write_body(out, item->node.body);
        break;
    case ITEM_STEP:
        WRITE_PARTS(out, item->step.target, item->step.value, item->step.duration, item->step.easing);
        break;
    case ITEM_WAIT:
    case ITEM_AT:
        write_part(out, item->time);
        break;
    case ITEM_KEY:
        WRITE_PARTS(out, item->key.time, item->key.value, item->key.easing);
        break;
    default:
        write_name(out, item->binding.name);
        write_part(out, item->binding.value);
    }
}

void ast_text_block(Buffer *out, const AstBlock *block) {
    buffer_append_byte(out, block ? '{' : '_');
    for (size_t i = 0; block && i < block->count; i++) {
        buffer_append_text(out, i > 0 ? "; " : "");
        write_item(out, block->items[i]);
    }
    buffer_append_text(out, block ? "}" : "");
}
