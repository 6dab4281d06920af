/* Plateaus that cross tiles. Their runs are stored with their contacts, so a plateau is known to be
 * complete, and is merged, as soon as those are used up. */
#ifndef VXP_BLOCKS_PLATEAUS_H
#define VXP_BLOCKS_PLATEAUS_H

#include "blocks/state.h"

/* Whether an entry that came as bytes is safe to work on. */
bool vxp_is_possible_member(const vxp_block_state *state, int64_t index, uint64_t word);

/* Which of the state's two tables an entry of another belongs in. */
vxp_table *vxp_table_for(vxp_block_state *state, const vxp_table *from, int64_t at);

/* Adds a run of another table to the last entry of `to`, if that is a run that it continues with
 * the same columns, or can give no peak. Otherwise, and for any other entry, it is
 * vxp_table_append(). */
void vxp_append_member(const vxp_block_state *state, vxp_table *to, const vxp_table *from,
                       int64_t at);

/* Replaces each complete plateau among the members by its peak, if it has one, and forgets the
 * inside of those that leak. With `all`, no more will come, and only peaks are left. It overwrites
 * the CPU worker's candidates. */
vxp_status vxp_state_merge_plateaus(vxp_block_state *state, bool all);

/* After that, moves the peaks that are left among the members to the candidates too. */
vxp_status vxp_state_join_tables(vxp_block_state *state);

#endif
