/* Chooses what of a picture a WebP stores, and has libwebp compress it. */
#ifndef ANIM_CODEC_WEBP_IMAGE_CODER_H
#define ANIM_CODEC_WEBP_IMAGE_CODER_H

#include "codec/encoder.h"

/* One thread's working memory. Zero all but the first two members. */
typedef struct {
    Quality quality;
    Cancel cancel; /* asked while an image is compressed */
    Buffer argb, blocks, rival;
} WebpCoder;

/* What one frame of an animation draws. */
typedef struct {
    Rect area;   /* empty if nothing changed. Its left and top are even */
    bool blends; /* over the canvas, instead of replacing it */
    bool has_alpha;
} WebpImage;

/* Both append a whole still file, whose bytes depend only on the quality and the pixels. They fail only when
 * cancelled or without memory, and report nothing. */
bool webp_code_whole(WebpCoder *coder, const Pixmap *pixels, WebpImage *image, Buffer *out);
bool webp_code_changes(WebpCoder *coder, const Pixmap *before, const Picture *picture, WebpImage *image,
                       Buffer *out);
void webp_coder_release(WebpCoder *coder);

#endif
