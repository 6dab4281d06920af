/* Selecting by rank among numbers, through words that keep their order. */
#ifndef VXP_SHARED_QUICKSELECT_H
#define VXP_SHARED_QUICKSELECT_H

#include "shared/convert.h"
#include "shared/mix.h"

/* A number's word, and back. NaN comes last, and -0 is 0. */
VXP_INLINE uint64_t vxp_number_key(double number)
{
    const uint64_t bits = number == number ? vxp_double_to_bits(number + 0) : VXP_DOUBLE_NAN_BITS;
    return bits ^ ((0 - (bits >> 63)) | UINT64_C(1) << 63);
}

VXP_INLINE double vxp_key_number(uint64_t key)
{
    return vxp_double_from_bits(key >> 63 ? key & INT64_MAX : ~key);
}

/* One of `count` places, as if by chance. */
static inline int64_t vxp_scattered_place(uint64_t seed, int64_t count)
{
    return (int64_t)((vxp_mix(1, seed) >> 32) * (uint64_t)vxp_min(count, UINT32_MAX) >> 32);
}

/* The key that `rank` others are under. Each round moves the keys under a pivot to the front, with
 * no branch that depends on the data. Where there is none, it moves the pivot's equals instead. */
static inline uint64_t vxp_quickselect(uint64_t *keys, int64_t count, int64_t rank)
{
    for (int64_t first = 0, end = count;;) {
        const uint64_t pivot =
            keys[first + vxp_scattered_place((uint64_t)(end - first), end - first)];
        int64_t under = first;
        int64_t equals = 0;
        for (int64_t at = first; at < end; at++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it loses track of `end` */
            const uint64_t own = keys[at];
            keys[at] = keys[under];
            keys[under] = own;
            under += own < pivot;
            equals += own == pivot;
        }
        if (rank >= under && rank < under + equals)
            return pivot;
        if (rank < under) {
            end = under;
        } else if (under > first) {
            first = under;
        } else {
            for (int64_t at = under; at < end; at++) {
                const uint64_t own = keys[at];
                keys[at] = keys[first];
                keys[first] = own;
                first += own == pivot;
            }
        }
    }
}

#endif
