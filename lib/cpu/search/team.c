#include "cpu/search/team.h"

#include "cpu/engine.h"

vxp_status vxp_team_run(const vxp_team *team, const vxp_tiling *tiling, int64_t scratch_bytes,
                        vxp_tile_work *work, const void *plan)
{
    const int threads = (int)vxp_min(team->threads, tiling->jobs);
    const int64_t buffer_bytes = vxp_round_up(sizeof(vxp_thread_buffer), VXP_CACHE_LINE);
    const int64_t share = buffer_bytes + vxp_round_up(scratch_bytes, VXP_CACHE_LINE);
    void *memory = NULL;
    VXP_TRY(vxp_cpu_reserve(team->engine, VXP_CPU_SCRATCH_WORK, threads, (size_t)share, &memory));
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t number = 0; number < tiling->jobs; number++) {
        if (vxp_is_cancelled(team->engine) || vxp_has_too_many(team->output))
            continue;
        char *own = (char *)memory + vxp_thread_number() * share;
        vxp_thread_buffer *buffer = (vxp_thread_buffer *)own;
        vxp_thread_buffer_open(buffer, team->output);
        for (vxp_job job = vxp_job_of(tiling, number); vxp_job_next(&job);)
            if (vxp_has_eligible_keys(team->search, job.tile.item))
                work(plan, &job.tile, own + buffer_bytes, buffer);
        vxp_thread_buffer_flush(buffer);
    }
    return vxp_check_cancel(team->engine);
}
