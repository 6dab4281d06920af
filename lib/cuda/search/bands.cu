/* Bands, for middling windows that lie in a plane.
 *
 * A block loads a tile and its halo into shared memory, as keys. A band is radius.y + 1 rows, which
 * lie in each other's windows. So only the best voxel of a band's column can be a peak, and only if
 * no column nearby has a higher one. A thread finds its column's best, and warp shuffles compare
 * that with the neighbours'. The few candidates left are queued and checked against their windows,
 * a column a thread. So a voxel is looked at a few times, where a sliding maximum would cost it the
 * window's sides. */
#include <voxpeak/cuda/march.cuh>

#include "cuda/search/peak_bitmap.cuh"
#include "cuda/search/tile_mask.cuh"

namespace vxp::gpu
{
namespace
{

/* Smaller windows leave too many to check, and larger ones make a tile mostly halo. */
constexpr int least_radius = 2;
constexpr int most_radius = 8;

constexpr int threads = 256;
constexpr int tile_width = 128;
constexpr int tile_pitch = tile_width + 2 * most_radius;
constexpr int tile_rows = 63; /* with the halo */
constexpr int most_columns = tile_width * ((tile_rows - least_radius) / (least_radius + 1));

__host__ __device__ int own_rows(const Job &job)
{
    return tile_rows - 2 * int(job.radius.y);
}

struct Tile {
    alignas(16) uint32_t keys[tile_rows * tile_pitch];
    Queue<uint16_t, most_columns> candidates; /* their places among the keys */
    uint32_t beaten[most_columns / 32];       /* a bit for each of those */
};

/* The highest key of the lanes within `radius` of this one, but at most 7, and in its warp. */
__device__ uint32_t highest_nearby(uint32_t key, int radius)
{
    uint32_t left = key, right = key;
#pragma unroll
    for (int covered = 1; covered <= 4; covered *= 2) {
        const int distance = max(min(covered, radius + 1 - covered), 0);
        left = max(left, __shfl_up_sync(all_lanes, left, distance));
        right = max(right, __shfl_down_sync(all_lanes, right, distance));
    }
    return max(left, right);
}

/* A thread takes a column of a band. */
__device__ void find_candidates(const Job &job, uint32_t threshold_key, Tile &tile)
{
    const int ry = int(job.radius.y);
    const int x = int(threadIdx.x % tile_width);
    for (int y = ry + int(threadIdx.x / tile_width) * (ry + 1); y < tile_rows - ry;
         y += threads / tile_width * (ry + 1)) {
        const uint32_t *column = tile.keys + y * tile_pitch + most_radius + x;
        const int rows = min(ry + 1, tile_rows - ry - y);
        uint32_t best = 0;
        int row = 0;
#pragma unroll
        for (int i = 0; i <= most_radius; i++) {
            if (i == rows)
                break;
            const uint32_t key = column[i * tile_pitch];
            row = key >= best ? i : row;
            best = max(best, key);
        }
        const bool is_highest = best == highest_nearby(best, int(job.radius.x));
        /* Or every column of a plateau would be checked. */
        const bool loses_tie = (__shfl_down_sync(all_lanes, best, 1) == best) &
                               (__shfl_down_sync(all_lanes, row, 1) >= row) &
                               (lane_id() + 1 < warp_size);
        if (is_highest && !loses_tie && best > threshold_key)
            tile.candidates.push(uint16_t(column + row * tile_pitch - tile.keys));
    }
}

/* A thread takes a column of a candidate's window. */
__device__ void check_candidates(const Job &job, Tile &tile)
{
    const int ry = int(job.radius.y), rx = int(job.radius.x);
    const int width = 2 * rx + 1;
    const int at_once = threads / width;
    const int dx = int(threadIdx.x) % width - rx;
    const int count = int(threadIdx.x) < at_once * width ? tile.candidates.count : 0;
    for (int number = int(threadIdx.x) / width; number < count; number += at_once) {
        const uint32_t *own = tile.keys + tile.candidates.entries[number];
        const uint32_t *column = own + dx;
        uint32_t before = dx < 0 ? *column : 0;
        uint32_t after = dx > 0 ? *column : 0;
#pragma unroll
        for (int dy = 1; dy <= most_radius; dy++) {
            if (dy > ry)
                break;
            before = max(before, column[-dy * tile_pitch]);
            after = max(after, column[dy * tile_pitch]);
        }
        if (before > *own - vxp_tie_beats(job.ties, false) || after >= *own)
            atomicOr(&tile.beaten[number / 32], 1U << number % 32);
    }
}

template <class Kind>
__global__ void __launch_bounds__(threads, 4)
    search_tile(const Job job, const Unravel tiles, const PeakBitmap bitmap)
{
    using Bits = typename Kind::Bits;
    __shared__ Tile tile;
    __builtin_assume(blockDim.x == threads && blockDim.y == 1 && blockDim.z == 1);
    const vxp_volume &volume = job.volume;
    const auto [item, at] = tiles(block_id());
    if (item >= volume.items || job.threshold_key(item) >= vxp_peak_ceiling(&volume.keys))
        return;
    const vxp_int3 corner = {at.z, at.y * own_rows(job) - job.radius.y,
                             at.x * tile_width - most_radius};
    marching_tile<Bits, tile_rows, tile_pitch, threads> plane(
        {reinterpret_cast<const Bits *>(vxp_row(&volume.voxels, item, 0, 0)), volume.shape,
         volume.voxels.z_stride, volume.voxels.y_stride},
        corner.y, corner.x);
    plane.fetch(corner.z);
    plane.store(tile.keys, 0U, [&](Bits bits) { return Kind::search_key(volume.keys, bits); });
    if (threadIdx.x == 0)
        tile.candidates.count = 0;
    if (threadIdx.x < most_columns / 32)
        tile.beaten[threadIdx.x] = 0;
    __syncthreads();
    if (volume.mask.data != nullptr)
        apply_mask<tile_rows, tile_pitch>(tile.keys, volume, item, corner);
    find_candidates(job, uint32_t(job.threshold_key(item)), tile);
    __syncthreads();
    check_candidates(job, tile);
    __syncthreads();
    const int64_t first = job.index_of(item, corner);
    for (int number = int(threadIdx.x); number < tile.candidates.count; number += threads) {
        const unsigned place = tile.candidates.entries[number];
        if ((tile.beaten[number / 32] >> number % 32 & 1) == 0)
            bitmap.enter(first + place / tile_pitch * volume.shape.x + place % tile_pitch);
    }
}

} // namespace

/* A column offers only its last best voxel, which does not serve VXP_TIES_ALL. */
bool suits_bands(const Job &job)
{
    const vxp_volume &volume = job.volume;
    return job.radius.z == 0 && vxp_min(job.radius.y, job.radius.x) >= least_radius &&
           vxp_max(job.radius.y, job.radius.x) <= most_radius && job.ties != VXP_TIES_ALL &&
           !volume.keys.weakest_pass && volume.keys.size <= 4 && volume.shape.x >= tile_width / 2 &&
           volume.shape.y >= tile_rows / 2;
}

vxp_status search_bands(Engine &engine, const Job &job)
{
    const vxp_int3 shape = job.volume.shape;
    const vxp_int3 tiles = {shape.z, vxp_divide_up(shape.y, own_rows(job)),
                            vxp_divide_up(shape.x, tile_width)};
    const dim3 grid = grid_for(job.volume.items * vxp_voxel_count(tiles));
    return list_by_bitmap(engine, job, [&](const PeakBitmap &bitmap) {
        with_kind(job.volume.keys, [&](auto kind) {
            if constexpr (sizeof(typename decltype(kind)::Bits) <= 4)
                search_tile<decltype(kind)>
                    <<<grid, threads, 0, engine.queue()>>>(job, Unravel(tiles), bitmap);
        });
        return engine.launched("searching bands");
    });
}

} // namespace vxp::gpu
