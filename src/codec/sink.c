#include "codec/sink.h"

#include <errno.h>
#include <stdlib.h>

#define SINK_BUFFER_BYTES 65536

struct Sink {
    Diagnostics *diagnostics;
    Cancel cancel;
    Receiver receiver; /* in place of the target, if it has a function */
    Target target;
    MadeFolders folders;
    int descriptor;
    bool failed, has_temporary, is_scratch, committed;
    bool is_unnamed;           /* the temporary file is only a descriptor so far */
    bool is_swapped, is_final; /* by target_swap */
    uint64_t size;
    bool is_memory;
    uint64_t room; /* for `contents` */
    Buffer contents;
    size_t buffered;
    char buffer[SINK_BUFFER_BYTES];
    char temporary[PATH_MAX];
    char path[]; /* as given, for messages */
};

bool report_write_failure(Diagnostics *diagnostics, const char *path, int error) {
    if (error == ENOMEM) {
        return report_no_memory(diagnostics);
    }
    if (error != ECANCELED) {
        report_file(diagnostics, SEVERITY_ERROR, strcmp(path, "-") == 0 ? "standard output" : path,
                    "cannot write: %s", error_text(error).text);
    }
    return false;
}

/* Takes 0 or an errno value, and returns whether the sink is still sound. */
static bool sink_check(Sink *sink, int error) {
    if (error && !sink->failed) {
        sink->failed = true;
        report_write_failure(sink->diagnostics, sink->path, error);
    }
    return !sink->failed;
}

static int sink_create_temporary(Sink *sink) {
    sink->is_unnamed = target_create_unnamed(&sink->target, &sink->descriptor) == 0;
    return sink->is_unnamed ? 0 : target_create_temporary(&sink->target, sink->temporary, &sink->descriptor);
}

static bool sink_start(Sink *sink) {
    Target *target = &sink->target;
    if (!sink_check(sink, target_find(target, sink->path))) {
        return false;
    }
    if (target->kind == TARGET_SPECIAL || target->kind == TARGET_DESCRIPTOR) {
        return sink_check(sink, target_open_direct(target, sink->cancel, &sink->descriptor));
    }
    sink->has_temporary =
        sink_check(sink, folders_make(&sink->folders, target->path)) &&
        sink_check(sink, target_find(target, sink->path)) && /* `new/../old` exists only now */
        sink_check(sink, target_temporary_path(target, temporary_token(), 0, sink->temporary)) &&
        sink_check(sink, sink_create_temporary(sink));
    return sink->has_temporary;
}

static Sink *sink_create(const char *path, Cancel cancel, Diagnostics *diagnostics) {
    size_t path_size = strlen(path) + 1;
    Sink *sink = calloc(1, sizeof *sink + path_size);
    if (!sink) {
        report_no_memory(diagnostics);
        return NULL;
    }
    memcpy(sink->path, path, path_size);
    sink->diagnostics = diagnostics;
    sink->cancel = cancel;
    sink->descriptor = -1;
    return sink;
}

Sink *sink_open_cancellable(const char *path, Cancel cancel, Diagnostics *diagnostics) {
    Sink *sink = sink_create(path, cancel, diagnostics);
    if (sink && !sink_start(sink)) {
        sink_free(sink);
        return NULL;
    }
    return sink;
}

Sink *sink_open(const char *path, Diagnostics *diagnostics) {
    return sink_open_cancellable(path, (Cancel){0}, diagnostics);
}

Sink *sink_open_receiver(const char *name, Receiver receiver, Diagnostics *diagnostics) {
    Sink *sink = sink_create(name, (Cancel){0}, diagnostics);
    if (sink) {
        sink->receiver = receiver;
    }
    return sink;
}

Sink *sink_open_memory(uint64_t room, Diagnostics *diagnostics) {
    Sink *sink = calloc(1, sizeof *sink + 1);
    if (!sink) {
        report_no_memory(diagnostics);
        return NULL;
    }
    sink->diagnostics = diagnostics;
    sink->descriptor = -1;
    sink->is_memory = true;
    sink->room = room;
    return sink;
}

Sink *sink_open_scratch(Cancel cancel, Diagnostics *diagnostics) {
    Sink *sink = sink_create(scratch_folder(), cancel, diagnostics);
    if (!sink || !sink_check(sink, scratch_create(&sink->descriptor))) {
        sink_free(sink);
        return NULL;
    }
    sink->is_scratch = true;
    return sink;
}

int sink_scratch_descriptor(const Sink *sink) {
    return sink->descriptor;
}

Str sink_contents(const Sink *sink) {
    return buffer_str(&sink->contents);
}

static bool sink_keep(Sink *sink, const void *data, size_t size) {
    uint64_t left = sink->room - sink->contents.length;
    buffer_append(&sink->contents, data, size < left ? size : (size_t)left);
    sink->size += size;
    return !sink->contents.failed || report_no_memory(sink->diagnostics);
}

static bool sink_send(Sink *sink, const void *data, size_t size) {
    if (sink->failed || size == 0) {
        return !sink->failed;
    }
    return sink_check(sink, sink->receiver.write
                                ? sink->receiver.write(sink->receiver.context, data, size)
                                : descriptor_write(sink->descriptor, data, size, sink->cancel));
}

static bool sink_flush(Sink *sink) {
    size_t size = sink->buffered;
    sink->buffered = 0;
    return sink_send(sink, sink->buffer, size);
}

bool sink_write(Sink *sink, const void *data, size_t size) {
    if (sink->is_memory) {
        return sink_keep(sink, data, size);
    }
    if (sink->failed || (size > SINK_BUFFER_BYTES - sink->buffered && !sink_flush(sink))) {
        return false;
    }
    sink->size += size;
    if (size >= SINK_BUFFER_BYTES) {
        return sink_send(sink, data, size);
    }
    if (size > 0) {
        memcpy(sink->buffer + sink->buffered, data, size);
        sink->buffered += size;
    }
    return true;
}

bool sink_write_scratch(Sink *sink, Sink *scratch) {
    if (scratch->is_memory) {
        return sink_write(sink, scratch->contents.data, scratch->contents.length);
    }
    bool ok = sink_finish(scratch);
    for (uint64_t offset = 0; ok && offset < scratch->size;) {
        size_t got = 0;
        int error = descriptor_read_at(scratch->descriptor, offset, scratch->buffer, SINK_BUFFER_BYTES, &got);
        ok = sink_check(scratch, error || got > 0 ? error : EIO) && !cancel_requested(sink->cancel) &&
             sink_write(sink, scratch->buffer, got);
        offset += got;
    }
    return ok;
}

uint64_t sink_size(const Sink *sink) {
    return sink->size;
}

bool sink_is_file(const Sink *sink) {
    return sink->has_temporary || sink->is_scratch;
}

bool sink_can_patch(const Sink *sink) {
    return sink->is_memory || sink_is_file(sink);
}

static bool sink_seek(Sink *sink, uint64_t offset) {
    return sink_check(sink, descriptor_seek(sink->descriptor, offset));
}

bool sink_patch(Sink *sink, uint64_t offset, const void *data, size_t size) {
    if (sink->is_memory) {
        size_t kept = sink->contents.length;
        if (offset < kept) {
            memcpy(sink->contents.data + offset, data, size < kept - offset ? size : (size_t)(kept - offset));
        }
        return true;
    }
    return sink_flush(sink) && sink_seek(sink, offset) && sink_send(sink, data, size) &&
           sink_seek(sink, sink->size);
}

static bool sink_close(Sink *sink) {
    int error = descriptor_close(sink->descriptor);
    sink->descriptor = -1;
    return sink_check(sink, error);
}

bool sink_finish(Sink *sink) {
    sink_flush(sink);
    return sink->is_scratch || sink->is_unnamed ? !sink->failed : sink_close(sink);
}

static bool sink_name_temporary(Sink *sink) {
    if (sink->failed || !sink->is_unnamed) {
        return !sink->failed;
    }
    sink->is_unnamed = !sink_check(sink, descriptor_link(sink->descriptor, sink->temporary));
    return sink_close(sink);
}

bool sink_install(Sink *sink) {
    if (sink_name_temporary(sink) && sink->has_temporary) {
        sink->is_swapped = sink_check(sink, target_swap(&sink->target, sink->temporary, &sink->is_final));
    }
    return !sink->failed;
}

bool sink_commit(Sink *sink) {
    if (sink->committed) {
        return true;
    }
    if (sink->is_swapped) {
        file_remove(sink->temporary);
    } else if (sink_name_temporary(sink) && sink->has_temporary) {
        sink_check(sink, file_rename(sink->temporary, sink->target.path));
    }
    sink->committed = !sink->failed;
    return sink->committed;
}

void sink_free(Sink *sink) {
    if (!sink) {
        return;
    }
    descriptor_close(sink->descriptor);
    if (sink->is_swapped && !sink->committed) {
        target_swap_back(&sink->target, sink->temporary, sink->is_final);
    } else if (sink->has_temporary && !sink->is_unnamed && !sink->committed) {
        file_remove(sink->temporary);
    }
    folders_release(&sink->folders, !sink->committed);
    buffer_free(&sink->contents);
    free(sink);
}
