/* Between columns of units, which have 1, 2, 4 or 8 bytes, and rows with a unit of each column.
 *
 * Work goes in batches, of a cache line of each column. Each line is written as soon as it is made,
 * and another is asked for, so that reads, shuffles and writes overlap. */
#ifndef VXP_CPU_KERNELS_INTERLEAVE_H
#define VXP_CPU_KERNELS_INTERLEAVE_H

#include "cpu/bulk.h"
#include "cpu/kernels/isa.h"

#define WIDEST_UNIT 8
#define MOST_ZIPPED 4 /* columns that compilers interleave with shuffles */

#define PAGE ((uintptr_t)4096)
#define PAGES_AT_ONCE 4

typedef uint64_t word_pair __attribute__((vector_size(16)));

typedef struct weaving {
    char *rows;
    char *columns[VXP_MAX_FIELDS];
    int width;
    int64_t count;
    unsigned streamed; /* a bit for each column, or all for the rows, that passes the caches */
    const char *later; /* what to ask for with the first line */
    int64_t later_by_line, later_by_batch;
} weaving;

/* memcpy() would write narrower pieces than are read next, and each such read stalls. */
ALWAYS_INLINE void put_line(char *to, const char *line, bool streaming)
{
    typedef char piece __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
    if (streaming && vxp_bytes_to_line(to) == 0) {
        vxp_stream_line(to, line);
    } else if (streaming && (uintptr_t)to % sizeof(word_pair) == 0) {
        vxp_stream_vectors(to, line, VXP_CACHE_LINE);
    } else {
#pragma GCC unroll 4
        for (int at = 0; at < VXP_CACHE_LINE; at += VECTOR_BYTES)
            *(piece *)(to + at) = *(const piece *)(line + at);
    }
}

/* For a reader that passes every line in order: asks for one a few pages on, in such a way that
 * PAGES_AT_ONCE pages arrive together. Memory gives those faster than it gives one. */
ALWAYS_INLINE void prefetch_across_pages(const char *data, int64_t offset)
{
    const uintptr_t window = PAGES_AT_ONCE * PAGE;
    const uintptr_t at = (uintptr_t)data + (uintptr_t)offset;
    const uintptr_t line = at % window / VXP_CACHE_LINE;
    const uintptr_t place = line % PAGES_AT_ONCE * PAGE + line / PAGES_AT_ONCE * VXP_CACHE_LINE;
    vxp_prefetch_bytes(data, offset + (int64_t)(window - at % window + place), 1);
}

/* Copies the units from row `first` on, one by one. */
ALWAYS_INLINE void finish_rows(bool joining, const weaving *job, int64_t first, int unit)
{
    for (int64_t i = first; i < job->count; i++) {
        for (int k = 0; k < job->width; k++) {
            char *in_row = job->rows + (i * job->width + k) * unit;
            char *in_column = job->columns[k] + i * unit;
            memcpy(joining ? in_row : in_column, joining ? in_column : in_row, (size_t)unit);
        }
    }
}

#if VECTOR_BYTES == 32
/* In each half of the vector, puts the even units before the odd ones. */
ALWAYS_INLINE __m256i evens_first(const char *low, const char *high, int unit)
{
    const __m256i both = _mm256_loadu2_m128i((const __m128i_u *)high, (const __m128i_u *)low);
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
        vxp_store_bits(to[0] + at * to_step, unit, vxp_load_bits(from[0] + at * from_step, unit));
        vxp_store_bits(to[1] + at * to_step, unit, vxp_load_bits(from[1] + at * from_step, unit));
        if (width > 2)
            vxp_store_bits(to[2] + at * to_step, unit,
                           vxp_load_bits(from[2] + at * from_step, unit));
        if (width > 3)
            vxp_store_bits(to[3] + at * to_step, unit,
                           vxp_load_bits(from[3] + at * from_step, unit));
    }
}

ALWAYS_INLINE void zip_fixed(bool joining, const weaving *job, int width, int unit)
{
    const int batch = VXP_CACHE_LINE / unit;
    const int64_t batches = job->count / batch;
    const unsigned streamed = job->streamed;
    const char *later = job->later;
    const int64_t by_line = job->later_by_line, by_batch = job->later_by_batch;
    char *const all_rows = job->rows;
    char *columns[MOST_ZIPPED];
#pragma GCC unroll 4
    for (int k = 0; k < MOST_ZIPPED; k++)
        columns[k] = job->columns[k % width];
    for (int64_t b = 0; b < batches; b++) {
        _Alignas(VXP_CACHE_LINE) char lines[MOST_ZIPPED * VXP_CACHE_LINE];
        char *rows = all_rows + b * width * VXP_CACHE_LINE;
        const char *from[MOST_ZIPPED] = {NULL};
        char *to[MOST_ZIPPED] = {NULL};
#pragma GCC unroll 4
        for (int64_t k = 0; k < MOST_ZIPPED; k++) {
            from[k] = joining ? columns[k] + b * VXP_CACHE_LINE : rows + k * unit;
            to[k] = lines + k * (joining ? unit : VXP_CACHE_LINE);
        }
        zip_batch(to, joining ? width : 1, from, joining ? 1 : width, width, unit);
#pragma GCC unroll 4
        for (int64_t k = 0; k < width; k++) {
            if ((streamed >> k & 1) != 0)
                vxp_prefetch_bytes(later, b * by_batch + k * by_line, 1);
            put_line(joining ? rows + k * VXP_CACHE_LINE : columns[k] + b * VXP_CACHE_LINE,
                     lines + k * VXP_CACHE_LINE, (streamed >> k & 1) != 0);
        }
    }
    finish_rows(joining, job, batches * batch, unit);
}

/* The word that starts with unit `first`. Without `places`, units lie `stride` apart. */
ALWAYS_INLINE uint64_t gather_word(const char *from, const int64_t *places, int64_t stride,
                                   int first, int unit)
{
    uint64_t word = 0;
#pragma GCC unroll 8
    for (int at = 0; at < WIDEST_UNIT; at += unit) {
        const int i = first + at / unit;
        const int byte = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? WIDEST_UNIT - unit - at : at;
        word |= vxp_load_bits(from + (places != NULL ? places[i] : i * stride), unit) << 8 * byte;
    }
    return word;
}

/* Goes in pairs of words, which is all the alignment that a caller's columns need have. */
ALWAYS_INLINE void gather_line(char *to, const char *from, const int64_t *places, int64_t stride,
                               int unit, bool streaming)
{
#pragma GCC unroll 4
    for (int at = 0; at < VXP_CACHE_LINE; at += sizeof(word_pair)) {
        const word_pair pair = {gather_word(from, places, stride, at / unit, unit),
                                gather_word(from, places, stride, (at + WIDEST_UNIT) / unit, unit)};
        if (streaming)
            vxp_stream_vectors(to + at, (const char *)&pair, sizeof pair);
        else
            memcpy(to + at, &pair, sizeof pair);
    }
}

ALWAYS_INLINE void join_wide(const weaving *job, int unit)
{
    const int batch = VXP_CACHE_LINE / unit;
    const int64_t batches = job->count / batch;
    const int width = job->width;
    const char *from = job->rows; /* what the places count from */
    char *to = job->rows;
    const bool streaming = job->streamed != 0 && (uintptr_t)to % sizeof(word_pair) == 0;
    const bool in_order = job->later_by_line == VXP_CACHE_LINE;
    int64_t places[VXP_CACHE_LINE * VXP_MAX_FIELDS];
    for (int k = 0; k < width; k++)
        for (int64_t i = 0; i < batch; i++)
            places[i * width + k] =
                (int64_t)((uintptr_t)job->columns[k] - (uintptr_t)from) + i * unit;
    for (int64_t b = 0; b < batches; b++, from += VXP_CACHE_LINE) {
        for (int64_t k = 0; k < width; k++, to += VXP_CACHE_LINE) {
            if (in_order)
                prefetch_across_pages(job->later, (b * width + k) * VXP_CACHE_LINE);
            else
                vxp_prefetch_bytes(job->later, b * job->later_by_batch + k * job->later_by_line, 1);
            gather_line(to, from, places + k * batch, 0, unit, streaming);
        }
    }
    finish_rows(true, job, batches * batch, unit);
}

ALWAYS_INLINE void part_wide(const weaving *job, int unit)
{
    const int batch = VXP_CACHE_LINE / unit;
    const int64_t batches = job->count / batch;
    const int64_t stride = (int64_t)job->width * unit;
    for (int64_t k = 0; k < job->width; k++) {
        char *to = job->columns[k];
        const char *from = job->rows + k * unit;
        const char *later = job->later;
        const int64_t first = k * job->later_by_line, step = job->later_by_batch;
        const bool streaming =
            (job->streamed >> k & 1) != 0 && (uintptr_t)to % sizeof(word_pair) == 0;
        for (int64_t b = 0; b < batches; b++, from += batch * stride) {
            prefetch_across_pages(later, first + b * step);
            gather_line(to + b * VXP_CACHE_LINE, from, NULL, stride, unit, streaming);
        }
    }
    finish_rows(false, job, batches * batch, unit);
}

ALWAYS_INLINE void weave_sized(bool joining, const weaving *job, int unit)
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
ALWAYS_INLINE void weave(bool joining, const weaving *job, int unit)
{
    if (unit == 1)
        weave_sized(joining, job, 1);
    else if (unit == 2)
        weave_sized(joining, job, 2);
    else if (unit == 4)
        weave_sized(joining, job, 4);
    else
        weave_sized(joining, job, WIDEST_UNIT);
}

#endif
