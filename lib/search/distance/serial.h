/* Keeping peaks apart one by one, on the host. */
#ifndef VXP_SEARCH_DISTANCE_SERIAL_H
#define VXP_SEARCH_DISTANCE_SERIAL_H

#include "runtime/context.h"
#include "shared/ball.h"

/* Takes peaks in value order, of which there are some, and reads none of their values. Those that
 * are kept replace the contents of `kept`, in the same order. `too_near` gets the number dropped
 * for their distance, which leaves out the peaks of an item that follow its last of `top`. */
vxp_status vxp_keep_apart_serially(vxp_worker *cpu, const vxp_distance *distance,
                                   vxp_list_view sorted, vxp_list *kept, int64_t *too_near);

#endif
