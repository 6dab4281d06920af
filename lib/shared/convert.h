/* Elements to and from float32. On the CPU these need the mode of cpu/float_mode.h. Where `type`
 * is a constant they have no branches to speak of, so loops over them vectorise. */
#ifndef VXP_SHARED_CONVERT_H
#define VXP_SHARED_CONVERT_H

#include <math.h>

#include "shared/element.h"

/* The one NaN that is ever computed. Processors differ in the NaNs that they make. */
#define VXP_NAN_BITS UINT32_C(0x7fc00000)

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

#endif
