/* All that goes to standard error: diagnostics, the progress bar and summaries. */
#ifndef ANIM_CLI_TERMINAL_H
#define ANIM_CLI_TERMINAL_H

#include "command.h"

typedef struct {
    AnimContext *context;
    AnimStyle style;
    bool verifies; /* outputs are checked, not written */
    bool quiet;
    bool chatty;     /* a person is watching: show summaries */
    bool wants_bar;  /* and a line can be redrawn */
    size_t printed;  /* diagnostics */
    double next_bar; /* when the bar may next be drawn, in seconds */
    bool bar_shown;
} Terminal;

/* It also becomes the context's progress function, so it must stay where it is. */
void terminal_init(Terminal *terminal, AnimContext *context, const Command *command);
/* New work begins, which shows no bar if it is quick. */
void terminal_delay_bar(Terminal *terminal);
void terminal_erase_bar(Terminal *terminal);
/* Prints those that are new. */
void terminal_print_diagnostics(Terminal *terminal);
/* Lets the context forget them all, printed or not. */
void terminal_drop_diagnostics(Terminal *terminal);
/* Prints those that are new, then lets the context forget them all. */
void terminal_flush_diagnostics(Terminal *terminal);
void terminal_print_output(Terminal *terminal, const AnimInput *input, size_t output, const char *path);
void terminal_print_checked(Terminal *terminal, const AnimInput *input, const char *path);

#endif
