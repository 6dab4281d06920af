/* Checking one candidate directly against the voxels around it, in global memory.
 *
 * These reads are scattered, and their latency is the cost. So each function issues a batch of
 * loads before it looks at any, and compares the batch's maximum first. Only a tie or a mask makes
 * it go voxel by voxel. */
#ifndef VXP_CUDA_SEARCH_DIRECT_CUH
#define VXP_CUDA_SEARCH_DIRECT_CUH

#include "cuda/search/job.cuh"

namespace vxp::gpu
{

/* Whether a voxel in the window of `voxel`, which holds `bits`, beats the `key` there. */
template <int Size>
__device__ bool beats(const Job &job, int64_t item, vxp_int3 other, uint64_t bits, vxp_int3 voxel,
                      uint64_t key)
{
    const uint64_t others = vxp_sized_key(&job.volume.keys, Size, bits);
    return others >= key && !vxp_is_same_voxel(other, voxel) &&
           others > vxp_tolerated_key(key, job.ties, vxp_is_later(other, voxel)) &&
           !vxp_is_masked_out(&job.volume, item, other);
}

/* Whether one of some voxels does, going by their `elements` where those are enough, and otherwise
 * one by one: the voxels are at(0) to at(count - 1). */
template <int Size, class Run, class At>
__device__ bool run_beats(const Job &job, int64_t item, const Run &elements, int count, At at,
                          vxp_int3 voxel, uint64_t key)
{
    const vxp_volume &volume = job.volume;
    const uint64_t highest = highest_plain_key(volume.keys, elements);
    if (!volume.keys.weakest_pass && highest != key &&
        (highest < key || volume.mask.data == nullptr))
        return highest > key;
#pragma unroll 1
    for (int i = 0; i < count; i++)
        if (beats<Size>(job, item, at(i), vxp_voxel_bits(&volume, Size, item, at(i)), voxel, key))
            return true;
    return false;
}

/* Whether one of `width` voxels along x from `first` does. */
template <int Size>
__device__ bool row_beats(const Job &job, int64_t item, vxp_int3 first, int width, vxp_int3 voxel,
                          uint64_t key)
{
    constexpr int batch = 4; /* loads in flight */
    const auto *row = reinterpret_cast<const Unsigned<Size> *>(
                          vxp_row(&job.volume.voxels, item, first.z, first.y)) +
                      first.x;
    for (int x = 0; x < width; x += batch) {
        const auto at = [&](int i) { return vxp_int3{first.z, first.y, first.x + x + i}; };
        if (run_beats<Size>(job, item, load_narrow_run<batch>(row + x, width - x),
                            min(width - x, batch), at, voxel, key))
            return true;
    }
    return false;
}

/* Whether one in a box does: a whole warp, with the same arguments, takes a column a lane, with
 * `Batch` loads in flight. The box is a small window or a part of a cell, and so no wider than the
 * warp. */
template <int Size, int Batch>
__device__ bool box_beats(const Job &job, int64_t item, vxp_box box, vxp_int3 voxel, uint64_t key)
{
    const vxp_rows &voxels = job.volume.voxels;
    const int height = int(vxp_box_shape(box).y);
    const int rows = int(vxp_box_shape(box).z) * height;
    const int64_t to_next_plane = voxels.z_stride - (height - 1) * voxels.y_stride;
    const int64_t x = vxp_min(box.first.x + lane_id(), box.last.x);
    const char *next = vxp_row(&voxels, item, box.first.z, box.first.y) + x * Size;
    for (int first = 0, y = 0; first < rows; first += Batch) {
        run<Unsigned<Size>, Batch> elements;
#pragma unroll
        for (int i = 0; i < Batch; i++) {
            elements.at[i] = *reinterpret_cast<const Unsigned<Size> *>(next);
            y = y + 1 < height ? y + 1 : 0;
            next += first + i + 1 >= rows ? 0 : y == 0 ? to_next_plane : voxels.y_stride;
        }
        const auto at = [&](int i) {
            const unsigned row = first + i;
            return vxp_int3{box.first.z + row / height, box.first.y + row % height, x};
        };
        if (__any_sync(all_lanes, run_beats<Size>(job, item, elements, min(rows - first, Batch), at,
                                                  voxel, key)))
            return true;
    }
    return false;
}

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
        beaten |= beats<Size>(job, item, others[i], bits[i], voxel, key);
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

} // namespace vxp::gpu

#endif
