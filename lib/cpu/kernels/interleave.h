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

/* Copies a line's worth of units for each column. Steps are in units. clang vectorises no loop that
 * holds another, so the columns are spelled out. */
ALWAYS_INLINE void zip_batch(char *const *to, int64_t to_step, const char *const *from,
                             int64_t from_step, int width, int unit)
{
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
    int64_t places[VXP_CACHE_LINE * VXP_MAX_FIELDS];
    for (int k = 0; k < width; k++)
        for (int64_t i = 0; i < batch; i++)
            places[i * width + k] =
                (int64_t)((uintptr_t)job->columns[k] - (uintptr_t)from) + i * unit;
    for (int64_t b = 0; b < batches; b++, from += VXP_CACHE_LINE) {
        for (int64_t k = 0; k < width; k++, to += VXP_CACHE_LINE) {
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
            vxp_prefetch_bytes(later, first + b * step, 1);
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
