/* What an item's tiles tell of its being counts: the step that it was rounded to, and the size of
 * an event where events are few. Counts are often scaled or stored as floats, so the type says
 * little. docs/noise.md has the rule. */
#ifndef VXP_SHARED_COUNTS_H
#define VXP_SHARED_COUNTS_H

#include "shared/snr.h"
#include "shared/tile_team.h"

/* The standard deviation of rounding to a step of 1. */
#define VXP_ROUNDING_NOISE 0.28867513459481287

VXP_INLINE double vxp_tile_roughness(const vxp_noise_tile *tile)
{
    return tile->roughness == tile->roughness ? vxp_unscaled(tile->roughness) : 0;
}

VXP_INLINE double vxp_tile_mean_over(const vxp_noise_tile *tile, double ground)
{
    return vxp_unscaled(tile->mean) + (vxp_unscaled(tile->lowest) - ground);
}

/* The lowest of the team's first `count` numbers, but for a sixteenth that may be flaws. */
VXP_INLINE double vxp_nearly_lowest(vxp_tile_team *team, int count)
{
    return vxp_team_select(team, (count + 12) / 16);
}

/* The least of all would let a few voxels that were not rounded hide the step of the rest. Infinite
 * if all tiles are flat. */
VXP_INLINE double vxp_least_rise(vxp_tile_team *team)
{
    int uneven = 0;
    VXP_OWN_TILES (at, team) {
        team->keys[at] = vxp_number_key(vxp_unscaled(team->tiles[at]->least_rise));
        uneven += team->tiles[at]->least_rise < INFINITY;
    }
    return vxp_nearly_lowest(team, vxp_team_count(uneven));
}

/* Fewer may be objects. */
VXP_INLINE bool vxp_are_many_isolated(int isolated, int points)
{
    return isolated >= VXP_ENOUGH_POINTS || (isolated >= 3 && 256 * isolated > points);
}

/* The least rise is the step only if noise made it: in a drawing it is the contrast of an object.
 * Noise that was mostly rounded away leaves isolated voxels, in tiles that all have that same least
 * rise, but for the rounding of a scale. */
VXP_INLINE void vxp_find_step(vxp_tile_team *team, int points, vxp_item_noise *item)
{
    int isolated = 0;
    VXP_OWN_TILES (at, team)
        isolated += team->tiles[at]->isolated;
    if (!vxp_are_many_isolated(vxp_team_sum(isolated), points))
        return;
    const double rise = vxp_least_rise(team);
    isolated = 0;
    VXP_OWN_TILES (at, team)
        if (fabs(vxp_unscaled(team->tiles[at]->least_rise) - rise) < rise / 256)
            isolated += team->tiles[at]->isolated;
    if (vxp_are_many_isolated(vxp_team_sum(isolated), points))
        item->step = rise;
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

/* Whether events are plainly single counts. A flat field leaves those a size of 1, but no step. */
VXP_INLINE bool vxp_are_single_counts(vxp_tile_team *team, double event, bool may_lack_step)
{
    const double rise = vxp_least_rise(team);
    return (event > 0.8 * rise && event < 1.25 * rise) ||
           (may_lack_step && event > 0.8 && event < 1.25);
}

VXP_INLINE bool vxp_is_over_share(int count, int points, int parts)
{
    return count >= VXP_ENOUGH_POINTS && parts * count > points;
}

/* The share of the points on the ground tells whether events are few. It must be a tenth, or a
 * fiftieth for single counts. No filter evens out the skew of those, so without one it is enough
 * that they start at 0. Dead pixels lie under the ground. */
VXP_INLINE void vxp_allow_for_few_counts(const vxp_noise_rule *rule, vxp_tile_team *team,
                                         int points, vxp_item_noise *item)
{
    int at_lowest = 0;
    VXP_OWN_TILES (at, team) {
        team->keys[at] = vxp_number_key(vxp_unscaled(team->tiles[at]->lowest));
        at_lowest += team->tiles[at]->at_lowest;
    }
    const bool starts_at_zero = rule->noise == VXP_NOISE_AUTO && vxp_team_extreme(team, true) == 0;
    /* This spares most images the selections. */
    if (!starts_at_zero && !vxp_is_over_share(vxp_team_sum(at_lowest), points, 50))
        return;
    const double lowest = vxp_nearly_lowest(team, team->all);
    at_lowest = 0;
    VXP_OWN_TILES (at, team)
        if (vxp_unscaled(team->tiles[at]->lowest) == lowest)
            at_lowest += team->tiles[at]->at_lowest;
    at_lowest = vxp_team_sum(at_lowest);
    if (!starts_at_zero && !vxp_is_over_share(at_lowest, points, 50))
        return;
    const bool has_tenth = vxp_is_over_share(at_lowest, points, 10);
    const double ground = starts_at_zero && !has_tenth ? 0 : lowest;
    const double event = vxp_event_size(team, ground);
    if (!has_tenth && !vxp_are_single_counts(team, event, starts_at_zero))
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
    vxp_find_step(team, points, item);
    item->least_roughness = VXP_ROUNDING_NOISE * item->step;
    vxp_allow_for_few_counts(rule, team, points, item);
}

#endif
