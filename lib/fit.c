/* The Gaussian fit at the caller's own positions. They take the place of a search's peaks, and
 * then go through its step. */
#include <stdlib.h>

#include "os/float_mode.h"
#include "runtime/check.h"
#include "runtime/move.h"
#include "search/noise/blank.h"
#include "search/options.h"
#include "search/run.h"

/* A request with the options that bear on a fit, and no others. */
static vxp_status check_request(vxp_context *context, const vxp_array *input,
                                const vxp_find_options *options, vxp_request *request)
{
    vxp_find_options given;
    VXP_TRY(vxp_read_find_options(context, options, &given));
    vxp_find_options own = vxp_options_for(VXP_FOR_FIT, &given);
    own.refine = VXP_REFINE_GAUSSIAN;
    own.width = given.width.x == VXP_UNSET ? given.sigma : given.width;
    return vxp_check_request(context, input, &own, request);
}

static vxp_status check_positions(vxp_context *context, const vxp_array *input,
                                  const vxp_array *positions)
{
    VXP_TRY(vxp_check_input(context, "positions", positions));
    if (positions->axes != 2 || positions->shape[1] != input->axes)
        return VXP_REFUSE(context,
                          "positions must have shape (n,%d), for an input of that many axes",
                          input->axes);
    if (positions->shape[0] > 0 && vxp_view_count(input) == 0)
        return VXP_REFUSE(context, "there are positions, but input is empty");
    return VXP_OK;
}

/* Makes the plan's result a peak for each position. */
static vxp_status place_peaks(vxp_plan *plan, vxp_array positions)
{
    vxp_engine *engine = plan->worker->engine;
    vxp_table *table = plan->result;
    const int64_t count = positions.shape[0];
    VXP_TRY(vxp_table_add(engine, table, &vxp_position_column));
    if (count == 0)
        return VXP_OK;
    VXP_TRY(vxp_table_reserve(engine, table, count));
    table->list.count = count;
    table->list.in_index_order = false;
    VXP_TRY(vxp_stage_inputs(plan, VXP_READS(IMAGE)));
    VXP_TRY(vxp_bring_packed(plan->context, plan->worker, VXP_SCRATCH_OUTPUT, &positions));
    void *placed = vxp_table_column(table, &vxp_position_column);
    const vxp_peak_job job = {
        .options = plan->request->options,
        .inputs = plan->inputs,
        .peaks.count = count,
        .positions = {positions.data, vxp_format_of(positions.type), (int)positions.shape[1],
                      count},
        .columns = {table->list.indices.data, table->list.values.data, placed}};
    VXP_TRY(engine->backend->describe(engine, VXP_RULE_NEAREST_VOXEL, &job));
    int64_t unusable = 0;
    VXP_TRY(engine->backend->find_unusable(
        engine, &(vxp_positions){placed, vxp_format_of(VXP_F64), 3, count}, &unusable));
    if (unusable < 3 * count)
        return VXP_REFUSE(plan->context, "position %lld is NaN, infinite or past 2^53%s",
                          (long long)(unusable / 3),
                          job.options.batch ? ", or starts with no item of the batch" : "");
    return VXP_OK;
}

static vxp_status fit_positions(vxp_plan *plan, const vxp_array *positions)
{
    const int64_t items = plan->request->items;
    plan->thresholds = vxp_allocate_zeroed(&plan->context->error, items, sizeof *plan->thresholds);
    if (plan->thresholds == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t item = 0; item < items; item++)
        plan->thresholds[item].value = plan->thresholds[item].median =
            plan->thresholds[item].noise = NAN;
    VXP_TRY(place_peaks(plan, *positions));
    VXP_TRY(vxp_leave_out_blanks(plan));
    VXP_EACH_STEP (step, plan->request)
        if (step->rule == VXP_RULE_FIT)
            VXP_TRY(vxp_run_step(plan, step));
    return VXP_OK;
}

static vxp_status fit(vxp_context *context, const vxp_array *input, const vxp_array *positions,
                      const vxp_find_options *options, vxp_peaks *peaks)
{
    vxp_request request;
    VXP_TRY(check_request(context, input, options, &request));
    VXP_TRY(check_positions(context, input, positions));
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(context, input->memory, input->device, &worker));
    vxp_plan plan;
    vxp_plan_open(context, worker, &request, &request.arrays, &plan);
    plan.result = &peaks->table;
    const vxp_status status = vxp_finish(context, fit_positions(&plan, positions));
    if (status == VXP_OK)
        vxp_report_outcome(&plan, worker, &plan.thresholds, peaks);
    free(plan.thresholds);
    return status;
}

vxp_status vxp_fit(vxp_context *context, const vxp_array *input, const vxp_array *positions,
                   const vxp_find_options *options, vxp_peaks **peaks)
{
    VXP_TRY(vxp_peaks_create(context, peaks));
    const vxp_float_mode callers = vxp_float_mode_enter();
    const vxp_status status = fit(context, input, positions, options, *peaks);
    vxp_float_mode_leave(&callers);
    return vxp_peaks_hand_over(status, peaks);
}
