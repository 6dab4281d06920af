/* The ways to read memory that fastest_read() chooses among. */
#ifndef BENCH_READS_H
#define BENCH_READS_H

#include <voxpeak/base.h>

VXP_BEGIN_DECLS

double now_ms(void);

/* OpenMP's choice. */
int default_threads(void);

typedef struct reading {
    int threads; /* 0 on a GPU */
    int variant;
    const void *data;
    size_t size;
} reading;

/* NaN after an error. */
double read_ms(const reading *how);

reading fastest_read(const void *data, size_t size, int threads);

/* Both in one, for the scripts. */
double fastest_read_ms(const void *data, size_t size, bool on_gpu);

#define GPU_READ_VARIANTS 8

/* Reads device memory once, and returns the kernel's time in ms, or NaN after an error. */
double read_on_gpu(int variant, const void *data, size_t size);

/* By every process. */
double gpu_bytes_in_use(void);

VXP_END_DECLS

#endif
