/* The search that returns a list. */
#include <stdlib.h>

#include "peaks.h"
#include "plan.h"

static vxp_status list_peaks(const vxp_request *request, const vxp_plan *plan, vxp_list *list)
{
    vxp_engine *engine = plan->worker->engine;
    vxp_list *candidates = &plan->worker->candidates;
    candidates->count = 0;
    for (int pass = 0; pass < plan->pass_count; pass++)
        VXP_TRY(engine->backend->collect(engine, &plan->passes[pass], candidates));
    if (candidates->count == 0)
        return VXP_OK;
    VXP_TRY(vxp_list_reserve(engine, list, candidates->count));
    list->count = candidates->count;
    const vxp_ordering ordering = {request->options.order, plan->passes[0].volume.keys,
                                   request->items, vxp_voxel_count(request->shape)};
    return engine->backend->sort(engine, &ordering, candidates, list);
}

static vxp_status find(vxp_context *context, const vxp_request *request, vxp_peaks *peaks)
{
    free(peaks->thresholds);
    *peaks = (vxp_peaks){.list = {.indices = peaks->list.indices, .values = peaks->list.values},
                         .type = request->input.type,
                         .shape = request->shape};
    vxp_plan plan = {0};
    vxp_status status = vxp_plan_make(context, request, &plan);
    if (status == VXP_OK)
        status = list_peaks(request, &plan, &peaks->list);
    status = vxp_finish(context, status);
    if (status == VXP_OK) {
        memcpy(peaks->backend, plan.worker->name, sizeof peaks->backend);
        peaks->items = request->items;
        peaks->thresholds = plan.thresholds;
        plan.thresholds = NULL;
    } else {
        peaks->list.count = 0;
    }
    vxp_plan_release(&plan);
    return status;
}

vxp_status vxp_find_peaks_into(vxp_context *context, const vxp_array *input,
                               const vxp_find_options *options, vxp_peaks *peaks)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    vxp_request request;
    VXP_TRY(vxp_check_request(context, input, options, &request));
    return find(context, &request, peaks);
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
