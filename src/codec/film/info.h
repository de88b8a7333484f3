/* Learns a film's times from its packets, and its size and colours from its first picture. */
#ifndef ANIM_CODEC_FILM_INFO_H
#define ANIM_CODEC_FILM_INFO_H

#include "codec/film/ffmpeg.h"
#include "codec/yuv.h"

typedef struct {
    int64_t time; /* in ticks, as the file has it */
    int32_t duration;
    bool is_key; /* decoding can start here */
} FilmFrame;

typedef struct {
    const char *demuxer; /* given by the caller, so that ffmpeg never guesses that the file is a playlist */
    const char *decoder; /* NULL for ffmpeg's choice */
    Buffer frames;       /* FilmFrames, in rising order of time; the caller frees it */
    int64_t tick[2];     /* a fraction of a second */
    int64_t end;         /* of the last frame, in ticks */
    /* Upright and with square pixels. With `is_rgb` only its size counts, and the bytes are Pixels. */
    YuvLayout layout;
    bool is_rgb;
    char pixel_format[24];       /* ffmpeg's name for that */
    uint8_t primaries, transfer; /* as numbered in H.273 */
} FilmInfo;

static inline int64_t film_count(const FilmInfo *info) {
    return (int64_t)(info->frames.length / sizeof(FilmFrame));
}

static inline FilmFrame *film_frame(const FilmInfo *info, int64_t index) {
    return (FilmFrame *)info->frames.data + index;
}

static inline double film_seconds(const FilmInfo *info, int64_t ticks) {
    return (double)ticks * (double)info->tick[0] / (double)info->tick[1];
}

/* Runs `ffmpeg` to its end, and sets its listener. Reports a failure, unless it is cancelled. */
bool film_read_info(FilmInfo *info, Ffmpeg *ffmpeg);
/* Adds the words that open the film and choose its video, with its times left as they are. */
void film_add_input(const FilmInfo *info, FfmpegCommand *command);
/* Adds the words that make every decoded frame come out once. */
void film_add_passthrough(const FilmInfo *info, FfmpegCommand *command);
/* Whether `line` is what the showinfo filter logs of a frame. A frame without a time has INT64_MIN. */
bool film_parse_frame_line(const char *line, int64_t *time);

#endif
