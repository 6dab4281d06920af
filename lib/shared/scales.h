/* The scales of a search for blobs. They are evenly spaced in the logarithm of sigma. */
#ifndef VXP_SHARED_SCALES_H
#define VXP_SHARED_SCALES_H

#include <voxpeak/base.h>

typedef struct vxp_scales {
    int count;  /* 1 without `max_sigma` */
    int number; /* of the one that is being searched, from 0 for the smallest */
    /* The rest only with `max_sigma`. */
    int axes;          /* that are filtered, and at least 1 */
    double step;       /* the logarithm of each sigma over the one before */
    double widening;   /* a DoG's second sigma over its first; 1 for a LoG */
    vxp_double3 least; /* the first sigma, in voxels */
    double most;       /* the last, along x */
} vxp_scales;

#endif
