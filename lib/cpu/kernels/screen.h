/* Passing over voxels under the bar at the speed of memory, without working out their keys.
 *
 * For every type, one XOR and one signed comparison of an element's bits tell whether it can be a
 * peak. The screen also lets through some NaNs and what is masked out, which the keys then stop. */
#ifndef VXP_CPU_KERNELS_SCREEN_H
#define VXP_CPU_KERNELS_SCREEN_H

#include "cpu/kernels/rows.h"

#define STRETCH_VECTORS 4
#define STRETCH (STRETCH_VECTORS * LANES) /* voxels that share one branch */

typedef struct screen {
    vec flip, least;
} screen;

/* `bar` is under the ceiling. */
static inline screen screen_of(const vxp_key_rule *rule, uint64_t bar)
{
    const lane least = lane_of_key(bar + 1);
    if (rule->weakest_pass)
        return (screen){vec_all((lane)(rule->flip ^ HIGHEST)), vec_all(HIGHEST)};
    if (rule->infinity == 0)
        return (screen){vec_all(lane_of_key(rule->flip)), vec_all(least)};
    if (least > 0)
        return (screen){vec_all((lane)rule->flip), vec_all(least)};
    /* This flip puts negative floats in order just below 0, and the others above it. */
    return (screen){vec_all((lane)(rule->flip ^ HIGHEST)), vec_all((lane)(least - 1))};
}

ALWAYS_INLINE bool screen_stops(const screen *filter, vec flipped)
{
    return test_bits(vec_greater(filter->least, flipped)) == vxp_low_bits(LANES);
}

/* Whether the screen surely stops `vectors` vectors of the row, from `x` on. */
ALWAYS_INLINE bool is_quiet(const screen *filter, const reader *in, row from, int64_t x,
                            int vectors)
{
    vec highest = vec_all(ABSENT);
    if (__builtin_expect(x + vectors * LANES <= in->length, 1)) {
#pragma GCC unroll 4
        for (int i = 0; i < vectors; i++)
            highest = vec_max(highest, vec_load(from.voxels + x + i * LANES) ^ filter->flip);
        return screen_stops(filter, highest);
    }
    if (in->length < LANES)
        return false;
#pragma GCC unroll 4
    for (int i = 0; i < vectors; i++) {
        const lane *voxels = from.voxels + vxp_min(x + i * LANES, in->length - LANES);
        highest = vec_max(highest, vec_load(voxels) ^ filter->flip);
    }
    return screen_stops(filter, highest);
}

/* The first stretch from `x` on that the screen lets through, or one past `last`. */
ALWAYS_INLINE int64_t skip_quiet(const screen *filter, const reader *in, row from, int64_t x,
                                 int64_t last, int64_t ahead)
{
    for (; x <= last; x += STRETCH) {
        prefetch(from.voxels + x, ahead, STRETCH);
        if (!is_quiet(filter, in, from, x, STRETCH_VECTORS))
            break;
    }
    return x;
}

#endif
