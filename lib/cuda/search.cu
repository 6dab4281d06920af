/* Choosing a method for a search, and giving its peaks somewhere to go. */
#include <algorithm>

#include "cuda/job.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int64_t first_capacity = 65536;

vxp_status prepare(Engine &engine, const vxp_search &search, Job &job)
{
    job = {};
    job.volume = search.volume;
    job.radius = search.radius;
    job.ties = search.ties;
    job.only_bar = search.bars[0];
    const uint64_t *end = search.bars + search.volume.items;
    if (std::any_of(search.bars, end, [&](uint64_t bar) { return bar != job.only_bar; })) {
        uint64_t *bars = nullptr;
        VXP_TRY(engine.reserve(Scratch::Bars, search.volume.items, &bars));
        VXP_TRY(transfer(engine, search.bars, search.volume.items * sizeof *bars, bars));
        job.bars = bars;
    }
    return engine.reserve(Scratch::Tally, 1, &job.tally);
}

vxp_status attempt(Engine &engine, const Job &job, vxp_status (*method)(Engine &, const Job &),
                   Tally &tally)
{
    VXP_TRY(engine.set(job.tally, 0, sizeof tally));
    VXP_TRY(method(engine, job));
    return engine.download(job.tally, sizeof tally, &tally);
}

/* Sifting gives up within microseconds on dense data, so trying it first costs little. */
vxp_status find(Engine &engine, const Job &job, Tally &tally)
{
    if (suits_sift(job)) {
        VXP_TRY(attempt(engine, job, sift, tally));
        if (tally.crowded == 0)
            return VXP_OK;
    }
    return attempt(engine, job, suits_slide(job) ? slide : search_cells, tally);
}

} // namespace

vxp_status collect(Engine &engine, const vxp_search *search, vxp_list *list)
{
    Job job;
    VXP_TRY(prepare(engine, *search, job));
    /* A search that overflows the list runs again. The list is kept, so the next call will fit. */
    for (int64_t room = first_capacity;;) {
        VXP_TRY(vxp_list_reserve(&engine, list, list->count + room));
        job.indices = static_cast<int64_t *>(list->indices.data) + list->count;
        job.values = static_cast<uint64_t *>(list->values.data) + list->count;
        job.capacity = vxp_list_capacity(list) - list->count;
        Tally tally;
        VXP_TRY(find(engine, job, tally));
        const int64_t found = int64_t(tally.peaks);
        if (found <= job.capacity) {
            list->in_index_order = tally.in_index_order && list->count == 0;
            list->count += found;
            return VXP_OK;
        }
        room = found + found / 16;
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
    Tally tally;
    return find(engine, job, tally);
}

} // namespace vxp::gpu
