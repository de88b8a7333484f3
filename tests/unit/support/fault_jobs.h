/* Small jobs that together reach every stage of the library. */
#ifndef ANIM_TESTS_FAULT_JOBS_H
#define ANIM_TESTS_FAULT_JOBS_H

#include <stddef.h>

typedef enum {
    JOB_EXPORT,
    JOB_STREAM, /* with files from the host, too */
    JOB_TRACE,
    JOB_INSPECT, /* check, describe and draw */
    /* From here on, they are too short to report progress. */
    JOB_NODES, /* what the preview asks */
    JOB_ASK,   /* what an editor asks, about files from the host */
    JOB_FORMAT
} FaultJobVerb;

/* Each list ends at its first NULL. All that a job writes lies in `out`. */
typedef struct {
    const char *name;
    FaultJobVerb verb;
    const char *inputs[3];
    const char *outputs[7];  /* or formats, probes or questions */
    const char *options[13]; /* name, value, ...; a parameter's name starts with `-` */
    const char *piped;       /* a file that comes through standard input */
} FaultJob;

extern const FaultJob fault_jobs[];
extern const size_t fault_job_count;

/* Into the current folder. */
void fault_jobs_write_inputs(void);
/* What `out` holds before each job. */
void fault_jobs_write_old_outputs(void);

#endif
