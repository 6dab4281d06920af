#include "model/element.h"

#include <math.h>

#include "harness/harness.h"

static const struct format {
    size_t size;
    bool is_signed;
    uint64_t infinity; /* its bits; 0 for integers */
} formats[] = {
    [VXP_U8] = {1, false, 0},          [VXP_I8] = {1, true, 0},
    [VXP_U16] = {2, false, 0},         [VXP_I16] = {2, true, 0},
    [VXP_U32] = {4, false, 0},         [VXP_I32] = {4, true, 0},
    [VXP_U64] = {8, false, 0},         [VXP_I64] = {8, true, 0},
    [VXP_F16] = {2, true, 0x7c00},     [VXP_BF16] = {2, true, 0x7f80},
    [VXP_F32] = {4, true, 0x7f800000}, [VXP_F64] = {8, true, UINT64_C(0x7ff0000000000000)},
};

static uint64_t sign_bit(vxp_type type)
{
    return UINT64_C(1) << (8 * formats[type].size - 1);
}

bool is_float_type(vxp_type type)
{
    return formats[type].infinity != 0;
}

static exact half_value(uint64_t bits)
{
    const unsigned exponent = bits >> 10 & 31;
    const unsigned fraction = bits & 1023;
    double magnitude = fraction == 0 ? INFINITY : NAN;
    if (exponent == 0)
        magnitude = fraction * 0x1p-24;
    else if (exponent < 31)
        magnitude = (1024 + fraction) * 0x1p-25 * (1U << exponent);
    return bits >> 15 ? -magnitude : magnitude;
}

exact element_value(vxp_type type, uint64_t bits)
{
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)(type == VXP_BF16 ? bits << 16 : bits)};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    if (type == VXP_F16)
        return half_value(bits);
    if (is_float_type(type))
        return type == VXP_F64 ? wide.value : narrow.value;
    const bool negative = formats[type].is_signed && (bits & sign_bit(type)) != 0;
    return negative ? (exact)bits - 2 * (exact)sign_bit(type) : (exact)bits;
}

uint64_t highest_rank(vxp_type type)
{
    return is_float_type(type) ? 2 * formats[type].infinity + 1 : 2 * sign_bit(type) - 1;
}

uint64_t element_of_rank(vxp_type type, uint64_t rank)
{
    const uint64_t infinity = formats[type].infinity;
    if (!is_float_type(type))
        return formats[type].is_signed ? rank ^ sign_bit(type) : rank;
    return rank <= infinity ? sign_bit(type) | (infinity - rank) : rank - infinity - 1;
}

uint64_t rank_of_value(vxp_type type, exact value)
{
    uint64_t rank = 0;
    for (uint64_t bit = sign_bit(type); bit != 0; bit >>= 1)
        if ((rank | bit) <= highest_rank(type) &&
            element_value(type, element_of_rank(type, rank | bit)) <= value)
            rank |= bit;
    return rank;
}

uint64_t element_of_value(vxp_type type, exact value)
{
    if (is_float_type(type) && isnan(value))
        return nan_element(type, 0);
    if (is_float_type(type) && value == 0 && signbit(value))
        return sign_bit(type);
    return element_of_rank(type, rank_of_value(type, value));
}

uint64_t nan_element(vxp_type type, uint64_t bits)
{
    const uint64_t nan = (bits & (2 * sign_bit(type) - 1)) | formats[type].infinity;
    return (nan & ~sign_bit(type)) == formats[type].infinity ? nan | 1 : nan;
}

int64_t element_count(const vxp_array *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->axes; axis++)
        count *= array->shape[axis];
    return count;
}

vxp_array new_array(vxp_type type, int axes, const int64_t *shape)
{
    vxp_array array = vxp_array_nd(NULL, type, axes, shape);
    array.data = allocate(element_count(&array), formats[type].size);
    return array;
}

uint64_t get_element(const vxp_array *packed, int64_t index)
{
    switch (formats[packed->type].size) {
    case 1:
        return ((const uint8_t *)packed->data)[index];
    case 2:
        return ((const uint16_t *)packed->data)[index];
    case 4:
        return ((const uint32_t *)packed->data)[index];
    default:
        return ((const uint64_t *)packed->data)[index];
    }
}

void set_element(const vxp_array *packed, int64_t index, uint64_t bits)
{
    switch (formats[packed->type].size) {
    case 1:
        ((uint8_t *)packed->data)[index] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)packed->data)[index] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)packed->data)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)packed->data)[index] = bits;
    }
}

exact get_value(const vxp_array *packed, int64_t index)
{
    return element_value(packed->type, get_element(packed, index));
}

vxp_int3 last_sides(const vxp_array *array, int axes)
{
    const int64_t *end = array->shape + array->axes;
    return vxp_int3_of(axes >= 3 ? end[-3] : 1, axes >= 2 ? end[-2] : 1, end[-1]);
}
