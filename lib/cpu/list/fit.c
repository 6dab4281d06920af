/* The Gaussian fit on the CPU: giving peaks and scratch to threads. */
#include "cpu/list/fit.h"

#include "cpu/engine.h"
#include "os/float_mode.h"

#define VOXEL_BYTES 128                 /* fitting a voxel costs as much as reading this many */
#define CHUNK_VOXELS (INT64_C(1) << 16) /* that a thread takes at a time */

#define ENTRY(isa, name, bytes, kernels) [isa] = {kernels##_##name, (bytes) / sizeof(float)},

static const struct {
    vxp_fit_kernel *fit;
    int64_t lanes;
} kernels[VXP_ISA_COUNT] = {VXP_EACH_ISA(ENTRY, vxp_fit)};

vxp_status vxp_cpu_fit(vxp_engine *engine, const vxp_peak_job *peak_job)
{
    const vxp_fitting job = vxp_fitting_of(peak_job);
    const vxp_isa isa = vxp_cpu_engine_of(engine)->isa;
    const int64_t lanes = kernels[isa].lanes;
    const int64_t count = job.peaks.count;
    const int64_t size = vxp_fit_layout_of(&job, 1).size;
    const int64_t bytes = vxp_round_up(size * lanes * (int64_t)sizeof(float), VXP_CACHE_LINE);
    const int64_t most_threads =
        vxp_min(vxp_divide_up(count, lanes), vxp_max(peak_job->host_scratch / bytes, 1));
    const int threads = (int)vxp_min(
        vxp_threads_for(engine, vxp_min(count, INT32_MAX) * size * VOXEL_BYTES), most_threads);
    const int64_t chunk = vxp_round_up(
        vxp_min(vxp_divide_up(CHUNK_VOXELS, size), vxp_divide_up(count, 8 * (int64_t)threads)),
        lanes);
    void *scratch = NULL;
    VXP_TRY(vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_WORK, threads, (size_t)bytes, &scratch));
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t first = 0; first < count; first += chunk) {
        if (vxp_is_cancelled(engine))
            continue;
        const vxp_float_mode callers = vxp_float_mode_enter();
        kernels[isa].fit(&job, first, vxp_min(first + chunk, count),
                         (char *)scratch + vxp_thread_number() * bytes);
        vxp_float_mode_leave(&callers);
    }
    return vxp_check_cancel(engine);
}
