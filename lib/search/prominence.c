#include "search/prominence.h"

#include <stdlib.h>

#include "search/candidates.h"
#include "shared/basins.h"

/* Noise of millions of voxels takes nearly 30, and the last of them have few passes left. */
#define MOST_ROUNDS 32

#define BASIN_BYTES (sizeof(vxp_basin) + sizeof(int32_t) + sizeof(uint16_t))

const vxp_column_kind vxp_prominence_column = {.names = {"prominence"}, .type = VXP_F64};

bool vxp_has_prominence(const vxp_request *request)
{
    return request->options.prominence != VXP_UNSET;
}

static int64_t count_stretches(const vxp_volume *volume)
{
    return vxp_divide_up(vxp_voxels_in(volume), VXP_STRETCH);
}

/* A job on what the worker's scratch memory holds. The basins' parents and tops follow them. */
static vxp_basins job_of(const vxp_plan *plan, const vxp_list *peaks)
{
    const vxp_buffer *scratch = plan->worker->scratch;
    vxp_basins job = {.volume = plan->inputs.response,
                      .polarity = vxp_polarity_of(plan->request),
                      .slopes = scratch[VXP_SCRATCH_SLOPES].data,
                      .counts = scratch[VXP_SCRATCH_STRETCHES].data,
                      .basins = scratch[VXP_SCRATCH_BASINS].data,
                      .passes = scratch[VXP_SCRATCH_BASIN_PASSES].data,
                      .peaks = vxp_list_view_of(peaks),
                      .least = plan->request->options.prominence};
    job.stretches = (vxp_stretch *)(job.counts + 1);
    if (job.basins != NULL) {
        const size_t room = scratch[VXP_SCRATCH_BASINS].size / BASIN_BYTES;
        job.parents = (int32_t *)(job.basins + room);
        job.tops = (uint16_t *)(job.parents + room);
    }
    return job;
}

static vxp_status run_stage(vxp_engine *engine, const vxp_basins *job, vxp_basin_stage stage,
                            int64_t count)
{
    vxp_basins own = *job;
    own.stage = stage;
    own.count = count;
    return count > 0 ? engine->backend->join_basins(engine, &own) : VXP_OK;
}

static vxp_status reserve(const vxp_plan *plan, vxp_scratch slot, int64_t count, size_t size)
{
    return vxp_buffer_reserve(plan->worker->engine, &plan->worker->scratch[slot], count, size);
}

static vxp_status count_basins(const vxp_plan *plan, vxp_basin_counts *counts)
{
    vxp_engine *engine = plan->worker->engine;
    const vxp_volume *volume = &plan->inputs.response;
    const int64_t stretches = count_stretches(volume);
    _Static_assert(sizeof *counts <= 2 * sizeof(vxp_stretch), "the counts come before those");
    VXP_TRY(reserve(plan, VXP_SCRATCH_SLOPES, vxp_voxels_in(volume), sizeof(uint8_t)));
    VXP_TRY(reserve(plan, VXP_SCRATCH_STRETCHES, 2 + stretches, sizeof(vxp_stretch)));
    const vxp_basins job = job_of(plan, &plan->worker->candidates);
    *counts = (vxp_basin_counts){0};
    VXP_TRY(engine->backend->transfer(engine, counts, sizeof *counts, job.counts));
    VXP_TRY(run_stage(engine, &job, VXP_BASINS_SLOPES, vxp_voxels_in(volume)));
    VXP_TRY(run_stage(engine, &job, VXP_BASINS_COUNT, stretches));
    VXP_TRY(engine->backend->transfer(engine, job.counts, sizeof *counts, counts));
    if (counts->basins <= INT32_MAX)
        return VXP_OK;
    return VXP_FAIL(engine->error, VXP_ERROR_LIMIT,
                    "prominence would join %lld basins, but the limit is %d: smooth the input, or "
                    "search fewer items at once",
                    (long long)counts->basins, INT32_MAX);
}

static int highest_first(const void *first, const void *second)
{
    const uint64_t a = ((const vxp_basin_pass *)first)->key;
    const uint64_t b = ((const vxp_basin_pass *)second)->key;
    return (a < b) - (a > b);
}

/* Takes the passes that are left, one by one. The job's arrays are on the host. */
static void join_in_order(const vxp_basins *job)
{
    int64_t count = 0;
    for (int64_t group = 0; group * VXP_PASS_GROUP < job->pass_count; group++)
        for (int64_t at = group * VXP_PASS_GROUP; vxp_is_in_group(job, group, at); at++)
            job->passes[count++] = job->passes[at];
    qsort(job->passes, (size_t)count, sizeof *job->passes, highest_first);
    for (vxp_basin_pass *pass = job->passes; pass < job->passes + count; pass++)
        if (vxp_rename_pass(job->basins, job->parents, pass)) {
            job->parents[pass->from] = pass->to;
            job->basins[pass->from].pass = pass->key;
        }
}

static vxp_status join_through_copies(vxp_engine *engine, const vxp_basins *job,
                                      const vxp_basins *on_host, size_t basins)
{
    const vxp_backend *backend = engine->backend;
    VXP_TRY(backend->transfer(engine, job->passes, (size_t)job->pass_count * sizeof *job->passes,
                              on_host->passes));
    VXP_TRY(backend->transfer(engine, job->basins, basins * sizeof *job->basins, on_host->basins));
    VXP_TRY(
        backend->transfer(engine, job->parents, basins * sizeof *job->parents, on_host->parents));
    join_in_order(on_host);
    VXP_TRY(backend->transfer(engine, on_host->basins, basins * sizeof *job->basins, job->basins));
    return backend->transfer(engine, on_host->parents, basins * sizeof *job->parents, job->parents);
}

static vxp_status join_on_host(vxp_engine *engine, const vxp_basins *job, int64_t basins)
{
    if (engine->memory == VXP_MEMORY_HOST) {
        join_in_order(job);
        return VXP_OK;
    }
    vxp_basins on_host = *job;
    on_host.passes = vxp_allocate_zeroed(engine->error, job->pass_count, sizeof *job->passes);
    on_host.basins = vxp_allocate_zeroed(engine->error, basins, sizeof *job->basins);
    on_host.parents = vxp_allocate_zeroed(engine->error, basins, sizeof *job->parents);
    const vxp_status status =
        on_host.passes != NULL && on_host.basins != NULL && on_host.parents != NULL
            ? join_through_copies(engine, job, &on_host, (size_t)basins)
            : VXP_ERROR_MEMORY;
    free(on_host.passes);
    free(on_host.basins);
    free(on_host.parents);
    return status;
}

static vxp_status join_in_rounds(vxp_engine *engine, vxp_basins *job, int64_t basins)
{
    const int64_t groups = vxp_divide_up(job->pass_count, VXP_PASS_GROUP);
    for (job->round = 1; job->round <= MOST_ROUNDS; job->round++) {
        int64_t last_with_passes = 0;
        VXP_TRY(run_stage(engine, job, VXP_BASINS_RENAME, groups));
        VXP_TRY(engine->backend->transfer(engine, &job->counts->round, sizeof last_with_passes,
                                          &last_with_passes));
        if (last_with_passes != job->round)
            return VXP_OK;
        VXP_TRY(run_stage(engine, job, VXP_BASINS_HIGHEST, groups));
        VXP_TRY(run_stage(engine, job, VXP_BASINS_JOIN, groups));
    }
    return join_on_host(engine, job, basins);
}

static vxp_status join_basins(const vxp_plan *plan, vxp_basin_counts counts)
{
    vxp_engine *engine = plan->worker->engine;
    VXP_TRY(reserve(plan, VXP_SCRATCH_BASINS, counts.basins, BASIN_BYTES));
    VXP_TRY(reserve(plan, VXP_SCRATCH_BASIN_PASSES, counts.passes, sizeof(vxp_basin_pass)));
    vxp_basins job = job_of(plan, &plan->worker->candidates);
    job.pass_count = counts.passes;
    VXP_TRY(run_stage(engine, &job, VXP_BASINS_LIST, count_stretches(&job.volume)));
    VXP_TRY(run_stage(engine, &job, VXP_BASINS_CLIMB, counts.passes));
    VXP_TRY(run_stage(engine, &job, VXP_BASINS_CLAIM, job.peaks.count));
    VXP_TRY(join_in_rounds(engine, &job, counts.basins));
    return run_stage(engine, &job, VXP_BASINS_LOWEST, counts.basins);
}

vxp_status vxp_keep_prominent(vxp_plan *plan)
{
    vxp_worker *worker = plan->worker;
    const int64_t count = worker->candidates.count;
    if (count == 0)
        return VXP_OK;
    vxp_basin_counts counts;
    VXP_TRY(count_basins(plan, &counts));
    plan->wanted_scratch = count_stretches(&plan->inputs.response) * (int64_t)sizeof(vxp_stretch) +
                           counts.basins * (int64_t)BASIN_BYTES +
                           counts.passes * (int64_t)sizeof(vxp_basin_pass);
    if (plan->most_scratch != 0 && plan->wanted_scratch > plan->most_scratch) {
        plan->limit.is_passed = true;
        worker->candidates.count = 0;
        return VXP_OK;
    }
    VXP_TRY(join_basins(plan, counts));
    VXP_TRY(reserve(plan, VXP_SCRATCH_PASSES, count, sizeof(uint8_t)));
    vxp_basins job = job_of(plan, &worker->candidates);
    job.column = worker->scratch[VXP_SCRATCH_PASSES].data;
    VXP_TRY(run_stage(worker->engine, &job, VXP_BASINS_TEST, count));
    return vxp_pick_candidates(
        worker,
        (vxp_picking){.rule = VXP_PICK_PASSING, .volume = job.volume, .passes = job.column});
}

vxp_status vxp_write_prominences(vxp_plan *plan)
{
    vxp_engine *engine = plan->worker->engine;
    VXP_TRY(vxp_table_add(engine, plan->result, &vxp_prominence_column));
    if (plan->result->list.count == 0)
        return VXP_OK;
    vxp_basins job = job_of(plan, &plan->result->list);
    job.column = vxp_table_column(plan->result, &vxp_prominence_column);
    return run_stage(engine, &job, VXP_BASINS_WRITE, job.peaks.count);
}
