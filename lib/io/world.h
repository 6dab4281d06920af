/* Where a file puts its voxels in space: an affine map from positions to world coordinates. */
#ifndef VXP_IO_WORLD_H
#define VXP_IO_WORLD_H

#include <stdbool.h>
#include <voxpeak/voxpeak.h>

/* World coordinates come in this order, and so does everything here that has three members. */
enum {
    AXIS_X,
    AXIS_Y,
    AXIS_Z
};

/* world = origin + the sum over the array's axes of (position + start) * step * direction. The
 * parts are kept apart so that another spacing can take the place of the steps. All zeros is a
 * file that does not place its voxels. */
typedef struct world_frame {
    const char *name; /* for people to read */
    const char *unit;
    double directions[3][3]; /* of each of the array's axes, with a length of 1 */
    double steps[3];         /* in `unit`; 0 where it is not known */
    double start[3];         /* in voxels */
    double origin[3];        /* in `unit` */
} world_frame;

/* `spacing` is in micrometres, and 0 where it is not known. */
void world_set_spacing(world_frame *world, vxp_double3 spacing);

double world_coordinate(const world_frame *world, int axis, const double *position);

/* The rest look at x and y if `axes` is 2, and at z too if it is 3. */

/* Whether world coordinates are known, and are anything but position times spacing. */
bool world_differs(const world_frame *world, int axes);

bool world_is_rectangular(const world_frame *world, int axes);

typedef struct step_range {
    double shortest, longest;
} step_range;

/* How far a move of one voxel goes, in micrometres, over all the directions that it can take. */
step_range world_step_range(const world_frame *world, int axes);

#endif
