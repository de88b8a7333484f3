/* What depends on time: keys, timelines, assertions and clocks. */
#ifndef ANIM_CHECK_MOTION_MOTION_H
#define ANIM_CHECK_MOTION_MOTION_H

#include "check/thunk.h"
#include "scene/history.h"

/* keys.c */
Term check_keys(Checker *checker, const AstExpr *ast, const Property *want);
/* Gives `fallback` if `ast` is NULL, and NULL after an error. */
const Easing *check_easing(Checker *checker, const AstExpr *ast, const Easing *fallback);

/* blending.c */
/* The first part of `type` that can't blend, or NULL. A mix of types counts as blending, since it may. */
const Type *type_unblendable_part(Checker *checker, const Type *type);
/* False after a report. */
bool require_blending(Checker *checker, Term term, const char *function);
/* Converts words and strings to what they stand for at `want`, which may be NULL. */
Term term_for_blending(Checker *checker, Term term, const Property *want);
/* `lerp` of whatever `keys` blends. It converts `args` in place. */
Term term_lerp(Checker *checker, Term args[3], const Property *want, Span span);

/* histories.c */
Term check_glide(Checker *checker, AstExpr *const *args, Span span);
Term check_ago(Checker *checker, AstExpr *const *args, Span span);
/* On the present clock. The engine takes no samples until it is added. */
Sampled *sampled_create(Checker *checker, Span span);
void sampled_add(Checker *checker, Sampled *sampled, Term term);
/* Once the clocks are known. */
void histories_check_windows(Checker *checker);

/* morphs.c */
/* Path data to a Path. */
CallFunction outline_from_data;
Term check_morph(Checker *checker, AstExpr *const *args, Span span);

/* notes.c */
/* `is_literal` says that the values' type is plain from how they are written. */
void notes_add_eased_keys(Checker *checker, Span keys, Span easing, const Type *type, bool is_literal);
/* Those keys are also used with their values converted to `type`. */
void notes_convert_keys(Checker *checker, Span keys, const Type *type);
/* The ways out for a loop that tries to read its earlier pass. Outside a loop they add nothing. */
void hint_at_cycle_in_loop(const Checker *checker, Diagnostic *error, Span read_at);
void hint_at_indexed_node(const Checker *checker, Diagnostic *error, Span name);
/* Once the scene has passed, and its length is known. */
void notes_report(Checker *checker);

/* timeline.c. Timelines and assertions wait until all nodes exist, as they may name any. */

/* Lays out the steps and marks what they target. It must run before anything is folded as a constant. */
void timelines_expand(Checker *checker);
/* Checks the steps' times and values, and adds the timelines to the scene. */
void timelines_check(Checker *checker);
/* Once the clocks are known: fills in the scene's marks. */
void timelines_list_marks(Checker *checker);

/* assertions.c */
void assertions_check(Checker *checker);
/* Once the clocks are known: gives each `at` its frame. */
void assertions_schedule(Checker *checker);

/* clocks.c */
/* Copies the `scene` block's constants into the Scene. */
void finish_settings(Checker *checker);
/* Once every node is complete: sets each node's clock and lifetime, and the scene's length. */
void finish_clocks(Checker *checker);

#endif
