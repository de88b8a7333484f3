#include "api/sizing.h"

#include "base/limits.h"
#include "base/number.h"

#include <inttypes.h>
#include <limits.h>

bool report_too_many_pixels(Diagnostics *diagnostics, const char *name, double width, double height) {
    char width_text[NUMBER_TEXT_SIZE];
    char height_text[NUMBER_TEXT_SIZE];
    Diagnostic *error =
        report_file(diagnostics, SEVERITY_ERROR, name,
                    "a frame of %sx%s pixels is past the limit of %" PRId64 " pixels in one image",
                    number_text(width, width_text), number_text(height, height_text), LIMIT_IMAGE_PIXELS);
    diagnostic_hint(error, "lower the scale or the size");
    return false;
}

static bool input_allows_size(const AnimInput *input, Vec2 size) {
    return size.x * size.y <= (double)LIMIT_IMAGE_PIXELS ||
           report_too_many_pixels(input->context->diagnostics, input->name, size.x, size.y);
}

bool input_fits_image(const AnimInput *input) {
    return input_allows_size(input, (Vec2){input->frames->width, input->frames->height});
}

/* Narrows `size`, which counts `units`, to the crop. Reports a crop that reaches outside it. */
static bool input_crop_size(const AnimInput *input, Vec2 *size, const char *units) {
    Rect crop = input->edits.crop;
    if (rect_is_empty(crop)) {
        return true;
    }
    if (crop.right > size->x || crop.bottom > size->y) {
        char width[NUMBER_TEXT_SIZE], height[NUMBER_TEXT_SIZE];
        Diagnostic *error = report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                                        "`--crop %dx%d+%d+%d` reaches outside the input, which is %sx%s %s",
                                        crop.right - crop.left, crop.bottom - crop.top, crop.left, crop.top,
                                        number_text(size->x, width), number_text(size->y, height), units);
        diagnostic_hint(error, "give WIDTHxHEIGHT+LEFT+TOP in %s, before any resizing", units);
        return false;
    }
    *size = (Vec2){crop.right - crop.left, crop.bottom - crop.top};
    return true;
}

/* What `--width` and `--height` multiply `own` by; 0 without them. */
static double fitting_factor(const Edits *edits, Vec2 own) {
    double across = edits->width / own.x, down = edits->height / own.y;
    return across > 0 && down > 0 ? fmin(across, down) : fmax(across, down);
}

static Vec2 size_times(Vec2 size, double factor, double (*rounding)(double)) {
    return (Vec2){fmax(1, rounding(size.x * factor)), fmax(1, rounding(size.y * factor))};
}

static AnimStatus input_fit_size(AnimInput *input) {
    Sizing *sizing = &input->sizing;
    double factor = fitting_factor(&input->edits, sizing->own);
    if (factor == 0) {
        return ANIM_OK;
    }
    Vec2 size = size_times(sizing->own, factor, number_round);
    if (!input_allows_size(input, size)) {
        return ANIM_FAILED;
    }
    sizing->width = (int)size.x;
    sizing->height = (int)size.y;
    return ANIM_OK;
}

static AnimStatus input_size_text(AnimInput *input, int columns, int rows, Vec2 cell) {
    Vec2 cells = {columns, rows};
    if (!input_crop_size(input, &cells, "characters")) {
        return ANIM_BAD_ARGUMENT;
    }
    input->sizing = (Sizing){.own = {cells.x * cell.x, cells.y * cell.y}, .crop = input->edits.crop};
    return input_fit_size(input);
}

AnimStatus input_size_reel(AnimInput *input, Vec2 cell) {
    const FrameSource *reel = input->whole;
    if (reel->columns > 0) {
        return input_size_text(input, reel->columns, reel->rows, cell);
    }
    input->sizing = (Sizing){.own = {reel->width, reel->height},
                             .crop = input->edits.crop,
                             .scale = input->context->options.scale};
    return input_crop_size(input, &input->sizing.own, "pixels") ? input_fit_size(input) : ANIM_BAD_ARGUMENT;
}

AnimStatus input_size_drawings(AnimInput *input, const Reel *reel) {
    Rect crop = input->edits.crop;
    input->sizing = (Sizing){.own = {reel->source->width, reel->source->height}};
    if (!input_crop_size(input, &input->sizing.own, "pixels")) {
        return ANIM_BAD_ARGUMENT;
    }
    Vec2 shown = rect_is_empty(crop) ? reel->drawing_size : input->sizing.own;
    double fitting = fitting_factor(&input->edits, shown), scale = input->context->options.scale;
    double factor = fitting > 0 ? fitting : scale > 0 ? scale : 1;
    Vec2 size = size_times(shown, factor, fitting > 0 ? number_round : number_ceil);
    if (!input_allows_size(input, size)) {
        return ANIM_FAILED;
    }
    /* It is stretched over the whole pixels, or a background would leave the last row half clear. */
    double x = size.x / shown.x, y = size.y / shown.y;
    reel_set_view(reel->source,
                  &(ReelView){(int)size.x, (int)size.y, {x, 0, 0, y, -crop.left * x, -crop.top * y}});
    return ANIM_OK;
}

bool look_size_grid(SceneLook *look, const SceneInfo *info, Vec2 cell, const char *name,
                    Diagnostics *diagnostics) {
    double width = cell.x * info->width;
    double height = cell.y * info->height;
    if (width > INT_MAX || height > INT_MAX) {
        return report_too_many_pixels(diagnostics, name, width, height);
    }
    if ((double)info->width * info->height * sizeof(Cell) > (double)LIMIT_LIVE_BYTES) {
        report_file(diagnostics, SEVERITY_ERROR, name,
                    "a grid of %dx%d cells is past the limit of %zu MiB of memory", info->width, info->height,
                    LIMIT_LIVE_BYTES >> 20);
        return false;
    }
    look->width = (int)width;
    look->height = (int)height;
    look->columns = info->width;
    look->rows = info->height;
    look->cell_width = (int)cell.x;
    look->cell_height = (int)cell.y;
    return true;
}

/* The scene is drawn at its final scale, as far as the crop's bottom right corner, and cropped afterwards. */
static AnimStatus input_size_canvas(AnimInput *input, const SceneInfo *info) {
    SceneLook *look = &input->look;
    Sizing *sizing = &input->sizing;
    Vec2 units = {info->width, info->height};
    sizing->own = size_times(units, info->scale, number_ceil);
    if (!input_crop_size(input, &sizing->own, "pixels")) {
        return ANIM_BAD_ARGUMENT;
    }
    Rect crop = input->edits.crop;
    double factor = fitting_factor(&input->edits, sizing->own);
    Vec2 size;
    if (factor > 0) {
        look->draw.scale = info->scale * factor;
        size = size_times(sizing->own, factor, number_round);
    } else {
        factor = look->draw.scale / info->scale;
        size = rect_is_empty(crop) ? size_times(units, look->draw.scale, number_ceil)
                                   : size_times(sizing->own, factor, number_ceil);
    }
    Vec2 corner = {number_round(crop.left * factor), number_round(crop.top * factor)};
    Vec2 canvas = {corner.x + size.x, corner.y + size.y};
    if (!input_allows_size(input, canvas)) {
        return ANIM_FAILED;
    }
    look->width = (int)canvas.x;
    look->height = (int)canvas.y;
    if (corner.x > 0 || corner.y > 0) {
        sizing->crop = (Rect){(int)corner.x, (int)corner.y, look->width, look->height};
    }
    return ANIM_OK;
}

AnimStatus input_size_scene(AnimInput *input) {
    const Options *options = &input->context->options;
    const SceneInfo *info = scene_info(input->scene);
    SceneLook *look = &input->look;
    look->draw = (DrawSettings){.scale = options->scale > 0 ? options->scale : info->scale,
                                .has_background = options->background.given,
                                .background = options->background.color};
    look->plays = options->plays.given ? options->plays.count : info->plays;
    if (!info->on_grid) {
        return input_size_canvas(input, info);
    }
    look->fonts = input->fonts;
    look->foreground = options_foreground(options);
    if (!look_size_grid(look, info, options_cell(options, info->cell, look->draw.scale), input->name,
                        input->context->diagnostics)) {
        return ANIM_FAILED;
    }
    return input_size_text(input, info->width, info->height, options_cell(options, info->cell, info->scale));
}
