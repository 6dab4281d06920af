/* The pass of cpu/list/median.c that reads every number. */
#include "cpu/list/median.h"

#include "cpu/simd/isa.h"
#include "shared/quickselect.h"

#define AT_ONCE 64

/* Few lie within, so vectors make a bit for each number, and only those that are set take longer.
 */
int64_t JOIN(vxp_copy_within, _, ISA_NAME)(const double *numbers, int64_t count, double low,
                                           double high, uint64_t *keys, int64_t *under)
{
    uint64_t lower = 0;
    int64_t within = 0;
    for (int64_t first = 0; first < count; first += AT_ONCE) {
        const double *some = numbers + first;
        const uint64_t end = (uint64_t)vxp_min(count - first, AT_ONCE);
        uint64_t bits = 0;
#pragma omp simd reduction(+ : lower) reduction(| : bits)
        for (uint64_t at = 0; at < end; at++) {
            lower += some[at] < low;
            bits |= (uint64_t)((some[at] >= low) & (some[at] <= high)) << at;
        }
        for (; bits != 0; bits &= bits - 1)
            keys[within++] = vxp_number_key(some[__builtin_ctzll(bits)]);
    }
    *under = (int64_t)lower;
    return within;
}
