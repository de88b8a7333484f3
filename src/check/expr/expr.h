/* Expressions to terms. */
#ifndef ANIM_CHECK_EXPR_EXPR_H
#define ANIM_CHECK_EXPR_EXPR_H

#include "check/checker.h"

/* The first member of an observer's own state. An expression is shown once for each time that it is checked.
 */
struct Observer {
    void (*see)(Observer *observer, Checker *checker, const AstExpr *ast, const Property *want, Term term);
};

/* `want`, which may be NULL, says what belongs here. It settles words and units, and converts nothing else.
 */
Term check_expr(Checker *checker, const AstExpr *ast, const Property *want);
/* Checks and converts. */
Term check_as(Checker *checker, const AstExpr *ast, const Property *want);
/* A constant of a simple kind; `what` names the place, as in "a key's time". */
Term check_constant(Checker *checker, const AstExpr *ast, TypeKind kind, const char *what);
Term check_time(Checker *checker, const AstExpr *ast, const char *what);
/* Brings the two sides of a comparison to one type and compares them. */
Term term_compare(Checker *checker, AstOperator op, Term left, Term right, Span span);
/* What belongs opposite `left` in a comparison; NULL or `room`. */
const Property *want_opposite(Term left, Property *room);

/* names.c */
typedef struct SpecialFunction SpecialFunction;

/* The built-in meanings of a name. */
struct Global {
    Value value;
    bool is_time, is_frame;
    int word; /* or -1 */
    const Builtin *forms;
    const SpecialFunction *special;
};

const Global *global_find(Checker *checker, const Symbol *name);
/* The word of `want` that the name stands for here, or -1. */
int name_as_word(Checker *checker, const Symbol *name, const Property *want);
Term check_name(Checker *checker, const AstExpr *ast, const Property *want);
void report_unknown_name(Checker *checker, AstName name, const Property *want, bool called);

/* collections.c */
Term check_list(Checker *checker, const AstExpr *ast, const Property *want);
Term check_comprehension(Checker *checker, const AstExpr *ast, const Property *want);
Term check_record(Checker *checker, const AstExpr *ast);
Term check_member(Checker *checker, const AstExpr *ast);
Term check_index(Checker *checker, const AstExpr *ast);
/* How many items or fields; LENGTH_VARIES is reported. */
int64_t term_length(Checker *checker, Term whole);
Term term_item(Checker *checker, Term whole, size_t position);
const Str *term_keys(Checker *checker, Term record);
Term term_index(Checker *checker, Term whole, Term index, Span span);
Term term_join(Checker *checker, Term first, Term second, Span span);

/* calls.c */
Term check_call(Checker *checker, const AstExpr *ast, const Property *want);
/* NULL for none. */
const Builtin *builtin_find(Str name);
/* Converts `args` in place. Returns false, without a report, if no form fits. */
bool builtin_apply(Checker *checker, const Builtin *forms, Term *args, size_t count, Span span, Term *result);

#endif
