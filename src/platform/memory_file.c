#include "platform/memory_file.h"

#include "platform/file.h"

#include <sys/mman.h>

int memory_file_create(int *descriptor) {
#if ANIM_HAVE_MEMFD_CREATE
    *descriptor = memfd_create("animc", MFD_CLOEXEC);
    if (*descriptor >= 0) {
        return 0;
    }
#endif
    return scratch_create(descriptor);
}
