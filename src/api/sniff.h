/* Tells a scene from a reel, without losing the first bytes of a pipe. */
#ifndef ANIM_API_SNIFF_H
#define ANIM_API_SNIFF_H

#include "base/diagnostics.h"

typedef enum {
    INPUT_SCENE,
    INPUT_REEL
} InputKind;

/* A stream that can be read only once. For anything that can be opened again, `descriptor` is -1. */
typedef struct {
    int descriptor;
    bool owns_descriptor;
    bool ended;   /* a terminal would not say so twice */
    Buffer bytes; /* read from it so far; check `failed` */
    int error;    /* from reading the first bytes: without them, the input is only taken for a scene */
} Sniff;

bool path_names_scene(const char *path);

/* What cannot be read counts as a scene, whose reader then says why. Free `sniff` whatever the result. */
InputKind sniff_input(Sniff *sniff, const char *path, bool text_is_reel);
/* Reads the stream to its end. Reports a failure under `name`. */
bool sniff_read_rest(Sniff *sniff, const char *name, Diagnostics *diagnostics);
void sniff_free(Sniff *sniff);

#endif
