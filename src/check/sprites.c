/* A sprite as a whole: its states, its box, and what is asked of it. */
#include "check/sprites.h"

#include "base/utf8.h"
#include "check/convert.h"
#include "check/images.h"
#include "check/properties.h"
#include "check/special_functions.h"
#include "scene/placement.h"

/* Where one state comes from: a block, a tag, both, or neither for a sprite that is one flipbook. */
typedef struct {
    Str name;
    const Node *block;
    const SheetTag *tag;
} StateSource;

typedef struct {
    Checker *checker;
    const Node *node;
    PictureSet shared;
    ARENA_LIST(StateSource) states;
    ARENA_LIST(const Node *) drawings;
    bool failed;
} SpriteBuilder;

static PictureSet children_of(SpriteBuilder *builder, const Node *parent) {
    ARENA_LIST(const Node *) nodes = {0};
    for (const Node *child = parent->first_child; child; child = child->next_sibling) {
        if (child->kind != &state_kind) {
            ARENA_PUSH(&builder->checker->work, nodes, child);
            ARENA_PUSH(builder->checker->lasting, builder->drawings, child);
        }
    }
    return (PictureSet){.nodes = nodes.items, .count = nodes.count};
}

static void open_image(SpriteBuilder *builder) {
    Term sheet = property_read(builder->checker, builder->node, SPRITE_SHEET, (Span){0});
    Term cell = setting_of(builder->checker, builder->node, SPRITE_CELL, &builder->failed);
    builder->failed |= term_failed(sheet);
    if (builder->failed) {
        return;
    }
    PictureSet *set = &builder->shared;
    set->sheet = sheet.value.internal;
    set->count = set->sheet->count;
    if (!term_failed(cell)) {
        int rows = 0;
        builder->failed = !sheet_grid(builder->checker, set->sheet, cell, &set->columns, &rows);
        set->cell = cell.value.vector;
        set->count = (size_t)set->columns * (size_t)rows;
    }
}

/* The first of the sprite's own settings that picks pictures, or NULL. */
static const Thunk *own_selection(const SpriteBuilder *builder) {
    static const int selectors[] = {FLIPBOOK_FRAMES, FLIPBOOK_ROW, SPRITE_ASKED_COUNT};
    for (size_t i = 0; i < COUNT_OF(selectors); i++) {
        if (property_is_set(builder->checker, builder->node, selectors[i])) {
            return property_find(builder->checker, builder->node, selectors[i]);
        }
    }
    return NULL;
}

static void add_block(SpriteBuilder *builder, const Node *block) {
    Checker *checker = builder->checker;
    Str name = str_from(block->name ? block->name : "");
    checker_charge(checker, key_search_work(builder->states.count, name), block->span);
    for (size_t i = 0; i < builder->states.count; i++) {
        StateSource *known = &builder->states.items[i];
        if (known->tag) {
            checker_charge(checker, utf8_equivalence_work(known->name, name), block->span);
        }
        if (known->tag ? utf8_equivalent(known->name, name) : str_equal(known->name, name)) {
            if (known->block) {
                diagnostic_trail(
                    checker_error(checker, block->span, "the state \"%s\" is already defined", name.data),
                    known->block->span, "first defined here");
            }
            known->block = block;
            return;
        }
    }
    ARENA_PUSH(&checker->work, builder->states, ((StateSource){name, block, NULL}));
}

static void list_states(SpriteBuilder *builder) {
    const Sheet *sheet = builder->shared.sheet;
    const Thunk *selection = own_selection(builder);
    for (size_t i = 0; sheet && !selection && i < sheet->tag_count; i++) {
        ARENA_PUSH(&builder->checker->work, builder->states,
                   ((StateSource){sheet->tags[i].name, NULL, &sheet->tags[i]}));
    }
    for (const Node *child = builder->node->first_child; child; child = child->next_sibling) {
        if (child->kind == &state_kind) {
            add_block(builder, child);
        }
    }
    if (selection && builder->states.count > 0) {
        checker_error(builder->checker, selection->name.span,
                      "in a sprite with `state` blocks, `%s` belongs in each state",
                      selection->name.symbol->text.data);
        builder->failed = true;
    }
}

static void report_no_pictures(SpriteBuilder *builder, const StateSource *source) {
    const Node *node = source->block ? source->block : builder->node;
    if (!checker_info(builder->checker, builder->node)->misspelt &&
        !checker_info(builder->checker, node)->misspelt) {
        Diagnostic *error =
            checker_error(builder->checker, node->span, "this %s has no pictures", node->kind->name);
        diagnostic_hint(error, "give the sprite an `image`, or write a child node for each picture");
    }
    builder->failed = true;
}

/* A block that picks nothing, beside tags, most likely misspells one. */
static void check_amendment(SpriteBuilder *builder, const StateSource *source) {
    Checker *checker = builder->checker;
    const Sheet *sheet = builder->shared.sheet;
    const Node *block = source->block;
    if (!sheet || sheet->tag_count == 0 || source->tag || !block || block->first_child ||
        property_is_set(checker, block, FLIPBOOK_FRAMES) || property_is_set(checker, block, FLIPBOOK_COUNT)) {
        return;
    }
    Suggestion suggestion = {.typed = source->name};
    const char *names = "";
    for (size_t i = 0; i < sheet->tag_count; i++) {
        checker_offer(checker, &suggestion, sheet->tags[i].name);
        names = i < 20 ? checker_text(checker, "%s%s\"%.*s\"", names, i ? ", " : "",
                                      STR_ARGS(sheet->tags[i].name))
                       : names;
    }
    Diagnostic *error =
        checker_error(checker, block->span, "the sheet has no tag \"%s\" to amend; its tags are %s",
                      source->name.data, names);
    hint_suggestion(error, &suggestion);
    diagnostic_hint(error, "a new state needs `frames`");
    builder->failed = true;
}

static void build_state(SpriteBuilder *builder, const StateSource *source, Flipbook *book) {
    PictureSet own = source->block ? children_of(builder, source->block) : (PictureSet){0};
    if (own.count == 0 && !builder->shared.sheet && !builder->shared.nodes) {
        builder->shared = children_of(builder, builder->node);
    }
    const PictureSet *pictures = own.count > 0 ? &own : &builder->shared;
    book->name = source->name;
    check_amendment(builder, source);
    if (pictures->count == 0) {
        report_no_pictures(builder, source);
    } else if (!flipbook_build(builder->checker, builder->node, source->block, source->tag, pictures, book)) {
        builder->failed = true;
    }
}

static int find_named(Checker *checker, const Sprite *sprite, Term name) {
    int state = sprite_find_state(sprite, name.value.string);
    checker_charge(checker, sprite_search_work(sprite, name.value.string, state), name.span);
    if (state == NO_STATE) {
        char problem[512];
        Suggestion suggestion = {.typed = name.value.string};
        sprite_describe_missing(sprite, name.value.string, problem, sizeof problem);
        for (int i = 0; i < sprite->state_count; i++) {
            checker_offer(checker, &suggestion, sprite->states[i].name);
        }
        hint_suggestion(checker_error(checker, name.span, "%s", problem), &suggestion);
    }
    return state;
}

static void link_state(SpriteBuilder *builder, const Sprite *sprite, const Node *block, Flipbook *book) {
    Term next = setting_of(builder->checker, block, STATE_NEXT, &builder->failed);
    Term resume = setting_of(builder->checker, block, STATE_RESUME, &builder->failed);
    book->next = term_failed(next) ? NO_STATE : find_named(builder->checker, sprite, next);
    book->resumes = resume.value.boolean;
    if (book->loops && (!term_failed(next) || book->resumes)) {
        Diagnostic *error = checker_error(builder->checker, book->resumes ? resume.span : next.span,
                                          "this state loops, so nothing ever follows it");
        diagnostic_hint(error, "add `loop: false`");
    }
}

Term form_sprite(Checker *checker, const Node *node, Term term) {
    (void)term;
    SpriteBuilder builder = {checker, node, .failed = false};
    if (property_is_set(checker, node, SPRITE_IMAGE)) {
        open_image(&builder);
    }
    if (!builder.failed) {
        list_states(&builder);
    }
    if (builder.failed) {
        return TERM_ERROR;
    }
    bool named = builder.states.count > 0;
    if (!named) {
        ARENA_PUSH(&checker->work, builder.states, ((StateSource){.name = str_from("")}));
    }
    checker_charge(checker, builder.states.count, node->span);
    Flipbook *books = arena_array(checker->lasting, builder.states.count, sizeof *books);
    for (size_t i = 0; i < builder.states.count; i++) {
        build_state(&builder, &builder.states.items[i], &books[i]);
    }
    Sprite sprite = {books, (int)builder.states.count, named, builder.drawings.items, builder.drawings.count,
                     -1};
    for (size_t i = 0; i < builder.states.count && !builder.failed; i++) {
        link_state(&builder, &sprite, builder.states.items[i].block, &books[i]);
    }
    return builder.failed
               ? TERM_ERROR
               : term_constant(value_internal(arena_copy(checker->lasting, &sprite, sizeof sprite)),
                               node->span);
}

static Term box_term(Checker *checker, Vec2 size, Span span) {
    return term_constant(value_internal(arena_copy(checker->lasting, &(Box){{0, 0}, size}, sizeof(Box))),
                         span);
}

/* The largest box among its images; returns whether all its pictures are images of that one size. */
static bool image_size(const Sprite *sprite, Vec2 *size) {
    bool even = true;
    *size = (Vec2){0, 0};
    for (int i = 0; i < sprite->state_count; i++) {
        for (size_t k = 0; k < sprite->states[i].beat_count; k++) {
            const SheetFrame *image = sprite->states[i].beats[k].image;
            even &= image && (size->x == 0 || (image->size.x == size->x && image->size.y == size->y));
            *size = image ? (Vec2){fmax(size->x, image->size.x), fmax(size->y, image->size.y)} : *size;
        }
    }
    return even;
}

/* The union of its pictures as first written. A kept value can't hold a Box, so its corner and size are kept
 * apart. */
static Term drawings_box(Checker *checker, const Node *node, const Sprite *sprite) {
    const Type *internal = type_simple(TYPE_INTERNAL);
    size_t base = term_stack_height(checker);
    for (size_t i = 0; i < sprite->drawing_count; i++) {
        term_push(checker, property_read(checker, sprite->drawings[i], NODE_EXTENT, (Span){0}));
    }
    Term box =
        term_share(checker, term_call(checker, derive_union, NULL, internal, term_stack_from(checker, base),
                                      sprite->drawing_count, node->span));
    term_stack_cut(checker, base);
    Term parts[2];
    parts[0] = term_once(
        checker, term_call(checker, derive_box_corner, NULL, type_simple(TYPE_VECTOR), &box, 1, node->span),
        node->span);
    parts[1] = term_once(
        checker, term_call(checker, derive_box_size, NULL, type_simple(TYPE_VECTOR), &box, 1, node->span),
        node->span);
    return term_call(checker, derive_box, NULL, internal, parts, 2, node->span);
}

Term form_sprite_box(Checker *checker, const Node *node, Term term) {
    bool failed = term_failed(term);
    Term cell = setting_of(checker, node, SPRITE_CELL, &failed);
    if (failed) {
        return TERM_ERROR;
    }
    const Sprite *sprite = term.value.internal;
    Vec2 size;
    bool even = image_size(sprite, &size);
    if (!term_failed(cell) || even || (size.x > 0 && sprite->drawing_count > 0)) {
        return box_term(checker, term_failed(cell) ? size : cell.value.vector, node->span);
    }
    return sprite->drawing_count > 0 ? drawings_box(checker, node, sprite)
                                     : term_reader(checker, read_sprite_box, node, TYPE_INTERNAL, node->span);
}

static const Sprite *built_sprite(Checker *checker, const Node *node) {
    return property_read(checker, node, SPRITE_BOOK, (Span){0}).value.internal;
}

static Term check_one_name(Checker *checker, Term name, const void *sprite) {
    if (name.value.kind == TYPE_STRING) {
        find_named(checker, sprite, name);
    }
    return name;
}

void sprite_check_state_name(Checker *checker, const Node *node, Term name) {
    const Sprite *sprite = built_sprite(checker, node);
    if (sprite && name.expr && !sprite->has_named_states) {
        checker_error(checker, name.span, "the sprite has no `state` blocks to choose among");
    } else if (sprite) {
        term_map_choices(checker, name, check_one_name, sprite);
    }
}

void sprite_check_comparison(Checker *checker, Term side, Term other) {
    const Expr *expr = side.expr;
    while (expr && expr->op == EXPR_SLOT && expr->slot->track < 0) {
        expr = expr->slot->expr;
    }
    if (expr && expr->op == EXPR_CALL && expr->function == read_sprite_state &&
        other.value.kind == TYPE_STRING) {
        sprite_check_state_name(checker, expr->data, other);
    }
}

static void note_loop(Checker *checker, const Node *node, const Flipbook *book) {
    if (book->loops && book->beat_count > 1) {
        ARENA_PUSH(&checker->work, checker->motions, ((Motion){node, flipbook_period(book), true}));
    }
}

static void note_chain(Checker *checker, const Node *node, const Sprite *sprite, int state, double time) {
    double start = time;
    for (int seen = 0; state != NO_STATE && !sprite->states[state].loops; seen++) {
        if (seen == sprite->state_count) { /* one-shots that follow each other for ever */
            checker_note_motion(checker, node->span);
            return;
        }
        time += sprite->states[state].length;
        state = sprite->states[state].next;
    }
    if (state != NO_STATE) {
        note_loop(checker, node, &sprite->states[state]);
    }
    if (time > start) {
        ARENA_PUSH(&checker->work, checker->motions, ((Motion){node, time, false}));
    }
}

void sprite_note_request(Checker *checker, const Node *node, Term name, double time) {
    const Sprite *sprite = built_sprite(checker, node);
    if (!sprite) {
        return;
    }
    checker_charge(checker, (size_t)sprite->state_count / 8, node->span);
    if (!name.expr) {
        note_chain(checker, node, sprite,
                   name.value.kind == TYPE_STRING ? sprite_find_state(sprite, name.value.string) : 0, time);
    }
    for (int i = 0; name.expr && i < sprite->state_count; i++) {
        note_loop(checker, node, &sprite->states[i]);
    }
}

static bool needs_playback(const Checker *checker, const Node *node, const Sprite *sprite, Term asked) {
    const Thunk *state = property_find(checker, node, SPRITE_STATE);
    bool needed = asked.expr || (state && state->requested);
    for (int i = 0; i < sprite->state_count; i++) {
        needed |= sprite->states[i].next != NO_STATE; /* else each frame would walk the whole chain */
    }
    return needed;
}

void sprite_close(Checker *checker, Node *node) {
    bool has_states = false;
    bool shares_pictures = false;
    for (const Node *child = node->first_child; child; child = child->next_sibling) {
        has_states |= child->kind == &state_kind;
        shares_pictures |= child->kind == &state_kind && !child->first_child;
    }
    node->holds_pictures = !property_is_set(checker, node, SPRITE_IMAGE) && (shares_pictures || !has_states);
    for (Node *child = node->first_child; child; child = child->next_sibling) {
        child->holds_pictures |= child->kind == &state_kind && !node->holds_pictures;
    }
}

void sprite_complete(Checker *checker, Node *node) {
    Sprite *sprite = (Sprite *)built_sprite(checker, node);
    bool failed = false;
    Term asked = setting_of(checker, node, SPRITE_ASKED_STATE, &failed);
    if (!sprite || failed) {
        return;
    }
    if (!term_failed(asked)) {
        sprite_check_state_name(checker, node, asked);
    }
    sprite_note_request(checker, node, asked, 0);
    if (needs_playback(checker, node, sprite, asked)) {
        sprite->playback = (int32_t)checker->scene->sprites.count;
        ARENA_PUSH(checker->lasting, checker->scene->sprites, node);
    }

    for (Node **link = &node->first_child; *link;) {
        if (node->holds_pictures || (*link)->kind == &state_kind) {
            *link = (*link)->next_sibling;
        } else {
            link = &(*link)->next_sibling;
        }
    }
}
