/* The filters that change each picture: flattening, cropping and scaling. They redraw only what is damaged.
 */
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
    /* The pixels of `to` that `area` of `from` has a part in. */
    Rect (*map)(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area);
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

static Rect map_in_proportion(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area) {
    (void)filter;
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
        damage_add(&damage, filter->map(filter, picture->pixels, &viewer->canvas, picture->damage.rects[i]));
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
    filter->map = map_in_proportion;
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

typedef struct {
    PixelFilter filter;
    Rect kept;
} Cropper;

static Rect map_cropped(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area) {
    (void)from;
    (void)to;
    Rect kept = ((const Cropper *)filter)->kept;
    area = rect_intersect(area, kept);
    return (Rect){area.left - kept.left, area.top - kept.top, area.right - kept.left, area.bottom - kept.top};
}

static void copy_cropped(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area) {
    Rect kept = ((const Cropper *)filter)->kept;
    for (int y = area.top; y < area.bottom; y++) {
        memcpy(pixmap_row(to, y) + area.left, pixmap_row(from, kept.top + y) + kept.left + area.left,
               (size_t)(area.right - area.left) * sizeof(Pixel));
    }
}

FrameSource *frame_filter_crop(FrameSource *inner, Rect area, Diagnostics *diagnostics) {
    Cropper *cropper = malloc(sizeof *cropper);
    if (!cropper) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *cropper = (Cropper){.filter.redraw = copy_cropped, .kept = area};
    pixel_filter_init(&cropper->filter, inner, diagnostics);
    cropper->filter.map = map_cropped;
    FrameSource *source = &cropper->filter.wrapper.base;
    source->width = area.right - area.left;
    source->height = area.bottom - area.top;
    return source;
}

/* Where a cell starts, when `count` of them share `size` pixels. */
static int cell_edge(int cell, int count, int size) {
    return (int)((int64_t)cell * size / count);
}

/* The cells that `area` touches. */
static Rect cells_under(Rect area, const FrameSource *text, const Pixmap *pixels) {
    return (Rect){(int)((((int64_t)area.left + 1) * text->columns - 1) / pixels->width),
                  (int)((((int64_t)area.top + 1) * text->rows - 1) / pixels->height),
                  (int)(((int64_t)area.right * text->columns - 1) / pixels->width) + 1,
                  (int)(((int64_t)area.bottom * text->rows - 1) / pixels->height) + 1};
}

static Rect map_cells(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area) {
    const FrameSource *text = &filter->wrapper.base;
    Rect cells = cells_under(area, text, from);
    return (Rect){
        cell_edge(cells.left, text->columns, to->width), cell_edge(cells.top, text->rows, to->height),
        cell_edge(cells.right, text->columns, to->width), cell_edge(cells.bottom, text->rows, to->height)};
}

/* `area` is made of whole cells. */
static void spread_cells(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area) {
    const FrameSource *text = &filter->wrapper.base;
    int width = from->width / text->columns, height = from->height / text->rows;
    Rect cells = cells_under(area, text, to);
    for (int row = cells.top; row < cells.bottom; row++) {
        int top = cell_edge(row, text->rows, to->height), bottom = cell_edge(row + 1, text->rows, to->height);
        for (int column = cells.left; column < cells.right; column++) {
            int left = cell_edge(column, text->columns, to->width);
            int right = cell_edge(column + 1, text->columns, to->width);
            for (int y = 0; y < bottom - top; y++) {
                const Pixel *in = pixmap_row(from, row * height + (y < height ? y : height - 1)) +
                                  (size_t)column * (size_t)width;
                Pixel *out = pixmap_row(to, top + y) + left;
                for (int x = 0; x < right - left; x++) {
                    out[x] = in[x < width ? x : width - 1];
                }
            }
        }
    }
}

/* A filter of that size, whose `redraw` is still to be set. */
static PixelFilter *sized_filter_create(FrameSource *inner, int width, int height, const char *name,
                                        Diagnostics *diagnostics) {
    if (!frame_size_fits(width, height, name, diagnostics)) {
        return NULL;
    }
    PixelFilter *filter = calloc(1, sizeof *filter);
    if (!filter) {
        report_no_memory(diagnostics);
        return NULL;
    }
    pixel_filter_init(filter, inner, diagnostics);
    filter->wrapper.base.width = width;
    filter->wrapper.base.height = height;
    return filter;
}

FrameSource *frame_filter_spread_cells(FrameSource *inner, int width, int height, const char *name,
                                       Diagnostics *diagnostics) {
    PixelFilter *filter = sized_filter_create(inner, width, height, name, diagnostics);
    if (!filter) {
        return NULL;
    }
    filter->redraw = spread_cells;
    filter->map = map_cells;
    return &filter->wrapper.base;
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

/* The old pixels that a new one covers along an axis, and their shares of it. The shares add up to the old
 * size, and each pixel between the first and the last has the new size as its share. */
typedef struct {
    int first, last;
    uint32_t first_share, share, last_share;
} Footprint;

static Footprint footprint_at(int position, int old_size, int new_size) {
    int64_t start = (int64_t)position * old_size, end = start + old_size;
    int64_t first = start / new_size, last = (end - 1) / new_size;
    return (Footprint){(int)first, (int)last,
                       (uint32_t)(first == last ? old_size : (first + 1) * new_size - start),
                       (uint32_t)new_size, (uint32_t)(end - last * new_size)};
}

static uint64_t footprint_share(const Footprint *footprint, int old) {
    return old == footprint->first  ? footprint->first_share
           : old == footprint->last ? footprint->last_share
                                    : footprint->share;
}

/* Exact for the sums here, which stay below 2^53, and much quicker than dividing integers. */
static unsigned rounded_quotient(uint64_t sum, uint64_t total) {
    uint64_t dividend = sum + total / 2;
    return (unsigned)((double)(int64_t)dividend / (double)(int64_t)total);
}

static Pixel average_pixel(const Pixmap *from, const Footprint *across, const Footprint *down) {
    uint64_t red = 0, green = 0, blue = 0, alpha = 0;
    for (int y = down->first; y <= down->last; y++) {
        const Pixel *row = pixmap_row(from, y);
        uint64_t height = footprint_share(down, y);
        for (int x = across->first; x <= across->last; x++) {
            uint64_t weight = height * footprint_share(across, x) * pixel_alpha(row[x]);
            red += weight * (row[x] & 255);
            green += weight * (row[x] >> 8 & 255);
            blue += weight * (row[x] >> 16 & 255);
            alpha += weight;
        }
    }
    if (alpha == 0) {
        return 0;
    }
    return pixel_rgba(rounded_quotient(red, alpha), rounded_quotient(green, alpha),
                      rounded_quotient(blue, alpha),
                      rounded_quotient(alpha, (uint64_t)from->width * (uint64_t)from->height));
}

/* Most of a screen recording is flat, and needs no arithmetic. */
static bool is_flat(const Pixmap *from, const Footprint *across, const Footprint *down, Pixel color) {
    for (int y = down->first; y <= down->last; y++) {
        const Pixel *row = pixmap_row(from, y);
        for (int x = across->first; x <= across->last; x++) {
            if (row[x] != color) {
                return false;
            }
        }
    }
    return true;
}

#define BAND_COLUMNS 512 /* whose footprints are worked out once for all rows */

static void average_areas(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area) {
    (void)filter;
    for (int left = area.left; left < area.right; left += BAND_COLUMNS) {
        int count = area.right - left < BAND_COLUMNS ? area.right - left : BAND_COLUMNS;
        Footprint across[BAND_COLUMNS];
        for (int i = 0; i < count; i++) {
            across[i] = footprint_at(left + i, from->width, to->width);
        }
        for (int y = area.top; y < area.bottom; y++) {
            Footprint down = footprint_at(y, from->height, to->height);
            const Pixel *in = pixmap_row(from, down.first);
            Pixel *out = pixmap_row(to, y) + left;
            for (int i = 0; i < count; i++) {
                Pixel first = in[across[i].first];
                out[i] = !is_flat(from, &across[i], &down, first) ? average_pixel(from, &across[i], &down)
                         : pixel_alpha(first)                     ? first
                                                                  : 0;
            }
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
    PixelFilter *filter = sized_filter_create(inner, width, height, name, diagnostics);
    if (!filter) {
        return NULL;
    }
    bool is_whole = width % inner->width == 0 && height == (int64_t)inner->height * (width / inner->width);
    filter->redraw = is_whole ? repeat_pixels : average_areas;
    if (width == inner->width && height == inner->height) {
        frame_wrapper_init(&filter->wrapper, inner); /* the pictures pass through */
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
