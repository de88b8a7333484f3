/* Two short runs of ffmpeg. The first copies the packets into the `framecrc` format, which is a line of text
 * for each. The second decodes one picture, and the `showinfo` filter describes it in the log. */
#include "codec/film/info.h"

#include "base/limits.h"
#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define LAST_DELAY 0.1          /* seconds, for a lone frame that gives none */
#define DURATION_PRECISION 0.02 /* seconds: the log gives the film's length in hundredths */
#define LATEST_TIME ((int64_t)1 << 60)
#define WORD_SIZE 24
#define SRGB_PRIMARIES 1
#define SRGB_TRANSFER 13

enum {
    PACKET_KEY = 1,
    PACKET_CORRUPT = 2,
    PACKET_DISCARDED = 4 /* cut by an edit list, but needed to decode others */
};

typedef struct {
    FilmInfo *info;
    Ffmpeg *ffmpeg;
    /* From the packets and their log. */
    int64_t stored_height, stored_aspect[2]; /* before it is turned upright */
    char codec[WORD_SIZE];
    bool lacks_times, has_alpha_stream, has_other_streams;
    double duration; /* of the whole file, or 0 */
    /* From the first picture's log. Each word is empty until it is found. */
    int64_t size[2], aspect[2];
    char format[WORD_SIZE], range[WORD_SIZE], matrix[WORD_SIZE], primaries[WORD_SIZE], transfer[WORD_SIZE];
    bool has_siting;
    YuvSiting siting;
} Findings;

void film_add_input(const FilmInfo *info, FfmpegCommand *command) {
    if (info->decoder) {
        ffmpeg_add(command, "-c:v %s", info->decoder);
    }
    /* `V` leaves out cover art. */
    ffmpeg_add(command,
               "-copyts -protocol_whitelist file -f %s -i " FFMPEG_FILE " -map 0:V:0 -map_metadata -1",
               info->demuxer);
}

/* `-fps_mode` replaces `-vsync` only from 5.1 on. */
void film_add_passthrough(const FilmInfo *info, FfmpegCommand *command) {
    ffmpeg_add(command, "-vsync passthrough -enc_time_base %" PRId64 "/%" PRId64, info->tick[0],
               info->tick[1]);
}

/* What follows `key` in the line, or NULL. */
static const char *after(const char *line, const char *key) {
    const char *found = strstr(line, key);
    return found ? found + strlen(key) : NULL;
}

/* Reads up to `most` whole numbers with one character between each two, and returns how many there were. */
static int parse_numbers(const char *text, int64_t *numbers, int most) {
    int count = 0;
    for (char *end; text && count < most; text = *end ? end + 1 : NULL) {
        int64_t number = strtoll(text, &end, 10);
        if (end == text) {
            break;
        }
        numbers[count++] = number;
    }
    return count;
}

/* Keeps the first that is found. */
static void parse_word(const char *line, const char *key, char word[WORD_SIZE]) {
    const char *text = after(line, key);
    if (text && !word[0]) {
        snprintf(word, WORD_SIZE, "%.*s", (int)strcspn(text, " "), text);
    }
}

/* Another thread's words may come before it on the line. */
bool film_parse_frame_line(const char *line, int64_t *time) {
    *time = INT64_MIN;
    parse_numbers(after(line, " pts:"), time, 1);
    return strstr(line, " pts_time:") && strstr(line, " fmt:");
}

static void hear_of_file(void *context, const char *line) {
    Findings *findings = context;
    int64_t clock[4];
    if (parse_numbers(after(line, "  Duration: "), clock, 4) == 4 && findings->duration == 0) {
        findings->duration =
            ((double)clock[0] * 60 + (double)clock[1]) * 60 + (double)clock[2] + (double)clock[3] / 100;
    }
    findings->has_other_streams |= strstr(line, "Stream #0:1") != NULL;
    findings->has_alpha_stream |=
        (strstr(line, " alpha_mode ") || strstr(line, " ALPHA_MODE ")) && strstr(line, ": 1");
}

static bool fail(const Findings *findings, const char *cause) {
    process_stop(&findings->ffmpeg->process);
    report_file(findings->ffmpeg->diagnostics, SEVERITY_ERROR, findings->ffmpeg->path,
                "cannot read this film: %s", cause);
    return false;
}

static bool check_size(const Findings *findings, double width, double height) {
    char cause[128];
    snprintf(cause, sizeof cause, "its size is %.0fx%.0f, over the limit of %" PRId64 " pixels", width,
             height, LIMIT_IMAGE_PIXELS);
    return width * height <= (double)LIMIT_IMAGE_PIXELS || fail(findings, cause);
}

static bool add_frame(Findings *findings, FilmFrame frame) {
    FilmInfo *info = findings->info;
    if (film_count(info) == LIMIT_FRAMES) {
        char cause[64];
        snprintf(cause, sizeof cause, "it is over the limit of %d frames", LIMIT_FRAMES);
        return fail(findings, cause);
    }
    buffer_append(&info->frames, &frame, sizeof frame);
    return !info->frames.failed || report_no_memory(findings->ffmpeg->diagnostics);
}

/* A packet is `stream, dts, pts, duration, size, checksum`, and then `F=flags` unless it is only a key. */
static bool parse_listing_line(Findings *findings, const char *line, bool is_decoded) {
    int64_t numbers[4];
    if (line[0] == '#') {
        parse_numbers(after(line, "#tb 0:"), findings->info->tick, 2);
        parse_numbers(after(line, "#sar 0:"), findings->stored_aspect, 2);
        parse_word(line, "#codec_id 0: ", findings->codec);
        if (!is_decoded && parse_numbers(after(line, "#dimensions 0:"), numbers, 2) == 2) {
            findings->stored_height = numbers[1];
            return check_size(findings, (double)numbers[0], (double)numbers[1]);
        }
        return true;
    }
    const char *flags_text = after(line, ", F=");
    long flags = flags_text ? strtol(flags_text, NULL, 16) : PACKET_KEY;
    if (parse_numbers(line, numbers, 4) < 4 || flags & (PACKET_CORRUPT | PACKET_DISCARDED)) {
        return true;
    }
    if (numbers[2] < -LATEST_TIME || numbers[2] > LATEST_TIME) {
        findings->lacks_times = true;
        return true;
    }
    int32_t duration = numbers[3] > 0 && numbers[3] <= INT32_MAX ? (int32_t)numbers[3] : 0;
    return add_frame(findings, (FilmFrame){numbers[2], duration, !is_decoded && flags & PACKET_KEY});
}

/* A longer line is cut short. */
static bool read_listing(Findings *findings, bool is_decoded) {
    char piece[4096], line[128];
    size_t length = 0;
    for (size_t count = sizeof piece; count == sizeof piece;) {
        if (!ffmpeg_read(findings->ffmpeg, piece, sizeof piece, &count)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            if (piece[i] != '\n') {
                line[length] = piece[i];
                length += length < sizeof line - 1;
                continue;
            }
            line[length] = '\0';
            length = 0;
            if (!parse_listing_line(findings, line, is_decoded)) {
                return false;
            }
        }
    }
    return true;
}

static bool list_frames(Findings *findings, bool is_decoded) {
    FilmInfo *info = findings->info;
    Ffmpeg *ffmpeg = findings->ffmpeg;
    FfmpegCommand command = {""};
    film_add_input(info, &command);
    if (is_decoded) {
        film_add_passthrough(info, &command);
    }
    ffmpeg_add(&command, "%s -f framecrc pipe:1", is_decoded ? "-vf scale=2:2" : "-c copy");
    buffer_clear(&info->frames);
    ffmpeg->listen = hear_of_file;
    if (!ffmpeg_start(ffmpeg, "info", &command) || !read_listing(findings, is_decoded) ||
        !ffmpeg_finish(ffmpeg)) {
        return false;
    }
    if (ffmpeg_said(ffmpeg, "matches no streams") || ffmpeg_said(ffmpeg, "for option 'map'")) {
        return fail(findings, "it holds no video");
    }
    bool has_frames = film_count(info) > 0 || (findings->lacks_times && !is_decoded);
    if (!ffmpeg_succeeded(ffmpeg) || (!has_frames && ffmpeg->has_complained)) {
        return ffmpeg_report_failure(ffmpeg);
    }
    if (!has_frames || info->tick[0] < 1 || info->tick[1] < 1) {
        return fail(findings, "ffmpeg finds no frames in it");
    }
    if (ffmpeg->has_complained) {
        ffmpeg_report(ffmpeg, SEVERITY_WARNING, "this film is damaged, so frames may be missing");
    }
    return true;
}

static int compare_frames(const void *a, const void *b) {
    const FilmFrame *first = a, *second = b;
    return first->time != second->time           ? (first->time > second->time) - (first->time < second->time)
           : first->duration != second->duration ? second->duration - first->duration
                                                 : first->is_key - second->is_key;
}

/* Packets come in the order of decoding. Of several at one time, only one can show. */
static void order_frames(FilmInfo *info) {
    qsort(info->frames.data, (size_t)film_count(info), sizeof(FilmFrame), compare_frames);
    int64_t kept = 1;
    for (int64_t i = 1; i < film_count(info); i++) {
        if (film_frame(info, i)->time > film_frame(info, kept - 1)->time) {
            *film_frame(info, kept++) = *film_frame(info, i);
        }
    }
    info->frames.length = (size_t)kept * sizeof(FilmFrame);
}

/* Where frames are stored out of order, a packet's duration is only ffmpeg's guess from the rate. A recording
 * that ends on a long still picture then shows it only in the length of the file. */
static void find_end(const Findings *findings) {
    FilmInfo *info = findings->info;
    const FilmFrame *last = film_frame(info, film_count(info) - 1);
    double tick = film_seconds(info, 1);
    info->end =
        last->time + (last->duration > 0     ? last->duration
                      : film_count(info) > 1 ? last->time - last[-1].time
                                             : (int64_t)number_clamp(LAST_DELAY / tick, 1, INT32_MAX));
    if (!findings->has_other_streams && film_frame(info, 0)->time == 0 &&
        findings->duration > film_seconds(info, info->end) + DURATION_PRECISION &&
        findings->duration / tick < (double)LATEST_TIME) {
        info->end = (int64_t)number_round(findings->duration / tick);
    }
}

static void hear_of_picture(void *context, const char *line) {
    Findings *findings = context;
    int64_t time;
    if (!findings->format[0] && film_parse_frame_line(line, &time)) {
        parse_word(line, " fmt:", findings->format);
        parse_numbers(after(line, " sar:"), findings->aspect, 2);
        parse_numbers(after(line, " s:"), findings->size, 2);
    }
    if (findings->format[0]) {
        parse_word(line, "color_range:", findings->range);
        parse_word(line, "color_space:", findings->matrix);
        parse_word(line, "color_primaries:", findings->primaries);
        parse_word(line, "color_trc:", findings->transfer);
    }
    if (!findings->has_siting && strstr(line, "Stream #0:") && strstr(line, ": Video: ")) {
        findings->has_siting = true;
        findings->siting = strstr(line, "topleft)") ? SITING_TOP_LEFT
                           : strstr(line, "left)")  ? SITING_LEFT
                                                    : SITING_CENTER;
    }
}

static bool describe_picture(Findings *findings) {
    Ffmpeg *ffmpeg = findings->ffmpeg;
    FfmpegCommand command = {""};
    film_add_input(findings->info, &command);
    film_add_passthrough(findings->info, &command);
    ffmpeg_add(&command, "-vf showinfo=checksum=0 -frames:v 1 -f null -");
    ffmpeg->listen = hear_of_picture;
    if (!ffmpeg_start(ffmpeg, "verbose", &command) || !ffmpeg_finish(ffmpeg)) {
        return false;
    }
    return (findings->size[0] > 0 && findings->size[1] > 0) || ffmpeg_report_failure(ffmpeg);
}

/* A pixel's width, if its height is 1. */
static double pixel_shape(const int64_t aspect[2]) {
    return aspect[0] > 0 && aspect[1] > 0 ? (double)aspect[0] / (double)aspect[1] : 1;
}

/* As in browsers, one side grows. */
static bool choose_size(const Findings *findings, YuvLayout *layout) {
    double shape = pixel_shape(findings->aspect);
    double width = number_round((double)findings->size[0] * fmax(shape, 1));
    double height = number_round((double)findings->size[1] / fmin(shape, 1));
    if (!check_size(findings, width, height)) {
        return false;
    }
    layout->width = (int)width;
    layout->height = (int)height;
    return true;
}

/* For the names like `yuv420p`, `yuvj422p` and `yuva444p10le`, which need no conversion by ffmpeg. */
static bool parse_planar_format(const char *name, YuvLayout *layout) {
    if (strncmp(name, "yuv", 3) != 0) {
        return false;
    }
    const char *sampling = name + 3 + (name[3] == 'a' || name[3] == 'j');
    if (strncmp(sampling, "420p", 4) != 0 && strncmp(sampling, "422p", 4) != 0 &&
        strncmp(sampling, "444p", 4) != 0) {
        return false;
    }
    char *end;
    long depth = strtol(sampling + 4, &end, 10);
    if (sampling[4] && (depth < 9 || depth > 16 || strcmp(end, "le") != 0)) {
        return false;
    }
    layout->depth = sampling[4] ? (int)depth : 8;
    layout->shift_x = sampling[1] == '2';
    layout->shift_y = sampling[2] == '0';
    layout->has_alpha = name[3] == 'a';
    return true;
}

static void choose_pixel_format(const Findings *findings, FilmInfo *info) {
    static const char *const rgb_parts[] = {"rgb", "bgr", "gbr", "pal", "gray", "ya", "mono", "xyz"};
    const char *name = findings->format;
    info->layout.is_full_range = strcmp(findings->range, "pc") == 0 || strncmp(name, "yuvj", 4) == 0;
    info->layout.siting = findings->siting;
    for (size_t i = 0; i < COUNT_OF(rgb_parts); i++) {
        info->is_rgb |= strstr(name, rgb_parts[i]) != NULL;
    }
    if (!parse_planar_format(name, &info->layout)) {
        name = info->is_rgb ? "rgba" : "yuv444p";
        parse_planar_format(name, &info->layout);
    }
    snprintf(info->pixel_format, sizeof info->pixel_format, "%s", name);
}

typedef struct {
    const char *name; /* ffmpeg's */
    uint8_t number;   /* in H.273 */
} Tag;

static uint8_t tag_number(const char *name, const Tag *tags, size_t count, uint8_t otherwise) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, tags[i].name) == 0) {
            return tags[i].number;
        }
    }
    return otherwise;
}

/* Chromium shows the primaries and curves of ordinary television as if they were sRGB's, so those are left
 * out. */
static void choose_color_space(const Findings *findings, FilmInfo *info) {
    static const Tag primaries[] = {{"bt470m", 4},    {"bt470bg", 5},   {"film", 8},      {"bt2020", 9},
                                    {"smpte428", 10}, {"smpte431", 11}, {"smpte432", 12}, {"ebu3213", 22}};
    static const Tag transfers[] = {{"bt470m", 4},     {"bt470bg", 5},   {"smpte240m", 7},    {"linear", 8},
                                    {"smpte2084", 16}, {"smpte428", 17}, {"arib-std-b67", 18}};
    info->primaries = tag_number(findings->primaries, primaries, COUNT_OF(primaries), SRGB_PRIMARIES);
    info->transfer = tag_number(findings->transfer, transfers, COUNT_OF(transfers), SRGB_TRANSFER);
}

/* As Chromium does, which takes the newer codecs for BT.601 at any size. */
static YuvMatrix guess_matrix(const Findings *findings) {
    double height = (double)findings->stored_height / fmin(pixel_shape(findings->stored_aspect), 1);
    return strcmp(findings->codec, "vp9") == 0 || strcmp(findings->codec, "av1") == 0
               ? YUV_BT601
               : yuv_guess_matrix((int)number_clamp(number_round(height), 0, INT32_MAX));
}

static void choose_matrix(const Findings *findings, FilmInfo *info) {
    const struct {
        const char *name;
        YuvMatrix matrix;
    } matrices[] = {
        {"bt709", YUV_BT709},           {"bt470bg", YUV_BT601},          {"smpte170m", YUV_BT601},
        {"fcc", {0.30F, 0.11F}},        {"smpte240m", {0.212F, 0.087F}}, {"bt2020nc", {0.2627F, 0.0593F}},
        {"bt2020c", {0.2627F, 0.0593F}}};
    /* ffmpeg's VP8 decoder names one matrix whatever the file says, but the primaries tell which is meant. */
    const char *matrix = strcmp(findings->codec, "vp8") == 0 ? findings->primaries : findings->matrix;
    info->layout.matrix = guess_matrix(findings);
    for (size_t i = 0; i < COUNT_OF(matrices); i++) {
        if (strcmp(matrix, matrices[i].name) == 0) {
            info->layout.matrix = matrices[i].matrix;
        }
    }
}

bool film_read_info(FilmInfo *info, Ffmpeg *ffmpeg) {
    Findings findings = {.info = info, .ffmpeg = ffmpeg};
    ffmpeg->context = &findings;
    /* Some old files say only when each packet is decoded. Their times are known only by decoding them. */
    bool listed = list_frames(&findings, false) && (!findings.lacks_times || list_frames(&findings, true));
    if (listed && findings.has_alpha_stream) {
        /* ffmpeg's own decoders for these ignore the alpha. */
        info->decoder = strcmp(findings.codec, "vp9") == 0   ? "libvpx-vp9"
                        : strcmp(findings.codec, "vp8") == 0 ? "libvpx"
                                                             : NULL;
    }
    bool described = listed && describe_picture(&findings) && choose_size(&findings, &info->layout);
    process_stop(&ffmpeg->process);
    ffmpeg->listen = NULL;
    ffmpeg->context = NULL;
    if (described) {
        order_frames(info);
        find_end(&findings);
        choose_pixel_format(&findings, info);
        choose_matrix(&findings, info);
        choose_color_space(&findings, info);
    }
    return described;
}
