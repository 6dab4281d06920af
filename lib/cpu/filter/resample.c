/* A wide filter's passes on the CPU: cutting them into strips, and giving those to threads. */
#include "cpu/filter/resample.h"

#include <stdatomic.h>

#include "cpu/bulk.h"
#include "os/float_mode.h"

#define STRIPS_PER_THREAD 4
#define LANES_UNIT 32 /* the widest column of sums */
#define VOXEL_COST 8  /* in bytes that are read in the same time */

static vxp_strip_kernel *const resample_strip[VXP_ISA_COUNT] = {VXP_ISA_TABLE(vxp_resample_strip)};
static vxp_mending_kernel *const mend_row[VXP_ISA_COUNT] = {VXP_ISA_TABLE(vxp_mend_row)};

/* How many lines lie side by side in the input too. Along x, any pieces can share a strip. */
static int64_t neighbouring_pieces(const vxp_resampling *job, const vxp_pieces *cut)
{
    if (job->axis == 3)
        return cut->lines * cut->count;
    return job->strides[2] == job->shape[3] * job->strides[3] ? cut->inner : job->shape[3];
}

vxp_status vxp_cpu_resample(vxp_engine *engine, const vxp_resampling *job, bool *has_holes)
{
    const int64_t inputs = job->shape[0] * job->shape[1] * job->shape[2] * job->shape[3];
    const int64_t outputs = inputs / job->shape[job->axis] * job->to_length;
    const int threads = vxp_threads_for(engine, vxp_max(inputs, outputs) * VOXEL_COST);
    const int64_t most = job->axis == 3 ? VXP_LANES_ALONG : VXP_LANES_ACROSS;
    const vxp_pieces cut =
        vxp_cut_into_pieces(job, most * (threads > 1 ? STRIPS_PER_THREAD * threads : 1));
    const int64_t neighbours = neighbouring_pieces(job, &cut);
    /* Even strips, so that none is too narrow to be worth its steps. */
    const int64_t lanes =
        vxp_round_up(vxp_divide_up(neighbours, vxp_divide_up(neighbours, most)), LANES_UNIT);
    const int64_t side_by_side = vxp_divide_up(neighbours, lanes);
    const int64_t strips = cut.lines * cut.count / neighbours * side_by_side;
    atomic_bool met_hole = false;
#pragma omp parallel num_threads(threads)
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for schedule(guided)
        for (int64_t number = 0; number < strips; number++) {
            if (vxp_is_cancelled(engine))
                continue;
            const int64_t within = number % side_by_side * lanes;
            const vxp_strip strip = {job, &cut, number / side_by_side * neighbours + within,
                                     vxp_min(lanes, neighbours - within),
                                     outputs * (int64_t)sizeof(float) >= VXP_STREAM_BYTES};
            if (resample_strip[vxp_cpu_engine_of(engine)->isa](&strip))
                met_hole = true;
        }
        vxp_end_streaming();
        vxp_float_mode_leave(&callers);
    }
    if (has_holes != NULL)
        *has_holes = met_hole;
    return vxp_check_cancel(engine);
}

vxp_status vxp_cpu_mend_holes(vxp_engine *engine, const vxp_mending *job)
{
    const vxp_int3 shape = job->image.shape;
    const vxp_int3 parts = {shape.z, shape.y, vxp_divide_up(shape.x, VXP_MENDED_AT_ONCE)};
    const int64_t item_parts = vxp_voxel_count(parts), items = job->image.items;
#pragma omp parallel num_threads(                                                                  \
    vxp_threads_for(engine, items *vxp_voxel_count(shape) * VOXEL_COST))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for schedule(dynamic, 256)
        for (int64_t number = 0; number < items * item_parts; number++) {
            if (vxp_is_cancelled(engine))
                continue;
            vxp_int3 first = vxp_voxel_of(parts, number % item_parts);
            first.x *= VXP_MENDED_AT_ONCE;
            mend_row[vxp_cpu_engine_of(engine)->isa](
                job, number / item_parts, first, vxp_min(VXP_MENDED_AT_ONCE, shape.x - first.x));
        }
        vxp_float_mode_leave(&callers);
    }
    return vxp_check_cancel(engine);
}
