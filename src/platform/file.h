/* Files, folders and descriptors. Functions that return an int give 0 or an errno value, and report nothing.
 */
#ifndef ANIM_PLATFORM_FILE_H
#define ANIM_PLATFORM_FILE_H

#include "platform/cancel.h"

#include <stddef.h>
#include <stdint.h>

enum {
    STANDARD_INPUT = 0,
    STANDARD_OUTPUT = 1,
    STANDARD_ERROR = 2
};

typedef enum {
    FILE_UNKNOWN, /* only in a folder's listing */
    FILE_REGULAR,
    FILE_FOLDER,
    FILE_LINK,
    FILE_SPECIAL /* a pipe, a socket or a device */
} FileKind;

/* Equal for two names of one file. */
typedef struct {
    uint64_t device, inode;
} FileIdentity;

typedef struct {
    FileKind kind;
    FileIdentity identity;
    uint64_t size;
    uint64_t modified, changed; /* of the contents and of the inode, in nanoseconds; only for comparing */
} FileStatus;

int file_status(const char *path, FileStatus *status);
/* Of a link itself, not of what it leads to. */
int link_status(const char *path, FileStatus *status);
int descriptor_status(int descriptor, FileStatus *status);
/* These follow links. */
bool file_exists(const char *path);
bool file_is(const char *path, FileKind kind);
bool file_is_pipe(const char *path);

enum {
    OPEN_NO_WAIT = 1, /* for a pipe's writer */
    OPEN_NO_LINK = 2  /* fails if the path's last part is a link */
};

/* For reading. `*descriptor` is -1 on failure. */
int file_open(const char *path, unsigned flags, int *descriptor);
/* Writes a new file, and leaves none on failure. EEXIST if anything has that name, even a link to nothing. */
int file_create(const char *path, const void *data, size_t size);
/* $TMPDIR, or else /tmp. */
const char *scratch_folder(void);
/* A file there without a name, to write and read. `*descriptor` is -1 on failure. */
int scratch_create(int *descriptor);
/* Up to 256 bytes that are fit for a secret. On Linux this needs no /dev. */
int random_read(void *out, size_t size);
int file_remove(const char *path);
int file_rename(const char *from, const char *to);

/* Waits for some bytes, and takes at most `size`. `*count` is 0 at the end and on failure. */
int descriptor_read(int descriptor, void *out, size_t size, size_t *count, Cancel cancel);
/* Leaves the position alone, so threads may share a descriptor. Fewer than `size` means the end or a failure.
 */
int descriptor_read_at(int descriptor, uint64_t offset, void *out, size_t size, size_t *count);
/* Writes everything. A closed pipe or a size limit is an error, never a signal. */
int descriptor_write(int descriptor, const void *data, size_t size, Cancel cancel);
int descriptor_seek(int descriptor, uint64_t offset);
/* Accepts -1. */
int descriptor_close(int descriptor);

/* Returns false to end the listing. `kind` spares a call to link_status on systems that list it. */
typedef bool FolderVisitor(void *context, const char *name, FileKind kind);
/* Visits all but `.` and `..`, in an order that differs between machines. "" is the current folder. */
int folder_list(const char *path, FolderVisitor *visit, void *context);
/* Whether a shell or Make would take `name` as a pattern, and find files that are not `name` itself. */
bool wildcard_matches_others(const char *name);

typedef struct {
    char text[128];
} ErrorText;

/* The system's words for an errno value. Use it as `printf("%s", error_text(error).text)`. */
ErrorText error_text(int error);

#endif
