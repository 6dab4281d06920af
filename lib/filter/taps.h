/* The filters' taps, computed on the host for every back end. All of it needs the mode of
 * os/float_mode.h. */
#ifndef VXP_FILTER_TAPS_H
#define VXP_FILTER_TAPS_H

#include "runtime/context.h"

typedef enum vxp_curve_kind {
    VXP_CURVE_GAUSSIAN,
    VXP_CURVE_CURVATURE,       /* minus its second derivative, times sigma squared */
    VXP_CURVE_COARSE_CURVATURE /* minus its second difference, of a high order, times `scale` */
} vxp_curve_kind;

/* What one set of taps samples. */
typedef struct vxp_curve {
    vxp_curve_kind kind;
    double sigma, scale;
    int reach; /* of the taps */
} vxp_curve;

/* As in vxp_axis_taps. */
typedef struct vxp_curves {
    vxp_curve first, second;
} vxp_curves;

/* For an axis that is filtered on its voxels. */
vxp_curves vxp_direct_curves(vxp_filter filter, double sigma);

/* For a coarse grid, whose passes smooth by the sigma `done` themselves. Both count samples. */
vxp_curves vxp_coarse_curves(vxp_filter filter, double sigma, double done);

/* Sets the recipe and taps of a job that has its shape, from the curves for z, y and x. The taps
 * lie in the CPU worker's scratch memory, until the next call. */
vxp_status vxp_sample_curves(vxp_worker *cpu, vxp_filter filter, const vxp_curves curves[3],
                             vxp_filtering *job);

/* The same with direct curves, whose sigma is in voxels. */
vxp_status vxp_set_taps(vxp_worker *cpu, vxp_filter filter, const double sigma[3],
                        vxp_filtering *job);

#endif
