/* An item's threshold. */
#ifndef VXP_SHARED_THRESHOLD_H
#define VXP_SHARED_THRESHOLD_H

#include <voxpeak/base.h>

/* As keys, so that kernels compare exactly in the voxels' own type. */
typedef struct vxp_threshold_key {
    uint64_t key;        /* peaks have a higher one */
    bool admits_weakest; /* except that key 0, an integer type's weakest value, passes too */
} vxp_threshold_key;

/* The numbers are as reported: in the response's own sign, and NaN where there is none. */
typedef struct vxp_threshold {
    double value;
    double remainder; /* of the option `threshold`, while that is the value */
    double median, noise;
    vxp_threshold_key threshold_key;
} vxp_threshold;

#endif
