/* Sliding: a block marches along z with a tile of keys and its halo in shared memory.
 *
 * A window splits into the voxels before and after its centre in the row, the rows before and after
 * in the plane, and the planes before and after. The maxima of rows and planes are shared between
 * neighbouring voxels, and telling before from after settles ties at no further cost. */
#include <voxpeak/cuda/march.cuh>

#include "cuda/census.cuh"
#include "cuda/warp.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int most_radius = 2;

/* A thread has a patch of voxels in each plane, and a warp's patches lie side by side. */
constexpr int patch_width = 4;
constexpr int patch_height = 3;
constexpr int patch_voxels = patch_width * patch_height;
constexpr int threads = 256;
constexpr int tile_width = patch_width * warp_size;
constexpr int tile_height = patch_height * threads / warp_size;
constexpr int margin = patch_width; /* the halo along x, widened to keep loads aligned */
constexpr int tile_pitch = tile_width + 2 * margin;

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

/* One thread's march, for radii of at most R. A set of its voxels is a bit for each. */
template <class Key, int R>
class March
{
public:
    __device__ March(const Job &job, uint64_t bar, uint64_t cutoff)
        : rz_(int(job.radius.z)), ry_(int(job.radius.y)), rx_(int(job.radius.x)), ties_(job.ties),
          bar_(Key(bar)), cutoff_(Key(cutoff)), weakest_pass_(job.volume.keys.weakest_pass)
    {
    }

    /* Takes the next plane, and returns the peaks of the one that lies radius.z before it. A plane
     * of the halo has none of its own. */
    __device__ unsigned step(const Key *patch, bool is_halo)
    {
        Key maxima[patch_voxels];
        /* Constant radii and ties save nearly half of the instructions, and these are common. */
        unsigned hopeful = 0;
        if (ry_ != R || rx_ != R)
            hopeful = weigh_plane<false>(patch, ry_, rx_, maxima);
        else if (ties_ == VXP_TIES_LAST)
            hopeful = weigh_plane<true>(patch, R, R, maxima);
        else
            hopeful = weigh_plane<false>(patch, R, R, maxima);
        if (is_halo)
            hopeful = 0;
        if (weakest_pass_)
            hopeful &= where([&](int voxel) { return maxima[voxel] == VXP_WEAKEST_KEY; });
        if (rz_ == 0)
            return reaching_cutoff(hopeful, maxima);
        return rz_ == 1 ? settle<1>(hopeful, maxima) : settle<R>(hopeful, maxima);
    }

    unsigned passed_over = 0; /* peaks under the cutoff */

private:
    template <class Test>
    static __device__ __forceinline__ unsigned where(Test test)
    {
        unsigned voxels = 0;
#pragma unroll
        for (int voxel = 0; voxel < patch_voxels; voxel++)
            if (test(voxel))
                voxels |= 1U << voxel;
        return voxels;
    }

    __device__ __forceinline__ unsigned reaching_cutoff(unsigned peaks,
                                                        const Key (&keys)[patch_voxels])
    {
        if (cutoff_ == 0)
            return peaks;
        const unsigned strong = where([&](int voxel) { return keys[voxel] >= cutoff_; });
        passed_over += __popc(peaks & ~strong);
        return peaks & strong;
    }

    /* The highest of the `radius` keys from at(step) on, away from at(0); 0 if there are none. */
    template <class At>
    static __device__ __forceinline__ Key highest_beside(int radius, int step, At at)
    {
        Key highest = 0;
#pragma unroll
        for (int d = 1; d <= R; d++)
            highest = max(highest, d <= radius ? at(d * step) : Key(0));
        return highest;
    }

    /* Returns the voxels that nothing in this plane or an earlier one beats, and writes each
     * window's maximum in this plane. */
    template <bool LastWins>
    __device__ __forceinline__ unsigned weigh_plane(const Key *patch, int ry, int rx,
                                                    Key (&maxima)[patch_voxels]) const
    {
        struct {
            Key left, centre, right, all;
        } rows[patch_height + 2 * R][patch_width];
#pragma unroll
        for (int y = 0; y < patch_height + 2 * R; y++) {
            const Key *row = patch + (y - R) * tile_pitch;
            const auto left = load_aligned_run<R>(row - R);
            const auto own = load_aligned_run<patch_width>(row);
            const auto right = load_aligned_run<R>(row + patch_width);
#pragma unroll
            for (int x = 0; x < patch_width; x++) {
                const auto at = [&](int d) {
                    return x + d < 0             ? left[x + d + R]
                           : x + d < patch_width ? own[x + d]
                                                 : right[x + d - patch_width];
                };
                auto &sides = rows[y][x];
                sides = {highest_beside(rx, -1, at), own[x], highest_beside(rx, 1, at), 0};
                sides.all = max(max(sides.left, sides.right), sides.centre);
            }
        }
        return where([&](int voxel) {
            const int y = voxel / patch_width + R;
            const auto at = [&](int d) { return rows[y + d][voxel % patch_width].all; };
            const auto &own = rows[y][voxel % patch_width];
            const Key above = highest_beside(ry, -1, at);
            const Key below = highest_beside(ry, 1, at);
            maxima[voxel] = max(max(above, below), own.all);
            Key before = max(own.left, above);
#pragma unroll
            for (int d = 0; d < R; d++)
                before = max(before, earlier_maxima_[d][voxel]);
            const Key after = max(own.right, below);
            if (LastWins)
                return (before <= own.centre) & (max(after, bar_) < own.centre);
            return (own.centre > bar_) & (before <= own.centre - vxp_tie_beats(ties_, false)) &
                   (after <= own.centre - vxp_tie_beats(ties_, true));
        });
    }

    /* Returns the peaks of the plane that lies RadiusZ back, and remembers this one. A voxel that
     * is still hopeful has its window's maximum in its plane for a key. */
    template <int RadiusZ>
    __device__ __forceinline__ unsigned settle(unsigned hopeful, const Key (&maxima)[patch_voxels])
    {
        unsigned peaks =
            waiting_[RadiusZ - 1] & where([&](int voxel) {
                Key after = maxima[voxel];
#pragma unroll
                for (int d = 0; d < RadiusZ - 1; d++)
                    after = max(after, earlier_maxima_[d][voxel]);
                return after <= earlier_maxima_[RadiusZ - 1][voxel] - vxp_tie_beats(ties_, true);
            });
        peaks = reaching_cutoff(peaks, earlier_maxima_[RadiusZ - 1]);
#pragma unroll
        for (int d = RadiusZ - 1; d >= 0; d--) {
            waiting_[d] = d > 0 ? waiting_[max(d - 1, 0)] : hopeful;
#pragma unroll
            for (int at = 0; at < patch_voxels; at++)
                earlier_maxima_[d][at] = d > 0 ? earlier_maxima_[max(d - 1, 0)][at] : maxima[at];
        }
        return peaks;
    }

    const int rz_, ry_, rx_;
    const vxp_ties ties_;
    const Key bar_, cutoff_;
    const bool weakest_pass_;
    Key earlier_maxima_[R][patch_voxels] = {}; /* nearest plane first; 0 past radius.z */
    unsigned waiting_[R] = {};                 /* their hopeful voxels */
};

/* Zeroes the keys of a loaded tile where the mask says so, and waits until that is done. */
template <int Height, class Key>
__device__ void apply_mask(Key *tile, const vxp_volume &volume, int64_t item, vxp_int3 origin)
{
#pragma unroll 1
    for (int i = threadIdx.x; i < Height * tile_pitch; i += threads) {
        const vxp_int3 voxel = {origin.z, origin.y + i / tile_pitch, origin.x + i % tile_pitch};
        /* A key that is not 0 is inside the volume. */
        if (tile[i] != 0 && vxp_is_masked_out(&volume, item, voxel))
            tile[i] = 0;
    }
    __syncthreads();
}

template <class Kind, int R>
__global__ void __launch_bounds__(threads, resident_blocks(sizeof(typename Kind::Bits), R))
    slide_tile(const Job job, const Tiling tiling, const uint64_t *cutoffs, const Census census)
{
    using Bits = typename Kind::Bits;
    using Key = typename Kind::Key;
    constexpr int height = tile_height + 2 * R;
    __shared__ __align__(16) Key tile[height * tile_pitch];

    __builtin_assume(blockDim.x == threads && blockDim.y == 1 && blockDim.z == 1);
    const int64_t item = block_id() / vxp_voxel_count(tiling.count);
    if (item >= job.volume.items || job.bar(item) >= vxp_peak_ceiling(&job.volume.keys))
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
    March<Key, R> march(job, job.bar(item), cutoffs != nullptr ? cutoffs[item] : 0);
    /* Of the patch whose peaks a step settles, which lies radius.z behind the one that it reads. */
    int64_t first = job.index_of(item, {origin.z - 2 * rz, origin.y + y, origin.x + x});
    planes.fetch(origin.z - rz);
    for (int step = -rz; step < steps + rz; step++) {
        planes.store(tile, Key(0), [&](Bits bits) { return Kind::search_key(volume.keys, bits); });
        __syncthreads();
        if (tiling.down)
            planes.move(tile_height);
        planes.fetch(step + 1 < steps + rz ? origin.z + (step + 1) * dz : -1);
        if (volume.mask.data != nullptr)
            apply_mask<height>(tile, volume, item,
                               {origin.z + step * dz, origin.y + step * dy - R, origin.x - margin});
        unsigned peaks = march.step(tile + (y + R) * tile_pitch + margin + x, step < 0);
        __syncthreads();
        while (peaks != 0) {
            const unsigned voxel = take_highest_bit(peaks);
            census.enter(first + voxel / patch_width * volume.shape.x + voxel % patch_width);
        }
        first += vxp_index_of(volume.shape, {dz, dy, 0});
    }
    if (cutoffs != nullptr) {
        const unsigned passed_over = sum_through_lane(march.passed_over);
        if (lane_id() == warp_size - 1)
            atomicAdd(&job.tally->passed_over, (unsigned long long)passed_over);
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
    VXP_TRY(scout(engine, job, &cutoffs));
    VXP_TRY(engine.set(job.tally, 0, sizeof *job.tally));
    Census census;
    VXP_TRY(open_census(engine, job.volume.items * vxp_voxel_count(job.volume.shape), census));
    with_kind(job.volume.keys, [&](auto kind) {
        const auto kernel = widest_radius(job) <= 1 ? slide_tile<decltype(kind), 1>
                                                    : slide_tile<decltype(kind), most_radius>;
        kernel<<<grid, threads, 0, engine.queue()>>>(job, tiling, cutoffs, census);
    });
    VXP_TRY(engine.launched("sliding the window"));
    VXP_TRY(count_census(engine, census));
    return list_census(engine, job, census);
}

} // namespace vxp::gpu
