/* Sifting: where few voxels are above the bar, one plain read finds them, and each is then checked
 * against its window directly. Other blocks keep the memory busy meanwhile. */
#include "cuda/job.cuh"
#include "cuda/kind.cuh"
#include "cuda/sweep.cuh"

namespace vxp::gpu
{
namespace
{

/* Past these, the methods that look at every voxel alike are faster. */
constexpr int most_window_voxels = 512;
constexpr int most_hot_runs = Sweep::block_runs / 4;
constexpr int most_finalists = 128;

/* A list in shared memory that counts what it has no room for. */
template <class T, int Capacity>
struct Queue {
    int count;
    T entries[Capacity];

    __device__ void push(const T &entry)
    {
        const int place = atomicAdd(&count, 1);
        if (place < Capacity)
            entries[place] = entry;
    }
    __device__ bool overflowed() const { return count > Capacity; }
};

struct Finalist {
    vxp_int3 voxel;
    uint64_t key;
};

/* All are loaded before any is looked at, so that the waits overlap. */
template <int Size, int Count>
__device__ bool any_beats(const Job &job, int64_t item, const vxp_int3 (&others)[Count],
                          vxp_int3 voxel, uint64_t key)
{
    uint64_t bits[Count];
#pragma unroll
    for (int i = 0; i < Count; i++)
        bits[i] = vxp_voxel_bits(&job.volume, Size, item, others[i]);
    bool beaten = false;
#pragma unroll
    for (int i = 0; i < Count; i++)
        beaten |= job.beats<Size>(item, others[i], bits[i], voxel, key);
    return beaten;
}

/* Whether one of the six nearest voxels wins. Along a slope one does, so few get past this. */
template <int Size>
__device__ bool loses_nearby(const Job &job, int64_t item, vxp_int3 voxel, uint64_t key)
{
    const vxp_box window = vxp_window(voxel, job.radius, job.volume.shape);
    const vxp_int3 before = {vxp_max(voxel.z - 1, window.first.z),
                             vxp_max(voxel.y - 1, window.first.y),
                             vxp_max(voxel.x - 1, window.first.x)};
    const vxp_int3 after = {vxp_min(voxel.z + 1, window.last.z),
                            vxp_min(voxel.y + 1, window.last.y),
                            vxp_min(voxel.x + 1, window.last.x)};
    const vxp_int3 in_row[] = {{voxel.z, voxel.y, before.x}, {voxel.z, voxel.y, after.x}};
    const vxp_int3 in_other_rows[] = {{voxel.z, before.y, voxel.x},
                                      {voxel.z, after.y, voxel.x},
                                      {before.z, voxel.y, voxel.x},
                                      {after.z, voxel.y, voxel.x}};
    return any_beats<Size>(job, item, in_row, voxel, key) ||
           any_beats<Size>(job, item, in_other_rows, voxel, key);
}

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
        if (!job.box_beats<size>(item, window, finalist.voxel, finalist.key) && lane_id() == 0)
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
