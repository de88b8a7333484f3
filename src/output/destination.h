/* What an output's name asks for: the format, and the file or numbered files. */
#ifndef ANIM_OUTPUT_DESTINATION_H
#define ANIM_OUTPUT_DESTINATION_H

#include "base/files.h"
#include "codec/format.h"
#include "platform/target.h"

typedef struct {
    const char *given;    /* borrowed, for messages */
    const Format *format; /* NULL for a sheet's JSON and the depfile */
    bool is_sequence, is_folder;
    bool has_receiver; /* a function takes the bytes, so there is no path */
    /* The file, or for a sequence, the text on each side of a number of at least `digits` digits. */
    char path[PATH_MAX], suffix[NAME_MAX + 1];
    int digits;

    /* Set by destination_plan. */
    int64_t first_number, file_count;
    int64_t repeats;          /* of the last frame, for `hold` */
    bool is_whole;            /* no range of frames was picked */
    char canonical[PATH_MAX]; /* `path`, made absolute and free of links */
} Destination;

/* All the outputs of one job, and the files that they must spare. */
typedef struct {
    Destination *items;
    size_t count;
    const Files *inputs; /* may be NULL */
    Diagnostics *diagnostics;
    Cancel cancel; /* asked while a long sequence is checked */
} Destinations;

/* In place of destination_parse. `name` is for messages. */
void destination_for_receiver(Destination *destination, const char *name, const Format *format);

/* These report why they fail. */
bool destination_parse(Destination *destination, const char *path, const Format *forced, bool text_source,
                       Diagnostics *diagnostics);
bool destination_plan(Destination *destination, const FrameSource *source, double hold_frames,
                      Diagnostics *diagnostics);
/* A strip or sheet is one file, and no film. */
bool destination_suits_sheet(const Destination *destination, bool strip, Diagnostics *diagnostics);
/* Plans the file named as `main`, but with another extension. `beside` must not be moved afterwards. */
bool destination_beside(Destination *beside, const Destination *main, const char *extension,
                        Diagnostics *diagnostics);
/* Plans one file, whose name is no pattern. */
bool destination_exact(Destination *destination, const char *path, Diagnostics *diagnostics);
/* No file is an input, or belongs to two outputs. */
bool destinations_check(const Destinations *all);

/* What writes each frame; NULL if the format's encoder writes one animated file. */
const StillFormat *destination_still(const Destination *destination);
/* Whether it is one file with room for only one picture. */
bool destination_holds_one_image(const Destination *destination);
/* Whether it is a pipe, a device, standard output or a function. */
bool destination_is_stream(const Destination *destination);
/* The name of a sequence's file. Returns 0 or ENAMETOOLONG. */
int destination_file(const Destination *destination, int64_t number, char out[PATH_MAX]);
/* Finds the first file that destination_remove_stale would remove, and returns its number, or -1. */
int64_t destination_find_stale(const Destination *destination, const Destinations *all, char name[PATH_MAX]);
/* After a whole render into a sequence, removes what an earlier, longer one left: the files that carry on its
 * numbering, and in a folder, all the frames of a render so long that it needed more digits. */
void destination_remove_stale(const Destination *destination, const Destinations *all);

#endif
