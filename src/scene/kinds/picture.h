/* What the kinds that show a file share: their size, and how the picture is cropped and fitted into it. */
#ifndef ANIM_SCENE_KINDS_PICTURE_H
#define ANIM_SCENE_KINDS_PICTURE_H

#include "scene/style.h"

enum {
    PICTURE_FILE = NODE_OWN,
    PICTURE_ASSET,
    PICTURE_NATURAL_SIZE,
    PICTURE_FIT,
    PICTURE_CONTENT_SIZE, /* of what is shown, in the file's pixels */
    PICTURE_OWN,          /* the first number for a kind that isn't made of pixels */

    RASTER_CROP = PICTURE_OWN,
    RASTER_CORNER_RADIUS,
    RASTER_SMOOTH,
    RASTER_OWN,
};

CallFunction derive_natural_size, derive_picture_width, derive_picture_height, derive_whole_crop,
    derive_crop_size;
const char *validate_crop(Value value);

/* The kind adds a row for PICTURE_CONTENT_SIZE. */
#define PICTURE_PROPERTIES(asset_type, file_doc)                                                             \
    [NODE_SIZE] =                                                                                            \
        {"size",                                                                                             \
         TYPE_VECTOR,                                                                                        \
         .drawn = true,                                                                                      \
         .parts = {NODE_WIDTH, NODE_HEIGHT},                                                                 \
         .default_doc = "the picture's own",                                                                 \
         .doc =                                                                                              \
             "The width and height of its box. If their proportions are not the picture's, `fit` decides."}, \
    [NODE_WIDTH] =                                                                                           \
        {"width",                                                                                            \
         TYPE_NUMBER,                                                                                        \
         .validate = validate_not_negative,                                                                  \
         .derive = derive_picture_width,                                                                     \
         .reads = {PICTURE_CONTENT_SIZE},                                                                    \
         .settable = true,                                                                                   \
         .follows = NODE_HEIGHT,                                                                             \
         .doc = "The first number of `size`. Given alone, the height follows the picture's proportions."},   \
    [NODE_HEIGHT] =                                                                                          \
        {"height",                                                                                           \
         TYPE_NUMBER,                                                                                        \
         .validate = validate_not_negative,                                                                  \
         .derive = derive_picture_height,                                                                    \
         .reads = {PICTURE_CONTENT_SIZE},                                                                    \
         .settable = true,                                                                                   \
         .follows = NODE_WIDTH,                                                                              \
         .doc = "The second number of `size`. Given alone, the width follows the picture's proportions."},   \
    [PICTURE_FILE] = {"file", TYPE_STRING, .required = true, .constant = true, .doc = (file_doc)},           \
    [PICTURE_ASSET] = {" file", TYPE_INTERNAL, .asset = (asset_type), .reads = {PICTURE_FILE},               \
                       .drawn = true},                                                                       \
    [PICTURE_NATURAL_SIZE] = {"natural_size", TYPE_VECTOR, .derive = derive_natural_size,                    \
                              .reads = {PICTURE_ASSET},                                                      \
                              .doc = "The file's own width and height, in pixels."},                         \
    [PICTURE_FIT] = {                                                                                        \
        "fit", TYPE_WORD, .fallback = "contain",                                                             \
        .words = WORD_MASK(WORD_CONTAIN) | WORD_MASK(WORD_COVER) | WORD_MASK(WORD_STRETCH),                  \
        .doc = "For a box of other proportions: `contain` shows all of the picture in the middle, `cover` "  \
               "fills the box and cuts off the rest, and `stretch` distorts the picture."}

#define RASTER_PROPERTIES                                                                                    \
    [PICTURE_CONTENT_SIZE] = {" content size", TYPE_VECTOR, .derive = derive_crop_size,                      \
                              .reads = {RASTER_CROP}},                                                       \
    [RASTER_CROP] =                                                                                          \
        {"crop",                                                                                             \
         TYPE_LIST,                                                                                          \
         TYPE_VECTOR,                                                                                        \
         .validate = validate_crop,                                                                          \
         .derive = derive_whole_crop,                                                                        \
         .reads = {PICTURE_NATURAL_SIZE},                                                                    \
         .settable = true,                                                                                   \
         .drawn = true,                                                                                      \
         .default_doc = "all of it",                                                                         \
         .doc =                                                                                              \
             "The part to show, as its top left and its size in the file's pixels: `[(40, 20), 320x180]`."}, \
    [RASTER_CORNER_RADIUS] = CORNER_RADIUS_PROPERTY,                                                         \
    [RASTER_SMOOTH] = {"smooth", TYPE_BOOL, .fallback = "true",                                              \
                       .doc = "Blends its pixels when it is scaled, turned or between whole pixels. "        \
                              "`false` keeps them crisp."}

/* Where the node's `fit` puts all of a picture of `content` pixels, in its drawing's space. With `cover` that
 * reaches outside its box. */
Box picture_fit(const NodeDrawing *drawing, Vec2 content);
Box picture_fit_in(Vec2 box, int fit, Vec2 content);
/* Appends the item of a kind with RASTER_PROPERTIES, for the caller to give its pixels. NULL if none shows.
 */
PictureView *picture_draw(const NodeDrawing *drawing);

#endif
