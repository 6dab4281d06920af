/* Keeping peaks apart: the greedy step, which runs on the host for every back end. */
#ifndef VXP_SEARCH_DISTANCE_H
#define VXP_SEARCH_DISTANCE_H

#include "runtime/context.h"
#include "search/distance/ball.h"

/* Takes the peaks of `sorted`, which is not empty, is in the worker's memory and is in
 * VXP_ORDER_VALUE. Those that are kept replace the contents of `kept`, in host memory and in the
 * same order. `too_near` gets the number dropped for their distance, which leaves out the peaks of
 * an item that follow its last of `top`. The floating-point mode is the default one. */
vxp_status vxp_keep_apart(vxp_context *context, vxp_worker *worker, const vxp_distance *distance,
                          const vxp_list *sorted, vxp_list *kept, int64_t *too_near);

#endif
