/* The loop over the scales of a whole array. */
#ifndef VXP_SEARCH_BLOBS_WHOLE_H
#define VXP_SEARCH_BLOBS_WHOLE_H

#include "search/plan.h"

/* Takes the place of running all steps on the plan, which gets the first scale's thresholds. */
vxp_status vxp_find_blobs(vxp_plan *plan);

#endif
