#include "output/destination.h"

#include "base/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define MAX_DIGITS 18
#define FOLDER_DIGITS 3
#define FOLDER_STEM "frame_"

static Diagnostic *complain(const Destination *destination, Diagnostics *diagnostics, const char *message) {
    bool is_stdout = strcmp(destination->given, "-") == 0;
    return report_file(diagnostics, SEVERITY_ERROR, is_stdout ? "standard output" : destination->given, "%s",
                       message);
}

/* The length of a `%d` or `%03d` at `text`, or 0. */
static size_t number_mark_length(const char *text) {
    size_t digits = text[0] == '%' ? strspn(text + 1, "0123456789") : 0;
    return text[0] == '%' && text[digits + 1] == 'd' ? digits + 2 : 0;
}

/* Splits the name at its number. `%%` is one `%`, and any other `%` is itself. Returns a mistake or NULL. */
static const char *pattern_split(Destination *destination) {
    char *out = destination->path, *end = out + sizeof destination->path - 1;
    for (const char *text = destination->given; *text;) {
        size_t mark = number_mark_length(text);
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

static Str path_extension(const char *path) {
    const char *dot = strrchr(path + path_folder_length(path), '.');
    return str_from(dot ? dot + 1 : "");
}

static bool is_folder(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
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

static bool format_from_extension(Destination *destination, Diagnostics *diagnostics) {
    Str extension = path_extension(destination->given);
    destination->format = format_named(extension);
    if (destination->format != NULL) {
        return true;
    }
    Diagnostic *error = extension.length == 0
                            ? complain(destination, diagnostics, "cannot tell which format to write")
                            : report_file(diagnostics, SEVERITY_ERROR, destination->given,
                                          "unknown output format `.%.*s`", STR_ARGS(extension));
    format_hint_choices(error, extension);
    static const char *const videos[] = {"mp4", "webm", "mov", "mkv", "avi"};
    for (size_t i = 0; i < COUNT_OF(videos); i++) {
        if (str_is(extension, videos[i])) {
            diagnostic_hint(
                error,
                "for video, pipe the frames on: `-o - --format ppm | ffmpeg -f ppm_pipe -r FPS -i - out.%s`",
                videos[i]);
        }
    }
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
    bool exists_as_folder = is_folder(path);
    const char *mistake = exists_as_folder ? NULL : pattern_split(destination);
    if (mistake) {
        diagnostic_hint(complain(destination, diagnostics, mistake),
                        "a pattern looks like `frames/f_%%03d.png`; write `%%%%` for a percent sign");
        return false;
    }
    if (exists_as_folder && format_named(path_extension(path)) != NULL) {
        diagnostic_hint(complain(destination, diagnostics, "cannot write: this is a folder"),
                        "to write frames into it, end the name with `/`");
        return false;
    }
    if (exists_as_folder || path[strlen(path) - 1] == '/') {
        destination->format = forced != NULL ? forced
                              : text_source  ? format_named(str_from("txt"))
                                             : format_named(str_from("png"));
        if (!folder_name_frames(destination, exists_as_folder ? path : destination->path, diagnostics)) {
            return false;
        }
    } else if (forced == NULL && !format_from_extension(destination, diagnostics)) {
        return false;
    }
    const Format *info = destination->format;
    if (destination->is_sequence && !info->still) {
        diagnostic_hint(
            complain(destination, diagnostics, "this format is one animated file, not a file for each frame"),
            "name one file, such as `out.%s`, or write the frames as png", info->name);
        return false;
    }
    return true;
}

bool destination_suits_sheet(const Destination *destination, bool strip, Diagnostics *diagnostics) {
    if (destination->is_sequence) {
        Diagnostic *error =
            report_file(diagnostics, SEVERITY_ERROR, destination->given,
                        "`%s` puts all the frames in one file, but this names a file for each",
                        strip ? "--strip" : "--sheet");
        diagnostic_hint(error, "name one file, such as `out.%s`", destination->format->name);
    }
    return !destination->is_sequence;
}

static bool report_too_many_for_one_image(const Destination *destination, int64_t count,
                                          Diagnostics *diagnostics) {
    const char *name = destination->format->name;
    char message[96];
    snprintf(message, sizeof message, "a %s file holds one image, but there are %" PRId64 " frames", name,
             count);
    Diagnostic *error = complain(destination, diagnostics, message);
    diagnostic_hint(error, "for a file a frame, write to a pattern (`f_%%03d.%s`) or a folder (`frames/`)",
                    name);
    diagnostic_hint(error, "for one frame, pick it with `--frames 0` or `--frames last`");
    diagnostic_hint(error, "for an animation, write a `.gif` or an `.apng`");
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
        int error = path_canonical(folder, real);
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
    const StillFormat *still = destination->format->still;
    bool holds_one = still && !still->separator && !destination->is_sequence;
    if (holds_one && source->count > 1) {
        return report_too_many_for_one_image(destination, source->count, diagnostics);
    }
    if (still && !holds_one && !repeats_plan(destination, hold_frames, diagnostics)) {
        return false;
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
    Target target;
    return !destination->is_sequence && target_find(&target, destination->path) == 0 &&
           (target.kind == TARGET_SPECIAL || target.kind == TARGET_DESCRIPTOR);
}

int destination_file(const Destination *destination, int64_t number, char out[PATH_MAX]) {
    int length = snprintf(out, PATH_MAX, "%s%0*" PRId64 "%s", destination->path, destination->digits, number,
                          destination->suffix);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}
