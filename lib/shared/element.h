/* Element types. An element travels as its bits, in the low end of a uint64_t. */
#ifndef VXP_SHARED_ELEMENT_H
#define VXP_SHARED_ELEMENT_H

#include <string.h>

#include <voxpeak/array.h>

#include "shared/integer.h"

typedef struct vxp_format {
    int size;          /* in bytes; 0 for no type */
    int mantissa_bits; /* 0 for integers */
    bool is_signed;
} vxp_format;

VXP_INLINE vxp_format vxp_format_make(int size, int mantissa_bits, bool is_signed)
{
    const vxp_format format = {size, mantissa_bits, is_signed};
    return format;
}

VXP_INLINE vxp_format vxp_format_of(vxp_type type)
{
    switch (type) {
    case VXP_U8:
    case VXP_I8:
        return vxp_format_make(1, 0, type == VXP_I8);
    case VXP_U16:
    case VXP_I16:
        return vxp_format_make(2, 0, type == VXP_I16);
    case VXP_U32:
    case VXP_I32:
        return vxp_format_make(4, 0, type == VXP_I32);
    case VXP_U64:
    case VXP_I64:
        return vxp_format_make(8, 0, type == VXP_I64);
    case VXP_F16:
        return vxp_format_make(2, 10, true);
    case VXP_BF16:
        return vxp_format_make(2, 7, true);
    case VXP_F32:
        return vxp_format_make(4, 23, true);
    case VXP_F64:
        return vxp_format_make(8, 52, true);
    }
    return vxp_format_make(0, 0, false);
}

/* The highest bit of an element of `size` bytes. */
VXP_INLINE uint64_t vxp_sign_bit(int size)
{
    return vxp_low_bits(8 * size) ^ (vxp_low_bits(8 * size) >> 1);
}

/* The bits of +infinity in a floating-point format. */
VXP_INLINE uint64_t vxp_infinity_bits(vxp_format format)
{
    return (vxp_sign_bit(format.size) - 1) & ~vxp_low_bits(format.mantissa_bits);
}

/* Reads an aligned element. */
VXP_INLINE uint64_t vxp_load_bits(const void *element, int size)
{
    switch (size) {
    case 1:
        return *(const uint8_t *)element;
    case 2:
        return *(const uint16_t *)element;
    case 4:
        return *(const uint32_t *)element;
    default:
        return *(const uint64_t *)element;
    }
}

/* Writes an aligned element. */
VXP_INLINE void vxp_store_bits(void *element, int size, uint64_t bits)
{
    switch (size) {
    case 1:
        *(uint8_t *)element = (uint8_t)bits;
        break;
    case 2:
        *(uint16_t *)element = (uint16_t)bits;
        break;
    case 4:
        *(uint32_t *)element = (uint32_t)bits;
        break;
    default:
        *(uint64_t *)element = bits;
    }
}

VXP_INLINE double vxp_double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

VXP_INLINE uint64_t vxp_double_to_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

VXP_INLINE int64_t vxp_sign_extend(uint64_t bits, int size)
{
    return (int64_t)((bits ^ vxp_sign_bit(size)) - vxp_sign_bit(size));
}

/* A float narrower than a double, widened by hand so that flush-to-zero modes cannot touch it. */
VXP_INLINE double vxp_widen_float(vxp_format format, uint64_t bits)
{
    const uint64_t sign = vxp_sign_bit(format.size);
    const uint64_t top_exponent = vxp_infinity_bits(format) >> format.mantissa_bits;
    const uint64_t exponent = (bits & ~sign) >> format.mantissa_bits;
    const uint64_t mantissa = bits & vxp_low_bits(format.mantissa_bits);
    const uint64_t rebias = 1023 - top_exponent / 2;
    uint64_t wide;
    if (exponent == 0) {
        const double unit = vxp_double_from_bits((rebias + 1 - format.mantissa_bits) << 52);
        wide = vxp_double_to_bits((double)(int64_t)mantissa * unit);
    } else {
        wide = (exponent == top_exponent ? 2047 : exponent + rebias) << 52 |
               mantissa << (52 - format.mantissa_bits);
    }
    return vxp_double_from_bits((bits & sign) != 0 ? wide | vxp_sign_bit(8) : wide);
}

/* An element's value: exact, except for 64-bit integers past 2^53. */
VXP_INLINE double vxp_element_to_double(vxp_format format, uint64_t bits)
{
    if (format.mantissa_bits == 0)
        return format.is_signed ? (double)vxp_sign_extend(bits, format.size) : (double)bits;
    return format.size == 8 ? vxp_double_from_bits(bits) : vxp_widen_float(format, bits);
}

#endif
