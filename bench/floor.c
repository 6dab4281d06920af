/* The floor: the fastest of several plain reads. */
#include "floor.h"

#include <math.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "bench.h"

/* The bits of a variant on the CPU. */
enum {
    FOUR_STREAMS = 1,
    PREFETCH = 2,
    HALF_WIDTH = 4, /* 256-bit loads are the faster ones on some processors that have wider */
    CPU_READ_VARIANTS = 8
};

#define PREFETCH_BYTES 2048

typedef uint64_t line __attribute__((vector_size(64)));

/* Inlined into a function for each instruction set. `count` is a multiple of 4. */
__attribute__((always_inline)) static inline uint64_t read_lines(const line *lines, int64_t count,
                                                                 int variant)
{
    const int64_t gap = variant & FOUR_STREAMS ? count / 4 : 1;
    const int64_t step = variant & FOUR_STREAMS ? 1 : 4;
    line sum = {0};
    for (const line *at = lines; at < lines + count / 4 * step; at += step) {
        for (int i = 0; i < 4 && (variant & PREFETCH); i++)
            __builtin_prefetch((const char *)(at + i * gap) + PREFETCH_BYTES);
        sum ^= at[0] ^ at[gap] ^ at[2 * gap] ^ at[3 * gap];
    }
    return sum[0] ^ sum[1] ^ sum[2] ^ sum[3] ^ sum[4] ^ sum[5] ^ sum[6] ^ sum[7];
}

#ifdef __x86_64__
__attribute__((target("avx512f"))) static uint64_t read_avx512(const line *lines, int64_t count,
                                                               int variant)
{
    return read_lines(lines, count, variant);
}

__attribute__((target("avx2"))) static uint64_t read_avx2(const line *lines, int64_t count,
                                                          int variant)
{
    return read_lines(lines, count, variant);
}
#endif

static uint64_t read_widely(const line *lines, int64_t count, int variant)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && !(variant & HALF_WIDTH))
        return read_avx512(lines, count, variant);
    if (__builtin_cpu_supports("avx2"))
        return read_avx2(lines, count, variant);
#endif
    return read_lines(lines, count, variant);
}

int thread_count(void)
{
#ifdef _OPENMP
    const int chosen = (int)strtol(argument("threads", "0"), NULL, 10);
    return chosen != 0 ? chosen : omp_get_max_threads();
#else
    return 1;
#endif
}

/* Leaves out less than 256 bytes a thread. */
static double read_on_cpu(int variant, const void *data, size_t size, int threads)
{
    const int64_t share = (int64_t)(size / sizeof(line)) / threads / 4 * 4;
    uint64_t sum = 0;
    const double start = now_ms();
#pragma omp parallel for num_threads(threads) reduction(^ : sum)
    for (int thread = 0; thread < threads; thread++)
        sum ^= read_widely((const line *)data + thread * share, share, variant);
    __asm__ volatile("" : : "r"(sum) : "memory");
    return now_ms() - start;
}

#ifndef HAVE_CUDA
double read_on_gpu(int variant, const void *data, size_t size)
{
    (void)variant, (void)data, (void)size;
    fail("built without CUDA, which the floor of a GPU needs");
}
#endif

typedef struct reading {
    int threads; /* 0 on a GPU */
    int variant;
    const void *data;
    size_t size;
} reading;

static double sample_read(void *state)
{
    const reading *how = state;
    const double time = how->threads == 0
                            ? read_on_gpu(how->variant, how->data, how->size)
                            : read_on_cpu(how->variant, how->data, how->size, how->threads);
    if (isnan(time))
        fail("the kernel that measures the floor failed");
    return time;
}

static double fastest_read_ms(const vxp_array *array, int threads)
{
    reading trial = {threads, 0, array->data, (size_t)(array->shape[0] * array->strides[0])};
    const int variants = threads == 0 ? GPU_READ_VARIANTS : CPU_READ_VARIANTS;
    const int rounds = threads == 0 ? 5 : 2;
    reading fastest = trial;
    double least = INFINITY;
    for (int i = 0; i < rounds * variants; i++) {
        trial.variant = i % variants;
        const double time = sample_read(&trial);
        if (time < least) {
            least = time;
            fastest = trial;
        }
    }
    return median_ms(sample_read, &fastest);
}

double floor_ms(const backend *on, const vxp_array *array)
{
    return fastest_read_ms(array, on->is_cuda ? 0 : thread_count());
}

double cpu_floor_ms(const vxp_array *array, int threads)
{
    return fastest_read_ms(array, threads);
}
