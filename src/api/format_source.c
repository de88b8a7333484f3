/* anim_format_memory and anim_format_file, which lay out a scene's source. */
#include "api/context.h"
#include "base/files.h"
#include "base/limits.h"
#include "codec/sink.h"
#include "syntax/formatter.h"

AnimStatus anim_format_memory(AnimContext *context, const char *name, const void *data, size_t size,
                              const char **text, size_t *text_size) {
    context_begin(context);
    Buffer out = {0}; /* `data` may be the context's own text */
    AnimStatus status =
        context_end(context, format_source(name, (Str){data, size}, &out, context->diagnostics));
    buffer_free(&context->text);
    context->text = out;
    *text = status == ANIM_OK ? buffer_text(&context->text) : NULL;
    *text_size = status == ANIM_OK ? out.length : 0;
    return status;
}

static bool context_read(AnimContext *context, const char *path, Buffer *bytes) {
    Files *files = files_create();
    bool read = files ? files_read_input(files, path, LIMIT_FILE_BYTES, bytes, context->diagnostics)
                      : report_no_memory(context->diagnostics);
    files_free(files);
    return read;
}

static bool context_write(AnimContext *context, const char *path, Str text) {
    Sink *sink = sink_open(path, context->diagnostics);
    bool written = sink && sink_write(sink, text.data, text.length) && sink_finish(sink) && sink_commit(sink);
    sink_free(sink);
    return written;
}

/* Folders and missing files get their errors from reading. */
static bool context_can_rewrite(AnimContext *context, const char *path) {
    if (!file_is(path, FILE_SPECIAL)) {
        return true;
    }
    diagnostic_hint(report_file(context->diagnostics, SEVERITY_ERROR, path,
                                "this is not a regular file, so it cannot be formatted in place"),
                    "`-` formats standard input to standard output");
    return false;
}

AnimStatus anim_format_file(AnimContext *context, const char *path, bool rewrite, bool *differs) {
    context_begin(context);
    bool is_filter = strcmp(path, "-") == 0;
    Buffer bytes = {0};
    Buffer out = {0};
    bool done = (!rewrite || is_filter || context_can_rewrite(context, path)) &&
                context_read(context, path, &bytes) &&
                format_source(is_filter ? "<stdin>" : path, buffer_str(&bytes), &out, context->diagnostics);
    *differs = done && !str_equal(buffer_str(&bytes), buffer_str(&out));
    if (done && rewrite && (*differs || is_filter) && !context_fails_strict(context)) {
        done = context_write(context, path, buffer_str(&out));
    }
    buffer_free(&bytes);
    buffer_free(&out);
    return context_end(context, done);
}
