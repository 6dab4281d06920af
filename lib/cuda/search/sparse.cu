/* The sparse method, for a small window when few voxels are above the threshold.
 *
 * A block reads 64 KiB of the volume in 16-byte runs (sweep.cuh), and queues in shared memory the
 * hot runs, whose maximum is above the threshold. That is a plain read, with no tile and no halo,
 * and for most blocks it is all. A thread then takes each voxel of a hot run, and compares it with
 * its six nearest neighbours. The few candidates left are checked against their windows in global
 * memory, a row a thread. Other blocks keep the memory busy meanwhile.
 *
 * A block with too much to check raises Counters::crowded. Those that start later see it and return
 * at once, and the host then runs a dense method. */
#include "cuda/search/direct.cuh"
#include "cuda/sweep.cuh"

namespace vxp::gpu
{
namespace
{

/* Past these, the methods that look at every voxel alike are faster. */
constexpr int most_window_voxels = 512;
constexpr int most_hot_runs = Sweep::block_runs / 4;
constexpr int most_candidates = Sweep::threads;
constexpr int most_looks = 16384; /* at the voxels of a block's candidates' windows */

struct Candidate {
    vxp_int3 voxel;
    uint64_t key;
    int beaten;
};

using Candidates = Queue<Candidate, most_candidates>;

__host__ __device__ int64_t window_voxels(const Job &job)
{
    return vxp_voxel_count({2 * job.radius.z + 1, 2 * job.radius.y + 1, 2 * job.radius.x + 1});
}

/* The block's threads share out the rows of the windows, and then list the unbeaten. */
template <int Size>
__device__ void verify_candidates(const Job &job, int64_t item, Candidates &candidates)
{
    const unsigned height = unsigned(2 * job.radius.y + 1);
    const unsigned rows = unsigned(2 * job.radius.z + 1) * height;
    for (unsigned work = threadIdx.x; work < candidates.count * rows; work += Sweep::threads) {
        Candidate &own = candidates.entries[work / rows];
        const vxp_box window = vxp_window(own.voxel, job.radius, job.volume.shape);
        const vxp_int3 first = {window.first.z + work % rows / height,
                                window.first.y + work % rows % height, window.first.x};
        if (vxp_box_contains(window, first) &&
            row_beats<Size>(job, item, first, int(vxp_box_shape(window).x), own.voxel, own.key))
            atomicExch(&own.beaten, 1);
    }
    __syncthreads();
    if (int(threadIdx.x) < candidates.count && candidates.entries[threadIdx.x].beaten == 0)
        job.put<Size>(job.claim(1), item, candidates.entries[threadIdx.x].voxel);
}

template <class Kind>
__global__ void __launch_bounds__(Sweep::threads, 4)
    search_stretch(const Job job, const Sweep sweep)
{
    using Stretch = Stretch<typename Kind::Bits>;
    constexpr int size = sizeof(typename Kind::Bits);
    __shared__ Queue<uint16_t, most_hot_runs> hot;
    __shared__ Candidates candidates;

    volatile int &crowded = job.counters->crowded;
    if (threadIdx.x == 0)
        hot.count = candidates.count = 0;
    if (__syncthreads_or(block_id() >= sweep.blocks || (threadIdx.x == 0 && crowded != 0)))
        return;

    const Stretch stretch(sweep, job.volume);
    const int64_t item = stretch.item();
    const auto threshold_key = typename Kind::Key(job.threshold_key(item));
    /* The weakest integer has the highest key of the opposite polarity. */
    const bool weakest_pass = job.volume.keys.weakest_pass;
    const auto all_ones = typename Kind::Key(vxp_low_bits(8 * size));
    vxp_key_rule polarity = job.volume.keys;
    polarity.flip ^= weakest_pass ? all_ones : 0;
    const auto warm = weakest_pass ? all_ones - 1 : threshold_key;
    stretch.for_each_run([&](int number, const auto &elements) {
        Highest<Kind> highest(polarity);
        highest.take(elements);
        if (highest.key() > warm)
            hot.push(uint16_t(number));
    });
    __syncthreads();

    const int hot_voxels = hot.overflowed() ? 0 : hot.count * Stretch::run_length;
    for (int hot_voxel = threadIdx.x; hot_voxel < hot_voxels; hot_voxel += Sweep::threads) {
        vxp_int3 at = stretch.start(hot.entries[hot_voxel / Stretch::run_length]);
        at.x += hot_voxel % Stretch::run_length;
        const uint64_t key =
            at.x < sweep.line_length ? vxp_voxel_key(&job.volume, size, item, at) : 0;
        if (key <= threshold_key || key > vxp_peak_ceiling(&job.volume.keys))
            continue;
        const vxp_int3 voxel = job.sites(vxp_index_of(job.volume.shape, at)).voxel;
        if (!loses_nearby<size>(job, item, voxel, key))
            candidates.push({voxel, key, 0});
    }
    __syncthreads();

    if (hot.overflowed() || candidates.overflowed() ||
        candidates.count * window_voxels(job) > most_looks) {
        if (threadIdx.x == 0)
            crowded = 1;
        return;
    }
    if (candidates.count > 0)
        verify_candidates<size>(job, item, candidates);
}

} // namespace

bool suits_sparse(const Job &job)
{
    const bool admits_all = job.volume.keys.infinity != 0 && job.threshold_keys == nullptr &&
                            job.lowest_threshold_key <= vxp_value_keys(&job.volume.keys).first;
    return !admits_all && window_voxels(job) <= most_window_voxels;
}

vxp_status search_sparse(Engine &engine, const Job &job)
{
    VXP_TRY(engine.set(job.counters, 0, sizeof *job.counters));
    const Sweep sweep(job.volume);
    with_kind(job.volume.keys, [&](auto kind) {
        search_stretch<decltype(kind)>
            <<<grid_for(sweep.blocks), Sweep::threads, 0, engine.queue()>>>(job, sweep);
    });
    return engine.launched("searching sparse data");
}

} // namespace vxp::gpu
