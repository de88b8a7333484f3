/* An asciicast file, read an event at a time. */
#ifndef ANIM_CODEC_CAST_EVENTS_H
#define ANIM_CODEC_CAST_EVENTS_H

#include "cells/theme.h"
#include "codec/byte_stream.h"

typedef struct {
    int version;
    int columns, rows;
    double idle_limit; /* seconds; infinite if there is none */
    bool has_theme;
    Theme theme;
} CastHeader;

typedef enum {
    CAST_OUTPUT,
    CAST_RESIZE,
    CAST_MARKER,
    CAST_OTHER, /* only its time counts */
    CAST_END,
    CAST_CUT_OFF, /* the file ends within an event */
    CAST_FAILED   /* reported */
} CastEventKind;

typedef struct {
    CastEventKind kind;
    double time; /* seconds: since the start in version 2, and since the event before in the others */
    Str text;    /* the output or the marker's label, with a NUL after it; valid until the next event */
    int columns, rows;
} CastEvent;

/* A place in the file. */
typedef struct {
    uint64_t offset, line_offset; /* the second is where its line starts */
    int64_t lines_before;
} CastPlace;

typedef struct {
    const char *path;
    Diagnostics *diagnostics;
    ByteStream stream;
    CastHeader header;
    CastPlace first_event;
    CastPlace at;    /* but for its offset, which the stream knows */
    CastPlace value; /* of the JSON value that was read last */
    Buffer text;     /* that value */
    Arena arena;
} CastFile;

bool cast_sniff(Str head);

/* Reads the header, and reports failure. All is borrowed. Free the file whatever the result. */
bool cast_file_open(CastFile *file, const char *path, int descriptor, Diagnostics *diagnostics);
void cast_file_free(CastFile *file);
CastEvent cast_file_next(CastFile *file);
CastPlace cast_file_place(const CastFile *file);
/* `place` is one between events. */
void cast_file_seek(CastFile *file, CastPlace place);
/* Reports at the event that was read last. */
Diagnostic *cast_file_report(CastFile *file, Severity severity, const char *message);

#endif
