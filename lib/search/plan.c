#include "search/plan.h"

#include <stdlib.h>

#include "runtime/move.h"
#include "runtime/view.h"

/* The strides within an item, squeezed. */
static vxp_int3 item_strides(const vxp_request *request, const vxp_array *array)
{
    const int64_t *end = array->strides + array->axes;
    const vxp_int3 strides = vxp_int3_of(request->shape.z > 1 ? end[-3] : 0,
                                         request->shape.y > 1 ? end[-2] : 0, end[-1]);
    return vxp_squeeze(strides, request->shape, 0);
}

/* The input or the mask, as rows in the worker's memory. */
static vxp_status stage_rows(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                             vxp_array array, vxp_scratch slot, vxp_rows *rows)
{
    const bool has_rows = vxp_voxel_count(request->shape) == 1 ||
                          item_strides(request, &array).x == (int64_t)vxp_type_size(array.type);
    if (!has_rows || !vxp_view_is_aligned(&array) || !vxp_worker_holds(worker, &array))
        VXP_TRY(vxp_move_to_scratch(context, worker, slot, &array));
    const vxp_int3 strides = item_strides(request, &array);
    const bool has_items = request->items > 1 && array.axes == request->input.axes;
    *rows = (vxp_rows){array.data, has_items ? array.strides[0] : 0, strides.z, strides.y};
    return VXP_OK;
}

vxp_status vxp_respond(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                       vxp_array *response)
{
    *response = request->input;
    if (request->options.filter == VXP_FILTER_NONE)
        return VXP_OK;
    return vxp_filter_to_scratch(context, worker, &request->filter, request->options.batch != 0,
                                 VXP_SCRATCH_RESPONSE, response);
}

vxp_volume vxp_volume_of(const vxp_request *request)
{
    return (vxp_volume){.items = request->items,
                        .shape = vxp_squeeze(request->shape, request->shape, 1),
                        .keys =
                            vxp_key_rule_of(request->response_type, request->options.minima != 0)};
}

vxp_status vxp_stage_volume(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                            vxp_volume *volume)
{
    const vxp_find_options *options = &request->options;
    vxp_array response;
    *volume = vxp_volume_of(request);
    VXP_TRY(vxp_respond(context, worker, request, &response));
    VXP_TRY(stage_rows(context, worker, request, response, VXP_SCRATCH_INPUT, &volume->voxels));
    if (options->mask != NULL)
        VXP_TRY(
            stage_rows(context, worker, request, *options->mask, VXP_SCRATCH_MASK, &volume->mask));
    return VXP_OK;
}

static void set_passes(vxp_plan *plan, vxp_ties ties)
{
    const int64_t items = plan->volume.items;
    plan->passes[0] =
        (vxp_search){plan->volume, plan->window.neighbours.box,
                     ties == VXP_TIES_CENTER ? VXP_TIES_ALL : ties, plan->threshold_keys, NULL};
    vxp_search *weakest = &plan->passes[1];
    *weakest = plan->passes[0];
    weakest->volume.keys.weakest_pass = true;
    weakest->threshold_keys = plan->threshold_keys + items;
    plan->pass_count = 1;
    for (int64_t item = 0; item < items; item++) {
        const vxp_threshold_key threshold_key = plan->thresholds[item].threshold_key;
        plan->threshold_keys[item] = threshold_key.key;
        plan->threshold_keys[items + item] =
            threshold_key.admits_weakest ? 0 : vxp_peak_ceiling(&weakest->volume.keys);
        if (threshold_key.admits_weakest)
            plan->pass_count = 2;
    }
}

vxp_status vxp_plan_make(vxp_context *context, const vxp_request *request,
                         const vxp_threshold *settled, vxp_plan *plan)
{
    const vxp_array *input = &request->input;
    VXP_TRY(vxp_choose_worker(context, input->memory, input->device, &plan->worker));
    VXP_TRY(vxp_make_window(context, plan->worker, request, &plan->window));
    plan->thresholds =
        vxp_allocate_zeroed(&context->error, request->items, sizeof *plan->thresholds);
    plan->threshold_keys =
        vxp_allocate_zeroed(&context->error, 2 * request->items, sizeof *plan->threshold_keys);
    if (plan->thresholds == NULL || plan->threshold_keys == NULL)
        return VXP_ERROR_MEMORY;
    if (vxp_view_count(input) == 0)
        return vxp_settle_thresholds(plan->worker, request, NULL, plan->thresholds);
    VXP_TRY(vxp_stage_volume(context, plan->worker, request, &plan->volume));
    if (settled != NULL)
        memcpy(plan->thresholds, settled, (size_t)request->items * sizeof *settled);
    else
        VXP_TRY(vxp_settle_thresholds(plan->worker, request, &plan->volume, plan->thresholds));
    set_passes(plan, request->options.ties);
    return VXP_OK;
}

void vxp_plan_release(vxp_plan *plan)
{
    free(plan->thresholds);
    free(plan->threshold_keys);
}
