#include "codec/film/film.h"

static bool sniff(Str head) {
    (void)head;
    return false;
}

const RecordingReader mp4_reader = {.sniff = sniff}, webm_reader = {.sniff = sniff};
