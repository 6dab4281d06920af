/* Checking a search's arguments. */
#ifndef VXP_SEARCH_REQUEST_H
#define VXP_SEARCH_REQUEST_H

#include "filter/filter.h"
#include "search/region.h"

/* A search whose arguments are right. */
typedef struct vxp_request {
    vxp_array input;
    vxp_find_options options; /* whole, and neutral on the axes that they do not bear on */
    vxp_checked_filter filter;
    vxp_type response_type;
    int64_t items;
    vxp_int3 shape;    /* of an item, with 1 for the axes that it lacks */
    vxp_arrays arrays; /* the given inputs of the whole; only their types, if blocks bring them */
} vxp_request;

vxp_status vxp_check_request(vxp_context *context, const vxp_array *input,
                             const vxp_find_options *options, vxp_request *request);

/* Its parts: all but the arrays that come with the input, whose form is right; and those arrays. */
vxp_status vxp_check_search(vxp_context *context, const vxp_array *input,
                            const vxp_find_options *options, vxp_request *request);
vxp_status vxp_attach_inputs(vxp_context *context, vxp_request *request);

/* The caller's options, or NULL, as this version's struct. Their values are not checked. */
vxp_status vxp_read_find_options(vxp_context *context, const vxp_find_options *given,
                                 vxp_find_options *whole);

/* Takes NULL too. */
vxp_status vxp_check_mask(vxp_context *context, const vxp_array *mask, const vxp_array *input,
                          bool batch);

/* Which of the four axes the caller's axis of the whole is. */
int vxp_region_axis(const vxp_request *whole, int axis);

/* A caller's array for a region, with four axes. One that lacks the batch's axis is repeated. */
vxp_array vxp_region_array(const vxp_request *whole, const vxp_array *array,
                           const vxp_region *region);

static inline vxp_region vxp_whole_region(const vxp_request *whole)
{
    return whole->arrays.region;
}

static inline bool vxp_is_masked(const vxp_request *request)
{
    return vxp_has_input(&request->arrays, VXP_INPUT_MASK);
}

/* The input that is searched. */
static inline vxp_input vxp_searched_input(const vxp_request *request)
{
    return request->options.filter != VXP_FILTER_NONE ? VXP_INPUT_RESPONSE : VXP_INPUT_IMAGE;
}

static inline vxp_polarity vxp_polarity_of(const vxp_request *request)
{
    return (vxp_polarity){vxp_format_of(request->response_type), request->options.minima != 0};
}

#endif
