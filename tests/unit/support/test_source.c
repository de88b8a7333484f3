#include "test_source.h"

#include <stdlib.h>

#define BAND_ROWS 16

typedef struct {
    Snapshot base;
    int64_t index;
} TestSnapshot;

typedef struct {
    TestSource *source;
    Pixmap pixels, previous;
    CellGrid cells;
    unsigned wants;
    bool has_shown;
} TestViewer;

static Snapshot *test_take(FrameSource *base, int64_t index) {
    TestSource *source = (TestSource *)base;
    source->takes++;
    source->rewinds += index <= source->last_take;
    source->last_take = index;
    if (index == source->failing_take) {
        report_file(source->diagnostics, SEVERITY_ERROR, NULL, "the frame cannot be taken");
        return NULL;
    }
    TestSnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        report_no_memory(source->diagnostics);
        return NULL;
    }
    snapshot->base.weight = source->weight;
    snapshot->index = index;
    int live = ++source->live_snapshots;
    if (live > source->peak_snapshots) {
        source->peak_snapshots = live;
    }
    return &snapshot->base;
}

static void test_discard(FrameSource *base, Snapshot *snapshot) {
    if (snapshot_release(snapshot)) {
        ((TestSource *)base)->live_snapshots--;
        free(snapshot);
    }
}

static double test_time_of(const FrameSource *base, int64_t index) {
    const TestSource *source = (const TestSource *)base;
    return source->starts ? source->starts[index] : (double)index / source->fps;
}

static void test_viewer_free(Viewer *base) {
    TestViewer *viewer = (TestViewer *)base;
    viewer->source->live_viewers--;
    pixmap_free(&viewer->pixels);
    pixmap_free(&viewer->previous);
    cell_grid_free(&viewer->cells);
    free(viewer);
}

static Viewer *test_viewer_create(FrameSource *base, unsigned wants) {
    TestSource *source = (TestSource *)base;
    TestViewer *viewer = calloc(1, sizeof *viewer);
    if (viewer) {
        source->live_viewers++;
        viewer->source = source;
        viewer->wants = wants;
        if (pixmap_create(&viewer->pixels, base->width, base->height) &&
            pixmap_create(&viewer->previous, base->width, base->height)) {
            return (Viewer *)viewer;
        }
        test_viewer_free((Viewer *)viewer);
    }
    report_no_memory(source->diagnostics);
    return NULL;
}

static Rect changes_in_band(const TestViewer *viewer, int top) {
    Rect changed = {0};
    for (int y = top; y < top + BAND_ROWS && y < viewer->pixels.height; y++) {
        const Pixel *now = pixmap_row(&viewer->pixels, y), *before = pixmap_row(&viewer->previous, y);
        int left = 0, right = viewer->pixels.width;
        while (left < right && now[left] == before[left]) {
            left++;
        }
        while (left < right && now[right - 1] == before[right - 1]) {
            right--;
        }
        changed = rect_union(changed, (Rect){left, y, right, y + 1});
    }
    return changed;
}

static void show_pixels(TestViewer *viewer, int64_t index, Picture *picture) {
    Rect whole = pixmap_rect(&viewer->pixels);
    pixmap_copy(&viewer->previous, &viewer->pixels, whole);
    pixmap_fill(&viewer->pixels, whole, 0);
    viewer->source->draw(viewer->source->context, index, &viewer->pixels);
    picture->pixels = &viewer->pixels;
    if (!viewer->has_shown || viewer->source->full_damage) {
        damage_add(&picture->damage, whole);
    } else {
        for (int top = 0; top < whole.bottom; top += BAND_ROWS) {
            Rect changed = changes_in_band(viewer, top);
            if (!rect_is_empty(changed)) {
                damage_add(&picture->damage, changed);
            }
        }
    }
    viewer->has_shown = true;
}

static bool test_show(Viewer *base, Snapshot *snapshot, Picture *picture) {
    TestViewer *viewer = (TestViewer *)base;
    TestSource *source = viewer->source;
    int64_t index = ((TestSnapshot *)snapshot)->index;
    test_discard(&source->base, snapshot);
    source->shows++;
    if (index == source->failing_show) {
        report_file(source->diagnostics, SEVERITY_ERROR, NULL, "the frame cannot be shown");
        return false;
    }
    *picture = (Picture){0};
    if (viewer->wants & WANT_PIXELS) {
        show_pixels(viewer, index, picture);
    }
    if (viewer->wants & WANT_CELLS) {
        cell_grid_free(&viewer->cells);
        if (!cell_grid_create(&viewer->cells, source->base.columns, source->base.rows)) {
            viewer->cells = (CellGrid){0};
            return report_no_memory(source->diagnostics);
        }
        source->draw_cells(source->context, index, &viewer->cells);
        picture->cells = &viewer->cells;
    }
    return true;
}

static void test_free(FrameSource *base) {
    (void)base;
}

static const FrameSourceType test_source_type = {
    .take = test_take,
    .time_of = test_time_of,
    .viewer_create = test_viewer_create,
    .show = test_show,
    .viewer_free = test_viewer_free,
    .discard = test_discard,
    .free = test_free,
};

void test_source_init(TestSource *source, int width, int height, int64_t count, TestDraw *draw, void *context,
                      Diagnostics *diagnostics) {
    *source = (TestSource){
        .base = {.type = &test_source_type,
                 .width = width,
                 .height = height,
                 .count = count,
                 .whole_count = count},
        .draw = draw,
        .context = context,
        .diagnostics = diagnostics,
        .fps = 10,
        .failing_take = -1,
        .failing_show = -1,
        .last_take = -1,
    };
}
