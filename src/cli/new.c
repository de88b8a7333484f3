#include "new.h"

#include "signals.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define EXTENSION ".anim"

static const char starter[] =
    "// A scene is a tree of nodes. Each property is an expression, and `t` is the time in seconds.\n"
    "scene { size: 480x270; fps: 50; duration: 2s; background: #1e1b33 }\n"
    "\n"
    "// The command line can change this: -D title=Hello\n"
    "param title = \"Make it move\"\n"
    "\n"
    "// The origin is at the top left, and y points down.\n"
    "for i, color in [#ff6b6b, #ffd166, #06d6a0, #4cc9f0] {\n"
    "  circle {\n"
    "    x: 150 + 60 * i\n"
    "    y: 100 + 36 * sin(tau * (t / 2s - i / 8))\n"
    "    radius: 18; fill: color\n"
    "  }\n"
    "}\n"
    "\n"
    "text label {\n"
    "  content: title\n"
    "  position: (240, 196); anchor: center\n"
    "  font_size: 32; bold: true; fill: white\n"
    "}\n"
    "\n"
    "// `keys` ease from one value to the next, and one node can read another's size.\n"
    "rect {\n"
    "  position: (240, 224); anchor: center; corner_radius: 2; fill: #ffd166\n"
    "  size: keys pingpong { 0s: (24, 4); 1s: (label.width, 4) }\n"
    "}\n";

/* Returns 0 or an errno value. Mode "x" refuses whatever has that name, even a link to nothing. */
static int starter_write(const char *path) {
    FILE *file = fopen(path, "wx");
    if (!file) {
        return errno;
    }
    int error = fputs(starter, file) < 0 ? errno : 0;
    if (fclose(file) != 0 && !error) {
        error = errno;
    }
    if (error) {
        unlink(path);
    }
    return error;
}

/* As a word that a shell passes on whole, and that animc doesn't take for a flag. */
static void print_shell_word(const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    fprintf(stderr, "%s%s", quote, word[0] == '-' ? "./" : "");
    for (; *word; word++) {
        fputs(*word == '\'' ? "'\\''" : (char[]){*word, 0}, stderr);
    }
    fputs(quote, stderr);
}

static AnimStatus new_file(const char *path, Terminal *terminal) {
    signals_defer();
    int error = starter_write(path);
    signals_resume();
    if (error == EEXIST) {
        command_error(terminal->context, "choose another name", "`%s` exists already", path);
    } else if (error) {
        command_error(terminal->context, NULL, "cannot write `%s`: %s", path, strerror(error));
    } else if (!terminal->quiet && terminal->style != ANIM_STYLE_JSON) {
        const char *shown = anim_printable(terminal->context, path);
        fprintf(stderr, "wrote %s; to make a GIF of it, run: animc ", shown);
        print_shell_word(shown);
        fputc('\n', stderr);
    }
    return error ? ANIM_FAILED : ANIM_OK;
}

AnimStatus new_run(const Command *command, Terminal *terminal) {
    const char *name = command->operands.count == 1 ? command->operands.items[0] : "";
    if (strcmp(name, "-") == 0) {
        fputs(starter, stdout);
        return ANIM_OK;
    }
    const char *slash = strrchr(name, '/');
    const char *base = slash ? slash + 1 : name;
    if (!base[strspn(base, ".")]) {
        command_error(terminal->context, "try `animc new intro`", "`animc new` takes the name of one file");
        return ANIM_BAD_ARGUMENT;
    }
    const char *dot = strrchr(base, '.');
    size_t size = strlen(name) + sizeof EXTENSION;
    char *path = malloc(size);
    if (!path) {
        command_error(terminal->context, NULL, "out of memory");
        return ANIM_FAILED;
    }
    snprintf(path, size, "%s%s", name, dot && strcasecmp(dot, EXTENSION) == 0 ? "" : EXTENSION);
    AnimStatus status = new_file(path, terminal);
    free(path);
    return status;
}
