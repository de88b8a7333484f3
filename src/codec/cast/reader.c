#include "codec/cast/cast.h"

static bool sniff(Str head) {
    (void)head;
    return false;
}

const RecordingReader cast_reader = {.sniff = sniff};
