/* Checks emitters: what belongs to each copy, and what may read it. */
#ifndef ANIM_CHECK_EXPAND_EMITTERS_H
#define ANIM_CHECK_EXPAND_EMITTERS_H

#include "check/thunk.h"
#include "scene/kinds/emitter.h"

/* Expands the block of the present node, which is an emitter. */
void emitter_expand(Checker *checker, const AstBlock *block);
/* For a property in that block: moves the context from the copy out to the emitter. */
void emitter_enter_setting(Checker *checker, const Symbol *name);
/* The emitter whose copies each have their own value of what is being checked, or NULL. */
Emitter *emitter_in_context(const Checker *checker);
/* Whether what is being checked belongs to a copy of `emitter`, or to one within that. */
bool emitter_holds_context(const Checker *checker, const Emitter *emitter);
/* Gives back a term that belongs to `owner`, or TERM_ERROR after a report if that takes it out of its copy.
 */
Term emitter_check_read(Checker *checker, const Node *owner, Term term, Span span);
/* Notes that what is being checked differs from copy to copy. */
void emitter_note_difference(Checker *checker);
/* `.life`: within a copy, that copy's own. */
Term emitter_read_life(Checker *checker, const Node *node, Span span);
/* The time `time` on the clock of `node`, which is outside the reader's copy, on the reader's clock. */
Term emitter_read_time(Checker *checker, const Node *node, double time, Span span);
/* False after a report if a step here may not change this. */
bool emitter_check_target(Checker *checker, const Thunk *target, Span span);
/* Adds a hint if an emitter holds a node of this name, and tells whether one does. */
bool emitter_hint_at_name(Checker *checker, Diagnostic *error, const Symbol *name);

/* Says how long the emitters keep the scene going, in place of what moves within their copies. */
void emitters_note_motion(Checker *checker);
/* Refuses a steady stream that is sure to pass the limit on copies, which a run may take minutes to find. */
void emitters_check_streams(Checker *checker);
/* Shares out what the engine steps between the scene and the emitters. */
void emitters_list_members(Checker *checker);

#endif
