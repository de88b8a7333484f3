/* A frame source whose frames come from callbacks, and which counts how it is used. */
#ifndef ANIM_TESTS_TEST_SOURCE_H
#define ANIM_TESTS_TEST_SOURCE_H

#include "base/diagnostics.h"
#include "frames/source.h"

/* Called on any thread with a transparent pixmap. */
typedef void TestDraw(void *context, int64_t index, Pixmap *pixmap);

/* After test_source_init, change any field that a test needs; pass `&source.base`. Nothing needs freeing. */
typedef struct {
    FrameSource base;
    TestDraw *draw;
    /* For text: also set base.columns and base.rows. The grid starts as spaces. */
    void (*draw_cells)(void *context, int64_t index, CellGrid *grid);
    void *context;
    Diagnostics *diagnostics;
    double fps;           /* 10 */
    const double *starts; /* if set, count + 1 times that replace `fps` */
    size_t weight;        /* of each snapshot */
    bool full_damage;     /* else damage is the tight box around the changes in each band of 16 rows */
    int64_t failing_take, failing_show; /* the index that fails; -1 */

    int64_t last_take, takes, rewinds; /* a rewind is a take that does not go forward */
    atomic_int shows, live_snapshots, peak_snapshots, live_viewers;
} TestSource;

void test_source_init(TestSource *source, int width, int height, int64_t count, TestDraw *draw, void *context,
                      Diagnostics *diagnostics);

#endif
