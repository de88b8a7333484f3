/* What opening a scene and opening a reel have in common. */
#include "api/open.h"
#include "base/limits.h"
#include "base/number.h"
#include "text/font.h"

#include <inttypes.h>
#include <stdlib.h>

bool input_report_too_many_pixels(const AnimInput *input, double width, double height) {
    char width_text[NUMBER_TEXT_SIZE];
    char height_text[NUMBER_TEXT_SIZE];
    Diagnostic *error =
        report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                    "a frame of %sx%s pixels is past the limit of %" PRId64 " pixels in one image",
                    number_text(width, width_text), number_text(height, height_text), LIMIT_IMAGE_PIXELS);
    diagnostic_hint(error, "lower the scale or the size");
    return false;
}

bool input_fits_image(const AnimInput *input) {
    const FrameSource *frames = input->frames;
    return (int64_t)frames->width * frames->height <= LIMIT_IMAGE_PIXELS ||
           input_report_too_many_pixels(input, frames->width, frames->height);
}

bool input_suits_options(const AnimInput *input, bool is_text) {
    const Options *options = &input->context->options;
    bool is_scene = input->scene != NULL;
    bool is_text_reel = is_text && !is_scene;
    const struct {
        bool misplaced;
        const char *flag, *suits;
    } uses[] = {
        {input->context->define_count > 0 && !is_scene, "-D", "scenes"},
        {options->encoding.given && !is_text_reel, "--encoding", "reels of text"},
        {options->separator && !is_text_reel, "--separator", "reels of text"},
        {options->cell.width > 0 && !is_text, "--cell", "grid scenes and reels of text"},
        {options->font && !is_text, "--font", "grid scenes and reels of text"},
        {options->foreground.given && !is_text, "--foreground", "grid scenes and reels of text"},
        {options->columns > 0 && is_text, "--columns", "pixels that are written as text"},
    };
    const char *what = is_scene ? (is_text ? "a grid scene" : "a scene of pixels")
                                : (is_text ? "a reel of text" : "a reel of images");
    bool suits = true;
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (uses[i].misplaced) {
            report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                        "`%s` is for %s, but this is %s", uses[i].flag, uses[i].suits, what);
            suits = false;
        }
    }
    return suits;
}

bool input_load_font(AnimInput *input) {
    const char *path = input->context->options.font;
    Diagnostics *diagnostics = input->context->diagnostics;
    if (!path) {
        return true;
    }
    if (!files_read_input(input->files, path, LIMIT_FILE_BYTES, &input->font, diagnostics)) {
        return false;
    }
    Fonts *fonts = fonts_create();
    if (!fonts) {
        return report_no_memory(diagnostics);
    }
    const char *problem = "the file is empty";
    bool usable =
        input->font.length > 0 && fonts_load(fonts, str_from(path), buffer_str(&input->font), &problem);
    if (!usable) {
        report_file(diagnostics, SEVERITY_ERROR, path, "cannot use this as a font: %s", problem);
    }
    fonts_free(fonts);
    return usable;
}

AnimStatus input_choose_range(AnimInput *input) {
    AnimContext *context = input->context;
    if (!frame_range_resolve(input->whole, &context->options.frames, input->own_fps, input->name,
                             &input->range, context->diagnostics)) {
        return ANIM_BAD_ARGUMENT;
    }
    input->frames = range_source_create(input->whole, input->range, context->diagnostics);
    return input->frames ? ANIM_OK : ANIM_FAILED;
}

void anim_input_free(AnimInput *input) {
    if (!input) {
        return;
    }
    if (input->viewer) {
        input->frames->type->viewer_free(input->viewer);
    }
    if (input->cell_viewer) {
        input->frames->type->viewer_free(input->cell_viewer);
    }
    if (input->frames) {
        input->frames->type->free(input->frames);
    }
    if (input->whole) {
        input->whole->type->free(input->whole);
    }
    while (input->inner_count > 0) {
        FrameSource *inner = input->inner[--input->inner_count];
        inner->type->free(inner);
    }
    if (input->scene) {
        scene_free(input->scene);
    }
    if (input->files) {
        files_free(input->files);
    }
    buffer_free(&input->font);
    free(input->results);
    free(input->name);
    free(input);
}
