/* The `scene` block's constants, as the engine and the exporters want them. */
#include "base/limits.h"
#include "base/number.h"
#include "check/expand.h"
#include "check/properties.h"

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
    info->opaque = is_always_opaque(root->values[SCENE_BACKGROUND]);
    scene->snap = setting(root, SCENE_SNAP).boolean;
    scene->blank = cell_from_grapheme(setting(root, SCENE_BLANK).string);
    check_canvas(checker);
}
