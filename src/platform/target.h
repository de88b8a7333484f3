/* The file system's side of an output: where a name leads, and the temporary file beside it.
 * Functions that return an int give 0 or an errno value, and report nothing. */
#ifndef ANIM_PLATFORM_TARGET_H
#define ANIM_PLATFORM_TARGET_H

#include "platform/file.h"
#include "platform/path.h"

typedef enum {
    TARGET_NEW,
    TARGET_FILE,
    TARGET_SPECIAL,   /* a pipe or a device */
    TARGET_DESCRIPTOR /* "-", /dev/stdout, /dev/fd/3 */
} TargetKind;

typedef struct {
    TargetKind kind;
    int descriptor;      /* of TARGET_DESCRIPTOR */
    unsigned mode;       /* of TARGET_FILE */
    char path[PATH_MAX]; /* with links in its last part followed, even dangling ones */
} Target;

/* A folder is EISDIR. */
int target_find(Target *target, const char *path);
/* Tells one job's temporary files from all others. */
uint64_t temporary_token(void);
/* The hidden name beside the target that `token` and `number` stand for. */
int target_temporary_path(const Target *target, uint64_t token, int64_t number, char out[PATH_MAX]);
/* Creates it with the old file's mode, or as the umask says. A write-protected old file is EACCES. */
int target_create_temporary(const Target *target, const char *temporary, int *descriptor);
/* The same, but without a name until descriptor_link gives it one, so that not even SIGKILL leaves it behind.
 * Not every system can. */
int target_create_unnamed(const Target *target, int *descriptor);
int descriptor_link(int descriptor, const char *path);

/* Puts `temporary` in the target's place. An old file then waits under the name `temporary`, for
 * target_swap_back or to be removed; where the file system cannot do that, it is gone and `*is_final` is set.
 */
int target_swap(const Target *target, const char *temporary, bool *is_final);
/* Undoes that, as far as it can. */
void target_swap_back(const Target *target, const char *temporary, bool is_final);

int target_open_direct(const Target *target, Cancel cancel, int *descriptor);

/* The folders that an output had to make. Zeroed, there are none. */
typedef struct {
    char *paths; /* each ends in NUL; outermost first */
    size_t size;
} MadeFolders;

/* Makes every missing folder before the last slash of `path`. */
int folders_make(MadeFolders *made, const char *path);
/* With `remove`, those that are empty go again. */
void folders_release(MadeFolders *made, bool remove);

/* As path_resolve, for the file that writing to `path` would reach. */
int target_canonical(const char *path, char out[PATH_MAX]);

#endif
