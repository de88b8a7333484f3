/* A command line, parsed. */
#ifndef ANIM_CLI_COMMAND_H
#define ANIM_CLI_COMMAND_H

#include "api/option_table.h"

/* A flag that set one of the library's options. */
typedef struct {
    const char *name;   /* without its dashes */
    const char *option; /* the name that anim_set_option got */
    const char *value;  /* argv's; NULL for a switch */
} LibraryFlag;

/* The flags that are the library's options and parameters go straight into the context. */
typedef struct {
    Verb verb;
    bool verb_given;
    StringList operands;
    CommandOptions options;
    LibraryFlag *library_flags; /* in the order given, for verbs that make further contexts */
    size_t library_flag_count;
    /* Two of the library's options that matter to the command too. */
    const char *format; /* as typed; NULL when not given */
    bool verify;
} Command;

/* Reports every mistake to the context. Free the command whatever the result. Call it only once, since
 * getopt_long keeps its place in globals. */
AnimStatus command_parse(Command *command, AnimContext *context, int argc, char **argv);
void command_free(Command *command);

/* Gives a further context the command's options, but not its parameters. */
AnimStatus command_set_options(const Command *command, AnimContext *context);
/* The last value of one of the library's flags; NULL if it is not given. */
const char *command_flag_value(const Command *command, const char *name);

/* Reports an error of the command's own; `hint` may be NULL. */
void command_error(AnimContext *context, const char *hint, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
