/* The blocks in which the CPU searches an array in host memory, so as to store no whole response.
 */
#ifndef VXP_BLOCKS_IN_PLACE_H
#define VXP_BLOCKS_IN_PLACE_H

#include "blocks/schedule.h"

/* The bytes of scratch memory that a search with a filter aims to stay within. */
int64_t vxp_response_budget(const vxp_context *context, const vxp_request *request);

/* A quick answer, from a request whose arrays are all in host memory. */
bool vxp_may_gain_in_place(const vxp_context *context, const vxp_request *request);

/* For such a request, whose padding is settled. False if the halos would cost too much time. */
bool vxp_schedule_in_place(const vxp_block_state *state, vxp_schedule *schedule);

/* That of its blocks. Like their sides, it keeps rows of floats to whole cache lines. */
vxp_sides vxp_halo_in_place(const vxp_block_state *state);

/* Whether the candidates so far foretell more than blocks can keep up with. `done` is the share of
 * the whole that has been searched. */
bool vxp_is_too_dense_in_place(const vxp_block_state *state, double done);

#endif
