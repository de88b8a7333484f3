/* The standard library: the files of src/std, which are built into the program. */
#ifndef ANIM_CHECK_EXPAND_LIBRARY_H
#define ANIM_CHECK_EXPAND_LIBRARY_H

#include "check/thunk.h"

typedef struct {
    const char *name; /* "@std/charts" */
    const char *text;
    const size_t *size;
} LibraryFile;

/* The build writes this table. It ends with a NULL name. */
extern const LibraryFile library_files[];

/* The file that `import "name"` means at `span`, or NULL if it means the file at `path`. Gives up on the
 * scene if the library has no such file. */
const LibraryFile *library_find(Checker *checker, Str name, const char *path, Span span);
/* The file that has a component of this name for authors, or NULL. */
const LibraryFile *library_defining(Checker *checker, Str component);
bool library_holds(const Checker *checker, Span span);

/* Whether the node is an instance of one of the library's components. */
bool library_made(const Checker *checker, const Node *node);
/* The argument or default of such an instance's parameter; else NULL. */
Thunk *library_argument(Checker *checker, const Node *node, const char *name);
/* Checks an author's argument for such an instance, so that a mistake is reported in their own terms. */
ThunkFunction library_check_argument;

#endif
