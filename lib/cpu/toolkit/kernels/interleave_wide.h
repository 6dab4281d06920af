/* Interleaving more columns than compilers can, by transposing squares.
 *
 * A strip is as many columns as a square has. The last strip is as wide as the others, and so
 * spills into the rows that follow. */
#ifndef VXP_CPU_TOOLKIT_KERNELS_INTERLEAVE_WIDE_H
#define VXP_CPU_TOOLKIT_KERNELS_INTERLEAVE_WIDE_H

#include "cpu/toolkit/kernels/interleave_job.h"
#include "shared/transpose.h"

#define WIDE_AHEAD 256 /* bytes along a column; lines that came earlier would evict each other */

#define PAGE ((uintptr_t)4096)
#define PAGES_AT_ONCE 4

/* A line of each of SQUARES squares. */
#if VECTOR_BYTES >= 32
#define SQUARES 2
typedef __m256i squares_line;
#define transpose_squares_lines transpose_paired_lines

ALWAYS_INLINE squares_line load_rows(const char *row, int64_t apart)
{
    return load_halves(row, row + apart);
}

ALWAYS_INLINE void store_row(char *row, squares_line line, int square)
{
    _mm_storeu_si128((__m128i_u *)row, square == 0 ? _mm256_castsi256_si128(line)
                                                   : _mm256_extracti128_si256(line, 1));
}
#else
#define SQUARES 1
typedef vector_of_8 squares_line;
#define transpose_squares_lines transpose_lines

ALWAYS_INLINE squares_line load_rows(const char *row, int64_t apart)
{
    (void)apart;
    squares_line line;
    memcpy(&line, row, sizeof line);
    return line;
}

ALWAYS_INLINE void store_row(char *row, squares_line line, int square)
{
    (void)square;
    memcpy(row, &line, sizeof line);
}
#endif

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

/* Takes a cache line of each column. Rows go in rising order, to cover what the last has spilt. */
ALWAYS_INLINE void join_strip(char *const *columns, int64_t at, char *rows, int64_t row_size,
                              int unit)
{
    const int side = VECTOR_SIZE / unit;
    UNROLLED(2)
    for (int part = 0; part < VXP_CACHE_LINE; part += sizeof(squares_line)) {
        squares_line lines[VECTOR_SIZE];
        UNROLLED(16)
        for (int i = 0; i < side; i++)
            memcpy(&lines[i], columns[i] + at + part, sizeof *lines);
        transpose_squares_lines(lines, (size_t)unit);
        UNROLLED(32)
        for (int i = 0; i < SQUARES * side; i++, rows += row_size)
            store_row(rows, lines[i % side], i / side);
    }
}

/* Writes out one batch while it makes the next. The last strip is made first, for the others to
 * cover what it spills. */
ALWAYS_INLINE void join_wide(const interleave_job *job, int unit)
{
    const int side = VECTOR_SIZE / unit;
    const int64_t length = whole_lines(job, unit);
    const int64_t width = job->width;
    const bool streaming = job->streamed != 0;
    const char *later = job->later;
    char *to = job->rows;
    /* In one page, since a store across two takes very long. The widest rows spill nothing. */
    _Alignas(PAGE) char batches[2][VXP_MAX_FIELDS * VXP_CACHE_LINE];
    char *columns[VXP_MAX_FIELDS + VECTOR_SIZE];
    for (int k = 0; k < width + side; k++)
        columns[k] = job->columns[k < width ? k : 0];
    for (int64_t at = 0, turn = 0; at <= length; at += VXP_CACHE_LINE, turn = !turn) {
        const char *made = batches[!turn];
        for (int64_t first = (width - 1) / side * side; first >= 0; first -= side) {
            if (at < length)
                join_strip(columns + first, at, batches[turn] + first * unit, width * unit, unit);
            for (int64_t k = first; at > 0 && k < vxp_min(first + side, width); k++) {
                if (later != NULL)
                    vxp_prefetch_bytes(later, to - job->rows, 1);
                else
                    vxp_prefetch_bytes(columns[k], at + WIDE_AHEAD, 1);
                put_line(to, made, streaming);
                to += VXP_CACHE_LINE;
                made += VXP_CACHE_LINE;
            }
        }
    }
    finish_rows(true, job, length / unit, unit);
}

/* Makes `length` bytes of each column, in the room of a whole group's. */
ALWAYS_INLINE void part_strip(const char *rows, int64_t row_size, int64_t length, char *columns,
                              int unit)
{
    const int64_t side = VECTOR_SIZE / unit;
    for (int64_t at = 0; at < length; at += sizeof(squares_line)) {
        const char *row = rows + at / unit * row_size;
        squares_line lines[VECTOR_SIZE];
        UNROLLED(16)
        for (int i = 0; i < side; i++, row += row_size)
            lines[i] = load_rows(row, side * row_size);
        transpose_squares_lines(lines, (size_t)unit);
        UNROLLED(16)
        for (int64_t i = 0; i < side; i++)
            memcpy(columns + i * VXP_GROUP * unit + at, &lines[i], sizeof *lines);
    }
}

ALWAYS_INLINE void part_wide(const interleave_job *job, int unit)
{
    const int64_t side = VECTOR_SIZE / unit;
    const int64_t width = job->width;
    /* The last strip must not read past the rows that there are. */
    const bool has_room = job->rows_after * width >= side;
    const int64_t length = vxp_max(whole_lines(job, unit) - (has_room ? 0 : VXP_CACHE_LINE), 0);
    const char *later = job->later;
    _Alignas(VXP_CACHE_LINE) char strip[VXP_GROUP * VECTOR_SIZE];
    for (int64_t k = 0; k < width; k++) {
        if (k % side == 0)
            part_strip(job->rows + k * unit, width * unit, length, strip, unit);
        const bool streaming = (job->streamed >> k & 1) != 0;
        const char *from = strip + k % side * VXP_GROUP * unit;
        char *to = job->columns[k];
        for (int64_t at = 0; at < length; at += VXP_CACHE_LINE) {
            prefetch_across_pages(later, k * length + at);
            put_line(to + at, from + at, streaming);
        }
    }
    finish_rows(false, job, length / unit, unit);
}

#endif
