/* What a call on host memory would take on the CPU and on a GPU. It is worked out from the call's
 * arguments, and never timed, so that the same calls always run in the same places. */
#ifndef VXP_RUNTIME_COST_H
#define VXP_RUNTIME_COST_H

#include "runtime/context.h"

#define VXP_CUDA_START_SECONDS 0.21

typedef struct vxp_task {
    vxp_memory memory; /* of the input */
    double voxels;
    int64_t row;           /* the last side that is not 1 */
    double bytes;          /* of the input */
    double map_bytes;      /* of the maps in host memory, which a GPU would need too */
    double taps;           /* for each voxel, over all of a filter's passes */
    bool is_wide;          /* the filter goes through a coarse grid, in many short passes */
    bool searches;         /* and does not only filter */
    bool is_slow_search;   /* no given threshold rules most voxels out */
    bool joins_basins;     /* for prominence */
    double sorted_peaks;   /* a guess */
    double returned_bytes; /* from a GPU */
} vxp_task;

/* How much sooner a GPU that has been started would finish; negative if the CPU is quicker. */
double vxp_gpu_saving_seconds(const vxp_task *task, const vxp_worker *cpu);

#endif
