/* The normal equations of a fit: the weighted sum, over the box, of each product of two terms.
 *
 * A term is the model's derivative by a parameter, or the residual. So one triangle holds the
 * Fisher information, the gradient and the sum of squares. Derivatives by a move or a width are
 * taken at an amplitude of 1.
 *
 * In a volume that is 78 sums. But every derivative is a product of one factor for each axis, and
 * there are only five factors. So a row's voxels go into 21 sums; each row's sums, times its
 * factors along y, into the 45 of a plane; and each plane's into the 78. Where all weights are 1,
 * the 15 without the residual are the same for every row, which leaves 6 for each voxel. Every sum
 * runs in the order of its axis, whichever way is taken and whichever thread takes it. */
#ifndef VXP_SHARED_FIT_SUMS_H
#define VXP_SHARED_FIT_SUMS_H

#include "shared/fit_box.h"
#include "shared/fit_model.h"

/* The number of axes and the team go beside it, as arguments: only then do compilers see in time
 * that they are constants, and keep this in registers. */
typedef struct vxp_fit_state {
    const vxp_fitting *job;
    vxp_fit_layout layout;
    vxp_lanes *scratch;
    vxp_lanes facts[VXP_FIT_FACTS];
    vxp_lanes at[VXP_FIT_TERMS(3)]; /* the parameters */
} vxp_fit_state;

/* The model within a slice of the box, as the coefficients of the factors of the axes left. */
typedef struct vxp_fit_slice {
    vxp_lanes *voxels;
    vxp_lanes inside, level, amplitude;
} vxp_fit_slice;

VXP_LANES_INLINE vxp_lanes vxp_fit_factor_of(const vxp_fit_state *fit, int axis, int i, int factor)
{
    return vxp_fit_factor(fit->scratch + fit->layout.tables[axis], fit->job->axes[axis].radius, i,
                          factor);
}

VXP_LANES_INLINE vxp_fit_slice vxp_fit_whole_box(const vxp_fit_state *fit)
{
    const vxp_fit_slice box = {fit->scratch, vxp_all_lanes(1), fit->at[VXP_FIT_LEVEL],
                               fit->at[VXP_FIT_AMPLITUDE]};
    return box;
}

/* The i-th row of a plane, or plane of a volume. */
VXP_LANES_INLINE vxp_fit_slice vxp_fit_slice_of(const vxp_fit_state *fit, vxp_fit_slice whole,
                                                int axis, int i)
{
    const ptrdiff_t stride =
        (ptrdiff_t)vxp_fit_side(fit->job, 0) * (axis == 2 ? vxp_fit_side(fit->job, 1) : 1);
    const vxp_lanes inside = vxp_fit_factor_of(fit, axis, i, VXP_FIT_LEVEL);
    const vxp_lanes slope = whole.inside * fit->at[VXP_FIT_OF_AXIS(VXP_FIT_SLOPE, axis)];
    const vxp_fit_slice slice = {
        whole.voxels + i * stride, whole.inside * inside,
        vxp_fma(slope, vxp_fit_factor_of(fit, axis, i, VXP_FIT_SLOPE), whole.level * inside),
        whole.amplitude * vxp_fit_factor_of(fit, axis, i, VXP_FIT_AMPLITUDE)};
    return slice;
}

/* The model of a row's voxel, from its factors along x. */
VXP_LANES_INLINE vxp_lanes vxp_fit_model_in(const vxp_fit_state *fit, vxp_fit_slice row,
                                            vxp_lanes inside, vxp_lanes offset, vxp_lanes profile)
{
    const vxp_lanes ground =
        vxp_fma(row.inside * fit->at[VXP_FIT_SLOPE], offset, row.level * inside);
    return vxp_fma(row.amplitude, profile, ground);
}

VXP_LANES_INLINE void vxp_fit_clear(int axes, vxp_lanes *sums)
{
    VXP_UNROLLED
    for (int p = 0; p < VXP_FIT_TERMS(axes); p++) {
        VXP_UNROLLED
        for (int q = 0; q <= p; q++)
            sums[VXP_FIT_PAIR(p, q)] = vxp_all_lanes(0);
    }
}

/* Which of a row's sums to take. The others are left as they are. */
typedef enum vxp_fit_part {
    VXP_FIT_WEIGHTED,   /* all */
    VXP_FIT_UNWEIGHTED, /* those with the residual, at weights of 1 */
    VXP_FIT_CONSTANT    /* the rest, at weights of 1 */
} vxp_fit_part;

VXP_LANES_INLINE bool vxp_fit_takes(vxp_fit_part part, int column)
{
    return part == VXP_FIT_WEIGHTED || (part == VXP_FIT_UNWEIGHTED) == (column == VXP_FIT_RESIDUAL);
}

VXP_LANES_INLINE void vxp_fit_add_voxel(const vxp_fit_state *fit, vxp_fit_part part,
                                        vxp_fit_slice row, int radius, int x, vxp_lanes *sums)
{
    const vxp_lanes zero = vxp_all_lanes(0);
    vxp_lanes terms[VXP_FIT_TERMS(1)];
    VXP_UNROLLED
    for (int p = VXP_FIT_LEVEL; p < VXP_FIT_TERMS(1); p++)
        terms[p] = vxp_fit_factor(fit->scratch + fit->layout.tables[0], radius, x, p);
    const vxp_lanes model = vxp_fit_model_in(fit, row, terms[VXP_FIT_LEVEL], terms[VXP_FIT_SLOPE],
                                             terms[VXP_FIT_AMPLITUDE]);
    const vxp_lanes residual = row.voxels[x] - model;
    const vxp_flags is_present = row.voxels[x] >= 0; /* as NaN is not */
    vxp_lanes weight = vxp_all_lanes(1);
    terms[VXP_FIT_RESIDUAL] = residual;
    if (part == VXP_FIT_WEIGHTED) {
        const vxp_lanes variance =
            vxp_fma(fit->facts[VXP_FIT_RISE], model, fit->facts[VXP_FIT_BASE]);
        weight =
            vxp_choose(is_present, 1 / vxp_at_least(variance, fit->facts[VXP_FIT_LEAST]), zero);
        terms[VXP_FIT_RESIDUAL] = vxp_choose(is_present, residual, zero);
    }
    VXP_UNROLLED
    for (int p = 0; p < VXP_FIT_TERMS(1); p++) {
        VXP_UNROLLED
        for (int q = 0; q <= p; q++)
            if (vxp_fit_takes(part, q))
                sums[VXP_FIT_PAIR(p, q)] =
                    vxp_fma(weight * terms[q], terms[p], sums[VXP_FIT_PAIR(p, q)]);
    }
}

/* `known_radius` is that along x where the compiler knows it, and otherwise 0. */
VXP_LANES_INLINE void vxp_fit_sum_row(const vxp_fit_state *fit, vxp_fit_part part, int known_radius,
                                      vxp_fit_slice row, vxp_lanes *sums)
{
    VXP_UNROLLED
    for (int p = 0; p < VXP_FIT_TERMS(1); p++) {
        VXP_UNROLLED
        for (int q = 0; q <= p; q++)
            if (vxp_fit_takes(part, q))
                sums[VXP_FIT_PAIR(p, q)] = vxp_all_lanes(0);
    }
    if (known_radius == 0) {
        for (int x = 0; x < vxp_fit_side(fit->job, 0); x++)
            vxp_fit_add_voxel(fit, part, row, fit->job->axes[0].radius, x, sums);
        return;
    }
    VXP_UNROLLED
    for (int x = 0; x <= 2 * known_radius; x++)
        vxp_fit_add_voxel(fit, part, row, known_radius, x, sums);
}

/* Adds the i-th slice along an axis to the sum for terms p and q. */
VXP_LANES_INLINE vxp_lanes vxp_fit_add_pair(const vxp_fit_state *fit, int axis, int i, int p, int q,
                                            const vxp_lanes *slice_sums, vxp_lanes sum)
{
    const int a = vxp_fit_inner_term(axis, p);
    const int b = vxp_fit_inner_term(axis, q);
    const vxp_lanes factors = vxp_fit_factor_of(fit, axis, i, vxp_fit_outer_factor(axis, p)) *
                              vxp_fit_factor_of(fit, axis, i, vxp_fit_outer_factor(axis, q));
    return vxp_fma(factors, slice_sums[a > b ? VXP_FIT_PAIR(a, b) : VXP_FIT_PAIR(b, a)], sum);
}

VXP_LANES_INLINE void vxp_fit_add_slice(const vxp_fit_state *fit, int axis, int i,
                                        const vxp_lanes *slice_sums, vxp_lanes *sums)
{
    VXP_UNROLLED
    for (int p = 0; p < VXP_FIT_TERMS(axis + 1); p++) {
        VXP_UNROLLED
        for (int q = 0; q <= p; q++)
            sums[VXP_FIT_PAIR(p, q)] =
                vxp_fit_add_pair(fit, axis, i, p, q, slice_sums, sums[VXP_FIT_PAIR(p, q)]);
    }
}

/* `row_sums` has the constant part, unless the rows are weighted. */
VXP_LANES_INLINE void vxp_fit_sum_plane(const vxp_fit_state *fit, vxp_fit_part part,
                                        int known_radius, vxp_fit_slice plane, vxp_lanes *row_sums,
                                        vxp_lanes *sums)
{
    vxp_fit_clear(2, sums);
    for (int y = 0; y < vxp_fit_side(fit->job, 1); y++) {
        vxp_fit_sum_row(fit, part, known_radius, vxp_fit_slice_of(fit, plane, 1, y), row_sums);
        vxp_fit_add_slice(fit, 1, y, row_sums, sums);
    }
}

/* The members have left each slice's sums in the scratch. Now each takes some of the pairs
 * through all the slices, and then all read the totals. */
VXP_LANES_INLINE void vxp_fit_join_slices(const vxp_fit_state *fit, int axes, vxp_fit_team team,
                                          vxp_lanes *sums)
{
    const int axis = axes - 1;
    const int pairs = VXP_FIT_PAIRS(axes);
    vxp_lanes *totals = fit->scratch + fit->layout.totals;
    vxp_fit_meet(team);
    for (int pair = team.member, p = 0; pair < pairs; pair += team.size) {
        while (VXP_FIT_PAIR(p + 1, 0) <= pair)
            p++;
        vxp_lanes sum = vxp_all_lanes(0);
        for (int i = 0; i < vxp_fit_side(fit->job, axis); i++)
            sum = vxp_fit_add_pair(fit, axis, i, p, pair - VXP_FIT_PAIR(p, 0),
                                   fit->scratch + (fit->layout.slices + i * VXP_FIT_PAIRS(axis)),
                                   sum);
        totals[pair] = sum;
    }
    vxp_fit_meet(team);
    VXP_UNROLLED
    for (int pair = 0; pair < pairs; pair++)
        sums[pair] = totals[pair];
}

/* With one axis, the team has one member. */
VXP_LANES_INLINE void vxp_fit_sum_box(const vxp_fit_state *fit, int axes, vxp_fit_team team,
                                      vxp_fit_part part, int known_radius, vxp_lanes *sums)
{
    const vxp_fit_slice box = vxp_fit_whole_box(fit);
    const int axis = axes - 1;
    vxp_lanes plane_sums[VXP_FIT_PAIRS(2)];
    vxp_lanes other_sums[VXP_FIT_PAIRS(1)];
    vxp_lanes *row_sums = axis == 0 ? sums : other_sums;
    if (part == VXP_FIT_UNWEIGHTED)
        vxp_fit_sum_row(fit, VXP_FIT_CONSTANT, known_radius, box, row_sums);
    if (axis == 0) {
        vxp_fit_sum_row(fit, part, known_radius, box, row_sums);
        return;
    }
    vxp_fit_clear(axes, sums);
    for (int i = team.member; i < vxp_fit_side(fit->job, axis); i += team.size) {
        const vxp_fit_slice slice = vxp_fit_slice_of(fit, box, axis, i);
        const vxp_lanes *slice_sums = axis == 1 ? row_sums : plane_sums;
        if (axis == 1)
            vxp_fit_sum_row(fit, part, known_radius, slice, row_sums);
        else
            vxp_fit_sum_plane(fit, part, known_radius, slice, row_sums, plane_sums);
        if (team.size == 1) {
            vxp_fit_add_slice(fit, axis, i, slice_sums, sums);
            continue;
        }
        VXP_UNROLLED
        for (int pair = 0; pair < VXP_FIT_PAIRS(axis); pair++)
            fit->scratch[fit->layout.slices + i * VXP_FIT_PAIRS(axis) + pair] = slice_sums[pair];
    }
    if (team.size > 1)
        vxp_fit_join_slices(fit, axes, team, sums);
}

/* Brings the tables up to the present parameters. */
VXP_LANES_INLINE void vxp_fit_tabulate_all(const vxp_fit_state *fit, int axes, vxp_fit_team team)
{
    VXP_UNROLLED
    for (int axis = 0; axis < axes; axis++)
        vxp_fit_tabulate(
            team, fit->job->axes[axis].radius, fit->at[VXP_FIT_OF_AXIS(VXP_FIT_MOVE, axis)],
            fit->at[VXP_FIT_OF_AXIS(VXP_FIT_WIDTH, axis)], fit->scratch + fit->layout.tables[axis]);
    vxp_fit_meet(team);
}

/* The normal equations at the present parameters. */
VXP_LANES_INLINE void vxp_fit_sum(const vxp_fit_state *fit, int axes, vxp_fit_team team,
                                  bool is_weighted, vxp_lanes *sums)
{
    vxp_fit_tabulate_all(fit, axes, team);
    if (is_weighted)
        vxp_fit_sum_box(fit, axes, team, VXP_FIT_WEIGHTED, 0, sums);
#ifdef __CUDACC__
    /* A microscope's spots mostly have these boxes. A GPU has the registers to keep their factors
     * along x from row to row, which leaves one load for each voxel in place of five. */
    else if (axes > 1 && fit->job->axes[0].radius == 4)
        vxp_fit_sum_box(fit, axes, team, VXP_FIT_UNWEIGHTED, 4, sums);
    else if (axes > 1 && fit->job->axes[0].radius == 5)
        vxp_fit_sum_box(fit, axes, team, VXP_FIT_UNWEIGHTED, 5, sums);
#endif
    else
        vxp_fit_sum_box(fit, axes, team, VXP_FIT_UNWEIGHTED, 0, sums);
}

#endif
