/* The built-in functions and operators, as tables that the checker, the evaluator and the reference share. */
#ifndef ANIM_SCENE_BUILTIN_H
#define ANIM_SCENE_BUILTIN_H

#include "scene/value.h"

typedef struct Eval Eval;

/* One call, while a scene is checked (to fold constants) or while it runs. */
struct Call {
    Eval *eval;
    Arena *arena; /* for the result; it never returns NULL */
    const Value *args;
    size_t count;
    Span span;
    const void *data; /* whatever the expression was made with */
};

/* Pure. It may leave by longjmp at any allocation or call_* function, so it holds no heap memory.
 * The evaluator itself rejects a number, angle or vector result that is not finite. */
typedef Value CallFunction(const Call *call);

/* Stops with an error at the call. The message is a sentence without a full stop; the frame number is added.
 */
_Noreturn void call_fail(const Call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Counts work that grows with the arguments, one operation per item or 16 bytes, before it is done. */
void call_charge(const Call *call, size_t operations);
/* Room for a result, charged, and checked against the limits on one value. */
Items *call_new_items(const Call *call, double count);
char *call_new_string(const Call *call, size_t length);

/* One form of a function. A name's forms stand together; the first whose parameters fit is used, preferring
 * one that needs no conversion.
 *
 * A signature is a letter a parameter, ">", and the result's letter: "nnn>n".
 *   n number   a angle   v vector   c colour   b bool   s string   e easing   p paint
 *   N, A, V, C, S: a list of those     l: any list     ?: anything
 *   "*" after the last parameter lets it repeat. The result "1" has the item types of the first argument, a
 * list. */
typedef struct {
    const char *name; /* an operator is named by its sign, and unary minus is "-" with one parameter */
    const char *signature;
    CallFunction *function;
    const char *usage; /* "clamp(v, lo, hi)"; with `doc`, only on a name's first form, and not on operators */
    const char *doc;
    /* Bit i: argument i decides a list's length, so it must be constant. */
    unsigned constant_arguments;
} Builtin;

typedef struct {
    const char *title;    /* "Maths" */
    const Builtin *forms; /* ends with a NULL name */
} BuiltinGroup;

/* Ends with a NULL title. */
extern const BuiltinGroup builtin_groups[];

/* How many items a call of `range` gives, which may be past every limit, or infinite. Item i is
 * `*first + i * *step`. A step of zero fails the call. */
double range_count(const Call *call, double *first, double *step);

#endif
