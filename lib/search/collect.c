#include "search/collect.h"

#include "runtime/move.h"
#include "search/candidates.h"

/* Looks through a footprint may come to this many for each voxel before a second search pays. */
#define LOOKS_A_VOXEL 2

static vxp_status collect_in_box(const vxp_plan *plan, vxp_int3 radius, vxp_top_hint *top_hint)
{
    vxp_engine *engine = plan->worker->engine;
    vxp_list *candidates = &plan->worker->candidates;
    candidates->count = 0;
    for (int pass = 0; pass < plan->pass_count; pass++) {
        vxp_search search = plan->passes[pass];
        search.radius = radius;
        search.top_hint = top_hint;
        VXP_TRY(engine->backend->collect(engine, &search, candidates));
    }
    return VXP_OK;
}

/* The candidates are the peaks of a box inside the footprint; this looks at the rest of it. */
static vxp_status apply_footprint(const vxp_plan *plan, vxp_list *scratch)
{
    vxp_worker *worker = plan->worker;
    vxp_picking job = {.rule = VXP_PICK_FOOTPRINT,
                       .volume = plan->volume,
                       .window = plan->window.neighbours,
                       .ties = plan->passes[0].ties};
    /* Every voxel of a flat region would walk its whole window, but most stand in a box round the
     * footprint too, and the kernels find those quickly. */
    const int64_t count = worker->candidates.count;
    const int64_t voxels = job.volume.items * vxp_voxel_count(job.volume.shape);
    if (job.ties == VXP_TIES_ALL && count / LOOKS_A_VOXEL > voxels / job.window.offset_count) {
        VXP_TRY(collect_in_box(plan, plan->window.outer_box, NULL));
        if (worker->candidates.count == count)
            return VXP_OK;
        VXP_TRY(vxp_sort_candidates_into(worker, &plan->volume, VXP_ORDER_INDEX, scratch));
        job.certain = vxp_list_view_of(scratch);
        VXP_TRY(collect_in_box(plan, job.window.box, NULL));
    }
    return vxp_pick_candidates(worker, job);
}

vxp_status vxp_collect(const vxp_plan *plan, vxp_top_hint *top_hint, vxp_list *scratch)
{
    VXP_TRY(collect_in_box(plan, plan->window.neighbours.box, top_hint));
    return plan->window.neighbours.offsets != NULL ? apply_footprint(plan, scratch) : VXP_OK;
}

vxp_status vxp_count_touching(vxp_context *context, const vxp_plan *plan, uint8_t **counts)
{
    vxp_worker *worker = plan->worker;
    VXP_TRY(vxp_sort_candidates(worker, &plan->volume, VXP_ORDER_INDEX));
    const vxp_touching touching = {plan->volume, plan->window.neighbours.extends,
                                   vxp_list_view_of(&worker->candidates)};
    const vxp_array like = vxp_array_1d(NULL, VXP_U8, touching.peaks.count);
    vxp_array equals;
    VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_EQUALS, &like, &equals));
    VXP_TRY(worker->engine->backend->count_equals(worker->engine, &touching, equals.data));
    if (!vxp_worker_holds(context->cpu, &equals))
        VXP_TRY(vxp_move_to_scratch(context, context->cpu, VXP_SCRATCH_EQUALS, &equals));
    *counts = equals.data;
    return VXP_OK;
}

vxp_refining vxp_refining_of(const vxp_request *request, const vxp_plan *plan,
                             const vxp_list *peaks)
{
    const vxp_search_window *window = &plan->window;
    return (vxp_refining){.method = request->options.refine,
                          .volume = plan->volume,
                          .polarity = vxp_polarity_of(request),
                          .item_shape = request->shape,
                          .window = window->neighbours,
                          .parabola_axes =
                              window->is_empty ? vxp_int3_all(1) : window->neighbours.extends,
                          .peaks = vxp_list_view_of(peaks)};
}
