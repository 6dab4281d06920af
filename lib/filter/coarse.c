#include "filter/coarse.h"

#include "shared/elementary.h"

#define LEAST_WIDE_SIGMA 3
#define LONGEST_NARROW_AXIS 16 /* whose taps fold into so few that a grid would gain nothing */
#define LEAST_SAMPLES 32

/* A Gaussian of this many steps leaves 1.5e-5 of a wave that the grid would take for another. A
 * second derivative magnifies those waves, and so needs a finer grid. */
#define SIGMA_IN_STEPS 1.5
#define LOG_SIGMA_IN_STEPS 1.75

/* Up to this many steps, the two passes make the whole Gaussian between them, as their taps still
 * allow. Past it, the rest is wide enough to be sampled. */
#define MOST_SIGMA_OF_PASSES 1.76
#define CUT 4.8 /* sigmas, at which a pass's Gaussian ends; within VXP_RESAMPLING_REACH steps */

bool vxp_is_wide(double sigma, int64_t length)
{
    return sigma >= LEAST_WIDE_SIGMA && length > LONGEST_NARROW_AXIS;
}

/* A whole number of voxels for each sample lets a part of the axis be filtered alone. But the last
 * face then lies between samples, and the grid must go on past it, which on a short axis would be
 * most of the work. So there the samples are spread evenly from face to face instead. */
static vxp_coarse_grid grid_of(vxp_filter filter, double sigma, int64_t length)
{
    const double steps = filter == VXP_FILTER_LOG ? LOG_SIGMA_IN_STEPS : SIGMA_IN_STEPS;
    const int step = (int)fmax(floor(sigma / steps), 2);
    if (length >= (int64_t)LEAST_SAMPLES * step)
        return (vxp_coarse_grid){step, 1};
    const int samples = (int)vxp_min(vxp_divide_up(length, 2), LEAST_SAMPLES);
    const int divisor = (int)vxp_gcd(length, samples);
    return (vxp_coarse_grid){(int)length / divisor, samples / divisor};
}

vxp_coarse_axis vxp_coarse_axis_of(vxp_filter filter, double sigma, int64_t length)
{
    vxp_coarse_axis axis = {.grid = grid_of(filter, sigma, length)};
    axis.step = (double)axis.grid.voxels / axis.grid.samples;
    /* A wider Gaussian gives the mirrored axis's mean too, to eight digits. */
    const double in_steps = fmin(sigma, 2 * (double)length) / axis.step;
    const double of_passes = in_steps <= MOST_SIGMA_OF_PASSES ? in_steps : SIGMA_IN_STEPS;
    axis.sigma = of_passes * axis.step / sqrt(2);
    axis.rest = vxp_coarse_curves(filter, in_steps, of_passes);
    return axis;
}

static double height(const vxp_coarse_axis *axis, int64_t voxel, int64_t sample)
{
    const vxp_coarse_grid grid = axis->grid;
    const double apart = (double)((2 * voxel + 1) * grid.samples - (2 * sample + 1) * grid.voxels) /
                         (2 * grid.samples * axis->sigma);
    return fabs(apart) <= CUT ? vxp_exp(-apart * apart / 2) : 0;
}

static float *weights_of(vxp_coarse_grid grid, int64_t voxel, float *weights)
{
    return weights + vxp_phase_of(grid, voxel).in_period * (int64_t)VXP_RESAMPLING_TAPS;
}

/* Here and below, a difference's weight is the share of all inputs that lie beyond it, seen from
 * the anchor. Each is summed from its far end, which keeps the tails' precision. */
static void weigh_voxels(const vxp_coarse_axis *axis, int64_t sample, float *weights)
{
    const vxp_coarse_grid grid = axis->grid;
    const int64_t first = vxp_interval_start(grid, sample - VXP_RESAMPLING_REACH);
    const int64_t end = vxp_interval_start(grid, sample + VXP_RESAMPLING_REACH);
    const int64_t after_anchor = vxp_interval_start(grid, sample);
    double total = 0;
    for (int64_t voxel = first; voxel < end; voxel++)
        total += height(axis, voxel, sample);
    double before = 0, after = 0;
    for (int64_t voxel = first; voxel < after_anchor; voxel++) {
        const int64_t tap = sample - vxp_interval_of(grid, voxel) + VXP_RESAMPLING_REACH - 1;
        weights_of(grid, voxel, weights)[tap] = (float)(-before / total);
        before += height(axis, voxel, sample);
    }
    for (int64_t voxel = end - 1; voxel >= after_anchor; voxel--) {
        const int64_t tap = sample - vxp_interval_of(grid, voxel) + VXP_RESAMPLING_REACH - 1;
        after += height(axis, voxel, sample);
        weights_of(grid, voxel, weights)[tap] = (float)(after / total);
    }
}

static void weigh_samples(const vxp_coarse_axis *axis, int64_t voxel, float *weights)
{
    const int anchor = VXP_RESAMPLING_REACH - 1;
    const int64_t first = vxp_interval_of(axis->grid, voxel) - anchor;
    double heights[VXP_RESAMPLING_TAPS], total = 0;
    for (int tap = 0; tap < VXP_RESAMPLING_TAPS; tap++) {
        heights[tap] = height(axis, voxel, first + tap);
        total += heights[tap];
    }
    double before = 0, after = 0;
    for (int tap = 0; tap < anchor; tap++) {
        before += heights[tap];
        weights[tap] = (float)(-before / total);
    }
    for (int tap = VXP_RESAMPLING_TAPS - 1; tap >= anchor; tap--) {
        weights[tap] = (float)(after / total);
        after += heights[tap];
    }
}

void vxp_make_resampling_weights(const vxp_coarse_axis *axis, float *decimating,
                                 float *interpolating)
{
    for (int sample = 0; sample < axis->grid.samples; sample++)
        weigh_voxels(axis, sample, decimating);
    for (int voxel = 0; voxel < axis->grid.voxels; voxel++)
        weigh_samples(axis, voxel, weights_of(axis->grid, voxel, interpolating));
}

int64_t vxp_reach_along(vxp_filter filter, double sigma, int64_t length)
{
    if (!vxp_is_wide(sigma, length))
        return vxp_direct_curves(filter, sigma).second.reach;
    const vxp_coarse_axis axis = vxp_coarse_axis_of(filter, sigma, length);
    return (int64_t)ceil(2 * CUT * axis.sigma + axis.rest.second.reach * axis.step);
}
