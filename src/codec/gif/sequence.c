#include "codec/gif/sequence.h"

#include "codec/gif/frame_coder.h"
#include "codec/gif/gif_file.h"
#include "codec/gif/schedule.h"
#include "codec/gif/screen.h"

#include <stdlib.h>

struct Sequence {
    const EncoderSetup *setup;
    const ColorPlan *plan;
    GifWriter *file;
    int64_t image_count;
    /* The image held back. Without codes it is still to be coded. */
    GifImage held;
    Buffer codes;
    int64_t start, end;
    /* The rest is for sources that are not opaque. */
    Screen screen;
    FrameCoder
        *coder; /* made on first use; its last picture is the screen's `under`, bar what is `touched` */
    bool starts_with_holes;
};

static bool no_memory(const Sequence *sequence) {
    return report_no_memory(sequence->setup->pump->diagnostics);
}

static bool follows_screen(const Sequence *sequence) {
    return !sequence->setup->source->opaque;
}

Sequence *sequence_create(const EncoderSetup *setup, const ColorPlan *plan) {
    Sequence *sequence = calloc(1, sizeof *sequence);
    if (!sequence) {
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    *sequence = (Sequence){.setup = setup, .plan = plan};
    int width = setup->source->width, height = setup->source->height;
    if (follows_screen(sequence) && !screen_create(&sequence->screen, width, height, &plan->palette)) {
        no_memory(sequence);
    } else {
        sequence->file = gif_file_open(setup, &plan->palette);
    }
    if (!sequence->file) {
        sequence_free(sequence);
        return NULL;
    }
    return sequence;
}

void sequence_free(Sequence *sequence) {
    if (sequence) {
        gif_file_free(sequence->file);
        buffer_free(&sequence->codes);
        screen_free(&sequence->screen);
        frame_coder_free(sequence->coder);
        free(sequence);
    }
}

static Damage damage_of(Rect rect) {
    return (Damage){.count = !rect_is_empty(rect), .rects = {rect}};
}

static bool recode_held(Sequence *sequence, Rect cover) {
    Screen *screen = &sequence->screen;
    if (!sequence->coder) {
        sequence->coder =
            frame_coder_create(screen->shown.width, screen->shown.height, sequence->plan, KEEP_ALL_COLORS,
                               (Quality){.effort = sequence->setup->options->quality.effort});
    }
    if (!sequence->coder) {
        return no_memory(sequence);
    }
    screen_settle(screen);
    Damage touched = damage_of(screen->touched), unlike = damage_of(screen->unlike);
    frame_coder_skip(sequence->coder, &screen->under, &touched);
    screen->touched = (Rect){0};
    buffer_clear(&sequence->codes);
    if (!frame_coder_draw(sequence->coder, &screen->shown, &unlike, cover, &sequence->held)) {
        return no_memory(sequence);
    }
    if (!rect_is_empty(sequence->held.rect)) {
        frame_coder_compress(sequence->coder, &sequence->held, &sequence->codes);
    }
    return !sequence->codes.failed || no_memory(sequence);
}

/* Writes the held image so that `erase`, if not empty, is clear afterwards. The image is then used up. */
static bool put_held(Sequence *sequence, int delay, Rect erase) {
    bool dispose = !rect_is_empty(erase);
    bool covers = image_rect_area(rect_intersect(sequence->held.rect, erase)) == image_rect_area(erase);
    if (follows_screen(sequence) && (sequence->codes.length == 0 || !covers) &&
        !recode_held(sequence, erase)) {
        return false;
    }
    bool ok = sequence->codes.length == 0 ? gif_file_put_pause(sequence->file, delay)
                                          : gif_file_put(sequence->file, &sequence->held,
                                                         buffer_str(&sequence->codes), delay, dispose);
    if (follows_screen(sequence)) {
        screen_pass(&sequence->screen, dispose ? sequence->held.rect : (Rect){0});
    }
    buffer_clear(&sequence->codes);
    sequence->start += delay;
    return ok;
}

/* A delay too long for one image is shared with images that draw nothing. */
static bool release_held(Sequence *sequence, Rect erase) {
    while (sequence->end - sequence->start > DELAY_MOST) {
        bool leaves_enough = sequence->end - sequence->start >= DELAY_MOST + DELAY_LEAST;
        if (!put_held(sequence, leaves_enough ? DELAY_MOST : DELAY_MOST - DELAY_LEAST, (Rect){0})) {
            return false;
        }
    }
    return put_held(sequence, (int)(sequence->end - sequence->start), erase);
}

bool sequence_add(Sequence *sequence, const CodedFrame *frame, int64_t end) {
    const GifImage *image = &frame->image;
    if (rect_is_empty(image->rect) && rect_is_empty(image->erased)) {
        sequence->end = end;
        return true;
    }
    if (sequence->image_count > 0 && !release_held(sequence, image->erased)) {
        return false;
    }
    if (follows_screen(sequence)) {
        if (!screen_draw(&sequence->screen, frame)) {
            return no_memory(sequence);
        }
        if (sequence->image_count == 0) {
            sequence->starts_with_holes = memchr(frame->indices, 0, image_rect_area(image->rect)) != NULL;
        }
    }
    sequence->image_count++;
    sequence->held = *image;
    sequence->end = end;
    buffer_append(&sequence->codes, frame->codes.data, frame->codes.length);
    return !sequence->codes.failed || no_memory(sequence);
}

bool sequence_finish(Sequence *sequence) {
    /* Not every player clears the screen between plays. */
    bool wipes =
        sequence->starts_with_holes && sequence->image_count > 1 && sequence->setup->source->plays != 1;
    return release_held(sequence, wipes ? screen_opaque_bounds(&sequence->screen) : (Rect){0}) &&
           gif_file_finish(sequence->file);
}
