/* A threshold as keys, so that kernels compare exactly in the voxels' own type. */
#ifndef VXP_SEARCH_THRESHOLD_KEY_H
#define VXP_SEARCH_THRESHOLD_KEY_H

#include "shared/raising.h"

/* Nothing passes a threshold of NaN. `remainder` is as in vxp_find_options. */
vxp_threshold_key vxp_threshold_key_of(vxp_type type, bool minima, double threshold,
                                       double remainder);

#endif
