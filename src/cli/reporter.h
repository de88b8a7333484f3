/* All that goes to standard error: diagnostics, the progress bar and summaries. */
#ifndef ANIM_CLI_REPORTER_H
#define ANIM_CLI_REPORTER_H

#include "cli/command.h"

typedef struct {
    AnimContext *context;
    AnimStyle style;
    bool verifies; /* outputs are checked, not written */
    bool quiet;
    bool shows_summaries; /* a person is watching */
    bool wants_bar;       /* and a line can be redrawn */
    size_t printed;       /* diagnostics */
    double next_bar;      /* when the bar may next be drawn, in seconds */
    bool bar_shown;
} Reporter;

/* It also becomes the context's progress function, so it must stay where it is. */
void reporter_init(Reporter *reporter, AnimContext *context, const Command *command);
/* New work begins, which shows no bar if it is quick. */
void reporter_delay_bar(Reporter *reporter);
/* Redraws the bar, if one is wanted and due. */
void reporter_show_progress(Reporter *reporter, const char *stage, double fraction);
void reporter_erase_bar(Reporter *reporter);
/* Prints those that are new. */
void reporter_print_diagnostics(Reporter *reporter);
/* Lets the context forget them all, printed or not. */
void reporter_drop_diagnostics(Reporter *reporter);
/* Prints those that are new, then lets the context forget them all. */
void reporter_flush_diagnostics(Reporter *reporter);
/* Appends the line that reporter_print_output prints. It changes only `out`, so any thread may call it. */
void reporter_describe_output(const Reporter *reporter, const AnimInput *input, size_t output,
                              const char *path, Buffer *out);
void reporter_print_output(Reporter *reporter, const AnimInput *input, size_t output, const char *path);
void reporter_print_checked(Reporter *reporter, const AnimInput *input, const char *path);

#endif
