/* How the context's memory limit is shared out, and what to say when a share is too small. */
#ifndef VXP_BLOCKS_BUDGET_H
#define VXP_BLOCKS_BUDGET_H

#include "blocks/state.h"

/* The most voxels in a block with its halo, while the next is read. */
int64_t vxp_most_block_voxels(const vxp_block_state *state, const vxp_worker *worker);

/* What a candidate takes while its tile is searched, and how many of those fit. */
int64_t vxp_tile_peak_bytes(const vxp_block_state *state);
int64_t vxp_most_tile_peaks(const vxp_block_state *state);

/* The most voxels to search at once, so that their list fits however many are peaks. */
int64_t vxp_most_tile_voxels(const vxp_block_state *state);

/* Where a step needs whole items, blocks and tiles have one share. These give how many items a
 * block should have, which is at least 1, and the bytes that so many leave for lists and basins. */
int64_t vxp_most_whole_items(const vxp_block_state *state, const vxp_worker *worker);
int64_t vxp_room_beside_items(const vxp_block_state *state, const vxp_worker *worker,
                              int64_t items);

/* Whether the blocks' own share holds one, so that tiles can still take over. */
bool vxp_item_fits_beside_tiles(const vxp_block_state *state, const vxp_worker *worker);

/* Refuses a search that needs whole items, if the limit cannot hold one. */
vxp_status vxp_check_item_fits(const vxp_block_state *state, const vxp_worker *worker);

int64_t vxp_most_sample(const vxp_block_state *state);

/* In one of the state's two tables of them, if the other were empty. */
int64_t vxp_most_candidates(const vxp_block_state *state, const vxp_table *table);

/* How many more entries of a table the limit holds, beside all that is stored. */
int64_t vxp_room_in(const vxp_block_state *state, const vxp_table *table);

/* How many of the members' plateaus can be merged at once. */
int64_t vxp_most_plateaus(const vxp_block_state *state);

/* Whether selecting needs the scratch memory that blocks have used. */
bool vxp_select_needs_scratch(const vxp_block_state *state);

/* Each sets the context's error, and returns VXP_ERROR_MEMORY. */
vxp_status vxp_refuse_block(const vxp_block_state *state);
vxp_status vxp_refuse_sample(const vxp_block_state *state, int64_t count);
vxp_status vxp_refuse_candidates(const vxp_block_state *state);
/* `more` is what the item needs beside its voxels. */
vxp_status vxp_refuse_item(const vxp_block_state *state, const vxp_worker *worker, int64_t more);
vxp_status vxp_refuse_item_candidates(const vxp_block_state *state, const vxp_worker *worker,
                                      int64_t most);

#endif
