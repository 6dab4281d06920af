/* The lowest and highest key of a tile. */
#ifndef VXP_CPU_SEARCH_KERNELS_EXTREMES_H
#define VXP_CPU_SEARCH_KERNELS_EXTREMES_H

#include "cpu/search/kernels.h"
#include "cpu/search/kernels/prefetch.h"

typedef struct vec_extremes {
    vec lowest, highest;
} vec_extremes;

ALWAYS_INLINE void widen(vec_extremes *found, vec keys, test ignored)
{
    found->lowest = vec_min(found->lowest, vec_select(ignored, vec_all(HIGHEST), keys));
    found->highest = vec_max(found->highest, vec_select(ignored, vec_all(ABSENT), keys));
}

/* May run on past `last`, within the row: those voxels belong to the item too. */
ALWAYS_INLINE void widen_by_row(vec_extremes *found, const reader *in, row from, int64_t x,
                                int64_t last, vec_range within, int64_t ahead)
{
    for (const int64_t inner = vxp_min(last, in->length - LANES); x <= inner; x += LANES) {
        prefetch(from.voxels + x, ahead, LANES);
        const vec keys = keys_of(in, vec_load(from.voxels + x));
        const test outside = vec_outside(keys, within);
        widen(found, keys,
              from.mask == NULL ? outside : test_either(outside, test_zeros(from.mask + x)));
    }
    if (x <= last) {
        test missing;
        const vec keys = last_keys(in, from, x, &missing);
        widen(found, keys, test_either(vec_outside(keys, within), missing));
    }
}

static vxp_key_range extremes(const vxp_volume *volume, const vxp_tile *tile, vxp_key_range within)
{
    const reader in = reader_of(volume, tile->item);
    const vxp_box box = tile->box;
    const vec_range range = vec_range_of(within);
    const lookahead ahead = lookahead_in(&in, box);
    vec_extremes found = {vec_all(HIGHEST), vec_all(ABSENT)};
    for (int64_t z = box.first.z; z <= box.last.z; z++)
        for (int64_t y = box.first.y; y <= box.last.y; y++)
            widen_by_row(&found, &in, row_at(&in, z, y), box.first.x, box.last.x, range,
                         bytes_ahead(&ahead, z, y));
    return (vxp_key_range){key_of_lane((lane)~vec_highest(~found.lowest)),
                           key_of_lane(vec_highest(found.highest))};
}

#endif
