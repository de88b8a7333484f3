/* Whether a GIF whose colours were chosen in another way, as by an earlier release, shows a source's frames.
 *
 * It cannot be compared with what we would write, so it is held to what every release has kept to: the timing
 * and the clear pixels are right, fills are exact, no pixel is far off, and each colour is near the average
 * of those that it stands for. */
#include "codec/gif/gif.h"

#include "codec/gif/reducer.h"
#include "codec/gif/timing.h"
#include "codec/palette/flat.h"

#include <math.h>
#include <stdlib.h>

/* These are distances, not squared. */
#define FURTHEST 90       /* from the true colour, without a limit on colours */
#define BEYOND_NEAREST 24 /* with a limit: how much further than the nearest of the file's colours */
#define MOST_BIAS 8       /* from a colour to the average of those that it stands for */

#define MOST_SPREADS 2 /* standard deviations of those colours, that a bias may have besides */
#define LEAST_VOTES 64 /* pixels, for their average to count */
#define CHECKED_FILLS 64
#define BUDGET_LOSSY 200 /* the most that a budget gives up… */
#define BUDGET_GAP 55    /* …and the longest, in cs, that it leaves out frames for */
#define MOST_COLORS 65536

/* What one of the file's colours stands for. */
typedef struct {
    int64_t count, sums[3];
    double error;   /* the sum of their squared distances from it */
    Pixel furthest; /* of them */
} Votes;

typedef struct {
    const LikenessRequest *request;
    const EncoderSetup *setup;
    GifTiming timing;
    Viewer *viewer;
    Matte matte;
    ImageFrame found;
    int64_t start, end; /* of `found`, in cs */
    Rect unchecked;
    double slack; /* the distance that lossy compression adds */
    Histogram flats, fills, true_colors;
    Histogram colors; /* of the file, in the order of `votes` */
    Votes *votes;
    Histogram strays; /* the true colours, each with the greatest squared error that it was shown with */
    bool is_alike;    /* so far */
    bool is_faithful; /* as a file without a limit on colours is */
} Likeness;

static bool may_limit_colors(const Likeness *likeness) {
    return likeness->request->has_budget || likeness->setup->options->quality.colors > 0;
}

static void vote(Likeness *likeness, Pixel shown, Pixel color, int count) {
    const HistogramItem *known = histogram_find(&likeness->colors, shown);
    size_t place = known ? (size_t)(known - likeness->colors.items) : likeness->colors.count;
    if (place == MOST_COLORS) {
        return;
    }
    histogram_add(&likeness->colors, shown, 0);
    Votes *votes = &likeness->votes[place];
    int error = pixel_distance(shown, color);
    if (votes->count == 0 || error > pixel_distance(shown, votes->furthest)) {
        votes->furthest = color;
    }
    votes->count += count;
    votes->error += (double)count * error;
    for (int c = 0; c < 3; c++) {
        votes->sums[c] += (int64_t)count * pixel_channel(color, c);
    }
}

static bool is_large_fill(const Likeness *likeness, Pixel color) {
    const HistogramItem *fill = histogram_find(&likeness->fills, color);
    return fill && fill - likeness->fills.items < CHECKED_FILLS;
}

/* A run of `count` pixels shows `shown` for `color`. A speck of a dither may be any entry. */
static void judge_run(Likeness *likeness, Pixel shown, Pixel color, int count, bool is_speck) {
    if (!shown || !color) {
        likeness->is_alike &= shown == color;
        return;
    }
    vote(likeness, shown, color, count);
    int error = pixel_distance(shown, color);
    likeness->is_faithful &= error == 0 || ((is_speck || sqrt(error) <= FURTHEST + likeness->slack) &&
                                            !(count >= FLAT_SIDE && is_large_fill(likeness, color)));
    if (error > BEYOND_NEAREST * BEYOND_NEAREST && may_limit_colors(likeness) && !is_speck) {
        const HistogramItem *known = histogram_find(&likeness->strays, color);
        uint64_t worst = known ? known->weight : 0;
        histogram_add(&likeness->strays, color, (uint64_t)error > worst ? (uint64_t)error - worst : 0);
    }
}

static bool is_among_equals(const Pixmap *picture, int x, int y) {
    if (x == 0 || y == 0 || x + 1 == picture->width || y + 1 == picture->height) {
        return false;
    }
    const Pixel *at = pixmap_row(picture, y) + x;
    return at[-1] == *at && at[1] == *at && at[-picture->width] == *at && at[picture->width] == *at;
}

static void judge_picture(Likeness *likeness, const Pixmap *truth) {
    Rect area = likeness->unchecked;
    likeness->unchecked = (Rect){0};
    if (rect_is_empty(area)) {
        return;
    }
    histogram_clear(&likeness->flats);
    histogram_clear(&likeness->fills);
    flat_colors_find(truth, pixmap_rect(truth), &likeness->flats);
    flat_colors_drop_bands(truth, &likeness->flats, &likeness->fills);
    histogram_sort(&likeness->fills);
    histogram_collect(&likeness->true_colors, truth, area);
    for (int y = area.top; y < area.bottom; y++) {
        const Pixel *shown = pixmap_row(likeness->found.pixels, y), *row = pixmap_row(truth, y);
        for (int x = area.left, end = x; x < area.right; x = end) {
            while (end < area.right && shown[end] == shown[x] && row[end] == row[x]) {
                end++;
            }
            bool is_speck =
                likeness->setup->options->quality.dither && !is_among_equals(likeness->found.pixels, x, y);
            judge_run(likeness, pixel_solid(shown[x]), pixel_solid(row[x]), end - x, is_speck);
        }
    }
}

/* False at the file's end, or if it is damaged. */
static bool play_next(Likeness *likeness) {
    if (image_reader_next(likeness->request->reader, &likeness->found) != IMAGE_FRAME) {
        return false;
    }
    likeness->start = likeness->end;
    likeness->end += llround(likeness->found.delay * 100);
    likeness->unchecked = rect_union(likeness->unchecked, likeness->found.changed);
    return true;
}

/* False on a failure, which is reported, and when cancelled. */
static bool judge_frame(Likeness *likeness, int64_t position, int64_t start, int64_t end) {
    FrameSource *source = likeness->setup->source;
    while (likeness->is_alike && likeness->end <= start) {
        likeness->is_alike = play_next(likeness);
    }
    bool may_be_left_out = likeness->request->has_budget && position + 1 < likeness->timing.count &&
                           likeness->start < start && start - likeness->start < BUDGET_GAP;
    if (!likeness->is_alike || may_be_left_out) {
        return true;
    }
    Snapshot *snapshot = source->type->take(source, gif_timing_frame(&likeness->timing, position));
    Picture picture = {0};
    if (!snapshot || !source->type->show(likeness->viewer, snapshot, &picture)) {
        return false;
    }
    const Pixmap *truth = matte_apply(&likeness->matte, &picture);
    if (!truth) {
        return report_no_memory(likeness->setup->pump->diagnostics);
    }
    likeness->unchecked = rect_union(likeness->unchecked, damage_bounds(&picture.damage));
    judge_picture(likeness, truth);
    while (likeness->is_alike && likeness->end < end) {
        likeness->is_alike = play_next(likeness);
        judge_picture(likeness, truth);
    }
    return !cancel_requested(likeness->request->cancel);
}

/* Palettes come from samples, so a colour with no close neighbour also stands for rare ones that they missed,
 * which may all lie to one side. A changed fill has no spread, and a changed shape has pixels that another
 * colour suits better, so neither gains by this. `bias` is squared. */
static double bias_leeway(const Likeness *likeness, size_t place, double bias) {
    const Votes *votes = &likeness->votes[place];
    const HistogramItem *colors = likeness->colors.items;
    double leeway = MOST_SPREADS * MOST_SPREADS * fmax(votes->error / (double)votes->count - bias, 0);
    int own = pixel_distance(votes->furthest, colors[place].color), nearest = own;
    for (size_t i = 0; i < likeness->colors.count; i++) {
        int distance = pixel_distance(votes->furthest, colors[i].color);
        nearest = distance < nearest ? distance : nearest;
        leeway = i == place ? leeway : fmin(leeway, pixel_distance(colors[i].color, colors[place].color));
    }
    return sqrt(own) <= sqrt(nearest) + BEYOND_NEAREST ? sqrt(leeway) : 0;
}

static bool colors_are_unbiased(const Likeness *likeness, double most) {
    for (size_t i = 0; i < likeness->colors.count; i++) {
        const Votes *votes = &likeness->votes[i];
        double bias = 0;
        for (int c = 0; c < 3; c++) {
            double off = (double)votes->sums[c] / (double)votes->count -
                         pixel_channel(likeness->colors.items[i].color, c);
            bias += off * off;
        }
        if (votes->count >= LEAST_VOTES && bias > most * most &&
            sqrt(bias) > most + bias_leeway(likeness, i, bias)) {
            return false;
        }
    }
    return true;
}

/* For a file with one palette. */
static bool strays_are_near_enough(const Likeness *likeness, double *furthest) {
    Palette palette = {0};
    for (size_t i = 0; i < likeness->colors.count; i++) {
        palette_add(&palette, likeness->colors.items[i].color);
    }
    PaletteSearch search;
    palette_search_init(&search, &palette);
    for (size_t i = 0; i < likeness->strays.count; i++) {
        HistogramItem stray = likeness->strays.items[i];
        double nearest = sqrt(palette_search(&search, stray.color, 0).distance);
        *furthest = fmax(*furthest, nearest);
        if (sqrt((double)stray.weight) > nearest + BEYOND_NEAREST + likeness->slack) {
            return false;
        }
    }
    return true;
}

static bool colors_are_alike(const Likeness *likeness) {
    Quality quality = likeness->setup->options->quality;
    size_t limit =
        quality.colors > 0 && quality.colors < PALETTE_COLORS ? (size_t)quality.colors : PALETTE_COLORS;
    bool has_one_palette = likeness->colors.count <= limit;
    if ((quality.colors > 0 && !has_one_palette) ||
        (likeness->true_colors.count <= limit && likeness->slack == 0)) {
        return false; /* in the second case, every release keeps the colours */
    }
    double bias = MOST_BIAS + likeness->slack / 2, furthest = 0;
    if (likeness->is_faithful && colors_are_unbiased(likeness, quality.dither ? FURTHEST : bias)) {
        return true;
    }
    return may_limit_colors(likeness) && has_one_palette && strays_are_near_enough(likeness, &furthest) &&
           colors_are_unbiased(likeness, quality.dither ? FURTHEST + furthest : bias + furthest / 4);
}

static bool judge_frames(Likeness *likeness) {
    int64_t start = 0;
    for (int64_t i = 0; i < likeness->timing.count && likeness->is_alike; i++) {
        int64_t end = gif_timing_end(&likeness->timing, gif_timing_frame(&likeness->timing, i));
        if (!judge_frame(likeness, i, start, end)) {
            return false;
        }
        start = end;
    }
    if (likeness->flats.failed || likeness->fills.failed || likeness->true_colors.failed ||
        likeness->colors.failed || likeness->strays.failed) {
        return report_no_memory(likeness->setup->pump->diagnostics);
    }
    ImageReader *reader = likeness->request->reader;
    likeness->is_alike = likeness->is_alike && likeness->end == start &&
                         image_reader_next(reader, &likeness->found) == IMAGE_END &&
                         image_reader_plays(reader) == likeness->setup->source->plays &&
                         colors_are_alike(likeness);
    return true;
}

bool gif_judge_likeness(const EncoderSetup *setup, const LikenessRequest *request, bool *is_alike) {
    FrameSource *source = setup->source;
    Quality quality = setup->options->quality;
    *is_alike = false;
    if (gif_has_current_method(request->head) || image_reader_width(request->reader) != source->width ||
        image_reader_height(request->reader) != source->height) {
        return true;
    }
    int lossy = request->has_budget && quality.lossy < BUDGET_LOSSY ? BUDGET_LOSSY : quality.lossy;
    Likeness likeness = {.request = request,
                         .setup = setup,
                         .matte = {.color = source->opaque ? 0 : quality.matte},
                         .slack = sqrt(lossy * 10.0),
                         .votes = calloc(MOST_COLORS, sizeof(Votes)),
                         .is_alike = true,
                         .is_faithful = true};
    bool ok = (likeness.votes && gif_timing_create(&likeness.timing, source, setup->options->hold)) ||
              report_no_memory(setup->pump->diagnostics);
    likeness.viewer = ok ? source->type->viewer_create(source, WANT_PIXELS) : NULL;
    ok = likeness.viewer && judge_frames(&likeness);
    *is_alike = ok && likeness.is_alike;
    if (likeness.viewer) {
        source->type->viewer_free(likeness.viewer);
    }
    Histogram *histograms[] = {&likeness.flats, &likeness.fills, &likeness.true_colors, &likeness.colors,
                               &likeness.strays};
    for (size_t i = 0; i < COUNT_OF(histograms); i++) {
        histogram_free(histograms[i]);
    }
    free(likeness.votes);
    matte_free(&likeness.matte);
    gif_timing_free(&likeness.timing);
    return ok;
}
