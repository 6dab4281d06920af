/* The tiles of a noise map, and blank voxels. Their rules are in shared/. */
#include "cuda/engine.cuh"
#include "shared/tile_summary.h"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 128;
constexpr int warps = threads / warp_size;

/* The warp reads a tile's points, each lane those that it will go on to work with. */
__device__ void read_points(const vxp_tile_survey &job, bool is_masked, vxp_site tile,
                            vxp_tile_points *points)
{
    const vxp_tile_grid &grid = job.grid;
    for (int number = lane_id(); number < vxp_point_count(&grid); number += warp_size) {
        const int row = number / grid.x.points;
        const vxp_int3 at = {
            vxp_point_place(&grid.z, job.origin.z, tile.voxel.z, row / grid.y.points),
            vxp_point_place(&grid.y, job.origin.y, tile.voxel.y, row % grid.y.points),
            vxp_point_place(&grid.x, job.origin.x, tile.voxel.x, number % grid.x.points)};
        vxp_read_point(&job, is_masked, tile.item, at, number, points);
    }
    __syncwarp();
}

/* A warp for each tile. Its lanes get the same counts, so they branch together. */
__global__ void __launch_bounds__(threads)
    measure_each_tile(const vxp_tile_survey job, vxp_noise_tile *tiles)
{
    __shared__ vxp_tile_points of_warps[warps];
    vxp_tile_points *points = &of_warps[threadIdx.x / warp_size];
    const int64_t number = global_id() / warp_size;
    if (number >= vxp_tile_count(&job))
        return;
    const vxp_site tile = vxp_tile_of(&job, number);
    const bool is_masked = job.image.mask.data != nullptr;
    read_points(job, is_masked, tile, points);
    const bool is_full = !vxp_lacks_points(&job, points);
    if (is_masked && !is_full)
        read_points(job, false, tile, points);
    const vxp_noise_tile summary = vxp_summarise_tile(&job, tile.voxel, is_full, points);
    if (lane_id() == 0)
        tiles[number] = summary;
}

/* `sharing` threads take turns at a row. An item has `item_blocks` blocks, so that each warp adds
 * to one item's sums. */
__global__ void __launch_bounds__(threads)
    survey_each_row(const vxp_padding_survey job, int sharing, int64_t item_blocks,
                    vxp_padding *sums)
{
    const int64_t item = block_id() / item_blocks;
    if (item >= job.image.items)
        return;
    const int64_t thread = block_id() % item_blocks * threads + threadIdx.x;
    const vxp_int3 shape = vxp_box_shape(job.core);
    vxp_padding found = {};
    if (thread / sharing < shape.z * shape.y)
        vxp_survey_row(&job, job.type, item, thread / sharing, {int(thread % sharing), sharing},
                       &found);
#pragma unroll
    for (int kind = 0; kind < VXP_EVIDENCE_COUNT; kind++) {
        unsigned long long sum = found.counts[kind];
        for (int distance = 1; distance < warp_size; distance *= 2)
            sum += __shfl_xor_sync(all_lanes, sum, distance);
        if (lane_id() == 0 && sum != 0)
            atomicAdd(reinterpret_cast<unsigned long long *>(&sums[item].counts[kind]), sum);
    }
}

__global__ void blank_each_voxel(const vxp_blanking job, int64_t count)
{
    const int64_t index = global_id();
    if (index < count)
        vxp_blank_out(&job, index);
}

} // namespace

vxp_status measure_tiles(Engine &engine, const vxp_tile_survey *job, vxp_noise_tile *tiles)
{
    measure_each_tile<<<grid_of_threads(vxp_tile_count(job) * warp_size, threads), threads, 0,
                        engine.queue()>>>(*job, tiles);
    return engine.launched("measuring the noise");
}

vxp_status survey_padding(Engine &engine, const vxp_padding_survey *job, vxp_padding *sums)
{
    constexpr int voxels_for_each = 16;
    const vxp_int3 shape = vxp_box_shape(job->core);
    const int sharing = int(vxp_min(vxp_divide_up(shape.x, voxels_for_each * job->step), 1 << 20));
    const int64_t item_blocks = vxp_divide_up(shape.z * shape.y * sharing, threads);
    const size_t size = job->image.items * sizeof *sums;
    vxp_padding *totals = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work, job->image.items, &totals));
    VXP_TRY(engine.set(totals, 0, size));
    survey_each_row<<<grid_for(job->image.items * item_blocks), threads, 0, engine.queue()>>>(
        *job, sharing, item_blocks, totals);
    VXP_TRY(engine.launched("looking for padding"));
    return engine.download(totals, size, sums);
}

vxp_status blank_out(Engine &engine, const vxp_blanking *job)
{
    const int64_t count = job->image.items * vxp_voxel_count(job->image.shape);
    blank_each_voxel<<<grid_of_threads(count, threads), threads, 0, engine.queue()>>>(*job, count);
    return engine.launched("leaving out blank voxels");
}

} // namespace vxp::gpu
