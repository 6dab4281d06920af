/* The steps that look at voxels to find and describe candidates. */
#ifndef VXP_SEARCH_COLLECT_H
#define VXP_SEARCH_COLLECT_H

#include "search/plan.h"

/* Makes the voxels that pass the threshold and stand in their window the worker's candidates.
 * `scratch` is a list in any state, and is left as rubbish unless the top hint, which may be NULL,
 * has it for its result. */
vxp_status vxp_collect(const vxp_plan *plan, vxp_top_hint *top_hint, vxp_list *scratch);

/* Puts the candidates, of which there are some, in index order, and counts the equal voxels that
 * touch each. The counts lie in the CPU worker's scratch memory. */
vxp_status vxp_count_touching(vxp_context *context, const vxp_plan *plan, uint8_t **counts);

/* The job that refines a list in the worker's memory, with no origin and no merged peaks. */
vxp_refining vxp_refining_of(const vxp_request *request, const vxp_plan *plan,
                             const vxp_list *peaks);

#endif
