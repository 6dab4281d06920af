/* Sorting a list. A peak's item, weakness and index make one number, its rank, and no two peaks
 * share one. Short lists count the lower ranks; long ones get a radix sort. */
#include <cub/device/device_radix_sort.cuh>

#include "cuda/engine.cuh"

namespace vxp::gpu
{
namespace
{

using Rank = unsigned __int128;

/* Counting takes one launch but quadratic work, and loses to a radix sort past this. */
constexpr int64_t most_to_count = 12288;
constexpr int counting_threads = 512;
constexpr int threads = 256;

struct Sorting {
    vxp_ordering ordering;
    int index_bits, key_bits;
    int64_t count;
    const int64_t *indices;
    const uint64_t *values;
    int64_t *sorted_indices;
    uint64_t *sorted_values;

    __device__ Rank rank(int64_t peak) const
    {
        const int64_t index = indices[peak];
        const int64_t item = ordering.items > 1 ? index / ordering.item_voxels : 0;
        const uint64_t weakness =
            key_bits > 0 ? ~vxp_key(&ordering.keys, values[peak]) & vxp_low_bits(key_bits) : 0;
        return (Rank(item) << key_bits | weakness) << index_bits |
               uint64_t(index - item * ordering.item_voxels);
    }

    __device__ void move(int64_t peak, int64_t place) const
    {
        sorted_indices[place] = indices[peak];
        sorted_values[place] = values[peak];
    }
};

/* A block places a peak for each lane, and its warps split the comparisons between them. */
__global__ void __launch_bounds__(counting_threads) sort_by_counting(const Sorting sorting)
{
    constexpr int tile_size = 4 * counting_threads;
    __shared__ Rank tile[tile_size];
    __shared__ int places[warp_size];
    const int count = int(sorting.count);
    const int peak = blockIdx.x * warp_size + lane_id();
    const Rank own = sorting.rank(min(peak, count - 1));
    if (threadIdx.x < warp_size)
        places[threadIdx.x] = 0;
    int lower = 0;
    for (int first = 0; first < count; first += tile_size) {
        const int size = min(count - first, tile_size);
#pragma unroll
        for (int i = 0; i < tile_size; i += counting_threads)
            tile[i + threadIdx.x] = sorting.rank(min(first + i + int(threadIdx.x), count - 1));
        __syncthreads();
#pragma unroll 8
        for (int i = threadIdx.x / warp_size; i < size; i += counting_threads / warp_size)
            lower += tile[i] < own;
        __syncthreads();
    }
    atomicAdd(&places[lane_id()], lower);
    __syncthreads();
    if (threadIdx.x < warp_size && peak < count)
        sorting.move(peak, places[threadIdx.x]);
}

/* A word is a peak's number, under as many bits of its rank as fit. Sorting words once for each
 * such digit, lowest first, serves every width of key with one kind of sort. */
__global__ void make_words(const Sorting sorting, int number_bits, int shift, uint64_t *words)
{
    const int64_t place = global_id();
    if (place >= sorting.count)
        return;
    const uint64_t peak = shift == 0 ? uint64_t(place) : words[place] & vxp_low_bits(number_bits);
    words[place] = uint64_t(sorting.rank(peak) >> shift) << number_bits | peak;
}

__global__ void follow_words(const Sorting sorting, int number_bits, const uint64_t *words)
{
    const int64_t place = global_id();
    if (place < sorting.count)
        sorting.move(words[place] & vxp_low_bits(number_bits), place);
}

vxp_status sort_words(Engine &engine, cub::DoubleBuffer<uint64_t> &words, int64_t count,
                      int first_bit, int end_bit)
{
    size_t size = 0;
    char *work = nullptr;
    const auto call = [&] {
        return engine.check(cub::DeviceRadixSort::SortKeys(work, size, words, count, first_bit,
                                                           end_bit, engine.queue()),
                            "sorting peaks");
    };
    VXP_TRY(call());
    VXP_TRY(engine.reserve(Scratch::Work, int64_t(size), &work));
    return call();
}

/* The words live in the sorted list's own columns. The last step reads each before it writes it. */
vxp_status sort_by_radix(Engine &engine, const Sorting &sorting)
{
    const int number_bits = vxp_bit_width(sorting.count - 1);
    const int digit_bits = (64 - number_bits) / 8 * 8;
    const int rank_bits =
        vxp_bit_width(sorting.ordering.items - 1) + sorting.key_bits + sorting.index_bits;
    const dim3 grid = grid_of_threads(sorting.count, threads);
    cub::DoubleBuffer<uint64_t> words(reinterpret_cast<uint64_t *>(sorting.sorted_indices),
                                      sorting.sorted_values);
    for (int shift = 0; shift < rank_bits; shift += digit_bits) {
        make_words<<<grid, threads, 0, engine.queue()>>>(sorting, number_bits, shift,
                                                         words.Current());
        VXP_TRY(engine.launched("sorting peaks"));
        VXP_TRY(sort_words(engine, words, sorting.count, number_bits,
                           number_bits + int(vxp_min(digit_bits, rank_bits - shift))));
    }
    follow_words<<<grid, threads, 0, engine.queue()>>>(sorting, number_bits, words.Current());
    return engine.launched("sorting peaks");
}

} // namespace

vxp_status sort(Engine &engine, const vxp_ordering *ordering, vxp_list *from, vxp_list *to)
{
    const Sorting sorting = {*ordering,
                             vxp_bit_width(ordering->item_voxels - 1),
                             ordering->order == VXP_ORDER_VALUE ? 8 * ordering->keys.size : 0,
                             from->count,
                             static_cast<const int64_t *>(from->indices.data),
                             static_cast<const uint64_t *>(from->values.data),
                             static_cast<int64_t *>(to->indices.data),
                             static_cast<uint64_t *>(to->values.data)};
    if (sorting.count > most_to_count)
        return sort_by_radix(engine, sorting);
    sort_by_counting<<<grid_of_threads(sorting.count, warp_size), counting_threads, 0,
                       engine.queue()>>>(sorting);
    return engine.launched("sorting peaks");
}

} // namespace vxp::gpu
