/* The table of verbs, and those that are too short for a file of their own. */
#include "cli/verbs.h"

#include "codec/format.h"
#include "platform/file.h"
#include "platform/signals.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define SCENE_EXTENSION ".anim"

/* ---- check, trace and info ---- */

static AnimStatus check_file(const char *path, Reporter *reporter) {
    AnimInput *input;
    AnimStatus status = anim_open_file(reporter->context, path, &input);
    if (status == ANIM_OK) {
        status = anim_check(input);
    }
    reporter_flush_diagnostics(reporter);
    if (status == ANIM_OK) {
        reporter_print_checked(reporter, input, path);
    }
    anim_input_free(input);
    return status;
}

static AnimStatus run_check(const Command *command, Reporter *reporter) {
    AnimStatus worst = ANIM_OK;
    for (size_t i = 0; i < command->operands.count; i++) {
        AnimStatus status = check_file(command->operands.items[i], reporter);
        worst = status > worst ? status : worst;
    }
    return worst;
}

static bool write_stream(void *stream, const char *data, size_t size) {
    return fwrite(data, 1, size, stream) == size;
}

static AnimStatus run_trace(const Command *command, Reporter *reporter) {
    AnimStatus status = ANIM_OK;
    for (size_t i = 1; status == ANIM_OK && i < command->operands.count; i++) {
        status = anim_add_probe(reporter->context, command->operands.items[i]);
    }
    AnimInput *input = NULL;
    if (status == ANIM_OK) {
        status = anim_open_file(reporter->context, command->operands.items[0], &input);
    }
    reporter_print_diagnostics(reporter);
    if (status == ANIM_OK) {
        reporter->wants_bar = false; /* the rows may well end up on the same terminal */
        status = anim_trace(input, write_stream, stdout);
    }
    anim_input_free(input);
    return status;
}

static AnimStatus run_info(const Command *command, Reporter *reporter) {
    AnimInput *input;
    AnimStatus status =
        anim_open_files(reporter->context, command->operands.items, command->operands.count, &input);
    reporter_print_diagnostics(reporter);
    if (status != ANIM_OK) {
        return status;
    }
    const char *text = anim_describe(input, command->options.json);
    if (text) {
        fputs(text, stdout);
    }
    anim_input_free(input);
    return text ? ANIM_OK : ANIM_FAILED;
}

/* ---- fmt ---- */

static AnimStatus fmt_file(const char *path, bool only_check, Reporter *reporter) {
    /* Only a rewrite has a temporary file to remove; waiting for standard input must stay interruptible. */
    bool in_place = !only_check && strcmp(path, "-") != 0;
    if (in_place) {
        signals_defer();
    }
    bool differs;
    AnimStatus status = anim_format_file(reporter->context, path, !only_check, &differs);
    signals_resume();
    reporter_flush_diagnostics(reporter);
    if (differs && only_check) {
        puts(anim_printable(reporter->context, path));
        return ANIM_FAILED;
    }
    if (differs && in_place && status == ANIM_OK && reporter->shows_summaries) {
        fprintf(stderr, "%s  formatted\n", anim_printable(reporter->context, path));
    }
    return status;
}

static AnimStatus run_fmt(const Command *command, Reporter *reporter) {
    AnimStatus worst = ANIM_OK;
    for (size_t i = 0; i < command->operands.count; i++) {
        AnimStatus status = fmt_file(command->operands.items[i], command->options.check, reporter);
        worst = status > worst ? status : worst;
    }
    return worst;
}

/* ---- new ---- */

static const char starter[] =
    "// A scene is a tree of nodes. Each property is an expression, and `t` is the time in seconds.\n"
    "scene { size: 480x270; fps: 50; duration: 2s; background: #0e1016; physics: precise }\n"
    "\n"
    "// The command line can change this: -D title=Hello\n"
    "param title = \"Make it move\"\n"
    "\n"
    "// The origin is at the top left, and y points down. A row places its children side by side.\n"
    "row {\n"
    "  position: (240, 96); anchor: center; gap: 16\n"
    "  for i, color in [#9b8cff, #5cb3ff, #3ddbb0] {\n"
    "    circle { radius: 14; fill: color; y: 16 * sin(tau * (t / 2s - i / 6)) }\n"
    "  }\n"
    "}\n"
    "\n"
    "text label {\n"
    "  content: title\n"
    "  position: (240, 168); anchor: center\n"
    "  font: \"inter\"; font_size: 42; font_weight: 750; letter_spacing: -1; fill: white\n"
    "}\n"
    "\n"
    "// `keys` ease from one value to the next, and one node can read another's size.\n"
    "rect {\n"
    "  position: (240, 208); anchor: center; corner_radius: 2\n"
    "  size: keys pingpong with ease_in_out_cubic { 0s: (24, 4); 1s: (label.width, 4) }\n"
    "  fill: linear_gradient(0deg, [#9b8cff, #5cb3ff, #3ddbb0])\n"
    "}\n"
    "\n"
    "// `gravity` makes a body. With `physics: precise` it bounces back to the same height, so it loops.\n"
    "circle {\n"
    "  position: (251 + label.width / 2, 128); radius: 5; fill: #fbc55a\n"
    "  gravity: (0, 400); edges: bounce; bounds: [(0, 0), (480, 183)]\n"
    "}\n";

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

static AnimStatus new_file(const char *path, Reporter *reporter) {
    signals_defer();
    int error = file_create(path, starter, strlen(starter));
    signals_resume();
    if (error == EEXIST) {
        command_error(reporter->context, "choose another name", "`%s` exists already", path);
    } else if (error) {
        command_error(reporter->context, NULL, "cannot write `%s`: %s", path, error_text(error).text);
    } else if (!reporter->quiet && reporter->style != ANIM_STYLE_JSON) {
        const char *shown = anim_printable(reporter->context, path);
        fprintf(stderr, "wrote %s; to make a GIF of it, run: animc ", shown);
        print_shell_word(shown);
        fputc('\n', stderr);
    }
    return error ? ANIM_FAILED : ANIM_OK;
}

static AnimStatus run_new(const Command *command, Reporter *reporter) {
    const char *name = command->operands.count == 1 ? command->operands.items[0] : "";
    if (strcmp(name, "-") == 0) {
        fputs(starter, stdout);
        return ANIM_OK;
    }
    const char *slash = strrchr(name, '/');
    const char *base = slash ? slash + 1 : name;
    if (!base[strspn(base, ".")]) {
        command_error(reporter->context, "try `animc new intro`", "`animc new` takes the name of one file");
        return ANIM_BAD_ARGUMENT;
    }
    const char *dot = strrchr(base, '.');
    size_t size = strlen(name) + sizeof SCENE_EXTENSION;
    char *path = malloc(size);
    if (!path) {
        command_error(reporter->context, NULL, "out of memory");
        return ANIM_FAILED;
    }
    snprintf(path, size, "%s%s", name,
             dot && str_is_any_case(str_from(dot), SCENE_EXTENSION) ? "" : SCENE_EXTENSION);
    AnimStatus status = new_file(path, reporter);
    free(path);
    return status;
}

/* ---- The table, and the help that goes with it ---- */

static bool reads_stills(const Format *format) {
    return (format->decoder && !format->is_video) || format->sniff_drawing;
}

static bool reads_animation(const Format *format) {
    return format->is_timed && !format->is_text;
}

static bool writes_animation(const Format *format) {
    return format_has(format, CAN_ANIMATE);
}

static bool writes_stills(const Format *format) {
    return format->still != NULL;
}

static bool writes_stream(const Format *format) {
    return format->still && format->still->separator;
}

/* Prints `text` and the extensions of the formats that it is true of, as one line. */
static void print_with_extensions(const char *text, bool (*is_true_of)(const Format *format)) {
    fputs(text, stdout);
    const char *joint = ": ";
    for (size_t i = 0; i < format_count(); i++) {
        if (is_true_of(format_at(i))) {
            printf("%s.%s", joint, format_at(i)->name);
            joint = ", ";
        }
    }
    putchar('\n');
}

static void print_render_details(void) {
    puts("Inputs:\n"
         "  hello.anim                a scene\n"
         "  dir/, f_%03d.png, FILE... a reel: a text or image file for each frame");
    print_with_extensions("                            images", reads_stills);
    print_with_extensions("  in.gif                    or one file", reads_animation);
    puts("  in.cast, all.txt          a terminal's recording; text frames in one file");
    puts("  -                         standard input\n\nOutputs:");
    print_with_extensions("  out.gif                   one animation", writes_animation);
    print_with_extensions("  dir/f_%03d.png            a file a frame", writes_stills);
    puts("  dir/                      dir/frame_000.png and so on; .txt for a grid\n"
         "  out.png                   one frame");
    print_with_extensions("  out.ppm                   all frames in one stream", writes_stream);
    puts("  -                         standard output, with --format\n\n"
         "Batches:\n"
         "  a.anim b.anim, --each     a job for each scene and value, on all cores\n"
         "  {name}, {PARAM}           in -o and --depfile: the scene's name, and a value");
}

static void print_play_details(void) {
    puts("Keys: space pauses, arrows step, j and l jump a second, [ and ] jump to a mark,\n"
         "Home and End jump to the ends, q quits.");
}

const VerbInfo verbs[VERB_COUNT] = {
    [VERB_RENDER] = {"render", run_render, "[render] INPUT [-o OUTPUT]...",
                     "render a scene, or convert a reel", print_render_details,
                     .examples =
                         "  animc hello.anim                            writes hello.gif\n"
                         "  animc hello.anim -o big.gif --scale 2 --hold 1s\n"
                         "  animc hello.anim --frames last -o poster.png\n"
                         "  animc badge.anim -D status=passing -o badge.gif -o frames/\n"
                         "  animc reel/ -o reel.gif --fps 12\n"
                         "  animc demo.cast --max-idle 1s --speed 2 --theme dracula -o demo.webp\n"
                         "  animc screen.mp4 --frames 2s:8s --overlay caption.anim --width 640\n"
                         "  animc hello.anim -o hello.mp4 -o hello.webm\n"
                         "  animc scenes/*.anim -o 'img/{name}-{theme}.gif' --each theme=light,dark\n"},
    [VERB_CHECK] = {"check", run_check, "check INPUT...", "run every frame; write nothing", NULL,
                    .examples = "  animc check --strict scenes/*.anim\n"},
    [VERB_TRACE] = {"trace", run_trace, "trace SCENE EXPRESSION...", "print each frame's values as CSV", NULL,
                    .examples = "  animc trace ball.anim ball.position 'ball.y > 300' --frames 0:1s\n"},
    [VERB_INFO] = {"info", run_info, "info INPUT [--json]", "size, timing, parameters and files read", NULL,
                   .examples = "  animc info hello.anim --json\n"},
    [VERB_PLAY] = {"play", run_play, "play INPUT", "play it in the terminal", print_play_details,
                   .examples = "  animc play hello.anim --watch\n"},
    [VERB_SERVE] = {"serve", run_serve, "serve INPUT... [--port N]", "preview it live in a browser", NULL,
                    .examples = "  animc serve hello.anim --open\n", .yields_to_path = true},
    [VERB_LSP] = {"lsp", run_lsp, "lsp [--stdio]", "be an editor's language server", NULL,
                  .examples = "  animc lsp --stdio --root ~/art\n", .yields_to_path = true},
    [VERB_FMT] = {"fmt", run_fmt, "fmt [--check] FILE...", "format scenes in place", NULL,
                  .examples = "  animc fmt --check scenes/*.anim\n"},
    [VERB_NEW] = {"new", run_new, "new NAME", "write a starter scene", NULL,
                  .examples = "  animc new intro                             writes intro.anim\n"},
};
