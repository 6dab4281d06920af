/* The kernel that finds slopes, once for each instruction set. */
#ifndef VXP_CPU_LIST_SLOPES_H
#define VXP_CPU_LIST_SLOPES_H

#include "cpu/instruction_sets.h"
#include "shared/slope.h"

#define VXP_SLOPE_COLUMNS 512

/* Writes those of a box in one plane of an item, which is at most that many voxels wide. `slopes`
 * has a byte for each voxel of the volume. */
typedef void vxp_slopes_kernel(const vxp_volume *volume, int64_t item, vxp_box box,
                               uint8_t *slopes);

vxp_slopes_kernel VXP_ISA_NAMES(vxp_slopes);

#endif
