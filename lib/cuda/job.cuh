/* A search as kernels see it, and the three methods that carry one out. */
#ifndef VXP_CUDA_JOB_CUH
#define VXP_CUDA_JOB_CUH

#include "cuda/engine.cuh"
#include "cuda/kind.cuh"

namespace vxp::gpu
{

/* What the kernels tell the host. */
struct Tally {
    unsigned long long peaks;      /* found, even if the list had no room for them */
    unsigned long long open_cells; /* that the cell method has queued for a closer look */
    int crowded;                   /* sifting gave up, and its peaks do not count */
    bool in_index_order;
};

struct Job {
    vxp_volume volume;
    vxp_int3 radius;
    vxp_ties ties;
    uint64_t only_bar;
    const uint64_t *bars; /* in place of only_bar, if there are several items */

    /* Peaks go to the two columns, or else to `dense`. */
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

    __device__ int64_t index_of(int64_t item, vxp_int3 voxel) const
    {
        return item * vxp_voxel_count(volume.shape) + vxp_index_of(volume.shape, voxel);
    }

    template <int Size>
    __device__ void put(int64_t place, int64_t item, vxp_int3 voxel) const
    {
        put<Size>(place, index_of(item, voxel), vxp_voxel_bits(&volume, Size, item, voxel));
    }

    template <int Size>
    __device__ void put(int64_t place, int64_t index, uint64_t bits) const
    {
        if (dense != nullptr) {
            vxp_store_bits(dense + index * Size, Size, bits);
        } else if (place < capacity) {
            indices[place] = index;
            values[place] = bits;
        }
    }

    /* Whether a voxel in the window of `voxel`, which holds `bits`, beats the `key` there. */
    template <int Size>
    __device__ bool beats(int64_t item, vxp_int3 other, uint64_t bits, vxp_int3 voxel,
                          uint64_t key) const
    {
        const uint64_t others = vxp_sized_key(&volume.keys, Size, bits);
        return others >= key && !vxp_is_same_voxel(other, voxel) &&
               others > vxp_tolerated_key(key, ties, vxp_is_later(other, voxel)) &&
               !vxp_is_masked_out(&volume, item, other);
    }

    /* Whether one of `width` voxels along x from `first` does. */
    template <int Size>
    __device__ bool row_beats(int64_t item, vxp_int3 first, int width, vxp_int3 voxel,
                              uint64_t key) const
    {
        using Bits = Unsigned<Size>;
        constexpr int batch = 4; /* loads in flight */
        const Bits *row =
            reinterpret_cast<const Bits *>(vxp_row(&volume.voxels, item, first.z, first.y)) +
            first.x;
        for (int x = 0; x < width; x += batch) {
            const auto elements = load_narrow_run<batch>(row + x, width - x);
            const bool reached =
                volume.keys.weakest_pass || highest_plain_key(volume.keys, elements) >= key;
#pragma unroll 1
            for (int at = x; reached && at < min(x + batch, width); at++)
                if (beats<Size>(item, {first.z, first.y, first.x + at}, row[at], voxel, key))
                    return true;
        }
        return false;
    }

    /* Whether one in a box does: a whole warp, with the same arguments, takes a row a lane. The box
     * is a small window or a part of a cell, so 32 bits count it. */
    template <int Size>
    __device__ bool box_beats(int64_t item, vxp_box box, vxp_int3 voxel, uint64_t key) const
    {
        const vxp_int3 sides = vxp_box_shape(box);
        const unsigned height = unsigned(sides.y);
        bool beaten = false;
        for (unsigned row = lane_id(); row < unsigned(sides.z) * height && !beaten;
             row += warp_size)
            beaten = row_beats<Size>(
                item, {box.first.z + row / height, box.first.y + row % height, box.first.x},
                int(sides.x), voxel, key);
        return __any_sync(all_lanes, beaten);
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
