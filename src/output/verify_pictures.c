/* Plays two image files side by side, and compares what they show. */
#include "base/number.h"
#include "codec/image_reader.h"
#include "output/verify_compare.h"

#include <inttypes.h>

#define SAME_TIME 1e-5     /* seconds; below the shortest delay that any format can hold */
#define GIF_ROUNDING 0.005 /* how far a GIF moves a frame's start */

typedef struct {
    ImageReader *reader;
    ImageFrame frame;
    double start, end; /* of `frame`: seconds, or in a format without timing, frames */
    bool is_over;
} Player;

typedef struct {
    Comparison *comparison;
    bool is_timed;
    Player found, wanted;
    Rect unchecked; /* outside it, the two pictures are known to agree */
} Screening;

static ImageReader *contents_reader(Contents contents, Diagnostics *diagnostics) {
    return contents.descriptor < 0 ? image_reader_from_memory("", contents.bytes, diagnostics)
                                   : image_reader_from_file("", contents.descriptor, diagnostics);
}

static bool player_advance(Screening *screening, Player *player) {
    ImageStatus status = image_reader_next(player->reader, &player->frame);
    player->start = player->end;
    player->is_over = status != IMAGE_FRAME;
    if (!player->is_over) {
        player->end += screening->is_timed ? player->frame.delay : 1;
        screening->unchecked = rect_union(screening->unchecked, player->frame.changed);
    }
    return status != IMAGE_FAILED && !cancel_requested(screening->comparison->cancel);
}

/* The number of the input's frame that is shown at `time`. */
static int64_t frame_at(const Screening *screening, double time) {
    const Comparison *comparison = screening->comparison;
    const FrameSource *source = comparison->source;
    if (!screening->is_timed) {
        return comparison->first_number + (int64_t)time;
    }
    time += SAME_TIME + (comparison->format == format_named(str_from("gif")) ? GIF_ROUNDING : 0);
    int64_t low = 0, high = source->count - 1;
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (source->type->time_of(source, middle) <= time) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return comparison->first_number + low;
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

static bool find_wrong_pixel(const Screening *screening, int *x, int *y) {
    const Pixmap *found = screening->found.frame.pixels, *wanted = screening->wanted.frame.pixels;
    Rect area = screening->unchecked;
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
static void describe_pixel(Screening *screening, int x, int y) {
    const Player *found = &screening->found, *wanted = &screening->wanted;
    Buffer *out = &screening->comparison->difference;
    double time = fmax(found->start, wanted->start);
    char text[NUMBER_TEXT_SIZE];
    buffer_format(out, "frame %" PRId64 " differs", frame_at(screening, time));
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
static bool describe_length(Screening *screening) {
    Player *found = &screening->found, *wanted = &screening->wanted;
    bool is_short = found->is_over;
    for (Player *longer = is_short ? wanted : found; !longer->is_over;) {
        if (!player_advance(screening, longer)) {
            return false;
        }
    }
    Buffer *out = &screening->comparison->difference;
    int64_t frame = frame_at(screening, fmin(found->end, wanted->end));
    char has[NUMBER_TEXT_SIZE], needs[NUMBER_TEXT_SIZE];
    if (screening->is_timed) {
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

static void compare_plays(const Screening *screening) {
    int found = image_reader_plays(screening->found.reader);
    int wanted = image_reader_plays(screening->wanted.reader);
    Buffer *out = &screening->comparison->difference;
    if (screening->is_timed && found != wanted) {
        buffer_append_text(out, "the play count differs: it plays ");
        plays_append(out, found);
        buffer_append_text(out, " instead of ");
        plays_append(out, wanted);
    }
}

static bool screening_run(Screening *screening) {
    Player *found = &screening->found, *wanted = &screening->wanted;
    bool ok = player_advance(screening, found) && player_advance(screening, wanted);
    while (ok && !found->is_over && !wanted->is_over) {
        int x, y;
        if (find_wrong_pixel(screening, &x, &y)) {
            describe_pixel(screening, x, y);
            return true;
        }
        screening->unchecked = (Rect){0};
        double lead = found->end - wanted->end;
        ok = (lead > SAME_TIME || player_advance(screening, found)) &&
             (lead < -SAME_TIME || player_advance(screening, wanted));
    }
    if (ok && found->is_over && wanted->is_over) {
        compare_plays(screening);
        return true;
    }
    return ok && describe_length(screening);
}

static bool sizes_agree(const Screening *screening) {
    const ImageReader *found = screening->found.reader, *wanted = screening->wanted.reader;
    if (image_reader_width(found) == image_reader_width(wanted) &&
        image_reader_height(found) == image_reader_height(wanted)) {
        return true;
    }
    buffer_format(&screening->comparison->difference,
                  "frame %" PRId64 " differs in size: it is %dx%d instead of %dx%d",
                  screening->comparison->first_number, image_reader_width(found), image_reader_height(found),
                  image_reader_width(wanted), image_reader_height(wanted));
    return false;
}

bool compare_pictures(Comparison *comparison) {
    Screening screening = {.comparison = comparison, .is_timed = !comparison->format->still};
    screening.wanted.reader = contents_reader(comparison->wanted, comparison->scratch);
    if (screening.wanted.reader) {
        screening.found.reader = contents_reader(comparison->found, comparison->scratch);
    }
    bool ok = screening.found.reader && (!sizes_agree(&screening) || screening_run(&screening));
    image_reader_free(screening.found.reader);
    image_reader_free(screening.wanted.reader);
    return ok;
}
