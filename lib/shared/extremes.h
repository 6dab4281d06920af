/* The lowest and highest key of some voxels, as a range that is empty if there are none. */
#ifndef VXP_SHARED_EXTREMES_H
#define VXP_SHARED_EXTREMES_H

#include "shared/key.h"

#define VXP_NO_EXTREMES ((vxp_key_range){UINT64_MAX, 0})

static inline vxp_key_range vxp_join_extremes(vxp_key_range a, vxp_key_range b)
{
    if (b.first > b.last)
        return a;
    return (vxp_key_range){a.first < b.first ? a.first : b.first,
                           a.last > b.last ? a.last : b.last};
}

#endif
