#include "codec/sixel/writer.h"

#include <stdlib.h>
#include <string.h>

#define MAX_COLORS 256
#define SLOT_BITS 10
#define SLOTS (1 << SLOT_BITS)

/* Each entry is the mean of the colours that agree in their leading bits, so a flat area all but keeps its
 * own. */
typedef struct {
    int count;
    uint32_t keys[MAX_COLORS];
    uint64_t sums[MAX_COLORS][3], pixels[MAX_COLORS];
    uint16_t slots[SLOTS]; /* a hash table of entry numbers plus 1 */
} Palette;

/* -1 when it is full. */
static int palette_entry(Palette *palette, uint32_t key) {
    uint32_t slot = key * 0x9e3779b1u >> (32 - SLOT_BITS);
    for (; palette->slots[slot]; slot = (slot + 1) % SLOTS) {
        if (palette->keys[palette->slots[slot] - 1] == key) {
            return palette->slots[slot] - 1;
        }
    }
    if (palette->count == MAX_COLORS) {
        return -1;
    }
    palette->keys[palette->count] = key;
    palette->slots[slot] = (uint16_t)++palette->count;
    return palette->count - 1;
}

/* False if the bits of 0xrrggbb in `mask` tell too many colours apart. */
static bool palette_fill(Palette *palette, uint32_t mask, const uint8_t *rgba, size_t count,
                         uint8_t *entries) {
    memset(palette, 0, sizeof *palette);
    for (size_t i = 0; i < count; i++, rgba += 4) {
        uint32_t color[3];
        for (int channel = 0; channel < 3; channel++) {
            color[channel] = (rgba[channel] * rgba[3] + 127u) / 255;
        }
        int entry = palette_entry(palette, (color[0] << 16 | color[1] << 8 | color[2]) & mask);
        if (entry < 0) {
            return false;
        }
        for (int channel = 0; channel < 3; channel++) {
            palette->sums[entry][channel] += color[channel];
        }
        palette->pixels[entry]++;
        entries[i] = (uint8_t)entry;
    }
    return true;
}

static void palette_choose(Palette *palette, const uint8_t *rgba, size_t count, uint8_t *entries) {
    /* The last has eight bits, so it always fits. */
    static const uint32_t masks[] = {0xffffff, 0xfcfcfc, 0xf8f8f8, 0xf0f8f0, 0xf0f0f0,
                                     0xf0f0e0, 0xe0f0e0, 0xe0e0e0, 0xe0e0c0};
    const uint32_t *mask = masks;
    while (!palette_fill(palette, *mask, rgba, count, entries)) {
        mask++;
    }
}

static void palette_write(FILE *out, const Palette *palette) {
    for (int entry = 0; entry < palette->count; entry++) {
        uint64_t full = palette->pixels[entry] * 255;
        fprintf(out, "#%d;2", entry);
        for (int channel = 0; channel < 3; channel++) {
            fprintf(out, ";%d", (int)((palette->sums[entry][channel] * 100 + full / 2) / full));
        }
    }
}

static void runs_write(FILE *out, const uint8_t *sixels, int count) {
    for (int x = 0, run; x < count; x += run) {
        for (run = 1; x + run < count && sixels[x + run] == sixels[x]; run++) {
        }
        if (run > 3) {
            fprintf(out, "!%d", run);
        }
        for (int i = 0; i < (run > 3 ? 1 : run); i++) {
            putc('?' + sixels[x], out);
        }
    }
}

/* `planes` has a row of sixels for each colour, and is all zero before and after. */
static void band_write(FILE *out, const uint8_t *entries, int width, int height, uint8_t *planes) {
    int ends[MAX_COLORS] = {0};
    for (int x = 0; x < width; x++) {
        for (int y = 0; y < height; y++) {
            size_t entry = entries[(size_t)y * width + x];
            planes[entry * width + x] |= 1 << y;
            ends[entry] = x + 1;
        }
    }
    for (int entry = 0; entry < MAX_COLORS; entry++) {
        if (ends[entry] > 0) {
            uint8_t *plane = planes + (size_t)entry * width;
            fprintf(out, "#%d", entry);
            runs_write(out, plane, ends[entry]);
            putc('$', out);
            memset(plane, 0, (size_t)ends[entry]);
        }
    }
}

bool sixel_write(FILE *out, const uint8_t *rgba, int width, int height) {
    size_t count = (size_t)width * (size_t)height;
    uint8_t *entries = calloc(count + (size_t)width * MAX_COLORS, 1);
    if (!entries) {
        return false;
    }
    Palette palette;
    palette_choose(&palette, rgba, count, entries);
    /* Square pixels, and no clearing first, which would flicker. */
    fprintf(out, "\033P0;1q\"1;1;%d;%d", width, height);
    palette_write(out, &palette);
    for (int top = 0; top < height; top += SIXEL_BAND) {
        int rows = height - top < SIXEL_BAND ? height - top : SIXEL_BAND;
        band_write(out, entries + (size_t)top * width, width, rows, entries + count);
        fputs(top + rows < height ? "-" : "\033\\", out);
    }
    free(entries);
    return true;
}
