/* Finding local maxima in arrays of 1, 2 or 3 axes.
 *
 * A voxel is a peak if it is strictly above the threshold and nothing in its window beats it. The
 * window is the other voxels within `radius` on every axis. A voxel that is NaN, masked out or
 * outside the array is absent: it is never a peak and never beats one. Voxels are compared exactly,
 * in their own type, and -0 equals +0. */
#ifndef VOXPEAK_FIND_H
#define VOXPEAK_FIND_H

#include <voxpeak/array.h>
#include <voxpeak/peaks.h>

VXP_BEGIN_DECLS

/* What an equal voxel in the window does. */
typedef enum vxp_ties {
    VXP_TIES_LAST = 0, /* it wins if its index is higher */
    VXP_TIES_ALL = 1,  /* nothing: both can be peaks */
    VXP_TIES_NONE = 2  /* it wins: neither is a peak */
} vxp_ties;

typedef enum vxp_order {
    VXP_ORDER_VALUE = 0, /* strongest first, and equal values by rising index */
    VXP_ORDER_INDEX = 1  /* by rising index */
} vxp_order;

/* Start from VXP_FIND_OPTIONS_INIT, which sets the defaults given here. */
typedef struct vxp_find_options {
    /* The size of the struct that the caller was compiled with, so that it can grow. */
    uint64_t size;

    /* The window's reach on each axis; 0 or more, and it may exceed the array. Default 1. */
    vxp_int3 radius;

    /* Peaks are strictly above this; -INFINITY admits every finite value. The default, VXP_UNSET,
     * is the lowest value present, so that a blank background has no peaks. */
    double threshold;

    vxp_ties ties;   /* default VXP_TIES_LAST */
    vxp_order order; /* default VXP_ORDER_VALUE */

    /* Non-zero finds minima, strictly below the threshold, lowest first. Default 0. */
    int32_t minima;

    /* Non-zero makes the first axis count items, ahead of the 1 to 3 others. The result is that of
     * one search an item, joined in item order. Default 0. */
    int32_t batch;

    /* Voxels are absent where this array of VXP_U8 or VXP_I8 is 0. It has the shape of the input
     * or, in a batch, of one item. Default NULL. */
    const vxp_array *mask;
} vxp_find_options;

#define VXP_FIND_OPTIONS_INIT                                                                      \
    {                                                                                              \
        sizeof(vxp_find_options), {1, 1, 1}, VXP_UNSET, VXP_TIES_LAST, VXP_ORDER_VALUE, 0, 0, NULL \
    }

/* Finds the peaks of `input`, as a new list for vxp_peaks_destroy(). NULL `options` means the
 * defaults. After a failure *peaks is NULL. */
VXP_API vxp_status vxp_find_peaks(vxp_context *context, const vxp_array *input,
                                  const vxp_find_options *options, vxp_peaks **peaks);

/* The same, into a list from an earlier search, whose memory is reused. A bad argument leaves the
 * list as it was, and any other failure leaves it empty. */
VXP_API vxp_status vxp_find_peaks_into(vxp_context *context, const vxp_array *input,
                                       const vxp_find_options *options, vxp_peaks *peaks);

/* The dense form, with VXP_TIES_LAST: `output` gets the input's value at each peak and 0 elsewhere.
 * It has the input's type and shape and does not overlap it. `threshold` may be VXP_UNSET. */
VXP_API vxp_status vxp_local_max3(vxp_context *context, const vxp_array *input, vxp_int3 radius,
                                  double threshold, const vxp_array *output);

VXP_END_DECLS

#endif
