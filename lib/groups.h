/* A long batch on the CPU, searched a few items at a time. */
#ifndef VXP_GROUPS_H
#define VXP_GROUPS_H

#include "search/request.h"

/* Fills a list, with the CPU worker of the context. */
typedef vxp_status vxp_group_search(vxp_context *context, const vxp_request *request,
                                    vxp_peaks *peaks);

/* For a request whose arrays are all in host memory. */
bool vxp_gains_by_groups(const vxp_context *context, const vxp_request *request);

/* Gives the list that `search` would for the whole batch. Several threads may call that at once,
 * each with a context of its own. */
vxp_status vxp_find_in_groups(vxp_context *context, const vxp_request *request,
                              vxp_group_search *search, vxp_peaks *peaks);

#endif
