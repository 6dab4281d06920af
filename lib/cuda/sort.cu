/* Sorting a list. A peak's item, weakness and index make one number, its rank, and no two peaks
 * share one. Short lists count the lower ranks, and long ones get a radix sort. Where peaks are
 * dense, a census puts them in index order faster than that can. */
#include <cub/device/device_radix_sort.cuh>

#include "cuda/census.cuh"

namespace vxp::gpu
{
namespace
{

constexpr char doing[] = "sorting peaks";

using WideRank = unsigned __int128;

/* Counting takes one launch but quadratic work, and loses to a radix sort past this. */
constexpr int64_t most_to_count = 12288;
constexpr int counting_threads = 512;
constexpr int threads = 256;
constexpr int64_t most_voxels_per_dense_peak = 512;

struct Sorting {
    vxp_ordering ordering;
    int index_bits, key_bits, rank_bits;
    int64_t count;
    bool in_index_order;
    const int64_t *indices;
    const uint64_t *values;
    int64_t *sorted_indices;
    uint64_t *sorted_values;

    template <class Rank>
    __device__ Rank rank(int64_t peak) const
    {
        const int64_t index = indices[peak];
        const int64_t item = ordering.items > 1 ? index / ordering.item_voxels : 0;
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

/* A block places a peak for each lane, and its warps split the comparisons between them. */
template <class Rank>
__global__ void __launch_bounds__(counting_threads) sort_by_counting(const Sorting sorting)
{
    constexpr int tile_size = 4 * counting_threads;
    __shared__ Rank tile[tile_size];
    __shared__ int places[warp_size];
    const int count = int(sorting.count);
    const int peak = blockIdx.x * warp_size + lane_id();
    const Rank own = sorting.rank<Rank>(min(peak, count - 1));
    if (threadIdx.x < warp_size)
        places[threadIdx.x] = 0;
    int lower = 0;
    for (int first = 0; first < count; first += tile_size) {
        const int size = min(count - first, tile_size);
#pragma unroll
        for (int i = 0; i < tile_size; i += counting_threads)
            tile[i + threadIdx.x] =
                sorting.rank<Rank>(min(first + i + int(threadIdx.x), count - 1));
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

__global__ void keep_order(const Sorting sorting)
{
    if (global_id() < sorting.count)
        sorting.move(global_id(), global_id());
}

__global__ void enter_peaks(const Sorting sorting, const Census census)
{
    if (global_id() < sorting.count)
        census.enter(sorting.indices[global_id()]);
}

__global__ void follow_census(const Sorting sorting, const Census census)
{
    if (global_id() < sorting.count)
        sorting.move(global_id(), census.place(sorting.indices[global_id()]));
}

/* Where a peak does not fit, a word is its number, under as many bits of its rank as there is room
 * for. Sorting words once for each such digit, lowest first, serves every width of key. */
__device__ uint64_t word_of(const Sorting &sorting, int number_bits, int shift, uint64_t peak)
{
    if (sorting.fits_word())
        return sorting.pack(peak);
    return uint64_t(sorting.rank<WideRank>(peak) >> shift) << number_bits | peak;
}

/* The first digit's words. With a census, they start out in index order. */
__global__ void make_words(const Sorting sorting, const Census census, int number_bits, int shift,
                           uint64_t *words)
{
    const int64_t peak = global_id();
    if (peak < sorting.count)
        words[census.groups != nullptr ? census.place(sorting.indices[peak]) : peak] =
            word_of(sorting, number_bits, shift, peak);
}

__global__ void renew_words(const Sorting sorting, int number_bits, int shift, uint64_t *words)
{
    const int64_t place = global_id();
    if (place < sorting.count)
        words[place] =
            word_of(sorting, number_bits, shift, words[place] & vxp_low_bits(number_bits));
}

__global__ void follow_words(const Sorting sorting, int number_bits, const uint64_t *words)
{
    const int64_t place = global_id();
    if (place >= sorting.count)
        return;
    if (sorting.fits_word())
        sorting.unpack(words[place], place);
    else
        sorting.move(words[place] & vxp_low_bits(number_bits), place);
}

vxp_status take_census(Engine &engine, const Sorting &sorting, int64_t voxels, Census &census)
{
    VXP_TRY(open_census(engine, voxels, census));
    enter_peaks<<<grid_of_threads(sorting.count, threads), threads, 0, engine.queue()>>>(sorting,
                                                                                         census);
    return count_census(engine, census);
}

/* The words live in the sorted list's own columns. The last step reads each before it writes it. */
vxp_status sort_by_radix(Engine &engine, const Sorting &sorting, const Census &census)
{
    const bool in_index_order = sorting.in_index_order || census.groups != nullptr;
    const int first_bit = in_index_order ? sorting.index_bits : 0;
    const int rank_bits = sorting.rank_bits;
    /* What lies under the digit in a word. */
    const int number_bits = sorting.fits_word() ? first_bit + 1 : vxp_bit_width(sorting.count - 1);
    const int digit_bits = sorting.fits_word() ? rank_bits : (64 - number_bits) / 8 * 8;
    const dim3 grid = grid_of_threads(sorting.count, threads);
    cub::DoubleBuffer<uint64_t> words(reinterpret_cast<uint64_t *>(sorting.sorted_indices),
                                      sorting.sorted_values);
    for (int shift = first_bit; shift < rank_bits; shift += digit_bits) {
        if (shift == first_bit)
            make_words<<<grid, threads, 0, engine.queue()>>>(sorting, census, number_bits, shift,
                                                             words.Current());
        else
            renew_words<<<grid, threads, 0, engine.queue()>>>(sorting, number_bits, shift,
                                                              words.Current());
        VXP_TRY(engine.launched(doing));
        const int end_bit = number_bits + int(vxp_min(digit_bits, rank_bits - shift));
        VXP_TRY(engine.call_cub(doing, [&](void *work, size_t &size) {
            return cub::DeviceRadixSort::SortKeys(work, size, words, sorting.count, number_bits,
                                                  end_bit, engine.queue());
        }));
    }
    follow_words<<<grid, threads, 0, engine.queue()>>>(sorting, number_bits, words.Current());
    return engine.launched(doing);
}

vxp_status sort_long_list(Engine &engine, const Sorting &sorting)
{
    const int64_t voxels = sorting.ordering.items * sorting.ordering.item_voxels;
    Census census = {};
    if (sorting.in_index_order || voxels / most_voxels_per_dense_peak > sorting.count)
        return sort_by_radix(engine, sorting, census);
    VXP_TRY(take_census(engine, sorting, voxels, census));
    if (sorting.ordering.order == VXP_ORDER_VALUE)
        return sort_by_radix(engine, sorting, census);
    follow_census<<<grid_of_threads(sorting.count, threads), threads, 0, engine.queue()>>>(sorting,
                                                                                           census);
    return engine.launched(doing);
}

} // namespace

vxp_status sort(Engine &engine, const vxp_ordering *ordering, vxp_list *from, vxp_list *to)
{
    const int index_bits = vxp_bit_width(ordering->item_voxels - 1);
    const int key_bits = ordering->order == VXP_ORDER_VALUE ? 8 * ordering->keys.size : 0;
    const Sorting sorting = {*ordering,
                             index_bits,
                             key_bits,
                             vxp_bit_width(ordering->items - 1) + key_bits + index_bits,
                             from->count,
                             from->in_index_order,
                             static_cast<const int64_t *>(from->indices.data),
                             static_cast<const uint64_t *>(from->values.data),
                             static_cast<int64_t *>(to->indices.data),
                             static_cast<uint64_t *>(to->values.data)};
    if (sorting.in_index_order && ordering->order == VXP_ORDER_INDEX) {
        keep_order<<<grid_of_threads(sorting.count, threads), threads, 0, engine.queue()>>>(
            sorting);
        return engine.launched(doing);
    }
    if (sorting.count > most_to_count)
        return sort_long_list(engine, sorting);
    const auto kernel =
        sorting.rank_bits < 64 ? sort_by_counting<uint64_t> : sort_by_counting<WideRank>;
    kernel<<<grid_of_threads(sorting.count, warp_size), counting_threads, 0, engine.queue()>>>(
        sorting);
    return engine.launched(doing);
}

} // namespace vxp::gpu
