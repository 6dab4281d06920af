/* Interleaving a few columns with shuffles, and the choice of a method. */
#ifndef VXP_CPU_TOOLKIT_KERNELS_INTERLEAVE_H
#define VXP_CPU_TOOLKIT_KERNELS_INTERLEAVE_H

#include "cpu/toolkit/kernels/interleave_wide.h"

#define MOST_ZIPPED 4    /* columns that compilers interleave with shuffles */
#define ZIPPED_AHEAD 512 /* bytes along a column */

#if VECTOR_BYTES == 32
/* In each half of the vector, puts the even units before the odd ones. */
ALWAYS_INLINE __m256i evens_first(const char *low, const char *high, int unit)
{
    const __m256i both = load_halves(low, high);
    const __m128i bytes = _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15);
    const __m128i words = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    if (unit <= 2)
        return _mm256_shuffle_epi8(both, _mm256_broadcastsi128_si256(unit == 1 ? bytes : words));
    return unit == 4 ? _mm256_shuffle_epi32(both, _MM_SHUFFLE(3, 1, 2, 0)) : both;
}

/* Parts two lines of rows into a line of each of two columns. Compilers shuffle across the halves
 * of a vector for this, which takes several times as long as loading the halves apart. */
ALWAYS_INLINE void halve_batch(char *const *to, const char *rows, int unit)
{
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++, rows += VXP_CACHE_LINE) {
        const __m256i a = evens_first(rows, rows + 32, unit);
        const __m256i b = evens_first(rows + 16, rows + 48, unit);
        _mm256_store_si256((__m256i *)to[0] + i, _mm256_unpacklo_epi64(a, b));
        _mm256_store_si256((__m256i *)to[1] + i, _mm256_unpackhi_epi64(a, b));
    }
}
#endif

/* Copies a line's worth of units for each column. Steps are in units. clang vectorises no loop that
 * holds another, so the columns are spelled out. */
ALWAYS_INLINE void zip_batch(char *const *to, int64_t to_step, const char *const *from,
                             int64_t from_step, int width, int unit)
{
#if VECTOR_BYTES == 32
    if (from_step == 2) {
        halve_batch(to, from[0], unit);
        return;
    }
#endif
#pragma omp simd
    for (int64_t at = 0; at < VXP_CACHE_LINE; at += unit) {
        memcpy(to[0] + at * to_step, from[0] + at * from_step, (size_t)unit);
        memcpy(to[1] + at * to_step, from[1] + at * from_step, (size_t)unit);
        if (width > 2)
            memcpy(to[2] + at * to_step, from[2] + at * from_step, (size_t)unit);
        if (width > 3)
            memcpy(to[3] + at * to_step, from[3] + at * from_step, (size_t)unit);
    }
}

ALWAYS_INLINE void zip_fixed(bool joining, const interleave_job *job, int width, int unit)
{
    const int64_t length = whole_lines(job, unit);
    const unsigned streamed = job->streamed;
    const char *later = job->later;
    const int64_t to_step = joining ? width : 1, from_step = joining ? 1 : width;
    const int64_t apart = joining ? unit : VXP_CACHE_LINE;
    char *const rows = job->rows;
    char *columns[MOST_ZIPPED];
#pragma GCC unroll 4
    for (int k = 0; k < MOST_ZIPPED; k++)
        columns[k] = job->columns[k % width];
    for (int64_t at = 0; at < length; at += VXP_CACHE_LINE) {
        _Alignas(VXP_CACHE_LINE) char lines[MOST_ZIPPED * VXP_CACHE_LINE];
        const char *from[MOST_ZIPPED] = {NULL};
        char *to[MOST_ZIPPED] = {NULL};
#pragma GCC unroll 4
        for (int64_t k = 0; k < MOST_ZIPPED; k++) {
            from[k] = joining ? columns[k] + at : rows + at * width + k * unit;
            to[k] = lines + k * apart;
        }
        zip_batch(to, to_step, from, from_step, width, unit);
#pragma GCC unroll 4
        for (int64_t k = 0; k < width; k++) {
            const bool streaming = (streamed >> k & 1) != 0;
            const int64_t in_rows = at * width + k * VXP_CACHE_LINE;
            if (joining && later == NULL)
                vxp_prefetch_bytes(from[k], ZIPPED_AHEAD, 1);
            else if (streaming)
                vxp_prefetch_bytes(later, joining ? in_rows : k * length + at, 1);
            put_line(joining ? rows + in_rows : columns[k] + at, lines + k * VXP_CACHE_LINE,
                     streaming);
        }
    }
    finish_rows(joining, job, length / unit, unit);
}

ALWAYS_INLINE void interleave_sized(bool joining, const interleave_job *job, int unit)
{
    if (job->width == 2)
        zip_fixed(joining, job, 2, unit);
    else if (job->width == 3)
        zip_fixed(joining, job, 3, unit);
    else if (job->width == MOST_ZIPPED)
        zip_fixed(joining, job, MOST_ZIPPED, unit);
    else if (joining)
        join_wide(job, unit);
    else
        part_wide(job, unit);
}

/* Joins the columns into the rows, or parts the rows into the columns. */
ALWAYS_INLINE void interleave(bool joining, const interleave_job *job, int unit)
{
    if (unit == 1)
        interleave_sized(joining, job, 1);
    else if (unit == 2)
        interleave_sized(joining, job, 2);
    else if (unit == 4)
        interleave_sized(joining, job, 4);
    else
        interleave_sized(joining, job, WORD);
}

#endif
