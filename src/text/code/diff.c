/* Whole lines are paired first, whatever their indentation, as in a patience diff. The tokens between those
 * pairs are then aligned, and chance matches between unlike lines are dropped, so that nothing flies about.
 */
#include "text/code/diff.h"

#include "text/code/scanner.h"

#include <stdlib.h>

/* Aligning fills a table of tokens before by tokens after. These bound one table, and all of them. */
#define WIDEST_TABLE ((size_t)1024)
#define NARROWEST_TABLE ((size_t)8)
#define ALL_CELLS ((size_t)1 << 24)
/* How often the lines between pairs are searched for further pairs. */
#define MOST_ROUNDS 4
/* In bytes of matched text: what it is worth that two matches are neighbours. */
#define RUN_BONUS 3

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\n';
}

static bool go_together(char a, char b) {
    static const char operators[] = "!%&*+-/:<=>?^|~";
    /* A mark or a joiner stays with the sign before it. */
    return (char_is_word(a) && char_is_word(b)) || (b & 0x80) ||
           (char_is_among(a, operators) && char_is_among(b, operators));
}

CodeTokens code_tokens(Str text, const uint8_t *classes, Arena *arena) {
    ARENA_LIST(CodeToken) tokens = {0};
    uint32_t line = 0;
    for (uint32_t start = 0, end = 1; start < text.length; start = end++) {
        if (is_blank(text.data[start])) {
            line += text.data[start] == '\n';
            continue;
        }
        while (end < text.length && classes[end] == classes[start] &&
               go_together(text.data[end - 1], text.data[end])) {
            end++;
        }
        CodeToken token = {str_hash((Str){text.data + start, end - start}), start, end, line,
                           char_is_word(text.data[end - 1])};
        ARENA_PUSH(arena, tokens, token);
    }
    return (CodeTokens){tokens.items, tokens.count};
}

/* A line that has tokens. */
typedef struct {
    uint64_t hash;
    uint32_t first, end; /* tokens */
    uint32_t bytes;      /* in them */
} Line;

typedef struct {
    const CodeToken *tokens;
    ARENA_LIST(Line) lines;
    uint32_t *line_of; /* by token */
    uint32_t *partner; /* by token, on the other side */
} Side;

typedef struct {
    Side before, after;
    Arena *arena;
    size_t widest; /* of a table */
    uint8_t *trace;
    uint32_t *scores;
} Diff;

typedef struct {
    uint32_t from, to;
} Range;

static Side side_create(CodeTokens tokens, Arena *arena) {
    Side side = {tokens.items, .line_of = arena_array(arena, tokens.count, sizeof(uint32_t)),
                 .partner = arena_array(arena, tokens.count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < tokens.count; i++) {
        const CodeToken *token = &tokens.items[i];
        if (i == 0 || token->line != token[-1].line) {
            ARENA_PUSH(arena, side.lines, ((Line){.first = i}));
        }
        Line *line = &side.lines.items[side.lines.count - 1];
        line->hash = (line->hash ^ line->hash >> 29 ^ token->hash) * 0x9e3779b97f4a7c15U;
        line->end = i + 1;
        line->bytes += token->end - token->start;
        side.line_of[i] = (uint32_t)side.lines.count - 1;
        side.partner[i] = NO_TOKEN;
    }
    return side;
}

static void pair_tokens(Diff *diff, uint32_t old, uint32_t now) {
    diff->before.partner[old] = now;
    diff->after.partner[now] = old;
}

static bool line_is_free(const Side *side, uint32_t line) {
    return side->partner[side->lines.items[line].first] == NO_TOKEN;
}

/* False if they differ, or one is taken. */
static bool pair_lines(Diff *diff, uint32_t old, uint32_t now) {
    const Line *a = &diff->before.lines.items[old], *b = &diff->after.lines.items[now];
    if (a->hash != b->hash || a->end - a->first != b->end - b->first || !line_is_free(&diff->before, old) ||
        !line_is_free(&diff->after, now)) {
        return false;
    }
    for (uint32_t i = 0; i < a->end - a->first; i++) {
        pair_tokens(diff, a->first + i, b->first + i);
    }
    return true;
}

/* Tokens. */

typedef struct {
    const uint32_t *items;
    size_t count;
} Indices;

enum {
    FROM_MATCH,
    FROM_BEFORE,
    FROM_AFTER,
    FROM_MASK = 3,
    CONTINUES_RUN = 4 /* a match here is best right after another */
};

/* Finds the common subsequence with the most bytes and the fewest breaks. It works from the end, so that of
 * equal choices the earliest is taken. */
static void align_in_table(Diff *diff, Indices old, Indices now) {
    size_t width = now.count + 1;
    uint32_t *best = diff->scores, *matched = best + width; /* of the row below, until overwritten */
    memset(best, 0, 2 * width * sizeof *best);
    for (size_t i = old.count; i-- > 0;) {
        const CodeToken *token = &diff->before.tokens[old.items[i]];
        uint32_t best_past = 0, matched_past = 0;
        for (size_t j = now.count; j-- > 0;) {
            bool runs = matched_past > 0 && matched_past + RUN_BONUS >= best_past;
            uint32_t score = token->hash != diff->after.tokens[now.items[j]].hash
                                 ? 0
                                 : token->end - token->start + (runs ? matched_past + RUN_BONUS : best_past);
            best_past = best[j];
            matched_past = matched[j];
            uint32_t skipping = best[j] > best[j + 1] ? best[j] : best[j + 1];
            int from = score > 0 && score >= skipping ? FROM_MATCH
                       : best[j] > best[j + 1]        ? FROM_BEFORE
                                                      : FROM_AFTER;
            diff->trace[i * now.count + j] = (uint8_t)(from | (runs ? CONTINUES_RUN : 0));
            matched[j] = score;
            best[j] = from == FROM_MATCH ? score : skipping;
        }
    }
    bool in_run = false;
    for (size_t i = 0, j = 0; i < old.count && j < now.count;) {
        int step = diff->trace[i * now.count + j], from = in_run ? FROM_MATCH : step & FROM_MASK;
        if (from == FROM_MATCH) {
            pair_tokens(diff, old.items[i], now.items[j]);
        }
        in_run = from == FROM_MATCH && (step & CONTINUES_RUN);
        i += from != FROM_AFTER;
        j += from != FROM_BEFORE;
    }
}

/* The middle, or the start of its line if that is near. */
static size_t middle_of(const Side *side, Indices tokens) {
    size_t middle = tokens.count / 2;
    size_t into_line = tokens.items[middle] - side->lines.items[side->line_of[tokens.items[middle]]].first;
    return into_line <= middle / 2 ? middle - into_line : middle;
}

/* What is too large for a table is halved on both sides, which suits a change that runs through it all. */
static void align(Diff *diff, Indices old, Indices now) {
    if (old.count == 0 || now.count == 0) {
        return;
    }
    if (old.count <= diff->widest && now.count <= diff->widest) {
        align_in_table(diff, old, now);
        return;
    }
    size_t i = middle_of(&diff->before, old), j = middle_of(&diff->after, now);
    align(diff, (Indices){old.items, i}, (Indices){now.items, j});
    align(diff, (Indices){old.items + i, old.count - i}, (Indices){now.items + j, now.count - j});
}

static Indices free_tokens(const Side *side, Range lines, Arena *arena) {
    uint32_t first = side->lines.items[lines.from].first, end = side->lines.items[lines.to - 1].end;
    uint32_t *items = arena_array(arena, end - first, sizeof *items);
    size_t count = 0;
    for (uint32_t i = first; i < end; i++) {
        items[count] = i;
        count += side->partner[i] == NO_TOKEN;
    }
    return (Indices){items, count};
}

/* Whether the matches among `now`, which all join the same two lines, show that one became the other. */
static bool is_convincing(const Diff *diff, Indices now) {
    const Side *before = &diff->before, *after = &diff->after;
    uint32_t first = now.items[0], old = after->partner[first], bytes = 0;
    const Line *from = &before->lines.items[before->line_of[old]];
    const Line *to = &after->lines.items[after->line_of[first]];
    bool has_word = false;
    for (size_t i = 0; i < now.count; i++) {
        const CodeToken *token = &after->tokens[now.items[i]];
        if (after->partner[now.items[i]] != NO_TOKEN) {
            bytes += token->end - token->start;
            has_word |= token->is_word;
        }
    }
    uint32_t shorter = from->bytes < to->bytes ? from->bytes : to->bytes;
    bool start_alike = old == from->first && first == to->first;
    bool goes_on = first > 0 && old > 0 && after->partner[first - 1] == old - 1; /* across a line break */
    return has_word ? start_alike || 2 * bytes >= shorter : bytes == shorter && (start_alike || goes_on);
}

static void drop_chance_matches(Diff *diff, Indices now) {
    Side *before = &diff->before, *after = &diff->after;
    for (size_t start = 0, end = 1; start < now.count; start = end++) {
        uint32_t first = now.items[start];
        if (after->partner[first] == NO_TOKEN) {
            continue;
        }
        for (; end < now.count && after->line_of[now.items[end]] == after->line_of[first]; end++) {
            uint32_t old = after->partner[now.items[end]];
            if (old != NO_TOKEN && before->line_of[old] != before->line_of[after->partner[first]]) {
                break;
            }
        }
        if (is_convincing(diff, (Indices){now.items + start, end - start})) {
            continue;
        }
        for (size_t i = start; i < end; i++) {
            uint32_t *old = &after->partner[now.items[i]];
            if (*old != NO_TOKEN) {
                before->partner[*old] = NO_TOKEN;
                *old = NO_TOKEN;
            }
        }
    }
}

/* Lines. */

typedef struct {
    uint64_t hash;
    uint32_t is_after, line;
} Occurrence;

typedef struct {
    uint32_t old, now;
} LinePair;

typedef ARENA_LIST(LinePair) LinePairs;

static int compare_occurrences(const void *first, const void *second) {
    const Occurrence *a = first, *b = second;
    return a->hash != b->hash           ? (a->hash < b->hash ? -1 : 1)
           : a->is_after != b->is_after ? (a->is_after ? 1 : -1)
                                        : (a->line > b->line) - (a->line < b->line);
}

static int compare_pairs(const void *first, const void *second) {
    const LinePair *a = first, *b = second;
    return (a->now > b->now) - (a->now < b->now);
}

static bool has_word(const Side *side, uint32_t line) {
    uint32_t i = side->lines.items[line].first, end = side->lines.items[line].end;
    while (i < end && !side->tokens[i].is_word) {
        i++;
    }
    return i < end;
}

/* Pairs the lines that each side has once, even if they have changed places. A lone bracket says too little.
 */
static LinePairs pair_unique_lines(Diff *diff, Range old, Range now) {
    Occurrence *all = arena_array(diff->arena, (size_t)old.to - old.from + now.to - now.from, sizeof *all);
    size_t count = 0;
    for (uint32_t i = old.from; i < old.to; i++) {
        all[count++] = (Occurrence){diff->before.lines.items[i].hash, false, i};
    }
    for (uint32_t i = now.from; i < now.to; i++) {
        all[count++] = (Occurrence){diff->after.lines.items[i].hash, true, i};
    }
    qsort(all, count, sizeof *all, compare_occurrences);
    LinePairs pairs = {0};
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && all[end].hash == all[start].hash) {
            end++;
        }
        if (end - start == 2 && !all[start].is_after && all[start + 1].is_after &&
            has_word(&diff->before, all[start].line) &&
            pair_lines(diff, all[start].line, all[start + 1].line)) {
            ARENA_PUSH(diff->arena, pairs, ((LinePair){all[start].line, all[start + 1].line}));
        }
    }
    if (pairs.count > 0) {
        qsort(pairs.items, pairs.count, sizeof *pairs.items, compare_pairs);
    }
    return pairs;
}

/* Keeps the most pairs that are in order on both sides. */
static void keep_ordered(LinePairs *pairs, Arena *arena) {
    uint32_t *tails = arena_array(arena, pairs->count, sizeof *tails);
    uint32_t *previous = arena_array(arena, pairs->count, sizeof *previous);
    size_t longest = 0;
    for (uint32_t i = 0; i < pairs->count; i++) {
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = (low + high) / 2;
            if (pairs->items[tails[middle]].old < pairs->items[i].old) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        previous[i] = low > 0 ? tails[low - 1] : 0;
        tails[low] = i;
        longest += low == longest;
    }
    for (size_t i = longest; i-- > 1;) {
        tails[i - 1] = previous[tails[i]];
    }
    for (size_t i = 0; i < longest; i++) {
        pairs->items[i] = pairs->items[tails[i]];
    }
    pairs->count = longest;
}

static void diff_lines(Diff *diff, Range old, Range now, int round) {
    while (old.from < old.to && now.from < now.to && pair_lines(diff, old.from, now.from)) {
        old.from++;
        now.from++;
    }
    while (old.from < old.to && now.from < now.to && pair_lines(diff, old.to - 1, now.to - 1)) {
        old.to--;
        now.to--;
    }
    if (old.from == old.to || now.from == now.to) {
        return;
    }
    LinePairs pairs = round < MOST_ROUNDS ? pair_unique_lines(diff, old, now) : (LinePairs){0};
    if (pairs.count == 0) {
        Indices tokens = free_tokens(&diff->after, now, diff->arena);
        align(diff, free_tokens(&diff->before, old, diff->arena), tokens);
        drop_chance_matches(diff, tokens);
        return;
    }
    keep_ordered(&pairs, diff->arena);
    for (size_t i = 0; i <= pairs.count; i++) {
        LinePair fence = i < pairs.count ? pairs.items[i] : (LinePair){old.to, now.to};
        diff_lines(diff, (Range){old.from, fence.old}, (Range){now.from, fence.now}, round + 1);
        old.from = fence.old + 1;
        now.from = fence.now + 1;
    }
}

static size_t widest_table(CodeTokens before, CodeTokens after) {
    size_t most = before.count > after.count ? before.count : after.count;
    size_t widest = most < WIDEST_TABLE ? most : ALL_CELLS / most;
    return widest > WIDEST_TABLE ? WIDEST_TABLE : widest < NARROWEST_TABLE ? NARROWEST_TABLE : widest;
}

size_t code_diff_work(CodeTokens before, CodeTokens after) {
    size_t fewest = before.count < after.count ? before.count : after.count;
    return 2 * (before.count + after.count) + fewest * widest_table(before, after) / 8;
}

const uint32_t *code_diff(CodeTokens before, CodeTokens after, Arena *arena) {
    size_t widest = widest_table(before, after);
    Diff diff = {side_create(before, arena),
                 side_create(after, arena),
                 arena,
                 widest,
                 arena_array(arena, widest, widest),
                 arena_array(arena, 2 * (widest + 1), sizeof(uint32_t))};
    diff_lines(&diff, (Range){0, (uint32_t)diff.before.lines.count},
               (Range){0, (uint32_t)diff.after.lines.count}, 0);
    return diff.after.partner;
}
