/* The geometry of array views. These take views that have been checked. */
#ifndef VXP_RUNTIME_VIEW_H
#define VXP_RUNTIME_VIEW_H

#include "shared/walk.h"

int64_t vxp_view_count(const vxp_array *array);

/* The last `count` <= 3 numbers before `end`, with `missing` for the axes ahead of them. */
static inline vxp_int3 vxp_last_axes(const int64_t *end, int count, int64_t missing)
{
    return vxp_int3_of(count > 2 ? end[-3] : missing, count > 1 ? end[-2] : missing,
                       count > 0 ? end[-1] : missing);
}

/* The last 0 to 3 sides as a shape, with 1 for the axes that it then lacks. */
vxp_int3 vxp_last_sides(const vxp_array *array, int axes);

/* Whether it is in C order with no gaps. */
bool vxp_view_is_packed(const vxp_array *array);

/* Whether every element lies at a multiple of its size. */
bool vxp_view_is_aligned(const vxp_array *array);

bool vxp_views_have_one_shape(const vxp_array *a, const vxp_array *b);

/* Whether they are in the same address space: the host's, or one GPU's. */
bool vxp_views_have_one_home(const vxp_array *a, const vxp_array *b);

/* The first and last byte of an array that is not empty, as offsets from `data`. */
typedef struct vxp_extent {
    int64_t first, last;
} vxp_extent;

vxp_extent vxp_view_extent(const vxp_array *array);

/* Whether two arrays share a byte. It says yes if finding out would take long. */
bool vxp_views_overlap(const vxp_array *a, const vxp_array *b);

/* Whether two elements of one array share a byte, with the same caution. */
bool vxp_view_overlaps_itself(const vxp_array *array);

/* A walk over `count` arrays of one shape that are not empty. */
vxp_walk vxp_walk_of(const vxp_array *const *arrays, int count);

/* The same, in the order in which the first lies in memory, for work that ignores indices. */
vxp_walk vxp_walk_in_memory_order(const vxp_array *const *arrays, int count);

#endif
