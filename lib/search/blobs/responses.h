/* The filter's step in a search for blobs. */
#ifndef VXP_SEARCH_BLOBS_RESPONSES_H
#define VXP_SEARCH_BLOBS_RESPONSES_H

#include "search/plan.h"

/* Gives a plan the responses of its own scale and of those on either side. It computes only what
 * is new, so unless this is the first scale, the worker's last step of the kind must have been for
 * the scale before, in the same region. */
vxp_status vxp_filter_scales(vxp_plan *plan);

#endif
