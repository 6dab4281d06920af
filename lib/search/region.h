/* Boxes of the whole, and their arrays. Here every array has four axes: item, z, y, x. */
#ifndef VXP_SEARCH_REGION_H
#define VXP_SEARCH_REGION_H

#include "shared/inputs.h"

#define VXP_REGION_AXES 4

typedef struct vxp_sides {
    int64_t on[VXP_REGION_AXES];
} vxp_sides;

/* From `first` up to, but not including, `end`. */
typedef struct vxp_region {
    int64_t first[VXP_REGION_AXES], end[VXP_REGION_AXES];
} vxp_region;

vxp_sides vxp_region_sides(const vxp_region *region);
int64_t vxp_region_count(const vxp_region *region);

/* The first of z, y and x along which it is longer than 1; x if there is none. */
int vxp_region_slowest_axis(const vxp_region *region);

/* The region within one item. */
vxp_box vxp_region_box(const vxp_region *region);

/* With a halo on both sides, as far as `bounds` goes. */
vxp_region vxp_region_grow(const vxp_region *region, vxp_sides halo, const vxp_region *bounds);

bool vxp_region_contains(const vxp_region *outer, const vxp_region *inner);

/* The view of `part`, in an array that holds `region`. */
vxp_array vxp_region_view(const vxp_array *array, const vxp_region *region, const vxp_region *part);

/* Repeats an array along the axes on which it has 1 for another side. */
void vxp_broadcast_to(vxp_array *array, vxp_sides sides);

/* The inputs for one region, in any memory. One that is not there has type 0. */
typedef struct vxp_arrays {
    vxp_region region;
    vxp_array of[VXP_INPUT_COUNT];
} vxp_arrays;

static inline bool vxp_has_input(const vxp_arrays *arrays, int input)
{
    return arrays->of[input].type != 0;
}

vxp_arrays vxp_crop_arrays(const vxp_arrays *arrays, const vxp_region *part);

/* Leaves only those that the caller gave. */
void vxp_drop_made_inputs(vxp_arrays *arrays);

#endif
