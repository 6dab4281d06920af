/* What an item's tiles tell of its being counts: the step that it was rounded to, and the size of
 * an event where events are few. Counts are often scaled or stored as floats, so the type says
 * little. docs/noise.md has the rule. */
#ifndef VXP_SHARED_COUNTS_H
#define VXP_SHARED_COUNTS_H

#include "shared/snr.h"
#include "shared/tile_team.h"

/* The standard deviation of rounding to a step of 1. */
#define VXP_ROUNDING_NOISE 0.28867513459481287

/* One in so many tiles may hold a dead pixel, which lies under the ground that events rise from. */
#define VXP_TILES_PER_DEAD_PIXEL 16

VXP_INLINE double vxp_tile_roughness(const vxp_noise_tile *tile)
{
    return tile->roughness == tile->roughness ? vxp_unscaled(tile->roughness) : 0;
}

VXP_INLINE double vxp_tile_mean_over(const vxp_noise_tile *tile, double ground)
{
    return vxp_unscaled(tile->mean) + (vxp_unscaled(tile->lowest) - ground);
}

/* Of the tiles that are not flat, a quarter have a lesser one. The least of all would not do, since
 * a few voxels that were not rounded would hide the step of the rest. Infinite if all are flat. */
VXP_INLINE double vxp_least_difference(vxp_tile_team *team)
{
    int uneven = 0;
    VXP_OWN_TILES (at, team) {
        team->keys[at] = vxp_number_key(vxp_unscaled(team->tiles[at]->least_difference));
        uneven += team->tiles[at]->least_difference < INFINITY;
    }
    return vxp_team_select(team, vxp_team_count(uneven) / 4);
}

VXP_INLINE bool vxp_is_about(double number, double wanted)
{
    return number > 0.8 * wanted && number < 1.25 * wanted;
}

/* The least difference is the step only if noise made it: in a drawing it is the contrast of an
 * object. Noise that was mostly rounded away leaves isolated voxels of one step. A few of those may
 * still be objects. */
VXP_INLINE bool vxp_is_step(const vxp_tile_team *team, double least_difference, int points)
{
    int isolated = 0;
    VXP_OWN_TILES (at, team)
        if (vxp_is_about(vxp_unscaled(team->tiles[at]->least_difference), least_difference))
            isolated += team->tiles[at]->isolated;
    isolated = vxp_team_sum(isolated);
    return isolated >= VXP_ENOUGH_POINTS || (isolated >= 3 && 256 * isolated > points);
}

/* Counts of events of size g have a variance of g times their mean. That holds under spots too, and
 * gives a fair size for noise that was clipped. */
VXP_INLINE double vxp_event_size(vxp_tile_team *team, double ground)
{
    VXP_OWN_TILES (at, team) {
        const double mean = vxp_tile_mean_over(team->tiles[at], ground);
        const double roughness = vxp_tile_roughness(team->tiles[at]);
        team->keys[at] = vxp_number_key(mean > 0 ? roughness * roughness / mean : 0);
    }
    return vxp_team_median(team);
}

/* The share of the points on the ground tells whether events are few. It must be a tenth, or a
 * fiftieth where they are plainly single counts. No filter evens out the skew of those, so without
 * one a lowest value of 0 will do. */
VXP_INLINE void vxp_allow_for_few_counts(const vxp_noise_rule *rule, vxp_tile_team *team,
                                         double least_difference, int points, vxp_item_noise *item)
{
    VXP_OWN_TILES (at, team)
        team->keys[at] = vxp_number_key(vxp_unscaled(team->tiles[at]->lowest));
    const bool starts_at_zero = rule->noise == VXP_NOISE_AUTO && vxp_team_extreme(team, true) == 0;
    const double lowest = vxp_team_select(team, team->all / VXP_TILES_PER_DEAD_PIXEL);
    int at_lowest = 0;
    VXP_OWN_TILES (at, team)
        at_lowest +=
            vxp_unscaled(team->tiles[at]->lowest) == lowest ? team->tiles[at]->at_lowest : 0;
    at_lowest = vxp_team_sum(at_lowest);
    const bool has_fiftieth = at_lowest >= VXP_ENOUGH_POINTS && 50 * at_lowest > points;
    const bool has_tenth = has_fiftieth && 10 * at_lowest > points;
    if (!has_fiftieth && !starts_at_zero)
        return;
    const double ground = has_fiftieth ? lowest : 0;
    const double event = vxp_event_size(team, ground);
    const bool are_single = vxp_is_about(event, least_difference);
    if (!has_tenth && !are_single)
        return;
    const double size = vxp_higher(event, item->step);
    item->event = size * rule->centre;
    VXP_OWN_TILES (at, team)
        team->keys[at] = vxp_number_key(vxp_tile_mean_over(team->tiles[at], ground));
    item->mean = ground + vxp_team_median(team);
    /* A tile that happens to hold no event has noise all the same: at least that of one event. */
    VXP_OWN_TILES (at, team)
        team->keys[at] = vxp_number_key(vxp_tile_roughness(team->tiles[at]));
    item->least_roughness = vxp_higher(vxp_team_median(team), size / 16);
}

/* Sets `step`, `least_roughness`, `event` and `mean`. */
VXP_INLINE void vxp_allow_for_counts(const vxp_noise_rule *rule, vxp_tile_team *team,
                                     vxp_item_noise *item)
{
    int points = 0;
    VXP_OWN_TILES (at, team)
        points += team->tiles[at]->points;
    points = vxp_team_sum(points);
    const double least_difference = vxp_least_difference(team);
    if (vxp_is_step(team, least_difference, points))
        item->step = least_difference;
    item->least_roughness = VXP_ROUNDING_NOISE * item->step;
    vxp_allow_for_few_counts(rule, team, least_difference, points, item);
}

#endif
