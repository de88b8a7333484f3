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

/* `path` as seen from the folder of the file `base`, or from the current folder when `base` is NULL. */
const char *path_beside(Arena *arena, const char *base, Str path);

/* Reads a file that a scene names into `out`, replacing its contents. It must be a regular file below a root,
 * links resolved, of at most `limit` bytes. Failures are reported at `named_at`. */
bool files_read_named(Files *files, const char *path, size_t limit, Span named_at, Buffer *out,
                      Diagnostics *diagnostics);
/* Whether `path` leads below a root. Reports one that does not, at `named_at`. */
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
