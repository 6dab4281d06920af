/* The back end "auto" gives work on host memory to a GPU where that is quicker. A call that may do
 * so goes round again if the GPU lets it down, and the second round is the CPU's:
 *
 *     do
 *         status = vxp_finish(context, work(...));    which starts with vxp_dispatch()
 *     while (vxp_dispatch_failed(context, status));
 */
#ifndef VXP_RUNTIME_DISPATCH_H
#define VXP_RUNTIME_DISPATCH_H

#include "runtime/cost.h"

/* Whether there is a choice to make for an input in this memory. */
bool vxp_may_offload(const vxp_context *context, vxp_memory memory);

/* Settles whom vxp_choose_worker() gives host memory to, for the rest of the round. */
void vxp_dispatch(vxp_context *context, vxp_task task);

/* Ends a round, and tells whether another is needed. The context may be NULL. */
bool vxp_dispatch_failed(vxp_context *context, vxp_status status);

#endif
