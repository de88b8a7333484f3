#include "cli/command.h"

#include "cli/flags.h"
#include "platform/file.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELP_HINT "`animc --help` lists the commands and flags"
#define NAME_SIZE 64

typedef struct {
    const Flag *flag;
    const char *word; /* as typed */
    const char *value;
} Setting;

/* Flags are gathered first and applied afterwards, since the verb may follow them. */
typedef struct {
    Command *command;
    AnimContext *context;
    char **next, **end;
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

static const Flag *flag_by_name(const char *name, size_t length) {
    for (const Flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
        if (strlen(flag->name) == length && memcmp(flag->name, name, length) == 0) {
            return flag;
        }
    }
    return NULL;
}

static const Flag *flag_by_letter(char letter) {
    for (const Flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
        if (flag->letter == letter) {
            return flag;
        }
    }
    return NULL;
}

/* What other tools call our flags. */
static const char *const flag_synonyms[][2] = {{"loop", "plays"},   {"loopcount", "plays"},
                                               {"delay", "fps"},    {"framerate", "fps"},
                                               {"resize", "scale"}, {"optimize", "effort"}};

static void refuse_unknown_flag(Parser *parser, const char *word) {
    const char *names[FLAG_COUNT];
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        names[i] = flags[i].name;
    }
    int length = (int)strcspn(word, "=");
    int dashes = (int)strspn(word, "-");
    char typed[NAME_SIZE];
    snprintf(typed, sizeof typed, "%.*s", length - dashes, word + dashes);
    const char *nearest = anim_nearest_name(typed, names, FLAG_COUNT);
    for (size_t i = 0; i < sizeof flag_synonyms / sizeof *flag_synonyms; i++) {
        nearest = strcmp(typed, flag_synonyms[i][0]) == 0 ? flag_synonyms[i][1] : nearest;
    }
    char hint[2 * NAME_SIZE] = HELP_HINT;
    if (nearest) {
        snprintf(hint, sizeof hint, "did you mean `--%s`?", nearest);
    }
    REFUSE(parser, hint, "there is no flag `%.*s`", length, word);
}

/* A row of dashes is a value, as in `--separator ---`. */
static bool is_long_flag(const char *word) {
    return strspn(word, "-") == 2 && word[2] != ' ';
}

/* `attached` is a value written in the flag's own word, or NULL. */
static void parse_flag(Parser *parser, const Flag *flag, const char *word, const char *attached) {
    const char *value = attached;
    if (!flag->value && attached) {
        REFUSE(parser, NULL, "`--%s` takes no value", flag->name);
        return;
    }
    if (flag->value && !attached) {
        if (parser->next == parser->end || is_long_flag(*parser->next)) {
            REFUSE(parser, flag->help, "`%s` needs a value: %s", word, flag->value);
            return;
        }
        value = *parser->next++;
    }
    parser->settings[parser->setting_count++] = (Setting){flag, word, value ? value : "true"};
}

static void parse_long_flag(Parser *parser, const char *word) {
    const char *name = word + 2;
    size_t length = strcspn(name, "=");
    const Flag *flag = flag_by_name(name, length);
    if (flag) {
        parse_flag(parser, flag, word, name[length] ? name + length + 1 : NULL);
    } else {
        refuse_unknown_flag(parser, word);
    }
}

static void parse_short_flag(Parser *parser, const char *word) {
    const Flag *flag = flag_by_letter(word[1]);
    /* `-output` lacks a dash; it doesn't ask for a file named "utput". */
    if (!flag || (word[2] && !flag->value) || flag_by_name(word + 1, strcspn(word + 1, "="))) {
        refuse_unknown_flag(parser, word);
    } else {
        parse_flag(parser, flag, word, word[2] ? word + 2 + (word[2] == '=') : NULL);
    }
}

/* After `trace SCENE`, `-orb.x` is an expression; `-q`, `-j2` and `-Dsize=2` are still flags. */
static bool is_negated_expression(const Command *command, const char *word) {
    if (command->verb != VERB_TRACE || command->operands.count == 0) {
        return false;
    }
    const Flag *flag = flag_by_letter(word[1]);
    const char *rest = word + 2;
    if (!flag || (flag->action != FLAG_DEFINE && rest[strspn(rest, "0123456789")])) {
        return true;
    }
    if (flag->action != FLAG_DEFINE || !*rest) {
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
        if (strcmp(word, verb_names[verb]) == 0) {
            command->verb = (Verb)verb;
            command->verb_given = true;
            return true;
        }
    }
    if (strcmp(word, "help") == 0) {
        command->help = true;
        return true;
    }
    return false;
}

static void words_add(Words *words, const char *word) {
    words->items[words->count++] = word;
}

static void parse_words(Parser *parser) {
    Command *command = parser->command;
    bool flags_ended = false;
    while (parser->next < parser->end) {
        const char *word = *parser->next++;
        bool dashed = !flags_ended && word[0] == '-' && word[1];
        if (dashed && strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (dashed && word[1] == '-') {
            parse_long_flag(parser, word);
        } else if (dashed && !is_negated_expression(command, word)) {
            parse_short_flag(parser, word);
        } else if (flags_ended || !parse_verb(command, word)) {
            words_add(&command->operands, word);
        }
    }
}

/* An earlier setting of the same thing to another value. Letting one win would make the order matter. */
static const Setting *find_conflict(const Parser *parser, const Setting *setting) {
    FlagAction action = setting->flag->action;
    if (action == FLAG_OUTPUT || action == FLAG_REPEATED_OPTION) {
        return NULL;
    }
    size_t key_length = action == FLAG_DEFINE ? strcspn(setting->value, "=") + 1 : 0;
    for (const Setting *earlier = parser->settings; earlier < setting; earlier++) {
        if (earlier->flag == setting->flag && strncmp(earlier->value, setting->value, key_length) == 0 &&
            strcmp(earlier->value, setting->value) != 0) {
            return earlier;
        }
    }
    return NULL;
}

static void apply_define(Parser *parser, const char *text) {
    size_t length = strcspn(text, "=");
    if (length == 0 || !text[length]) {
        REFUSE(parser, NULL, "`-D` takes NAME=VALUE, not `%s`", text);
        return;
    }
    char *name = strndup(text, length);
    if (!name) {
        command_error(parser->context, NULL, "out of memory");
    }
    parser_note_status(parser, name ? anim_set_param(parser->context, name, text + length + 1) : ANIM_FAILED);
    free(name);
}

static void apply_graphics(Parser *parser, const char *value) {
    static const char *const names[] = {"auto", "kitty", "sixel", "blocks"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(value, names[i]) == 0) {
            parser->command->graphics = (Graphics)i;
            return;
        }
    }
    REFUSE(parser, NULL, "`--graphics` takes `auto`, `kitty`, `sixel` or `blocks`, not `%s`", value);
}

static void apply_setting(Parser *parser, const Setting *setting) {
    Command *command = parser->command;
    const char *value = setting->value;
    switch (setting->flag->action) {
    case FLAG_FORMAT:
        command->format = value;
        /* fall through */
    case FLAG_OPTION:
    case FLAG_REPEATED_OPTION:
        parser_note_status(parser, anim_set_option(parser->context, setting->flag->name, value));
        break;
    case FLAG_VERIFY:
        command->verify = true;
        parser_note_status(parser, anim_set_option(parser->context, setting->flag->name, value));
        break;
    case FLAG_OUTPUT:
        words_add(&command->outputs, value);
        break;
    case FLAG_DEFINE:
        apply_define(parser, value);
        break;
    case FLAG_DIAGNOSTICS:
        command->json = strcmp(value, "json") == 0;
        if (!command->json && strcmp(value, "text") != 0) {
            REFUSE(parser, NULL, "`--diagnostics` takes `text` or `json`, not `%s`", value);
        }
        break;
    case FLAG_JSON:
        command->json_result = true;
        break;
    case FLAG_CHECK:
        command->only_check = true;
        break;
    case FLAG_WATCH:
        command->watch = true;
        break;
    case FLAG_GRAPHICS:
        apply_graphics(parser, value);
        break;
    case FLAG_QUIET:
        command->quiet = true;
        break;
    case FLAG_HELP:
        command->help = true;
        break;
    case FLAG_VERSION:
        command->version = true;
        break;
    }
}

static void apply_settings(Parser *parser) {
    Verb verb = parser->command->verb;
    for (size_t i = 0; i < parser->setting_count; i++) {
        const Setting *setting = &parser->settings[i];
        const Setting *conflict = find_conflict(parser, setting);
        if (!flag_suits(setting->flag, verb)) {
            int length = setting->word[1] == '-' ? (int)strcspn(setting->word, "=") : 2;
            REFUSE(parser, NULL, "`%.*s` means nothing to `animc %s`", length, setting->word,
                   verb_names[verb]);
        } else if (conflict) {
            REFUSE(parser, NULL, "`--%s` is given twice, as `%s` and as `%s`", setting->flag->name,
                   conflict->value, setting->value);
        } else {
            apply_setting(parser, setting);
        }
    }
}

/* A first word that is neither a file nor like a file's name was meant as a verb. */
static bool refuse_unknown_verb(Parser *parser) {
    const Command *command = parser->command;
    const char *word = command->operands.items[0];
    char first = char_lower(word[0]);
    if (command->verb_given || first < 'a' || first > 'z' || strpbrk(word, "./") || file_exists(word)) {
        return false;
    }
    const char *nearest = anim_nearest_name(word, verb_names, VERB_COUNT);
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
static bool ends_in_output(const Words *operands) {
    const char *last = operands->items[operands->count - 1];
    const char *extension = strrchr(last, '.');
    return operands->count > 1 && extension && !file_exists(last) &&
           (strcmp(extension, ".gif") == 0 || strcmp(extension, ".apng") == 0);
}

static void check_operands(Parser *parser) {
    const Command *command = parser->command;
    const Words *operands = &command->operands;
    if (operands->count == 0 && command->verb == VERB_FMT) {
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
    } else if (command->verb == VERB_RENDER && command->outputs.count == 0 && ends_in_output(operands)) {
        REFUSE(parser, "put `-o` before each output", "there is no input `%s`",
               operands->items[operands->count - 1]);
    } else if (command->verb == VERB_RENDER && command->outputs.count == 0 &&
               strcmp(operands->items[0], "-") == 0) {
        REFUSE(parser, "add `-o out.gif`", "standard input has no name to give its output");
    }
}

AnimStatus command_parse(Command *command, AnimContext *context, int argc, char **argv) {
    size_t room = (size_t)argc + 1;
    *command = (Command){.operands.items = calloc(room, sizeof(char *)),
                         .outputs.items = calloc(room, sizeof(char *))};
    Setting *settings = calloc(room, sizeof *settings);
    Parser parser = {.command = command,
                     .context = context,
                     .next = argv + (argc > 0),
                     .end = argv + argc,
                     .settings = settings};
    if (command->operands.items && command->outputs.items && settings) {
        parse_words(&parser);
        apply_settings(&parser);
    } else {
        command_error(context, NULL, "out of memory");
        parser.status = ANIM_FAILED;
    }
    /* An unknown flag's value looks like an operand, which would be a second error for one mistake. */
    if (parser.status == ANIM_OK && !command->help && !command->version) {
        check_operands(&parser);
    }
    free(settings);
    return parser.status;
}

void command_free(Command *command) {
    free(command->operands.items);
    free(command->outputs.items);
}
