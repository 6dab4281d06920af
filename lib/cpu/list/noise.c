/* The tiles of a noise map, and blank voxels: sharing the work among threads. */
#include "cpu/list/noise.h"

#include "os/float_mode.h"

#define PIECE 65536 /* voxels that a thread takes at a time */

static const vxp_noise_kernels *const kernels[VXP_ISA_COUNT] = {VXP_ISA_TABLE(vxp_noise_kernels)};

static const vxp_noise_kernels *kernels_of(vxp_engine *engine)
{
    return kernels[vxp_cpu_engine_of(engine)->isa];
}

vxp_status vxp_cpu_measure_tiles(vxp_engine *engine, const vxp_tile_survey *job,
                                 vxp_noise_tile *tiles)
{
    const int64_t count = vxp_tile_count(job);
    const int64_t in_row = vxp_box_shape(job->tiles).x;
    const int64_t at_once = vxp_max(vxp_min(VXP_TILE_SPAN / job->grid.x.pitch, VXP_TILE_RUN), 1);
    const int64_t runs = vxp_divide_up(in_row, at_once);
    const int threads = vxp_threads_for(engine, count * (int64_t)sizeof(vxp_tile_points));
    void *spaces = NULL;
    VXP_TRY(
        vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_WORK, threads, sizeof(vxp_tile_space), &spaces));
#pragma omp parallel num_threads(threads)
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
        vxp_tile_space *space = (vxp_tile_space *)spaces + vxp_thread_number();
        memset(space->lines, 0, sizeof space->lines);
#pragma omp for schedule(dynamic, 8)
        for (int64_t run = 0; run < count / in_row * runs; run++) {
            const int64_t start = run % runs * at_once;
            const int64_t first = run / runs * in_row + start;
            kernels_of(engine)->measure_tiles(job, vxp_tile_of(job, first),
                                              (int)vxp_min(at_once, in_row - start), space,
                                              tiles + first);
        }
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}

vxp_status vxp_cpu_survey_padding(vxp_engine *engine, const vxp_padding_survey *job,
                                  vxp_padding *sums)
{
    const vxp_int3 shape = vxp_box_shape(job->core);
    const int64_t rows = shape.z * shape.y;
    const int64_t at_once = vxp_divide_up(PIECE, shape.x);
    const int64_t pieces = vxp_divide_up(rows, at_once);
    const int64_t items = job->image.items;
    memset(sums, 0, (size_t)items * sizeof *sums);
#pragma omp parallel num_threads(vxp_threads_for(engine, items *vxp_voxel_count(shape)))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for
        for (int64_t piece = 0; piece < items * pieces; piece++) {
            const int64_t first = piece % pieces * at_once;
            const int64_t item = piece / pieces;
            const vxp_padding found =
                kernels_of(engine)->survey_rows(job, item, first, vxp_min(first + at_once, rows));
            for (int kind = 0; kind < VXP_EVIDENCE_COUNT; kind++)
                (void)__atomic_fetch_add(&sums[item].counts[kind], found.counts[kind],
                                         __ATOMIC_RELAXED);
        }
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}

vxp_status vxp_cpu_blank_out(vxp_engine *engine, const vxp_blanking *job)
{
    const int64_t count = job->image.items * vxp_voxel_count(job->image.shape);
#pragma omp parallel num_threads(vxp_threads_for(engine, count *(int64_t)sizeof(float)))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for
        for (int64_t first = 0; first < count; first += PIECE)
            kernels_of(engine)->blank_out(job, first, vxp_min(first + PIECE, count));
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}
