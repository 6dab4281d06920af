/* The hashes by which bytes are matched to their search and their blocks. They are part of the
 * format. */
#ifndef VXP_BLOCKS_HASH_H
#define VXP_BLOCKS_HASH_H

#include "blocks/state.h"
#include "shared/mix.h"

/* Which voxels some bytes account for. Both numbers add up over cores, and the second tells when
 * one core stands in for another of its size. */
typedef struct vxp_coverage {
    uint64_t voxels, hash;
} vxp_coverage;

vxp_coverage vxp_coverage_of(const vxp_region *region);

/* A hash of all that bears on the result, of a state that has just been opened. */
uint64_t vxp_fingerprint(const vxp_block_state *state);

#endif
