/* Collecting a block's candidates. */
#ifndef VXP_BLOCKS_TILES_H
#define VXP_BLOCKS_TILES_H

#include "blocks/part.h"

/* Adds those in the core to the state, by a threshold for each of its items, up to the key
 * `ceiling`. */
vxp_status vxp_part_collect(vxp_block_state *state, const vxp_part *part, vxp_threshold *thresholds,
                            uint64_t ceiling);

#endif
