/* A cast as a frame source. Opening plays it once, to find when the screen changes. Taking a frame plays it
 * again, from the frame before or from a checkpoint. */
#include "codec/cast/cast.h"

#include "cells/emulator.h"
#include "codec/cast/events.h"
#include "codec/text/reader.h"
#include "codec/text/view.h"

#include <math.h>
#include <stdlib.h>

#define DEFAULT_THEME "asciinema"
#define LAST_SCREEN_SECONDS 1.0

/* Each change is a frame, except in a flood. A burst is a run of events less than BURST_GAP apart. It is a
 * flood after BURST_FRAMES frames, or much sooner where the events are less than DENSE_GAP apart. A flood
 * makes a frame every FLOOD_STEP, and one at its end. Times are in seconds. */
#define BURST_GAP 0.001
#define BURST_FRAMES 512
#define DENSE_GAP 0.00002
#define DENSE_FRAMES 16
#define FLOOD_STEP 0.02

/* Any run of events may change LIMIT_FRAME_OPERATIONS cells, and this many more for each of its bytes. So the
 * time to open a recording follows its size, however long it is. Scrolling 400x120 cells line by line takes
 * under half of this. */
#define CELLS_PER_BYTE 2000
#define CELLS_PER_OPERATION 3 /* towards the limit on the work of a scene that plays it */

/* Checkpoints lie evenly through the file, so that going back replays only a small part of it. */
#define MOST_CHECKPOINTS 64
#define CHECKPOINT_CELLS ((int64_t)1 << 18)       /* in all of them together */
#define CHECKPOINT_LEAST_GAP ((uint64_t)64 << 10) /* bytes */

/* Going back also leaves a trail of them, each halfway from the one before to the frame that is wanted.
 * Playing backwards then reads each event only a few times. */
#define MOST_TRAIL 20
#define TRAIL_CELLS ((int64_t)1 << 19)
#define TRAIL_LEAST_GAP 512 /* bytes */

typedef struct {
    double time;
    uint64_t end_offset; /* just past its last event */
} CastFrame;

typedef struct {
    Emulator *emulator;
    CastPlace place;
} Checkpoint;

typedef struct {
    FrameSource base;
    RecordingRequest request;
    Theme theme;
    CastFile file;
    Emulator *emulator; /* it has had every event before the file's place */
    bool must_restart;
    int columns, rows; /* the largest */
    Buffer frames;     /* of CastFrame */
    double end_time;
    Buffer marks; /* of Mark */
    Arena labels;
    Checkpoint checkpoints[MOST_CHECKPOINTS];
    size_t checkpoint_count;
    Checkpoint trail[MOST_TRAIL]; /* those past the count keep their memory for reuse */
    size_t trail_count;
    int64_t most_unpaid_work; /* the peak of a Scan's `unpaid_work` */
} Cast;

static const CastFrame *frame_at(const Cast *cast, int64_t index) {
    return (const CastFrame *)cast->frames.data + index;
}

static int64_t frame_count(const Cast *cast) {
    return (int64_t)(cast->frames.length / sizeof(CastFrame));
}

static bool check_status(Cast *cast, EmulatorStatus status) {
    if (status == EMULATOR_NO_MEMORY) {
        report_no_memory(cast->request.diagnostics);
    } else if (status != EMULATOR_OK) {
        diagnostic_hint(cast_file_report(&cast->file, SEVERITY_ERROR, "this event changes too many cells"),
                        "the limit is %d", LIMIT_FRAME_OPERATIONS);
    }
    return status == EMULATOR_OK;
}

static bool restart(Cast *cast) {
    const CastHeader *header = &cast->file.header;
    cast_file_seek(&cast->file, cast->file.first_event);
    return check_status(cast,
                        emulator_start(cast->emulator, header->columns, header->rows, cast->theme.colors));
}

static bool apply(Cast *cast, const CastEvent *event) {
    if (event->kind == CAST_RESIZE) {
        return check_status(cast, emulator_resize(cast->emulator, event->columns, event->rows));
    }
    return event->kind != CAST_OUTPUT || check_status(cast, emulator_write(cast->emulator, event->text));
}

/* Finding the frames */

typedef struct {
    Cast *cast;
    CellGrid shown;       /* the last frame */
    double recorded_time; /* of the last event, as version 2 gives it */
    double time;          /* of the last event, with pauses cut to the idle limit */
    double cut_seconds;   /* by how much they were cut */
    CastFrame pending;    /* the last event that may have changed the screen */
    bool has_pending, has_warned;
    double last_shown_time; /* of the last output or marker */
    int burst_frames;
    uint64_t checkpoint_gap;
    int64_t unpaid_work; /* of the costliest run that ends here, less what its bytes allow */
    uint64_t paid_offset;
} Scan;

/* For a limit whose own error names only the file. */
static bool note_place(Cast *cast, const char *message) {
    cast_file_report(&cast->file, SEVERITY_NOTE, message);
    return false;
}

static bool pay_for_work(Scan *scan) {
    Cast *cast = scan->cast;
    uint64_t offset = cast_file_place(&cast->file).offset;
    int64_t unpaid = scan->unpaid_work + emulator_take_work(cast->emulator) -
                     CELLS_PER_BYTE * (int64_t)(offset - scan->paid_offset);
    scan->unpaid_work = unpaid > 0 ? unpaid : 0;
    scan->paid_offset = offset;
    cast->most_unpaid_work = unpaid > cast->most_unpaid_work ? unpaid : cast->most_unpaid_work;
    if (unpaid > LIMIT_FRAME_OPERATIONS) {
        diagnostic_hint(
            cast_file_report(&cast->file, SEVERITY_ERROR, "the events up to here change too many cells"),
            "the limit is %d, and %d more for each of their bytes", LIMIT_FRAME_OPERATIONS, CELLS_PER_BYTE);
    }
    return unpaid <= LIMIT_FRAME_OPERATIONS;
}

static bool grow_to(Scan *scan, int columns, int rows) {
    Cast *cast = scan->cast;
    if (columns <= cast->columns && rows <= cast->rows) {
        return true;
    }
    cast->columns = columns > cast->columns ? columns : cast->columns;
    cast->rows = rows > cast->rows ? rows : cast->rows;
    if (!text_size_fits(cast->columns, cast->rows, &cast->request.text, cast->request.path, "",
                        cast->request.diagnostics)) {
        return note_place(cast, "the terminal gets that size here");
    }
    CellGrid grown;
    scan->unpaid_work += (int64_t)cast->columns * cast->rows;
    if (!cell_grid_create(&grown, cast->columns, cast->rows)) {
        return report_no_memory(cast->request.diagnostics);
    }
    for (int row = 0; row < scan->shown.rows; row++) {
        memcpy(cell_grid_row(&grown, row), cell_grid_row(&scan->shown, row),
               (size_t)scan->shown.columns * sizeof(Cell));
    }
    cell_grid_free(&scan->shown);
    scan->shown = grown;
    return true;
}

static void drop_every_other_checkpoint(Scan *scan) {
    Cast *cast = scan->cast;
    for (size_t i = 0; i < cast->checkpoint_count; i++) {
        if (i % 2 == 0) {
            emulator_free(cast->checkpoints[i].emulator);
        } else {
            cast->checkpoints[i / 2] = cast->checkpoints[i];
        }
    }
    cast->checkpoint_count /= 2;
    scan->checkpoint_gap *= 2;
}

static bool checkpoint_save(Cast *cast, Checkpoint *checkpoint) {
    checkpoint->place = cast_file_place(&cast->file);
    checkpoint->emulator = checkpoint->emulator ? checkpoint->emulator : emulator_create();
    return check_status(cast, checkpoint->emulator ? emulator_copy(checkpoint->emulator, cast->emulator)
                                                   : EMULATOR_NO_MEMORY);
}

static bool keep_checkpoint(Scan *scan) {
    Cast *cast = scan->cast;
    size_t count = cast->checkpoint_count,
           most = (size_t)(CHECKPOINT_CELLS / ((int64_t)cast->columns * cast->rows));
    CastPlace place = cast_file_place(&cast->file);
    if (most == 0 ||
        place.offset - (count ? cast->checkpoints[count - 1].place.offset : 0) < scan->checkpoint_gap) {
        return true;
    }
    if (count >= most || count == MOST_CHECKPOINTS) {
        drop_every_other_checkpoint(scan);
        return true;
    }
    cast->checkpoints[cast->checkpoint_count++] = (Checkpoint){0};
    return checkpoint_save(cast, &cast->checkpoints[count]);
}

/* Makes a frame of the pending events, if they changed the screen. */
static bool end_frame(Scan *scan) {
    Cast *cast = scan->cast;
    bool is_new =
        scan->has_pending && (emulator_update(cast->emulator, &scan->shown) || frame_count(cast) == 0);
    scan->has_pending = false;
    if (!is_new) {
        return true;
    }
    if (frame_count(cast) == LIMIT_FRAMES) {
        text_report_too_many_frames(cast->request.path, cast->request.diagnostics);
        return note_place(cast, "it passes the limit before here");
    }
    scan->burst_frames++;
    buffer_append(&cast->frames, &scan->pending, sizeof scan->pending);
    return !cast->frames.failed || report_no_memory(cast->request.diagnostics);
}

static void advance_time(Scan *scan, const CastEvent *event) {
    CastFile *file = &scan->cast->file;
    double recorded = event->time + (file->header.version == 2 ? 0 : scan->recorded_time);
    if (recorded < scan->recorded_time && !scan->has_warned) {
        scan->has_warned = true;
        cast_file_report(file, SEVERITY_WARNING,
                         "this event is earlier than the one before it, so it plays right after that one");
    }
    scan->cut_seconds += fmax(0, recorded - scan->recorded_time - file->header.idle_limit);
    scan->recorded_time = fmax(recorded, scan->recorded_time);
    /* Recorders count microseconds. Rounding to them keeps sums of intervals from drifting. */
    scan->time = fmax(scan->time, round((scan->recorded_time - scan->cut_seconds) * 1e6) / 1e6);
}

/* Whether an event at the current time shows only together with the pending ones. */
static bool joins_pending(const Scan *scan) {
    double gap = scan->time - scan->pending.time;
    return gap == 0 ||
           (gap < BURST_GAP && scan->burst_frames >= (gap < DENSE_GAP ? DENSE_FRAMES : BURST_FRAMES) &&
            scan->pending.time - frame_at(scan->cast, frame_count(scan->cast) - 1)->time < FLOOD_STEP);
}

static bool scan_change(Scan *scan, const CastEvent *event) {
    Cast *cast = scan->cast;
    if (!joins_pending(scan) && !end_frame(scan)) {
        return false;
    }
    if (scan->time - scan->pending.time >= BURST_GAP) {
        scan->burst_frames = 0;
    }
    scan->pending = (CastFrame){scan->time, cast_file_place(&cast->file).offset};
    scan->has_pending = true;
    return grow_to(scan, event->columns, event->rows) && apply(cast, event) && pay_for_work(scan) &&
           keep_checkpoint(scan);
}

/* A marker without a label is named by its number. */
static bool scan_marker(Scan *scan, Str label) {
    Cast *cast = scan->cast;
    size_t count = cast->marks.length / sizeof(Mark);
    if (count == LIMIT_FRAMES) {
        diagnostic_hint(cast_file_report(&cast->file, SEVERITY_ERROR, "there are too many markers"),
                        "the limit is %d", LIMIT_FRAMES);
        return false;
    }
    Str name =
        label.length ? arena_str(&cast->labels, label) : arena_format(&cast->labels, "marker%zu", count + 1);
    Mark mark = {name.data, scan->time};
    buffer_append(&cast->marks, &mark, sizeof mark);
    return (name.data && !cast->marks.failed) || report_no_memory(cast->request.diagnostics);
}

static bool scan_end(Scan *scan, bool is_cut_off, bool has_events) {
    Cast *cast = scan->cast;
    if (!has_events) {
        cast_file_report(&cast->file, SEVERITY_ERROR,
                         is_cut_off ? "the recording is cut off before any whole output"
                                    : "the recording holds no output");
        return false;
    }
    if (is_cut_off) {
        cast_file_report(&cast->file, SEVERITY_WARNING,
                         "the recording is cut off here, so it ends with the event before");
    }
    if (!end_frame(scan)) {
        return false;
    }
    /* A marker, or output that changes nothing, may come later still. The reel must reach its time. */
    double end = frame_at(cast, frame_count(cast) - 1)->time + LAST_SCREEN_SECONDS;
    cast->end_time = scan->last_shown_time < end ? end : scan->last_shown_time + LAST_SCREEN_SECONDS;
    return true;
}

static bool scan_events(Scan *scan) {
    Cast *cast = scan->cast;
    for (bool has_output = false; !cancel_requested(cast->request.cancel);) {
        CastEvent event = cast_file_next(&cast->file);
        if (event.kind >= CAST_END) {
            return event.kind != CAST_FAILED && scan_end(scan, event.kind == CAST_CUT_OFF, has_output);
        }
        advance_time(scan, &event);
        if (event.kind == CAST_OTHER) {
            continue;
        }
        has_output |= event.kind == CAST_OUTPUT;
        scan->last_shown_time = scan->time;
        if (!(event.kind == CAST_MARKER ? scan_marker(scan, event.text) : scan_change(scan, &event))) {
            return false;
        }
    }
    return false;
}

static bool find_frames(Cast *cast) {
    /* The empty screen is pending, so that it shows until the first event. */
    Scan scan = {.cast = cast,
                 .pending = {0, cast->file.first_event.offset},
                 .has_pending = true,
                 .checkpoint_gap = CHECKPOINT_LEAST_GAP};
    bool found = grow_to(&scan, cast->file.header.columns, cast->file.header.rows) && restart(cast) &&
                 scan_events(&scan);
    cell_grid_free(&scan.shown);
    cast->must_restart = true;
    return found;
}

/* The source */

typedef struct {
    Snapshot base;
    CellGrid grid;
    Cell cells[];
} CastSnapshot;

typedef struct {
    TextView view;
    Snapshot *held; /* the picture's cells are in it */
} CastViewer;

/* How many of them are at or before that offset. */
static size_t count_up_to(const Checkpoint *checkpoints, size_t count, uint64_t offset) {
    while (count > 0 && checkpoints[count - 1].place.offset > offset) {
        count--;
    }
    return count;
}

/* Brings the terminal to the nearest state that it can reach at once, at or before that offset. */
static bool jump_towards(Cast *cast, uint64_t end_offset) {
    uint64_t offset = cast_file_place(&cast->file).offset;
    bool can_go_on = !cast->must_restart && offset <= end_offset;
    size_t count = count_up_to(cast->checkpoints, cast->checkpoint_count, end_offset);
    const Checkpoint *checkpoint = count > 0 ? &cast->checkpoints[count - 1] : NULL;
    cast->trail_count = count_up_to(cast->trail, cast->trail_count, end_offset);
    const Checkpoint *nearer = cast->trail_count > 0 ? &cast->trail[cast->trail_count - 1] : NULL;
    if (nearer && (!checkpoint || nearer->place.offset >= checkpoint->place.offset)) {
        checkpoint = nearer;
    } else {
        cast->trail_count = 0;
    }
    if (!checkpoint || (can_go_on && checkpoint->place.offset <= offset)) {
        return can_go_on || restart(cast);
    }
    cast_file_seek(&cast->file, checkpoint->place);
    return check_status(cast, emulator_copy(cast->emulator, checkpoint->emulator));
}

static bool play_to(Cast *cast, uint64_t end_offset, bool leaves_trail) {
    int64_t room = leaves_trail ? TRAIL_CELLS / ((int64_t)cast->columns * cast->rows) : 0;
    uint64_t offset, distance = end_offset - cast_file_place(&cast->file).offset;
    while ((offset = cast_file_place(&cast->file).offset) < end_offset) {
        if (distance > TRAIL_LEAST_GAP && end_offset - offset <= distance / 2 &&
            cast->trail_count < MOST_TRAIL && (int64_t)cast->trail_count < room) {
            if (!checkpoint_save(cast, &cast->trail[cast->trail_count])) {
                return false;
            }
            cast->trail_count++;
            distance = end_offset - offset;
        }
        CastEvent event = cast_file_next(&cast->file);
        if (event.kind == CAST_FAILED) {
            return false;
        }
        if (event.kind >= CAST_END || event.columns > cast->columns || event.rows > cast->rows) {
            break;
        }
        if (!apply(cast, &event)) {
            return false;
        }
    }
    return cast_file_place(&cast->file).offset == end_offset ||
           text_report_changed(cast->request.path, cast->request.diagnostics);
}

static Snapshot *cast_take(FrameSource *source, int64_t index) {
    Cast *cast = (Cast *)source;
    uint64_t end_offset = frame_at(cast, index)->end_offset;
    bool goes_back = end_offset < cast_file_place(&cast->file).offset;
    cast->must_restart = !jump_towards(cast, end_offset) || !play_to(cast, end_offset, goes_back);
    if (cast->must_restart) {
        return NULL;
    }
    size_t size = sizeof(CastSnapshot) + (size_t)cast->columns * (size_t)cast->rows * sizeof(Cell);
    CastSnapshot *snapshot = malloc(size);
    if (!snapshot) {
        report_no_memory(cast->request.diagnostics);
        return NULL;
    }
    snapshot->base = (Snapshot){.weight = size};
    snapshot->grid = (CellGrid){cast->columns, cast->rows, cast->theme.foreground, cast->theme.background,
                                snapshot->cells};
    emulator_draw(cast->emulator, &snapshot->grid);
    return &snapshot->base;
}

static void cast_discard(FrameSource *source, Snapshot *snapshot) {
    (void)source;
    if (snapshot && snapshot_release(snapshot)) {
        free(snapshot);
    }
}

static double cast_time_of(const FrameSource *source, int64_t index) {
    const Cast *cast = (const Cast *)source;
    return index < frame_count(cast) ? frame_at(cast, index)->time : cast->end_time;
}

static void cast_viewer_free(Viewer *opaque) {
    CastViewer *viewer = (CastViewer *)opaque;
    cast_discard(NULL, viewer->held);
    text_view_free(&viewer->view);
    free(viewer);
}

static Viewer *cast_viewer_create(FrameSource *source, unsigned wants) {
    const RecordingRequest *request = &((const Cast *)source)->request;
    CastViewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer) {
        report_no_memory(request->diagnostics);
        return NULL;
    }
    if (!text_view_start(&viewer->view, source, &request->text, wants, request->diagnostics)) {
        cast_viewer_free((Viewer *)viewer);
        return NULL;
    }
    return (Viewer *)viewer;
}

static bool cast_show(Viewer *opaque, Snapshot *snapshot, Picture *picture) {
    CastViewer *viewer = (CastViewer *)opaque;
    cast_discard(NULL, viewer->held);
    viewer->held = snapshot;
    return text_view_show(&viewer->view, &((const CastSnapshot *)snapshot)->grid, picture);
}

static void cast_free(FrameSource *source) {
    Cast *cast = (Cast *)source;
    for (size_t i = 0; i < cast->checkpoint_count; i++) {
        emulator_free(cast->checkpoints[i].emulator);
    }
    for (size_t i = 0; i < MOST_TRAIL; i++) {
        emulator_free(cast->trail[i].emulator);
    }
    emulator_free(cast->emulator);
    cast_file_free(&cast->file);
    buffer_free(&cast->frames);
    buffer_free(&cast->marks);
    arena_free(&cast->labels);
    free(cast);
}

static const FrameSourceType cast_type = {
    .take = cast_take,
    .time_of = cast_time_of,
    .viewer_create = cast_viewer_create,
    .show = cast_show,
    .viewer_free = cast_viewer_free,
    .discard = cast_discard,
    .free = cast_free,
};

static bool cast_load(Cast *cast) {
    const RecordingRequest *request = &cast->request;
    if (!cast_file_open(&cast->file, request->path, request->descriptor, request->diagnostics)) {
        return false;
    }
    Theme own = cast->file.header.theme;
    if (!cast->file.header.has_theme) {
        theme_builtin(DEFAULT_THEME, &own);
    }
    cast->theme = text_theme_choose(&request->text, &own);
    cast->emulator = emulator_create();
    return cast->emulator ? find_frames(cast) : report_no_memory(request->diagnostics);
}

static bool cast_open(const RecordingRequest *request, Recording *recording) {
    Cast *cast = calloc(1, sizeof *cast);
    if (!cast) {
        return report_no_memory(request->diagnostics);
    }
    cast->request = *request;
    if (!cast_load(cast)) {
        cast_free(&cast->base);
        return false;
    }
    cast->base = text_source_describe(&cast_type, cast->columns, cast->rows, frame_count(cast),
                                      &request->text, &cast->theme);
    *recording = (Recording){&cast->base, (const Mark *)cast->marks.data, cast->marks.length / sizeof(Mark),
                             (size_t)cast->most_unpaid_work / CELLS_PER_OPERATION};
    return true;
}

const RecordingReader cast_reader = {.sniff = cast_sniff, .open = cast_open};
