/* One pass over the blocks of a search through a reader. */
#ifndef VXP_BLOCKS_PASS_H
#define VXP_BLOCKS_PASS_H

#include "blocks/part.h"
#include "blocks/schedule.h"

typedef struct vxp_passes {
    vxp_block_state state;
    const vxp_reader *reader;
    vxp_schedule schedule;
    double work, done; /* in voxels, over all passes */
    double shown;      /* the highest fraction that the reader has been told */
    /* For each block of an item, the key that it left out as the weakest so far, or 0. */
    uint64_t *withheld;
    bool gave_up; /* which ends all passes */
} vxp_passes;

/* With helpers, several threads call it at once. It is called with each scale's state in turn, for
 * which the part is not filtered yet. */
typedef vxp_status vxp_visitor(vxp_passes *run, vxp_block_state *state, vxp_part *part,
                               int64_t number);

typedef struct vxp_pass {
    vxp_visitor *visit;
    vxp_sides halo;
    unsigned skips; /* a set of inputs that it does not read */
    bool only_withheld;
    const vxp_region *cores; /* in place of the schedule's cut, for helpers; or NULL */
    int64_t core_count;
    const vxp_arrays *within; /* with the cores and their halos, in place of the reader; or NULL */
    bool is_uncounted;        /* in the progress */
} vxp_pass;

/* Reads and visits each block of the schedule's cut. */
vxp_status vxp_run_pass(vxp_passes *run, vxp_pass pass);

/* Tells the reader how much is done, and fails if it cancels. */
vxp_status vxp_report_progress(vxp_passes *run);

#endif
