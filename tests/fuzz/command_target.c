/* A command line, with a word on each line. Its options, parameters and probes are tried on inputs of our
 * own, and the names of its outputs are only parsed. A batch is only planned. */
#include "cli/batch/batch.h"
#include "cli/batch/jobs.h"
#include "output/destination.h"
#include "targets.h"

#include <stdlib.h>

#define MOST_WORDS 32

static const char scene[] =
    "param n = 1\nparam v = (1, 1)\nparam a = 0deg\nparam time = 1s\nparam on = true\nparam s = \"a\"\n"
    "param ink = red\nscene { size: 16x8; fps: 10; duration: 0.6s }\n"
    "rect box { size: 4x4; position: v; scale: n; rotation: a; end: time; visible: on; fill: ink }\n"
    "rect { size: (len(s), 1) }\ntimeline { wait 0.1s; mark rest; box.opacity -> 0 over 0.3s; mark "
    "again }\n";

/* Such an option could name any file of the machine. */
static bool names_a_file(const Command *command) {
    for (size_t i = 0; i < command->library_flag_count; i++) {
        if (option_named(str_from(command->library_flags[i].option))->completion != COMPLETE_NOTHING) {
            return true;
        }
    }
    return false;
}

static void parse_output(const char *name) {
    Diagnostics *diagnostics = diagnostics_create();
    Destination destination;
    fuzz_finish(diagnostics, destination_parse(&destination, name, NULL, false, diagnostics));
}

static bool discard(void *user, const char *data, size_t size) {
    (void)user;
    return data || size == 0;
}

/* NULL stands for the scene. */
static void try_input(AnimContext *context, const char *path, bool traces) {
    AnimInput *input = NULL;
    AnimStatus status = path ? anim_open_file(context, path, &input)
                             : anim_open_memory(context, "fuzz.anim", scene, strlen(scene), &input);
    if (fuzz_succeeded(context, status)) {
        fuzz_use_input(context, input);
        if (traces) {
            fuzz_succeeded(context, anim_trace(input, discard, NULL));
        }
    }
    anim_input_free(input);
}

static void plan_batch(const Command *command, AnimContext *context) {
    Reporter reporter = {.context = context};
    Batch batch = {.command = command, .reporter = &reporter};
    bool is_planned = fuzz_succeeded(context, batch_plan(&batch));
    REQUIRE(!is_planned || (batch.job_count > 0 && batch.jobs[0].outputs.count > 0));
    batch_free(&batch);
}

static void try_command(const Command *command, AnimContext *context) {
    if (command->verb == VERB_RENDER && command->operands.count > 0 && command_is_batch(command)) {
        plan_batch(command, context);
        return;
    }
    bool traces = command->verb == VERB_TRACE;
    for (size_t i = 1; traces && i < command->operands.count; i++) {
        fuzz_succeeded(context, anim_add_probe(context, command->operands.items[i]));
    }
    const char *named = command->operands.count > 0 ? command->operands.items[0] : "";
    try_input(context,
              strstr(named, ".anim")                            ? NULL
              : strstr(named, ".cast") || strstr(named, ".ans") ? "../reels/session.cast"
                                                                : "../reels/delays.gif",
              traces);
}

void fuzz_command(Str input) {
    char *words[MOST_WORDS + 1] = {strdup("animc")}, *arguments[MOST_WORDS + 1];
    int count = 1;
    while (count < MOST_WORDS && input.length > 0) {
        Str word = fuzz_take(&input, '\n');
        words[count] = strndup(word.data, word.length);
        REQUIRE(words[count++]);
    }
    memcpy(arguments, words, sizeof words);
    int left = fuzz_enter_scenes();
    AnimContext *context = anim_context_create();
    REQUIRE(context && anim_set_option(context, "jobs", "1") == ANIM_OK);
    Command command;
    fuzz_reset_getopt();
    if (fuzz_succeeded(context, command_parse(&command, context, count, arguments)) &&
        !names_a_file(&command)) {
        try_command(&command, context);
    }
    for (size_t i = 0; i < command.options.outputs.count; i++) {
        parse_output(command.options.outputs.items[i]);
    }
    command_free(&command);
    anim_context_free(context);
    fuzz_leave_scenes(left);
    for (int i = 0; i < count; i++) {
        free(words[i]);
    }
}
