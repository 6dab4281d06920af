/* Boxes of the whole, and cutting them into pieces. Here every array has four axes: item, z, y, x.
 */
#ifndef VXP_BLOCKS_REGION_H
#define VXP_BLOCKS_REGION_H

#include "search/request.h"

#define VXP_REGION_AXES 4

typedef struct vxp_sides {
    int64_t on[VXP_REGION_AXES];
} vxp_sides;

/* From `first` up to, but not including, `end`. */
typedef struct vxp_region {
    int64_t first[VXP_REGION_AXES], end[VXP_REGION_AXES];
} vxp_region;

vxp_region vxp_whole_region(const vxp_request *whole);
vxp_sides vxp_region_sides(const vxp_region *region);
int64_t vxp_region_count(const vxp_region *region);

/* Whether any of z, y and x has a length above 1. */
bool vxp_is_grain(vxp_sides sides);

/* The first of z, y and x along which it is longer than 1; x if there is none. */
int vxp_region_slowest_axis(const vxp_region *region);

/* The region within one item. */
vxp_box vxp_region_box(const vxp_region *region);

/* With a halo on both sides, as far as `bounds` goes. */
vxp_region vxp_region_grow(const vxp_region *region, vxp_sides halo, const vxp_region *bounds);

bool vxp_region_contains(const vxp_region *outer, const vxp_region *inner);

/* Which of the four axes the caller's axis of the whole is. */
int vxp_region_axis(const vxp_request *whole, int axis);

/* A caller's array for a region, with four axes. One that lacks the batch's axis is repeated. */
vxp_array vxp_region_array(const vxp_request *whole, const vxp_array *array,
                           const vxp_region *region);

/* The view of `part`, in an array that holds `region`. */
vxp_array vxp_region_view(const vxp_array *array, const vxp_region *region, const vxp_region *part);

/* A region in pieces of at most these sides. */
typedef struct vxp_cut {
    vxp_region region;
    vxp_sides sides;
} vxp_cut;

/* These cut a region that is not empty so that a piece with its halo, inside `bounds`, has at most
 * `most` voxels. The first keeps halos a small share, and the second keeps to a grain, or else
 * keeps planes whole, where it can. Pieces that are mostly halo take too long, so there is a
 * smallest, and that may not fit. */
vxp_cut vxp_cut_for_searching(const vxp_region *region, vxp_sides halo, const vxp_region *bounds,
                              int64_t most);
vxp_cut vxp_cut_for_reading(const vxp_region *whole, vxp_sides halo, vxp_sides grain, int64_t most);

/* Keeps halos a small share and keeps to a grain, even if a piece then has more than `most`. */
vxp_cut vxp_cut_to_grain(const vxp_region *whole, vxp_sides halo, vxp_sides grain, int64_t most);

/* The most voxels in a piece with its halo. */
int64_t vxp_cut_voxels(const vxp_cut *cut, vxp_sides halo, const vxp_region *bounds);

bool vxp_cut_keeps_items_whole(const vxp_cut *cut);

int64_t vxp_cut_count(const vxp_cut *cut);

/* Pieces are numbered along z first, then y, x and items, so that one's halo is in the next. */
vxp_region vxp_cut_piece(const vxp_cut *cut, int64_t number);

#endif
