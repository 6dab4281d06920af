/* Searching a block where a step needs whole items, as prominence does, or where cutoffs spare
 * them the listing of every voxel. */
#ifndef VXP_BLOCKS_WHOLE_ITEMS_H
#define VXP_BLOCKS_WHOLE_ITEMS_H

#include "blocks/state.h"

/* `block` has whole items, with their thresholds and maps. Where a caller has cut an item into
 * several cores, the one with its first voxel gets all of its peaks. It takes the items that are
 * done off `core`, and leaves only those on which cutoffs would pass the memory limit. */
vxp_status vxp_search_whole_items(vxp_block_state *state, const vxp_plan *block, vxp_region *core);

#endif
