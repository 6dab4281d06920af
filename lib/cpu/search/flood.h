/* Flooding the plateaus of a search, which shared/flood.h explains. Threads flood from their peaks
 * as they find them, while the voxels are in the cache, and list only those that are alone. The
 * peaks of the plateaus join the list at the end. */
#ifndef VXP_CPU_SEARCH_FLOOD_H
#define VXP_CPU_SEARCH_FLOOD_H

#include <pthread.h>

#include "shared/backend.h"

#define VXP_FLOOD_BATCH 192 /* peaks that a thread floods before it stores their plateaus */

typedef struct vxp_cpu_flood {
    vxp_engine *engine;
    const vxp_search *search; /* whose window holds just the voxels that touch */
    _Atomic int64_t peaks;    /* that have been looked at */
    _Atomic bool gave_up;
    pthread_mutex_t lock; /* for what follows, and the plateaus in the engine's scratch memory */
    int64_t plateau_count;
    vxp_status status;
} vxp_cpu_flood;

/* Whether this back end takes up the search's offer. */
static inline bool vxp_cpu_floods(const vxp_search *search)
{
    return search->flooding != NULL && !vxp_reaches_past_touching(search->radius);
}

/* Whether a peak touches an equal voxel. */
bool vxp_cpu_is_tied(const vxp_search *search, vxp_site peak);

/* Floods from some peaks that do, at most a batch. */
void vxp_cpu_flood_from(vxp_cpu_flood *flood, const vxp_site *peaks, int count);

/* Completes the search's `flooding`, given the peaks that are alone, in index order. */
vxp_status vxp_cpu_finish_flood(vxp_cpu_flood *flood, vxp_list *list);

#endif
