/* Picks the one numbered sequence out of whatever a folder holds. */
#include "reel/file.h"
#include "reel/listing.h"
#include "reel/names.h"

#include <stdlib.h>

#define NAMES_SHOWN 4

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
} Contest;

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

static bool folder_visit(Listing *listing, const char *folder, const char *name, unsigned char type) {
    if (name[0] == '.') {
        return true;
    }
    const char *path = arena_format(listing->arena, "%s%s", folder, name).data;
    if (!path) {
        return report_no_memory(listing->request->diagnostics);
    }
    Str stem = {path + strlen(folder), name_stem_length(name)}, rest = stem;
    Str number = digits_next(&rest);
    ExtensionKind extension = path_extension_kind(name);
    if (number.length == 0 || extension == EXTENSION_STRAY || !listing_is_file(path, type)) {
        note_other((Folder *)listing, stem.data);
        return true;
    }
    bool is_likely = extension != EXTENSION_UNKNOWN || reel_path_holds_image(path);
    return listing_add(listing, (ListedFile){path, stem, number, is_likely});
}

static int compare_families(const ListedFile *a, const ListedFile *b) {
    return a->is_likely != b->is_likely ? b->is_likely - a->is_likely : stem_compare_shapes(a->stem, b->stem);
}

static int compare_files(const void *left, const void *right) {
    const ListedFile *a = left, *b = right;
    int order = compare_families(a, b);
    if (order == 0) {
        stem_first_difference(a->stem, b->stem, &order);
    }
    return order ? order : strcmp(a->path, b->path);
}

static int first_difference(const ListedFile *a, const ListedFile *b) {
    int order = 0;
    return stem_first_difference(a->stem, b->stem, &order);
}

static void contest_enter(Contest *contest, Sequence sequence, int rank) {
    if (rank > contest->rank) {
        *contest = (Contest){.rank = rank};
    }
    if (rank == contest->rank && contest->count++ < NAMES_SHOWN) {
        contest->shown[contest->count - 1] = sequence;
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
static void enter_family(Contest *contest, Sequence family, int rank) {
    int place = first_difference(&family.files[0], &family.files[family.count - 1]);
    bool is_divided = false;
    for (size_t i = 1; i < family.count && !is_divided; i++) {
        is_divided = first_difference(&family.files[i - 1], &family.files[i]) > place;
    }
    if (!is_divided) {
        choose_numbers(family, place);
        contest_enter(contest, family, rank);
        return;
    }
    for (size_t start = 0, end = 1; end <= family.count; end++) {
        if (end == family.count || first_difference(&family.files[end - 1], &family.files[end]) == place) {
            enter_family(contest, (Sequence){family.files + start, end - start}, rank);
            start = end;
        }
    }
}

/* Several files beat a lone one, and then likely frames beat other files. */
static Contest hold_contest(ListedFile *files, size_t count) {
    Contest contest = {0};
    for (size_t start = 0, end = 1; end <= count; end++) {
        if (end == count || compare_families(&files[start], &files[end]) != 0) {
            int rank = (end - start > 1 ? 2 : 0) + files[start].is_likely;
            enter_family(&contest, (Sequence){files + start, end - start}, rank);
            start = end;
        }
    }
    return contest;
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
    Buffer text = {0};
    buffer_append_text(&text, folder->other_count ? ", only " : "");
    for (size_t i = 0; i < folder->other_count && i < NAMES_SHOWN; i++) {
        append_separator(&text, i, folder->other_count);
        buffer_format(&text, "`%s`", folder->others[i]);
    }
    append_remainder(&text, folder->other_count);
    diagnostic_hint(report_file(folder->listing.request->diagnostics, SEVERITY_ERROR, folder->listing.input,
                                "this folder holds no numbered frames%s", buffer_text(&text)),
                    "number the files, as in `frame_1.png`, or list them in order on the command line");
    buffer_free(&text);
    return false;
}

static bool report_rivals(const Listing *listing, const Contest *contest) {
    Buffer text = {0};
    for (size_t i = 0; i < contest->count && i < NAMES_SHOWN; i++) {
        Sequence rival = contest->shown[i];
        append_separator(&text, i, contest->count);
        buffer_format(&text, "`%s`", rival.files[0].stem.data);
        if (rival.count > 1) {
            buffer_format(&text, " to `%s` (%zu files)", rival.files[rival.count - 1].stem.data, rival.count);
        }
    }
    append_remainder(&text, contest->count);
    const ListedFile *example = contest->shown[0].files;
    diagnostic_hint(report_file(listing->request->diagnostics, SEVERITY_ERROR, listing->input,
                                "this folder holds %zu sequences: %s", contest->count, buffer_text(&text)),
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
        !equal_in_any_case((Str){file->stem.data, prefix.length}, prefix)) {
        return str_from("");
    }
    const char *digits = file->stem.data + prefix.length;
    return (Str){digits, strspn(digits, "0123456789")};
}

/* A misnamed first or last frame, such as `f_9_final.png`, leaves no gap to warn of. */
static void warn_of_misnamed(const Listing *listing, Sequence chosen) {
    const ListedFile *first = chosen.files, *last = &chosen.files[chosen.count - 1];
    for (size_t i = 0; i < listing_count(listing); i++) {
        const ListedFile *file = &listing_files(listing)[i];
        Str number = number_in_place(file, first);
        if (file->is_likely && number.length > 0 &&
            path_extension_kind(file->path) == path_extension_kind(first->path) &&
            (digits_are_consecutive(number, first->number) || digits_are_consecutive(last->number, number))) {
            diagnostic_hint(report_file(listing->request->diagnostics, SEVERITY_WARNING, listing->input,
                                        "`%s` is left out, since it is not named like `%s`", file->stem.data,
                                        first->stem.data),
                            "if it is a frame, rename it, or list the files in order on the command line");
        }
    }
}

static bool folder_finish(const Folder *folder, ReelFiles *files) {
    const Listing *listing = &folder->listing;
    size_t count = listing_count(listing);
    if (count == 0) {
        return report_no_sequence(folder);
    }
    qsort(listing_files(listing), count, sizeof(ListedFile), compare_files);
    Contest contest = hold_contest(listing_files(listing), count);
    if (contest.count > 1) {
        return report_rivals(listing, &contest);
    }
    warn_of_misnamed(listing, contest.shown[0]);
    return listing_finish(listing, contest.shown[0].files, contest.shown[0].count, files);
}

bool reel_list_folder(const ReelRequest *request, const char *folder, Arena *arena, ReelFiles *files) {
    const char *start =
        arena_format(arena, "%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/").data;
    if (!start) {
        return report_no_memory(request->diagnostics);
    }
    Folder found = {.listing = {.request = request, .input = folder, .arena = arena, .visit = folder_visit}};
    bool listed = listing_walk(&found.listing, start) && folder_finish(&found, files);
    buffer_free(&found.listing.files);
    return listed;
}
