/* Where the noise varies, the voxels of a flat top have one value but not one ratio. */
#ifndef VXP_SEARCH_NOISE_FLAT_TOPS_H
#define VXP_SEARCH_NOISE_FLAT_TOPS_H

#include "search/plan.h"

/* Whether a search tests `snr` at a plateau's peak, after merging. */
bool vxp_tests_noise_after_merging(const vxp_request *request);

/* The step before merging then. It keeps the candidates that may belong to a peak that passes. */
vxp_status vxp_keep_flat_tops(vxp_plan *plan);

#endif
