/* The slower LZW compressor, for recordings, the highest effort and lossy output. It searches the dictionary
 * for the longest string that draws the picture, or nearly does. */
#include "codec/gif/lzw.h"

#include <stdlib.h>

#define NO_CODE LZW_CODES
#define NEIGHBORS 8 /* the entries that a string may start with in place of the right one */
#define LONG_RUN 24 /* from here on a run is skipped, not searched… */
#define RUN_END 4   /* …but for this many pixels at its end */
#define LOOKAHEAD 4 /* the most pixels that a string gives up so that the next gets further */
#define GREEDY_CHILDREN                                                                                      \
    6                 /* the latest continuations of a string, which are all that a greedy search looks at */
#define WORN_RATE 0.9 /* of its average */
#define CODES_TO_PAY 1000 /* the least that a new dictionary needs */
#define TRIAL_CODES 128   /* a full dictionary is judged after every so many */

typedef struct {
    uint16_t parent, first_child, next_sibling;
    uint16_t run; /* the string's length if it is one index repeated, else 0 */
    uint8_t index;
} LzwEntry;

typedef struct {
    unsigned code, first; /* and the string's first index */
    size_t end;
    int64_t worth;
} LzwString;

/* How many pixels have been coded, and in how many bits. */
typedef struct {
    size_t pixels, bits;
} Progress;

/* One way to cut the pixels into strings. */
typedef struct {
    const uint8_t *preferred;
    bool starts_freely; /* a string may start with the other choice too */
    bool looks_ahead;
} Parse;

struct LzwSearch {
    IndexChoices choices;
    Parse parse;
    size_t end; /* no string reaches past this pixel */
    LossyTask lossy;
    int pixel_worth;  /* in squared error: what a string may pay to be a pixel longer */
    int repeat_worth; /* the same for a pixel that continues a run, which is cheap anyway */
    unsigned clear_code, next_code;
    LzwString best;
    Buffer codes;       /* of uint16_t */
    Buffer checkpoints; /* of Checkpoint */
    Progress now, cleared, judged;
    bool has_neighbors[256];
    uint8_t neighbors[256][NEIGHBORS + 1];
    LzwEntry entries[LZW_CODES];
    uint16_t longest_run[256];
    uint16_t runs[256][LZW_ROW];     /* by index and length */
    uint16_t children[256][LZW_ROW]; /* by the index added and the code, or 0 */
};

LzwSearch *lzw_search_create(void) {
    return calloc(1, sizeof(LzwSearch));
}

void lzw_search_free(LzwSearch *search) {
    if (search) {
        buffer_free(&search->codes);
        buffer_free(&search->checkpoints);
        free(search);
    }
}

/* The dictionary */

/* Enters the string under the next code, as a decoder would. False if there is no need or no room. */
static inline bool learn(LzwSearch *search, unsigned parent, unsigned index) {
    unsigned code = search->next_code;
    if (parent == NO_CODE || code == LZW_CODES || search->children[index][parent]) {
        return false;
    }
    LzwEntry *before = &search->entries[parent];
    unsigned run = before->run && before->index == index ? before->run + 1 : 0;
    search->entries[code] = (LzwEntry){parent, 0, before->first_child, run, index};
    search->children[index][parent] = before->first_child = code;
    if (run) {
        search->runs[index][++search->longest_run[index]] = code;
    }
    return true;
}

/* Undoes the latest `learn`. */
static inline void forget(LzwSearch *search) {
    const LzwEntry *entry = &search->entries[search->next_code];
    search->children[entry->index][entry->parent] = 0;
    search->entries[entry->parent].first_child = entry->next_sibling;
    search->longest_run[entry->index] -= entry->run != 0;
}

static void send_code(LzwSearch *search, unsigned code) {
    Buffer *codes = &search->codes;
    if (codes->capacity - codes->length > sizeof(uint16_t) || buffer_reserve(codes, sizeof(uint16_t))) {
        memcpy(codes->data + codes->length, &(uint16_t){code}, sizeof(uint16_t));
        codes->length += sizeof(uint16_t);
    }
    search->now.bits +=
        search->next_code == LZW_CODES ? LZW_MOST_BITS : 32 - __builtin_clz(search->next_code);
}

static void start_dictionary(LzwSearch *search) {
    for (unsigned code = 0; code < search->next_code; code++) {
        search->children[search->entries[code].index][search->entries[code].parent] = 0;
    }
    for (unsigned index = 0; index < search->clear_code; index++) {
        search->entries[index] = (LzwEntry){.run = 1, .index = index};
        search->longest_run[index] = 1;
    }
    search->next_code = search->clear_code + 2;
    search->cleared = search->now;
    send_code(search, search->clear_code);
}

static void start_image(LzwSearch *search, const IndexChoices *choices, const uint8_t *preferred) {
    search->choices = *choices;
    search->parse = (Parse){.preferred = preferred};
    search->end = choices->count;
    search->clear_code = lzw_clear_code(choices->bits);
    search->now = (Progress){0};
    buffer_clear(&search->codes);
}

static void finish_image(LzwSearch *search, Buffer *out) {
    send_code(search, search->clear_code + 1);
    lzw_pack(&search->codes, 1, search->clear_code, out);
}

/* The decoder learns the `previous` string with the first index of the next. */
static inline void enter(LzwSearch *search, unsigned previous, unsigned first) {
    learn(search, previous, first);
    search->next_code += previous != NO_CODE && search->next_code < LZW_CODES;
}

static inline unsigned other_choice(const LzwSearch *search, size_t at) {
    return search->choices.needed[at] ^ search->choices.allowed[at] ^ search->parse.preferred[at];
}

/* The start of a string at `at` in `plane`: one pixel, or most of a long run. */
static inline LzwString first_string(const LzwSearch *search, const uint8_t *plane, size_t at) {
    unsigned index = plane[at];
    size_t longest = search->longest_run[index], left = search->end - at;
    size_t run = longest < LONG_RUN ? 1 : run_length(plane + at, longest < left ? longest : left);
    run = run < LONG_RUN ? 1 : run - RUN_END;
    return (LzwString){run == 1 ? index : search->runs[index][run], index, at + run, 0};
}

/* Exact strings */

/* Follows every string that continues `found`, and keeps the longest. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than the longest string, which has under 4096 pixels
static void explore(LzwSearch *search, LzwString found) {
    for (; found.end < search->end; found.end++) {
        unsigned index = search->parse.preferred[found.end], other = other_choice(search, found.end);
        unsigned child = search->children[index][found.code];
        unsigned second = other == index ? 0 : search->children[other][found.code];
        if (child && second) {
            explore(search, (LzwString){child, found.first, found.end + 1, 0});
        }
        if (!child && !second) {
            break;
        }
        found.code = second ? second : child;
    }
    if (found.end > search->best.end) {
        search->best = found;
    }
}

/* The string may use the entry that its own first index completes. */
static LzwString find_string(LzwSearch *search, unsigned previous, size_t at) {
    const uint8_t *preferred = search->parse.preferred;
    const uint8_t *other = preferred[at] ? search->choices.needed : search->choices.allowed;
    search->best = (LzwString){0};
    for (int i = search->parse.starts_freely && preferred[at] != other[at] ? 2 : 1; i > 0;
         i--, preferred = other) {
        bool learnt = learn(search, previous, preferred[at]);
        explore(search, first_string(search, preferred, at));
        if (learnt) {
            forget(search);
        }
    }
    return search->best;
}

/* A string cut short teaches the dictionary nothing new, so until that is full the cut must gain more. */
static LzwString look_ahead(LzwSearch *search, LzwString longest, size_t at) {
    if (longest.end == search->end || longest.end - at < 2) {
        return longest;
    }
    size_t reach = find_string(search, NO_CODE, longest.end).end;
    if (search->next_code < LZW_CODES) {
        reach += 1 + (reach - at) / 10;
    }
    LzwString best = longest, cut = longest;
    for (int i = 0; i < LOOKAHEAD && cut.end - at > 1; i++) {
        cut.code = search->entries[cut.code].parent;
        size_t end = find_string(search, NO_CODE, --cut.end).end;
        if (end > reach) {
            reach = end;
            best = cut;
        }
    }
    return best;
}

/* Sends strings until they reach `until`, and returns the last one's code. */
static unsigned send_strings(LzwSearch *search, unsigned previous, size_t until) {
    for (size_t at = search->now.pixels; at < until; at = search->now.pixels) {
        LzwString found;
        if (search->parse.starts_freely) {
            found = find_string(search, previous, at);
            enter(search, previous, found.first);
        } else {
            enter(search, previous, search->parse.preferred[at]);
            search->best.end = 0;
            explore(search, first_string(search, search->parse.preferred, at));
            found = search->best;
        }
        found = search->parse.looks_ahead ? look_ahead(search, found, at) : found;
        send_code(search, found.code);
        previous = found.code;
        search->now.pixels = found.end;
    }
    return previous;
}

/* Choosing where to clear
 *
 * What follows a clear code costs the same whatever came before. So the best places are a shortest path
 * through some checkpoints, each of which is tried as the start of a dictionary. */

typedef struct {
    size_t pixel;
    size_t bits;     /* the fewest that reach it */
    size_t from, to; /* the checkpoints where its best dictionary starts, and where the one from here ends */
    unsigned codes;  /* in that best dictionary, when it gets here */
} Checkpoint;

static const struct {
    size_t breaks; /* changes of index between checkpoints */
    size_t slack;  /* bits by which a dictionary that has just filled may trail the best and still go on… */
    size_t span;   /* …which shrinks to none over this many checkpoints */
    unsigned codes; /* that a dictionary must have for clearing it to be tried */
} clear_searches[] = {[CLEARS_COARSE] = {2600, 0, 1, 3400}, [CLEARS_FINE] = {700, 4000, 40, 0}};

static void place_checkpoints(LzwSearch *search, size_t spacing) {
    const size_t stride = 240;
    Buffer *checkpoints = &search->checkpoints;
    buffer_clear(checkpoints);
    buffer_append(checkpoints, &(Checkpoint){0}, sizeof(Checkpoint));
    for (size_t at = stride, breaks = 0; at < search->end; at += stride) {
        breaks += count_breaks(search->parse.preferred + at - stride, stride + 1);
        if (breaks >= spacing) {
            buffer_append(checkpoints, &(Checkpoint){.pixel = at, .bits = SIZE_MAX}, sizeof(Checkpoint));
            breaks = 0;
        }
    }
    buffer_append(checkpoints, &(Checkpoint){.pixel = search->end, .bits = SIZE_MAX}, sizeof(Checkpoint));
}

static void try_dictionary(LzwSearch *search, Checkpoint *points, size_t from, size_t last,
                           ClearSearch clears) {
    size_t span = clear_searches[clears].span, left = span;
    search->now = (Progress){points[from].pixel, points[from].bits};
    start_dictionary(search);
    unsigned previous = NO_CODE;
    for (size_t to = from + 1; to <= last; to++) {
        previous = send_strings(search, previous, points[to].pixel);
        if (search->now.bits < points[to].bits) {
            points[to].bits = search->now.bits;
            points[to].from = from;
            points[to].codes = search->next_code;
        }
        if (search->next_code == LZW_CODES) {
            if (search->now.bits > points[to].bits + clear_searches[clears].slack * left / span) {
                break;
            }
            left -= left > 0;
        }
    }
    search->codes.length = 0;
}

/* Returns the bits. */
static size_t send_segment(LzwSearch *search, Parse parse, size_t start) {
    search->parse = parse;
    search->now = (Progress){start, 0};
    start_dictionary(search);
    send_strings(search, NO_CODE, search->end);
    return search->now.bits;
}

static Parse best_parse(LzwSearch *search, const uint8_t *preferred, size_t start) {
    const uint8_t *needed = search->choices.needed;
    const Parse parses[] = {{preferred, false, false}, {preferred, false, true},
                            {preferred, true, true},   {needed, false, true},
                            {needed, true, false},     {search->choices.allowed, false, true}};
    size_t length = search->codes.length, best = 0, least = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(parses); i++) {
        size_t bits = send_segment(search, parses[i], start);
        search->codes.length = length;
        if (bits < least) {
            least = bits;
            best = i;
        }
    }
    return parses[best];
}

void lzw_search_compress(LzwSearch *search, const IndexChoices *choices, const uint8_t *preferred,
                         ClearSearch clears, Buffer *out) {
    start_image(search, choices, preferred);
    place_checkpoints(search, clear_searches[clears].breaks);
    if (search->checkpoints.failed) {
        out->failed = true;
        return;
    }
    Checkpoint *points = (Checkpoint *)search->checkpoints.data;
    size_t last = search->checkpoints.length / sizeof *points - 1;
    for (size_t from = 0; from < last && last > 1; from++) {
        if (from == 0 || points[from].codes >= clear_searches[clears].codes) {
            try_dictionary(search, points, from, last, clears);
        }
    }
    for (size_t to = last; to > 0; to = points[to].from) {
        points[points[to].from].to = to;
    }
    for (size_t from = 0; from < last; from = points[from].to) {
        size_t start = points[from].pixel;
        search->end = points[points[from].to].pixel;
        send_segment(search, clears == CLEARS_FINE ? best_parse(search, preferred, start) : search->parse,
                     start);
    }
    finish_image(search, out);
}

/* Lossy strings */

/* A full dictionary is kept while it does nearly as well as its own average, which is what a new one would
 * manage, and when too little is left for a new one to pay. */
static bool is_worn_out(LzwSearch *search) {
    Progress now = search->now, judged = search->judged, cleared = search->cleared;
    if (search->next_code < LZW_CODES) {
        search->judged = now;
        return false;
    }
    if (now.bits - judged.bits < (size_t)TRIAL_CODES * LZW_MOST_BITS) {
        return false;
    }
    search->judged = now;
    double lately = (double)(now.pixels - judged.pixels) / (double)(now.bits - judged.bits);
    double ever = (double)(now.pixels - cleared.pixels) / (double)(now.bits - cleared.bits);
    double left = (double)(search->end - now.pixels);
    return lately < ever * WORN_RATE && left > lately * LZW_MOST_BITS * CODES_TO_PAY;
}

/* What drawing `index` adds to the pixel's weighted error. */
static inline int added_error(const LossyTask *lossy, LossyPixel pixel, unsigned index) {
    int stay = (int)(pixel.errors >> 16), drawn = pixel_distance(lossy->table->colors[index], pixel.color);
    stay = stay == LOSSY_NEVER ? INT32_MAX >> 8 : stay;
    return ((index ? drawn : stay) - (int)(pixel.errors & 0xffff)) * (int)pixel_alpha(pixel.color);
}

static inline int worth_of_pixel(const LzwSearch *search, size_t at) {
    const uint8_t *preferred = search->parse.preferred;
    return preferred[at] == preferred[at - 1] ? search->repeat_worth : search->pixel_worth;
}

/* As explore, but it keeps the string that is worth most. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than the longest string, which has under 4096 pixels
static void explore_lossy(LzwSearch *search, LzwString found) {
    const LossyTask *lossy = &search->lossy;
    for (size_t at = found.end; at < search->end; at++) {
        unsigned index = search->parse.preferred[at];
        LzwString next = {search->children[index][found.code], found.first, at + 1,
                          found.worth + worth_of_pixel(search, at)};
        LossyPixel pixel = lossy->pixels[at];
        if (pixel.color) {
            for (unsigned code = search->entries[found.code].first_child; code;
                 code = search->entries[code].next_sibling) {
                int error = added_error(lossy, pixel, search->entries[code].index);
                if (error <= lossy->tolerance && code != next.code) {
                    explore_lossy(search, (LzwString){code, found.first, at + 1, next.worth - error});
                }
            }
            next.worth -= next.code ? added_error(lossy, pixel, index) : 0;
        } else if (other_choice(search, at) != index &&
                   search->children[other_choice(search, at)][found.code]) {
            if (next.code) {
                explore_lossy(search, next);
            }
            next.code = search->children[other_choice(search, at)][found.code];
        }
        if (!next.code) {
            break;
        }
        found = next;
    }
    if (found.worth > search->best.worth) {
        search->best = found;
    }
}

/* The entries nearest to `index`, ending with 0. */
static const uint8_t *neighbors_of(LzwSearch *search, unsigned index) {
    uint8_t *list = search->neighbors[index];
    if (search->has_neighbors[index]) {
        return list;
    }
    search->has_neighbors[index] = true;
    const Palette *table = search->lossy.table;
    int distances[NEIGHBORS + 1], count = 0;
    for (unsigned other = 1; other <= (unsigned)table->count && other < search->clear_code; other++) {
        int distance = pixel_distance(table->colors[index], table->colors[other]), at = count;
        if (other == index || distance > 2 * search->lossy.tolerance) {
            continue;
        }
        for (; at > 0 && distances[at - 1] > distance; at--) {
            distances[at] = distances[at - 1];
            list[at] = list[at - 1];
        }
        distances[at] = distance;
        list[at] = other;
        count += count < NEIGHBORS;
    }
    list[count] = 0;
    return list;
}

static void explore_from_substitute(LzwSearch *search, unsigned index, size_t at) {
    int error = added_error(&search->lossy, search->lossy.pixels[at], index);
    if (error <= search->lossy.tolerance) {
        explore_lossy(search, (LzwString){index, index, at + 1, search->pixel_worth - error});
    }
}

static LzwString find_lossy_string(LzwSearch *search, unsigned previous, size_t at) {
    unsigned index = search->parse.preferred[at];
    LossyPixel pixel = search->lossy.pixels[at];
    bool learnt = learn(search, previous, index);
    LzwString first = first_string(search, search->parse.preferred, at);
    first.worth = search->pixel_worth + (int64_t)(first.end - at - 1) * search->repeat_worth -
                  (pixel.color ? added_error(&search->lossy, pixel, index) : 0);
    search->best.worth = INT64_MIN;
    explore_lossy(search, first);
    if (learnt) {
        forget(search);
    }
    if (pixel.color && index) {
        explore_from_substitute(search, 0, at);
        for (const uint8_t *substitute = neighbors_of(search, index); *substitute; substitute++) {
            explore_from_substitute(search, *substitute, at);
        }
    }
    LzwString found = search->best;
    enter(search, previous, found.first);
    for (size_t end = found.end, code = found.code; end > at; code = search->entries[code].parent) {
        search->lossy.drawn[--end] = search->entries[code].index;
    }
    return found;
}

/* The continuation of the string `code` that serves the pixel best, or 0 if none is worth its error. */
static inline unsigned nearest_child(const LzwSearch *search, unsigned code, size_t at) {
    LossyPixel pixel = search->lossy.pixels[at];
    if (!pixel.color) {
        return search->children[other_choice(search, at)][code];
    }
    int64_t best = (int64_t)search->pixel_worth << LZW_MOST_BITS;
    code = search->entries[code].first_child;
    for (int i = 0; code && i < GREEDY_CHILDREN; i++, code = search->entries[code].next_sibling) {
        int64_t key =
            (int64_t)added_error(&search->lossy, pixel, search->entries[code].index) * LZW_CODES + code;
        best = key < best ? key : best;
    }
    return (unsigned)(best & (LZW_CODES - 1));
}

static inline LzwString find_greedy_string(LzwSearch *search, unsigned previous, size_t at) {
    const uint8_t *preferred = search->parse.preferred;
    uint8_t *drawn = search->lossy.drawn;
    enter(search, previous, preferred[at]);
    LzwString found = first_string(search, preferred, at);
    for (; found.end < search->end; found.end++) {
        unsigned child = search->children[preferred[found.end]][found.code];
        if (!child) {
            child = nearest_child(search, found.code, found.end);
            if (!child) {
                break;
            }
            drawn[found.end] = search->entries[child].index;
        }
        found.code = child;
    }
    return found;
}

void lzw_search_compress_lossy(LzwSearch *search, const IndexChoices *choices, const uint8_t *preferred,
                               const LossyTask *lossy, Buffer *out) {
    start_image(search, choices, preferred);
    search->lossy = *lossy;
    search->pixel_worth = 1 + lossy->tolerance / 2;
    search->repeat_worth = 1 + lossy->tolerance / 32;
    memset(search->has_neighbors, 0, sizeof search->has_neighbors);
    memcpy(lossy->drawn, preferred, choices->count);
    start_dictionary(search);
    unsigned previous = NO_CODE;
    for (size_t at = 0; at < choices->count; at = search->now.pixels) {
        if (is_worn_out(search)) {
            start_dictionary(search);
            previous = NO_CODE;
        }
        LzwString found = lossy->is_greedy ? find_greedy_string(search, previous, at)
                                           : find_lossy_string(search, previous, at);
        send_code(search, found.code);
        previous = found.code;
        search->now.pixels = found.end;
    }
    finish_image(search, out);
}
