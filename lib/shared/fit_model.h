/* The model: a Gaussian that is integrated over each voxel, on a sloping plane.
 *
 *     level + Σ slope × offset + amplitude × Π profile(offset)
 *
 * The sum and the product are over the axes. So the error function is needed once for each place
 * along an axis, and not for each voxel.
 *
 * A profile is the voxel's share of a unit Gaussian, times the root of the width. That holds its
 * sum of squares nearly constant, so the amplitude is almost independent of the widths, and steps
 * from a poor start go the right way. With the integral as the parameter, the first step on a
 * narrow spot would make it negative. The width is kept as its root, and steps are relative. */
#ifndef VXP_SHARED_FIT_MODEL_H
#define VXP_SHARED_FIT_MODEL_H

#include "shared/fit.h"
#include "shared/lanes.h"

/* The standard normal distribution at u. Its integral up to u is `side` + `tail`, which are kept
 * apart so that differences far from the centre lose no digits. */
typedef struct vxp_normal {
    vxp_lanes u, density;
    vxp_lanes side, tail;
} vxp_normal;

/* The density and the integral are within 2e-7 of the true ones. Past 6 they stay as they are. */
VXP_LANES_INLINE vxp_normal vxp_normal_at(vxp_lanes u)
{
    /* 2^f from -1/2 to 1/2, and the tail over e^(-u²/2) from 0 to 6. */
    const float power[] = {0.000154531629F,
                           0.00133908634F,
                           0.00961808256F,
                           0.0555035711F,
                           0.240226508F,
                           0.693147188F,
                           1};
    const float ratio[] = {1.67823508e-06F,
                           -3.60401534e-05F,
                           0.000345985133F,
                           -0.00200030165F,
                           0.00800265535F,
                           -0.024410114F,
                           0.0612443673F,
                           -0.132562591F,
                           0.249931021F,
                           -0.398938354F,
                           0.5F};
    /* Adding this rounds to a whole number, and leaves that as a biased exponent in the last bits.
     */
    const float rounder = 0x1.8p23F + 127;
    vxp_normal normal;
    normal.u = vxp_within(u, vxp_all_lanes(6));
    const vxp_lanes exponent = normal.u * normal.u * -0.72134752F; /* to base 2 */
    const vxp_lanes rounded = exponent + rounder;
    const vxp_lanes bell =
        vxp_lanes_polynomial(power, sizeof power / sizeof *power, exponent - (rounded - rounder)) *
        vxp_shift_to_exponent(rounded);
    const vxp_flags is_left = normal.u < 0;
    const vxp_lanes tail = bell * vxp_lanes_polynomial(ratio, sizeof ratio / sizeof *ratio,
                                                       vxp_choose(is_left, -normal.u, normal.u));
    normal.density = bell * 0.39894228F;
    normal.side = vxp_choose(is_left, vxp_all_lanes(0), vxp_all_lanes(1));
    normal.tail = vxp_choose(is_left, tail, -tail);
    return normal;
}

/* Writes the profile along an axis and its derivatives, all 0 outside the array. */
VXP_LANES_INLINE void vxp_fit_tabulate(vxp_fit_team team, int radius, vxp_lanes move,
                                       vxp_lanes root_width, vxp_lanes *tables)
{
    const vxp_lanes per_root = 1 / root_width;
    const vxp_lanes per_width = per_root * per_root;
    vxp_normal upper = vxp_normal_at(((float)-radius - 0.5F - move) * per_width);
    for (int i = team.member; i <= 2 * radius; i += team.size) {
        const float offset = (float)(i - radius);
        const vxp_normal lower =
            team.size == 1 ? upper : vxp_normal_at((offset - 0.5F - move) * per_width);
        upper = vxp_normal_at((offset + 0.5F - move) * per_width);
        vxp_lanes *entry = tables + (ptrdiff_t)i * VXP_FIT_TABLES;
        const vxp_lanes inside = entry[VXP_FIT_INSIDE];
        const vxp_lanes share = (upper.side - lower.side) + (upper.tail - lower.tail);
        entry[VXP_FIT_PROFILE] = inside * root_width * share;
        entry[VXP_FIT_BY_MOVE] = inside * per_root * (lower.density - upper.density);
        entry[VXP_FIT_BY_WIDTH] =
            inside * root_width *
            (0.5F * share + (lower.u * lower.density - upper.u * upper.density));
    }
}

/* Each term is a product of one factor for each axis. Along x the factors are the terms themselves,
 * so they are named after those: VXP_FIT_LEVEL is 1 inside the array, and so on. */
VXP_LANES_INLINE vxp_lanes vxp_fit_factor(const vxp_lanes *tables, int radius, int i, int factor)
{
    const vxp_lanes *entry = tables + (ptrdiff_t)i * VXP_FIT_TABLES;
    const vxp_lanes value =
        entry[factor - (factor >= VXP_FIT_SLOPE ? (factor == VXP_FIT_SLOPE ? 3 : 2) : 1)];
    return factor == VXP_FIT_SLOPE ? value * (float)(i - radius) : value;
}

/* Whether a term belongs to the spot, and not to the background or the residual. */
VXP_LANES_INLINE bool vxp_fit_is_of_spot(int term)
{
    return term >= VXP_FIT_AMPLITUDE && term % 3 != VXP_FIT_SLOPE % 3;
}

/* A term of the axes up to `axis` is an inner term, of those before it, times an outer factor. */
VXP_LANES_INLINE int vxp_fit_inner_term(int axis, int term)
{
    if (term < VXP_FIT_TERMS(axis))
        return term;
    return vxp_fit_is_of_spot(term) ? VXP_FIT_AMPLITUDE : VXP_FIT_LEVEL;
}

VXP_LANES_INLINE int vxp_fit_outer_factor(int axis, int term)
{
    if (term >= VXP_FIT_TERMS(axis))
        return term - VXP_FIT_OF_AXIS(0, axis);
    return vxp_fit_is_of_spot(term) ? VXP_FIT_AMPLITUDE : VXP_FIT_LEVEL;
}

#endif
