/* Opens one file of a reel, and tells what it holds. */
#ifndef ANIM_REEL_FILE_H
#define ANIM_REEL_FILE_H

#include "codec/format.h"
#include "reel/reel.h"

typedef struct {
    const char *path;
    int descriptor; /* -1 when closed */
    bool is_borrowed;
    Spool *compressed; /* as in ReelFiles */
} ReelFile;

/* Reports anything but a readable regular file, without waiting on a pipe. Any thread. */
bool reel_file_open(const ReelFiles *files, size_t index, ReelFile *file, Diagnostics *diagnostics);
void reel_file_close(ReelFile *file);
/* As image_reader_from_file. The file stays open while the reader lives. */
ImageReader *reel_file_reader(const ReelFile *file, ImageTolerance tolerance, Diagnostics *diagnostics);
/* As reel_read_file. */
bool reel_file_read(const ReelFile *file, Buffer *bytes, Diagnostics *diagnostics);

typedef enum {
    CONTENT_IMAGE,
    CONTENT_TEXT,
    CONTENT_DRAWING,
    CONTENT_UNUSABLE
} ReelContent;

/* CONTENT_UNUSABLE has been reported. */
ReelContent reel_file_content(const ReelFile *file, Diagnostics *diagnostics);
/* The format of a film or a cast, by its content or else its name; NULL for any other file. */
const Format *reel_file_recording(const ReelFile *file, const ReelRequest *request);
/* For a film or a cast that is not the only input. Returns false. */
bool reel_report_recording(const char *path, const Format *format, Diagnostics *diagnostics);
/* Reports nothing. */
bool reel_path_holds_image(const char *path);
/* For a reel whose first file is of the other kind than `odd`. Returns false. */
bool reel_report_mixture(const char *first, const char *odd, ReelContent odd_content,
                         Diagnostics *diagnostics);
/* Returns false. */
bool reel_report_drawing_mixture(const char *drawing, const char *other, Diagnostics *diagnostics);

/* For each turn of a long loop; it asks the caller only now and then. */
bool reel_keeps_going(const ReelRequest *request, size_t turn);

#endif
