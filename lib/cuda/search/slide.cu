/* The sliding maximum, for radii up to 2 on any data.
 *
 * A block marches along z, or down an image, with one plane of its tile in shared memory, as keys
 * and with a halo. The next plane is fetched into registers while this one is searched, which hides
 * the loads' latency. What is needed of earlier planes stays in each thread's registers
 * (slide.cuh), so there is no halo in z but at the ends of a march.
 *
 * Dense data has millions of peaks. Each sets a bit in a bitmap, so that they contend for no
 * counter and come out in index order with no sort (peak_bitmap.cuh). Where plateaus are flooded,
 * the march also tells which peaks touch an equal voxel. Those are listed apart, so that no voxel
 * is read again for the others. */
#include "cuda/search/slide.cuh"

#include <voxpeak/cuda/march.cuh>

#include "cuda/search/peak_bitmap.cuh"
#include "cuda/search/tile_mask.cuh"
#include "cuda/warp.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int most_radius = 2;
constexpr int threads = 256;
constexpr int tile_height = patch_height * threads / warp_size;

/* On one multiprocessor: as many as leave a thread the registers that it needs. */
constexpr int resident_blocks(size_t element_size, int64_t radius)
{
    return element_size == 8 || radius > 1 ? 2 : 3;
}

struct Tiling {
    vxp_int3 count; /* of blocks in an item */
    int steps;      /* of a block */
    bool down;      /* a step goes to the next tile along y, not to the next plane */
};

/* A block gathers its tied peaks, and claims places for many at a time. */
constexpr int most_tied = 2048;
using TiedPeaks = Queue<int64_t, most_tied>;

/* The whole block calls this, with a barrier between it and any push. */
__device__ void hand_over(const Job &job, TiedPeaks &tied, int64_t *indices)
{
    const int count = tied.held();
    if (tied.overflowed())
        atomicExch(&job.counters->flood_gave_up, 1);
    const int64_t first = claim_in_block(threadIdx.x == 0 ? count : 0, [&](unsigned total) {
        return atomicAdd(&job.counters->tied, (unsigned long long)total);
    });
    for (int at = threadIdx.x; at < count && first + at < job.capacity; at += threads)
        indices[first + at] = tied.entries[at];
    if (threadIdx.x == 0)
        tied.count = 0;
}

template <class Kind, int R, bool FindsTies>
__global__ void __launch_bounds__(threads, resident_blocks(sizeof(typename Kind::Bits), R))
    slide_tile(const Job job, const Tiling tiling, const uint64_t *cutoffs, const PeakBitmap bitmap,
               int64_t *tied_indices)
{
    using Bits = typename Kind::Bits;
    using Key = typename Kind::Key;
    constexpr int height = tile_height + 2 * R;
    __shared__ __align__(16) Key tile[height * tile_pitch];
    __shared__ Queue<int64_t, FindsTies ? most_tied : 1> tied;

    __builtin_assume(blockDim.x == threads && blockDim.y == 1 && blockDim.z == 1);
    const int64_t item = block_id() / vxp_voxel_count(tiling.count);
    if (item >= job.volume.items || job.threshold_key(item) >= vxp_peak_ceiling(&job.volume.keys))
        return;
    const vxp_int3 at = vxp_voxel_of(tiling.count, block_id() % vxp_voxel_count(tiling.count));
    const vxp_volume &volume = job.volume;
    const int rz = int(job.radius.z);
    const int dz = tiling.down ? 0 : 1;
    const int dy = tiling.down ? tile_height : 0;
    const vxp_int3 origin = {at.z * (tiling.down ? 1 : tiling.steps),
                             at.y * (tiling.down ? tiling.steps : 1) * tile_height,
                             at.x * tile_width};
    const int steps =
        int(vxp_min(tiling.down ? vxp_divide_up(volume.shape.y - origin.y, tile_height)
                                : volume.shape.z - origin.z,
                    tiling.steps));
    const int y = threadIdx.x / warp_size * patch_height;
    const int x = lane_id() * patch_width;

    marching_tile<Bits, height, tile_pitch, threads> planes(
        {reinterpret_cast<const Bits *>(vxp_row(&volume.voxels, item, 0, 0)), volume.shape,
         volume.voxels.z_stride, volume.voxels.y_stride},
        origin.y - R, origin.x - margin);
    March<Key, R, FindsTies> march(job, job.threshold_key(item),
                                   cutoffs != nullptr ? cutoffs[item] : 0);
    /* Of the patch whose peaks a step settles, which lies radius.z behind the one that it reads. */
    int64_t first = job.index_of(item, {origin.z - 2 * rz, origin.y + y, origin.x + x});
    if (FindsTies && threadIdx.x == 0)
        tied.count = 0;
    planes.fetch(origin.z - rz);
    for (int step = -rz; step < steps + rz; step++) {
        planes.store(tile, Key(0), [&](Bits bits) { return Kind::search_key(volume.keys, bits); });
        __syncthreads();
        if constexpr (FindsTies)
            if (tied.count > most_tied / 2)
                hand_over(job, tied, tied_indices);
        if (tiling.down)
            planes.move(tile_height);
        planes.fetch(step + 1 < steps + rz ? origin.z + (step + 1) * dz : -1);
        if (volume.mask.data != nullptr)
            apply_mask<height, tile_pitch>(
                tile, volume, item,
                {origin.z + step * dz, origin.y + step * dy - R, origin.x - margin});
        unsigned peaks = march.step(tile + (y + R) * tile_pitch + margin + x, step < 0);
        __syncthreads();
        const unsigned ties = FindsTies ? peaks >> tied_shift : 0;
        peaks &= (1U << patch_voxels) - 1;
        while (peaks != 0) {
            const unsigned voxel = take_highest_bit(peaks);
            const int64_t index =
                first + voxel / patch_width * volume.shape.x + voxel % patch_width;
            if ((ties >> voxel & 1) != 0)
                tied.push(index);
            else
                bitmap.enter(index);
        }
        first += vxp_index_of(volume.shape, {dz, dy, 0});
    }
    if constexpr (FindsTies) {
        __syncthreads();
        hand_over(job, tied, tied_indices);
    }
    if (cutoffs != nullptr) {
        const unsigned passed_over = sum_through_lane(march.passed_over);
        if (lane_id() == warp_size - 1)
            atomicAdd(&job.counters->passed_over, (unsigned long long)passed_over);
    }
}

int64_t widest_radius(const Job &job)
{
    return vxp_max(vxp_max(job.radius.z, job.radius.y), job.radius.x);
}

/* Long marches read fewer planes twice, but a last wave of them can leave most of the GPU idle. */
Tiling tile_volume(const Engine &engine, const Job &job)
{
    constexpr int most_steps = 64;
    const vxp_int3 shape = job.volume.shape;
    vxp_int3 count = {shape.z, vxp_divide_up(shape.y, tile_height),
                      vxp_divide_up(shape.x, tile_width)};
    const bool down = job.radius.z == 0 && count.y > count.z;
    int64_t &length = down ? count.y : count.z;
    const int64_t lines = job.volume.items * vxp_voxel_count(count) / length;
    const int64_t wave =
        engine.multiprocessors * resident_blocks(job.volume.keys.size, widest_radius(job));
    const auto cost = [&](int steps) {
        return vxp_divide_up(lines * vxp_divide_up(length, steps), wave) *
               (steps + 2 * job.radius.z + 1);
    };
    int best = 1;
    for (int steps = 2; steps <= vxp_min(most_steps, length); steps++)
        best = cost(steps) < cost(best) ? steps : best;
    length = vxp_divide_up(length, best);
    return {count, best, down};
}

} // namespace

bool suits_slide(const Job &job)
{
    return widest_radius(job) <= most_radius;
}

vxp_status slide(Engine &engine, const Job &job)
{
    const Tiling tiling = tile_volume(engine, job);
    const dim3 grid = grid_for(job.volume.items * vxp_voxel_count(tiling.count));
    const uint64_t *cutoffs = nullptr;
    VXP_TRY(find_top_cutoffs(engine, job, &cutoffs));
    return list_by_bitmap(engine, job, [&](const PeakBitmap &bitmap) {
        with_kind(job.volume.keys, [&](auto kind) {
            const auto kernel = widest_radius(job) <= 1
                                    ? slide_tile<decltype(kind), 1, false>
                                    : slide_tile<decltype(kind), most_radius, false>;
            kernel<<<grid, threads, 0, engine.queue()>>>(job, tiling, cutoffs, bitmap, nullptr);
        });
        return engine.launched("sliding the window");
    });
}

vxp_status slide_and_flood(Engine &engine, const Job &job, const Flood &flood)
{
    const Tiling tiling = tile_volume(engine, job);
    const dim3 grid = grid_for(job.volume.items * vxp_voxel_count(tiling.count));
    return list_by_bitmap(engine, job, [&](const PeakBitmap &bitmap) {
        with_kind(job.volume.keys, [&](auto kind) {
            slide_tile<decltype(kind), 1, true>
                <<<grid, threads, 0, engine.queue()>>>(job, tiling, nullptr, bitmap, flood.indices);
        });
        VXP_TRY(engine.launched("sliding the window"));
        return flood_into_bitmap(engine, job, flood, bitmap);
    });
}

} // namespace vxp::gpu
