#ifndef VXP_CPU_SIMD_BIT_LIST_H
#define VXP_CPU_SIMD_BIT_LIST_H

#include <stdint.h>

#include "shared/always_inline.h"

/* Writes the place of each bit, counted from `origin`, and returns the end of those. They go
 * `at_once` at a time, needed or not, so that the branch is easy to predict. So up to that many
 * more are written. */
ALWAYS_INLINE uint32_t *list_bits(uint64_t bits, int64_t origin, int at_once, uint32_t *places)
{
    uint32_t *end = places + __builtin_popcountll(bits);
    do
#pragma GCC unroll 4
        for (int i = 0; i < at_once; i++, bits &= bits - 1)
            *places++ = (uint32_t)(origin + __builtin_ctzll(bits | UINT64_C(1) << 63));
    while (bits != 0);
    return end;
}

#endif
