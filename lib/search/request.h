/* Checking a search's arguments. */
#ifndef VXP_SEARCH_REQUEST_H
#define VXP_SEARCH_REQUEST_H

#include "filter/filter.h"
#include "search/region.h"
#include "shared/table.h"

/* A search whose arguments are right. */
typedef struct vxp_request {
    vxp_array input;
    vxp_find_options options; /* whole, and neutral on the axes that they do not bear on */
    vxp_checked_filter filter;
    vxp_scales scales;
    vxp_double3 given_width; /* before the fit's check gave it the first scale's sigma */
    const vxp_key_range *joint_extremes; /* of all scales for each item, if known; or NULL */
    vxp_noise noise;                     /* VXP_NOISE_AUTO only without a filter */
    uint64_t blank_bits;                 /* the element that may be blank */
    vxp_type response_type;
    int64_t items;
    vxp_int3 shape;    /* of an item, with 1 for the axes that it lacks */
    vxp_arrays arrays; /* the given inputs of the whole; only their types, if blocks bring them */
    vxp_column_kind map_columns[VXP_MOST_MAPS]; /* their names are the caller's */
} vxp_request;

vxp_status vxp_check_request(vxp_context *context, const vxp_array *input,
                             const vxp_find_options *options, vxp_request *request);

/* Its parts: all but the arrays that come with the input, whose form is right; and those arrays.
 * With `reads_maps`, a map whose data is NULL is left to a reader. */
vxp_status vxp_check_search(vxp_context *context, const vxp_array *input,
                            const vxp_find_options *options, vxp_request *request);
vxp_status vxp_attach_inputs(vxp_context *context, bool reads_maps, vxp_request *request);

/* A search for blobs is an ordinary search at each scale, and the request that was checked is that
 * of the first. This makes that of another. */
vxp_status vxp_request_for_scale(vxp_context *context, const vxp_request *first, int number,
                                 vxp_request *own);

/* The caller's options, or NULL, as this version's struct. Their values are not checked. */
vxp_status vxp_read_find_options(vxp_context *context, const vxp_find_options *given,
                                 vxp_find_options *whole);

/* Takes NULL too. */
vxp_status vxp_check_mask(vxp_context *context, const vxp_array *mask, const char *input_name,
                          const vxp_array *input);

/* Which of the four axes the caller's axis of the whole is. */
int vxp_region_axis(const vxp_request *whole, int axis);

/* A caller's array for a region, with four axes. It is broadcast to the region's sides. */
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

static inline bool vxp_is_all_on_host(const vxp_request *request)
{
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++)
        if (request->arrays.of[input].memory == VXP_MEMORY_DEVICE)
            return false;
    return request->options.footprint == NULL ||
           request->options.footprint->memory != VXP_MEMORY_DEVICE;
}

/* The array in the options for an input that is a map, or NULL. */
const vxp_array *vxp_given_map(const vxp_request *request, int input);

/* The name of its option, for messages. */
typedef struct vxp_map_name {
    char text[VXP_MAX_NAME + 16];
} vxp_map_name;

vxp_map_name vxp_name_of_map(const vxp_request *request, int input);

/* The part of a given input's own elements that serves a region: on the axes along which a map is
 * broadcast, its one element. */
vxp_region vxp_own_region(const vxp_request *whole, int input, const vxp_region *region);

static inline bool vxp_finds_blobs(const vxp_request *request)
{
    return request->options.max_sigma != VXP_UNSET;
}

static inline bool vxp_is_first_scale(const vxp_request *request)
{
    return request->scales.number == 0;
}

static inline bool vxp_has_snr(const vxp_request *request)
{
    return request->options.snr != VXP_UNSET;
}

/* Whether `snr` measures tiles, and whether its noise varies with them. */
static inline bool vxp_has_noise_tiles(const vxp_request *request)
{
    return vxp_has_snr(request) && request->noise != VXP_NOISE_GLOBAL;
}

static inline bool vxp_has_local_noise(const vxp_request *request)
{
    return vxp_has_noise_tiles(request) && request->noise != VXP_NOISE_AUTO;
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
