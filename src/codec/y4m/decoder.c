#include "codec/y4m/y4m.h"

static bool sniff(Str head) {
    (void)head;
    return false;
}

const ImageDecoder y4m_decoder = {.sniff = sniff};
