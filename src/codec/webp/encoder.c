#include "codec/webp/webp.h"
Encoder *webp_encoder_create(const EncoderSetup *setup) {
    (void)setup;
    return NULL;
}
const StillFormat webp_still = {0};
