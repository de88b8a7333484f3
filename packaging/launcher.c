/* The tarball's bin/animc. It starts lib/animc/animc, which finds the libraries beside it through $ORIGIN.
 * glibc learns that folder from /proc, which a chroot or a sandbox may lack, so this tells it. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define CANNOT_START 127 /* as from a shell or the dynamic loader */

static int fail(const char *path) {
    fprintf(stderr,
            "animc: error: cannot start `%s`: %s\n"
            "  hint: keep the unpacked folder whole; link to its bin/animc instead of copying that\n",
            path, strerror(errno));
    return CANNOT_START;
}

int main(int count, char **words) {
    (void)count;
    /* Unlike words[0], this is the path that was really run. */
    const char *started = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    char own[PATH_MAX], folder[PATH_MAX + sizeof "/../lib/animc"], program[sizeof folder + sizeof "/animc"];
    if (!realpath(started, own)) {
        return fail(started);
    }
    *strrchr(own, '/') = '\0';
    snprintf(folder, sizeof folder, "%s/../lib/animc", own);
    snprintf(program, sizeof program, "%s/animc", folder);
    if (access("/proc/self/exe", F_OK) == 0 || setenv("LD_ORIGIN_PATH", folder, 1) == 0) {
        execv(program, words);
    }
    return fail(program);
}
