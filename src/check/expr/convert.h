/* Making a term fit the place that it is in. */
#ifndef ANIM_CHECK_EXPR_CONVERT_H
#define ANIM_CHECK_EXPR_CONVERT_H

#include "check/checker.h"

/* Reports a term that doesn't fit. `want->name` is a property's name, or with a space in it, a phrase. */
Term term_convert(Checker *checker, Term term, const Property *want);
Term term_convert_kind(Checker *checker, Term term, TypeKind kind, const char *what);
/* Reports what makes it change. */
Term term_require_constant(Checker *checker, Term term, const char *what);
/* "`radius`", or the phrase. */
const char *want_subject(Checker *checker, const Property *want);
/* "a number or a vector" */
const char *want_describe(Checker *checker, const Property *want);
/* What belongs in a list that belongs at `want`; NULL or `room`. */
const Property *want_item(const Property *want, Property *room);

/* Converts the alternatives of a choice, or the values of `keys`, to one type; reports and returns NULL if
 * they have none. */
const Type *terms_unify(Checker *checker, Term *terms, size_t count, const Property *want, const char *what);

/* Applies `map` to everything that `term` could turn out to be, looking through `?:`, `keys` and indexing.
 * That is how a choice among constant strings becomes a choice among colours, and a choice among nodes one
 * among their properties. `map` also gets whatever cannot be looked through. */
typedef Term TermMap(Checker *checker, Term term, const void *data);
Term term_map_choices(Checker *checker, Term term, TermMap *map, const void *data);

/* What a word that `want` takes stands for there. */
Term term_from_word(Checker *checker, Term word, const Property *want);
/* The same for a word that may be a baseline anchor; in assets/text.c. */
Term convert_baseline(Checker *checker, Term word, const Property *want);

/* Converts the `content` of a text; in assets/text.c. */
Term convert_content(Checker *checker, Term term);
/* A number as a vector, for both axes, or as a list, for four corners. */
Term term_repeated(Checker *checker, Term number, TypeKind kind);

#endif
