#include "search/distance/cutoffs.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/move.h"
#include "search/candidates.h"
#include "search/distance/apart.h"
#include "shared/cutoffs.h"
#include "shared/squeeze.h"

/* An item's first cutoff lets this many voxels through for each peak that it has room for or, if
 * that is less, for each of `top`. */
#define LISTED_PER_ROOM 4
#define LISTED_PER_TOP 8
#define GROWTH 4
#define MOST_READS 64  /* that a memory limit may lead to */
#define LEAST_SPARED 4 /* times as many voxels as are listed at first */

#define GROUPS_PER_RANK 4 /* so that the best of a sample seldom share a group */
#define LARGEST_GROUP 16
#define MOST_BALL_ROWS (INT64_C(1) << 20)

/* A higher cutoff takes a larger sample. The two lists cost the same at about twice the root. */
static int64_t first_length(const vxp_distance *distance)
{
    const int64_t room = vxp_room_for_peaks(distance->shape, &distance->ball);
    return vxp_max(vxp_min(LISTED_PER_ROOM * room, LISTED_PER_TOP * vxp_min(distance->top, room)),
                   (int64_t)(2 * sqrt((double)vxp_voxel_count(distance->shape))));
}

static int64_t ball_rows(const vxp_ball *ball)
{
    return (ball->reach.z + 1) * (ball->reach.y + 1);
}

bool vxp_suits_cutoffs(const vxp_plan *plan)
{
    if (!plan->is_whole || !plan->window.neighbours.is_empty || vxp_plan_is_empty(plan))
        return false;
    for (int64_t item = 0; item < plan->inputs.response.items; item++)
        if (plan->thresholds[item].threshold_key.admits_weakest)
            return false;
    const vxp_distance distance = vxp_distance_of(plan);
    return first_length(&distance) <= vxp_voxel_count(distance.shape) / LEAST_SPARED &&
           ball_rows(&distance.ball) <= MOST_BALL_ROWS;
}

static vxp_status run_stage(vxp_worker *worker, vxp_cutoffs *job, vxp_cutoff_stage stage,
                            int64_t count, int64_t *sum)
{
    job->stage = stage;
    job->count = count;
    return count > 0 ? worker->engine->backend->lower_cutoffs(worker->engine, job, sum) : VXP_OK;
}

static vxp_status open_items(const vxp_plan *plan, vxp_cutoffs *job)
{
    const int64_t count = job->volume.items;
    vxp_item_cutoffs *items = vxp_allocate_zeroed(&plan->context->error, count, sizeof *items);
    if (items == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t item = 0; item < count; item++)
        items[item] = (vxp_item_cutoffs){.listed = vxp_out_of_reach(&job->volume),
                                         .counted = {plan->thresholds[item].threshold_key.key, -1}};
    const void *uploaded = NULL;
    const vxp_status status =
        vxp_upload(plan->worker, VXP_SCRATCH_CUTOFFS, items, count, sizeof *items, &uploaded);
    free(items);
    job->items = plan->worker->scratch[VXP_SCRATCH_CUTOFFS].data;
    return status;
}

static bool has_border(const vxp_cutoffs *job)
{
    return !vxp_is_same_voxel(job->border, vxp_int3_all(0));
}

/* Leaves only the border in it. */
static vxp_status renew_cover(vxp_worker *worker, vxp_cutoffs *job)
{
    const vxp_int3 shape = job->volume.shape;
    const int64_t rows = job->volume.items * shape.z * shape.y;
    const int64_t words = vxp_divide_up(rows * shape.x, 64) + 1;
    vxp_buffer *cover = &worker->scratch[VXP_SCRATCH_CUTOFF_COVER];
    VXP_TRY(vxp_buffer_reserve(worker->engine, cover, words + ball_rows(&job->distance.ball),
                               sizeof(uint64_t)));
    job->cover = cover->data;
    job->widths = (int64_t *)(job->cover + words);
    VXP_TRY(run_stage(worker, job, VXP_CUTOFFS_CLEAR, words, NULL));
    return run_stage(worker, job, VXP_CUTOFFS_BORDER, has_border(job) ? rows : 0, NULL);
}

static vxp_status stamp_peaks(vxp_worker *worker, vxp_cutoffs *job)
{
    if (job->cover == NULL)
        VXP_TRY(renew_cover(worker, job));
    VXP_TRY(run_stage(worker, job, VXP_CUTOFFS_WIDTHS, ball_rows(&job->distance.ball), NULL));
    return run_stage(worker, job, VXP_CUTOFFS_STAMP, job->peaks.count, NULL);
}

/* Gives each item a cutoff that about `length` uncovered voxels reach. The plan's result is scratch
 * until the peaks are put in order. */
static vxp_status choose_cutoffs(const vxp_plan *plan, vxp_cutoffs *job, int64_t length)
{
    vxp_worker *worker = plan->worker;
    vxp_engine *engine = worker->engine;
    const int64_t voxels = vxp_voxel_count(job->volume.shape);
    job->stride = vxp_divide_up(length, VXP_CUTOFF_RANK);
    const int64_t sampled = voxels / job->stride;
    job->group_size =
        vxp_min(vxp_max(sampled / VXP_CUTOFF_RANK / GROUPS_PER_RANK, 1), LARGEST_GROUP);
    job->groups = sampled / job->group_size;
    const int64_t count = job->volume.items * job->groups;
    vxp_list *sample = &worker->spare, *sorted = &plan->result->list;
    sample->count = sorted->count = 0;
    if (job->groups >= VXP_CUTOFF_RANK) {
        VXP_TRY(vxp_list_reserve(engine, sample, count));
        VXP_TRY(vxp_list_reserve(engine, sorted, count));
        job->sample_indices = sample->indices.data;
        job->sample_keys = sample->values.data;
        VXP_TRY(run_stage(worker, job, VXP_CUTOFFS_SAMPLE, count, NULL));
        sample->count = sorted->count = count;
        sample->in_index_order = sorted->in_index_order = false;
        const vxp_ordering ordering = {
            VXP_ORDER_VALUE, {.size = job->volume.keys.size}, job->volume.items, voxels};
        VXP_TRY(engine->backend->sort(engine, &ordering, sample, sorted));
    }
    job->peaks = vxp_list_view_of(sorted);
    sorted->count = 0;
    return run_stage(worker, job, VXP_CUTOFFS_CHOOSE, job->volume.items, NULL);
}

/* Adds the voxels that reach a lower cutoff to the peaks so far, and keeps them all apart. */
static vxp_status lower_cutoffs(const vxp_plan *plan, vxp_cutoffs *job, int64_t length,
                                vxp_cutoff_counts *counts, int64_t *too_near)
{
    vxp_engine *engine = plan->worker->engine;
    vxp_list *candidates = &plan->worker->candidates;
    VXP_TRY(choose_cutoffs(plan, job, length));
    VXP_TRY(engine->backend->collect_reaching(engine, job, candidates, counts));
    VXP_TRY(vxp_keep_apart(plan, &job->distance, too_near));
    job->peaks = vxp_list_view_of(candidates);
    return VXP_OK;
}

/* The voxels within the border, up to each item's last peak of `top`. This read lists none. */
static vxp_status count_taken(vxp_worker *worker, vxp_cutoffs *job, int64_t *taken)
{
    job->cover = NULL;
    job->lists_only = false;
    if (has_border(job))
        VXP_TRY(renew_cover(worker, job));
    vxp_cutoff_counts counts;
    VXP_TRY(worker->engine->backend->collect_reaching(worker->engine, job, &worker->candidates,
                                                      &counts));
    *taken = counts.uncovered;
    return VXP_OK;
}

/* Shortens a read to what the plan's limit leaves for each item. If that could take too many reads,
 * it drops the peaks so far instead. */
static bool gives_up(vxp_plan *plan, int64_t *length)
{
    vxp_list *kept = &plan->worker->candidates;
    const int64_t room = (plan->limit.most - kept->count) / plan->inputs.response.items;
    const int64_t least = vxp_divide_up(vxp_voxel_count(plan->request->shape), MOST_READS);
    plan->limit.is_passed = room < vxp_min(*length, least);
    if (plan->limit.is_passed)
        kept->count = 0;
    *length = vxp_min(*length, room);
    return plan->limit.is_passed;
}

vxp_status vxp_collect_by_cutoffs(vxp_plan *plan)
{
    vxp_worker *worker = plan->worker;
    const vxp_request *request = plan->request;
    vxp_cutoffs job = {.volume = plan->inputs.response,
                       .distance = vxp_distance_of(plan),
                       .border = vxp_squeeze(request->options.border, request->shape, 0)};
    VXP_TRY(open_items(plan, &job));
    if (has_border(&job))
        VXP_TRY(renew_cover(worker, &job));
    VXP_TRY(vxp_clear_candidates(worker, 1));

    int64_t length = first_length(&job.distance);
    if (gives_up(plan, &length))
        return VXP_OK;
    vxp_cutoff_counts passed, later;
    int64_t too_near = 0, unfinished = 0;
    VXP_TRY(lower_cutoffs(plan, &job, length, &passed, &too_near));
    VXP_TRY(run_stage(worker, &job, VXP_CUTOFFS_CLOSE, job.volume.items, &unfinished));
    int64_t taken = unfinished > 0 ? passed.uncovered : too_near + job.peaks.count;
    const bool must_count = unfinished > 0 && job.distance.top < passed.uncovered;
    job.lists_only = true;
    while (unfinished > 0) {
        VXP_TRY(stamp_peaks(worker, &job));
        length = vxp_min(length, vxp_voxel_count(request->shape)) * GROWTH;
        if (gives_up(plan, &length))
            return VXP_OK;
        VXP_TRY(lower_cutoffs(plan, &job, length, &later, &too_near));
        VXP_TRY(run_stage(worker, &job, VXP_CUTOFFS_CLOSE, job.volume.items, &unfinished));
    }
    /* With fewer peaks, no item has had its `top`. */
    if (must_count && worker->candidates.count >= job.distance.top)
        VXP_TRY(count_taken(worker, &job, &taken));

    plan->dropped[VXP_STEP_BORDER] += passed.all - passed.uncovered;
    plan->dropped[VXP_STEP_DISTANCE] += taken - worker->candidates.count;
    plan->dropped[VXP_STEP_TOP] += passed.uncovered - taken;
    plan->has_top = true;
    return VXP_OK;
}
