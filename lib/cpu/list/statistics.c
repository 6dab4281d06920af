/* What an estimate of the noise needs. */
#include "cpu/engine.h"
#include "os/float_mode.h"

#define PIECE 65536 /* voxels of a row that a thread takes at a time */

static int64_t count_nonzero(const char *bytes, int64_t count)
{
    int nonzero = 0;
#pragma omp simd reduction(+ : nonzero)
    for (int64_t i = 0; i < count; i++)
        nonzero += bytes[i] != 0;
    return nonzero;
}

vxp_status vxp_cpu_count_admitted(vxp_engine *engine, const vxp_volume *volume, uint64_t *counts)
{
    const vxp_int3 shape = volume->shape;
    const vxp_int3 pieces = {shape.z, shape.y, vxp_divide_up(shape.x, PIECE)};
    const int64_t item_pieces = vxp_voxel_count(pieces);
    memset(counts, 0, (size_t)volume->items * sizeof *counts);
#pragma omp parallel for num_threads(vxp_threads_for(engine, volume->items *vxp_voxel_count(shape)))
    for (int64_t piece = 0; piece < volume->items * item_pieces; piece++) {
        const int64_t item = piece / item_pieces;
        const vxp_int3 at = vxp_voxel_of(pieces, piece % item_pieces);
        const int64_t count = count_nonzero(vxp_row(&volume->mask, item, at.z, at.y) + at.x * PIECE,
                                            vxp_min(PIECE, shape.x - at.x * PIECE));
        (void)__atomic_fetch_add(&counts[item], (uint64_t)count, __ATOMIC_RELAXED);
    }
    return VXP_OK;
}

static vxp_median_mad item_median_mad(const vxp_median_mad_job *job, int64_t item)
{
    const vxp_list_view sample = vxp_item_view(job->sample, item, job->item_voxels);
    vxp_median_mad median_mad = vxp_median_mad_of(job, sample);
    if (vxp_needs_mean_deviation(&median_mad)) {
        double sums[VXP_DEVIATION_PARTS];
        for (int part = 0; part < VXP_DEVIATION_PARTS; part++)
            sums[part] = vxp_sum_deviations(job, sample, median_mad.median, part);
        median_mad.mean_deviation = vxp_mean_of_parts(sums, sample.count);
    }
    return median_mad;
}

vxp_status vxp_cpu_median_mad(vxp_engine *engine, const vxp_median_mad_job *job,
                              vxp_median_mad *median_mads)
{
#pragma omp parallel if (job->items > 1)                                                           \
    num_threads(vxp_threads_for(engine, job->sample.count *(int64_t)sizeof(uint64_t)))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for
        for (int64_t item = 0; item < job->items; item++)
            median_mads[item] = item_median_mad(job, item);
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}
