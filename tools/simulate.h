/* A simulated stack of cells with fluorescent spots, the same on every run. */
#ifndef TOOLS_SIMULATE_H
#define TOOLS_SIMULATE_H

#include "report.h"

#define SPOT_COUNT 180
#define SPOT_SIGMA 1.5 /* voxels */
#define CELL_COUNT 6
#define FAINTEST_SPOT 3.0 /* times the noise at its place */
#define BRIGHTEST_SPOT 8.0

typedef struct simulation {
    vxp_array volume; /* uint16; the caller frees its data */
    vxp_double3 spots[SPOT_COUNT];
} simulation;

/* Cells that glow on a dark ground, with Gaussian spots at random places in them, which may
 * overlap. The noise is that of photons, so it is higher in the cells. */
outcome simulate(vxp_int3 shape, simulation *made);

#endif
