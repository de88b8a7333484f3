#include "scene/code/arrange.h"

#include "text/code/diff.h"
#include "text/runs.h"

/* The opacity of lines that are out of focus. */
#define DIMMED 0.35
/* The share of an edit in which what goes fades out, at its start; what is new fades in as quickly, at its
 * end. Sliding text has then left a place before anything else shows clearly there. */
#define FADE_SHARE 0.3

static double clamped(double u) {
    return fmin(fmax(u, 0), 1);
}

static double fading_in(double progress) {
    return clamped(1 - (1 - progress) / FADE_SHARE);
}

static double mixed(double a, double b, double u) {
    return a + (b - a) * u;
}

static const Listing *listing_at(const Passages *listings, size_t i) {
    return (const Listing *)listings->items[i];
}

static const TextIndex *index_of(const Listing *listing) {
    return listing->passage.layout->index;
}

/* Focus. */

/* A value's share of a blend. The shares lie side by side from 0 to 1, the oldest first. */
typedef struct {
    double from, to;
} Share;

static Share share_of(const double *progress, size_t count, size_t value) {
    double to = 1;
    for (size_t i = value + 1; i < count; i++) {
        to *= 1 - clamped(progress[i]);
    }
    return (Share){to * (1 - clamped(progress[value])), to};
}

/* Adds `weight` times the opacity that `focus` gives each line. A number between two lines lights both in
 * part. */
static void add_focus(const Call *call, const Items *focus, double weight, double *opacities, size_t count) {
    double *lit = arena_array(call->arena, count + 2, sizeof *lit); /* by number */
    call_charge(call, focus->count + count / 8);
    for (size_t i = 0; i < focus->count; i++) {
        double line = focus->values[i].number;
        if (line > 0 && line < (double)count + 1) {
            lit[(size_t)line] += 1 - (line - floor(line));
            lit[(size_t)line + 1] += line - floor(line);
        }
    }
    for (size_t i = 0; i < count; i++) {
        opacities[i] += weight * (focus->count == 0 ? 1 : mixed(DIMMED, 1, clamped(lit[i + 1])));
    }
}

/* The opacity of each line of one version. It takes the focus whose share lies where its own does. So when
 * both change together, the old code has the old focus and the new the new, and a line that is in both stays
 * lit. */
static const double *line_opacities(const Call *call, const Passages *listings, size_t version,
                                    const Transition *focus) {
    size_t count = index_of(listing_at(listings, version))->line_count;
    double *opacities = arena_array(call->arena, count, sizeof *opacities);
    Share own = share_of(listings->progress, listings->count, version);
    /* A version that has no share yet is about to get one. */
    own.from = fmax(fmin(own.from, own.to - 1e-6), 0);
    own.to = fmax(own.to, own.from + 1e-6);
    for (size_t i = 0; i < focus->count; i++) {
        Share other = share_of(focus->progress, focus->count, i);
        double overlap = fmin(own.to, other.to) - fmax(own.from, other.from);
        if (overlap > 0) {
            add_focus(call, focus->values[i].items, overlap / (own.to - own.from), opacities, count);
        }
    }
    return opacities;
}

/* Parts. Neighbours that look alike are drawn as one. */

typedef struct {
    const Listing *listing;
    const TextLayout *layout;
    size_t start, end;
    Vec2 offset;
    double opacity;
} Stretch;

typedef struct {
    const Call *call;
    CodeParts parts;
    Stretch open; /* without a layout, there is none */
} Gatherer;

static void close_stretch(Gatherer *gatherer) {
    const Stretch *open = &gatherer->open;
    if (open->layout && number_less(0, open->opacity)) {
        CodePart part = {listing_slice(gatherer->call, open->listing, open->layout, open->start, open->end),
                         open->offset, number_less(open->opacity, 1) ? open->opacity : 1};
        ARENA_PUSH(gatherer->call->arena, gatherer->parts, part);
    }
    gatherer->open.layout = NULL;
}

/* `next` must be what follows the open stretch, if it is of the same layout. */
static void gather(Gatherer *gatherer, Stretch next) {
    Stretch *open = &gatherer->open;
    if (open->layout == next.layout && number_equal(open->opacity, next.opacity) &&
        number_equal(open->offset.x, next.offset.x) && number_equal(open->offset.y, next.offset.y)) {
        open->end = next.end;
    } else {
        close_stretch(gatherer);
        *open = next;
    }
}

static void gather_lines(Gatherer *gatherer, const Listing *listing, const TextLayout *layout, double x,
                         const double *opacities) {
    for (size_t i = 0; i < layout->index->line_count; i++) {
        const PlacedLine *line = &layout->index->lines[i];
        gather(gatherer, (Stretch){listing, layout, line->start, line->end, {x, 0}, opacities[i]});
    }
    close_stretch(gatherer);
}

/* Numbers keep their rows while lines slide past them. Those of the longest version will do for all. */
static void gather_numbers(Gatherer *gatherer, const Passages *listings, const double *const *opacities) {
    const Listing *longest = listing_at(listings, 0);
    double indent = 0;
    for (size_t i = 0; i < listings->count; i++) {
        const Listing *listing = listing_at(listings, i);
        longest = index_of(listing)->line_count > index_of(longest)->line_count ? listing : longest;
        indent = mixed(indent, listing->passage.indent, listings->progress[i]);
    }
    size_t count = index_of(longest)->line_count;
    double *blend = arena_array(gatherer->call->arena, count, sizeof *blend);
    for (size_t i = 0, before = 0; i < listings->count; i++) {
        size_t own = index_of(listing_at(listings, i))->line_count;
        double u = listings->progress[i];
        for (size_t row = 0; row < count; row++) {
            blend[row] = row >= own
                             ? blend[row] * fading_in(1 - u)
                             : mixed(blend[row], opacities[i][row], row < before ? clamped(u) : fading_in(u));
        }
        before = own;
    }
    gather_lines(gatherer, longest, longest->numbers, indent - longest->passage.indent, blend);
}

/* Edits. */

typedef struct {
    CodeTokens tokens;
    const Vec2 *places; /* of each token's start, on its baseline */
} PlacedTokens;

static const void *make_tokens(const Call *call, Arena *arena, const void *data) {
    const Listing *listing = data;
    call_charge(call, listing->passage.text.length);
    CodeTokens tokens = code_tokens(listing->passage.text, listing->classes, call->arena);
    Vec2 *places = arena_array(arena, tokens.count, sizeof *places);
    for (size_t i = 0; i < tokens.count; i++) {
        const CodeToken *token = &tokens.items[i];
        Box box = text_layout_range_box(listing->passage.layout, token->start, token->end);
        places[i] = (Vec2){listing->passage.indent + box.min.x,
                           call->eval->scene->info.on_grid ? token->line
                                                           : index_of(listing)->lines[token->line].baseline};
    }
    tokens.items = tokens.count ? arena_copy(arena, tokens.items, tokens.count * sizeof *tokens.items) : NULL;
    return arena_copy(arena, &(PlacedTokens){tokens, places}, sizeof(PlacedTokens));
}

static const PlacedTokens *tokens_of(const Call *call, const Listing *listing) {
    CacheKey key = {{(const char *)&listing, sizeof(const Listing *)}, str_from("")};
    return code_cache_get(call, listing->cache, make_tokens, listing, key, listing->lasts);
}

/* What becomes of one token. */
typedef struct {
    uint32_t partner; /* in the other version, or NO_TOKEN */
    Vec2 way;         /* to its place there; without a partner, it goes along with its neighbours */
} Fate;

typedef struct {
    const Fate *before, *after;
} Edit;

/* A token without a partner follows the one before it on its line, or else the one after. A whole line of
 * them follows the line above, and the margin. */
static void follow_neighbours(Fate *fates, CodeTokens tokens, double margin_way) {
    Vec2 way = {0, 0};
    for (size_t start = 0, end = 0; start < tokens.count; start = end) {
        bool found = false;
        way.x = margin_way;
        for (; end < tokens.count && tokens.items[end].line == tokens.items[start].line; end++) {
            way = !found && fates[end].partner != NO_TOKEN ? fates[end].way : way;
            found |= fates[end].partner != NO_TOKEN;
        }
        for (size_t i = start; i < end; i++) {
            way = fates[i].partner != NO_TOKEN ? fates[i].way : way;
            fates[i].way = way;
        }
    }
}

static const void *make_edit(const Call *call, Arena *arena, const void *data) {
    const Listing *const *sides = data;
    const PlacedTokens *old = tokens_of(call, sides[0]), *now = tokens_of(call, sides[1]);
    call_charge(call, code_diff_work(old->tokens, now->tokens));
    const uint32_t *partners = code_diff(old->tokens, now->tokens, call->arena);
    Fate *before = arena_array(arena, old->tokens.count, sizeof *before);
    Fate *after = arena_array(arena, now->tokens.count, sizeof *after);
    for (size_t i = 0; i < old->tokens.count; i++) {
        before[i].partner = NO_TOKEN;
    }
    for (uint32_t i = 0; i < now->tokens.count; i++) {
        uint32_t partner = after[i].partner = partners[i];
        if (partner != NO_TOKEN) {
            Vec2 way = {now->places[i].x - old->places[partner].x, now->places[i].y - old->places[partner].y};
            before[partner] = (Fate){i, way};
            after[i].way = (Vec2){-way.x, -way.y};
        }
    }
    double margin_way = sides[1]->passage.indent - sides[0]->passage.indent;
    follow_neighbours(before, old->tokens, margin_way);
    follow_neighbours(after, now->tokens, -margin_way);
    return arena_copy(arena, &(Edit){before, after}, sizeof(Edit));
}

/* How a token shows now. */
typedef struct {
    Vec2 offset; /* from its place in its own version */
    double opacity;
} Look;

typedef struct {
    const Listing *listing;
    CodeTokens tokens;
    Look *looks;
} Version;

static Version version_at_rest(const Call *call, const Listing *listing, const double *opacities) {
    CodeTokens tokens = tokens_of(call, listing)->tokens;
    call_charge(call, tokens.count);
    Look *looks = arena_array(call->arena, tokens.count, sizeof *looks);
    for (size_t i = 0; i < tokens.count; i++) {
        looks[i].opacity = opacities[tokens.items[i].line];
    }
    return (Version){listing, tokens, looks};
}

static Pixel token_color(const Version *version, size_t token) {
    return version->listing->colors[version->tokens.items[token].start];
}

/* Takes the looks of `old` and of `now`, which is at rest, to `u` of the way from one to the other. A token
 * that stays is drawn from `now` alone, unless its colour changes. */
static void apply_edit(const Call *call, Version *old, Version *now, double u) {
    const Listing *sides[] = {old->listing, now->listing};
    const Edit *edit = code_cache_get(call, now->listing->cache, make_edit, (const void *)sides,
                                      (CacheKey){{(const char *)sides, sizeof sides}, str_from("")},
                                      old->listing->lasts && now->listing->lasts);
    for (size_t i = 0; i < now->tokens.count; i++) {
        Fate fate = edit->after[i];
        Look *look = &now->looks[i], from = fate.partner == NO_TOKEN ? (Look){0} : old->looks[fate.partner];
        look->offset = (Vec2){(fate.way.x + from.offset.x) * (1 - u), (fate.way.y + from.offset.y) * (1 - u)};
        if (fate.partner == NO_TOKEN) {
            look->opacity *= fading_in(u);
        } else if (token_color(old, fate.partner) != token_color(now, i)) {
            look->opacity *= clamped(u);
        } else {
            look->opacity = mixed(from.opacity, look->opacity, clamped(u));
        }
    }
    for (size_t i = 0; i < old->tokens.count; i++) {
        Fate fate = edit->before[i];
        Look *look = &old->looks[i];
        look->offset = (Vec2){mixed(look->offset.x, fate.way.x, u), mixed(look->offset.y, fate.way.y, u)};
        look->opacity *= fate.partner == NO_TOKEN                                ? fading_in(1 - u)
                         : token_color(old, i) != token_color(now, fate.partner) ? 1 - clamped(u) * clamped(u)
                                                                                 : 0;
    }
}

static void gather_edit(Gatherer *gatherer, const Passages *listings, const double *const *opacities) {
    Version versions[TRANSITION_MOST_VALUES];
    for (size_t i = 0; i < listings->count; i++) {
        versions[i] = version_at_rest(gatherer->call, listing_at(listings, i), opacities[i]);
        if (i > 0) {
            apply_edit(gatherer->call, &versions[i - 1], &versions[i], listings->progress[i]);
        }
    }
    for (size_t i = 0; i < listings->count; i++) {
        const Version *version = &versions[i];
        const Passage *passage = &version->listing->passage;
        double left = 1; /* of what an edit that was cut short still showed */
        for (size_t later = i + 2; later < listings->count; later++) {
            left *= fading_in(1 - listings->progress[later]);
        }
        for (size_t j = 0; j < version->tokens.count; j++) {
            const CodeToken *token = &version->tokens.items[j];
            Look look = version->looks[j];
            gather(gatherer, (Stretch){version->listing,
                                       passage->layout,
                                       token->start,
                                       token->end,
                                       {passage->indent + look.offset.x, look.offset.y},
                                       look.opacity * left});
        }
        close_stretch(gatherer);
    }
}

CodeParts code_arrange(const Call *call, const Passages *listings, const Transition *focus) {
    const Listing *first = listing_at(listings, 0);
    Gatherer gatherer = {.call = call};
    if (listings->count == 1 && focus->count == 1 && focus->values[0].items->count == 0) {
        if (first->numbers) {
            ARENA_PUSH(call->arena, gatherer.parts, ((CodePart){first->numbers, {0, 0}, 1}));
        }
        ARENA_PUSH(call->arena, gatherer.parts,
                   ((CodePart){first->passage.layout, {first->passage.indent, 0}, 1}));
        return gatherer.parts;
    }
    const double *opacities[TRANSITION_MOST_VALUES] = {line_opacities(call, listings, 0, focus)};
    for (size_t i = 1; i < listings->count; i++) {
        opacities[i] = line_opacities(call, listings, i, focus);
    }
    if (first->numbers) {
        gather_numbers(&gatherer, listings, opacities);
    }
    if (listings->count == 1) {
        gather_lines(&gatherer, first, first->passage.layout, first->passage.indent, opacities[0]);
    } else {
        gather_edit(&gatherer, listings, opacities);
    }
    return gatherer.parts;
}
