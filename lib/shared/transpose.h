/* Transposing elements of 1, 2, 4 or 8 bytes, within the cache. The readers of files use it too.
 *
 * Work goes in squares with a vector's side. Zipping a square's halves, once for each bit of that
 * side, transposes it. Where squares do not fit evenly, the last overlap those before them. */
#ifndef VXP_SHARED_TRANSPOSE_H
#define VXP_SHARED_TRANSPOSE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef VXP_HAVE_AVX2
#include <immintrin.h>
#endif

#include "always_inline.h"

#define VECTOR_SIZE 16

#define WITH_AVX2 __attribute__((target("avx2")))

typedef uint8_t vector_of_8 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint16_t vector_of_16 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint32_t vector_of_32 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t vector_of_64 __attribute__((vector_size(VECTOR_SIZE)));

typedef struct transposition {
    char *to;
    const char *from;
    int64_t to_stride, from_stride; /* in bytes, from row to row and from column to column */
    int64_t rows, columns;
} transposition;

static inline bool fills_a_square(int64_t rows, int64_t columns, size_t size)
{
    return (size_t)rows * size >= VECTOR_SIZE && (size_t)columns * size >= VECTOR_SIZE;
}

/* Where a piece that would start at `at` does, so as to end in time. */
static inline int64_t start_within(int64_t at, int64_t piece, int64_t length)
{
    return at + piece <= length ? at : length - piece;
}

#ifdef __clang__
#define SHUFFLE(type, a, b, ...)                                                                   \
    (vector_of_8) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define SHUFFLE(type, a, b, ...)                                                                   \
    (vector_of_8) __builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif

/* Fills two vectors with the elements of a and b in turn. */
ALWAYS_INLINE void zip(vector_of_8 a, vector_of_8 b, size_t size, vector_of_8 *zipped)
{
    if (size == 1) {
        zipped[0] =
            SHUFFLE(vector_of_8, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        zipped[1] = SHUFFLE(vector_of_8, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30,
                            15, 31);
    } else if (size == 2) {
        zipped[0] = SHUFFLE(vector_of_16, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
        zipped[1] = SHUFFLE(vector_of_16, a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    } else if (size == 4) {
        zipped[0] = SHUFFLE(vector_of_32, a, b, 0, 4, 1, 5);
        zipped[1] = SHUFFLE(vector_of_32, a, b, 2, 6, 3, 7);
    } else {
        zipped[0] = SHUFFLE(vector_of_64, a, b, 0, 2);
        zipped[1] = SHUFFLE(vector_of_64, a, b, 1, 3);
    }
}

/* Transposes the square that these are the lines of. */
ALWAYS_INLINE void transpose_lines(vector_of_8 *lines, size_t size)
{
    const int64_t side = VECTOR_SIZE / (int64_t)size;
    UNROLLED(4)
    for (int bit = 1; bit < side; bit *= 2) {
        vector_of_8 zipped[VECTOR_SIZE];
        UNROLLED(8)
        for (int64_t i = 0; 2 * i < side; i++)
            zip(lines[i], lines[side / 2 + i], size, &zipped[2 * i]);
        UNROLLED(16)
        for (int i = 0; i < side; i++)
            lines[i] = zipped[i];
    }
}

ALWAYS_INLINE void transpose_square(transposition job, int64_t row, int64_t column, size_t size)
{
    const int side = VECTOR_SIZE / (int)size;
    const char *from = job.from + column * job.from_stride + row * (int64_t)size;
    char *to = job.to + row * job.to_stride + column * (int64_t)size;
    vector_of_8 lines[VECTOR_SIZE];
    UNROLLED(16)
    for (int i = 0; i < side; i++)
        memcpy(&lines[i], from + i * job.from_stride, VECTOR_SIZE);
    transpose_lines(lines, size);
    UNROLLED(16)
    for (int i = 0; i < side; i++)
        memcpy(to + i * job.to_stride, &lines[i], VECTOR_SIZE);
}

ALWAYS_INLINE void transpose_squares(transposition job, size_t size)
{
    const int64_t side = VECTOR_SIZE / (int64_t)size;
    for (int64_t row = 0; row < job.rows; row += side)
        for (int64_t column = 0; column < job.columns; column += side)
            transpose_square(job, start_within(row, side, job.rows),
                             start_within(column, side, job.columns), size);
}

#ifdef VXP_HAVE_AVX2
/* This is _mm256_loadu2_m128i(), which gcc 8 lacks. */
WITH_AVX2 ALWAYS_INLINE __m256i load_halves(const void *low, const void *high)
{
    return _mm256_insertf128_si256(_mm256_castsi128_si256(_mm_loadu_si128(low)),
                                   _mm_loadu_si128(high), 1);
}

/* zip(), in each half of the vectors. */
WITH_AVX2 ALWAYS_INLINE void zip_halves(__m256i a, __m256i b, size_t size, __m256i *zipped)
{
    if (size == 1) {
        zipped[0] = _mm256_unpacklo_epi8(a, b);
        zipped[1] = _mm256_unpackhi_epi8(a, b);
    } else if (size == 2) {
        zipped[0] = _mm256_unpacklo_epi16(a, b);
        zipped[1] = _mm256_unpackhi_epi16(a, b);
    } else if (size == 4) {
        zipped[0] = _mm256_unpacklo_epi32(a, b);
        zipped[1] = _mm256_unpackhi_epi32(a, b);
    } else {
        zipped[0] = _mm256_unpacklo_epi64(a, b);
        zipped[1] = _mm256_unpackhi_epi64(a, b);
    }
}

/* transpose_lines(), in each half of the vectors. */
WITH_AVX2 ALWAYS_INLINE void transpose_paired_lines(__m256i *lines, size_t size)
{
    const int64_t side = VECTOR_SIZE / (int64_t)size;
    UNROLLED(4)
    for (int bit = 1; bit < side; bit *= 2) {
        __m256i zipped[VECTOR_SIZE];
        UNROLLED(8)
        for (int64_t i = 0; 2 * i < side; i++)
            zip_halves(lines[i], lines[side / 2 + i], size, &zipped[2 * i]);
        UNROLLED(16)
        for (int i = 0; i < side; i++)
            lines[i] = zipped[i];
    }
}

/* Two squares side by side, one in each half of the vectors. */
WITH_AVX2 ALWAYS_INLINE void transpose_pair(transposition job, int64_t row, int64_t column,
                                            size_t size)
{
    const int side = VECTOR_SIZE / (int)size;
    const char *from = job.from + column * job.from_stride + row * (int64_t)size;
    char *to = job.to + row * job.to_stride + column * (int64_t)size;
    __m256i lines[VECTOR_SIZE];
    UNROLLED(16)
    for (int i = 0; i < side; i++)
        lines[i] = load_halves(from + i * job.from_stride, from + (side + i) * job.from_stride);
    transpose_paired_lines(lines, size);
    UNROLLED(16)
    for (int i = 0; i < side; i++)
        _mm256_storeu_si256((void *)(to + i * job.to_stride), lines[i]);
}

WITH_AVX2 ALWAYS_INLINE void transpose_pairs(transposition job, size_t size)
{
    const int64_t side = VECTOR_SIZE / (int64_t)size;
    for (int64_t row = 0; row < job.rows; row += side)
        for (int64_t column = 0; column < job.columns; column += 2 * side)
            transpose_pair(job, start_within(row, side, job.rows),
                           start_within(column, 2 * side, job.columns), size);
}

WITH_AVX2 static inline void transpose_with_avx2(transposition job, size_t size)
{
    if (size == 1)
        transpose_pairs(job, 1);
    else if (size == 2)
        transpose_pairs(job, 2);
    else if (size == 4)
        transpose_pairs(job, 4);
    else
        transpose_pairs(job, 8);
}
#endif

/* For a job that fills a square. */
static inline void transpose_elements(transposition job, size_t size, bool with_avx2)
{
    (void)with_avx2; /* on other processors */
#ifdef VXP_HAVE_AVX2
    if (with_avx2 && (size_t)job.columns * size >= sizeof(__m256i)) {
        transpose_with_avx2(job, size);
        return;
    }
#endif
    if (size == 1)
        transpose_squares(job, 1);
    else if (size == 2)
        transpose_squares(job, 2);
    else if (size == 4)
        transpose_squares(job, 4);
    else
        transpose_squares(job, 8);
}

#endif
