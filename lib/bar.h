/* A threshold as keys, so that kernels compare exactly in the voxels' own type. */
#ifndef VXP_LIB_BAR_H
#define VXP_LIB_BAR_H

#include "shared/key.h"

typedef struct vxp_bar {
    uint64_t key;        /* peaks have a higher one */
    bool admits_weakest; /* except that key 0, an integer type's weakest value, passes too */
} vxp_bar;

/* Nothing passes a threshold of NaN. `remainder` is as in vxp_find_options. */
vxp_bar vxp_bar_of(vxp_type type, bool minima, double threshold, double remainder);

#endif
