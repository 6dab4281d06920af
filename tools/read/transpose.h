/* Transposing elements of 1, 2, 4 or 8 bytes. */
#ifndef TOOLS_READ_TRANSPOSE_H
#define TOOLS_READ_TRANSPOSE_H

#include <stddef.h>
#include <stdint.h>

/* Each row and each column has at least VECTOR_SIZE bytes. */
typedef struct transposition {
    char *to;
    const char *from;
    int64_t to_stride, from_stride; /* in bytes, from row to row and from column to column */
    int64_t rows, columns;
} transposition;

void transpose_elements(transposition job, size_t size);

#endif
