/* Turns a sprite's settings, states and children into its flipbooks. */
#include "check/assets/sprites.h"

#include "base/utf8.h"
#include "check/assets/assets.h"
#include "check/expr/convert.h"
#include "check/expr/special_functions.h"
#include "check/properties.h"
#include "scene/placement.h"

/* The pictures that a flipbook picks from: a sheet's frames, a plain image's cells, or nodes. */
typedef struct {
    const Sheet *sheet;
    SheetGrid grid; /* with no columns if the sheet is not cut */
    const Node *const *nodes;
    size_t count;
} PictureSet;

/* One flipbook: which pictures, in what order, for how long. */

#define DEFAULT_FRAME_TIME 0.1

typedef struct {
    Checker *checker;
    const Node *sprite, *state;
    const SheetTag *tag;
    const PictureSet *pictures;
    bool failed;
    uint32_t *chosen; /* the pictures' numbers */
    size_t count;
} FlipbookBuilder;

/* A constant setting: TERM_ERROR, with `*failed` left alone, if the node (which may be NULL) doesn't set it.
 */
static Term setting_of(Checker *checker, const Node *node, int number, bool *failed) {
    if (!node || !property_is_set(checker, node, number)) {
        return TERM_ERROR;
    }
    Term term = property_read(checker, node, number, (Span){0});
    *failed |= term_failed(term);
    return term;
}

static Term own_setting(FlipbookBuilder *builder, int number) {
    const Node *node = builder->state ? builder->state : builder->tag ? NULL : builder->sprite;
    return setting_of(builder->checker, node,
                      node == builder->sprite && number == FLIPBOOK_COUNT ? SPRITE_ASKED_COUNT : number,
                      &builder->failed);
}

static Term inherited_setting(FlipbookBuilder *builder, int number) {
    Term own = own_setting(builder, number);
    return term_failed(own) ? setting_of(builder->checker, builder->sprite, number, &builder->failed) : own;
}

static Diagnostic *fail(FlipbookBuilder *builder, Span span, const char *message) {
    builder->failed = true;
    return checker_error(builder->checker, span, "%s", message);
}

static void make_room(FlipbookBuilder *builder, size_t count) {
    checker_charge(builder->checker, count, builder->sprite->span);
    builder->chosen = arena_array(&builder->checker->work, count, sizeof *builder->chosen);
    builder->count = count;
}

static void choose_by_name(FlipbookBuilder *builder, Term list, size_t position) {
    const Sheet *sheet = builder->pictures->sheet;
    Str name = list.value.items->values[position].string;
    Suggestion suggestion = {.typed = name};
    size_t count = sheet && !sheet->is_plain ? sheet->count : 0;
    checker_charge(builder->checker, key_search_work(count, name), list.span);
    for (size_t i = 0; i < count; i++) {
        if (str_equal(sheet->frames[i].name, name)) {
            builder->chosen[position] = (uint32_t)i;
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        checker_offer(builder->checker, &suggestion, sheet->frames[i].name);
    }
    hint_suggestion(
        fail(builder, list.span,
             checker_text(builder->checker, "the sprite has no picture named \"%.*s\"", STR_ARGS(name))),
        &suggestion);
}

/* Numbers count from `first`, among `available` pictures. */
static void choose_listed(FlipbookBuilder *builder, Term list, size_t first, size_t available) {
    const Items *items = list.value.items;
    make_room(builder, items->count);
    if (items->count == 0) {
        fail(builder, list.span, "`frames` needs at least one picture");
    }
    for (size_t i = 0; i < items->count && !builder->failed; i++) {
        Value item = items->values[i];
        char text[NUMBER_TEXT_SIZE];
        if (item.kind == TYPE_STRING) {
            choose_by_name(builder, list, i);
        } else if (item.kind != TYPE_NUMBER) {
            fail(builder, list.span, "each item of `frames` must be a picture's number or name");
        } else if (!number_is_whole(item.number) || number_less(item.number, 0) ||
                   !number_less(item.number, (double)available)) {
            fail(builder, list.span,
                 checker_text(builder->checker, "there is no picture %s: they are numbered 0 to %zu",
                              number_text(item.number, text), available - 1));
        } else {
            builder->chosen[i] = (uint32_t)(first + (size_t)number_round(item.number));
        }
    }
}

static bool narrow_to_row(FlipbookBuilder *builder, Term row, size_t *first, size_t *available) {
    size_t columns = (size_t)builder->pictures->grid.columns;
    if (columns == 0) {
        fail(builder, row.span, "`row` needs an `image` that `cell` cuts into rows");
    } else if (number_round(row.value.number) * (double)columns >= (double)*available) {
        fail(builder, row.span,
             checker_text(builder->checker, "there is no such row: the sheet's rows are numbered 0 to %zu",
                          *available / columns - 1));
    } else {
        *first = (size_t)number_round(row.value.number) * columns;
        *available = columns;
    }
    return !builder->failed;
}

static void choose_pictures(FlipbookBuilder *builder) {
    Term frames = own_setting(builder, FLIPBOOK_FRAMES);
    Term row = own_setting(builder, FLIPBOOK_ROW);
    Term count = own_setting(builder, FLIPBOOK_COUNT);
    const SheetTag *tag = term_failed(frames) && builder->pictures->sheet ? builder->tag : NULL;
    size_t first = 0;
    size_t available = tag ? tag->count : builder->pictures->count;
    if (builder->failed || (!term_failed(row) && !narrow_to_row(builder, row, &first, &available))) {
        return;
    }
    if (!term_failed(frames) && !term_failed(count)) {
        fail(builder, count.span, "`frames` already says how many pictures there are");
    } else if (!term_failed(frames)) {
        choose_listed(builder, frames, first, available);
    } else if (!term_failed(count) && number_round(count.value.number) > (double)available) {
        Diagnostic *error =
            fail(builder, count.span,
                 checker_text(builder->checker, "`count` is more than the %zu picture%s there %s", available,
                              available == 1 ? "" : "s", available == 1 ? "is" : "are"));
        diagnostic_hint(error, term_failed(row)
                                   ? "check `cell`"
                                   : "to run on into the next row, use `frames: range(from, to)`");
    } else {
        make_room(builder, term_failed(count) ? available : (size_t)number_round(count.value.number));
        for (size_t i = 0; i < builder->count; i++) {
            builder->chosen[i] = tag ? tag->frames[i] : (uint32_t)(first + i);
        }
    }
}

static const SheetFrame *image_at(const FlipbookBuilder *builder, uint32_t number) {
    const PictureSet *pictures = builder->pictures;
    if (pictures->grid.columns == 0) {
        return &pictures->sheet->frames[number];
    }
    SheetFrame cell = {{pictures->sheet->frames[0].piece.pixmap, sheet_grid_cell(&pictures->grid, number)},
                       MATRIX_IDENTITY,
                       .size = {pictures->grid.width, pictures->grid.height}};
    return arena_copy(builder->checker->scene_arena, &cell, sizeof cell);
}

static FlipbookEntry *lay_out_entries(FlipbookBuilder *builder, Value times, bool reverse,
                                      size_t entry_count) {
    FlipbookEntry *entries = arena_array(builder->checker->scene_arena, entry_count, sizeof *entries);
    size_t count = builder->count;
    double end = 0;
    for (size_t i = 0; i < entry_count; i++) {
        size_t along = i < count ? i : 2 * count - 2 - i;
        size_t index = reverse ? count - 1 - along : along;
        uint32_t number = builder->chosen[index];
        const SheetFrame *image = builder->pictures->sheet ? image_at(builder, number) : NULL;
        double own = image && image->duration > 0 ? image->duration : DEFAULT_FRAME_TIME;
        /* Multiplying keeps a long flipbook's times within the tolerance, where a running sum would drift. */
        end = times.kind == TYPE_NUMBER
                  ? (double)(i + 1) * times.number
                  : end + (times.kind == TYPE_LIST ? times.items->values[index].number : own);
        entries[i] =
            (FlipbookEntry){image, image ? NULL : builder->pictures->nodes[number], end, (uint32_t)index};
    }
    return entries;
}

/* Each direction of a ping-pong is one pass; by default a one-shot goes there and back. */
static void set_length(Flipbook *book, bool pingpong, size_t passes) {
    size_t count = book->frame_count;
    passes = passes ? passes : pingpong ? 2 : 1;
    size_t last = pingpong ? passes * (count - 1) : passes * count - 1;
    size_t periods = last / book->entry_count;
    book->last_entry = last % book->entry_count;
    book->length = (double)periods * flipbook_period(book) + book->entries[book->last_entry].end;
}

/* `state` and `tag` may each be NULL. False after a report. */
static bool flipbook_build(Checker *checker, const Node *sprite, const Node *state, const SheetTag *tag,
                           const PictureSet *pictures, Flipbook *book) {
    FlipbookBuilder builder = {checker, sprite, state, tag, pictures, .failed = false};
    choose_pictures(&builder);
    Term times = inherited_setting(&builder, FLIPBOOK_FRAME_TIME);
    Term direction = inherited_setting(&builder, FLIPBOOK_DIRECTION);
    Term loop = inherited_setting(&builder, FLIPBOOK_LOOP);
    if (!builder.failed && times.value.kind == TYPE_LIST && times.value.items->count != builder.count) {
        fail(&builder, times.span,
             checker_text(checker, "`frame_time` lists %zu times for %zu pictures", times.value.items->count,
                          builder.count));
    }
    if (builder.failed || builder.count == 0) {
        return false;
    }
    bool pingpong = term_failed(direction) ? tag && tag->pingpong : direction.value.word == WORD_PINGPONG;
    bool reverse = term_failed(direction) ? tag && tag->reverse : direction.value.word == WORD_REVERSE;
    book->frame_count = builder.count;
    book->entry_count = builder.count + (pingpong && builder.count > 2 ? builder.count - 2 : 0);
    book->entries = lay_out_entries(&builder, times.value, reverse, book->entry_count);
    book->loops = term_failed(loop) ? !tag || tag->repeat == 0 : loop.value.boolean;
    book->next = NO_STATE;
    set_length(book, pingpong, tag ? tag->repeat : 0);
    return true;
}

/* A sprite as a whole: its states, its box, and what is asked of it. */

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
    ARENA_LIST(const Node *) picture_nodes;
    bool failed;
} SpriteBuilder;

static PictureSet children_of(SpriteBuilder *builder, const Node *parent) {
    ARENA_LIST(const Node *) nodes = {0};
    for (const Node *child = parent->first_child; child; child = child->next_sibling) {
        if (child->kind != &state_kind) {
            ARENA_PUSH(&builder->checker->work, nodes, child);
            ARENA_PUSH(builder->checker->scene_arena, builder->picture_nodes, child);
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
        builder->failed = !sheet_grid(builder->checker, set->sheet, builder->node, &set->grid);
        set->count = (size_t)set->grid.columns * (size_t)set->grid.rows;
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
    Flipbook *books = arena_array(checker->scene_arena, builder.states.count, sizeof *books);
    for (size_t i = 0; i < builder.states.count; i++) {
        build_state(&builder, &builder.states.items[i], &books[i]);
    }
    Sprite sprite = {
        books, (int)builder.states.count, named, builder.picture_nodes.items, builder.picture_nodes.count,
        -1};
    for (size_t i = 0; i < builder.states.count && !builder.failed; i++) {
        link_state(&builder, &sprite, builder.states.items[i].block, &books[i]);
    }
    return builder.failed
               ? TERM_ERROR
               : term_constant(value_internal(arena_copy(checker->scene_arena, &sprite, sizeof sprite)),
                               node->span);
}

static Term box_term(Checker *checker, Vec2 size, Span span) {
    return term_constant(value_internal(arena_copy(checker->scene_arena, &(Box){{0, 0}, size}, sizeof(Box))),
                         span);
}

/* The largest box among its images; returns whether all its pictures are images of that one size. */
static bool image_size(const Sprite *sprite, Vec2 *size) {
    bool even = true;
    *size = (Vec2){0, 0};
    for (int i = 0; i < sprite->state_count; i++) {
        for (size_t k = 0; k < sprite->states[i].entry_count; k++) {
            const SheetFrame *image = sprite->states[i].entries[k].image;
            even &= image && (size->x == 0 || (image->size.x == size->x && image->size.y == size->y));
            *size = image ? (Vec2){fmax(size->x, image->size.x), fmax(size->y, image->size.y)} : *size;
        }
    }
    return even;
}

/* The union of its pictures as first written. A kept value can't hold a Box, so its corner and size are kept
 * apart. */
static Term picture_nodes_box(Checker *checker, const Node *node, const Sprite *sprite) {
    const Type *internal = type_simple(TYPE_INTERNAL);
    size_t base = term_stack_height(checker);
    for (size_t i = 0; i < sprite->picture_node_count; i++) {
        term_push(checker, property_read(checker, sprite->picture_nodes[i], NODE_EXTENT, (Span){0}));
    }
    Term box =
        term_share(checker, term_call(checker, derive_union, NULL, internal, term_stack_from(checker, base),
                                      sprite->picture_node_count, node->span));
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
    if (!term_failed(cell) || even || (size.x > 0 && sprite->picture_node_count > 0)) {
        return box_term(checker, term_failed(cell) ? size : cell.value.vector, node->span);
    }
    return sprite->picture_node_count > 0
               ? picture_nodes_box(checker, node, sprite)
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
    if (book->loops && book->entry_count > 1) {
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

static void check_gap_is_used(Checker *checker, const Node *node, int number) {
    if (property_is_set(checker, node, number) && !checker_info(checker, node)->misspelt &&
        !(property_is_set(checker, node, SPRITE_IMAGE) && property_is_set(checker, node, SPRITE_CELL))) {
        AstName name = property_find(checker, node, number)->name;
        checker_error(checker, name.span, "`%s` needs an `image` that `cell` cuts", name.symbol->text.data);
    }
}

void sprite_close(Checker *checker, Node *node) {
    check_gap_is_used(checker, node, SPRITE_MARGIN);
    check_gap_is_used(checker, node, SPRITE_SPACING);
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
        ARENA_PUSH(checker->scene_arena, checker->scene->sprites, node);
    }

    for (Node **link = &node->first_child; *link;) {
        if (node->holds_pictures || (*link)->kind == &state_kind) {
            *link = (*link)->next_sibling;
        } else {
            link = &(*link)->next_sibling;
        }
    }
}
