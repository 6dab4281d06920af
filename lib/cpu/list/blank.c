/* Blank voxels: sharing the work among threads. */
#include "cpu/list/blank.h"

#include "os/float_mode.h"

#define PIECE 65536 /* voxels that a thread takes at a time */

static const vxp_blank_kernels *const kernels[VXP_ISA_COUNT] = {VXP_ISA_TABLE(vxp_blank_kernels)};

static const vxp_blank_kernels *kernels_of(vxp_engine *engine)
{
    return kernels[vxp_cpu_engine_of(engine)->isa];
}

vxp_status vxp_cpu_survey_padding(vxp_engine *engine, const vxp_padding_survey *job,
                                  vxp_padding *sums, bool *has_sums)
{
    const vxp_int3 shape = vxp_box_shape(job->core);
    const int64_t rows = shape.z * shape.y;
    const int64_t at_once = vxp_divide_up(PIECE, shape.x);
    const int64_t pieces = vxp_divide_up(rows, at_once);
    const int64_t items = job->image.items;
    const vxp_blank_kernels *own = kernels_of(engine);
    memset(sums, 0, (size_t)items * sizeof *sums);
    *has_sums = true;
#pragma omp parallel num_threads(vxp_threads_for(engine, items *vxp_voxel_count(shape)))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for
        for (int64_t piece = 0; piece < items * pieces; piece++) {
            const int64_t first = piece % pieces * at_once;
            const int64_t item = piece / pieces;
            if (job->period == 0 ||
                own->screen_rows(job, item, first, vxp_min(first + at_once, rows)))
                __atomic_store_n(&sums[item].counts[VXP_EVIDENCE_SCREENED], 1, __ATOMIC_RELAXED);
        }
#pragma omp for schedule(dynamic, 16)
        for (int64_t piece = 0; piece < items * pieces; piece++) {
            const int64_t first = piece % pieces * at_once;
            const int64_t item = piece / pieces;
            if (job->is_whole && sums[item].counts[VXP_EVIDENCE_SCREENED] == 0)
                continue;
            const vxp_padding found =
                own->survey_rows(job, item, first, vxp_min(first + at_once, rows));
            for (int kind = 0; kind < VXP_EVIDENCE_SCREENED; kind++)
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
