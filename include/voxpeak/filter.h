/* Gaussian filters for arrays of 1, 2 or 3 axes, with a float32 response.
 *
 * The input is rounded to float32 and mirrored at its edges (c b a | a b c). Under a sigma of
 * 3, taps reach int(4 sigma + 0.5) voxels; wider filters run on a coarse grid. A voxel that is NaN
 * or infinite is NaN in the response and does not spread: its neighbours see the Gaussian-weighted
 * mean of the finite voxels around it. An input whose range float32 cannot hold or resolve is
 * VXP_ERROR_LIMIT. */
#ifndef VOXPEAK_FILTER_H
#define VOXPEAK_FILTER_H

#include <voxpeak/array.h>

VXP_BEGIN_DECLS

/* Bright blobs come out positive in all of them. */
typedef enum vxp_filter {
    VXP_FILTER_NONE = 0,
    VXP_FILTER_GAUSSIAN = 1,
    VXP_FILTER_DOG = 2, /* the Gaussian of sigma, less that of 1.6 sigma */
    VXP_FILTER_LOG = 3  /* minus the Gaussian's second derivatives, each times its sigma squared */
} vxp_filter;

/* The largest sigma, in voxels. A larger one is VXP_ERROR_LIMIT. */
#define VXP_MAX_SIGMA 4096

/* Start from VXP_FILTER_OPTIONS_INIT, and set at least `filter` and `sigma`. */
typedef struct vxp_filter_options {
    /* The size of the struct that the caller was compiled with, so that it can grow. */
    uint64_t size;

    vxp_filter filter;

    /* Non-zero makes the first axis count items, which are filtered apart. Default 0. */
    int32_t batch;

    /* In the unit of `spacing`. 0 leaves an axis alone, and it may exceed the array's side. */
    vxp_double3 sigma;

    /* A voxel's size. Default 1. */
    vxp_double3 spacing;
} vxp_filter_options;

/* clang-format off */
#define VXP_FILTER_OPTIONS_INIT \
    {sizeof(vxp_filter_options), VXP_FILTER_NONE, 0, {VXP_UNSET, VXP_UNSET, VXP_UNSET}, {1, 1, 1}}
/* clang-format on */

/* Writes the response of `input` to `output`, a VXP_F32 array of the same shape. The two may
 * overlap, or be the same array. */
VXP_API vxp_status vxp_apply_filter(vxp_context *context, const vxp_array *input,
                                    const vxp_filter_options *options, const vxp_array *output);

VXP_END_DECLS

#endif
