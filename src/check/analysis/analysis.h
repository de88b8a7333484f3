/* Answers an editor's questions about source that may have errors, in the Language Server Protocol's JSON. */
#ifndef ANIM_CHECK_ANALYSIS_ANALYSIS_H
#define ANIM_CHECK_ANALYSIS_ANALYSIS_H

#include "base/files.h"

typedef struct Analysis Analysis;

/* An analysis borrows all of it. */
typedef struct {
    Files *files;
    const char *const *paths, *const *roots;
    size_t path_count, root_count;
} Project;

typedef struct {
    const char *name, *path;
    int line, column;     /* from 0, the column in UTF-16 units */
    const char *argument; /* may be NULL */
} Question;

typedef enum {
    ANSWER_GIVEN,
    ANSWER_REFUSED,
    ANSWER_FAILED
} AnswerStatus;

/* NULL without memory. */
Analysis *analysis_create(const Project *project);
/* Accepts NULL. */
void analysis_free(Analysis *analysis);
/* Appends the answer to `out`, or reports why there is none. */
AnswerStatus analysis_ask(Analysis *analysis, const Question *question, Buffer *out,
                          Diagnostics *diagnostics);

#endif
