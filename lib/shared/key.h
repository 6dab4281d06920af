/* Keys: every element type mapped to an unsigned integer of its own size, so that a stronger
 * element has a higher key and equal elements (-0 and +0 too) have equal keys. Kernels then come
 * once per size, and compare without floating-point modes mattering.
 *
 * To a search, key 0 is an absent voxel. For floats that is NaN. Integers use every key, so their
 * weakest value passes for absent. That is right whenever the threshold excludes it; when it does
 * not, a second pass with `weakest_pass` set finds the peaks of that one value. */
#ifndef VXP_SHARED_KEY_H
#define VXP_SHARED_KEY_H

#include "shared/element.h"

#define VXP_WEAKEST_KEY 1 /* of the weakest integer, in its own pass */

typedef struct vxp_key_rule {
    int size;          /* of an element and of a key, in bytes */
    bool weakest_pass; /* the weakest integer has key 1, all others 2, and only 1 can be a peak */
    uint64_t flip;     /* XORed into the element's bits first */
    uint64_t infinity; /* the bits of +infinity, or 0 for integers */
} vxp_key_rule;

VXP_INLINE vxp_key_rule vxp_key_rule_of(vxp_type type, bool minima)
{
    const vxp_format format = vxp_format_of(type);
    const uint64_t sign = vxp_sign_bit(format.size);
    vxp_key_rule rule = {format.size, false, 0, 0};
    if (format.mantissa_bits != 0) {
        rule.flip = minima ? sign : 0;
        rule.infinity = vxp_infinity_bits(format);
    } else {
        rule.flip = (format.is_signed ? sign : 0) ^ (minima ? vxp_low_bits(8 * format.size) : 0);
    }
    return rule;
}

/* The key of an element. `size` is rule->size, given apart so that it can be a constant. The rule
 * comes in two word sizes because a GPU takes twice as long over 64 bits. */
#define VXP_DEFINE_KEY(name, word)                                                                 \
    VXP_INLINE word name(const vxp_key_rule *rule, int size, word bits)                            \
    {                                                                                              \
        const word flipped = bits ^ (word)rule->flip;                                              \
        if (size == 1 || rule->infinity == 0)                                                      \
            return rule->weakest_pass ? (word)(flipped != 0) + VXP_WEAKEST_KEY : flipped;          \
        const word sign = (word)vxp_sign_bit(size);                                                \
        const word magnitude = bits & (sign - 1);                                                  \
        const word key = flipped >= sign ? sign - magnitude : sign + magnitude;                    \
        return magnitude > (word)rule->infinity ? 0 : key;                                         \
    }
VXP_DEFINE_KEY(vxp_key32, uint32_t)
VXP_DEFINE_KEY(vxp_key64, uint64_t)
#undef VXP_DEFINE_KEY

VXP_INLINE uint64_t vxp_sized_key(const vxp_key_rule *rule, int size, uint64_t bits)
{
    return size == 8 ? vxp_key64(rule, size, bits) : vxp_key32(rule, size, (uint32_t)bits);
}

VXP_INLINE uint64_t vxp_key(const vxp_key_rule *rule, uint64_t bits)
{
    return vxp_key64(rule, rule->size, bits);
}

/* The element with this key; +0 for the key of both zeros. */
VXP_INLINE uint64_t vxp_key_element(const vxp_key_rule *rule, uint64_t key)
{
    const uint64_t sign = vxp_sign_bit(rule->size);
    if (rule->infinity == 0)
        return key ^ rule->flip;
    if (key == sign)
        return 0;
    return (key > sign ? key - sign : sign | (sign - key)) ^ rule->flip;
}

/* The keys from `first` to `last`, both included; none if first > last. */
typedef struct vxp_key_range {
    uint64_t first, last;
} vxp_key_range;

/* The keys that values have: NaN's is left out. */
VXP_INLINE vxp_key_range vxp_value_keys(const vxp_key_rule *rule)
{
    const uint64_t sign = vxp_sign_bit(rule->size);
    const vxp_key_range integers = {0, vxp_low_bits(8 * rule->size)};
    const vxp_key_range floats = {sign - rule->infinity, sign + rule->infinity};
    return rule->infinity == 0 ? integers : floats;
}

VXP_INLINE vxp_key_range vxp_finite_keys(const vxp_key_rule *rule)
{
    const vxp_key_range values = vxp_value_keys(rule);
    const vxp_key_range floats = {values.first + 1, values.last - 1};
    return rule->infinity == 0 ? values : floats;
}

VXP_INLINE bool vxp_is_finite(const vxp_key_rule *rule, uint64_t bits)
{
    return rule->infinity == 0 || (bits & rule->infinity) != rule->infinity;
}

/* What arithmetic on elements needs, so that minima are the maxima of the negated values. */
typedef struct vxp_polarity {
    vxp_format format;
    bool minima;
} vxp_polarity;

/* An element as a double that rises with its key. */
VXP_INLINE double vxp_strength(vxp_polarity polarity, uint64_t bits)
{
    const double value = vxp_element_to_double(polarity.format, bits);
    return polarity.minima ? -value : value;
}

#endif
