/* The header of one Netpbm image, and the numbers that headers and plain rasters are made of. */
#ifndef ANIM_CODEC_NETPBM_HEADER_H
#define ANIM_CODEC_NETPBM_HEADER_H

#include "codec/decoder.h"

typedef struct {
    int width, height, maxval;
    int depth;    /* samples in a pixel */
    int channels; /* how many of them are grey or RGB, then alpha; any others come before the alpha */
    bool plain;   /* samples are written as text */
    bool bitmap;  /* a bit a pixel, and 1 is black */
} NetpbmHeader;

bool netpbm_sniff(Str head);
/* Leaves the stream at the first sample, having checked that the file has room for all of them. */
bool netpbm_read_header(ImageReader *reader, NetpbmHeader *header);
/* The bytes of a binary raster, and the least of a plain one. */
uint64_t netpbm_raster_size(const NetpbmHeader *header);

/* Passes white space and comments, and returns the byte after them without taking it; -1 at the end. */
int netpbm_skip_space(ByteStream *stream);
/* `what` names it in errors. */
bool netpbm_read_number(ImageReader *reader, const char *what, int *number);

#endif
