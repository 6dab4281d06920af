/* Checking a search's arguments. */
#ifndef VXP_SEARCH_REQUEST_H
#define VXP_SEARCH_REQUEST_H

#include "filter/filter.h"

/* A search whose arguments are right. */
typedef struct vxp_request {
    vxp_array input;
    vxp_find_options options; /* whole, and neutral on the axes that the input lacks */
    vxp_checked_filter filter;
    vxp_type response_type;
    int64_t items;
    vxp_int3 shape; /* of an item, with 1 for the axes that it lacks */
} vxp_request;

vxp_status vxp_check_request(vxp_context *context, const vxp_array *input,
                             const vxp_find_options *options, vxp_request *request);

/* The parts of that: all but the mask, for an input whose form is right; and a mask or NULL. */
vxp_status vxp_check_search(vxp_context *context, const vxp_array *input,
                            const vxp_find_options *options, vxp_request *request);
vxp_status vxp_check_mask(vxp_context *context, const vxp_array *mask, const vxp_array *input,
                          bool batch);

/* Squeezed, which leaves an axis of length 1 with none. */
static inline vxp_int3 vxp_border_of(const vxp_request *request)
{
    return vxp_squeeze(request->options.border, request->shape, 0);
}

static inline vxp_polarity vxp_polarity_of(const vxp_request *request)
{
    return (vxp_polarity){vxp_format_of(request->response_type), request->options.minima != 0};
}

#endif
