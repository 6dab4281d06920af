/* The steps that go through a list with a thread for each peak. Their rules are in shared/. */
#include <utility>

#include <voxpeak/cuda/run.cuh>

#include "cuda/warp.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 256;
/* Where a thread walks a whole window, small blocks spread a short list over the GPU. */
constexpr int walking_threads = 64;
constexpr int most_for_a_bucket = 8;

/* Up to this, a thread for each peak would leave the GPU waiting on a few long walks. */
constexpr int64_t most_peaks_for_warps = 65536;

/* `Lanes` threads share a choice: one, or a warp. */
template <int Lanes>
__global__ void pick_choices(const vxp_picking job, unsigned long long *count, int64_t *indices,
                             uint64_t *values)
{
    const int64_t choice = global_id() / Lanes;
    int64_t index = 0;
    uint64_t bits = 0;
    bool picked = choice < vxp_pick_choices(&job) &&
                  vxp_pick(&job, choice, {lane_id() % Lanes, Lanes}, &index, &bits);
    if constexpr (Lanes > 1)
        picked = __all_sync(all_lanes, picked) && lane_id() == 0;
    const int64_t place = claim_in_block(
        picked, [&](unsigned total) { return atomicAdd(count, (unsigned long long)total); });
    if (picked) {
        indices[place] = index;
        values[place] = bits;
    }
}

/* A thread enters only the strongest of a few peaks in a row. Leaving some out can only lower a
 * cutoff, which keeps more peaks and changes nothing. */
__global__ void fill_buckets(const vxp_thinning job, int few, unsigned long long *buckets)
{
    const int64_t first = global_id() * few;
    if (first >= job.peaks.count)
        return;
    const auto values = load_run<most_for_a_bucket>(job.peaks.values + first,
                                                    int(vxp_min(job.peaks.count - first, few)));
    int strongest = 0;
    unsigned long long key = vxp_key(&job.volume.keys, values[0]);
#pragma unroll
    for (int i = 1; i < most_for_a_bucket; i++) {
        const uint64_t own = vxp_key(&job.volume.keys, values[i]);
        strongest = own > key ? i : strongest;
        key = own > key ? own : key;
    }
    unsigned long long *bucket =
        &buckets[vxp_bucket_of(&job, job.peaks.indices[first + strongest])];
    if (key > *bucket)
        atomicMax(bucket, key);
}

/* A block settles one item's cutoff, three bits at a time: each warp tries one digit. */
__global__ void __launch_bounds__(threads)
    find_cutoffs(const vxp_thinning job, const uint64_t *buckets, uint64_t *cutoffs)
{
    constexpr int digit_bits = 3;
    static_assert(warp_size << digit_bits == threads);
    const int64_t item = block_id();
    if (item >= job.volume.items)
        return;
    const int count = 1 << job.bucket_bits;
    const uint64_t *keys = buckets + item * count;
    const uint64_t digit = threadIdx.x / warp_size;
    uint64_t cutoff = 0;
    for (int left = 8 * job.volume.keys.size; left > 0; left -= digit_bits) {
        const int shift = max(left - digit_bits, 0);
        const uint64_t tried = cutoff | digit << shift;
        unsigned reaching = 0;
#pragma unroll 8
        for (int at = lane_id(); at < count; at += warp_size)
            reaching += keys[at] >= tried;
        const bool enough = sum_through_lane(reaching) >= job.top && lane_id() == warp_size - 1;
        const int digits =
            __syncthreads_count(enough && digit != 0 && digit >> (left - shift) == 0);
        cutoff |= uint64_t(digits) << shift;
    }
    if (threadIdx.x == 0)
        cutoffs[item] = cutoff;
}

/* A kernel for each rule, so that a light one does not get the registers of the heaviest. */
template <int Rule>
__global__ void describe_peaks(const vxp_peak_job job)
{
    if (global_id() < job.peaks.count)
        vxp_apply_rule(vxp_rule(Rule), &job, global_id());
}

template <int... Rules>
auto kernel_for(vxp_rule rule, std::integer_sequence<int, Rules...>)
{
    void (*const kernels[])(vxp_peak_job) = {describe_peaks<Rules>...};
    return kernels[rule];
}

} // namespace

vxp_status pick(Engine &engine, const vxp_picking *job, vxp_list *list)
{
    unsigned long long *count = nullptr;
    VXP_TRY(engine.reserve(Scratch::Counters, 1, &count));
    VXP_TRY(engine.set(count, 0, sizeof *count));
    const bool walks = job->rule == VXP_PICK_FOOTPRINT;
    const int lanes = walks && job->peaks.count <= most_peaks_for_warps ? warp_size : 1;
    const int block = walks ? walking_threads : threads;
    const auto kernel = lanes > 1 ? pick_choices<warp_size> : pick_choices<1>;
    kernel<<<grid_of_threads(vxp_pick_choices(job) * lanes, block), block, 0, engine.queue()>>>(
        *job, count, static_cast<int64_t *>(list->indices.data),
        static_cast<uint64_t *>(list->values.data));
    VXP_TRY(engine.launched("picking from a list"));
    list->in_index_order = false;
    return engine.download(count, sizeof list->count, &list->count);
}

vxp_status cutoffs(Engine &engine, const vxp_thinning *job, uint64_t *buckets, uint64_t *cutoffs)
{
    VXP_TRY(engine.set(buckets, 0, (job->volume.items << job->bucket_bits) * sizeof *buckets));
    /* Buckets must not stay empty for it. */
    const int64_t for_each = (job->peaks.count >> job->bucket_bits) / job->volume.items;
    const int few = for_each >= 4 * most_for_a_bucket ? most_for_a_bucket : 1;
    fill_buckets<<<grid_of_threads(vxp_divide_up(job->peaks.count, few), threads), threads, 0,
                   engine.queue()>>>(*job, few, reinterpret_cast<unsigned long long *>(buckets));
    return rank_buckets(engine, *job, buckets, cutoffs);
}

vxp_status rank_buckets(Engine &engine, const vxp_thinning &job, const uint64_t *buckets,
                        uint64_t *cutoffs)
{
    find_cutoffs<<<grid_for(job.volume.items), threads, 0, engine.queue()>>>(job, buckets, cutoffs);
    return engine.launched("finding the strongest peaks");
}

vxp_status describe(Engine &engine, vxp_rule rule, const vxp_peak_job *job)
{
    if (rule == VXP_RULE_FIT)
        return fit(engine, job);
    const auto kernel = kernel_for(rule, std::make_integer_sequence<int, VXP_RULE_COUNT>());
    kernel<<<grid_of_threads(job->peaks.count, walking_threads), walking_threads, 0,
             engine.queue()>>>(*job);
    return engine.launched("describing peaks");
}

} // namespace vxp::gpu
