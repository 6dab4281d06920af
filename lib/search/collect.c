#include "search/collect.h"

#include <stdlib.h>

#include "os/threads.h"
#include "search/candidates.h"
#include "search/merge.h"

/* Looks through a footprint may come to this many for each voxel before a second search pays. */
#define LOOKS_A_VOXEL 2

typedef struct search_passes {
    int count; /* 0 for an empty input; key.h says when there are two */
    vxp_search searches[2];
    uint64_t *keys; /* the thresholds of both, for free() */
} search_passes;

static int threads_for_keys(const vxp_plan *plan)
{
    return vxp_threads_for(plan->context->cpu->engine,
                           plan->inputs.response.items * (int64_t)sizeof *plan->thresholds);
}

/* Returns whether an item admits the weakest value. */
static bool take_keys(const vxp_plan *plan, uint64_t *keys)
{
    const int64_t items = plan->inputs.response.items;
    bool any = false;
#pragma omp parallel for num_threads(threads_for_keys(plan)) reduction(|| : any)
    for (int64_t item = 0; item < items; item++) {
        keys[item] = plan->thresholds[item].threshold_key.key;
        any = any || plan->thresholds[item].threshold_key.admits_weakest;
    }
    return any;
}

static vxp_status plan_passes(const vxp_plan *plan, search_passes *passes)
{
    const vxp_ties ties = plan->request->options.ties;
    const int64_t items = plan->inputs.response.items;
    uint64_t *keys = vxp_allocate_zeroed(&plan->context->error, 2 * items, sizeof *keys);
    if (keys == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_search search = {
        .volume = plan->inputs.response,
        .radius = plan->window.neighbours.box,
        .ties = ties == VXP_TIES_LAST || ties == VXP_TIES_NONE ? ties : VXP_TIES_ALL,
        .threshold_keys = keys,
        .segments = &plan->segments[plan->request->scales.number % VXP_RESPONSES]};
    *passes = (search_passes){!vxp_plan_is_empty(plan), {search, search}, keys};
    vxp_search *weakest = &passes->searches[1];
    weakest->volume.keys.weakest_pass = true;
    weakest->threshold_keys = keys + items;
    if (passes->count == 0 || !take_keys(plan, keys))
        return VXP_OK;
    passes->count = 2;
    for (int64_t item = 0; item < items; item++)
        keys[items + item] = plan->thresholds[item].threshold_key.admits_weakest
                                 ? 0
                                 : vxp_peak_ceiling(&weakest->volume.keys);
    return VXP_OK;
}

static vxp_status collect_in_box(vxp_plan *plan, const search_passes *passes, vxp_int3 radius)
{
    vxp_engine *engine = plan->worker->engine;
    vxp_list *candidates = &plan->worker->candidates;
    candidates->count = 0;
    for (int pass = 0; pass < passes->count && !plan->limit.is_passed; pass++) {
        vxp_search search = passes->searches[pass];
        search.radius = radius;
        search.limit = &plan->limit;
        VXP_TRY(engine->backend->collect(engine, &search, candidates));
    }
    if (plan->limit.is_passed)
        candidates->count = 0;
    return VXP_OK;
}

/* The candidates are the peaks of a box inside the footprint; this looks at the rest of it. */
static vxp_status apply_footprint(vxp_plan *plan, const search_passes *passes)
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
        VXP_TRY(collect_in_box(plan, passes, job.window.reach));
        if (worker->candidates.count == count)
            return VXP_OK;
        VXP_TRY(vxp_sort_candidates_into(worker, &plan->inputs.response, VXP_ORDER_INDEX, scratch));
        job.certain = vxp_list_view_of(scratch);
        VXP_TRY(collect_in_box(plan, passes, job.window.box));
    }
    return vxp_pick_candidates(worker, job);
}

/* Tries the short cut of shared/flood.h, and failing that lists every voxel that nothing beats. */
static vxp_status collect_and_flood(vxp_plan *plan, search_passes *passes)
{
    vxp_worker *worker = plan->worker;
    vxp_search *search = &passes->searches[0];
    vxp_flooding flooding = {.spare = &worker->spare,
                             .plateaus = &worker->scratch[VXP_SCRATCH_PLATEAUS]};
    search_passes first = *passes;
    first.searches[0].flooding = &flooding;
    if (!vxp_reaches_past_touching(search->radius))
        first.searches[0].ties = VXP_TIES_LAST;
    VXP_TRY(collect_in_box(plan, &first, search->radius));
    if (flooding.is_done) {
        plan->is_merged = true;
        plan->plateaus = flooding.plateaus->data;
        plan->plateau_count = flooding.plateau_count;
        return VXP_OK;
    }
    search->top_hint = NULL;
    return first.searches[0].ties != search->ties ? collect_in_box(plan, passes, search->radius)
                                                  : VXP_OK;
}

/* A footprint can extend along an axis only by members that lie too far off to be in the array.
 * Equal voxels then touch where the box does not compare them, which flooding relies on. */
static bool spans_its_extent(const vxp_neighbours *window)
{
    const vxp_int3 box = window->box;
    return vxp_is_same_voxel(vxp_int3_of(box.z > 0, box.y > 0, box.x > 0), window->extends);
}

static vxp_status collect(vxp_plan *plan, search_passes passes)
{
    const vxp_find_options *options = &plan->request->options;
    const vxp_neighbours *window = &plan->window.neighbours;
    vxp_list *candidates = &plan->worker->candidates;
    vxp_top_hint hint = {
        .top = options->top, .order = options->order, .result = &plan->result->list};
    const bool is_plain = passes.count == 1 && window->offsets == NULL;
    const bool floods = is_plain && plan->is_whole && vxp_merges_plateaus(plan->request) &&
                        options->ties == VXP_TIES_MERGE && spans_its_extent(window);
    if (is_plain && plan->only_top_follows && (floods || !vxp_merges_plateaus(plan->request)))
        passes.searches[0].top_hint = &hint;
    VXP_TRY(floods ? collect_and_flood(plan, &passes) : collect_in_box(plan, &passes, window->box));
    plan->dropped[VXP_STEP_TOP] += hint.passed_over;
    plan->has_result = hint.has_result;
    if (hint.has_result) {
        plan->dropped[VXP_STEP_TOP] += candidates->count - hint.result->count;
        candidates->count = 0;
    }
    return window->offsets != NULL && candidates->count > 0 ? apply_footprint(plan, &passes)
                                                            : VXP_OK;
}

vxp_status vxp_collect(vxp_plan *plan)
{
    search_passes passes;
    VXP_TRY(plan_passes(plan, &passes));
    const vxp_status status = collect(plan, passes);
    free(passes.keys);
    return status;
}

vxp_status vxp_mark(const vxp_plan *plan, void *dense)
{
    vxp_engine *engine = plan->worker->engine;
    search_passes passes;
    VXP_TRY(plan_passes(plan, &passes));
    vxp_status status = VXP_OK;
    for (int pass = 0; status == VXP_OK && pass < passes.count; pass++)
        status = engine->backend->mark(engine, &passes.searches[pass], pass == 0, dense);
    free(passes.keys);
    return status;
}
