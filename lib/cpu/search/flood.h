/* Flooding the plateaus of a search, which shared/flood.h explains. Threads flood from their peaks
 * as they find them, while the voxels are in the cache, and list only those that are alone. The
 * peaks of the plateaus join the list at the end. */
#ifndef VXP_CPU_SEARCH_FLOOD_H
#define VXP_CPU_SEARCH_FLOOD_H

#include <pthread.h>

#include "shared/backend.h"

typedef struct vxp_cpu_flood {
    vxp_engine *engine;
    const vxp_search *search; /* whose window holds just the voxels that touch */
    _Atomic int64_t peaks;    /* that have been looked at */
    _Atomic bool gave_up;
    pthread_mutex_t lock; /* for what follows, and the plateaus in the engine's scratch memory */
    int64_t plateau_count;
    vxp_status status;
} vxp_cpu_flood;

/* Floods from those of some peaks that touch an equal voxel. `tied` is not 0 for them. */
void vxp_cpu_flood_tied(vxp_cpu_flood *flood, vxp_list_view peaks, uint8_t *tied);

/* Completes the search's `flooding`, given the peaks that are alone, in index order. */
vxp_status vxp_cpu_finish_flood(vxp_cpu_flood *flood, vxp_list *list);

#endif
