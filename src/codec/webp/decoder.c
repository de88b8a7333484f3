#include "codec/webp/webp.h"

static bool sniff(Str head) {
    (void)head;
    return false;
}

const ImageDecoder webp_decoder = {.sniff = sniff};
