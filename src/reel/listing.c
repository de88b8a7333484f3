/* Lists a folder, picks the files that are frames, puts them in order and checks their numbering. */
#include "reel/listing.h"

#include "codec/format.h"
#include "platform/path.h"
#include "reel/file.h"
#include "reel/names.h"
#include "reel/order.h"

#include <limits.h>
#include <stdlib.h>

typedef struct Listing Listing;
struct Listing {
    const ReelRequest *request;
    const char *input;  /* as the user named it */
    const char *folder; /* empty, or ends in a slash */
    Arena *arena;
    Buffer files; /* of ListedFile; the user of the listing frees it */
    /* Called with each entry. False stops the walk, with the cause reported. */
    bool (*visit)(Listing *listing, const char *name, FileKind kind);
    size_t visited;
    bool has_failed;
};

static ListedFile *listing_files(const Listing *listing) {
    return (ListedFile *)listing->files.data;
}

static size_t listing_count(const Listing *listing) {
    return listing->files.length / sizeof(ListedFile);
}

static bool visit_entry(void *context, const char *name, FileKind kind) {
    Listing *listing = context;
    listing->has_failed =
        !reel_keeps_going(listing->request, ++listing->visited) || !listing->visit(listing, name, kind);
    return !listing->has_failed;
}

static bool listing_walk(Listing *listing) {
    int error = folder_list(listing->folder, visit_entry, listing);
    if (error) {
        report_file(listing->request->diagnostics, SEVERITY_ERROR, listing->input,
                    "cannot read the folder: %s", read_error_text(error).text);
    }
    return !error && !listing->has_failed;
}

/* False for folders, pipes and devices. A broken link counts, so that it is reported rather than skipped. */
static bool listing_is_file(const char *path, FileKind kind) {
    if (kind != FILE_LINK && kind != FILE_UNKNOWN) {
        return kind == FILE_REGULAR;
    }
    FileStatus status;
    return file_status(path, &status) == 0 ? status.kind == FILE_REGULAR : link_status(path, &status) == 0;
}

static bool listing_add(Listing *listing, ListedFile file) {
    buffer_append(&listing->files, &file, sizeof file);
    return !listing->files.failed || report_no_memory(listing->request->diagnostics);
}

/* Of files in order: the index of the first that has the number of the one before, or 0. */
static size_t listing_find_repeat(const ListedFile *sequence, size_t count) {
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

static bool listing_hand_over(const Listing *listing, const ListedFile *sequence, size_t count,
                              ReelFiles *files) {
    const char **paths = arena_array(listing->arena, count, sizeof *paths);
    if (!paths) {
        return report_no_memory(listing->request->diagnostics);
    }
    for (size_t i = 0; i < count; i++) {
        paths[i] = sequence[i].path;
    }
    *files = (ReelFiles){.paths = paths, .count = count, .spool = -1};
    return true;
}

/* For files in the order of their counters. */
static bool check_numbering(const Listing *listing, const ListedFile *sequence, size_t count) {
    size_t repeat = listing_find_repeat(sequence, count);
    if (repeat) {
        return report_repeat(listing, &sequence[repeat - 1]);
    }
    warn_of_gaps(listing, sequence, count);
    return true;
}

#define NAMES_SHOWN 4

/* A folder, out of which the one numbered sequence is picked. */
typedef struct {
    Listing listing;
    const char *others[NAMES_SHOWN]; /* the first, by name, of the entries that cannot be frames */
    size_t other_count;
} Folder;

typedef struct {
    ListedFile *files;
    size_t count;
} Sequence;

/* The sequences of the best rank so far. */
typedef struct {
    Sequence shown[NAMES_SHOWN];
    size_t count;
    int rank;
} Candidates;

static void note_other(Folder *folder, const char *name) {
    size_t held = folder->other_count < NAMES_SHOWN ? folder->other_count : NAMES_SHOWN;
    for (size_t i = 0; i < held; i++) {
        if (strcmp(name, folder->others[i]) < 0) {
            const char *later = folder->others[i];
            folder->others[i] = name;
            name = later;
        }
    }
    if (held < NAMES_SHOWN) {
        folder->others[held] = name;
    }
    folder->other_count++;
}

static FileClass file_class(const char *path, ExtensionKind extension) {
    if (extension == EXTENSION_UNKNOWN) {
        return reel_path_holds_image(path) ? CLASS_FRAME : CLASS_UNKNOWN;
    }
    const Format *format = format_of_path(path);
    if (format && format->sniff_drawing) {
        return CLASS_DRAWING;
    }
    return format && format->is_last_resort ? CLASS_LAST_RESORT : CLASS_FRAME;
}

static bool folder_visit(Listing *listing, const char *name, FileKind kind) {
    if (name[0] == '.') {
        return true;
    }
    const char *path = arena_format(listing->arena, "%s%s", listing->folder, name).data;
    if (!path) {
        return report_no_memory(listing->request->diagnostics);
    }
    Str stem = {path + strlen(listing->folder), name_stem_length(name)}, rest = stem;
    Str number = digits_next(&rest);
    ExtensionKind extension = path_extension_kind(name);
    bool is_file = extension != EXTENSION_STRAY && listing_is_file(path, kind);
    if (number.length == 0 || !is_file) {
        note_other((Folder *)listing, stem.data);
    }
    /* A file with no number can only be the first of its copies. */
    if (!is_file || (number.length == 0 && extension != EXTENSION_IMAGE && extension != EXTENSION_TEXT)) {
        return true;
    }
    return listing_add(listing, (ListedFile){path, stem, number, file_class(path, extension), false});
}

/* A group is the files whose names differ only in their numbers. */
static int compare_groups(const ListedFile *a, const ListedFile *b) {
    return a->class != b->class ? (int)b->class - (int)a->class : stem_compare_shapes(a->stem, b->stem);
}

static int compare_files(const void *left, const void *right) {
    const ListedFile *a = left, *b = right;
    int order = compare_groups(a, b);
    if (order == 0) {
        stem_first_difference(a->stem, b->stem, &order);
    }
    return order ? order : strcmp(a->path, b->path);
}

static int first_difference(const ListedFile *a, const ListedFile *b) {
    int order = 0;
    return stem_first_difference(a->stem, b->stem, &order);
}

static void candidates_add(Candidates *candidates, Sequence sequence, int rank) {
    if (rank > candidates->rank) {
        *candidates = (Candidates){.rank = rank};
    }
    if (rank == candidates->rank && candidates->count++ < NAMES_SHOWN) {
        candidates->shown[candidates->count - 1] = sequence;
    }
}

/* `place` says which number of each name counts the frames; -1 is the last. */
static void choose_numbers(Sequence sequence, int place) {
    for (size_t i = 0; i < sequence.count; i++) {
        Str rest = sequence.files[i].stem;
        for (int passed = 0; place < 0 || passed <= place; passed++) {
            Str digits = digits_next(&rest);
            if (digits.length == 0) {
                break;
            }
            sequence.files[i].number = digits;
        }
    }
}

/* The first number that varies counts the frames, as in `f_07_1920x1080`, unless files share it and differ in
 * a later one: `shot1_07` and `shot2_07` are of two sequences. */
static void add_group(Candidates *candidates, Sequence group, int rank) {
    int place = first_difference(&group.files[0], &group.files[group.count - 1]);
    bool is_divided = false;
    for (size_t i = 1; i < group.count && !is_divided; i++) {
        is_divided = first_difference(&group.files[i - 1], &group.files[i]) > place;
    }
    if (!is_divided) {
        choose_numbers(group, place);
        candidates_add(candidates, group, rank);
        return;
    }
    for (size_t start = 0, end = 1; end <= group.count; end++) {
        if (end == group.count || first_difference(&group.files[end - 1], &group.files[end]) == place) {
            add_group(candidates, (Sequence){group.files + start, end - start}, rank);
            start = end;
        }
    }
}

/* Several files beat a lone one, and then a higher class wins. */
static int group_rank(Sequence group) {
    return group.files[0].number.length == 0
               ? -1
               : (group.count > 1 ? CLASS_FRAME + 1 : 0) + (int)group.files[0].class;
}

/* The group that starts at `files`, which are in order. */
static Sequence group_at(ListedFile *files, const ListedFile *end) {
    Sequence group = {files, 1};
    while (files + group.count < end && compare_groups(files, files + group.count) == 0) {
        group.count++;
    }
    return group;
}

/* Also sets each file's `is_frame`. */
static Candidates find_candidates(ListedFile *files, size_t count) {
    Candidates candidates = {0};
    Sequence group;
    for (ListedFile *at = files; at < files + count; at += group.count) {
        group = group_at(at, files + count);
        add_group(&candidates, group, group_rank(group));
    }
    for (ListedFile *at = files; at < files + count; at += group.count) {
        group = group_at(at, files + count);
        for (size_t i = 0; i < group.count; i++) {
            at[i].is_frame = group_rank(group) == candidates.rank;
        }
    }
    return candidates;
}

static void append_separator(Buffer *text, size_t index, size_t count) {
    buffer_append_text(text, index == 0 ? "" : index + 1 == count ? " and " : ", ");
}

static void append_remainder(Buffer *text, size_t count) {
    if (count > NAMES_SHOWN) {
        buffer_format(text, " and %zu more", count - NAMES_SHOWN);
    }
}

static bool report_no_sequence(const Folder *folder) {
    const Format *lone = folder->other_count == 1 ? format_of_path(folder->others[0]) : NULL;
    if (lone && lone->is_timed) {
        diagnostic_hint(report_file(folder->listing.request->diagnostics, SEVERITY_ERROR,
                                    folder->listing.input, "this folder holds no numbered frames, only `%s`",
                                    folder->others[0]),
                        "give that file itself");
        return false;
    }
    Buffer text = {0};
    buffer_append_text(&text, folder->other_count ? ", only " : "");
    for (size_t i = 0; i < folder->other_count && i < NAMES_SHOWN; i++) {
        append_separator(&text, i, folder->other_count);
        buffer_format(&text, "`%s`", folder->others[i]);
    }
    append_remainder(&text, folder->other_count);
    diagnostic_hint(report_file(folder->listing.request->diagnostics, SEVERITY_ERROR, folder->listing.input,
                                "this folder holds no numbered frames%s", buffer_text(&text)),
                    "number the files, as in `frame_1.%s`, or list them in order on the command line",
                    format_default(false)->name);
    buffer_free(&text);
    return false;
}

static bool report_several_sequences(const Listing *listing, const Candidates *candidates) {
    Buffer text = {0};
    for (size_t i = 0; i < candidates->count && i < NAMES_SHOWN; i++) {
        Sequence sequence = candidates->shown[i];
        append_separator(&text, i, candidates->count);
        buffer_format(&text, "`%s`", sequence.files[0].stem.data);
        if (sequence.count > 1) {
            buffer_format(&text, " to `%s` (%zu files)", sequence.files[sequence.count - 1].stem.data,
                          sequence.count);
        }
    }
    append_remainder(&text, candidates->count);
    const ListedFile *example = candidates->shown[0].files;
    diagnostic_hint(report_file(listing->request->diagnostics, SEVERITY_ERROR, listing->input,
                                "this folder holds %zu sequences: %s", candidates->count, buffer_text(&text)),
                    "choose one with a pattern, such as `%.*s%%d%s`",
                    (int)(example->number.data - example->path), example->path,
                    example->number.data + example->number.length);
    buffer_free(&text);
    return false;
}

/* The number in `file`'s name at the place where `model` has its own, if the names agree up to there. */
static Str number_in_place(const ListedFile *file, const ListedFile *model) {
    Str prefix = {model->stem.data, (size_t)(model->number.data - model->stem.data)};
    if (file->stem.length <= prefix.length ||
        !str_equal_any_case((Str){file->stem.data, prefix.length}, prefix)) {
        return str_from("");
    }
    const char *digits = file->stem.data + prefix.length;
    return (Str){digits, strspn(digits, "0123456789")};
}

/* A misnamed first or last frame, such as `f_9_final.png`, leaves no gap to warn of. */
static void warn_of_misnamed(const Listing *listing, Sequence chosen) {
    const ListedFile *first = chosen.files, *last = &chosen.files[chosen.count - 1];
    for (size_t i = 0; i < listing_count(listing); i++) {
        ListedFile *file = &listing_files(listing)[i];
        Str number = number_in_place(file, first);
        if (file->class == first->class && number.length > 0 &&
            path_extension_kind(file->path) == path_extension_kind(first->path) &&
            (digits_are_consecutive(number, first->number) || digits_are_consecutive(last->number, number))) {
            diagnostic_hint(report_file(listing->request->diagnostics, SEVERITY_WARNING, listing->input,
                                        "`%s` is left out, since it is not named like `%s`", file->stem.data,
                                        first->stem.data),
                            "if it is a frame, rename it, or list the files in order on the command line");
            file->class = CLASS_UNKNOWN; /* so that it is not named again */
        }
    }
}

/* Frames that are named alike, but are of a format that ranks lower, such as JPEG beside PNG. */
static void warn_of_other_format(const Listing *listing, const ListedFile *frame) {
    bool has_warned = false;
    for (ListedFile *file = listing_files(listing); file < listing_files(listing) + listing_count(listing);
         file++) {
        if (file->is_frame || file->class != CLASS_LAST_RESORT ||
            stem_compare_shapes(file->stem, frame->stem) != 0) {
            continue;
        }
        if (!has_warned) {
            diagnostic_hint(
                report_file(listing->request->diagnostics, SEVERITY_WARNING, listing->input,
                            "`%s` and any others of its format are left out, in favour of those like `%s`",
                            file->stem.data, frame->stem.data),
                "choose the frames with a pattern, or list them in order on the command line");
        }
        has_warned = true;
        file->class = CLASS_UNKNOWN; /* so that it is not named again */
    }
}

/* Names the files that a person might have expected among the frames. */
static void note_left_out(const Listing *listing, const ListedFile *frame) {
    const ListedFile *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < listing_count(listing); i++) {
        const ListedFile *file = &listing_files(listing)[i];
        if (!file->is_frame && file->class != CLASS_UNKNOWN &&
            (file->number.length > 0 || have_one_extension(file->path, frame->path)) && count++ == 0) {
            first = file;
        }
    }
    Diagnostics *diagnostics = listing->request->diagnostics;
    if (count == 1) {
        report_file(diagnostics, SEVERITY_NOTE, listing->input,
                    "`%s` is left out, since it is not named like `%s`", first->stem.data, frame->stem.data);
    } else if (count > 1) {
        report_file(diagnostics, SEVERITY_NOTE, listing->input,
                    "`%s` and %zu more are left out, since they are not named like `%s`", first->stem.data,
                    count - 1, frame->stem.data);
    }
}

static bool folder_finish(const Folder *folder, ReelFiles *files) {
    const Listing *listing = &folder->listing;
    size_t count = listing_count(listing);
    if (count == 0) {
        return report_no_sequence(folder);
    }
    qsort(listing_files(listing), count, sizeof(ListedFile), compare_files);
    Candidates candidates = find_candidates(listing_files(listing), count);
    if (candidates.count == 0) {
        return report_no_sequence(folder);
    }
    Sequence chosen = {listing_files(listing), 0};
    OrderResult order =
        order_by_meaning(chosen.files, count, &chosen.count, listing->input, listing->request->diagnostics);
    if (order == ORDER_FAILED) {
        return false;
    }
    if (order == ORDER_BY_COUNTER) {
        if (candidates.count > 1) {
            return report_several_sequences(listing, &candidates);
        }
        chosen = candidates.shown[0];
        warn_of_misnamed(listing, chosen);
        if (!check_numbering(listing, chosen.files, chosen.count)) {
            return false;
        }
    }
    warn_of_other_format(listing, chosen.files);
    note_left_out(listing, chosen.files);
    return listing_hand_over(listing, chosen.files, chosen.count, files);
}

bool reel_list_folder(const ReelRequest *request, const char *folder, Arena *arena, ReelFiles *files) {
    const char *start =
        arena_format(arena, "%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/").data;
    if (!start) {
        return report_no_memory(request->diagnostics);
    }
    Folder found = {
        .listing = {
            .request = request, .input = folder, .folder = start, .arena = arena, .visit = folder_visit}};
    bool listed = listing_walk(&found.listing) && folder_finish(&found, files);
    buffer_free(&found.listing.files);
    return listed;
}

/* A name such as `f_%03d.png`. */
typedef struct {
    Listing listing;
    Str prefix, suffix; /* around the number, within its part of the path */
    const char *tail;   /* the parts after that one, from their slash */
    size_t width;
} Pattern;

/* The first `%d` or `%03d`, or an empty run. */
static Str find_placeholder(const char *text) {
    for (const char *at = strchr(text, '%'); at; at = strchr(at + (at[1] == '%' ? 2 : 1), '%')) {
        if (str_number_mark_length(at) > 0) {
            return (Str){at, str_number_mark_length(at)};
        }
    }
    return (Str){text, 0};
}

/* A `%` in a folder that exists is part of its name, as in `50%done/`. */
bool reel_is_pattern(const char *path) {
    return find_placeholder(path + path_existing_folders_length(path)).length > 0;
}

/* A copy with each `%%` as `%`, but for those in the first `literal` bytes. */
static char *unescape(Arena *arena, Str text, size_t literal) {
    char *copy = arena_alloc(arena, text.length + 1);
    for (size_t in = 0, out = 0; copy && in < text.length; in++) {
        copy[out++] = text.data[in];
        in += in >= literal && text.data[in] == '%' && in + 1 < text.length && text.data[in + 1] == '%';
    }
    return copy;
}

const char *reel_pattern_folder(Arena *arena, const char *pattern) {
    size_t literal = path_existing_folders_length(pattern);
    const char *slash =
        str_find_last((Str){pattern, (size_t)(find_placeholder(pattern + literal).data - pattern)}, '/');
    return unescape(arena, (Str){pattern, slash ? (size_t)(slash + 1 - pattern) : 0}, literal);
}

static bool pattern_parse(Pattern *pattern, const char *text) {
    Arena *arena = pattern->listing.arena;
    Diagnostics *diagnostics = pattern->listing.request->diagnostics;
    size_t literal = path_existing_folders_length(text);
    Str placeholder = find_placeholder(text + literal);
    const char *rest = placeholder.data + placeholder.length;
    if (find_placeholder(rest).length > 0) {
        report_file(diagnostics, SEVERITY_ERROR, text, "a pattern can hold only one number");
        return false;
    }
    const char *before = unescape(arena, (Str){text, (size_t)(placeholder.data - text)}, literal);
    const char *after = unescape(arena, str_from(rest), 0);
    if (!before || !after) {
        return report_no_memory(diagnostics);
    }
    const char *slash = strrchr(before, '/');
    pattern->prefix = str_from(slash ? slash + 1 : before);
    pattern->listing.folder = arena_str(arena, (Str){before, (size_t)(pattern->prefix.data - before)}).data;
    pattern->suffix = (Str){after, strcspn(after, "/")};
    pattern->tail = after + pattern->suffix.length;
    for (size_t i = 1; i + 1 < placeholder.length && pattern->width <= NAME_MAX; i++) {
        pattern->width = pattern->width * 10 + (size_t)(placeholder.data[i] - '0');
    }
    return pattern->listing.folder || report_no_memory(diagnostics);
}

/* The extension may be in any case. */
static bool suffix_matches(Str suffix, const char *text) {
    const char *dot = str_find_last(suffix, '.');
    size_t exact = dot ? (size_t)(dot - suffix.data) : suffix.length;
    return str_equal_any_case(suffix, str_from(text)) && memcmp(suffix.data, text, exact) == 0;
}

static bool pattern_visit(Listing *listing, const char *name, FileKind kind) {
    const Pattern *pattern = (const Pattern *)listing;
    size_t length = strlen(name), fixed = pattern->prefix.length + pattern->suffix.length;
    if (length <= fixed || memcmp(name, pattern->prefix.data, pattern->prefix.length) != 0) {
        return true;
    }
    bool is_minus = name[pattern->prefix.length] == '-' && length - fixed > 1;
    if (strspn(name + pattern->prefix.length + is_minus, "0123456789") < length - fixed - is_minus ||
        !suffix_matches(pattern->suffix, name + length - pattern->suffix.length)) {
        return true;
    }
    const char *path = arena_format(listing->arena, "%s%s%s", listing->folder, name, pattern->tail).data;
    if (!path) {
        return report_no_memory(listing->request->diagnostics);
    }
    Str stem = {path + strlen(listing->folder), length};
    return !listing_is_file(path, pattern->tail[0] ? FILE_UNKNOWN : kind) ||
           listing_add(
               listing,
               (ListedFile){
                   path, stem, {stem.data + pattern->prefix.length, length - fixed}, CLASS_FRAME, !is_minus});
}

/* Numbers with a minus go last. They are frames only if order_by_meaning takes it for a sign. */
static int compare_numbers(const void *left, const void *right) {
    const ListedFile *a = left, *b = right;
    int order = a->is_frame != b->is_frame ? b->is_frame - a->is_frame : digits_compare(a->number, b->number);
    return order ? order : strcmp(a->path, b->path);
}

/* Moves those written just as the pattern would write them to the front, and counts them. */
static size_t keep_exact_widths(ListedFile *found, size_t count, size_t width) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        Str number = found[i].number;
        if (number.length == width || (number.length > width && number.data[0] != '0')) {
            found[kept++] = found[i];
        }
    }
    return kept;
}

static bool pattern_finish(const Pattern *pattern, ReelFiles *files) {
    const Listing *listing = &pattern->listing;
    ListedFile *found = listing_files(listing);
    size_t all = listing_count(listing), count = 0;
    for (size_t i = 0; i < all; i++) {
        count += found[i].is_frame;
    }
    if (count == 0) {
        report_file(listing->request->diagnostics, SEVERITY_ERROR, listing->input,
                    "no file matches this pattern");
        return false;
    }
    qsort(found, all, sizeof *found, compare_numbers);
    /* The width matters only when it has to tell `f_01` from `f_001`. */
    if (pattern->width > 0 && listing_find_repeat(found, count)) {
        size_t exact = keep_exact_widths(found, count, pattern->width);
        all = count = exact ? exact : count;
    }
    OrderResult order = order_by_meaning(found, all, &count, listing->input, listing->request->diagnostics);
    return (order == ORDER_FOUND || (order == ORDER_BY_COUNTER && check_numbering(listing, found, count))) &&
           listing_hand_over(listing, found, count, files);
}

bool reel_list_pattern(const ReelRequest *request, const char *pattern, Arena *arena, ReelFiles *files) {
    Pattern parsed = {
        .listing = {.request = request, .input = pattern, .arena = arena, .visit = pattern_visit}};
    bool listed =
        pattern_parse(&parsed, pattern) && listing_walk(&parsed.listing) && pattern_finish(&parsed, files);
    buffer_free(&parsed.listing.files);
    return listed;
}
