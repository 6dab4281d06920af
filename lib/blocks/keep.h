/* Keeping candidates, less those that selecting is sure to drop. */
#ifndef VXP_BLOCKS_KEEP_H
#define VXP_BLOCKS_KEEP_H

#include "blocks/state.h"

/* Whether a candidate is worth keeping. One that is not is counted as dropped. */
bool vxp_state_screen(vxp_block_state *state, const vxp_entry *candidate, vxp_site site);

/* These two overwrite the CPU worker's candidates. The first stays within the memory limit, and the
 * second merges the plateaus that are complete and drops all that `top` is sure to. */
vxp_status vxp_state_keep(vxp_block_state *state, const vxp_entry *candidate);
vxp_status vxp_state_thin(vxp_block_state *state);

/* Selects from the candidates of all blocks, and fills a list in `worker`'s name. */
vxp_status vxp_state_select(vxp_block_state *state, const vxp_worker *worker, vxp_peaks *peaks);

#endif
