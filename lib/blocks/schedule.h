/* Choosing the blocks of a search through a reader, and how they are read. */
#ifndef VXP_BLOCKS_SCHEDULE_H
#define VXP_BLOCKS_SCHEDULE_H

#include <voxpeak/reader.h>

#include "blocks/state.h"

#define VXP_ROW_GRAIN 8192 /* in voxels, for a reader that names no grain */

typedef struct vxp_schedule {
    vxp_cut cut;
    int64_t most_voxels; /* in a block with its halo */
    /* How many threads each read and search blocks of their own. With 0, all threads search one
     * block while another reads the next. */
    int helpers;
    /* Unless blocks follow a reader's grain, 0. Otherwise across how many of z, y and x they keep
     * faces (faces.h). */
    int face_axes;
    bool shares_reads; /* all threads read each block, and then search it */
} vxp_schedule;

/* The whole is not empty. Fails if no block fits the memory limit. Sets the state's good limit
 * where a refusal may need it for its advice. */
vxp_status vxp_schedule_make(vxp_block_state *state, const vxp_worker *worker,
                             const vxp_reader *reader, vxp_schedule *schedule);

/* Whether threads can read any part of a block, each by itself. */
bool vxp_may_share_reads(const vxp_reader *reader);

#endif
