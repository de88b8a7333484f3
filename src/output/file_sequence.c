/* Writes numbered files under hidden names, and swaps them in or removes them. */
#include "output/file_sequence.h"

#include <errno.h>
#include <stdlib.h>

struct FileSequence {
    const Destination *destination;
    Diagnostics *diagnostics;
    FileReceiver *receiver; /* NULL unless diverted */
    void *receiver_context;
    MadeFolders folders;
    uint64_t token;
    int64_t installed;
    bool has_replaced, is_final, committed;
    _Atomic int64_t started; /* one more than the highest index that may have a temporary file */
    _Atomic uint64_t size;
    atomic_bool failed;
};

typedef struct {
    char name[PATH_MAX], temporary[PATH_MAX];
    Target target;
} FrameFile;

static int frame_file_find(const FileSequence *sequence, int64_t index, FrameFile *file) {
    int error =
        destination_file(sequence->destination, sequence->destination->first_number + index, file->name);
    error = error ? error : target_find(&file->target, file->name);
    return error ? error : target_temporary_path(&file->target, sequence->token, index, file->temporary);
}

/* A full disk fails on every lane, but is one mistake. */
static bool sequence_check(FileSequence *sequence, const char *name, int error) {
    if (error && !atomic_exchange(&sequence->failed, true)) {
        report_write_failure(sequence->diagnostics, name, error);
    }
    return !error;
}

FileSequence *file_sequence_open(const Destination *destination, Diagnostics *diagnostics) {
    FileSequence *sequence = calloc(1, sizeof *sequence);
    if (!sequence) {
        report_no_memory(diagnostics);
        return NULL;
    }
    sequence->destination = destination;
    sequence->diagnostics = diagnostics;
    sequence->token = temporary_token();
    if (!sequence_check(sequence, destination->given, folders_make(&sequence->folders, destination->path))) {
        file_sequence_free(sequence);
        return NULL;
    }
    return sequence;
}

FileSequence *file_sequence_divert(FileReceiver *receiver, void *context, Diagnostics *diagnostics) {
    FileSequence *sequence = calloc(1, sizeof *sequence);
    if (!sequence) {
        report_no_memory(diagnostics);
        return NULL;
    }
    sequence->receiver = receiver;
    sequence->receiver_context = context;
    return sequence;
}

bool file_sequence_write(FileSequence *sequence, int64_t index, Str bytes) {
    sequence->size += bytes.length;
    if (sequence->receiver) {
        return sequence->receiver(sequence->receiver_context, index, bytes);
    }
    int64_t started = sequence->started;
    while (started <= index && !atomic_compare_exchange_weak(&sequence->started, &started, index + 1)) {
    }
    FrameFile file;
    int descriptor = -1;
    int error = frame_file_find(sequence, index, &file);
    error = error ? error : target_create_temporary(&file.target, file.temporary, &descriptor);
    if (!error) {
        error = descriptor_write(descriptor, bytes.data, bytes.length, (Cancel){0});
        int close_error = descriptor_close(descriptor);
        error = error ? error : close_error;
    }
    return sequence_check(sequence, file.name, error);
}

uint64_t file_sequence_size(const FileSequence *sequence) {
    return sequence->size;
}

bool file_sequence_install(FileSequence *sequence) {
    for (; sequence->installed < sequence->destination->file_count; sequence->installed++) {
        FrameFile file;
        int error = frame_file_find(sequence, sequence->installed, &file);
        error = error ? error : target_swap(&file.target, file.temporary, &sequence->is_final);
        if (!sequence_check(sequence, file.name, error)) {
            return false;
        }
        sequence->has_replaced = sequence->has_replaced || file.target.kind != TARGET_NEW;
    }
    return true;
}

static void temporaries_remove(const FileSequence *sequence, int64_t first) {
    for (int64_t index = first; index < sequence->started; index++) {
        FrameFile file;
        int error = frame_file_find(sequence, index, &file);
        if (error == EISDIR) { /* a folder has taken the frame's place since it was written */
            error = target_temporary_path(&file.target, sequence->token, index, file.temporary);
        }
        if (!error) {
            file_remove(file.temporary);
        }
    }
}

void file_sequence_commit(FileSequence *sequence) {
    if (sequence->has_replaced) {
        temporaries_remove(sequence, 0);
    }
    sequence->committed = true;
}

static void sequence_undo(const FileSequence *sequence) {
    temporaries_remove(sequence, sequence->installed);
    for (int64_t index = sequence->installed; index-- > 0;) {
        FrameFile file;
        if (frame_file_find(sequence, index, &file) == 0) {
            target_swap_back(&file.target, file.temporary, sequence->is_final);
        }
    }
}

void file_sequence_free(FileSequence *sequence) {
    if (!sequence) {
        return;
    }
    if (!sequence->committed) {
        sequence_undo(sequence);
    }
    folders_release(&sequence->folders, !sequence->committed);
    free(sequence);
}
