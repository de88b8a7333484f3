/* The first phase: blocks to nodes, names and thunks. */
#ifndef ANIM_CHECK_EXPAND_EXPAND_H
#define ANIM_CHECK_EXPAND_EXPAND_H

#include "check/checker.h"

/* Parses and expands the request's own file, and returns its scope. */
Scope *expand_main_file(Checker *checker);
/* In the present scope, for the present node. It fits BlockFunction. */
void expand_block(Checker *checker, const AstBlock *block, void *unused);
/* Declares the block's `let`s and definitions, so that they can be used above the line that they are on. */
void declare_block(Checker *checker, const AstBlock *block);

/* Its first word. */
Span item_head(const AstItem *item);

/* nodes.c */
Node *node_create(Checker *checker, const Kind *kind, Node *parent, Span span);
/* Appends to the children, as they stand while the parent is expanded. */
void node_append(Checker *checker, Node *parent, Node *child);
void expand_node(Checker *checker, const AstItem *item);
void report_unknown_kind(Checker *checker, AstName name);
/* A built-in kind, or NULL. */
const Kind *kind_find(Str name);

/* unexpanded.c: for a scene with no other mistake, which would be reported twice. */
void check_unexpanded(Checker *checker, Scope *file);

/* params.c */
void declare_param(Checker *checker, const AstItem *item);
/* Reports `-D`s that match no `param`, and lists the parameters in the scene. */
void finish_params(Checker *checker);

#endif
