/* A search as the back ends get it: checked, not empty, and in their own memory. */
#ifndef VXP_SHARED_SEARCH_H
#define VXP_SHARED_SEARCH_H

#include <voxpeak/find.h>

#include "shared/key.h"

/* Rows of aligned elements with no gaps along x. The strides are in bytes, and of any sign. */
typedef struct vxp_rows {
    const char *data;
    int64_t item_stride, z_stride, y_stride;
} vxp_rows;

VXP_INLINE const char *vxp_row(const vxp_rows *rows, int64_t item, int64_t z, int64_t y)
{
    return rows->data + (item * rows->item_stride + z * rows->z_stride + y * rows->y_stride);
}

/* Whether each item is one long row. `size` is that of an element. */
VXP_INLINE bool vxp_items_are_packed(const vxp_rows *rows, vxp_int3 shape, int64_t size)
{
    return (shape.y == 1 || rows->y_stride == shape.x * size) &&
           (shape.z == 1 || rows->z_stride == shape.y * shape.x * size);
}

/* A batch of items of one shape. Axes of length 1 come first, so x is long if any axis is. */
typedef struct vxp_volume {
    vxp_rows voxels;
    vxp_rows mask; /* a byte a voxel, 0 where it is absent; `data` is NULL for no mask */
    int64_t items;
    vxp_int3 shape;
    vxp_key_rule keys;
} vxp_volume;

/* What will become of a search's peaks, where no step but `top` follows. A back end may use it to
 * spare work, and need not. */
typedef struct vxp_top_hint {
    int64_t top; /* peaks that are not among their item's strongest so many may be left out */
    int64_t passed_over; /* how many were */
    vxp_order order;
    struct vxp_list *result; /* empty, and may be given each item's top, in that order */
    bool has_result;         /* whether it was */
} vxp_top_hint;

/* Where ties pass, every voxel may be listed. This makes a search give up instead. */
typedef struct vxp_list_limit {
    int64_t most;   /* in the list, with those that it had */
    bool is_passed; /* the list is then rubbish */
} vxp_list_limit;

/* Whether a window of this radius holds more than the voxels that touch its centre. */
VXP_INLINE bool vxp_reaches_past_touching(vxp_int3 radius)
{
    return radius.z > 1 || radius.y > 1 || radius.x > 1;
}

/* An offer to list the peaks of VXP_TIES_MERGE at once, as shared/flood.h does. It goes with
 * VXP_TIES_LAST or, where the window reaches past touching, with VXP_TIES_ALL. Unless it is done, a
 * top hint counts for nothing, and the list of the former is rubbish. */
typedef struct vxp_flooding {
    struct vxp_list *spare;      /* may be swapped with the search's list, which starts empty */
    struct vxp_buffer *plateaus; /* gets a vxp_plateau for each, in any order */
    bool is_done;
    int64_t plateau_count; /* if it is */
} vxp_flooding;

#define VXP_SEGMENT_LENGTH 16

/* A filter's last pass may note the strongest value of each segment of its lines, and a search of
 * that response then need read only the segments that are above its threshold. A value may be
 * stronger than any in its segment. A back end need not make them, or use them. */
typedef struct vxp_segments {
    struct vxp_buffer *extremes; /* a float32 for each segment, in the response's order */
    bool minima;
    int64_t length, stride; /* of a line and between its voxels; 0 until they are made */
} vxp_segments;

/* Finds the voxels whose key is above their item's threshold and beaten by none in their window. A
 * voxel at or under the threshold beats no such voxel, so a kernel may treat it as absent. */
typedef struct vxp_search {
    vxp_volume volume;
    vxp_int3 radius;                /* less than the shape on every axis */
    vxp_ties ties;                  /* last, all or none */
    const uint64_t *threshold_keys; /* a key for each item, in host memory */
    vxp_top_hint *top_hint;         /* or NULL */
    vxp_list_limit *limit;          /* or NULL */
    vxp_flooding *flooding;         /* or NULL */
    const vxp_segments *segments;   /* of the volume, or NULL */
} vxp_search;

/* The highest key that can be a peak. Higher ones still beat their neighbours. */
VXP_INLINE uint64_t vxp_peak_ceiling(const vxp_key_rule *rule)
{
    return rule->weakest_pass ? VXP_WEAKEST_KEY : vxp_low_bits(8 * rule->size);
}

/* Whether a neighbour with an equal key wins; `later` says that its index is higher. */
VXP_INLINE bool vxp_tie_beats(vxp_ties ties, bool later)
{
    return ties == VXP_TIES_NONE || (ties == VXP_TIES_LAST && later);
}

/* The highest key that a neighbour may have without beating `key`, which is not 0. */
VXP_INLINE uint64_t vxp_tolerated_key(uint64_t key, vxp_ties ties, bool later)
{
    return key - vxp_tie_beats(ties, later);
}

VXP_INLINE bool vxp_is_same_voxel(vxp_int3 a, vxp_int3 b)
{
    return a.z == b.z && a.y == b.y && a.x == b.x;
}

/* Whether voxel `a` has a higher index than `b`. */
VXP_INLINE bool vxp_is_later(vxp_int3 a, vxp_int3 b)
{
    if (a.z != b.z)
        return a.z > b.z;
    return a.y != b.y ? a.y > b.y : a.x > b.x;
}

VXP_INLINE uint64_t vxp_voxel_bits(const vxp_volume *volume, int size, int64_t item, vxp_int3 voxel)
{
    return vxp_load_bits(vxp_row(&volume->voxels, item, voxel.z, voxel.y) + voxel.x * size, size);
}

VXP_INLINE bool vxp_is_masked_out(const vxp_volume *volume, int64_t item, vxp_int3 voxel)
{
    return volume->mask.data != NULL &&
           vxp_row(&volume->mask, item, voxel.z, voxel.y)[voxel.x] == 0;
}

/* The key of a voxel inside the volume. `size` is keys.size, given apart to be a constant. */
VXP_INLINE uint64_t vxp_voxel_key(const vxp_volume *volume, int size, int64_t item, vxp_int3 voxel)
{
    const uint64_t key =
        vxp_sized_key(&volume->keys, size, vxp_voxel_bits(volume, size, item, voxel));
    return vxp_is_masked_out(volume, item, voxel) ? 0 : key;
}

/* The voxels from `first` to `last` on every axis, both included. */
typedef struct vxp_box {
    vxp_int3 first, last;
} vxp_box;

VXP_INLINE vxp_int3 vxp_box_shape(vxp_box box)
{
    return vxp_int3_of(box.last.z - box.first.z + 1, box.last.y - box.first.y + 1,
                       box.last.x - box.first.x + 1);
}

/* One test of the sign of all six margins, since a branch for each would be hard to predict. */
VXP_INLINE bool vxp_box_contains(vxp_box box, vxp_int3 voxel)
{
    return ((voxel.z - box.first.z) | (box.last.z - voxel.z) | (voxel.y - box.first.y) |
            (box.last.y - voxel.y) | (voxel.x - box.first.x) | (box.last.x - voxel.x)) >= 0;
}

VXP_INLINE vxp_box vxp_box_intersect(vxp_box a, vxp_box b)
{
    const vxp_box box = {
        {vxp_max(a.first.z, b.first.z), vxp_max(a.first.y, b.first.y),
         vxp_max(a.first.x, b.first.x)},
        {vxp_min(a.last.z, b.last.z), vxp_min(a.last.y, b.last.y), vxp_min(a.last.x, b.last.x)}};
    return box;
}

VXP_INLINE vxp_box vxp_whole_box(vxp_int3 shape)
{
    const vxp_box whole = {{0, 0, 0}, {shape.z - 1, shape.y - 1, shape.x - 1}};
    return whole;
}

/* The next voxel in C order. After the box's last, its z is past the box. */
VXP_INLINE vxp_int3 vxp_next_in_box(vxp_box box, vxp_int3 at)
{
    if (at.x < box.last.x)
        return vxp_int3_of(at.z, at.y, at.x + 1);
    return at.y < box.last.y ? vxp_int3_of(at.z, at.y + 1, box.first.x)
                             : vxp_int3_of(at.z + 1, box.first.y, box.first.x);
}

/* `box` grown by `radius`, as far as an array of this shape goes. */
VXP_INLINE vxp_box vxp_box_grow(vxp_box box, vxp_int3 radius, vxp_int3 shape)
{
    const vxp_box grown = {{box.first.z - radius.z, box.first.y - radius.y, box.first.x - radius.x},
                           {box.last.z + radius.z, box.last.y + radius.y, box.last.x + radius.x}};
    return vxp_box_intersect(grown, vxp_whole_box(shape));
}

/* A voxel and its window. */
VXP_INLINE vxp_box vxp_window(vxp_int3 voxel, vxp_int3 radius, vxp_int3 shape)
{
    const vxp_box alone = {voxel, voxel};
    return vxp_box_grow(alone, radius, shape);
}

#endif
