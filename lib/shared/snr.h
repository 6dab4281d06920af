/* A peak's signal-to-noise ratio: its height over the level at its place, in units of the noise
 * there. docs/noise.md has the rule and its reasons. All values are strengths. */
#ifndef VXP_SHARED_SNR_H
#define VXP_SHARED_SNR_H

#include "shared/elementary.h"
#include "shared/noise_tile.h"
#include "shared/ridge.h"
#include "shared/threshold.h"

/* A normal distribution's standard deviation, over its median absolute deviation. */
#define VXP_MEDIAN_TO_STANDARD 1.4826

/* A ridge is only measured, so the level rises by a quarter more than its height. */
#define VXP_RIDGE_MARGIN 1.25

/* A side lobe is a seventh as high as its trough is deep, but a ring misses the bottom of that. */
#define VXP_SIDE_LOBE 0.375

typedef struct vxp_noise_rule {
    vxp_noise noise; /* VXP_NOISE_AUTO stands for the global noise, with few counts allowed for */
    vxp_filter filter;
    double norm;   /* the root of the sum of the filter's squared weights, or 1 */
    double centre; /* its largest weight, or 1 */
    bool is_integer;
    double snr;
} vxp_noise_rule;

/* A filter's two sets of weights along an axis, as mirroring leaves them at one place. */
typedef struct vxp_folded_taps {
    double firsts, mixed, seconds; /* the sums of their products */
    double ramp;                   /* the response to a rise of 1 a voxel towards the nearer face */
} vxp_folded_taps;

/* By the distance from the nearer face. The last entry serves all places further in. */
typedef struct vxp_axis_folds {
    const vxp_folded_taps *places;
    int64_t count;
} vxp_axis_folds;

typedef struct vxp_noise_gain {
    vxp_filter filter;
    vxp_axis_folds z, y, x; /* none without a filter */
    double norm;            /* the root of the sum of the squared weights, in the array's middle */
    double centre;          /* the largest weight there */
} vxp_noise_gain;

/* The sum of the squares of a filter's weights, which are sums of products of those on the axes. */
VXP_INLINE double vxp_squared_weights(vxp_filter filter, vxp_folded_taps z, vxp_folded_taps y,
                                      vxp_folded_taps x)
{
    if (filter == VXP_FILTER_DOG)
        return z.firsts * y.firsts * x.firsts - 2 * z.mixed * y.mixed * x.mixed +
               z.seconds * y.seconds * x.seconds;
    if (filter == VXP_FILTER_LOG)
        return z.seconds * y.firsts * x.firsts + z.firsts * y.seconds * x.firsts +
               z.firsts * y.firsts * x.seconds +
               2 * (z.mixed * y.mixed * x.firsts + z.mixed * y.firsts * x.mixed +
                    z.firsts * y.mixed * x.mixed);
    return z.firsts * y.firsts * x.firsts;
}

/* A tile's statistic at its true size. */
VXP_INLINE double vxp_unscaled(float value)
{
    return (double)value / (double)VXP_TILE_SCALE;
}

/* A few times the rounding of float32 arithmetic on the tile's voxels. */
VXP_INLINE double vxp_tile_rounding(const vxp_noise_tile *tile)
{
    return 0x1p-20 * vxp_unscaled(tile->magnitude);
}

VXP_INLINE double vxp_tile_spread(const vxp_noise_tile *tile)
{
    return VXP_MEDIAN_TO_STANDARD * vxp_unscaled(tile->deviation);
}

/* The noise from voxel to voxel, carried through the filter. The spread stands in where holes leave
 * too few differences. */
VXP_INLINE double vxp_pixel_noise(const vxp_noise_tile *tile, const vxp_item_noise *item,
                                  double norm)
{
    const double measured = tile->roughness == tile->roughness
                                ? norm * vxp_unscaled(tile->roughness)
                                : vxp_tile_spread(tile);
    return vxp_higher(vxp_higher(measured, norm * item->least_roughness), vxp_tile_rounding(tile));
}

/* The spread is the less exact of the two, and spots raise it. So it counts only once it is a
 * seventh above the pixel noise, and in full where it is far above. */
VXP_INLINE double vxp_tile_variance(const vxp_noise_tile *tile, const vxp_item_noise *item,
                                    double norm)
{
    const double pixel = vxp_pixel_noise(tile, item, norm);
    const double spread = vxp_tile_spread(tile);
    const double most = item->ceiling * pixel;
    return vxp_higher(pixel * pixel, vxp_lower(most * most, spread * spread - 0.3 * pixel * pixel));
}

VXP_INLINE bool vxp_tile_counts(const vxp_noise_tile *tile, const vxp_item_noise *item)
{
    return item->has_full_tiles ? tile->is_full : tile->points > 0;
}

/* A height over the noise. No height is 0 even without noise, and a NaN has one set of bits. */
VXP_INLINE double vxp_noise_ratio(double height, double noise)
{
    const double ratio = height == 0 ? 0 : height / noise;
    return ratio == ratio ? ratio : vxp_double_from_bits(VXP_DOUBLE_NAN_BITS);
}

/* The k at which a normal tail has the same bound as Bennett's inequality gives for this height,
 * where the noise is a sum of rare events that each add at most `event`. For one voxel of a photon
 * counter, that is the root of the Poisson deviance. */
VXP_INLINE double vxp_event_ratio(double height, double noise, double event)
{
    const double ratio = vxp_noise_ratio(height, noise);
    const double u = ratio * (event / noise);
    /* Below this the two hardly differ, and the difference would be lost to rounding. */
    if (!(ratio > 0 && u > 0x1p-16 && u < 0x1p900))
        return ratio;
    return noise / event * sqrt(2 * ((1 + u) * vxp_log(1 + u) - u));
}

/* A voxel lies `share` of the way from the centre of `tile` to that of the next. */
typedef struct vxp_between_tiles {
    int64_t tile;
    double share;
} vxp_between_tiles;

VXP_INLINE vxp_between_tiles vxp_place_between(const vxp_tile_axis *axis, int64_t at)
{
    const int64_t side = vxp_tile_side(axis);
    const int64_t past_first = 2 * at - (side - 1); /* in half voxels, as are the two below */
    vxp_between_tiles place = {0, 0};
    if (past_first >= 2 * (axis->length - side)) {
        place.tile = axis->tiles - 1;
    } else if (past_first > 0) {
        place.tile = past_first / (2 * side);
        const int64_t start = 2 * place.tile * side;
        const int64_t end = 2 * vxp_tile_start(axis, place.tile + 1);
        place.share = (double)(past_first - start) / (double)(end - start);
    }
    return place;
}

typedef struct vxp_kept_ratio {
    int64_t index;
    double ratio;
} vxp_kept_ratio;

/* A ridge's rings are a dozen cache lines from all over, so the test keeps each ratio for the
 * column, which comes after the list is sorted. A slot serves a run of voxels, and names the last
 * candidate that was tested there. The others are worked out again. Nothing needs clearing, since
 * only tested peaks are looked up. */
typedef struct vxp_kept_ratios {
    vxp_kept_ratio *each; /* candidate; NULL if none is kept */
    int32_t *slots;
    int shift; /* from an index to its slot */
} vxp_kept_ratios;

/* Pointers are to the back end's memory. */
typedef struct vxp_noise_map {
    int64_t first_item;
    const vxp_item_noise *items;
    const vxp_noise_tile *tiles; /* `held` for each item; NULL where the noise is global */
    vxp_box held;
    vxp_box voxels; /* that those serve; squeezed, as is the grid */
    vxp_tile_grid grid;
    vxp_noise_gain gain;
    vxp_rings rings;
    vxp_kept_ratios kept;
} vxp_noise_map;

typedef struct vxp_local_noise {
    double level, variance;
    double slope_y, slope_x;
} vxp_local_noise;

/* Each of the tiles round a voxel weighs by its nearness, and by its points that are present. */
VXP_INLINE vxp_local_noise vxp_noise_at(const vxp_noise_map *map, vxp_site site)
{
    const vxp_item_noise *item = &map->items[site.item];
    const vxp_int3 held = vxp_box_shape(map->held);
    const vxp_noise_tile *tiles = map->tiles + site.item * vxp_voxel_count(held);
    const vxp_between_tiles z = vxp_place_between(&map->grid.z, site.voxel.z);
    const vxp_between_tiles y = vxp_place_between(&map->grid.y, site.voxel.y);
    const vxp_between_tiles x = vxp_place_between(&map->grid.x, site.voxel.x);
    vxp_local_noise sum = {0, 0, 0, 0};
    double total = 0;
    for (int corner = 0; corner < 8; corner++) {
        const vxp_int3 next = {corner >> 2, corner >> 1 & 1, corner & 1};
        const double nearness = (next.z ? z.share : 1 - z.share) *
                                (next.y ? y.share : 1 - y.share) * (next.x ? x.share : 1 - x.share);
        if (nearness == 0)
            continue; /* and the tile may not be there */
        const vxp_noise_tile *tile =
            &tiles[vxp_index_of(held, vxp_int3_of(z.tile + next.z - map->held.first.z,
                                                  y.tile + next.y - map->held.first.y,
                                                  x.tile + next.x - map->held.first.x))];
        if (!vxp_tile_counts(tile, item))
            continue;
        const double weight = nearness * tile->points;
        total += weight;
        sum.level += weight * vxp_unscaled(tile->level);
        sum.variance += weight * vxp_tile_variance(tile, item, map->gain.norm);
        sum.slope_y += weight * vxp_unscaled(tile->slope[0]);
        sum.slope_x += weight * vxp_unscaled(tile->slope[1]);
    }
    const vxp_local_noise typical = {item->level, item->noise * item->noise, 0, 0};
    if (total == 0)
        return typical;
    const vxp_local_noise mean = {sum.level / total, sum.variance / total, sum.slope_y / total,
                                  sum.slope_x / total};
    return mean;
}

/* The taps at a place, with `ramp` made the response to a slope there, or 0 if that is negative. */
VXP_INLINE vxp_folded_taps vxp_taps_at(vxp_axis_folds folds, int64_t length, int64_t at,
                                       double slope)
{
    const int64_t from_end = length - 1 - at;
    vxp_folded_taps taps = folds.places[vxp_min(vxp_min(at, from_end), folds.count - 1)];
    taps.ramp = vxp_higher(taps.ramp * (at < from_end ? -slope : slope), 0);
    return taps;
}

VXP_INLINE double vxp_global_snr(const vxp_item_noise *item, double strength)
{
    const double ratio = vxp_noise_ratio(strength - item->level, item->noise);
    if (item->event == 0 || !(ratio > 0))
        return ratio;
    return vxp_lower(ratio, vxp_event_ratio(vxp_higher(strength - item->mean, 0),
                                            item->least_roughness, item->event));
}

/* What a strength is held against. */
typedef struct vxp_baseline {
    double level, noise, event;
} vxp_baseline;

/* Where the noise varies. `site` has the item's number in the map, and the voxel's place in the
 * whole. */
VXP_INLINE vxp_baseline vxp_baseline_at(const vxp_noise_map *map, vxp_site site)
{
    const vxp_local_noise local = vxp_noise_at(map, site);
    const vxp_noise_gain *gain = &map->gain;
    vxp_baseline found = {local.level, 0, map->items[site.item].event};
    double folding = 1;
    if (gain->filter != VXP_FILTER_NONE) {
        const vxp_int3 at = site.voxel;
        const vxp_folded_taps z = vxp_taps_at(gain->z, map->grid.z.length, at.z, 0);
        const vxp_folded_taps y = vxp_taps_at(gain->y, map->grid.y.length, at.y, local.slope_y);
        const vxp_folded_taps x = vxp_taps_at(gain->x, map->grid.x.length, at.x, local.slope_x);
        /* Mirroring turns a slope into a ridge along the face. The tiles' own levels follow that of
         * a slope in depth. */
        found.level += VXP_RIDGE_MARGIN * (y.ramp + x.ramp);
        /* It also adds weights together, which raises the variance and an event's height alike. */
        if (gain->norm > 0)
            folding = vxp_higher(
                vxp_squared_weights(gain->filter, z, y, x) / (gain->norm * gain->norm), 1);
    }
    found.noise = sqrt(local.variance * folding);
    found.event *= folding;
    return found;
}

/* Noise alone gives a ring a height of up to about that noise. */
VXP_INLINE double vxp_ridge_level(const vxp_rings *rings, double height, vxp_baseline under)
{
    return under.level + rings->margin * (height - under.level) - under.noise;
}

/* A lobe crosses the ring too. That tells it from a faint spot beside the moat of a bright one. */
VXP_INLINE double vxp_side_lobe_level(const vxp_rings *rings, vxp_ring_heights inner,
                                      vxp_baseline under)
{
    return vxp_lower(VXP_SIDE_LOBE * -(double)inner.lowest - 2 * under.noise,
                     vxp_ridge_level(rings, (double)inner.highest, under));
}

/* A baseline's level, or that of a ridge or side lobe under a peak if that is higher. A ring that
 * equals the peak lies on its flat top. */
VXP_INLINE double vxp_level_on_ridge(const vxp_volume *response, bool minima, vxp_site site,
                                     double strength, const vxp_rings *rings, vxp_baseline under)
{
    if (rings->margin == 0)
        return under.level;
    const vxp_ring_heights inner =
        vxp_read_ring(response, minima, site, &rings->inner, VXP_INNER_QUARTER);
    if ((double)inner.both == strength || (double)inner.single == strength)
        return under.level;
    const double level = rings->has_side_lobes
                             ? vxp_higher(vxp_side_lobe_level(rings, inner, under), under.level)
                             : under.level;
    double height = vxp_ring_height(inner, under.noise);
    if (!(vxp_ridge_level(rings, height, under) > level))
        return level;
    const vxp_ring_heights outer =
        vxp_read_ring(response, minima, site, &rings->outer, VXP_OUTER_QUARTER);
    height = vxp_lower(vxp_ring_height(outer, under.noise), height);
    return vxp_higher(vxp_ridge_level(rings, height, under), level);
}

#endif
