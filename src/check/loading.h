/* Files that a scene names. */
#ifndef ANIM_CHECK_LOADING_H
#define ANIM_CHECK_LOADING_H

#include "check/checker.h"

/* The `origin` of strings written in `source`, whose paths start from the file `path`. */
uint32_t origin_add(Checker *checker, const Source *source, const char *path);
uint32_t origin_of(const Checker *checker, const Source *source);
/* Gives it to every string in freshly read data. */
void origin_spread(Value *value, uint32_t origin);
/* A constant string as a path. NULL after a report. */
const char *named_path(Checker *checker, Term name);

/* Turns the bytes in `checker->file_bytes` into a value. After a report it gives one of kind TYPE_ERROR. */
typedef Value FileLoader(Checker *checker, const char *path, Span named_at);
/* Reads each file once for each loader, under whatever name. */
Value load_path(Checker *checker, const char *path, size_t limit, Span named_at, FileLoader *loader);
Term load_file(Checker *checker, Term name, FileLoader *loader);

FileLoader load_json;

#endif
