/* Nodes' properties: setting them, reading them, and their defaults. */
#ifndef ANIM_CHECK_PROPERTIES_H
#define ANIM_CHECK_PROPERTIES_H

#include "check/thunk.h"

/* `name: value` in the present block. */
void property_set(Checker *checker, const AstItem *item);
/* NULL if nothing has set or targeted it, unless it is being computed. */
Thunk *property_find(const Checker *checker, const Node *node, int number);
bool property_is_set(const Checker *checker, const Node *node, int number);
Thunk *property_thunk(Checker *checker, const Node *node, int number);
/* Computes it once. Unlike property_read, it doesn't count as a reading. */
Term property_force(Checker *checker, const Node *node, int number, Span span);
Term property_read(Checker *checker, const Node *node, int number, Span span);
/* Every plain default of a kind, by number. */
const Expr *const *kind_defaults(Checker *checker, const Kind *kind);

/* False, after a report, while the heads of `for` and `if` are being settled. */
bool may_read_nodes(Checker *checker, Span span);
/* `info` is NULL where no node was made. */
void report_no_property(Checker *checker, const Kind *kind, const NodeInfo *info, AstName name, bool writing);
/* Finds `node.name`: a parameter of its component, or else a property's number. False after a report. */
bool member_find(Checker *checker, const Node *node, AstName name, Thunk **parameter, int *number);
Term member_read(Checker *checker, const Node *node, AstName name);

/* completion.c */

/* When its block has been expanded: checks what is required, and makes it a body if it is one. */
void node_close(Checker *checker, Node *node);
/* Checks what was set, and fills in all that the engine will read. */
void node_complete(Checker *checker, Node *node);
/* False after a mistake in a `start` or `time_scale`. */
bool node_clock(Checker *checker, const Node *node, Clock *clock);

#endif
