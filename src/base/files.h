/* Reading files, and the record of which were read. */
#ifndef ANIM_BASE_FILES_H
#define ANIM_BASE_FILES_H

#include "base/diagnostics.h"
#include "platform/file.h"

/* One job's files: the folders that a scene may read below, and every file that it read or tried to. */
typedef struct Files Files;

Files *files_create(void);
void files_free(Files *files);
/* Reports a folder that does not exist. */
bool files_allow_root(Files *files, const char *folder, Diagnostics *diagnostics);

typedef enum {
    HOST_ON_DISK,
    HOST_GIVEN,
    HOST_MISSING
} HostAnswer;

/* What the program that holds the library says of a resolved path. */
typedef HostAnswer HostFunction(void *host, const char *resolved, Str *bytes);
/* Every read below asks `function` first, once for each file. It gets a copy of the `size` bytes at `host`.
 * False without memory. */
bool files_set_host(Files *files, HostFunction *function, const void *host, size_t size);
/* For a file that is read some other way. `*bytes` lasts as long as `files`. */
HostAnswer files_ask_host(const Files *files, const char *path, Str *bytes);
/* Whether an answer of the host's was lost for lack of memory, so that the file seemed to be missing. */
bool files_ran_out(const Files *files);
/* As file_identity, but it knows the host's files too. */
bool files_identity(const Files *files, const char *path, FileIdentity *identity);
/* Empties the roots, for the next scene to have its own. */
void files_forget_roots(Files *files);

/* `path` as seen from the folder of the file `base`, or from the current folder when `base` is NULL. */
const char *path_beside(Arena *arena, const char *base, Str path);

/* Reads a file that a scene names into `out`, replacing its contents. It must be a regular file below a root,
 * links resolved, of at most `limit` bytes. Failures are reported at `named_at`. */
bool files_read_named(Files *files, const char *path, size_t limit, Span named_at, Buffer *out,
                      Diagnostics *diagnostics);
/* Whether `path` leads below a root, and the host doesn't hide it. Otherwise it reports at `named_at`. */
bool files_check_named(const Files *files, const char *path, Span named_at, Diagnostics *diagnostics);
/* Whether `path` exists below a root; it records nothing. Outside the roots the answer is no, whatever is
 * there. */
bool files_has_named(const Files *files, const char *path);
/* Reads a file that the user names, anywhere, pipes included; "-" is standard input. */
bool files_read_input(Files *files, const char *path, size_t limit, Buffer *out, Diagnostics *diagnostics);
/* Records a file that is read some other way. False without memory. */
bool files_record(Files *files, const char *path);

/* The paths as given, each once, in order of first use; missing ones too, so that they can be watched for. */
size_t files_count(const Files *files);
const char *files_path(const Files *files, size_t index);
/* Whether `path` is, by any name, a recorded file. */
bool files_contains(const Files *files, const char *path);

bool file_identity(const char *path, FileIdentity *identity);
/* Says that a temporary file in TMPDIR failed, under `name`, which may be NULL. Returns false. */
bool report_scratch_failure(Diagnostics *diagnostics, const char *name, int error);
/* Why a file cannot be read. The common causes are in our own words, which no locale changes. */
ErrorText read_error_text(int error);

#endif
