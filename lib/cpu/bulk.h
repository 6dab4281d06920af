/* The CPU's table functions for whole arrays, records and samples, and the ways in which they move
 * memory. */
#ifndef VXP_CPU_BULK_H
#define VXP_CPU_BULK_H

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "cpu/engine.h"

/* For a function whose callers pass constants that must reach its loop. */
#define VXP_SPECIALISED static inline __attribute__((always_inline))

vxp_status vxp_cpu_map(vxp_engine *engine, const vxp_mapping *mapping, const vxp_walk *walk);
vxp_status vxp_cpu_rearrange(vxp_engine *engine, const vxp_rearrangement *job);
vxp_status vxp_cpu_export_peaks(vxp_engine *engine, const vxp_export *job);
vxp_status vxp_cpu_find_unusable(vxp_engine *engine, const vxp_positions *positions,
                                 int64_t *number);
vxp_status vxp_cpu_sample(vxp_engine *engine, const vxp_sampling *job);

/* Maps `count` aligned elements with no gaps, the first with this index. `to` may be an input. */
typedef void vxp_row_mapper(const vxp_mapping *mapping, vxp_signature signature, int64_t index,
                            int64_t count, const char *a, const char *b, char *to);

/* One for each instruction set. */
vxp_row_mapper vxp_map_row_portable, vxp_map_row_avx2, vxp_map_row_avx512;

VXP_SPECIALISED void vxp_copy_sized(char *to, int64_t to_stride, const char *from,
                                    int64_t from_stride, int64_t count, size_t size)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

/* Copies elements that need not be aligned. */
VXP_SPECIALISED void vxp_copy_strided(char *to, int64_t to_stride, const char *from,
                                      int64_t from_stride, int64_t count, int size)
{
    if (to_stride == size && from_stride == size)
        memcpy(to, from, (size_t)(count * size));
    else if (size == 1)
        vxp_copy_sized(to, to_stride, from, from_stride, count, 1);
    else if (size == 2)
        vxp_copy_sized(to, to_stride, from, from_stride, count, 2);
    else if (size == 4)
        vxp_copy_sized(to, to_stride, from, from_stride, count, 4);
    else
        vxp_copy_sized(to, to_stride, from, from_stride, count, 8);
}

/* An output this large would leave the caches before anything read it. */
#define VXP_STREAM_BYTES (INT64_C(32) << 20)

/* Copies past the caches, which spares reading the lines that are overwritten. The thread calls
 * vxp_end_streaming() before another reads them. */
static inline void vxp_stream_bytes(char *to, const char *from, int64_t size)
{
    int64_t done = 0;
#ifdef __SSE2__
    const int64_t width = sizeof(__m128i);
    done = vxp_min(size, (int64_t)((0 - (uintptr_t)to) % sizeof(__m128i)));
    if (done > 0)
        memcpy(to, from, (size_t)done);
#pragma GCC unroll 4
    for (; done + width <= size; done += width)
        _mm_stream_si128((__m128i *)(to + done), _mm_loadu_si128((const __m128i *)(from + done)));
#endif
    if (done < size)
        memcpy(to + done, from + done, (size_t)(size - done));
}

/* Asks for bytes that are wanted soon, so that they arrive while the last ones are written. They
 * may lie past the end of the array. */
static inline void vxp_prefetch_bytes(const char *data, int64_t offset, int64_t size)
{
    for (int64_t i = 0; i < size; i += VXP_CACHE_LINE)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be stepped out there */
        __builtin_prefetch((const void *)((uintptr_t)data + (uintptr_t)(offset + i)));
}

static inline void vxp_end_streaming(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

#endif
