/* What the groups on whole arrays and on records share. */
#ifndef BENCH_TOOLKIT_H
#define BENCH_TOOLKIT_H

#include "table.h"

#define TOOLKIT_BYTES (INT64_C(512) << 20)

/* 80% of a plain copy's bandwidth. */
#define COPY_TARGET 1.25

/* The time of cudaMemcpy, or of a threaded memcpy, over the first TOOLKIT_BYTES. */
double memcpy_ms(const backend *on, const void *source, void *destination);

/* Adds a column to a row. */
void add_cell(row *measured, const char *heading, double ms, double baseline);

#endif
