#include "engine/physics/pass.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct {
    uint32_t count;
    double field;    /* the side of the square that they start in */
    double distance; /* between clusters of 50; 0 for one cluster */
    bool mixed;      /* else free circles only */
    bool walled;
} Crowd;

static double draw(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 11U) * 0x1p-53;
}

static Collider draw_collider(uint64_t *seed, const Crowd *crowd, uint32_t index) {
    Collider collider = {.round = !crowd->mixed || draw(seed) < 0.5};
    collider.fixed = crowd->mixed && draw(seed) < 0.3;
    collider.inverse_mass = 0.1 + draw(seed);
    collider.restitution = draw(seed);
    double half = crowd->mixed ? floor(pow(draw(seed), 8) * 40 + draw(seed) * 5) : 4;
    uint32_t cluster = index / 50;
    for (int axis = 0; axis < 2; axis++) {
        /* Whole numbers make exact touches, seams and shared centres common. */
        collider.position[axis] = floor(draw(seed) * crowd->field) + cluster * crowd->distance;
        collider.velocity[axis] = collider.fixed ? 0 : draw(seed) * 10 - 5;
        collider.before[axis] = collider.position[axis] - collider.velocity[axis];
        collider.shape.min[axis] = -half;
        collider.shape.max[axis] = collider.round ? half : floor(draw(seed) * 8);
        collider.keeps_position[axis] = collider.fixed || (crowd->mixed && draw(seed) < 0.1);
        collider.keeps_velocity[axis] = collider.keeps_position[axis];
    }
    return collider;
}

static Collider make_wall(int axis, double place) {
    Collider wall = {.shape = {{-1e9, -1e9}, {1e9, 1e9}},
                     .inverse_mass = 1,
                     .fixed = true,
                     .keeps_position = {true, true},
                     .keeps_velocity = {true, true}};
    (place > 0 ? wall.shape.min : wall.shape.max)[axis] = place;
    return wall;
}

static Collider *make_crowd(Arena *arena, const Crowd *crowd, uint64_t seed) {
    Collider *colliders = arena_array(arena, crowd->count, sizeof *colliders);
    assert_non_null(colliders);
    for (uint32_t i = 0; i < crowd->count; i++) {
        colliders[i] = draw_collider(&seed, crowd, i);
    }
    for (uint32_t i = 0; i < 4 && crowd->walled; i++) {
        colliders[(size_t)i * (crowd->count / 4)] = make_wall(i < 2, i % 2 ? crowd->field : 0);
    }
    return colliders;
}

/* Returns the operations charged, which are above `limit` if the pass failed. */
static size_t run_pass(Eval *eval, Collider *colliders, uint32_t count, size_t limit) {
    jmp_buf failure;
    *eval = (Eval){.arena = eval->arena, .failure = &failure, .operation_limit = limit, .over_limit = "over"};
    if (!setjmp(failure)) {
        collisions_pass(eval, colliders, count, (Span){0});
    }
    eval->failure = NULL;
    return eval->operations;
}

static void try_every_pair(Collider *colliders, uint32_t count, bool (*meet)(Collider *, Collider *)) {
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = i + 1; j < count; j++) {
            meet(&colliders[i], &colliders[j]);
        }
    }
}

static void check_against_every_pair(const Crowd *crowd, uint64_t seed) {
    Arena arena = {0};
    Collider *found = make_crowd(&arena, crowd, seed);
    Collider *expected = make_crowd(&arena, crowd, seed);
    run_pass(&(Eval){.arena = &arena}, found, crowd->count, SIZE_MAX);
    try_every_pair(expected, crowd->count, contact_join);
    try_every_pair(expected, crowd->count, contact_resolve);
    uint32_t touching = 0;
    for (uint32_t i = 0; i < crowd->count; i++) {
        for (int axis = 0; axis < 2; axis++) {
            assert_true(found[i].position[axis] == expected[i].position[axis]);
            assert_true(found[i].velocity[axis] == expected[i].velocity[axis]);
        }
        assert_int_equal(found[i].touching, expected[i].touching);
        assert_int_equal(found[i].seams, expected[i].seams);
        touching += found[i].touching;
    }
    assert_true(touching > 0);
    arena_free(&arena);
}

static void the_pass_equals_trying_every_pair(void **state) {
    (void)state;
    static const double fields[] = {1, 30, 120, 400};
    static const double distances[] = {0, 0, 100, 1e15};
    for (uint32_t i = 0; i < 256; i++) {
        Crowd crowd = {100 + i, fields[i % 4], distances[i / 4 % 4], i / 16 % 4 > 0, i / 64 % 2 > 0};
        check_against_every_pair(&crowd, i);
    }
}

static size_t cost_of(Crowd crowd, size_t limit) {
    Arena arena = {0};
    size_t cost = run_pass(&(Eval){.arena = &arena}, make_crowd(&arena, &crowd, 1), crowd.count, limit);
    arena_free(&arena);
    return cost;
}

static void thousands_cost_little_each(void **state) {
    (void)state;
    for (uint32_t count = 5000; count <= 20000; count *= 4) {
        double field = 10 * sqrt(count);
        size_t allowed = (size_t)150 * count;
        assert_in_range(cost_of((Crowd){count, .field = field}, SIZE_MAX), count, allowed);
        assert_in_range(cost_of((Crowd){count, .field = field, .walled = true}, SIZE_MAX), count, allowed);
        assert_in_range(cost_of((Crowd){count, .field = 70, .distance = 1e12}, SIZE_MAX), count, allowed);
    }
}

static void a_pile_stops_soon_after_the_limit(void **state) {
    (void)state;
    assert_in_range(cost_of((Crowd){20000, .field = 1}, 1000000), 1000001, 1200000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pass_equals_trying_every_pair),
        cmocka_unit_test(thousands_cost_little_each),
        cmocka_unit_test(a_pile_stops_soon_after_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
