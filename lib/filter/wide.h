/* Filters with a wide sigma on some axis. */
#ifndef VXP_FILTER_WIDE_H
#define VXP_FILTER_WIDE_H

#include "runtime/context.h"

/* One axis of an array that is filtered, which may be part of a whole. */
typedef struct vxp_filter_axis {
    double sigma; /* in voxels */
    int64_t origin, whole;
    int64_t skipped_before, skipped_after; /* voxels at its ends whose response is not wanted */
} vxp_filter_axis;

typedef struct vxp_wide_job {
    vxp_filter filter;
    const vxp_filter_axis *axes; /* three */
    const vxp_filtering *image;  /* less its recipe and taps */
    /* Whether the worker keeps the decimated voxels, and takes those that it has where they serve.
     * The caller forgets them for another image. */
    bool shares_grid;
    float *response; /* packed, without the voxels that are skipped */
} vxp_wide_job;

/* It needs the mode of os/float_mode.h. It gives up at a hole unless `gave_up` is NULL, which it
 * may be only if no voxels are skipped. */
vxp_status vxp_filter_wide(vxp_context *context, vxp_worker *worker, const vxp_wide_job *job,
                           bool *gave_up);

#endif
