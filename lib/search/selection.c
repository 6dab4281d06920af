#include "search/selection.h"

#include "search/candidates.h"
#include "search/distance/apart.h"

/* Thinning by a cutoff pays where it spares the sort most of a long list. */
#define LEAST_TO_THIN 8192
#define MOST_TOP_TO_THIN 4096

vxp_status vxp_keep_candidates_apart(vxp_plan *plan)
{
    const int64_t count = plan->worker->candidates.count;
    if (count == 0 || plan->has_top)
        return VXP_OK;
    const vxp_distance distance = vxp_distance_of(plan);
    int64_t too_near = 0;
    VXP_TRY(vxp_keep_apart(plan, &distance, &too_near));
    /* It stops at an item's last peak of `top`, which is therefore what dropped the rest. */
    const int64_t not_taken = count - too_near - plan->worker->candidates.count;
    plan->dropped[VXP_STEP_DISTANCE] -= not_taken;
    plan->dropped[VXP_STEP_TOP] += not_taken;
    plan->has_top = plan->request->options.top_per_label == INT64_MAX;
    return VXP_OK;
}

/* Drops most of the peaks that are not in their item's top, and none that is. */
static vxp_status thin(const vxp_plan *plan, int64_t top)
{
    vxp_worker *worker = plan->worker;
    const int64_t items = plan->inputs.response.items;
    if (worker->candidates.count < LEAST_TO_THIN || top > MOST_TOP_TO_THIN)
        return VXP_OK;
    const vxp_thinning job = {plan->inputs.response, vxp_list_view_of(&worker->candidates), top,
                              vxp_bit_width((uint64_t)(3 * top))};
    if (job.peaks.count >> job.bucket_bits < items)
        return VXP_OK;
    vxp_buffer *scratch = &worker->scratch[VXP_SCRATCH_PER_ITEM];
    VXP_TRY(vxp_buffer_reserve(worker->engine, scratch, items + (items << job.bucket_bits),
                               sizeof(uint64_t)));
    uint64_t *cutoffs = scratch->data;
    VXP_TRY(worker->engine->backend->cutoffs(worker->engine, &job, cutoffs + items, cutoffs));
    return vxp_pick_candidates(
        worker, (vxp_picking){.rule = VXP_PICK_STRONG, .volume = job.volume, .per_item = cutoffs});
}

vxp_status vxp_keep_top(vxp_plan *plan)
{
    const int64_t top = plan->request->options.top;
    if (top == 0)
        plan->worker->candidates.count = 0;
    if (plan->has_top || plan->worker->candidates.count <= top)
        return VXP_OK;
    VXP_TRY(thin(plan, top));
    VXP_TRY(vxp_sort_candidates(plan->worker, &plan->inputs.response, VXP_ORDER_VALUE));
    return vxp_pick_candidates(
        plan->worker,
        (vxp_picking){.rule = VXP_PICK_FIRST, .volume = plan->inputs.response, .length = top});
}

vxp_status vxp_order_result(vxp_plan *plan)
{
    return plan->has_result
               ? VXP_OK
               : vxp_sort_candidates_into(plan->worker, &plan->inputs.response,
                                          plan->request->options.order, &plan->result->list);
}
