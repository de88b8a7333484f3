#include "codec/jpeg/jpeg.h"

static bool sniff(Str head) {
    (void)head;
    return false;
}

const ImageDecoder jpeg_decoder = {.sniff = sniff};
