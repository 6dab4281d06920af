/* The cell method's summaries in device memory. shared/cells.h explains the method. */
#ifndef VXP_CUDA_SEARCH_CELLS_CUH
#define VXP_CUDA_SEARCH_CELLS_CUH

#include "cuda/search/job.cuh"
#include "shared/cells.h"

namespace vxp::gpu
{

/* A cell's limits let a word hold a bit for each voxel of a row, and a warp hold two rows a lane.
 */
constexpr int most_cell_width = 32;
constexpr int most_cell_depth = 32;
constexpr int most_cell_rows = 64;

/* A place is an offset in one word, and rises with the index. Its fields have room to spare, so
 * that places in neighbouring cells can be added and subtracted whole. */
constexpr int place_field = 1024;

__host__ __device__ inline int place_of(int z, int y, int x)
{
    return (z * place_field + y) * place_field + x;
}

__device__ inline vxp_int3 offset_of(unsigned place)
{
    return {place / (place_field * place_field), place / place_field % place_field,
            place % place_field};
}

/* For a difference of places. */
__device__ inline bool has_negative_field(int place)
{
    return (place & place_of(1, 1, 1) * (place_field / 2)) != 0;
}

/* Cells this far away along x count as near, since a width that is a power of 2 may be only half
 * the radius. The columns can be read as far past their ends. */
constexpr int near_along_x = 2;

/* Slots number the cells of all items in C order. */
struct Slots {
    int64_t first, end;

    __host__ __device__ int64_t count() const { return end - first; }
};

/* A column for each field of vxp_cell, with keys of type T, indexed by slot. */
template <class T>
struct Cells {
    vxp_cell_grid grid;
    Unravel sites; /* of slots */
    Unravel sides; /* of a cell */
    Slots verified;
    Slots reduced; /* all that the columns hold: the verified, and those that their windows touch */
    T *best;
    T *second; /* this and `place` are set only where `best` is above the threshold */
    uint32_t *place;
    uint32_t *open;                  /* room to queue every verified slot, counted from the first */
    unsigned long long *item_maxima; /* each item's highest key so far; only for VXP_TIES_ALL */

    __device__ int64_t slot(int64_t item, vxp_int3 at) const
    {
        return item * vxp_voxel_count(grid.count) + vxp_index_of(grid.count, at);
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
        const auto cell_of = [&](vxp_int3 voxel) {
            return vxp_int3{sides.z.quotient(voxel.z), sides.y.quotient(voxel.y),
                            sides.x.quotient(voxel.x)};
        };
        return {cell_of(voxels.first), cell_of(voxels.last)};
    }
};

/* The second half of the method: lists the peaks, given the summaries. */
template <class T>
vxp_status verify_cells(Engine &engine, const Job &job, const Cells<T> &cells);

} // namespace vxp::gpu

#endif
