/* The right peaks of an input, found without the library. It is brute force,
 * made affordable by one fact: a peak of a window is a peak of every window inside it. */
#ifndef BENCH_ORACLE_H
#define BENCH_ORACLE_H

#include "digest.h"

/* The peaks of one radius, as a bit a voxel. */
typedef struct survivors {
    vxp_int3 radius;
    uint64_t *bits;
} survivors;

/* Start from {.of = input}. */
typedef struct oracle {
    const input *of;
    bool keeps_ties;               /* VXP_TIES_ALL in place of VXP_TIES_LAST */
    double (*shown)(double value); /* what the library sees for a value of the input, or NULL */
    survivors nearest;             /* of a radius of at most 1 */
    survivors latest;
} oracle;

/* Quickest when radii come in rising order. */
digest expected_digest(oracle *known, vxp_int3 radius);
void release_oracle(oracle *known);

#endif
