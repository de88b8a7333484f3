#include "kitty.h"

#define CHUNK_BYTES 3072 /* 4096 in base 64, the most that the protocol allows */

static void base64_write(FILE *out, const uint8_t *data, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[CHUNK_BYTES / 3 * 4];
    size_t length = 0;
    for (size_t i = 0; i < size; i += 3) {
        size_t left = size - i;
        unsigned bits = data[i] << 16 | (left > 1 ? data[i + 1] << 8 : 0) | (left > 2 ? data[i + 2] : 0);
        text[length++] = digits[bits >> 18];
        text[length++] = digits[bits >> 12 & 63];
        text[length++] = left > 1 ? digits[bits >> 6 & 63] : '=';
        text[length++] = left > 2 ? digits[bits & 63] : '=';
    }
    fwrite(text, 1, length, out);
}

void kitty_write(FILE *out, const uint8_t *rgba, int width, int height) {
    size_t size = (size_t)width * (size_t)height * 4;
    for (size_t done = 0; done < size; done += CHUNK_BYTES) {
        size_t part = size - done < CHUNK_BYTES ? size - done : CHUNK_BYTES;
        fputs("\033_G", out);
        if (done == 0) {
            /* Send and show RGBA, leave the cursor where it is, and don't reply. */
            fprintf(out, "a=T,f=32,s=%d,v=%d," KITTY_IMAGE ",p=1,C=1,q=2,", width, height);
        }
        fprintf(out, "m=%d;", done + part < size);
        base64_write(out, rgba + done, part);
        fputs("\033\\", out);
    }
}
