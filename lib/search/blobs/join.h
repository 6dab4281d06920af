/* Joining the lists of all scales into one, in host memory. */
#ifndef VXP_SEARCH_BLOBS_JOIN_H
#define VXP_SEARCH_BLOBS_JOIN_H

#include "search/plan.h"

/* Appends the candidates of a scale to those of the smaller ones. `request` is the first scale's,
 * and `all` starts zeroed. */
vxp_status vxp_append_scale(vxp_engine *cpu, const vxp_request *request, vxp_table *own,
                            vxp_table *all);

/* Runs the steps that need the whole list on them, as vxp_select_stored() does. It uses up `all`,
 * which still needs releasing. */
vxp_status vxp_select_blobs(vxp_plan *plan, vxp_table *all);

#endif
