/* Checking one candidate directly against the voxels around it. */
#ifndef VXP_CUDA_DIRECT_CUH
#define VXP_CUDA_DIRECT_CUH

#include "cuda/job.cuh"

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

/* Whether one of `width` voxels along x from `first` does, with `Batch` loads in flight. */
template <int Size, int Batch = 4>
__device__ bool row_beats(const Job &job, int64_t item, vxp_int3 first, int width, vxp_int3 voxel,
                          uint64_t key)
{
    using Bits = Unsigned<Size>;
    const Bits *row =
        reinterpret_cast<const Bits *>(vxp_row(&job.volume.voxels, item, first.z, first.y)) +
        first.x;
    for (int x = 0; x < width; x += Batch) {
        const auto elements = load_narrow_run<Batch>(row + x, width - x);
        const bool reached =
            job.volume.keys.weakest_pass || highest_plain_key(job.volume.keys, elements) >= key;
#pragma unroll 1
        for (int at = x; reached && at < min(x + Batch, width); at++)
            if (beats<Size>(job, item, {first.z, first.y, first.x + at}, row[at], voxel, key))
                return true;
    }
    return false;
}

/* Whether one in a box does: a whole warp, with the same arguments, takes a row a lane. The box
 * is a small window or a part of a cell, so 32 bits count it. */
template <int Size, int Batch = 4>
__device__ bool box_beats(const Job &job, int64_t item, vxp_box box, vxp_int3 voxel, uint64_t key)
{
    const vxp_int3 sides = vxp_box_shape(box);
    const unsigned height = unsigned(sides.y);
    bool beaten = false;
    for (unsigned row = lane_id(); row < unsigned(sides.z) * height && !beaten; row += warp_size)
        beaten = row_beats<Size, Batch>(
            job, item, {box.first.z + row / height, box.first.y + row % height, box.first.x},
            int(sides.x), voxel, key);
    return __any_sync(all_lanes, beaten);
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
