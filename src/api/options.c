#include "api/options.h"

#include "base/limits.h"
#include "base/number.h"

#include <stdlib.h>

#define MAX_PLAYS 65536 /* the most that a GIF can hold */
#define MAX_COLUMNS 10000
#define MAX_CELL_SIDE 1000
#define MAX_JOBS 1024
#define MAX_HOLD 1e6
#define MAX_LOSSY 1000
#define MAX_SIZE 1e15

bool string_list_add(StringList *list, const char *text) {
    char **items = realloc(list->items, (list->count + 1) * sizeof *items);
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
        free(list->items[i]);
    }
    free(list->items);
    *list = (StringList){0};
}

static bool read_number(Str text, double *number) {
    return text.length > 0 && number_scan(text, number) == text.length && isfinite(*number);
}

static bool read_whole(Str text, int low, int high, int *whole) {
    double number;
    if (!read_number(text, &number) || number != floor(number) || number < low || number > high) {
        return false;
    }
    *whole = (int)number;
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

static bool parse_frames(Options *options, Str text) {
    const char *colon = memchr(text.data, ':', text.length);
    Str first = colon ? (Str){text.data, (size_t)(colon - text.data)} : text;
    Str last = colon ? str_from(colon + 1) : text;
    FrameChoice *choice = &options->frames;
    *choice = (FrameChoice){true, {MOMENT_INDEX, 0}, {MOMENT_LAST, 0}};
    return text.length > 0 && (first.length == 0 || read_moment(first, &choice->first)) &&
           (last.length == 0 || read_moment(last, &choice->last));
}

static bool parse_fps(Options *options, Str text) {
    return read_number(text, &options->fps) && number_less(0, options->fps) && options->fps <= LIMIT_FPS;
}

static bool parse_scale(Options *options, Str text) {
    return read_number(text, &options->scale) && number_less(0, options->scale);
}

static bool parse_background(Options *options, Str text) {
    options->background.given = true;
    return color_parse(text, &options->background.color);
}

/* Cells have no ink that is see-through. */
static bool parse_foreground(Options *options, Str text) {
    options->foreground.given = true;
    return color_parse(text, &options->foreground.color) && pixel_alpha(options->foreground.color) == 255;
}

static bool parse_cell(Options *options, Str text) {
    size_t length = strcspn(text.data, "xX");
    return length < text.length &&
           read_whole((Str){text.data, length}, 1, MAX_CELL_SIDE, &options->cell.width) &&
           read_whole(str_from(text.data + length + 1), 1, MAX_CELL_SIDE, &options->cell.height);
}

/* Whether `typed` is `name` but for its case, hyphens and underscores. */
static bool is_spelling_of(const char *typed, const char *name) {
    for (; *typed; typed++) {
        int letter = *typed >= 'A' && *typed <= 'Z' ? *typed - 'A' + 'a' : *typed;
        if (letter != '-' && letter != '_' && letter != *name++) {
            return false;
        }
    }
    return !*name;
}

static bool parse_encoding(Options *options, Str text) {
    static const struct {
        const char *name;
        TextEncoding encoding;
    } spellings[] = {
        {"utf8", ENCODING_UNICODE}, {"cp437", ENCODING_CP437},        {"ibm437", ENCODING_CP437},
        {"437", ENCODING_CP437},    {"dos", ENCODING_CP437},          {"latin1", ENCODING_LATIN1},
        {"l1", ENCODING_LATIN1},    {"iso88591", ENCODING_LATIN1},    {"cp1252", ENCODING_CP1252},
        {"1252", ENCODING_CP1252},  {"windows1252", ENCODING_CP1252},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (is_spelling_of(text.data, spellings[i].name)) {
            options->encoding = (EncodingChoice){true, spellings[i].encoding};
            return true;
        }
    }
    return false;
}

static bool parse_file_name(Options *options, Str text) {
    (void)options;
    return text.length > 0 && !str_is(text, "-");
}

static bool parse_separator(Options *options, Str text) {
    (void)options;
    return !strpbrk(text.data, "\r\n");
}

static bool parse_plays(Options *options, Str text) {
    options->plays = (PlaysChoice){.given = true};
    return str_is(text, "forever") || read_whole(text, 0, MAX_PLAYS, &options->plays.count);
}

static bool parse_format(Options *options, Str text) {
    options->format = format_named(text);
    return options->format != NULL;
}

static bool parse_hold(Options *options, Str text) {
    Moment *hold = &options->hold;
    if (!read_moment(text, hold) || hold->amount > MAX_HOLD) {
        return false;
    }
    /* Units are never guessed, but nothing is nothing in any of them. */
    return hold->unit == MOMENT_INDEX ? hold->amount == 0 : hold->unit != MOMENT_LAST;
}

static bool parse_columns(Options *options, Str text) {
    return read_whole(text, 1, MAX_COLUMNS, &options->columns);
}

static bool parse_jobs(Options *options, Str text) {
    return read_whole(text, 1, MAX_JOBS, &options->jobs);
}

static bool read_switch(Str text, bool *on) {
    *on = str_is(text, "true");
    return *on || str_is(text, "false");
}

static bool parse_strip(Options *options, Str text) {
    return read_switch(text, &options->strip);
}

static bool parse_sheet(Options *options, Str text) {
    return read_whole(text, 1, LIMIT_FRAMES, &options->sheet);
}

static bool parse_effort(Options *options, Str text) {
    return read_whole(text, 1, 3, &options->quality.effort);
}

static bool parse_colors(Options *options, Str text) {
    return read_whole(text, 2, 256, &options->quality.colors);
}

static bool parse_dither(Options *options, Str text) {
    return read_switch(text, &options->quality.dither);
}

static bool parse_lossy(Options *options, Str text) {
    return read_whole(text, 0, MAX_LOSSY, &options->quality.lossy);
}

static bool parse_matte(Options *options, Str text) {
    return color_parse(text, &options->quality.matte) && pixel_alpha(options->quality.matte) == 255;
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

static bool parse_max_size(Options *options, Str text) {
    double amount = 0;
    size_t used = number_scan(text, &amount);
    double unit = size_unit(text.data + used + (text.data[used] == ' '));
    double bytes = amount * unit;
    if (used == 0 || !(bytes >= 1 && bytes <= MAX_SIZE) || (unit == 1 && bytes != floor(bytes))) {
        return false;
    }
    options->max_size = (uint64_t)bytes;
    return true;
}

static bool parse_verify(Options *options, Str text) {
    return read_switch(text, &options->verify);
}

static bool parse_strict(Options *options, Str text) {
    return read_switch(text, &options->strict);
}

typedef struct {
    const char *name;
    size_t offset, size; /* of its member of Options */
    bool is_string;      /* the member is a copy of the value, which `parse` only vets */
    bool (*parse)(Options *options, Str text); /* NULL for a StringList, which gathers values as they are */
    const char *expected;
    void (*suggest)(Suggestion *suggestion); /* may be NULL */
} OptionRow;

#define MEMBER(name) offsetof(Options, name), sizeof(((Options *)0)->name), false
#define STRING_MEMBER(name) offsetof(Options, name), sizeof(char *), true
#define QUOTE(text) #text
#define DIGITS(constant) QUOTE(constant)

static const OptionRow option_rows[] = {
    {"frames", MEMBER(frames), parse_frames, "a frame or a range, such as `12`, `10:20` or `1.5s:last`",
     NULL},
    {"fps", MEMBER(fps), parse_fps, "a number above 0, up to " DIGITS(LIMIT_FPS), NULL},
    {"scale", MEMBER(scale), parse_scale, "a number above 0", NULL},
    {"background", MEMBER(background), parse_background,
     "a colour, such as `white`, `#202030` or `transparent`", color_suggest_name},
    {"foreground", MEMBER(foreground), parse_foreground, "an opaque colour, such as `black` or `#33ff66`",
     color_suggest_name},
    {"cell", MEMBER(cell), parse_cell,
     "a size in pixels, such as `8x16`, each side from 1 to " DIGITS(MAX_CELL_SIDE), NULL},
    {"font", STRING_MEMBER(font), parse_file_name, "the name of a font file", NULL},
    {"encoding", MEMBER(encoding), parse_encoding, "`utf-8`, `cp437`, `latin1` or `cp1252`", NULL},
    {"separator", STRING_MEMBER(separator), parse_separator, "the text of one line, such as `---`", NULL},
    {"plays", MEMBER(plays), parse_plays, "a whole number from 0 (forever) to " DIGITS(MAX_PLAYS), NULL},
    {"root", MEMBER(roots), NULL, NULL, NULL},
    {"format", MEMBER(format), parse_format, "`gif`, `apng`, `png`, `ppm`, `txt` or `ans`", NULL},
    {"hold", MEMBER(hold), parse_hold, "a time with its unit, such as `2s`, `500ms` or `12f`, up to 1000000s",
     NULL},
    {"columns", MEMBER(columns), parse_columns, "a whole number from 1 to " DIGITS(MAX_COLUMNS), NULL},
    {"strip", MEMBER(strip), parse_strip, "`true` or `false`", NULL},
    {"sheet", MEMBER(sheet), parse_sheet, "a number of columns from 1 to " DIGITS(LIMIT_FRAMES), NULL},
    {"effort", MEMBER(quality.effort), parse_effort, "1 (fastest), 2 or 3 (smallest)", NULL},
    {"colors", MEMBER(quality.colors), parse_colors, "a whole number from 2 to 256", NULL},
    {"dither", MEMBER(quality.dither), parse_dither, "`true` or `false`", NULL},
    {"lossy", MEMBER(quality.lossy), parse_lossy, "a whole number from 0 (off) to " DIGITS(MAX_LOSSY), NULL},
    {"matte", MEMBER(quality.matte), parse_matte, "an opaque colour, such as `white` or `#202030`",
     color_suggest_name},
    {"max-size", MEMBER(max_size), parse_max_size,
     "a size above 0, such as `50000` (bytes), `256K` or `1.5M`", NULL},
    {"depfile", STRING_MEMBER(depfile), parse_file_name, "the name of a file", NULL},
    {"verify", MEMBER(verify), parse_verify, "`true` or `false`", NULL},
    {"jobs", MEMBER(jobs), parse_jobs, "a whole number from 1 to " DIGITS(MAX_JOBS), NULL},
    {"strict", MEMBER(strict), parse_strict, "`true` or `false`", NULL},
};

static void hint_suggestion(Diagnostic *diagnostic, const Suggestion *suggestion) {
    if (suggestion->best.data && !str_equal(suggestion->best, suggestion->typed)) {
        diagnostic_hint(diagnostic, "did you mean `%.*s`?", STR_ARGS(suggestion->best));
    }
}

static const OptionRow *option_find(const char *name, Diagnostics *diagnostics) {
    Suggestion suggestion = {.typed = str_from(name)};
    for (size_t i = 0; i < COUNT_OF(option_rows); i++) {
        if (strcmp(name, option_rows[i].name) == 0) {
            return &option_rows[i];
        }
        suggestion_offer(&suggestion, str_from(option_rows[i].name));
    }
    hint_suggestion(report_file(diagnostics, SEVERITY_ERROR, NULL, "there is no option `%s`", name),
                    &suggestion);
    return NULL;
}

static AnimStatus option_gather(StringList *list, const char *value, Diagnostics *diagnostics) {
    if (!value) {
        string_list_free(list);
    } else if (!string_list_add(list, value)) {
        report_no_memory(diagnostics);
        return ANIM_FAILED;
    }
    return ANIM_OK;
}

static AnimStatus option_keep(char **string, const char *value, Diagnostics *diagnostics) {
    char *copy = value ? strdup(value) : NULL;
    if (value && !copy) {
        report_no_memory(diagnostics);
        return ANIM_FAILED;
    }
    free(*string);
    *string = copy;
    return ANIM_OK;
}

static AnimStatus option_refuse(const OptionRow *row, const char *value, Diagnostics *diagnostics) {
    Suggestion suggestion = {.typed = str_from(value)};
    if (row->suggest) {
        row->suggest(&suggestion);
    }
    hint_suggestion(report_file(diagnostics, SEVERITY_ERROR, NULL, "`--%s` takes %s, not `%s`", row->name,
                                row->expected, value),
                    &suggestion);
    return ANIM_BAD_ARGUMENT;
}

AnimStatus options_set(Options *options, const char *name, const char *value, Diagnostics *diagnostics) {
    const OptionRow *row = option_find(name, diagnostics);
    if (!row) {
        return ANIM_BAD_ARGUMENT;
    }
    void *member = (char *)options + row->offset;
    if (!row->parse) {
        return option_gather(member, value, diagnostics);
    }
    Options parsed = {0};
    if (value && !row->parse(&parsed, str_from(value))) {
        return option_refuse(row, value, diagnostics);
    }
    if (row->is_string) {
        return option_keep(member, value, diagnostics);
    }
    memcpy(member, (const char *)&parsed + row->offset, row->size);
    return ANIM_OK;
}

Vec2 options_cell(const Options *options, Vec2 own, double scale) {
    Vec2 cell = options->cell.width > 0 ? (Vec2){options->cell.width, options->cell.height} : own;
    return (Vec2){fmax(1, number_round(cell.x * scale)), fmax(1, number_round(cell.y * scale))};
}

void options_free(Options *options) {
    string_list_free(&options->roots);
    free(options->font);
    free(options->depfile);
    free(options->separator);
}
