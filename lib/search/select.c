#include "search/select.h"

#include "runtime/move.h"
#include "search/candidates.h"
#include "search/collect.h"
#include "search/distance.h"
#include "search/plateau.h"

/* Thinning by a cutoff pays where it spares the sort most of a long list. */
#define LEAST_TO_THIN 8192
#define MOST_TOP_TO_THIN 4096

static vxp_status send_merged(vxp_worker *worker, vxp_merged *merged)
{
    const void *indices = NULL;
    const void *means = NULL;
    VXP_TRY(vxp_upload(worker, VXP_SCRATCH_MERGED, merged->indices, merged->count, sizeof(int64_t),
                       &indices));
    VXP_TRY(vxp_upload(worker, VXP_SCRATCH_MEANS, merged->means, merged->count, sizeof(vxp_double3),
                       &means));
    *merged = (vxp_merged){indices, means, merged->count};
    return VXP_OK;
}

static vxp_status merge_plateaus(vxp_context *context, const vxp_plan *plan, vxp_merged *merged)
{
    vxp_worker *worker = plan->worker;
    uint8_t *equals = NULL;
    VXP_TRY(vxp_count_touching(context, plan, &equals));
    VXP_TRY(vxp_fetch_candidates(worker, context->cpu, &context->on_host));
    const vxp_plateaus job = {plan->volume, plan->window.neighbours.extends, &context->on_host,
                              equals};
    VXP_TRY(vxp_merge_plateaus(context->cpu, &job, merged));
    VXP_TRY(vxp_send_candidates(worker, &context->on_host));
    return send_merged(worker, merged);
}

static bool has_border(const vxp_request *request)
{
    return !vxp_is_same_voxel(vxp_border_of(request), vxp_int3_all(0));
}

static vxp_status drop_border(const vxp_request *request, const vxp_plan *plan)
{
    if (!has_border(request))
        return VXP_OK;
    return vxp_pick_candidates(plan->worker, (vxp_picking){.rule = VXP_PICK_INSIDE,
                                                           .volume = plan->volume,
                                                           .border = vxp_border_of(request)});
}

/* It keeps the top too, since that lets it stop early. */
static vxp_status keep_apart(vxp_context *context, const vxp_request *request, const vxp_plan *plan,
                             int64_t *too_near)
{
    const vxp_find_options *options = &request->options;
    const vxp_distance distance = {request->shape, options->spacing, options->min_distance,
                                   options->norm, options->top};
    VXP_TRY(vxp_sort_candidates(plan->worker, &plan->volume, VXP_ORDER_VALUE));
    VXP_TRY(vxp_keep_apart(context, plan->worker, &distance, &plan->worker->candidates,
                           &context->on_host, too_near));
    context->on_host.in_index_order = false;
    return vxp_send_candidates(plan->worker, &context->on_host);
}

/* Drops most of the peaks that are not in their item's top, and none that is. */
static vxp_status thin(const vxp_plan *plan, int64_t top)
{
    vxp_worker *worker = plan->worker;
    const int64_t items = plan->volume.items;
    if (worker->candidates.count < LEAST_TO_THIN || top > MOST_TOP_TO_THIN)
        return VXP_OK;
    const vxp_thinning job = {plan->volume, vxp_list_view_of(&worker->candidates), top,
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

static vxp_status keep_top(const vxp_plan *plan, int64_t top)
{
    if (plan->worker->candidates.count <= top)
        return VXP_OK;
    VXP_TRY(thin(plan, top));
    VXP_TRY(vxp_sort_candidates(plan->worker, &plan->volume, VXP_ORDER_VALUE));
    return vxp_pick_candidates(
        plan->worker, (vxp_picking){.rule = VXP_PICK_FIRST, .volume = plan->volume, .length = top});
}

bool vxp_only_top_follows(const vxp_request *request, const vxp_plan *plan)
{
    const vxp_find_options *options = &request->options;
    return plan->pass_count == 1 && plan->window.neighbours.offsets == NULL &&
           options->ties != VXP_TIES_CENTER && !has_border(request) && options->min_distance == 0;
}

vxp_status vxp_select(vxp_context *context, const vxp_request *request, const vxp_plan *plan,
                      vxp_selection *selection)
{
    const vxp_find_options *options = &request->options;
    vxp_list *candidates = &plan->worker->candidates;
    int64_t *dropped = selection->dropped;

    const int64_t found = candidates->count;
    const vxp_top_hint *top_hint = &selection->top_hint;
    if (top_hint->has_result) {
        dropped[VXP_STEP_TOP] = top_hint->passed_over + found - top_hint->result->count;
        return VXP_OK;
    }
    if (options->ties == VXP_TIES_CENTER && found > 0)
        VXP_TRY(merge_plateaus(context, plan, &selection->merged));
    const int64_t merged = candidates->count;
    dropped[VXP_STEP_PLATEAU] = found - merged;

    VXP_TRY(drop_border(request, plan));
    const int64_t inside = candidates->count;
    dropped[VXP_STEP_BORDER] = merged - inside;

    if (options->top == 0)
        candidates->count = 0;
    else if (options->min_distance > 0 && inside > 0)
        VXP_TRY(keep_apart(context, request, plan, &dropped[VXP_STEP_DISTANCE]));
    else
        VXP_TRY(keep_top(plan, options->top));
    dropped[VXP_STEP_TOP] =
        top_hint->passed_over + inside - dropped[VXP_STEP_DISTANCE] - candidates->count;
    return VXP_OK;
}
