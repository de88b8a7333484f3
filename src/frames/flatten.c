#include "frames/filters.h"
#include "frames/relay.h"

#include <stdlib.h>

typedef struct {
    PixelFilter filter;
    Pixel background;
} Flattener;

static void flatten_area(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area) {
    Pixel background = ((const Flattener *)filter)->background;
    for (int y = area.top; y < area.bottom; y++) {
        const Pixel *in = pixmap_row(from, y);
        Pixel *out = pixmap_row(to, y);
        for (int x = area.left; x < area.right; x++) {
            unsigned alpha = pixel_alpha(in[x]);
            out[x] = alpha == 255 ? in[x] : alpha == 0 ? background : pixel_over(in[x], background);
        }
    }
}

FrameSource *frame_filter_flatten(FrameSource *inner, Pixel background, Diagnostics *diagnostics) {
    Flattener *flattener = malloc(sizeof *flattener);
    if (!flattener) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *flattener = (Flattener){.filter.redraw = flatten_area, .background = background};
    FrameRelay *relay = &flattener->filter.relay;
    if (inner->opaque) {
        frame_relay_init(relay, inner);
    } else {
        pixel_filter_init(&flattener->filter, inner, diagnostics);
        relay->base.opaque = pixel_alpha(background) == 255;
    }
    return &relay->base;
}
