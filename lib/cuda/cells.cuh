/* The cell method's summaries in device memory. shared/cells.h explains the method. */
#ifndef VXP_CUDA_CELLS_CUH
#define VXP_CUDA_CELLS_CUH

#include "cuda/job.cuh"
#include "shared/cells.h"

namespace vxp::gpu
{

/* A cell's limits let a word hold a bit for each voxel of a row, a warp hold two rows a lane, and
 * 16 bits hold a place in it. */
constexpr int most_cell_width = 32;
constexpr int most_cell_depth = 32;
constexpr int most_cell_rows = 64;

/* Places within a cell rise with the index. */
__host__ __device__ inline unsigned place_of(unsigned z, unsigned y, unsigned x)
{
    return (z * most_cell_rows + y) * most_cell_width + x;
}

__device__ inline vxp_int3 offset_of(unsigned place)
{
    return {place / (most_cell_rows * most_cell_width), place / most_cell_width % most_cell_rows,
            place % most_cell_width};
}

/* A column for each field of vxp_cell, with keys of type T. */
template <class T>
struct Cells {
    vxp_cell_grid grid;
    int64_t count; /* in all items */
    T *best;
    T *second; /* this and `place` are set only where `best` is above the bar */
    uint16_t *place;
    int64_t *open;               /* room to queue every slot */
    unsigned long long *summits; /* each item's highest key; only for VXP_TIES_ALL */

    __device__ int64_t slot(int64_t item, vxp_int3 at) const
    {
        return item * vxp_voxel_count(grid.count) + vxp_index_of(grid.count, at);
    }

    __device__ int64_t item_of(int64_t slot, int64_t items) const
    {
        return items > 1 ? slot / vxp_voxel_count(grid.count) : 0;
    }

    __device__ vxp_int3 coordinates(int64_t slot, int64_t item) const
    {
        return vxp_voxel_of(grid.count, slot - item * vxp_voxel_count(grid.count));
    }

    /* The cell in `slot`, which has the coordinates `at`. */
    __device__ vxp_cell read(int64_t slot, vxp_int3 at) const
    {
        const vxp_int3 offset = offset_of(place[slot]);
        return {best[slot],
                second[slot],
                {at.z * grid.cell.z + offset.z, at.y * grid.cell.y + offset.y,
                 at.x * grid.cell.x + offset.x}};
    }

    /* The coordinates of the cells that hold some of these voxels. */
    __device__ vxp_box touched_by(vxp_box voxels) const
    {
        const vxp_int3 side = grid.cell;
        return {{voxels.first.z / side.z, voxels.first.y / side.y, voxels.first.x / side.x},
                {voxels.last.z / side.z, voxels.last.y / side.y, voxels.last.x / side.x}};
    }
};

/* The second half of the method: lists the peaks, given the summaries. */
template <class T>
vxp_status judge_cells(Engine &engine, const Job &job, const Cells<T> &cells);

} // namespace vxp::gpu

#endif
