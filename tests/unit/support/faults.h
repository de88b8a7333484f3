/* Makes one call of the C library fail. The linker's --wrap routes the calls here (see CMakeLists.txt), so
 * this works under sanitizers too, but reaches no shared library. */
#ifndef ANIM_TESTS_FAULTS_H
#define ANIM_TESTS_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FAULT_NONE,
    FAULT_ALLOCATION, /* or the start of a thread */
    FAULT_ALL_MEMORY, /* that one and all after it */
    FAULT_FILE_CALL,
    FAULT_PLAIN_FILE_CALL, /* the same on a file system without unnamed files */
    FAULT_CANCEL           /* fault_progress returns false */
} FaultKind;

/* Call number `turn` of that kind, from 1, is to fail. */
void fault_arm(FaultKind kind, long turn);
/* The name of the function that failed, or NULL if there were fewer calls. */
const char *fault_disarm(void);
/* An AnimProgressFunction. */
bool fault_progress(void *user, const char *stage, int64_t done, int64_t total);
/* For an AnimWriteFunction, whose every call counts as one on a file. */
bool fault_allows_write(void);

#endif
