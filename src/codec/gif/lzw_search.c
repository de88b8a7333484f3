/* The slower LZW compressor, for the highest effort and for lossy output. It searches the dictionary for
 * the longest string that draws the picture, or nearly does. */
#include "codec/gif/lzw.h"

#include <stdlib.h>

#define NO_CODE LZW_CODES
#define NEIGHBORS 8       /* the entries that a string may start with in place of the right one */
#define LONG_RUN 24       /* from here on a run is skipped, not searched… */
#define RUN_END 4         /* …but for this many pixels at its end */
#define WORN_RATE 0.9     /* of its average */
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

struct LzwSearch {
    LzwTask task;
    int pixel_worth;  /* in squared error: what a string may pay to be a pixel longer */
    int repeat_worth; /* the same for a pixel that continues a run, which is cheap anyway */
    unsigned clear_code, next_code;
    LzwString best;
    Buffer codes; /* of uint16_t */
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
    buffer_append(&search->codes, &(uint16_t){code}, sizeof(uint16_t));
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

/* A full dictionary is kept while it does nearly as well as its own average, which is what a new one would
 * manage, and when too little is left for a new one to pay. */
static bool is_worn_out(LzwSearch *search) {
    Progress now = search->now, judged = search->judged, cleared = search->cleared;
    if (search->task.last_clear) {
        return now.pixels >= search->task.last_clear && cleared.pixels == 0;
    }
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
    double left = (double)(search->task.choices.count - now.pixels);
    return lately < ever * WORN_RATE && left > lately * LZW_MOST_BITS * CODES_TO_PAY;
}

/* Searching */

static inline unsigned other_choice(const LzwTask *task, size_t at) {
    return task->choices.needed[at] ^ task->choices.allowed[at] ^ task->preferred[at];
}

/* Follows every string that continues `found`, and keeps the one that is worth most. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than the longest string, which has under 4096 pixels
static void explore(LzwSearch *search, LzwString found) {
    const LzwTask *task = &search->task;
    for (size_t at = found.end; at < task->choices.count; at++) {
        unsigned index = task->preferred[at], other = other_choice(task, at);
        unsigned child = search->children[index][found.code];
        unsigned second = other == index ? 0 : search->children[other][found.code];
        LzwString next = {
            child, found.first, at + 1,
            found.worth + (index == task->preferred[at - 1] ? search->repeat_worth : search->pixel_worth)};
        if (task->wanted && task->wanted[at]) {
            const Pixel *colors = task->table->colors, wanted = task->wanted[at];
            int least = pixel_distance(colors[index], wanted);
            for (unsigned code = search->entries[found.code].first_child; code;
                 code = search->entries[code].next_sibling) {
                unsigned substitute = search->entries[code].index;
                int error = (pixel_distance(colors[substitute], wanted) - least) * (int)pixel_alpha(wanted);
                if (error <= task->tolerance && substitute != 0 && code != child) {
                    explore(search, (LzwString){code, found.first, at + 1, next.worth - error});
                }
            }
        } else if (second) {
            if (child) {
                explore(search, next);
            }
            next.code = second;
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

/* `plane` is one of the task's, and gives the first index. */
static void explore_from(LzwSearch *search, const uint8_t *plane, size_t at) {
    unsigned index = plane[at];
    size_t longest = search->longest_run[index], left = search->task.choices.count - at;
    size_t run = run_length(plane + at, longest < left ? longest : left);
    run = run < LONG_RUN ? 1 : run - RUN_END;
    unsigned code = run == 1 ? index : search->runs[index][run];
    explore(search, (LzwString){code, index, at + run,
                                search->pixel_worth + (int64_t)(run - 1) * search->repeat_worth});
}

/* The entries nearest to `index`, ending with 0. */
static const uint8_t *neighbors_of(LzwSearch *search, unsigned index) {
    uint8_t *list = search->neighbors[index];
    if (search->has_neighbors[index]) {
        return list;
    }
    search->has_neighbors[index] = true;
    const Palette *table = search->task.table;
    int distances[NEIGHBORS + 1], count = 0;
    for (unsigned other = 1; other <= (unsigned)table->count && other < search->clear_code; other++) {
        int distance = pixel_distance(table->colors[index], table->colors[other]), at = count;
        if (other == index || distance > 2 * search->task.tolerance) {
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

static void explore_substitutes(LzwSearch *search, size_t at) {
    const LzwTask *task = &search->task;
    const Pixel *colors = task->table->colors;
    int least = pixel_distance(colors[task->preferred[at]], task->wanted[at]);
    for (const uint8_t *substitute = neighbors_of(search, task->preferred[at]); *substitute; substitute++) {
        int error = (pixel_distance(colors[*substitute], task->wanted[at]) - least) *
                    (int)pixel_alpha(task->wanted[at]);
        if (error <= task->tolerance) {
            explore(search, (LzwString){*substitute, *substitute, at + 1, search->pixel_worth - error});
        }
    }
}

/* The decoder learns the `previous` string with this one's first index, in time for this one to use it. */
static LzwString find_string(LzwSearch *search, unsigned previous, size_t at) {
    const LzwTask *task = &search->task;
    const IndexChoices *choices = &task->choices;
    const uint8_t *planes[] = {task->preferred, task->preferred[at] ? choices->needed : choices->allowed};
    search->best = (LzwString){0};
    for (int i = 0; i < 1 + (task->starts_freely && planes[0][at] != planes[1][at]); i++) {
        bool learnt = learn(search, previous, planes[i][at]);
        explore_from(search, planes[i], at);
        if (learnt) {
            forget(search);
        }
    }
    if (task->wanted && task->wanted[at]) {
        explore_substitutes(search, at);
    }
    return search->best;
}

/* A string cut short teaches the dictionary nothing new, so until that is full the cut must gain more. */
static LzwString look_ahead(LzwSearch *search, LzwString longest, size_t at) {
    if (longest.end == search->task.choices.count || longest.end - at < 2) {
        return longest;
    }
    size_t reach = find_string(search, NO_CODE, longest.end).end;
    if (search->next_code < LZW_CODES) {
        reach += 1 + (reach - at) / 10;
    }
    LzwString best = longest, cut = longest;
    for (int i = 0; i < search->task.lookahead && cut.end - at > 1; i++) {
        cut.code = search->entries[cut.code].parent;
        size_t end = find_string(search, NO_CODE, --cut.end).end;
        if (end > reach) {
            reach = end;
            best = cut;
        }
    }
    return best;
}

static void write_drawn(const LzwSearch *search, LzwString found, size_t start) {
    for (size_t at = found.end; at > start; found.code = search->entries[found.code].parent) {
        search->task.drawn[--at] = search->entries[found.code].index;
    }
}

void lzw_search_compress(LzwSearch *search, const LzwTask *task, Buffer *out) {
    search->task = *task;
    search->pixel_worth = 1 + task->tolerance / 2;
    search->repeat_worth = 1 + task->tolerance / 32;
    search->clear_code = lzw_clear_code(task->choices.bits);
    search->now = (Progress){0};
    memset(search->has_neighbors, 0, sizeof search->has_neighbors);
    buffer_clear(&search->codes);
    start_dictionary(search);
    unsigned previous = NO_CODE;
    for (size_t at = 0; at < task->choices.count; at = search->now.pixels) {
        if (is_worn_out(search)) {
            start_dictionary(search);
            previous = NO_CODE;
        }
        LzwString found = find_string(search, previous, at);
        learn(search, previous, found.first);
        search->next_code += previous != NO_CODE && search->next_code < LZW_CODES;
        found = task->lookahead ? look_ahead(search, found, at) : found;
        if (task->drawn) {
            write_drawn(search, found, at);
        }
        send_code(search, found.code);
        previous = found.code;
        search->now.pixels = found.end;
    }
    send_code(search, search->clear_code + 1);
    lzw_pack(&search->codes, 1, search->clear_code, out);
}
