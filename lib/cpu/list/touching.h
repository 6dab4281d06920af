/* Comparing the peaks of a list with the voxels that touch them. */
#ifndef VXP_CPU_LIST_TOUCHING_H
#define VXP_CPU_LIST_TOUCHING_H

#include "shared/touching.h"

/* A look at a voxel is likely to miss the cache, and so costs as much as reading this many bytes.
 */
#define VXP_LOOK_BYTES 256

/* vxp_count_equals() on one thread, for some peaks that no later voxel equals. */
void vxp_cpu_count_earlier_equals(const vxp_touching *job, uint8_t *counts);

#endif
