/* Finding local maxima in arrays of 1, 2 or 3 axes.
 *
 * A voxel is a peak if it is strictly above the threshold and nothing in its window beats it. A
 * voxel that is NaN, blank, masked out or outside the array is absent: it is never a peak, never
 * beats one and counts in no statistic. Voxels are compared exactly, in their own type, and -0
 * equals +0. */
#ifndef VOXPEAK_FIND_H
#define VOXPEAK_FIND_H

#include <voxpeak/array.h>
#include <voxpeak/filter.h>
#include <voxpeak/peaks.h>

VXP_BEGIN_DECLS

/* What an equal voxel in the window does. */
typedef enum vxp_ties {
    VXP_TIES_LAST = 0, /* it wins if its index is higher */
    VXP_TIES_ALL = 1,  /* nothing: both can be peaks */
    VXP_TIES_NONE = 2, /* it wins: neither is a peak */
    /* Nothing, but equal peaks that touch become one, at their mean position. They are dropped if
     * they touch an equal voxel that is no peak, as a flat step on a slope does. */
    VXP_TIES_CENTER = 3,
    /* The same, and then a peak is dropped if an equal one of higher index is in its window. */
    VXP_TIES_MERGE = 4
} vxp_ties;

typedef enum vxp_order {
    VXP_ORDER_VALUE = 0, /* strongest first, and equal values by rising index */
    VXP_ORDER_INDEX = 1  /* by rising index */
} vxp_order;

/* How a position is placed between voxels. */
typedef enum vxp_refine {
    VXP_REFINE_NONE = 0,
    VXP_REFINE_PARABOLA = 1, /* on each axis, the top of a parabola through three voxels */
    VXP_REFINE_CENTROID = 2, /* the window's mean position, weighted by height over its lowest */
    /* The centre of a Gaussian that is fitted to the input. It adds the columns "intensity",
     * "background", "width_z" to "width_x", "error_z" to "error_x" and "fit_ok". Where the last is
     * 0, the others are NaN and the position is the parabola's. */
    VXP_REFINE_GAUSSIAN = 3
} vxp_refine;

/* What a fitted Gaussian stands on. */
typedef enum vxp_background {
    VXP_BACKGROUND_PLANE = 0, /* which may slope along each axis */
    VXP_BACKGROUND_FLAT = 1
} vxp_background;

/* The most voxels in a fit's width, and in its box, which reaches 3 widths + 1/2 to each side,
 * rounded up. More is VXP_ERROR_LIMIT. */
#define VXP_MAX_FIT_WIDTH 64
#define VXP_MAX_FIT_BOX (1 << 18)

/* Where `snr` takes its noise from. */
typedef enum vxp_noise {
    /* With a filter, VXP_NOISE_LOCAL. Without, VXP_NOISE_GLOBAL, raised where counts are few. */
    VXP_NOISE_AUTO = 0,
    VXP_NOISE_LOCAL = 1, /* the spread of the response round the peak */
    VXP_NOISE_PIXEL = 2, /* the noise from voxel to voxel there, for objects that fill the image */
    VXP_NOISE_GLOBAL = 3 /* one median and one noise for an item */
} vxp_noise;

/* Which voxels mean "no data". They act as NaN does, in any type. */
typedef enum vxp_blank {
    VXP_BLANK_AUTO = 0, /* with `snr`, the zeros of each item in which they are padding */
    VXP_BLANK_NONE = 1,
    VXP_BLANK_VALUE = 2 /* those that equal `blank_value` */
} vxp_blank;

/* The most scales in a search with `max_sigma`. More is VXP_ERROR_LIMIT. */
#define VXP_MAX_SCALES 64

/* The most elements in a footprint: 161^3, or 2047^2. More is VXP_ERROR_LIMIT. */
#define VXP_MAX_FOOTPRINT (INT64_C(1) << 22)

/* An array whose element at each peak's voxel becomes a column of the list, in its own type. */
typedef struct vxp_named_array {
    /* UTF-8 with no control characters and no space at either end, and no other column's name. It
     * may not start with =, +, - or @, which a spreadsheet would take for a formula. */
    const char *name;
    const vxp_array *array;
} vxp_named_array;

/* The most of those in a search, and the most bytes in a name. More is VXP_ERROR_LIMIT. */
#define VXP_MAX_SAMPLES 16
#define VXP_MAX_NAME 63

/* The maps are the arrays that are read only at the peaks. Readers and blocks know them by these
 * numbers. Like the mask, each broadcasts to the input's shape as in NumPy: it may lack the first
 * axes, and a side of 1 serves a whole axis. */
enum {
    VXP_MAP_THRESHOLD = 0,
    VXP_MAP_LABELS = 1,
    VXP_MAP_SAMPLES = 2 /* the first of them */
};

/* Start from VXP_FIND_OPTIONS_INIT, which sets the defaults given here. */
typedef struct vxp_find_options {
    /* The size of the struct that the caller was compiled with, so that it can grow. */
    uint64_t size;

    /* Non-zero makes the first axis count items, ahead of the 1 to 3 others. The result is that of
     * one search an item, joined in item order. Default 0. */
    int32_t batch;

    /* With a filter, the steps after it see its float32 response. Default VXP_FILTER_NONE. */
    vxp_filter filter;
    vxp_double3 sigma; /* needed with a filter, and an error without; default VXP_UNSET */

    /* A voxel's size, in the unit of `sigma` and `min_distance`. Default 1. */
    vxp_double3 spacing;

    /* Voxels are absent where this array of VXP_U8 or VXP_I8 is 0. It broadcasts to the input's
     * shape. The filter ignores it. Default NULL. */
    const vxp_array *mask;

    /* Non-zero finds minima, strictly below the threshold, lowest first. `relative` then counts
     * from the highest value, and `snr` downwards. Default 0. */
    int32_t minima;

    vxp_ties ties; /* default VXP_TIES_MERGE */

    /* Peaks are strictly above the highest of these three that is not VXP_UNSET, their default.
     * With none, they are above the lowest value present, so that a blank background has none. */
    double threshold; /* this value; -INFINITY admits every finite one */
    double relative;  /* this share of the way from the lowest finite value to the highest */
    double snr;       /* this many times the noise above the level, as `noise` says */

    /* The window is the other voxels within this many on every axis; 0 or more, and it may exceed
     * the array. Default 1. */
    vxp_int3 radius;

    /* A window of any form, in place of `radius`: where this array of VXP_U8 or VXP_I8, centred on
     * the voxel, is not 0. It has an item's number of axes, and odd sides. Default NULL. */
    const vxp_array *footprint;

    /* Drops the peaks in this many outer voxels, on each axis longer than 1. Default 0. */
    vxp_int3 border;

    /* Takes the peaks strongest first, and drops those nearer than this to one that was kept.
     * Default 0. */
    double min_distance;
    double norm; /* the p of that distance's p-norm, from 1 to INFINITY; default 2 */

    /* Keeps the strongest this many of an item. Default INT64_MAX. */
    int64_t top;

    vxp_refine refine; /* default VXP_REFINE_NONE */
    vxp_order order;   /* default VXP_ORDER_VALUE */

    /* For a threshold that a double cannot hold, as with 64-bit integers past 2^53: `threshold` is
     * the nearest double, this is what is left over, and their exact sum counts. Default 0. */
    double threshold_remainder;

    /* These six are for VXP_REFINE_GAUSSIAN, and an error without it. The widths start from
     * `width`, in the unit of `spacing`, and an axis where it is 0 is not fitted. Default
     * VXP_UNSET, for `sigma`. */
    vxp_double3 width;
    int32_t fixed_width;       /* non-zero keeps them there; default 0 */
    vxp_background background; /* default VXP_BACKGROUND_PLANE */
    /* Counts for each photon. With it the fit is Poisson maximum likelihood, and its intensity and
     * background count photons. Default VXP_UNSET, for least squares. */
    double gain;
    double offset;     /* counts in the dark; default 0 */
    double read_noise; /* in electrons, which needs a gain; default 0 */

    /* A peak is also strictly above this array's element at its own voxel, and so never where that
     * is NaN. It has any type, and is compared exactly. With it and none of the three thresholds,
     * `threshold` counts as admitting every finite value. Default NULL. */
    const vxp_array *threshold_map;

    /* An array of integers. A peak gets its voxel's in the column "label", and is dropped on 0,
     * before `min_distance`. Default NULL. */
    const vxp_array *labels;

    /* Keeps the strongest this many of each label in an item, after `min_distance` and before
     * `top`. Default INT64_MAX. */
    int64_t top_per_label;

    const vxp_named_array *samples; /* default NULL */
    int64_t sample_count;           /* default 0 */

    vxp_noise noise; /* default VXP_NOISE_AUTO */
    vxp_blank blank; /* default VXP_BLANK_AUTO */
    /* For VXP_BLANK_VALUE. The input's type must hold it. A floating-point type takes its nearest
     * value, and 2^63 and 2^64 stand for the highest 64-bit integers. Default 0. */
    double blank_value;

    /* Keeps the peaks from which one must descend at least this far to reach higher ground, before
     * `min_distance`, and adds that drop as the column "prominence". The highest peak of a
     * connected region descends to the region's lowest value. Default VXP_UNSET. */
    double prominence;

    /* Searches a DoG or LoG at each scale from `sigma` up to this along x, in the unit of
     * `spacing`, and adds each blob's size in voxels as the columns "sigma_z" to "sigma_x". The
     * other axes keep their proportion. With no threshold, blobs are above 0. Default VXP_UNSET. */
    double max_sigma;
    int64_t scales_per_octave; /* the steps in which sigma then doubles; default 4 */
    /* Of two blobs whose balls, of radius sigma times the root of the number of axes, share more
     * than this part of the smaller, the weaker is dropped. Default 0.5. */
    double overlap;
} vxp_find_options;

/* clang-format off */
#define VXP_FIND_OPTIONS_INIT {                                                                    \
    sizeof(vxp_find_options), 0,                                                                   \
    VXP_FILTER_NONE, {VXP_UNSET, VXP_UNSET, VXP_UNSET}, {1, 1, 1},                                 \
    NULL, 0, VXP_TIES_MERGE,                                                                       \
    VXP_UNSET, VXP_UNSET, VXP_UNSET,                                                               \
    {1, 1, 1}, NULL, {0, 0, 0},                                                                    \
    0, 2, INT64_MAX,                                                                               \
    VXP_REFINE_NONE, VXP_ORDER_VALUE, 0,                                                           \
    {VXP_UNSET, VXP_UNSET, VXP_UNSET}, 0, VXP_BACKGROUND_PLANE, VXP_UNSET, 0, 0,                   \
    NULL, NULL, INT64_MAX, NULL, 0,                                                                \
    VXP_NOISE_AUTO, VXP_BLANK_AUTO, 0,                                                             \
    VXP_UNSET, VXP_UNSET, 4, 0.5}
/* clang-format on */

/* Finds the peaks of `input`, as a new list for vxp_peaks_destroy(). NULL `options` means the
 * defaults. After a failure *peaks is NULL. */
VXP_API vxp_status vxp_find_peaks(vxp_context *context, const vxp_array *input,
                                  const vxp_find_options *options, vxp_peaks **peaks);

/* The same, into a list from vxp_peaks_create() or an earlier search, whose memory is reused.
 * Arguments that are refused leave the list as it was, and any other failure leaves it empty. */
VXP_API vxp_status vxp_find_peaks_into(vxp_context *context, const vxp_array *input,
                                       const vxp_find_options *options, vxp_peaks *peaks);

/* Fits a Gaussian at the voxel nearest to each position, as VXP_REFINE_GAUSSIAN does at a peak, and
 * makes a new list with a row for each, in their order. `positions` has any type and the shape
 * (n, input's axes), so in a batch each starts with its item. A row whose fit fails keeps its
 * position, as one outside the array does. Of `options`, it reads the fit's own six, `batch`,
 * `sigma`, `spacing`, `mask`, `blank` and `minima`. After a failure *peaks is NULL. */
VXP_API vxp_status vxp_fit(vxp_context *context, const vxp_array *input, const vxp_array *positions,
                           const vxp_find_options *options, vxp_peaks **peaks);

/* The dense form, with VXP_TIES_LAST: `output` gets the input's value at each peak and 0 elsewhere.
 * It has the input's type and shape and does not overlap it. `threshold` may be VXP_UNSET. */
VXP_API vxp_status vxp_local_max3(vxp_context *context, const vxp_array *input, vxp_int3 radius,
                                  double threshold, const vxp_array *output);

VXP_END_DECLS

#endif
