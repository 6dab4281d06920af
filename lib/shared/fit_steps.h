/* A fit's steps: Gauss-Newton for least squares, and with a gain Fisher scoring, which is the same
 * with each voxel weighted by the inverse of its expected variance.
 *
 * It starts at the peak's voxel with an amplitude of 0. The sums take the derivatives by moves and
 * widths at an amplitude of 1, so their steps come out times the amplitude, and are divided by the
 * new one. That makes the first step a linear regression, which needs no guess at the heights.
 *
 * Steps are damped with no look at the likelihood, which would cost a logarithm for each voxel and
 * lose its digits in float32 just where it is needed. The gradient along the last step, before and
 * after it, tells by how much that step was too long or short, and the next is scaled to match.
 *
 * All lanes step until the last has ended. One that has ended keeps its parameters. */
#ifndef VXP_SHARED_FIT_STEPS_H
#define VXP_SHARED_FIT_STEPS_H

#include "shared/fit_residuals.h"
#include "shared/fit_solve.h"

#define VXP_FIT_MOST_STEPS 24
/* A fit has settled when its step is shorter than this many standard deviations. */
#define VXP_FIT_TOLERANCE 0.02F

/* The share of the next step to take: that which would have been best for the last. Of that one,
 * `pace` was taken, and the gradient along it was its `length` at first. */
VXP_LANES_INLINE vxp_lanes vxp_fit_pace(int axes, const vxp_lanes *sums, const vxp_lanes *step,
                                        vxp_lanes length, vxp_lanes pace)
{
    vxp_lanes fall = length;
    VXP_UNROLLED
    for (int p = 1; p < VXP_FIT_TERMS(axes); p++)
        fall = vxp_fma(-sums[VXP_FIT_PAIR(p, VXP_FIT_RESIDUAL)], step[p], fall);
    const vxp_lanes best = pace * length / vxp_at_least(fall, 0.1F * length);
    return vxp_at_least(vxp_at_most(best, vxp_all_lanes(1.5F)), vxp_all_lanes(0.1F));
}

/* Moves the lanes that are going by `pace` times a step, but no spot by more than its width, and no
 * width by much over a third. Returns those in which it is still a spot, and in its box. */
VXP_LANES_INLINE vxp_flags vxp_fit_advance(vxp_fit_state *fit, int axes, vxp_flags is_going,
                                           vxp_lanes pace, const vxp_lanes *step)
{
    vxp_lanes next[VXP_FIT_TERMS(3)];
    VXP_UNROLLED
    for (int p = 1; p < VXP_FIT_TERMS(axes); p++)
        next[p] = vxp_fma(pace, step[p], fit->at[p]);
    vxp_flags is_spot = next[VXP_FIT_AMPLITUDE] > 0;
    const vxp_lanes scale = pace / next[VXP_FIT_AMPLITUDE];
    VXP_UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        const int move = VXP_FIT_OF_AXIS(VXP_FIT_MOVE, axis);
        const int width = VXP_FIT_OF_AXIS(VXP_FIT_WIDTH, axis);
        const float radius = (float)fit->job->axes[axis].radius;
        const vxp_lanes root = fit->at[width];
        next[move] = fit->at[move] + vxp_within(scale * step[move], root * root);
        next[width] =
            vxp_fma(root, vxp_within(0.5F * scale * step[width], vxp_all_lanes(0.2F)), root);
        next[width] = fit->job->fixed_width
                          ? root
                          : vxp_at_least(next[width], vxp_all_lanes(VXP_FIT_LEAST_ROOT_WIDTH));
        is_spot &=
            (next[move] * next[move] <= radius * radius) & (next[width] * next[width] <= radius);
    }
    VXP_UNROLLED
    for (int p = 1; p < VXP_FIT_TERMS(axes); p++)
        fit->at[p] = vxp_choose(is_going, next[p], fit->at[p]);
    return is_spot;
}

typedef struct vxp_fit_outcome {
    vxp_flags is_good;
    vxp_lanes variance;   /* of a voxel whose weight is 1 */
    vxp_lanes inverse[3]; /* of the information, for each move */
} vxp_fit_outcome;

/* The state needs all but its parameters. */
VXP_LANES_INLINE vxp_fit_outcome vxp_fit_iterate(vxp_fit_state *fit, int axes, vxp_fit_team team)
{
    const vxp_fitting *job = fit->job;
    const vxp_lanes zero = vxp_all_lanes(0);
    const vxp_lanes one = vxp_all_lanes(1);
    vxp_fit_outcome outcome = {zero > 0, zero, {zero, zero, zero}};
    vxp_lanes step[VXP_FIT_TERMS(3)];
    VXP_UNROLLED
    for (int p = 0; p < VXP_FIT_TERMS(axes); p++)
        fit->at[p] = step[p] = zero;
    VXP_UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        const float root = (float)sqrt(job->axes[axis].width);
        fit->at[VXP_FIT_OF_AXIS(VXP_FIT_WIDTH, axis)] =
            vxp_all_lanes(job->fixed_width ? root : fmaxf(root, VXP_FIT_LEAST_ROOT_WIDTH));
    }
    const int parameters = 2 + axes * (3 - job->fixed_width - job->flat_background);
    const vxp_lanes freedom = fit->facts[VXP_FIT_PRESENT] - (float)parameters;
    vxp_flags is_going = freedom > 0;
    const bool is_weighted =
        job->gain > 0 || vxp_any_lane(is_going & (fit->facts[VXP_FIT_ABSENT] > 0));
    vxp_lanes pace = one;
    vxp_lanes length = one;
    for (int number = 0; number < VXP_FIT_MOST_STEPS && vxp_any_lane(is_going); number++) {
        vxp_fit_equations equations;
        const vxp_lanes *sums = equations.sums;
        vxp_fit_sum(fit, axes, team, is_weighted, equations.sums);
        if (number > 1)
            pace = vxp_fit_pace(axes, sums, step, length, pace);
        vxp_fit_decompose(fit, axes, &equations);
        length = vxp_fit_solve(axes, &equations, step);

        const vxp_lanes variance =
            job->gain > 0 ? fit->facts[VXP_FIT_UNIT]
                          : sums[VXP_FIT_PAIR(VXP_FIT_RESIDUAL, VXP_FIT_RESIDUAL)] / freedom;
        const vxp_lanes spot = fit->at[VXP_FIT_AMPLITUDE] * fit->at[VXP_FIT_AMPLITUDE] *
                               sums[VXP_FIT_PAIR(VXP_FIT_AMPLITUDE, VXP_FIT_AMPLITUDE)];
        const vxp_lanes ground = fit->at[VXP_FIT_LEVEL] * fit->at[VXP_FIT_LEVEL] *
                                 sums[VXP_FIT_PAIR(VXP_FIT_LEVEL, VXP_FIT_LEVEL)];
        /* Without noise, steps end in float32's rounding. */
        const vxp_lanes rounding = 1e-10F * spot + 1e-12F * ground;
        const vxp_flags has_settled =
            (spot > 0) & (length <= VXP_FIT_TOLERANCE * VXP_FIT_TOLERANCE * variance + rounding);
        const vxp_flags is_clear =
            spot > VXP_FIT_LEAST_SIGNIFICANCE * VXP_FIT_LEAST_SIGNIFICANCE * (variance + rounding);
        is_going &= vxp_fit_advance(fit, axes, is_going, pace, step) & equations.is_regular;
        const vxp_flags is_good = is_going & has_settled & is_clear;
        is_going &= has_settled == 0;
        if (!vxp_any_lane(is_good))
            continue;
        outcome.is_good |= is_good;
        outcome.variance = vxp_choose(is_good, variance, outcome.variance);
        VXP_UNROLLED
        for (int axis = 0; axis < axes; axis++)
            outcome.inverse[axis] = vxp_choose(
                is_good, vxp_fit_inverse_at(axes, &equations, VXP_FIT_OF_AXIS(VXP_FIT_MOVE, axis)),
                outcome.inverse[axis]);
    }
    vxp_lanes totals[VXP_FIT_TOTALS];
    vxp_fit_total_residuals(fit, axes, team, totals);
    outcome.is_good &= vxp_fit_is_spoilt(fit, axes, totals) == 0;
    if (job->gain == 0)
        outcome.variance =
            vxp_at_least(vxp_fit_variance_under_spot(job, axes, totals), outcome.variance);
    return outcome;
}

#endif
