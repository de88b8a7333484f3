#include "play_picture.h"

#include "codec/sixel/writer.h"
#include "kitty.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint8_t *rgba;
    int width, height;
} Image;

static AnimStatus draw_characters(Screen *screen, int rows, AnimInput *input, int64_t frame) {
    const char *text;
    AnimStatus status = anim_draw_text(input, frame, screen->columns, rows, &text);
    for (int row = 0; status == ANIM_OK && row < rows; row++) {
        size_t length = strcspn(text, "\n");
        screen_set_row(screen, row, text, length);
        text += length + (text[length] != '\0');
    }
    return status;
}

static size_t image_bytes(Image image) {
    return (size_t)image.width * (size_t)image.height * 4;
}

/* The mean of the pixels that one of `small` stands for, weighted by alpha. */
static void pixel_shrink(Image large, Image small, int64_t x, int64_t y) {
    int64_t left = x * large.width / small.width, right = (x + 1) * large.width / small.width;
    int64_t top = y * large.height / small.height, bottom = (y + 1) * large.height / small.height;
    uint64_t sums[3] = {0}, weight = 0, count = 0;
    for (int64_t row = top; row < bottom; row++) {
        for (int64_t column = left; column < right; column++, count++) {
            const uint8_t *pixel = large.rgba + (row * large.width + column) * 4;
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] += pixel[channel] * pixel[3];
            }
            weight += pixel[3];
        }
    }
    uint8_t *mean = small.rgba + (y * small.width + x) * 4;
    for (int channel = 0; channel < 3; channel++) {
        mean[channel] = weight ? (uint8_t)((sums[channel] + weight / 2) / weight) : 0;
    }
    mean[3] = weight ? (uint8_t)((weight + count / 2) / count) : 0;
}

static void image_shrink(Image large, Image small) {
    if (large.width == small.width && large.height == small.height) {
        memcpy(small.rgba, large.rgba, image_bytes(large));
        return;
    }
    for (int y = 0; y < small.height; y++) {
        for (int x = 0; x < small.width; x++) {
            pixel_shrink(large, small, x, y);
        }
    }
}

/* The size alone. A sixel band that reached below the area could scroll the screen. */
static Image image_fit(Image image, const Screen *screen, const PictureArea *area) {
    int64_t width = (int64_t)screen->columns * area->cell_width,
            height = (int64_t)area->rows * area->cell_height;
    height -= area->graphics == GRAPHICS_SIXEL ? height % SIXEL_BAND : 0;
    double scale = fmin(1, fmin((double)width / image.width, (double)height / image.height));
    return (Image){NULL, (int)fmax(1, round(image.width * scale)), (int)fmax(1, round(image.height * scale))};
}

static void picture_send(PlayPicture *picture, Screen *screen, Graphics graphics, Image image) {
    if (picture->has_shown && memcmp(picture->shown, image.rgba, image_bytes(image)) == 0) {
        return;
    }
    fputs("\033[H", screen->out);
    if (graphics == GRAPHICS_KITTY) {
        kitty_write(screen->out, image.rgba, image.width, image.height);
        screen->has_kitty_image = true;
    } else if (!sixel_write(screen->out, image.rgba, image.width, image.height)) {
        screen->error = ENOMEM;
    }
    picture->fitted = picture->shown;
    picture->shown = image.rgba;
    picture->has_shown = true;
}

AnimStatus play_picture_draw(PlayPicture *picture, Screen *screen, const PictureArea *area, AnimInput *input,
                             int64_t frame) {
    if (area->graphics == GRAPHICS_BLOCKS) {
        return draw_characters(screen, area->rows, input, frame);
    }
    Image whole = {NULL, anim_width(input), anim_height(input)};
    Image fitted = image_fit(whole, screen, area);
    if (!picture->drawn) {
        picture->drawn = malloc(image_bytes(whole));
        picture->fitted = malloc(image_bytes(fitted));
        picture->shown = malloc(image_bytes(fitted));
    }
    if (!picture->drawn || !picture->fitted || !picture->shown) {
        play_picture_free(picture);
        screen->error = ENOMEM;
        return ANIM_OK;
    }
    whole.rgba = picture->drawn;
    fitted.rgba = picture->fitted;
    AnimStatus status = anim_draw(input, frame, whole.rgba, (size_t)whole.width * 4);
    if (status == ANIM_OK) {
        image_shrink(whole, fitted);
        picture_send(picture, screen, area->graphics, fitted);
    }
    return status;
}

void play_picture_free(PlayPicture *picture) {
    free(picture->drawn);
    free(picture->fitted);
    free(picture->shown);
    *picture = (PlayPicture){0};
}
