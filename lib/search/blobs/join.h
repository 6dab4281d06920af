/* Joining the lists of all scales into one, in host memory. */
#ifndef VXP_SEARCH_BLOBS_JOIN_H
#define VXP_SEARCH_BLOBS_JOIN_H

#include "search/plan.h"

/* Appends the candidates of a scale to those of the smaller ones. `request` is the first scale's,
 * and `all` starts zeroed. */
vxp_status vxp_append_scale(vxp_engine *cpu, const vxp_request *request, vxp_table *own,
                            vxp_table *all);

/* It does if its list may be one of candidates, for vxp_select_peaks(). */
static inline bool vxp_keeps_hidden_blobs(const vxp_request *request)
{
    return vxp_finds_blobs(request) && vxp_has_snr(request) && request->options.overlap == 1;
}

/* Runs the steps that need the whole list on them, as vxp_select_stored() does. It uses up `all`,
 * which still needs releasing. */
vxp_status vxp_select_blobs(vxp_plan *plan, vxp_table *all);

#endif
