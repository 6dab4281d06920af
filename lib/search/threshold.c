#include "search/threshold.h"

#include <math.h>
#include <stdlib.h>

#include "search/statistics.h"
#include "shared/item_noise.h"

/* A normal distribution's standard deviation, over its mean absolute deviation. */
#define MEAN_TO_STANDARD 1.2533

#define FEWEST_TIED 16 /* deviations; fewer may be alike by chance */

static double in_polarity(const vxp_request *request, double number)
{
    return vxp_in_polarity(request->options.minima, number);
}

static void raise_to(const vxp_request *request, vxp_threshold *threshold, double strength)
{
    vxp_raise_to(request->options.minima, threshold, strength);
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
    const double low =
        vxp_strength(vxp_polarity_of(request), vxp_key_element(rule, extremes.first));
    const double high =
        vxp_strength(vxp_polarity_of(request), vxp_key_element(rule, extremes.last));
    return isinf(high - low) ? (1 - share) * low + share * high : beyond(low, share, high - low);
}

static void raise_to_global(const vxp_request *request, vxp_threshold *threshold)
{
    const vxp_item_noise *item = &threshold->tiles.item;
    const double snr = request->options.snr;
    raise_to(request, threshold, beyond(item->level, snr, item->noise));
    if (item->event > 0 && snr > 0)
        raise_to(request, threshold, item->mean + threshold->tiles.height);
}

/* The median deviation of whole numbers is a whole number, and may be a third too small. Many
 * deviations then equal it, and it stands for the middle of those, not for the middle of all. */
static double factor_for_ties(vxp_median_mad median_mad)
{
    const int64_t tied = median_mad.under_or_tied - median_mad.under;
    if (tied < FEWEST_TIED || 20 * tied <= median_mad.count)
        return 1;
    return fmax((double)median_mad.count / (double)(median_mad.under + median_mad.under_or_tied),
                1);
}

static double global_noise(const vxp_request *request, vxp_median_mad median_mad, double step)
{
    const bool allows_for_rounding = request->noise == VXP_NOISE_AUTO;
    if (median_mad.median_deviation != 0)
        return VXP_MEDIAN_TO_STANDARD * median_mad.median_deviation *
               (allows_for_rounding ? factor_for_ties(median_mad) : 1);
    const bool is_rounded = allows_for_rounding && median_mad.mean_deviation > 0;
    return MEAN_TO_STANDARD * median_mad.mean_deviation +
           (is_rounded ? VXP_ROUNDING_NOISE * step : 0);
}

static void raise_over_noise(const vxp_request *request, vxp_threshold *threshold,
                             vxp_median_mad median_mad)
{
    if (median_mad.count == 0) {
        threshold->value = NAN;
        return;
    }
    threshold->median =
        in_polarity(request, median_mad.median + 0); /* either zero may be the middle one */
    vxp_noise_summary *tiles = &threshold->tiles;
    threshold->noise = global_noise(request, median_mad, tiles->item.step);
    tiles->item.level = median_mad.median + 0;
    tiles->item.noise = tiles->lowest = tiles->highest = threshold->noise;
    raise_to_global(request, threshold);
}

/* The threshold comes straight from the key, since a double cannot hold every 64-bit integer. */
static void use_weakest_value(const vxp_request *request, const vxp_key_rule *rule,
                              vxp_key_range extremes, vxp_threshold *threshold)
{
    const bool any = extremes.first <= extremes.last;
    threshold->threshold_key =
        (vxp_threshold_key){any ? extremes.first : vxp_value_keys(rule).last, false};
    threshold->value = any ? vxp_element_to_double(vxp_polarity_of(request).format,
                                                   vxp_key_element(rule, extremes.first))
                           : NAN;
}

vxp_threshold_needs vxp_threshold_needs_of(const vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    const vxp_key_rule rule = vxp_key_rule_of(request->response_type, options->minima != 0);
    const bool relative = options->relative != VXP_UNSET;
    const bool snr = options->snr != VXP_UNSET;
    const bool weakest =
        !relative && !snr && options->threshold == VXP_UNSET && options->threshold_map == NULL;
    return (vxp_threshold_needs){.weakest = weakest,
                                 .extremes = weakest || relative,
                                 .median_mad = snr && !vxp_has_local_noise(request),
                                 .tiles = vxp_has_noise_tiles(request),
                                 .within =
                                     weakest ? vxp_value_keys(&rule) : vxp_finite_keys(&rule)};
}

void vxp_draw_thresholds(const vxp_request *request, int64_t items, const vxp_key_range *extremes,
                         const vxp_median_mad *median_mads, vxp_threshold *thresholds)
{
    const vxp_find_options *options = &request->options;
    const vxp_key_rule rule = vxp_key_rule_of(request->response_type, options->minima != 0);
    const bool weakest = vxp_threshold_needs_of(request).weakest;
    const bool is_local = vxp_has_local_noise(request);
    vxp_threshold drawn = {.value = NAN};
    for (int64_t item = 0; item < items; item++) {
        vxp_threshold *own = &thresholds[item];
        own->value = options->threshold;
        own->remainder = options->threshold_remainder;
        own->median = own->noise = NAN;
        if (options->threshold_map != NULL || is_local)
            raise_to(request, own, -INFINITY);
        if (extremes != NULL && weakest) {
            use_weakest_value(request, &rule, extremes[item], own);
            continue;
        }
        if (extremes != NULL)
            raise_to(request, own, relative_strength(request, &rule, extremes[item]));
        if (median_mads != NULL)
            raise_over_noise(request, own, median_mads[item]);
        if (own->value != drawn.value || own->remainder != drawn.remainder) {
            drawn.value = own->value;
            drawn.remainder = own->remainder;
            drawn.threshold_key = vxp_threshold_key_of(request->response_type, options->minima,
                                                       own->value, own->remainder);
        }
        own->threshold_key = drawn.threshold_key;
        if (!is_local)
            continue;
        own->threshold_key = vxp_higher_key(
            drawn.threshold_key, vxp_threshold_key_of(request->response_type, options->minima,
                                                      in_polarity(request, own->tiles.floor), 0));
        vxp_raise_to_typical(request->options.minima, own);
    }
}

bool vxp_is_drawn_with_tiles(const vxp_request *request)
{
    return vxp_has_local_noise(request) && request->response_type == VXP_F32 &&
           request->options.relative == VXP_UNSET;
}

vxp_threshold vxp_given_threshold(const vxp_request *request)
{
    vxp_threshold given = {.value = request->options.threshold,
                           .remainder = request->options.threshold_remainder};
    raise_to(request, &given, -INFINITY);
    given.threshold_key = vxp_threshold_key_of(request->response_type, request->options.minima,
                                               given.value, given.remainder);
    return given;
}

void vxp_raise_thresholds(const vxp_request *request, vxp_threshold *thresholds)
{
    for (vxp_threshold *own = thresholds; own < thresholds + request->items; own++) {
        if (isnan(own->value))
            continue;
        own->tiles.height = vxp_typical_height(vxp_has_local_noise(request), request->options.snr,
                                               &own->tiles.item);
        if (vxp_has_local_noise(request)) {
            vxp_raise_to_typical(request->options.minima, own);
            continue;
        }
        raise_to_global(request, own);
        own->threshold_key = vxp_threshold_key_of(request->response_type, request->options.minima,
                                                  own->value, own->remainder);
    }
}

vxp_status vxp_settle_thresholds(vxp_worker *worker, const vxp_request *request,
                                 const vxp_inputs *inputs, vxp_threshold *thresholds)
{
    const vxp_threshold_needs needs = vxp_threshold_needs_of(request);
    if (inputs == NULL && (needs.extremes || vxp_has_snr(request))) {
        for (int64_t item = 0; item < request->items; item++)
            thresholds[item] = (vxp_threshold){.value = NAN, .median = NAN, .noise = NAN};
        return VXP_OK;
    }
    if (vxp_is_drawn_with_tiles(request))
        return VXP_OK;
    vxp_key_range *extremes = NULL;
    vxp_median_mad *median_mads = NULL;
    vxp_status status = VXP_OK;
    if (needs.extremes && request->joint_extremes == NULL)
        status = vxp_find_extremes(worker, &inputs->response, needs.within, &extremes);
    if (status == VXP_OK && needs.median_mad)
        status = vxp_find_median_mads(worker, inputs, request->response_type,
                                      request->options.minima != 0, &median_mads);
    if (status == VXP_OK)
        vxp_draw_thresholds(request, request->items,
                            extremes != NULL ? extremes : request->joint_extremes, median_mads,
                            thresholds);
    free(extremes);
    free(median_mads);
    return status;
}
