/* Works out the scene's settings, each node's clock and lifetime, and from them the scene's length. */
#include "base/limits.h"
#include "base/number.h"
#include "check/expand/expand.h"
#include "check/motion/motion.h"
#include "check/properties.h"
#include "scene/kinds/emitter.h"
#include "scene/sprite.h"

/* The `scene` block's constants, as the engine and the exporters want them. */

/* Each thread that draws holds a few grids. */
#define MOST_CELLS (LIMIT_LIVE_BYTES / 8 / sizeof(Cell))

static Value setting(const Node *root, int number) {
    return root->values[number]->value;
}

static bool is_always_opaque(const Expr *paint) {
    if (paint->op != EXPR_CONSTANT) {
        return false;
    }
    if (paint->value.kind == TYPE_COLOR) {
        return paint->value.color.a >= 1;
    }
    bool opaque = true;
    for (size_t i = 0; i < paint->value.gradient->count; i++) {
        opaque &= paint->value.gradient->stops[i].color.a >= 1;
    }
    return opaque;
}

static void check_canvas(Checker *checker) {
    const SceneInfo *info = &checker->scene->info;
    const Node *root = checker->scene->root;
    const Thunk *written =
        property_find(checker, root, property_is_set(checker, root, NODE_WIDTH) ? NODE_WIDTH : SCENE_SCALE);
    Span span = written && written->name.symbol ? written->name.span : root->span;
    double width = number_ceil(info->width * info->scale);
    double height = number_ceil(info->height * info->scale);
    if (info->on_grid && (size_t)info->width * (size_t)info->height > MOST_CELLS) {
        checker_error(checker, span, "a grid of %dx%d passes the limit of %zu cells", info->width,
                      info->height, MOST_CELLS);
    } else if (!info->on_grid && width * height > LIMIT_IMAGE_PIXELS) {
        char wide[NUMBER_TEXT_SIZE];
        char high[NUMBER_TEXT_SIZE];
        checker_error(checker, span, "a canvas of %sx%s passes the limit of 2^27 pixels in one image",
                      number_text(width, wide), number_text(height, high));
    }
    static const int grid_only[] = {SCENE_BLANK, SCENE_CELL};
    for (size_t i = 0; i < COUNT_OF(grid_only) && !info->on_grid; i++) {
        if (property_is_set(checker, root, grid_only[i])) {
            AstName name = property_find(checker, root, grid_only[i])->name;
            checker_error(checker, name.span, "`%s` does nothing here, as the scene has no `grid`",
                          name.symbol->text.data);
        }
    }
}

void finish_settings(Checker *checker) {
    Scene *scene = checker->scene;
    SceneInfo *info = &scene->info;
    const Node *root = scene->root;
    info->width = (int)setting(root, NODE_WIDTH).number;
    info->height = (int)setting(root, NODE_HEIGHT).number;
    info->cell = setting(root, SCENE_CELL).vector;
    info->scale = setting(root, SCENE_SCALE).number;
    info->fps = setting(root, SCENE_FPS).number;
    info->plays = (int)number_round(setting(root, SCENE_PLAYS).number);
    info->clear = setting(root, SCENE_CLEAR).boolean;
    info->pixelate = setting(root, SCENE_PIXELATE).boolean;
    info->opaque = is_always_opaque(root->values[SCENE_BACKGROUND]);
    scene->snap = setting(root, SCENE_SNAP).boolean;
    scene->blank = cell_from_grapheme(setting(root, SCENE_BLANK).string);
    check_canvas(checker);
}

/* Clocks and lifetimes. */

#define LONGEST_COMMON_PERIOD 60.0 /* seconds */

static double constant_number(const Node *node, int number) {
    return node->values[number]->value.number;
}

/* Returns the node's own end, or else its video's or its burst's, in the scene's time, or -INFINITY. */
static double set_clock(Checker *checker, Node *node) {
    const Node *parent = node->parent;
    if (node->kind == &copy_kind) {
        node->clock = (Clock){0, parent->clock.rate};
        node->begin = 0;
        return -INFINITY;
    }
    double start = constant_number(node, NODE_START);
    double end = node->values[NODE_END] ? constant_number(node, NODE_END) : INFINITY;
    node->clock = (Clock){clock_to_scene(parent->clock, start),
                          parent->clock.rate * constant_number(node, NODE_TIME_SCALE)};
    node->begin = fmax(node->clock.origin, parent->begin);
    node->finish = fmin(clock_to_scene(parent->clock, end), parent->finish);
    checker->context.scope = checker_info(checker, node)->scope;
    if (!isnormal(node->clock.rate) || !isfinite(node->clock.origin * node->clock.rate) ||
        node->clock.rate > 1e100) {
        checker_abandon(checker, node->span,
                        "`start` and `time_scale` take this node's clock beyond what a number can hold");
    }
    if (node->values[NODE_END] && number_less(end, start)) {
        Diagnostic *error = checker_error(checker, node->values[NODE_END]->span, "`end` is before `start`");
        diagnostic_hint(error, "both are times on the parent's clock; `end` is not a length");
    }
    if (number_less(0, node->begin)) {
        checker_note_motion(checker, node->values[NODE_START]->span);
    }
    if (node->values[NODE_END]) {
        return clock_to_scene(parent->clock, end);
    }
    double plays_for = checker_info(checker, node)->plays_for;
    return plays_for > 0 ? fmin(clock_to_scene(node->clock, plays_for), node->finish) : -INFINITY;
}

/* The least time that is a whole number of every loop's period; 0 if there is none soon enough. */
static double common_period(Checker *checker) {
    double common = 0;
    for (size_t i = 0; i < checker->motions.count; i++) {
        const Motion *motion = &checker->motions.items[i];
        double period = motion->time / motion->clock->clock.rate;
        double step = fmax(common, period);
        double other = common > 0 ? fmin(common, period) : period;
        double turns = 1;
        while (!number_less(LONGEST_COMMON_PERIOD, turns * step) &&
               !number_equal(turns * step, number_round(turns * step / other) * other)) {
            checker_charge(checker, 1, motion->clock->span);
            turns++;
        }
        common = turns * step;
        if (number_less(LONGEST_COMMON_PERIOD, common)) {
            return 0;
        }
    }
    return common;
}

static double frames_until(const SceneInfo *info, double time) {
    return fmax(number_frame_ceil(time, info->fps), 0);
}

static bool has_one_shot_on_request(const Scene *scene) {
    for (size_t i = 0; i < scene->sprites.count; i++) {
        const Sprite *sprite = node_sprite(scene->sprites.items[i]);
        for (int state = 0; state < sprite->state_count; state++) {
            if (!sprite->states[state].loops) {
                return true;
            }
        }
    }
    return false;
}

/* Sets `duration` and `shows_end`; false if the scene must say. */
static bool default_duration(Checker *checker, double latest_end) {
    SceneInfo *info = &checker->scene->info;
    double latest_pose = -INFINITY;
    for (size_t i = 0; i < checker->motions.count; i++) {
        const Motion *motion = &checker->motions.items[i];
        latest_pose = motion->loops ? latest_pose
                                    : fmax(latest_pose, clock_to_scene(motion->clock->clock, motion->time));
    }
    if (latest_pose > -INFINITY || latest_end > -INFINITY) {
        info->shows_end =
            latest_pose > -INFINITY && frames_until(info, latest_pose) >= frames_until(info, latest_end);
        info->duration = fmax(fmax(latest_pose, latest_end), 0);
        info->may_extend = has_one_shot_on_request(checker->scene);
    } else {
        info->duration = checker->motions.count > 0 ? common_period(checker)
                         : checker->moves           ? 0
                                                    : 1 / info->fps;
        return info->duration > 0;
    }
    if (info->duration == 0) {
        info->duration = 1 / info->fps;
        info->shows_end = false;
    }
    return true;
}

static void ask_for_duration(Checker *checker) {
    const Node *root = checker->scene->root;
    bool loops = checker->motions.count > 0;
    Span span = root->span.end == 0 && checker->first_motion.source ? checker->first_motion : root->span;
    Diagnostic *error = checker_error(checker, span, "the scene needs a `duration`: %s",
                                      loops ? "its loops don't come round together within 60 s"
                                            : "it moves, but nothing says for how long");
    diagnostic_hint(error, root->span.end > 0 ? "add `duration: 4s` here" : "add `scene { duration: 4s }`");
    if (root->span.end == 0) {
        diagnostic_hint(error, "an overlay needs none; check it with `animc check INPUT --overlay FILE`");
    }
}

static void drop_still_motions(Checker *checker) {
    size_t kept = 0;
    for (size_t i = 0; i < checker->motions.count; i++) {
        if (!checker_info(checker, checker->motions.items[i].clock)->is_still) {
            checker->motions.items[kept++] = checker->motions.items[i];
        }
    }
    checker->motions.count = kept;
}

void finish_clocks(Checker *checker) {
    const Node *root = checker->scene->root;
    SceneInfo *info = &checker->scene->info;
    double latest_end = -INFINITY;
    checker->scene->root->begin = 0;
    for (size_t i = 1; i < checker->nodes.count; i++) {
        const NodeInfo *about = checker->nodes.items[i];
        double end = set_clock(checker, about->node);
        latest_end = about->is_still || about->node->copied_by ? latest_end : fmax(latest_end, end);
    }
    drop_still_motions(checker);
    info->moves = checker->moves || checker->motions.count > 0;
    checker->context.scope = NULL;
    bool written = property_is_set(checker, root, SCENE_DURATION);
    if (written) {
        info->duration = constant_number(root, SCENE_DURATION);
    } else if (checker->request->underlay) {
        info->duration = checker->request->underlay->duration;
    } else if (!default_duration(checker, latest_end)) {
        ask_for_duration(checker);
        return;
    }
    double frames = fmax(frames_until(info, info->duration) + info->shows_end, 1);
    if (frames > LIMIT_FRAMES) {
        char text[NUMBER_TEXT_SIZE];
        checker_error(checker, written ? root->values[SCENE_DURATION]->span : root->span,
                      "the scene has %s frames, which passes the limit of 1 million",
                      number_text(frames, text));
        return;
    }
    info->frame_count = (int64_t)frames;
}
