#include "threshold.h"

#include <math.h>
#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The sign of element - number, exactly. Doubles are compared by their keys, because the caller's
 * flush-to-zero mode would change a comparison of tiny ones. */
static int compare_exactly(vxp_format format, uint64_t bits, double number)
{
    const vxp_key_rule doubles = vxp_key_rule_of(VXP_F64, false);
    const uint64_t rounded =
        vxp_key(&doubles, vxp_double_to_bits(vxp_element_to_double(format, bits)));
    const int sign = COMPARE(rounded, vxp_key(&doubles, vxp_double_to_bits(number)));
    if (sign != 0 || format.mantissa_bits != 0 || format.size < 8)
        return sign;
    /* A 64-bit integer that rounds to `number`, which is therefore whole. */
    if (number >= (format.is_signed ? 0x1p63 : 0x1p64))
        return -1;
    return format.is_signed ? COMPARE((int64_t)bits, (int64_t)number)
                            : COMPARE(bits, (uint64_t)number);
}

static bool passes(const vxp_request *request, const vxp_key_rule *rule, uint64_t key, double value)
{
    const int sign =
        compare_exactly(vxp_format_of(request->input.type), vxp_key_element(rule, key), value);
    return request->options.minima ? sign < 0 : sign > 0;
}

static vxp_threshold threshold_at_value(const vxp_request *request, const vxp_key_rule *rule,
                                        double value)
{
    vxp_key_range keys = vxp_value_keys(rule);
    /* No float gets here, since no threshold lies beyond infinity. */
    if (passes(request, rule, keys.first, value))
        return (vxp_threshold){value, 0, true};
    while (keys.first < keys.last) {
        const uint64_t middle = keys.last - (keys.last - keys.first) / 2;
        if (passes(request, rule, middle, value))
            keys.last = middle - 1;
        else
            keys.first = middle;
    }
    return (vxp_threshold){value, keys.first, false};
}

static vxp_threshold threshold_at_key(const vxp_request *request, const vxp_key_rule *rule,
                                      uint64_t key)
{
    const vxp_format format = vxp_format_of(request->input.type);
    return (vxp_threshold){vxp_element_to_double(format, vxp_key_element(rule, key)), key, false};
}

static vxp_threshold threshold_without_voxels(const vxp_key_rule *rule)
{
    return (vxp_threshold){NAN, vxp_peak_ceiling(rule), false};
}

static vxp_status use_weakest_values(vxp_engine *engine, const vxp_request *request,
                                     const vxp_volume *volume, vxp_threshold *thresholds)
{
    const vxp_key_rule *rule = &volume->keys;
    vxp_key_range *extremes = vxp_allocate_zeroed(engine->error, volume->items, sizeof *extremes);
    if (extremes == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_status status =
        engine->backend->extremes(engine, volume, vxp_value_keys(rule), extremes);
    for (int64_t item = 0; status == VXP_OK && item < volume->items; item++)
        thresholds[item] = extremes[item].first <= extremes[item].last
                               ? threshold_at_key(request, rule, extremes[item].first)
                               : threshold_without_voxels(rule);
    free(extremes);
    return status;
}

vxp_status vxp_settle_thresholds(vxp_engine *engine, const vxp_request *request,
                                 const vxp_volume *volume, vxp_threshold *thresholds)
{
    const bool given = request->options.threshold != VXP_UNSET;
    if (!given && volume != NULL)
        return use_weakest_values(engine, request, volume, thresholds);
    const vxp_key_rule rule = vxp_key_rule_of(request->input.type, request->options.minima != 0);
    const vxp_threshold common =
        given ? threshold_at_value(request, &rule, request->options.threshold)
              : threshold_without_voxels(&rule);
    for (int64_t item = 0; item < request->items; item++)
        thresholds[item] = common;
    return VXP_OK;
}
