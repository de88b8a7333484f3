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
