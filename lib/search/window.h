/* A search's window, from its radius or its footprint. */
#ifndef VXP_SEARCH_WINDOW_H
#define VXP_SEARCH_WINDOW_H

#include "search/request.h"

typedef struct vxp_search_window {
    vxp_neighbours neighbours; /* squeezed, and cut to what the array can reach */
} vxp_search_window;

/* The window of a radius, in items of this shape. It is not squeezed. */
vxp_neighbours vxp_box_window(vxp_int3 radius, vxp_int3 item);

/* Refuses a centroid with no window. */
vxp_status vxp_check_centroid(vxp_context *context, const vxp_find_options *options,
                              const vxp_neighbours *window);

/* For the whole or a part of it, whose items have this shape. Any offsets lie in the worker's
 * scratch memory. */
vxp_status vxp_make_window(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                           vxp_int3 item, vxp_search_window *window);

/* The latest window, with the offsets that it has in the CPU worker's scratch memory too. */
vxp_neighbours vxp_window_on_host(const vxp_context *context, const vxp_search_window *window);

#endif
