#include "scene/word.h"

static const char *const names[WORD_COUNT] = {
    "top_left", "top",          "top_right", "left",    "center", "right", "bottom_left",
    "bottom",   "bottom_right", "none",      "bounce",  "wrap",   "clamp", "destroy",
    "nonzero",  "evenodd",      "butt",      "round",   "square", "miter", "bevel",
    "forward",  "reverse",      "pingpong",  "forever",
};

const char *word_name(int word) {
    return names[word];
}

int word_find(Str name) {
    for (int word = 0; word < WORD_COUNT; word++) {
        if (str_is(name, names[word])) {
            return word;
        }
    }
    return -1;
}
