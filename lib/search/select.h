/* From the voxels that stand in their window to the peaks that are reported. */
#ifndef VXP_SEARCH_SELECT_H
#define VXP_SEARCH_SELECT_H

#include "search/plan.h"

#define VXP_STEP_COUNT (VXP_STEP_TOP + 1)

typedef struct vxp_selection {
    int64_t dropped[VXP_STEP_COUNT];
    vxp_merged merged; /* in the worker's scratch memory */
    vxp_top_hint top_hint;
} vxp_selection;

/* Whether the plan is one search, whose peaks no step but `top` drops. */
bool vxp_only_top_follows(const vxp_request *request, const vxp_plan *plan);

/* Thins the worker's candidates, and leaves them in no order. `selection` starts zeroed, but for
 * the top hint that the search had. */
vxp_status vxp_select(vxp_context *context, const vxp_request *request, const vxp_plan *plan,
                      vxp_selection *selection);

#endif
