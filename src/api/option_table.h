/* The table of options: a row for each flag of the command, most of which are anim_set_option's too. The
 * command's parser and help loop over it, and the man page and the completions are made from that help.
 *
 * To add one, write its row in options.c and its member of Options, or of CommandOptions if only the command
 * has it. */
#ifndef ANIM_API_OPTION_TABLE_H
#define ANIM_API_OPTION_TABLE_H

#include "anim/anim.h"
#include "base/buffer.h"

typedef enum {
    VERB_RENDER,
    VERB_CHECK,
    VERB_TRACE,
    VERB_INFO,
    VERB_PLAY,
    VERB_SERVE,
    VERB_LSP,
    VERB_FMT,
    VERB_NEW,
    VERB_COUNT
} Verb;

/* The sections of the help, in order. */
typedef enum {
    GROUP_OUTPUT,
    GROUP_SCENE,
    GROUP_FRAMES,
    GROUP_EDITS,
    GROUP_TEXT,
    GROUP_QUALITY,
    GROUP_GENERAL,
    GROUP_COUNT
} OptionGroup;

/* How a value is parsed, and the type of the member that stores it. */
typedef enum {
    OPTION_SWITCH,  /* a bool. The flag takes no value; anim_set_option takes "true" or "false" */
    OPTION_INTEGER, /* an int from `low` to `high` */
    OPTION_CHOICE,  /* an int: the index among `choices` */
    OPTION_STRING,  /* a char * on the heap */
    OPTION_LIST,    /* a StringList, which each use adds to */
    OPTION_CUSTOM   /* whatever `parse` stores */
} OptionKind;

/* What a shell offers for a value that has no choices. */
typedef enum {
    COMPLETE_NOTHING,
    COMPLETE_FILE,
    COMPLETE_FOLDER
} Completion;

typedef struct {
    const char *name;        /* without its dashes */
    const char *placeholder; /* what the help calls its value; NULL for a switch */
    OptionGroup group;
    unsigned verbs; /* bit `Verb` is set where it means something; 0 if only the library has it */
    const char *help;
    const char *repeats_as; /* the row, a list, that the flag sets from its second use on; or NULL */
    char letter;            /* its short form; 0 for none */

    bool is_command_only; /* its member is in CommandOptions, and anim_set_option doesn't know it */
    bool is_keyed;        /* a list of NAME=VALUE, in which a name may have only one value */
    bool is_color;        /* a refused value may be a slip for a colour's name */
    OptionKind kind;
    size_t offset, size; /* of its member */
    int low, high;
    bool (*parse)(Str text, void *member); /* `text` ends in NUL, and `member` starts zeroed */
    bool (*accepts)(Str text);             /* for a string or a list; NULL accepts any */
    const char *expected;                  /* ends "`--NAME` takes"; NULL if the kind or the choices say it */

    Completion completion;
    const char *const *choices;             /* they end in NULL */
    const char *(*choice_at)(size_t index); /* instead, when another table lists them */
} Option;

size_t option_count(void);
const Option *option_at(size_t index);
/* NULL if there is none. */
const Option *option_named(Str name);
/* One of the words that it takes; NULL after the last. */
const char *option_choice(const Option *option, size_t index);

static inline bool option_suits(const Option *option, Verb verb) {
    return option->verbs >> verb & 1;
}

typedef struct {
    const char **items;
    size_t count;
} StringList;

/* Adds a copy on the heap. False without memory. */
bool string_list_add(StringList *list, const char *text);
void string_list_free(StringList *list);

/* These two are in the order of their rows' choices. */
typedef enum {
    GRAPHICS_AUTO,
    GRAPHICS_KITTY,
    GRAPHICS_SIXEL,
    GRAPHICS_BLOCKS
} Graphics;

typedef enum {
    DIAGNOSTICS_TEXT,
    DIAGNOSTICS_JSON
} DiagnosticsStyle;

/* The flags that only the command has. Zeroed, none is given. */
typedef struct {
    StringList outputs, defines, each;
    int graphics;    /* a Graphics */
    int diagnostics; /* a DiagnosticsStyle */
    int port;
    bool json, check, watch, open, stdio, quiet, help, version;
} CommandOptions;

/* As anim_set_option, for any row: the value goes into `command` or `context`, as the row says. */
AnimStatus option_set(const Option *option, const char *value, CommandOptions *command, AnimContext *context);
void command_options_free(CommandOptions *command);

#endif
