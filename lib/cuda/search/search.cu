/* Choosing a method for a search, and giving its peaks somewhere to go.
 *
 * For a small window the sparse method is tried first, and gives up by itself on dense data
 * (sparse.cu). The window then decides between the sliding maximum (slide.cu), bands (bands.cu) and
 * cells (cells_reduce.cu). Each reads the volume about once. The number of peaks is not known in
 * advance, and a pass to count them would double the time. So the kernels fill what room the list
 * has and count the rest, and a search that overflows runs again. */
#include <algorithm>

#include "cuda/search/job.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int64_t first_capacity = 65536;

int64_t room_for(int64_t peaks)
{
    return peaks + peaks / 16;
}

vxp_status prepare(Engine &engine, const vxp_search &search, Job &job)
{
    job = {};
    job.volume = search.volume;
    job.radius = search.radius;
    job.ties = search.ties;
    /* Until plateaus are merged, no peak is known to be too weak. */
    job.top =
        search.top_hint != nullptr && search.flooding == nullptr ? search.top_hint->top : INT64_MAX;
    job.segments = Segments::made(search.segments);
    job.sites = Unravel(search.volume.shape);
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    for (int64_t item = 0; item < search.volume.items; item++) {
        lowest = std::min(lowest, search.threshold_keys[item]);
        highest = std::max(highest, search.threshold_keys[item]);
    }
    job.lowest_threshold_key = lowest;
    if (highest != lowest) {
        uint64_t *threshold_keys = nullptr;
        VXP_TRY(engine.reserve(Scratch::ThresholdKeys, search.volume.items, &threshold_keys));
        VXP_TRY(transfer(engine, search.threshold_keys,
                         search.volume.items * sizeof *threshold_keys, threshold_keys));
        job.threshold_keys = threshold_keys;
    }
    return engine.reserve(Scratch::Counters, 1, &job.counters);
}

/* The sparse method gives up within microseconds on dense data, so trying it first costs little. */
vxp_status find(Engine &engine, const Job &job, const Flood &flood, vxp_top_hint *top_hint,
                Counters &counters)
{
    if (suits_sparse(job)) {
        VXP_TRY(search_sparse(engine, job));
        VXP_TRY(finish_search(engine, job, flood, false, top_hint, counters));
        if (counters.crowded == 0)
            return VXP_OK;
    }
    if (flood.indices != nullptr && !vxp_reaches_past_touching(job.radius)) {
        VXP_TRY(slide_and_flood(engine, job, flood));
        return finish_search(engine, job, {}, true, top_hint, counters);
    }
    const auto method = suits_slide(job) ? slide : suits_bands(job) ? search_bands : search_cells;
    VXP_TRY(method(engine, job));
    return finish_search(engine, job, flood, method != search_cells, top_hint, counters);
}

void take_flooded(const Counters &counters, vxp_flooding &flooding, vxp_list &list)
{
    /* A list from a bitmap has the peaks of its plateaus already, if there are any. */
    if (!counters.in_index_order) {
        vxp_swap_lists(&list, flooding.spare);
        list.count = int64_t(counters.stayed);
        list.in_index_order = false;
    }
    flooding.is_done = true;
    flooding.plateau_count = int64_t(counters.plateaus);
}

} // namespace

vxp_status collect(Engine &engine, const vxp_search *search, vxp_list *list)
{
    Job job;
    VXP_TRY(prepare(engine, *search, job));
    /* A search that overflows the list runs again. The list is kept for the next, or else was given
     * to the caller, and then its successor starts as large. */
    int64_t room = vxp_max(first_capacity, vxp_list_capacity(list) == 0 ? engine.last_room : 0);
    engine.last_room = 0;
    for (;;) {
        VXP_TRY(vxp_list_reserve(&engine, list, list->count + room));
        job.indices = static_cast<int64_t *>(list->indices.data) + list->count;
        job.values = static_cast<uint64_t *>(list->values.data) + list->count;
        job.capacity = vxp_list_capacity(list) - list->count;
        Flood flood = {};
        if (search->flooding != nullptr)
            VXP_TRY(prepare_flood(engine, job, *search->flooding, flood));
        Counters counters;
        VXP_TRY(find(engine, job, flood, search->top_hint, counters));
        /* A tied peak needs room too, even if it proves to have no plateau. */
        const int64_t found =
            int64_t(counters.peaks + (counters.tied > 0 ? counters.tied - counters.plateaus : 0));
        if (search->limit != nullptr && list->count + found > search->limit->most) {
            search->limit->is_passed = true;
            return VXP_OK;
        }
        if (found <= job.capacity) {
            if (found > 0)
                list->in_index_order = counters.in_index_order && list->count == 0;
            engine.last_room = room_for(list->count + found);
            list->count += int64_t(counters.peaks);
            if (search->flooding != nullptr && counters.flood_gave_up == 0)
                take_flooded(counters, *search->flooding, *list);
            return VXP_OK;
        }
        room = room_for(found);
    }
}

vxp_status mark(Engine &engine, const vxp_search *search, bool clear, void *dense)
{
    Job job;
    VXP_TRY(prepare(engine, *search, job));
    job.dense = static_cast<char *>(dense);
    const vxp_volume &volume = search->volume;
    if (clear)
        VXP_TRY(
            engine.set(dense, 0, volume.items * vxp_voxel_count(volume.shape) * volume.keys.size));
    Counters counters;
    return find(engine, job, {}, nullptr, counters);
}

} // namespace vxp::gpu
