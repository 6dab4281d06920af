#include "elements.h"

#include <string.h>

#define VECTOR_SIZE 16

typedef uint16_t vector_of_16 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint32_t vector_of_32 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t vector_of_64 __attribute__((vector_size(VECTOR_SIZE)));

static inline void copy_each(char *to, int64_t to_step, const char *from, int64_t from_step,
                             int64_t count, size_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step * size, from + i * from_step * size, size);
}

void copy_elements(void *to, int64_t to_step, const void *from, int64_t from_step, int64_t count,
                   size_t size)
{
    /* With a constant size, each memcpy() becomes one move. */
    if (to_step == 1 && from_step == 1)
        memcpy(to, from, (size_t)count * size);
    else if (size == 1)
        copy_each(to, to_step, from, from_step, count, 1);
    else if (size == 2)
        copy_each(to, to_step, from, from_step, count, 2);
    else if (size == 4)
        copy_each(to, to_step, from, from_step, count, 4);
    else
        copy_each(to, to_step, from, from_step, count, 8);
}

/* Swaps pairs of bytes, then pairs of pairs, and so on. */
static inline void swap_vector(char *bytes, size_t count, size_t size)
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

static inline void swap_each(char *next, size_t left, size_t size)
{
#pragma GCC unroll 4
    for (; left >= VECTOR_SIZE; left -= VECTOR_SIZE, next += VECTOR_SIZE)
        swap_vector(next, VECTOR_SIZE, size);
    swap_vector(next, left, size);
}

void swap_elements(void *elements, int64_t count, size_t size)
{
    if (size == 2)
        swap_each(elements, (size_t)count * 2, 2);
    else if (size == 4)
        swap_each(elements, (size_t)count * 4, 4);
    else if (size == 8)
        swap_each(elements, (size_t)count * 8, 8);
}
