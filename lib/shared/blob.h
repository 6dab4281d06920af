/* The rules that set a peak against the scales on either side of its own.
 *
 * A Gaussian blob of width s in d axes has a LoG response at its centre that is proportional to
 * sigma^2 / (sigma^2 + s^2)^(1 + d / 2). If g is the slope of that, with both the response and
 * sigma on logarithmic axes, then s^2 = sigma^2 (d + g) / (2 - g). Between the scales, a parabola
 * gives the sigma at which g is 0. At either end, g is the slope towards the only neighbour. A DoG
 * acts as the LoG whose sigma is the geometric mean of its two.
 *
 * From a voxel that lies r off the centre, a blob looks as if it had been blurred by a variance of
 * r^2 / d. That is taken off again, which matters for blobs that are only a few voxels wide. */
#ifndef VXP_SHARED_BLOB_H
#define VXP_SHARED_BLOB_H

#include "shared/elementary.h"
#include "shared/refine.h"

/* Whether nothing beats `key` in a site's window at another scale, nor at the site itself. */
VXP_INLINE bool vxp_stands_against(const vxp_peak_job *job, vxp_rows scale, vxp_site site,
                                   uint64_t key, bool ties_lose)
{
    if (scale.data == NULL)
        return true;
    vxp_volume volume = job->inputs.response;
    volume.voxels = scale;
    const uint64_t tolerated = key - ties_lose;
    if (vxp_voxel_key(&volume, sizeof(float), site.item, site.voxel) > tolerated)
        return false;
    for (int64_t number = 0; number < job->window.offset_count; number++) {
        uint64_t bits = 0;
        if (vxp_read_beside(&volume, site, vxp_neighbour_offset(&job->window, number), &bits) &&
            vxp_key(&volume.keys, bits) > tolerated)
            return false;
    }
    const vxp_box box = vxp_window(site.voxel, job->window.box, volume.shape);
    for (vxp_int3 at = box.first; at.z <= box.last.z; at = vxp_next_in_box(box, at))
        if (vxp_voxel_key(&volume, sizeof(float), site.item, at) > tolerated)
            return false;
    return true;
}

VXP_INLINE bool vxp_stands_in_scales(const vxp_peak_job *job, int64_t peak)
{
    const vxp_site site = vxp_site_of(&job->inputs.response, job->peaks.indices[peak]);
    const uint64_t key = vxp_key(&job->inputs.response.keys, job->peaks.values[peak]);
    return vxp_stands_against(job, job->inputs.larger, site, key, true) &&
           vxp_stands_against(job, job->inputs.smaller, site, key, false);
}

VXP_INLINE double vxp_held_between(double value, double lowest, double highest)
{
    return value > highest ? highest : value > lowest ? value : lowest;
}

/* The logarithm of how many times weaker than `strength` a site is at another scale. */
VXP_INLINE double vxp_fall_to(const vxp_peak_job *job, vxp_rows scale, vxp_site site,
                              double strength)
{
    if (scale.data == NULL || !(strength > 0))
        return 0;
    const uint64_t bits = vxp_load_bits(vxp_row(&scale, site.item, site.voxel.z, site.voxel.y) +
                                            site.voxel.x * (int64_t)sizeof(float),
                                        sizeof(float));
    return -vxp_log(vxp_held_between(vxp_strength(job->polarity, bits) / strength, 0x1p-10, 1));
}

VXP_INLINE double vxp_square_in(double length, double unit)
{
    return unit > 0 ? (length / unit) * (length / unit) : 0;
}

/* The square of the way from a site to its peak's top, in units of the first scale's sigma. */
VXP_INLINE double vxp_off_centre(const vxp_peak_job *job, vxp_site site, double strength)
{
    const vxp_double3 move =
        vxp_unsqueeze(vxp_double3_of(vxp_parabola_move(job, site, strength, vxp_int3_of(1, 0, 0)),
                                     vxp_parabola_move(job, site, strength, vxp_int3_of(0, 1, 0)),
                                     vxp_parabola_move(job, site, strength, vxp_int3_of(0, 0, 1))),
                      job->inputs.place.shape);
    const vxp_double3 unit = job->scales.least;
    return vxp_square_in(move.z, unit.z) + vxp_square_in(move.y, unit.y) +
           vxp_square_in(move.x, unit.x);
}

/* In voxels, along the whole's own axes. */
VXP_INLINE vxp_double3 vxp_blob_sigma(const vxp_peak_job *job, int64_t peak)
{
    const vxp_scales *scales = &job->scales;
    if (scales->count == 1)
        return scales->least;
    const vxp_site site = vxp_site_of(&job->inputs.response, job->peaks.indices[peak]);
    const double strength = vxp_strength(job->polarity, job->peaks.values[peak]);
    const double below = vxp_fall_to(job, job->inputs.smaller, site, strength);
    const double above = vxp_fall_to(job, job->inputs.larger, site, strength);
    const bool is_first = scales->number == 0, is_last = scales->number == scales->count - 1;
    const double move = is_first  ? 0.5
                        : is_last ? -0.5
                                  : vxp_finite_move(0.5 * (below - above), below + above);
    const double slope = is_first || is_last ? (below - above) / scales->step : 0;
    const double axes = scales->axes;
    const double held = vxp_held_between(slope, -axes, 1.99);
    const double square = vxp_exp(2 * scales->step * (scales->number + move)) * scales->widening *
                              (axes + held) / (2 - held) -
                          vxp_off_centre(job, site, strength) / axes;
    const vxp_double3 least = scales->least;
    const double x = vxp_held_between(least.x * sqrt(square > 1 ? square : 1), 0, scales->most);
    return vxp_double3_of(x * (least.z / least.x), x * (least.y / least.x), x);
}

#endif
