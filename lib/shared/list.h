/* A list of peaks as kernels read it. */
#ifndef VXP_SHARED_LIST_H
#define VXP_SHARED_LIST_H

#include "shared/always_inline.h"
#include "shared/search.h"

typedef struct vxp_list_view {
    const int64_t *indices;
    const uint64_t *values;
    int64_t count;
} vxp_list_view;

/* How many of `count` indices come before the first that is at least `limit`. None of those after
 * it is under the limit. */
VXP_INLINE int64_t vxp_count_below(const int64_t *indices, int64_t count, int64_t limit)
{
    int64_t first = 0;
    while (first < count) {
        const int64_t middle = first + (count - first) / 2;
        if (indices[middle] < limit)
            first = middle + 1;
        else
            count = middle;
    }
    return first;
}

/* Where `index` is among rising indices, or -1. */
VXP_INLINE int64_t vxp_place_of(const int64_t *indices, int64_t count, int64_t index)
{
    const int64_t place = vxp_count_below(indices, count, index);
    return place < count && indices[place] == index ? place : -1;
}

/* The peaks of one item, in a list whose items rise. */
VXP_INLINE vxp_list_view vxp_item_view(vxp_list_view peaks, int64_t item, int64_t item_voxels)
{
    const int64_t first = vxp_count_below(peaks.indices, peaks.count, item * item_voxels);
    const int64_t end = vxp_count_below(peaks.indices, peaks.count, (item + 1) * item_voxels);
    const vxp_list_view own = {peaks.indices + first, peaks.values + first, end - first};
    return own;
}

VXP_INLINE int64_t vxp_item_of(const vxp_volume *volume, int64_t index)
{
    return volume->items > 1 ? index / vxp_voxel_count(volume->shape) : 0;
}

/* Where a list's index points. */
typedef struct vxp_site {
    int64_t item;
    vxp_int3 voxel;
} vxp_site;

VXP_INLINE vxp_site vxp_site_of(const vxp_volume *volume, int64_t index)
{
    const int64_t item = vxp_item_of(volume, index);
    const vxp_site site = {
        item, vxp_voxel_of(volume->shape, index - item * vxp_voxel_count(volume->shape))};
    return site;
}

/* Reads the voxel at an offset from a site, and returns whether it is present. */
VXP_ALWAYS_INLINE bool vxp_read_beside(const vxp_volume *volume, vxp_site site, vxp_int3 offset,
                                       uint64_t *bits)
{
    const vxp_int3 voxel = {site.voxel.z + offset.z, site.voxel.y + offset.y,
                            site.voxel.x + offset.x};
    if (!vxp_box_contains(vxp_whole_box(volume->shape), voxel))
        return false;
    *bits = vxp_voxel_bits(volume, volume->keys.size, site.item, voxel);
    return (volume->keys.infinity == 0 || vxp_key(&volume->keys, *bits) != 0) &&
           !vxp_is_masked_out(volume, site.item, voxel);
}

#endif
