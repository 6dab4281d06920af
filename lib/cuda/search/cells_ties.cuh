/* A cell whose highest key is tied, under VXP_TIES_ALL: each voxel that has it may be a peak.
 *
 * Checking each one's window would cost the window's volume. Instead a warp holds the members as a
 * bit mask for each row, and every higher voxel nearby strikes out those that it reaches. */
#ifndef VXP_CUDA_SEARCH_CELLS_TIES_CUH
#define VXP_CUDA_SEARCH_CELLS_TIES_CUH

#include "cuda/search/cells.cuh"
#include "cuda/warp.cuh"

namespace vxp::gpu
{

/* A whole warp makes every call, with the same arguments. */
template <class T>
class Plateau
{
public:
    __device__ Plateau(const Job &job, const Cells<T> &cells, int64_t item, vxp_int3 at)
        : job_(job), cells_(cells), item_(item), key_(cells.best[cells.slot(item, at)]),
          box_(vxp_cell_box(&cells.grid, job.volume.shape, at))
    {
#pragma unroll
        for (int i = 0; i < lane_rows; i++)
            members_[i] = read_row(box_, i, [&](uint64_t key) { return key == key_; });
    }

    __device__ void list_peaks()
    {
        if (key_ != cells_.item_maxima[item_] && strike_from_all_cells())
            return;
        unsigned count = 0;
#pragma unroll
        for (int i = 0; i < lane_rows; i++)
            count += __popc(members_[i]);
        const unsigned through = sum_through_lane(count);
        const int64_t first = lane_id() == warp_size - 1 ? job_.claim(through) : 0;
        int64_t place = __shfl_sync(all_lanes, first, warp_size - 1) + through - count;
#pragma unroll
        for (int i = 0; i < lane_rows; i++) {
            const vxp_int3 row = row_start(box_, i);
            for (unsigned bits = members_[i]; bits != 0; bits &= bits - 1)
                job_.put<sizeof(T)>(place++, item_, {row.z, row.y, row.x + __ffs(bits) - 1});
        }
    }

private:
    static constexpr int lane_rows = most_cell_rows / warp_size;

    /* This lane's row number `i` of a box within a cell. It may lie past the box's last plane. */
    static __device__ vxp_int3 row_start(vxp_box box, int i)
    {
        const unsigned row = i * warp_size + lane_id();
        const unsigned height = unsigned(vxp_box_shape(box).y);
        return {box.first.z + row / height, box.first.y + row % height, box.first.x};
    }

    /* A bit for each voxel of that row whose key is `wanted`. */
    template <class Wanted>
    __device__ unsigned read_row(vxp_box box, int i, Wanted wanted) const
    {
        const vxp_int3 row = row_start(box, i);
        const int width = row.z <= box.last.z ? int(vxp_box_shape(box).x) : 0;
        unsigned bits = 0;
        for (int x = 0; x < width; x++) {
            const vxp_int3 voxel = {row.z, row.y, row.x + x};
            bits |= unsigned(wanted(vxp_voxel_key(&job_.volume, sizeof(T), item_, voxel))) << x;
        }
        return bits;
    }

    /* Strikes out the members that `higher` voxels reach. These return true when none is left. */
    __device__ bool strike(vxp_box higher)
    {
        const vxp_box reach =
            vxp_box_intersect(vxp_box_grow(higher, job_.radius, job_.volume.shape), box_);
        const int width = int(vxp_max(vxp_box_shape(reach).x, 0));
        const int shift = int(vxp_min(reach.first.x - box_.first.x, most_cell_width));
        unsigned left = 0;
#pragma unroll
        for (int i = 0; i < lane_rows; i++) {
            const vxp_int3 row = row_start(box_, i);
            if (vxp_box_contains(reach, {row.z, row.y, reach.first.x}))
                members_[i] &= ~unsigned(vxp_low_bits(width) << shift);
            left |= members_[i];
        }
        return !__any_sync(all_lanes, left != 0);
    }

    __device__ bool strike_from_voxels(vxp_box box)
    {
        for (int i = 0; i < lane_rows; i++) {
            const unsigned higher = read_row(box, i, [&](uint64_t key) { return key > key_; });
            /* A cell is too narrow for a gap between a row's higher voxels to shelter anything. */
            if (any_chosen_lane(higher != 0, [&](int lane) {
                    const vxp_int3 row = from_lane(row_start(box, i), lane);
                    const unsigned bits = __shfl_sync(all_lanes, higher, lane);
                    return strike({{row.z, row.y, row.x + __ffs(bits) - 1},
                                   {row.z, row.y, row.x + 31 - __clz(bits)}});
                }))
                return true;
        }
        return false;
    }

    /* The best voxels of the higher cells come first, since they usually leave nothing. */
    __device__ bool strike_from_all_cells()
    {
        const vxp_box reach = vxp_box_grow(box_, job_.radius, job_.volume.shape);
        const vxp_box touched = cells_.touched_by(reach);
        const auto from_best = [&](vxp_int3 at, bool inside) {
            const int64_t slot = cells_.slot(item_, at);
            const bool higher = inside && cells_.best[slot] > key_;
            const vxp_int3 best = higher ? cells_.read(slot, at).voxel : vxp_int3{};
            return any_chosen_lane(higher && vxp_box_contains(reach, best), [&](int lane) {
                const vxp_int3 voxel = from_lane(best, lane);
                return strike({voxel, voxel});
            });
        };
        const auto from_others = [&](vxp_int3 at, bool inside) {
            const int64_t slot = cells_.slot(item_, at);
            const bool higher = inside && cells_.best[slot] > key_ && cells_.second[slot] > key_;
            return any_chosen_lane(higher, [&](int lane) {
                return strike_from_voxels(vxp_box_intersect(
                    vxp_cell_box(&cells_.grid, job_.volume.shape, from_lane(at, lane)), reach));
            });
        };
        return any_round_of(touched, from_best) || any_round_of(touched, from_others);
    }

    const Job &job_;
    const Cells<T> &cells_;
    const int64_t item_;
    const uint64_t key_;
    const vxp_box box_;
    unsigned members_[lane_rows];
};

} // namespace vxp::gpu

#endif
