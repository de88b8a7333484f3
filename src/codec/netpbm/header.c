#include "codec/netpbm/header.h"

#include <limits.h>

#define MAX_DEPTH 1024
#define WORD_SIZE 32

static bool is_space(int byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool is_digit(int byte) {
    return byte >= '0' && byte <= '9';
}

/* It looks past the magic number, because a text frame may well begin with "P1". */
bool netpbm_sniff(Str head) {
    if (head.length < 3 || head.data[0] != 'P' || head.data[1] < '1' || head.data[1] > '7') {
        return false;
    }
    size_t at = 2;
    while (at < head.length && is_space(head.data[at])) {
        at++;
    }
    if (at == head.length || head.data[at] == '#') {
        return true;
    }
    return at > 2 &&
           (head.data[1] == '7' ? head.data[2] != ' ' && head.data[at] && strchr("WHDMT", head.data[at])
                                : is_digit(head.data[at]));
}

/* A comment reads as the line end that closes it, as it does in the netpbm tools. */
static int take_character(ByteStream *stream) {
    int byte = byte_stream_take(stream);
    if (byte == '#') {
        do {
            byte = byte_stream_take(stream);
        } while (byte >= 0 && byte != '\n' && byte != '\r');
    }
    return byte;
}

int netpbm_skip_space(ByteStream *stream) {
    int byte = byte_stream_peek(stream);
    while (is_space(byte) || byte == '#') {
        take_character(stream);
        byte = byte_stream_peek(stream);
    }
    return byte;
}

bool netpbm_read_number(ImageReader *reader, const char *what, int *number) {
    ByteStream *stream = &reader->stream;
    int byte = netpbm_skip_space(stream);
    if (byte < 0) {
        return decoder_fail_cut_off(reader);
    }
    int64_t value = 0;
    for (; is_digit(byte); byte = byte_stream_peek(stream)) {
        value = value * 10 + (byte_stream_take(stream) - '0');
        if (value > INT_MAX) {
            return decoder_fail(reader, "%s is too large", what);
        }
    }
    *number = (int)value;
    return byte < 0 || byte == '#' || is_space(byte) ||
           decoder_fail(reader, "%s is not a whole number", what);
}

/* A longer word is cut short. */
static void read_word(ByteStream *stream, char word[WORD_SIZE]) {
    size_t length = 0;
    for (int byte = byte_stream_peek(stream); byte >= 0 && !is_space(byte); byte = byte_stream_peek(stream)) {
        byte_stream_take(stream);
        if (length < WORD_SIZE - 1) {
            word[length++] = (char)(byte > ' ' && byte <= '~' ? byte : '?');
        }
    }
    word[length] = '\0';
}

/* Takes the rest of the line, and tells whether it ends in "_ALPHA". */
static bool take_line(ByteStream *stream) {
    char last[6] = {0};
    for (int byte = byte_stream_take(stream); byte >= 0 && byte != '\n'; byte = byte_stream_take(stream)) {
        if (!is_space(byte)) {
            memmove(last, last + 1, sizeof last - 1);
            last[sizeof last - 1] = (char)byte;
        }
    }
    return memcmp(last, "_ALPHA", sizeof last) == 0;
}

static bool read_pam_fields(ImageReader *reader, NetpbmHeader *header, bool *typed, bool *has_alpha) {
    static const char *const names[] = {"WIDTH", "HEIGHT", "DEPTH", "MAXVAL"};
    int *const fields[] = {&header->width, &header->height, &header->depth, &header->maxval};
    bool given[COUNT_OF(names)] = {false};
    for (;;) {
        char word[WORD_SIZE];
        netpbm_skip_space(&reader->stream);
        read_word(&reader->stream, word);
        size_t i = 0;
        while (i < COUNT_OF(names) && strcmp(word, names[i]) != 0) {
            i++;
        }
        if (byte_stream_peek(&reader->stream) < 0) {
            return decoder_fail_cut_off(reader);
        }
        if (strcmp(word, "ENDHDR") == 0) {
            break;
        }
        if (strcmp(word, "TUPLTYPE") == 0) {
            *typed = true;
            *has_alpha |= take_line(&reader->stream);
        } else if (i == COUNT_OF(names) || given[i]) {
            return decoder_fail(reader, "its header has %s line `%s`",
                                i == COUNT_OF(names) ? "an unknown" : "a second", word);
        } else if (!netpbm_read_number(reader, names[i], fields[i])) {
            return false;
        } else {
            given[i] = true;
        }
    }
    take_line(&reader->stream);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!given[i]) {
            return decoder_fail(reader, "its header has no %s", names[i]);
        }
    }
    return true;
}

static bool read_pam_header(ImageReader *reader, NetpbmHeader *header) {
    bool typed = false, has_alpha = false;
    if (!read_pam_fields(reader, header, &typed, &has_alpha)) {
        return false;
    }
    if (header->depth < 1 || header->depth > MAX_DEPTH) {
        return decoder_fail(reader, "its DEPTH is %d, not 1 to %d", header->depth, MAX_DEPTH);
    }
    has_alpha = typed ? has_alpha && header->depth > 1 : header->depth == 2 || header->depth == 4;
    header->channels = (header->depth - has_alpha >= 3 ? 3 : 1) + has_alpha;
    return true;
}

static bool read_pnm_header(ImageReader *reader, int kind, NetpbmHeader *header) {
    header->plain = kind <= 3;
    header->bitmap = kind == 1 || kind == 4;
    header->depth = header->channels = kind == 3 || kind == 6 ? 3 : 1;
    header->maxval = 1;
    return netpbm_read_number(reader, "its width", &header->width) &&
           netpbm_read_number(reader, "its height", &header->height) &&
           (header->bitmap || netpbm_read_number(reader, "its maxval", &header->maxval));
}

uint64_t netpbm_raster_size(const NetpbmHeader *header) {
    uint64_t row = (uint64_t)header->width * (uint64_t)header->depth;
    if (!header->plain) {
        row = header->bitmap ? (row + 7) / 8 : row << (header->maxval > 255);
    }
    return row * (uint64_t)header->height;
}

/* Exactly one byte ends the header. If that leaves an LF and one byte too many, every sample would shift. */
static bool take_separator(ImageReader *reader, const NetpbmHeader *header) {
    ByteStream *stream = &reader->stream;
    if (take_character(stream) == '\r' && !header->plain && byte_stream_peek(stream) == '\n' &&
        byte_stream_left(stream) == netpbm_raster_size(header) + 1) {
        return decoder_fail(reader, "its header ends in CR LF; it must be written as a binary file, with LF");
    }
    return true;
}

bool netpbm_read_header(ImageReader *reader, NetpbmHeader *header) {
    *header = (NetpbmHeader){0};
    int letter = byte_stream_take(&reader->stream);
    int kind = byte_stream_take(&reader->stream) - '0';
    if (letter != 'P' || kind < 1 || kind > 7) {
        return decoder_fail(reader, "what follows image %d is not another image", reader->count);
    }
    if (!(kind == 7 ? read_pam_header(reader, header) : read_pnm_header(reader, kind, header)) ||
        !decoder_check_size(reader, header->width, header->height)) {
        return false;
    }
    if (header->maxval < 1 || header->maxval > 65535) {
        return decoder_fail(reader, "its maxval is %d, not 1 to 65535", header->maxval);
    }
    return (kind == 7 || take_separator(reader, header)) &&
           decoder_check_room(reader, header->width, header->height, netpbm_raster_size(header));
}
