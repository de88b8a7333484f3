/* One run of the ffmpeg program, from version 4.4 on, and what it says. */
#ifndef ANIM_CODEC_FILM_FFMPEG_H
#define ANIM_CODEC_FILM_FFMPEG_H

#include "base/diagnostics.h"
#include "platform/process.h"

/* The only file that ffmpeg is told of, so that no name of the user's can pass for an option or a protocol.
 */
#define FFMPEG_FILE "file:" PROCESS_FILE_PATH

#define FFMPEG_MOST_WORDS 96
#define FFMPEG_LAST_WORDS 3 /* lines */

/* Zeroed, it is empty. */
typedef struct {
    char text[1024]; /* the words, parted by spaces */
} FfmpegCommand;

/* Adds words, which spaces part. They are our own, so they fit, and none holds a space. */
void ffmpeg_add(FfmpegCommand *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The caller fills in the first group and zeroes the rest. It must not move while ffmpeg runs. */
typedef struct {
    const char *path; /* of the film, for messages */
    int file;         /* what FFMPEG_FILE is */
    bool is_writing;  /* the film, from what ffmpeg_write gives it */
    Diagnostics *diagnostics;
    Cancel cancel;
    void (*listen)(void *context, const char *line); /* to each line of the log; may be NULL */
    void *context;

    Process process;
    ProcessEnd end;
    bool has_complained; /* it has logged an error, which need not have stopped it */
    char line[1024];
    size_t line_length;
    char last_words[FFMPEG_LAST_WORDS][200]; /* the latest last */
} Ffmpeg;

/* Each of these reports a failure unless it is cancelled, and leaves nothing running after one. */
bool ffmpeg_start(Ffmpeg *ffmpeg, const char *log_level, const FfmpegCommand *command);
/* Fewer than `size` is the end. */
bool ffmpeg_read(Ffmpeg *ffmpeg, void *out, size_t size, size_t *count);
bool ffmpeg_write(Ffmpeg *ffmpeg, const void *data, size_t size);
/* Waits for it to exit. Whether it succeeded is for ffmpeg_succeeded to say. */
bool ffmpeg_finish(Ffmpeg *ffmpeg);

bool ffmpeg_succeeded(const Ffmpeg *ffmpeg);
/* Whether its last words hold `text`. */
bool ffmpeg_said(const Ffmpeg *ffmpeg, const char *text);
/* Reports a message about the film, followed by how ffmpeg ended and its last words. */
Diagnostic *ffmpeg_report(const Ffmpeg *ffmpeg, Severity severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Says that the film cannot be read or written. Returns false. */
bool ffmpeg_report_failure(const Ffmpeg *ffmpeg);

#endif
