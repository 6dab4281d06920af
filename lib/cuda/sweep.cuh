/* One read of a volume at the speed of memory. Each block takes a stretch of 64 KiB, in runs of 16
 * bytes, each one vector load. Neighbouring threads take neighbouring runs, and each has eight
 * loads in flight. */
#ifndef VXP_CUDA_SWEEP_CUH
#define VXP_CUDA_SWEEP_CUH

#include <voxpeak/cuda/run.cuh>

#include "cuda/engine.cuh"

namespace vxp::gpu
{

/* An item is cut into planes of lines. With gaps, those are its own planes and rows. Without, it is
 * one long line, so that the length of its rows does not matter. */
struct Sweep {
    static constexpr int threads = 256;
    static constexpr int block_runs = 16 * threads;
    static constexpr int run_bytes = 16;

    int64_t item_planes, plane_lines, line_length;
    int64_t line_runs, plane_blocks, blocks;

    explicit Sweep(const vxp_volume &volume)
    {
        const vxp_int3 shape = volume.shape;
        const auto has_gaps = [&](const vxp_rows &rows, int size) {
            return rows.data != nullptr && !vxp_items_are_packed(&rows, shape, size);
        };
        const bool gaps = has_gaps(volume.voxels, volume.keys.size) || has_gaps(volume.mask, 1);
        item_planes = gaps ? shape.z : 1;
        plane_lines = gaps ? shape.y : 1;
        line_length = gaps ? shape.x : vxp_voxel_count(shape);
        line_runs = vxp_divide_up(line_length, run_bytes / volume.keys.size);
        plane_blocks = vxp_divide_up(plane_lines * line_runs, block_runs);
        blocks = volume.items * item_planes * plane_blocks;
    }
};

/* This block's runs of elements of type T, numbered from 0. */
template <class T>
class Stretch
{
public:
    static constexpr int run_length = Sweep::run_bytes / sizeof(T);

    __device__ Stretch(const Sweep &sweep, const vxp_volume &volume)
        : sweep_(sweep), volume_(volume)
    {
        /* Backwards, because the end of what was just written is still in the L2 cache. */
        const int64_t block = sweep.blocks - 1 - block_id();
        const int64_t plane = block / sweep.plane_blocks;
        item_ = plane / sweep.item_planes;
        z_ = plane % sweep.item_planes;
        first_ = block % sweep.plane_blocks * Sweep::block_runs;
    }

    __device__ int64_t item() const { return item_; }

    /* Where a run starts, as plane, line and place in the line. That serves as a voxel's
     * coordinates for addressing it, but not for finding its neighbours. */
    __device__ vxp_int3 start(int number) const
    {
        const int64_t in_plane = first_ + number;
        const int64_t line = sweep_.plane_lines == 1 ? 0 : in_plane / sweep_.line_runs;
        return {z_, line, (in_plane - line * sweep_.line_runs) * run_length};
    }

    /* How many elements of the run that starts there lie in the line. */
    __device__ int length(vxp_int3 start) const
    {
        return int(vxp_min(sweep_.line_length - start.x, run_length));
    }

    /* Calls visit(number, run) on each run. A line's last is filled up with its first element. */
    template <class Visit>
    __device__ void for_each_run(Visit visit) const
    {
        if (is_straight())
            visit_straight(visit);
        else
            visit_bent(visit);
    }

private:
    __device__ const T *address(vxp_int3 at) const
    {
        return reinterpret_cast<const T *>(vxp_row(&volume_.voxels, item_, at.z, at.y)) + at.x;
    }

    __device__ bool is_straight() const
    {
        return sweep_.plane_lines == 1 && is_run_aligned<run_length>(address({z_, 0, 0})) &&
               (first_ + Sweep::block_runs) * run_length <= sweep_.line_length;
    }

    template <class Visit>
    __device__ void visit_straight(Visit visit) const
    {
        constexpr int batch = 8; /* loads in flight for each thread */
        const T *data = address({z_, 0, first_ * run_length});
#pragma unroll 1
        for (int first = threadIdx.x; first < Sweep::block_runs; first += batch * Sweep::threads) {
            decltype(load_packed_run<run_length>(data)) runs[batch];
#pragma unroll
            for (int k = 0; k < batch; k++)
                runs[k] =
                    load_packed_run<run_length>(data + (first + k * Sweep::threads) * run_length);
#pragma unroll
            for (int k = 0; k < batch; k++)
                visit(first + k * Sweep::threads, runs[k]);
        }
    }

    template <class Visit>
    __device__ void visit_bent(Visit visit) const
    {
        const int count =
            int(vxp_min(sweep_.plane_lines * sweep_.line_runs - first_, Sweep::block_runs));
        for (int number = threadIdx.x; number < count; number += Sweep::threads) {
            const vxp_int3 at = start(number);
            visit(number, load_run<run_length>(address(at), length(at)));
        }
    }

    const Sweep &sweep_;
    const vxp_volume &volume_;
    int64_t item_, z_, first_;
};

} // namespace vxp::gpu

#endif
