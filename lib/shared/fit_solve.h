/* The solution of a fit's normal equations. A parameter that is held keeps its row, and gets a step
 * of 0, so that one kernel serves every choice of model. */
#ifndef VXP_SHARED_FIT_SOLVE_H
#define VXP_SHARED_FIT_SOLVE_H

#include "shared/fit_sums.h"

/* Of a quarter of a voxel. Narrower spots all look alike: a hot pixel ends here. */
#define VXP_FIT_LEAST_ROOT_WIDTH 0.5F

/* The information as L D Lᵀ. L has 1 on its diagonal, and takes the place of the sums under it. */
typedef struct vxp_fit_equations {
    vxp_lanes sums[VXP_FIT_PAIRS(3)];
    vxp_lanes per_pivot[VXP_FIT_TERMS(3)]; /* 1 / D, or 0 for a parameter that is held */
    vxp_flags is_regular;
} vxp_fit_equations;

VXP_LANES_INLINE vxp_flags vxp_fit_is_free(const vxp_fit_state *fit, const vxp_lanes *sums,
                                           int term)
{
    const vxp_flags all = vxp_all_lanes(1) > 0;
    const int kind = term < VXP_FIT_SLOPE ? term : VXP_FIT_SLOPE + term % 3;
    if (kind == VXP_FIT_SLOPE)
        return vxp_all_lanes(fit->job->flat_background) == 0;
    if (kind != VXP_FIT_WIDTH)
        return all;
    return (vxp_all_lanes(fit->job->fixed_width) == 0) &
           ((fit->at[term] > VXP_FIT_LEAST_ROOT_WIDTH) |
            (sums[VXP_FIT_PAIR(term, VXP_FIT_RESIDUAL)] > 0));
}

/* Cholesky's method without roots. It leaves the residual's column alone, and D on the diagonal. */
VXP_LANES_INLINE void vxp_fit_decompose(const vxp_fit_state *fit, int axes,
                                        vxp_fit_equations *equations)
{
    vxp_lanes *sums = equations->sums;
    equations->is_regular = vxp_all_lanes(1) > 0;
    VXP_UNROLLED
    for (int p = 1; p < VXP_FIT_TERMS(axes); p++) {
        vxp_lanes scaled[VXP_FIT_TERMS(3)]; /* row p of L D */
        vxp_lanes pivot = sums[VXP_FIT_PAIR(p, p)];
        VXP_UNROLLED
        for (int q = 1; q < p; q++) {
            scaled[q] = sums[VXP_FIT_PAIR(p, q)];
            VXP_UNROLLED
            for (int k = 1; k < q; k++)
                scaled[q] = vxp_fma(-scaled[k], sums[VXP_FIT_PAIR(q, k)], scaled[q]);
            sums[VXP_FIT_PAIR(p, q)] = scaled[q] * equations->per_pivot[q];
            pivot = vxp_fma(-scaled[q], sums[VXP_FIT_PAIR(p, q)], pivot);
        }
        const vxp_flags is_free = vxp_fit_is_free(fit, sums, p);
        /* Any less is rounding error: the voxels cannot tell this parameter from the others. */
        equations->is_regular &= (pivot > 1e-5F * sums[VXP_FIT_PAIR(p, p)]) | (is_free == 0);
        equations->per_pivot[p] = vxp_choose(is_free, 1 / pivot, vxp_all_lanes(0));
        sums[VXP_FIT_PAIR(p, p)] = pivot;
    }
}

/* Replaces v, which is 0 before term `first`, with D⁻¹ L⁻¹ v. Returns vᵀ (L D Lᵀ)⁻¹ v. */
VXP_LANES_INLINE vxp_lanes vxp_fit_forward(int axes, const vxp_fit_equations *equations, int first,
                                           vxp_lanes *v)
{
    vxp_lanes length = vxp_all_lanes(0);
    VXP_UNROLLED
    for (int q = first; q < VXP_FIT_TERMS(axes); q++) {
        VXP_UNROLLED
        for (int p = q + 1; p < VXP_FIT_TERMS(axes); p++)
            v[p] = vxp_fma(-equations->sums[VXP_FIT_PAIR(p, q)], v[q], v[p]);
        const vxp_lanes scaled = v[q] * equations->per_pivot[q];
        length = vxp_fma(scaled, v[q], length);
        v[q] = scaled;
    }
    return length;
}

/* Writes the whole step, and returns its squared length as the information measures it. */
VXP_LANES_INLINE vxp_lanes vxp_fit_solve(int axes, const vxp_fit_equations *equations,
                                         vxp_lanes *step)
{
    VXP_UNROLLED
    for (int p = 1; p < VXP_FIT_TERMS(axes); p++)
        step[p] = equations->sums[VXP_FIT_PAIR(p, VXP_FIT_RESIDUAL)];
    const vxp_lanes length = vxp_fit_forward(axes, equations, 1, step);
    VXP_UNROLLED
    for (int p = VXP_FIT_TERMS(axes) - 1; p > 1; p--) {
        VXP_UNROLLED
        for (int q = 1; q < p; q++)
            step[q] = vxp_fma(-equations->sums[VXP_FIT_PAIR(p, q)], step[p], step[q]);
    }
    return length;
}

/* An element of the diagonal of the information's inverse. */
VXP_LANES_INLINE vxp_lanes vxp_fit_inverse_at(int axes, const vxp_fit_equations *equations,
                                              int term)
{
    vxp_lanes unit[VXP_FIT_TERMS(3)];
    VXP_UNROLLED
    for (int p = term; p < VXP_FIT_TERMS(axes); p++)
        unit[p] = vxp_all_lanes(p == term ? 1.0F : 0.0F);
    return vxp_fit_forward(axes, equations, term, unit);
}

#endif
