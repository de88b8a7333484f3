/* The filters that change each picture: flattening and scaling. They redraw only what is damaged. */
#include "base/limits.h"
#include "base/number.h"
#include "frames/filters.h"
#include "frames/wrapper.h"

#include <inttypes.h>
#include <stdlib.h>

/* Redraws each picture at the size in `wrapper.base`. */
typedef struct PixelFilter PixelFilter;
struct PixelFilter {
    FrameWrapper wrapper;
    Diagnostics *diagnostics;
    /* Fills `area` of `to`. Any thread. */
    void (*redraw)(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area);
};

typedef struct {
    const PixelFilter *filter;
    Viewer *inner;
    Pixmap canvas; /* empty unless pixels are wanted */
} FilterViewer;

static void filter_viewer_free(Viewer *base) {
    FilterViewer *viewer = (FilterViewer *)base;
    if (!viewer) {
        return;
    }
    if (viewer->inner) {
        viewer->filter->wrapper.inner->type->viewer_free(viewer->inner);
    }
    pixmap_free(&viewer->canvas);
    free(viewer);
}

static Viewer *filter_viewer_create(FrameSource *base, unsigned wants) {
    const PixelFilter *filter = (const PixelFilter *)base;
    FilterViewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer || ((wants & WANT_PIXELS) && !pixmap_create(&viewer->canvas, base->width, base->height))) {
        free(viewer);
        report_no_memory(filter->diagnostics);
        return NULL;
    }
    viewer->filter = filter;
    viewer->inner = filter->wrapper.inner->type->viewer_create(filter->wrapper.inner, wants);
    if (!viewer->inner) {
        filter_viewer_free((Viewer *)viewer);
        return NULL;
    }
    return (Viewer *)viewer;
}

/* The pixels of `to` that `area` of `from` has a part in. */
static Rect map_area(Rect area, const Pixmap *from, const Pixmap *to) {
    return (Rect){(int)((int64_t)area.left * to->width / from->width),
                  (int)((int64_t)area.top * to->height / from->height),
                  (int)(((int64_t)area.right * to->width + from->width - 1) / from->width),
                  (int)(((int64_t)area.bottom * to->height + from->height - 1) / from->height)};
}

static bool filter_show(Viewer *base, Snapshot *snapshot, Picture *picture) {
    FilterViewer *viewer = (FilterViewer *)base;
    const PixelFilter *filter = viewer->filter;
    if (!filter->wrapper.inner->type->show(viewer->inner, snapshot, picture)) {
        return false;
    }
    if (!viewer->canvas.pixels) {
        return true;
    }
    Damage damage = {0};
    for (int i = 0; i < picture->damage.count; i++) {
        damage_add(&damage, map_area(picture->damage.rects[i], picture->pixels, &viewer->canvas));
    }
    for (int i = 0; i < damage.count; i++) {
        filter->redraw(filter, picture->pixels, &viewer->canvas, damage.rects[i]);
    }
    picture->pixels = &viewer->canvas;
    picture->damage = damage;
    return true;
}

/* Sets up all but `redraw`. */
static void pixel_filter_init(PixelFilter *filter, FrameSource *inner, Diagnostics *diagnostics) {
    frame_wrapper_init(&filter->wrapper, inner);
    filter->diagnostics = diagnostics;
    filter->wrapper.type.viewer_create = filter_viewer_create;
    filter->wrapper.type.show = filter_show;
    filter->wrapper.type.viewer_free = filter_viewer_free;
}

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
    FrameWrapper *wrapper = &flattener->filter.wrapper;
    if (inner->opaque) {
        frame_wrapper_init(wrapper, inner);
    } else {
        pixel_filter_init(&flattener->filter, inner, diagnostics);
        wrapper->base.opaque = pixel_alpha(background) == 255;
    }
    return &wrapper->base;
}

/* `area` is made of whole blocks. */
static void repeat_pixels(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area) {
    (void)filter;
    int factor = to->width / from->width;
    for (int y = area.top; y < area.bottom; y += factor) {
        const Pixel *in = pixmap_row(from, y / factor) + area.left / factor;
        Pixel *out = pixmap_row(to, y);
        for (int x = area.left; x < area.right; x += factor, in++) {
            for (int i = 0; i < factor; i++) {
                out[x + i] = *in;
            }
        }
        for (int i = 1; i < factor; i++) {
            memcpy(pixmap_row(to, y + i) + area.left, out + area.left,
                   (size_t)(area.right - area.left) * sizeof *out);
        }
    }
}

/* What one new pixel covers along an axis, in units that make every edge whole: an old pixel is `unit` long.
 */
typedef struct {
    int64_t start, end, unit;
    int first; /* the old pixel that `start` lies in */
} Footprint;

static Footprint footprint_at(int position, int old_size, int new_size) {
    int64_t start = (int64_t)position * old_size;
    return (Footprint){start, start + old_size, new_size, (int)(start / new_size)};
}

static bool footprint_reaches(const Footprint *footprint, int old) {
    return old * footprint->unit < footprint->end;
}

static uint64_t footprint_share(const Footprint *footprint, int old) {
    int64_t start = old * footprint->unit, end = start + footprint->unit;
    return (uint64_t)((end < footprint->end ? end : footprint->end) -
                      (start > footprint->start ? start : footprint->start));
}

static unsigned rounded_quotient(uint64_t sum, uint64_t total) {
    return (unsigned)((sum + total / 2) / total);
}

static Pixel average_pixel(const Pixmap *from, const Footprint *across, const Footprint *down) {
    uint64_t red = 0, green = 0, blue = 0, alpha = 0;
    Pixel first = pixmap_row(from, down->first)[across->first], differences = 0;
    for (int y = down->first; footprint_reaches(down, y); y++) {
        const Pixel *row = pixmap_row(from, y);
        uint64_t height = footprint_share(down, y);
        for (int x = across->first; footprint_reaches(across, x); x++) {
            uint64_t weight = height * footprint_share(across, x) * pixel_alpha(row[x]);
            red += weight * (row[x] & 255);
            green += weight * (row[x] >> 8 & 255);
            blue += weight * (row[x] >> 16 & 255);
            alpha += weight;
            differences |= row[x] ^ first;
        }
    }
    if (alpha == 0 || differences == 0) {
        return alpha ? first : 0;
    }
    return pixel_rgba(rounded_quotient(red, alpha), rounded_quotient(green, alpha),
                      rounded_quotient(blue, alpha),
                      rounded_quotient(alpha, (uint64_t)from->width * (uint64_t)from->height));
}

static void average_areas(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area) {
    (void)filter;
    for (int y = area.top; y < area.bottom; y++) {
        Footprint down = footprint_at(y, from->height, to->height);
        Pixel *out = pixmap_row(to, y);
        for (int x = area.left; x < area.right; x++) {
            Footprint across = footprint_at(x, from->width, to->width);
            out[x] = average_pixel(from, &across, &down);
        }
    }
}

bool frame_size_fits(double width, double height, const char *name, Diagnostics *diagnostics) {
    if (width * height <= (double)LIMIT_IMAGE_PIXELS) {
        return true;
    }
    char across[NUMBER_TEXT_SIZE], down[NUMBER_TEXT_SIZE];
    report_file(diagnostics, SEVERITY_ERROR, name,
                "scaled, the pictures are %sx%s, over the limit of %" PRId64 " pixels",
                number_text(width, across), number_text(height, down), LIMIT_IMAGE_PIXELS);
    return false;
}

FrameSource *frame_filter_resize(FrameSource *inner, int width, int height, const char *name,
                                 Diagnostics *diagnostics) {
    if (!frame_size_fits(width, height, name, diagnostics)) {
        return NULL;
    }
    PixelFilter *filter = malloc(sizeof *filter);
    if (!filter) {
        report_no_memory(diagnostics);
        return NULL;
    }
    bool is_whole = width % inner->width == 0 && height == (int64_t)inner->height * (width / inner->width);
    *filter = (PixelFilter){.redraw = is_whole ? repeat_pixels : average_areas};
    if (width == inner->width && height == inner->height) {
        frame_wrapper_init(&filter->wrapper, inner);
    } else {
        pixel_filter_init(filter, inner, diagnostics);
        filter->wrapper.base.width = width;
        filter->wrapper.base.height = height;
    }
    return &filter->wrapper.base;
}

FrameSource *frame_filter_scale(FrameSource *inner, double factor, const char *name,
                                Diagnostics *diagnostics) {
    factor = factor > 0.5 && number_is_whole(factor) ? number_round(factor) : factor;
    double width = fmax(1, number_round(inner->width * factor));
    double height = fmax(1, number_round(inner->height * factor));
    return frame_size_fits(width, height, name, diagnostics)
               ? frame_filter_resize(inner, (int)width, (int)height, name, diagnostics)
               : NULL;
}
