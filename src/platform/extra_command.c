#include "platform/extra_command.h"

#include "platform/file.h"

#include <errno.h>
#include <fcntl.h>

int file_create(const char *path, const void *data, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return errno;
    }
    int write_error = descriptor_write(descriptor, data, size, (Cancel){0});
    int close_error = descriptor_close(descriptor);
    if (write_error || close_error) {
        file_remove(path);
    }
    return write_error ? write_error : close_error;
}
