#include "reel/spool.h"

#include "reel/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define BLOCK_BYTES ((size_t)256 << 10)
#define WAIT_MILLISECONDS 100 /* between chances to cancel */

typedef struct {
    const ReelRequest *request;
    const char *name, *folder;
    int descriptor;
    uint64_t size;
    uint64_t size_limit; /* the process's; writing past it would raise a signal */
} Spool;

static bool report_unwritable(const Spool *spool, int error) {
    diagnostic_hint(report_file(spool->request->diagnostics, SEVERITY_ERROR, spool->name,
                                "cannot keep a temporary copy in `%s`: %s", spool->folder,
                                reel_error_text(error)),
                    "set TMPDIR to a folder with room for all of the input");
    return false;
}

static bool spool_create(Spool *spool) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/animc-XXXXXX", spool->folder) >= (int)sizeof path) {
        return report_unwritable(spool, ENAMETOOLONG);
    }
    spool->descriptor = mkostemp(path, O_CLOEXEC);
    if (spool->descriptor < 0 || unlink(path) != 0) {
        return report_unwritable(spool, errno);
    }
    struct rlimit limit;
    spool->size_limit = getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
    return true;
}

static bool spool_append(Spool *spool, Str bytes) {
    if (bytes.length > spool->size_limit - spool->size) {
        return report_unwritable(spool, EFBIG);
    }
    for (size_t done = 0; done < bytes.length;) {
        ssize_t written =
            pwrite(spool->descriptor, bytes.data + done, bytes.length - done, (off_t)spool->size);
        if (written > 0) {
            done += (size_t)written;
            spool->size += (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            return report_unwritable(spool, written == 0 ? ENOSPC : errno);
        }
    }
    return true;
}

static bool spool_drain(Spool *spool, int input, char *block) {
    while (reel_keeps_going(spool->request, 0)) {
        struct pollfd waiting = {.fd = input, .events = POLLIN};
        int ready = poll(&waiting, 1, WAIT_MILLISECONDS);
        if (ready == 0) {
            continue;
        }
        ssize_t got = ready > 0 ? read(input, block, BLOCK_BYTES) : -1;
        if (got == 0) {
            return true;
        }
        if (got < 0 && errno != EINTR && errno != EAGAIN) {
            report_file(spool->request->diagnostics, SEVERITY_ERROR, spool->name, "cannot read the input: %s",
                        reel_error_text(errno));
            return false;
        }
        if (got > 0 && !spool_append(spool, (Str){block, (size_t)got})) {
            return false;
        }
    }
    return false;
}

int reel_spool(const ReelRequest *request, int input, const char *name) {
    const char *folder = getenv("TMPDIR");
    Spool spool = {
        .request = request, .name = name, .folder = folder && folder[0] ? folder : "/tmp", .descriptor = -1};
    char *block = malloc(BLOCK_BYTES);
    bool copied = block ? spool_create(&spool) && spool_append(&spool, request->input_head) &&
                              spool_drain(&spool, input, block)
                        : report_no_memory(request->diagnostics);
    free(block);
    if (!copied && spool.descriptor >= 0) {
        close(spool.descriptor);
    }
    return copied ? spool.descriptor : -1;
}
