/* A guess at how many peaks a search will find, from a few of its voxels. */
#ifndef VXP_SEARCH_PEAK_DENSITY_H
#define VXP_SEARCH_PEAK_DENSITY_H

#include "search/request.h"

/* Near 1 where the peaks are as many as those of noise with no threshold. Near 0 where the input is
 * smooth, or mostly under `threshold`. The input is in host memory, and is not filtered. */
double vxp_peak_density(const vxp_request *request);

#endif
