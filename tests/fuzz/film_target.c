/* A Y4M stream, or else what ffmpeg says of a film. Form feeds part the log and the output of each run, and
 * the last two serve for all later runs. A run whose log starts with `!` fails. */
#include "codec/film/film.h"
#include "codec/y4m/y4m.h"
#include "platform/process.h"
#include "targets.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_PIXELS 4096
#define MOST_FRAMES 4

static struct {
    Str rest, log, output;
    size_t used; /* of the output */
} script;

MOCK(process_start);
MOCK(process_read);
MOCK(process_finish);
MOCK(process_stop);

int mock_process_start(Process *process, const ProcessRequest *request) {
    if (script.rest.length > 0) {
        script.log = fuzz_take(&script.rest, '\f');
        script.output = fuzz_take(&script.rest, '\f');
    }
    script.used = 0;
    *process = (Process){.id = 1};
    request->log(request->log_context, script.log.data, script.log.length);
    return 0;
}

int mock_process_read(Process *process, void *out, size_t size, size_t *count, Cancel cancel) {
    (void)cancel;
    REQUIRE(process_is_running(process));
    size_t left = script.output.length - script.used;
    *count = size < left ? size : left;
    memcpy(out, script.output.data + script.used, *count);
    script.used += *count;
    return 0;
}

int mock_process_finish(Process *process, ProcessEnd *end, Cancel cancel) {
    (void)cancel;
    *end = (ProcessEnd){.status = script.log.length > 0 && script.log.data[0] == '!'};
    process->id = 0;
    return 0;
}

void mock_process_stop(Process *process) {
    process->id = 0;
}

/* The first frames, the last, and then the second again, which takes a seek. */
static bool show_frames(FrameSource *source) {
    REQUIRE(source->count >= 1 && source->width >= 1 && source->height >= 1);
    for (int64_t i = 0; i < source->count; i++) {
        double end = source->type->time_of(source, i + 1);
        REQUIRE(isfinite(end) && end > 0 && source->type->time_of(source, i) <= end);
    }
    if ((int64_t)source->width * source->height > MOST_PIXELS) {
        return true;
    }
    Viewer *viewer = source->type->viewer_create(source, WANT_PIXELS);
    REQUIRE(viewer);
    int64_t count = source->count < MOST_FRAMES ? source->count : MOST_FRAMES;
    bool shown = true;
    for (int64_t i = 0; shown && i < count + 2; i++) {
        Snapshot *snapshot = source->type->take(source, i < count    ? i
                                                        : i == count ? source->count - 1
                                                                     : count > 1);
        Picture picture;
        shown = snapshot && source->type->show(viewer, snapshot, &picture);
    }
    source->type->viewer_free(viewer);
    return shown;
}

void fuzz_film(Str input) {
    if (y4m_decoder.sniff(input)) {
        fuzz_y4m(input);
        return;
    }
    static const char head[] = "\0\0\0\020ftypisom";
    int file = memfd_create("film", 0);
    REQUIRE(file >= 0 && write(file, head, sizeof head) == sizeof head);
    script.rest = input;
    script.log = script.output = str_from("");
    RecordingRequest request = {.path = "fuzz.mp4", .descriptor = file, .diagnostics = diagnostics_create()};
    Recording recording;
    bool is_open = mp4_reader.open(&request, &recording);
    bool shown = is_open && show_frames(recording.source);
    if (is_open) {
        recording.source->type->free(recording.source);
    }
    close(file);
    fuzz_finish(request.diagnostics, shown);
}
