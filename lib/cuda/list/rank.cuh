/* A peak's item, weakness and index make one number, its rank, and no two peaks share one. */
#ifndef VXP_CUDA_LIST_RANK_CUH
#define VXP_CUDA_LIST_RANK_CUH

#include "cuda/engine.cuh"
#include "cuda/unravel.cuh"

namespace vxp::gpu
{

using WideRank = unsigned __int128;

/* Counting lower ranks takes one launch, but quadratic work. */
constexpr int64_t most_to_count = 8192;
constexpr int counting_threads = 512;

struct Sorting {
    vxp_ordering ordering;
    Divisor item_voxels;
    int index_bits, key_bits, rank_bits;
    int64_t count;
    bool in_index_order;
    const int64_t *indices;
    const uint64_t *values;
    int64_t *sorted_indices;
    uint64_t *sorted_values;

    Sorting(const vxp_ordering &ordering, vxp_list_view from, bool in_index_order,
            const vxp_list &to)
        : ordering(ordering), item_voxels(ordering.item_voxels),
          index_bits(vxp_bit_width(ordering.item_voxels - 1)),
          key_bits(ordering.order == VXP_ORDER_VALUE ? 8 * ordering.keys.size : 0),
          rank_bits(vxp_bit_width(ordering.items - 1) + key_bits + index_bits), count(from.count),
          in_index_order(in_index_order), indices(from.indices), values(from.values),
          sorted_indices(static_cast<int64_t *>(to.indices.data)),
          sorted_values(static_cast<uint64_t *>(to.values.data))
    {
    }

    __device__ int64_t item_of(int64_t index) const
    {
        return ordering.items > 1 ? item_voxels.quotient(index) : 0;
    }

    template <class Rank>
    __device__ Rank rank(int64_t peak) const
    {
        const int64_t index = indices[peak];
        const int64_t item = item_of(index);
        const uint64_t weakness =
            key_bits > 0 ? ~vxp_key(&ordering.keys, values[peak]) & vxp_low_bits(key_bits) : 0;
        return (Rank(item) << key_bits | weakness) << index_bits |
               uint64_t(index - item * ordering.item_voxels);
    }

    /* Whether a word has room for the whole peak: its rank, over a bit that tells -0 from +0. */
    __host__ __device__ bool fits_word() const { return key_bits > 0 && rank_bits < 64; }

    __device__ uint64_t pack(int64_t peak) const
    {
        const uint64_t plain =
            vxp_key_element(&ordering.keys, vxp_key(&ordering.keys, values[peak]));
        return rank<uint64_t>(peak) << 1 | (values[peak] != plain);
    }

    __device__ void unpack(uint64_t word, int64_t place) const
    {
        const uint64_t key = ~(word >> 1 >> index_bits) & vxp_low_bits(key_bits);
        sorted_indices[place] =
            int64_t(word >> 1 >> index_bits >> key_bits) * ordering.item_voxels +
            int64_t(word >> 1 & vxp_low_bits(index_bits));
        sorted_values[place] = vxp_key_element(&ordering.keys, key) | (word & 1) << (key_bits - 1);
    }

    __device__ void move(int64_t peak, int64_t place) const
    {
        sorted_indices[place] = indices[peak];
        sorted_values[place] = values[peak];
    }
};

/* The whole block counts, for a peak in each lane, the lower ranks among the peaks from `first` up
 * to `end`. Its warps split the comparisons between them. */
template <class Rank>
__device__ int count_lower_ranks(const Sorting &sorting, int peak, int first, int end)
{
    constexpr int tile_size = 4 * counting_threads;
    __shared__ Rank tile[tile_size];
    __shared__ int counts[warp_size];
    const Rank own = sorting.rank<Rank>(peak);
    if (threadIdx.x < warp_size)
        counts[threadIdx.x] = 0;
    int lower = 0;
    for (; first < end; first += tile_size) {
        const int size = min(end - first, tile_size);
#pragma unroll
        for (int i = 0; i < tile_size; i += counting_threads)
            if (i < size)
                tile[i + threadIdx.x] =
                    sorting.rank<Rank>(min(first + i + int(threadIdx.x), end - 1));
        __syncthreads();
#pragma unroll 8
        for (int i = threadIdx.x / warp_size; i < size; i += counting_threads / warp_size)
            lower += tile[i] < own;
        __syncthreads();
    }
    atomicAdd(&counts[lane_id()], lower);
    __syncthreads();
    return counts[lane_id()];
}

} // namespace vxp::gpu

#endif
