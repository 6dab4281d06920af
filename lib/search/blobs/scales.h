/* The scales of a search for blobs. */
#ifndef VXP_SEARCH_BLOBS_SCALES_H
#define VXP_SEARCH_BLOBS_SCALES_H

#include "runtime/context.h"

/* For items of this shape, and a filter whose checked `sigma` is in voxels. Options with no
 * threshold get that of blobs. */
vxp_status vxp_check_scales(vxp_context *context, vxp_int3 shape, vxp_double3 sigma,
                            vxp_find_options *options, vxp_scales *scales);

/* In voxels. */
vxp_double3 vxp_sigma_of_scale(const vxp_scales *scales, int number);

#endif
