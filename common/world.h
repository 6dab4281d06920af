/* Where a file puts its voxels in space: an affine map from positions to world coordinates. */
#ifndef COMMON_WORLD_H
#define COMMON_WORLD_H

#include <stdbool.h>
#include <voxpeak/file.h>

/* World coordinates come in this order, and so does everything here that has three members. */
enum {
    AXIS_X,
    AXIS_Y,
    AXIS_Z
};

/* `spacing` is in micrometres, and 0 where it is not known. */
void world_set_spacing(vxp_world *world, vxp_double3 spacing);

/* The steps in micrometres, or 0 if their unit is no length. */
vxp_double3 world_spacing(const vxp_world *world);

double world_coordinate(const vxp_world *world, int axis, const double *position);

/* The rest look at x and y if `axes` is 2, and at z too if it is 3. */

/* Whether world coordinates are known, and are anything but position times spacing. */
bool world_differs(const vxp_world *world, int axes);

bool world_is_rectangular(const vxp_world *world, int axes);

typedef struct step_range {
    double shortest, longest;
} step_range;

/* How far a move of one voxel goes, in micrometres, over all the directions that it can take. */
step_range world_step_range(const vxp_world *world, int axes);

#endif
