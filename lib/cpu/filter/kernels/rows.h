/* What the filters do to a row before and after their sums. */
#ifndef VXP_CPU_FILTER_KERNELS_ROWS_H
#define VXP_CPU_FILTER_KERNELS_ROWS_H

#include "cpu/bulk.h"
#include "cpu/filter/tile.h"
#include "cpu/simd/floats.h"

#define LINE_FLOATS (VXP_CACHE_LINE / 4)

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
    uint32_t largest = 0;
#pragma omp simd reduction(max : largest)
    for (int64_t x = 0; x < count; x++) {
        const uint64_t bits = vxp_load_bits(row + x * size, size);
        /* Which NaN a hole is does not matter here. */
        line[x] = vxp_filter_start(type == VXP_F32 ? vxp_float_from_bits((uint32_t)bits)
                                                   : vxp_element_to_float(type, bits));
        const uint32_t magnitude = vxp_float_to_bits(fabsf(line[x]));
        largest = magnitude > largest ? magnitude : largest;
    }
    return vxp_is_hole(vxp_float_from_bits(largest));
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

ALWAYS_INLINE void finish_part(vxp_recipe recipe, const float *a, const float *b, int64_t first,
                               int64_t count, float *restrict to)
{
#pragma omp simd
    for (int64_t x = 0; x < count; x++)
        to[x] = vxp_filter_finish(recipe, a[first + x], b[first + x]);
}

ALWAYS_INLINE void finish_as(vxp_recipe recipe, const float *a, const float *b, int64_t count,
                             bool streaming, float *response)
{
    const int64_t to_line = vxp_bytes_to_line((const char *)response) / (int64_t)sizeof(float);
    int64_t x = streaming ? vxp_min(to_line, count) : count;
    finish_part(recipe, a, b, 0, x, response);
    for (; x + LINE_FLOATS <= count; x += LINE_FLOATS) {
        _Alignas(VXP_CACHE_LINE) float line[LINE_FLOATS];
#pragma GCC unroll 4
        for (int i = 0; i < LINE_FLOATS; i += FLOATS)
            finish_part(recipe, a, b, x + i, FLOATS, line + i);
        vxp_stream_line((char *)(response + x), (const char *)line);
    }
    finish_part(recipe, a, b, x, count - x, response + x);
}

/* If `streaming`, the whole cache lines of the response are stored past the caches. */
static inline void finish_row(vxp_recipe recipe, const float *a, const float *b, int64_t count,
                              bool streaming, float *response)
{
    if (recipe == VXP_RECIPE_DOG)
        finish_as(VXP_RECIPE_DOG, a, b, count, streaming, response);
    else if (recipe == VXP_RECIPE_LOG)
        finish_as(VXP_RECIPE_LOG, b, b, count, streaming, response);
    else
        finish_as(VXP_RECIPE_GAUSSIAN, a, a, count, streaming, response);
}

#endif
