/* Sifting: where few voxels are above the bar, one plain read finds them, and each is then checked
 * against its window directly. Other blocks keep the memory busy meanwhile. */
#include "cuda/direct.cuh"
#include "cuda/sweep.cuh"

namespace vxp::gpu
{
namespace
{

/* Past these, the methods that look at every voxel alike are faster. */
constexpr int most_window_voxels = 512;
constexpr int most_hot_runs = Sweep::block_runs / 4;
constexpr int most_finalists = 128;

struct Finalist {
    vxp_int3 voxel;
    uint64_t key;
};

template <class Kind>
__global__ void __launch_bounds__(Sweep::threads, 4) sift_stretch(const Job job, const Sweep sweep)
{
    using Stretch = Stretch<typename Kind::Bits>;
    constexpr int size = sizeof(typename Kind::Bits);
    __shared__ Queue<uint16_t, most_hot_runs> hot;
    __shared__ Queue<Finalist, most_finalists> finalists;

    volatile int &crowded = job.tally->crowded;
    if (threadIdx.x == 0)
        hot.count = finalists.count = 0;
    if (__syncthreads_or(block_id() >= sweep.blocks || (threadIdx.x == 0 && crowded != 0)))
        return;

    const Stretch stretch(sweep, job.volume);
    const int64_t item = stretch.item();
    const auto bar = typename Kind::Key(job.bar(item));
    stretch.for_each_run([&](int number, const auto &elements) {
        Highest<Kind> highest(job.volume.keys);
        highest.take(elements);
        if (highest.key() > bar)
            hot.push(uint16_t(number));
    });
    __syncthreads();

    const int suspects = hot.overflowed() ? 0 : hot.count * Stretch::run_length;
    for (int suspect = threadIdx.x; suspect < suspects; suspect += Sweep::threads) {
        vxp_int3 at = stretch.start(hot.entries[suspect / Stretch::run_length]);
        at.x += suspect % Stretch::run_length;
        const uint64_t key =
            at.x < sweep.line_length ? vxp_voxel_key(&job.volume, size, item, at) : 0;
        if (key <= bar)
            continue;
        const vxp_int3 voxel = vxp_voxel_of(job.volume.shape, vxp_index_of(job.volume.shape, at));
        if (!loses_nearby<size>(job, item, voxel, key))
            finalists.push({voxel, key});
    }
    __syncthreads();

    if (hot.overflowed() || finalists.overflowed()) {
        if (threadIdx.x == 0)
            crowded = 1;
        return;
    }
    for (int i = threadIdx.x / warp_size; i < finalists.count; i += Sweep::threads / warp_size) {
        const Finalist finalist = finalists.entries[i];
        const vxp_box window = vxp_window(finalist.voxel, job.radius, job.volume.shape);
        if (!box_beats<size>(job, item, window, finalist.voxel, finalist.key) && lane_id() == 0)
            job.put<size>(job.claim(1), item, finalist.voxel);
    }
}

} // namespace

bool suits_sift(const Job &job)
{
    const vxp_int3 window = {2 * job.radius.z + 1, 2 * job.radius.y + 1, 2 * job.radius.x + 1};
    const bool admits_all =
        job.volume.keys.weakest_pass || (job.volume.keys.infinity != 0 && job.bars == nullptr &&
                                         job.only_bar <= vxp_value_keys(&job.volume.keys).first);
    return !admits_all && vxp_voxel_count(window) <= most_window_voxels;
}

vxp_status sift(Engine &engine, const Job &job)
{
    const Sweep sweep(job.volume);
    with_kind(job.volume.keys, [&](auto kind) {
        sift_stretch<decltype(kind)>
            <<<grid_for(sweep.blocks), Sweep::threads, 0, engine.queue()>>>(job, sweep);
    });
    return engine.launched("sifting for peaks");
}

} // namespace vxp::gpu
