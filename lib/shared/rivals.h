/* Finding peaks in an ordered list. In value order, the equal peaks of an item lie together by
 * rising index, so those in a window are found without reading a voxel, and a peak whose value no
 * other has costs one comparison. */
#ifndef VXP_SHARED_RIVALS_H
#define VXP_SHARED_RIVALS_H

#include "shared/neighbours.h"

/* A place in the order of a list. */
typedef struct vxp_rank {
    vxp_order order;
    int64_t item_start, item_end; /* the indices of its item */
    uint64_t key;
    int64_t index;
} vxp_rank;

VXP_INLINE vxp_rank vxp_rank_of(const vxp_volume *volume, vxp_order order, int64_t index,
                                uint64_t value)
{
    const int64_t start = vxp_item_of(volume, index) * vxp_voxel_count(volume->shape);
    const vxp_rank rank = {order, start, start + vxp_voxel_count(volume->shape),
                           vxp_key(&volume->keys, value), index};
    return rank;
}

VXP_INLINE bool vxp_ranks_before(const vxp_volume *volume, vxp_list_view peaks, int64_t place,
                                 const vxp_rank *rank)
{
    const int64_t index = peaks.indices[place];
    const uint64_t key = vxp_key(&volume->keys, peaks.values[place]);
    const bool by_key = rank->order == VXP_ORDER_VALUE && key != rank->key &&
                        index >= rank->item_start && index < rank->item_end;
    return by_key ? key > rank->key : index < vxp_min(rank->index, rank->item_end);
}

/* The first place from `first` on whose peak does not come before `rank`. Strides double from
 * `stride`, so a short one finds a near place in a few steps. */
VXP_INLINE int64_t vxp_seek_rank(const vxp_volume *volume, vxp_list_view peaks,
                                 const vxp_rank *rank, int64_t first, int64_t stride)
{
    for (;
         first + stride <= peaks.count && vxp_ranks_before(volume, peaks, first + stride - 1, rank);
         stride *= 2)
        first += stride;
    int64_t end = vxp_min(first + stride - 1, peaks.count);
    while (first < end) {
        const int64_t middle = first + (end - first) / 2;
        if (vxp_ranks_before(volume, peaks, middle, rank))
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Where a peak is in a list in that order, or -1. */
VXP_INLINE int64_t vxp_find_peak(const vxp_volume *volume, vxp_list_view peaks, vxp_order order,
                                 int64_t index, uint64_t value)
{
    const vxp_rank rank = vxp_rank_of(volume, order, index, value);
    const int64_t place = vxp_seek_rank(volume, peaks, &rank, 0, peaks.count + 1);
    return place < peaks.count && peaks.indices[place] == index ? place : -1;
}

/* The first voxel of `box` after one that lies outside it, but in its planes. It may lie past them.
 */
VXP_INLINE vxp_int3 vxp_enter_box(vxp_box box, vxp_int3 outside)
{
    const int64_t y = vxp_max(outside.y + (outside.x > box.last.x), box.first.y);
    return y <= box.last.y ? vxp_int3_of(outside.z, y, box.first.x)
                           : vxp_int3_of(outside.z + 1, box.first.y, box.first.x);
}

/* In a list in value order, the first place from `place` on of a peak in `box` that equals that of
 * `rank`, or -1. It leaps over those beside the box, so it takes at most a leap for each row. */
VXP_INLINE int64_t vxp_find_equal(const vxp_volume *volume, vxp_list_view peaks, vxp_rank rank,
                                  vxp_box box, int64_t place)
{
    const int64_t last = rank.item_start + vxp_index_of(volume->shape, box.last);
    for (vxp_int3 from = box.first;;) {
        rank.index = rank.item_start + vxp_index_of(volume->shape, from);
        place = vxp_seek_rank(volume, peaks, &rank, place, 1);
        if (place == peaks.count || peaks.indices[place] > last ||
            vxp_key(&volume->keys, peaks.values[place]) != rank.key)
            return -1;
        const vxp_int3 at = vxp_voxel_of(volume->shape, peaks.indices[place] - rank.item_start);
        if (vxp_box_contains(box, at))
            return place;
        from = vxp_enter_box(box, at);
    }
}

/* For an offset within the window's reach. */
VXP_INLINE bool vxp_window_has(const vxp_neighbours *window, vxp_int3 offset)
{
    int64_t first = 0;
    for (int64_t end = window->offset_count; first < end;) {
        const int64_t middle = first + (end - first) / 2;
        if (vxp_is_later(offset, vxp_neighbour_offset(window, middle)))
            first = middle + 1;
        else
            end = middle;
    }
    return window->offsets == NULL ||
           (first < window->offset_count &&
            vxp_is_same_voxel(offset, vxp_neighbour_offset(window, first)));
}

/* Whether a later peak of a list in value order equals the one at `place`, and is in its window. */
VXP_INLINE bool vxp_has_later_rival(const vxp_volume *volume, const vxp_neighbours *window,
                                    vxp_list_view peaks, int64_t place)
{
    const int64_t index = peaks.indices[place];
    const vxp_rank rank = vxp_rank_of(volume, VXP_ORDER_VALUE, index, peaks.values[place]);
    if (place + 1 == peaks.count || vxp_key(&volume->keys, peaks.values[place + 1]) != rank.key)
        return false;
    const vxp_int3 at = vxp_site_of(volume, index).voxel;
    const vxp_box box = vxp_window(at, window->reach, volume->shape);
    while ((place = vxp_find_equal(volume, peaks, rank, box, place + 1)) >= 0) {
        const vxp_int3 other = vxp_site_of(volume, peaks.indices[place]).voxel;
        if (vxp_window_has(window, vxp_int3_of(other.z - at.z, other.y - at.y, other.x - at.x)))
            return true;
    }
    return false;
}

#endif
