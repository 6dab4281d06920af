/* Merging the voxels of each plateau into one peak, on the host for every back end. */
#ifndef VXP_SEARCH_PLATEAU_H
#define VXP_SEARCH_PLATEAU_H

#include "table/table.h"

/* All in host memory. */
typedef struct vxp_plateaus {
    vxp_volume volume; /* its voxels are not read */
    vxp_int3 extends;
    vxp_list *peaks; /* in index order; thinned to one for each plateau that stands */
    uint8_t *equals; /* for each peak, as vxp_count_equals() gives them; left as rubbish */
} vxp_plateaus;

#define VXP_ALONE (-1) /* the group of a peak that touches no equal voxel */

typedef struct vxp_groups {
    const int64_t *group_of; /* each peak's group, from 0; in the CPU worker's scratch memory */
    int64_t count;
} vxp_groups;

/* The first half of merging. It leaves the peaks as they are, and `equals` counting only the voxels
 * that are not among them. */
vxp_status vxp_join_plateaus(vxp_worker *cpu, const vxp_plateaus *job, vxp_groups *groups);

/* Makes the CPU worker's `merged` the peaks that stand for a group, by rising index. Their
 * positions are the groups' means, in the axes of an item of this shape. */
vxp_status vxp_merge_plateaus(vxp_worker *cpu, const vxp_plateaus *job, vxp_int3 shape);

#endif
