/* Writes films. Lanes turn pixels into planes, and those that changed go to ffmpeg, each with its time.
 * ffmpeg writes a temporary file, since it must seek to put the index first, and that is copied to the sink.
 */
#include "codec/film/film.h"

#include "base/number.h"
#include "codec/film/ffmpeg.h"
#include "codec/film/matroska.h"
#include "frames/filters.h"
#include "platform/cpu.h"
#include "platform/file.h"
#include "platform/memory_file.h"

#include <stdlib.h>

#define DEFAULT_LEVEL 80
#define SHORTEST_STEP (1.0 / 240) /* seconds; a higher rate would claim a level that players refuse */
#define LONGEST_STEP 0.125        /* ffmpeg heeds no rate of 5 a second or less */
#define REPEAT_SECONDS 1          /* a picture that stays is sent again this often */
#define COPY_BYTES ((size_t)16 << 10)
#define KEY_SECONDS 10 /* so that players can seek */

typedef struct {
    const char *codec, *muxer; /* ffmpeg's options */
    const char *efforts[3];
    int worst_crf, best_crf; /* at levels 0 and 100 */
    int ticks_a_second;
    bool needs_even_sides, keeps_alpha;
} FilmKind;

/* With B-frames, ffmpeg gets the length of a film with uneven delays wrong. A rate factor of 0 would be
 * lossless, in a profile that browsers lack. */
static const FilmKind mp4_kind = {
    .codec = "-c:v libx264 -bf 0",
    .muxer = "-video_track_timescale 90000 -movflags +faststart+write_colr -f mp4",
    .efforts = {"-preset veryfast", "-preset medium", "-preset slower"},
    .worst_crf = 51,
    .best_crf = 10,
    .ticks_a_second = 90000,
    .needs_even_sides = true,
};

static const FilmKind webm_kind = {
    .codec = "-c:v libvpx-vp9 -b:v 0 -row-mt 1",
    .muxer = "-f webm",
    .efforts = {"-deadline realtime -cpu-used 7", "-deadline good -cpu-used 4", "-deadline good -cpu-used 1"},
    .worst_crf = 63,
    .best_crf = 12,
    .ticks_a_second = 1000,
    .keeps_alpha = true,
};

typedef struct {
    Encoder base;
    EncoderSetup setup;
    const FilmKind *kind;
    YuvLayout layout;
    size_t picture_size;
    Ffmpeg ffmpeg; /* its file is our own */
    bool has_avx2;
    Buffer head;
    double step;       /* seconds that ffmpeg gives the last picture */
    int64_t end;       /* of the film, in ticks */
    int64_t sent_time; /* of the latest picture sent, in ticks; -1 before the first */
    int64_t done;      /* frames, for progress */
    bool is_unsent;    /* ffmpeg has yet to see `picture` */
    uint8_t *picture;  /* the latest */
} FilmEncoder;

static void *film_lane_create(Consumer *consumer) {
    FilmEncoder *encoder = (FilmEncoder *)consumer;
    void *planes = malloc(encoder->picture_size);
    if (!planes) {
        report_no_memory(encoder->ffmpeg.diagnostics);
    }
    return planes;
}

static void film_lane_free(Consumer *consumer, void *planes) {
    (void)consumer;
    free(planes);
}

/* The packet is the planes, or empty if they are known to be as before. */
static bool film_encode(Consumer *consumer, void *planes, const LaneFrame *frame, Buffer *packet) {
    FilmEncoder *encoder = (FilmEncoder *)consumer;
    const Picture *picture = frame->picture;
    for (int i = 0; i < picture->damage.count; i++) {
        yuv_from_pixels(&encoder->layout, planes, picture->pixels, picture->damage.rects[i],
                        encoder->has_avx2);
    }
    if (packet && picture->damage.count > 0) {
        buffer_append(packet, planes, encoder->picture_size);
    }
    return true;
}

static int64_t ticks_of(const FilmEncoder *encoder, double seconds) {
    return (int64_t)number_round(seconds * encoder->kind->ticks_a_second);
}

static int64_t start_of(const FilmEncoder *encoder, int64_t index) {
    const FrameSource *source = encoder->setup.source;
    return index < source->count ? ticks_of(encoder, source->type->time_of(source, index)) : encoder->end;
}

static bool send_picture(FilmEncoder *encoder, int64_t time) {
    Buffer *head = &encoder->head;
    buffer_clear(head);
    if (encoder->sent_time < 0) {
        matroska_add_header(head, &encoder->layout, (int64_t)number_round(encoder->step * 1e9));
    }
    matroska_add_picture_head(head, (int64_t)number_round((double)time * 1e6 / encoder->kind->ticks_a_second),
                              encoder->picture_size);
    if (head->failed) {
        return report_no_memory(encoder->ffmpeg.diagnostics);
    }
    encoder->sent_time = time;
    encoder->is_unsent = false;
    return ffmpeg_write(&encoder->ffmpeg, head->data, head->length) &&
           ffmpeg_write(&encoder->ffmpeg, encoder->picture, encoder->picture_size);
}

static bool film_write(Consumer *consumer, int64_t index, Str packet) {
    FilmEncoder *encoder = (FilmEncoder *)consumer;
    encoder->done = index;
    if (packet.length > 0 && (index == 0 || memcmp(encoder->picture, packet.data, packet.length) != 0)) {
        memcpy(encoder->picture, packet.data, packet.length);
        encoder->is_unsent = true;
    }
    int64_t start = start_of(encoder, index);
    bool is_due = encoder->is_unsent || start - encoder->sent_time >= ticks_of(encoder, REPEAT_SECONDS);
    /* A frame that is over within its tick would never show. */
    return !is_due || start >= start_of(encoder, index + 1) || send_picture(encoder, start);
}

/* `error` is 0 or an errno value. */
static bool check_scratch(const FilmEncoder *encoder, int error) {
    return !error || report_scratch_failure(encoder->ffmpeg.diagnostics, encoder->setup.path, error);
}

static bool create_scratch(FilmEncoder *encoder) {
    int *file = &encoder->ffmpeg.file;
    return check_scratch(encoder, encoder->setup.options->avoids_disk ? memory_file_create(file)
                                                                      : scratch_create(file));
}

static bool copy_to_sink(FilmEncoder *encoder) {
    char piece[COPY_BYTES];
    for (uint64_t offset = 0;; offset += sizeof piece) {
        size_t count;
        if (!check_scratch(encoder,
                           descriptor_read_at(encoder->ffmpeg.file, offset, piece, sizeof piece, &count))) {
            return false;
        }
        if (count == 0) {
            return offset > 0 || ffmpeg_report_failure(&encoder->ffmpeg);
        }
        if (cancel_requested(encoder->ffmpeg.cancel) || !sink_write(encoder->setup.sink, piece, count)) {
            return false;
        }
    }
}

/* Delays are the gaps between pictures, so the last one is sent again a step before the end. */
static bool film_finish(Encoder *base) {
    FilmEncoder *encoder = (FilmEncoder *)base;
    Ffmpeg *ffmpeg = &encoder->ffmpeg;
    int64_t closing = encoder->end - ticks_of(encoder, encoder->step);
    encoder->done = encoder->setup.source->count;
    /* One tick is only rounding. */
    if ((closing > encoder->sent_time + 1 && !send_picture(encoder, closing)) || !ffmpeg_finish(ffmpeg)) {
        return false;
    }
    /* Some versions exit with 0 when the end of the file could not be written. */
    return ffmpeg_succeeded(ffmpeg) && !ffmpeg->has_complained ? copy_to_sink(encoder)
                                                               : ffmpeg_report_failure(ffmpeg);
}

static void film_free(Encoder *base) {
    FilmEncoder *encoder = (FilmEncoder *)base;
    process_stop(&encoder->ffmpeg.process);
    descriptor_close(encoder->ffmpeg.file);
    buffer_free(&encoder->head);
    free(encoder->picture);
    free(encoder);
}

/* ffmpeg is only waited for on the thread that runs the pump. */
static bool film_keeps_going(void *context) {
    const FilmEncoder *encoder = context;
    const PumpSettings *pump = encoder->setup.pump;
    return !pump->progress ||
           pump->progress(pump->progress_context, "frames", encoder->done, encoder->setup.source->count);
}

/* The step is the usual time between frames, so that players know the rate, but it must fit the last frame.
 */
static void choose_times(FilmEncoder *encoder) {
    const FrameSource *source = encoder->setup.source;
    double tick = 1.0 / encoder->kind->ticks_a_second;
    double end = fmax(source->type->time_of(source, source->count) + encoder->setup.options->hold, tick);
    double last = end - source->type->time_of(source, source->count - 1);
    double usual = fmin(frame_period(source, SHORTEST_STEP), LONGEST_STEP);
    encoder->step = last < usual * 1.5 ? fmax(last, 0.001) : usual;
    encoder->end = ticks_of(encoder, end);
}

/* The number of threads is left to ffmpeg, since it changes the bytes, which `-j` must not. */
static bool start_ffmpeg(FilmEncoder *encoder) {
    const FilmKind *kind = encoder->kind;
    Quality quality = encoder->setup.options->quality;
    double level = (quality.level > 0 ? quality.level : DEFAULT_LEVEL) / 100.0;
    FfmpegCommand command = {""};
    ffmpeg_add(&command, "-probesize 32 -f matroska -i pipe:0 -vsync passthrough -enc_time_base 1/%d",
               kind->ticks_a_second);
    ffmpeg_add(&command, "%s %s -crf %d", kind->codec,
               kind->efforts[quality.effort > 0 ? quality.effort - 1 : 1],
               (int)number_round(kind->worst_crf + (kind->best_crf - kind->worst_crf) * level));
    ffmpeg_add(&command, "-force_key_frames expr:gte(t,prev_forced_t+%d)+eq(n,0)", KEY_SECONDS);
    /* Without these tags, browsers guess the matrix from the height. */
    ffmpeg_add(&command,
               "-pix_fmt %s -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1",
               encoder->layout.has_alpha ? "yuva420p" : "yuv420p");
    ffmpeg_add(&command,
               "-chroma_sample_location center -map_metadata -1 -fflags +bitexact %s -y " FFMPEG_FILE,
               kind->muxer);
    return ffmpeg_start(&encoder->ffmpeg, "error", &command);
}

static Encoder *film_encoder_create(const EncoderSetup *setup, const FilmKind *kind) {
    Diagnostics *diagnostics = setup->pump->diagnostics;
    const FrameSource *source = setup->source;
    FilmEncoder *encoder = malloc(sizeof *encoder);
    if (!encoder) {
        report_no_memory(diagnostics);
        return NULL;
    }
    Consumer consumer = {.wants = WANT_PIXELS,
                         .needs_previous = true,
                         .lane_create = film_lane_create,
                         .encode = film_encode,
                         .lane_free = film_lane_free,
                         .write = film_write};
    YuvLayout layout = {.width = source->width + (kind->needs_even_sides && source->width % 2),
                        .height = source->height + (kind->needs_even_sides && source->height % 2),
                        .shift_x = 1,
                        .shift_y = 1,
                        .depth = 8,
                        .has_alpha = kind->keeps_alpha && !source->opaque,
                        .matrix = YUV_BT709};
    *encoder = (FilmEncoder){
        .base = {consumer, .finish = film_finish, .free = film_free},
        .setup = *setup,
        .kind = kind,
        .layout = layout,
        .picture_size = yuv_size(&layout),
        .has_avx2 = cpu_has_avx2(),
        .ffmpeg = {.path = setup->path,
                   .file = -1,
                   .is_writing = true,
                   .diagnostics = diagnostics,
                   .cancel = {film_keeps_going, encoder}},
        .sent_time = -1,
    };
    choose_times(encoder);
    encoder->picture = malloc(encoder->picture_size);
    bool is_ready = encoder->picture ? create_scratch(encoder) : report_no_memory(diagnostics);
    if (!is_ready || !start_ffmpeg(encoder)) {
        film_free(&encoder->base);
        return NULL;
    }
    return &encoder->base;
}

Encoder *mp4_encoder_create(const EncoderSetup *setup) {
    return film_encoder_create(setup, &mp4_kind);
}

Encoder *webm_encoder_create(const EncoderSetup *setup) {
    return film_encoder_create(setup, &webm_kind);
}
