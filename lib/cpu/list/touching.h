/* Comparing the peaks of a list with the voxels that touch them. */
#ifndef VXP_CPU_LIST_TOUCHING_H
#define VXP_CPU_LIST_TOUCHING_H

#include "shared/touching.h"

/* A look at a voxel is likely to miss the cache, and so costs as much as reading this many bytes.
 */
#define VXP_LOOK_BYTES 256

#endif
