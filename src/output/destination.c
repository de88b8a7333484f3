/* Parses and plans the names of outputs, and decides which files a job may replace or remove. */
#include "output/destination.h"

#include "base/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_DIGITS 18
#define FOLDER_DIGITS 3
#define FOLDER_STEM "frame_"
#define CANCEL_STRIDE 1024 /* files checked between chances to cancel */

static Diagnostic *complain(const Destination *destination, Diagnostics *diagnostics, const char *message) {
    bool is_stdout = strcmp(destination->given, "-") == 0;
    return report_file(diagnostics, SEVERITY_ERROR, is_stdout ? "standard output" : destination->given, "%s",
                       message);
}

/* Splits the name at its number. `%%` is one `%`, and any other `%` is itself, as is one in a folder that
 * exists. Returns a mistake or NULL. */
static const char *pattern_split(Destination *destination) {
    char *out = destination->path, *end = out + sizeof destination->path - 1;
    const char *literal_end = destination->given + path_existing_folders_length(destination->given);
    for (const char *text = destination->given; *text;) {
        size_t mark = text < literal_end ? 0 : str_number_mark_length(text);
        if (mark > 0) {
            long digits = strtol(text + 1, NULL, 10);
            if (destination->is_sequence) {
                return "a pattern can hold only one frame number";
            }
            if (strchr(text, '/')) {
                return "the frame number must be in the file's name, not in a folder's";
            }
            if (digits > MAX_DIGITS) {
                return "a frame number can have at most 18 digits";
            }
            destination->is_sequence = true;
            destination->digits = (int)digits;
            out = destination->suffix;
            end = out + sizeof destination->suffix - 1;
            text += mark;
        } else if (out == end) {
            return "the name is too long";
        } else {
            *out++ = *text;
            text += text[0] == '%' && text[1] == '%' ? 2 : 1;
        }
    }
    return NULL;
}

static bool folder_name_frames(Destination *destination, const char *folder, Diagnostics *diagnostics) {
    char path[PATH_MAX];
    bool has_slash = folder[strlen(folder) - 1] == '/';
    if (snprintf(path, sizeof path, "%s%s" FOLDER_STEM, folder, has_slash ? "" : "/") >= PATH_MAX) {
        return report_write_failure(diagnostics, destination->given, ENAMETOOLONG);
    }
    memcpy(destination->path, path, strlen(path) + 1);
    snprintf(destination->suffix, sizeof destination->suffix, ".%s", destination->format->name);
    destination->is_sequence = destination->is_folder = true;
    destination->digits = FOLDER_DIGITS;
    return true;
}

static void hint_formats(Diagnostic *error, const char *path) {
    Suggestion suggestion = {.typed = path_extension(path)};
    for (size_t i = 0; i < format_count(); i++) {
        if (format_can_write(format_at(i))) {
            suggestion_offer(&suggestion, str_from(format_at(i)->name));
        }
    }
    if (suggestion.typed.length > 0 && suggestion.best.data) {
        diagnostic_hint(error, "did you mean `.%.*s`?", STR_ARGS(suggestion.best));
    }
    diagnostic_hint(error, "give %s as the extension or with `--format`", format_names(CAN_WRITE).text);
    const Format *known = format_of_path(path);
    if (known && known->is_video) {
        diagnostic_hint(
            error,
            "for video, pipe the frames on: `-o - --format ppm | ffmpeg -f ppm_pipe -r FPS -i - out.%.*s`",
            STR_ARGS(suggestion.typed));
    }
}

static bool format_from_extension(Destination *destination, Diagnostics *diagnostics) {
    Str extension = path_extension(destination->given);
    destination->format = format_named(extension);
    if (destination->format) {
        return true;
    }
    Diagnostic *error = extension.length == 0
                            ? complain(destination, diagnostics, "cannot tell which format to write")
                            : report_file(diagnostics, SEVERITY_ERROR, destination->given,
                                          "unknown output format `.%.*s`", STR_ARGS(extension));
    hint_formats(error, destination->given);
    if (extension.length == 0 && !destination->is_sequence && strcmp(destination->given, "-") != 0) {
        diagnostic_hint(error, "for a folder of frames, end the name with `/`");
    }
    return false;
}

bool destination_parse(Destination *destination, const char *path, const Format *forced, bool text_source,
                       Diagnostics *diagnostics) {
    *destination = (Destination){.given = path, .format = forced};
    if (!*path) {
        report_file(diagnostics, SEVERITY_ERROR, NULL, "an output's name is empty");
        return false;
    }
    bool exists_as_folder = strcmp(path, "-") != 0 && file_is(path, FILE_FOLDER);
    const char *mistake = exists_as_folder ? NULL : pattern_split(destination);
    if (mistake) {
        diagnostic_hint(complain(destination, diagnostics, mistake),
                        "a pattern looks like `frames/f_%%03d.%s`; write `%%%%` for a percent sign",
                        format_default(false)->name);
        return false;
    }
    if (exists_as_folder && format_named(path_extension(path))) {
        diagnostic_hint(complain(destination, diagnostics, "cannot write: this is a folder"),
                        "to write frames into it, end the name with `/`");
        return false;
    }
    if (exists_as_folder || path[strlen(path) - 1] == '/') {
        destination->format = forced ? forced : format_default(text_source);
        if (!folder_name_frames(destination, exists_as_folder ? path : destination->path, diagnostics)) {
            return false;
        }
    } else if (!forced && !format_from_extension(destination, diagnostics)) {
        return false;
    }
    if (destination->is_sequence && !destination->format->still) {
        diagnostic_hint(
            complain(destination, diagnostics, "this format is one animated file, not a file for each frame"),
            "name one file, such as `out.%s`, or write the frames as %s", destination->format->name,
            format_default(false)->name);
        return false;
    }
    return true;
}

void destination_for_receiver(Destination *destination, const char *name, const Format *format) {
    *destination = (Destination){.given = name, .format = format, .has_receiver = true};
}

const StillFormat *destination_still(const Destination *destination) {
    return destination->is_sequence || !destination->format->encoder_create ? destination->format->still
                                                                            : NULL;
}

bool destination_holds_one_image(const Destination *destination) {
    const StillFormat *still = destination_still(destination);
    return still && !still->separator && !destination->is_sequence;
}

bool destination_suits_sheet(const Destination *destination, bool strip, Diagnostics *diagnostics) {
    if (destination->format->is_video || destination->format->takes_shapes) {
        Diagnostic *error =
            report_file(diagnostics, SEVERITY_ERROR, destination->given, "`%s` makes one picture%s",
                        strip ? "--strip" : "--sheet",
                        destination->format->is_video ? ", but this is a film"
                                                      : " of pixels, but this is a vector format");
        diagnostic_hint(error, "name an image, such as `out.%s`", format_default(false)->name);
        return false;
    }
    if (destination->is_sequence) {
        Diagnostic *error =
            report_file(diagnostics, SEVERITY_ERROR, destination->given,
                        "`%s` puts all the frames in one file, but this names a file for each",
                        strip ? "--strip" : "--sheet");
        diagnostic_hint(error, "name one file, such as `out.%s`", destination->format->name);
    }
    return !destination->is_sequence;
}

static bool sides_fit(const Destination *destination, const FrameSource *source, Diagnostics *diagnostics) {
    const Format *format = destination->format;
    if (format->max_side == 0 || (source->width <= format->max_side && source->height <= format->max_side)) {
        return true;
    }
    char message[128];
    snprintf(message, sizeof message, "the picture is %dx%d, but a %s is at most %d pixels a side",
             source->width, source->height, format->title, format->max_side);
    diagnostic_hint(complain(destination, diagnostics, message), "make it smaller, or write a %s",
                    format_default(false)->title);
    return false;
}

static bool report_too_many_for_one_image(const Destination *destination, int64_t count,
                                          Diagnostics *diagnostics) {
    const char *name = destination->format->name;
    char message[96];
    snprintf(message, sizeof message, "a %s file holds one image, but there are %" PRId64 " frames", name,
             count);
    Diagnostic *error = complain(destination, diagnostics, message);
    if (!destination->has_receiver) {
        diagnostic_hint(
            error, "for a file a frame, write to a pattern (`f_%%03d.%s`) or a folder (`frames/`)", name);
    }
    diagnostic_hint(error, "for one frame, pick it with `--frames 0` or `--frames last`");
    diagnostic_hint(error, "for an animation, use the %s %s",
                    destination->has_receiver ? "format" : "extension", format_names(CAN_ANIMATE).text);
    diagnostic_hint(error, "for all the frames in one image, add `--strip` or `--sheet COLUMNS`");
    return false;
}

static bool repeats_plan(Destination *destination, double repeats, Diagnostics *diagnostics) {
    if (repeats > LIMIT_FRAMES) {
        report_file(diagnostics, SEVERITY_ERROR, destination->given,
                    "`--hold` would repeat the last frame more than %d times", LIMIT_FRAMES);
        return false;
    }
    destination->repeats = (int64_t)repeats;
    return true;
}

/* Resolves the folder, and for a single file, links in its own name too. */
static int canonical_plan(Destination *destination) {
    if (destination->is_sequence) {
        char folder[PATH_MAX], real[PATH_MAX];
        int length = (int)path_folder_length(destination->path);
        snprintf(folder, sizeof folder, "%.*s", length, destination->path);
        int error = path_resolve(folder, real);
        if (!error && snprintf(destination->canonical, PATH_MAX, "%s/%s", real[1] ? real : "",
                               destination->path + length) >= PATH_MAX) {
            error = ENAMETOOLONG;
        }
        return error;
    }
    return target_canonical(destination->path, destination->canonical);
}

bool destination_plan(Destination *destination, const FrameSource *source, double hold_frames,
                      Diagnostics *diagnostics) {
    if (!sides_fit(destination, source, diagnostics)) {
        return false;
    }
    bool holds_one = destination_holds_one_image(destination);
    if (holds_one && source->count > 1) {
        return report_too_many_for_one_image(destination, source->count, diagnostics);
    }
    if (destination_still(destination) && !holds_one &&
        !repeats_plan(destination, hold_frames, diagnostics)) {
        return false;
    }
    if (destination->has_receiver) {
        return true;
    }
    if (destination->is_folder) {
        destination->digits =
            snprintf(NULL, 0, "%0*" PRId64, FOLDER_DIGITS, source->whole_count + destination->repeats - 1);
    }
    /* Repeats after an earlier frame would take the numbers of frames that another job writes. */
    if (destination->is_sequence && source->first_number + source->count < source->whole_count) {
        destination->repeats = 0;
    }
    destination->first_number = source->first_number;
    destination->file_count = destination->is_sequence ? source->count + destination->repeats : 1;
    destination->is_whole = source->first_number == 0 && source->count == source->whole_count;
    int error = canonical_plan(destination);
    return !error || report_write_failure(diagnostics, destination->given, error);
}

bool destination_beside(Destination *beside, const Destination *main, const char *extension,
                        Diagnostics *diagnostics) {
    *beside = (Destination){.given = beside->path, .file_count = 1};
    Str old = path_extension(main->path);
    size_t stem = strlen(main->path) - (format_named(old) == main->format ? old.length + 1 : 0);
    if (snprintf(beside->path, PATH_MAX, "%.*s.%s", (int)stem, main->path, extension) >= PATH_MAX) {
        return report_write_failure(diagnostics, main->given, ENAMETOOLONG);
    }
    int error = canonical_plan(beside);
    return !error || report_write_failure(diagnostics, beside->given, error);
}

bool destination_exact(Destination *destination, const char *path, Diagnostics *diagnostics) {
    *destination = (Destination){.given = path, .file_count = 1};
    int error = snprintf(destination->path, PATH_MAX, "%s", path) >= PATH_MAX ? ENAMETOOLONG
                : path[path_folder_length(path)] == '\0'                      ? EISDIR
                                                                              : canonical_plan(destination);
    return !error || report_write_failure(diagnostics, path, error);
}

bool destination_is_stream(const Destination *destination) {
    if (destination->has_receiver) {
        return true;
    }
    Target target;
    return !destination->is_sequence && target_find(&target, destination->path) == 0 &&
           (target.kind == TARGET_SPECIAL || target.kind == TARGET_DESCRIPTOR);
}

static int numbered_name(const Destination *destination, const char *prefix, int64_t number,
                         char out[PATH_MAX]) {
    int length = snprintf(out, PATH_MAX, "%s%0*" PRId64 "%s", prefix, destination->digits, number,
                          destination->suffix);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

int destination_file(const Destination *destination, int64_t number, char out[PATH_MAX]) {
    return numbered_name(destination, destination->path, number, out);
}

/* The digits that stand between `prefix` and `suffix` in `name`; empty if it is not of that shape. */
static Str digits_between(const char *name, const char *prefix, const char *suffix) {
    size_t length = strlen(name), before = strlen(prefix), after = strlen(suffix);
    if (length <= before + after || strncmp(name, prefix, before) != 0 ||
        strcmp(name + length - after, suffix) != 0 ||
        strspn(name + before, "0123456789") < length - before - after) {
        return str_from("");
    }
    return (Str){name + before, length - before - after};
}

static bool sequence_has_number(const Destination *destination, Str digits) {
    char text[24], padded[24];
    if (digits.length == 0 || digits.length >= sizeof text) {
        return false;
    }
    snprintf(text, sizeof text, "%.*s", STR_ARGS(digits));
    int64_t number = strtoll(text, NULL, 10);
    snprintf(padded, sizeof padded, "%0*" PRId64, destination->digits, number);
    return strcmp(text, padded) == 0 && number >= destination->first_number &&
           number - destination->first_number < destination->file_count;
}

/* Whether the destination writes this file, or needs a folder of its name. */
static bool destination_claims(const Destination *destination, const char *canonical) {
    size_t length = strlen(canonical);
    if (strncmp(destination->canonical, canonical, length) == 0 && destination->canonical[length] == '/') {
        return true;
    }
    if (destination->is_sequence) {
        return sequence_has_number(destination,
                                   digits_between(canonical, destination->canonical, destination->suffix));
    }
    return strcmp(destination->canonical, canonical) == 0;
}

static const Destination *other_claimant(const Destinations *all, const Destination *own,
                                         const char *canonical) {
    for (size_t i = 0; i < all->count; i++) {
        if (&all->items[i] != own && destination_claims(&all->items[i], canonical)) {
            return &all->items[i];
        }
    }
    return NULL;
}

/* A terminal or a socket can be both read and written, and nothing is lost. */
static bool is_input(const Destinations *all, const char *path) {
    return all->inputs && file_is(path, FILE_REGULAR) && files_contains(all->inputs, path);
}

static bool file_check(const Destinations *all, const Destination *own, const char *name,
                       const char *canonical) {
    if (is_input(all, canonical)) {
        diagnostic_hint(
            report_file(all->diagnostics, SEVERITY_ERROR, name, "this output would overwrite an input"),
            "write to another name or folder");
        return false;
    }
    const Destination *other = other_claimant(all, own, canonical);
    if (other) {
        report_file(all->diagnostics, SEVERITY_ERROR, name, "the outputs `%s` and `%s` name the same file",
                    own->given, other->given);
    }
    return !other;
}

static int sequence_canonical(const Destination *destination, int64_t number, char out[PATH_MAX]) {
    return numbered_name(destination, destination->canonical, number, out);
}

static bool sequence_file_check(const Destinations *all, const Destination *own, int64_t number) {
    char name[PATH_MAX], direct[PATH_MAX], linked[PATH_MAX];
    Target target;
    int error = destination_file(own, number, name);
    error = error ? error : sequence_canonical(own, number, direct);
    error = error ? error : target_find(&target, direct);
    bool is_link = !error && strcmp(target.path, direct) != 0;
    error = is_link ? path_resolve(target.path, linked) : error;
    if (error) {
        return report_write_failure(all->diagnostics, name, error);
    }
    if (target.kind != TARGET_NEW && target.kind != TARGET_FILE) {
        report_file(all->diagnostics, SEVERITY_ERROR, name,
                    "cannot write: a numbered frame must be a regular file");
        return false;
    }
    if (is_link && destination_claims(own, linked)) {
        report_file(all->diagnostics, SEVERITY_ERROR, name,
                    "cannot write: this is a link to another of the frames");
        return false;
    }
    return file_check(all, own, name, is_link ? linked : direct);
}

bool destinations_check(const Destinations *all) {
    for (size_t i = 0; i < all->count; i++) {
        const Destination *own = &all->items[i];
        for (int64_t file = 0; file < own->file_count; file++) {
            if (file % CANCEL_STRIDE == CANCEL_STRIDE - 1 && cancel_requested(all->cancel)) {
                return false;
            }
            if (own->is_sequence ? !sequence_file_check(all, own, own->first_number + file)
                                 : !file_check(all, own, own->given, own->canonical)) {
                return false;
            }
        }
    }
    return true;
}

/* The files that are named like a sequence's, but are no part of it. */
typedef struct {
    const Destination *destination;
    const Destinations *all;
    int folder_length; /* in the canonical path */
    size_t count;
    char first[PATH_MAX]; /* in alphabetical order */
} Strays;

static bool strays_visit(void *context, const char *name, FileKind kind) {
    (void)kind;
    Strays *strays = context;
    const Destination *destination = strays->destination;
    char path[PATH_MAX];
    Str digits = digits_between(name, destination->canonical + strays->folder_length, destination->suffix);
    if (digits.length > 0 && !sequence_has_number(destination, digits) &&
        snprintf(path, sizeof path, "%.*s%s", strays->folder_length, destination->canonical, name) <
            PATH_MAX &&
        !other_claimant(strays->all, destination, path)) {
        if (++strays->count == 1 || strcmp(name, strays->first) < 0) {
            snprintf(strays->first, sizeof strays->first, "%s", name);
        }
    }
    return true;
}

/* Files past a gap or with other padding may be the user's own, so they stay. A reel would pick them up. */
static void strays_report(const Destination *destination, const Destinations *all) {
    Strays strays = {destination, all, (int)path_folder_length(destination->canonical), 0, ""};
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", strays.folder_length, destination->canonical);
    folder_list(folder, strays_visit, &strays);
    if (strays.count > 1) {
        report_file(
            all->diagnostics, SEVERITY_NOTE, destination->given,
            "`%s` and %zu more are named like frames but are not from this render; they were left in place",
            strays.first, strays.count - 1);
    } else if (strays.count == 1) {
        report_file(all->diagnostics, SEVERITY_NOTE, destination->given,
                    "`%s` is named like a frame but is not from this render; it was left in place",
                    strays.first);
    }
}

/* A walk through the stale frames of one width after another. */
typedef struct {
    const Destination *destination;
    Destination earlier; /* the same, but for its digits */
    int64_t number;      /* of the next file to look at */
    char path[PATH_MAX]; /* of the latest one found */
} StaleWalk;

static bool walk_looks_at(StaleWalk *walk, int64_t number, FileStatus *status) {
    return sequence_canonical(&walk->earlier, number, walk->path) == 0 &&
           link_status(walk->path, status) == 0;
}

/* Only a render that reached frame 1000 has four digits, so other files of that shape are the user's own. */
static bool walk_widen(StaleWalk *walk) {
    int digits = 1;
    for (int64_t first_wide = 10; walk->earlier.is_folder && first_wide <= LIMIT_FRAMES; first_wide *= 10) {
        FileStatus status;
        if (++digits > walk->earlier.digits) {
            walk->earlier.digits = digits;
            walk->number = 0;
            while (walk->number <= first_wide && walk_looks_at(walk, walk->number, &status)) {
                walk->number++;
            }
            if (walk->number > first_wide) {
                walk->number = 0;
                return true;
            }
        }
    }
    return false;
}

static bool walk_next(StaleWalk *walk, const Destinations *all) {
    do {
        FileStatus status;
        while (walk_looks_at(walk, walk->number++, &status)) {
            bool is_frame = status.kind == FILE_REGULAR || status.kind == FILE_LINK;
            if (is_frame && !is_input(all, walk->path) &&
                !other_claimant(all, walk->destination, walk->path)) {
                return true;
            }
        }
    } while (walk_widen(walk));
    return false;
}

int64_t destination_find_stale(const Destination *destination, const Destinations *all, char name[PATH_MAX]) {
    StaleWalk walk = {destination, *destination, destination->file_count, ""};
    if (!destination->is_sequence || !destination->is_whole || !walk_next(&walk, all)) {
        return -1;
    }
    if (destination_file(&walk.earlier, walk.number - 1, name) != 0) {
        memcpy(name, walk.path, PATH_MAX);
    }
    return walk.number - 1;
}

void destination_remove_stale(const Destination *destination, const Destinations *all) {
    if (!destination->is_sequence || !destination->is_whole) {
        return;
    }
    StaleWalk walk = {destination, *destination, destination->file_count, ""};
    while (walk_next(&walk, all)) {
        int error = file_remove(walk.path);
        if (error && error != ENOENT) {
            report_file(all->diagnostics, SEVERITY_WARNING, walk.path,
                        "cannot remove this frame of an earlier render: %s", error_text(error).text);
            return;
        }
    }
    strays_report(destination, all);
}
