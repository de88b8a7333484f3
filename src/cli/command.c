/* Reads the flags with getopt_long, applies them through the table of options, and checks the operands. */
#include "cli/command.h"

#include "cli/help.h"
#include "cli/verbs.h"
#include "codec/format.h"
#include "platform/file.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define HELP_HINT "`animc --help` lists the commands and flags"
#define NAME_SIZE 64

/* One use of a flag. Its strings are argv's. */
typedef struct {
    const Option *option;
    const char *word; /* as typed */
    const char *value;
} Setting;

/* Flags are gathered first and applied afterwards, since the verb may follow them. */
typedef struct {
    Command *command;
    AnimContext *context;
    int argc;
    char **argv;
    Buffer short_flags; /* these two are the table of options, as getopt_long takes it */
    struct option *long_flags;
    Setting *settings;
    size_t setting_count;
    AnimStatus status;
} Parser;

void command_error(AnimContext *context, const char *hint, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    anim_report(context, ANIM_ERROR, message, hint);
}

#define REFUSE(parser, ...)                                                                                  \
    (command_error((parser)->context, __VA_ARGS__), (parser)->status = ANIM_BAD_ARGUMENT)

static void parser_note_status(Parser *parser, AnimStatus status) {
    if (status != ANIM_OK) {
        parser->status = status;
    }
}

static void parser_out_of_memory(Parser *parser) {
    command_error(parser->context, NULL, "out of memory");
    parser->status = ANIM_FAILED;
}

/* ---- Reading the words ---- */

/* What getopt_long returns for a row: its letter, or a number that is no letter. */
static int flag_code(size_t row) {
    return option_at(row)->letter ? option_at(row)->letter : UCHAR_MAX + 1 + (int)row;
}

static const Option *option_of_code(int code) {
    for (size_t row = 0; row < option_count(); row++) {
        if (flag_code(row) == code) {
            return option_at(row);
        }
    }
    return NULL;
}

/* False without memory. */
static bool parser_list_flags(Parser *parser) {
    /* `+` leaves the words in their order, whatever POSIXLY_CORRECT says; `:` leaves the messages to us. */
    buffer_append_text(&parser->short_flags, "+:");
    parser->long_flags = calloc(option_count() + 1, sizeof *parser->long_flags);
    size_t count = 0;
    for (size_t row = 0; parser->long_flags && row < option_count(); row++) {
        const Option *option = option_at(row);
        if (option->verbs == 0) {
            continue;
        }
        bool takes_value = option->kind != OPTION_SWITCH;
        parser->long_flags[count++] = (struct option){
            option->name, takes_value ? required_argument : no_argument, NULL, flag_code(row)};
        if (option->letter) {
            buffer_append_byte(&parser->short_flags, option->letter);
            buffer_append_text(&parser->short_flags, takes_value ? ":" : "");
        }
    }
    buffer_text(&parser->short_flags);
    return parser->long_flags && !parser->short_flags.failed;
}

static int parser_getopt(Parser *parser) {
    return getopt_long(parser->argc, parser->argv, parser->short_flags.data, parser->long_flags, NULL);
}

/* What other tools call our flags. */
static const char *const flag_synonyms[][2] = {{"loop", "plays"},
                                               {"loopcount", "plays"},
                                               {"delay", "fps"},
                                               {"framerate", "fps"},
                                               {"resize", "scale"},
                                               {"optimize", "effort"},
                                               {"trim", "frames"},
                                               {"start", "frames"},
                                               {"end", "frames"},
                                               {"pingpong", "bounce"},
                                               {"boomerang", "bounce"},
                                               {"caption", "overlay"},
                                               {"idle-time-limit", "max-idle"},
                                               {"resize-width", "width"},
                                               {"resize-height", "height"},
                                               {"crf", "quality"},
                                               {"fallback-font", "font"}};

/* The flag that `typed` was most likely meant for, or NULL. */
static const char *nearest_flag(const char *typed) {
    for (size_t i = 0; i < COUNT_OF(flag_synonyms); i++) {
        if (strcmp(typed, flag_synonyms[i][0]) == 0) {
            return flag_synonyms[i][1];
        }
    }
    const char **names = calloc(option_count(), sizeof *names);
    size_t count = 0;
    for (size_t row = 0; names && row < option_count(); row++) {
        names[count] = option_at(row)->name;
        count += option_at(row)->verbs != 0;
    }
    const char *nearest = names ? anim_nearest_name(typed, names, count) : NULL;
    free(names);
    return nearest;
}

/* `abbreviated` is the only option that begins as the word does, or NULL. */
static void refuse_unknown_flag(Parser *parser, const char *word, const Option *abbreviated) {
    int length = (int)strcspn(word, "=");
    int dashes = (int)strspn(word, "-");
    char typed[NAME_SIZE];
    snprintf(typed, sizeof typed, "%.*s", length - dashes, word + dashes);
    const char *nearest = abbreviated ? abbreviated->name : nearest_flag(typed);
    char hint[2 * NAME_SIZE] = HELP_HINT;
    if (nearest) {
        snprintf(hint, sizeof hint, "did you mean `--%s`?", nearest);
    }
    REFUSE(parser, hint, "there is no flag `%.*s`", length, word);
}

static void refuse_missing_value(Parser *parser, const char *word, const Option *option) {
    Buffer hint = {0};
    buffer_append_text(&hint, option->help);
    help_append_tags(option, &hint);
    REFUSE(parser, hint.failed ? NULL : buffer_text(&hint), "`%s` needs a value: %s", word,
           option->placeholder);
    buffer_free(&hint);
}

/* A row of dashes is a value, as in `--separator ---`. */
static bool is_long_flag(const char *word) {
    return strspn(word, "-") == 2 && word[2] != ' ';
}

/* Reads the flag at `optind`. False if it is refused. We accept less than getopt_long does:
 * - no abbreviation, as `--sca` would stop working when a later release adds `--scatter`;
 * - no letters run together, as in `-qh`;
 * - no long name after one dash: `-output` doesn't ask for a file named "utput";
 * - no long flag as a value: in `--fps --strict` the number was forgotten. */
static bool parse_flag(Parser *parser) {
    int start = optind;
    const char *word = parser->argv[start];
    int code = parser_getopt(parser);
    const Option *option = option_of_code(code == '?' || code == ':' ? optopt : code);
    bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    bool is_whole_name = option_named((Str){name, strcspn(name, "=")}) != NULL;
    bool has_letters_left = optind == start;

    if (!option || is_long != is_whole_name || has_letters_left) {
        refuse_unknown_flag(parser, word, is_long ? option : NULL);
        /* Only getopt_long can move its own place past the remaining letters. */
        while (optind == start) {
            parser_getopt(parser);
        }
        return false;
    }
    if (code == '?') {
        REFUSE(parser, NULL, "`--%s` takes no value", option->name);
        return false;
    }
    bool took_next_word = optind > start + 1;
    if (code == ':' || (took_next_word && is_long_flag(optarg))) {
        refuse_missing_value(parser, word, option);
        return false;
    }
    const char *value = option->kind == OPTION_SWITCH ? "true" : optarg;
    if (!is_long && word[2] == '=') {
        value++; /* `-j=2` */
    }
    parser->settings[parser->setting_count++] = (Setting){option, word, value};
    return true;
}

/* After `trace SCENE`, `-orb.x` is an expression; `-q`, `-j2` and `-Dsize=2` are still flags. */
static bool is_negated_expression(const Command *command, const char *word) {
    if (command->verb != VERB_TRACE || command->operands.count == 0 || word[1] == '-') {
        return false;
    }
    const Option *option = option_of_code(word[1]);
    const char *rest = word + 2;
    if (!option || (!option->is_keyed && rest[strspn(rest, "0123456789")])) {
        return true;
    }
    if (!option->is_keyed || !*rest) {
        return false;
    }
    const char *sign = rest + strcspn(rest, "=<>! ");
    return sign[0] != '=' || sign[1] == '=';
}

static bool parse_verb(Command *command, const char *word) {
    if (command->verb_given || command->operands.count > 0) {
        return false;
    }
    for (int verb = 0; verb < VERB_COUNT; verb++) {
        if (strcmp(word, verbs[verb].name) == 0) {
            command->verb = (Verb)verb;
            command->verb_given = true;
            return true;
        }
    }
    if (strcmp(word, "help") == 0) {
        command->options.help = true;
        return true;
    }
    return false;
}

static void parser_add_operand(Parser *parser, const char *word) {
    if (!string_list_add(&parser->command->operands, word)) {
        parser_out_of_memory(parser);
    }
}

/* getopt_long is shown only the flags, since whether a word is one depends on the operands before it. */
static void parse_words(Parser *parser) {
    Command *command = parser->command;
    while (optind < parser->argc && strcmp(parser->argv[optind], "--") != 0) {
        int start = optind;
        const char *word = parser->argv[start];
        bool is_flag = word[0] == '-' && word[1] && !is_negated_expression(command, word);
        if (is_flag && parse_flag(parser)) {
            continue;
        }
        if (!is_flag && !parse_verb(command, word)) {
            parser_add_operand(parser, word);
        }
        /* A refused flag takes no value: the next word may well be `--help`. */
        optind = start + 1;
    }
    for (int i = optind + 1; i < parser->argc; i++) {
        parser_add_operand(parser, parser->argv[i]);
    }
}

/* `animc serve -o out.gif` renders a file or folder named `serve`, as it did before that verb came. Further
 * operands, or a flag that a render doesn't take, mean the verb. */
static void yield_verb_to_path(Parser *parser) {
    Command *command = parser->command;
    const VerbInfo *verb = &verbs[command->verb];
    if (!verb->yields_to_path || command->operands.count > 0 || command->options.help ||
        !file_exists(verb->name)) {
        return;
    }
    for (size_t i = 0; i < parser->setting_count; i++) {
        const Option *option = parser->settings[i].option;
        if (!option_suits(option, VERB_RENDER) || strcmp(option->name, "help") == 0) {
            return;
        }
    }
    command->verb = VERB_RENDER;
    command->verb_given = false;
    parser_add_operand(parser, verb->name);
}

/* ---- Applying the flags ---- */

/* An earlier setting of the same thing to another value. Letting one win would make the order matter. */
static const Setting *find_conflict(const Parser *parser, const Setting *setting) {
    const Option *option = setting->option;
    if ((option->kind == OPTION_LIST && !option->is_keyed) || option->repeats_as) {
        return NULL;
    }
    size_t key_length = option->is_keyed ? strcspn(setting->value, "=") + 1 : 0;
    for (const Setting *earlier = parser->settings; earlier < setting; earlier++) {
        if (earlier->option == option && strncmp(earlier->value, setting->value, key_length) == 0 &&
            strcmp(earlier->value, setting->value) != 0) {
            return earlier;
        }
    }
    return NULL;
}

/* The row that takes the setting's value. */
static const Option *setting_row(const Parser *parser, const Setting *setting) {
    const Option *option = setting->option;
    for (const Setting *earlier = parser->settings; option->repeats_as && earlier < setting; earlier++) {
        if (earlier->option == option && option->accepts(str_from(setting->value))) {
            return option_named(str_from(option->repeats_as));
        }
    }
    return option;
}

/* `definition` is NAME=VALUE. */
static void apply_define(Parser *parser, const char *definition) {
    size_t length = strcspn(definition, "=");
    char *name = strndup(definition, length);
    if (name) {
        parser_note_status(parser, anim_set_param(parser->context, name, definition + length + 1));
    } else {
        parser_out_of_memory(parser);
    }
    free(name);
}

/* NULL if the flag is not given. */
static const char *parser_value_of(const Parser *parser, const char *name) {
    for (size_t i = 0; i < parser->setting_count; i++) {
        if (strcmp(parser->settings[i].option->name, name) == 0) {
            return parser->settings[i].value;
        }
    }
    return NULL;
}

static void apply_setting(Parser *parser, const Setting *setting) {
    Command *command = parser->command;
    const Option *row = setting_row(parser, setting);
    parser_note_status(parser, option_set(row, setting->value, &command->options, parser->context));
    if (!row->is_command_only) {
        command->library_flags[command->library_flag_count++] = (LibraryFlag){
            setting->option->name, row->name, row->kind == OPTION_SWITCH ? NULL : setting->value};
    }
}

static void apply_settings(Parser *parser) {
    Command *command = parser->command;
    Verb verb = command->verb;
    for (size_t i = 0; i < parser->setting_count; i++) {
        const Setting *setting = &parser->settings[i];
        const Setting *conflict = find_conflict(parser, setting);
        if (!option_suits(setting->option, verb)) {
            int length = setting->word[1] == '-' ? (int)strcspn(setting->word, "=") : 2;
            REFUSE(parser, NULL, "`%.*s` means nothing to `animc %s`", length, setting->word,
                   verbs[verb].name);
        } else if (conflict) {
            REFUSE(parser, NULL, "`--%s` is given twice, as `%s` and as `%s`", setting->option->name,
                   conflict->value, setting->value);
        } else {
            apply_setting(parser, setting);
        }
    }
    for (size_t i = 0; i < command->options.defines.count; i++) {
        apply_define(parser, command->options.defines.items[i]);
    }
    command->format = parser_value_of(parser, "format");
    command->verify = parser_value_of(parser, "verify") != NULL;
}

/* ---- Checking the operands ---- */

/* A first word that is neither a file nor like a file's name was meant as a verb. */
static bool refuse_unknown_verb(Parser *parser) {
    const Command *command = parser->command;
    const char *word = command->operands.items[0];
    char first = char_lower(word[0]);
    if (command->verb_given || first < 'a' || first > 'z' || strpbrk(word, "./") || file_exists(word)) {
        return false;
    }
    const char *names[VERB_COUNT];
    for (int verb = 0; verb < VERB_COUNT; verb++) {
        names[verb] = verbs[verb].name;
    }
    const char *nearest = anim_nearest_name(word, names, VERB_COUNT);
    if (!nearest && command->operands.count == 1) {
        return false;
    }
    char hint[2 * NAME_SIZE] = HELP_HINT;
    if (nearest) {
        snprintf(hint, sizeof hint, "did you mean `%s`?", nearest);
    }
    REFUSE(parser, hint, "there is no command or file `%s`", word);
    return true;
}

/* As in `animc reel/ out.gif`. */
static bool ends_in_output(const StringList *operands) {
    const char *last = operands->items[operands->count - 1];
    const Format *format = format_named(path_extension(last));
    return operands->count > 1 && format && format_has(format, CAN_ANIMATE) &&
           str_is(path_extension(last), format->name) && !file_exists(last);
}

static void check_operands(Parser *parser) {
    const Command *command = parser->command;
    const StringList *operands = &command->operands;
    if (command->verb == VERB_LSP) {
        if (operands->count > 0) {
            REFUSE(parser, "an editor starts it, and sends it the files",
                   "`lsp` takes no input, but is given `%s`", operands->items[0]);
        }
    } else if (operands->count == 0 && command->verb == VERB_FMT) {
        REFUSE(parser, "try `animc fmt hello.anim`; `-` is standard input", "no file is given to format");
    } else if (operands->count == 0 && command->verb == VERB_NEW) {
        REFUSE(parser, "try `animc new intro`", "no name is given for the new scene");
    } else if (operands->count == 0) {
        REFUSE(parser, "try `animc hello.anim -o hello.gif`, or `animc --help`",
               "no scene is given, and no reel");
    } else if (refuse_unknown_verb(parser)) {
        return;
    } else if (command->verb == VERB_TRACE && operands->count == 1) {
        REFUSE(parser, "try `animc trace ball.anim ball.y`", "no expression is given to trace");
    } else if (command->verb == VERB_RENDER && command->options.outputs.count == 0 &&
               ends_in_output(operands)) {
        REFUSE(parser, "put `-o` before each output", "there is no input `%s`",
               operands->items[operands->count - 1]);
    } else if (command->verb == VERB_RENDER && command->options.outputs.count == 0 &&
               strcmp(operands->items[0], "-") == 0) {
        REFUSE(parser, "add `-o out.gif`", "standard input has no name to give its output");
    }
}

AnimStatus command_parse(Command *command, AnimContext *context, int argc, char **argv) {
    *command = (Command){0};
    Parser parser = {.command = command, .context = context, .argc = argc, .argv = argv};
    parser.settings = calloc((size_t)argc + 1, sizeof *parser.settings);
    command->library_flags = calloc((size_t)argc + 1, sizeof *command->library_flags);
    if (parser.settings && command->library_flags && parser_list_flags(&parser)) {
        parse_words(&parser);
        yield_verb_to_path(&parser);
        apply_settings(&parser);
    } else {
        parser_out_of_memory(&parser);
    }
    /* An unknown flag's value looks like an operand, which would be a second error for one mistake. */
    if (parser.status == ANIM_OK && !command->options.help && !command->options.version) {
        check_operands(&parser);
    }
    free(parser.settings);
    free(parser.long_flags);
    buffer_free(&parser.short_flags);
    return parser.status;
}

AnimStatus command_set_options(const Command *command, AnimContext *context) {
    AnimStatus status = ANIM_OK;
    for (size_t i = 0; status == ANIM_OK && i < command->library_flag_count; i++) {
        const LibraryFlag *flag = &command->library_flags[i];
        status = anim_set_option(context, flag->option, flag->value ? flag->value : "true");
    }
    return status;
}

const char *command_flag_value(const Command *command, const char *name) {
    for (size_t i = command->library_flag_count; i-- > 0;) {
        if (strcmp(command->library_flags[i].name, name) == 0) {
            return command->library_flags[i].value;
        }
    }
    return NULL;
}

void command_free(Command *command) {
    free(command->library_flags);
    string_list_free(&command->operands);
    command_options_free(&command->options);
}
