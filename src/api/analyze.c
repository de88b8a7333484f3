/* anim_analyze and anim_ask, which answer an editor's questions. */
#include "api/context.h"
#include "check/analysis/analysis.h"

#include <stdlib.h>

struct AnimAnalysis {
    AnimContext *context;
    StringList paths, roots;
    Files *files;
    Analysis *analysis;
};

static bool add_all(StringList *list, const char *const *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!string_list_add(list, items[i])) {
            return false;
        }
    }
    return true;
}

AnimStatus anim_analyze(AnimContext *context, const char *const *paths, size_t count,
                        AnimAnalysis **analysis) {
    const StringList *roots = &context->options.roots;
    AnimAnalysis *made = calloc(1, sizeof *made);
    if (made && add_all(&made->paths, paths, count) && add_all(&made->roots, roots->items, roots->count)) {
        made->context = context;
        made->files = context_create_files(context);
    }
    if (made && made->files) {
        made->analysis = analysis_create(
            &(Project){made->files, made->paths.items, made->roots.items, count, roots->count});
    }
    if (!made || !made->analysis) {
        anim_analysis_free(made);
        *analysis = NULL;
        report_no_memory(context->diagnostics);
        return ANIM_FAILED;
    }
    *analysis = made;
    return ANIM_OK;
}

AnimStatus anim_ask(AnimAnalysis *analysis, const char *question, const char *path, int line, int column,
                    const char *argument, const char **json) {
    AnimContext *context = analysis->context;
    Buffer out = {0}; /* an argument may be the context's own text */
    AnswerStatus status = analysis_ask(
        analysis->analysis, &(Question){question, path, line, column, argument}, &out, context->diagnostics);
    buffer_free(&context->text);
    context->text = out;
    *json = status == ANSWER_GIVEN ? buffer_text(&context->text) : NULL;
    return status == ANSWER_GIVEN ? ANIM_OK : status == ANSWER_REFUSED ? ANIM_BAD_ARGUMENT : ANIM_FAILED;
}

void anim_analysis_free(AnimAnalysis *analysis) {
    if (analysis) {
        analysis_free(analysis->analysis);
        files_free(analysis->files);
        string_list_free(&analysis->paths);
        string_list_free(&analysis->roots);
        free(analysis);
    }
}
