/* Passing over voxels under the bar at the speed of memory, without working out their keys.
 *
 * For every type, one XOR and one signed comparison of an element's bits tell whether it can be a
 * peak. The screen also lets through some NaNs and what is masked out, which the keys then stop. */
#ifndef VXP_CPU_KERNELS_SCREEN_H
#define VXP_CPU_KERNELS_SCREEN_H

#include "cpu/kernels/prefetch.h"
#include "cpu/tiles.h"

#define STRETCH (256 / KEY_SIZE) /* voxels that are screened as one */
#define BATCH_STRETCHES 64       /* as many are still in the L1 cache afterwards */
#define MAX_STRETCHES (VXP_MAX_ROW_BYTES / KEY_SIZE / STRETCH)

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

/* Whether the screen lets through any of `count` voxels from `x` on, or maybe of those nearby. */
ALWAYS_INLINE bool is_hot(screen filter, const lane *voxels, int64_t length, int64_t x,
                          int64_t count)
{
    vec highest = vec_all(ABSENT);
    if (__builtin_expect(x + count <= length, 1)) {
#pragma GCC unroll 16
        for (int64_t i = 0; i < count; i += LANES)
            highest = vec_max(highest, vec_load(voxels + x + i) ^ filter.flip);
    } else if (length >= LANES) {
        for (; x < length; x += LANES)
            highest = vec_max(highest, vec_load(voxels + vxp_min(x, length - LANES)) ^ filter.flip);
    } else {
        highest = vec_load_first(voxels, length * KEY_SIZE) ^ filter.flip;
        return (~test_bits(vec_greater(filter.least, highest)) & first_lanes(length)) != 0;
    }
    return test_bits(vec_greater(filter.least, highest)) != vxp_low_bits(LANES);
}

/* Screens a box, a batch of rows at a time. */
typedef struct scout {
    reader in;
    screen filter;
    lookahead ahead;
    vxp_box box; /* no wider than VXP_MAX_ROW_BYTES */
    int64_t batch_rows;
} scout;

/* Where a stretch starts: its row in the batch, then 16 bits of x from the box's side. */
typedef uint32_t spot;

ALWAYS_INLINE vxp_int3 spot_voxel(const scout *walk, int64_t z, int64_t first_y, spot where)
{
    return vxp_int3_of(z, first_y + (where >> 16), walk->box.first.x + (where & UINT16_MAX));
}

static inline void scout_enter(scout *walk, vxp_box box)
{
    walk->ahead = lookahead_in(&walk->in, box);
    walk->box = box;
    walk->batch_rows = vxp_max(1, BATCH_STRETCHES / vxp_divide_up(vxp_box_shape(box).x, STRETCH));
}

/* Lists the hot stretches of a batch. It does not branch on them, since each wrong guess would
 * leave memory idle. */
static int64_t scout_rows(const scout *walk, int64_t z, int64_t first_y, int64_t last_y,
                          spot hot[MAX_STRETCHES])
{
    const screen filter = walk->filter;
    const int64_t length = walk->in.length;
    const vxp_box box = walk->box;
    int64_t count = 0;
    for (int64_t y = first_y; y <= last_y; y++) {
        const lane *voxels = row_at(&walk->in, z, y).voxels;
        const int64_t ahead = bytes_ahead(&walk->ahead, z, y);
        spot where = (spot)(y - first_y) << 16;
        for (int64_t x = box.first.x; x <= box.last.x; x += STRETCH, where += STRETCH) {
            prefetch(voxels + x, ahead, STRETCH);
            hot[count] = where;
            count += is_hot(filter, voxels, length, x, STRETCH);
        }
    }
    return count;
}

#endif
