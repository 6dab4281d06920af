/* Elements to and from float32. On the CPU these need the mode of os/float_mode.h. Where `type`
 * is a constant they have no branches to speak of, so loops over them vectorise. */
#ifndef VXP_SHARED_CONVERT_H
#define VXP_SHARED_CONVERT_H

#include <math.h>

#include "shared/element.h"

/* The one NaN that is ever computed. Processors differ in the NaNs that they make. */
#define VXP_NAN_BITS UINT32_C(0x7fc00000)
#define VXP_DOUBLE_NAN_BITS UINT64_C(0x7ff8000000000000)

VXP_INLINE float vxp_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

VXP_INLINE uint32_t vxp_float_to_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Ends every computation of a float32 result. It works on bits, since compilers take one NaN to be
 * as good as another. */
VXP_INLINE float vxp_settle_nan(float value)
{
    const uint32_t bits = vxp_float_to_bits(value);
    return vxp_float_from_bits((int32_t)(bits & 0x7fffffff) > 0x7f800000 ? VXP_NAN_BITS : bits);
}

VXP_INLINE float vxp_half_to_float(uint32_t half)
{
    const int32_t magnitude = (int32_t)(half & 0x7fff);
    const uint32_t subnormal = vxp_float_to_bits((float)magnitude * 0x1p-24F);
    const uint32_t rebias = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
    const uint32_t normal = ((uint32_t)magnitude << 13) + (rebias << 23);
    return vxp_float_from_bits((half & 0x8000) << 16 | (magnitude < 0x400 ? subnormal : normal));
}

/* The nearest float32, and the even one of two as near. */
VXP_INLINE float vxp_element_to_float(vxp_type type, uint64_t bits)
{
    switch (type) {
    case VXP_U8:
        return (float)(uint8_t)bits;
    case VXP_I8:
        return (float)(int8_t)bits;
    case VXP_U16:
        return (float)(uint16_t)bits;
    case VXP_I16:
        return (float)(int16_t)bits;
    case VXP_U32:
        return (float)(uint32_t)bits;
    case VXP_I32:
        return (float)(int32_t)bits;
    case VXP_U64:
        return (float)bits;
    case VXP_I64:
        return (float)(int64_t)bits;
    case VXP_F16:
        return vxp_settle_nan(vxp_half_to_float((uint16_t)bits));
    case VXP_BF16:
        return vxp_settle_nan(vxp_float_from_bits((uint32_t)bits << 16));
    case VXP_F32:
        return vxp_settle_nan(vxp_float_from_bits((uint32_t)bits));
    default:
        return vxp_settle_nan((float)vxp_double_from_bits(bits));
    }
}

/* Drops the low bits, rounding to the nearest and to the even one of two as near. */
VXP_INLINE uint32_t vxp_shift_rounding(uint32_t bits, int count)
{
    return (bits + (UINT32_C(1) << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

VXP_INLINE uint32_t vxp_float_to_half(float value)
{
    const uint32_t bits = vxp_float_to_bits(vxp_settle_nan(value));
    const int32_t magnitude = (int32_t)(bits & 0x7fffffff);
    /* Floats from 0.5 to 1 are spaced as float16's subnormals are, so the sum does the rounding. */
    const uint32_t subnormal = vxp_float_to_bits(fabsf(value) + 0.5F) - vxp_float_to_bits(0.5F);
    const uint32_t normal = vxp_shift_rounding((uint32_t)magnitude - ((127 - 15) << 23), 13);
    const uint32_t finite = magnitude < (127 - 14) << 23 ? subnormal : normal;
    const uint32_t beyond = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (bits >> 16 & 0x8000) | (magnitude < (127 + 16) << 23 ? finite : beyond);
}

/* For a range within 16 bits. After the sum, the low bits hold the rounded integer. */
VXP_INLINE uint32_t vxp_float_to_short(float value, float lowest, float highest)
{
    const float number = isnan(value) ? 0 : value;
    const float raised = number > lowest ? number : lowest;
    return vxp_float_to_bits((raised < highest ? raised : highest) + 0x1.8p23F) & 0xffff;
}

/* `limit` is one more than `highest`, and a power of two. */
VXP_INLINE uint64_t vxp_float_to_unsigned(float value, float limit, uint64_t highest)
{
    if (value >= limit)
        return highest;
    return value > 0 ? (uint64_t)rintf(value) : 0;
}

VXP_INLINE uint64_t vxp_float_to_signed(float value, float limit, uint64_t highest)
{
    if (fabsf(value) < limit)
        return (uint64_t)(int64_t)rintf(value);
    return isnan(value) ? 0 : highest + (value < 0);
}

/* The nearest element, and the even one of two as near. Integers saturate and take NaN as 0. Bits
 * above the element's own mean nothing. */
VXP_INLINE uint64_t vxp_element_from_float(vxp_type type, float value)
{
    switch (type) {
    case VXP_U8:
        return vxp_float_to_short(value, 0, UINT8_MAX);
    case VXP_I8:
        return vxp_float_to_short(value, INT8_MIN, INT8_MAX);
    case VXP_U16:
        return vxp_float_to_short(value, 0, UINT16_MAX);
    case VXP_I16:
        return vxp_float_to_short(value, INT16_MIN, INT16_MAX);
    case VXP_U32:
        return vxp_float_to_unsigned(value, 0x1p32F, UINT32_MAX);
    case VXP_I32:
        return vxp_float_to_signed(value, 0x1p31F, INT32_MAX);
    case VXP_U64:
        return vxp_float_to_unsigned(value, 0x1p64F, UINT64_MAX);
    case VXP_I64:
        return vxp_float_to_signed(value, 0x1p63F, INT64_MAX);
    case VXP_F16:
        return vxp_float_to_half(value);
    case VXP_BF16:
        return vxp_shift_rounding(vxp_float_to_bits(vxp_settle_nan(value)), 16);
    case VXP_F32:
        return vxp_float_to_bits(vxp_settle_nan(value));
    default:
        return isnan(value) ? VXP_DOUBLE_NAN_BITS : vxp_double_to_bits((double)value);
    }
}

#endif
