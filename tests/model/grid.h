/* Indices and coordinates in C order, and comparisons, for the tests and the benchmark. */
#ifndef TESTS_GRID_H
#define TESTS_GRID_H

#include <voxpeak/base.h>

VXP_INLINE vxp_int3 voxel_at(vxp_int3 shape, int64_t index)
{
    return vxp_int3_of(index / shape.x / shape.y, index / shape.x % shape.y, index % shape.x);
}

VXP_INLINE int64_t index_at(vxp_int3 shape, vxp_int3 voxel)
{
    return (voxel.z * shape.y + voxel.y) * shape.x + voxel.x;
}

VXP_INLINE int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

VXP_INLINE int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For qsort(). */
static inline int compare_doubles(const void *first, const void *second)
{
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

#endif
