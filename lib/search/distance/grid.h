/* Kept peaks, hashed by the cell that they lie in. Cells are twice the ball's reach, so each holds
 * a bounded number of peaks and a ball meets at most eight. */
#ifndef VXP_SEARCH_DISTANCE_GRID_H
#define VXP_SEARCH_DISTANCE_GRID_H

#include "runtime/context.h"
#include "search/distance/ball.h"

typedef struct vxp_grid {
    vxp_worker *cpu; /* whose memory it uses */
    vxp_ball ball;
    unsigned corners; /* a bit for each of the eight cells that is not another one again */
    struct vxp_grid_entry *entries;
    int64_t count;
    int64_t capacity;
    /* Each bucket's latest entry, numbered from the grid's making. Numbers under `first` have been
     * cleared and end a chain, so that clearing need not touch the buckets. */
    int64_t *buckets;
    int64_t first;
    int bucket_bits;
} vxp_grid;

vxp_status vxp_grid_make(vxp_worker *cpu, const vxp_ball *ball, vxp_grid *grid);
void vxp_grid_clear(vxp_grid *grid);
/* Adds a voxel, unless it is too near to a peak. */
vxp_status vxp_grid_add_if_apart(vxp_grid *grid, vxp_int3 voxel, bool *is_added);

#endif
