/* The steps of opening an input. Each reports its own failures. */
#ifndef ANIM_API_OPEN_H
#define ANIM_API_OPEN_H

#include "api/input.h"
#include "api/sniff.h"

/* `path` is NULL for a scene that is in no folder. */
AnimStatus input_open_scene(AnimInput *input, const char *path, Str bytes);
AnimStatus input_open_reel(AnimInput *input, const char *const *paths, size_t count, const Sniff *sniff);

/* Whether every option that is given can apply to this scene or reel. */
bool input_suits_options(const AnimInput *input, bool is_text);
/* Fills `input->font`, if the option is given. */
bool input_load_font(AnimInput *input);
/* Makes `input->frames` from `input->whole`. */
AnimStatus input_choose_range(AnimInput *input);
/* Always false. */
bool input_report_too_many_pixels(const AnimInput *input, double width, double height);

#endif
