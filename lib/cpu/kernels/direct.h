/* Checking one candidate directly against the voxels around it. */
#ifndef VXP_CPU_KERNELS_DIRECT_H
#define VXP_CPU_KERNELS_DIRECT_H

#include "cpu/kernels/prefetch.h"

typedef struct candidate {
    vxp_int3 voxel;
    uint64_t key;
} candidate;

/* Which voxels from `x` to `last`, as far as a vector goes, are above `limit`. */
ALWAYS_INLINE uint64_t lanes_above(const reader *in, row from, int64_t x, int64_t last, vec limit)
{
    return test_bits(vec_greater(row_keys(in, from, x), limit)) & first_lanes(last - x + 1);
}

ALWAYS_INLINE bool any_above(const reader *in, row from, int64_t first, int64_t last, vec limit)
{
    for (int64_t x = first; x <= last; x += LANES)
        if (lanes_above(in, from, x, last, limit) != 0)
            return true;
    return false;
}

/* Whether a voxel of `box` beats the candidate, which may lie in it or not. Later rows come first,
 * since they are the ones that win on a plateau. */
static bool box_beats(const reader *in, vxp_ties ties, const candidate *own, vxp_box box)
{
    const vec earlier = vec_all(lane_of_key(vxp_tolerated_key(own->key, ties, false)));
    const vec later = vec_all(lane_of_key(vxp_tolerated_key(own->key, ties, true)));
    const vxp_int3 at = own->voxel;
    for (int64_t z = box.last.z; z >= box.first.z; z--) {
        for (int64_t y = box.last.y; y >= box.first.y; y--) {
            const row from = row_at(in, z, y);
            if (z > box.first.z) {
                prefetch(from.voxels + box.first.x, -in->voxels.z_stride, 1);
                prefetch(from.voxels + box.last.x, -in->voxels.z_stride, 1);
            }
            if (z != at.z || y != at.y) {
                const bool is_later = vxp_is_later(vxp_int3_of(z, y, at.x), at);
                if (any_above(in, from, box.first.x, box.last.x, is_later ? later : earlier))
                    return true;
            } else if (any_above(in, from, vxp_max(box.first.x, at.x + 1), box.last.x, later) ||
                       any_above(in, from, box.first.x, vxp_min(box.last.x, at.x - 1), earlier)) {
                return true;
            }
        }
    }
    return false;
}

/* Whether a voxel of the window that is next to the candidate along an axis beats it. On a slope
 * or a plateau one does, so this spares most checks of a whole window. */
static bool neighbour_beats(const vxp_search *search, int64_t item, const candidate *own)
{
    static const vxp_int3 steps[] = {{0, 0, 1}, {1, 0, 0},  {-1, 0, 0},
                                     {0, 1, 0}, {0, -1, 0}, {0, 0, -1}};
    const vxp_int3 at = own->voxel;
    const vxp_box window = vxp_window(at, search->radius, search->volume.shape);
#pragma GCC unroll 6
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        const vxp_int3 other = {at.z + steps[i].z, at.y + steps[i].y, at.x + steps[i].x};
        if (vxp_box_contains(window, other) &&
            vxp_voxel_key(&search->volume, KEY_SIZE, item, other) >
                vxp_tolerated_key(own->key, search->ties, vxp_is_later(other, at)))
            return true;
    }
    return false;
}

#endif
