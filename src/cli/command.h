/* A command line, parsed. */
#ifndef ANIM_CLI_COMMAND_H
#define ANIM_CLI_COMMAND_H

#include "base/str.h"

#include <anim/anim.h>

typedef enum {
    VERB_RENDER,
    VERB_CHECK,
    VERB_TRACE,
    VERB_INFO,
    VERB_PLAY,
    VERB_FMT,
    VERB_NEW,
    VERB_COUNT
} Verb;

extern const char *const verb_names[VERB_COUNT];

typedef enum {
    GRAPHICS_AUTO,
    GRAPHICS_KITTY,
    GRAPHICS_SIXEL,
    GRAPHICS_BLOCKS
} Graphics;

/* Borrowed from argv. */
typedef struct {
    const char **items;
    size_t count;
} Words;

/* The flags that are the library's options and parameters go straight into the context. */
typedef struct {
    Verb verb;
    bool verb_given;
    Words operands, outputs;
    const char *format; /* NULL when not given */
    bool only_check;    /* `fmt --check` */
    bool help, version, quiet;
    bool json, json_result; /* for diagnostics, and for what `info` prints */
    bool watch, verify;
    Graphics graphics;
} Command;

/* Reports every mistake to the context. Free the command whatever the result. */
AnimStatus command_parse(Command *command, AnimContext *context, int argc, char **argv);
void command_free(Command *command);

/* Reports an error of the command's own; `hint` may be NULL. */
void command_error(AnimContext *context, const char *hint, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
