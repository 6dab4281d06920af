/* Filters with a wide sigma on some axis. */
#ifndef VXP_FILTER_WIDE_H
#define VXP_FILTER_WIDE_H

#include "runtime/context.h"

/* One axis of an array that is filtered, which may be part of a whole. */
typedef struct vxp_filter_axis {
    double sigma; /* in voxels */
    int64_t origin, whole;
} vxp_filter_axis;

/* Writes the response of a job that lacks its recipe and taps. It needs the mode of
 * os/float_mode.h. */
vxp_status vxp_filter_wide(vxp_context *context, vxp_worker *worker, vxp_filter filter,
                           const vxp_filter_axis axes[3], const vxp_filtering *image,
                           float *response);

#endif
