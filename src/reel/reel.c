#include "reel/reel.h"

#include "base/limits.h"
#include "frames/relay.h"
#include "reel/file.h"
#include "reel/image_reel.h"
#include "reel/listing.h"
#include "reel/names.h"
#include "reel/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Owns a text or image source, and all that it borrows. */
typedef struct {
    FrameRelay relay;
    Arena arena;
    ReelFiles files;
} OpenReel;

static void open_reel_free(FrameSource *base) {
    OpenReel *reel = (OpenReel *)base;
    if (reel->relay.inner) {
        reel->relay.inner->type->free(reel->relay.inner);
    }
    if (reel->files.spool >= 0) {
        close(reel->files.spool);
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
    reel->files = (ReelFiles){copies, count, -1};
    return true;
}

static bool record(const ReelRequest *request, const char *path) {
    return files_record(request->files, path) || report_no_memory(request->diagnostics);
}

static bool gather_stream(OpenReel *reel, const ReelRequest *request, int input, const char *name) {
    if (!copy_paths(reel, &name, 1, request->diagnostics)) {
        return false;
    }
    reel->files.spool = reel_spool(request, input, name);
    if (reel->files.spool >= 0 && lseek(reel->files.spool, 0, SEEK_END) == 0) {
        report_file(request->diagnostics, SEVERITY_ERROR, name, "the input is empty");
        return false;
    }
    return reel->files.spool >= 0 && lseek(reel->files.spool, 0, SEEK_SET) == 0;
}

static bool gather_pipe(OpenReel *reel, const ReelRequest *request, const char *path) {
    int input = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input < 0) {
        report_file(request->diagnostics, SEVERITY_ERROR, NULL, "cannot read `%s`: %s", path,
                    reel_error_text(errno));
        return false;
    }
    bool gathered = gather_stream(reel, request, input, path);
    close(input);
    return gathered;
}

static bool gather_lone_input(OpenReel *reel, const ReelRequest *request, const char *path) {
    int input = request->input_descriptor;
    if (strcmp(path, "-") == 0) {
        return gather_stream(reel, request, input >= 0 ? input : STDIN_FILENO, "<stdin>");
    }
    if (input >= 0) {
        return record(request, path) && gather_stream(reel, request, input, path);
    }
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && reel_is_pattern(path)) {
        return reel_list_pattern(request, path, &reel->arena, &reel->files);
    }
    if (exists && S_ISDIR(status.st_mode)) {
        /* The folder is an input too: it changes when a frame is added. */
        return record(request, path) && reel_list_folder(request, path, &reel->arena, &reel->files);
    }
    if (exists && S_ISFIFO(status.st_mode)) {
        return record(request, path) && gather_pipe(reel, request, path);
    }
    return copy_paths(reel, &path, 1, request->diagnostics);
}

/* As `19.png` before `2.png`. Counting down from 10 to 9 is taken to be meant. */
static bool is_alphabetical_slip(const char *first, const char *second) {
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
    return order > 0 && !digits_are_consecutive(low, high);
}

static void warn_of_order(const ReelRequest *request) {
    for (size_t i = 1; i < request->path_count; i++) {
        if (is_alphabetical_slip(request->paths[i - 1], request->paths[i])) {
            diagnostic_hint(report_file(request->diagnostics, SEVERITY_WARNING, request->paths[i],
                                        "this frame comes after `%s`, as files play in the order given",
                                        request->paths[i - 1]),
                            "for numeric order, give the folder, or a pattern such as `frame_%%d.png`");
            return;
        }
    }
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
        if (!reel_keeps_going(request, i + 1) || !record(request, reel->files.paths[i])) {
            return false;
        }
    }
    return true;
}

static ReelContent content_of(const ReelFiles *files, size_t index, Diagnostics *diagnostics) {
    ReelFile file;
    if (!reel_file_open(files, index, &file, diagnostics)) {
        return CONTENT_UNUSABLE;
    }
    ReelContent content = reel_file_content(&file, diagnostics);
    reel_file_close(&file);
    return content;
}

static bool open_text(const ReelRequest *request, const ReelFiles *files, Reel *reel) {
    for (size_t i = 1; i < files->count; i++) {
        ReelContent content = content_of(files, i, request->diagnostics);
        if (content == CONTENT_IMAGE) {
            return reel_report_mixture(files->paths[0], files->paths[i], content, request->diagnostics);
        }
        if (content == CONTENT_UNUSABLE || !reel_keeps_going(request, i)) {
            return false;
        }
    }
    *reel = (Reel){.source = text_reel_create(request, files), .kind = "text frames"};
    return reel->source != NULL;
}

static bool open_source(const ReelRequest *request, const ReelFiles *files, Reel *reel) {
    ReelContent content = content_of(files, 0, request->diagnostics);
    return content == CONTENT_IMAGE ? image_reel_open(request, files, reel)
                                    : content == CONTENT_TEXT && open_text(request, files, reel);
}

bool reel_open(const ReelRequest *request, Reel *reel) {
    *reel = (Reel){0};
    OpenReel *owner = calloc(1, sizeof *owner);
    if (!owner) {
        return report_no_memory(request->diagnostics);
    }
    owner->files.spool = -1;
    if (!gather_files(owner, request) || !open_source(request, &owner->files, reel)) {
        open_reel_free(&owner->relay.base);
        return false;
    }
    frame_relay_init(&owner->relay, reel->source);
    owner->relay.type.free = open_reel_free;
    reel->source = &owner->relay.base;
    return true;
}
