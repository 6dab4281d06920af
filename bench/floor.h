/* The ways to read memory that floor_ms() chooses among. */
#ifndef BENCH_FLOOR_H
#define BENCH_FLOOR_H

#include <voxpeak/base.h>

VXP_BEGIN_DECLS

#define GPU_READ_VARIANTS 8

/* Reads device memory once, and returns the kernel's time in ms, or NaN after an error. */
double read_on_gpu(int variant, const void *data, size_t size);

/* By every process. */
double gpu_bytes_in_use(void);

VXP_END_DECLS

#endif
