/* Filters on the GPU: choosing the passes, and dealing with holes. */
#include "cuda/filter.cuh"

namespace vxp::gpu
{
namespace filters
{
namespace
{

constexpr int voxels_per_thread = 8;
constexpr int block_voxels = threads * voxels_per_thread;

__host__ __device__ int64_t voxel_count(const vxp_filtering &job)
{
    return job.items * vxp_voxel_count(job.shape);
}

bool is_packed(const vxp_filtering &job)
{
    const int64_t row = job.shape.x * vxp_format_of(job.type).size;
    return (job.shape.y == 1 || job.voxels.y_stride == row) &&
           (job.shape.z == 1 || job.voxels.z_stride == job.shape.y * row) &&
           (job.items == 1 || job.voxels.item_stride == job.shape.z * job.shape.y * row);
}

/* What copy_voxels() writes. */
enum class Copy {
    Converted, /* every voxel, as float32 */
    Filled,    /* the same, with a value for each hole, from the mean around it */
    Holes      /* only the holes, as NaN */
};

/* Reads this thread's voxels. A packed batch is one long row, which spares the divisions. */
__device__ void read_voxels(const vxp_filtering &job, bool packed, int64_t first,
                            float (&voxels)[voxels_per_thread])
{
    const int64_t item_voxels = vxp_voxel_count(job.shape);
    if (packed && job.type == VXP_F32 && first + block_voxels <= voxel_count(job)) {
#pragma unroll
        for (int i = 0; i < voxels_per_thread; i++)
            voxels[i] = reinterpret_cast<const float *>(job.voxels.data)[first + i * threads];
        return;
    }
#pragma unroll
    for (int i = 0; i < voxels_per_thread; i++) {
        const int64_t index = vxp_min(first + i * threads, voxel_count(job) - 1);
        voxels[i] = packed ? vxp_filter_voxel(&job, 0, vxp_int3_of(0, 0, index))
                           : vxp_filter_voxel(&job, index / item_voxels,
                                              vxp_voxel_of(job.shape, index % item_voxels));
    }
}

template <Copy What>
__global__ void __launch_bounds__(threads, 4)
    copy_voxels(const vxp_filtering job, bool packed, const float *means, float *copy)
{
    /* Filling a hole is slow, so they are lined up for as few warps as will do. */
    __shared__ Queue<uint16_t, block_voxels> holes;
    if (threadIdx.x == 0)
        holes.count = 0;
    __syncthreads();
    const int64_t first = block_id() * block_voxels;
    const int count = int(vxp_min(vxp_max(voxel_count(job) - first, 0), block_voxels));
    float voxels[voxels_per_thread];
    read_voxels(job, packed, first + threadIdx.x, voxels);
#pragma unroll
    for (int i = 0; i < voxels_per_thread; i++) {
        const int at = i * threads + threadIdx.x;
        if (at >= count)
            break;
        const bool is_hole = vxp_is_hole(voxels[i]);
        if (What != Copy::Holes)
            copy[first + at] = voxels[i];
        if (What == Copy::Holes && is_hole)
            copy[first + at] = vxp_float_from_bits(VXP_NAN_BITS);
        if (What == Copy::Filled && is_hole)
            holes.push(uint16_t(at));
    }
    __syncthreads();
    const int64_t item_voxels = vxp_voxel_count(job.shape);
    for (int hole = threadIdx.x; What == Copy::Filled && hole < holes.count; hole += threads) {
        const int64_t index = first + holes.entries[hole];
        copy[index] = vxp_hole_value(&job, index / item_voxels,
                                     vxp_voxel_of(job.shape, index % item_voxels), means[index]);
    }
}

template <Copy What>
vxp_status launch_copy(Engine &engine, const vxp_filtering &job, const float *means, float *copy)
{
    const dim3 grid = grid_of_threads(voxel_count(job), block_voxels);
    copy_voxels<What><<<grid, threads, 0, engine.queue()>>>(job, is_packed(job), means, copy);
    return engine.launched("copying a filter's voxels");
}

/* Makes `copy` the same job, over a packed float32 copy of the voxels in scratch memory. */
template <Copy What>
vxp_status copy_job(Engine &engine, const vxp_filtering &job, const float *means,
                    vxp_filtering &copy)
{
    float *voxels = nullptr;
    VXP_TRY(engine.reserve(Scratch::Voxels, voxel_count(job), &voxels));
    const int64_t row = job.shape.x * int64_t(sizeof(float));
    copy = job;
    copy.type = VXP_F32;
    copy.voxels = {reinterpret_cast<const char *>(voxels), job.shape.z * job.shape.y * row,
                   job.shape.y * row, row};
    return launch_copy<What>(engine, job, means, voxels);
}

/* Where a pass writes: to `response` if it is the last, and otherwise to scratch memory. */
vxp_status choose_target(Engine &engine, const vxp_filtering &job, bool is_last, Scratch slot,
                         float *response, Target &to)
{
    to = {{response, nullptr}, is_last};
    if (is_last)
        return VXP_OK;
    const bool has_b = job.recipe != VXP_RECIPE_GAUSSIAN;
    VXP_TRY(engine.reserve(slot, (has_b ? 2 : 1) * voxel_count(job), &to.a));
    to.b = has_b ? to.a + voxel_count(job) : nullptr;
    return VXP_OK;
}

/* The job's voxels are as its first pass needs them. Unless `has_holes` is null, it stops after
 * that pass if there are any. */
vxp_status run_passes(Engine &engine, const vxp_filtering &job, float *response, int *has_holes)
{
    const bool fused = planes_suit(job);
    const bool along_y = !fused && job.y.second.radius > 0;
    const bool along_z = job.z.second.radius > 0;
    int *holes = nullptr;
    VXP_TRY(engine.reserve(Scratch::Tally, 1, &holes));
    if (has_holes != nullptr)
        VXP_TRY(engine.set(holes, 0, sizeof *holes));
    Target to;
    VXP_TRY(choose_target(engine, job, !along_y && !along_z, Scratch::Work, response, to));
    VXP_TRY(fused ? pass_over_planes(engine, job, to, holes)
                  : pass_along_rows(engine, job, to, holes));
    if (has_holes != nullptr) {
        VXP_TRY(engine.download(holes, sizeof *holes, has_holes));
        if (*has_holes != 0)
            return VXP_OK;
    }
    const vxp_int3 shape = job.shape;
    if (along_y) {
        const Fields from = to;
        const Lines lines = {voxel_count(job) / shape.y, shape.y, shape.x};
        VXP_TRY(choose_target(engine, job, !along_z, Scratch::Fields, response, to));
        VXP_TRY(pass_along(engine, job.recipe, job.y, lines, from, to));
    }
    if (!along_z)
        return VXP_OK;
    const Lines lines = {voxel_count(job) / shape.z, shape.z, shape.y * shape.x};
    return pass_along(engine, job.recipe, job.z, lines, to, {{response, nullptr}, true});
}

bool first_pass_reads(const vxp_filtering &job)
{
    if (planes_suit(job))
        return job.type == VXP_F32 || job.type == VXP_U16;
    return job.type == VXP_F32 && is_packed(job);
}

} // namespace
} // namespace filters

vxp_status filter(Engine &engine, const vxp_filtering *job, float *response)
{
    using namespace filters;
    vxp_filtering readable = *job;
    if (!first_pass_reads(*job))
        VXP_TRY(copy_job<Copy::Converted>(engine, *job, nullptr, readable));
    int has_holes = 0;
    const bool is_integer = vxp_format_of(job->type).mantissa_bits == 0;
    VXP_TRY(run_passes(engine, readable, response, is_integer ? nullptr : &has_holes));
    if (has_holes == 0)
        return VXP_OK;
    VXP_TRY(run_passes(engine, vxp_hole_filtering(&readable), response, nullptr));
    VXP_TRY(copy_job<Copy::Filled>(engine, *job, response, readable));
    VXP_TRY(run_passes(engine, readable, response, nullptr));
    return launch_copy<Copy::Holes>(engine, *job, nullptr, response);
}

} // namespace vxp::gpu
