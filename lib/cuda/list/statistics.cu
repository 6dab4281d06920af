/* What an estimate of the noise needs. */
#include "cuda/sweep.cuh"

namespace vxp::gpu
{
namespace
{

/* The volume's voxels are the mask's bytes. */
__global__ void count_nonzero(const vxp_volume volume, const Sweep sweep,
                              unsigned long long *counts)
{
    using Stretch = Stretch<uint8_t>;
    if (block_id() >= sweep.blocks)
        return;
    const Stretch stretch(sweep, volume);
    unsigned nonzero = 0;
    stretch.for_each_run([&](int number, const auto &bytes) {
        const int length = stretch.length(stretch.start(number));
#pragma unroll
        for (int i = 0; i < Stretch::run_length; i++)
            nonzero += i < length && bytes[i] != 0;
    });
    claim_in_block(nonzero, [&](unsigned total) {
        return atomicAdd(&counts[stretch.item()], (unsigned long long)total);
    });
}

/* A block for each item, and a thread for each part of its sum. */
__global__ void median_mad_of_items(const vxp_median_mad_job job, vxp_median_mad *median_mads)
{
    __shared__ vxp_list_view sample;
    __shared__ vxp_median_mad median_mad;
    __shared__ double sums[VXP_DEVIATION_PARTS];
    const int64_t item = block_id();
    if (item >= job.items)
        return;
    if (threadIdx.x == 0) {
        sample = vxp_item_view(job.sample, item, job.item_voxels);
        median_mads[item] = median_mad = vxp_median_mad_of(&job, sample);
    }
    __syncthreads();
    if (!vxp_needs_mean_deviation(&median_mad))
        return;
    sums[threadIdx.x] = vxp_sum_deviations(&job, sample, median_mad.median, int(threadIdx.x));
    __syncthreads();
    if (threadIdx.x == 0)
        median_mads[item].mean_deviation = vxp_mean_of_parts(sums, sample.count);
}

} // namespace

vxp_status count_admitted(Engine &engine, const vxp_volume *volume, uint64_t *counts)
{
    const vxp_volume mask = {
        volume->mask, {}, volume->items, volume->shape, vxp_key_rule_of(VXP_U8, false)};
    const Sweep sweep(mask);
    const size_t size = mask.items * sizeof *counts;
    unsigned long long *totals = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work, mask.items, &totals));
    VXP_TRY(engine.set(totals, 0, size));
    count_nonzero<<<grid_for(sweep.blocks), Sweep::threads, 0, engine.queue()>>>(mask, sweep,
                                                                                 totals);
    VXP_TRY(engine.launched("counting a mask"));
    return engine.download(totals, size, counts);
}

vxp_status median_mad(Engine &engine, const vxp_median_mad_job *job, vxp_median_mad *median_mads)
{
    vxp_median_mad *results = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work, job->items, &results));
    median_mad_of_items<<<grid_for(job->items), VXP_DEVIATION_PARTS, 0, engine.queue()>>>(*job,
                                                                                          results);
    VXP_TRY(engine.launched("estimating the noise"));
    return engine.download(results, job->items * sizeof *results, median_mads);
}

} // namespace vxp::gpu
