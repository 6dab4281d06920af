/* The work on one block, which adds to a state and takes its lock for that. */
#ifndef VXP_BLOCKS_PART_H
#define VXP_BLOCKS_PART_H

#include "blocks/state.h"

/* A block as the library holds it. Its core is not empty. */
typedef struct vxp_part {
    vxp_context *context; /* that works on it: the state's, or a helper of that */
    vxp_arrays arrays;    /* with a halo; after vxp_part_filter(), the response too */
    vxp_region core;
    bool is_sample; /* only for its tiles' statistics, and a block will have its voxels again */
    vxp_noise_tiles tiles; /* from its statistics, which may serve its map too */
} vxp_part;

/* Counts the voxels that the mask admits in the core. It needs no other input. */
vxp_status vxp_part_count(vxp_block_state *state, const vxp_part *part);

/* Adds the core's evidence of padding, if that is looked for. */
vxp_status vxp_part_survey(vxp_block_state *state, const vxp_part *part);

/* Comes before all that follows. The response lasts until the next part's. It is wrong in the
 * filter's own halo, which the arrays may lose. */
vxp_status vxp_part_filter(vxp_block_state *state, vxp_part *part);

/* Takes the core's extremes and its share of the samples, as the thresholds need them. */
vxp_status vxp_part_take_statistics(vxp_block_state *state, vxp_part *part);

/* The extremes of each of the core's items, for free(), after a failure too. */
vxp_status vxp_part_extremes(const vxp_block_state *state, const vxp_part *part,
                             vxp_key_range **extremes);

/* A plan for all of the part, on the worker that searches it. */
vxp_status vxp_plan_part(const vxp_block_state *state, const vxp_part *part, vxp_plan *plan);

#endif
