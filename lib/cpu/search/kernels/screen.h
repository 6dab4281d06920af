/* Passing over voxels under the threshold at the speed of memory, without working out their keys.
 *
 * For every type, an XOR and a signed comparison of an element's bits tell whether it can be a
 * peak. The screen also lets through some NaNs and what is masked out, which the keys then stop. */
#ifndef VXP_CPU_SEARCH_KERNELS_SCREEN_H
#define VXP_CPU_SEARCH_KERNELS_SCREEN_H

#include "cpu/search/kernels/rows.h"

/* Lifting the infinity to the highest number wraps NaNs round, under any positive threshold. That
 * costs an instruction, which narrow types, mostly integers, would not repay. */
#define LIFTS (KEY_BITS >= 32)

typedef struct screen {
    vec flip, least;
    vec lift;
} screen;

/* `threshold_key` is under the ceiling. */
static inline screen screen_of(const vxp_key_rule *rule, uint64_t threshold_key)
{
    const lane least = lane_of_key(threshold_key + 1);
    if (rule->weakest_pass)
        return (screen){vec_all((lane)(rule->flip ^ HIGHEST)), vec_all(HIGHEST), {0}};
    if (rule->infinity == 0)
        return (screen){vec_all(lane_of_key(rule->flip)), vec_all(least), {0}};
    if (least > 0) {
        const lane lift =
            (lane)(LIFTS && least <= (lane)rule->infinity ? HIGHEST - rule->infinity : 0);
        return (screen){vec_all((lane)rule->flip), vec_all((lane)(least + lift)), vec_all(lift)};
    }
    /* This flip puts negative floats in order just below 0, and the others above it. */
    return (screen){vec_all((lane)(rule->flip ^ HIGHEST)), vec_all((lane)(least - 1)), {0}};
}

/* The same for all that could beat a peak. In the weakest pass, that is not only what can be one.
 */
static inline screen screen_of_rivals(const vxp_key_rule *rule, uint64_t threshold_key)
{
    return rule->weakest_pass ? (screen){vec_all(0), vec_all(ABSENT), {0}}
                              : screen_of(rule, threshold_key);
}

ALWAYS_INLINE vec screened(screen filter, vec bits)
{
    const vec flipped = bits ^ filter.flip;
    return LIFTS ? (vec)((unsigned_vec)flipped + (unsigned_vec)filter.lift) : flipped;
}

ALWAYS_INLINE vec screen_with(screen filter, vec highest, const lane *voxels)
{
    return vec_max(highest, screened(filter, vec_load(voxels)));
}

/* A bit for each lane in which screen_with() has met a voxel that passes. */
ALWAYS_INLINE uint64_t passing_lanes(screen filter, vec highest)
{
    return test_bits(vec_greater(filter.least, highest)) ^ vxp_low_bits(LANES);
}

/* Whether the screen lets through any of `count` voxels, which fill whole vectors. */
ALWAYS_INLINE bool lets_through(screen filter, const lane *voxels, int64_t count)
{
    vec highest = vec_all(ABSENT);
#pragma GCC unroll 16
    for (int64_t i = 0; i < count; i += LANES)
        highest = screen_with(filter, highest, voxels + i);
    return passing_lanes(filter, highest) != 0;
}

/* The same for those of a row from `x` on, or maybe for those nearby. */
ALWAYS_INLINE bool is_hot(screen filter, const lane *voxels, int64_t length, int64_t x,
                          int64_t count)
{
    if (__builtin_expect(count <= length, 1))
        return lets_through(filter, voxels + vxp_min(x, length - count), count);
    if (length < LANES)
        return (passing_lanes(filter, screened(filter, vec_load_first(voxels, length * KEY_SIZE))) &
                first_lanes(length)) != 0;
    vec highest = vec_all(ABSENT);
    for (; x < length; x += LANES)
        highest = screen_with(filter, highest, voxels + vxp_min(x, length - LANES));
    return passing_lanes(filter, highest) != 0;
}

#endif
