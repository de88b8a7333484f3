#include "reel/listing.h"

#include "reel/file.h"
#include "reel/names.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

static bool report_unlistable(const Listing *listing, int error) {
    report_file(listing->request->diagnostics, SEVERITY_ERROR, listing->input, "cannot read the folder: %s",
                reel_error_text(error));
    return false;
}

static bool visit_entries(Listing *listing, const char *folder, DIR *entries) {
    for (size_t seen = 1;; seen++) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry) {
            return errno == 0 || report_unlistable(listing, errno);
        }
        if (!reel_keeps_going(listing->request, seen) ||
            !listing->visit(listing, folder, entry->d_name, entry->d_type)) {
            return false;
        }
    }
}

bool listing_walk(Listing *listing, const char *folder) {
    DIR *entries = opendir(folder[0] ? folder : ".");
    if (!entries) {
        return report_unlistable(listing, errno);
    }
    bool walked = visit_entries(listing, folder, entries);
    closedir(entries);
    return walked;
}

bool listing_is_file(const char *path, unsigned char type) {
    if (type != DT_LNK && type != DT_UNKNOWN) {
        return type == DT_REG;
    }
    struct stat status;
    return stat(path, &status) == 0 ? S_ISREG(status.st_mode) : lstat(path, &status) == 0;
}

bool listing_add(Listing *listing, ListedFile file) {
    buffer_append(&listing->files, &file, sizeof file);
    return !listing->files.failed || report_no_memory(listing->request->diagnostics);
}

size_t listing_find_repeat(const ListedFile *sequence, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (digits_compare(sequence[i - 1].number, sequence[i].number) == 0) {
            return i;
        }
    }
    return 0;
}

static void warn_of_gaps(const Listing *listing, const ListedFile *sequence, size_t count) {
    size_t gaps = 0, first = 0;
    for (size_t i = 1; i < count; i++) {
        if (!digits_are_consecutive(sequence[i - 1].number, sequence[i].number) && gaps++ == 0) {
            first = i;
        }
    }
    Diagnostics *diagnostics = listing->request->diagnostics;
    if (gaps == 1) {
        report_file(diagnostics, SEVERITY_WARNING, listing->input,
                    "the numbering has a gap between `%s` and `%s`", sequence[first - 1].stem.data,
                    sequence[first].stem.data);
    } else if (gaps > 1) {
        report_file(diagnostics, SEVERITY_WARNING, listing->input,
                    "the numbering has %zu gaps, the first between `%s` and `%s`", gaps,
                    sequence[first - 1].stem.data, sequence[first].stem.data);
    }
}

static bool report_repeat(const Listing *listing, const ListedFile pair[2]) {
    Diagnostic *error =
        report_file(listing->request->diagnostics, SEVERITY_ERROR, listing->input,
                    "`%s` and `%s` have the same number", pair[0].stem.data, pair[1].stem.data);
    if (pair[0].number.length == pair[1].number.length) {
        diagnostic_hint(error, "remove one, or choose the frames with a pattern that has their extension");
        return false;
    }
    for (size_t i = 0; i < 2; i++) {
        Str number = pair[i].number;
        diagnostic_hint(error, "for the frames named like `%s`, give the pattern `%.*s%%0%zud%s`",
                        pair[i].stem.data, (int)(number.data - pair[i].path), pair[i].path, number.length,
                        number.data + number.length);
    }
    return false;
}

bool listing_finish(const Listing *listing, const ListedFile *sequence, size_t count, ReelFiles *files) {
    Diagnostics *diagnostics = listing->request->diagnostics;
    size_t repeat = listing_find_repeat(sequence, count);
    if (repeat) {
        return report_repeat(listing, &sequence[repeat - 1]);
    }
    const char **paths = arena_array(listing->arena, count, sizeof *paths);
    if (!paths) {
        return report_no_memory(diagnostics);
    }
    for (size_t i = 0; i < count; i++) {
        paths[i] = sequence[i].path;
    }
    warn_of_gaps(listing, sequence, count);
    *files = (ReelFiles){paths, count, -1};
    return true;
}
