#include "api/pipeline.h"

#include "output/destination.h"
#include "reel/listing.h"

#include <unistd.h>

static bool output_is_stream(const AnimInput *input, const char *path) {
    Destination destination;
    return destination_parse(&destination, path, input->context->options.format, input->frames->columns > 0,
                             input->context->diagnostics) &&
           destination_is_stream(&destination);
}

static bool outputs_suit_verify(const AnimInput *input, const char *const *paths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (output_is_stream(input, paths[i])) {
            diagnostic_hint(report_file(input->context->diagnostics, SEVERITY_ERROR,
                                        strcmp(paths[i], "-") == 0 ? "standard output" : paths[i],
                                        "`--verify` compares files, not pipes or devices"),
                            "name the file to check with `-o`");
            return false;
        }
    }
    return true;
}

/* The folder that a reel's pattern is looked for in changes when a frame is added. */
static bool record_pattern_folder(AnimInput *input) {
    if (input->scene || !reel_is_pattern(input->name) || access(input->name, F_OK) == 0) {
        return true;
    }
    Arena arena = {0};
    const char *folder = reel_pattern_folder(&arena, input->name);
    bool recorded = folder && files_record(input->files, *folder ? folder : ".");
    arena_free(&arena);
    return recorded || report_no_memory(input->context->diagnostics);
}

AnimStatus pipeline_prepare(AnimInput *input, const char *const *paths, size_t count) {
    const Options *options = &input->context->options;
    Diagnostics *diagnostics = input->context->diagnostics;
    if (options->verify) {
        return outputs_suit_verify(input, paths, count) ? ANIM_OK : ANIM_BAD_ARGUMENT;
    }
    if (!options->depfile) {
        return ANIM_OK;
    }
    size_t streams = 0;
    for (size_t i = 0; i < count; i++) {
        streams += output_is_stream(input, paths[i]);
    }
    if (streams == count) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, NULL,
                                    "`--depfile` needs an output that is a file, to be its target"),
                        "name one with `-o`");
        return ANIM_BAD_ARGUMENT;
    }
    return record_pattern_folder(input) ? ANIM_OK : ANIM_FAILED;
}
