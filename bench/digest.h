/* A set of peaks boiled down to two numbers, so that every timed result can be checked quickly. */
#ifndef BENCH_DIGEST_H
#define BENCH_DIGEST_H

#include "input.h"

typedef struct digest {
    int64_t count;
    uint64_t sum; /* of hash_peak() */
} digest;

static inline uint64_t hash_peak(int64_t index, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return scramble(scramble((uint64_t)index + 1) + bits);
}

static inline bool same_digest(digest a, digest b)
{
    return a.count == b.count && a.sum == b.sum;
}

/* The digest of a list with one item. Its count is -1 if the list is not in the order asked for. */
digest digest_list(const vxp_peaks *peaks, const vxp_find_options *options);

/* The digest of the voxels of a packed host array that have any bit set. */
digest digest_dense(const vxp_array *host, int64_t voxels);

/* Frees the contexts that digest_list() keeps. */
void close_list_readers(void);

#endif
