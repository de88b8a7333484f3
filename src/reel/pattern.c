/* The files that a name such as `f_%03d.png` stands for. */
#include "reel/listing.h"
#include "reel/names.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>

typedef struct {
    Listing listing;
    const char *folder;
    Str prefix, suffix; /* around the number, within its part of the path */
    const char *tail;   /* the parts after that one, from their slash */
    size_t width;
} Pattern;

/* The first `%d` or `%03d`, or an empty run. */
static Str find_placeholder(const char *text) {
    for (const char *at = strchr(text, '%'); at; at = strchr(at + (at[1] == '%' ? 2 : 1), '%')) {
        size_t digits = strspn(at + 1, "0123456789");
        if (at[1 + digits] == 'd') {
            return (Str){at, digits + 2};
        }
    }
    return (Str){text, 0};
}

bool reel_is_pattern(const char *path) {
    return find_placeholder(path).length > 0;
}

/* A copy with each `%%` as `%`. */
static char *unescape(Arena *arena, Str text) {
    char *copy = arena_alloc(arena, text.length + 1);
    for (size_t in = 0, out = 0; copy && in < text.length; in++) {
        copy[out++] = text.data[in];
        in += text.data[in] == '%' && in + 1 < text.length && text.data[in + 1] == '%';
    }
    return copy;
}

const char *reel_pattern_folder(Arena *arena, const char *pattern) {
    const char *slash = memrchr(pattern, '/', (size_t)(find_placeholder(pattern).data - pattern));
    return unescape(arena, (Str){pattern, slash ? (size_t)(slash + 1 - pattern) : 0});
}

static bool pattern_parse(Pattern *pattern, const char *text) {
    Arena *arena = pattern->listing.arena;
    Diagnostics *diagnostics = pattern->listing.request->diagnostics;
    Str placeholder = find_placeholder(text);
    const char *rest = placeholder.data + placeholder.length;
    if (reel_is_pattern(rest)) {
        report_file(diagnostics, SEVERITY_ERROR, text, "a pattern can hold only one number");
        return false;
    }
    const char *before = unescape(arena, (Str){text, (size_t)(placeholder.data - text)});
    const char *after = unescape(arena, str_from(rest));
    if (!before || !after) {
        return report_no_memory(diagnostics);
    }
    const char *slash = strrchr(before, '/');
    pattern->prefix = str_from(slash ? slash + 1 : before);
    pattern->folder = arena_str(arena, (Str){before, (size_t)(pattern->prefix.data - before)}).data;
    pattern->suffix = (Str){after, strcspn(after, "/")};
    pattern->tail = after + pattern->suffix.length;
    for (size_t i = 1; i + 1 < placeholder.length && pattern->width <= NAME_MAX; i++) {
        pattern->width = pattern->width * 10 + (size_t)(placeholder.data[i] - '0');
    }
    return pattern->folder || report_no_memory(diagnostics);
}

/* The extension may be in any case. */
static bool suffix_matches(Str suffix, const char *text) {
    const char *dot = memrchr(suffix.data, '.', suffix.length);
    size_t exact = dot ? (size_t)(dot - suffix.data) : suffix.length;
    return equal_in_any_case(suffix, str_from(text)) && memcmp(suffix.data, text, exact) == 0;
}

static bool pattern_visit(Listing *listing, const char *folder, const char *name, unsigned char type) {
    const Pattern *pattern = (const Pattern *)listing;
    size_t length = strlen(name), fixed = pattern->prefix.length + pattern->suffix.length;
    if (length <= fixed || memcmp(name, pattern->prefix.data, pattern->prefix.length) != 0 ||
        strspn(name + pattern->prefix.length, "0123456789") < length - fixed ||
        !suffix_matches(pattern->suffix, name + length - pattern->suffix.length)) {
        return true;
    }
    const char *path = arena_format(listing->arena, "%s%s%s", folder, name, pattern->tail).data;
    if (!path) {
        return report_no_memory(listing->request->diagnostics);
    }
    Str stem = {path + strlen(folder), length};
    return !listing_is_file(path, pattern->tail[0] ? DT_UNKNOWN : type) ||
           listing_add(listing,
                       (ListedFile){path, stem, {stem.data + pattern->prefix.length, length - fixed}, true});
}

static int compare_numbers(const void *left, const void *right) {
    const ListedFile *a = left, *b = right;
    int order = digits_compare(a->number, b->number);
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
    size_t count = listing_count(listing);
    if (count == 0) {
        report_file(listing->request->diagnostics, SEVERITY_ERROR, listing->input,
                    "no file matches this pattern");
        return false;
    }
    qsort(found, count, sizeof *found, compare_numbers);
    /* The width matters only when it has to tell `f_01` from `f_001`. */
    if (pattern->width > 0 && listing_find_repeat(found, count)) {
        size_t exact = keep_exact_widths(found, count, pattern->width);
        count = exact ? exact : count;
    }
    return listing_finish(listing, found, count, files);
}

bool reel_list_pattern(const ReelRequest *request, const char *pattern, Arena *arena, ReelFiles *files) {
    Pattern parsed = {
        .listing = {.request = request, .input = pattern, .arena = arena, .visit = pattern_visit}};
    bool listed = pattern_parse(&parsed, pattern) && listing_walk(&parsed.listing, parsed.folder) &&
                  pattern_finish(&parsed, files);
    buffer_free(&parsed.listing.files);
    return listed;
}
