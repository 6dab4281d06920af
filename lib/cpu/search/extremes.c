/* The lowest and highest key of each item, in one read. Each tile is reduced in vectors, so threads
 * meet only in two atomic updates a tile. */
#include "shared/extremes.h"
#include "cpu/engine.h"
#include "cpu/search/kernels.h"
#include "shared/atomic.h"

vxp_status vxp_cpu_extremes(vxp_engine *engine, const vxp_volume *volume, vxp_key_range within,
                            vxp_key_range *extremes)
{
    for (int64_t item = 0; item < volume->items; item++)
        extremes[item] = VXP_NO_EXTREMES;
    if (within.first > within.last)
        return VXP_OK;
    const vxp_kernels *kernels = vxp_cpu_kernels(engine, volume->keys.size);
    const int threads = vxp_threads_for(engine, vxp_volume_bytes(volume));
    const vxp_tiling tiling = vxp_tiling_for(volume, vxp_int3_all(0), threads);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t number = 0; number < tiling.jobs; number++) {
        if (vxp_is_cancelled(engine))
            continue;
        for (vxp_job job = vxp_job_of(&tiling, number); vxp_job_next(&job);) {
            const vxp_key_range found = kernels->extremes(volume, &job.tile, within);
            vxp_atomic_lower(&extremes[job.tile.item].first, found.first);
            vxp_atomic_raise(&extremes[job.tile.item].last, found.last);
        }
    }
    return vxp_check_cancel(engine);
}
