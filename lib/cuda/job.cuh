/* A search as kernels see it, and the three methods that carry one out. */
#ifndef VXP_CUDA_JOB_CUH
#define VXP_CUDA_JOB_CUH

#include "cuda/engine.cuh"

namespace vxp::gpu
{

/* What the kernels tell the host. */
struct Tally {
    unsigned long long peaks; /* found, even if the list had no room for them */
    int crowded;              /* sifting gave up, and its peaks do not count */
};

struct Job {
    vxp_volume volume;
    vxp_int3 radius;
    vxp_ties ties;
    uint64_t only_bar;
    const uint64_t *bars; /* in place of only_bar, if there are several items */

    /* Peaks go to the two columns, in no order, or else to `dense`. */
    Tally *tally;
    int64_t *indices;
    uint64_t *values;
    int64_t capacity;
    char *dense;

    __device__ uint64_t bar(int64_t item) const { return bars != nullptr ? bars[item] : only_bar; }

    /* The first of `count` places in the list. */
    __device__ int64_t claim(unsigned count) const
    {
        return dense != nullptr ? 0 : int64_t(atomicAdd(&tally->peaks, (unsigned long long)count));
    }

    template <int Size>
    __device__ void put(int64_t place, int64_t item, vxp_int3 voxel) const
    {
        const uint64_t bits = vxp_voxel_bits(&volume, Size, item, voxel);
        const int64_t index =
            item * vxp_voxel_count(volume.shape) + vxp_index_of(volume.shape, voxel);
        if (dense != nullptr) {
            vxp_store_bits(dense + index * Size, Size, bits);
        } else if (place < capacity) {
            indices[place] = index;
            values[place] = bits;
        }
    }

    /* Whether one of some voxels in the window of `voxel` beats the `key` there. They may include
     * `voxel` itself. All are loaded before any is looked at, so the waits overlap. */
    template <int Size, int Count>
    __device__ bool any_beats(int64_t item, const vxp_int3 (&others)[Count], vxp_int3 voxel,
                              uint64_t key) const
    {
        uint64_t bits[Count];
#pragma unroll
        for (int i = 0; i < Count; i++)
            bits[i] = vxp_voxel_bits(&volume, Size, item, others[i]);
        bool beaten = false;
#pragma unroll
        for (int i = 0; i < Count; i++) {
            const uint64_t other = vxp_sized_key(&volume.keys, Size, bits[i]);
            if (other >= key && !vxp_is_same_voxel(others[i], voxel) &&
                other > vxp_tolerated_key(key, ties, vxp_is_later(others[i], voxel)))
                beaten |= !vxp_is_masked_out(&volume, item, others[i]);
        }
        return beaten;
    }

    /* The same for a box, by a whole warp with the same arguments. The box is a small window or a
     * part of a cell, so 32 bits count it. */
    template <int Size>
    __device__ bool any_in_box_beats(int64_t item, vxp_box box, vxp_int3 voxel, uint64_t key) const
    {
        constexpr unsigned batch = 2;
        const vxp_int3 sides = vxp_box_shape(box);
        const unsigned count = unsigned(vxp_voxel_count(sides));
        for (unsigned first = 0; first < count; first += batch * warp_size) {
            vxp_int3 others[batch];
#pragma unroll
            for (unsigned k = 0; k < batch; k++) {
                const unsigned number = min(first + k * warp_size + lane_id(), count - 1);
                const unsigned row = number / unsigned(sides.x);
                others[k] = {box.first.z + row / unsigned(sides.y),
                             box.first.y + row % unsigned(sides.y),
                             box.first.x + number % unsigned(sides.x)};
            }
            if (__any_sync(all_lanes, any_beats<Size>(item, others, voxel, key)))
                return true;
        }
        return false;
    }
};

/* Small windows, where few voxels are above the bar. Otherwise it sets Tally::crowded. */
bool suits_sift(const Job &job);
vxp_status sift(Engine &engine, const Job &job);

/* Small radii, on any data. */
bool suits_slide(const Job &job);
vxp_status slide(Engine &engine, const Job &job);

/* Any search. */
vxp_status search_cells(Engine &engine, const Job &job);

} // namespace vxp::gpu

#endif
