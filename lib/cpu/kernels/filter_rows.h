/* The filters' inner loops, over one row. */
#ifndef VXP_CPU_KERNELS_FILTER_ROWS_H
#define VXP_CPU_KERNELS_FILTER_ROWS_H

#include "cpu/filter_tile.h"
#include "cpu/kernels/isa.h"

#define RUN VECTOR_BYTES /* voxels whose sums stay in registers: four vectors of floats */
#define HOLE_GROUP 16    /* voxels that are tested for holes at once */

/* Sums rows of `width` voxels. The one at distance k from the centre is at field + places[k]. */
static inline void convolve(vxp_taps taps, const float *field, const int64_t *places, int64_t width,
                            float *restrict result)
{
    for (const float *end = field + width; field < end; field += RUN, result += RUN) {
        float sums[RUN] = {0};
        for (int64_t k = taps.radius; k >= 0; k--) {
            const float *before = field + places[-k];
            const float *after = field + places[k];
#pragma GCC unroll 64
            for (int i = 0; i < RUN; i++)
                sums[i] = vxp_add_tap(sums[i], taps.weights[k], before[i], after[i]);
        }
#pragma GCC unroll 64
        for (int i = 0; i < RUN; i++)
            result[i] = sums[i];
    }
}

static inline void add_row(const float *row, int64_t width, float *restrict sums)
{
#pragma omp simd
    for (int64_t x = 0; x < width; x++)
        sums[x] += row[x];
}

/* Returns whether there is a hole. */
ALWAYS_INLINE bool start_as(vxp_type type, const char *row, int64_t count, float *restrict line)
{
    const int size = vxp_format_of(type).size;
    int holes = 0;
#pragma omp simd reduction(| : holes)
    for (int64_t x = 0; x < count; x++) {
        line[x] = vxp_filter_start(vxp_element_to_float(type, vxp_load_bits(row + x * size, size)));
        holes |= vxp_is_hole(line[x]);
    }
    return holes != 0;
}

static inline bool start_row(vxp_type type, const char *row, int64_t count, float *line)
{
    switch (type) {
    case VXP_U8:
        return start_as(VXP_U8, row, count, line);
    case VXP_I8:
        return start_as(VXP_I8, row, count, line);
    case VXP_U16:
        return start_as(VXP_U16, row, count, line);
    case VXP_I16:
        return start_as(VXP_I16, row, count, line);
    case VXP_U32:
        return start_as(VXP_U32, row, count, line);
    case VXP_I32:
        return start_as(VXP_I32, row, count, line);
    case VXP_U64:
        return start_as(VXP_U64, row, count, line);
    case VXP_I64:
        return start_as(VXP_I64, row, count, line);
    case VXP_F16:
        return start_as(VXP_F16, row, count, line);
    case VXP_BF16:
        return start_as(VXP_BF16, row, count, line);
    case VXP_F32:
        return start_as(VXP_F32, row, count, line);
    default:
        return start_as(VXP_F64, row, count, line);
    }
}

/* Gives a bit for each hole among HOLE_GROUP voxels. */
static inline uint32_t hole_bits(const float *group)
{
    static const uint32_t bit[HOLE_GROUP] = {1,   2,   4,    8,    16,   32,   64,    128,
                                             256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
    for (int i = 0; i < HOLE_GROUP; i++)
        bits |= bit[i] & -(uint32_t)vxp_is_hole(group[i]);
    return bits;
}

static inline int64_t list_holes(const float *line, int64_t count, int64_t *holes)
{
    int64_t found = 0;
    int64_t x = 0;
    for (; x + HOLE_GROUP <= count; x += HOLE_GROUP)
        for (uint32_t bits = hole_bits(line + x); bits != 0; bits &= bits - 1)
            holes[found++] = x + __builtin_ctz(bits);
    for (; x < count; x++)
        if (vxp_is_hole(line[x]))
            holes[found++] = x;
    return found;
}

#endif
