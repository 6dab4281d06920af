/* Comparisons and shapes that several parts need. */
#ifndef COMMON_NUMBERS_H
#define COMMON_NUMBERS_H

#include <math.h>
#include <stdbool.h>
#include <voxpeak/voxpeak.h>

#define MACHINE_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
#define ANGSTROMS_IN_A_MICROMETRE 1e4

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* For qsort(). */
static inline int compare_doubles(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

static inline double longest(vxp_double3 lengths)
{
    return fmax(lengths.z, fmax(lengths.y, lengths.x));
}

static inline bool is_float_type(vxp_type type)
{
    return type == VXP_F16 || type == VXP_BF16 || type == VXP_F32 || type == VXP_F64;
}

/* A view of the last `axes` axes of a shape. */
static inline vxp_array view_of(const void *voxels, vxp_type type, vxp_int3 shape, int axes)
{
    const int64_t sides[] = {shape.z, shape.y, shape.x};
    return vxp_array_nd(voxels, type, axes, sides + 3 - axes);
}

#endif
