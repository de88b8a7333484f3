#include "gif_player.h"

#include "codec/gif/gif.h"

#include <gif_lib.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

bool gif_export(FrameSource *source, const char *path, double hold, const PumpSettings *pump) {
    Sink *sink = sink_open(path, pump->diagnostics);
    EncodeOptions options = {.hold = hold};
    Encoder *encoder = sink ? gif_encoder_create(&(EncoderSetup){source, &options, pump, path, sink}) : NULL;
    bool ok = encoder != NULL;
    if (encoder) {
        Consumer *consumer = &encoder->consumer;
        ok = pump_run(source, &(PumpPass){"frames", NULL, 0, &consumer, 1}, pump) &&
             encoder->finish(encoder) && sink_finish(sink) && sink_commit(sink);
        encoder->free(encoder);
    }
    sink_free(sink);
    return ok;
}

static void read_bytes(const char *path, Buffer *bytes) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        buffer_append(bytes, chunk, size);
    }
    fclose(file);
}

static int repeats_of(const SavedImage *first) {
    for (int i = 0; i + 1 < first->ExtensionBlockCount; i++) {
        const ExtensionBlock *block = &first->ExtensionBlocks[i];
        if (block->Function == APPLICATION_EXT_FUNC_CODE && memcmp(block->Bytes, "NETSCAPE2.0", 11) == 0) {
            return block[1].Bytes[1] | block[1].Bytes[2] << 8;
        }
    }
    return -1;
}

/* Draws image `number` on `screen`, keeps a copy of that, then disposes of the image. */
static PlayedImage play_image(GifFileType *file, int number, Pixmap *screen) {
    GraphicsControlBlock control;
    assert_int_equal(DGifSavedExtensionToGCB(file, number, &control), GIF_OK);
    const GifImageDesc *place = &file->SavedImages[number].ImageDesc;
    const ColorMapObject *table = place->ColorMap ? place->ColorMap : file->SColorMap;
    PlayedImage image = {
        .rect = {place->Left, place->Top, place->Left + place->Width, place->Top + place->Height},
        .delay = control.DelayTime,
        .has_table = place->ColorMap != NULL};
    assert_true(image.rect.right <= screen->width && image.rect.bottom <= screen->height);
    const GifByteType *index = file->SavedImages[number].RasterBits;
    for (int y = image.rect.top; y < image.rect.bottom; y++) {
        for (int x = image.rect.left; x < image.rect.right; x++, index++) {
            assert_true(*index < table->ColorCount);
            GifColorType color = table->Colors[*index];
            if (*index != control.TransparentColor) {
                pixmap_row(screen, y)[x] = pixel_rgba(color.Red, color.Green, color.Blue, 255);
            }
        }
    }
    assert_true(pixmap_create(&image.screen, screen->width, screen->height));
    pixmap_copy(&image.screen, screen, pixmap_rect(screen));
    assert_in_range(control.DisposalMode, DISPOSE_DO_NOT, DISPOSE_BACKGROUND);
    if (control.DisposalMode == DISPOSE_BACKGROUND) {
        pixmap_fill(screen, image.rect, 0);
    }
    return image;
}

static void play_file(const char *path, PlayedGif *gif) {
    int error = 0;
    GifFileType *file = DGifOpenFileName(path, &error);
    assert_non_null(file);
    assert_int_equal(DGifSlurp(file), GIF_OK);
    Pixmap screen;
    assert_true(pixmap_create(&screen, file->SWidth, file->SHeight));
    gif->images = calloc((size_t)file->ImageCount, sizeof *gif->images);
    for (; gif->count < file->ImageCount; gif->count++) {
        PlayedImage *image = &gif->images[gif->count];
        *image = play_image(file, gif->count, &screen);
        assert_true(image->delay >= 2);
        image->start = gif->total;
        gif->total += image->delay;
    }
    gif->repeats = repeats_of(&file->SavedImages[0]);
    gif->replay = play_image(file, 0, &screen).screen;
    pixmap_free(&screen);
    DGifCloseFile(file, &error);
}

PlayedGif gif_play(FrameSource *source, double hold, int threads, Diagnostics *diagnostics) {
    char path[] = "/tmp/anim-gif-XXXXXX";
    close(mkstemp(path));
    assert_true(
        gif_export(source, path, hold, &(PumpSettings){.threads = threads, .diagnostics = diagnostics}));
    PlayedGif gif = {0};
    read_bytes(path, &gif.bytes);
    play_file(path, &gif);
    unlink(path);
    assert_memory_equal(gif.bytes.data, "GIF89a", 6);
    return gif;
}

const Pixmap *played_screen_at(const PlayedGif *gif, int64_t centiseconds) {
    int number = 0;
    while (number + 1 < gif->count && gif->images[number + 1].start <= centiseconds) {
        number++;
    }
    return &gif->images[number].screen;
}

void played_free(PlayedGif *gif) {
    for (int i = 0; i < gif->count; i++) {
        pixmap_free(&gif->images[i].screen);
    }
    free(gif->images);
    pixmap_free(&gif->replay);
    buffer_free(&gif->bytes);
}
