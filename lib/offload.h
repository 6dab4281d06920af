/* The back end "auto" gives work on host memory to a GPU where that is quicker. A call that may do
 * so goes round again if the GPU lets it down, and the second round is the CPU's:
 *
 *     do
 *         status = vxp_finish(context, work(...));    which starts with vxp_offload_if_quicker()
 *     while (vxp_offload_failed(context, status));
 */
#ifndef VXP_LIB_OFFLOAD_H
#define VXP_LIB_OFFLOAD_H

#include "cost.h"

/* Whether there is a choice to make for an input in this memory. */
bool vxp_may_offload(const vxp_context *context, vxp_memory memory);

/* Settles whom vxp_choose_worker() gives host memory to, for the rest of the round. */
void vxp_offload_if_quicker(vxp_context *context, vxp_task task);

/* Whether this round's work was given to a GPU in that way. */
static inline bool vxp_is_offloading(const vxp_context *context)
{
    return context->offload.round == VXP_ROUND_ON_GPU;
}

/* Ends a round, and tells whether another is needed. The context may be NULL. */
bool vxp_offload_failed(vxp_context *context, vxp_status status);

#endif
