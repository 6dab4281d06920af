/* Filters on the GPU: choosing the passes, and dealing with holes.
 *
 * A separable filter is bound by its trips through memory. With short taps, x and y share one
 * kernel (planes.cu) and z takes a second (lines.cu). Longer taps take a kernel for each axis.
 *
 * Holes, which are voxels that are not finite, are rare, so no pass is spent on looking for them.
 * The first kernel raises a flag if it meets one, and the later ones then return at once. Only then
 * are the holes filled with local means in a copy, that copy filtered, and NaN written back. */
#include "cuda/filter/filter.cuh"
#include "cuda/warp.cuh"

namespace vxp::gpu
{
namespace filters
{
namespace
{

/* What copying needs to fill the holes. Without `means`, it leaves them. */
struct Filling {
    const float *means;
    uint32_t *holes; /* gets a bit for each voxel */
};

__global__ void __launch_bounds__(threads, 4)
    copy_voxels(const vxp_filtering job, bool packed, const Filling filling, float *copy)
{
    __shared__ HoleQueue holes;
    holes.clear();
    const int64_t first = block_id() * block_voxels;
    if (first >= voxel_count(job))
        return;
    const int count = int(vxp_min(voxel_count(job) - first, block_voxels));
    float voxels[voxels_per_thread];
    read_voxels(job, packed, first + threadIdx.x, voxels);
    bool is_hole[voxels_per_thread];
#pragma unroll
    for (int i = 0; i < voxels_per_thread; i++) {
        const int at = i * threads + threadIdx.x;
        is_hole[i] = filling.means != nullptr && at < count && vxp_is_hole(voxels[i]);
        if (is_hole[i])
            voxels[i] = filling.means[first + at];
    }
#pragma unroll
    for (int i = 0; i < voxels_per_thread; i++) {
        const int at = i * threads + threadIdx.x;
        if (at < count)
            copy[first + at] = voxels[i];
        if (filling.means == nullptr)
            continue;
        const unsigned word = __ballot_sync(all_lanes, is_hole[i]);
        if (lane_id() == 0 && at < count)
            filling.holes[(first + at) / warp_size] = word;
        if (is_hole[i] && voxels[i] != 0) /* deep in a hole, the mean is 0 and stands */
            holes.push(uint16_t(at));
    }
    holes.for_each(job.shape, first, [&](int64_t index, int64_t item, vxp_int3 at) {
        copy[index] = vxp_hole_value(&job, item, at, filling.means[index], VXP_MEAN_ROUNDING);
    });
}

/* A thread reads a word, and its warp writes each word's holes side by side. */
__global__ void restore_holes(const uint32_t *holes, int64_t words, float *response)
{
    const unsigned own = global_id() < words ? holes[global_id()] : 0;
    float *voxels = response + (global_id() - lane_id()) * warp_size + lane_id();
    any_chosen_lane(own != 0, [&](int lane) {
        if ((__shfl_sync(all_lanes, own, lane) >> lane_id() & 1) != 0)
            voxels[lane * warp_size] = vxp_float_from_bits(VXP_NAN_BITS);
        return false;
    });
}

/* Makes `copy` the same job, over a packed float32 copy of the voxels in scratch memory. */
vxp_status copy_job(Engine &engine, const vxp_filtering &job, Filling filling, vxp_filtering &copy)
{
    float *voxels = nullptr;
    VXP_TRY(engine.reserve(Scratch::Voxels, voxel_count(job), &voxels));
    const int64_t row = job.shape.x * int64_t(sizeof(float));
    copy = job;
    copy.type = VXP_F32;
    copy.voxels = {reinterpret_cast<const char *>(voxels), job.shape.z * job.shape.y * row,
                   job.shape.y * row, row};
    const dim3 grid = grid_of_threads(voxel_count(job), block_voxels);
    copy_voxels<<<grid, threads, 0, engine.queue()>>>(job, is_packed(job), filling, voxels);
    return engine.launched("copying a filter's voxels");
}

/* Where a pass writes: to `response` if it is the last, and otherwise to scratch memory. */
vxp_status choose_target(Engine &engine, const vxp_filtering &job, bool is_last, Scratch slot,
                         float *response, Target &to)
{
    to = {{response, nullptr}, is_last, {}};
    if (is_last)
        return VXP_OK;
    const bool two = has_b(job.recipe);
    VXP_TRY(engine.reserve(slot, (two ? 2 : 1) * voxel_count(job), &to.a));
    to.b = two ? to.a + voxel_count(job) : nullptr;
    return VXP_OK;
}

/* The job's voxels are as its first pass needs them. Unless `has_holes` is null, it looks for
 * holes, and leaves rubbish if there are any. */
vxp_status run_passes(Engine &engine, const vxp_filtering &job, float *response, int *has_holes)
{
    const bool fused = planes_suit(job);
    const bool along_y = !fused && job.y.second.radius > 0;
    const bool along_z = job.z.second.radius > 0;
    HoleFlag holes;
    VXP_TRY(lower_flag(engine, holes));
    Target to;
    VXP_TRY(choose_target(engine, job, !along_y && !along_z, Scratch::Work, response, to));
    const vxp_int3 shape = job.shape;
    if (fused && to.is_last)
        VXP_TRY(
            to.segments.open(engine, job.segments, voxel_count(job) / shape.y, shape.y, shape.x));
    VXP_TRY(fused ? pass_over_planes(engine, job, to, holes)
                  : pass_along_rows(engine, job, to, holes));
    /* The other passes are queued before the host learns of holes, so that the GPU never waits. */
    if (has_holes != nullptr)
        VXP_TRY(engine.check(cudaEventRecord(engine.delivered, engine.queue()), "filtering"));
    const int *watched = has_holes != nullptr ? holes.on_device : nullptr;
    if (along_y) {
        const Fields from = to;
        const Lines lines = {voxel_count(job) / shape.y, shape.y, shape.x, watched};
        VXP_TRY(choose_target(engine, job, !along_z, Scratch::Fields, response, to));
        VXP_TRY(pass_along(engine, job.recipe, job.y, lines, from, to,
                           along_z ? nullptr : job.segments));
    }
    if (along_z) {
        const Lines lines = {voxel_count(job) / shape.z, shape.z, shape.y * shape.x, watched};
        VXP_TRY(pass_along(engine, job.recipe, job.z, lines, to, {{response, nullptr}, true, {}},
                           job.segments));
    }
    if (has_holes != nullptr) {
        VXP_TRY(engine.check(cudaEventSynchronize(engine.delivered), "filtering"));
        *has_holes = *holes.on_host;
    }
    engine.is_flag_down = has_holes == nullptr || *has_holes == 0;
    return VXP_OK;
}

bool first_pass_reads(const vxp_filtering &job)
{
    if (planes_suit(job))
        return job.type == VXP_F32 || job.type == VXP_U16 || job.type == VXP_U8;
    return job.type == VXP_F32 && is_packed(job);
}

} // namespace
} // namespace filters

vxp_status filter(Engine &engine, const vxp_filtering *job, float *response)
{
    using namespace filters;
    vxp_filtering readable = *job;
    if (!first_pass_reads(*job))
        VXP_TRY(copy_job(engine, *job, {}, readable));
    int has_holes = 0;
    const bool is_integer = vxp_format_of(job->type).mantissa_bits == 0;
    VXP_TRY(run_passes(engine, readable, response, is_integer ? nullptr : &has_holes));
    if (has_holes == 0)
        return VXP_OK;
    VXP_TRY(run_passes(engine, vxp_hole_filtering(&readable), response, nullptr));
    const int64_t words = vxp_divide_up(voxel_count(*job), warp_size);
    uint32_t *holes = nullptr;
    VXP_TRY(engine.reserve(Scratch::Holes, words, &holes));
    VXP_TRY(copy_job(engine, *job, {response, holes}, readable));
    VXP_TRY(run_passes(engine, readable, response, nullptr));
    restore_holes<<<grid_of_threads(words, threads), threads, 0, engine.queue()>>>(holes, words,
                                                                                   response);
    return engine.launched("restoring holes");
}

} // namespace vxp::gpu
