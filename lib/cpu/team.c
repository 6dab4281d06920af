#include "cpu/team.h"

#include "cpu/engine.h"

vxp_status vxp_team_run(const vxp_team *team, const vxp_tiling *tiling, int64_t scratch_bytes,
                        vxp_tile_work *work, const void *plan)
{
    const int threads = (int)vxp_min(team->threads, tiling->jobs);
    const int64_t sink_bytes = vxp_round_up(sizeof(vxp_sink), VXP_CACHE_LINE);
    const int64_t share = sink_bytes + vxp_round_up(scratch_bytes, VXP_CACHE_LINE);
    void *memory = NULL;
    VXP_TRY(vxp_cpu_reserve(team->engine, VXP_CPU_SCRATCH_WORK, threads, (size_t)share, &memory));
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t number = 0; number < tiling->jobs; number++) {
        if (vxp_cpu_is_cancelled(team->engine))
            continue;
        char *own = (char *)memory + vxp_cpu_thread_number() * share;
        vxp_sink *sink = (vxp_sink *)own;
        vxp_sink_open(sink, team->outlet);
        for (vxp_job job = vxp_job_of(tiling, number); vxp_job_next(&job);)
            if (vxp_has_eligible_keys(team->search, job.tile.item))
                work(plan, &job.tile, own + sink_bytes, sink);
        vxp_sink_flush(sink);
    }
    return vxp_cpu_check_cancel(team->engine);
}
