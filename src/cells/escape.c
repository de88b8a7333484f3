#include "cells/escape.h"

#define LARGEST_PARAMETER 99999
#define CANCEL 0x18
#define SUBSTITUTE 0x1a

static bool is_between(char byte, char first, char last) {
    return byte >= first && byte <= last;
}

static bool aborts_escape(char byte) {
    return byte == '\033' || byte == CANCEL || byte == SUBSTITUTE;
}

void escape_begin(Escape *escape) {
    escape->state = AFTER_ESC;
    escape->is_malformed = false;
    escape->marker = escape->intermediate = escape->final = '\0';
    escape->count = 1;
    escape->parameters[0] = 0;
    escape->after_colon[0] = false;
}

static EscapeKind finish(Escape *escape, EscapeKind kind) {
    escape->state = OUTSIDE_ESCAPE;
    return escape->is_malformed ? ESCAPE_BROKEN : kind;
}

static size_t read_parameters(Escape *escape, Str text, size_t at) {
    for (; at < text.length && is_between(text.data[at], '0', '?'); at++) {
        char byte = text.data[at];
        if (byte <= '9') {
            int *last = &escape->parameters[escape->count - 1];
            int value = *last * 10 + (byte - '0');
            *last = value < LARGEST_PARAMETER ? value : LARGEST_PARAMETER;
        } else if (byte <= ';' && escape->count < ESCAPE_MOST_PARAMETERS) {
            escape->parameters[escape->count] = 0;
            escape->after_colon[escape->count++] = byte == ':';
        } else {
            escape->is_malformed = true;
        }
    }
    return at;
}

/* A string ends with BEL or with ST, which is ESC \. */
static EscapeKind read_string(Escape *escape, Str text, size_t *offset, bool is_whole) {
    for (; *offset < text.length; ++*offset) {
        char byte = text.data[*offset];
        if (byte == '\a') {
            ++*offset;
            return finish(escape, ESCAPE_STRING);
        }
        if (!is_whole && aborts_escape(byte)) {
            return finish(escape, ESCAPE_STRING);
        }
        if (is_whole && (byte == '\033' || byte == '\n')) {
            bool is_end = byte == '\033' && *offset + 1 < text.length && text.data[*offset + 1] == '\\';
            *offset += is_end ? 2 : 0;
            return finish(escape, is_end ? ESCAPE_STRING : ESCAPE_BROKEN);
        }
    }
    return is_whole ? finish(escape, ESCAPE_BROKEN) : ESCAPE_UNFINISHED;
}

/* Programs that run in screen or tmux name their window with ESC k. */
static bool starts_string(char byte, bool is_whole) {
    return byte == ']' || byte == 'P' || byte == 'X' || byte == '^' || byte == '_' ||
           (byte == 'k' && !is_whole);
}

EscapeKind escape_read(Escape *escape, Str text, size_t *offset, bool is_whole) {
    while (escape->state != IN_STRING && *offset < text.length) {
        char byte = text.data[*offset];
        EscapeState state = escape->state;
        if (!is_between(byte, ' ', '~')) {
            bool goes_on = !is_whole && (uint8_t)byte < 0x80 && !aborts_escape(byte);
            return goes_on ? ESCAPE_UNFINISHED : finish(escape, ESCAPE_BROKEN);
        }
        bool takes_parameters = state == AFTER_BRACKET || state == IN_PARAMETERS;
        bool is_control = takes_parameters || state == IN_CONTROL_ENDING;
        if (takes_parameters && is_between(byte, '0', '?')) {
            if (state == AFTER_BRACKET && byte >= '<') {
                escape->marker = text.data[(*offset)++];
            }
            escape->state = IN_PARAMETERS;
            *offset = read_parameters(escape, text, *offset);
            continue;
        }
        ++*offset;
        if (state == AFTER_ESC && byte == '[') {
            escape->state = AFTER_BRACKET;
        } else if (state == AFTER_ESC && starts_string(byte, is_whole)) {
            escape->final = byte;
            escape->state = IN_STRING;
        } else if (byte <= '/') {
            escape->intermediate = byte;
            escape->state = is_control ? IN_CONTROL_ENDING : IN_SHORT_ENDING;
        } else {
            escape->final = byte;
            return finish(escape, is_control ? ESCAPE_CONTROL : ESCAPE_SHORT);
        }
    }
    if (escape->state == IN_STRING) {
        return read_string(escape, text, offset, is_whole);
    }
    return is_whole ? finish(escape, ESCAPE_BROKEN) : ESCAPE_UNFINISHED;
}
