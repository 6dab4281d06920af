/* What is settled for an item from its tiles. docs/noise.md has the rule and its reasons. */
#ifndef VXP_SHARED_ITEM_NOISE_H
#define VXP_SHARED_ITEM_NOISE_H

#include <float.h>

#include "shared/counts.h"
#include "shared/raising.h"
#include "shared/snr.h"
#include "shared/tile_team.h"

/* How far the noise may rise over that from voxel to voxel, beyond the item's usual ratio. More
 * would take a crowd of spots for noise, and less would list the edges of cells. */
#define VXP_NOISE_CEILING 1.25

/* The texture of cells gives ratios up to this, which the bare slide between them must not lower.
 */
#define VXP_TEXTURE_RATIO 3

/* Pointers are to the back end's memory. */
typedef struct vxp_noise_settling {
    vxp_noise_rule rule;
    const vxp_noise_tile *tiles; /* all of each item */
    int64_t items, item_tiles;
    const uint8_t *is_padded; /* for each item, or NULL for none */
    /* With `draws`, each threshold is finished: raised from `given`, for a response of float32. */
    bool draws, minima;
    vxp_threshold given;
    vxp_item_noise *noises; /* gets that part of each threshold, for a map */
} vxp_noise_settling;

/* The highest that a height can be without its vxp_event_ratio() passing `snr`, by bisection.
 * Bernstein's inequality, which is weaker than Bennett's, gives the upper end. */
VXP_INLINE double vxp_event_height(double snr, double noise, double event)
{
    double low = snr == 0 || noise == 0 ? 0 : snr * noise;
    double high = low + snr * snr * event;
    for (int round = 0; low > 0 && low < high && high <= DBL_MAX && round < 48; round++) {
        const double middle = low / 2 + high / 2;
        const bool passes = vxp_event_ratio(middle, noise, event) > snr;
        high = passes ? middle : high;
        low = passes ? low : middle;
    }
    return low;
}

/* Full tiles come first, and then those with the highest 62 bits of `order`. */
VXP_INLINE uint64_t vxp_tile_rank(const vxp_noise_tile *tile, uint64_t order)
{
    return tile->points == 0 ? 0 : (uint64_t)(1 + tile->is_full) << 62 | order >> 2;
}

/* Of the tiles whose numbers leave one remainder by VXP_SAMPLED_TILES, that of the highest such
 * rank is in the sample. So the sample is the same in any order, and small however large the array
 * is. An odd factor shuffles the numbers and keeps them apart. */
VXP_INLINE uint64_t vxp_rank_for_sample(const vxp_noise_tile *tile, int64_t number)
{
    return vxp_tile_rank(tile, (uint64_t)number * UINT64_C(0x1e3779b97f4a7c15) << 2);
}

enum {
    VXP_LOWEST_LEVEL,
    VXP_LOWEST_SPREAD,
    VXP_LOWEST_PIXEL_NOISE,
    VXP_LOWEST_SLOTS
};

/* The lowest of three numbers over all of an item's tiles, as the highest of ranks that fall as the
 * numbers rise. Zeroed, it is empty. */
typedef struct vxp_lowest_ranks {
    uint64_t of[VXP_LOWEST_SLOTS];
} vxp_lowest_ranks;

VXP_INLINE void vxp_offer_lowest(const vxp_noise_rule *rule, const vxp_noise_tile *tile,
                                 vxp_lowest_ranks *lowest)
{
    const vxp_item_noise unsettled = {0, 0, 0, 0, 0, 0, 0, 0};
    const double numbers[] = {vxp_unscaled(tile->level), vxp_tile_spread(tile),
                              vxp_pixel_noise(tile, &unsettled, rule->norm)};
    for (int slot = 0; slot < VXP_LOWEST_SLOTS; slot++) {
        const uint64_t rank = vxp_tile_rank(tile, ~vxp_number_key(numbers[slot]));
        lowest->of[slot] = rank > lowest->of[slot] ? rank : lowest->of[slot];
    }
}

/* Rounded down. */
VXP_INLINE double vxp_lowest_of(const vxp_lowest_ranks *lowest, int slot)
{
    return vxp_higher(vxp_key_number(~(lowest->of[slot] << 2 | 3)), -(double)INFINITY);
}

/* A tile's spread over its pixel noise, or over `most` if that is less. */
VXP_INLINE double vxp_spread_ratio(const vxp_noise_rule *rule, const vxp_item_noise *item,
                                   const vxp_noise_tile *tile, double most)
{
    const double pixel = vxp_lower(vxp_pixel_noise(tile, item, rule->norm), most);
    return pixel > 0 ? vxp_tile_spread(tile) / pixel : 0;
}

/* The ratio that one in `parts` is under. Tiles with hardly any spread have no say in that, or a
 * flat region would hide the noise of the rest. Infinite if none has. */
VXP_INLINE double vxp_low_ratio(vxp_tile_team *team, int parts)
{
    int flat = 0;
    VXP_OWN_TILES (at, team)
        flat += team->keys[at] < vxp_number_key(0.5);
    flat = vxp_team_count(flat);
    return flat < team->all ? vxp_team_select(team, flat + (team->all - flat) / parts)
                            : (double)INFINITY;
}

/* Noise that neighbours share passes a filter better than the pixel noise suggests, and does so in
 * all tiles alike. Crowds of spots raise the ratio too, but leave some tiles alone: so the median
 * counts only as far as the lower quartile bears it out.
 *
 * Objects that fill the image raise it much further, and leave few tiles alone. So a high ratio
 * must hold in the emptiest too. A tile must not pass for one of those because part of it is flat,
 * or because something sharp in it raises the pixel noise. */
VXP_INLINE double vxp_usual_ratio(const vxp_noise_rule *rule, vxp_tile_team *team,
                                  const vxp_item_noise *item)
{
    VXP_OWN_TILES (at, team)
        team->keys[at] =
            vxp_number_key(vxp_spread_ratio(rule, item, team->tiles[at], (double)INFINITY));
    const double median = vxp_team_median(team);
    if (median <= 1)
        return 1;
    const double usual = vxp_higher(vxp_lower(median, 1.15 * vxp_low_ratio(team, 4)), 1);
    if (usual <= VXP_TEXTURE_RATIO)
        return usual;
    VXP_OWN_TILES (at, team)
        team->keys[at] = vxp_number_key(vxp_pixel_noise(team->tiles[at], item, rule->norm));
    const double typical = vxp_team_median(team);
    VXP_OWN_TILES (at, team) {
        const vxp_noise_tile *tile = team->tiles[at];
        team->keys[at] =
            vxp_number_key(tile->is_partly_flat ? 0 : vxp_spread_ratio(rule, item, tile, typical));
    }
    return vxp_higher(vxp_lower(1.25 * vxp_low_ratio(team, 32), usual), VXP_TEXTURE_RATIO);
}

VXP_INLINE double vxp_noise_ceiling(const vxp_noise_rule *rule, vxp_tile_team *team,
                                    const vxp_item_noise *item)
{
    if (rule->noise == VXP_NOISE_PIXEL)
        return 1;
    return rule->filter == VXP_FILTER_NONE ? (double)FLT_MAX
                                           : VXP_NOISE_CEILING * vxp_usual_ratio(rule, team, item);
}

/* All but `height` and `floor`. The team starts with its `own` tiles of the sample, and keeps those
 * that count. */
VXP_INLINE vxp_noise_summary vxp_summarise_sample(const vxp_noise_rule *rule, vxp_tile_team *team)
{
    const double none = vxp_double_from_bits(VXP_DOUBLE_NAN_BITS);
    vxp_noise_summary found = {{none, none, 0, 0, 0, 0, 0, 0}, none, none, 0, 0};
    vxp_item_noise *item = &found.item;
    int full = 0;
    VXP_OWN_TILES (at, team)
        full += team->tiles[at]->is_full;
    item->has_full_tiles = vxp_team_count(full) > 0;
    int kept = 0;
    VXP_OWN_TILES (at, team)
        if (vxp_tile_counts(team->tiles[at], item))
            team->tiles[kept++] = team->tiles[at];
    team->own = kept;
    team->all = vxp_team_count(kept);
    item->step = rule->is_integer;
    if (team->all == 0)
        return found;
    vxp_allow_for_counts(rule, team, item);
    if (rule->noise == VXP_NOISE_AUTO)
        return found;
    item->ceiling = vxp_noise_ceiling(rule, team, item);
    int raised = 0;
    VXP_OWN_TILES (at, team) {
        team->keys[at] = vxp_number_key(vxp_unscaled(team->tiles[at]->level));
        raised += team->tiles[at]->level != 0;
    }
    item->level = vxp_team_count(raised) > 0 ? vxp_team_median(team) : 0;
    VXP_OWN_TILES (at, team)
        team->keys[at] = vxp_number_key(vxp_tile_variance(team->tiles[at], item, rule->norm));
    found.lowest = sqrt(vxp_team_extreme(team, true));
    found.highest = sqrt(vxp_team_extreme(team, false));
    item->noise = sqrt(vxp_team_median(team));
    return found;
}

/* Without a map, a height matters only where counts are few. */
VXP_INLINE double vxp_typical_height(bool is_local, double snr, const vxp_item_noise *item)
{
    return vxp_event_height(snr, is_local ? item->noise : item->least_roughness, item->event);
}

/* Sets those two. A tile's noise is at least its pixel noise and, up to the ceiling, its spread
 * over the root of 1.3. Interpolation stays between the tiles' values, and all else only raises the
 * level and the noise. The margins are for rounding. */
VXP_INLINE void vxp_finish_summary(const vxp_noise_rule *rule, const vxp_lowest_ranks *lowest,
                                   vxp_noise_summary *summary)
{
    const vxp_item_noise *item = &summary->item;
    summary->height = vxp_typical_height(rule->noise != VXP_NOISE_AUTO, rule->snr, item);
    summary->floor = item->level == item->level ? -(double)INFINITY : item->level;
    if (item->level != item->level || rule->snr < 0)
        return;
    const double level = vxp_lowest_of(lowest, VXP_LOWEST_LEVEL);
    const double pixel = vxp_higher(vxp_lowest_of(lowest, VXP_LOWEST_PIXEL_NOISE),
                                    rule->norm * item->least_roughness);
    const double spread = vxp_lowest_of(lowest, VXP_LOWEST_SPREAD) / sqrt(1.3);
    const double noise = vxp_higher(vxp_lower(item->ceiling * pixel, spread), pixel);
    summary->floor =
        level - 1e-12 * fabs(level) + 0.9999 * vxp_event_height(rule->snr, noise, item->event);
}

VXP_INLINE vxp_threshold vxp_threshold_of_item(const vxp_noise_settling *job, int64_t item,
                                               const vxp_lowest_ranks *lowest,
                                               vxp_noise_summary summary)
{
    vxp_threshold own = job->given;
    own.is_padded = job->is_padded != NULL && job->is_padded[item] != 0;
    own.tiles = summary;
    vxp_finish_summary(&job->rule, lowest, &own.tiles);
    job->noises[item] = summary.item;
    if (job->draws) {
        own.threshold_key =
            vxp_higher_key(own.threshold_key, vxp_float_threshold_key(own.tiles.floor));
        vxp_raise_to_typical(job->minima, &own);
    }
    return own;
}

#endif
