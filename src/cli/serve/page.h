/* The files of page/, built into the program. serve.cmake writes the table. */
#ifndef ANIM_CLI_SERVE_PAGE_H
#define ANIM_CLI_SERVE_PAGE_H

#include <stddef.h>

typedef struct {
    const char *name;
    const char *data;
    const size_t *size;
} PageFile;

/* Ends with a NULL name. */
extern const PageFile page_files[];

#endif
