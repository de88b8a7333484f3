#include "cli/flags.h"

#include <stdio.h>

#define RENDER (1 << VERB_RENDER)
#define CHECK (1 << VERB_CHECK)
#define TRACE (1 << VERB_TRACE)
#define INFO (1 << VERB_INFO)
#define PLAY (1 << VERB_PLAY)
#define FMT (1 << VERB_FMT)
#define ALL ((1 << VERB_COUNT) - 1)
#define READERS (ALL & ~FMT & ~(1 << VERB_NEW))

const char *const verb_names[VERB_COUNT] = {"render", "check", "trace", "info", "play", "fmt", "new"};

const Flag flags[] = {
    {"output", "OUTPUT", 'o', RENDER, FLAG_OUTPUT, "where to write; may be repeated (default: NAME.gif)"},
    {"define", "NAME=VALUE", 'D', READERS, FLAG_DEFINE, "set a `param` of the scene; may be repeated"},
    {"frames", "N|A:B", 0, RENDER | TRACE | INFO | PLAY, FLAG_OPTION,
     "a frame or a range: 12, 10:20, 1.5s:, last"},
    {"fps", "N", 0, RENDER | TRACE | INFO | PLAY, FLAG_OPTION,
     "another rate; for frames without timing, theirs"},
    {"scale", "N", 0, RENDER | INFO | PLAY, FLAG_OPTION, "output pixels per unit"},
    {"background", "COLOUR", 0, RENDER | PLAY, FLAG_OPTION,
     "instead of the input's: white, '#123', transparent"},
    {"plays", "N", 0, RENDER | INFO | PLAY, FLAG_OPTION, "how many times a GIF or APNG plays; 0 is forever"},
    {"hold", "TIME", 0, RENDER, FLAG_OPTION, "show the last frame longer: 2s, 500ms, 12f"},
    {"format", "FORMAT", 0, RENDER, FLAG_FORMAT, "gif, apng, png, ppm, txt or ans, whatever the name"},
    {"columns", "N", 0, RENDER, FLAG_OPTION, "the width of pixels written as text"},
    {"strip", NULL, 0, RENDER, FLAG_OPTION, "all frames side by side, in one image or text"},
    {"sheet", "COLUMNS", 0, RENDER, FLAG_OPTION, "all frames in a grid; a PNG gets JSON beside it"},
    {"cell", "WxH", 0, RENDER | INFO | PLAY, FLAG_OPTION, "pixels per character of text (default: 10x20)"},
    {"font", "FILE", 0, RENDER | INFO | PLAY, FLAG_OPTION,
     "a font for text frames, before the built-in mono"},
    {"foreground", "COLOUR", 0, RENDER | PLAY, FLAG_OPTION, "of characters that have no colour of their own"},
    {"encoding", "NAME", 0, RENDER | CHECK | INFO | PLAY, FLAG_OPTION,
     "of text frames: utf-8, cp437, latin1 or cp1252"},
    {"separator", "LINE", 0, RENDER | CHECK | INFO | PLAY, FLAG_OPTION,
     "a line that parts the frames of a text file"},
    {"effort", "1..3", 0, RENDER, FLAG_OPTION, "1 is fastest, 3 is smallest (default: 2)"},
    {"colors", "N", 0, RENDER, FLAG_OPTION, "the most colours in a GIF, from 2 to 256"},
    {"dither", NULL, 0, RENDER, FLAG_OPTION, "mix a GIF's colours to hide bands"},
    {"lossy", "N", 0, RENDER, FLAG_OPTION, "trade a GIF's detail for bytes: 20 light, 200 heavy"},
    {"matte", "COLOUR", 0, RENDER, FLAG_OPTION, "blend a GIF's half-clear edges with this colour"},
    {"max-size", "SIZE", 0, RENDER, FLAG_OPTION, "give up as little as possible to fit: 256K, 1M"},
    {"depfile", "FILE", 0, RENDER, FLAG_OPTION, "list every file read, for Make and Ninja"},
    {"verify", NULL, 0, RENDER, FLAG_VERIFY, "write nothing; fail unless the outputs are current"},
    {"jobs", "N", 'j', RENDER, FLAG_OPTION, "threads (default: all cores); same output with any"},
    {"watch", NULL, 0, RENDER | PLAY, FLAG_WATCH, "start again whenever a file that it read changes"},
    {"graphics", "KIND", 0, PLAY, FLAG_GRAPHICS, "how to show pixels: auto, kitty, sixel or blocks"},
    {"json", NULL, 0, INFO, FLAG_JSON, "print one JSON object"},
    {"check", NULL, 0, FMT, FLAG_CHECK, "write nothing; name the files that differ, and fail"},
    {"root", "DIR", 0, READERS, FLAG_REPEATED_OPTION, "let the scene read below DIR too; may be repeated"},
    {"strict", NULL, 0, READERS | FMT, FLAG_OPTION, "fail on warnings"},
    {"diagnostics", "STYLE", 0, ALL, FLAG_DIAGNOSTICS, "text, or json for one object a line"},
    {"quiet", NULL, 'q', ALL, FLAG_QUIET, "show only errors and warnings"},
    {"help", NULL, 'h', ALL, FLAG_HELP, "show this help"},
    {"version", NULL, 0, ALL, FLAG_VERSION, "show the version"},
};

typedef struct {
    const char *usage, *summary, *details, *examples;
} VerbHelp;

static const VerbHelp verb_helps[VERB_COUNT] = {
    {"[render] INPUT [-o OUTPUT]...", "render a scene, or convert a reel",
     "Inputs:\n"
     "  hello.anim                a scene\n"
     "  dir/, f_%03d.png, FILE... a reel of text, PNG or Netpbm frames\n"
     "  all.txt, in.gif, in.apng  a reel in one file; also a PPM stream\n"
     "  -                         standard input\n\n"
     "Outputs:\n"
     "  out.gif, out.apng         one animated file\n"
     "  dir/f_%03d.png            a file a frame; also .ppm, .txt and .ans\n"
     "  dir/                      dir/frame_000.png and so on; .txt for a grid\n"
     "  out.png                   one frame\n"
     "  out.ppm, out.txt, out.ans all frames in one stream\n"
     "  -                         standard output, with --format\n\n",
     "  animc hello.anim                            writes hello.gif\n"
     "  animc hello.anim -o big.gif --scale 2 --hold 1s\n"
     "  animc hello.anim --frames last -o poster.png\n"
     "  animc badge.anim -D status=passing -o badge.gif -o frames/\n"
     "  animc reel/ -o reel.gif --fps 12\n"
     "  animc hello.anim -o - --format ppm | ffmpeg -f ppm_pipe -r 50 -i - hello.mp4\n"},
    {"check INPUT...", "run every frame; write nothing", "", "  animc check --strict scenes/*.anim\n"},
    {"trace SCENE EXPRESSION...", "print each frame's values as CSV", "",
     "  animc trace ball.anim ball.position 'ball.y > 300' --frames 0:1s\n"},
    {"info INPUT [--json]", "size, timing, parameters and files read", "",
     "  animc info hello.anim --json\n"},
    {"play INPUT", "play it in the terminal",
     "Keys: space pauses, arrows step, Home and End jump, q quits.\n\n", "  animc play hello.anim --watch\n"},
    {"fmt [--check] FILE...", "format scenes in place", "", "  animc fmt --check scenes/*.anim\n"},
    {"new NAME", "write a starter scene", "",
     "  animc new intro                             writes intro.anim\n"},
};

static void help_print_flags(Verb verb) {
    puts("Flags:");
    for (const Flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
        if (!flag_suits(flag, verb)) {
            continue;
        }
        int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
        width += printf("--%s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s%s\n", 28 - width, "", flag->help);
    }
}

void help_print(const Command *command) {
    const VerbHelp *first = &verb_helps[command->verb];
    const VerbHelp *end = command->verb_given ? first + 1 : verb_helps + VERB_COUNT;
    puts("animc turns .anim scenes and existing frames into GIF, APNG, PNG, PPM and text.\n\nUsage:");
    for (const VerbHelp *help = first; help < end; help++) {
        printf("  animc %-31s%s\n", help->usage, help->summary);
    }
    printf("\n%s", first->details);
    help_print_flags(command->verb);
    puts("\nExamples:");
    for (const VerbHelp *help = first; help < end; help++) {
        fputs(help->examples, stdout);
    }
    puts("\nExit status: 0 success, 1 wrong input or failed output, 2 wrong command line.");
}
