#include "cells/ansi_escape.h"

#define LARGEST_PARAMETER 99999

static char peek(Str text, size_t offset) {
    return offset < text.length ? text.data[offset] : '\0';
}

static bool is_between(char byte, char first, char last) {
    return byte >= first && byte <= last;
}

static bool read_parameters(Str text, size_t *offset, Escape *escape) {
    bool is_sound = true;
    if (is_between(peek(text, *offset), '<', '?')) {
        escape->marker = text.data[(*offset)++];
    }
    for (; is_between(peek(text, *offset), '0', '?'); ++*offset) {
        char byte = text.data[*offset];
        if (byte <= '9') {
            int *last = &escape->parameters[escape->count - 1];
            int value = *last * 10 + (byte - '0');
            *last = value < LARGEST_PARAMETER ? value : LARGEST_PARAMETER;
        } else if (byte <= ';' && escape->count < ESCAPE_MOST_PARAMETERS) {
            escape->parameters[escape->count] = 0;
            escape->after_colon[escape->count++] = byte == ':';
        } else {
            is_sound = false;
        }
    }
    return is_sound;
}

static bool read_ending(Str text, size_t *offset, Escape *escape) {
    while (is_between(peek(text, *offset), ' ', '/')) {
        escape->intermediate = text.data[(*offset)++];
    }
    if (!is_between(peek(text, *offset), '0', '~')) {
        return false;
    }
    escape->final = text.data[(*offset)++];
    return true;
}

/* A string ends with BEL or ESC \. */
static bool read_string(Str text, size_t *offset) {
    for (; *offset < text.length && text.data[*offset] != '\n'; ++*offset) {
        if (text.data[*offset] == '\a') {
            ++*offset;
            return true;
        }
        if (text.data[*offset] == '\033') {
            bool is_end = peek(text, *offset + 1) == '\\';
            *offset += is_end ? 2 : 0;
            return is_end;
        }
    }
    return false;
}

void escape_read(Str text, size_t *offset, Escape *escape) {
    escape->marker = escape->intermediate = escape->final = '\0';
    escape->count = 1;
    escape->parameters[0] = 0;
    escape->after_colon[0] = false;
    char second = peek(text, ++*offset);
    if (second == '[') {
        ++*offset;
        bool is_sound = read_parameters(text, offset, escape);
        escape->kind = read_ending(text, offset, escape) && is_sound ? ESCAPE_CONTROL : ESCAPE_BROKEN;
    } else if (second && strchr("]PX^_", second)) {
        escape->final = text.data[(*offset)++];
        escape->kind = read_string(text, offset) ? ESCAPE_STRING : ESCAPE_BROKEN;
    } else {
        escape->kind = read_ending(text, offset, escape) ? ESCAPE_SHORT : ESCAPE_BROKEN;
    }
}
