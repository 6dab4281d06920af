/* Listing and counting the voxels that reach a cutoff, in one read. shared/cutoffs.h says why. */
#include "cpu/engine.h"
#include "cpu/search/kernels.h"
#include "shared/cutoffs.h"

vxp_status vxp_cpu_collect_reaching(vxp_engine *engine, const vxp_cutoffs *job, vxp_list *list,
                                    vxp_cutoff_counts *counts)
{
    const vxp_volume *volume = &job->volume;
    const vxp_kernels *kernels = vxp_cpu_kernels(engine, volume->keys.size);
    const int threads = vxp_threads_for(engine, vxp_volume_bytes(volume));
    const vxp_tiling tiling = vxp_tiling_for(volume, vxp_int3_all(0), threads);
    vxp_search_output output;
    vxp_search_output_open(&output, engine, volume, NULL,
                           &vxp_cpu_engine_of(engine)->lists[VXP_CPU_LIST_PEAKS]);
    int64_t all = 0, uncovered = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : all, uncovered)
    for (int64_t number = 0; number < tiling.jobs; number++) {
        if (vxp_is_cancelled(engine))
            continue;
        vxp_thread_buffer buffer;
        vxp_thread_buffer_open(&buffer, &output);
        vxp_cutoff_counts own = {0, 0};
        for (vxp_job tiles = vxp_job_of(&tiling, number); vxp_job_next(&tiles);)
            kernels->collect_reaching(job, &tiles.tile, &buffer, &own);
        vxp_thread_buffer_flush(&buffer);
        all += own.all;
        uncovered += own.uncovered;
    }
    vxp_search_output_close(&output);
    *counts = (vxp_cutoff_counts){all, uncovered};
    VXP_TRY(vxp_check_cancel(engine));
    return vxp_search_output_gather(&output, true, list);
}
