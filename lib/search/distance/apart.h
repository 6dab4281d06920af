/* The minimum distance on a list. */
#ifndef VXP_SEARCH_DISTANCE_APART_H
#define VXP_SEARCH_DISTANCE_APART_H

#include "search/plan.h"
#include "shared/ball.h"

/* Its `top` is the request's, unless another step comes between them. */
vxp_distance vxp_distance_of(const vxp_plan *plan);

/* Leaves those of the worker's candidates that are kept, in value order. `too_near` gets the number
 * dropped for their distance, which leaves out the peaks of an item that follow its last of `top`.
 */
vxp_status vxp_keep_apart(const vxp_plan *plan, const vxp_distance *distance, int64_t *too_near);

#endif
