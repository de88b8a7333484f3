/* Gathers the files of a reel, and opens them as text or as images. */
#include "reel/reel.h"

#include "base/limits.h"
#include "codec/format.h"
#include "frames/wrapper.h"
#include "platform/file.h"
#include "reel/file.h"
#include "reel/image_reel.h"
#include "reel/listing.h"
#include "reel/names.h"
#include "reel/svg_reel.h"

#include <errno.h>
#include <stdlib.h>

/* Owns a text or image source, and all that it borrows. */
typedef struct {
    FrameWrapper wrapper;
    Arena arena;
    ReelFiles files;
    ReelFile recording; /* kept open for a source that reads from it */
    bool borrows_spool; /* it is the request's `host_copy` */
    bool has_drawings;
} OpenReel;

static void open_reel_free(FrameSource *base) {
    OpenReel *reel = (OpenReel *)base;
    if (reel->wrapper.inner) {
        reel->wrapper.inner->type->free(reel->wrapper.inner);
    }
    reel_file_close(&reel->recording);
    spool_free(reel->files.compressed);
    if (!reel->borrows_spool) {
        descriptor_close(reel->files.spool);
    }
    arena_free(&reel->arena);
    free(reel);
}

static bool copy_paths(OpenReel *reel, const char *const *paths, size_t count, Diagnostics *diagnostics) {
    const char **copies = arena_array(&reel->arena, count, sizeof *copies);
    if (!copies) {
        return report_no_memory(diagnostics);
    }
    for (size_t i = 0; i < count; i++) {
        copies[i] = arena_str(&reel->arena, str_from(paths[i])).data;
        if (!copies[i]) {
            return report_no_memory(diagnostics);
        }
    }
    reel->files = (ReelFiles){.paths = copies, .count = count, .spool = -1};
    return true;
}

static bool is_allowed(const ReelRequest *request, const char *path) {
    return !request->named_at ||
           files_check_named(request->files, path, *request->named_at, request->diagnostics);
}

static bool record(const ReelRequest *request, const char *path) {
    return is_allowed(request, path) &&
           (files_record(request->files, path) || report_no_memory(request->diagnostics));
}

/* The request's `input_head`, and then all that comes from `descriptor`. */
typedef struct {
    const ReelRequest *request;
    const char *name;
    Str head; /* what is left of it */
    int descriptor;
    bool ended;
} Inflow;

/* Only the last block is short, and it may be empty. */
static bool inflow_fill(Inflow *inflow, uint8_t *block, size_t *size) {
    *size = inflow->head.length < SPOOL_BLOCK_BYTES ? inflow->head.length : SPOOL_BLOCK_BYTES;
    if (*size > 0) {
        memcpy(block, inflow->head.data, *size);
        inflow->head = (Str){inflow->head.data + *size, inflow->head.length - *size};
    }
    while (*size < SPOOL_BLOCK_BYTES && !inflow->ended) {
        size_t got;
        int error = descriptor_read(inflow->descriptor, block + *size, SPOOL_BLOCK_BYTES - *size, &got,
                                    inflow->request->cancel);
        if (error && error != ECANCELED) {
            report_file(inflow->request->diagnostics, SEVERITY_ERROR, inflow->name,
                        "cannot read the input: %s", read_error_text(error).text);
        }
        if (error) {
            return false;
        }
        *size += got;
        inflow->ended = got == 0;
    }
    return true;
}

/* Text and recordings are read from the descriptor, so only images can be kept compressed. */
static bool is_surely_images(const char *name, Str start) {
    const Format *named = format_of_path(name);
    return image_sniff(start) && !(named && named->is_text);
}

static bool copy_stream(Inflow *inflow, ReelFiles *files, uint8_t *block) {
    const ReelRequest *request = inflow->request;
    size_t size;
    if (!inflow_fill(inflow, block, &size)) {
        return false;
    }
    if (size == 0) {
        report_file(request->diagnostics, SEVERITY_ERROR, inflow->name, "the input is empty");
        return false;
    }
    if (is_surely_images(inflow->name, (Str){(const char *)block, size})) {
        files->compressed = spool_create(files->spool);
        if (!files->compressed) {
            return report_no_memory(request->diagnostics);
        }
    }
    while (size > 0) {
        int error = files->compressed ? spool_append(files->compressed, block, size)
                                      : descriptor_write(files->spool, block, size, (Cancel){0});
        if (error) {
            return report_scratch_failure(request->diagnostics, inflow->name, error);
        }
        if (!inflow_fill(inflow, block, &size)) {
            return false;
        }
    }
    int error = descriptor_seek(files->spool, 0);
    return !error || report_scratch_failure(request->diagnostics, inflow->name, error);
}

/* A frame source must be able to rewind, so what comes down a pipe is kept in a temporary file. */
static bool gather_stream(OpenReel *reel, const ReelRequest *request, int input, const char *name) {
    if (!copy_paths(reel, &name, 1, request->diagnostics)) {
        return false;
    }
    int error = scratch_create(&reel->files.spool);
    if (error) {
        return report_scratch_failure(request->diagnostics, name, error);
    }
    uint8_t *block = malloc(SPOOL_BLOCK_BYTES);
    Inflow inflow = {request, name, request->input_head, input, false};
    bool copied = block ? copy_stream(&inflow, &reel->files, block) : report_no_memory(request->diagnostics);
    free(block);
    return copied;
}

static bool gather_pipe(OpenReel *reel, const ReelRequest *request, const char *path) {
    int input;
    int error = file_open(path, OPEN_NO_WAIT, &input);
    if (error) {
        report_file(request->diagnostics, SEVERITY_ERROR, NULL, "cannot read `%s`: %s", path,
                    read_error_text(error).text);
        return false;
    }
    bool gathered = gather_stream(reel, request, input, path);
    descriptor_close(input);
    return gathered;
}

static bool gather_host_copy(OpenReel *reel, const ReelRequest *request, const char *path) {
    if (!record(request, path) || !copy_paths(reel, &path, 1, request->diagnostics)) {
        return false;
    }
    reel->files.spool = *request->host_copy;
    reel->borrows_spool = true;
    return true;
}

static bool gather_lone_input(OpenReel *reel, const ReelRequest *request, const char *path) {
    int input = request->input_descriptor;
    if (!is_allowed(request, path)) {
        return false;
    }
    if (request->host_copy) {
        return gather_host_copy(reel, request, path);
    }
    if (strcmp(path, "-") == 0 && !request->named_at) {
        return gather_stream(reel, request, input >= 0 ? input : STANDARD_INPUT, "<stdin>");
    }
    if (input >= 0) {
        return record(request, path) && gather_stream(reel, request, input, path);
    }
    FileStatus status;
    bool exists = file_status(path, &status) == 0;
    if (!exists && reel_is_pattern(path)) {
        return reel_list_pattern(request, path, &reel->arena, &reel->files);
    }
    if (exists && status.kind == FILE_FOLDER) {
        /* The folder is an input too: it changes when a frame is added. */
        return record(request, path) && reel_list_folder(request, path, &reel->arena, &reel->files);
    }
    if (exists && status.kind == FILE_SPECIAL && file_is_pipe(path) && !request->named_at) {
        return record(request, path) && gather_pipe(reel, request, path);
    }
    return copy_paths(reel, &path, 1, request->diagnostics);
}

/* As `19.png` before `2.png`. Counting down from 10 to 9 is taken to be meant. */
static bool is_out_of_numeric_order(const char *first, const char *second) {
    Str a = str_from(first), b = str_from(second);
    if (strcmp(first, second) >= 0 || stem_compare_shapes(a, b) != 0) {
        return false;
    }
    int order = 0;
    Str high = {0}, low = {0};
    for (int place = stem_first_difference(a, b, &order); place >= 0; place--) {
        high = digits_next(&a);
        low = digits_next(&b);
    }
    /* After a point, a shell's order is right: 0.15 comes before 0.2. */
    bool is_fraction =
        high.data && high.data - first >= 2 && high.data[-1] == '.' && is_decimal_digit(high.data[-2]);
    return order > 0 && !is_fraction && !digits_are_consecutive(low, high);
}

static void warn_of_order(const ReelRequest *request) {
    for (size_t i = 1; i < request->path_count; i++) {
        if (is_out_of_numeric_order(request->paths[i - 1], request->paths[i])) {
            diagnostic_hint(report_file(request->diagnostics, SEVERITY_WARNING, request->paths[i],
                                        "this frame comes after `%s`, as files play in the order given",
                                        request->paths[i - 1]),
                            "for numeric order, give the folder, or a pattern such as `frame_%%d.%s`",
                            format_default(false)->name);
            return;
        }
    }
}

/* Listed frames are read from the disk, which must not pass for other bytes that the host gives. */
static bool is_left_to_disk(const ReelRequest *request, const char *path) {
    Str given;
    if (!request->named_at || files_ask_host(request->files, path, &given) != HOST_GIVEN) {
        return true;
    }
    diagnostic_hint(
        report(request->diagnostics, SEVERITY_ERROR, *request->named_at,
               "`%s` is given from memory, but the frames of a folder or a pattern must be on the disk",
               path),
        "give the video as one animated file");
    return false;
}

static bool gather_files(OpenReel *reel, const ReelRequest *request) {
    if (request->path_count == 0) {
        report_file(request->diagnostics, SEVERITY_ERROR, NULL, "a reel needs at least one file");
        return false;
    }
    warn_of_order(request);
    if (!(request->path_count == 1
              ? gather_lone_input(reel, request, request->paths[0])
              : copy_paths(reel, request->paths, request->path_count, request->diagnostics))) {
        return false;
    }
    if (reel->files.count > LIMIT_FRAMES) {
        report_file(request->diagnostics, SEVERITY_ERROR, request->paths[0],
                    "there are %zu files; the limit is %d frames", reel->files.count, LIMIT_FRAMES);
        return false;
    }
    for (size_t i = 0; reel->files.spool < 0 && i < reel->files.count; i++) {
        if (!reel_keeps_going(request, i + 1) || !record(request, reel->files.paths[i]) ||
            !is_left_to_disk(request, reel->files.paths[i])) {
            return false;
        }
    }
    return true;
}

static ReelContent content_of(const ReelRequest *request, const ReelFiles *files, size_t index) {
    Diagnostics *diagnostics = request->diagnostics;
    ReelFile file;
    if (!reel_file_open(files, index, &file, diagnostics)) {
        return CONTENT_UNUSABLE;
    }
    ReelContent content = reel_file_content(&file, diagnostics);
    const Format *recording = content == CONTENT_TEXT ? reel_file_recording(&file, request) : NULL;
    if (recording) {
        reel_report_recording(file.path, recording, diagnostics);
        content = CONTENT_UNUSABLE;
    }
    reel_file_close(&file);
    return content;
}

static bool open_text(const ReelRequest *request, const ReelFiles *files, Reel *reel) {
    for (size_t i = 1; i < files->count; i++) {
        ReelContent content = content_of(request, files, i);
        if (content == CONTENT_IMAGE || content == CONTENT_DRAWING) {
            return reel_report_mixture(files->paths[0], files->paths[i], content, request->diagnostics);
        }
        if (content == CONTENT_UNUSABLE || !reel_keeps_going(request, i)) {
            return false;
        }
    }
    *reel = (Reel){.source = text_reel_create(request, files), .kind = "text frames"};
    return reel->source != NULL;
}

static bool open_recording(const ReelRequest *request, const ReelFile *file, const Format *format,
                           Reel *reel) {
    RecordingRequest asked = {file->path, file->descriptor, request->text, request->diagnostics,
                              request->cancel};
    Recording recording = {0};
    if (!format->recording->open(&asked, &recording)) {
        return false;
    }
    *reel = (Reel){recording.source,
                   format->title,
                   format,
                   true,
                   recording.marks,
                   .mark_count = recording.mark_count,
                   .work = recording.work};
    return true;
}

static bool open_source(const ReelRequest *request, OpenReel *owner, Reel *reel) {
    const ReelFiles *files = &owner->files;
    if (files->count == 1) {
        if (!reel_file_open(files, 0, &owner->recording, request->diagnostics)) {
            return false;
        }
        const Format *format = reel_file_recording(&owner->recording, request);
        if (format) {
            return open_recording(request, &owner->recording, format, reel);
        }
        reel_file_close(&owner->recording);
    }
    ReelContent content = content_of(request, files, 0);
    if (content == CONTENT_DRAWING) {
        owner->has_drawings = true;
        return svg_reel_open(request, files, reel);
    }
    return content == CONTENT_IMAGE ? image_reel_open(request, files, reel)
                                    : content == CONTENT_TEXT && open_text(request, files, reel);
}

bool reel_open(const ReelRequest *request, Reel *reel) {
    *reel = (Reel){0};
    OpenReel *owner = calloc(1, sizeof *owner);
    if (!owner) {
        return report_no_memory(request->diagnostics);
    }
    owner->files.spool = owner->recording.descriptor = -1;
    if (!gather_files(owner, request) || !open_source(request, owner, reel)) {
        open_reel_free(&owner->wrapper.base);
        return false;
    }
    frame_wrapper_init(&owner->wrapper, reel->source);
    owner->wrapper.type.free = open_reel_free;
    reel->source = &owner->wrapper.base;
    return true;
}

bool reel_read_file(const FrameSource *source, Buffer *bytes, Diagnostics *diagnostics) {
    ReelFile file;
    if (!reel_file_open(&((const OpenReel *)source)->files, 0, &file, diagnostics)) {
        return false;
    }
    bool ok = reel_file_read(&file, bytes, diagnostics);
    reel_file_close(&file);
    return ok;
}

bool reel_has_drawings(const FrameSource *source) {
    return ((const OpenReel *)source)->has_drawings;
}

void reel_set_view(FrameSource *source, const ReelView *view) {
    svg_reel_set_view(((OpenReel *)source)->wrapper.inner, view);
    source->width = view->width;
    source->height = view->height;
}
