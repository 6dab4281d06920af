/* Settling each item's noise from its tiles. The rule is in shared/item_noise.h. */
#include "shared/item_noise.h"

#include "cuda/warp.cuh"
#include "shared/atomic.h"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 256;
constexpr int most_threads = 1024;
static_assert(VXP_SAMPLED_TILES <= most_threads);

/* For items with more tiles than a sample holds. A warp goes through the tiles of one remainder. */
__global__ void __launch_bounds__(threads)
    choose_samples(const vxp_noise_settling job, int64_t *chosen, vxp_lowest_ranks *lowest)
{
    const int64_t slot = global_id() / warp_size;
    const int64_t item = slot / VXP_SAMPLED_TILES;
    if (item >= job.items)
        return;
    const vxp_noise_tile *tiles = job.tiles + item * job.item_tiles;
    vxp_lowest_ranks own = {};
    uint64_t best = 0;
    int64_t best_number = slot % VXP_SAMPLED_TILES;
    for (int64_t number = best_number + lane_id() * VXP_SAMPLED_TILES; number < job.item_tiles;
         number += warp_size * VXP_SAMPLED_TILES) {
        const uint64_t rank = vxp_rank_for_sample(&tiles[number], number);
        best_number = rank > best ? number : best_number;
        best = rank > best ? rank : best;
        vxp_offer_lowest(&job.rule, &tiles[number], &own);
    }
    /* Only empty tiles have equal ranks, and then any will do. */
    const unsigned winners = __ballot_sync(all_lanes, best == highest_in_warp(best));
    if (lane_id() == __ffs(winners) - 1)
        chosen[slot] = best_number;
#pragma unroll
    for (int i = 0; i < VXP_LOWEST_SLOTS; i++) {
        const uint64_t rank = highest_in_warp(own.of[i]);
        if (lane_id() == 0)
            vxp_atomic_raise(&lowest[item].of[i], rank);
    }
}

/* A block for each item, and a thread for each tile of its sample. `chosen` is null if that is all
 * of them. */
__global__ void __launch_bounds__(most_threads)
    summarise_samples(const vxp_noise_settling job, const int64_t *chosen, vxp_lowest_ranks *lowest,
                      vxp_threshold *thresholds)
{
    const int64_t item = block_id();
    if (item >= job.items)
        return;
    vxp_tile_team team;
    team.own = threadIdx.x < vxp_min(job.item_tiles, VXP_SAMPLED_TILES);
    const int64_t slot = team.own > 0 ? threadIdx.x : 0;
    team.tiles[0] =
        &job.tiles[item * job.item_tiles +
                   (chosen != nullptr ? chosen[item * VXP_SAMPLED_TILES + slot] : slot)];
    if (chosen == nullptr) {
        vxp_lowest_ranks own = {};
        vxp_offer_lowest(&job.rule, team.tiles[0], &own);
#pragma unroll
        for (int i = 0; i < VXP_LOWEST_SLOTS; i++)
            own.of[i] = vxp_team_join(false, own.of[i]);
        if (threadIdx.x == 0)
            lowest[item] = own;
    }
    const vxp_noise_summary summary = vxp_summarise_sample(&job.rule, &team);
    if (threadIdx.x == 0)
        thresholds[item].tiles = summary;
}

/* With few counts this takes long, and so has a thread for each item. */
__global__ void draw_thresholds(const vxp_noise_settling job, const vxp_lowest_ranks *lowest,
                                vxp_threshold *thresholds)
{
    const int64_t item = global_id();
    if (item < job.items)
        thresholds[item] = vxp_threshold_of_item(&job, item, &lowest[item], thresholds[item].tiles);
}

} // namespace

vxp_status settle_noise(Engine &engine, const vxp_noise_settling *job, vxp_threshold *thresholds)
{
    const int64_t items = job->items;
    const int64_t slots = job->item_tiles > VXP_SAMPLED_TILES ? items * VXP_SAMPLED_TILES : 0;
    char *work = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work,
                           items * sizeof(vxp_lowest_ranks) + slots * sizeof(int64_t), &work));
    auto *lowest = reinterpret_cast<vxp_lowest_ranks *>(work);
    auto *chosen = slots > 0 ? reinterpret_cast<int64_t *>(lowest + items) : nullptr;
    if (slots > 0) {
        VXP_TRY(engine.set(lowest, 0, items * sizeof *lowest));
        choose_samples<<<grid_of_threads(slots * warp_size, threads), threads, 0, engine.queue()>>>(
            *job, chosen, lowest);
    }
    const int team = int(vxp_divide_up(vxp_min(job->item_tiles, VXP_SAMPLED_TILES), warp_size));
    summarise_samples<<<grid_for(items), team * warp_size, 0, engine.queue()>>>(*job, chosen,
                                                                                lowest, thresholds);
    draw_thresholds<<<grid_of_threads(items, warp_size), warp_size, 0, engine.queue()>>>(
        *job, lowest, thresholds);
    return engine.launched("settling the noise");
}

} // namespace vxp::gpu
