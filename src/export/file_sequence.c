#include "export/file_sequence.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct FileSequence {
    const Destination *destination;
    Diagnostics *diagnostics;
    FileReceiver *receiver; /* NULL unless diverted */
    void *receiver_context;
    MadeFolders folders;
    uint64_t token;
    int64_t committed;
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
        error = descriptor_write(descriptor, bytes.data, bytes.length, (Patience){0});
        if (close(descriptor) != 0 && !error) {
            error = errno;
        }
    }
    return sequence_check(sequence, file.name, error);
}

uint64_t file_sequence_size(const FileSequence *sequence) {
    return sequence->size;
}

bool file_sequence_commit(FileSequence *sequence) {
    for (; sequence->committed < sequence->destination->file_count; sequence->committed++) {
        FrameFile file;
        int error = frame_file_find(sequence, sequence->committed, &file);
        if (!error && rename(file.temporary, file.target.path) != 0) {
            error = errno;
        }
        if (!sequence_check(sequence, file.name, error)) {
            return false;
        }
    }
    return true;
}

void file_sequence_free(FileSequence *sequence) {
    if (!sequence) {
        return;
    }
    for (int64_t index = sequence->committed; index < sequence->started; index++) {
        FrameFile file;
        int error = frame_file_find(sequence, index, &file);
        if (error == EISDIR) { /* a folder has taken the frame's place since it was written */
            error = target_temporary_path(&file.target, sequence->token, index, file.temporary);
        }
        if (!error) {
            unlink(file.temporary);
        }
    }
    folders_release(&sequence->folders, sequence->committed == 0);
    free(sequence);
}
