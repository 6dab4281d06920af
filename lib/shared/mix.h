/* The hash of the block steps' bytes, which is part of their format. */
#ifndef VXP_SHARED_MIX_H
#define VXP_SHARED_MIX_H

#include <stdint.h>

/* One to one in either argument, so that a change to any one word changes a running hash. */
static inline uint64_t vxp_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return hash ^ hash >> 32;
}

#endif
