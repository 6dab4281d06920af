/* Keeping candidates, less those that selecting is sure to drop. */
#ifndef VXP_BLOCKS_KEEP_H
#define VXP_BLOCKS_KEEP_H

#include "blocks/state.h"

/* These two overwrite the CPU worker's candidates. The first makes room for one more in either
 * table, within the memory limit. The second merges the plateaus that are complete, and drops all
 * that `top` is sure to. */
vxp_status vxp_state_make_room(vxp_block_state *state, vxp_table *table);
vxp_status vxp_state_thin(vxp_block_state *state);

/* Makes room for `count` more of the sample, within the memory limit. */
vxp_status vxp_state_reserve_sample(vxp_block_state *state, int64_t count);

/* Selects from the candidates of all blocks, and fills a list in `worker`'s name. */
vxp_status vxp_state_select(vxp_block_state *state, const vxp_worker *worker, vxp_peaks *peaks);

#endif
