/* Filters, for the public call and for the search. */
#ifndef VXP_FILTER_FILTER_H
#define VXP_FILTER_FILTER_H

#include <voxpeak/filter.h>

#include "filter/precision.h"
#include "runtime/cost.h"

/* Of the context's memory limit, for the threads of a filter or a fit on the CPU. */
#define VXP_FILTER_EIGHTHS 1

/* A filter whose options are right. */
typedef struct vxp_checked_filter {
    vxp_filter filter;
    vxp_double3 sigma; /* in voxels; 0 on the axes that an item lacks */
} vxp_checked_filter;

/* For items of 1 to 3 axes. VXP_FILTER_NONE passes if `sigma` is VXP_UNSET, and `spacing` is
 * checked in any case. */
vxp_status vxp_check_filter(vxp_context *context, vxp_filter filter, vxp_double3 sigma,
                            vxp_double3 spacing, int axes, vxp_checked_filter *checked);

/* How far from a voxel the input bears on its response, in items of this shape that have no holes.
 * Holes double that. */
vxp_int3 vxp_filter_reach(const vxp_checked_filter *filter, vxp_int3 whole);

/* Makes `array` a view of its packed float32 response in the worker's scratch memory. It is a
 * checked input in any memory, with an axis of items, and starts at `origin` in items of the shape
 * `whole`. The filter is not VXP_FILTER_NONE. `slot` is not VXP_SCRATCH_INPUT, which this may use
 * and then needs no longer. `ranges` is as for vxp_watch_precision(). `segments` may be NULL. */
vxp_status vxp_filter_to_scratch(vxp_context *context, vxp_worker *worker,
                                 const vxp_checked_filter *filter, vxp_int3 origin, vxp_int3 whole,
                                 vxp_scratch slot, vxp_value_range *ranges, vxp_segments *segments,
                                 vxp_array *array);

/* The most scratch for each voxel that the CPU needs beside the response and its threads' own. */
int64_t vxp_filter_voxel_bytes(const vxp_checked_filter *filter, vxp_int3 whole, bool has_holes);

/* About the least scratch with which a thread of the CPU filters items of this shape. */
double vxp_filter_thread_bytes(const vxp_checked_filter *filter, vxp_int3 shape);

/* The work of reading `input`, whose items have this shape, and of its filter if it has one. */
vxp_task vxp_filter_task(const vxp_array *input, vxp_int3 shape, const vxp_checked_filter *filter);

#endif
