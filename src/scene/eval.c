/* Evaluates expressions, computing each slot at most once per moment. */
#include "scene/eval.h"

#include "base/limits.h"
#include "base/number.h"
#include "scene/kinds/emitter.h"

#include <stdio.h>

/* A long chain of slots is cut into stretches that fit the C stack: on getting too deep, the slot that is
 * needed joins this list, the stack unwinds, and the list is worked off from its end. Shallow chains never
 * pay for it. */
#define BACKLOG_STARTS_AT 16
#define FEW_ARGUMENTS 4

typedef struct SlotBacklog {
    jmp_buf resume;
    ARENA_LIST(const Slot *) slots;
} SlotBacklog;

static _Noreturn void leave(Eval *eval, Span span) {
    eval->problem_span = span;
    eval->active_count = 0;
    eval->backlog = NULL;
    longjmp(*eval->failure, 1);
}

void eval_fail(Eval *eval, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(eval->problem, sizeof eval->problem, format, arguments);
    va_end(arguments);
    leave(eval, span);
}

void call_fail(const Call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call->eval->problem, sizeof call->eval->problem, format, arguments);
    va_end(arguments);
    leave(call->eval, call->span);
}

void eval_charge(Eval *eval, size_t operations, Span span) {
    eval->operations += operations;
    if (eval->operations > eval->operation_limit) {
        eval_fail(eval, span, "%s", eval->over_limit);
    }
}

void call_charge(const Call *call, size_t operations) {
    eval_charge(call->eval, operations, call->span);
}

Items *call_new_items(const Call *call, double count) {
    if (!(count <= LIMIT_LIST_ITEMS)) {
        call_fail(call, "this list would pass the limit of 10 million items");
    }
    call_charge(call, (size_t)count);
    return items_create(call->arena, (size_t)count);
}

char *call_new_string(const Call *call, size_t length) {
    if (length > LIMIT_STRING_BYTES) {
        call_fail(call, "this string would pass the limit of 16 MiB");
    }
    call_charge(call, length / 16);
    return arena_alloc(call->arena, length + 1);
}

const Copy *node_copy(const Eval *eval, const Node *node) {
    return &eval->copies[node->copied_by->index];
}

double node_time(const Eval *eval, const Node *node) {
    double time = clock_from_scene(node_clock_now(eval, node), eval->time);
    return time > 0 ? time : 0;
}

bool node_is_gone(Eval *eval, const Node *node) {
    if (!number_less(eval->time, node_finish(eval, node))) {
        return true;
    }
    for (const Node *body = node->destroyable; body; body = body->parent->destroyable) {
        eval_charge(eval, 1, node->span);
        const BodyState *state = &eval->bodies[body->body->index];
        if (eval->between_frames ? state->before.destroyed : state->now.destroyed) {
            return true;
        }
    }
    return false;
}

bool node_exists(Eval *eval, const Node *node) {
    return !number_less(eval->time, node_begin(eval, node)) && !node_is_gone(eval, node);
}

static Value blend(Eval *eval, Value from, Value to, double u, Span span) {
    Call call = {.eval = eval, .arena = eval->arena, .span = span};
    if (!value_can_lerp(&call, from, to)) {
        return from;
    }
    Value value = value_lerp(&call, from, to, u);
    bool scalar = value.kind == TYPE_NUMBER || value.kind == TYPE_ANGLE;
    if ((scalar && !isfinite(value.number)) ||
        (value.kind == TYPE_VECTOR && !isfinite(value.vector.x - value.vector.y))) {
        eval_fail(eval, span, "the result is too large to hold");
    }
    return value;
}

Value track_value(Eval *eval, const Track *track, Span span) {
    double elapsed = eval->time - track->start;
    if (track->switches || !number_less(elapsed, track->duration)) {
        return track->to.value;
    }
    double u = number_less(0, elapsed) ? easing_apply(track->easing, elapsed / track->duration) : 0;
    return blend(eval, track->from.value, track->to.value, u, span);
}

static void compute_slot(Eval *eval, const Slot *slot) {
    if (++eval->operations > eval->operation_limit) {
        eval_charge(eval, 0, slot->expr->span);
    }
    if (slot->expr->kind == TYPE_NUMBER && !slot->owner &&
        slot->track < 0) { /* most are, and a double comes back in a register */
        eval->active[eval->active_count++] = slot;
        double number = eval_number(eval, slot->expr);
        eval->active_count--;
        SlotCache *cache = &eval->slots[slot->index];
        cache->value.kind = TYPE_NUMBER;
        cache->value.number = number;
        cache->moment = eval->moment;
        return;
    }
    Value value;
    if (slot->owner && eval->last_values[slot->last_value].value.kind != TYPE_ERROR &&
        node_is_gone(eval, slot->owner)) {
        value = eval->last_values[slot->last_value].value;
    } else if (slot->track >= 0 && eval->tracks[slot->track].active) {
        value = track_value(eval, &eval->tracks[slot->track], slot->expr->span);
    } else {
        eval->active[eval->active_count++] = slot;
        value = eval_value(eval, slot->expr);
        eval->active_count--;
    }
    eval->slots[slot->index] = (SlotCache){value, eval->moment};
}

static __attribute__((noinline)) void work_off_backlog(Eval *eval, const Slot *first) {
    eval->backlog = ARENA_NEW(eval->arena, SlotBacklog);
    ARENA_PUSH(eval->arena, eval->backlog->slots, first);
    if (setjmp(eval->backlog->resume)) {
        eval->active_count = BACKLOG_STARTS_AT;
    }
    while (eval->backlog->slots.count > 0) {
        compute_slot(eval, eval->backlog->slots.items[eval->backlog->slots.count - 1]);
        eval->backlog->slots.count--;
    }
    eval->backlog = NULL;
}

static const Value *read_slot(Eval *eval, const Slot *slot) {
    const SlotCache *cache = &eval->slots[slot->index];
    if (cache->moment == eval->moment) {
        return &cache->value;
    }
    if (eval->active_count >= BACKLOG_STARTS_AT && !eval->backlog) {
        work_off_backlog(eval, slot);
    } else if (eval->active_count == EVAL_MAX_ACTIVE) {
        /* Those on the way to it join too, so that each starts again with room for all else that it reads. */
        for (int i = BACKLOG_STARTS_AT + 1; i < EVAL_MAX_ACTIVE; i++) {
            ARENA_PUSH(eval->arena, eval->backlog->slots, eval->active[i]);
        }
        ARENA_PUSH(eval->arena, eval->backlog->slots, slot);
        longjmp(eval->backlog->resume, 1);
    } else {
        compute_slot(eval, slot);
    }
    return &cache->value;
}

bool eval_is_computing(const Eval *eval, const Expr *expr) {
    for (int i = 0; expr->op == EXPR_SLOT && i < eval->active_count; i++) {
        if (eval->active[i] == expr->slot) {
            return true;
        }
    }
    return false;
}

static _Noreturn void fail_arithmetic(Eval *eval, ExprOp op, double a, double b, Span span) {
    char left[NUMBER_TEXT_SIZE];
    char right[NUMBER_TEXT_SIZE];
    if ((op == EXPR_DIVIDE || op == EXPR_MODULO) && b == 0) {
        eval_fail(eval, span, "division by zero");
    }
    if (op == EXPR_POWER) {
        eval_fail(eval, span, "%s to the power %s is not a finite number", number_text(a, left),
                  number_text(b, right));
    }
    eval_fail(eval, span, "the result is too large to hold");
}

static inline double compute(ExprOp op, double a, double b) {
    switch (op) {
    case EXPR_NEGATE:
        return 0 - a;
    case EXPR_ADD:
        return a + b;
    case EXPR_SUBTRACT:
        return a - b;
    case EXPR_MULTIPLY:
        return a * b;
    case EXPR_DIVIDE:
        return a / b;
    case EXPR_MODULO:
        return b == 0 ? NAN : number_modulo(a, b);
    default:
        return pow(a, b);
    }
}

double eval_arithmetic(Eval *eval, ExprOp op, double a, double b, Span span) {
    double result = compute(op, a, b);
    if (!isfinite(result)) {
        fail_arithmetic(eval, op, a, b, span);
    }
    return result;
}

/* Most operands are leaves, which need no call of their own. */
static inline double operand(Eval *eval, const Expr *expr) {
    if (expr->op == EXPR_SLOT && eval->slots[expr->slot->index].moment == eval->moment) {
        return eval->slots[expr->slot->index].value.number;
    }
    return expr->op == EXPR_TIME ? node_time(eval, expr->node) : eval_number(eval, expr);
}

double eval_changing_number(Eval *eval, const Expr *expr) {
    if (expr->op == EXPR_SLOT) {
        return read_slot(eval, expr->slot)->number;
    }
    if (expr->op == EXPR_TIME) {
        return node_time(eval, expr->node);
    }
    if (expr->op > EXPR_POWER) {
        return eval_changing(eval, expr).number;
    }
    double a = operand(eval, expr->args[0]);
    double b = expr->op == EXPR_NEGATE ? 0 : operand(eval, expr->args[1]);
    double result = compute(expr->op, a, b);
    eval->operations++;
    if (!isfinite(result)) {
        fail_arithmetic(eval, expr->op, a, b, expr->span);
    }
    return result;
}

Value eval_call(Eval *eval, CallFunction *function, const void *data, const Value *args, size_t count,
                Span span) {
    eval_charge(eval, 1, span);
    Value result = function(&(Call){eval, eval->arena, args, count, span, data});
    bool scalar = result.kind == TYPE_NUMBER || result.kind == TYPE_ANGLE;
    if ((scalar && !isfinite(result.number)) ||
        (result.kind == TYPE_VECTOR && !(isfinite(result.vector.x) && isfinite(result.vector.y)))) {
        eval_fail(eval, span, "the result is not a finite number");
    }
    return result;
}

static void eval_arguments(Eval *eval, const Expr *expr, Value *values) {
    eval->operations += expr->count;
    for (uint32_t i = 0; i < expr->count; i++) {
        values[i] = eval_value(eval, expr->args[i]);
    }
}

static Value eval_call_expr(Eval *eval, const Expr *expr) {
    Value few[FEW_ARGUMENTS];
    Value *args = expr->count <= FEW_ARGUMENTS ? few : arena_array(eval->arena, expr->count, sizeof *args);
    eval_arguments(eval, expr, args);
    return eval_call(eval, expr->function, expr->data, expr->count ? args : NULL, expr->count, expr->span);
}

static Value eval_list(Eval *eval, const Expr *expr) {
    Items *items = items_create(eval->arena, expr->count);
    items->keys = expr->field_names;
    eval_arguments(eval, expr, items->values);
    return (Value){.kind = expr->kind, .items = items};
}

size_t eval_item_position(Eval *eval, size_t count, const Str *keys, Value index, Span span) {
    if (index.kind == TYPE_STRING) {
        size_t work = 0, found = key_position(keys, count, index.string, &work);
        eval_charge(eval, work, span);
        if (found < count) {
            return found;
        }
        eval_fail(eval, span, "the record has no field `%.*s`", STR_ARGS(index.string));
    }
    char text[NUMBER_TEXT_SIZE];
    double position = number_round(index.number);
    if (!number_is_whole(index.number)) {
        eval_fail(eval, span, "index %s is not a whole number; round it with `floor`",
                  number_text(index.number, text));
    }
    if (position < 0 || position >= (double)count) {
        eval_fail(eval, span, "index %s is out of range for a list of %zu item%s, counted from 0",
                  number_text(position, text), count, count == 1 ? "" : "s");
    }
    return (size_t)position;
}

static Value eval_index(Eval *eval, const Expr *expr) {
    const Expr *whole = expr->args[0];
    Value index = eval_value(eval, expr->args[1]);
    if (whole->op == EXPR_LIST) { /* the other items are skipped, as the unused side of a choice is */
        return eval_value(
            eval, whole->args[eval_item_position(eval, whole->count, whole->field_names, index, expr->span)]);
    }
    const Items *items = eval_value(eval, whole).items;
    return items->values[eval_item_position(eval, items->count, items->keys, index, expr->span)];
}

static Value eval_keys(Eval *eval, const Expr *expr) {
    const Keys *keys = expr->keys;
    double time = node_time(eval, keys->clock);
    double last = keys->times[expr->count - 1];
    if (keys->repeat == KEYS_REPEAT) {
        time = number_modulo(time, last);
    } else if (keys->repeat == KEYS_MIRROR) {
        time = last - fabs(number_modulo(time, 2 * last) - last);
    }
    size_t reached = 0;
    for (size_t end = expr->count; reached < end;) {
        size_t middle = (reached + end) / 2;
        if (number_less(time, keys->times[middle])) {
            end = middle;
        } else {
            reached = middle + 1;
        }
    }
    Value from = eval_value(eval, expr->args[reached ? reached - 1 : 0]);
    if (reached == 0 || reached == expr->count || number_equal(time, keys->times[reached - 1])) {
        return from;
    }
    double u = (time - keys->times[reached - 1]) / (keys->times[reached] - keys->times[reached - 1]);
    return blend(eval, from, eval_value(eval, expr->args[reached]), easing_apply(keys->easings[reached], u),
                 expr->span);
}

Value eval_changing(Eval *eval, const Expr *expr) {
    switch (expr->op) {
    case EXPR_SLOT:
        return *read_slot(eval, expr->slot);
    case EXPR_CHOICE:
        eval->operations++;
        return eval_value(eval, expr->args[eval_value(eval, expr->args[0]).boolean ? 1 : 2]);
    case EXPR_LIST:
        return eval_list(eval, expr);
    case EXPR_INDEX:
        return eval_index(eval, expr);
    case EXPR_KEYS:
        return eval_keys(eval, expr);
    case EXPR_CALL:
        return eval_call_expr(eval, expr);
    default:
        return (Value){.kind = expr->kind, .number = eval_changing_number(eval, expr)};
    }
}
