/* Each scale goes through every step that needs voxels while its response is at hand, as a tile of
 * a block does. Its candidates then wait on the host for the steps that need the whole list. */
#include "search/blobs/whole.h"

#include <stdlib.h>

#include "search/blobs/join.h"
#include "search/run.h"
#include "search/selection.h"
#include "search/statistics.h"

typedef struct blob_search {
    vxp_plan *outer;           /* which keeps the given inputs, once they are on the worker */
    vxp_threshold *thresholds; /* of the scales after the first */
    vxp_key_range *extremes;   /* of all scales, for each item; NULL unless they are needed */
    vxp_table on_host, all;
} blob_search;

typedef vxp_status scale_visitor(blob_search *search, vxp_plan *plan);

static vxp_status visit_scales(blob_search *search, scale_visitor *visit)
{
    vxp_plan *outer = search->outer;
    for (int scale = 0; scale < outer->request->scales.count && !outer->limit.is_passed; scale++) {
        vxp_request request;
        VXP_TRY(vxp_request_for_scale(outer->context, outer->request, scale, &request));
        request.joint_extremes = search->extremes;
        vxp_plan plan = *outer;
        plan.request = &request;
        plan.thresholds = scale == 0 ? outer->thresholds : search->thresholds;
        VXP_TRY(visit(search, &plan));
        outer->arrays = plan.arrays;
        vxp_drop_made_inputs(&outer->arrays);
        outer->limit = plan.limit;
        memcpy(outer->segments, plan.segments, sizeof plan.segments);
        memcpy(outer->dropped, plan.dropped, sizeof plan.dropped);
    }
    return VXP_OK;
}

static vxp_status add_extremes(blob_search *search, vxp_plan *plan)
{
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_INPUT, VXP_STAGE_IMAGE));
    VXP_TRY(vxp_stage_inputs(plan, VXP_READS(RESPONSE) | VXP_READS(MASK)));
    vxp_key_range *own = NULL;
    const vxp_status status = vxp_find_extremes(plan->worker, &plan->inputs.response,
                                                vxp_threshold_needs_of(plan->request).within, &own);
    for (int64_t item = 0; status == VXP_OK && item < plan->request->items; item++)
        search->extremes[item] = vxp_join_extremes(search->extremes[item], own[item]);
    free(own);
    return status;
}

static vxp_status find_extremes(blob_search *search)
{
    const vxp_plan *outer = search->outer;
    const int64_t items = outer->request->items;
    search->extremes = vxp_allocate_zeroed(&outer->context->error, items, sizeof(vxp_key_range));
    if (search->extremes == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t item = 0; item < items; item++)
        search->extremes[item] = VXP_NO_EXTREMES;
    return visit_scales(search, add_extremes);
}

static vxp_status add_candidates(blob_search *search, vxp_plan *plan)
{
    vxp_context *context = plan->context;
    vxp_table *found = plan->result = &plan->worker->table;
    vxp_table_clear(found);
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_INPUT, VXP_STAGE_TEST));
    VXP_TRY(vxp_order_result(plan));
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_COLUMNS, VXP_STAGE_COLUMNS));
    if (plan->worker != context->cpu) {
        VXP_TRY(vxp_table_copy(context, found, context->cpu, &search->on_host));
        found = &search->on_host;
    }
    return vxp_append_scale(context->cpu->engine, search->outer->request, found, &search->all);
}

static vxp_status select_blobs(blob_search *search)
{
    vxp_plan *outer = search->outer;
    vxp_context *context = outer->context;
    const vxp_arrays no_voxels = {.region = outer->arrays.region};
    vxp_plan plan;
    vxp_plan_open(context, context->cpu, outer->request, &no_voxels, &plan);
    memcpy(plan.dropped, outer->dropped, sizeof plan.dropped);
    plan.result = outer->worker == context->cpu ? outer->result : &search->on_host;
    plan.hidden = outer->hidden;
    VXP_TRY(vxp_select_blobs(&plan, &search->all));
    memcpy(outer->dropped, plan.dropped, sizeof plan.dropped);
    return plan.result != outer->result
               ? vxp_finish(context,
                            vxp_table_copy(context, plan.result, outer->worker, outer->result))
               : VXP_OK;
}

static vxp_status find(blob_search *search)
{
    const vxp_plan *outer = search->outer;
    search->thresholds =
        vxp_allocate_zeroed(&outer->context->error, outer->request->items, sizeof(vxp_threshold));
    if (search->thresholds == NULL)
        return VXP_ERROR_MEMORY;
    if (vxp_threshold_needs_of(outer->request).extremes && !vxp_plan_is_empty(outer))
        VXP_TRY(find_extremes(search));
    VXP_TRY(visit_scales(search, add_candidates));
    return outer->limit.is_passed ? VXP_OK : select_blobs(search);
}

vxp_status vxp_find_blobs(vxp_plan *plan)
{
    blob_search search = {.outer = plan};
    const vxp_status status = find(&search);
    free(search.thresholds);
    free(search.extremes);
    vxp_table_release(&search.on_host);
    vxp_table_release(&search.all);
    return status;
}
