/* Plain reads of memory, and the choice of the fastest. The scripts load this as a module. */
#include "reads.h"

#include <math.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#endif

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

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

int default_threads(void)
{
#ifdef _OPENMP
    return omp_get_max_threads();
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
    return NAN;
}
#endif

double read_ms(const reading *how)
{
    return how->threads == 0 ? read_on_gpu(how->variant, how->data, how->size)
                             : read_on_cpu(how->variant, how->data, how->size, how->threads);
}

reading fastest_read(const void *data, size_t size, int threads)
{
    reading trial = {threads, 0, data, size};
    const int variants = threads == 0 ? GPU_READ_VARIANTS : CPU_READ_VARIANTS;
    const int rounds = threads == 0 ? 5 : 2;
    reading fastest = trial;
    double least = INFINITY;
    for (int i = 0; i < rounds * variants; i++) {
        trial.variant = i % variants;
        const double time = read_ms(&trial);
        if (time < least) {
            least = time;
            fastest = trial;
        }
    }
    return fastest;
}

double fastest_read_ms(const void *data, size_t size, bool on_gpu)
{
    const size_t skipped = -(uintptr_t)data % LINE_BYTES; /* as the loads are aligned */
    const reading fastest =
        fastest_read((const char *)data + skipped, size - skipped, on_gpu ? 0 : default_threads());
    return fmin(read_ms(&fastest), fmin(read_ms(&fastest), read_ms(&fastest)));
}
