/* The search that returns an array. */
#include "os/float_mode.h"
#include "runtime/check.h"
#include "runtime/move.h"
#include "runtime/view.h"
#include "search/collect.h"
#include "search/run.h"

static vxp_status mark_peaks(vxp_context *context, const vxp_request *request,
                             const vxp_array *output)
{
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(context, request->input.memory, request->input.device, &worker));
    vxp_plan plan;
    vxp_threshold threshold = {0};
    vxp_plan_open(context, worker, request, &request->arrays, &plan);
    plan.thresholds = &threshold;
    VXP_TRY(vxp_plan_window(&plan));
    VXP_TRY(vxp_run_steps(&plan, VXP_STAGE_IMAGE, VXP_STAGE_ITEM));
    const bool in_place = vxp_worker_holds_packed(worker, output);
    vxp_array dense = *output;
    if (!in_place)
        VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_OUTPUT, output, &dense));
    VXP_TRY(vxp_mark(&plan, dense.data));
    return in_place ? VXP_OK : vxp_move(context, &dense, output);
}

vxp_status vxp_local_max3(vxp_context *context, const vxp_array *input, vxp_int3 radius,
                          double threshold, const vxp_array *output)
{
    VXP_TRY(vxp_check_context(context));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.ties = VXP_TIES_LAST;
    options.radius = radius;
    options.threshold = threshold;
    vxp_request request;
    VXP_TRY(vxp_check_request(context, input, &options, &request));
    VXP_TRY(vxp_check_output(context, "output", output));
    VXP_TRY(vxp_check_same_form(context, "output", output, "input", input));
    if (vxp_views_overlap(input, output))
        return VXP_REFUSE(context, "output overlaps input");

    const vxp_float_mode callers = vxp_float_mode_enter();
    const vxp_status status = vxp_finish(context, mark_peaks(context, &request, output));
    vxp_float_mode_leave(&callers);
    return status;
}
