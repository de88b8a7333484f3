#include "codec/film/film.h"
Encoder *mp4_encoder_create(const EncoderSetup *setup) {
    (void)setup;
    return NULL;
}
Encoder *webm_encoder_create(const EncoderSetup *setup) {
    (void)setup;
    return NULL;
}
