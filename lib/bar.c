#include "bar.h"

#include <math.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The sign of element - number, exactly. */
static int compare_exactly(vxp_format format, uint64_t bits, double number)
{
    const int sign = COMPARE(vxp_element_to_double(format, bits), number);
    if (sign != 0 || format.mantissa_bits != 0 || format.size < 8)
        return sign;
    /* A 64-bit integer that rounds to `number`, which is therefore whole. */
    if (number >= (format.is_signed ? 0x1p63 : 0x1p64))
        return -1;
    return format.is_signed ? COMPARE((int64_t)bits, (int64_t)number)
                            : COMPARE(bits, (uint64_t)number);
}

static bool passes(vxp_sense sense, const vxp_key_rule *rule, uint64_t key, double threshold)
{
    const int sign = compare_exactly(sense.format, vxp_key_element(rule, key), threshold);
    return sense.minima ? sign < 0 : sign > 0;
}

vxp_bar vxp_bar_of(vxp_type type, bool minima, double threshold)
{
    const vxp_sense sense = {vxp_format_of(type), minima};
    const vxp_key_rule rule = vxp_key_rule_of(type, minima);
    vxp_key_range keys = vxp_value_keys(&rule);
    if (isnan(threshold))
        return (vxp_bar){keys.last, false};
    /* No float gets here, since no threshold lies beyond infinity. */
    if (passes(sense, &rule, keys.first, threshold))
        return (vxp_bar){0, true};
    while (keys.first < keys.last) {
        const uint64_t middle = keys.last - (keys.last - keys.first) / 2;
        if (passes(sense, &rule, middle, threshold))
            keys.last = middle - 1;
        else
            keys.first = middle;
    }
    return (vxp_bar){keys.first, false};
}
