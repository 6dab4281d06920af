/* Seeded random numbers (SplitMix64), the same on every machine. C leaves the order of a call's
 * arguments and of most operands open, so draw at most once in an expression. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

#include <voxpeak/base.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct generator {
    uint64_t state;
} generator;

static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static inline uint64_t draw_bits(generator *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    return scramble(random->state);
}

static inline uint64_t draw_up_to(generator *random, uint64_t most)
{
    return most == UINT64_MAX ? draw_bits(random) : draw_bits(random) % (most + 1);
}

/* Both ends are included. */
static inline int64_t draw_between(generator *random, int64_t least, int64_t most)
{
    return least + (int64_t)draw_up_to(random, (uint64_t)(most - least));
}

static inline vxp_int3 draw_int3(generator *random, vxp_int3 least, vxp_int3 most)
{
    vxp_int3 drawn;
    drawn.z = draw_between(random, least.z, most.z);
    drawn.y = draw_between(random, least.y, most.y);
    drawn.x = draw_between(random, least.x, most.x);
    return drawn;
}

static inline bool draw_chance(generator *random, int percent)
{
    return draw_between(random, 0, 99) < percent;
}

/* From 0 up to, but not including, 1. */
static inline double draw_fraction(generator *random)
{
    return (double)(draw_bits(random) >> 11) * 0x1p-53;
}

#define DRAW_FROM(random, array) ((array)[draw_between(random, 0, COUNT_OF(array) - 1)])

#endif
