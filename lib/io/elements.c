#include "elements.h"

#include <string.h>

#include "shared/transpose.h"

static bool has_avx2(void)
{
#ifdef VXP_HAVE_AVX2
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

ALWAYS_INLINE char *element_at(element_grid grid, int64_t row, int64_t column, size_t size)
{
    return grid.data + (row * grid.row_step + column * grid.column_step) * (int64_t)size;
}

ALWAYS_INLINE void copy_sized(element_grid to, element_grid from, int64_t rows, int64_t columns,
                              size_t size)
{
    for (int64_t row = 0; row < rows; row++) {
#pragma GCC unroll 4
        for (int64_t column = 0; column < columns; column++)
            memcpy(element_at(to, row, column, size), element_at(from, row, column, size), size);
    }
}

void copy_elements(element_grid to, element_grid from, int64_t rows, int64_t columns, size_t size)
{
    if (to.column_step == 1 && from.column_step == 1)
        for (int64_t row = 0; row < rows; row++)
            memcpy(element_at(to, row, 0, size), element_at(from, row, 0, size),
                   (size_t)columns * size);
    else if (to.column_step == 1 && from.row_step == 1 && fills_a_square(rows, columns, size))
        transpose_elements((transposition){to.data, from.data, to.row_step * (int64_t)size,
                                           from.column_step * (int64_t)size, rows, columns},
                           size, has_avx2());
    else if (size == 1)
        copy_sized(to, from, rows, columns, 1);
    else if (size == 2)
        copy_sized(to, from, rows, columns, 2);
    else if (size == 4)
        copy_sized(to, from, rows, columns, 4);
    else
        copy_sized(to, from, rows, columns, 8);
}

/* Swaps pairs of bytes, then pairs of pairs, and so on. */
ALWAYS_INLINE void swap_vector(char *bytes, size_t count, size_t size)
{
    vector_of_16 vector = {0};
    memcpy(&vector, bytes, count);
    vector = vector << 8 | vector >> 8;
    if (size >= 4)
        vector = (vector_of_16)((vector_of_32)vector << 16 | (vector_of_32)vector >> 16);
    if (size == 8)
        vector = (vector_of_16)((vector_of_64)vector << 32 | (vector_of_64)vector >> 32);
    memcpy(bytes, &vector, count);
}

ALWAYS_INLINE void swap_each(char *next, size_t left, size_t size)
{
#pragma GCC unroll 4
    for (; left >= VECTOR_SIZE; left -= VECTOR_SIZE, next += VECTOR_SIZE)
        swap_vector(next, VECTOR_SIZE, size);
    swap_vector(next, left, size);
}

#ifdef VXP_HAVE_AVX2
/* Returns how many of the bytes it has done. */
WITH_AVX2 static size_t swap_with_avx2(char *bytes, size_t count, size_t size)
{
    const __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m256i order =
        _mm256_broadcastsi128_si256(_mm_xor_si128(places, _mm_set1_epi8((char)(size - 1))));
    size_t done = 0;
#pragma GCC unroll 4
    for (; done + sizeof order <= count; done += sizeof order) {
        void *at = bytes + done;
        _mm256_storeu_si256(at, _mm256_shuffle_epi8(_mm256_loadu_si256(at), order));
    }
    return done;
}
#endif

void swap_elements(void *elements, int64_t count, size_t size)
{
    char *next = elements;
    size_t left = (size_t)count * size;
#ifdef VXP_HAVE_AVX2
    if (size > 1 && has_avx2()) {
        const size_t done = swap_with_avx2(next, left, size);
        next += done;
        left -= done;
    }
#endif
    if (size == 2)
        swap_each(next, left, 2);
    else if (size == 4)
        swap_each(next, left, 4);
    else if (size == 8)
        swap_each(next, left, 8);
}
