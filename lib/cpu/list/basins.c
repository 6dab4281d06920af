/* The loops over the rules that find and join basins, which shared/basins.h explains. */
#include "shared/basins.h"

#include "cpu/engine.h"
#include "cpu/list/slopes.h"
#include "os/float_mode.h"

#define CHUNK 512      /* of what a stage works on, that a thread takes at a time */
#define SLOPE_ROWS 32  /* likewise */
#define SLOPE_BYTES 32 /* finding a voxel's slope costs as much as reading this many */

static vxp_slopes_kernel *const kernels[VXP_ISA_COUNT] = {VXP_ISA_TABLE(vxp_slopes)};

/* Boxes are numbered along z first, since each reads two of the three planes of the one before. */
static void find_slopes(vxp_engine *engine, const vxp_basins *job)
{
    vxp_slopes_kernel *kernel = kernels[vxp_cpu_engine_of(engine)->isa];
    const vxp_int3 shape = job->volume.shape;
    const int64_t down = vxp_divide_up(shape.y, SLOPE_ROWS);
    const int64_t across = vxp_divide_up(shape.x, VXP_SLOPE_COLUMNS);
    const int64_t boxes = job->volume.items * down * across * shape.z;
#pragma omp parallel for num_threads(vxp_threads_for(engine, job->count *SLOPE_BYTES))             \
    schedule(dynamic, 8)
    for (int64_t number = 0; number < boxes; number++) {
        const int64_t column = number / shape.z;
        const vxp_int3 first = {number % shape.z, column / across % down * SLOPE_ROWS,
                                column % across * VXP_SLOPE_COLUMNS};
        const vxp_box box = {first,
                             {first.z, first.y + SLOPE_ROWS - 1, first.x + VXP_SLOPE_COLUMNS - 1}};
        if (!vxp_is_cancelled(engine))
            kernel(&job->volume, column / across / down,
                   vxp_box_intersect(box, vxp_whole_box(shape)), job->slopes);
    }
}

/* The job is a copy, so that the compiler knows that no store changes it. */
ALWAYS_INLINE void run_each(const vxp_basins job, vxp_basin_stage stage, int size, int64_t first,
                            int64_t end)
{
    for (int64_t at = first; at < end; at++)
        vxp_run_basin_stage(&job, stage, size, at);
}

static void run_chunk(const vxp_basins *job, int64_t first, int64_t end)
{
    const vxp_float_mode callers = vxp_float_mode_enter();
    const int size = job->volume.keys.size;
    /* Climbing reads 27 voxels for each pass. */
    if (job->stage != VXP_BASINS_CLIMB)
        run_each(*job, job->stage, size, first, end);
    else if (size == 1)
        run_each(*job, VXP_BASINS_CLIMB, 1, first, end);
    else if (size == 2)
        run_each(*job, VXP_BASINS_CLIMB, 2, first, end);
    else if (size == 4)
        run_each(*job, VXP_BASINS_CLIMB, 4, first, end);
    else
        run_each(*job, VXP_BASINS_CLIMB, 8, first, end);
    vxp_float_mode_leave(&callers);
}

vxp_status vxp_cpu_join_basins(vxp_engine *engine, const vxp_basins *job)
{
    const int64_t count = job->count;
    if (job->stage == VXP_BASINS_SLOPES) {
        find_slopes(engine, job);
        return vxp_check_cancel(engine);
    }
#pragma omp parallel for num_threads(vxp_threads_for(engine, count *VXP_LOOK_BYTES))               \
    schedule(dynamic)
    for (int64_t first = 0; first < count; first += CHUNK)
        if (!vxp_is_cancelled(engine))
            run_chunk(job, first, vxp_min(first + CHUNK, count));
    return vxp_check_cancel(engine);
}
