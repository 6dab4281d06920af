/* What the readers' inner loops share. */
#ifndef TOOLS_READ_VECTORS_H
#define TOOLS_READ_VECTORS_H

#include <stdint.h>
#ifdef VXP_HAVE_AVX2
#include <immintrin.h>
#endif

#define VECTOR_SIZE 16

#define SPECIALISED __attribute__((always_inline)) static inline /* for a constant size */
#define WITH_AVX2 __attribute__((target("avx2")))

typedef uint8_t vector_of_8 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint16_t vector_of_16 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint32_t vector_of_32 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t vector_of_64 __attribute__((vector_size(VECTOR_SIZE)));

#endif
