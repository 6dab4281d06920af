/* The offsets that are too near to a kept peak. */
#ifndef VXP_SEARCH_DISTANCE_BALL_H
#define VXP_SEARCH_DISTANCE_BALL_H

#include "search/distance.h"

typedef struct vxp_ball {
    vxp_double3 step; /* a voxel's size, in units of the distance that is far enough; at most 1 */
    double norm;
    vxp_int3 reach; /* no offset in the ball is longer on any axis, nor does any leave the item */
} vxp_ball;

vxp_ball vxp_ball_of(const vxp_distance *distance);

bool vxp_ball_holds(const vxp_ball *ball, vxp_int3 offset);

#endif
