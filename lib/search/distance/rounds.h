/* Keeping peaks apart on the back end. shared/rounds.h has the method. */
#ifndef VXP_SEARCH_DISTANCE_ROUNDS_H
#define VXP_SEARCH_DISTANCE_ROUNDS_H

#include "runtime/context.h"
#include "shared/ball.h"

/* Whether places and coordinates fit the words that the rounds have for them. */
bool vxp_fits_rounds(const vxp_distance *distance, int64_t candidates);

/* As vxp_keep_apart_serially(), for the worker's candidates, which it leaves in value order. */
vxp_status vxp_keep_apart_in_rounds(vxp_context *context, vxp_worker *worker,
                                    const vxp_distance *distance, int64_t *too_near);

#endif
