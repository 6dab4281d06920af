/* The search that returns an array. */
#include "os/float_mode.h"
#include "runtime/check.h"
#include "runtime/move.h"
#include "runtime/view.h"
#include "search/plan.h"

static vxp_status mark_peaks(vxp_context *context, const vxp_plan *plan, const vxp_array *output)
{
    vxp_engine *engine = plan->worker->engine;
    const bool in_place = vxp_worker_holds_packed(plan->worker, output);
    vxp_array dense = *output;
    if (!in_place)
        VXP_TRY(vxp_scratch_array(plan->worker, VXP_SCRATCH_OUTPUT, output, &dense));
    for (int pass = 0; pass < plan->pass_count; pass++)
        VXP_TRY(engine->backend->mark(engine, &plan->passes[pass], pass == 0, dense.data));
    return in_place ? VXP_OK : vxp_move(context, &dense, output);
}

vxp_status vxp_local_max3(vxp_context *context, const vxp_array *input, vxp_int3 radius,
                          double threshold, const vxp_array *output)
{
    VXP_TRY(vxp_check_context(context));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.radius = radius;
    options.threshold = threshold;
    vxp_request request;
    VXP_TRY(vxp_check_request(context, input, &options, &request));
    VXP_TRY(vxp_check_output(context, "output", output));
    VXP_TRY(vxp_check_same_form(context, "output", output, "input", input));
    if (vxp_views_overlap(input, output))
        return VXP_REFUSE(context, "output overlaps input");

    vxp_plan plan = {0};
    const vxp_float_mode callers = vxp_float_mode_enter();
    vxp_status status = vxp_plan_make(context, &request, NULL, &plan);
    vxp_float_mode_leave(&callers);
    if (status == VXP_OK)
        status = mark_peaks(context, &plan, output);
    status = vxp_finish(context, status);
    vxp_plan_release(&plan);
    return status;
}
