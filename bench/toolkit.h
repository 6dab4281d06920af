/* What the groups on whole arrays and on records share. */
#ifndef BENCH_TOOLKIT_H
#define BENCH_TOOLKIT_H

#include "table.h"

#define TOOLKIT_BYTES (INT64_C(512) << 20)

/* cudaMemcpy, or a threaded memcpy, of the first TOOLKIT_BYTES. */
typedef struct plain_copy {
    const backend *on;
    const char *source;
    char *destination;
} plain_copy;

/* The time of one. */
double memcpy_ms(const backend *on, const void *source, void *destination);

/* Adds a column for `work`, timed in turn with `copy`, whose time becomes the row's floor. `share`
 * is the part of that time which the work is set against. */
void add_beside_copy(row *measured, const char *heading, checked_work work, plain_copy copy,
                     double share);

#endif
