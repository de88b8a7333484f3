/* Starts ffmpeg, splits its log into lines, and keeps the last errors for messages. */
#include "codec/film/ffmpeg.h"

#include "platform/file.h"

#include <errno.h>
#include <stdio.h>

void ffmpeg_add(FfmpegCommand *command, const char *format, ...) {
    size_t length = strlen(command->text);
    va_list arguments;
    va_start(arguments, format);
    command->text[length] = ' ';
    vsnprintf(command->text + length + 1, sizeof command->text - length - 1, format, arguments);
    va_end(arguments);
}

typedef enum {
    LINE_UNMARKED, /* from the loader or a wrapper, or the rest of a long message */
    LINE_ERROR,
    LINE_REMARK
} LineKind;

/* A line is like `[h264 @ 0x5581] [error] words`. `*words` is left at the words. */
static LineKind line_kind(const char **words) {
    static const char *const levels[] = {"[panic] ",   "[fatal] ", "[error] ",
                                         "[warning] ", "[info] ",  "[verbose] "};
    for (const char *at = strchr(*words, '['); at; at = strchr(at + 1, '[')) {
        for (size_t i = 0; i < COUNT_OF(levels); i++) {
            if (strncmp(at, levels[i], strlen(levels[i])) == 0) {
                *words = at + strlen(levels[i]);
                return i < 3 ? LINE_ERROR : LINE_REMARK;
            }
        }
    }
    return LINE_UNMARKED;
}

static void keep_words(Ffmpeg *ffmpeg, const char *words) {
    static const char own_name[] = FFMPEG_FILE ": ";
    words += strncmp(words, own_name, strlen(own_name)) == 0 ? strlen(own_name) : 0;
    words += strspn(words, " ");
    char(*kept)[sizeof *ffmpeg->last_words] = ffmpeg->last_words;
    if (*words && strcmp(words, "Conversion failed!") != 0 && !ffmpeg_said(ffmpeg, words)) {
        memmove(kept, kept + 1, (FFMPEG_LAST_WORDS - 1) * sizeof *kept);
        snprintf(kept[FFMPEG_LAST_WORDS - 1], sizeof *kept, "%.*s", (int)sizeof *kept - 1, words);
    }
}

static void end_line(Ffmpeg *ffmpeg) {
    ffmpeg->line[ffmpeg->line_length] = '\0';
    ffmpeg->line_length = 0;
    const char *words = ffmpeg->line;
    /* Recorders do give two frames one time. Raw pictures have no times, so ffmpeg goes on unharmed. */
    bool is_harmless = !ffmpeg->is_writing && strstr(words, "non monotonically increasing dts");
    LineKind kind = is_harmless ? LINE_REMARK : line_kind(&words);
    if (kind == LINE_ERROR || (kind == LINE_UNMARKED && !ffmpeg->has_complained)) {
        if (kind == LINE_ERROR && !ffmpeg->has_complained) {
            memset(ffmpeg->last_words, 0, sizeof ffmpeg->last_words);
        }
        ffmpeg->has_complained = kind == LINE_ERROR;
        keep_words(ffmpeg, words);
    }
    if (ffmpeg->listen) {
        ffmpeg->listen(ffmpeg->context, ffmpeg->line);
    }
}

/* A longer line is cut short. */
static void take_log(void *context, const char *data, size_t size) {
    Ffmpeg *ffmpeg = context;
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '\n' || data[i] == '\r') {
            end_line(ffmpeg);
        } else if (ffmpeg->line_length < sizeof ffmpeg->line - 1) {
            ffmpeg->line[ffmpeg->line_length++] = data[i];
        }
    }
}

static const char *verb(const Ffmpeg *ffmpeg) {
    return ffmpeg->is_writing ? "write" : "read";
}

static bool fail(Ffmpeg *ffmpeg, const char *action, int error) {
    process_stop(&ffmpeg->process);
    if (error != ECANCELED) {
        report_file(ffmpeg->diagnostics, SEVERITY_ERROR, ffmpeg->path,
                    "cannot %s this film: cannot %s ffmpeg: %s", verb(ffmpeg), action,
                    error_text(error).text);
    }
    return false;
}

bool ffmpeg_start(Ffmpeg *ffmpeg, const char *log_level, const FfmpegCommand *command) {
    FfmpegCommand whole = {"ffmpeg -nostdin -hide_banner -nostats"};
    ffmpeg_add(&whole, "-loglevel repeat+level+%s%s", log_level, command->text);
    const char *words[FFMPEG_MOST_WORDS + 1] = {0};
    char *rest = whole.text;
    for (int i = 0; i < FFMPEG_MOST_WORDS && *rest; i++) {
        words[i] = rest;
        rest += strcspn(rest, " ");
        if (*rest) {
            *rest++ = '\0';
        }
    }
    ffmpeg->end = (ProcessEnd){0};
    ffmpeg->has_complained = false;
    ffmpeg->line_length = 0;
    memset(ffmpeg->last_words, 0, sizeof ffmpeg->last_words);
    int error = process_start(&ffmpeg->process,
                              &(ProcessRequest){words, ffmpeg->is_writing, ffmpeg->file, take_log, ffmpeg});
    if (error == ENOENT) {
        diagnostic_hint(report_file(ffmpeg->diagnostics, SEVERITY_ERROR, ffmpeg->path,
                                    "cannot %s this film: there is no `ffmpeg` program on the PATH",
                                    verb(ffmpeg)),
                        "install it, as with `apt install ffmpeg`");
        return false;
    }
    return !error || fail(ffmpeg, "start", error);
}

bool ffmpeg_read(Ffmpeg *ffmpeg, void *out, size_t size, size_t *count) {
    int error = process_read(&ffmpeg->process, out, size, count, ffmpeg->cancel);
    return !error || fail(ffmpeg, "read from", error);
}

bool ffmpeg_write(Ffmpeg *ffmpeg, const void *data, size_t size) {
    int error = process_write(&ffmpeg->process, data, size, ffmpeg->cancel);
    if (error == EPIPE) {
        return ffmpeg_finish(ffmpeg) && ffmpeg_report_failure(ffmpeg);
    }
    return !error || fail(ffmpeg, "write to", error);
}

bool ffmpeg_finish(Ffmpeg *ffmpeg) {
    int error = process_finish(&ffmpeg->process, &ffmpeg->end, ffmpeg->cancel);
    if (ffmpeg->line_length > 0) {
        end_line(ffmpeg);
    }
    return !error || fail(ffmpeg, "wait for", error);
}

bool ffmpeg_succeeded(const Ffmpeg *ffmpeg) {
    return ffmpeg->end.status < 0 ? !ffmpeg->has_complained
                                  : ffmpeg->end.status == 0 && ffmpeg->end.signal == 0;
}

bool ffmpeg_said(const Ffmpeg *ffmpeg, const char *text) {
    for (int i = 0; i < FFMPEG_LAST_WORDS; i++) {
        if (strstr(ffmpeg->last_words[i], text)) {
            return true;
        }
    }
    return false;
}

Diagnostic *ffmpeg_report(const Ffmpeg *ffmpeg, Severity severity, const char *format, ...) {
    char message[256], ending[64] = "", quote[sizeof ffmpeg->last_words + 64] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (int i = 0; i < FFMPEG_LAST_WORDS; i++) {
        size_t length = strlen(quote);
        if (ffmpeg->last_words[i][0]) {
            snprintf(quote + length, sizeof quote - length, "%s\"%s\"", length ? ", " : "; ffmpeg said ",
                     ffmpeg->last_words[i]);
        }
    }
    if (ffmpeg->end.signal) {
        snprintf(ending, sizeof ending, ": ffmpeg was killed by signal %d", ffmpeg->end.signal);
    } else if (ffmpeg->end.status > 0 && !quote[0]) {
        snprintf(ending, sizeof ending, ": ffmpeg exited with status %d", ffmpeg->end.status);
    }
    return report_file(ffmpeg->diagnostics, severity, ffmpeg->path, "%s%s%s", message, ending, quote);
}

bool ffmpeg_report_failure(const Ffmpeg *ffmpeg) {
    bool is_unexplained = ffmpeg_succeeded(ffmpeg) && !ffmpeg->has_complained;
    Diagnostic *error = ffmpeg_report(ffmpeg, SEVERITY_ERROR, "cannot %s this film%s", verb(ffmpeg),
                                      is_unexplained ? ": ffmpeg ended early" : "");
    if (ffmpeg_said(ffmpeg, "Unknown encoder") || ffmpeg_said(ffmpeg, "Unknown decoder") ||
        ffmpeg_said(ffmpeg, "Unrecognized option")) {
        diagnostic_hint(error, "install ffmpeg 4.4 or later, in a build that has libx264 and libvpx");
    } else if (ffmpeg_said(ffmpeg, "moov atom not found")) {
        diagnostic_hint(error, "it lacks an index, as when a recording or a download is cut off");
    } else if (ffmpeg->is_writing && ffmpeg_said(ffmpeg, "No space left")) {
        diagnostic_hint(error, "set TMPDIR to a folder with room for the film");
    }
    return false;
}
