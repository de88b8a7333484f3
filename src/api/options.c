/* How each kind of value is parsed, the table of options, and setting an option through its row. */
#include "api/options.h"

#include "api/context.h"
#include "base/limits.h"
#include "base/number.h"
#include "codec/format.h"

#include <stdlib.h>

#define MAX_PLAYS 65536 /* the most that a GIF can hold */
#define MAX_COLUMNS 10000
#define MAX_CELL_SIDE 1000
#define MAX_JOBS 1024
#define MAX_HOLD 1e6
#define MAX_LOSSY 1000
#define MAX_SIZE 1e15
#define MAX_SIDE 1000000
#define MIN_SPEED 0.001
#define MAX_SPEED 10000

bool string_list_add(StringList *list, const char *text) {
    const char **items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (!items) {
        return false;
    }
    list->items = items;
    items[list->count] = strdup(text);
    if (!items[list->count]) {
        return false;
    }
    list->count++;
    return true;
}

void string_list_free(StringList *list) {
    for (size_t i = 0; i < list->count; i++) {
        free((char *)list->items[i]);
    }
    free(list->items);
    *list = (StringList){0};
}

/* ---- Values ---- */

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool read_number(Str text, double *number) {
    return text.length > 0 && number_scan(text, number) == text.length && isfinite(*number);
}

static bool read_integer(Str text, int low, int high, int *integer) {
    double number;
    if (!read_number(text, &number) || number != floor(number) || number < low || number > high) {
        return false;
    }
    *integer = (int)number;
    return true;
}

static bool read_moment(Str text, Moment *moment) {
    if (str_is(text, "last")) {
        *moment = (Moment){MOMENT_LAST, 0};
        return true;
    }
    double amount = 0;
    size_t used = number_scan(text, &amount);
    if (used == 0 || amount < 0 || !isfinite(amount)) {
        return false;
    }
    Str unit = {text.data + used, text.length - used};
    if (str_is(unit, "s") || str_is(unit, "ms")) {
        *moment = (Moment){MOMENT_SECONDS, unit.length == 1 ? amount : amount / 1000};
    } else if (str_is(unit, "f")) {
        *moment = (Moment){MOMENT_STEPS, amount};
    } else if (unit.length == 0 && amount == floor(amount)) {
        *moment = (Moment){MOMENT_INDEX, amount};
    } else {
        return false;
    }
    return true;
}

/* What starts as a number does is a mistyped frame or time, unless it is several words. */
static bool read_frame_end(Str text, FrameEnd *end) {
    if (read_moment(text, &end->moment)) {
        return true;
    }
    bool is_numeric = strchr("0123456789+-. ", text.data[0]) &&
                      !(is_digit(text.data[0]) && memchr(text.data, ' ', text.length));
    if (is_numeric || text.length >= sizeof end->mark || memchr(text.data, ':', text.length)) {
        return false;
    }
    memcpy(end->mark, text.data, text.length);
    return true;
}

static bool parse_frames(Str text, void *member) {
    const char *colon = memchr(text.data, ':', text.length);
    Str first = colon ? (Str){text.data, (size_t)(colon - text.data)} : text;
    Str last = colon ? str_from(colon + 1) : text;
    FrameChoice *choice = member;
    *choice = (FrameChoice){.given = true, .last.moment.unit = MOMENT_LAST};
    return text.length > 0 && (first.length == 0 || read_frame_end(first, &choice->first)) &&
           (last.length == 0 || read_frame_end(last, &choice->last));
}

static bool parse_positive(Str text, void *member) {
    double *number = member;
    return read_number(text, number) && number_less(0, *number);
}

/* A number, or a ratio of two. */
static bool parse_fps(Str text, void *member) {
    double *fps = member, divisor = 1;
    size_t length = strcspn(text.data, "/");
    if (!parse_positive((Str){text.data, length}, fps) ||
        (length < text.length && !parse_positive(str_from(text.data + length + 1), &divisor))) {
        return false;
    }
    *fps /= divisor;
    return number_less(0, *fps) && *fps <= LIMIT_FPS;
}

static bool parse_speed(Str text, void *member) {
    double *speed = member;
    return read_number(text, speed) && *speed >= MIN_SPEED && *speed <= MAX_SPEED;
}

/* WxH+X+Y, or WxH for the top left corner. */
static bool parse_crop(Str text, void *member) {
    static const char *const ends[] = {"xX", "+", "+", ""};
    int numbers[4] = {0};
    const char *next = text.data;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        size_t length = strcspn(next, ends[i]);
        if (!is_digit(*next) ||
            !read_integer((Str){next, length}, i < 2, (int)LIMIT_IMAGE_PIXELS, &numbers[i])) {
            return false;
        }
        if (!next[length]) {
            *(Rect *)member =
                (Rect){numbers[2], numbers[3], numbers[2] + numbers[0], numbers[3] + numbers[1]};
            return i == 1 || i == 3;
        }
        next += length + 1;
    }
    return false;
}

static bool parse_background(Str text, void *member) {
    ColorChoice *choice = member;
    choice->given = true;
    return color_parse(text, &choice->color);
}

static bool parse_opaque_color(Str text, void *member) {
    Pixel *color = member;
    return color_parse(text, color) && pixel_alpha(*color) == 255;
}

/* A cell's colour has no alpha. */
static bool parse_foreground(Str text, void *member) {
    ColorChoice *choice = member;
    choice->given = true;
    return parse_opaque_color(text, &choice->color);
}

static bool parse_cell(Str text, void *member) {
    CellSize *cell = member;
    size_t length = strcspn(text.data, "xX");
    return length < text.length && read_integer((Str){text.data, length}, 1, MAX_CELL_SIDE, &cell->width) &&
           read_integer(str_from(text.data + length + 1), 1, MAX_CELL_SIDE, &cell->height);
}

/* Whether `typed` is `name` but for its case, hyphens and underscores. */
static bool is_spelling_of(const char *typed, const char *name) {
    for (; *typed; typed++) {
        char letter = char_lower(*typed);
        if (letter != '-' && letter != '_' && letter != *name++) {
            return false;
        }
    }
    return !*name;
}

static bool parse_encoding(Str text, void *member) {
    static const struct {
        const char *name;
        Encoding encoding;
    } spellings[] = {
        {"utf8", ENCODING_UTF8},   {"cp437", ENCODING_CP437},        {"ibm437", ENCODING_CP437},
        {"437", ENCODING_CP437},   {"dos", ENCODING_CP437},          {"latin1", ENCODING_LATIN1},
        {"l1", ENCODING_LATIN1},   {"iso88591", ENCODING_LATIN1},    {"cp1252", ENCODING_CP1252},
        {"1252", ENCODING_CP1252}, {"windows1252", ENCODING_CP1252},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (is_spelling_of(text.data, spellings[i].name)) {
            *(EncodingChoice *)member = (EncodingChoice){true, spellings[i].encoding};
            return true;
        }
    }
    return false;
}

static bool parse_plays(Str text, void *member) {
    PlaysChoice *plays = member;
    plays->given = true;
    return str_is(text, "forever") || read_integer(text, 0, MAX_PLAYS, &plays->count);
}

static bool parse_format(Str text, void *member) {
    const Format **format = member;
    *format = format_named(text);
    return *format != NULL;
}

static const char *writable_format_name(size_t index) {
    for (size_t i = 0; i < format_count(); i++) {
        if (format_can_write(format_at(i)) && index-- == 0) {
            return format_at(i)->name;
        }
    }
    return NULL;
}

static bool parse_hold(Str text, void *member) {
    Moment *hold = member;
    if (!read_moment(text, hold) || hold->amount > MAX_HOLD) {
        return false;
    }
    /* Units are never guessed, but 0 is the same in all of them. */
    return hold->unit == MOMENT_INDEX ? hold->amount == 0 : hold->unit != MOMENT_LAST;
}

static bool parse_max_idle(Str text, void *member) {
    return parse_hold(text, member) && ((Moment *)member)->amount >= 0.001;
}

/* In bytes; 0 for no such unit. */
static double size_unit(const char *typed) {
    static const char *const spellings[][3] = {
        {"", "b", "bytes"}, {"k", "kb", "kib"}, {"m", "mb", "mib"}, {"g", "gb", "gib"}};
    for (size_t power = 0; power < COUNT_OF(spellings); power++) {
        for (size_t i = 0; i < COUNT_OF(spellings[power]); i++) {
            if (!strpbrk(typed, "-_") && is_spelling_of(typed, spellings[power][i])) {
                return ldexp(1, 10 * (int)power);
            }
        }
    }
    return 0;
}

static bool parse_max_size(Str text, void *member) {
    double amount = 0;
    size_t used = number_scan(text, &amount);
    double unit = size_unit(text.data + used + (text.data[used] == ' '));
    double bytes = amount * unit;
    if (used == 0 || !(bytes >= 1 && bytes <= MAX_SIZE) || (unit == 1 && bytes != floor(bytes))) {
        return false;
    }
    *(uint64_t *)member = (uint64_t)bytes;
    return true;
}

static bool is_file_name(Str text) {
    return text.length > 0 && !str_is(text, "-");
}

static bool is_one_line(Str text) {
    return !strpbrk(text.data, "\r\n");
}

static bool is_definition(Str text) {
    return text.data[0] != '=' && strchr(text.data, '=');
}

/* ---- The table ---- */

#define RENDER (1 << VERB_RENDER)
#define CHECK (1 << VERB_CHECK)
#define TRACE (1 << VERB_TRACE)
#define INFO (1 << VERB_INFO)
#define PLAY (1 << VERB_PLAY)
#define SERVE (1 << VERB_SERVE)
#define LSP (1 << VERB_LSP)
#define FMT (1 << VERB_FMT)
#define READERS (RENDER | CHECK | TRACE | INFO | PLAY | SERVE)
#define NO_VERB 0
#define ALL_VERBS ((1 << VERB_COUNT) - 1)

/* A member of Options or of CommandOptions. One of the wrong type doesn't compile. */
#define SIZE_IF(pointer, Type) _Generic(pointer, __typeof__(Type) * : sizeof(Type))
#define MEMBER(Struct, member, Type)                                                                         \
    .offset = offsetof(Struct, member), .size = SIZE_IF(&((Struct *)0)->member, Type)
#define IN_LIBRARY(member, Type) MEMBER(Options, member, Type)
#define IN_COMMAND(member, Type) MEMBER(CommandOptions, member, Type), .is_command_only = true

/* How a row is parsed, and where it is stored. `in` is IN_LIBRARY or IN_COMMAND. */
#define SWITCH(in, member) .kind = OPTION_SWITCH, in(member, bool)
#define INTEGER(in, member, from, to) .kind = OPTION_INTEGER, in(member, int), .low = (from), .high = (to)
#define CHOICE(in, member, ...) .kind = OPTION_CHOICE, in(member, int), CHOICES(__VA_ARGS__)
#define STRING(in, member) .kind = OPTION_STRING, in(member, char *)
#define LIST(in, member) .kind = OPTION_LIST, in(member, StringList)
#define CUSTOM(in, member, Type, function) .kind = OPTION_CUSTOM, in(member, Type), .parse = (function)

#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define QUOTE(text) #text
#define DIGITS(constant) QUOTE(constant)

/* clang-format off */
static const Option rows[] = {
    {"output", "OUTPUT", GROUP_OUTPUT, RENDER, "where to write (default: NAME.gif)",
     .letter = 'o', LIST(IN_COMMAND, outputs), .completion = COMPLETE_FILE},
    {"format", "FORMAT", GROUP_OUTPUT, RENDER, "what to write, whatever the output's name",
     CUSTOM(IN_LIBRARY, format, const Format *, parse_format), .choice_at = writable_format_name},
    {"strip", NULL, GROUP_OUTPUT, RENDER, "all frames side by side, in one image or text",
     SWITCH(IN_LIBRARY, strip)},
    {"sheet", "COLUMNS", GROUP_OUTPUT, RENDER, "all frames in a grid; an image gets JSON beside it",
     INTEGER(IN_LIBRARY, sheet, 1, LIMIT_FRAMES),
     .expected = "a number of columns from 1 to " DIGITS(LIMIT_FRAMES)},
    {"depfile", "FILE", GROUP_OUTPUT, RENDER, "list every file read, for Make and Ninja",
     STRING(IN_LIBRARY, depfile), .accepts = is_file_name, .completion = COMPLETE_FILE,
     .expected = "the name of a file"},
    {"verify", NULL, GROUP_OUTPUT, RENDER, "write nothing; fail unless the outputs are current",
     SWITCH(IN_LIBRARY, verify)},
    {"graphics", "KIND", GROUP_OUTPUT, PLAY, "how to show pixels",
     CHOICE(IN_COMMAND, graphics, "auto", "kitty", "sixel", "blocks")},
    {"port", "N", GROUP_OUTPUT, SERVE, "the port to listen on (default: 0, any free one)",
     INTEGER(IN_COMMAND, port, 0, 65535)},
    {"open", NULL, GROUP_OUTPUT, SERVE, "open the page in a browser",
     SWITCH(IN_COMMAND, open)},
    {"stdio", NULL, GROUP_OUTPUT, LSP, "talk on standard input and output, as it always does",
     SWITCH(IN_COMMAND, stdio)},
    {"json", NULL, GROUP_OUTPUT, INFO, "print one JSON object",
     SWITCH(IN_COMMAND, json)},
    {"check", NULL, GROUP_OUTPUT, FMT, "write nothing; name the files that differ, and fail",
     SWITCH(IN_COMMAND, check)},

    {"define", "NAME=VALUE", GROUP_SCENE, READERS, "set a `param` of the scene",
     .letter = 'D', LIST(IN_COMMAND, defines), .accepts = is_definition, .is_keyed = true,
     .expected = "NAME=VALUE"},
    {"each", "NAME=A,B", GROUP_SCENE, RENDER, "render once for each value of a `param`",
     LIST(IN_COMMAND, each), .accepts = is_definition, .is_keyed = true,
     .expected = "a name and its values, such as `theme=light,dark`"},
    {"root", "DIR", GROUP_SCENE, READERS | LSP, "let it read below DIR too",
     LIST(IN_LIBRARY, roots), .completion = COMPLETE_FOLDER},

    {"frames", "N|A:B", GROUP_FRAMES, READERS & ~CHECK, "a frame or a range: 12, 10:20, 1.5s:, last, a mark",
     CUSTOM(IN_LIBRARY, frames, FrameChoice, parse_frames),
     .expected = "a frame or a range, such as `12`, `10:20`, `1.5s:last` or a mark's name"},
    {"fps", "N", GROUP_FRAMES, READERS & ~CHECK, "frames a second, after all edits: 25, 30000/1001",
     CUSTOM(IN_LIBRARY, fps, double, parse_fps),
     .expected = "a number above 0, up to " DIGITS(LIMIT_FPS) ", or a ratio such as `30000/1001`"},
    {"scale", "N", GROUP_FRAMES, RENDER | INFO | PLAY | SERVE, "output pixels per unit",
     CUSTOM(IN_LIBRARY, scale, double, parse_positive), .expected = "a number above 0"},
    {"background", "COLOUR", GROUP_FRAMES, RENDER | PLAY | SERVE,
     "instead of the input's: white, '#123', transparent",
     CUSTOM(IN_LIBRARY, background, ColorChoice, parse_background), .is_color = true,
     .expected = "a colour, such as `white`, `#202030` or `transparent`"},
    {"plays", "N", GROUP_FRAMES, RENDER | INFO | PLAY | SERVE,
     "how many times an animation plays; 0 is forever",
     CUSTOM(IN_LIBRARY, plays, PlaysChoice, parse_plays),
     .expected = "a whole number from 0 (forever) to " DIGITS(MAX_PLAYS)},
    {"hold", "TIME", GROUP_FRAMES, RENDER, "show the last frame longer: 2s, 500ms, 12f",
     CUSTOM(IN_LIBRARY, hold, Moment, parse_hold),
     .expected = "a time with its unit, such as `2s`, `500ms` or `12f`, up to 1000000s"},

    {"crop", "WxH+X+Y", GROUP_EDITS, RENDER | INFO | PLAY | SERVE,
     "keep a part, in the input's pixels; cells for text",
     CUSTOM(IN_LIBRARY, edits.crop, Rect, parse_crop),
     .expected = "a size and its top left corner, such as `640x360+20+10`"},
    {"max-idle", "TIME", GROUP_EDITS, RENDER | INFO | PLAY | SERVE, "shorten each pause to this: 1s, 500ms",
     CUSTOM(IN_LIBRARY, edits.max_idle, Moment, parse_max_idle),
     .expected = "a time with its unit, such as `2s`, `500ms` or `12f`, from 1ms to 1000000s"},
    {"speed", "N", GROUP_EDITS, RENDER | INFO | PLAY | SERVE, "2 is twice as fast, and 0.5 half as fast",
     CUSTOM(IN_LIBRARY, edits.speed, double, parse_speed),
     .expected = "a number from " DIGITS(MIN_SPEED) " to " DIGITS(MAX_SPEED)
                 ", such as `2` for twice as fast (`--reverse` plays backwards)"},
    {"reverse", NULL, GROUP_EDITS, RENDER | INFO | PLAY | SERVE, "play backwards",
     SWITCH(IN_LIBRARY, edits.reverse)},
    {"bounce", NULL, GROUP_EDITS, RENDER | INFO | PLAY | SERVE,
     "play forwards and back, with each end shown once",
     SWITCH(IN_LIBRARY, edits.bounce)},
    {"overlay", "SCENE", GROUP_EDITS, READERS & ~TRACE, "draw a scene on top, such as a caption",
     STRING(IN_LIBRARY, overlay), .accepts = is_file_name, .completion = COMPLETE_FILE,
     .expected = "the name of a scene's file"},
    {"width", "N", GROUP_EDITS, RENDER | INFO | PLAY | SERVE, "resize to this many pixels across",
     INTEGER(IN_LIBRARY, edits.width, 1, MAX_SIDE)},
    {"height", "N", GROUP_EDITS, RENDER | INFO | PLAY | SERVE,
     "or this many down; with --width, fit within both",
     INTEGER(IN_LIBRARY, edits.height, 1, MAX_SIDE)},

    {"columns", "N", GROUP_TEXT, RENDER, "the width of pixels written as text",
     INTEGER(IN_LIBRARY, columns, 1, MAX_COLUMNS)},
    {"cell", "WxH", GROUP_TEXT, RENDER | INFO | PLAY | SERVE, "pixels per character of text (default: 10x20)",
     CUSTOM(IN_LIBRARY, cell, CellSize, parse_cell),
     .expected = "a size in pixels, such as `8x16`, each side from 1 to " DIGITS(MAX_CELL_SIDE)},
    {"font", "FILE", GROUP_TEXT, RENDER | INFO | PLAY | SERVE,
     "fonts to try in order, before the built-in mono",
     STRING(IN_LIBRARY, font), .accepts = is_file_name, .completion = COMPLETE_FILE,
     .expected = "the name of a font file", .repeats_as = "fallback-font"},
    {"fallback-font", "FILE", GROUP_TEXT, NO_VERB, "a font for the characters that earlier ones lack",
     LIST(IN_LIBRARY, fallback_fonts), .accepts = is_file_name, .expected = "the name of a font file"},
    {"foreground", "COLOUR", GROUP_TEXT, RENDER | PLAY | SERVE,
     "of characters that have no colour of their own",
     CUSTOM(IN_LIBRARY, foreground, ColorChoice, parse_foreground), .is_color = true,
     .expected = "an opaque colour, such as `black` or `#33ff66`"},
    {"theme", "NAME|FILE", GROUP_TEXT, RENDER | PLAY | SERVE, "the colours of a cast or other reel of text",
     STRING(IN_LIBRARY, theme), .accepts = is_file_name, .completion = COMPLETE_FILE,
     .choice_at = theme_name_at, .expected = "the name of a theme or of its file"},
    {"encoding", "NAME", GROUP_TEXT, READERS & ~TRACE, "the character set of text frames",
     CUSTOM(IN_LIBRARY, encoding, EncodingChoice, parse_encoding),
     CHOICES("utf-8", "cp437", "latin1", "cp1252")},
    {"separator", "LINE", GROUP_TEXT, READERS & ~TRACE, "the line between the frames of a text file",
     STRING(IN_LIBRARY, separator), .accepts = is_one_line,
     .expected = "the text of one line, such as `---`"},

    {"effort", "1..3", GROUP_QUALITY, RENDER, "1 is fastest, 3 is smallest (default: 2)",
     INTEGER(IN_LIBRARY, quality.effort, 1, 3), .expected = "1 (fastest), 2 or 3 (smallest)"},
    {"colors", "N", GROUP_QUALITY, RENDER, "the most colours in a GIF, from 2 to 256",
     INTEGER(IN_LIBRARY, quality.colors, 2, 256)},
    {"dither", NULL, GROUP_QUALITY, RENDER, "mix a GIF's colours to hide bands",
     SWITCH(IN_LIBRARY, quality.dither)},
    {"local-palettes", NULL, GROUP_QUALITY, RENDER, "give each frame of a GIF its own colours",
     SWITCH(IN_LIBRARY, quality.local_palettes)},
    {"lossy", "N", GROUP_QUALITY, RENDER, "trade a GIF's detail for bytes: 20 light, 200 heavy",
     INTEGER(IN_LIBRARY, quality.lossy, 0, MAX_LOSSY),
     .expected = "a whole number from 0 (off) to " DIGITS(MAX_LOSSY)},
    {"matte", "COLOUR", GROUP_QUALITY, RENDER, "blend a GIF's half-clear edges with this colour",
     CUSTOM(IN_LIBRARY, quality.matte, Pixel, parse_opaque_color), .is_color = true,
     .expected = "an opaque colour, such as `white` or `#202030`"},
    {"quality", "1..100", GROUP_QUALITY, RENDER, "of WebP, SVG and films; without it, WebP is lossless",
     INTEGER(IN_LIBRARY, quality.level, 1, 100)},
    {"max-size", "SIZE", GROUP_QUALITY, RENDER, "give up as little as possible to fit: 256K, 1M",
     CUSTOM(IN_LIBRARY, max_size, uint64_t, parse_max_size),
     .expected = "a size above 0, such as `50000` (bytes), `256K` or `1.5M`"},
    {"min-width", "N", GROUP_QUALITY, RENDER, "let --max-size shrink the picture to N pixels wide",
     INTEGER(IN_LIBRARY, min_width, 1, MAX_SIDE)},

    {"jobs", "N", GROUP_GENERAL, RENDER, "threads (default: all cores); same output with any",
     .letter = 'j', INTEGER(IN_LIBRARY, jobs, 1, MAX_JOBS)},
    {"watch", NULL, GROUP_GENERAL, RENDER | PLAY, "start again whenever a file that it read changes",
     SWITCH(IN_COMMAND, watch)},
    {"strict", NULL, GROUP_GENERAL, READERS | FMT, "fail on warnings",
     SWITCH(IN_LIBRARY, strict)},
    {"diagnostics", "STYLE", GROUP_GENERAL, ALL_VERBS, "how to print messages",
     CHOICE(IN_COMMAND, diagnostics, "text", "json")},
    {"quiet", NULL, GROUP_GENERAL, ALL_VERBS, "show only errors and warnings",
     .letter = 'q', SWITCH(IN_COMMAND, quiet)},
    {"help", NULL, GROUP_GENERAL, ALL_VERBS, "show this help",
     .letter = 'h', SWITCH(IN_COMMAND, help)},
    {"version", NULL, GROUP_GENERAL, ALL_VERBS, "show the version",
     SWITCH(IN_COMMAND, version)},
};
/* clang-format on */

size_t option_count(void) {
    return COUNT_OF(rows);
}

const Option *option_at(size_t index) {
    return &rows[index];
}

const Option *option_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (str_is(name, rows[i].name)) {
            return &rows[i];
        }
    }
    return NULL;
}

const char *option_choice(const Option *option, size_t index) {
    return option->choices ? option->choices[index] : option->choice_at ? option->choice_at(index) : NULL;
}

/* ---- Setting an option ---- */

static void hint_suggestion(Diagnostic *diagnostic, const Suggestion *suggestion) {
    if (suggestion->best.data && !str_equal(suggestion->best, suggestion->typed)) {
        diagnostic_hint(diagnostic, "did you mean `%.*s`?", STR_ARGS(suggestion->best));
    }
}

static bool read_choice(const Option *option, Str text, int *index) {
    for (*index = 0; option_choice(option, (size_t)*index); ++*index) {
        if (str_is(text, option_choice(option, (size_t)*index))) {
            return true;
        }
    }
    return false;
}

/* Strings and lists are only tested here, since storing them needs memory. */
static bool option_parse(const Option *option, Str text, void *member) {
    switch (option->kind) {
    case OPTION_SWITCH:
        *(bool *)member = str_is(text, "true");
        return str_is(text, "true") || str_is(text, "false");
    case OPTION_INTEGER:
        return read_integer(text, option->low, option->high, member);
    case OPTION_CHOICE:
        return read_choice(option, text, member);
    case OPTION_STRING:
    case OPTION_LIST:
        return !option->accepts || option->accepts(text);
    case OPTION_CUSTOM:
        break;
    }
    return option->parse(text, member);
}

static void option_write_expected(const Option *option, Buffer *out) {
    if (option->expected) {
        buffer_append_text(out, option->expected);
    } else if (option->kind == OPTION_SWITCH) {
        buffer_append_text(out, "`true` or `false`");
    } else if (option->kind == OPTION_INTEGER) {
        buffer_format(out, "a whole number from %d to %d", option->low, option->high);
    } else {
        for (size_t i = 0; option_choice(option, i); i++) {
            const char *joint = i == 0 ? "" : option_choice(option, i + 1) ? ", " : " or ";
            buffer_format(out, "%s`%s`", joint, option_choice(option, i));
        }
    }
}

static AnimStatus option_refuse(const Option *option, const char *value, Diagnostics *diagnostics) {
    Suggestion suggestion = {.typed = str_from(value)};
    if (option->is_color) {
        color_suggest_name(&suggestion);
    }
    Buffer expected = {0};
    option_write_expected(option, &expected);
    const char *text = buffer_text(&expected);
    hint_suggestion(report_file(diagnostics, SEVERITY_ERROR, NULL, "`--%s` takes %s, not `%s`", option->name,
                                expected.failed ? "another value" : text, value),
                    &suggestion);
    buffer_free(&expected);
    return ANIM_BAD_ARGUMENT;
}

/* A NULL `value` restores the default. False without memory. */
static bool option_store(const Option *option, void *member, const char *value, const void *parsed) {
    if (option->kind == OPTION_LIST && value) {
        return string_list_add(member, value);
    }
    if (option->kind == OPTION_LIST) {
        string_list_free(member);
    } else if (option->kind == OPTION_STRING) {
        char *copy = value ? strdup(value) : NULL;
        if (value && !copy) {
            return false;
        }
        free(*(char **)member);
        *(char **)member = copy;
    } else {
        memcpy(member, parsed, option->size);
    }
    return true;
}

/* `values` is the Options or CommandOptions that holds the row's member. */
static AnimStatus set_member(const Option *option, const char *value, void *values,
                             Diagnostics *diagnostics) {
    /* It is parsed into a copy, so that a refused value changes nothing. */
    Options library_copy = {0};
    CommandOptions command_copy = {0};
    void *parsed = (option->is_command_only ? (char *)&command_copy : (char *)&library_copy) + option->offset;
    if (value && !option_parse(option, str_from(value), parsed)) {
        return option_refuse(option, value, diagnostics);
    }
    if (!option_store(option, (char *)values + option->offset, value, parsed)) {
        report_no_memory(diagnostics);
        return ANIM_FAILED;
    }
    return ANIM_OK;
}

AnimStatus option_set(const Option *option, const char *value, CommandOptions *command,
                      AnimContext *context) {
    void *values = option->is_command_only ? (void *)command : &context->options;
    return set_member(option, value, values, context->diagnostics);
}

AnimStatus anim_set_option(AnimContext *context, const char *name, const char *value) {
    const Option *option = option_named(str_from(name));
    if (option && !option->is_command_only) {
        return set_member(option, value, &context->options, context->diagnostics);
    }
    Suggestion suggestion = {.typed = str_from(name)};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!rows[i].is_command_only) {
            suggestion_offer(&suggestion, str_from(rows[i].name));
        }
    }
    hint_suggestion(report_file(context->diagnostics, SEVERITY_ERROR, NULL, "there is no option `%s`", name),
                    &suggestion);
    return ANIM_BAD_ARGUMENT;
}

static void free_members(void *values, bool is_command_only) {
    for (const Option *option = rows; option < rows + COUNT_OF(rows); option++) {
        if (option->is_command_only != is_command_only) {
            continue;
        }
        void *member = (char *)values + option->offset;
        if (option->kind == OPTION_LIST) {
            string_list_free(member);
        } else if (option->kind == OPTION_STRING) {
            free(*(char **)member);
        }
    }
}

void options_free(Options *options) {
    free_members(options, false);
}

void command_options_free(CommandOptions *command) {
    free_members(command, true);
}

Vec2 options_cell(const Options *options, Vec2 own, double scale) {
    Vec2 cell = options->cell.width > 0 ? (Vec2){options->cell.width, options->cell.height} : own;
    return (Vec2){fmax(1, number_round(cell.x * scale)), fmax(1, number_round(cell.y * scale))};
}
