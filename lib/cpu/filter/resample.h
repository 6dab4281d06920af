/* One thread's share of a wide filter's passes. */
#ifndef VXP_CPU_FILTER_RESAMPLE_H
#define VXP_CPU_FILTER_RESAMPLE_H

#include "cpu/engine.h"
#include "shared/resampling.h"

/* The pieces that are taken in step, each in a lane: along z or y, and along x. */
#define VXP_LANES_ACROSS 320
#define VXP_LANES_ALONG 64

#define VXP_MENDED_AT_ONCE 1024 /* voxels */

/* Pieces are numbered by their place in the line, and then by line. Along z or y, those of a strip
 * lie side by side in the input and the output. */
typedef struct vxp_strip {
    const vxp_resampling *job;
    const vxp_pieces *cut;
    int64_t first, lanes;
    bool streaming; /* the output is too large for the caches */
} vxp_strip;

/* Returns whether it met a hole. */
typedef bool vxp_strip_kernel(const vxp_strip *strip);
vxp_strip_kernel VXP_ISA_NAMES(vxp_resample_strip);

/* For up to VXP_MENDED_AT_ONCE voxels of a row. */
typedef void vxp_mending_kernel(const vxp_mending *job, int64_t item, vxp_int3 first,
                                int64_t count);
vxp_mending_kernel VXP_ISA_NAMES(vxp_mend_row);

#endif
