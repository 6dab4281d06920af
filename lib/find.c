/* The search that returns a list. */
#include "collect.h"
#include "cpu/float_mode.h"
#include "peaks.h"

static vxp_status list_peaks(vxp_context *context, const vxp_request *request, const vxp_plan *plan,
                             vxp_peaks *peaks)
{
    vxp_selection selection = {0};
    VXP_TRY(vxp_collect(plan, &peaks->list));
    VXP_TRY(vxp_select(context, request, plan, &selection));
    return vxp_peaks_fill(request, plan, &selection, peaks);
}

static vxp_status find(vxp_context *context, const vxp_request *request, vxp_peaks *peaks)
{
    vxp_plan plan = {0};
    vxp_status status = vxp_plan_make(context, request, NULL, &plan);
    if (status != VXP_ERROR_ARGUMENT)
        vxp_peaks_clear(peaks);
    if (status == VXP_OK)
        status = list_peaks(context, request, &plan, peaks);
    status = vxp_finish(context, status);
    if (status == VXP_OK)
        vxp_peaks_describe(request, plan.worker, &plan.thresholds, peaks);
    else if (status != VXP_ERROR_ARGUMENT)
        vxp_peaks_clear(peaks);
    vxp_plan_release(&plan);
    return status;
}

vxp_status vxp_find_peaks_into(vxp_context *context, const vxp_array *input,
                               const vxp_find_options *options, vxp_peaks *peaks)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    const vxp_float_mode callers = vxp_float_mode_enter();
    vxp_request request;
    vxp_status status = vxp_check_request(context, input, options, &request);
    if (status == VXP_OK)
        status = find(context, &request, peaks);
    vxp_float_mode_leave(&callers);
    return status;
}

vxp_status vxp_find_peaks(vxp_context *context, const vxp_array *input,
                          const vxp_find_options *options, vxp_peaks **peaks)
{
    if (peaks != NULL)
        *peaks = NULL;
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    vxp_peaks *made = vxp_allocate_zeroed(&context->error, 1, sizeof *made);
    if (made == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_status status = vxp_find_peaks_into(context, input, options, made);
    if (status == VXP_OK)
        *peaks = made;
    else
        vxp_peaks_destroy(made);
    return status;
}
