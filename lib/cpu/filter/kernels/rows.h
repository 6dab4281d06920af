/* What the filters do to a row before and after their sums. */
#ifndef VXP_CPU_FILTER_KERNELS_ROWS_H
#define VXP_CPU_FILTER_KERNELS_ROWS_H

#include "cpu/bulk.h"
#include "cpu/filter/tile.h"
#include "cpu/simd/floats.h"

ALWAYS_INLINE void start_part(vxp_type type, const char *row, int64_t first, int64_t count,
                              float *restrict line)
{
    const int size = vxp_format_of(type).size;
    row += first * size;
    line += first;
#pragma omp simd
    for (int64_t x = 0; x < count; x++) {
        const uint64_t bits = vxp_load_bits(row + x * size, size);
        /* Which NaN a hole is does not matter here. */
        line[x] = vxp_filter_start(type == VXP_F32 ? vxp_float_from_bits((uint32_t)bits)
                                                   : vxp_element_to_float(type, bits));
    }
}

static inline bool has_hole(const float *line, int64_t count)
{
    if (count < FLOATS) {
        bool found = false;
        for (int64_t x = 0; x < count; x++)
            found |= vxp_is_hole(line[x]);
        return found;
    }
    floats zeros = load_floats(line + count - FLOATS) * 0.0F;
    for (int64_t x = 0; x < count - FLOATS; x += FLOATS)
        zeros = either_bits(zeros, load_floats(line + x) * 0.0F);
    return hole_bits(zeros) != 0;
}

/* Returns whether there is a hole. Rows are short, so a reduction's or a loop's scalar end would
 * cost as much as the rest. Instead, the last part overlaps the one before. */
ALWAYS_INLINE bool start_as(vxp_type type, const char *row, int64_t count, float *line)
{
    const int size = vxp_format_of(type).size;
    const int64_t part = size < 4 ? VECTOR_BYTES / size : FLOATS;
    if (count < part) {
        start_part(type, row, 0, count, line);
    } else {
        for (int64_t x = 0; x < count - part; x += part)
            start_part(type, row, x, part, line);
        start_part(type, row, count - part, part, line);
    }
    return vxp_format_of(type).mantissa_bits != 0 && has_hole(line, count);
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
    for (; x + VXP_LINE_FLOATS <= count; x += VXP_LINE_FLOATS) {
        _Alignas(VXP_CACHE_LINE) float line[VXP_LINE_FLOATS];
#pragma GCC unroll 4
        for (int i = 0; i < VXP_LINE_FLOATS; i += FLOATS)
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
