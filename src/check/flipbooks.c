/* One flipbook: which pictures, in what order, for how long. */
#include "check/properties.h"
#include "check/sprites.h"

#define DEFAULT_FRAME_TIME 0.1

typedef struct {
    Checker *checker;
    const Node *sprite, *state;
    const SheetTag *tag;
    const PictureSet *pictures;
    bool failed;
    uint32_t *chosen; /* the pictures' numbers */
    size_t count;
} Builder;

Term setting_of(Checker *checker, const Node *node, int number, bool *failed) {
    if (!node || !property_is_set(checker, node, number)) {
        return TERM_ERROR;
    }
    Term term = property_read(checker, node, number, (Span){0});
    *failed |= term_failed(term);
    return term;
}

static Term own_setting(Builder *builder, int number) {
    const Node *node = builder->state ? builder->state : builder->tag ? NULL : builder->sprite;
    return setting_of(builder->checker, node,
                      node == builder->sprite && number == FLIPBOOK_COUNT ? SPRITE_ASKED_COUNT : number,
                      &builder->failed);
}

static Term inherited_setting(Builder *builder, int number) {
    Term own = own_setting(builder, number);
    return term_failed(own) ? setting_of(builder->checker, builder->sprite, number, &builder->failed) : own;
}

static Diagnostic *fail(Builder *builder, Span span, const char *message) {
    builder->failed = true;
    return checker_error(builder->checker, span, "%s", message);
}

static void make_room(Builder *builder, size_t count) {
    checker_charge(builder->checker, count, builder->sprite->span);
    builder->chosen = arena_array(&builder->checker->work, count, sizeof *builder->chosen);
    builder->count = count;
}

static void choose_by_name(Builder *builder, Term list, size_t position) {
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
static void choose_listed(Builder *builder, Term list, size_t first, size_t available) {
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

static bool narrow_to_row(Builder *builder, Term row, size_t *first, size_t *available) {
    size_t columns = (size_t)builder->pictures->columns;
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

static void choose_pictures(Builder *builder) {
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

static const SheetFrame *image_at(const Builder *builder, uint32_t number) {
    const PictureSet *pictures = builder->pictures;
    if (pictures->columns == 0) {
        return &pictures->sheet->frames[number];
    }
    int width = (int)number_round(pictures->cell.x);
    int height = (int)number_round(pictures->cell.y);
    int left = (int)number % pictures->columns * width;
    int top = (int)number / pictures->columns * height;
    SheetFrame cell = {{pictures->sheet->frames[0].piece.pixmap, {left, top, left + width, top + height}},
                       MATRIX_IDENTITY,
                       .size = {width, height}};
    return arena_copy(builder->checker->lasting, &cell, sizeof cell);
}

static Beat *lay_beats(Builder *builder, Value times, bool reverse, size_t beat_count) {
    Beat *beats = arena_array(builder->checker->lasting, beat_count, sizeof *beats);
    size_t count = builder->count;
    double end = 0;
    for (size_t i = 0; i < beat_count; i++) {
        size_t along = i < count ? i : 2 * count - 2 - i;
        size_t index = reverse ? count - 1 - along : along;
        uint32_t number = builder->chosen[index];
        const SheetFrame *image = builder->pictures->sheet ? image_at(builder, number) : NULL;
        double own = image && image->duration > 0 ? image->duration : DEFAULT_FRAME_TIME;
        /* Multiplying keeps a long flipbook's times within the tolerance, where a running sum would drift. */
        end = times.kind == TYPE_NUMBER
                  ? (double)(i + 1) * times.number
                  : end + (times.kind == TYPE_LIST ? times.items->values[index].number : own);
        beats[i] = (Beat){image, image ? NULL : builder->pictures->nodes[number], end, (uint32_t)index};
    }
    return beats;
}

/* Each direction of a ping-pong is one pass; by default a one-shot goes there and back. */
static void set_length(Flipbook *book, bool pingpong, size_t passes) {
    size_t count = book->frame_count;
    passes = passes ? passes : pingpong ? 2 : 1;
    size_t last = pingpong ? passes * (count - 1) : passes * count - 1;
    size_t periods = last / book->beat_count;
    book->last_beat = last % book->beat_count;
    book->length = (double)periods * flipbook_period(book) + book->beats[book->last_beat].end;
}

bool flipbook_build(Checker *checker, const Node *sprite, const Node *state, const SheetTag *tag,
                    const PictureSet *pictures, Flipbook *book) {
    Builder builder = {checker, sprite, state, tag, pictures, .failed = false};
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
    book->beat_count = pingpong && builder.count > 1 ? 2 * builder.count - 2 : builder.count;
    book->beats = lay_beats(&builder, times.value, reverse, book->beat_count);
    book->loops = term_failed(loop) ? !tag || tag->repeat == 0 : loop.value.boolean;
    book->next = NO_STATE;
    set_length(book, pingpong, tag ? tag->repeat : 0);
    return true;
}
