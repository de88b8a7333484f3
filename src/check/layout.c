#include "check/layout.h"

#include "check/properties.h"
#include "scene/kinds/layout.h"

/* The evaluator starts an expression again when one of its arguments lies too deep for the stack. With the
 * sizes in lists this short, that never costs the square of their number. */
#define SIZES_IN_A_LIST 32

void layout_close(Checker *checker, const Node *layout) {
    uint32_t place = 0;
    for (const Node *child = layout->first_child; child; child = child->next_sibling) {
        checker_info(checker, child)->place = place++;
    }
}

/* Not a reading: a layout's size and its children's offsets keep their own last values. */
static Term force(Checker *checker, const Node *node, int number) {
    return checker_info(checker, node)->unknown ? TERM_ERROR
                                                : property_force(checker, node, number, (Span){0});
}

/* Whether it may be missing while its parent exists. */
static bool comes_or_goes(Checker *checker, const Node *child) {
    return property_is_set(checker, child, NODE_END) || property_find(checker, child, NODE_EDGES) ||
           (property_is_set(checker, child, NODE_START) &&
            force(checker, child, NODE_START).value.number > 0);
}

static Term room_of(Checker *checker, const Node *child) {
    Term size = force(checker, child, NODE_SIZE);
    if (!comes_or_goes(checker, child)) {
        return size;
    }
    Term present = term_reader(checker, layout_child_is_present, child, TYPE_BOOL, child->span);
    return term_choice(checker, present, size, term_constant(value_bool(false), child->span), child->span);
}

/* Pushes the room of the next `count` children, as at most SIZES_IN_A_LIST terms. */
static void push_rooms(Checker *checker, const Node **next, size_t count, Span span) {
    size_t each = 1;
    while (each * SIZES_IN_A_LIST < count) {
        each *= SIZES_IN_A_LIST;
    }
    for (size_t done = 0; done < count; done += each) {
        if (each == 1) {
            term_push(checker, room_of(checker, *next));
            *next = (*next)->next_sibling;
        } else {
            size_t base = term_stack_height(checker);
            push_rooms(checker, next, count - done < each ? count - done : each, span);
            term_push(checker, term_share(checker, term_collect(checker, base, NULL, span)));
        }
    }
}

/* The length that lines break at. It is read only if they may, since it is otherwise free to follow from
 * them. */
static Term wrapping_length(Checker *checker, const Node *layout, Term wraps) {
    int side = layout_length_property(layout);
    if (term_failed(wraps) || (!wraps.expr && !wraps.value.boolean)) {
        return term_constant(value_number(0), layout->span);
    }
    if (property_is_set(checker, layout, side)) {
        return force(checker, layout, side);
    }
    const Thunk *written = property_find(checker, layout, LAYOUT_WRAP);
    const char *name = kind_property(layout->kind, side)->name;
    Diagnostic *error = checker_error(checker, written->name.symbol ? written->name.span : layout->span,
                                      "this `%s` has no `%s` to wrap at", layout->kind->name, name);
    diagnostic_hint(error, "give it one, as in `%s: 300`; without one it grows to fit its children", name);
    return TERM_ERROR;
}

Term form_layout_lines(Checker *checker, const Node *layout, Term input) {
    (void)input;
    /* Forcing may start this afresh, so it is all done before anything is built. */
    size_t count = 0;
    for (const Node *child = layout->first_child; child; child = child->next_sibling, count++) {
        checker_charge(checker, 1, child->span);
        if (term_failed(force(checker, child, NODE_SIZE))) {
            return TERM_ERROR;
        }
    }
    size_t base = term_stack_height(checker);
    term_push(checker, force(checker, layout, LAYOUT_GAP));
    term_push(checker, force(checker, layout, LAYOUT_PADDING));
    Term wraps = force(checker, layout, LAYOUT_WRAP);
    term_push(checker, wraps);
    term_push(checker, wrapping_length(checker, layout, wraps));
    const Node *next = layout->first_child;
    push_rooms(checker, &next, count, layout->span);
    Term lines = term_call(checker, layout_break_lines, layout, type_simple(TYPE_INTERNAL),
                           term_stack_from(checker, base), term_stack_height(checker) - base, layout->span);
    term_stack_cut(checker, base);
    return lines;
}

Term form_layout_offset(Checker *checker, const Node *child, Term input) {
    (void)input;
    Term args[4] = {force(checker, child->parent, LAYOUT_ARRANGEMENT)};
    args[1] = force(checker, child, NODE_SIZE);
    args[2] = force(checker, child, NODE_CORNER);
    args[3] = force(checker, child, NODE_SHIFT);
    const uint32_t *place = &checker_info(checker, child)->place;
    return term_call(checker, layout_child_offset, arena_copy(checker->scene_arena, place, sizeof *place),
                     type_simple(TYPE_VECTOR), args, COUNT_OF(args), child->span);
}

/* Cycles */

static bool is_offset(const Checker *checker, const Thunk *thunk) {
    (void)checker;
    return thunk->property == NODE_OFFSET;
}

static bool is_view(const Checker *checker, const Thunk *thunk) {
    (void)checker;
    return thunk->property && thunk->property == thunk->node->kind->view;
}

static bool is_fitted_side(const Checker *checker, const Thunk *thunk) {
    return thunk->node->kind->is_layout &&
           (thunk->property == NODE_WIDTH || thunk->property == NODE_HEIGHT) &&
           !property_is_set(checker, thunk->node, thunk->property);
}

static const Thunk *find_member(const Checker *checker, Thunk *const *cycle, size_t count,
                                bool (*fits)(const Checker *checker, const Thunk *thunk)) {
    for (size_t i = 0; i < count; i++) {
        if (fits(checker, cycle[i])) {
            return cycle[i];
        }
    }
    return NULL;
}

static void hint_at_fitted_side(Checker *checker, Diagnostic *error, const Thunk *side) {
    const Node *layout = side->node;
    int other = side->property == NODE_WIDTH ? NODE_HEIGHT : NODE_WIDTH;
    const char *name = kind_property(layout->kind, side->property)->name;
    const char *way_out = property_is_set(checker, layout, other)
                              ? checker_text(checker, "read only its `.%s`, which is given",
                                             kind_property(layout->kind, other)->name)
                              : "read a sibling's size";
    diagnostic_hint(
        error,
        "%s takes its %s from its children's sizes, its `gap` and its `padding`, so those can't read it; "
        "give it a `%s`, or %s",
        checker_node_label(checker, layout), name, name, way_out);
}

void hint_at_placement_cycle(Checker *checker, Diagnostic *error, Thunk *const *cycle, size_t count) {
    const Thunk *view = find_member(checker, cycle, count, is_view);
    const Thunk *offset = find_member(checker, cycle, count, is_offset);
    const Thunk *side = find_member(checker, cycle, count, is_fitted_side);
    if (view) {
        diagnostic_hint(
            error,
            "this looks through %s, whose view it decides; `point`, `along` and `locate` avoid that "
            "for the camera's own children, in `focus` or in a `let` in the camera's block",
            checker_node_label(checker, view->node));
    } else if (offset) {
        diagnostic_hint(
            error,
            "the places in %s follow from its children's sizes, so no child's size can follow from a "
            "place; put a line that joins two nodes outside the `%s`",
            checker_node_label(checker, offset->node->parent), offset->node->parent->kind->name);
    } else if (side) {
        hint_at_fitted_side(checker, error, side);
    }
}
