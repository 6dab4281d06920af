/* The best peaks that a segment has met, and the kernel that adds those of a tile. */
#ifndef VXP_CPU_TOP_BEST_H
#define VXP_CPU_TOP_BEST_H

#include "cpu/instruction_sets.h"
#include "shared/top.h"

typedef struct vxp_ranked {
    uint64_t key;
    int64_t index; /* in the item */
} vxp_ranked;

static inline bool vxp_outranks(vxp_ranked a, vxp_ranked b)
{
    return (a.key > b.key) | ((a.key == b.key) & (a.index < b.index));
}

/* A heap of k, with the weakest first. It starts full of this, which all that pass outrank. */
static inline vxp_ranked vxp_no_peak(const vxp_top_job *job)
{
    return (vxp_ranked){job->least_key, INT64_MAX};
}

static inline void vxp_replace_weakest(vxp_ranked *heap, int64_t count, vxp_ranked peak)
{
    int64_t at = 0;
    for (int64_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && vxp_outranks(heap[child], heap[child + 1]);
        if (!vxp_outranks(peak, heap[child]))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = peak;
}

/* `first` is the index at which the tile starts. */
typedef void vxp_top_kernel(const vxp_top_job *job, int64_t item, int64_t first, vxp_ranked *heap);

vxp_top_kernel VXP_ISA_NAMES(vxp_top_tile);

#endif
