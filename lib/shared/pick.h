/* Making a list from some of the peaks of another, or from a sample of a volume's voxels. */
#ifndef VXP_SHARED_PICK_H
#define VXP_SHARED_PICK_H

#include "shared/neighbours.h"

typedef enum vxp_pick_rule {
    VXP_PICK_FOOTPRINT, /* peaks that stand in the whole window */
    VXP_PICK_INSIDE,    /* peaks inside the border */
    VXP_PICK_STRONG,    /* peaks whose key is at least `per_item` */
    VXP_PICK_FIRST,     /* the first `length` of each item, in a list whose items rise */
    /* The finite present voxels among the first `length` multiples of `per_item`, as indices. */
    VXP_PICK_SAMPLE
} vxp_pick_rule;

/* Pointers are to the back end's memory. */
typedef struct vxp_picking {
    vxp_pick_rule rule;
    vxp_volume volume;
    vxp_list_view peaks;
    const uint64_t *per_item;
    int64_t length;
    vxp_int3 border;
    vxp_neighbours window;
    vxp_ties ties;
    vxp_list_view certain; /* peaks known to stand in the window, by rising index */
} vxp_picking;

/* How many things there are to pick from. */
VXP_INLINE int64_t vxp_pick_choices(const vxp_picking *job)
{
    return job->rule == VXP_PICK_SAMPLE ? job->volume.items * job->length : job->peaks.count;
}

VXP_INLINE bool vxp_pick_sample(const vxp_picking *job, int64_t choice, int64_t *index,
                                uint64_t *bits)
{
    const vxp_volume *volume = &job->volume;
    const int64_t item = volume->items > 1 ? choice / job->length : 0;
    const int64_t step = (int64_t)job->per_item[item];
    const int64_t multiple = choice - item * job->length;
    if (multiple > (vxp_voxel_count(volume->shape) - 1) / step)
        return false;
    const vxp_site site = {item, vxp_voxel_of(volume->shape, multiple * step)};
    *index = item * vxp_voxel_count(volume->shape) + multiple * step;
    return vxp_read_beside(volume, site, vxp_int3_all(0), bits) &&
           vxp_is_finite(&volume->keys, *bits);
}

VXP_INLINE bool vxp_is_inside_border(vxp_int3 shape, vxp_int3 border, vxp_int3 voxel)
{
    const vxp_box inside = {
        border, {shape.z - 1 - border.z, shape.y - 1 - border.y, shape.x - 1 - border.x}};
    return vxp_box_contains(inside, voxel);
}

/* Whether a choice is picked; if so, gives its index and value. Threads that take turns at a
 * footprint must all agree. */
VXP_INLINE bool vxp_pick(const vxp_picking *job, int64_t choice, vxp_turns turns, int64_t *index,
                         uint64_t *bits)
{
    if (job->rule == VXP_PICK_SAMPLE)
        return vxp_pick_sample(job, choice, index, bits);
    const vxp_volume *volume = &job->volume;
    *index = job->peaks.indices[choice];
    *bits = job->peaks.values[choice];
    const int64_t item = vxp_item_of(volume, *index);
    const uint64_t key = vxp_key(&volume->keys, *bits);
    switch (job->rule) {
    case VXP_PICK_FOOTPRINT:
        return vxp_place_of(job->certain.indices, job->certain.count, *index) >= 0 ||
               vxp_stands_among_offsets(volume, &job->window, job->ties,
                                        vxp_site_of(volume, *index), key, turns);
    case VXP_PICK_INSIDE:
        return vxp_is_inside_border(volume->shape, job->border, vxp_site_of(volume, *index).voxel);
    case VXP_PICK_STRONG:
        return key >= job->per_item[item];
    default:
        return choice < job->length ||
               vxp_item_of(volume, job->peaks.indices[choice - job->length]) != item;
    }
}

/* Finds, without sorting, a key that at least `top` peaks of an item reach and not many more do.
 * Peaks are dealt into buckets that keep their highest key, and the cutoff is the top-th highest of
 * those, with 0 for an empty bucket. */
typedef struct vxp_thinning {
    vxp_volume volume;
    vxp_list_view peaks;
    int64_t top;
    int bucket_bits; /* an item has 2^bucket_bits buckets; at least 2, and at least `top` */
} vxp_thinning;

VXP_INLINE int64_t vxp_bucket_of(const vxp_thinning *job, int64_t index)
{
    const uint64_t scrambled = (uint64_t)index * UINT64_C(0x9e3779b97f4a7c15);
    return (vxp_item_of(&job->volume, index) << job->bucket_bits) +
           (int64_t)(scrambled >> (64 - job->bucket_bits));
}

#endif
