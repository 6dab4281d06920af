/* The steps on one block, each of which adds to a state. They take its lock for that. */
#ifndef VXP_BLOCKS_PART_H
#define VXP_BLOCKS_PART_H

#include "blocks/state.h"

/* A block as the library holds it. Its core is not empty. */
typedef struct vxp_part {
    vxp_context *context; /* that works on it: the state's, or a helper of that */
    vxp_region region, core;
    vxp_array voxels; /* of the region; after vxp_part_filter(), their response */
    vxp_array mask;   /* likewise, if the state is masked */
} vxp_part;

/* A search of some of the part's response as it stands. It points to `mask`, which this sets. */
vxp_request vxp_part_request(const vxp_block_state *state, const vxp_part *part,
                             const vxp_region *region, vxp_array *mask);

/* Counts the voxels that the mask admits in the core. The voxels are not read. */
vxp_status vxp_part_count(vxp_block_state *state, const vxp_part *part);

/* Comes before the next two. The response is wrong in the filter's halo, and lasts until the next
 * part's. */
vxp_status vxp_part_filter(const vxp_block_state *state, vxp_part *part);

/* Takes the core's extremes and its share of the sample, as the thresholds need them. */
vxp_status vxp_part_take_statistics(vxp_block_state *state, const vxp_part *part);

/* The extremes of each of the core's items, for free(), after a failure too. */
vxp_status vxp_part_extremes(const vxp_block_state *state, const vxp_part *part,
                             vxp_key_range **extremes);

/* Finds the candidates in the core, by a threshold for each of its items, up to the key `ceiling`.
 */
vxp_status vxp_part_collect(vxp_block_state *state, const vxp_part *part,
                            const vxp_threshold *thresholds, uint64_t ceiling);

#endif
