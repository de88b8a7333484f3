/* What an image reel needs of a reader beyond pictures in order. Nothing else in a reel knows the formats. */
#ifndef ANIM_REEL_IMAGE_REEL_READER_H
#define ANIM_REEL_IMAGE_REEL_READER_H

#include "codec/image_reader.h"

typedef enum {
    IMAGE_FORMAT_PNG,
    IMAGE_FORMAT_GIF,
    IMAGE_FORMAT_NETPBM
} ImageFormat;

ImageFormat reader_format(const ImageReader *reader);
/* How many bytes of the file lie behind it. */
uint64_t reader_position(const ImageReader *reader);

/* These two are about the picture just skipped. */
/* Whether it covers the whole canvas and owes nothing to what lay there. */
bool reader_picture_fills(const ImageReader *reader);
/* Whether the headers promise full alpha, provided that they did for every picture before. */
bool reader_picture_is_opaque(const ImageReader *reader, int number);

/* Moves a new reader of a stream of stills on to picture `number`, at which reader_position gave `position`.
 */
void reader_seek(ImageReader *reader, int number, uint64_t position);
/* Reads one picture into `canvas`, which is of the reader's size; `fills` spares clearing it. */
ImageStatus reader_next_into(ImageReader *reader, const Pixmap *canvas, bool fills);

#endif
