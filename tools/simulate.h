/* A simulated stack of fluorescent spots, the same on every run. */
#ifndef TOOLS_SIMULATE_H
#define TOOLS_SIMULATE_H

#include "read/reader.h"

#define SPOT_COUNT 300
#define SPOT_SIGMA 1.5 /* voxels */
#define BACKGROUND 200.0
#define NOISE_SIGMA 10.0
#define HAZE (5 * NOISE_SIGMA) /* how much brighter the background is in the middle */
#define FAINTEST_SPOT (2 * NOISE_SIGMA)
#define BRIGHTEST_SPOT (7 * NOISE_SIGMA)

typedef struct simulation {
    vxp_array volume; /* uint16; the caller frees its data */
    vxp_double3 spots[SPOT_COUNT];
} simulation;

/* Gaussian spots at random places, which may overlap, on an uneven background with Gaussian noise.
 */
outcome simulate(vxp_int3 shape, simulation *made);

/* Reads the stack as if it were a file. There is nothing to close. */
image_reader simulation_reader(const simulation *made);

#endif
