/* Sorting a list. No two peaks have the same rank (rank.cuh), so a peak's place is the number of
 * lower ranks.
 *
 * A short list's time is that of the launches. So up to 8,192 peaks, one kernel counts the lower
 * ranks by comparing all pairs. Up to 65,536, one sorts tiles and a second bisects each tile for
 * each peak. Longer lists get CUB's radix sort, on only the bits that matter: a list in index order
 * needs none of the index's. Where peaks are dense, a bitmap gives that order faster than sorting
 * would (search/peak_bitmap.cuh). A long list of many items with few peaks each, as from a movie,
 * is dealt out by item instead, and each peak counts the lower ranks in its own. */
#include <cub/block/block_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include "cuda/list/rank.cuh"
#include "cuda/search/peak_bitmap.cuh"

namespace vxp::gpu
{
namespace
{

constexpr char doing[] = "sorting peaks";

/* Looking up takes two launches where a radix sort takes a dozen, but quadratic work too. */
constexpr int64_t most_to_look_up = 65536;
constexpr int threads = 256;
constexpr int thread_ranks = 8;
constexpr int tile_ranks = thread_ranks * threads;
constexpr int most_in_item = 2048;
constexpr int64_t most_voxels_per_dense_peak = 4096;

template <class Rank>
__global__ void __launch_bounds__(counting_threads) sort_by_counting(const Sorting sorting)
{
    const int count = int(sorting.count);
    const int peak = blockIdx.x * warp_size + lane_id();
    const int place = count_lower_ranks<Rank>(sorting, min(peak, count - 1), 0, count);
    if (threadIdx.x < warp_size && peak < count)
        sorting.move(peak, place);
}

__global__ void __launch_bounds__(threads) sort_tiles(const Sorting sorting, uint64_t *tiles)
{
    using Sort = cub::BlockMergeSort<uint64_t, threads, thread_ranks>;
    __shared__ Sort::TempStorage storage;
    uint64_t ranks[thread_ranks];
#pragma unroll
    for (int i = 0; i < thread_ranks; i++) {
        const int peak = int(blockIdx.x * tile_ranks + i * threads + threadIdx.x);
        const uint64_t rank = sorting.rank<uint64_t>(vxp_min(peak, sorting.count - 1));
        ranks[i] = peak < sorting.count ? rank : UINT64_MAX;
    }
    Sort(storage).Sort(ranks, [](uint64_t a, uint64_t b) { return a < b; });
#pragma unroll
    for (int i = 0; i < thread_ranks; i++)
        tiles[global_id() * thread_ranks + i] = ranks[i];
}

/* As in counting, a block places a peak for each lane, and its warps split the tiles. */
__global__ void __launch_bounds__(threads)
    look_up_ranks(const Sorting sorting, const uint64_t *tiles)
{
    __shared__ int places[warp_size];
    if (threadIdx.x < warp_size)
        places[threadIdx.x] = 0;
    __syncthreads();
    const int peak = blockIdx.x * warp_size + lane_id();
    const uint64_t own = sorting.rank<uint64_t>(vxp_min(peak, sorting.count - 1));
    int lower = 0;
    for (int first = threadIdx.x / warp_size * tile_ranks; first < sorting.count;
         first += threads / warp_size * tile_ranks) {
        int at = first;
#pragma unroll
        for (int half = tile_ranks / 2; half > 0; half /= 2)
            at += tiles[at + half - 1] < own ? half : 0;
        lower += at - first + (tiles[at] < own);
    }
    atomicAdd(&places[lane_id()], lower);
    __syncthreads();
    if (threadIdx.x < warp_size && peak < sorting.count)
        sorting.move(peak, places[threadIdx.x]);
}

vxp_status sort_by_looking_up(Engine &engine, const Sorting &sorting)
{
    const int64_t count = vxp_divide_up(sorting.count, tile_ranks);
    uint64_t *tiles = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work, count * tile_ranks, &tiles));
    sort_tiles<<<grid_for(count), threads, 0, engine.queue()>>>(sorting, tiles);
    look_up_ranks<<<grid_of_threads(sorting.count, warp_size), threads, 0, engine.queue()>>>(
        sorting, tiles);
    return engine.launched(doing);
}

__global__ void keep_order(const Sorting sorting)
{
    if (global_id() < sorting.count)
        sorting.move(global_id(), global_id());
}

__global__ void enter_peaks(const Sorting sorting, const PeakBitmap bitmap)
{
    if (global_id() < sorting.count)
        bitmap.enter(sorting.indices[global_id()]);
}

__global__ void follow_bitmap(const Sorting sorting, const PeakBitmap bitmap)
{
    if (global_id() < sorting.count)
        sorting.move(global_id(), bitmap.place(sorting.indices[global_id()]));
}

/* Where a peak does not fit, a word is its number, under as many bits of its rank as there is room
 * for. Sorting words once for each such digit, lowest first, serves every width of key. */
__device__ uint64_t word_of(const Sorting &sorting, int number_bits, int shift, uint64_t peak)
{
    if (sorting.fits_word())
        return sorting.pack(peak);
    return uint64_t(sorting.rank<WideRank>(peak) >> shift) << number_bits | peak;
}

/* The first digit's words. With a peak bitmap, they start out in index order. */
__global__ void make_words(const Sorting sorting, const PeakBitmap bitmap, int number_bits,
                           int shift, uint64_t *words)
{
    const int64_t peak = global_id();
    if (peak < sorting.count)
        words[bitmap.groups != nullptr ? bitmap.place(sorting.indices[peak]) : peak] =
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

vxp_status fill_bitmap(Engine &engine, const Sorting &sorting, int64_t voxels, PeakBitmap &bitmap)
{
    VXP_TRY(open_bitmap(engine, voxels, bitmap));
    enter_peaks<<<grid_of_threads(sorting.count, threads), threads, 0, engine.queue()>>>(sorting,
                                                                                         bitmap);
    return count_bitmap(engine, bitmap);
}

/* The words live in the sorted list's own columns. The last step reads each before it writes it. */
vxp_status sort_by_radix(Engine &engine, const Sorting &sorting, const PeakBitmap &bitmap)
{
    /* Before this version, CUB counts in 32 bits. */
    if (CUB_VERSION < 200000 && sorting.count > INT32_MAX)
        return VXP_FAIL(engine.error, VXP_ERROR_MEMORY, "%lld peaks are more than CUDA 11 can sort",
                        (long long)sorting.count);
    const bool in_index_order = sorting.in_index_order || bitmap.groups != nullptr;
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
            make_words<<<grid, threads, 0, engine.queue()>>>(sorting, bitmap, number_bits, shift,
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

/* Each peak takes a ticket in its item. */
__global__ void count_items(const Sorting sorting, int *counts, int *tickets, int *is_crowded)
{
    if (global_id() >= sorting.count)
        return;
    const int ticket = atomicAdd(&counts[sorting.item_of(sorting.indices[global_id()])], 1);
    tickets[global_id()] = ticket;
    if (ticket == most_in_item)
        *is_crowded = 1;
}

__global__ void deal_out(const Sorting sorting, const int *starts, const int *tickets,
                         uint64_t *ranks, int *peaks)
{
    const int64_t peak = global_id();
    if (peak >= sorting.count)
        return;
    const int place = starts[sorting.item_of(sorting.indices[peak])] + tickets[peak];
    ranks[place] = sorting.rank<uint64_t>(peak);
    peaks[place] = int(peak);
}

__global__ void count_in_items(const Sorting sorting, const int *starts, const uint64_t *ranks,
                               const int *peaks)
{
    if (global_id() >= sorting.count)
        return;
    const int peak = peaks[global_id()];
    const uint64_t own = ranks[global_id()];
    const int64_t item = sorting.item_of(sorting.indices[peak]);
    const int end = starts[item + 1];
    int place = starts[item];
#pragma unroll 4
    for (int other = starts[item]; other < end; other++)
        place += ranks[other] < own;
    sorting.move(peak, place);
}

/* Within an item, the bits of its number that a word has no room for do not matter. */
bool suits_items(const Sorting &sorting)
{
    const int64_t items = sorting.ordering.items;
    return sorting.count / items <= most_in_item / 4 && vxp_max(items, sorting.count) < INT32_MAX &&
           sorting.key_bits + sorting.index_bits < 64;
}

/* Gives up if an item has too many peaks. */
vxp_status sort_by_items(Engine &engine, const Sorting &sorting, bool &is_sorted)
{
    const int items = int(sorting.ordering.items);
    uint64_t *ranks = nullptr;
    VXP_TRY(engine.reserve(Scratch::PeakBitmap, 2 * sorting.count + items / 2 + 2, &ranks));
    int *tickets = reinterpret_cast<int *>(ranks + sorting.count);
    int *peaks = tickets + sorting.count;
    int *starts = peaks + sorting.count;
    int *flag = starts + items + 1;
    VXP_TRY(engine.set(starts, 0, (size_t(items) + 2) * sizeof *starts));
    const dim3 grid = grid_of_threads(sorting.count, threads);
    count_items<<<grid, threads, 0, engine.queue()>>>(sorting, starts, tickets, flag);
    VXP_TRY(engine.launched(doing));
    VXP_TRY(engine.call_cub(doing, [&](void *work, size_t &size) {
        return cub::DeviceScan::ExclusiveSum(work, size, starts, starts, items + 1, engine.queue());
    }));
    deal_out<<<grid, threads, 0, engine.queue()>>>(sorting, starts, tickets, ranks, peaks);
    int is_crowded = 0;
    VXP_TRY(engine.download(flag, sizeof is_crowded, &is_crowded));
    is_sorted = is_crowded == 0;
    if (is_sorted)
        count_in_items<<<grid, threads, 0, engine.queue()>>>(sorting, starts, ranks, peaks);
    return engine.launched(doing);
}

vxp_status sort_long_list(Engine &engine, const Sorting &sorting)
{
    bool is_sorted = false;
    if (suits_items(sorting))
        VXP_TRY(sort_by_items(engine, sorting, is_sorted));
    if (is_sorted)
        return VXP_OK;
    const int64_t voxels = sorting.ordering.items * sorting.ordering.item_voxels;
    PeakBitmap bitmap = {};
    if (sorting.in_index_order || voxels / most_voxels_per_dense_peak > sorting.count)
        return sort_by_radix(engine, sorting, bitmap);
    VXP_TRY(fill_bitmap(engine, sorting, voxels, bitmap));
    if (sorting.ordering.order == VXP_ORDER_VALUE)
        return sort_by_radix(engine, sorting, bitmap);
    follow_bitmap<<<grid_of_threads(sorting.count, threads), threads, 0, engine.queue()>>>(sorting,
                                                                                           bitmap);
    return engine.launched(doing);
}

} // namespace

vxp_status sort(Engine &engine, const vxp_ordering *ordering, vxp_list *from, vxp_list *to)
{
    const Sorting sorting(*ordering, vxp_list_view_of(from), from->in_index_order, *to);
    if (sorting.in_index_order && ordering->order == VXP_ORDER_INDEX) {
        keep_order<<<grid_of_threads(sorting.count, threads), threads, 0, engine.queue()>>>(
            sorting);
        return engine.launched(doing);
    }
    if (sorting.count > most_to_count)
        return sorting.count <= most_to_look_up && sorting.rank_bits < 64
                   ? sort_by_looking_up(engine, sorting)
                   : sort_long_list(engine, sorting);
    const auto kernel =
        sorting.rank_bits < 64 ? sort_by_counting<uint64_t> : sort_by_counting<WideRank>;
    kernel<<<grid_of_threads(sorting.count, warp_size), counting_threads, 0, engine.queue()>>>(
        sorting);
    return engine.launched(doing);
}

} // namespace vxp::gpu
