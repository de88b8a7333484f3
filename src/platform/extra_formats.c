#include "platform/extra_formats.h"

#include <sys/stat.h>

bool file_is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}
