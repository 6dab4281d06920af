#include "search/collect.h"

#include <stdlib.h>

#include "runtime/move.h"
#include "search/candidates.h"
#include "search/threshold_map.h"

/* Looks through a footprint may come to this many for each voxel before a second search pays. */
#define LOOKS_A_VOXEL 2

typedef struct search_passes {
    int count; /* 0 for an empty input; key.h says when there are two */
    vxp_search searches[2];
    uint64_t *keys; /* the thresholds of both, for free() */
} search_passes;

static vxp_threshold_key higher_of(vxp_threshold_key a, vxp_threshold_key b)
{
    return a.admits_weakest || b.key > a.key ? b : a;
}

/* `map_floors` is NULL, or what peaks must pass too in each item. */
static vxp_status plan_passes(const vxp_plan *plan, const vxp_threshold_key *map_floors,
                              search_passes *passes)
{
    const vxp_ties ties = plan->request->options.ties;
    const int64_t items = plan->inputs.response.items;
    uint64_t *keys = vxp_allocate_zeroed(&plan->context->error, 2 * items, sizeof *keys);
    if (keys == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_search search = {plan->inputs.response, plan->window.neighbours.box,
                               ties == VXP_TIES_CENTER ? VXP_TIES_ALL : ties, keys, NULL};
    *passes = (search_passes){!vxp_plan_is_empty(plan), {search, search}, keys};
    vxp_search *weakest = &passes->searches[1];
    weakest->volume.keys.weakest_pass = true;
    weakest->threshold_keys = keys + items;
    for (int64_t item = 0; passes->count > 0 && item < items; item++) {
        vxp_threshold_key own = plan->thresholds[item].threshold_key;
        if (map_floors != NULL)
            own = higher_of(own, map_floors[item]);
        if (plan->floors != NULL)
            own = higher_of(own, plan->floors[item]);
        keys[item] = own.key;
        keys[items + item] = own.admits_weakest ? 0 : vxp_peak_ceiling(&weakest->volume.keys);
        if (own.admits_weakest)
            passes->count = 2;
    }
    return VXP_OK;
}

static vxp_status collect_in_box(const vxp_plan *plan, const search_passes *passes, vxp_int3 radius,
                                 vxp_top_hint *top_hint)
{
    vxp_engine *engine = plan->worker->engine;
    vxp_list *candidates = &plan->worker->candidates;
    candidates->count = 0;
    for (int pass = 0; pass < passes->count; pass++) {
        vxp_search search = passes->searches[pass];
        search.radius = radius;
        search.top_hint = top_hint;
        VXP_TRY(engine->backend->collect(engine, &search, candidates));
    }
    return VXP_OK;
}

/* The candidates are the peaks of a box inside the footprint; this looks at the rest of it. */
static vxp_status apply_footprint(const vxp_plan *plan, const search_passes *passes)
{
    vxp_list *scratch = &plan->result->list;
    vxp_worker *worker = plan->worker;
    vxp_picking job = {.rule = VXP_PICK_FOOTPRINT,
                       .volume = plan->inputs.response,
                       .window = plan->window.neighbours,
                       .ties = passes->searches[0].ties};
    /* Every voxel of a flat region would walk its whole window, but most stand in a box round the
     * footprint too, and the kernels find those quickly. */
    const int64_t count = worker->candidates.count;
    const int64_t voxels = job.volume.items * vxp_voxel_count(job.volume.shape);
    if (job.ties == VXP_TIES_ALL && count / LOOKS_A_VOXEL > voxels / job.window.offset_count) {
        VXP_TRY(collect_in_box(plan, passes, plan->window.outer_box, NULL));
        if (worker->candidates.count == count)
            return VXP_OK;
        VXP_TRY(vxp_sort_candidates_into(worker, &plan->inputs.response, VXP_ORDER_INDEX, scratch));
        job.certain = vxp_list_view_of(scratch);
        VXP_TRY(collect_in_box(plan, passes, job.window.box, NULL));
    }
    return vxp_pick_candidates(worker, job);
}

static vxp_status collect(vxp_plan *plan, const search_passes *passes)
{
    const vxp_find_options *options = &plan->request->options;
    const vxp_neighbours *window = &plan->window.neighbours;
    vxp_list *candidates = &plan->worker->candidates;
    vxp_top_hint hint = {
        .top = options->top, .order = options->order, .result = &plan->result->list};
    const bool is_told = plan->only_top_follows && passes->count == 1 && window->offsets == NULL;
    VXP_TRY(collect_in_box(plan, passes, window->box, is_told ? &hint : NULL));
    plan->dropped[VXP_STEP_TOP] += hint.passed_over;
    plan->has_result = hint.has_result;
    if (hint.has_result) {
        plan->dropped[VXP_STEP_TOP] += candidates->count - hint.result->count;
        candidates->count = 0;
    }
    return window->offsets != NULL && passes->count > 0 ? apply_footprint(plan, passes) : VXP_OK;
}

vxp_status vxp_collect(vxp_plan *plan)
{
    search_passes passes;
    vxp_threshold_key *map_floors = NULL;
    vxp_status status = vxp_find_map_floors(plan, &map_floors);
    if (status == VXP_OK)
        status = plan_passes(plan, map_floors, &passes);
    free(map_floors);
    VXP_TRY(status);
    status = collect(plan, &passes);
    free(passes.keys);
    return status;
}

vxp_status vxp_mark(const vxp_plan *plan, void *dense)
{
    vxp_engine *engine = plan->worker->engine;
    search_passes passes;
    VXP_TRY(plan_passes(plan, NULL, &passes));
    vxp_status status = VXP_OK;
    for (int pass = 0; status == VXP_OK && pass < passes.count; pass++)
        status = engine->backend->mark(engine, &passes.searches[pass], pass == 0, dense);
    free(passes.keys);
    return status;
}

vxp_status vxp_count_touching(const vxp_plan *plan, uint8_t **counts)
{
    vxp_context *context = plan->context;
    vxp_worker *worker = plan->worker;
    VXP_TRY(vxp_sort_candidates(worker, &plan->inputs.response, VXP_ORDER_INDEX));
    const vxp_touching touching = {plan->inputs.response, plan->window.neighbours.extends,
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
