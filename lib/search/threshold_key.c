#include "search/threshold_key.h"

#include <math.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* What an element has beyond its nearest double. Only a 64-bit integer can have anything. */
static double remainder_of(vxp_format format, uint64_t bits, double nearest)
{
    if (format.mantissa_bits != 0 || format.size < 8)
        return 0;
    /* The difference is small, so it comes right modulo 2^64. */
    const uint64_t whole = nearest >= 0x1p64 ? 0
                           : nearest < 0     ? (uint64_t)(int64_t)nearest
                                             : (uint64_t)nearest;
    return (double)(int64_t)(bits - whole);
}

/* Rounding keeps the order of numbers, so the remainders decide only between equal doubles. */
static bool passes(vxp_polarity polarity, const vxp_key_rule *rule, uint64_t key, double threshold,
                   double remainder)
{
    const uint64_t bits = vxp_key_element(rule, key);
    const double nearest = vxp_element_to_double(polarity.format, bits);
    const int sign = nearest != threshold
                         ? COMPARE(nearest, threshold)
                         : COMPARE(remainder_of(polarity.format, bits, nearest), remainder);
    return polarity.minima ? sign < 0 : sign > 0;
}

vxp_threshold_key vxp_threshold_key_of(vxp_type type, bool minima, double threshold,
                                       double remainder)
{
    const vxp_polarity polarity = {vxp_format_of(type), minima};
    const vxp_key_rule rule = vxp_key_rule_of(type, minima);
    vxp_key_range keys = vxp_value_keys(&rule);
    if (isnan(threshold))
        return (vxp_threshold_key){keys.last, false};
    /* No float gets here, since no threshold lies beyond infinity. */
    if (passes(polarity, &rule, keys.first, threshold, remainder))
        return (vxp_threshold_key){0, true};
    while (keys.first < keys.last) {
        const uint64_t middle = keys.last - (keys.last - keys.first) / 2;
        if (passes(polarity, &rule, middle, threshold, remainder))
            keys.last = middle - 1;
        else
            keys.first = middle;
    }
    return (vxp_threshold_key){keys.first, false};
}
