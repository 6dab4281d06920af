#include "search/blobs/responses.h"

#include "runtime/move.h"
#include "search/blobs/scales.h"

_Static_assert(VXP_INPUT_SMALLER == VXP_INPUT_RESPONSE + 1 &&
                   VXP_INPUT_LARGER == VXP_INPUT_RESPONSE + 2,
               "the scales take turns in the slots of these three");

static vxp_scratch slot_of(int scale)
{
    return (vxp_scratch)(VXP_SCRATCH_RESPONSE + scale % VXP_RESPONSES);
}

static vxp_status compute(vxp_plan *plan, int scale, vxp_array source)
{
    vxp_checked_filter filter = plan->request->filter;
    filter.sigma = vxp_sigma_of_scale(&plan->request->scales, scale);
    return vxp_filter_for_plan(plan, &filter, scale, &source);
}

/* Makes an input the response that a scale has left in its slot, if there is such a scale. */
static vxp_status attach(vxp_plan *plan, vxp_input input, int scale)
{
    const vxp_array like =
        vxp_array_nd(NULL, VXP_F32, VXP_REGION_AXES, plan->arrays.of[VXP_INPUT_IMAGE].shape);
    return scale >= 0 && scale < plan->request->scales.count
               ? vxp_scratch_array(plan->worker, slot_of(scale), &like, &plan->arrays.of[input])
               : VXP_OK;
}

vxp_status vxp_filter_scales(vxp_plan *plan)
{
    const vxp_request *request = plan->request;
    const int own = request->scales.number;
    const bool has_holes = vxp_has_input(&plan->arrays, VXP_INPUT_RESPONSE);
    const vxp_array source = plan->arrays.of[has_holes ? VXP_INPUT_RESPONSE : VXP_INPUT_IMAGE];
    if (own == 0)
        VXP_TRY(compute(plan, own, source));
    if (own + 1 < request->scales.count)
        VXP_TRY(compute(plan, own + 1, source));
    VXP_TRY(attach(plan, VXP_INPUT_SMALLER, own - 1));
    VXP_TRY(attach(plan, VXP_INPUT_RESPONSE, own));
    return attach(plan, VXP_INPUT_LARGER, own + 1);
}
