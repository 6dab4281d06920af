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

/* Where an array lies in its whole, and what becomes of its response. */
typedef struct vxp_filter_part {
    vxp_int3 origin, whole; /* the latter is the shape of an item */
    /* So many voxels at the ends of each axis are only halo, and get no response. */
    vxp_int3 skipped_before, skipped_after;
    /* Not VXP_SCRATCH_INPUT, which a filter may use and then needs no longer. */
    vxp_scratch slot;
    vxp_value_range *ranges; /* as for vxp_watch_precision() */
    vxp_segments *segments;  /* or NULL */
    /* One of several scales of the array, which share work; and whether another came just before.
     */
    bool is_scale, follows_scale;
} vxp_filter_part;

/* Makes `array` a view of its float32 response in the worker's scratch memory, which is packed if
 * nothing is skipped. It is a checked input in any memory, with the axes item, z, y and x. The
 * filter is not VXP_FILTER_NONE. */
vxp_status vxp_filter_to_scratch(vxp_context *context, vxp_worker *worker,
                                 const vxp_checked_filter *filter, const vxp_filter_part *part,
                                 vxp_array *array);

/* About the scratch that this takes on the CPU, for `all` voxels with no holes of which `wanted`
 * are not skipped; and the share of its time that is spent on all of them. */
double vxp_filter_part_bytes(const vxp_checked_filter *filter, vxp_int3 whole, double all,
                             double wanted);
double vxp_filter_halo_share(const vxp_checked_filter *filter, vxp_int3 whole);

/* The most scratch for each voxel that the CPU needs beside the response and its threads' own. */
int64_t vxp_filter_voxel_bytes(const vxp_checked_filter *filter, vxp_int3 whole, bool has_holes);

/* About the least scratch with which a thread of the CPU filters items of this shape. */
double vxp_filter_thread_bytes(const vxp_checked_filter *filter, vxp_int3 shape);

/* The work of reading `input`, whose items have this shape, and of its filter if it has one. */
vxp_task vxp_filter_task(const vxp_array *input, vxp_int3 shape, const vxp_checked_filter *filter);

#endif
