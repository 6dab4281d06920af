/* The filters' taps, computed on the host for every back end. */
#ifndef VXP_FILTER_TAPS_H
#define VXP_FILTER_TAPS_H

#include "runtime/context.h"

/* How far a filter's taps reach along an axis whose sigma is this many voxels. */
int vxp_filter_reach(vxp_filter filter, double sigma);

/* Sets the recipe and taps of a job that has its shape. `sigma` is in voxels, for z, y and x. The
 * taps lie in the CPU worker's scratch memory, until the next call. It needs the mode of
 * os/float_mode.h. */
vxp_status vxp_set_taps(vxp_worker *cpu, vxp_filter filter, const double sigma[3],
                        vxp_filtering *job);

#endif
