/* Integer arithmetic for host and device. */
#ifndef VXP_SHARED_INTEGER_H
#define VXP_SHARED_INTEGER_H

#include <voxpeak/base.h>

VXP_INLINE int64_t vxp_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

VXP_INLINE int64_t vxp_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

VXP_INLINE int64_t vxp_abs(int64_t a)
{
    return a < 0 ? -a : a;
}

VXP_INLINE int64_t vxp_gcd(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* A word whose lowest `count` bits are set, for count in 0..64. */
VXP_INLINE uint64_t vxp_low_bits(int count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* How many bits it takes to write `value`. */
VXP_INLINE int vxp_bit_width(uint64_t value)
{
    int width = 0;
    for (; value != 0; value >>= 1)
        width++;
    return width;
}

VXP_INLINE int64_t vxp_voxel_count(vxp_int3 shape)
{
    return shape.z * shape.y * shape.x;
}

VXP_INLINE int64_t vxp_index_of(vxp_int3 shape, vxp_int3 voxel)
{
    return (voxel.z * shape.y + voxel.y) * shape.x + voxel.x;
}

VXP_INLINE vxp_int3 vxp_voxel_of(vxp_int3 shape, int64_t index)
{
    const int64_t row = index / shape.x;
    return vxp_int3_of(row / shape.y, row % shape.y, index % shape.x);
}

#endif
