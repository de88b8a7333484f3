#include "engine/sprites.h"

#include "scene/sprite.h"

static Playback *bring_up_to_date(Eval *eval, const Node *node) {
    Playback *playback = &eval->playbacks[node_sprite(node)->playback];
    *playback = sprite_playback(eval, node);
    return playback;
}

void sprite_start(Eval *eval, const Node *node) {
    bring_up_to_date(eval, node);
}

void sprite_request(Eval *eval, const Node *node, const Expr *name) {
    int state = sprite_eval_state(eval, node, name);
    if (!node_is_gone(eval, node)) {
        playback_request(bring_up_to_date(eval, node), node_sprite(node), state, node_time(eval, node));
    }
}

void sprites_settle(Engine *engine) {
    Eval *eval = &engine->eval;
    const Node *const *sprites = engine->scene->sprites.items;
    size_t count = engine->scene->sprites.count;
    int *asked = arena_array(eval->arena, count, sizeof *asked);
    for (size_t i = 0; i < count; i++) {
        const Expr *expr = sprites[i]->values[SPRITE_ASKED_STATE];
        asked[i] = !node_exists(eval, sprites[i]) ? NO_STATE
                   : expr                         ? sprite_eval_state(eval, sprites[i], expr)
                                                  : 0;
    }
    for (size_t i = 0; i < count; i++) {
        Playback *playback = asked[i] == NO_STATE ? NULL : bring_up_to_date(eval, sprites[i]);
        if (playback && asked[i] != playback->asked) {
            playback->asked = asked[i];
            playback_request(playback, node_sprite(sprites[i]), asked[i], node_time(eval, sprites[i]));
        }
    }
}

/* On the sprite's clock. One-shots that follow each other for ever are a loop, which has no end to wait for.
 */
static double chain_end(Eval *eval, const Node *node) {
    const Sprite *sprite = node_sprite(node);
    Playback playback = sprite_playback(eval, node);
    if (playback.finished || sprite->states[playback.playing].loops) {
        return -INFINITY;
    }
    double end = playback.began + sprite->states[playback.playing].length;
    int state = playback.waiting != NO_STATE ? playback.waiting : sprite->states[playback.playing].next;
    for (int seen = 0; state != NO_STATE && !sprite->states[state].loops; seen++) {
        if (seen == sprite->state_count) {
            return -INFINITY;
        }
        eval_charge(eval, 1, node->span);
        end += sprite->states[state].length;
        state = sprite->states[state].next;
    }
    return end;
}

double sprites_one_shots_end(Eval *eval) {
    double latest = -INFINITY;
    for (size_t i = 0; i < eval->scene->sprites.count; i++) {
        const Node *node = eval->scene->sprites.items[i];
        if (node_exists(eval, node)) {
            latest = fmax(latest, fmin(clock_to_scene(node->clock, chain_end(eval, node)), node->finish));
        }
    }
    return latest;
}
