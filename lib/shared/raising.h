/* Raising an item's threshold, which a GPU does for the frames of a movie and the host for all
 * else. */
#ifndef VXP_SHARED_RAISING_H
#define VXP_SHARED_RAISING_H

#include "shared/convert.h"
#include "shared/key.h"
#include "shared/threshold.h"

/* From a strength to a value, or back. Subtracting keeps a zero positive. */
VXP_INLINE double vxp_in_polarity(bool minima, double number)
{
    return minima && number == number ? 0 - number : number;
}

/* Makes a threshold at least this strong. NaN, for a statistic with no voxels, stays. */
VXP_INLINE void vxp_raise_to(bool minima, vxp_threshold *threshold, double strength)
{
    const double so_far = vxp_in_polarity(minima, threshold->value);
    if (threshold->value == VXP_UNSET || strength != strength || strength > so_far ||
        (strength == so_far && vxp_in_polarity(minima, threshold->remainder) < 0)) {
        threshold->value = strength == strength ? vxp_in_polarity(minima, strength)
                                                : vxp_double_from_bits(VXP_DOUBLE_NAN_BITS);
        threshold->remainder = 0;
    }
}

/* Where the noise varies, this is only what is reported. */
VXP_INLINE void vxp_raise_to_typical(bool minima, vxp_threshold *threshold)
{
    const vxp_item_noise *item = &threshold->tiles.item;
    threshold->median = vxp_in_polarity(minima, item->level);
    threshold->noise = item->noise;
    vxp_raise_to(minima, threshold, item->level + threshold->tiles.height);
}

VXP_INLINE vxp_threshold_key vxp_higher_key(vxp_threshold_key a, vxp_threshold_key b)
{
    return a.admits_weakest || b.key > a.key ? b : a;
}

/* The key of the strongest float32 that does not pass a strength. */
VXP_INLINE vxp_threshold_key vxp_float_threshold_key(double strength)
{
    const vxp_key_rule rule = vxp_key_rule_of(VXP_F32, false);
    const float nearest = strength == strength ? (float)strength : INFINITY;
    const vxp_threshold_key key = {
        vxp_key(&rule, vxp_float_to_bits(nearest)) - ((double)nearest > strength), false};
    return key;
}

#endif
