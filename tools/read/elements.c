#include "elements.h"

#include <string.h>
#ifdef VXP_HAVE_AVX2
#include <immintrin.h>
#endif

#include "../numbers.h"

#define VECTOR_SIZE 16

#define SPECIALISED __attribute__((always_inline)) static inline /* for a constant size */

#ifdef __clang__
#define SHUFFLE(type, a, b, ...)                                                                   \
    (vector_of_8) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define SHUFFLE(type, a, b, ...)                                                                   \
    (vector_of_8) __builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif

typedef uint8_t vector_of_8 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint16_t vector_of_16 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint32_t vector_of_32 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t vector_of_64 __attribute__((vector_size(VECTOR_SIZE)));

SPECIALISED char *element_at(element_grid grid, int64_t row, int64_t column, size_t size)
{
    return grid.data + (row * grid.row_step + column * grid.column_step) * (int64_t)size;
}

/* Fills two vectors with the elements of a and b in turn. */
SPECIALISED void zip(vector_of_8 a, vector_of_8 b, size_t size, vector_of_8 *zipped)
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

/* A square with a vector's side. Zipping its halves, once for each bit of that, transposes it. */
SPECIALISED void transpose_square(char *to, int64_t to_stride, const char *from,
                                  int64_t from_stride, size_t size)
{
    const int side = VECTOR_SIZE / (int)size;
    vector_of_8 lines[2][VECTOR_SIZE];
    int turn = 0;
#pragma GCC unroll 16
    for (int i = 0; i < side; i++, from += from_stride)
        memcpy(&lines[0][i], from, VECTOR_SIZE);
#pragma GCC unroll 4
    for (int bit = 1; bit < side; bit *= 2, turn = !turn) {
#pragma GCC unroll 8
        for (int i = 0; i < side / 2; i++)
            zip(lines[turn][i], lines[turn][side / 2 + i], size, &lines[!turn][2 * i]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < side; i++, to += to_stride)
        memcpy(to, &lines[turn][i], VECTOR_SIZE);
}

/* The last squares overlap those before them. */
SPECIALISED void transpose(element_grid to, element_grid from, int64_t rows, int64_t columns,
                           size_t size)
{
    const int64_t side = VECTOR_SIZE / (int64_t)size;
    const int64_t to_stride = to.row_step * (int64_t)size;
    const int64_t from_stride = from.column_step * (int64_t)size;
    to.column_step = from.row_step = 1; /* as they are, for the compiler */
    for (int64_t next = 0; next < rows; next += side) {
        const int64_t row = smaller(next, rows - side);
        for (int64_t column = 0; column < columns - side; column += side)
            transpose_square(element_at(to, row, column, size), to_stride,
                             element_at(from, row, column, size), from_stride, size);
        transpose_square(element_at(to, row, columns - side, size), to_stride,
                         element_at(from, row, columns - side, size), from_stride, size);
    }
}

SPECIALISED void copy_sized(element_grid to, element_grid from, int64_t rows, int64_t columns,
                            size_t size)
{
    if (to.column_step == 1 && from.row_step == 1 && smaller(rows, columns) * size >= VECTOR_SIZE) {
        transpose(to, from, rows, columns, size);
        return;
    }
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
SPECIALISED void swap_vector(char *bytes, size_t count, size_t size)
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

SPECIALISED void swap_each(char *next, size_t left, size_t size)
{
#pragma GCC unroll 4
    for (; left >= VECTOR_SIZE; left -= VECTOR_SIZE, next += VECTOR_SIZE)
        swap_vector(next, VECTOR_SIZE, size);
    swap_vector(next, left, size);
}

#ifdef VXP_HAVE_AVX2
/* Returns how many of the bytes it has done. */
__attribute__((target("avx2"))) static size_t swap_with_avx2(char *bytes, size_t count, size_t size)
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
    if (size > 1 && __builtin_cpu_supports("avx2")) {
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
