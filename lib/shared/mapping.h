/* What whole-array operations do to one element. */
#ifndef VXP_SHARED_MAPPING_H
#define VXP_SHARED_MAPPING_H

#include "shared/always_inline.h"
#include "shared/convert.h"
#include "shared/walk.h"

typedef enum vxp_operation {
    VXP_OPERATION_FILL, /* no input */
    VXP_OPERATION_IOTA,
    VXP_OPERATION_COPY, /* one */
    VXP_OPERATION_CONVERT,
    VXP_OPERATION_ABS,
    VXP_OPERATION_SCALE,
    VXP_OPERATION_CLAMP,
    VXP_OPERATION_ADD, /* two */
    VXP_OPERATION_SUBTRACT,
    VXP_OPERATION_MULTIPLY,
    VXP_OPERATION_MINIMUM,
    VXP_OPERATION_MAXIMUM
} vxp_operation;

typedef struct vxp_mapping {
    vxp_operation operation;
    uint64_t start, step; /* of an iota; a fill has its element's bits in `start` */
    float scale, offset;
    float low, high;
} vxp_mapping;

/* The two choices differ only for equal operands or a NaN. Joining their bits then gives -0 from
 * zeros of both signs, and a NaN from a NaN. */
VXP_INLINE float vxp_minimum(float a, float b)
{
    return vxp_float_from_bits(vxp_float_to_bits(a < b ? a : b) | vxp_float_to_bits(b < a ? b : a));
}

VXP_INLINE float vxp_maximum(float a, float b)
{
    return -vxp_minimum(-a, -b);
}

VXP_INLINE float vxp_arithmetic(const vxp_mapping *mapping, vxp_operation operation, float a,
                                float b)
{
    switch (operation) {
    case VXP_OPERATION_ABS:
        return fabsf(a);
    case VXP_OPERATION_SCALE:
        return a * mapping->scale + mapping->offset;
    case VXP_OPERATION_CLAMP:
        return vxp_minimum(vxp_maximum(a, mapping->low), mapping->high);
    case VXP_OPERATION_ADD:
        return a + b;
    case VXP_OPERATION_SUBTRACT:
        return a - b;
    case VXP_OPERATION_MULTIPLY:
        return a * b;
    case VXP_OPERATION_MINIMUM:
        return vxp_minimum(a, b);
    default:
        return vxp_maximum(a, b);
    }
}

VXP_INLINE uint64_t vxp_iota_element(const vxp_mapping *mapping, vxp_type type, int64_t index)
{
    const uint64_t number = mapping->start + (uint64_t)index * mapping->step;
    if (vxp_format_of(type).mantissa_bits == 0)
        return number;
    return type == VXP_F64 ? vxp_double_to_bits((double)(int64_t)number)
                           : vxp_element_from_float(type, (float)(int64_t)number);
}

/* An operation with the types of its output and first input. It stands apart from the mapping so
 * that a kernel can make it a constant. */
typedef struct vxp_signature {
    vxp_operation operation;
    vxp_type to, from;
} vxp_signature;

static inline vxp_signature vxp_signature_of(const vxp_mapping *mapping, const vxp_walk *walk)
{
    const vxp_signature signature = {mapping->operation, walk->operands[0].type,
                                     walk->operands[walk->operand_count > 1 ? 1 : 0].type};
    return signature;
}

/* The output's element at `index`, from those of the inputs that the operation has. */
VXP_ALWAYS_INLINE uint64_t vxp_map_element(const vxp_mapping *mapping, vxp_signature signature,
                                           int64_t index, uint64_t a, uint64_t b)
{
    switch (signature.operation) {
    case VXP_OPERATION_FILL:
        return mapping->start;
    case VXP_OPERATION_IOTA:
        return vxp_iota_element(mapping, signature.to, index);
    case VXP_OPERATION_COPY:
        return a;
    case VXP_OPERATION_CONVERT:
        if (signature.to == VXP_F32)
            return vxp_float_to_bits(vxp_element_to_float(signature.from, a));
        return vxp_element_from_float(signature.to, vxp_float_from_bits((uint32_t)a));
    default:
        return vxp_float_to_bits(vxp_settle_nan(vxp_arithmetic(mapping, signature.operation,
                                                               vxp_float_from_bits((uint32_t)a),
                                                               vxp_float_from_bits((uint32_t)b))));
    }
}

VXP_INLINE int vxp_input_count(vxp_operation operation)
{
    return (operation >= VXP_OPERATION_COPY) + (operation >= VXP_OPERATION_ADD);
}

#endif
