#include "search/noise/sample.h"

int64_t vxp_sample_slots(const vxp_tile_grid *grid)
{
    return VXP_LOWEST_SLOTS + vxp_min(vxp_voxel_count(vxp_grid_shape(grid)), VXP_SAMPLED_TILES);
}

static vxp_lowest_ranks lowest_in(const vxp_sampled_tile *sample, int64_t slots)
{
    vxp_lowest_ranks lowest = {0};
    for (int slot = 0; slot < vxp_min(slots, VXP_LOWEST_SLOTS); slot++)
        lowest.of[slot] = sample[slot].rank;
    return lowest;
}

void vxp_offer_tiles(const vxp_noise_rule *rule, const vxp_tile_grid *grid, vxp_box box,
                     const vxp_noise_tile *tiles, vxp_sampled_tile *sample)
{
    const vxp_int3 shape = vxp_grid_shape(grid);
    vxp_lowest_ranks lowest = lowest_in(sample, VXP_LOWEST_SLOTS);
    for (vxp_int3 at = box.first; at.z <= box.last.z; at = vxp_next_in_box(box, at), tiles++) {
        const int64_t number = vxp_index_of(shape, at);
        const uint64_t rank = vxp_rank_for_sample(tiles, number);
        vxp_sampled_tile *slot = &sample[VXP_LOWEST_SLOTS + number % VXP_SAMPLED_TILES];
        if (rank > slot->rank)
            *slot = (vxp_sampled_tile){rank, *tiles};
        vxp_offer_lowest(rule, tiles, &lowest);
    }
    for (int slot = 0; slot < VXP_LOWEST_SLOTS; slot++)
        sample[slot].rank = lowest.of[slot];
}

void vxp_settle_noise(const vxp_noise_rule *rule, const vxp_sampled_tile *sample, int64_t slots,
                      vxp_threshold *threshold)
{
    vxp_tile_team team;
    team.own = 0;
    for (int64_t slot = VXP_LOWEST_SLOTS; slot < slots; slot++)
        team.tiles[team.own++] = &sample[slot].tile;
    threshold->tiles = vxp_summarise_sample(rule, &team);
    const vxp_lowest_ranks lowest = lowest_in(sample, slots);
    vxp_finish_summary(rule, &lowest, &threshold->tiles);
}
