/* Works out which state and picture a sprite shows at a given time. */
#include "scene/sprite.h"

#include "base/limits.h"
#include "base/utf8.h"

#include <stdio.h>

int sprite_find_state(const Sprite *sprite, Str name) {
    for (int i = 0; sprite->has_named_states && i < sprite->state_count; i++) {
        if (str_equal(sprite->states[i].name, name)) {
            return i;
        }
    }
    for (int i = 0; sprite->has_named_states && i < sprite->state_count; i++) {
        if (utf8_equivalent(sprite->states[i].name, name)) {
            return i;
        }
    }
    return NO_STATE;
}

size_t sprite_search_work(const Sprite *sprite, Str name, int state) {
    size_t work = key_search_work((size_t)sprite->state_count, name);
    bool exact = state != NO_STATE && str_equal(sprite->states[state].name, name);
    for (int i = 0; !exact && i < sprite->state_count; i++) {
        work += utf8_equivalence_work(sprite->states[i].name, name);
    }
    return work;
}

void sprite_describe_missing(const Sprite *sprite, Str name, char *out, size_t size) {
    static const char more[] = ", …";
    size_t used = (size_t)snprintf(
        out, size, "the sprite has no state \"%.*s\"; %s",
        (int)utf8_valid_prefix((Str){name.data, name.length < 60 ? name.length : 60}), name.data,
        sprite->has_named_states ? "its states are"
                                 : "it has no `state` blocks, nor a sheet's JSON with tags");
    for (int i = 0; sprite->has_named_states && i < sprite->state_count; i++) {
        if (used + sprite->states[i].name.length + sizeof ", \"\"" + sizeof more > size) {
            snprintf(out + used, size - used, "%s", more);
            return;
        }
        used += (size_t)snprintf(out + used, size - used, "%s \"%.*s\"", i ? "," : "",
                                 STR_ARGS(sprite->states[i].name));
    }
}

int sprite_eval_state(Eval *eval, const Node *node, const Expr *expr) {
    const Sprite *sprite = node_sprite(node);
    Str name = eval_value(eval, expr).string;
    int state = sprite_find_state(sprite, name);
    eval_charge(eval, sprite_search_work(sprite, name, state), expr->span);
    if (state == NO_STATE) {
        char problem[sizeof eval->problem];
        sprite_describe_missing(sprite, name, problem, sizeof problem);
        eval_fail(eval, expr->span, "%s", problem);
    }
    return state;
}

static void play(Playback *playback, const Sprite *sprite, int state, double time) {
    playback->playing = state;
    playback->began = time;
    playback->finished = false;
    playback->waiting = NO_STATE;
    playback->last_looping = sprite->states[state].loops ? state : playback->last_looping;
}

void playback_request(Playback *playback, const Sprite *sprite, int state, double time) {
    if (state == playback->playing && !playback->finished) {
        return;
    }
    if (sprite->states[playback->playing].loops || playback->finished) {
        play(playback, sprite, state, time);
    } else {
        playback->waiting = state;
    }
}

/* To its own `state` expression, a sprite that has yet to start is in its first state. */
static Playback first_playback(Eval *eval, const Node *node) {
    const Expr *asked = node->values[SPRITE_ASKED_STATE];
    Playback playback = {.started = true, .last_looping = NO_STATE};
    playback.asked = asked && !eval_is_computing(eval, asked) ? sprite_eval_state(eval, node, asked) : 0;
    play(&playback, node_sprite(node), playback.asked, 0);
    return playback;
}

/* A sprite that is gone stays as it was last seen. */
static double sprite_time(Eval *eval, const Node *node, const Playback *kept) {
    return kept && kept->started && node_is_gone(eval, node) ? kept->seen : node_time(eval, node);
}

Playback sprite_playback(Eval *eval, const Node *node) {
    const Sprite *sprite = node_sprite(node);
    const Playback *kept = sprite->playback >= 0 ? &eval->playbacks[sprite->playback] : NULL;
    Playback playback = kept && kept->started ? *kept : first_playback(eval, node);
    playback.seen = sprite_time(eval, node, kept);
    for (size_t changes = 0;; changes++) {
        const Flipbook *book = &sprite->states[playback.playing];
        double end = playback.began + book->length;
        if (book->loops || playback.finished || number_less(playback.seen, end)) {
            return playback;
        }
        int next = playback.waiting != NO_STATE ? playback.waiting
                   : book->next != NO_STATE     ? book->next
                   : book->resumes              ? playback.last_looping
                                                : NO_STATE;
        if (next == NO_STATE) {
            playback.finished = true;
        } else if (changes < LIMIT_FRAME_EVENTS) {
            eval_charge(eval, 1, node->span);
            play(&playback, sprite, next, end);
        } else {
            eval_fail(eval, node->span,
                      "this sprite's changes of state in one frame pass the limit of 1 million events");
        }
    }
}

const FlipbookEntry *sprite_entry(Eval *eval, const Node *node) {
    Playback playback = sprite_playback(eval, node);
    const Flipbook *book = &node_sprite(node)->states[playback.playing];
    if (playback.finished) {
        return &book->entries[book->last_entry];
    }
    double time = number_modulo(fmax(playback.seen - playback.began, 0), flipbook_period(book));
    size_t first = 0;
    for (size_t last = book->entry_count - 1; first < last;) {
        size_t middle = (first + last) / 2;
        if (number_less(time, book->entries[middle].end)) {
            last = middle;
        } else {
            first = middle + 1;
        }
    }
    return &book->entries[first];
}

static const Flipbook *playing_book(const Call *call) {
    return &node_sprite(call->data)->states[sprite_playback(call->eval, call->data).playing];
}

Value read_sprite_state(const Call *call) {
    return value_string(playing_book(call)->name);
}

Value read_sprite_count(const Call *call) {
    return value_number((double)playing_book(call)->frame_count);
}

Value read_sprite_index(const Call *call) {
    return value_number(sprite_entry(call->eval, call->data)->index);
}

Value read_sprite_finished(const Call *call) {
    return value_bool(sprite_playback(call->eval, call->data).finished);
}

Value read_sprite_box(const Call *call) {
    Box box = {{0, 0}, sprite_entry(call->eval, call->data)->image->size};
    return value_internal(arena_copy(call->arena, &box, sizeof box));
}
