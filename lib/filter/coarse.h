/* A wide filter along one axis: its coarse grid, and the weights of the passes to and from that. */
#ifndef VXP_FILTER_COARSE_H
#define VXP_FILTER_COARSE_H

#include "filter/taps.h"
#include "shared/resampling.h"

typedef struct vxp_coarse_axis {
    vxp_coarse_grid grid;
    double step;     /* from sample to sample, in voxels */
    double sigma;    /* of the Gaussian of each pass, likewise */
    vxp_curves rest; /* what is left to do on the grid, in samples */
} vxp_coarse_axis;

/* Whether an axis of the whole array, of this length, is filtered on a coarse grid. */
bool vxp_is_wide(double sigma, int64_t length);

/* For an axis that is. */
vxp_coarse_axis vxp_coarse_axis_of(vxp_filter filter, double sigma, int64_t length);

/* Writes the `weights` of a vxp_resampling, for each of the two passes. It needs the mode of
 * os/float_mode.h. */
void vxp_make_resampling_weights(const vxp_coarse_axis *axis, float *decimating,
                                 float *interpolating);

/* How far from a voxel the input bears on its response, along any axis of the whole. */
int64_t vxp_reach_along(vxp_filter filter, double sigma, int64_t length);

#endif
