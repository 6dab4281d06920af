/* Vectors of keys, for the includer's KEY_BITS and the build's VECTOR_BYTES.
 *
 * A lane holds a key less half the keys' range, as a signed number, because x86 before AVX-512
 * compares only those. */
#ifndef VXP_CPU_SIMD_LANES_H
#define VXP_CPU_SIMD_LANES_H

#include "cpu/simd/isa.h"
#include "shared/element.h"

typedef JOIN(int, KEY_BITS, _t) lane;
typedef JOIN(uint, KEY_BITS, _t) unsigned_lane;
typedef lane vec __attribute__((vector_size(VECTOR_BYTES)));
typedef unsigned_lane unsigned_vec __attribute__((vector_size(VECTOR_BYTES)));

#define KEY_SIZE ((int64_t)sizeof(lane))
#define LANES (VECTOR_BYTES / KEY_SIZE)
#define ABSENT JOIN(INT, KEY_BITS, _MIN)
#define HIGHEST JOIN(INT, KEY_BITS, _MAX)

ALWAYS_INLINE lane lane_of_key(uint64_t key)
{
    return (lane)(key ^ vxp_sign_bit(KEY_SIZE));
}

ALWAYS_INLINE uint64_t key_of_lane(lane value)
{
    return (unsigned_lane)value ^ vxp_sign_bit(KEY_SIZE);
}

ALWAYS_INLINE lane lane_max(lane a, lane b)
{
    return (lane)(a > b ? a : b);
}

ALWAYS_INLINE lane lane_min(lane a, lane b)
{
    return (lane)(a < b ? a : b);
}

ALWAYS_INLINE vec vec_all(lane value)
{
    return (vec){0} + value;
}

/* The difference, wrapping round. */
ALWAYS_INLINE vec vec_minus(vec a, vec b)
{
    return (vec)((unsigned_vec)a - (unsigned_vec)b);
}

ALWAYS_INLINE vec vec_load(const lane *from)
{
    vec loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

ALWAYS_INLINE void vec_store(lane *to, vec value)
{
    memcpy(to, &value, sizeof value);
}

#endif
