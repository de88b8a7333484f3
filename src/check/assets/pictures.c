/* What only the checker can tell of an `image` or a `video`: constants that don't suit its file, and how long
 * it keeps the scene going. */
#include "check/assets/assets.h"
#include "check/properties.h"
#include "scene/video.h"

/* One that changes may leave the picture for a while, but a constant one is a mistake. */
static void check_crop(Checker *checker, const Node *node, const Asset *asset) {
    Term crop = property_read(checker, node, RASTER_CROP, (Span){0});
    if (term_failed(crop) || crop.expr) {
        return;
    }
    Vec2 corner = crop.value.items->values[0].vector, size = crop.value.items->values[1].vector;
    if (number_less(fmin(corner.x, corner.y), 0) || number_less(asset->size.x, corner.x + size.x) ||
        number_less(asset->size.y, corner.y + size.y)) {
        diagnostic_hint(checker_error(checker, crop.span,
                                      "`crop` reaches outside the picture, which is %dx%d",
                                      (int)asset->size.x, (int)asset->size.y),
                        "give the top left and then the size, in the file's pixels");
    }
}

static void note_length(Checker *checker, const Node *node, const Video *video) {
    Term from = property_read(checker, node, VIDEO_FROM, (Span){0});
    Term loop = property_read(checker, node, VIDEO_LOOP, (Span){0});
    if (term_failed(from) || term_failed(loop)) {
        return;
    }
    if (!loop.expr && loop.value.boolean) {
        ARENA_PUSH(&checker->work, checker->motions, ((Motion){node, video->duration, true}));
    } else if (from.value.number == 0 || number_less(from.value.number, video->duration)) {
        checker_info(checker, node)->plays_for = video->duration - from.value.number;
    } else {
        char text[NUMBER_TEXT_SIZE];
        checker_error(checker, from.span, "`from` must be before the end of the video, which lasts %ss",
                      number_text(video->duration, text));
    }
}

void picture_complete(Checker *checker, const Node *node) {
    Term asset = property_force(checker, node, PICTURE_ASSET, (Span){0});
    if (term_failed(asset)) {
        return;
    }
    check_crop(checker, node, asset.value.internal);
    if (node->kind == &video_kind) {
        note_length(checker, node, asset.value.internal);
    }
}
