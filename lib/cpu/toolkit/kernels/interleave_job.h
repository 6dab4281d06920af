/* Between columns of units, which have 1, 2, 4 or 8 bytes, and rows with a unit of each column.
 *
 * Work goes in batches, of a cache line of each column. Each line is written as soon as it is made,
 * and another is asked for, so that reads, shuffles and writes overlap. */
#ifndef VXP_CPU_TOOLKIT_KERNELS_INTERLEAVE_JOB_H
#define VXP_CPU_TOOLKIT_KERNELS_INTERLEAVE_JOB_H

#include "cpu/bulk.h"
#include "cpu/simd/isa.h"

#define WORD 8 /* bytes, in the widest unit */

typedef uint64_t word_vector __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

typedef struct interleave_job {
    char *rows; /* which may be less aligned than a unit */
    char *columns[VXP_MAX_FIELDS];
    int width;
    int64_t count;      /* at most VXP_GROUP */
    int64_t rows_after; /* that parting may read too, if there are more columns than it zips */
    unsigned streamed;  /* a bit for each column, or all for the rows, that passes the caches */
    /* The start of a later job's input, to ask for meanwhile. It is NULL where that input is not in
     * one run, but lies further along each column. */
    const char *later;
} interleave_job;

/* memcpy() would write narrower pieces than are read next, and each such read stalls. */
ALWAYS_INLINE void put_line(char *to, const char *line, bool streaming)
{
    if (streaming && vxp_bytes_to_line(to) == 0) {
        vxp_stream_line(to, line);
    } else if (streaming && (uintptr_t)to % VXP_COLUMN_ALIGNMENT == 0) {
        vxp_stream_vectors(to, line, VXP_CACHE_LINE);
    } else {
#pragma GCC unroll 4
        for (int at = 0; at < VXP_CACHE_LINE; at += VECTOR_BYTES)
            *(word_vector *)(to + at) = *(const word_vector *)(line + at);
    }
}

/* The bytes of a column that go in batches. */
ALWAYS_INLINE int64_t whole_lines(const interleave_job *job, int unit)
{
    return job->count * unit / VXP_CACHE_LINE * VXP_CACHE_LINE;
}

/* Copies the units from row `first` on, one by one. */
ALWAYS_INLINE void finish_rows(bool joining, const interleave_job *job, int64_t first, int unit)
{
    for (int64_t i = first; i < job->count; i++) {
        for (int k = 0; k < job->width; k++) {
            char *in_row = job->rows + (i * job->width + k) * unit;
            char *in_column = job->columns[k] + i * unit;
            memcpy(joining ? in_row : in_column, joining ? in_column : in_row, (size_t)unit);
        }
    }
}

#endif
