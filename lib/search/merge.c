#include "search/merge.h"

#include "runtime/move.h"
#include "search/candidates.h"
#include "shared/touching.h"

static vxp_status run_stage(vxp_worker *worker, const vxp_merging *job, vxp_merge_stage stage,
                            int64_t count)
{
    vxp_merging own = *job;
    own.stage = stage;
    own.count = count;
    return count > 0 ? worker->engine->backend->merge(worker->engine, &own) : VXP_OK;
}

static vxp_status list_marked(vxp_worker *worker, vxp_scratch slot, vxp_marked marked,
                              const int32_t **places, int64_t *count)
{
    void *room = NULL;
    VXP_TRY(vxp_reserve_scratch(worker, slot, marked.count, sizeof **places, &room));
    *places = marked.places = room;
    *count = 0;
    return marked.count > 0 ? worker->engine->backend->list_marked(worker->engine, &marked, count)
                            : VXP_OK;
}

vxp_status vxp_count_equal_neighbours(vxp_worker *worker, vxp_merging *job)
{
    if (!worker->candidates.in_index_order)
        VXP_TRY(vxp_sort_candidates(worker, &job->volume, VXP_ORDER_INDEX));
    job->peaks = vxp_list_view_of(&worker->candidates);
    void *marks = NULL;
    VXP_TRY(vxp_reserve_scratch(worker, VXP_SCRATCH_MARKS, job->peaks.count, sizeof *job->marks,
                                &marks));
    job->marks = marks;
    const vxp_touching touching = {job->volume, job->extends, job->peaks};
    return worker->engine->backend->count_equals(worker->engine, &touching, job->marks);
}

vxp_status vxp_reserve_runs(vxp_worker *worker, int64_t count, vxp_merging *job)
{
    vxp_runs *runs = &job->runs;
    *runs = (vxp_runs){.count = count};
    if (count == 0)
        return VXP_OK;
    void *room = NULL;
    VXP_TRY(vxp_reserve_scratch(worker, VXP_SCRATCH_RUNS, count, VXP_RUN_BYTES, &room));
    runs->indices = room;
    runs->values = (uint64_t *)(runs->indices + count);
    runs->lengths = (int32_t *)(runs->values + count);
    runs->contacts = runs->lengths + count;
    runs->parents = runs->contacts + count;
    job->run_marks = (uint8_t *)(runs->parents + count);
    return VXP_OK;
}

void vxp_release_runs(vxp_worker *worker)
{
    vxp_buffer_release(&worker->scratch[VXP_SCRATCH_RUNS]);
    vxp_buffer_release(&worker->scratch[VXP_SCRATCH_ROOTS]);
    vxp_buffer_release(&worker->scratch[VXP_SCRATCH_PLATEAUS]);
}

vxp_status vxp_find_runs(vxp_worker *worker, vxp_merging *job)
{
    VXP_TRY(run_stage(worker, job, VXP_MERGE_MARK, job->peaks.count));
    int64_t count = 0;
    VXP_TRY(list_marked(worker, VXP_SCRATCH_STARTS,
                        (vxp_marked){job->marks, job->peaks.count, VXP_MARK_START, NULL},
                        &job->starts, &count));
    VXP_TRY(vxp_reserve_runs(worker, count, job));
    return run_stage(worker, job, VXP_MERGE_MEASURE, count);
}

vxp_status vxp_join_runs(vxp_worker *worker, const vxp_merging *job)
{
    VXP_TRY(run_stage(worker, job, VXP_MERGE_JOIN, job->runs.count));
    return run_stage(worker, job, VXP_MERGE_JUDGE, job->runs.count);
}

vxp_status vxp_center_plateaus(vxp_worker *worker, vxp_merging *job)
{
    VXP_TRY(list_marked(worker, VXP_SCRATCH_ROOTS,
                        (vxp_marked){job->run_marks, job->runs.count, VXP_MARK_PEAK, NULL},
                        &job->roots, &job->plateau_count));
    if (job->plateau_count == 0)
        return VXP_OK;
    void *room = NULL;
    VXP_TRY(vxp_reserve_scratch(worker, VXP_SCRATCH_PLATEAUS, job->plateau_count,
                                sizeof(vxp_plateau), &room));
    job->plateaus = room;
    VXP_TRY(run_stage(worker, job, VXP_MERGE_OPEN, job->plateau_count));
    VXP_TRY(run_stage(worker, job, VXP_MERGE_SUM, job->runs.count));
    return run_stage(worker, job, VXP_MERGE_CENTER, job->runs.count);
}

/* They stay in index order, which spares the last sort half of its work. */
static vxp_status keep_peaks(vxp_worker *worker, vxp_merging *job)
{
    VXP_TRY(run_stage(worker, job, VXP_MERGE_KEEP, job->runs.count));
    int64_t count = 0;
    VXP_TRY(list_marked(worker, VXP_SCRATCH_STARTS,
                        (vxp_marked){job->marks, job->peaks.count, VXP_MARK_PEAK, NULL}, &job->stay,
                        &count));
    vxp_list *kept = &worker->spare;
    kept->count = 0;
    VXP_TRY(vxp_list_reserve(worker->engine, kept, count));
    job->kept_indices = kept->indices.data;
    job->kept_values = kept->values.data;
    VXP_TRY(run_stage(worker, job, VXP_MERGE_GATHER, count));
    kept->count = count;
    kept->in_index_order = true;
    vxp_swap_lists(&worker->candidates, kept);
    return VXP_OK;
}

bool vxp_merges_plateaus(const vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    return (options->ties == VXP_TIES_MERGE || options->ties == VXP_TIES_CENTER) &&
           (options->footprint != NULL || !vxp_is_same_voxel(options->radius, vxp_int3_all(0)));
}

/* Equal peaks that touch are one plateau's. */
bool vxp_has_rivals(const vxp_request *request, const vxp_neighbours *window)
{
    return request->options.ties == VXP_TIES_MERGE && vxp_reaches_past_touching(window->reach);
}

int64_t vxp_most_to_merge(const vxp_volume *whole, int64_t wanted)
{
    return vxp_min(vxp_min(wanted, VXP_MOST_RUNS), vxp_most_members(whole->shape));
}

vxp_status vxp_merge_plateaus(vxp_plan *plan)
{
    vxp_worker *worker = plan->worker;
    const vxp_neighbours *window = &plan->window.neighbours;
    if (plan->is_merged || worker->candidates.count == 0)
        return VXP_OK;
    vxp_merging job = {.volume = plan->inputs.response, .extends = window->extends};
    VXP_TRY(vxp_count_equal_neighbours(worker, &job));
    VXP_TRY(vxp_find_runs(worker, &job));
    VXP_TRY(vxp_join_runs(worker, &job));
    VXP_TRY(vxp_center_plateaus(worker, &job));
    plan->plateaus = job.plateaus;
    plan->plateau_count = job.plateau_count;
    if (job.runs.count > 0)
        VXP_TRY(keep_peaks(worker, &job));
    if (!vxp_has_rivals(plan->request, window))
        return VXP_OK;
    VXP_TRY(vxp_sort_candidates(worker, &job.volume, VXP_ORDER_VALUE));
    return vxp_pick_candidates(
        worker,
        (vxp_picking){.rule = VXP_PICK_UNRIVALLED, .volume = job.volume, .window = *window});
}

vxp_status vxp_place_plateaus(vxp_plan *plan)
{
    const vxp_table *result = plan->result;
    const vxp_merging job = {.volume = plan->inputs.response,
                             .peaks = vxp_list_view_of(&result->list),
                             .plateaus = plan->plateaus,
                             .order = plan->request->options.order,
                             .item_shape = plan->request->shape,
                             .positions = vxp_table_column(result, &vxp_position_column),
                             .fixed = vxp_fixed_positions(result)};
    return run_stage(plan->worker, &job, VXP_MERGE_PLACE, plan->plateau_count);
}
