/* What one thread can tell of a cell's best voxel, from the summaries of the cells near it. */
#ifndef VXP_CUDA_SEARCH_NEIGHBOUR_CELLS_CUH
#define VXP_CUDA_SEARCH_NEIGHBOUR_CELLS_CUH

#include "cuda/search/cells.cuh"

namespace vxp::gpu
{

/* Whether the best voxel of one of the seven cells at the nearest corner wins. On noise that
 * settles three cells of four, for a sixth of the work of comparing all the cells near. */
template <class T>
__device__ bool loses_at_nearest_corner(const Job &job, const Cells<T> &cells, int64_t slot)
{
    const vxp_cell_grid &grid = cells.grid;
    const vxp_int3 at = cells.sites(slot).voxel;
    const int own = int(cells.place[slot]);
    const T key = cells.best[slot];
    const T tolerated_later = T(vxp_tolerated_key(key, job.ties, true));
    /* Where no other cell is in reach, the own one stands in, and never wins. */
    const auto towards = [&](int64_t vxp_int3::*axis) {
        const int step = 2 * (offset_of(own).*axis) >= grid.cell.*axis ? 1 : -1;
        return job.radius.*axis > 0 && uint64_t(at.*axis + step) < uint64_t(grid.count.*axis) ? step
                                                                                              : 0;
    };
    const auto reach_along = [&](int64_t vxp_int3::*axis) {
        return int(vxp_min(job.radius.*axis, 2 * grid.cell.*axis));
    };
    const int dz = towards(&vxp_int3::z);
    const int dy = towards(&vxp_int3::y);
    const int dx = towards(&vxp_int3::x);
    const int reach =
        place_of(reach_along(&vxp_int3::z), reach_along(&vxp_int3::y), reach_along(&vxp_int3::x));
    const auto wins = [&](int z, int y, int x) {
        const int64_t other = slot + vxp_index_of(grid.count, {z, y, x});
        const int past_own =
            int(cells.place[other] - own +
                place_of(z * int(grid.cell.z), y * int(grid.cell.y), x * int(grid.cell.x)));
        return (cells.best[other] > (past_own > 0 ? tolerated_later : key)) &
               !has_negative_field(int(unsigned(reach) + past_own) |
                                   int(unsigned(reach) - past_own));
    };
    const bool in_plane = wins(0, 0, dx) | wins(0, dy, 0) | wins(0, dy, dx);
    if (job.radius.z == 0)
        return in_plane;
    return in_plane | wins(dz, 0, 0) | wins(dz, 0, dx) | wins(dz, dy, 0) | wins(dz, dy, dx);
}

/* One axis around a cell's best voxel, counted from the cell's first so that 32 bits will do. Cells
 * up to `Steps` away are near. */
template <int Steps>
struct Axis {
    int side;
    int best;
    int first, last; /* of the window, cut to the volume and to one voxel past the near cells */

    __device__ Axis(int64_t start, int64_t cell_side, int64_t offset, int64_t radius,
                    int64_t length)
        : side(int(cell_side)), best(int(offset))
    {
        const int reach = int(vxp_min(radius, (Steps + 1) * side));
        first = max(best - reach, -int(vxp_min(start, Steps * side + 1)));
        last = min(best + reach, int(vxp_min(length - 1 - start, (Steps + 1) * side)));
    }

    __device__ bool touches(int step) const
    {
        return step == 0 || (step < 0 ? first < (step + 1) * side : last >= step * side);
    }
    __device__ bool goes_further() const { return touches(-Steps - 1) || touches(Steps + 1); }
    __device__ bool is_at_face() const { return best == 0 || best == side - 1; }

    /* The part of the window in that cell: where it starts from the best voxel, and its length. */
    __device__ int8_t start_in(int step) const { return int8_t(max(first, step * side) - best); }
    __device__ uint8_t length_in(int step) const
    {
        return uint8_t(min(last, step * side + side - 1) - max(first, step * side) + 1);
    }
};

/* The part of a window in another cell, from the window's centre. */
struct Overlap {
    int8_t z, y, x;
    uint8_t depth, height, width;
};

template <class T>
class NeighbourCells
{
public:
    __device__ NeighbourCells(const Job &job, const Cells<T> &cells, int64_t slot, vxp_int3 at,
                              T key)
        : NeighbourCells(job, cells, slot, key,
                         vxp_cell_box(&cells.grid, job.volume.shape, at).first,
                         offset_of(cells.place[slot]))
    {
    }

    __device__ vxp_int3 voxel() const
    {
        return {corner_.z + z_.best, corner_.y + y_.best, corner_.x + x_.best};
    }
    __device__ bool is_in_corner() const
    {
        return z_.is_at_face() && y_.is_at_face() && x_.is_at_face();
    }
    __device__ bool goes_further() const
    {
        return z_.goes_further() || y_.goes_further() || x_.goes_further();
    }

    /* Sets a bit in `unsure` for each near cell whose summary leaves it open. It compares them all
     * with no branch, because some thread of the warp would have to anyway. */
    __device__ bool is_beaten(uint64_t &unsure) const
    {
        unsigned beaten = 0;
#pragma unroll 1
        for (int z = -planes_; z <= planes_; z++) {
            unsigned open = 0;
#pragma unroll
            for (int y = -1; y <= 1; y++)
                open |= compare_line(z, y, beaten) << (y + 1) * line_cells;
            unsure |= uint64_t(open) << (z + 1) * 3 * line_cells;
        }
        return (beaten & touched_along_x_) != 0;
    }

    /* With the cell of one of those bits. */
    __device__ Overlap overlap(unsigned bit) const
    {
        const int z = int(bit / (3 * line_cells)) - 1;
        const int y = int(bit / line_cells % 3) - 1;
        const int x = int(bit % line_cells) - near_along_x;
        return {z_.start_in(z),  y_.start_in(y),  x_.start_in(x),
                z_.length_in(z), y_.length_in(y), x_.length_in(x)};
    }

private:
    static constexpr int line_cells = 2 * near_along_x + 1;

    __device__ NeighbourCells(const Job &job, const Cells<T> &cells, int64_t slot, T key,
                              vxp_int3 corner, vxp_int3 offset)
        : cells_(cells), slot_(slot), corner_(corner),
          z_(corner.z, cells.grid.cell.z, offset.z, job.radius.z, job.volume.shape.z),
          y_(corner.y, cells.grid.cell.y, offset.y, job.radius.y, job.volume.shape.y),
          x_(corner.x, cells.grid.cell.x, offset.x, job.radius.x, job.volume.shape.x),
          tolerated_earlier_(T(vxp_tolerated_key(key, job.ties, false))),
          tolerated_later_(T(vxp_tolerated_key(key, job.ties, true))), planes_(job.radius.z > 0),
          reaches_far_(job.radius.x > x_.side)
    {
#pragma unroll
        for (int x = -near_along_x; x <= near_along_x; x++)
            touched_along_x_ |= unsigned(x_.touches(x)) << (x + near_along_x);
    }

    /* Returns a bit for each open cell of a line, and sets those of the cells that win in `beaten`.
     * For a line that the window does not touch it reads its own, as if that lay outside. */
    __device__ __forceinline__ unsigned compare_line(int z, int y, unsigned &beaten) const
    {
        const bool touched = z_.touches(z) & y_.touches(y);
        const int64_t slot = slot_ + (touched ? vxp_index_of(cells_.grid.count, {z, y, 0}) : 0);
        const T *bests = cells_.best + slot;
        const T *seconds = cells_.second + slot;
        const uint32_t *places = cells_.place + slot;
        unsigned open = 0;
        const auto compare = [&](int x) {
            const int place = int(places[x] + place_of(z * z_.side, y * y_.side, x * x_.side));
            const int past_own = place - place_of(z_.best, y_.best, x_.best);
            const vxp_verdict verdict = vxp_summary_verdict(
                (bests[x] > (past_own > 0 ? tolerated_later_ : tolerated_earlier_)) &
                    (x != 0 || y != 0 || z != 0),
                !has_negative_field((place - place_of(z_.first, y_.first, x_.first)) |
                                    (place_of(z_.last, y_.last, x_.last) - place)),
                seconds[x] > tolerated_later_);
            beaten |= unsigned(verdict == VXP_VERDICT_BEATEN) << (x + near_along_x);
            open |= unsigned(verdict == VXP_VERDICT_OPEN) << (x + near_along_x);
        };
#pragma unroll
        for (int x = -1; x <= 1; x++)
            compare(x);
        if (reaches_far_) {
            compare(-near_along_x);
            compare(near_along_x);
        }
        return touched ? open & touched_along_x_ : 0;
    }

    const Cells<T> &cells_;
    const int64_t slot_;
    const vxp_int3 corner_;
    const Axis<1> z_, y_;
    const Axis<near_along_x> x_;
    const T tolerated_earlier_, tolerated_later_;
    const int planes_; /* of cells to compare on each side */
    const bool reaches_far_;
    unsigned touched_along_x_ = 0;
};

} // namespace vxp::gpu

#endif
