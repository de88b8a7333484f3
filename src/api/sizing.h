/* The size of an input's frames, from `--crop`, `--scale`, `--width` and `--height`. */
#ifndef ANIM_API_SIZING_H
#define ANIM_API_SIZING_H

#include "api/input.h"
#include "reel/reel.h"

/* These fill in `input->sizing`, and for a scene `input->look`. They report their failures. */
AnimStatus input_size_scene(AnimInput *input);
/* `cell` is a character's size in pixels without `--scale`, if the reel is text. */
AnimStatus input_size_reel(AnimInput *input, Vec2 cell);
/* For a reel of drawings, whose view it sets, so that nothing is left to crop or resize. */
AnimStatus input_size_drawings(AnimInput *input, const Reel *reel);

/* Sets the sizes in `look` for a grid scene whose characters are `cell` pixels. Reports, under `name`, one
 * that is too large. */
bool look_size_grid(SceneLook *look, const SceneInfo *info, Vec2 cell, const char *name,
                    Diagnostics *diagnostics);
/* Returns false. */
bool report_too_many_pixels(Diagnostics *diagnostics, const char *name, double width, double height);

#endif
