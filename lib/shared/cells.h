/* The cell method (Neubeck and Van Gool, 2006), whose cost hardly depends on the radius.
 *
 * The volume is cut into cells no wider than radius + 1, so the voxels of a cell are all in each
 * other's windows and only its highest can be a peak. One pass reduces each cell to a summary: its
 * best key, where that lies, and its second best. That leaves one candidate a cell, so the larger
 * the window, the fewer there are to check.
 *
 * A candidate is checked against the summaries of the cells that its window touches. A lower best
 * clears the whole cell, and a higher one inside the window beats the candidate. If the higher one
 * lies outside, a lower second best still clears the cell. Only otherwise are voxels read again, in
 * the part of that cell which the window covers. */
#ifndef VXP_SHARED_CELLS_H
#define VXP_SHARED_CELLS_H

#include "shared/search.h"

typedef struct vxp_cell_grid {
    vxp_int3 cell;  /* a cell's shape; those at the far faces may be cut short */
    vxp_int3 count; /* of cells */
} vxp_cell_grid;

VXP_INLINE vxp_cell_grid vxp_cell_grid_of(vxp_int3 shape, vxp_int3 cell)
{
    const vxp_cell_grid grid = {cell,
                                {vxp_divide_up(shape.z, cell.z), vxp_divide_up(shape.y, cell.y),
                                 vxp_divide_up(shape.x, cell.x)}};
    return grid;
}

/* The voxels of the cell with these coordinates in the grid. */
VXP_INLINE vxp_box vxp_cell_box(const vxp_cell_grid *grid, vxp_int3 shape, vxp_int3 at)
{
    const vxp_int3 first = {at.z * grid->cell.z, at.y * grid->cell.y, at.x * grid->cell.x};
    const vxp_box box = {first,
                         {vxp_min(first.z + grid->cell.z, shape.z) - 1,
                          vxp_min(first.y + grid->cell.y, shape.y) - 1,
                          vxp_min(first.x + grid->cell.x, shape.x) - 1}};
    return box;
}

typedef struct vxp_cell {
    uint64_t best;   /* the highest key */
    uint64_t second; /* the highest among the other voxels, so `best` again if that is tied */
    vxp_int3 voxel;  /* the last that has the highest key */
} vxp_cell;

typedef enum vxp_verdict {
    VXP_VERDICT_CLEAR,  /* nothing in that cell beats the candidate */
    VXP_VERDICT_BEATEN, /* something does */
    VXP_VERDICT_OPEN    /* only its voxels can tell */
} vxp_verdict;

/* What another cell's summary says of a candidate. `wins` is whether its best would beat that from
 * within the window, and `second_may` whether its second could from anywhere. */
VXP_INLINE vxp_verdict vxp_summary_verdict(bool wins, bool is_in_window, bool second_may)
{
    if (!wins)
        return VXP_VERDICT_CLEAR;
    if (is_in_window)
        return VXP_VERDICT_BEATEN;
    return second_may ? VXP_VERDICT_OPEN : VXP_VERDICT_CLEAR;
}

/* The same for the best voxel of `own`, whose window is given. */
VXP_INLINE vxp_verdict vxp_cell_verdict(const vxp_cell *own, vxp_box window, vxp_ties ties,
                                        const vxp_cell *other)
{
    const bool is_later = vxp_is_later(other->voxel, own->voxel);
    return vxp_summary_verdict(other->best > vxp_tolerated_key(own->best, ties, is_later),
                               vxp_box_contains(window, other->voxel),
                               other->second > vxp_tolerated_key(own->best, ties, true));
}

#endif
