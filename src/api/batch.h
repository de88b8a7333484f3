/* What the command's batches need of the library beyond anim.h, so that jobs can run side by side. */
#ifndef ANIM_API_BATCH_H
#define ANIM_API_BATCH_H

#include "anim/anim.h"

#include <stdatomic.h>

/* The "jobs" option, or else the number of cores. */
int context_threads(const AnimContext *context);
/* Makes the context one job of several. A parameter that its input lacks is then no error, since another job
 * may have it. Its calls use only `*threads` of its threads, which any thread may change at any time. */
void context_join_batch(AnimContext *context, const atomic_int *threads);
/* As anim_diagnostic_format, with `hint` before the diagnostic's own hints. `hint` may be NULL. */
const char *context_format_diagnostic(AnimContext *context, size_t index, AnimStyle style, const char *hint);

/* The scene's parameters, then the overlay's. NULL after the last. */
const char *input_param_name(const AnimInput *input, size_t index);
/* How many threads can draw frames of this size within the memory that one export allows itself. */
int input_threads_fitting(const AnimInput *input);

/* The files that the jobs will write, by their real paths. A pattern claims every number. */
typedef struct Claims Claims;

typedef struct {
    size_t job;
    const char *name; /* as the job spells it */
} Claim;

/* The context gives the options that decide which files an output is, and takes the errors. NULL without
 * memory. */
Claims *claims_create(AnimContext *context);
/* Accepts NULL. */
void claims_free(Claims *claims);
/* These report a name that is no output, or that is a stream. */
AnimStatus claims_add_output(Claims *claims, size_t job, const char *output);
AnimStatus claims_add_depfile(Claims *claims, size_t job, const char *depfile);
/* Finds two jobs that need the same path, and puts the earlier first. A clash within one job is left to its
 * export. */
bool claims_find_clash(const Claims *claims, Claim pair[2]);
/* A job other than `reader` that writes the file at `path`; NULL if there is none. */
const Claim *claims_find_writer(const Claims *claims, const char *path, size_t reader);

/* An export that fails removes the folders that it made, while another may be about to use them. So they are
 * made for all the jobs beforehand, and afterwards those that are still empty are removed. */
void claims_make_folders(Claims *claims);
void claims_release_folders(Claims *claims);

#endif
