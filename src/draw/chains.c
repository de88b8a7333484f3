#include "draw/chains.h"

#include <stdlib.h>

#define MOST_ABREAST 1024 /* chains at one height; each new one moves the others along */
#define FEW_TURNS 16

/* Where a contour passes from one chain to the next. */
typedef struct {
    Vec2 at;
    uint32_t chain; /* the one that ends here */
    bool opens;     /* both chains lie below */
} Turn;

static bool precedes(Vec2 a, Vec2 b) {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

/* Cutting */

/* Starts from the contour's top, so that its first chain goes down. Returns the end of the points written. */
static Vec2 *cut_contour(Chains *chains, const FlatPoint *points, size_t count, Vec2 *out) {
    size_t index = 0, first = chains->count;
    for (size_t i = 1; i < count; i++) {
        index = precedes(points[i].at, points[index].at) ? i : index;
    }
    *out = points[index].at;
    Chain *chain = NULL;
    for (size_t i = 0; i < count; i++) {
        index = index + 1 == count ? 0 : index + 1;
        Vec2 at = points[index].at;
        int direction = precedes(*out, at) ? 1 : precedes(at, *out) ? -1 : 0;
        if (direction == 0) {
            continue;
        }
        if (!chain || chain->direction != direction) {
            chain = &chains->items[chains->count++];
            *chain = (Chain){out, out, direction, (uint32_t)chains->count};
        }
        *++out = at;
        *(direction > 0 ? &chain->bottom : &chain->top) = out;
    }
    if (chain) {
        chain->next = (uint32_t)first;
    }
    return out + 1;
}

/* The memory holds the points, then the chains, then room for a turn for each chain. */
bool chains_cut(Chains *chains, const Polylines *polygon) {
    size_t most = polygon->point_count + polygon->contour_count;
    buffer_clear(&chains->memory);
    Vec2 *points = buffer_reserve(&chains->memory, most * (sizeof(Vec2) + sizeof(Chain) + sizeof(Turn)));
    if (!points) {
        return false;
    }
    chains->items = (Chain *)(points + most);
    chains->count = 0;
    for (size_t i = 0; i < polygon->contour_count; i++) {
        const Contour *contour = &polygon->contours[i];
        if (contour->count > 2) {
            points = cut_contour(chains, polygon->points + contour->first, contour->count, points);
        }
    }
    return true;
}

void chains_free(Chains *chains) {
    buffer_free(&chains->memory);
}

/* Comparing */

/* Positive if `point` is left of the chain's top edge. */
static double lead_over(const Chain *chain, Vec2 point) {
    Vec2 edge = point_difference(chain->top[chain->direction], *chain->top);
    Vec2 away = point_difference(point, *chain->top);
    return edge.x * away.y - edge.y * away.x;
}

unsigned chain_sides(Chain a, Chain b, Vec2 until) {
    unsigned sides = 0;
    while (a.top != a.bottom && b.top != b.bottom) {
        Vec2 next_a = a.top[a.direction], next_b = b.top[b.direction];
        if (precedes(next_a, next_b)) {
            if (precedes(until, next_a)) {
                break;
            }
            sides |= chain_side(lead_over(&b, next_a));
            a.top += a.direction;
        } else {
            if (precedes(until, next_b)) {
                break;
            }
            sides |= chain_side(-lead_over(&a, next_b));
            b.top += b.direction;
        }
    }
    return sides;
}

/* What is left of the chain from the edge that is level with `point`. */
static Chain chain_from(Chain chain, Vec2 point) {
    for (ptrdiff_t edges = (chain.bottom - chain.top) * chain.direction; edges > 1;) {
        const Vec2 *middle = chain.top + edges / 2 * chain.direction;
        if (precedes(point, *middle)) {
            edges /= 2;
        } else {
            chain.top = middle;
            edges -= edges / 2;
        }
    }
    return chain;
}

/* Shamos and Hoey's sweep. If any chains cross, two of them do so while they are neighbours. */

typedef struct {
    uint32_t chain;
    Vec2 since; /* when the next one became its neighbour */
} Lane;

typedef struct {
    const Chain *chains;
    int leftmost_direction; /* 0 until it is known */
    size_t count;
    Lane lanes[MOST_ABREAST]; /* from left to right */
} Sweep;

/* Whether the chains on either side of the gap before `lane` have kept their order down to `now`. */
static bool close_gap(Sweep *sweep, size_t lane, Vec2 now) {
    if (lane == 0) {
        return true;
    }
    Lane *left = &sweep->lanes[lane - 1];
    Vec2 since = left->since;
    left->since = now;
    return lane == sweep->count || !(chain_sides(chain_from(sweep->chains[left[0].chain], since),
                                                 chain_from(sweep->chains[left[1].chain], since), now) &
                                     CHAIN_RIGHT);
}

static bool sweep_open(Sweep *sweep, const Turn *turn) {
    size_t lane = 0;
    for (size_t end = sweep->count; lane < end;) {
        size_t middle = (lane + end) / 2;
        Chain rest = chain_from(sweep->chains[sweep->lanes[middle].chain], turn->at);
        double lead = lead_over(&rest, turn->at);
        if (isnan(lead)) {
            return false;
        }
        if (lead > 0) {
            end = middle;
        } else {
            lane = middle + 1;
        }
    }
    uint32_t up = turn->chain, down = sweep->chains[up].next;
    if (sweep->leftmost_direction == 0) {
        sweep->leftmost_direction = lead_over(&sweep->chains[up], sweep->chains[down].top[1]) > 0 ? 1 : -1;
    }
    if (sweep->count == MOST_ABREAST || !close_gap(sweep, lane, turn->at)) {
        return false;
    }
    /* They are put in the order that makes directions alternate. If that is wrong, they seem to cross. */
    bool down_first = (sweep->leftmost_direction > 0) == (lane % 2 == 0);
    memmove(&sweep->lanes[lane + 2], &sweep->lanes[lane], (sweep->count - lane) * sizeof(Lane));
    sweep->lanes[lane] = (Lane){down_first ? down : up, turn->at};
    sweep->lanes[lane + 1] = (Lane){down_first ? up : down, turn->at};
    sweep->count += 2;
    return true;
}

static bool sweep_close(Sweep *sweep, const Turn *turn) {
    uint32_t down = turn->chain, up = sweep->chains[down].next;
    for (size_t lane = 0; lane + 1 < sweep->count; lane++) {
        Lane *pair = &sweep->lanes[lane];
        if (pair[0].chain != down && pair[0].chain != up) {
            continue;
        }
        if ((pair[1].chain != down && pair[1].chain != up) || !close_gap(sweep, lane, turn->at) ||
            !close_gap(sweep, lane + 1, turn->at) || !close_gap(sweep, lane + 2, turn->at)) {
            return false;
        }
        sweep->count -= 2;
        memmove(pair, pair + 2, (sweep->count - lane) * sizeof(Lane));
        return true;
    }
    return false;
}

static bool turn_precedes(const Turn *a, const Turn *b) {
    if (a->at.y != b->at.y || a->at.x != b->at.x) {
        return precedes(a->at, b->at);
    }
    return a->opens != b->opens ? b->opens : a->chain < b->chain;
}

static int compare_turns(const void *a, const void *b) {
    return turn_precedes(b, a) - turn_precedes(a, b);
}

/* Most shapes have so few that qsort would take longer than the sweep. */
static void sort_turns(Turn *turns, size_t count) {
    if (count > FEW_TURNS) {
        qsort(turns, count, sizeof *turns, compare_turns);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        Turn turn = turns[i];
        size_t place = i;
        for (; place > 0 && turn_precedes(&turn, &turns[place - 1]); place--) {
            turns[place] = turns[place - 1];
        }
        turns[place] = turn;
    }
}

bool chains_are_simple(Chains *chains) {
    Turn *turns = (Turn *)(chains->items + chains->count);
    for (size_t i = 0; i < chains->count; i++) {
        const Chain *chain = &chains->items[i];
        turns[i] =
            (Turn){chain->direction > 0 ? *chain->bottom : *chain->top, (uint32_t)i, chain->direction < 0};
    }
    sort_turns(turns, chains->count);
    Sweep sweep;
    sweep.chains = chains->items;
    sweep.leftmost_direction = 0;
    sweep.count = 0;
    for (size_t i = 0; i < chains->count; i++) {
        if (!(turns[i].opens ? sweep_open : sweep_close)(&sweep, &turns[i])) {
            return false;
        }
    }
    return true;
}
