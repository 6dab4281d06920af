/* The plateaus of one tile. Those that lie within its core are merged there and then, and the
 * others are left as runs for plateaus.h. */
#ifndef VXP_BLOCKS_TILE_PLATEAUS_H
#define VXP_BLOCKS_TILE_PLATEAUS_H

#include "blocks/state.h"
#include "search/merge.h"

/* All in host memory. */
typedef struct vxp_tile_peaks {
    vxp_block_state *state;
    vxp_plan plan;
    vxp_region core;
    uint64_t ceiling;
    vxp_table *found; /* with the tile's own indices, until the peaks are placed */
    uint8_t *failed;  /* for each of those, as in vxp_member */
    vxp_merging merging;
    int64_t merged_away; /* voxels of the core that merging dropped */
} vxp_tile_peaks;

/* Takes all of a tile's candidates, in index order, and the marks of vxp_count_equal_neighbours().
 * Keeps those of the core that stay or must wait, and says in the members' column which. */
vxp_status vxp_merge_in_tile(vxp_tile_peaks *tile, uint8_t *marks);

/* Follows the columns, once the indices are those of the whole. */
void vxp_place_in_tile(const vxp_tile_peaks *tile);

#endif
