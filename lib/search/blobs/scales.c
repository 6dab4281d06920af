#include "search/blobs/scales.h"

#include "filter/taps.h"
#include "runtime/check.h"
#include "shared/elementary.h"

static vxp_status refuse_stray_options(vxp_context *context, const vxp_find_options *options)
{
    const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;
    if (options->scales_per_octave != defaults.scales_per_octave)
        return VXP_REFUSE(context, "scales_per_octave is given, but max_sigma is not");
    return options->overlap != defaults.overlap
               ? VXP_REFUSE(context, "overlap is given, but max_sigma is not")
               : VXP_OK;
}

static vxp_status check_options(vxp_context *context, const vxp_find_options *options,
                                vxp_double3 sigma)
{
    if (options->filter != VXP_FILTER_DOG && options->filter != VXP_FILTER_LOG)
        return VXP_REFUSE(context, "max_sigma needs the filter dog or log");
    if (sigma.x == 0)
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
vxp_double3 vxp_sigma_of_scale(const vxp_scales *scales, int number)
{
    if (number == 0 || number < scales->count - 1)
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
    const vxp_double3 last = vxp_sigma_of_scale(scales, scales->count - 1);
    const double widest = fmax(last.z, fmax(last.y, last.x));
    if (widest > VXP_MAX_SIGMA)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "max_sigma makes a sigma of %.10g voxels, but the limit is %d", widest,
                        VXP_MAX_SIGMA);
    return VXP_OK;
}

vxp_status vxp_check_scales(vxp_context *context, vxp_int3 shape, vxp_double3 sigma,
                            vxp_find_options *options, vxp_scales *scales)
{
    *scales = (vxp_scales){.count = 1};
    if (options->max_sigma == VXP_UNSET)
        return refuse_stray_options(context, options);
    VXP_TRY(check_options(context, options, sigma));
    const int axes = (sigma.z > 0 && shape.z > 1) + (sigma.y > 0 && shape.y > 1) + (shape.x > 1);
    *scales = (vxp_scales){.axes = axes > 0 ? axes : 1,
                           .widening = options->filter == VXP_FILTER_DOG ? VXP_DOG_RATIO : 1,
                           .least = sigma,
                           .most = options->max_sigma / options->spacing.x};
    VXP_TRY(count_scales(context, options->scales_per_octave, scales));
    /* A response that is not above 0 is no blob. */
    if (options->threshold == VXP_UNSET && options->relative == VXP_UNSET &&
        options->snr == VXP_UNSET && options->threshold_map == NULL)
        options->threshold = 0;
    return VXP_OK;
}
