/* Back ends see an item with its axes of length 1 moved to the front. No index changes by that, and
 * kernels get their longest rows. `shape` is the item's own. */
#ifndef VXP_SHARED_SQUEEZE_H
#define VXP_SHARED_SQUEEZE_H

#include <voxpeak/base.h>

/* Per-axis values in that order, with `filler` for the axes of length 1. */
VXP_INLINE vxp_int3 vxp_squeeze(vxp_int3 values, vxp_int3 shape, int64_t filler)
{
    if (shape.z == 1)
        values.z = filler;
    if (shape.y == 1)
        values = vxp_int3_of(filler, values.z, values.x);
    if (shape.x == 1)
        values = vxp_int3_of(filler, values.z, values.y);
    return values;
}

/* A position back in the item's own axes. */
VXP_INLINE vxp_double3 vxp_unsqueeze(vxp_double3 position, vxp_int3 shape)
{
    if (shape.x == 1)
        position = vxp_double3_of(position.y, position.x, 0);
    if (shape.y == 1)
        position = vxp_double3_of(position.y, 0, position.x);
    return position;
}

#endif
