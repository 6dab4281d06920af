/* The filters' inner loops, over one row. */
#ifndef VXP_CPU_KERNELS_FILTER_ROWS_H
#define VXP_CPU_KERNELS_FILTER_ROWS_H

#include "cpu/filter_tile.h"
#include "cpu/kernels/isa.h"

#define HOLE_GROUP 16 /* voxels that are tested for holes at once */

/* Sums rows of `width` voxels. The one at distance k from the centre is at field + places[k]. */
ALWAYS_INLINE void sum_rows(vxp_taps taps, const float *field, const int64_t *places, int64_t width,
                            bool add, float *restrict result)
{
    for (int64_t x = 0; x < width; x += VXP_FILTER_BLOCK) {
        float sums[VXP_FILTER_BLOCK] = {0};
        for (int k = taps.radius; k >= 0; k--) {
            const float *before = field + places[-k] + x;
            const float *after = field + places[k] + x;
#pragma GCC unroll 64
            for (int i = 0; i < VXP_FILTER_BLOCK; i++)
                sums[i] = vxp_add_tap(sums[i], taps.weights[k], before[i], after[i]);
        }
#pragma GCC unroll 64
        for (int i = 0; i < VXP_FILTER_BLOCK; i++)
            result[x + i] = add ? result[x + i] + sums[i] : sums[i];
    }
}

static inline void convolve(vxp_taps taps, const float *field, const int64_t *places, int64_t width,
                            float *result)
{
    sum_rows(taps, field, places, width, false, result);
}

static inline void convolve_onto(vxp_taps taps, const float *field, const int64_t *places,
                                 int64_t width, float *result)
{
    sum_rows(taps, field, places, width, true, result);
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

static inline int64_t list_holes(const float *line, int64_t count, int64_t *holes)
{
    int64_t found = 0;
    for (int64_t first = 0; first < count; first += HOLE_GROUP) {
        const int64_t end = vxp_min(first + HOLE_GROUP, count);
        if (end - first == HOLE_GROUP) {
            int any = 0;
#pragma omp simd reduction(| : any)
            for (int i = 0; i < HOLE_GROUP; i++)
                any |= vxp_is_hole(line[first + i]);
            if (any == 0)
                continue;
        }
        for (int64_t x = first; x < end; x++) {
            holes[found] = x;
            found += vxp_is_hole(line[x]);
        }
    }
    return found;
}

#endif
