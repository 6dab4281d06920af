/* A threshold as keys, so that kernels compare exactly in the voxels' own type. */
#ifndef VXP_SEARCH_THRESHOLD_KEY_H
#define VXP_SEARCH_THRESHOLD_KEY_H

#include "shared/key.h"

typedef struct vxp_threshold_key {
    uint64_t key;        /* peaks have a higher one */
    bool admits_weakest; /* except that key 0, an integer type's weakest value, passes too */
} vxp_threshold_key;

/* Nothing passes a threshold of NaN. `remainder` is as in vxp_find_options. */
vxp_threshold_key vxp_threshold_key_of(vxp_type type, bool minima, double threshold,
                                       double remainder);

#endif
