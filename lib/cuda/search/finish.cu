/* The end of a search. The kernel that reports the counters also sorts a short list and keeps its
 * top, which spares the GPU a wait for the host to learn how long it is. */
#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "cuda/list/rank.cuh"
#include "cuda/search/job.cuh"

namespace vxp::gpu
{
namespace
{

/* In a list whose items rise, a peak need only be compared with those of its own item. */
constexpr int most_items = 1024;
constexpr int64_t most_in_items = 65536;
constexpr int64_t most_in_an_item = 4096;

struct Shares {
    int starts[most_items + 1]; /* of each item in the list */
    int places[most_items];     /* and in the result */
    int kept;                   /* in all, or -1 if counting would take too long */
};

struct FinishJob {
    const Counters *counters;
    Counters *on_host;
    const Shares *shares; /* or null, to sort the list as a whole */
    int64_t top;
    int64_t room; /* in the result */
    bool floods;  /* the list is then that of the peaks that stayed */

    __device__ int64_t count(const Counters &own) const
    {
        return floods ? int64_t(own.stayed) : int64_t(own.peaks);
    }
};

/* Here and below, the sorting's count is the most that the list may have. */
__global__ void __launch_bounds__(most_items)
    share_out(const Sorting sorting, const FinishJob finishing, Shares *shares)
{
    using Scan = cub::BlockScan<int, most_items, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    const int64_t count = int64_t(finishing.counters->peaks);
    const int item = int(threadIdx.x);
    const int64_t first_index =
        vxp_min(item, sorting.ordering.items) * sorting.ordering.item_voxels;
    const int64_t listed = count <= sorting.count ? count : 0;
    shares->starts[item] = int(vxp_count_below(sorting.indices, listed, first_index));
    if (item == 0)
        shares->starts[most_items] = int(listed);
    __syncthreads();
    const int own = shares->starts[item + 1] - shares->starts[item];
    const bool too_many = __syncthreads_or(own > most_in_an_item) || listed != count;
    int kept = 0;
    Scan(storage).ExclusiveSum(int(vxp_min(own, finishing.top)), shares->places[item], kept);
    if (item == 0)
        shares->kept = too_many ? -1 : kept;
}

/* The length of the result, or -1 if it is left to the later steps. */
__device__ int64_t count_kept(const Sorting &sorting, const FinishJob &finishing,
                              const Counters &counters)
{
    const int64_t count = finishing.count(counters);
    const bool strongest_first =
        sorting.ordering.items == 1 && sorting.ordering.order == VXP_ORDER_VALUE;
    if (counters.crowded != 0 || counters.flood_gave_up != 0 || count > sorting.count)
        return -1;
    if (finishing.shares != nullptr)
        return finishing.shares->kept;
    return count <= finishing.top ? count : strongest_first ? finishing.top : -1;
}

template <class Rank>
__global__ void __launch_bounds__(counting_threads)
    report_and_sort(const Sorting sorting, const FinishJob finishing)
{
    Counters counters = *finishing.counters;
    const int64_t kept = count_kept(sorting, finishing, counters);
    counters.kept = kept <= finishing.room ? kept : -1;
    if (global_id() == 0)
        *finishing.on_host = counters;
    const int count = int(finishing.count(counters));
    const int first_peak = int(blockIdx.x * warp_size);
    if (counters.kept <= 0 || first_peak >= count)
        return;

    const int peak = min(first_peak + lane_id(), count - 1);
    int start = 0, end = count, place = 0; /* of the peak's item */
    if (const Shares *shares = finishing.shares) {
        const int64_t item = sorting.item_of(sorting.indices[peak]);
        start = shares->starts[item];
        end = shares->starts[item + 1];
        place = shares->places[item];
    }
    const int first = __shfl_sync(all_lanes, start, 0);
    const int stronger =
        first - start +
        count_lower_ranks<Rank>(sorting, peak, first, __shfl_sync(all_lanes, end, warp_size - 1));
    if (first_peak + int(threadIdx.x) == peak && stronger < finishing.top)
        sorting.move(peak, place + stronger);
}

/* A list that is used again may last have been another back end's. */
bool has_room_on_gpu(const Engine &engine, const vxp_list &list)
{
    return vxp_buffer_is_at_hand(&engine, &list.indices) &&
           vxp_buffer_is_at_hand(&engine, &list.values) && vxp_list_capacity(&list) > 0;
}

} // namespace

vxp_status finish_search(Engine &engine, const Job &job, const Flood &flood, bool items_rise,
                         vxp_top_hint *top_hint, Counters &counters)
{
    const vxp_volume &volume = job.volume;
    const bool floods = flood.indices != nullptr;
    if (floods)
        VXP_TRY(flood_plateaus(engine, job, flood));
    vxp_list none = {};
    const bool has_room = top_hint != nullptr && has_room_on_gpu(engine, *top_hint->result);
    vxp_list &result = has_room ? *top_hint->result : none;
    const vxp_order order = has_room ? top_hint->order : VXP_ORDER_INDEX;
    const bool by_item = items_rise && !floods && order == VXP_ORDER_VALUE && volume.items > 1 &&
                         volume.items <= most_items;
    const int64_t most =
        has_room ? std::min(job.capacity, by_item ? most_in_items : most_to_count) : 0;
    const Sorting sorting(
        {order, volume.keys, volume.items, vxp_voxel_count(volume.shape)},
        {floods ? flood.indices : job.indices, floods ? flood.values : job.values, most}, false,
        result);
    FinishJob finishing = {job.counters,
                           static_cast<Counters *>(engine.mailbox),
                           nullptr,
                           top_hint != nullptr ? top_hint->top : INT64_MAX,
                           vxp_list_capacity(&result),
                           floods};
    if (by_item) {
        Shares *shares = nullptr;
        VXP_TRY(engine.reserve(Scratch::Work, 1, &shares));
        share_out<<<1, most_items, 0, engine.queue()>>>(sorting, finishing, shares);
        finishing.shares = shares;
    }
    const auto kernel =
        sorting.rank_bits < 64 ? report_and_sort<uint64_t> : report_and_sort<WideRank>;
    kernel<<<grid_of_threads(vxp_max(most, 1), warp_size), counting_threads, 0, engine.queue()>>>(
        sorting, finishing);
    VXP_TRY(engine.launched("sorting peaks"));
    VXP_TRY(finish(engine));
    counters = *finishing.on_host;
    if (top_hint == nullptr)
        return VXP_OK;
    top_hint->passed_over = int64_t(counters.passed_over);
    top_hint->has_result = counters.kept >= 0;
    result.count = vxp_max(counters.kept, 0);
    result.in_index_order = order == VXP_ORDER_INDEX;
    return VXP_OK;
}

} // namespace vxp::gpu
