/* An item's sample of tiles, as blocks gather it. */
#ifndef VXP_SEARCH_NOISE_SAMPLE_H
#define VXP_SEARCH_NOISE_SAMPLE_H

#include "search/noise/grid.h"
#include "shared/item_noise.h"

/* A sample has a slot for each remainder of a tile's number by VXP_SAMPLED_TILES, which keeps the
 * tile of the highest rank that it is offered. Before those come VXP_LOWEST_SLOTS that hold no
 * tile, with the vxp_lowest_ranks. Zeroed, a slot is empty. */
typedef struct vxp_sampled_tile {
    uint64_t rank;
    vxp_noise_tile tile;
} vxp_sampled_tile;

int64_t vxp_sample_slots(const vxp_tile_grid *grid);

/* `tiles` are those of the box, which is not empty, in C order. */
void vxp_offer_tiles(const vxp_noise_rule *rule, const vxp_tile_grid *grid, vxp_box box,
                     const vxp_noise_tile *tiles, vxp_sampled_tile *sample);

/* Sets a threshold's `tiles`. */
void vxp_settle_noise(const vxp_noise_rule *rule, const vxp_sampled_tile *sample, int64_t slots,
                      vxp_threshold *threshold);

#endif
