/* Checking one candidate directly against the voxels around it, in the input itself.
 *
 * A candidate that loses mostly does so to one of its six nearest neighbours, so callers try those
 * first. One that wins needs its whole window. Each plane of that is screened with no branch, and
 * only a plane with something as high as the candidate is compared row by row, with the rule for
 * ties. */
#ifndef VXP_CPU_SEARCH_KERNELS_DIRECT_H
#define VXP_CPU_SEARCH_KERNELS_DIRECT_H

#include "cpu/search/kernels/prefetch.h"
#include "cpu/search/kernels/screen.h"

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

/* Whether the screen lets through a voxel of `box` in plane `z`. With no branch for each row, their
 * misses in the cache overlap. Rows are at least a vector long. */
ALWAYS_INLINE bool is_hot_plane(const reader *in, screen filter, vxp_box box, int64_t z)
{
    const int64_t ahead = z > box.first.z ? -in->voxels.z_stride : 0;
    uint64_t hot = 0;
    for (int64_t x = box.first.x; x <= box.last.x; x += LANES) {
        const int64_t start = vxp_min(x, in->length - LANES);
        const row top = row_at(in, z, box.first.y);
        vec highest = vec_all(ABSENT);
        for (int64_t down = 0; down <= box.last.y - box.first.y; down++) {
            const lane *voxels = row_below(in, top, down).voxels + start;
            prefetch(voxels, ahead, 1);
            highest = screen_with(filter, highest, voxels);
        }
        hot |= passing_lanes(filter, highest) >> (x - start) & first_lanes(box.last.x - x + 1);
    }
    return hot != 0;
}

/* Whether a voxel of `box` beats the candidate, which may lie in it or not. Later rows come first,
 * since they are the ones that win on a plateau. */
static bool box_beats(const reader *in, const vxp_search *search, const candidate *own, vxp_box box)
{
    const vec earlier = vec_all(lane_of_key(vxp_tolerated_key(own->key, search->ties, false)));
    const vec later = vec_all(lane_of_key(vxp_tolerated_key(own->key, search->ties, true)));
    const screen filter = screen_of_rivals(&search->volume.keys, own->key - 1);
    const vxp_int3 at = own->voxel;
    for (int64_t z = box.last.z; z >= box.first.z; z--) {
        if (in->length >= LANES && !is_hot_plane(in, filter, box, z))
            continue;
        for (int64_t y = box.last.y; y >= box.first.y; y--) {
            const row from = row_at(in, z, y);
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
