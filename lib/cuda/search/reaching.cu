/* Listing and counting the voxels that reach a cutoff, in one plain read (sweep.cuh).
 * shared/cutoffs.h says why. As in a search, the kernel fills what room the list has and counts the
 * rest, and a read that overflows runs again. */
#include "cuda/kind.cuh"
#include "cuda/sweep.cuh"
#include "cuda/warp.cuh"
#include "shared/cutoffs.h"

namespace vxp::gpu
{
namespace
{

struct Counts {
    unsigned long long all, uncovered, listed;
};

struct Output {
    Counts *counts;
    int64_t *indices;
    uint64_t *values;
    int64_t capacity;
};

/* A bit for each key of a run that starts at `index`. */
template <class Key, int N>
__device__ unsigned reaching(const Key (&keys)[N], vxp_cutoff cutoff, int64_t index)
{
    const int last = int(vxp_min(vxp_max(cutoff.last - index, -1), N));
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < N; i++)
        bits |= unsigned(keys[i] > Key(cutoff.key) - (i <= last)) << i;
    return bits;
}

/* Where nothing but a voxel's key matters, counts a thread's voxels that are above one key, and
 * returns a bit for each of its runs that reaches another. */
template <class Kind>
__device__ unsigned prescan(const Stretch<typename Kind::Bits> &stretch, const vxp_key_rule &rule,
                            typename Kind::Key beaten, typename Kind::Key reached, unsigned &count)
{
    unsigned hot = 0;
    stretch.for_each_run([&](int number, const auto &elements) {
        typename Kind::Key highest = 0;
#pragma unroll
        for (int i = 0; i < Stretch<typename Kind::Bits>::run_length; i++) {
            const auto key = Kind::plain_key(rule, elements[i]);
            count += key > beaten;
            highest = max(highest, key);
        }
        hot |= unsigned(highest >= reached) << number / Sweep::threads;
    });
    return hot;
}

/* A bit for each of a thread's runs that is not wholly covered. They follow the index `first`. */
template <int Length>
__device__ unsigned uncovered_runs(const vxp_cutoffs &job, int64_t first, int64_t end)
{
    unsigned open = 0;
#pragma unroll
    for (int i = 0; i < Sweep::block_runs / Sweep::threads; i++) {
        const int64_t index = first + (i * Sweep::threads + int(threadIdx.x)) * Length;
        const uint64_t bits = ~vxp_covered(&job, vxp_min(index, end - 1)) & vxp_low_bits(Length);
        open |= unsigned(bits != 0) << i;
    }
    return open;
}

template <class Kind>
__global__ void __launch_bounds__(Sweep::threads, 4)
    collect_in_stretch(const vxp_cutoffs job, const Sweep sweep, const Output output)
{
    using Bits = typename Kind::Bits;
    using Key = typename Kind::Key;
    constexpr int length = Stretch<Bits>::run_length;
    __shared__ Counts block;
    __shared__ uint16_t hits[Sweep::block_runs]; /* of each hot run, a bit for each voxel to list */
    if (block_id() >= sweep.blocks)
        return;
    if (threadIdx.x == 0)
        block = {};
    __syncthreads();

    const vxp_volume &volume = job.volume;
    const Stretch<Bits> stretch(sweep, volume);
    const int64_t item = stretch.item();
    const vxp_item_cutoffs &cutoffs = job.items[item];
    const auto index_of = [&](vxp_int3 at) {
        return item * vxp_voxel_count(volume.shape) + vxp_index_of(volume.shape, at);
    };
    const bool has_full_runs =
        sweep.line_length % length == 0 ||
        (sweep.plane_lines == 1 && stretch.start(Sweep::block_runs).x <= sweep.line_length);
    const bool is_plain = volume.mask.data == nullptr && job.cover == nullptr &&
                          cutoffs.counted.last < 0 && has_full_runs;
    unsigned all = 0, listed = 0;
    unsigned hot = (1U << Sweep::block_runs / Sweep::threads) - 1;
    if (is_plain) {
        hot = prescan<Kind>(stretch, volume.keys, Key(cutoffs.counted.key), Key(cutoffs.listed.key),
                            all);
    } else if (job.lists_only && sweep.plane_lines == 1) {
        hot = uncovered_runs<length>(job, index_of(stretch.start(0)),
                                     volume.items * vxp_voxel_count(volume.shape));
    } else if (cutoffs.counted.last >= 0) {
        /* The item has its `top`, which few voxels reach, and lists nothing more. */
        unsigned unused = 0;
        hot = prescan<Kind>(stretch, volume.keys, 0, Key(cutoffs.counted.key), unused);
    }
    unsigned uncovered = all;
    for (unsigned left = hot; left != 0; left &= left - 1) {
        const int number = (__ffs(left) - 1) * Sweep::threads + int(threadIdx.x);
        const vxp_int3 at = stretch.start(number);
        hits[number] = 0;
        if (at.y >= sweep.plane_lines || at.x >= sweep.line_length)
            continue;
        const auto elements = load_run<length>(
            reinterpret_cast<const Bits *>(vxp_row(&volume.voxels, item, at.z, at.y)) + at.x,
            stretch.length(at));
        unsigned present = (1U << stretch.length(at)) - 1;
        if (volume.mask.data != nullptr) {
            const auto mask = load_run<length>(vxp_row(&volume.mask, item, at.z, at.y) + at.x,
                                               stretch.length(at));
#pragma unroll
            for (int i = 0; i < length; i++)
                present &= ~(unsigned(mask[i] == 0) << i);
        }
        const int64_t index = index_of(at);
        const unsigned open = present & ~unsigned(vxp_covered(&job, index));
        Key keys[length];
#pragma unroll
        for (int i = 0; i < length; i++)
            keys[i] = Kind::plain_key(volume.keys, elements[i]);
        const unsigned counted = is_plain ? 0 : reaching(keys, cutoffs.counted, index);
        const unsigned own = reaching(keys, cutoffs.listed, index) & open;
        all += __popc(counted & present);
        uncovered += __popc(counted & open);
        listed += __popc(own);
        hits[number] = uint16_t(own);
    }

    add_for_warp(&block.all, all);
    add_for_warp(&block.uncovered, uncovered);
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(&output.counts->all, block.all);
        atomicAdd(&output.counts->uncovered, block.uncovered);
    }
    /* A thread lists the runs that it has read. */
    int64_t place = claim_in_block(listed, [&](unsigned total) {
        return atomicAdd(&output.counts->listed, (unsigned long long)total);
    });
    if (listed == 0 || place + listed > output.capacity)
        return;
    for (unsigned left = hot; left != 0; left &= left - 1) {
        const int number = (__ffs(left) - 1) * Sweep::threads + int(threadIdx.x);
        for (unsigned own = hits[number]; own != 0; own &= own - 1, place++) {
            vxp_int3 at = stretch.start(number);
            at.x += __ffs(own) - 1;
            output.indices[place] = index_of(at);
            output.values[place] = vxp_voxel_bits(&volume, sizeof(Bits), item, at);
        }
    }
}

} // namespace

vxp_status collect_reaching(Engine &engine, const vxp_cutoffs *job, vxp_list *list,
                            vxp_cutoff_counts *counts)
{
    const Sweep sweep(job->volume);
    Output output;
    VXP_TRY(engine.reserve(Scratch::Counters, 1, &output.counts));
    /* Twice what the sample leads one to expect. */
    const int64_t voxels = vxp_voxel_count(job->volume.shape);
    int64_t room = job->volume.items * vxp_min(2 * VXP_CUTOFF_RANK * job->stride, voxels);
    for (;;) {
        VXP_TRY(vxp_list_reserve(&engine, list, list->count + room));
        output.indices = static_cast<int64_t *>(list->indices.data) + list->count;
        output.values = static_cast<uint64_t *>(list->values.data) + list->count;
        output.capacity = vxp_list_capacity(list) - list->count;
        VXP_TRY(engine.set(output.counts, 0, sizeof *output.counts));
        with_kind(job->volume.keys, [&](auto kind) {
            collect_in_stretch<decltype(kind)>
                <<<grid_for(sweep.blocks), Sweep::threads, 0, engine.queue()>>>(*job, sweep,
                                                                                output);
        });
        VXP_TRY(engine.launched("listing the strongest voxels"));
        Counts found;
        VXP_TRY(engine.download(output.counts, sizeof found, &found));
        room = int64_t(found.listed);
        if (room <= output.capacity) {
            list->count += room;
            list->in_index_order = false;
            *counts = {int64_t(found.all), int64_t(found.uncovered)};
            return VXP_OK;
        }
    }
}

} // namespace vxp::gpu
