/* An item's sample of tiles, and what is settled from it. */
#ifndef VXP_SEARCH_NOISE_SAMPLE_H
#define VXP_SEARCH_NOISE_SAMPLE_H

#include "search/noise/grid.h"

/* A sample has a slot for each remainder of a tile's number by VXP_SAMPLED_TILES. A slot keeps the
 * tile of the highest rank that it is offered, so the sample is the same in any order, and small
 * however large the array is. Zeroed, a slot is empty. */
typedef struct vxp_sampled_tile {
    uint64_t rank;
    vxp_noise_tile tile;
} vxp_sampled_tile;

/* Three slots come before those. They hold no tile, and their ranks tell the lowest level, spread
 * and pixel noise of all tiles. */
#define VXP_LOWEST_SLOTS 3

int64_t vxp_sample_slots(const vxp_tile_grid *grid);

typedef struct vxp_noise_rule {
    vxp_noise noise; /* VXP_NOISE_AUTO stands for the global noise, with few counts allowed for */
    vxp_filter filter;
    double norm;   /* the root of the sum of the filter's squared weights, or 1 */
    double centre; /* its largest weight, or 1 */
    bool is_integer;
    double snr;
    vxp_type response_type;
    bool minima;
} vxp_noise_rule;

/* `tiles` are those of the box, which is not empty, in C order. */
void vxp_offer_tiles(const vxp_noise_rule *rule, const vxp_tile_grid *grid, vxp_box box,
                     const vxp_noise_tile *tiles, vxp_sampled_tile *sample);

/* Sets a threshold's `tiles`. Where the noise varies, its key becomes one that no voxel of the item
 * passes `snr` without. */
void vxp_settle_noise(const vxp_noise_rule *rule, const vxp_sampled_tile *sample, int64_t slots,
                      vxp_threshold *threshold);

/* The highest that a height can be without its vxp_event_ratio() passing `snr`. */
double vxp_event_height(double snr, double noise, double event);

#endif
