/* What a fit leaves over, and whether that spoils it.
 *
 * No real spot is a Gaussian, and with enough photons a χ² test rejects every one. It would also
 * need the noise, which least squares does not know. So residuals are measured against the spot
 * itself, and only those count that are large enough to falsify it:
 *
 * - A spike: one voxel that lies above the model by a good part of the spot's whole intensity. The
 *   spot is then a hot pixel under too wide a Gaussian, or one stray photon among others, or is
 *   dwarfed by something else in its box.
 * - A neighbour: light that rivals the spot's top, away from the spot. It lifts the background, and
 *   so cuts the width and the intensity. Round a faint spot, noise rises as high. But noise is
 *   rough, and light is smooth: the residuals of adjacent voxels are then correlated. With a gain,
 *   the noise is known, and can be ruled out by its size too.
 *
 * In a line, the background has only the box's two ends to rest on. Its slope takes up most of a
 * neighbour, and the fit takes up so much of the noise that the rest is correlated negatively. */
#ifndef VXP_SHARED_FIT_RESIDUALS_H
#define VXP_SHARED_FIT_RESIDUALS_H

#include "shared/fit_sums.h"

/* The standard deviations by which a spot must stand above its background. */
#define VXP_FIT_LEAST_SIGNIFICANCE 4.0F
/* Of the intensity. A hot pixel leaves 0.3 or more, if the width is fixed at 0.8 or more. */
#define VXP_FIT_HIGHEST_SPIKE 0.25F
/* Of the spot's top, in an image, where such a neighbour takes a seventh off the intensity. Each
 * further axis gives the background more voxels to rest on, and doubles this. */
#define VXP_FIT_HIGHEST_NEIGHBOUR 0.6F

/* Sums over the box and then maxima, of the residual r and the spot's part s of the model. */
enum {
    VXP_FIT_SUM_S,
    VXP_FIT_SUM_SS,
    VXP_FIT_SUM_SRR,
    VXP_FIT_SUM_RR,
    VXP_FIT_SUM_ADJACENT, /* r times that of the voxel before, on each axis */
    VXP_FIT_MOST_S,
    VXP_FIT_MOST_R,
    VXP_FIT_MOST_AWAY, /* r - s, which a spot of another shape does not raise */
    VXP_FIT_TOTALS
};

VXP_LANES_INLINE void vxp_fit_add_total(vxp_lanes *totals, int which, vxp_lanes value)
{
    totals[which] =
        which < VXP_FIT_MOST_S ? totals[which] + value : vxp_at_least(value, totals[which]);
}

/* Takes all totals but one, and leaves the residuals in place of the voxels: 0 for those absent. */
VXP_LANES_INLINE void vxp_fit_subtract_row(const vxp_fit_state *fit, vxp_fit_slice row,
                                           vxp_lanes *totals)
{
    const vxp_lanes zero = vxp_all_lanes(0);
    for (int x = 0; x < vxp_fit_side(fit->job, 0); x++) {
        const vxp_lanes profile = vxp_fit_factor_of(fit, 0, x, VXP_FIT_AMPLITUDE);
        const vxp_lanes model =
            vxp_fit_model_in(fit, row, vxp_fit_factor_of(fit, 0, x, VXP_FIT_LEVEL),
                             vxp_fit_factor_of(fit, 0, x, VXP_FIT_SLOPE), profile);
        const vxp_flags is_present = row.voxels[x] >= 0;
        const vxp_lanes r = vxp_choose(is_present, row.voxels[x] - model, zero);
        const vxp_lanes s = vxp_choose(is_present, row.amplitude * profile, zero);
        row.voxels[x] = r;
        vxp_fit_add_total(totals, VXP_FIT_SUM_S, s);
        vxp_fit_add_total(totals, VXP_FIT_SUM_SS, s * s);
        vxp_fit_add_total(totals, VXP_FIT_SUM_SRR, s * (r * r));
        vxp_fit_add_total(totals, VXP_FIT_SUM_RR, r * r);
        vxp_fit_add_total(totals, VXP_FIT_MOST_S, row.amplitude * profile);
        vxp_fit_add_total(totals, VXP_FIT_MOST_R, r);
        vxp_fit_add_total(totals, VXP_FIT_MOST_AWAY, r - s);
    }
}

VXP_LANES_INLINE void vxp_fit_correlate_row(const vxp_fitting *job, const vxp_lanes *residuals,
                                            int z, int y, vxp_lanes *totals)
{
    const ptrdiff_t row = vxp_fit_side(job, 0);
    const ptrdiff_t plane = row * vxp_fit_side(job, 1);
    vxp_lanes before = vxp_all_lanes(0);
    for (ptrdiff_t x = 0; x < row; x++) {
        if (y > 0)
            before += residuals[x - row];
        if (z > 0)
            before += residuals[x - plane];
        vxp_fit_add_total(totals, VXP_FIT_SUM_ADJACENT, residuals[x] * before);
        before = residuals[x];
    }
}

/* The totals of the i-th slice along the last axis. A line is one slice. */
VXP_LANES_INLINE void vxp_fit_total_slice(const vxp_fit_state *fit, int axes, bool is_correlating,
                                          int i, vxp_lanes *totals)
{
    const vxp_fit_slice box = vxp_fit_whole_box(fit);
    const vxp_fit_slice slice = axes > 1 ? vxp_fit_slice_of(fit, box, axes - 1, i) : box;
    VXP_UNROLLED
    for (int which = 0; which < VXP_FIT_TOTALS; which++)
        totals[which] = vxp_all_lanes(0);
    for (int y = 0; y < (axes > 2 ? vxp_fit_side(fit->job, 1) : 1); y++) {
        const vxp_fit_slice row = axes > 2 ? vxp_fit_slice_of(fit, slice, 1, y) : slice;
        if (is_correlating)
            vxp_fit_correlate_row(fit->job, row.voxels, axes > 2 ? i : 0, axes > 2 ? y : i, totals);
        else
            vxp_fit_subtract_row(fit, row, totals);
    }
}

/* Adds one pass over the box to the totals, slice by slice in their order, whoever takes them. */
VXP_LANES_INLINE void vxp_fit_total_box(const vxp_fit_state *fit, int axes, vxp_fit_team team,
                                        bool is_correlating, vxp_lanes *totals)
{
    const int slices = axes > 1 ? vxp_fit_side(fit->job, axes - 1) : 1;
    vxp_lanes *of_slices = fit->scratch + fit->layout.slices;
    for (int i = team.member; i < slices; i += team.size) {
        vxp_lanes own[VXP_FIT_TOTALS];
        vxp_fit_total_slice(fit, axes, is_correlating, i, own);
        VXP_UNROLLED
        for (int which = 0; which < VXP_FIT_TOTALS; which++) {
            if (team.size == 1)
                vxp_fit_add_total(totals, which, own[which]);
            else
                of_slices[i * VXP_FIT_TOTALS + which] = own[which];
        }
    }
    vxp_fit_meet(team);
    for (int i = 0; team.size > 1 && i < slices; i++) {
        VXP_UNROLLED
        for (int which = 0; which < VXP_FIT_TOTALS; which++)
            vxp_fit_add_total(totals, which, of_slices[i * VXP_FIT_TOTALS + which]);
    }
    vxp_fit_meet(team);
}

/* The totals at the present parameters. The box's voxels are lost. */
VXP_LANES_INLINE void vxp_fit_total_residuals(const vxp_fit_state *fit, int axes, vxp_fit_team team,
                                              vxp_lanes *totals)
{
    VXP_UNROLLED
    for (int which = 0; which < VXP_FIT_TOTALS; which++)
        totals[which] = vxp_all_lanes(0);
    vxp_fit_tabulate_all(fit, axes, team);
    vxp_fit_total_box(fit, axes, team, false, totals);
    vxp_fit_total_box(fit, axes, team, true, totals);
}

/* How far a neighbour's light seems to rise. A line's slope counts as far as the residuals bear it
 * out, since a background that really slopes leaves none. */
VXP_LANES_INLINE vxp_lanes vxp_fit_neighbour_height(const vxp_fit_state *fit, int axes,
                                                    vxp_lanes away)
{
    if (axes > 1)
        return away;
    const vxp_lanes rise = fit->at[VXP_FIT_SLOPE] * (float)fit->job->axes[0].radius;
    return away + vxp_at_most(vxp_choose(rise < 0, -rise, rise), 3 * away);
}

/* The correlation of adjacent residuals that noise seldom reaches. In a line of n voxels, noise has
 * about -6.5 / n. */
VXP_LANES_INLINE vxp_lanes vxp_fit_smooth_correlation(const vxp_fit_state *fit, int axes)
{
    return axes > 1 ? vxp_all_lanes(0.4F) : 0.25F - 7 / fit->facts[VXP_FIT_PRESENT];
}

VXP_LANES_INLINE vxp_flags vxp_fit_is_spoilt(const vxp_fit_state *fit, int axes,
                                             const vxp_lanes *totals)
{
    vxp_lanes intensity = fit->at[VXP_FIT_AMPLITUDE];
    VXP_UNROLLED
    for (int axis = 0; axis < axes; axis++)
        intensity *= fit->at[VXP_FIT_OF_AXIS(VXP_FIT_WIDTH, axis)];
    const vxp_lanes away = totals[VXP_FIT_MOST_AWAY];
    vxp_flags is_light = totals[VXP_FIT_SUM_ADJACENT] > vxp_fit_smooth_correlation(fit, axes) *
                                                            (float)axes * totals[VXP_FIT_SUM_RR];
    if (fit->job->gain > 0) /* no voxel's variance is above the unit */
        is_light |= away * away > VXP_FIT_LEAST_SIGNIFICANCE * VXP_FIT_LEAST_SIGNIFICANCE *
                                      fit->facts[VXP_FIT_UNIT];
    const float highest = VXP_FIT_HIGHEST_NEIGHBOUR * (float)(1 << axes) / 4;
    return (totals[VXP_FIT_MOST_R] > VXP_FIT_HIGHEST_SPIKE * intensity) |
           (is_light &
            (vxp_fit_neighbour_height(fit, axes, away) > highest * totals[VXP_FIT_MOST_S]));
}

/* Least squares takes all voxels to be equally noisy, but light is noisier where there is more of
 * it. So errors use the variance under the spot where that is higher than the box's. It is the mean
 * of the squared residuals, weighted by the spot, with the spot's parameters taken off the number
 * of voxels that such a mean is worth. */
VXP_LANES_INLINE vxp_lanes vxp_fit_variance_under_spot(const vxp_fitting *job, int axes,
                                                       const vxp_lanes *totals)
{
    const vxp_lanes per_mean = totals[VXP_FIT_SUM_S] / totals[VXP_FIT_SUM_SS];
    const float parameters = (float)(1 + axes * (2 - job->fixed_width));
    return totals[VXP_FIT_SUM_SRR] * per_mean /
           vxp_at_least(totals[VXP_FIT_SUM_S] * per_mean - parameters, vxp_all_lanes(1));
}

#endif
