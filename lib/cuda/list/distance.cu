/* The minimum distance, with a thread for each thing that a stage works on. shared/rounds.h and
 * shared/cutoffs.h explain the stages. */
#include "cuda/warp.cuh"
#include "shared/cutoffs.h"
#include "shared/rounds.h"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 128;

/* A candidate that waits for a neighbour looks again, which does the work of several rounds without
 * a new grid or a wait for the host. */
constexpr int most_looks = 256;

__global__ void __launch_bounds__(threads)
    decide_each(const vxp_rounds job, unsigned long long *sum)
{
    vxp_wait wait;
    wait.mark = VXP_GREEDY_LATER;
    if (global_id() < job.count)
        vxp_decide(&job, global_id(), &wait);
    for (int look = 0; look < most_looks && __any_sync(all_lanes, wait.mark == VXP_GREEDY_OPEN);
         look++)
        if (wait.mark == VXP_GREEDY_OPEN)
            vxp_look_again(&job, global_id(), look, &wait);
    add_for_warp(sum, vxp_stays_open(&wait));
}

__global__ void __launch_bounds__(threads)
    run_round_stage(const vxp_rounds job, unsigned long long *sum)
{
    const bool runs = global_id() < job.count && job.stage != VXP_ROUNDS_DECIDE;
    const int64_t term = runs ? vxp_run_round_stage(&job, job.stage, global_id()) : 0;
    if (sum != nullptr)
        add_for_warp(sum, term);
}

/* A warp stamps a peak. */
__global__ void __launch_bounds__(threads) stamp_each(const vxp_cutoffs job, unsigned long long *)
{
    const int64_t peak = global_id() / warp_size;
    if (peak < job.count)
        vxp_stamp(&job, peak, {0, INT64_MAX}, {lane_id(), warp_size});
}

__global__ void __launch_bounds__(threads)
    run_cutoff_stage(const vxp_cutoffs job, unsigned long long *sum)
{
    const int64_t term = global_id() < job.count ? vxp_run_cutoff_stage(&job, global_id()) : 0;
    if (sum != nullptr)
        add_for_warp(sum, term);
}

template <class Job>
vxp_status run(Engine &engine, void (*kernel)(Job, unsigned long long *), const Job &job,
               int64_t count, int64_t *sum)
{
    unsigned long long *on_device = nullptr;
    if (sum != nullptr) {
        VXP_TRY(engine.reserve(Scratch::Counters, 1, &on_device));
        VXP_TRY(engine.set(on_device, 0, sizeof *on_device));
    }
    kernel<<<grid_of_threads(count, threads), threads, 0, engine.queue()>>>(job, on_device);
    VXP_TRY(engine.launched("keeping peaks apart"));
    return sum != nullptr ? engine.download(on_device, sizeof *sum, sum) : VXP_OK;
}

} // namespace

vxp_status keep_apart(Engine &engine, const vxp_rounds *job, int64_t *sum)
{
    return run(engine, job->stage == VXP_ROUNDS_DECIDE ? decide_each : run_round_stage, *job,
               job->count, sum);
}

vxp_status lower_cutoffs(Engine &engine, const vxp_cutoffs *job, int64_t *sum)
{
    return job->stage == VXP_CUTOFFS_STAMP
               ? run(engine, stamp_each, *job, job->count * warp_size, sum)
               : run(engine, run_cutoff_stage, *job, job->count, sum);
}

} // namespace vxp::gpu
