/* A search for blobs is an ordinary search at each scale, with a request of its own. The one that
 * was checked is that of the first scale. */
#ifndef VXP_SEARCH_BLOBS_SCALES_H
#define VXP_SEARCH_BLOBS_SCALES_H

#include "search/request.h"

static inline bool vxp_finds_blobs(const vxp_request *request)
{
    return request->options.max_sigma != VXP_UNSET;
}

static inline bool vxp_is_first_scale(const vxp_request *request)
{
    return request->scales.number == 0;
}

/* Sets the scales of a request whose filter is checked, and whose fit is not yet. */
vxp_status vxp_check_scales(vxp_context *context, vxp_request *request);

/* Makes `own` the request for a scale, from that for the first. */
vxp_status vxp_request_for_scale(vxp_context *context, const vxp_request *first, int number,
                                 vxp_request *own);

/* The filter of the next scale after a request's own, which is not the last. */
vxp_checked_filter vxp_next_filter(const vxp_request *request);

#endif
