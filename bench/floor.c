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
    PREFETCH = 1,
    HALF_WIDTH = 2, /* 256-bit loads are the faster ones on some processors that have wider */
    STREAMS = 4,    /* this and the higher ones choose among stream_counts */
    CPU_READ_VARIANTS = 12
};

static const int stream_counts[] = {1, 4, 6};

#define LINE_BYTES 64
#define PREFETCH_BYTES 2048

/* One for each instruction set, since compilers keep a vector that is too wide for it in memory. It
 * leaves out less than a line for each stream. */
#define DEFINE_READ(name, vector_bytes, attributes)                                                \
    __attribute__((attributes)) static uint64_t name(const char *data, int64_t lines, int variant) \
    {                                                                                              \
        typedef uint64_t vector __attribute__((vector_size(vector_bytes)));                        \
        const int streams = stream_counts[variant / STREAMS];                                      \
        const int64_t gap = lines / streams * LINE_BYTES;                                          \
        vector sum = {0};                                                                          \
        for (const char *first = data; first < data + gap; first += LINE_BYTES)                    \
            for (int i = 0; i < streams; i++) {                                                    \
                const vector *line = (const vector *)(first + i * gap);                            \
                if (variant & PREFETCH)                                                            \
                    __builtin_prefetch((const char *)line + PREFETCH_BYTES);                       \
                _Pragma("GCC unroll 4") for (int k = 0; k < LINE_BYTES / (vector_bytes); k++)      \
                    sum ^= line[k];                                                                \
            }                                                                                      \
        uint64_t folded = 0;                                                                       \
        for (int k = 0; k < (vector_bytes) / 8; k++)                                               \
            folded ^= sum[k];                                                                      \
        return folded;                                                                             \
    }

DEFINE_READ(read_portably, 16, noinline)
#ifdef __x86_64__
DEFINE_READ(read_avx2, 32, target("avx2"))
DEFINE_READ(read_avx512, 64, target("avx512f"))
#endif

static uint64_t read_widely(const char *data, int64_t lines, int variant)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && !(variant & HALF_WIDTH))
        return read_avx512(data, lines, variant);
    if (__builtin_cpu_supports("avx2"))
        return read_avx2(data, lines, variant);
#endif
    return read_portably(data, lines, variant);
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

static double read_on_cpu(int variant, const void *data, size_t size, int threads)
{
    const int64_t share = (int64_t)size / LINE_BYTES / threads;
    uint64_t sum = 0;
    const double start = now_ms();
#pragma omp parallel for num_threads(threads) reduction(^ : sum)
    for (int thread = 0; thread < threads; thread++)
        sum ^= read_widely((const char *)data + thread * share * LINE_BYTES, share, variant);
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

static reading fastest_read(const vxp_array *array, int threads)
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
    return fastest;
}

reading floor_of(const backend *on, const vxp_array *array)
{
    return fastest_read(array, on->is_cuda ? 0 : thread_count());
}

double floor_ms(const backend *on, const vxp_array *array)
{
    reading floor = floor_of(on, array);
    return median_ms(sample_read, &floor);
}

/* As when one read follows another, the caches hold what they can. */
static double sample_second_read(void *state)
{
    (void)sample_read(state);
    return sample_read(state);
}

double time_beside_floor(checked_work work, reading floor, double *floor_time)
{
    double ms[2];
    if (floor.threads == 0) {
        *floor_time = median_ms(sample_read, &floor);
        return median_ms(sample_checked, &work);
    }
    time_in_turn((sampler[]){{sample_second_read, &floor}, {sample_checked, &work}}, 2, ms);
    *floor_time = ms[0];
    return ms[1];
}

double cpu_floor_ms(const vxp_array *array, int threads)
{
    reading floor = fastest_read(array, threads);
    return median_ms(sample_read, &floor);
}
