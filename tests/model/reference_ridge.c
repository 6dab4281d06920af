/* The ridges and side lobes of docs/noise.md, by trying every pair of a ring's points. */
#include <math.h>

#include "model/grid.h"
#include "model/reference_noise.h"

static double ring_point(const noisy_item *item, vxp_int3 centre, double radius, double degrees)
{
    const double angle = degrees * M_PI / 180;
    const double least = item->filter == VXP_FILTER_GAUSSIAN ? 2 : 0.8;
    const double y = radius * fmax(item->sigma.y, least) * (round(1e6 * sin(angle)) / 1e6);
    const double x = radius * fmax(item->sigma.x, least) * (round(1e6 * cos(angle)) / 1e6);
    const vxp_int3 at = {centre.z, centre.y + lround(y), centre.x + lround(x)};
    if (at.y < 0 || at.y >= item->shape.y || at.x < 0 || at.x >= item->shape.x)
        return NAN;
    const int64_t index = index_at(item->shape, at);
    return item->admitted[index] ? item->response[index] : NAN;
}

/* Of the points whose opposite is absent, or else of pairs. */
static double ring_height(const noisy_item *item, vxp_int3 centre, double radius, int points,
                          bool of_singles)
{
    double height = -INFINITY;
    for (int one = 0; one < points; one++)
        for (int apart = points * 5 / 12; apart <= points * 7 / 12; apart++) {
            const double own = ring_point(item, centre, radius, 360.0 * one / points);
            const double other = ring_point(item, centre, radius, 360.0 * (one + apart) / points);
            if (of_singles && apart == points / 2 && isnan(other))
                height = fmax(height, own);
            else if (!of_singles && !isnan(own) && !isnan(other))
                height = fmax(height, fmin(own, other));
        }
    return height;
}

double reference_level_on_ridge(const noisy_item *item, vxp_int3 voxel, double level, double noise)
{
    if (item->noise != VXP_NOISE_LOCAL || item->filter == VXP_FILTER_NONE || item->sigma.y == 0 ||
        item->sigma.x == 0)
        return level;
    const bool is_gaussian = item->filter == VXP_FILTER_GAUSSIAN;
    const double radii[] = {is_gaussian ? 2.5 : 2.25, is_gaussian ? 5 : 4};
    const double top = item->response[index_at(item->shape, voxel)];
    double ridge = INFINITY;
    for (int ring = 0; ring < 2; ring++) {
        const double pairs = ring_height(item, voxel, radii[ring], 24 << ring, false);
        const double singles = ring_height(item, voxel, radii[ring], 24 << ring, true);
        if (ring == 0 && (pairs == top || singles == top))
            return level;
        ridge = fmin(ridge, fmax(pairs, singles - noise));
    }
    double lowest = INFINITY, highest = -INFINITY;
    for (int degrees = 0; degrees < 360 && !is_gaussian; degrees += 15) {
        lowest = fmin(lowest, ring_point(item, voxel, radii[0], degrees));
        highest = fmax(highest, ring_point(item, voxel, radii[0], degrees));
    }
    const double lobe = fmin(-lowest * 3 / 8 - noise, highest + (highest - level) / 4);
    return fmax(level, fmax(ridge + (ridge - level) * (is_gaussian ? 0.15 : 0.25), lobe) - noise);
}
