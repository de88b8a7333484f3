/* A film as a frame source. `take` reads raw planes from ffmpeg's pipe, and `show` turns them into pixels.
 *
 * A packet need not give a picture, so pictures are matched to frames by the times that ffmpeg logs for them,
 * and never by counting. The same times prove that a seek has landed well. */
#include "codec/film/film.h"

#include "codec/color_profile.h"
#include "codec/film/info.h"
#include "codec/format.h"
#include "platform/cpu.h"
#include "platform/file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define RESTART_BYTES 1e8     /* about what can be decoded in the time that ffmpeg takes to start */
#define LEAST_FRAME_BYTES 1e5 /* what even the smallest frame costs, on that scale */
#define LEAST_BAND_ROWS 16

typedef struct {
    Snapshot base;
    int64_t time; /* as in FilmFrame */
    _Alignas(Pixel) uint8_t bytes[];
} FilmPicture;

typedef struct {
    FrameSource base;
    FilmInfo info;
    size_t picture_size;
    Ffmpeg ffmpeg;
    bool has_skipped, has_warned;
    int64_t logged_count; /* of this run's pictures */
    Buffer logged_times;  /* of those not yet read, from byte `times_used` on */
    size_t times_used;
    int64_t position;     /* the frame that `current` shows, or -1 */
    FilmPicture *current; /* these two may be NULL */
    FilmPicture *ahead;   /* read, but not yet due */
} Film;

typedef struct {
    Film *film;
    FilmPicture *shown; /* or NULL */
    Pixmap canvas;
    ColorConverter converter;
    bool converts, has_avx2;
} FilmViewer;

static void picture_release(FilmPicture *picture) {
    if (picture && snapshot_release(&picture->base)) {
        free(picture);
    }
}

static void hear_of_picture(void *context, const char *line) {
    Film *film = context;
    int64_t time;
    if (!film_parse_frame_line(line, &time)) {
        return;
    }
    /* After a seek, decoders complain of frames before the key frame, which are not shown. */
    if (film->logged_count++ == 0 && film->has_skipped) {
        film->ffmpeg.has_complained = false;
    }
    buffer_append(&film->logged_times, &time, sizeof time);
}

static bool next_logged_time(Film *film, int64_t *time) {
    Buffer *times = &film->logged_times;
    if (film->times_used == times->length) {
        return false;
    }
    memcpy(time, times->data + film->times_used, sizeof *time);
    film->times_used += sizeof *time;
    if (film->times_used * 2 >= times->length) {
        times->length -= film->times_used;
        memmove(times->data, times->data + film->times_used, times->length);
        film->times_used = 0;
    }
    return true;
}

static void film_stop(Film *film) {
    process_stop(&film->ffmpeg.process);
    picture_release(film->current);
    picture_release(film->ahead);
    film->current = film->ahead = NULL;
    film->position = -1;
    film->logged_count = 0;
    film->times_used = 0;
    buffer_clear(&film->logged_times);
}

static int64_t key_frame_of(const FilmInfo *info, int64_t index) {
    while (index > 0 && !film_frame(info, index)->is_key) {
        index--;
    }
    return index;
}

/* Starts ffmpeg so that its first picture should be frame `first`. */
static bool film_start(Film *film, int64_t first) {
    const FilmInfo *info = &film->info;
    film_stop(film);
    film->has_skipped = first > 0;
    FfmpegCommand command = {""}, trim = {""};
    int64_t key = key_frame_of(info, first);
    double microseconds = ceil(film_seconds(info, film_frame(info, key)->time) * 1e6);
    if (key > 0 && microseconds > 0) {
        ffmpeg_add(&command, "-seek_timestamp 1 -noaccurate_seek -ss %.0fus", microseconds);
    }
    film_add_input(info, &command);
    film_add_passthrough(info, &command);
    if (first > 0) {
        ffmpeg_add(&trim, "trim=start_pts=%" PRId64 ",", film_frame(info, first)->time);
    }
    /* The scaler passes on untouched what has the size and the format already. */
    const char *range = info->is_rgb ? "auto" : info->layout.is_full_range ? "pc" : "tv";
    ffmpeg_add(
        &command,
        "-vf%sshowinfo=checksum=0,scale=%d:%d:in_range=%s:out_range=%s:flags=bicubic+accurate_rnd+bitexact"
        " -pix_fmt %s -f rawvideo pipe:1",
        first > 0 ? trim.text : " ", film->base.width, film->base.height, range, range, info->pixel_format);
    return ffmpeg_start(&film->ffmpeg, "info", &command);
}

/* Fills `ahead`, or leaves it NULL at the end. */
static bool read_ahead(Film *film) {
    Ffmpeg *ffmpeg = &film->ffmpeg;
    if (!process_is_running(&ffmpeg->process)) {
        return true;
    }
    FilmPicture *picture = malloc(sizeof *picture + film->picture_size);
    if (!picture) {
        return report_no_memory(ffmpeg->diagnostics);
    }
    picture->base.weight = sizeof *picture + film->picture_size;
    atomic_init(&picture->base.extra_owners, 0);
    size_t count;
    bool is_sound = ffmpeg_read(ffmpeg, picture->bytes, film->picture_size, &count) &&
                    (!film->logged_times.failed || report_no_memory(ffmpeg->diagnostics));
    if (is_sound && count == film->picture_size && next_logged_time(film, &picture->time)) {
        film->ahead = picture;
        return true;
    }
    free(picture);
    return is_sound && ffmpeg_finish(ffmpeg);
}

/* Makes `current` the latest picture that is due at `time`; NULL if there is none. */
static bool advance_to(Film *film, int64_t time) {
    while (!film->current || film->current->time < time) {
        if (!film->ahead && !read_ahead(film)) {
            return false;
        }
        if (!film->ahead || film->ahead->time > time) {
            break;
        }
        picture_release(film->current);
        film->current = film->ahead;
        film->ahead = NULL;
    }
    return true;
}

static bool is_worth_restarting(const Film *film, int64_t index) {
    double cost = fmax((double)film->picture_size, LEAST_FRAME_BYTES);
    return film->position < 0 || index < film->position ||
           ((double)(index - film->position) * cost > RESTART_BYTES &&
            (double)(key_frame_of(&film->info, index) - film->position) * cost > RESTART_BYTES);
}

static bool decode_frame(Film *film, int64_t index) {
    int64_t time = film_frame(&film->info, index)->time;
    if ((is_worth_restarting(film, index) && !film_start(film, index)) || !advance_to(film, time)) {
        return false;
    }
    /* The seek went too far, or this frame's packet gives no picture, so that an earlier one stays. */
    if (!film->current && film->has_skipped) {
        return film_start(film, 0) && advance_to(film, time);
    }
    return true;
}

/* The picture of a frame that has been decoded. One without its own keeps the picture before, or at the
 * start borrows the one after. Only the last frame may lack both its own and a later one. */
static FilmPicture *picture_of(Film *film, int64_t index) {
    Ffmpeg *ffmpeg = &film->ffmpeg;
    bool has_own = film->current && film->current->time == film_frame(&film->info, index)->time;
    bool is_spared =
        film->current && index == film->base.count - 1 && ffmpeg_succeeded(ffmpeg) && ffmpeg->has_complained;
    if (!has_own && !film->ahead && !is_spared) {
        ffmpeg_report(ffmpeg, SEVERITY_ERROR,
                      "cannot read this film: it ends early, after %" PRId64 " of its %" PRId64 " frames",
                      index, film->base.count);
        return NULL;
    }
    if (ffmpeg->has_complained && !film->has_warned) {
        film->has_warned = true;
        ffmpeg_report(ffmpeg, SEVERITY_WARNING, "this film is damaged, so some pictures may be wrong");
    }
    return film->current ? film->current : film->ahead;
}

static Snapshot *film_take(FrameSource *base, int64_t index) {
    Film *film = (Film *)base;
    FilmPicture *picture = decode_frame(film, index) ? picture_of(film, index) : NULL;
    if (!picture) {
        film_stop(film);
        return NULL;
    }
    film->position = index;
    if (index == base->count - 1) {
        process_stop(&film->ffmpeg.process);
    }
    return snapshot_share(&picture->base);
}

static double film_time_of(const FrameSource *base, int64_t index) {
    const FilmInfo *info = &((const Film *)base)->info;
    int64_t time = index < base->count ? film_frame(info, index)->time : info->end;
    return film_seconds(info, time - film_frame(info, 0)->time);
}

static void film_viewer_free(Viewer *base) {
    FilmViewer *viewer = (FilmViewer *)base;
    if (viewer) {
        picture_release(viewer->shown);
        pixmap_free(&viewer->canvas);
        color_converter_free(&viewer->converter);
        free(viewer);
    }
}

static Viewer *film_viewer_create(FrameSource *base, unsigned wants) {
    (void)wants;
    Film *film = (Film *)base;
    FilmViewer *viewer = calloc(1, sizeof *viewer);
    ProfileStatus status =
        viewer && pixmap_create(&viewer->canvas, base->width, base->height)
            ? color_converter_use_code_points(&viewer->converter, film->info.primaries, film->info.transfer)
            : PROFILE_NO_MEMORY;
    if (status == PROFILE_NO_MEMORY) {
        film_viewer_free((Viewer *)viewer);
        report_no_memory(film->ffmpeg.diagnostics);
        return NULL;
    }
    viewer->film = film;
    viewer->converts = status == PROFILE_CONVERTS;
    viewer->has_avx2 = cpu_has_avx2();
    return (Viewer *)viewer;
}

/* False if those rows are as they were. */
static bool update_rows(FilmViewer *viewer, const FilmPicture *picture, int top, int bottom) {
    const FilmInfo *info = &viewer->film->info;
    if (info->is_rgb) {
        size_t row = (size_t)viewer->canvas.width * sizeof(Pixel);
        size_t start = (size_t)top * row, size = (size_t)(bottom - top) * row;
        if (viewer->shown && memcmp(viewer->shown->bytes + start, picture->bytes + start, size) == 0) {
            return false;
        }
        memcpy(pixmap_row(&viewer->canvas, top), picture->bytes + start, size);
    } else {
        if (viewer->shown &&
            !yuv_rows_differ(&info->layout, viewer->shown->bytes, picture->bytes, top, bottom)) {
            return false;
        }
        yuv_to_pixels(&info->layout, picture->bytes, &viewer->canvas, top, bottom, viewer->has_avx2);
    }
    if (viewer->converts) {
        color_converter_apply(&viewer->converter, pixmap_row(&viewer->canvas, top),
                              (size_t)(bottom - top) * (size_t)viewer->canvas.width);
    }
    return true;
}

static bool film_viewer_show(Viewer *base, Snapshot *snapshot, Picture *out) {
    FilmViewer *viewer = (FilmViewer *)base;
    FilmPicture *picture = (FilmPicture *)snapshot;
    int width = viewer->canvas.width, height = viewer->canvas.height;
    int rows = (int)fmax(LEAST_BAND_ROWS, ceil((double)height / DAMAGE_RECTS));
    *out = (Picture){.pixels = &viewer->canvas};
    for (int top = 0; picture != viewer->shown && top < height; top += rows) {
        int bottom = top + rows < height ? top + rows : height;
        if (update_rows(viewer, picture, top, bottom)) {
            damage_add(&out->damage, (Rect){0, top, width, bottom});
        }
    }
    picture_release(viewer->shown);
    viewer->shown = picture;
    return true;
}

static void film_discard(FrameSource *base, Snapshot *snapshot) {
    (void)base;
    picture_release((FilmPicture *)snapshot);
}

static void film_free(FrameSource *base) {
    Film *film = (Film *)base;
    film_stop(film);
    buffer_free(&film->logged_times);
    buffer_free(&film->info.frames);
    free(film);
}

static const FrameSourceType film_type = {
    .take = film_take,
    .time_of = film_time_of,
    .viewer_create = film_viewer_create,
    .show = film_viewer_show,
    .viewer_free = film_viewer_free,
    .discard = film_discard,
    .free = film_free,
};

static bool has_at(Str head, size_t offset, const char *text) {
    return head.length >= offset + strlen(text) && memcmp(head.data + offset, text, strlen(text)) == 0;
}

/* A box starts with its size, which is too small here to pass for text, and then its type. */
static bool mp4_sniff(Str head) {
    return (has_at(head, 4, "ftyp") || has_at(head, 4, "moov") || has_at(head, 4, "wide")) &&
           head.data[0] == 0;
}

static bool webm_sniff(Str head) {
    return has_at(head, 0, "\x1a\x45\xdf\xa3");
}

/* Photographs that come in the same container as films. ffmpeg would give one tile, or nothing. */
static const char *photograph_kind(Str head) {
    static const char *const brands[][2] = {{"ftyphei", "a HEIC"},  {"ftyphev", "a HEIC"},
                                            {"ftypmif", "a HEIF"},  {"ftypmsf", "a HEIF"},
                                            {"ftypavi", "an AVIF"}, {"ftypcrx", "a Canon raw"}};
    for (size_t i = 0; i < COUNT_OF(brands); i++) {
        if (has_at(head, 4, brands[i][0])) {
            return brands[i][1];
        }
    }
    return NULL;
}

/* Says more than ffmpeg would about files that are plainly no film. */
static bool check_start(const RecordingRequest *request) {
    char bytes[IMAGE_SNIFF_BYTES];
    Str head = {bytes, 0};
    int error = descriptor_read_at(request->descriptor, 0, bytes, sizeof bytes, &head.length);
    if (error) {
        report_file(request->diagnostics, SEVERITY_ERROR, request->path, "cannot read the file: %s",
                    error_text(error).text);
    } else if (photograph_kind(head)) {
        diagnostic_hint(report_file(request->diagnostics, SEVERITY_ERROR, request->path,
                                    "this is %s image, which cannot be read", photograph_kind(head)),
                        "convert it to %s", format_default(false)->title);
    } else if (head.length == 0 || image_is_unsupported(head)) {
        image_report_unsupported(request->path, head, request->diagnostics);
    } else {
        return true;
    }
    return false;
}

static bool film_open(const RecordingRequest *request, const char *demuxer, Recording *recording) {
    if (!check_start(request)) {
        return false;
    }
    Film *film = calloc(1, sizeof *film);
    if (!film) {
        return report_no_memory(request->diagnostics);
    }
    FilmInfo *info = &film->info;
    info->demuxer = demuxer;
    film->position = -1;
    film->ffmpeg = (Ffmpeg){.path = request->path,
                            .file = request->descriptor,
                            .diagnostics = request->diagnostics,
                            .cancel = request->cancel};
    if (!film_read_info(info, &film->ffmpeg)) {
        film_free(&film->base);
        return false;
    }
    film->ffmpeg.listen = hear_of_picture;
    film->ffmpeg.context = film;
    const YuvLayout *layout = &info->layout;
    film->picture_size =
        info->is_rgb ? (size_t)layout->width * (size_t)layout->height * sizeof(Pixel) : yuv_size(layout);
    film->base = (FrameSource){.type = &film_type,
                               .width = layout->width,
                               .height = layout->height,
                               .count = film_count(info),
                               .whole_count = film_count(info),
                               .opaque = !info->is_rgb && !layout->has_alpha};
    *recording = (Recording){.source = &film->base};
    return true;
}

static bool mp4_open(const RecordingRequest *request, Recording *recording) {
    return film_open(request, "mov", recording);
}

static bool webm_open(const RecordingRequest *request, Recording *recording) {
    return film_open(request, "matroska", recording);
}

const RecordingReader mp4_reader = {mp4_sniff, mp4_open}, webm_reader = {webm_sniff, webm_open};
