#include "search/threshold_key.h"

#include <math.h>

#include "shared/maps.h"

vxp_threshold_key vxp_threshold_key_of(vxp_type type, bool minima, double threshold,
                                       double remainder)
{
    if (type == VXP_F32 && remainder == 0)
        return vxp_float_threshold_key(minima ? -threshold : threshold);
    const vxp_polarity polarity = {vxp_format_of(type), minima};
    const vxp_key_rule rule = vxp_key_rule_of(type, minima);
    const vxp_exact exact = {threshold, remainder};
    vxp_key_range keys = vxp_value_keys(&rule);
    if (isnan(threshold))
        return (vxp_threshold_key){keys.last, false};
    /* No float gets here, since no threshold lies beyond infinity. */
    if (vxp_passes_threshold(polarity, vxp_key_element(&rule, keys.first), exact))
        return (vxp_threshold_key){0, true};
    /* An integer's key counts from the weakest. Each frame of a movie has a threshold of its own.
     */
    if (rule.infinity == 0 && rule.size <= 4 && remainder == 0) {
        const double steps = floor(minima ? -threshold : threshold) -
                             vxp_strength(polarity, vxp_key_element(&rule, keys.first));
        return (vxp_threshold_key){steps < (double)keys.last ? (uint64_t)steps : keys.last, false};
    }
    while (keys.first < keys.last) {
        const uint64_t middle = keys.last - (keys.last - keys.first) / 2;
        if (vxp_passes_threshold(polarity, vxp_key_element(&rule, middle), exact))
            keys.last = middle - 1;
        else
            keys.first = middle;
    }
    return (vxp_threshold_key){keys.first, false};
}
