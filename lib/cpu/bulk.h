/* The CPU's kernels for whole arrays and records, and the ways in which they move memory. */
#ifndef VXP_CPU_BULK_H
#define VXP_CPU_BULK_H

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "cpu/engine.h"
#include "shared/always_inline.h"

/* Maps `count` aligned elements with no gaps, the first with this index. `to` may be an input. */
typedef void vxp_row_mapper(const vxp_mapping *mapping, vxp_signature signature, int64_t index,
                            int64_t count, const char *a, const char *b, char *to);

typedef struct vxp_record_plan {
    const vxp_rearrangement *job;
    int unit, width; /* a struct is `width` units of `unit` bytes, and no field is wider */
    bool streaming;
    int64_t ahead;                        /* how many records further on to ask the source for */
    uint8_t size_at[VXP_MAX_RECORD_SIZE]; /* of the field that starts at each byte, or 0 */
} vxp_record_plan;

/* Copies records that lie in one group on both sides, and are structs on at most one. The thread
 * ends its streaming. */
typedef void vxp_span_rearranger(const vxp_record_plan *plan, int64_t first, int64_t count);

/* One for each instruction set. */
vxp_row_mapper VXP_ISA_NAMES(vxp_map_row);
vxp_row_mapper VXP_ISA_NAMES(vxp_stream_row);
vxp_span_rearranger VXP_ISA_NAMES(vxp_rearrange_span);

typedef struct vxp_bulk_kernels {
    vxp_row_mapper *map_row;
    vxp_row_mapper *stream_row; /* stores as vxp_stream_bytes() does, and not to an input */
    vxp_span_rearranger *rearrange_span;
} vxp_bulk_kernels;

const vxp_bulk_kernels *vxp_cpu_bulk_kernels(vxp_engine *engine);

ALWAYS_INLINE void vxp_copy_sized(char *to, int64_t to_stride, const char *from,
                                  int64_t from_stride, int64_t count, size_t size)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

/* Copies elements that need not be aligned. */
ALWAYS_INLINE void vxp_copy_strided(char *to, int64_t to_stride, const char *from,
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

/* Copies whole vectors of 16 bytes, to an aligned place, past the caches. */
static inline void vxp_stream_vectors(char *to, const char *from, int64_t size)
{
#ifdef __SSE2__
#pragma GCC unroll 4
    for (int64_t i = 0; i < size; i += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
#else
    memcpy(to, from, (size_t)size);
#endif
}

/* The fewer stores a line takes, the more lines are on their way at once. */
static inline void vxp_stream_line(char *to, const char *from)
{
#if defined(__AVX512F__)
    _mm512_stream_si512((__m512i *)to, _mm512_loadu_si512(from));
#elif defined(__AVX__)
    _mm256_stream_si256((__m256i *)to, _mm256_loadu_si256((const __m256i *)from));
    _mm256_stream_si256((__m256i *)to + 1, _mm256_loadu_si256((const __m256i *)from + 1));
#else
    vxp_stream_vectors(to, from, VXP_CACHE_LINE);
#endif
}

static inline int64_t vxp_bytes_to_line(const char *address)
{
    return (int64_t)((0 - (uintptr_t)address) % VXP_CACHE_LINE);
}

/* Part of a line. A store of the ordinary kind would fetch the line, so it is the last resort. */
static inline void vxp_stream_part(char *to, const char *from, int64_t size)
{
    if (((uintptr_t)to | (uintptr_t)size) % 16 == 0)
        vxp_stream_vectors(to, from, size);
    else
        memcpy(to, from, (size_t)size);
}

/* Copies past the caches, which spares reading the lines that are overwritten. The thread calls
 * vxp_end_streaming() before another reads them. */
static inline void vxp_stream_bytes(char *to, const char *from, int64_t size)
{
    int64_t done = vxp_min(size, vxp_bytes_to_line(to));
    vxp_stream_part(to, from, done);
    for (; done + VXP_CACHE_LINE <= size; done += VXP_CACHE_LINE)
        vxp_stream_line(to + done, from + done);
    vxp_stream_part(to + done, from + done, size - done);
}

/* Asks for bytes that are wanted soon, so that they arrive while the last ones are written. They
 * may lie past the end of the array. gcc drops calls to this that it has not inlined, as having no
 * effect. */
ALWAYS_INLINE void vxp_prefetch_bytes(const char *data, int64_t offset, int64_t size)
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
