/* The lowest and highest key of each item, in one read. Each tile is reduced in vectors, so threads
 * meet only in two atomic updates a tile. */
#include "cpu/engine.h"
#include "cpu/search/kernels.h"

/* Moves a bound out to `key`. Other threads may have tiles of the same item. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes to it */
static void extend(uint64_t *bound, uint64_t key, bool upwards)
{
    uint64_t seen = __atomic_load_n(bound, __ATOMIC_RELAXED);
    while (upwards ? key > seen : key < seen)
        if (__atomic_compare_exchange_n(bound, &seen, key, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            break;
}

vxp_status vxp_cpu_extremes(vxp_engine *engine, const vxp_volume *volume, vxp_key_range within,
                            vxp_key_range *extremes)
{
    for (int64_t item = 0; item < volume->items; item++)
        extremes[item] = (vxp_key_range){UINT64_MAX, 0};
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
            extend(&extremes[job.tile.item].first, found.first, false);
            extend(&extremes[job.tile.item].last, found.last, true);
        }
    }
    return vxp_check_cancel(engine);
}
