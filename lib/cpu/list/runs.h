/* Looking through a window a run of voxels along x at a time, in vectors. */
#ifndef VXP_CPU_LIST_RUNS_H
#define VXP_CPU_LIST_RUNS_H

#include "cpu/engine.h"
#include "cpu/search/kernels.h"

/* A footprint's members, less its centre, in C order. */
typedef struct vxp_footprint_runs {
    const vxp_kernels *kernels;
    const struct vxp_member_run *runs; /* in the engine's scratch memory */
    int64_t count;                     /* 0 if they are too short to be of use */
} vxp_footprint_runs;

vxp_status vxp_cpu_footprint_runs(vxp_engine *engine, const vxp_picking *job,
                                  vxp_footprint_runs *footprint);

/* What vxp_stands_among_offsets() says of one of the job's peaks. */
bool vxp_cpu_stands_among_runs(const vxp_picking *job, const vxp_footprint_runs *footprint,
                               int64_t peak);

#endif
