#include "threshold.h"

#include <math.h>
#include <stdlib.h>

#include "statistics.h"

/* A normal distribution's standard deviation, over its median and its mean absolute deviation. */
#define MEDIAN_TO_STANDARD 1.4826
#define MEAN_TO_STANDARD 1.2533

/* From a strength to a value, or back. Subtracting keeps a zero positive. */
static double in_sense(const vxp_request *request, double number)
{
    return request->options.minima && !isnan(number) ? 0 - number : number;
}

/* Makes a threshold at least this strong. NaN, for a statistic with no voxels, stays. */
static void raise_to(const vxp_request *request, vxp_threshold *threshold, double strength)
{
    if (threshold->value == VXP_UNSET || isnan(strength) ||
        strength > in_sense(request, threshold->value))
        threshold->value = in_sense(request, strength);
}

/* No times an infinite span is nothing, and so is any number of times no span. */
static double beyond(double base, double times, double span)
{
    return times == 0 || span == 0 ? base : base + times * span;
}

static double relative_strength(const vxp_request *request, const vxp_key_rule *rule,
                                vxp_key_range extremes)
{
    if (extremes.first > extremes.last)
        return NAN;
    const double share = request->options.relative;
    const double low = vxp_strength(vxp_sense_of(request), vxp_key_element(rule, extremes.first));
    const double high = vxp_strength(vxp_sense_of(request), vxp_key_element(rule, extremes.last));
    return isinf(high - low) ? (1 - share) * low + share * high : beyond(low, share, high - low);
}

static vxp_status apply_relative(vxp_worker *worker, const vxp_request *request,
                                 const vxp_volume *volume, vxp_threshold *thresholds)
{
    vxp_key_range *extremes = NULL;
    const vxp_status status =
        vxp_find_extremes(worker, volume, vxp_finite_keys(&volume->keys), &extremes);
    for (int64_t item = 0; status == VXP_OK && item < volume->items; item++)
        raise_to(request, &thresholds[item],
                 relative_strength(request, &volume->keys, extremes[item]));
    free(extremes);
    return status;
}

static void raise_over_noise(const vxp_request *request, vxp_threshold *threshold,
                             vxp_spread spread)
{
    if (spread.count == 0) {
        threshold->value = NAN;
        return;
    }
    threshold->median =
        in_sense(request, spread.median + 0); /* either zero may be the middle one */
    threshold->noise = spread.median_deviation != 0 ? MEDIAN_TO_STANDARD * spread.median_deviation
                                                    : MEAN_TO_STANDARD * spread.mean_deviation;
    raise_to(request, threshold, beyond(spread.median + 0, request->options.snr, threshold->noise));
}

static vxp_status apply_snr(vxp_worker *worker, const vxp_request *request,
                            const vxp_volume *volume, vxp_threshold *thresholds)
{
    vxp_spread *spreads = NULL;
    const vxp_status status = vxp_find_spreads(worker, volume, vxp_sense_of(request), &spreads);
    for (int64_t item = 0; status == VXP_OK && item < volume->items; item++)
        raise_over_noise(request, &thresholds[item], spreads[item]);
    free(spreads);
    return status;
}

/* The bar comes straight from the key, since a double cannot hold every 64-bit integer. */
static vxp_status use_weakest_values(vxp_worker *worker, const vxp_request *request,
                                     const vxp_volume *volume, vxp_threshold *thresholds)
{
    const vxp_key_rule *rule = &volume->keys;
    vxp_key_range *extremes = NULL;
    const vxp_status status = vxp_find_extremes(worker, volume, vxp_value_keys(rule), &extremes);
    for (int64_t item = 0; status == VXP_OK && item < volume->items; item++) {
        const uint64_t weakest = extremes[item].first;
        const bool any = weakest <= extremes[item].last;
        thresholds[item].bar = (vxp_bar){any ? weakest : vxp_value_keys(rule).last, false};
        thresholds[item].value = any ? vxp_element_to_double(vxp_sense_of(request).format,
                                                             vxp_key_element(rule, weakest))
                                     : NAN;
    }
    free(extremes);
    return status;
}

static void set_bars(const vxp_request *request, vxp_threshold *thresholds)
{
    for (int64_t item = 0; item < request->items; item++) {
        vxp_threshold *own = &thresholds[item];
        own->bar = item > 0 && own->value == own[-1].value
                       ? own[-1].bar
                       : vxp_bar_of(request->response_type, request->options.minima, own->value);
    }
}

vxp_status vxp_settle_thresholds(vxp_worker *worker, const vxp_request *request,
                                 const vxp_volume *volume, vxp_threshold *thresholds)
{
    const vxp_find_options *options = &request->options;
    const bool only_absolute = options->relative == VXP_UNSET && options->snr == VXP_UNSET;
    const bool needs_voxels = !only_absolute || options->threshold == VXP_UNSET;
    const double given = volume == NULL && needs_voxels ? NAN : options->threshold;
    for (int64_t item = 0; item < request->items; item++)
        thresholds[item] = (vxp_threshold){.value = given, .median = NAN, .noise = NAN};
    if (volume == NULL)
        return VXP_OK;
    if (only_absolute && given == VXP_UNSET)
        return use_weakest_values(worker, request, volume, thresholds);
    if (options->relative != VXP_UNSET)
        VXP_TRY(apply_relative(worker, request, volume, thresholds));
    if (options->snr != VXP_UNSET)
        VXP_TRY(apply_snr(worker, request, volume, thresholds));
    set_bars(request, thresholds);
    return VXP_OK;
}
