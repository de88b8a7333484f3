#include "output/verify.h"

#include "output/verify_compare.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NO_FILE INT64_MAX
#define BLOCK_BYTES 16384

struct Verifier {
    const Destination *destination;
    const FrameSource *source;
    Cancel cancel;
    Diagnostics *diagnostics;
    const Sink *sink; /* NULL for a sequence */

    pthread_mutex_t lock;       /* a sequence's frames come on many threads, in any order */
    _Atomic int64_t first_file; /* the lowest index that differs */
    Buffer difference;          /* of that file */
};

Verifier *verifier_create(const Destination *destination, const FrameSource *source, Cancel cancel,
                          Diagnostics *diagnostics) {
    Verifier *verifier = calloc(1, sizeof *verifier);
    if (!verifier || pthread_mutex_init(&verifier->lock, NULL) != 0) {
        free(verifier);
        report_no_memory(diagnostics);
        return NULL;
    }
    verifier->destination = destination;
    verifier->source = source;
    verifier->cancel = cancel;
    verifier->diagnostics = diagnostics;
    verifier->first_file = NO_FILE;
    return verifier;
}

void verifier_free(Verifier *verifier) {
    if (verifier) {
        pthread_mutex_destroy(&verifier->lock);
        buffer_free(&verifier->difference);
        free(verifier);
    }
}

static bool contents_read(Contents contents, uint64_t offset, char *out, size_t count) {
    if (contents.descriptor < 0) {
        memcpy(out, contents.bytes.data + offset, count);
        return true;
    }
    return pread(contents.descriptor, out, count, (off_t)offset) == (ssize_t)count;
}

/* Whether both start with the same `size` bytes. */
static bool contents_agree(Contents a, Contents b, uint64_t size) {
    char left[BLOCK_BYTES], right[BLOCK_BYTES];
    bool agree = a.size >= size && b.size >= size;
    for (uint64_t offset = 0; agree && offset < size; offset += BLOCK_BYTES) {
        size_t count = size - offset < BLOCK_BYTES ? (size_t)(size - offset) : BLOCK_BYTES;
        agree = contents_read(a, offset, left, count) && contents_read(b, offset, right, count) &&
                memcmp(left, right, count) == 0;
    }
    return agree;
}

static bool compare_decoded(Comparison *comparison) {
    if (comparison->format == NULL) {
        return compare_atlas(comparison);
    }
    if (comparison->format->is_text) {
        return compare_text(comparison);
    }
    /* The image reader takes any format, but the first byte tells ours apart. */
    if (!contents_agree(comparison->found, comparison->wanted, 1)) {
        buffer_format(&comparison->difference, "it is not in the %s format", comparison->format->name);
        return true;
    }
    return compare_pictures(comparison);
}

/* A file that cannot be decoded differs. False when cancelled. */
static bool compare_contents(Comparison *comparison) {
    Contents found = comparison->found, wanted = comparison->wanted;
    if ((found.size == wanted.size && contents_agree(found, wanted, found.size)) ||
        compare_decoded(comparison)) {
        return true;
    }
    for (size_t i = 0; i < diagnostics_count(comparison->scratch); i++) {
        const Diagnostic *diagnostic = diagnostics_at(comparison->scratch, i);
        if (diagnostic->severity == SEVERITY_ERROR) {
            buffer_clear(&comparison->difference);
            buffer_format(&comparison->difference, "it cannot be decoded: %s", diagnostic->message);
            return true;
        }
    }
    return false;
}

static bool compare_file(Comparison *comparison, const char *path) {
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    bool ok = true;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0) {
        comparison->found = (Contents){.descriptor = descriptor, .size = (uint64_t)status.st_size};
        ok = compare_contents(comparison);
    } else if (errno == ENOENT) {
        buffer_format(&comparison->difference, "frame %" PRId64 " is missing: there is no such file",
                      comparison->first_number);
    } else {
        char cause[128];
        buffer_format(&comparison->difference, "it cannot be read: %s",
                      strerror_r(errno, cause, sizeof cause));
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return ok;
}

/* Takes over `difference`. */
static void verifier_keep(Verifier *verifier, int64_t index, Buffer difference) {
    pthread_mutex_lock(&verifier->lock);
    if (difference.length > 0 && index < verifier->first_file) {
        Buffer later = verifier->difference;
        verifier->difference = difference;
        verifier->first_file = index;
        difference = later;
    }
    pthread_mutex_unlock(&verifier->lock);
    buffer_free(&difference);
}

/* `destinations_check` has found that the names fit. */
static const char *verifier_file(const Verifier *verifier, int64_t index, char out[PATH_MAX]) {
    const Destination *destination = verifier->destination;
    if (!destination->is_sequence) {
        return destination->path;
    }
    destination_file(destination, destination->first_number + index, out);
    return out;
}

static bool verifier_compare(Verifier *verifier, int64_t index, Contents wanted, Cancel cancel) {
    Comparison comparison = {.wanted = wanted,
                             .format = verifier->destination->format,
                             .source = verifier->source,
                             .first_number = verifier->source->first_number + index,
                             .cancel = cancel,
                             .scratch = diagnostics_create()};
    if (!comparison.scratch) {
        return report_no_memory(verifier->diagnostics);
    }
    char path[PATH_MAX];
    bool ok = compare_file(&comparison, verifier_file(verifier, index, path));
    bool has_memory = !comparison.difference.failed && (ok || cancel_requested(cancel));
    verifier_keep(verifier, index, comparison.difference);
    diagnostics_free(comparison.scratch);
    return has_memory ? ok : report_no_memory(verifier->diagnostics);
}

static bool verifier_take_frame(void *context, int64_t index, Str bytes) {
    Verifier *verifier = context;
    return index > verifier->first_file ||
           verifier_compare(verifier, index, (Contents){-1, bytes, bytes.length}, (Cancel){0});
}

FileSequence *verifier_open_sequence(Verifier *verifier) {
    return file_sequence_divert(verifier_take_frame, verifier, verifier->diagnostics);
}

Sink *verifier_open_sink(Verifier *verifier) {
    Sink *sink = sink_open_scratch(verifier->cancel, verifier->diagnostics);
    verifier->sink = sink;
    return sink;
}

/* A render would remove it. */
static bool report_stale_frame(const Verifier *verifier, const Destinations *all) {
    char path[PATH_MAX];
    int64_t number = destination_find_stale(verifier->destination, all, path);
    if (number < 0) {
        return false;
    }
    report_file(verifier->diagnostics, SEVERITY_ERROR, path,
                "frame %" PRId64 " is extra: it is left from a longer render", number);
    return true;
}

bool verifier_judge(Verifier *verifier, const Destinations *all) {
    if (verifier->sink) {
        Contents wanted = {.descriptor = sink_scratch_descriptor(verifier->sink),
                           .size = sink_size(verifier->sink)};
        if (!verifier_compare(verifier, 0, wanted, verifier->cancel)) {
            return false;
        }
    }
    if (verifier->first_file == NO_FILE) {
        return !report_stale_frame(verifier, all);
    }
    char path[PATH_MAX];
    diagnostic_hint(report_file(verifier->diagnostics, SEVERITY_ERROR,
                                verifier_file(verifier, verifier->first_file, path), "%.*s",
                                STR_ARGS(buffer_str(&verifier->difference))),
                    "to bring it up to date, run the same command without `--verify`");
    return false;
}
