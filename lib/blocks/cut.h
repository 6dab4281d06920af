/* Cutting a region into pieces. */
#ifndef VXP_BLOCKS_CUT_H
#define VXP_BLOCKS_CUT_H

#include "search/region.h"

/* Whether any of z, y and x has a length above 1. */
bool vxp_is_grain(vxp_sides sides);

/* A region in pieces of at most these sides. */
typedef struct vxp_cut {
    vxp_region region;
    vxp_sides sides;
    /* Less than a side. Pieces meet so much earlier, which makes the last one longer. */
    vxp_sides shift;
} vxp_cut;

/* These cut a region that is not empty so that a piece with its halo, inside `bounds`, has at most
 * `most` voxels. The first keeps halos a small share, and the second keeps planes whole
 * where it can. Pieces that are mostly halo take too long, so there is a
 * smallest, and that may not fit. */
vxp_cut vxp_cut_for_searching(const vxp_region *region, vxp_sides halo, const vxp_region *bounds,
                              int64_t most);
vxp_cut vxp_cut_for_reading(const vxp_region *whole, vxp_sides halo, int64_t most);

/* Keeps halos a small share and keeps to a grain, even if a piece then has more than `most`. */
vxp_cut vxp_cut_to_grain(const vxp_region *whole, vxp_sides halo, vxp_sides grain, int64_t most);

/* The same with sides that are multiples of the grain, and at least so many halos. */
vxp_cut vxp_cut_to_multiples(const vxp_region *whole, vxp_sides halo, vxp_sides grain,
                             int64_t halos, int64_t most);

/* The most voxels in a piece with its halo. */
int64_t vxp_cut_voxels(const vxp_cut *cut, vxp_sides halo, const vxp_region *bounds);

/* The voxels of all pieces with their halos, over those of the region. */
double vxp_cut_overlap(const vxp_cut *cut, vxp_sides halo);

bool vxp_cut_keeps_items_whole(const vxp_cut *cut);

int64_t vxp_cut_count(const vxp_cut *cut);

/* Pieces are numbered along z first, then y, x and items, so that one's halo is in the next. */
vxp_region vxp_cut_piece(const vxp_cut *cut, int64_t number);

#endif
