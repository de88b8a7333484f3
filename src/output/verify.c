/* Finds the first difference between an output that exists and the one that would be written. Files whose
 * bytes differ are decoded, since only what they show must agree. */
#include "output/verify.h"

#include "base/json.h"
#include "base/limits.h"
#include "base/number.h"
#include "codec/byte_stream.h"
#include "frames/filters.h"
#include "platform/thread.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define NO_FILE INT64_MAX
#define BLOCK_BYTES 16384
#define SAME_TIME 1e-5 /* seconds; below the shortest delay that any format can hold */

/* A regular file, or with a negative descriptor, bytes in memory. */
typedef struct {
    int descriptor;
    Str bytes;
    uint64_t size;
} Contents;

/* Compares the file that exists with the one that would be written. Each compare_ function returns false when
 * it could not tell: it was cancelled, or `scratch` holds an error. */
typedef struct {
    Contents found, wanted;
    const Format *format;      /* NULL for a sheet's JSON */
    bool is_timed;             /* the file is an animation with delays */
    const FrameSource *source; /* what `wanted` was made from */
    int64_t first_number;      /* of the file's first frame */
    const EncoderSetup *setup; /* likewise; NULL for a sequence or JSON */
    uint64_t max_size;         /* 0 for any */
    Cancel cancel;
    Diagnostics *scratch; /* takes what the decoders say */
    Buffer difference;    /* a sentence; empty when there is none */
} Comparison;

/* False without memory. The stream must be freed either way. */
static bool contents_stream(Contents contents, ByteStream *stream) {
    if (contents.descriptor < 0) {
        byte_stream_from_memory(stream, contents.bytes);
        return true;
    }
    return byte_stream_from_file(stream, contents.descriptor, contents.size);
}

static bool contents_read(Contents contents, uint64_t offset, char *out, size_t count) {
    if (contents.descriptor < 0) {
        memcpy(out, contents.bytes.data + offset, count);
        return true;
    }
    size_t got;
    return descriptor_read_at(contents.descriptor, offset, out, count, &got) == 0 && got == count;
}

/* Whether both start with the same `size` bytes. */
static bool contents_agree(Contents a, Contents b, uint64_t size) {
    char left[BLOCK_BYTES], right[BLOCK_BYTES];
    bool agree = a.size >= size && b.size >= size;
    for (uint64_t offset = 0; agree && offset < size; offset += BLOCK_BYTES) {
        size_t count = size - offset < BLOCK_BYTES ? (size_t)(size - offset) : BLOCK_BYTES;
        agree = contents_read(a, offset, left, count) && contents_read(b, offset, right, count) &&
                memcmp(left, right, count) == 0;
    }
    return agree;
}

typedef struct {
    ImageReader *reader;
    ImageFrame frame;
    double start, end; /* of `frame`: seconds, or in a format without timing, frames */
    bool is_over;
} Player;

/* Two image files, played side by side. */
typedef struct {
    Comparison *comparison;
    Player found, wanted;
    Rect unchecked; /* outside it, the two pictures are known to agree */
} Playback;

static ImageReader *contents_reader(Contents contents, Diagnostics *diagnostics) {
    return contents.descriptor < 0
               ? image_reader_from_memory("", contents.bytes, IMAGE_ALLOW_NOTHING, diagnostics)
               : image_reader_from_file("", contents.descriptor, IMAGE_ALLOW_NOTHING, diagnostics);
}

static bool player_advance(Playback *playback, Player *player) {
    ImageStatus status = image_reader_next(player->reader, &player->frame);
    player->start = player->end;
    player->is_over = status != IMAGE_FRAME;
    if (!player->is_over) {
        player->end += playback->comparison->is_timed ? player->frame.delay : 1;
        playback->unchecked = rect_union(playback->unchecked, player->frame.changed);
    }
    return status != IMAGE_FAILED && !cancel_requested(playback->comparison->cancel);
}

/* The number of the input's frame that is shown at `time`. */
static int64_t frame_at(const Playback *playback, double time) {
    const Comparison *comparison = playback->comparison;
    if (!comparison->is_timed) {
        return comparison->first_number + (int64_t)time;
    }
    /* Rounding the delays may have moved a frame's start by half a step. */
    time += SAME_TIME + comparison->format->time_step / 2;
    return comparison->first_number + frame_showing_at(comparison->source, time);
}

static const char *seconds_text(double seconds, char out[NUMBER_TEXT_SIZE]) {
    return number_text(number_round(seconds * 1e5) / 1e5, out);
}

static Pixel pixel_as_seen(Pixel pixel) {
    return pixel_alpha(pixel) == 0 ? 0 : pixel;
}

static uint32_t pixel_as_written(Pixel pixel) {
    return __builtin_bswap32(pixel_as_seen(pixel));
}

static bool find_wrong_pixel(const Playback *playback, int *x, int *y) {
    const Pixmap *found = playback->found.frame.pixels, *wanted = playback->wanted.frame.pixels;
    Rect area = playback->unchecked;
    for (*y = area.top; *y < area.bottom; ++*y) {
        const Pixel *a = pixmap_row(found, *y), *b = pixmap_row(wanted, *y);
        for (*x = area.left; *x < area.right; ++*x) {
            if (a[*x] != b[*x] && pixel_as_seen(a[*x]) != pixel_as_seen(b[*x])) {
                return true;
            }
        }
    }
    return false;
}

/* When only one of the two has just changed its picture, the timing is the likelier fault. */
static void describe_pixel(Playback *playback, int x, int y) {
    const Player *found = &playback->found, *wanted = &playback->wanted;
    Buffer *out = &playback->comparison->difference;
    double time = fmax(found->start, wanted->start);
    char text[NUMBER_TEXT_SIZE];
    buffer_format(out, "frame %" PRId64 " differs", frame_at(playback, time));
    if (fabs(found->start - wanted->start) > SAME_TIME) {
        buffer_format(out, " in timing: at %s s the picture %s, and", seconds_text(time, text),
                      found->start > wanted->start ? "changes but should stay" : "stays but should change");
    } else {
        buffer_append_byte(out, ':');
    }
    buffer_format(out, " the pixel at (%d, %d) is #%08" PRIx32 " instead of #%08" PRIx32, x, y,
                  pixel_as_written(pixmap_row(found->frame.pixels, y)[x]),
                  pixel_as_written(pixmap_row(wanted->frame.pixels, y)[x]));
}

/* One of the two is over, and the other is not. */
static bool describe_length(Playback *playback) {
    Player *found = &playback->found, *wanted = &playback->wanted;
    bool is_short = found->is_over;
    for (Player *longer = is_short ? wanted : found; !longer->is_over;) {
        if (!player_advance(playback, longer)) {
            return false;
        }
    }
    Buffer *out = &playback->comparison->difference;
    int64_t frame = frame_at(playback, fmin(found->end, wanted->end));
    char has[NUMBER_TEXT_SIZE], needs[NUMBER_TEXT_SIZE];
    if (playback->comparison->is_timed) {
        buffer_format(out, "frame %" PRId64 " differs in timing: the file ends after %s s instead of %s s",
                      frame, seconds_text(found->end, has), seconds_text(wanted->end, needs));
    } else {
        buffer_format(out, "frame %" PRId64 " is %s: the number of frames is %" PRId64 " instead of %" PRId64,
                      frame, is_short ? "missing" : "extra", (int64_t)found->end, (int64_t)wanted->end);
    }
    return true;
}

static void plays_append(Buffer *out, int plays) {
    if (plays == 0) {
        buffer_append_text(out, "forever");
    } else {
        buffer_format(out, "%d time%s", plays, plays == 1 ? "" : "s");
    }
}

static void compare_plays(const Playback *playback) {
    int found = image_reader_plays(playback->found.reader);
    int wanted = image_reader_plays(playback->wanted.reader);
    Buffer *out = &playback->comparison->difference;
    if (playback->comparison->is_timed && found != wanted) {
        buffer_append_text(out, "the play count differs: it plays ");
        plays_append(out, found);
        buffer_append_text(out, " instead of ");
        plays_append(out, wanted);
    }
}

/* A still that carries no delay passes, as earlier releases wrote none. */
static bool still_delays_agree(const Playback *playback) {
    double found = playback->found.frame.still_delay, wanted = playback->wanted.frame.still_delay;
    if (found == 0 || fabs(found - wanted) <= SAME_TIME) {
        return true;
    }
    Buffer *out = &playback->comparison->difference;
    char text[NUMBER_TEXT_SIZE];
    buffer_format(out, "frame %" PRId64 " differs in timing: it carries a delay of %s s instead of ",
                  playback->comparison->first_number, seconds_text(found, text));
    buffer_format(out, "%s%s", wanted > 0 ? seconds_text(wanted, text) : "none", wanted > 0 ? " s" : "");
    return false;
}

static bool playback_run(Playback *playback) {
    Player *found = &playback->found, *wanted = &playback->wanted;
    bool ok = player_advance(playback, found) && player_advance(playback, wanted);
    while (ok && !found->is_over && !wanted->is_over) {
        int x, y;
        if (find_wrong_pixel(playback, &x, &y)) {
            describe_pixel(playback, x, y);
            return true;
        }
        if (!still_delays_agree(playback)) {
            return true;
        }
        playback->unchecked = (Rect){0};
        double lead = found->end - wanted->end;
        ok = (lead > SAME_TIME || player_advance(playback, found)) &&
             (lead < -SAME_TIME || player_advance(playback, wanted));
    }
    if (ok && found->is_over && wanted->is_over) {
        compare_plays(playback);
        return true;
    }
    return ok && describe_length(playback);
}

static bool sizes_agree(const Playback *playback) {
    const ImageReader *found = playback->found.reader, *wanted = playback->wanted.reader;
    if (image_reader_width(found) == image_reader_width(wanted) &&
        image_reader_height(found) == image_reader_height(wanted)) {
        return true;
    }
    buffer_format(&playback->comparison->difference,
                  "frame %" PRId64 " differs in size: it is %dx%d instead of %dx%d",
                  playback->comparison->first_number, image_reader_width(found), image_reader_height(found),
                  image_reader_width(wanted), image_reader_height(wanted));
    return false;
}

static bool compare_pictures(Comparison *comparison) {
    Playback playback = {.comparison = comparison};
    playback.wanted.reader = contents_reader(comparison->wanted, comparison->scratch);
    if (playback.wanted.reader) {
        playback.found.reader = contents_reader(comparison->found, comparison->scratch);
    }
    bool ok = playback.found.reader && (!sizes_agree(&playback) || playback_run(&playback));
    image_reader_free(playback.found.reader);
    image_reader_free(playback.wanted.reader);
    return ok;
}

typedef struct {
    int64_t frame, line;
    bool is_separator; /* the line so far is a form feed */
} TextPlace;

/* Git may check text out with CRLF. */
static int text_take(ByteStream *stream) {
    int byte = byte_stream_take(stream);
    return byte == '\r' && byte_stream_peek(stream) == '\n' ? byte_stream_take(stream) : byte;
}

static void describe_text(Buffer *out, TextPlace place, int found, int wanted) {
    if ((found < 0 && wanted == '\f') || (found == '\f' && wanted < 0)) {
        buffer_format(out, "frame %" PRId64 " is %s", place.frame + 1, found < 0 ? "missing" : "extra");
    } else {
        buffer_format(out, "frame %" PRId64 " differs in its line %" PRId64, place.frame, place.line);
    }
}

static void streams_compare(Comparison *comparison, ByteStream *found, ByteStream *wanted) {
    TextPlace place = {comparison->first_number, 1, false};
    for (int byte = 0; byte >= 0;) {
        byte = text_take(wanted);
        int other = text_take(found);
        if (other != byte && !comparison->format->is_text) {
            buffer_format(&comparison->difference, "it differs in its line %" PRId64, place.line);
            return;
        }
        if (other != byte) {
            describe_text(&comparison->difference, place, other, byte);
            return;
        }
        if (byte == '\n') {
            place.frame += place.is_separator;
            place.line = place.is_separator ? 1 : place.line + 1;
        }
        place.is_separator = byte == '\f';
    }
}

static bool stream_is_sound(const ByteStream *stream, Diagnostics *diagnostics) {
    if (stream->error) {
        report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot read the file: %s",
                    error_text(stream->error).text);
    }
    return !stream->error;
}

static bool compare_text(Comparison *comparison) {
    ByteStream found = {0}, wanted = {0};
    bool ok = (contents_stream(comparison->found, &found) && contents_stream(comparison->wanted, &wanted)) ||
              report_no_memory(comparison->scratch);
    if (ok) {
        streams_compare(comparison, &found, &wanted);
        ok = stream_is_sound(&found, comparison->scratch) && stream_is_sound(&wanted, comparison->scratch);
    }
    byte_stream_free(&found);
    byte_stream_free(&wanted);
    return ok;
}

static const Json *contents_json(Contents contents, Arena *tree_arena, Diagnostics *diagnostics) {
    if (contents.size > LIMIT_FILE_BYTES) {
        report_file(diagnostics, SEVERITY_ERROR, NULL,
                    "its bytes differ, and it is past the limit of %zu MiB for JSON", LIMIT_FILE_BYTES >> 20);
        return NULL;
    }
    Arena arena = {0};
    ByteStream stream = {0};
    const Source *source = NULL;
    char *bytes = arena_alloc(&arena, contents.size + 1);
    if (!bytes || !contents_stream(contents, &stream)) {
        report_no_memory(diagnostics);
    } else if (byte_stream_read(&stream, bytes, contents.size) || stream_is_sound(&stream, diagnostics)) {
        source = source_decode(&arena, "", (Str){bytes, contents.size}, diagnostics);
    }
    const Json *tree = source ? json_read(source, tree_arena, diagnostics) : NULL;
    byte_stream_free(&stream);
    arena_free(&arena);
    return tree;
}

static const Json *first_frame(const Json *atlas) {
    const Json *frames = json_member(atlas, "frames");
    return frames && frames->count > 0 ? frames->first : NULL;
}

static void trees_compare(Comparison *comparison, const Json *found, const Json *wanted) {
    const Json *has = first_frame(found);
    const Json *needs = first_frame(wanted);
    int64_t frame = comparison->first_number;
    for (; has && needs && json_equal(has, needs); has = has->next, needs = needs->next) {
        frame++;
    }
    if (has || needs) {
        buffer_format(&comparison->difference, "frame %" PRId64 " %s", frame,
                      !has     ? "is missing"
                      : !needs ? "is extra"
                               : "differs in its place, size or duration");
    } else if (!json_equal(wanted, found)) {
        buffer_append_text(&comparison->difference, "it differs outside its `frames`");
    }
}

static bool compare_atlas(Comparison *comparison) {
    Arena arena = {0};
    const Json *wanted = contents_json(comparison->wanted, &arena, comparison->scratch);
    const Json *found = wanted ? contents_json(comparison->found, &arena, comparison->scratch) : NULL;
    bool ok = found != NULL;
    if (ok) {
        trees_compare(comparison, found, wanted);
    }
    arena_free(&arena);
    return ok;
}

static bool compare_decoded(Comparison *comparison) {
    if (!comparison->format) {
        return compare_atlas(comparison);
    }
    /* Nothing here plays an animated SVG, so its markup must agree. */
    if (comparison->format->is_text || comparison->format->takes_shapes) {
        return compare_text(comparison);
    }
    const ImageDecoder *decoder = comparison->format->decoder;
    if (!decoder) {
        buffer_append_text(&comparison->difference, "its bytes differ");
        return true;
    }
    /* The image reader would take the same pictures in any other format too. */
    char head[IMAGE_SNIFF_BYTES];
    size_t length = comparison->found.size < sizeof head ? (size_t)comparison->found.size : sizeof head;
    if (!contents_read(comparison->found, 0, head, length) || !decoder->sniff((Str){head, length})) {
        buffer_format(&comparison->difference, "it is not in the %s format", comparison->format->name);
        return true;
    }
    return compare_pictures(comparison);
}

/* A file that cannot be decoded differs, and so does a damaged one, of which a decoder only warns. False when
 * cancelled. */
static bool compare_contents(Comparison *comparison) {
    Contents found = comparison->found, wanted = comparison->wanted;
    if (found.size == wanted.size && contents_agree(found, wanted, found.size)) {
        return true;
    }
    bool is_compared = compare_decoded(comparison);
    for (size_t i = 0; i < diagnostics_count(comparison->scratch); i++) {
        const Diagnostic *diagnostic = diagnostics_at(comparison->scratch, i);
        if (diagnostic->severity != SEVERITY_NOTE) {
            buffer_clear(&comparison->difference);
            buffer_format(&comparison->difference, "it cannot be decoded: %s", diagnostic->message);
            return true;
        }
    }
    return is_compared;
}

/* Releases choose a GIF's colours differently, so a file that differs may yet be up to date. */
static bool excuse_difference(Comparison *comparison, const char *path) {
    char head[FORMAT_PALETTE_BYTES];
    LikenessRequest request = {
        .head = {head, comparison->found.size < sizeof head ? comparison->found.size : sizeof head},
        .has_budget = comparison->max_size > 0,
        .cancel = comparison->cancel};
    if (!contents_read(comparison->found, 0, head, request.head.length) ||
        !comparison->format->decoder->sniff(request.head)) {
        return true;
    }
    request.reader = contents_reader(comparison->found, comparison->scratch);
    bool is_alike = false;
    bool ok = !request.reader || comparison->format->judge_likeness(comparison->setup, &request, &is_alike);
    image_reader_free(request.reader);
    if (is_alike && diagnostics_count(comparison->scratch) == 0) {
        buffer_clear(&comparison->difference);
        diagnostic_hint(
            report_file(comparison->setup->pump->diagnostics, SEVERITY_NOTE, path,
                        "it shows the right frames, in colours that this release would choose differently"),
            "to have it compared pixel by pixel, render it again");
    }
    return ok;
}

static bool compare_output(Comparison *comparison, const char *path) {
    if (comparison->max_size > 0 && comparison->found.size > comparison->max_size) {
        buffer_format(&comparison->difference, "it has %" PRIu64 " bytes, and `--max-size` allows %" PRIu64,
                      comparison->found.size, comparison->max_size);
        return true;
    }
    return compare_contents(comparison) &&
           (comparison->difference.length == 0 || !comparison->setup || !comparison->format->judge_likeness ||
            excuse_difference(comparison, path));
}

static bool compare_file(Comparison *comparison, const char *path) {
    FileStatus status;
    int descriptor;
    int error = file_open(path, OPEN_NO_WAIT, &descriptor);
    error = error ? error : descriptor_status(descriptor, &status);
    bool ok = true;
    if (!error) {
        comparison->found = (Contents){.descriptor = descriptor, .size = status.size};
        ok = compare_output(comparison, path);
    } else if (error == ENOENT) {
        buffer_format(&comparison->difference, "frame %" PRId64 " is missing: there is no such file",
                      comparison->first_number);
    } else {
        buffer_format(&comparison->difference, "it cannot be read: %s", error_text(error).text);
    }
    descriptor_close(descriptor);
    return ok;
}

struct Verifier {
    const Destination *destination;
    const FrameSource *source;
    Cancel cancel;
    Diagnostics *diagnostics;
    const Sink *sink; /* NULL for a sequence */
    const EncoderSetup *setup;
    uint64_t max_size;

    Mutex lock;                 /* a sequence's frames come on many threads, in any order */
    _Atomic int64_t first_file; /* the lowest index that differs */
    Buffer difference;          /* of that file */
};

Verifier *verifier_create(const Destination *destination, const FrameSource *source, Cancel cancel,
                          Diagnostics *diagnostics) {
    Verifier *verifier = calloc(1, sizeof *verifier);
    if (!verifier) {
        report_no_memory(diagnostics);
        return NULL;
    }
    mutex_init(&verifier->lock);
    verifier->destination = destination;
    verifier->source = source;
    verifier->cancel = cancel;
    verifier->diagnostics = diagnostics;
    verifier->first_file = NO_FILE;
    return verifier;
}

void verifier_expect(Verifier *verifier, const EncoderSetup *setup, uint64_t max_size) {
    verifier->setup = setup;
    verifier->max_size = max_size;
}

void verifier_free(Verifier *verifier) {
    if (verifier) {
        mutex_destroy(&verifier->lock);
        buffer_free(&verifier->difference);
        free(verifier);
    }
}

/* Takes over `difference`. */
static void verifier_keep(Verifier *verifier, int64_t index, Buffer difference) {
    mutex_lock(&verifier->lock);
    if (difference.length > 0 && index < verifier->first_file) {
        Buffer later = verifier->difference;
        verifier->difference = difference;
        verifier->first_file = index;
        difference = later;
    }
    mutex_unlock(&verifier->lock);
    buffer_free(&difference);
}

/* `destinations_check` has found that the names fit. */
static const char *verifier_file(const Verifier *verifier, int64_t index, char out[PATH_MAX]) {
    const Destination *destination = verifier->destination;
    if (!destination->is_sequence) {
        return destination->path;
    }
    destination_file(destination, destination->first_number + index, out);
    return out;
}

static bool verifier_compare(Verifier *verifier, int64_t index, Contents wanted, Cancel cancel) {
    Comparison comparison = {.wanted = wanted,
                             .format = verifier->destination->format,
                             .is_timed =
                                 verifier->destination->format && !destination_still(verifier->destination),
                             .source = verifier->source,
                             .first_number = verifier->source->first_number + index,
                             .setup = verifier->setup,
                             .max_size = verifier->max_size,
                             .cancel = cancel,
                             .scratch = diagnostics_create()};
    if (!comparison.scratch) {
        return report_no_memory(verifier->diagnostics);
    }
    char path[PATH_MAX];
    bool ok = compare_file(&comparison, verifier_file(verifier, index, path));
    bool has_memory = !comparison.difference.failed && (ok || cancel_requested(cancel));
    verifier_keep(verifier, index, comparison.difference);
    diagnostics_free(comparison.scratch);
    return has_memory ? ok : report_no_memory(verifier->diagnostics);
}

static bool verifier_take_frame(void *context, int64_t index, Str bytes) {
    Verifier *verifier = context;
    return index > verifier->first_file ||
           verifier_compare(verifier, index, (Contents){-1, bytes, bytes.length}, (Cancel){0});
}

FileSequence *verifier_open_sequence(Verifier *verifier) {
    return file_sequence_divert(verifier_take_frame, verifier, verifier->diagnostics);
}

Sink *verifier_open_sink(Verifier *verifier) {
    Sink *sink = sink_open_scratch(verifier->cancel, verifier->diagnostics);
    verifier->sink = sink;
    return sink;
}

/* A render would remove it. */
static bool report_stale_frame(const Verifier *verifier, const Destinations *all) {
    char path[PATH_MAX];
    int64_t number = destination_find_stale(verifier->destination, all, path);
    if (number < 0) {
        return false;
    }
    report_file(verifier->diagnostics, SEVERITY_ERROR, path,
                "frame %" PRId64 " is extra: it is left from a longer render", number);
    return true;
}

bool verifier_finish(Verifier *verifier, const Destinations *all) {
    if (verifier->sink) {
        Contents wanted = {.descriptor = sink_scratch_descriptor(verifier->sink),
                           .size = sink_size(verifier->sink)};
        if (!verifier_compare(verifier, 0, wanted, verifier->cancel)) {
            return false;
        }
    }
    if (verifier->first_file == NO_FILE) {
        return !report_stale_frame(verifier, all);
    }
    char path[PATH_MAX];
    diagnostic_hint(report_file(verifier->diagnostics, SEVERITY_ERROR,
                                verifier_file(verifier, verifier->first_file, path), "%.*s",
                                STR_ARGS(buffer_str(&verifier->difference))),
                    "to bring it up to date, run the same command without `--verify`");
    return false;
}
