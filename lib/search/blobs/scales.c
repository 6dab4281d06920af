#include "search/blobs/scales.h"

#include "runtime/check.h"
#include "search/fit.h"
#include "shared/elementary.h"

#define VXP_DOG_RATIO 1.6

static vxp_status refuse_stray_options(vxp_context *context, const vxp_find_options *options)
{
    const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;
    if (options->scales_per_octave != defaults.scales_per_octave)
        return VXP_REFUSE(context, "scales_per_octave is given, but max_sigma is not");
    return options->overlap != defaults.overlap
               ? VXP_REFUSE(context, "overlap is given, but max_sigma is not")
               : VXP_OK;
}

static vxp_status check_options(vxp_context *context, const vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    if (options->filter != VXP_FILTER_DOG && options->filter != VXP_FILTER_LOG)
        return VXP_REFUSE(context, "max_sigma needs the filter dog or log");
    if (request->filter.sigma.x == 0)
        return VXP_REFUSE(context, "max_sigma is for x, so sigma cannot be 0 along x");
    if (options->max_sigma < options->sigma.x)
        return VXP_REFUSE(context, "max_sigma is %g, which is under the sigma of %g along x",
                          options->max_sigma, options->sigma.x);
    if (options->overlap > 1)
        return VXP_REFUSE(context, "overlap is %g, but must be from 0 to 1", options->overlap);
    if (options->prominence != VXP_UNSET)
        return VXP_REFUSE(context,
                          "prominence is of one response, and so cannot go with max_sigma");
    return VXP_OK;
}

static vxp_double3 times(vxp_double3 lengths, double factor)
{
    return vxp_double3_of(lengths.z * factor, lengths.y * factor, lengths.x * factor);
}

/* Rounding to float makes whole octaves exact. */
static vxp_double3 sigma_of(const vxp_scales *scales, int number)
{
    if (number < scales->count - 1)
        return times(scales->least, (float)vxp_exp(scales->step * number));
    const vxp_double3 last = times(scales->least, scales->most / scales->least.x);
    return vxp_double3_of(last.z, last.y, scales->most);
}

static vxp_status count_scales(vxp_context *context, int64_t per_octave, vxp_scales *scales)
{
    const double span = vxp_log(scales->most / scales->least.x);
    /* A span that passes a whole number of steps only by rounding takes no further one. */
    const double steps = ceil(span / vxp_log(2) * (double)per_octave - 1e-6);
    if (!(steps < VXP_MAX_SCALES))
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "max_sigma and scales_per_octave make %.10g scales, but the limit is %d",
                        steps + 1, VXP_MAX_SCALES);
    scales->count = (int)steps + 1;
    scales->step = steps > 0 ? span / steps : 0;
    const vxp_double3 last = sigma_of(scales, scales->count - 1);
    const double widest = fmax(last.z, fmax(last.y, last.x));
    if (widest > VXP_MAX_SIGMA)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "max_sigma makes a sigma of %.10g voxels, but the limit is %d", widest,
                        VXP_MAX_SIGMA);
    return VXP_OK;
}

vxp_status vxp_check_scales(vxp_context *context, vxp_request *request)
{
    vxp_find_options *options = &request->options;
    request->scales = (vxp_scales){.count = 1};
    request->given_width = options->width;
    request->joint_extremes = NULL;
    if (!vxp_finds_blobs(request))
        return refuse_stray_options(context, options);
    VXP_TRY(check_options(context, request));
    const vxp_double3 sigma = request->filter.sigma;
    const vxp_int3 shape = request->shape;
    const int axes = (sigma.z > 0 && shape.z > 1) + (sigma.y > 0 && shape.y > 1) + (shape.x > 1);
    request->scales =
        (vxp_scales){.axes = axes > 0 ? axes : 1,
                     .widening = options->filter == VXP_FILTER_DOG ? VXP_DOG_RATIO : 1,
                     .least = sigma,
                     .most = options->max_sigma / options->spacing.x};
    VXP_TRY(count_scales(context, options->scales_per_octave, &request->scales));
    /* A response that is not above 0 is no blob. */
    if (options->threshold == VXP_UNSET && options->relative == VXP_UNSET &&
        options->snr == VXP_UNSET && options->threshold_map == NULL)
        options->threshold = 0;
    vxp_request last; /* whose fit has the largest box */
    return vxp_request_for_scale(context, request, request->scales.count - 1, &last);
}

vxp_status vxp_request_for_scale(vxp_context *context, const vxp_request *first, int number,
                                 vxp_request *own)
{
    *own = *first;
    if (number == 0)
        return VXP_OK;
    own->scales.number = number;
    own->filter.sigma = sigma_of(&first->scales, number);
    own->options.sigma = times(first->options.sigma, own->filter.sigma.x / first->filter.sigma.x);
    own->options.width = first->given_width;
    return vxp_check_fit(context, first->input.axes - first->options.batch, first->shape,
                         &own->options);
}

vxp_checked_filter vxp_next_filter(const vxp_request *request)
{
    vxp_checked_filter next = request->filter;
    next.sigma = sigma_of(&request->scales, request->scales.number + 1);
    return next;
}
