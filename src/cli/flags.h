/* The table of flags, which parsing and the help share. */
#ifndef ANIM_CLI_FLAGS_H
#define ANIM_CLI_FLAGS_H

#include "cli/command.h"

typedef enum {
    FLAG_OPTION,          /* the library's option of the same name */
    FLAG_REPEATED_OPTION, /* the same, and it may be given several times */
    FLAG_FORMAT,
    FLAG_VERIFY,
    FLAG_OUTPUT,
    FLAG_DEFINE,
    FLAG_DIAGNOSTICS,
    FLAG_JSON,
    FLAG_CHECK,
    FLAG_WATCH,
    FLAG_GRAPHICS,
    FLAG_QUIET,
    FLAG_HELP,
    FLAG_VERSION,
} FlagAction;

typedef struct {
    const char *name;  /* without its dashes */
    const char *value; /* what the help calls its value; NULL when it takes none */
    char letter;       /* 0 for none */
    uint8_t verbs;     /* bit `Verb` is set where it means something */
    FlagAction action;
    const char *help;
} Flag;

#define FLAG_COUNT 36
extern const Flag flags[FLAG_COUNT];

static inline bool flag_suits(const Flag *flag, Verb verb) {
    return flag->verbs >> verb & 1;
}

/* Prints to standard output: the verb's help if one was given, else the whole command's. */
void help_print(const Command *command);

#endif
