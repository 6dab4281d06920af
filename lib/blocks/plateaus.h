/* Plateaus that cross blocks. A member records how many other members touch it, so a plateau is
 * known to be complete, and can be merged, as soon as those counts are used up. */
#ifndef VXP_BLOCKS_PLATEAUS_H
#define VXP_BLOCKS_PLATEAUS_H

#include "blocks/state.h"

/* Added to that count if the member also touches an equal voxel that is no candidate. */
#define VXP_LEAKS 32

/* Makes those records in a tile, for its candidates and the counts of vxp_count_touching(), which
 * are in index order. They are right one voxel further in than the candidates are. */
vxp_status vxp_count_members(const vxp_plan *tile, const uint8_t *touching, vxp_table *found);

/* Replaces each complete plateau among the candidates by its peak, if it has one. With `all`, every
 * plateau counts as complete. It overwrites the CPU worker's candidates. */
vxp_status vxp_state_merge_plateaus(vxp_block_state *state, bool all);

#endif
